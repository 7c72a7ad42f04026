//! What the syntax alone says of a type. Witnesses cost compile time, and these need none.

use crate::syntax::{bare_type, is_primitive_name, type_name};

#[derive(Clone, PartialEq)]
pub enum Known {
    Nothing,
    /// A number, `bool` or `char`.
    Number,
    /// An array or a slice of these, or a reference to one.
    Sequence(Box<Known>),
    /// A tuple of these, which is no reference.
    Tuple(Vec<Known>),
    /// A kernel's first parameter.
    Id,
}

impl Known {
    pub fn of_type(ty: &syn::Type) -> Self {
        match bare_type(ty) {
            syn::Type::Array(array) => Self::of_type(&array.elem).sequence(),
            syn::Type::Slice(slice) => Self::of_type(&slice.elem).sequence(),
            syn::Type::Reference(reference) => Self::of_type(&reference.elem).borrowed(),
            syn::Type::Tuple(tuple) => Self::Tuple(tuple.elems.iter().map(Self::of_type).collect()),
            ty if type_name(ty).is_some_and(|name| is_primitive_name(&name)) => Self::Number,
            _ => Self::Nothing,
        }
    }

    pub fn sequence(self) -> Self {
        Self::Sequence(Box::new(self))
    }

    pub fn borrowed(self) -> Self {
        match self {
            Self::Sequence(_) => self,
            _ => Self::Nothing,
        }
    }

    /// The result of a number's own method, which outranks that of any trait.
    pub fn after_method(&self, name: &str) -> Self {
        const NUMERIC: &[&str] = &[
            "abs",
            "min",
            "max",
            "clamp",
            "sqrt",
            "mul_add",
            "floor",
            "ceil",
            "round",
            "exp",
            "ln",
            "sin",
            "cos",
            "pow",
            "powi",
            "powf",
            "rotate_left",
            "rotate_right",
            "wrapping_add",
            "wrapping_sub",
            "wrapping_mul",
            "saturating_add",
            "saturating_sub",
        ];
        match self {
            Self::Number if NUMERIC.contains(&name) => Self::Number,
            _ => Self::Nothing,
        }
    }
}
