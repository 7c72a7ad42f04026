//! The rows of the plate that one device has.
//!
//! A strip also holds a *halo*: copies of its neighbours' nearest rows. Each step spoils one more
//! row of that from the outside, so a halo of `n` rows lasts for `n` steps.

use std::ops::Range;

use typecl::Result;
use typecl::prelude::*;

/// A deeper halo needs fewer exchanges, and repeats more of the neighbours' work.
const MAX_HALO: usize = 16;

/// One explicit step of the heat equation. No heat flows through the edges.
#[kernel]
pub fn diffuse(id: Id<2>, old: &Array<f32, 2>, new: &mut Array<f32, 2>) {
    let ([x, y], [width, height]) = (id.coordinates(), old.shape());
    let across = old[[x.saturating_sub(1), y]] + old[[(x + 1).min(width - 1), y]];
    let along = old[[x, y.saturating_sub(1)]] + old[[x, (y + 1).min(height - 1)]];
    new[id] = old[id] + 0.2 * (across + along - 4.0 * old[id]);
}

#[derive(Clone, Copy)]
pub enum Edge {
    Top,
    Bottom,
}

pub struct Strip {
    old: Buffer<f32, 2>,
    new: Buffer<f32, 2>,
    /// The rows of the buffers that are not halo.
    own: Range<usize>,
    halo: usize,
}

impl Strip {
    /// Strip `index` of `count`, each of which gets at least one row of the plate.
    pub fn new(
        device: &Device,
        [index, count]: [usize; 2],
        [width, height]: [usize; 2],
        temperature: impl Fn([usize; 2]) -> f32,
    ) -> Result<Self> {
        let halo = MAX_HALO.min(height / count);
        let [start, end] = [index, index + 1].map(|index| index * height / count);
        let rows = start.saturating_sub(halo)..height.min(end + halo);
        // This comes first, so that a plate which is too large is an error.
        let new: Buffer<f32, 2> = device.zeros([width, rows.len()])?;
        let cells = rows.clone().flat_map(|y| (0..width).map(move |x| [x, y]));
        Ok(Self {
            old: (device.upload(&Vec::from_iter(cells.map(temperature)))?).reshape(new.shape())?,
            new,
            own: start - rows.start..end - rows.start,
            halo,
        })
    }

    /// How many steps it can take between exchanges.
    pub fn reach(&self) -> usize {
        self.halo
    }

    /// Starts the steps, and does not wait for them.
    pub fn advance(&mut self, steps: usize) -> Result<()> {
        let device = self.old.device().clone();
        for _ in 0..steps {
            diffuse::launch(&device, self.old.shape(), &self.old, &mut self.new)?;
            std::mem::swap(&mut self.old, &mut self.new);
        }
        device.flush()
    }

    /// What the neighbour at `edge` needs as its halo.
    pub fn rim(&self, edge: Edge) -> Result<Vec<f32>> {
        self.read(match edge {
            Edge::Top => self.own.start..self.own.start + self.halo,
            Edge::Bottom => self.own.end - self.halo..self.own.end,
        })
    }

    /// Takes the rim of the neighbour at `edge`.
    pub fn set_halo(&mut self, edge: Edge, rim: &[f32]) -> Result<()> {
        let top = match edge {
            Edge::Top => 0,
            Edge::Bottom => self.own.end,
        };
        let rect = Rect::new([self.old.shape()[0], self.halo])?.with_dst_origin([0, top])?;
        self.old.write_rect(rect, rim)
    }

    /// Its own rows.
    pub fn to_vec(&self) -> Result<Vec<f32>> {
        self.read(self.own.clone())
    }

    fn read(&self, rows: Range<usize>) -> Result<Vec<f32>> {
        let rect =
            Rect::new([self.old.shape()[0], rows.len()])?.with_src_origin([0, rows.start])?;
        let mut cells = vec![0.0; rect.region().len()];
        self.old.read_rect(rect, &mut cells)?;
        Ok(cells)
    }
}
