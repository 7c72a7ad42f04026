//! Iterators whose length is known and whose items can be had in any order.
//!
//! Such an iterator is a source and an arithmetic progression of positions in it, so that `rev`,
//! `skip`, `step_by` and `take` only change the progression, and a loop over it only counts.

use super::value::Value;
use super::{Flow, Lowerer};
use crate::Scalar;
use crate::ir::{BinaryOp, ExprId};
use crate::types::{Kind, Stage, Type};

/// Wide enough for the length of any range.
const POSITION: Scalar = Scalar::U64;

#[derive(Clone)]
pub struct Indexed {
    source: Value,
    first: ExprId,
    step: ExprId,
    pub count: ExprId,
    /// Whether there are 2^64 items, so that the count is one short.
    pub is_full: ExprId,
    reversed: bool,
}

pub fn stage(stage: Stage, fields: impl IntoIterator<Item = Value>) -> Value {
    Value::structure(Kind::Iterator(stage), fields)
}

fn stages(ty: &Type) -> impl Iterator<Item = &Type> {
    let fields = match ty {
        Type::Struct(ty) if matches!(ty.kind, Kind::Iterator(_)) => &ty.fields[..],
        _ => &[],
    };
    fields.iter().map(|field| &field.ty)
}

/// Whether getting an item runs a closure, so that items which are passed over must be got too.
pub fn runs_closures(ty: &Type) -> bool {
    matches!(ty.kind(), Some(Kind::Closure(_))) || stages(ty).any(runs_closures)
}

/// Whether the iterator's items come from nested loops.
pub fn is_nested(ty: &Type) -> bool {
    ty.kind() == Some(Kind::Iterator(Stage::Flatten)) || stages(ty).any(is_nested)
}

/// Whether [`Lowerer::indexed`] can convert the iterator.
pub fn has_length(ty: &Type) -> bool {
    match ty.kind() {
        Some(Kind::Range | Kind::RangeInclusive | Kind::Iterator(Stage::Indexed { .. })) => true,
        Some(Kind::Iterator(Stage::Filter | Stage::Chain | Stage::Flatten | Stage::Generator)) => {
            false
        }
        Some(Kind::Iterator(Stage::Zip)) => stages(ty).all(has_length),
        _ => stages(ty).next().is_some_and(has_length),
    }
}

/// Whether items can be passed over at no cost, and nothing can tell.
pub fn is_passive(ty: &Type) -> bool {
    has_length(ty) && !runs_closures(ty)
}

/// Whether the conversion keeps every call of a closure, too.
pub fn is_exact(ty: &Type) -> bool {
    fn strides(ty: &Type) -> bool {
        ty.kind() == Some(Kind::Iterator(Stage::Stride)) || stages(ty).any(strides)
    }
    has_length(ty) && !strides(ty)
}

impl Lowerer {
    pub(super) fn position_constant(&mut self, value: u64) -> ExprId {
        self.kernel.exprs.constant(POSITION, value)
    }

    pub(super) fn as_position(&mut self, value: Value) -> Flow<ExprId> {
        let scalar = self.scalar(value)?;
        Ok(self.kernel.exprs.cast(scalar, POSITION))
    }

    /// The first `count` items of `source`.
    pub(super) fn progression(&mut self, source: Value, count: ExprId) -> Indexed {
        Indexed {
            source,
            first: self.position_constant(0),
            step: self.position_constant(1),
            count: self.kernel.exprs.cast(count, POSITION),
            is_full: self.kernel.exprs.bool(false),
            reversed: false,
        }
    }

    pub(super) fn indexed_value(&self, indexed: Indexed) -> Value {
        let numbers = [indexed.first, indexed.step, indexed.count, indexed.is_full]
            .map(|it| self.scalar_value(it));
        let reversed = indexed.reversed;
        stage(
            Stage::Indexed { reversed },
            [indexed.source].into_iter().chain(numbers),
        )
    }

