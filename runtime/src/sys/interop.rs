//! Memory objects that ocl has too.

use ocl::builders::{ImageDescriptor, ImageFormat};
use ocl::{OclPrm, core, ffi};

use super::device::ocl_error;
use super::{Memory, Queue, ask};
use crate::Result;

impl Memory {
    pub fn from_ocl(memory: &core::Mem) -> Self {
        std::mem::ManuallyDrop::new(Self(memory.as_ptr())).share()
    }

    fn to_ocl(&self) -> core::Mem {
        // SAFETY: `self` keeps the object alive, and this retains it.
        unsafe { core::Mem::from_raw_copied_ptr(self.0) }
    }

    pub fn info(&self, name: ffi::cl_mem_info) -> Result<usize> {
        let info = ask!(clGetMemObjectInfo(self.0, name));
        info.map(|info| info.number() as usize)
    }

    /// The descriptor and the format of an image. The descriptor has no pitches.
    pub fn describe_image(&self) -> Result<(ffi::cl_image_desc, [u32; 2])> {
        let ask = |name| ask!(clGetImageInfo(self.0, name));
        let size = |name| ask(name).map(|info| info.number() as usize);
        let descriptor = ffi::cl_image_desc {
            image_type: self.info(ffi::CL_MEM_TYPE)? as u32,
            image_width: size(ffi::CL_IMAGE_WIDTH)?,
            image_height: size(ffi::CL_IMAGE_HEIGHT)?,
            image_depth: size(ffi::CL_IMAGE_DEPTH)?,
            image_array_size: size(ffi::CL_IMAGE_ARRAY_SIZE)?,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: std::ptr::null_mut(),
        };
        let format = ask(ffi::CL_IMAGE_FORMAT)?;
        let mut codes = format
            .0
            .as_chunks()
            .0
            .iter()
            .map(|&it| u32::from_ne_bytes(it));
        Ok((descriptor, [(); 2].map(|()| codes.next().unwrap_or(0))))
    }

    /// The buffer under an image, if there is one.
    pub fn image_buffer(&self) -> Result<Option<Self>> {
        let buffer = ask!(clGetImageInfo(self.0, ffi::CL_IMAGE_BUFFER))?;
        let buffer = buffer.number() as usize as ffi::cl_mem;
        // SAFETY: the image keeps its buffer alive. Intel's driver may still have forgotten it.
        let is_held =
            !buffer.is_null() && unsafe { ffi::clRetainMemObject(buffer) } == ffi::CL_SUCCESS;
        Ok(is_held.then(|| Self(buffer)))
    }
}

// ocl cannot wrap a handle, but it lets one be replaced. The object that is made for that gets no
// command, so drivers give it no memory.
impl Queue {
    pub fn holds(&self, memory: &Memory) -> Result<bool> {
        Ok(memory.info(ffi::CL_MEM_CONTEXT)? == self.context.as_ptr().addr())
    }

    /// `memory` has room for `len` elements, which are not 0.
    pub fn ocl_buffer<T: OclPrm>(&self, memory: &Memory, len: usize) -> Result<ocl::Buffer<T>> {
        // SAFETY: no host memory is involved.
        let made = unsafe { ocl::Buffer::new(&self.queue, ocl::flags::MEM_READ_WRITE, len, None) };
        let mut buffer = made.map_err(|error| ocl_error("clCreateBuffer", &error))?;
        *buffer = memory.to_ocl();
        Ok(buffer)
    }

    /// `memory` is an image of this description, over `buffer` if there is one.
    pub fn ocl_image<T: OclPrm>(
        &self,
        memory: &Memory,
        (descriptor, format): (ImageDescriptor, ImageFormat),
        buffer: Option<&Memory>,
    ) -> Result<ocl::Image<T>> {
        let descriptor = ImageDescriptor::new(
            descriptor.image_type,
            descriptor.image_width,
            descriptor.image_height,
            descriptor.image_depth,
            descriptor.image_array_size,
            0,
            0,
            buffer.map(Memory::to_ocl),
        );
        let flags = ocl::flags::MEM_READ_WRITE;
        // SAFETY: no host memory is involved.
        let made = unsafe { ocl::Image::new(&self.queue, flags, format, descriptor, None) };
        let mut image = made.map_err(|error| ocl_error("clCreateImage", &error))?;
        *image = memory.to_ocl();
        Ok(image)
    }
}
