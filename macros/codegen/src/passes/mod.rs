//! Rewrites of the IR that change speed only, and the analyses behind them.

pub mod hazards;
mod jumps;
mod place;
mod rewriter;

pub use place::place;
