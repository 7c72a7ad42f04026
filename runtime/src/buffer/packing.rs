//! Elements to the device's bytes and back, scalar by scalar.

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::Range;

use typecl_codegen::layout::Layout;

use crate::util::native_integer;
use crate::{Element, Error, Result};

/// The distance from one `T` to the next in a buffer.
pub fn device_size<T: Element>() -> usize {
    if T::PLAIN {
        size_of::<T>()
    } else {
        Layout::of(&T::describe()).bytes
    }
}

/// Where the scalars of a `T` lie on the device.
pub struct Packing<T> {
    size: usize,
    scalars: Vec<Range<usize>>,
    element: PhantomData<T>,
}

impl<T: Element> Packing<T> {
    pub fn new() -> Self {
        let layout = Layout::of(&T::describe());
        let scalars = layout.scalars().into_iter();
        Self {
            size: layout.bytes,
            scalars: scalars
                .map(|(start, ty)| start..start + ty.bytes())
                .collect(),
            element: PhantomData,
        }
    }

    /// The bytes of `elements`, with zeros for padding.
    pub fn pack(&self, elements: &[T]) -> Vec<u8> {
        let mut bytes = vec![0; elements.len() * self.size];
        let mut scalars = Vec::with_capacity(T::SCALARS);
        for (place, element) in bytes.chunks_exact_mut(self.size.max(1)).zip(elements) {
            scalars.clear();
            element.flatten(&mut scalars);
            for (range, &bits) in self.scalars.iter().zip(&scalars) {
                store(bits, &mut place[range.clone()]);
            }
        }
        bytes
    }

    /// The `len` elements in `bytes`.
    pub fn unpack(self, bytes: &[u8], len: usize) -> impl Iterator<Item = Result<T>> {
        let mut scalars = vec![0; self.scalars.len()];
        (0..len).map(move |index| {
            let place = &bytes[index * self.size..];
            for (range, bits) in self.scalars.iter().zip(&mut scalars) {
                *bits = native_integer(&place[range.clone()]);
            }
            T::unflatten(&scalars).ok_or_else(|| Error::InvalidElement {
                index,
                element: type_name::<T>(),
            })
        })
    }
}

#[inline]
fn store(bits: u64, place: &mut [u8]) {
    match place.len() {
        1 => place[0] = bits as u8,
        2 => place.copy_from_slice(&(bits as u16).to_ne_bytes()),
        4 => place.copy_from_slice(&(bits as u32).to_ne_bytes()),
        _ => place.copy_from_slice(&bits.to_ne_bytes()),
    }
}
