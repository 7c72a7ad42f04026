//! Rust types, as the `DeviceType` trait describes them.
//!
//! A value *flattens* to the bits of its scalars, depth first: a struct field by field, an array
//! element by element, and an enum as its variant's index followed by the fields of every variant,
//! with zeros for those that it does not hold. A reference flattens as what it points to, and a
//! slice as its length and then its elements.

use std::sync::Arc;

use crate::Scalar;

/// A type that device code can hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// A number, `bool` or `char`.
    Scalar(Scalar),
    /// A struct or a tuple.
    Struct(Arc<Struct>),
    /// An enum.
    Enum(Arc<Enum>),
    /// `[T; N]`.
    Array(Arc<Type>, usize),
    /// `[T]`.
    Slice(Arc<Type>),
    /// `&T` or `&mut T`: rustc has checked what sets them apart.
    Ref(Arc<Type>),
}

/// A struct, a tuple or the fields of a variant.
#[derive(Clone, Debug, PartialEq)]
pub struct Struct {
    /// What the compiler knows about it.
    pub kind: Kind,
    /// Its fields, in the order of their declaration.
    pub fields: Vec<Field>,
    /// Its layout on the host, if buffers hold exactly the host's bytes.
    pub host: Option<HostLayout>,
}

/// Sets apart the structs that mean something to the compiler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Nothing but fields.
    Plain,
}

/// A field, which for a tuple is named by its index.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Its name.
    pub name: &'static str,
    /// Its type.
    pub ty: Type,
}

/// Where rustc put the fields of a struct.
#[derive(Clone, Debug, PartialEq)]
pub struct HostLayout {
    /// The struct's size.
    pub bytes: usize,
    /// The offset of each field.
    pub offsets: Vec<usize>,
}

/// An enum.
#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    /// Its variants, in the order of their declaration.
    pub variants: Vec<Variant>,
}

/// One variant of an enum.
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    /// Its name.
    pub name: &'static str,
    /// What `as` gives for it.
    pub discriminant: i128,
    /// A struct of its fields.
    pub fields: Type,
}

impl Enum {
    /// The type that holds the index of the variant.
    pub const TAG: Scalar = Scalar::U32;
}
