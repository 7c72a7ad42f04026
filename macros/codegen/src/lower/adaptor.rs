//! The intrinsics that make iterators.

use super::indexed::{has_length, is_nested, is_passive, stage};
use super::place::Operand;
use super::value::Value;
use super::{Flow, Lowerer};
use crate::Scalar;
use crate::ir::{BinaryOp, ExprId};
use crate::types::{Kind, Stage, Type};

impl Lowerer {
    pub(super) fn iterator_intrinsic(
        &mut self,
        name: &str,
        mut arguments: Vec<Value>,
        ty: Option<Type>,
    ) -> Flow<Value> {
        let (zero, one) = (self.kernel.exprs.usize(0), self.kernel.exprs.usize(1));
        let (zero, one) = (self.scalar_value(zero), self.scalar_value(one));
        match (name, &arguments[..], ty) {
            ("into_iter", [iterable], _) => self.iterator_over(iterable.clone()),
            ("map", [_, _], _) => Ok(stage(Stage::Map, arguments)),
            ("filter", [_, _], _) => Ok(stage(Stage::Filter, arguments)),
            ("copied", [_], _) => Ok(stage(Stage::Copied, arguments)),
            ("flatten", [_], _) => Ok(stage(Stage::Flatten, arguments)),
            ("take", [_, _], _) => Ok(stage(Stage::Take, arguments)),
            ("enumerate", [inner], _) => Ok(stage(Stage::Enumerate, [inner.clone(), zero])),
            ("zip", [_, other], _) => {
                arguments[1] = self.iterator_over(other.clone())?;
                Ok(stage(Stage::Zip, arguments))
            }
            ("chain", [_, other], _) => {
                arguments[1] = self.iterator_over(other.clone())?;
                arguments.push(self.bool_value(false));
                Ok(stage(Stage::Chain, arguments))
            }
            ("generate", [_, _, _], _) => Ok(stage(Stage::Generator, arguments)),
            ("is_passive", [iterator], _) => Ok(self.bool_value(is_passive(&iterator.ty))),
            ("has_length", [iterator], _) => Ok(self.bool_value(has_length(&iterator.ty))),
            ("remainder", [chunks], _) => self.remainder(chunks),
            ("skip", [inner, count], _) => self.stride([inner.clone(), one, count.clone()]),
            ("step_by", [inner, step], _) => self.stride([inner.clone(), step.clone(), zero]),
            ("rev", [inner], _) => self.rev(inner),
            ("chunks" | "chunks_exact" | "windows", [slice, size], _) => {
                self.subslices(name, slice, size)
            }
            ("remaining", [iterator], _) => {
                let iterator = self.peel(iterator.clone().into())?;
                let iterator = self.read(iterator)?;
                if !has_length(&iterator.ty) {
                    return Err(self.refuse(
                        "an adaptor of a borrowed iterator has no `len`; ask the iterator itself",
                    ));
                }
                let items = self.indexed(&iterator)?;
                self.panic_if(items.is_full, "count overflowed usize")?;
                Ok(self.usize_value(items.count))
            }
            ("next", [iterator], Some(option)) => self.nth(iterator, &zero, &option),
            ("nth", [iterator, count], Some(option)) => self.nth(iterator, count, &option),
            _ => Err(self.expected("a known intrinsic")),
        }
    }

    /// What a `for` loop does to its operand.
    pub(super) fn iterator_over(&mut self, iterable: Value) -> Flow<Value> {
        let is_sequence = |ty: &Type| matches!(ty, Type::Array(..) | Type::Slice(_));
        match &iterable.ty {
            Type::Array(..) => {
                let array = self.spill("items", &iterable, false).reference();
                Ok(stage(Stage::Copied, [self.iterator_over(array)?]))
            }
            Type::Ref(target) if is_sequence(target) => {
                let (slice, len) = self.whole_slice(&iterable)?;
                let elements = self.progression(stage(Stage::Elements, [slice]), len);
                Ok(self.indexed_value(elements))
            }
            Type::Enum(_) => self.iterator_over_option(iterable.into()),
            Type::Ref(target) if matches!(**target, Type::Enum(_)) => {
                let option = self.deref(iterable.into())?;
                self.iterator_over_option(option.into())
            }
            _ => Ok(iterable),
        }
    }

    /// A place gives a reference to what it holds.
    fn iterator_over_option(&mut self, option: Operand) -> Flow<Value> {
        let (tag, some) = (self.tag(&option)?, self.part(&option, 1));
        let item = match self.part(&some, 0) {
            Operand::Value(item) => item,
            Operand::Place(item) => item.reference(),
        };
        let items = self.array(item.ty.clone(), &[item]);
        Ok(stage(
            Stage::Take,
            [self.iterator_over(items)?, self.usize_value(tag)],
        ))
    }

    /// What `chunks_exact` leaves over.
    fn remainder(&mut self, chunks: &Value) -> Flow<Value> {
        let chunks = self.peel(chunks.clone().into())?;
        let source = self.read(chunks)?.parts().remove(0);
        let [slice, size, _, _] = self.fields(&source)?;
        let (slice, size) = (self.sequence(slice.into(), false)?, self.scalar(size)?);
        let len = self.binary(BinaryOp::Rem, slice.len, size);
        let start = self.binary(BinaryOp::Sub, slice.len, len);
        Ok(self.subslice(&slice, start, len).reference())
    }

