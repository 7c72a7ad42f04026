//! Typed memory on a device.

mod order;
mod packing;
mod parts;
mod pinned;
mod pool;
mod storage;
mod view;

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

pub(crate) use order::{Access, Order, Turn};
pub(crate) use packing::{Packing, device_size};
pub use pinned::Pinned;
pub(crate) use pinned::expect_plain;
pub(crate) use pool::Pool;
pub(crate) use storage::{Storage, with_capacity};
pub use view::{View, ViewMut};

use ocl::enums::MemObjectType;

use crate::dims::Block;
use crate::sys::{ImageMemory, Memory};
use crate::{Device, Dims, Element, Error, Result, ToDims};

/// Elements of type `T` on a device, along `D` axes of which x is the fastest in memory.
///
/// A kernel's `&[T]` takes a `&Buffer<T>`, and its `&Array<T, D>` a `&Buffer<T, D>`. A buffer is
/// not `Clone`, so a kernel's `&mut` never aliases. It may be dropped while launches that use it
/// are still queued.
///
/// ```
/// let device = typecl::Device::best()?;
/// let mut numbers = device.upload(&[1u32, 2, 3, 4, 5, 6])?.reshape([3, 2])?;
/// assert_eq!(numbers.shape(), [3, 2]);
/// numbers.fill(7)?;
/// assert_eq!(numbers.to_vec()?, [7; 6]);
/// # Ok::<(), typecl::Error>(())
/// ```
pub struct Buffer<T, const D: usize = 1> {
    pub(crate) storage: Storage,
    pub(crate) dims: Dims<D>,
    element: PhantomData<T>,
}

impl Device {
    /// A buffer that holds a copy of `data`.
    ///
    /// # Errors
    ///
    /// If it is over [`Limits::allocation_bytes`](crate::Limits::allocation_bytes), or memory runs
    /// out.
    pub fn upload<T: Element>(&self, data: &[T]) -> Result<Buffer<T>> {
        let mut buffer = Buffer::allocate(self, Dims::new(data.len())?)?;
        buffer.write(data)?;
        Ok(buffer)
    }

    /// A buffer of this shape whose bits are all 0: zeros, `false`, `None`, or the first variant
    /// of an enum.
    ///
    /// # Errors
    ///
    /// As [`upload`](Self::upload) and [`Dims::new`], and if zero bits are no value of `T`.
    pub fn zeros<T: Element, const D: usize>(&self, shape: impl ToDims<D>) -> Result<Buffer<T, D>> {
        if !T::PLAIN && T::unflatten(&vec![0; T::SCALARS]).is_none() {
            return Err(Error::NoZeroValue {
                element: type_name::<T>(),
            });
        }
        let mut buffer = Buffer::allocate(self, shape.to_dims()?)?;
        buffer.storage.fill(&[0])?;
        Ok(buffer)
    }
}

impl<T, const D: usize> Buffer<T, D> {
    /// `storage` holds exactly these elements.
    pub(crate) fn from_storage(storage: Storage, dims: Dims<D>) -> Self {
        Self {
            storage,
            dims,
            element: PhantomData,
        }
    }

    /// The device that holds it, with the queue that runs its transfers.
    pub fn device(&self) -> &Device {
        &self.storage.device
    }

    /// Sends its later transfers to the queue of `device`. Nothing is copied.
    ///
    /// # Errors
    ///
    /// If that is another device.
    pub fn set_queue(&mut self, device: &Device) -> Result<()> {
        self.storage.set_queue(device)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.dims.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.dims.is_empty()
    }

    /// The extent of each axis.
    pub fn shape(&self) -> [usize; D] {
        self.dims.extents()
    }

    /// The shape, in a type that code which is generic over `D` can pass on.
    pub fn dims(&self) -> Dims<D> {
        self.dims
    }

    /// The same elements in the same order under another shape. Nothing is copied.
    ///
    /// # Errors
    ///
    /// As [`Dims::new`], and if the number of elements differs. The buffer is dropped then.
    pub fn reshape<const E: usize>(self, shape: impl ToDims<E>) -> Result<Buffer<T, E>> {
        let dims = shape.to_dims()?;
        self.expect_len(dims.len())?;
        Ok(Buffer::from_storage(self.storage, dims))
    }

