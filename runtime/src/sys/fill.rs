//! Fills with a pattern of any length.

use std::ops::Range;
use std::ptr::{null, null_mut};

use ocl::ffi;

use super::{Memory, Queue, check};
use crate::Result;

/// The longest pattern that OpenCL fills with.
const MAX_PATTERN_BYTES: usize = 128;
/// NVIDIA's driver cuts a fill's offset and size to 32 signed bits, and then hangs or misses.
const MAX_END: usize = i32::MAX as usize;
/// How much of any other fill the host makes, before the device goes on doubling that.
const SEED_BYTES: usize = 64 * 1024;

impl Queue {
    /// Queues repeating `pattern` over `bytes`, whose ends are multiples of its length.
    pub fn fill(&self, memory: &Memory, bytes: Range<usize>, pattern: &[u8]) -> Result<()> {
        let mut periods = (0..=MAX_PATTERN_BYTES.ilog2()).map(|power| 1 << power);
        let period = periods.find(|&period| {
            pattern.len().is_multiple_of(period)
                && pattern.chunks(period).all(|part| pattern.starts_with(part))
        });
        match period.filter(|_| bytes.end <= MAX_END) {
            _ if bytes.is_empty() => Ok(()),
            Some(period) => self.fill_by_driver(memory, bytes, &pattern[..period]),
            None => self.fill_by_doubling(memory, bytes, pattern),
        }
    }

    fn fill_by_driver(&self, memory: &Memory, bytes: Range<usize>, pattern: &[u8]) -> Result<()> {
        // Drivers read the pattern as one vector of its size.
        #[repr(align(128))]
        struct Aligned([u8; MAX_PATTERN_BYTES]);

        let (mut aligned, size) = (Aligned([0; _]), pattern.len());
        aligned.0[..size].copy_from_slice(pattern);
        let (queue, pattern) = (self.queue.as_ptr(), aligned.0.as_ptr().cast());
        // SAFETY: the driver copies `size` bytes of the pattern before it returns.
        check("clEnqueueFillBuffer", unsafe {
            ffi::clEnqueueFillBuffer(
                queue,
                memory.0,
                pattern,
                size,
                bytes.start,
                bytes.len(),
                0,
                null(),
                null_mut(),
            )
        })
    }

    fn fill_by_doubling(&self, memory: &Memory, bytes: Range<usize>, pattern: &[u8]) -> Result<()> {
        let seed = pattern.repeat(bytes.len().min(SEED_BYTES).div_ceil(pattern.len()));
        let mut done = bytes.start + seed.len();
        self.copy(&self.allocate_copy(&seed)?, 0, memory, bytes.start..done)?;
        while done < bytes.end {
            let end = bytes.end.min(2 * done - bytes.start);
            self.copy(memory, bytes.start, memory, done..end)?;
            done = end;
        }
        Ok(())
    }
}
