//! To and from the arrays of `ndarray`, whose last axis is our x: its shape `(rows, columns)` is
//! our `[columns, rows]`.

use ndarray::{ArrayBase, Data, Dim, Dimension, Ix};

use crate::buffer::with_capacity;
use crate::{Array, Buffer, Device, Dims, Element, Result};

fn dims_of<const D: usize>(shape: &[usize]) -> Result<Dims<D>> {
    Dims::from_extents(std::array::from_fn(|axis| shape[D - 1 - axis]))
}

impl<T, const D: usize> Array<T, D>
where
    Dim<[Ix; D]>: Dimension,
{
    /// A copy of an array with any strides, whose `[[y, x]]` becomes `[[x, y]]`.
    ///
    /// # Errors
    ///
    /// If the host's memory runs out.
    pub fn from_ndarray(array: &ArrayBase<impl Data<Elem = T>, Dim<[Ix; D]>>) -> Result<Self>
    where
        T: Clone,
    {
        let mut elements = with_capacity(array.len())?;
        array
            .iter()
            .for_each(|element| elements.push(element.clone()));
        Self::from_vec(dims_of(array.shape())?, elements)
    }

    /// The same elements with the axes reversed, without a copy.
    pub fn into_ndarray(self) -> ndarray::Array<T, Dim<[Ix; D]>> {
        let mut shape = Dim::<[Ix; D]>::zeros(D);
        for (axis, extent) in self.shape().into_iter().rev().enumerate() {
            shape[axis] = extent;
        }
        let array = ndarray::Array::from_shape_vec(shape, self.into_vec());
        array.expect("`Dims` has ndarray's limits")
    }
}

impl Device {
    /// A buffer that holds a copy of an array with any strides, with the axes reversed.
    ///
    /// # Errors
    ///
    /// As [`upload`](Self::upload).
    pub fn upload_ndarray<T: Element + Clone, const D: usize>(
        &self,
        array: &ArrayBase<impl Data<Elem = T>, Dim<[Ix; D]>>,
    ) -> Result<Buffer<T, D>>
    where
        Dim<[Ix; D]>: Dimension,
    {
        let buffer = match array.as_slice() {
            Some(elements) => self.upload(elements)?,
            None => self.upload(Array::from_ndarray(array)?.as_slice())?,
        };
        buffer.reshape(dims_of(array.shape())?)
    }
}

impl<T: Element, const D: usize> Buffer<T, D>
where
    Dim<[Ix; D]>: Dimension,
{
    /// Waits for the launches so far, and copies the elements to an array with the axes reversed.
    ///
    /// # Errors
    ///
    /// As [`to_vec`](Self::to_vec).
    pub fn to_ndarray(&self) -> Result<ndarray::Array<T, Dim<[Ix; D]>>> {
        Ok(Array::from_vec(self.dims(), self.to_vec()?)?.into_ndarray())
    }
}
