//! Who chooses a launch's tactic.

use std::cell::Cell;
use std::sync::LazyLock;

use super::Tactic;
use crate::{Error, Result};

const VARIABLE: &str = "TYPECL_TUNING";

/// How launches get their [`Tactic`]. It changes their speed, and never their results.
///
/// `TYPECL_TUNING` sets it for a process: `on`, `eager`, `off`, or a tactic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Kernels that have run long enough are tuned in the background. No launch waits for that.
    #[default]
    On,
    /// Every kernel is tuned, and its launches wait for the builds and timings, so that it settles
    /// in the fewest launches. It suits a warm-up.
    Eager,
    /// The cost model's choice, whatever the tuner has found.
    Off,
    /// As much of this tactic as applies to the kernel.
    Force(Tactic),
}

thread_local! {
    static SCOPED: Cell<Option<Mode>> = const { Cell::new(None) };
}

impl Mode {
    /// Runs `work`, whose launches on this thread have this mode.
    pub fn scope<R>(self, work: impl FnOnce() -> R) -> R {
        struct Restore(Option<Mode>);
        impl Drop for Restore {
            fn drop(&mut self) {
                SCOPED.set(self.0);
            }
        }
        let _restore = Restore(SCOPED.replace(Some(self)));
        work()
    }

    /// What this thread has in place of the process's.
    #[inline]
    pub(crate) fn scoped() -> Option<Self> {
        SCOPED.get()
    }

    pub(crate) fn current() -> Result<Self> {
        static PROCESS: LazyLock<Result<Mode>> = LazyLock::new(Mode::from_environment);
        SCOPED.get().map_or_else(|| PROCESS.clone(), Ok)
    }

    fn from_environment() -> Result<Self> {
        let value = std::env::var_os(VARIABLE).unwrap_or_default();
        let value = value.to_string_lossy();
        Ok(match &*value.trim().to_ascii_lowercase() {
            "" | "on" => Self::On,
            "eager" => Self::Eager,
            "off" => Self::Off,
            tactic => Self::Force(tactic.parse().map_err(|_| Error::Setting {
                name: VARIABLE,
                value: value.into(),
                expected: "`on`, `eager`, `off`, or a tactic such as `lanes=4x2/group=32x8`",
            })?),
        })
    }
}
