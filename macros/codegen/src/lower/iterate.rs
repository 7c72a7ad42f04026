//! Loops over iterators, and taking one item from them.

use super::flow::ExitId;
use super::indexed::{is_exact, is_nested, is_passive};
use super::place::{Operand, Place};
use super::value::Value;
use super::{Flow, Lowerer};
use crate::ir::{BinaryOp, ExprId, StmtKind};
use crate::tree::Operator;
use crate::types::{Kind, Stage, Type};

pub type Body<'a> = &'a mut dyn FnMut(&mut Lowerer, Value) -> Flow<Value>;

impl Lowerer {
    /// Emits a loop, which ends at `exit`, and lowers `body` once.
    pub(super) fn for_each(&mut self, iterator: Value, exit: ExitId, body: Body) -> Flow<Value> {
        let fields = iterator.parts();
        match iterator.ty.kind() {
            Some(Kind::Range) => {
                let [start, end] = self.scalars(fields)?;
                self.count_up(exit, (start, end), |this, it| {
                    body(this, this.scalar_value(it))
                })
            }
            Some(Kind::Iterator(kind @ (Stage::Map | Stage::Copied))) => {
                self.for_each(fields[0].clone(), exit, &mut |this, item| {
                    let item = this.transform(kind, fields.get(1), item)?;
                    body(this, item)
                })
            }
            Some(Kind::Iterator(Stage::Filter)) => {
                self.for_each(fields[0].clone(), exit, &mut |this, item| {
                    let is_kept = this.is_kept(&fields[1], &item)?;
                    this.choose_path(is_kept, |this| body(this, item), |_| Ok(Value::unit()))
                })
            }
            Some(Kind::Iterator(_)) if is_nested(&iterator.ty) => {
                self.for_each_nested(iterator, exit, body)
            }
            Some(Kind::Iterator(Stage::Stride)) if is_exact(&fields[0].ty) => {
                self.for_each_stride(&iterator, exit, body)
            }
            _ if is_exact(&iterator.ty) => {
                let indexed = self.indexed(&iterator)?;
                let ty = self.kernel.exprs.ty(indexed.count);
                let range = (self.kernel.exprs.constant(ty, 0), indexed.count);
                self.count_up(exit, range, |this, index| {
                    let item = this.item(&indexed, index)?;
                    body(this, item)
                })
            }
            _ => {
                let state = self.spill("iterator", &iterator, true);
                let ended = self.repeat_forever(exit, |this| {
                    let item = this.next(state, exit)?;
                    body(this, item)
                });
                // The end of the items breaks without a value, so it is no arrival.
                super::flow::reached(ended).map(|_| Value::unit())
            }
        }
    }

    /// The items that a stride passes over get loops of their own, which are dead code unless a
    /// closure has an effect.
    fn for_each_stride(&mut self, iterator: &Value, exit: ExitId, body: Body) -> Flow<Value> {
        let [inner, step, skipped] = self.fields(iterator)?;
        let (items, count) = (self.indexed(&inner)?, self.indexed(iterator)?.count);
        let [step, skipped] = [self.as_position(step)?, self.as_position(skipped)?];
        let [zero, one] = [0, 1].map(|it| self.position_constant(it));
        let pass_over = |this: &mut Self, start, count| {
            let left = this.binary(BinaryOp::Sub, items.count, start);
            let (count, passed) = (this.binary(BinaryOp::Min, count, left), this.exit("passed"));
            this.count_up(passed, (zero, count), |this, index| {
                let index = this.binary(BinaryOp::Add, start, index);
                this.item(&items, index)
            })
        };
        pass_over(self, zero, skipped)?;
        // The last gap takes one more turn, since `break` must not reach it and `continue` must.
        let (gap, mut turns) = (self.binary(BinaryOp::Sub, step, one), count);
        let has_gaps = self.kernel.exprs.bits(gap) != Some(0);
        if has_gaps {
            let most = self.position_constant(u64::MAX - 1);
            turns = self.binary(BinaryOp::Min, turns, most);
            turns = self.binary(BinaryOp::Add, turns, one);
        }
        self.count_up(exit, (zero, turns), |this, turn| {
            let offset = this.binary(BinaryOp::Mul, turn, step);
            let index = this.binary(BinaryOp::Add, skipped, offset);
            if has_gaps {
                let (is_first, start) =
                    (this.equals(turn, 0), this.binary(BinaryOp::Sub, index, gap));
                let gap = this.kernel.exprs.select(is_first, zero, gap);
                pass_over(this, start, gap)?;
                let has_item = this.binary(BinaryOp::Lt, turn, count);
                this.require(has_item, exit)?;
            }
            let item = this.item(&items, index)?;
            body(this, item)
        })
    }

    fn is_kept(&mut self, predicate: &Value, item: &Value) -> Flow<ExprId> {
        let reference = self.spill("item", item, false).reference();
        let answer = self.call_closure(predicate.clone(), vec![reference])?;
        self.scalar(answer)
    }

