//! Where the scalars of a buffer's element lie. Host and device both read this one answer.
//!
//! A struct whose every bit pattern is valid keeps the layout that rustc gave it, so it is copied
//! as it is. Any other struct lies in declaration order, as in C, and an enum lies like a struct
//! of its tag and all its variants.

use crate::Scalar;
use crate::types::{Enum, Type};

/// The layout of a type that holds no reference.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The distance from one element to the next.
    pub bytes: usize,
    alignment: usize,
    shape: Shape,
}

#[derive(Clone, Debug)]
enum Shape {
    Scalar(Scalar),
    Fields(Vec<(usize, Layout)>),
    Array(Box<Layout>, usize),
}

/// Where one field of scalars lies, through all the arrays around it.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub offset: usize,
    /// A tag may be narrower here than in a variable.
    pub scalar: Scalar,
    /// The length and the stride in bytes of each array, innermost first.
    pub arrays: Vec<(usize, usize)>,
}

impl Layout {
    /// The layout of `ty`. References and slices, which no buffer holds, take no room.
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Scalar(scalar) => Self::scalar(*scalar),
            Type::Array(element, len) => {
                let element = Self::of(element);
                Self {
                    bytes: element.bytes.saturating_mul(*len),
                    alignment: element.alignment,
                    shape: Shape::Array(Box::new(element), *len),
                }
            }
            Type::Struct(ty) => {
                let mut layout = Self::in_order(ty.fields.iter().map(|field| Self::of(&field.ty)));
                if let (Some(host), Shape::Fields(fields)) = (&ty.host, &mut layout.shape) {
                    layout.bytes = host.bytes;
                    for (field, offset) in fields.iter_mut().zip(&host.offsets) {
                        field.0 = *offset;
                    }
                }
                layout
            }
            Type::Enum(ty) => {
                let variants = Vec::from_iter(ty.variants.iter().map(|it| Self::of(&it.fields)));
                // The least tag that leaves no padding behind it.
                let tag = match variants.iter().map(|it| it.alignment).max() {
                    _ if variants.len() > 256 => Enum::TAG,
                    Some(1) => Scalar::U8,
                    Some(2) => Scalar::U16,
                    _ => Enum::TAG,
                };
                Self::in_order([Self::scalar(tag)].into_iter().chain(variants))
            }
            Type::Slice(_) | Type::Ref(_) => Self::in_order([].into_iter()),
        }
    }

    /// The offset and type of each scalar, in the order in which a value flattens.
    pub fn scalars(&self) -> Vec<(usize, Scalar)> {
        let mut scalars = Vec::new();
        self.collect_scalars(0, &mut scalars);
        scalars
    }

    /// One column for each scalar field, in the order of their declaration.
    pub(crate) fn columns(&self) -> Vec<Column> {
        match &self.shape {
            &Shape::Scalar(scalar) => vec![Column {
                offset: 0,
                scalar,
                arrays: Vec::new(),
            }],
            Shape::Fields(fields) => {
                let fields = fields.iter().flat_map(|(start, field)| {
                    field.columns().into_iter().map(move |column| Column {
                        offset: start + column.offset,
                        ..column
                    })
                });
                fields.collect()
            }
            Shape::Array(element, len) => {
                let mut columns = element.columns();
                for column in &mut columns {
                    column.arrays.push((*len, element.bytes));
                }
                columns
            }
        }
    }

    fn collect_scalars(&self, start: usize, out: &mut Vec<(usize, Scalar)>) {
        match &self.shape {
            Shape::Scalar(scalar) => out.push((start, *scalar)),
            Shape::Fields(fields) => {
                for (offset, field) in fields {
                    field.collect_scalars(start + offset, out);
                }
            }
            Shape::Array(element, len) => {
                for index in 0..*len {
                    element.collect_scalars(start + index * element.bytes, out);
                }
            }
        }
    }

    fn scalar(scalar: Scalar) -> Self {
        Self {
            bytes: scalar.bytes(),
            alignment: scalar.bytes(),
            shape: Shape::Scalar(scalar),
        }
    }

    fn in_order(layouts: impl Iterator<Item = Self>) -> Self {
        let (mut end, mut alignment) = (0usize, 1);
        let mut fields = Vec::new();
        for field in layouts {
            let offset = end.next_multiple_of(field.alignment);
            end = offset + field.bytes;
            alignment = alignment.max(field.alignment);
            fields.push((offset, field));
        }
        Self {
            bytes: end.next_multiple_of(alignment),
            alignment,
            shape: Shape::Fields(fields),
        }
    }
}
