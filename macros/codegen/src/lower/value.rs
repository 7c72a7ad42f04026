//! Values, taken apart into scalars.
//!
//! A type has one *leaf* for each scalar field in it. An array has the leaves of its element, each
//! with that many more scalars. An enum has its tag and the leaves of all its variants. A reference
//! has a cell number, an index and, to a slice, a length.

use std::ops::Range;

use super::{Flow, Lowerer};
use crate::Scalar;
use crate::ir::ExprId;
use crate::types::{Enum, Kind, Type};

/// The type of a cell number.
pub const CELL: Scalar = Scalar::U32;
/// The cell number of a reference in a variant that the enum does not hold.
pub const NO_CELL: u64 = 1 << 31;

#[derive(Clone, Copy, Debug)]
pub struct LeafType {
    pub scalar: Scalar,
    pub count: usize,
    /// Whether it holds the cell numbers of references.
    pub is_cell: bool,
}

/// The scalars of one leaf.
#[derive(Clone, Debug, PartialEq)]
pub enum Leaf {
    /// All are this one. A lone scalar always has this form.
    Same(ExprId),
    Items(Vec<ExprId>),
    /// They lie in a cell that does not change while the value is in use.
    Stored {
        cell: usize,
        start: ExprId,
    },
}

#[derive(Clone, Debug)]
pub struct Value {
    pub ty: Type,
    pub leaves: Vec<Leaf>,
}

/// The leaves of `ty`. Those of a slice are those of one element.
#[inline(never)]
pub fn leaf_types(ty: &Type) -> Vec<LeafType> {
    fn collect(ty: &Type, count: usize, out: &mut Vec<LeafType>) {
        let leaf = |scalar, is_cell| LeafType {
            scalar,
            count,
            is_cell,
        };
        match ty {
            Type::Scalar(scalar) => out.push(leaf(*scalar, false)),
            Type::Struct(ty) => ty.fields.iter().for_each(|it| collect(&it.ty, count, out)),
            Type::Enum(ty) => {
                out.push(leaf(Enum::TAG, false));
                let variants = ty.variants.iter();
                variants.for_each(|it| collect(&it.fields, count, out));
            }
            Type::Array(element, len) => collect(element, count.saturating_mul(*len), out),
            Type::Slice(element) => collect(element, count, out),
            Type::Ref(target) => {
                out.extend([leaf(CELL, true), leaf(Scalar::USIZE, false)]);
                if let Type::Slice(_) = **target {
                    out.push(leaf(Scalar::USIZE, false));
                }
            }
        }
    }
    let mut leaves = Vec::new();
    collect(ty, 1, &mut leaves);
    leaves
}

/// The type and the leaves of each field of a struct, or of each variant of an enum.
#[inline(never)]
pub fn parts(ty: &Type) -> Vec<(Type, Range<usize>)> {
    let (mut end, types): (usize, Vec<_>) = match ty {
        Type::Struct(ty) => (0, ty.fields.iter().map(|it| &it.ty).collect()),
        Type::Enum(ty) => (1, ty.variants.iter().map(|it| &it.fields).collect()),
        _ => return Vec::new(),
    };
    let parts = types.into_iter().map(|ty| {
        let start = end;
        end += leaf_types(ty).len();
        (ty.clone(), start..end)
    });
    parts.collect()
}

impl Value {
    #[inline(never)]
    pub fn unit() -> Self {
        Self::tuple([])
    }

    pub fn tuple(fields: impl IntoIterator<Item = Self>) -> Self {
        Self::structure(Kind::Plain, fields)
    }

    /// A struct with unnamed fields.
    pub fn structure(kind: Kind, fields: impl IntoIterator<Item = Self>) -> Self {
        Self::of_fields(kind, &mut fields.into_iter())
    }

    #[inline(never)]
    fn of_fields(kind: Kind, fields: &mut dyn Iterator<Item = Self>) -> Self {
        let mut leaves = Vec::new();
        let types = fields.map(|field| {
            leaves.extend(field.leaves);
            ("", field.ty)
        });
        let ty = Type::structure(kind, types);
        Self { ty, leaves }
    }

    /// The fields of a struct, or the variants of an enum.
    #[inline(never)]
    pub fn parts(&self) -> Vec<Self> {
        let parts = parts(&self.ty).into_iter().map(|(ty, range)| Self {
            ty,
            leaves: self.leaves[range].to_vec(),
        });
        parts.collect()
    }
}

