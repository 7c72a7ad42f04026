//! Buffers and images that ocl has too.

#![allow(unsafe_code)]

use ocl::{OclPrm, ffi, prm};

use crate::buffer::{Storage, expect_plain};
use crate::image::{DeviceImage, Format, Kind};
use crate::sys::Memory;
use crate::{Buffer, Device, Dims, Element, Error, Result, Vector};

/// An element of ocl's buffers, and the type that typecl has for the same bytes.
///
/// That is the type itself for numbers and for a struct that is both `OclPrm` and an [`Element`],
/// and a [`Vector`] for ocl's `Float4` and its like.
pub trait OclElement: OclPrm {
    /// Its counterpart.
    type Element: Element;
}

impl<T: OclPrm + Element> OclElement for T {
    type Element = T;
}

macro_rules! vectors {
    ($($lane:ty: $($ocl:ident $count:literal)*;)*) => {$($(
        impl OclElement for prm::$ocl {
            type Element = Vector<$lane, $count>;
        }
    )*)*};
}

vectors! {
    i8: Char2 2 Char3 3 Char4 4 Char8 8 Char16 16;
    u8: Uchar2 2 Uchar3 3 Uchar4 4 Uchar8 8 Uchar16 16;
    i16: Short2 2 Short3 3 Short4 4 Short8 8 Short16 16;
    u16: Ushort2 2 Ushort3 3 Ushort4 4 Ushort8 8 Ushort16 16;
    i32: Int2 2 Int3 3 Int4 4 Int8 8 Int16 16;
    u32: Uint2 2 Uint3 3 Uint4 4 Uint8 8 Uint16 16;
    i64: Long2 2 Long3 3 Long4 4 Long8 8 Long16 16;
    u64: Ulong2 2 Ulong3 3 Ulong4 4 Ulong8 8 Ulong16 16;
    f32: Float2 2 Float3 3 Float4 4 Float8 8 Float16 16;
    f64: Double2 2 Double3 3 Double4 4 Double8 8 Double16 16;
}

fn refuse<T>(object: &'static str, reason: &'static str) -> Result<T> {
    Err(Error::Unshareable { object, reason })
}

fn expect_same_bytes<U: OclElement>() -> Result<()> {
    expect_plain::<U::Element>()?;
    match size_of::<U>() {
        size if size == size_of::<U::Element>() && size > 0 => Ok(()),
        _ => refuse(
            "buffer",
            "its elements are empty, or of another size in ocl",
        ),
    }
}

/// Another owner of an object of ocl's, if `device` can use it.
fn adopt(device: &Device, object: &'static str, memory: &ocl::core::Mem) -> Result<Memory> {
    let memory = Memory::from_ocl(memory);
    if device.session()?.queue.holds(&memory)? {
        return Ok(memory);
    }
    let reason =
        "it belongs to another context; get the device from its queue, with `Device::from_ocl`";
    refuse(object, reason)
}

impl<T: Element> Buffer<T> {
    /// The memory of an ocl buffer, without a copy.
    ///
    /// # Safety
    ///
    /// ocl's handles are `Clone`, so the borrow checker cannot keep these rules for you. While this
    /// buffer and another handle to any of its bytes both live:
    ///
    /// - No launch or copy takes both, unless it only reads them.
    /// - Commands through both go to the queue of [`device`](Self::device), or else each has ended
    ///   before a command on another queue is given.
    /// - Neither is used while the other is mapped.
    ///
    /// Also, kernels must keep to the flags that the memory was made with, such as `READ_ONLY`.
    ///
    /// # Errors
    ///
    /// If the buffer belongs to another context than `device`, or lies in misaligned host memory.
    pub unsafe fn from_ocl<U: OclElement<Element = T>>(
        device: &Device,
        buffer: &ocl::Buffer<U>,
    ) -> Result<Self> {
        expect_same_bytes::<U>()?;
        let (memory, bytes) = (adopt(device, "buffer", buffer)?, size_of::<T>());
        let bytes = buffer.len().checked_mul(bytes);
        let size = memory.info(ffi::CL_MEM_SIZE)?;
        let Some(bytes) = bytes.filter(|&bytes| bytes <= size) else {
            return refuse("buffer", "its length is more than its memory holds");
        };
        // Kernels load 16 bytes at a time.
        if !(memory.info(ffi::CL_MEM_HOST_PTR)?).is_multiple_of(align_of::<T>().max(16)) {
            return refuse(
                "buffer",
                "its host memory is not aligned to 16 bytes and to its elements",
            );
        }
        let storage = Storage::adopt(device, memory, bytes)?;
        Ok(Self::from_storage(storage, Dims::new(buffer.len())?))
    }
}

impl<T: Element, const D: usize> Buffer<T, D> {
    /// The same memory as an ocl buffer on the same queue, without a copy. Its `as_ptr()` is the
    /// `cl_mem` that other libraries take. Either handle may outlive the other.
    ///
    /// # Safety
    ///
    /// As [`from_ocl`](Buffer::from_ocl).
    ///
    /// # Errors
    ///
    /// If the buffer is empty, or carries a panic: it waits for the launches that still could.
    pub unsafe fn to_ocl<U: OclElement<Element = T>>(&mut self) -> Result<ocl::Buffer<U>> {
        expect_same_bytes::<U>()?;
        if self.is_empty() {
            return refuse("buffer", "it is empty, and OpenCL has no empty buffers");
        }
        let len = self.len();
        self.storage.share()?.ocl_buffer(&self.storage.memory, len)
    }
}

impl<F: Format, const N: usize, K: Kind<N>> DeviceImage<F, N, K> {
    /// The memory of an ocl image, without a copy.
    ///
    /// # Safety
    ///
    /// As [`Buffer::from_ocl`].
    ///
    /// # Errors
    ///
    /// If the image belongs to another context than `device`, or has another kind or format.
    pub unsafe fn from_ocl<U: OclPrm>(device: &Device, image: &ocl::Image<U>) -> Result<Self> {
        Self::adopt(device, adopt(device, "image", image)?)
    }

    /// The same memory as an ocl image on the same queue, without a copy. `U` is one channel, or
    /// a whole pixel.
    ///
    /// # Safety
    ///
    /// As [`Buffer::from_ocl`].
    ///
    /// # Errors
    ///
    /// If a pixel is no whole number of `U`, or the image carries a panic.
    pub unsafe fn to_ocl<U: OclPrm>(&mut self) -> Result<ocl::Image<U>> {
        if !size_of::<F::Pixel>().is_multiple_of(size_of::<U>()) {
            return refuse("image", "a pixel is no whole number of ocl's elements");
        }
        let (queue, description) = (self.storage.share()?, self.description().to_ocl());
        match &self.over_buffer {
            Some(over) => queue.ocl_image(&over.image, description, Some(&self.storage.memory)),
            None => queue.ocl_image(&self.storage.memory, description, None),
        }
    }
}
