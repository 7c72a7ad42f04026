//! A buffer's elements with its shape, as a kernel sees them.

use std::ops::{Index, IndexMut};

use typecl_codegen::lower::out_of_shape;
use typecl_codegen::types::{Kind, Type};
use typecl_macros::builtin;

use crate::witness::{Operator, op};
use crate::{DeviceType, Dims, Error, Id, Result, ToDims};

/// Elements along `D` axes, of which x is the fastest in memory.
///
/// A kernel's `&Array<T, D>` takes a `&Buffer<T, D>` in a launch, and an `Array` in `on_host`. It is
/// indexed by an [`Id`] or by `[x, y, z]`, and each coordinate is checked against its own axis.
///
/// ```
/// use typecl::Array;
///
/// let array = Array::from_vec([3, 2], vec![1, 2, 3, 4, 5, 6])?;
/// assert_eq!(array[[0, 1]], 4);
/// assert_eq!(array.get([3, 0]), None);
/// # Ok::<(), typecl::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array<T, const D: usize> {
    elements: Vec<T>,
    dims: Dims<D>,
}

/// A place in an [`Array`] or an image of `D` dimensions.
#[diagnostic::on_unimplemented(
    message = "an array or image of {D} dimensions cannot be indexed by `{Self}`",
    label = "expected `Id<{D}>` or `[usize; {D}]`"
)]
pub trait Coordinates<const D: usize>: Copy + DeviceType {
    #[doc(hidden)]
    fn to_array(self) -> [usize; D];
}

#[diagnostic::do_not_recommend]
impl<const D: usize> Coordinates<D> for [usize; D] {
    #[inline]
    fn to_array(self) -> [usize; D] {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<const D: usize> Coordinates<D> for Id<D> {
    #[inline]
    fn to_array(self) -> [usize; D] {
        self.coordinates()
    }
}

impl<T, const D: usize> Array<T, D> {
    /// Gives `elements` a shape.
    ///
    /// # Errors
    ///
    /// As [`Dims::new`], and if the number of elements differs.
    pub fn from_vec(shape: impl ToDims<D>, elements: Vec<T>) -> Result<Self> {
        let dims = shape.to_dims()?;
        let (expected, found) = (dims.len(), elements.len());
        if expected != found {
            return Err(Error::LengthMismatch { expected, found });
        }
        Ok(Self { elements, dims })
    }

    /// An array of this shape with `value` everywhere.
    ///
    /// # Errors
    ///
    /// As [`Dims::new`], and if the host's memory runs out.
    pub fn filled(shape: impl ToDims<D>, value: T) -> Result<Self>
    where
        T: Clone,
    {
        let dims = shape.to_dims()?;
        let mut elements = crate::buffer::with_capacity(dims.len())?;
        elements.resize(dims.len(), value);
        Ok(Self { elements, dims })
    }

    /// The extent of each axis.
    #[inline]
    pub fn shape(&self) -> [usize; D] {
        self.dims.extents()
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.elements.len()
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    /// The elements, row after row.
    #[inline]
    pub fn as_slice(&self) -> &[T] {
        &self.elements
    }

    /// The same, for writing.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.elements
    }

    /// The same, owned. Kernels cannot call this.
    pub fn into_vec(self) -> Vec<T> {
        self.elements
    }

    /// The element at `position`, unless a coordinate is outside its axis.
    #[inline]
    pub fn get(&self, position: impl Coordinates<D>) -> Option<&T> {
        self.elements.get(self.offset(position.to_array())?)
    }

    /// The same, for writing.
    #[inline]
    pub fn get_mut(&mut self, position: impl Coordinates<D>) -> Option<&mut T> {
        let offset = self.offset(position.to_array())?;
        self.elements.get_mut(offset)
    }

    /// The element at `position`. A device does not check it.
    ///
    /// # Safety
    ///
    /// Each coordinate must be inside its axis.
    #[inline]
    #[track_caller]
    #[allow(unsafe_code)]
    pub unsafe fn get_unchecked(&self, position: impl Coordinates<D>) -> &T {
        &self[position]
    }

    /// The same, for writing.
    ///
    /// # Safety
    ///
    /// As [`Self::get_unchecked`].
    #[inline]
    #[track_caller]
    #[allow(unsafe_code)]
    pub unsafe fn get_unchecked_mut(&mut self, position: impl Coordinates<D>) -> &mut T {
        &mut self[position]
    }

    #[inline]
    fn offset(&self, position: [usize; D]) -> Option<usize> {
        let shape = self.shape();
        (0..D).rev().try_fold(0, |offset, axis| {
            (position[axis] < shape[axis]).then(|| offset * shape[axis] + position[axis])
        })
    }

    #[inline]
    #[track_caller]
    fn checked_offset(&self, position: [usize; D]) -> usize {
        match self.offset(position) {
            Some(offset) => offset,
            None => fail(self.shape(), position),
        }
    }
}

/// Takes copies, so that indexing can keep its coordinates in registers.
#[cold]
#[track_caller]
fn fail<const D: usize>(shape: [usize; D], position: [usize; D]) -> ! {
    panic!("{}", out_of_shape(&shape, &position))
}

impl<T, I: Coordinates<D>, const D: usize> Index<I> for Array<T, D> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, position: I) -> &T {
        &self.elements[self.checked_offset(position.to_array())]
    }
}

