//! Loops over iterators, and taking one item from them.

use super::flow::ExitId;
use super::indexed::is_exact;
use super::place::{Operand, Place};
use super::value::Value;
use super::{Flow, Lowerer};
use crate::ir::{BinaryOp, ExprId, StmtKind};
use crate::tree::Operator;
use crate::types::{Kind, Stage, Type};

type Body<'a> = &'a mut dyn FnMut(&mut Lowerer, Value) -> Flow<Value>;

impl Lowerer {
    /// Emits one loop, which ends at `exit`, and lowers `body` once.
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

    fn is_kept(&mut self, predicate: &Value, item: &Value) -> Flow<ExprId> {
        let reference = self.spill("item", item, false).reference();
        let answer = self.call_closure(predicate.clone(), vec![reference])?;
        self.scalar(answer)
    }

    /// `iterator.next()`, whose type is `option`.
    pub(super) fn next_option(&mut self, iterator: Value, option: &Type) -> Flow<Value> {
        let state = self.stored(iterator.into(), true);
        self.scope("next", |this, done| {
            let end = this.exit("end");
            let (body, _) = this.path(|this| {
                let item = this.next(state, end)?;
                let some = this.variant(option, 1, item.leaves);
                Err(this.leave(done, some))
            })?;
            let label = this.exit_label(end);
            this.emit(StmtKind::Scope { label, body });
            Ok(this.blank(option))
        })
    }

    /// Takes an item from the iterator in `state`, or breaks to `end`.
    fn next(&mut self, state: Place, end: ExitId) -> Flow<Value> {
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
                let item = self.next_where(first, end, |this, _| {
                    let count = this.step(&pending, BinaryOp::Sub)?;
                    Ok(this.equals(count, 0))
                })?;
                let step = self.read(step.into())?;
                self.write(&pending, step)?;
                self.step(&pending, BinaryOp::Sub)?;
                Ok(item)
            }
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
    fn step(&mut self, counter: &Place, op: BinaryOp) -> Flow<ExprId> {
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
