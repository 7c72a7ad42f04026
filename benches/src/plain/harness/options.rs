//! The suite's command line.

use std::path::PathBuf;

use typecl::tuning::Tactic;

use crate::Result;

const USAGE: &str = "\
--small       only the small and the middle size
--large       only the two large sizes
--size=N      only size N, from 0 (small) to 3 (large and awkward)
--untuned     time only the cost model's choice
--sweep       time every tactic that might suit each kernel, and write them to target/bench/sweep
--sweep=A,B   time these tactics
--also=A,B    time these as well as those of --sweep
--top=N       print the fastest N of a sweep (default 4)
--dump        write the C of each tactic of a sweep too";

#[derive(Default)]
pub struct Options {
    /// Places among a benchmark's sizes. Empty means all.
    sizes: Vec<usize>,
    /// The tactics to time. Empty means all.
    pub sweep: Option<Vec<Tactic>>,
    pub also: Vec<Tactic>,
    pub top: Option<usize>,
    pub dumps: bool,
    pub is_untuned: bool,
    /// In the process of one case, the folder by which all take turns.
    pub turns: Option<PathBuf>,
    /// What each of those processes gets.
    pub passed_on: Vec<String>,
}

impl Options {
    pub fn parse(arguments: Vec<String>) -> Result<Self> {
        let mut options = Self::default();
        let tactics = |list: &str| -> Result<Vec<Tactic>> {
            let tactics = list.split_terminator(',').map(|it| Ok(it.parse()?));
            tactics.collect()
        };
        for argument in arguments {
            let sizes = options.sizes.len();
            match argument.split_once('=').unwrap_or((&argument, "")) {
                ("--small", "") => options.sizes.extend([0, 1]),
                ("--large", "") => options.sizes.extend([2, 3]),
                ("--size", place @ ("0" | "1" | "2" | "3")) => options.sizes.push(place.parse()?),
                ("--sweep", list) => options.sweep = Some(tactics(list)?),
                ("--also", list) => options.also.extend(tactics(list)?),
                ("--top", count) => options.top = Some(count.parse()?),
                ("--untuned", "") => options.is_untuned = true,
                ("--dump", "") => options.dumps = true,
                ("--turns", path) => options.turns = Some(path.into()),
                _ => return Err(format!("`{argument}` is not among the options:\n{USAGE}").into()),
            }
            if options.sizes.len() == sizes {
                options.passed_on.push(argument);
            }
        }
        Ok(options)
    }

    pub fn places(&self) -> impl Iterator<Item = usize> + Send {
        (0..4).filter(|place| self.sizes.is_empty() || self.sizes.contains(place))
    }
}