impl<T, I: Coordinates<D>, const D: usize> IndexMut<I> for Array<T, D> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, position: I) -> &mut T {
        let offset = self.checked_offset(position.to_array());
        &mut self.elements[offset]
    }
}

impl<T: DeviceType, const D: usize> DeviceType for Array<T, D> {
    const PLAIN: bool = false;
    const SCALARS: usize = 1 + D;

    fn describe() -> Type {
        let fields = [
            ("elements", <&[T]>::describe()),
            ("shape", <[usize; D]>::describe()),
        ];
        Type::structure(Kind::Array, fields)
    }

    fn flatten(&self, bits: &mut Vec<u64>) {
        (self.as_slice(), self.shape()).flatten(bits);
    }
}

// Without `I: Coordinates<D>`, which the original asks for, so a wrong index gets one error.
#[builtin]
impl<T: DeviceType, I: DeviceType, const D: usize> Index<I> for Array<T, D> {
    fn index(&self, position: I) -> &T {
        intrinsic!(array_element(self, position) as _)
    }
}

#[diagnostic::do_not_recommend]
impl<T: DeviceType, I: DeviceType, const D: usize> Operator<op::IndexMut, I> for Array<T, D> {
    fn callee() -> Option<typecl_codegen::lower::Callee> {
        <Self as Operator<op::Index, I>>::callee()
    }
}

#[builtin]
impl<T: DeviceType, const D: usize> ArrayMethods for Array<T, D> {
    fn shape(&self) -> [usize; D] {
        intrinsic!(field(self, 1u8) as _)
    }

    fn len(&self) -> usize {
        self.as_slice().len()
    }

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn as_slice(&self) -> &[T] {
        intrinsic!(field(self, 0u8) as _)
    }

    fn as_mut_slice(&mut self) -> &mut [T] {
        intrinsic!(field(self, 0u8) as _)
    }

    fn get<I: Coordinates<D>>(&self, position: I) -> Option<&T> {
        if intrinsic!(array_contains(self, position) as bool) {
            Some(&self[position])
        } else {
            None
        }
    }

    fn get_mut<I: Coordinates<D>>(&mut self, position: I) -> Option<&mut T> {
        if intrinsic!(array_contains(self, position) as bool) {
            Some(&mut self[position])
        } else {
            None
        }
    }

    fn get_unchecked<I: Coordinates<D>>(&self, position: I) -> &T {
        intrinsic!(array_element_unchecked(self, position) as _)
    }

    fn get_unchecked_mut<I: Coordinates<D>>(&mut self, position: I) -> &mut T {
        intrinsic!(array_element_unchecked(self, position) as _)
    }
}
