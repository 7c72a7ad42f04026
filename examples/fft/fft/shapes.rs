//! The lengths that one pass on a GPU can take.

use super::groups::{room, transform_lines, twiddles};
use super::pass::Shape;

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
            len: $n * $second * $third,
            is_strided: $is_strided,
            group: GROUP,
            local_bytes: ROOM * size_of::<f32>(),
            twiddles: |_, later| twiddles([$n, $second, $third], later),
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

/// The radices of each, of which the later divide the first. A strided shape serves for neighbours
/// too. One more here makes its length a single pass.
pub const SHAPES: &[Shape] = shapes! {
    true:
        [1 1 1] [2 1 1] [3 1 1] [4 1 1] [5 1 1] [6 1 1] [7 1 1] [8 1 1] [9 1 1] [10 1 1] [12 1 1]
        [14 1 1] [15 1 1] [16 1 1] [25 1 1] [32 1 1]
        [7 7 1] [30 2 1] [8 8 1] [9 9 1] [10 10 1] [30 2 2] [16 8 1] [16 16 1] [32 16 1] [32 32 1];
    false:
        [4 4 1] [8 4 1] [8 8 1] [16 8 1] [16 16 1] [32 16 1] [32 32 1] [16 16 8] [16 16 16]
        [32 16 16] [7 7 7] [25 25 1] [9 9 9] [10 10 10] [30 6 6];
};
