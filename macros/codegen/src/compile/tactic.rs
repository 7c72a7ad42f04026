//! The choices that set a launch's speed, and never its result.

use std::fmt;
use std::str::FromStr;

/// The most ids that one work item takes.
pub(super) const MOST_LANES: usize = 128;

/// How to run a launch. Each is valid for every kernel: what cannot be done is left out.
///
/// As text it is `lanes=4x8x1/unroll=4/group=16x16x1/split/stage/shapes/quick`, of which any part may be
/// missing, or `plain`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tactic {
    /// The ids that a work item takes on each axis.
    pub(crate) lanes: [usize; 3],
    /// The trips of an innermost loop that run as one.
    pub(crate) unroll: usize,
    /// The group, unless it is left to the cost model.
    pub(crate) group: Option<[usize; 3]>,
    /// Whether the grid's interior has code of its own.
    pub(crate) splits: bool,
    /// Whether loads that a group shares go through local memory.
    pub(crate) stages: bool,
    /// Whether the variant is made for the launch's very extents.
    pub(crate) fixes_shapes: bool,
    /// Whether divisions and roots share one test for unusual operands.
    pub(crate) quickens: bool,
}

impl Tactic {
    /// One id for each work item.
    pub const PLAIN: Self = Self {
        lanes: [1; 3],
        unroll: 1,
        group: None,
        splits: false,
        stages: false,
        fixes_shapes: false,
        quickens: false,
    };
}

impl fmt::Display for Tactic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let triple = |name, [x, y, z]: [usize; 3]| format!("{name}={x}x{y}x{z}");
        let parts = [
            (self.lanes != [1; 3]).then(|| triple("lanes", self.lanes)),
            (self.unroll != 1).then(|| format!("unroll={}", self.unroll)),
            self.group.map(|group| triple("group", group)),
            self.splits.then(|| "split".into()),
            self.stages.then(|| "stage".into()),
            self.fixes_shapes.then(|| "shapes".into()),
            self.quickens.then(|| "quick".into()),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        match parts.is_empty() {
            true => f.pad("plain"),
            false => f.pad(&parts.join("/")),
        }
    }
}

/// Some text is no [`Tactic`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` is no part of a tactic such as `lanes=4x8x1/unroll=4/group=16x16x1/split/stage/shapes/quick`, \
     whose numbers are small powers of two"
)]
pub struct NoTactic(String);

impl FromStr for Tactic {
    type Err = NoTactic;

    fn from_str(text: &str) -> Result<Self, NoTactic> {
        let mut tactic = Self::PLAIN;
        for part in text.split('/') {
            let sizes = |text, most| sizes(text, most).ok_or_else(|| NoTactic(part.into()));
            match part.split_once('=').unwrap_or((part, "")) {
                ("plain", "") => {}
                ("lanes", text) => tactic.lanes = sizes(text, MOST_LANES)?,
                ("unroll", text) => tactic.unroll = sizes(text, 64)?[0],
                ("group", text) => tactic.group = Some(sizes(text, 1024)?),
                ("split", "") => tactic.splits = true,
                ("stage", "") => tactic.stages = true,
                ("shapes", "") => tactic.fixes_shapes = true,
                ("quick", "") => tactic.quickens = true,
                _ => return Err(NoTactic(part.into())),
            }
        }
        Ok(tactic)
    }
}

/// Up to three powers of two with `x` between them, whose product is at most `most`.
fn sizes(text: &str, most: usize) -> Option<[usize; 3]> {
    let mut sizes = [1usize; 3];
    for (axis, size) in text.split('x').enumerate() {
        let size = size.parse().ok();
        *sizes.get_mut(axis)? = size.filter(|it: &usize| it.is_power_of_two() && *it <= most)?;
    }
    (sizes.iter().product::<usize>() <= most).then_some(sizes)
}
