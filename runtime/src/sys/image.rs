//! Images and their transfers. Drivers check each block against the image, and a block with no
//! pixels, which they refuse, is left out here.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::{null, null_mut};

use ocl::builders::ImageDescriptor;
use ocl::enums::MemObjectType;
use ocl::ffi;

use super::transfer::{Shape, as_uninit};
use super::{Memory, Queue, Region, check, create};
use crate::buffer::{Packing, with_capacity};
use crate::dims::Block;
use crate::{Element, Result};

/// An image whose pixels have the size of a `P`. For an image over a buffer it is the buffer, since
/// PoCL refuses copies of such an image, and crashes on fills.
#[derive(Clone, Copy)]
pub struct ImageMemory<'a, P> {
    pub(super) memory: &'a Memory,
    pub(super) kind: MemObjectType,
    pixel: PhantomData<P>,
}

impl<'a, P: Element> ImageMemory<'a, P> {
    /// The caller answers for the size of the pixels.
    pub fn new(memory: &'a Memory, kind: MemObjectType) -> Self {
        assert!(P::PLAIN);
        let pixel = PhantomData;
        Self {
            memory,
            kind,
            pixel,
        }
    }

    pub(super) fn buffer(&self) -> Option<&'a Memory> {
        (self.kind == MemObjectType::Image1dBuffer).then_some(self.memory)
    }

    #[inline]
    pub fn region(&self, block: &Block) -> Region<'a> {
        let pixel_bytes = size_of::<P>();
        if let Some(buffer) = self.buffer() {
            let span = block.span();
            return Region::line(buffer, span.start * pixel_bytes, span.len() * pixel_bytes);
        }
        Region {
            memory: self.memory,
            shape: Shape::Image {
                pixel_bytes,
                is_1d_array: self.kind == MemObjectType::Image1dArray,
            },
            origin: block.origin(),
            extents: block.extents(),
        }
    }
}

impl Queue {
    /// The order and the type of each format for this kind of image.
    pub fn image_formats(&self, kind: MemObjectType) -> Result<Vec<[u32; 2]>> {
        let (context, flags, kind) = (self.context.as_ptr(), ffi::CL_MEM_READ_WRITE, kind as u32);
        let query = |capacity, formats: *mut [u32; 2], count| {
            // SAFETY: there is room for `capacity` formats, each of which is two `cl_uint`s.
            check("clGetSupportedImageFormats", unsafe {
                ffi::clGetSupportedImageFormats(
                    context,
                    flags,
                    kind,
                    capacity,
                    formats.cast(),
                    count,
                )
            })
        };
        let mut count = 0;
        query(0, null_mut(), &raw mut count)?;
        let mut formats = vec![[0; 2]; count as usize];
        if count > 0 {
            query(count, formats.as_mut_ptr(), null_mut())?;
        }
        Ok(formats)
    }

    /// An image with any contents, or with those of `buffer`.
    pub fn allocate_image(
        &self,
        [image_channel_order, image_channel_data_type]: [u32; 2],
        descriptor: &ImageDescriptor,
        buffer: Option<&Memory>,
    ) -> Result<Memory> {
        let format = ffi::cl_image_format {
            image_channel_order,
            image_channel_data_type,
        };
        let mut descriptor = descriptor.to_raw();
        descriptor.buffer = buffer.map_or(null_mut(), |buffer| buffer.0);
        let (context, flags) = (self.context.as_ptr(), ffi::CL_MEM_READ_WRITE);
        // SAFETY: no host memory is involved.
        let memory = create("clCreateImage", |code| unsafe {
            ffi::clCreateImage(context, flags, &format, &descriptor, null_mut(), code)
        });
        memory.map(Memory)
    }

