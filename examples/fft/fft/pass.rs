//! A pass over memory, which is one step of Stockham's algorithm with a large radix. A *line* is
//! the points that it transforms together.

use std::collections::BTreeMap;

use typecl::prelude::*;

use super::Complex;

/// Where the lines of a pass lie, and which way it goes.
#[derive(Clone, Copy, DeviceType)]
pub struct Lines {
    pub count: usize,
    pub len: usize,
    /// The distance between the points of a line, as it is read and as it is written.
    pub from_stride: usize,
    pub to_stride: usize,
    /// The product of the lengths of the later passes on this axis.
    pub later: usize,
    /// Whether it reads its target.
    pub is_in_place: bool,
    pub is_inverse: bool,
    /// Whether it has so few points that working out roots takes less time than passing a table.
    pub is_brief: bool,
}

#[device]
impl Lines {
    /// Where the results of a line stand in the transforms that are left for the later passes.
    pub fn place(self, line: usize) -> usize {
        line / self.to_stride % self.later
    }

    /// The inverse is the conjugate of the transform of the conjugate, divided by the length.
    pub fn sign_and_scale(self) -> (f32, f32) {
        match self.is_inverse {
            true => (-1.0, 1.0 / self.len as f32),
            false => (1.0, 1.0),
        }
    }
}

/// Takes the twiddles, the source and the target.
type Launch = fn(
    &Device,
    Lines,
    &Buffer<Complex>,
    &Buffer<Complex>,
    &mut Buffer<Complex>,
) -> typecl::Result<()>;

/// A kernel for lines of one length.
#[derive(Clone, Copy)]
pub struct Shape {
    pub len: usize,
    /// Whether it also takes lines whose points are not neighbours.
    pub is_strided: bool,
    pub group: usize,
    pub local_bytes: usize,
    /// The roots of unity that it needs, given [`Lines::len`] and [`Lines::later`].
    pub twiddles: fn(usize, usize) -> Vec<Complex>,
    pub launch: Launch,
}

impl Shape {
    pub fn fits(&self, device: &Device) -> bool {
        self.group <= device.limits().group_size && self.local_bytes < device.limits().local_bytes
    }
}

/// What joins a pass to the later ones, in a row for each [`Lines::place`]. The result
/// `low + lows * high` of a line is multiplied by the roots at `low` and at `lows + high`.
pub fn joining(
    [lows, highs]: [usize; 2],
    len: usize,
    later: usize,
) -> impl Iterator<Item = Complex> {
    (0..later).flat_map(move |place| {
        let results = (0..lows).chain((0..highs).map(move |high| high * lows));
        results.map(move |result| Complex::root(result * place, len * later))
    })
}

/// The fewest of `shapes` whose lengths multiply to `len`, and among those the most even.
pub fn passes_for(len: usize, is_strided: bool, shapes: &[Shape]) -> Option<Vec<Shape>> {
    let mut whole = shapes.iter().filter(|it| it.len == len);
    if let Some(&whole) = whole.rfind(|it| it.is_strided || !is_strided) {
        return Some(vec![whole]);
    }
    let cost = |passes: &Vec<Shape>| (passes.len(), passes.iter().map(|it| it.len).sum::<usize>());
    let parts = Vec::from_iter(shapes.iter().filter(|it| it.is_strided && it.len > 1));
    // Each round finds the divisors of `len` that take one more pass.
    let mut best = BTreeMap::from([(1, Vec::new())]);
    while !best.is_empty() && !best.contains_key(&len) {
        let mut longer = BTreeMap::new();
        for (done, passes) in best {
            for &&part in parts
                .iter()
                .filter(|it| (len / done).is_multiple_of(it.len))
            {
                let passes = [&passes[..], &[part]].concat();
                let known = longer
                    .entry(done * part.len)
                    .or_insert_with(|| passes.clone());
                if cost(&passes) < cost(known) {
                    *known = passes;
                }
            }
        }
        best = longer;
    }
    best.remove(&len)
}
