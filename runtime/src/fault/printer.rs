//! What kernels print.

use std::io::Write;

use typecl_codegen::compile::reports::{self, PRINT_HEADER_WORDS, PRINT_WORDS};
use typecl_codegen::ir::Kernel;

use super::WORD;
use crate::Result;
use crate::sys::{Memory, Queue};

/// A device's print buffer, which holds the output of one launch at a time.
#[derive(Default)]
pub(super) struct Printer(Option<Memory>);

impl Printer {
    /// The buffer, which is made on first use.
    pub fn memory(&mut self, queue: &Queue) -> Result<&Memory> {
        Ok(match &mut self.0 {
            Some(memory) => memory,
            none => none.insert(queue.allocate_copy(&vec![0; PRINT_WORDS * WORD])?),
        })
    }

    /// Waits for the queue, and empties the buffer.
    pub fn take(&mut self, queue: &Queue) -> Result<Vec<u32>> {
        let memory = self.memory(queue)?;
        let mut header = [0; PRINT_HEADER_WORDS];
        queue.read(memory, 0, &mut header)?;
        let mut words = vec![0; reports::print_words_in_use(header)];
        queue.read(memory, 0, &mut words)?;
        queue.fill(memory, 0..words.len() * WORD, &[0; WORD])?;
        Ok(words)
    }
}

/// Writes what a launch of `kernel` left in the print buffer to standard output.
pub(super) fn write_out(kernel: &Kernel, words: &[u32]) {
    let output = reports::decode_output(kernel, words);
    // `print!` would panic on a closed pipe.
    let mut stdout = std::io::stdout().lock();
    let _ = stdout.write_all(output.entries.concat().as_bytes());
    let _ = stdout.flush();
    if output.overflowed {
        let _ = writeln!(
            std::io::stderr(),
            "typecl: kernel `{}` printed more than the limit of {} bytes for one launch, and the \
             rest is lost: print from fewer work items",
            kernel.name,
            PRINT_WORDS * WORD
        );
    }
}
