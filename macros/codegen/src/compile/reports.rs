//! How work items tell the host of panics and output. All sizes count `u32` words, and a scalar
//! travels as two of them, the low one first.
//!
//! # Faults
//!
//! The fault table is a run of records of [`RECORD_WORDS`] each. The first word of a record is its
//! state: [`CLEAR`], [`INHERITED`], or one more than the index of a report. The first work item to
//! fail claims the launch's record with `atomic_cmpxchg` on the state. It then writes the number of
//! its scalars, and the scalars: its id on each axis of the grid, and the report's arguments.
//! Clearing a record takes zeroing its state.
//!
//! A gated variant first looks at the states of its upstream records. If one is not clear, it
//! sets its own to [`INHERITED`] and does nothing else.
//!
//! # Output
//!
//! The print buffer has [`PRINT_WORDS`], of which the first [`PRINT_HEADER_WORDS`] start as 0.
//! Word 0 counts the words that were claimed after the header, and word 1 is set when an entry did
//! not fit. An entry is laid out like a fault record without an id, and has no more words than it
//! needs. A state of 0 ends the entries early. Only one program may write to it between two reads.

use crate::ir::{Handle, Kernel, Position};

/// The size of a fault record.
pub const RECORD_WORDS: usize = 256;
/// The state of a record without a fault.
pub const CLEAR: u32 = 0;
/// The state of the record of a launch that did not run, because of an upstream fault.
pub const INHERITED: u32 = u32::MAX;
/// The number of upstream records that a gated variant takes.
pub const GATES: usize = 4;
/// Stands for an upstream record where there are fewer than [`GATES`].
pub const NO_RECORD: u32 = u32::MAX;
/// The size of the print buffer.
pub const PRINT_WORDS: usize = 1 << 20;
/// The size of the print buffer's header.
pub const PRINT_HEADER_WORDS: usize = 2;

/// The most scalars in a fault record. A report with more sends only the id.
pub const RECORD_SCALARS: usize = (RECORD_WORDS - 2) / 2;

/// A work item's panic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The code that panicked.
    pub position: Position,
    /// Rust's message.
    pub message: String,
    /// The work item's id, with one entry for each axis of the grid.
    pub id: Vec<usize>,
}

/// What work items printed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// The text of each entry, in the order of arrival.
    pub entries: Vec<String>,
    /// Whether entries were lost because the buffer was full.
    pub overflowed: bool,
}

/// The panic in the record of a finished launch of `kernel`. `None` if it is clear or inherited.
pub fn decode_fault(kernel: &Kernel, record: &[u32]) -> Option<Fault> {
    let (report, scalars, _) = entry(kernel, record)?;
    let (id, arguments) = scalars.split_at_checked(kernel.dimensions)?;
    let report = &kernel.reports[Handle::at(report)];
    let message = if record[1] as usize > RECORD_SCALARS {
        "(the message has too many values to send from a device)".into()
    } else {
        (report.text)(arguments)
    };
    Some(Fault {
        position: report.position,
        message,
        id: id.iter().map(|&coordinate| coordinate as usize).collect(),
    })
}

/// How many words of a print buffer with this header are in use, the header included.
pub fn print_words_in_use(header: [u32; PRINT_HEADER_WORDS]) -> usize {
    (PRINT_HEADER_WORDS + header[0] as usize).min(PRINT_WORDS)
}

/// The output in the words in use of a print buffer that `kernel` wrote.
pub fn decode_output(kernel: &Kernel, words: &[u32]) -> Output {
    let mut output = Output {
        entries: Vec::new(),
        overflowed: words.get(1).is_some_and(|&flag| flag != 0),
    };
    let mut rest = words.get(PRINT_HEADER_WORDS..).unwrap_or_default();
    while let Some((report, arguments, after)) = entry(kernel, rest) {
        let text = &kernel.reports[Handle::at(report)].text;
        output.entries.push(text(&arguments));
        rest = after;
    }
    output
}

/// The report and scalars at the start of `words`, and the words after them.
fn entry<'a>(kernel: &Kernel, words: &'a [u32]) -> Option<(usize, Vec<u64>, &'a [u32])> {
    let ([state, count], rest) = words.split_first_chunk()?;
    let report = (*state as usize).checked_sub(1)?;
    if report >= kernel.reports.len() {
        return None;
    }
    let (scalars, rest) = rest.split_at(rest.len().min(2 * *count as usize));
    let scalars = scalars.chunks_exact(2);
    let scalars = scalars.map(|pair| u64::from(pair[0]) | u64::from(pair[1]) << 32);
    Some((report, scalars.collect(), rest))
}
