//! The lengths that one pass can take, and the choice of passes for any other.

use std::collections::BTreeMap;

use typecl::prelude::*;

use super::Complex;
use super::pass::{Lines, room, transform_lines};

type Launch = fn(
    &Device,
    Lines,
    &Buffer<Complex>,
    &Buffer<Complex>,
    &mut Buffer<Complex>,
) -> typecl::Result<()>;

/// One instantiation of the kernel.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The first is the number of points for each work item, and the others divide it.
    pub radices: [usize; 3],
    pub is_strided: bool,
    group: usize,
    local_bytes: usize,
    /// Takes the twiddles, the source and the target.
    pub launch: Launch,
}

impl Shape {
    pub fn len(&self) -> usize {
        self.radices.iter().product()
    }

    /// Whether its work items need neither each other nor local memory.
    pub fn is_solitary(&self) -> bool {
        self.local_bytes == 0
    }

    pub fn fits(&self, device: &Device) -> bool {
        self.group <= device.limits().group_size && self.local_bytes < device.limits().local_bytes
    }
}

/// The lines for a group, if each has so many work `items`. Strided ones lie side by side, and
/// eight of them make 64 bytes.
const fn lines_for(items: usize, is_strided: bool) -> usize {
    let lines = 128usize.div_ceil(items).next_power_of_two();
    match (is_strided, items) {
        (false, _) => 128usize.div_ceil(items),
        (true, ..=16) if lines < 16 => 16,
        (true, 17..) => 8,
        (true, _) => lines,
    }
}

macro_rules! shape {
    ($n:literal $second:literal $third:literal, $is_strided:literal) => {
        shape!($n $second $third, $is_strided, lines_for($second * $third, $is_strided))
    };
    ($n:literal $second:literal $third:literal, $is_strided:literal, $lines:expr) => {{
        const LINES: usize = $lines;
        const GROUP: usize = LINES * $second * $third;
        const ROOM: usize = room([$n, $second, $third], LINES, $is_strided);
        Shape {
            radices: [$n, $second, $third],
            is_strided: $is_strided,
            group: GROUP,
            local_bytes: ROOM * size_of::<f32>(),
            launch: |device, lines, twiddles, source, target| {
                let launch = transform_lines::launch::<$n, $second, $third, LINES, $is_strided, ROOM>;
                let grid = lines.count.div_ceil(LINES) * GROUP;
                launch(device, grid, lines, twiddles, source, target)
            },
        }
    }};
}

macro_rules! shapes {
    ($($is_strided:literal: $([$($radix:literal)*])*;)*) => {
        &[$($(shape!($($radix)*, $is_strided),)*)*]
    };
}

/// A strided shape serves for neighbours too. One more here makes its length a single pass.
pub const SHAPES: &[Shape] = shapes! {
    true:
        [1 1 1] [2 1 1] [3 1 1] [4 1 1] [5 1 1] [6 1 1] [7 1 1] [8 1 1] [9 1 1] [10 1 1] [12 1 1]
        [14 1 1] [15 1 1] [16 1 1] [25 1 1] [32 1 1]
        [7 7 1] [30 2 1] [8 8 1] [9 9 1] [10 10 1] [30 2 2] [16 8 1] [16 16 1] [32 16 1] [32 32 1];
    false:
        [4 4 1] [8 4 1] [8 8 1] [16 8 1] [16 16 1] [32 16 1] [32 32 1] [16 16 8] [16 16 16]
        [32 16 16] [7 7 7] [25 25 1] [9 9 9] [10 10 10] [30 6 6];
};

/// The fewest of `shapes` whose lengths multiply to `len`, and among those the most even.
pub fn passes_for(len: usize, is_strided: bool, shapes: &[Shape]) -> Option<Vec<Shape>> {
    let whole = shapes.iter().filter(|it| it.len() == len);
    if let Some(&whole) = whole.filter(|it| it.is_strided || !is_strided).last() {
        return Some(vec![whole]);
    }
    let cost = |passes: &Vec<Shape>| (passes.len(), passes.iter().map(Shape::len).sum::<usize>());
    let parts = Vec::from_iter(shapes.iter().filter(|it| it.is_strided && it.len() > 1));
    // Each round finds the divisors of `len` that take one more pass.
    let mut best = BTreeMap::from([(1, Vec::new())]);
    while !best.is_empty() && !best.contains_key(&len) {
        let mut longer = BTreeMap::new();
        for (done, passes) in best {
            for &&part in parts
                .iter()
                .filter(|it| (len / done).is_multiple_of(it.len()))
            {
                let passes = [&passes[..], &[part]].concat();
                let known = longer
                    .entry(done * part.len())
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
