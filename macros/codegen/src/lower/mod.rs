//! Turns syntax trees and facts into the IR.
//!
//! Lowering interprets the tree with symbolic values: an expression yields a typed bundle of IR
//! expressions, and emits the statements that they need. Types follow from those of the operands,
//! so facts are needed only where a type first appears. Every call is inlined.
//!
//! rustc has already checked the program, so a value of the wrong shape is a bug of ours. It is
//! reported as an error all the same.

mod adaptor;
mod call;
mod cell;
mod coerce;
mod constant;
mod definition;
mod expr;
mod flow;
mod frame;
mod group;
mod image;
mod indexed;
mod intrinsic;
mod iterate;
mod join;
mod kernel;
mod nested;
mod operator;
mod pattern;
mod place;
mod points_to;
mod report;
mod value;
mod window;

use std::any::TypeId;
use std::collections::HashMap;
use std::rc::Rc;

pub use definition::{Callee, Definition, Fact, Options};
pub use image::outside_image;
pub use intrinsic::out_of_shape;
pub use kernel::lower;

use self::cell::Cells;
use self::flow::Exit;
use self::frame::{Closure, Frame, Instance};
use crate::Error;
use crate::ir::{self, Block, Handle, Label, Position};

/// How many statements and expressions a kernel may have once every call is inlined.
const MAX_SIZE: usize = 2_000_000;
/// How deep calls may nest.
const MAX_CALL_DEPTH: usize = 256;

/// Why an expression has no value.
enum Stop {
    /// Control never gets past it.
    Diverged,
    Error(Error),
}

type Flow<T> = Result<T, Stop>;

#[derive(Default)]
struct Lowerer {
    kernel: ir::Kernel,
    options: Options,
    /// The statements of the innermost block so far.
    block: Block,
    position: Position,
    /// How many expressions of the tree have been visited.
    work: usize,
    /// The statements that replace the empty scopes with these labels in the end.
    holes: HashMap<Handle<Label>, Block>,
    exits: Vec<Exit>,
    cells: Cells,
    groups: group::Groups,
    instances: HashMap<TypeId, Rc<Instance>>,
    /// The functions that are being inlined, outermost first.
    calls: Vec<TypeId>,
    /// Frames are kept after their calls, since closures name them.
    frames: Vec<Frame>,
    frame: usize,
    closures: Vec<Closure>,
    texts: Vec<String>,
}

impl Lowerer {
    #[inline(never)]
    fn refuse(&self, reason: impl Into<String>) -> Stop {
        Stop::Error(Error::Untranslatable {
            position: self.position,
            reason: reason.into(),
        })
    }

    /// For what rustc's checks should have ruled out.
    #[inline(never)]
    fn expected(&self, what: &str) -> Stop {
        self.refuse(format!(
            "typecl expected {what} here, which is a bug in typecl; a type annotation may get around it"
        ))
    }

    fn count_work(&mut self) -> Flow<()> {
        self.work += 1;
        if self.work.max(self.kernel.exprs.len()) > MAX_SIZE {
            return Err(self.refuse(format!(
                "with every call inlined, the kernel has over {MAX_SIZE} operations; \
                 turn repeated calls into a loop"
            )));
        }
        Ok(())
    }
}
