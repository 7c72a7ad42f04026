//! Finds ranges for the variables that loops carry, by walking with guesses until one holds.

use super::{Doubts, Interval, Known, Ranges};
use crate::ir::Kernel;

/// The most walks that look for the ranges of what loops carry.
const GUESSES: usize = 4;

/// What a variable is taken to hold where a loop carries it.
#[derive(Clone, Copy)]
pub enum Guess {
    /// Anything.
    None,
    /// What it holds when the walk first meets such a read.
    First,
    Within(Interval),
}

impl Ranges {
    /// Guesses that what loops carry keeps its first range, and gives up each end that it does not.
    pub(super) fn with_invariants(
        &self,
        kernel: &Kernel,
        known: Option<&Known<'_>>,
    ) -> Option<Doubts> {
        let mut guesses = vec![Guess::First; kernel.variables.len()];
        for _ in 0..GUESSES {
            let (_, found) = self.walk(kernel, known, guesses);
            let mut is_right = true;
            guesses = (kernel.variables.iter().zip(&found))
                .map(|((_, variable), (guess, assigned))| {
                    let (Guess::Within(guess), Some(assigned)) = (*guess, *assigned) else {
                        return *guess;
                    };
                    let all = Interval::all(variable.ty);
                    is_right &= guess.hull(assigned) == guess;
                    Guess::Within(Interval::new(
                        [guess.low, all.low][usize::from(assigned.low < guess.low)],
                        [guess.high, all.high][usize::from(assigned.high > guess.high)],
                    ))
                })
                .collect();
            if is_right {
                let sure = |it: &(_, Option<_>)| it.1.map_or(Guess::None, Guess::Within);
                return Some(self.walk(kernel, known, found.iter().map(sure).collect()).0);
            }
        }
        None
    }
}