    /// The same items as `iterator`, which has a length.
    pub(super) fn indexed(&mut self, iterator: &Value) -> Flow<Indexed> {
        let mut fields = iterator.parts();
        let kind = match iterator.ty.kind() {
            Some(Kind::Range | Kind::RangeInclusive) => return self.integers(fields),
            Some(Kind::Iterator(kind)) => kind,
            _ => return Err(self.expected("an iterator with a length")),
        };
        if let Stage::Indexed { reversed } = kind {
            let [first, step, count, is_full] = self.scalars(fields.split_off(1))?;
            return Ok(Indexed {
                source: fields.remove(0),
                first,
                step,
                count,
                is_full,
                reversed,
            });
        }
        let inner = self.indexed(&fields[0])?;
        let (mut count, mut is_full) = (inner.count, inner.is_full);
        match kind {
            Stage::Take => {
                let limit = self.as_position(fields.remove(1))?;
                count = self.binary(BinaryOp::Min, count, limit);
                let is_full = self.kernel.exprs.bool(false);
                return Ok(Indexed {
                    count,
                    is_full,
                    ..inner
                });
            }
            Stage::Stride => {
                let skipped = self.as_position(fields.remove(2))?;
                let step = self.as_position(fields.remove(1))?;
                let rest = self.skip(inner, skipped);
                return Ok(self.step_by(rest, step));
            }
            Stage::Zip => {
                let other = self.indexed(&fields[1])?;
                count = self.binary(BinaryOp::Min, count, other.count);
                is_full = self.binary(BinaryOp::And, is_full, other.is_full);
                fields[1] = self.indexed_value(other);
            }
            _ => {}
        }
        fields[0] = self.indexed_value(inner);
        let items = self.progression(stage(kind, fields), count);
        Ok(Indexed { is_full, ..items })
    }

    /// The integers of a range.
    fn integers(&mut self, mut fields: Vec<Value>) -> Flow<Indexed> {
        let exhausted = fields.split_off(2).pop();
        let source = stage(Stage::Integers, [fields[0].clone()]);
        let [start, end] = self.scalars(fields)?;
        let (ty, distance) = (self.kernel.exprs.ty(start), self.distance(start, end));
        let (mut count, mut is_full) = (distance, self.kernel.exprs.bool(false));
        let mut has_items = self.binary(BinaryOp::Lt, start, end);
        if let Some(exhausted) = exhausted {
            let exhausted = self.scalar(exhausted)?;
            let (is_fresh, ordered) = (
                self.negate(exhausted),
                self.binary(BinaryOp::Le, start, end),
            );
            has_items = self.binary(BinaryOp::And, is_fresh, ordered);
            if ty.bits() == POSITION.bits() {
                let (spans_all, most) = (
                    self.equals(distance, u64::MAX.into()),
                    self.position_constant(u64::MAX - 1),
                );
                is_full = self.binary(BinaryOp::And, has_items, spans_all);
                count = self.binary(BinaryOp::Min, count, most);
            }
            let one = self.position_constant(1);
            count = self.binary(BinaryOp::Add, count, one);
        }
        let none = self.position_constant(0);
        let count = self.kernel.exprs.select(has_items, count, none);
        Ok(Indexed {
            is_full,
            ..self.progression(source, count)
        })
    }

    /// How many positions lie from `start` up to `end`.
    pub(super) fn distance(&mut self, start: ExprId, end: ExprId) -> ExprId {
        let exprs = &mut self.kernel.exprs;
        let distance = exprs.binary(BinaryOp::Sub, end, start);
        let distance = exprs.cast(distance, exprs.ty(start).unsigned());
        exprs.cast(distance, POSITION)
    }

    /// The position of item `index`.
    fn position_of(&mut self, indexed: &Indexed, index: ExprId) -> ExprId {
        let distance = self.binary(BinaryOp::Mul, index, indexed.step);
        let op = if indexed.reversed {
            BinaryOp::Sub
        } else {
            BinaryOp::Add
        };
        self.binary(op, indexed.first, distance)
    }

    pub(super) fn skip(&mut self, indexed: Indexed, count: ExprId) -> Indexed {
        let count = self.kernel.exprs.cast(count, POSITION);
        let skipped = self.binary(BinaryOp::Min, count, indexed.count);
        let left = self.binary(BinaryOp::Sub, indexed.count, skipped);
        let keeps_all = self.equals(count, 0);
        Indexed {
            // With no items left it does not matter where the first would be.
            first: self.position_of(&indexed, count),
            ..self.shortened(indexed, left, keeps_all)
        }
    }

