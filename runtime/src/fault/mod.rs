//! How a panic on the device reaches the host, and only the buffers that it belongs to.
//!
//! A buffer points to the [`Outcome`] of the launch that last wrote it, unless that is known to be
//! sound. Each queue's [`Ledger`] lists the launches whose outcomes are open, each with those that
//! it depends on. It *settles* them all with one read of the fault table, when a buffer with an
//! open outcome is read, on `finish`, and when it is full. A *checkpoint* reads the records
//! so far without blocking, and settles just their launches.

mod inbox;
mod ledger;
mod outcome;
mod panic;
mod printer;

pub(crate) use inbox::Inbox;
pub(crate) use ledger::{Ledger, Needs, Slots};
pub(crate) use outcome::Outcome;
pub use panic::Panic;

/// The unit of the fault table and the print buffer, in bytes.
const WORD: usize = size_of::<u32>();
