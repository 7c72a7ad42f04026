//! Batched complex Fourier transforms with any number of axes, for lengths made of 2, 3, 5 and 7.

// The index of an unrolled loop is what keeps an array in registers.
#![allow(clippy::needless_range_loop, clippy::manual_memcpy)]

mod complex;
mod groups;
mod lanes;
pub mod pass;
mod registers;
pub mod shapes;

use anyhow::{Context, ensure};
pub use complex::Complex;
use pass::{Lines, Shape, passes_for};
use shapes::SHAPES;
use typecl::DeviceKind;
use typecl::prelude::*;

/// The most points, in all, of a launch that is [`Lines::is_brief`].
pub const BRIEF: usize = 4096;

/// The plan for transforms of one shape.
pub struct Fft {
    /// The points in one transform.
    len: usize,
    passes: Vec<Pass>,
}

struct Pass {
    shape: Shape,
    lines: Lines,
    twiddles: Buffer<Complex>,
}

/// The least length from `len` on that an [`Fft`] can have.
pub fn next_length(len: usize) -> usize {
    let mut len = len.max(1);
    while other_factors(len) != 1 {
        len += 1;
    }
    len
}

fn other_factors(mut len: usize) -> usize {
    for prime in [2, 3, 5, 7] {
        while len > 0 && len.is_multiple_of(prime) {
            len /= prime;
        }
    }
    len
}

impl Fft {
    /// `extents` is `[len]`, or `[width, height]` with x the fastest axis in memory.
    pub fn new<const D: usize>(device: &Device, extents: [usize; D]) -> anyhow::Result<Self> {
        match device.kind() {
            DeviceKind::Cpu => Self::from_shapes(device, extents, &lanes::shapes()),
            _ => Self::from_shapes(device, extents, SHAPES),
        }
    }

    /// The same, with passes of these `shapes` only.
    pub fn from_shapes<const D: usize>(
        device: &Device,
        extents: [usize; D],
        shapes: &[Shape],
    ) -> anyhow::Result<Self> {
        let shapes = Vec::from_iter(shapes.iter().copied().filter(|it| it.fits(device)));
        let points = extents
            .iter()
            .fold(1, |all: usize, &it| all.saturating_mul(it));
        ensure!(
            points as u64 <= device.limits().allocation_bytes / size_of::<Complex>() as u64,
            "a transform of {extents:?} points does not fit one buffer on {device}"
        );
        let (mut passes, mut axis_stride) = (Vec::new(), 1);
        for len in extents {
            ensure!(
                other_factors(len) == 1,
                "{len} is no product of 2, 3, 5 and 7, as the length of an FFT must be: pad it to {}",
                next_length(len)
            );
            let chosen = passes_for(len, axis_stride > 1, &shapes);
            let mut done = 1;
            for shape in
                chosen.with_context(|| format!("{device} has no kernels for {len} points"))?
            {
                let (from_stride, to_stride) = (len / shape.len * axis_stride, done * axis_stride);
                let lines = Lines {
                    count: 0,
                    len: shape.len,
                    from_stride,
                    to_stride,
                    later: from_stride / to_stride,
                    is_in_place: from_stride == to_stride && !passes.is_empty(),
                    is_inverse: false,
                    is_brief: false,
                };
                let twiddles = device.upload(&(shape.twiddles)(shape.len, lines.later))?;
                passes.push(Pass {
                    shape,
                    lines,
                    twiddles,
                });
                done *= shape.len;
            }
            axis_stride *= len;
        }
        Ok(Self {
            len: points,
            passes,
        })
    }

    /// Queues the transform of each item of the batch in `input`.
    pub fn forward(
        &self,
        device: &Device,
        input: &Buffer<Complex>,
        output: &mut Buffer<Complex>,
    ) -> anyhow::Result<()> {
        self.run(device, false, input, output)
    }

    /// Undoes [`forward`](Self::forward), so it divides by the number of points.
    pub fn inverse(
        &self,
        device: &Device,
        input: &Buffer<Complex>,
        output: &mut Buffer<Complex>,
    ) -> anyhow::Result<()> {
        self.run(device, true, input, output)
    }

    fn run(
        &self,
        device: &Device,
        is_inverse: bool,
        input: &Buffer<Complex>,
        output: &mut Buffer<Complex>,
    ) -> anyhow::Result<()> {
        let (len, each) = (input.len(), self.len);
        ensure!(
            len.is_multiple_of(each),
            "{len} points are no whole number of transforms of {each}"
        );
        ensure!(
            output.len() == len,
            "the input has {len} points, but the output {}",
            output.len()
        );

        // The passes that are not in place go back and forth, and end in `output`.
        let moves = self
            .passes
            .iter()
            .filter(|it| !it.lines.is_in_place)
            .count();
        let mut spare = (moves > 1).then(|| device.zeros(len)).transpose()?;
        let mut buffers = [Some(output), spare.as_mut()];
        buffers.rotate_left(moves % 2);
        for (number, pass) in self.passes.iter().enumerate() {
            buffers.rotate_left(usize::from(!pass.lines.is_in_place));
            let [Some(target), other] = &mut buffers else {
                unreachable!("there is a spare buffer if two passes move the points");
            };
            let source = other.as_deref().filter(|_| number > 0).unwrap_or(input);
            let lines = Lines {
                count: len / pass.shape.len,
                is_inverse,
                is_brief: len <= BRIEF,
                ..pass.lines
            };
            (pass.shape.launch)(device, lines, &pass.twiddles, source, target)?;
        }
        Ok(())
    }
}