    /// `iterator.nth(count)`, whose type is `option`.
    pub(super) fn nth(&mut self, iterator: &Value, count: &Value, option: &Type) -> Flow<Value> {
        let (state, count) = (
            self.stored(iterator.clone().into(), true),
            self.scalar(count.clone())?,
        );
        let some = |this: &mut Self, end| {
            let item = this.next_after(state, count, end)?;
            Ok(this.variant(option, 1, item.leaves))
        };
        self.or_else(some, |this| Ok(this.blank(option)))
    }

    /// The value of `first` or, if that breaks to the exit that it is given, of `second`.
    pub(super) fn or_else(
        &mut self,
        first: impl FnOnce(&mut Self, ExitId) -> Flow<Value>,
        second: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        self.scope("next", |this, done| {
            let end = this.exit("end");
            let (body, _) = this.path(|this| {
                let value = first(this, end)?;
                Err(this.leave(done, value))
            })?;
            let label = this.exit_label(end);
            this.emit(StmtKind::Scope { label, body });
            second(this)
        })
    }

    /// Passes over `count` items, without a loop if it can, and takes the next.
    fn next_after(&mut self, state: Place, count: ExprId, end: ExitId) -> Flow<Value> {
        if self.kernel.exprs.bits(count) == Some(0) {
            return self.next(state, end);
        }
        let state = self.peel(state.into())?;
        let state = self.stored(state, true);
        let iterator = self.read(state.clone().into())?;
        match state.ty.kind() {
            Some(Kind::Iterator(Stage::Indexed { .. })) if is_passive(&state.ty) => {
                let indexed = self.indexed(&iterator)?;
                let rest = self.skip(indexed, count);
                self.write(&state, self.indexed_value(rest))?;
            }
            Some(Kind::Range | Kind::RangeInclusive | Kind::RangeFrom) => {
                let rest = self.skip_integers(iterator, count)?;
                self.write(&state, rest)?;
            }
            _ => {
                let pending = self.spill("pending", &self.scalar_value(count), true);
                return self.next_where(state, end, |this, _| {
                    let count = this.step(&pending, BinaryOp::Sub)?;
                    Ok(this.equals(count, 0))
                });
            }
        }
        self.next(state, end)
    }

    /// A range without its first `count` integers.
    fn skip_integers(&mut self, mut range: Value, count: ExprId) -> Flow<Value> {
        let mut fields = range.parts();
        let start = self.scalar(fields[0].clone())?;
        let ty = self.kernel.exprs.ty(start);
        let distance = if fields.len() == 1 {
            if self.current().overflow_checks {
                let most = self.kernel.exprs.integer(ty, ty.max_value());
                let room = self.distance(start, most);
                let count = self.kernel.exprs.cast(count, self.kernel.exprs.ty(room));
                let overflows = self.binary(BinaryOp::Gt, count, room);
                self.panic_if(overflows, "attempt to add with overflow")?;
            }
            count
        } else {
            let (items, last) = (self.indexed(&range)?, self.scalar(fields[1].clone())?);
            let (left, rest) = (items.count, self.skip(items, count).count);
            let count = self.kernel.exprs.cast(count, self.kernel.exprs.ty(left));
            let (has_none, runs_out) = (self.equals(left, 0), self.equals(rest, 0));
            if let Some(exhausted) = fields.get_mut(2) {
                let (was, had_some) = (self.scalar(exhausted.clone())?, self.negate(has_none));
                let is = self.kernel.exprs.select(had_some, runs_out, was);
                *exhausted = self.scalar_value(is);
            }
            let span = self.distance(start, last);
            let distance = self.binary(BinaryOp::Min, count, span);
            self.kernel.exprs.select(has_none, left, distance)
        };
        let distance = self.kernel.exprs.cast(distance, ty);
        let start = self.binary(BinaryOp::Add, start, distance);
        fields[0] = self.scalar_value(start);
        range.leaves = Value::tuple(fields).leaves;
        Ok(range)
    }

