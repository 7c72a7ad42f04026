//! Rust types, as the `DeviceType` trait describes them.
//!
//! A value *flattens* to the bits of its scalars, depth first: a struct field by field, an array
//! element by element, and an enum as its variant's index followed by the fields of every variant,
//! with zeros for those that it does not hold. A reference flattens as what it points to, and a
//! slice as its length and then its elements.

use std::sync::Arc;

use crate::Scalar;
use crate::ir::ImageType;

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
#[derive(Clone, Debug)]
pub struct Struct {
    /// What the compiler knows about it.
    pub kind: Kind,
    /// Its fields, in the order of their declaration.
    pub fields: Vec<Field>,
    /// Its layout on the host, if buffers hold exactly the host's bytes.
    pub host: Option<HostLayout>,
}

/// A tuple that lowering makes has no host layout, and is the same type as one that has.
impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.fields == other.fields
    }
}

/// Sets apart the structs that mean something to the compiler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Nothing but fields.
    Plain,
    /// `start..end`.
    Range,
    /// `start..=end`, and whether it is `exhausted`.
    RangeInclusive,
    /// `start..`.
    RangeFrom,
    /// `Array<T, D>`: a reference to its elements, and its shape.
    Array,
    /// An image: its number among the kernel's images, and its shape. If `true`, it is written.
    Image(ImageType, bool),
    /// An atomic number.
    Atomic,
    /// A closure, by its place among those that lowering has met. It has no fields.
    Closure(usize),
    /// A string literal, likewise.
    Text(usize),
    /// An iterator of `std`'s, or a part of one.
    Iterator(Stage),
}

/// One stage of an iterator chain, with its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// A source, the first position in it, the step, the number of items, and whether that is 2^64.
    Indexed {
        /// Whether positions fall.
        reversed: bool,
    },
    /// A source of integers: the one at position 0.
    Integers,
    /// A source of references: a slice.
    Elements,
    /// A source of sub-slices: a slice, their length, the distance between them, and whether the
    /// last may be shorter.
    Chunks,
    /// An iterator and a closure.
    Map,
    /// An iterator and a closure.
    Filter,
    /// An iterator of references.
    Copied,
    /// An iterator and the next number.
    Enumerate,
    /// Two iterators.
    Zip,
    /// An iterator and how many items remain.
    Take,
    /// An iterator, the step, and how many items to pass over first.
    Stride,
    /// Two iterators, and whether the first has ended.
    Chain,
    /// An iterator of iterables.
    Flatten,
    /// An iterator, some state, and a closure that makes the next `Option` from references to both.
    Generator,
}

/// A field. Those of a tuple have empty names.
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

impl Type {
    /// `usize`.
    pub const USIZE: Self = Self::Scalar(Scalar::USIZE);

    /// A struct with the device's own layout.
    pub fn structure(kind: Kind, fields: impl IntoIterator<Item = (&'static str, Self)>) -> Self {
        Self::of_fields(kind, &mut fields.into_iter())
    }

    #[inline(never)]
    fn of_fields(kind: Kind, fields: &mut dyn Iterator<Item = (&'static str, Self)>) -> Self {
        let fields = fields.map(|(name, ty)| Field { name, ty });
        Self::Struct(Arc::new(Struct {
            kind,
            fields: fields.collect(),
            host: None,
        }))
    }

    /// A tuple.
    pub fn tuple(fields: impl IntoIterator<Item = Self>) -> Self {
        Self::structure(Kind::Plain, fields.into_iter().map(|ty| ("", ty)))
    }

    /// An enum of these names, discriminants and structs of fields.
    pub fn enumeration(variants: impl IntoIterator<Item = (&'static str, i128, Self)>) -> Self {
        let variants = variants.into_iter();
        let variants = variants.map(|(name, discriminant, fields)| Variant {
            name,
            discriminant,
            fields,
        });
        Self::Enum(Arc::new(Enum {
            variants: variants.collect(),
        }))
    }

    /// The type of a range expression with these bounds.
    pub fn range(start: Option<Self>, end: Option<Self>, inclusive: bool) -> Self {
        let kind = match (&start, &end) {
            (Some(_), Some(_)) if inclusive => Kind::RangeInclusive,
            (Some(_), Some(_)) => Kind::Range,
            (Some(_), None) => Kind::RangeFrom,
            (None, _) => Kind::Plain,
        };
        let exhausted = (kind == Kind::RangeInclusive).then_some(Self::Scalar(Scalar::Bool));
        let fields = [("start", start), ("end", end), ("exhausted", exhausted)];
        let fields = fields.into_iter();
        Self::structure(kind, fields.filter_map(|(name, ty)| Some((name, ty?))))
    }

    /// `[Self; len]`.
    pub fn array(self, len: usize) -> Self {
        Self::Array(Arc::new(self), len)
    }

    /// `[Self]`.
    pub fn slice(self) -> Self {
        Self::Slice(Arc::new(self))
    }

    /// `&Self`.
    #[inline(never)]
    pub fn reference(self) -> Self {
        Self::Ref(Arc::new(self))
    }

    /// The same struct, laid out as on the host.
    pub fn with_host_layout(mut self, bytes: usize, offsets: &[usize]) -> Self {
        if let Self::Struct(ty) = &mut self {
            let offsets = offsets.to_vec();
            Arc::make_mut(ty).host = Some(HostLayout { bytes, offsets });
        }
        self
    }

    /// The kind of a struct.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Struct(ty) => Some(ty.kind),
            _ => None,
        }
    }
}