    /// `step` is not 0.
    fn step_by(&mut self, indexed: Indexed, step: ExprId) -> Indexed {
        let (whole, up) = (
            self.binary(BinaryOp::Div, indexed.count, step),
            self.divide_up(indexed.count, step),
        );
        let left = self.kernel.exprs.select(indexed.is_full, whole, up);
        let keeps_all = self.equals(step, 1);
        Indexed {
            step: self.binary(BinaryOp::Mul, indexed.step, step),
            ..self.shortened(indexed, left, keeps_all)
        }
    }

    /// `indexed` with `count` items, which is one short if it was full.
    fn shortened(&mut self, indexed: Indexed, count: ExprId, keeps_all: ExprId) -> Indexed {
        let loses_some = self.negate(keeps_all);
        let was_short = self.binary(BinaryOp::And, indexed.is_full, loses_some);
        let missing = self.kernel.exprs.cast(was_short, POSITION);
        Indexed {
            count: self.binary(BinaryOp::Add, count, missing),
            is_full: self.binary(BinaryOp::And, indexed.is_full, keeps_all),
            ..indexed
        }
    }

    /// `total / size`, rounded up.
    pub(super) fn divide_up(&mut self, total: ExprId, size: ExprId) -> ExprId {
        if self.kernel.exprs.bits(size) == Some(1) {
            return total;
        }
        let whole = self.binary(BinaryOp::Div, total, size);
        let rest = self.binary(BinaryOp::Rem, total, size);
        let is_even = self.equals(rest, 0);
        let has_rest = self.negate(is_even);
        let extra = self
            .kernel
            .exprs
            .cast(has_rest, self.kernel.exprs.ty(total));
        self.binary(BinaryOp::Add, whole, extra)
    }

    pub(super) fn reversed(&mut self, iterator: &Value) -> Flow<Indexed> {
        let indexed = self.indexed(iterator)?;
        let is_counted = self.negate(indexed.is_full);
        let past = self.kernel.exprs.cast(is_counted, POSITION);
        let last = self.binary(BinaryOp::Sub, indexed.count, past);
        Ok(Indexed {
            first: self.position_of(&indexed, last),
            reversed: !indexed.reversed,
            ..indexed
        })
    }

    /// Item `index`, which is less than the count.
    pub(super) fn item(&mut self, indexed: &Indexed, index: ExprId) -> Flow<Value> {
        let position = self.position_of(indexed, index);
        let offset = self.kernel.exprs.cast(position, Scalar::USIZE);
        let mut fields = indexed.source.parts();
        let Some(Kind::Iterator(kind)) = indexed.source.ty.kind() else {
            return Err(self.expected("a source of items"));
        };
        let item_of = |this: &mut Self, inner: &Value| {
            let inner = this.indexed(inner)?;
            this.item(&inner, position)
        };
        match kind {
            Stage::Integers => self.add_position(fields.remove(0), position),
            Stage::Elements => {
                let slice = self.sequence(fields.remove(0).into(), false)?;
                Ok(self.element(&slice, offset).reference())
            }
            Stage::Chunks => {
                let slice = self.sequence(fields.remove(0).into(), false)?;
                let [size, distance, is_ragged] = self.scalars(fields)?;
                let start = self.binary(BinaryOp::Mul, offset, distance);
                let left = self.binary(BinaryOp::Sub, slice.len, start);
                let short = self.binary(BinaryOp::Min, size, left);
                let len = self.kernel.exprs.select(is_ragged, short, size);
                Ok(self.subslice(&slice, start, len).reference())
            }
            Stage::Enumerate => {
                let number = self.add_position(fields.remove(1), position)?;
                Ok(Value::tuple([number, item_of(self, &fields[0])?]))
            }
            Stage::Zip => Ok(Value::tuple([
                item_of(self, &fields[0])?,
                item_of(self, &fields[1])?,
            ])),
            _ => {
                let item = item_of(self, &fields[0])?;
                self.transform(kind, fields.get(1), item)
            }
        }
    }

    fn add_position(&mut self, start: Value, position: ExprId) -> Flow<Value> {
        let start = self.scalar(start)?;
        let position = self
            .kernel
            .exprs
            .cast(position, self.kernel.exprs.ty(start));
        let sum = self.binary(BinaryOp::Add, start, position);
        Ok(self.scalar_value(sum))
    }
}