    /// Takes an item from the iterator in `state`, or breaks to `end`.
    pub(super) fn next(&mut self, state: Place, end: ExitId) -> Flow<Value> {
        let state = self.peel(state.into())?;
        let state = self.stored(state, true);
        let whole = Operand::from(state.clone());
        let field = |this: &mut Self, index| {
            let field = this.part(&whole, index);
            this.stored(field, true)
        };
        let first = field(self, 0);
        match state.ty.kind() {
            Some(Kind::Range | Kind::RangeInclusive | Kind::RangeFrom) => {
                self.next_integer(&state, end)
            }
            Some(Kind::Iterator(Stage::Indexed { .. })) => {
                let value = self.read(whole)?;
                let indexed = self.indexed(&value)?;
                let is_empty = self.equals(indexed.count, 0);
                let has_items = self.negate(is_empty);
                self.require(has_items, end)?;
                let ty = self.kernel.exprs.ty(indexed.count);
                let [zero, one] = [0, 1].map(|it| self.kernel.exprs.constant(ty, it));
                let rest = self.skip(indexed.clone(), one);
                self.write(&state, self.indexed_value(rest))?;
                self.item(&indexed, zero)
            }
            Some(Kind::Iterator(kind @ (Stage::Map | Stage::Copied))) => {
                let item = self.next(first, end)?;
                let fields = self.blank(&state.ty).parts();
                self.transform(kind, fields.get(1), item)
            }
            Some(Kind::Iterator(Stage::Zip)) => {
                let second = field(self, 1);
                Ok(Value::tuple([
                    self.next(first, end)?,
                    self.next(second, end)?,
                ]))
            }
            Some(Kind::Iterator(Stage::Enumerate)) => {
                let (item, counter) = (self.next(first, end)?, field(self, 1));
                let number = self.step(&counter, BinaryOp::Add)?;
                Ok(Value::tuple([self.scalar_value(number), item]))
            }
            Some(Kind::Iterator(Stage::Take)) => {
                let remaining = field(self, 1);
                let count = self.scalar(remaining.clone().reference())?;
                let is_done = self.equals(count, 0);
                let goes_on = self.negate(is_done);
                self.require(goes_on, end)?;
                self.step(&remaining, BinaryOp::Sub)?;
                self.next(first, end)
            }
            Some(Kind::Iterator(Stage::Filter)) => {
                let predicate = field(self, 1).reference();
                self.next_where(first, end, |this, item| this.is_kept(&predicate, item))
            }
            Some(Kind::Iterator(Stage::Stride)) => {
                let (step, pending) = (field(self, 1), field(self, 2));
                let (count, step) = (
                    self.scalar(pending.clone().reference())?,
                    self.read(step.into())?,
                );
                self.write(&pending, step)?;
                self.step(&pending, BinaryOp::Sub)?;
                self.next_after(first, count, end)
            }
            Some(Kind::Iterator(Stage::Chain)) => {
                let (second, has_ended) = (field(self, 1), field(self, 2));
                let from_first = |this: &mut Self, ended| {
                    let has_ended = this.scalar(has_ended.clone().reference())?;
                    let goes_on = this.negate(has_ended);
                    this.require(goes_on, ended)?;
                    this.next(first, ended)
                };
                self.or_else(from_first, |this| {
                    let yes = this.bool_value(true);
                    this.write(&has_ended, yes)?;
                    this.next(second, end)
                })
            }
            Some(Kind::Iterator(Stage::Generator)) => {
                let (own, closure) = (field(self, 1).reference(), field(self, 2).reference());
                let option = self.call_closure(closure, vec![first.reference(), own])?;
                let tag = self.tag(&option.clone().into())?;
                let is_some = self.equals(tag, 1);
                self.require(is_some, end)?;
                self.intrinsic("payload", vec![option], None)
            }
            Some(Kind::Iterator(Stage::Flatten)) => Err(self.refuse_nested()),
            _ => Err(self.expected("an iterator")),
        }
    }

    /// Takes items until one is wanted.
    fn next_where(
        &mut self,
        state: Place,
        end: ExitId,
        is_wanted: impl FnOnce(&mut Self, &Value) -> Flow<ExprId>,
    ) -> Flow<Value> {
        let found = self.exit("search");
        self.repeat_forever(found, |this| {
            let item = this.next(state, end)?;
            let is_wanted = is_wanted(this, &item)?;
            let take = |this: &mut Self| Err(this.leave(found, item));
            this.choose_path(is_wanted, take, |_| Ok(Value::unit()))
        })
    }

    /// Adds or subtracts 1, wrapping, and returns the old number.
    pub(super) fn step(&mut self, counter: &Place, op: BinaryOp) -> Flow<ExprId> {
        let old = self.scalar(counter.clone().reference())?;
        let one = self.kernel.exprs.constant(self.kernel.exprs.ty(old), 1);
        let new = self.binary(op, old, one);
        self.write(counter, self.scalar_value(new))?;
        Ok(old)
    }

    fn next_integer(&mut self, range: &Place, end: ExitId) -> Flow<Value> {
        let mut value = self.read(range.clone().into())?;
        let mut fields = value.parts();
        let start = self.scalar(fields[0].clone())?;
        let one = self.kernel.exprs.constant(self.kernel.exprs.ty(start), 1);
        let mut next = self.binary(BinaryOp::Add, start, one);
        if fields.len() == 1 {
            next = self.primitive(Operator::Add, start, one)?;
        } else {
            let last = self.scalar(fields[1].clone())?;
            let mut has_items = self.binary(BinaryOp::Lt, start, last);
            if let Some(exhausted) = fields.get_mut(2) {
                next = self.kernel.exprs.select(has_items, next, start);
                let (was, is) = (self.scalar(exhausted.clone())?, self.negate(has_items));
                *exhausted = self.scalar_value(is);
                let (is_fresh, ordered) =
                    (self.negate(was), self.binary(BinaryOp::Le, start, last));
                has_items = self.binary(BinaryOp::And, is_fresh, ordered);
            }
            self.require(has_items, end)?;
        }
        fields[0] = self.scalar_value(next);
        value.leaves = Value::tuple(fields).leaves;
        self.write(range, value)?;
        Ok(self.scalar_value(start))
    }
}
