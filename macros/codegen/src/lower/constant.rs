//! Literals and constants.

use super::place::{Operand, Place};
use super::value::{CELL, Leaf, NO_CELL, Value, leaf_types};
use super::{Fact, Flow, Lowerer};
use crate::Scalar;
use crate::ir::ExprId;
use crate::tree::{FactId, Literal};
use crate::types::{Enum, Type};

/// Gives the next scalar of a flattened value.
pub type Source<'a> = &'a mut dyn FnMut(&mut Lowerer, Scalar) -> ExprId;

impl Lowerer {
    pub(super) fn literal(&mut self, literal: &Literal, ty: Scalar) -> Flow<Value> {
        let Literal {
            is_negative,
            digits,
        } = literal;
        let sign = u64::from(*is_negative && ty.is_float()) << (ty.bits() - 1);
        let bits = match ty {
            Scalar::F32 => digits.parse().ok().map(|it: f32| it.to_bits().into()),
            Scalar::F64 => digits.parse().ok().map(f64::to_bits),
            _ => (digits.parse().ok()).map(|it: i128| ty.wrap(if *is_negative { -it } else { it })),
        };
        let bits = bits.ok_or_else(|| self.expected("a literal of another type"))?;
        let expr = self.kernel.exprs.constant(ty, bits | sign);
        Ok(self.scalar_value(expr))
    }

    /// A table is a place in constant memory, unless it may be written: that is a copy of it.
    pub(super) fn constant(&mut self, fact: FactId, mutable: bool) -> Flow<Operand> {
        let instance = self.frames[self.frame].instance.clone();
        let known = instance.constants.borrow().get(&fact).cloned();
        let operand = match known {
            Some(operand) => operand,
            None => {
                let operand = self.build_constant(instance.fact(fact))?;
                (instance.constants.borrow_mut()).insert(fact, operand.clone());
                operand
            }
        };
        match mutable {
            true => self.read(operand).map(Operand::from),
            false => Ok(operand),
        }
    }

    fn build_constant(&mut self, fact: &Fact) -> Flow<Operand> {
        let (ty, bits) = match fact {
            Fact::Constant(ty, bits) => (ty, bits),
            Fact::Oversized => {
                return Err(self.refuse(format!(
                    "this constant has over {} numbers; upload it, and pass the buffer",
                    Fact::MAX_SCALARS
                )));
            }
            _ => return Err(self.expected("a constant")),
        };
        let mut bits = bits.iter();
        let value = self.unflatten(ty, &mut |this, scalar| {
            let bits = bits.next().copied().unwrap_or(0);
            this.kernel.exprs.constant(scalar, bits)
        })?;
        let is_table = value.leaves.iter().any(|it| matches!(it, Leaf::Items(_)));
        Ok(match is_table {
            true => self.spill("table", &value, false).into(),
            false => value.into(),
        })
    }

    /// The value of `ty` whose scalars `next` gives, which are constants or inputs.
    pub(super) fn unflatten(&mut self, ty: &Type, next: Source) -> Flow<Value> {
        let mut columns = vec![Vec::new(); leaf_types(ty).len()];
        self.fill_columns(ty, &mut columns, next)?;
        Ok(Value {
            ty: ty.clone(),
            leaves: columns.into_iter().map(Self::items).collect(),
        })
    }

    /// Appends one value's scalars to the first columns, and returns how many those are.
    fn fill_columns(
        &mut self,
        ty: &Type,
        columns: &mut [Vec<ExprId>],
        next: Source,
    ) -> Flow<usize> {
        self.count_work()?;
        let mut used = 0;
        match ty {
            Type::Scalar(scalar) => {
                columns[0].push(next(self, *scalar));
                used = 1;
            }
            Type::Struct(ty) => {
                for field in &ty.fields {
                    used += self.fill_columns(&field.ty, &mut columns[used..], next)?;
                }
            }
            Type::Enum(ty) => {
                used = self.fill_columns(&Type::Scalar(Enum::TAG), columns, next)?;
                let tag = columns[0].last().and_then(|&it| self.kernel.exprs.bits(it));
                for (number, variant) in (0..).zip(&ty.variants) {
                    let own = &mut columns[used..];
                    used += self.fill_columns(&variant.fields, own, next)?;
                    if tag.is_some_and(|it| it != number) {
                        self.blank_references(&variant.fields, own);
                    }
                }
            }
            Type::Array(element, len) => {
                used = leaf_types(element).len();
                for _ in 0..*len {
                    self.fill_columns(element, columns, next)?;
                }
            }
            Type::Ref(target) => {
                let Place {
                    cell, index, len, ..
                } = self.constant_target(target, next)?;
                for part in [cell, index].into_iter().chain(len) {
                    columns[used].push(part);
                    used += 1;
                }
            }
            Type::Slice(_) => return Err(self.expected("a sized type")),
        }
        Ok(used)
    }

    /// Makes the references of the last value in `columns` point nowhere, so that no access
    /// through a variable that starts as `None` must allow for them.
    fn blank_references(&mut self, ty: &Type, columns: &mut [Vec<ExprId>]) {
        let leaves = leaf_types(ty).into_iter().zip(columns);
        for (leaf, column) in leaves.filter(|it| it.0.is_cell) {
            let first = column.len() - leaf.count;
            column[first..].fill(self.kernel.exprs.constant(CELL, NO_CELL));
        }
    }

    fn constant_target(&mut self, ty: &Type, next: Source) -> Flow<Place> {
        let Type::Slice(element) = ty else {
            let target = self.unflatten(ty, next)?;
            return Ok(self.spill("table", &target, false));
        };
        let len = next(self, Scalar::USIZE);
        let count = self.kernel.exprs.bits(len).unwrap_or(0) as usize;
        let array = self.constant_target(&Type::Array(element.clone(), count), next)?;
        Ok(Place {
            ty: ty.clone(),
            len: Some(len),
            ..array
        })
    }
}