    fn whole_slice(&mut self, reference: &Value) -> Flow<(Value, ExprId)> {
        let sequence = self.sequence(reference.clone().into(), false)?;
        let start = self.kernel.exprs.usize(0);
        let slice = self.subslice(&sequence, start, sequence.len);
        Ok((slice.reference(), sequence.len))
    }

    /// `size` is not 0.
    fn subslices(&mut self, name: &str, slice: &Value, size: &Value) -> Flow<Value> {
        let (slice, len) = self.whole_slice(slice)?;
        let size = self.scalar(size.clone())?;
        let (distance, count) = match name {
            "chunks" => (size, self.divide_up(len, size)),
            "chunks_exact" => (size, self.binary(BinaryOp::Div, len, size)),
            _ => {
                let one = self.kernel.exprs.usize(1);
                let overlap = self.binary(BinaryOp::Sub, size, one);
                let overlap = self.binary(BinaryOp::Min, overlap, len);
                (one, self.binary(BinaryOp::Sub, len, overlap))
            }
        };
        let is_ragged = self.bool_value(name == "chunks");
        let fields = [
            slice,
            self.scalar_value(size),
            self.scalar_value(distance),
            is_ragged,
        ];
        let subslices = self.progression(stage(Stage::Chunks, fields), count);
        Ok(self.indexed_value(subslices))
    }

    /// Passes over items at no cost, where nothing can tell.
    fn stride(&mut self, fields: [Value; 3]) -> Flow<Value> {
        let stride = stage(Stage::Stride, fields);
        if !is_passive(&stride.ty) {
            return Ok(stride);
        }
        let indexed = self.indexed(&stride)?;
        Ok(self.indexed_value(indexed))
    }

    fn usize_value(&mut self, number: ExprId) -> Value {
        let number = self.kernel.exprs.cast(number, Scalar::USIZE);
        self.scalar_value(number)
    }

    fn length(&mut self, iterator: &Value) -> Flow<ExprId> {
        let count = self.indexed(iterator)?.count;
        Ok(self.kernel.exprs.cast(count, Scalar::USIZE))
    }

    fn rev(&mut self, iterator: &Value) -> Flow<Value> {
        if is_passive(&iterator.ty) {
            let reversed = self.reversed(iterator)?;
            return Ok(self.indexed_value(reversed));
        }
        let mut fields = iterator.parts();
        match iterator.ty.kind() {
            Some(Kind::Iterator(kind @ (Stage::Map | Stage::Filter | Stage::Copied))) => {
                fields[0] = self.rev(&fields[0])?;
                Ok(stage(kind, fields))
            }
            // An iterator that can be reversed stays empty once it has ended.
            Some(Kind::Iterator(Stage::Chain)) => {
                let fields = [
                    self.rev(&fields[1])?,
                    self.rev(&fields[0])?,
                    self.bool_value(false),
                ];
                Ok(stage(Stage::Chain, fields))
            }
            Some(Kind::Iterator(kind)) if has_length(&iterator.ty) => {
                let len = self.length(iterator)?;
                self.rev_counted(kind, &fields, len)
            }
            _ if is_nested(&iterator.ty) => Err(self.refuse_nested()),
            _ => Err(self.refuse("a borrowed iterator cannot be reversed; reverse it first")),
        }
    }

    /// Reverses a stage of `len` items. As in `std`, closures also run for those that it cuts off.
    fn rev_counted(&mut self, kind: Stage, fields: &[Value], len: ExprId) -> Flow<Value> {
        let one = self.kernel.exprs.usize(1);
        let backwards = match kind {
            Stage::Zip => {
                let sides = [
                    self.rev_from(&fields[0], len, one)?,
                    self.rev_from(&fields[1], len, one)?,
                ];
                return Ok(stage(Stage::Zip, sides));
            }
            Stage::Enumerate => {
                let numbers = self.progression(stage(Stage::Integers, [fields[1].clone()]), len);
                let sides = [
                    self.rev(&self.indexed_value(numbers))?,
                    self.rev(&fields[0])?,
                ];
                return Ok(stage(Stage::Zip, sides));
            }
            Stage::Stride => {
                let [step, skipped] = self.scalars(fields[1..].to_vec())?;
                let gaps = self.binary(BinaryOp::Sub, len, one);
                let span = self.binary(BinaryOp::Mul, gaps, step);
                let last = self.binary(BinaryOp::Add, skipped, span);
                let end = self.binary(BinaryOp::Add, last, one);
                self.rev_from(&fields[0], end, step)?
            }
            _ => self.rev_from(&fields[0], len, one)?,
        };
        Ok(stage(Stage::Take, [backwards, self.scalar_value(len)]))
    }

    /// Every `step`th of the first `end` items of `iterator`, from the last of them.
    fn rev_from(&mut self, iterator: &Value, end: ExprId, step: ExprId) -> Flow<Value> {
        let len = self.length(iterator)?;
        let excess = self.binary(BinaryOp::Sub, len, end);
        let reversed = self.rev(iterator)?;
        self.stride([reversed, self.scalar_value(step), self.scalar_value(excess)])
    }

    /// What `map` or `copied` makes of an item.
    pub(super) fn transform(
        &mut self,
        kind: Stage,
        closure: Option<&Value>,
        item: Value,
    ) -> Flow<Value> {
        match (kind, closure) {
            (Stage::Map, Some(closure)) => self.call_closure(closure.clone(), vec![item]),
            (Stage::Copied, _) => {
                let place = self.deref(item.into())?;
                self.read(place.into())
            }
            _ => Err(self.expected("`map` or `copied`")),
        }
    }
}
