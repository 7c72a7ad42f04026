//! Plain Rust's panics, as the oracle for a device's.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

/// What Rust says of a panic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostPanic {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub message: String,
}

impl HostPanic {
    /// Whether `found` is what a device should say. Where Rust reports a line of `std`'s own, a
    /// device reports the line that called it.
    pub fn is_reported_as(&self, found: &Self) -> bool {
        match self.file.contains("library/") {
            true => found.message == self.message,
            false => found == self,
        }
    }
}

impl From<&typecl::Panic> for HostPanic {
    fn from(panic: &typecl::Panic) -> Self {
        Self {
            file: panic.file().into(),
            line: panic.line(),
            column: panic.column(),
            message: panic.message().into(),
        }
    }
}

/// Runs `body`, and returns its panic in place of printing it.
pub fn host_panic(body: impl FnOnce()) -> Option<HostPanic> {
    thread_local! {
        /// `Some` while this thread is in `body`.
        static CAUGHT: RefCell<Option<Option<HostPanic>>> = const { RefCell::new(None) };
    }
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            CAUGHT.with_borrow_mut(|caught| match caught {
                None => print(info),
                Some(caught) => {
                    let location = info.location().unwrap();
                    *caught = Some(HostPanic {
                        file: location.file().into(),
                        line: location.line(),
                        column: location.column(),
                        message: info.payload_as_str().unwrap_or_default().into(),
                    });
                }
            });
        }));
    });
    CAUGHT.set(Some(None));
    let _ = panic::catch_unwind(AssertUnwindSafe(body));
    CAUGHT.take().flatten()
}
