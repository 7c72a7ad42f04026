//! Transfers as plain loops, and random ones to try.

use proptest::prelude::*;
use typecl::{Dims, Rect, ToDims};

/// A flat array with a shape. Axes that it lacks have the extent 1.
#[derive(Clone, Debug)]
pub struct Model<T> {
    pub shape: [usize; 3],
    pub data: Vec<T>,
}

/// The flat index of each element of a box, unless it sticks out of `shape`.
pub fn indices(shape: [usize; 3], origin: [usize; 3], region: [usize; 3]) -> Option<Vec<usize>> {
    if (0..3).any(|axis| origin[axis] + region[axis] > shape[axis]) {
        return None;
    }
    let mut indices = Vec::new();
    for z in origin[2]..origin[2] + region[2] {
        for y in origin[1]..origin[1] + region[1] {
            for x in origin[0]..origin[0] + region[0] {
                indices.push((z * shape[1] + y) * shape[0] + x);
            }
        }
    }
    Some(indices)
}

impl<T: Copy> Model<T> {
    /// `make` gets a number of its own for each element.
    pub fn new(shape: [usize; 3], first: usize, make: impl Fn(usize) -> T) -> Self {
        let data = (first..).take(shape.iter().product()).map(make).collect();
        Self { shape, data }
    }

    /// Returns whether the step lies inside both.
    pub fn copy(&mut self, source: &Self, step: &Step) -> bool {
        let from = indices(source.shape, step.from, step.region);
        let Some((from, to)) = from.zip(indices(self.shape, step.to, step.region)) else {
            return false;
        };
        (from.into_iter().zip(to)).for_each(|(from, to)| self.data[to] = source.data[from]);
        true
    }

    pub fn copy_within(&mut self, step: &Step) -> bool {
        let [from, to] = [step.from, step.to].map(|at| indices(self.shape, at, step.region));
        let overlap = from
            .zip(to)
            .map(|(from, to)| from.iter().any(|it| to.contains(it)));
        overlap == Some(false) && self.copy(&self.clone(), step)
    }

    pub fn fill(&mut self, step: &Step, value: T) -> bool {
        let to = indices(self.shape, step.to, step.region);
        to.map(|to| to.into_iter().for_each(|at| self.data[at] = value))
            .is_some()
    }
}

/// A region with two origins, between two shapes.
#[derive(Clone, Debug)]
pub struct Step {
    pub shapes: [[usize; 3]; 2],
    pub from: [usize; 3],
    pub to: [usize; 3],
    pub region: [usize; 3],
}

impl Step {
    /// About half of them lie inside their shapes.
    pub fn random(axes: usize) -> impl Strategy<Value = Self> {
        let triple = move |range: std::ops::Range<usize>, missing: usize| {
            prop::array::uniform3(range).prop_map(move |mut all| {
                all[axes..].fill(missing);
                all
            })
        };
        let region = prop_oneof![6 => triple(1..4, 1), 2 => triple(3..7, 1), 1 => triple(0..2, 1)];
        let origin = || prop_oneof![1 => triple(0..1, 0), 4 => triple(0..4, 0)];
        let parts = (
            [triple(4..8, 1), triple(4..8, 1)],
            origin(),
            origin(),
            region,
        );
        parts.prop_map(|(shapes, from, to, region)| Self {
            shapes,
            from,
            to,
            region,
        })
    }

    pub fn rect<const D: usize>(&self) -> Rect<D>
    where
        [usize; D]: ToDims<D>,
    {
        let rect = Rect::new(dims(self.region)).unwrap();
        let rect = rect.with_src_origin(dims(self.from)).unwrap();
        rect.with_dst_origin(dims(self.to)).unwrap()
    }
}

pub fn dims<const D: usize>(xyz: [usize; 3]) -> Dims<D>
where
    [usize; D]: ToDims<D>,
{
    Dims::new(std::array::from_fn::<_, D, _>(|axis| xyz[axis])).unwrap()
}

/// Gives a rect's destination the pitches of a shape, whatever its dimensions are.
pub trait Pitched {
    fn pitched(self, shape: [usize; 3]) -> Self;
}

impl Pitched for Rect<1> {
    fn pitched(self, _: [usize; 3]) -> Self {
        self
    }
}

impl Pitched for Rect<2> {
    fn pitched(self, shape: [usize; 3]) -> Self {
        self.with_dst_pitch(shape[0])
    }
}

impl Pitched for Rect<3> {
    fn pitched(self, shape: [usize; 3]) -> Self {
        self.with_dst_pitches(shape[0], shape[0] * shape[1])
    }
}

/// Asserts that a transfer was refused for its region exactly if the model's was. An empty region
/// moves nothing, so a slice's length does not bound it.
#[track_caller]
pub fn assert_verdict(result: typecl::Result<()>, is_valid: bool, step: &Step) {
    match result {
        Ok(()) => assert!(is_valid || step.region.contains(&0), "accepted {step:?}"),
        Err(typecl::Error::Region(_)) if !is_valid => {}
        Err(error) => panic!("{error} for {step:?}"),
    }
}
