//! Which tiles a GPU takes, and into how many parts the terms are cut.

use super::tiles::{PADDING, Tiled, tiled};

macro_rules! tiled {
    ($([$height:literal $width:literal $($others:literal)*] $speed:literal,)*) => {
        &[$((tiled::<{ $height + $width + PADDING }, $height, $width, $($others),*>(), $speed)),*]
    };
}

/// The rows and columns of a tile, the terms in a step, a work item's rows and columns, and the run.
/// Then the products that a busy compute unit adds in a nanosecond.
pub const TILED: &[(Tiled, f64)] = tiled! {
    [128 128 8 16 8 4] 215.0,
    [128 128 8 16 8 1] 200.0,
    [64 128 8 8 8 4] 195.0,
    [64 128 8 8 8 1] 180.0,
    [64 64 16 8 4 4] 160.0,
    [64 64 16 8 4 1] 135.0,
    [32 32 32 4 4 1] 90.0,
};

const MOST_PARTS: usize = 16;
/// With so many work items, a compute unit has half its speed.
const HALF_BUSY: f64 = 48.0;
/// Starting and ending a tile takes as long as so many terms.
const IDLE_TERMS: f64 = 40.0;
/// What adding the parts takes, at least and for each of their elements.
const ADDING_NANOSECONDS: [f64; 2] = [4000.0, 0.002];

#[derive(Clone, Copy)]
pub struct Plan {
    pub tiled: Tiled,
    pub parts: usize,
}

impl Plan {
    /// The fastest on a device with so many compute `units`, by a model that fits an NVIDIA H200.
    pub fn best(sizes @ [_, n, k]: [usize; 3], units: usize) -> Self {
        let fitting =
            (TILED.iter()).filter(|it| n.is_multiple_of(it.0.run) && k.is_multiple_of(it.0.run));
        let timed = fitting.flat_map(|&(tiled, speed)| {
            let plans = (1..=MOST_PARTS).map(move |parts| Self { tiled, parts });
            plans.map(move |plan| (plan, plan.nanoseconds(sizes, units, speed)))
        });
        let fastest = timed.min_by(|a, b| a.1.total_cmp(&b.1));
        fastest.expect("runs of 1 fit all sizes").0
    }

    fn nanoseconds(self, [m, n, k]: [usize; 3], units: usize, speed: f64) -> f64 {
        let ([height, width], parts) = (self.tiled.tile, self.parts as f64);
        let groups = m.div_ceil(height) as f64 * n.div_ceil(width) as f64 * parts;
        let in_a_unit = (groups / units as f64).ceil();
        let terms =
            k.div_ceil(self.tiled.depth).div_ceil(self.parts) as f64 * self.tiled.depth as f64;
        let busy = in_a_unit + HALF_BUSY / self.tiled.items as f64;
        let adding = match self.parts {
            1 => 0.0,
            _ => ADDING_NANOSECONDS[0] + ADDING_NANOSECONDS[1] * parts * m as f64 * n as f64,
        };
        busy * (height * width) as f64 * (terms + IDLE_TERMS) / speed + adding
    }
}