    /// Waits for the queue, and copies `from` in the image to `to` in `out`.
    pub fn read_image<P: Element>(
        &self,
        (image, from): (ImageMemory<'_, P>, &Block),
        (out, to): (&mut [P], &Block),
    ) -> Result<()> {
        // SAFETY: it goes to `receive`.
        let out = unsafe { as_uninit(&mut out[to.span()]) };
        self.receive(image.region(from), out, to.byte_pitches(size_of::<P>()))
    }

    /// Copies `from` in `data` to `to` in the image, and waits until `data` is free again.
    pub fn write_image<P: Element>(
        &self,
        (data, from): (&[P], &Block),
        (image, to): (ImageMemory<'_, P>, &Block),
    ) -> Result<()> {
        let pitches = from.byte_pitches(size_of::<P>());
        self.send(image.region(to), &data[from.span()], pitches)
    }

    /// Queues a fill with a pixel, whose texel has the bits of four `float`s, `int`s or `uint`s.
    pub fn fill_image<P: Element>(
        &self,
        (image, block): (ImageMemory<'_, P>, &Block),
        pixel: P,
        color: [u32; 4],
    ) -> Result<()> {
        // Drivers read the colour as one vector.
        #[repr(align(16))]
        struct Aligned([u32; 4]);

        if let Some(buffer) = image.buffer() {
            let (Range { start, end }, size) = (block.span(), size_of::<P>());
            return self.fill(
                buffer,
                start * size..end * size,
                &Packing::new().pack(&[pixel]),
            );
        }
        let (image, color) = (image.memory, Aligned(color));
        // SAFETY: the driver copies the 16 bytes before it returns.
        self.on_block(
            "clEnqueueFillImage",
            block,
            |queue, origin, region| unsafe {
                let color = color.0.as_ptr().cast();
                ffi::clEnqueueFillImage(
                    queue,
                    image.0,
                    color,
                    origin,
                    region,
                    0,
                    null(),
                    null_mut(),
                )
            },
        )
    }

    /// Queues a copy between blocks of the same extents, in images of one kind and format.
    pub fn copy_image<P: Element>(
        &self,
        (source, from): (ImageMemory<'_, P>, &Block),
        (destination, to): (&Memory, &Block),
    ) -> Result<()> {
        if let Some(buffer) = source.buffer() {
            return self.copy_block((buffer, from), (destination, to), size_of::<P>());
        }
        let from = from.origin();
        // SAFETY: no host memory is involved.
        self.on_block("clEnqueueCopyImage", to, |queue, to, region| unsafe {
            let (a, b, from) = (source.memory.0, destination.0, from.as_ptr());
            ffi::clEnqueueCopyImage(queue, a, b, from, to, region, 0, null(), null_mut())
        })
    }

    /// Queues a copy of a block to the elements of a buffer from `start` on. That of a 1-D array
    /// goes through the host, since NVIDIA's driver fails it for all layers but the first.
    pub fn copy_image_to_buffer<P: Element>(
        &self,
        (image, from): (ImageMemory<'_, P>, &Block),
        (buffer, start): (&Memory, usize),
    ) -> Result<()> {
        if let Some(own) = image.buffer() {
            let to = Block::line(start..start + from.len());
            return self.copy_block((own, from), (buffer, &to), size_of::<P>());
        } else if image.kind == MemObjectType::Image1dArray {
            let mut pixels = with_capacity::<P>(from.len())?;
            self.read_to_end(image.region(from), from.len(), &mut pixels)?;
            return self.write(buffer, start, &pixels);
        }
        // SAFETY: no host memory is involved.
        self.on_block(
            "clEnqueueCopyImageToBuffer",
            from,
            |queue, origin, region| unsafe {
                let (a, b, start) = (image.memory.0, buffer.0, start * size_of::<P>());
                ffi::clEnqueueCopyImageToBuffer(
                    queue,
                    a,
                    b,
                    origin,
                    region,
                    start,
                    0,
                    null(),
                    null_mut(),
                )
            },
        )
    }

    /// The reverse of [`copy_image_to_buffer`](Self::copy_image_to_buffer).
    pub fn copy_buffer_to_image<P: Element>(
        &self,
        (buffer, start): (&Memory, usize),
        (image, to): (ImageMemory<'_, P>, &Block),
    ) -> Result<()> {
        if let Some(own) = image.buffer() {
            let from = Block::line(start..start + to.len());
            return self.copy_block((buffer, &from), (own, to), size_of::<P>());
        } else if image.kind == MemObjectType::Image1dArray {
            let mut pixels = with_capacity(to.len())?;
            let from = Region::line(buffer, start * size_of::<P>(), to.len() * size_of::<P>());
            self.read_to_end(from, to.len(), &mut pixels)?;
            return self.write_image((&pixels, &Block::packed(to.extents())), (image, to));
        }
        // SAFETY: no host memory is involved.
        self.on_block(
            "clEnqueueCopyBufferToImage",
            to,
            |queue, origin, region| unsafe {
                let (a, b, start) = (buffer.0, image.memory.0, start * size_of::<P>());
                ffi::clEnqueueCopyBufferToImage(
                    queue,
                    a,
                    b,
                    start,
                    origin,
                    region,
                    0,
                    null(),
                    null_mut(),
                )
            },
        )
    }

    /// Runs a command that gets the queue, an origin and a region.
    #[inline]
    fn on_block(
        &self,
        call: &'static str,
        block: &Block,
        run: impl FnOnce(ffi::cl_command_queue, *const usize, *const usize) -> ffi::cl_int,
    ) -> Result<()> {
        if block.len() == 0 {
            return Ok(());
        }
        let (origin, region) = (block.origin(), block.extents());
        check(
            call,
            run(self.queue.as_ptr(), origin.as_ptr(), region.as_ptr()),
        )
    }
}