impl Lowerer {
    #[inline(never)]
    pub(super) fn scalar_value(&self, expr: ExprId) -> Value {
        Value {
            ty: Type::Scalar(self.kernel.exprs.ty(expr)),
            leaves: vec![Leaf::Same(expr)],
        }
    }

    #[inline(never)]
    pub(super) fn bool_value(&mut self, value: bool) -> Value {
        let expr = self.kernel.exprs.bool(value);
        self.scalar_value(expr)
    }

    /// The scalar that `value` is or, through any references, points to.
    #[inline(never)]
    pub(super) fn scalar(&mut self, value: Value) -> Flow<ExprId> {
        let value = self.peel(value.into())?;
        let value = self.read(value)?;
        match (&value.ty, &value.leaves[..]) {
            (Type::Scalar(_), &[Leaf::Same(expr)]) => Ok(expr),
            _ => Err(self.expected("a number")),
        }
    }

    /// The `N` fields of a struct.
    pub(super) fn fields<const N: usize>(&self, value: &Value) -> Flow<[Value; N]> {
        let fields = value.parts().try_into();
        fields.map_err(|_| self.expected("another number of fields"))
    }

    /// What stands in for a value of `ty` that is never used.
    #[inline(never)]
    pub(super) fn blank(&mut self, ty: &Type) -> Value {
        let leaves = leaf_types(ty).into_iter().map(|leaf| {
            let bits = if leaf.is_cell { NO_CELL } else { 0 };
            Leaf::Same(self.kernel.exprs.constant(leaf.scalar, bits))
        });
        Value {
            ty: ty.clone(),
            leaves: leaves.collect(),
        }
    }

    /// The variant of `ty` at `index`, with the leaves of its fields.
    pub(super) fn variant(&mut self, ty: &Type, index: usize, fields: Vec<Leaf>) -> Value {
        let mut value = self.blank(ty);
        value.leaves[0] = Leaf::Same(self.kernel.exprs.constant(Enum::TAG, index as u64));
        value.leaves.splice(parts(ty)[index].1.clone(), fields);
        value
    }

    pub(super) fn variant_index(&self, ty: &Enum, name: &str) -> Flow<usize> {
        let index = ty.variants.iter().position(|it| it.name == name);
        index.ok_or_else(|| {
            self.refuse(format!(
                "`{name}` is not the name of a variant; write the variant's own name"
            ))
        })
    }

    /// An array of `elements`, which have the type `element`.
    #[inline(never)]
    pub(super) fn array(&mut self, element: Type, elements: &[Value]) -> Value {
        let types = leaf_types(&element).into_iter().enumerate();
        let leaves = types.map(|(at, ty)| {
            let parts: Vec<_> = elements.iter().map(|it| &it.leaves[at]).collect();
            self.concatenate(ty, &parts)
        });
        Value {
            leaves: leaves.collect(),
            ty: element.array(elements.len()),
        }
    }

    /// An array of `len` copies of `element`.
    pub(super) fn repeat(&mut self, element: Value, len: usize) -> Value {
        let types = leaf_types(&element.ty).into_iter();
        let leaves = types.zip(element.leaves);
        Value {
            leaves: leaves
                .map(|(ty, leaf)| self.repeat_leaf(ty, leaf, len))
                .collect(),
            ty: element.ty.array(len),
        }
    }

    /// The elements of an array.
    pub(super) fn elements(&mut self, array: &Value) -> Flow<Vec<Value>> {
        let Type::Array(element, len) = &array.ty else {
            return Err(self.expected("an array"));
        };
        let types = leaf_types(element);
        let elements = (0..*len).map(|index| {
            self.count_work()?;
            let leaves = types.iter().zip(&array.leaves);
            let leaves = leaves.map(|(&ty, leaf)| self.leaf_element(ty, leaf, index));
            Ok(Value {
                ty: (**element).clone(),
                leaves: leaves.collect(),
            })
        });
        elements.collect()
    }

    /// The scalars of a value without references, in the order in which the host flattens it.
    #[inline(never)]
    pub(super) fn flatten(&mut self, value: &Value, out: &mut Vec<ExprId>) -> Flow<()> {
        if let (Type::Scalar(_) | Type::Enum(_), Some(&Leaf::Same(first))) =
            (&value.ty, value.leaves.first())
        {
            out.push(first);
        }
        let parts = match value.ty {
            Type::Array(..) => self.elements(value)?,
            _ => value.parts(),
        };
        parts.iter().try_for_each(|part| self.flatten(part, out))
    }
}
