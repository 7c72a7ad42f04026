//! The suite's command line.

use crate::Result;

const USAGE: &str = "\
--small   only the small and the middle size
--large   only the two large sizes
--size=N  only size N, from 0 (small) to 3 (large and awkward)";

#[derive(Default)]
pub struct Options {
    /// Places among a benchmark's sizes. Empty means all.
    sizes: Vec<usize>,
}

impl Options {
    pub fn parse(arguments: Vec<String>) -> Result<Self> {
        let mut options = Self::default();
        for argument in &arguments {
            match argument.split_once('=').unwrap_or((argument, "")) {
                ("--small", "") => options.sizes.extend([0, 1]),
                ("--large", "") => options.sizes.extend([2, 3]),
                ("--size", place @ ("0" | "1" | "2" | "3")) => options.sizes.push(place.parse()?),
                _ => return Err(format!("`{argument}` is not among the options:\n{USAGE}").into()),
            }
        }
        Ok(options)
    }

    pub fn wants_size(&self, place: usize) -> bool {
        self.sizes.is_empty() || self.sizes.contains(&place)
    }
}