    fn expect_len(&self, found: usize) -> Result<()> {
        let expected = self.len();
        if found == expected {
            Ok(())
        } else {
            Err(Error::LengthMismatch { expected, found })
        }
    }
}

impl<T: Element, const D: usize> Buffer<T, D> {
    /// The caller overwrites it, since it may hold anything.
    pub(crate) fn allocate(device: &Device, dims: Dims<D>) -> Result<Self> {
        let bytes = dims.len() as u128 * packing::device_size::<T>() as u128;
        Ok(Self::from_storage(Storage::new(device, bytes)?, dims))
    }

    /// Queues setting every element to `value`. This clears a panic that the buffer carries.
    ///
    /// # Errors
    ///
    /// If the driver fails.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.storage.fill(&Packing::new().pack(&[value]))
    }

    /// Overwrites every element with a copy of `data`. This clears a panic that the buffer carries.
    ///
    /// # Errors
    ///
    /// If the lengths differ.
    pub fn write(&mut self, data: &[T]) -> Result<()> {
        self.expect_len(data.len())?;
        if T::PLAIN {
            self.storage.write(data)
        } else {
            self.storage.write(&Packing::new().pack(data))
        }
    }

    /// Waits for the launches so far, and copies the elements to a new `Vec`.
    ///
    /// # Errors
    ///
    /// [`Error::Panic`] if a launch that wrote the buffer, or anything that it was computed from,
    /// panicked.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        if T::PLAIN {
            return self.storage.to_vec(self.len());
        }
        let bytes = self.storage.to_bytes()?;
        let mut elements = storage::with_capacity(self.len())?;
        for element in Packing::new().unpack(&bytes, self.len()) {
            elements.push(element?);
        }
        Ok(elements)
    }

    /// Waits for the launches so far, and copies the elements to `out`.
    ///
    /// # Errors
    ///
    /// As [`to_vec`](Self::to_vec), and if the lengths differ. After a panic or a mismatch, `out`
    /// is as it was.
    pub fn read(&self, out: &mut [T]) -> Result<()> {
        self.expect_len(out.len())?;
        if T::PLAIN {
            return self.storage.read(out);
        }
        let bytes = self.storage.to_bytes()?;
        for (element, place) in Packing::new().unpack(&bytes, self.len()).zip(out) {
            *place = element?;
        }
        Ok(())
    }

    /// Waits for the launches so far, and lends the elements to `visit`. A device that shares the
    /// host's memory need not copy them, unless they are packed for it.
    ///
    /// # Errors
    ///
    /// As [`to_vec`](Self::to_vec).
    pub fn map<R>(&self, visit: impl FnOnce(&[T]) -> R) -> Result<R> {
        if !self.can_map() {
            return Ok(visit(&self.to_vec()?));
        }
        let (line, all) = (as_line(&self.storage.memory), Block::line(0..self.len()));
        (self.storage).read_with(|queue| queue.map_image(line, &all, |rows| visit(rows[0])))
    }

    /// The same, for changing the elements too.
    ///
    /// # Errors
    ///
    /// As [`to_vec`](Self::to_vec).
    pub fn map_mut<R>(&mut self, visit: impl FnOnce(&mut [T]) -> R) -> Result<R> {
        if !self.can_map() {
            let mut elements = self.to_vec()?;
            let result = visit(&mut elements);
            return self.write(&elements).map(|()| result);
        }
        let all = Block::line(0..self.len());
        self.storage.modify_with(|queue, memory| {
            queue.map_image_mut(as_line(memory), &all, |rows| visit(rows[0]))
        })
    }

    fn can_map(&self) -> bool {
        T::PLAIN && self.storage.bytes() > 0
    }
}

impl<T, const D: usize> fmt::Debug for Buffer<T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("element", &type_name::<T>())
            .field("shape", &self.shape())
            .field("device", self.device())
            .finish()
    }
}

/// A buffer is mapped as the one row of an image over it.
fn as_line<T: Element>(memory: &Memory) -> ImageMemory<'_, T> {
    ImageMemory::new(memory, MemObjectType::Image1dBuffer)
}
