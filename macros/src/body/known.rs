//! What the syntax alone says of a type. Witnesses cost compile time, and these need none.
//!
//! A user's names can mislead it. Lowering sees the real types, and then ends in an error.

use proc_macro2::Ident;

use crate::syntax::{bare_type, first_type_argument, last_name, type_name};

/// The name of a number's type, or `bool` or `char`.
pub type Primitive = &'static str;

const PRIMITIVES: [Primitive; 14] = [
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64",
    "usize",
];

#[derive(Clone)]
pub enum Known {
    Nothing,
    /// A number, `bool` or `char`, and perhaps which.
    Number(Option<Primitive>),
    Reference(Box<Known>),
    Array(Box<Known>),
    Slice(Box<Known>),
    Tuple(Vec<Known>),
    /// A range that may be of `char`s, which kernels cannot iterate over.
    Range(Box<Known>),
    /// One that the compiler has built in, by its items.
    Iterator(Box<Known>),
    /// By its result.
    Closure(Box<Known>),
    /// A kernel's first parameter, and its slot.
    Id(Ident),
    /// An `Array` that a kernel's parameter refers to: its elements, and that parameter's slot.
    Grid(Box<Known>, Ident),
}

impl Known {
    pub const BOOL: Self = Self::Number(Some("bool"));
    pub const USIZE: Self = Self::Number(Some("usize"));

    pub fn named(name: &str) -> Self {
        match PRIMITIVES.iter().find(|it| **it == name) {
            Some(name) => Self::Number(Some(name)),
            None => Self::Nothing,
        }
    }

    pub fn of_type(ty: &syn::Type) -> Self {
        match bare_type(ty) {
            syn::Type::Array(array) => Self::Array(Self::of_type(&array.elem).into()),
            syn::Type::Slice(slice) => Self::Slice(Self::of_type(&slice.elem).into()),
            syn::Type::Reference(reference) => Self::of_type(&reference.elem).borrowed(),
            syn::Type::Tuple(tuple) => Self::Tuple(tuple.elems.iter().map(Self::of_type).collect()),
            ty => type_name(ty).map_or(Self::Nothing, |name| Self::named(&name)),
        }
    }

    /// For a kernel's parameter after the id. A launch takes no `Array` but ours.
    pub fn of_argument(ty: &syn::Type, slot: &Ident) -> Self {
        if let syn::Type::Reference(reference) = bare_type(ty)
            && let syn::Type::Path(target) = bare_type(&reference.elem)
            && last_name(&target.path) == "Array"
            && let Some(element) = first_type_argument(&target.path)
        {
            return Self::Grid(Self::of_type(element).into(), slot.clone()).borrowed();
        }
        Self::of_type(ty)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }

    pub fn primitive(&self) -> Option<Primitive> {
        match self {
            Self::Number(primitive) => *primitive,
            _ => None,
        }
    }

    /// For one of several values that meet. References may be coerced there, and numbers never.
    pub fn or_number(self, other: Self) -> Self {
        match (self, other) {
            (Self::Number(a), other) => Self::Number(a.or(other.primitive())),
            (_, number @ Self::Number(_)) => number,
            _ => Self::Nothing,
        }
    }

    pub fn borrowed(self) -> Self {
        match self {
            Self::Nothing => self,
            _ => Self::Reference(self.into()),
        }
    }

    pub fn target(self) -> Self {
        match self {
            Self::Reference(target) => *target,
            _ => Self::Nothing,
        }
    }

    /// What is behind all references, and how many those are.
    pub fn peeled(&self) -> (&Self, usize) {
        match self {
            Self::Reference(target) => {
                let (base, depth) = target.peeled();
                (base, depth + 1)
            }
            _ => (self, 0),
        }
    }

    pub fn field(&self, index: usize) -> Self {
        match self.peeled().0 {
            Self::Tuple(fields) => fields.get(index).cloned().unwrap_or(Self::Nothing),
            _ => Self::Nothing,
        }
    }

    pub fn element(&self) -> Self {
        match self.peeled().0 {
            Self::Array(element) | Self::Slice(element) => (**element).clone(),
            _ => Self::Nothing,
        }
    }

    /// What a pattern or a loop gets of `part`, which belongs to this.
    pub fn lend(&self, part: Self) -> Self {
        match self {
            Self::Reference(_) => part.borrowed(),
            _ => part,
        }
    }

    /// What `for` gives.
    pub fn item(&self) -> Self {
        match self {
            Self::Iterator(item) | Self::Range(item) => (**item).clone(),
            _ => self.lend(self.element()),
        }
    }
}
