//! Rust's implicit conversions, which all concern references.

use super::value::Value;
use super::{Flow, Lowerer};
use crate::types::{Kind, Type};

/// How many references lead to the data.
pub fn depth(ty: &Type) -> usize {
    match ty {
        Type::Ref(target) => 1 + depth(target),
        _ => 0,
    }
}

/// The type that values of both types become where they meet, as in the branches of an `if`.
pub fn common_type(a: &Type, b: &Type) -> Type {
    match (a, b) {
        _ if a == b => a.clone(),
        (Type::Ref(target), _) if depth(a) > depth(b) => common_type(target, b),
        (_, Type::Ref(target)) if depth(b) > depth(a) => common_type(a, target),
        (Type::Ref(a), Type::Ref(b)) => match &**a {
            Type::Array(element, _) if a != b => Type::Slice(element.clone()).reference(),
            _ => Type::Ref(a.clone()),
        },
        (Type::Array(a, len), Type::Array(b, _)) => common_type(a, b).array(*len),
        (Type::Struct(a), Type::Struct(b)) if a.kind == Kind::Plain => {
            let fields = a.fields.iter().zip(&b.fields);
            Type::tuple(fields.map(|(a, b)| common_type(&a.ty, &b.ty)))
        }
        _ => a.clone(),
    }
}

impl Lowerer {
    /// Dereferences and unsizes `value`, or the parts of a tuple or an array, to make it a `ty`.
    pub(super) fn coerce(&mut self, mut value: Value, ty: &Type) -> Flow<Value> {
        while depth(ty) > 0 && depth(&value.ty) > depth(ty) {
            let inner = self.deref(value.into())?;
            value = self.read(inner.into())?;
        }
        match (&value.ty, ty) {
            (from, to) if from == to => Ok(value),
            (Type::Ref(from), Type::Ref(to))
                if matches!((&**from, &**to), (Type::Array(..), Type::Slice(_))) =>
            {
                let array = self.sequence(value.into(), false)?;
                let start = self.kernel.exprs.usize(0);
                Ok(self.subslice(&array, start, array.len).reference())
            }
            (Type::Array(..), Type::Array(element, _)) => {
                let elements = self.elements(&value)?.into_iter();
                let elements = elements.map(|it| self.coerce(it, element));
                let elements = elements.collect::<Flow<Vec<_>>>()?;
                Ok(self.array((**element).clone(), &elements))
            }
            (Type::Struct(from), Type::Struct(to))
                if from.kind == to.kind && from.fields.len() == to.fields.len() =>
            {
                let mut leaves = Vec::new();
                for (part, field) in value.parts().into_iter().zip(&to.fields) {
                    leaves.extend(self.coerce(part, &field.ty)?.leaves);
                }
                let ty = ty.clone();
                Ok(Value { ty, leaves })
            }
            (Type::Array(..), Type::Slice(_)) => Err(self.refuse_slice_as_array()),
            (Type::Ref(from), _) if matches!(**from, Type::Slice(_)) => {
                Err(self.refuse_slice_as_array())
            }
            _ if matches!(ty.kind(), Some(Kind::Closure(_))) => Err(self.refuse_closure_choice()),
            _ => Err(self.expected("a value of another type")),
        }
    }
}
