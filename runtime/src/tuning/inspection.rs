//! What a launch ran.

use std::cell::RefCell;
use std::fmt;
use std::time::Duration;

use typecl_codegen::compile::{Launch, Plan};

use super::{Tactic, Tuner};
use crate::error::Position;
use crate::launch::{Compiled, OwnedLaunch, on_large_stack};
use crate::{Device, Result};

thread_local! {
    static SEEN: RefCell<Option<Vec<Inspection>>> = const { RefCell::new(None) };
}

/// Runs `work`, and describes each launch that it queues on this thread.
///
/// An empty grid has no entry, and one that is split into several commands has one for each.
///
/// ```
/// # use typecl::prelude::*;
/// #[kernel]
/// fn gather(id: Id<1>, from: &[f32], indices: &[u32], to: &mut [f32]) {
///     to[id.x()] = from[indices[id.x()] as usize];
/// }
///
/// let device = Device::best()?;
/// let (from, indices, mut to) = (device.zeros(9)?, device.zeros(4)?, device.zeros(4)?);
/// let launches = typecl::tuning::inspect(|| gather::launch(&device, 4, &from, &indices, &mut to))?;
/// println!("{}", launches[0].source()?);
/// assert_eq!(launches[0].checks()?.len(), 1); // only that of `from` stays
/// # Ok::<(), typecl::Error>(())
/// ```
///
/// # Errors
///
/// That of `work`.
pub fn inspect<E>(work: impl FnOnce() -> Result<(), E>) -> Result<Vec<Inspection>, E> {
    /// An enclosing call sees these launches too.
    struct Restore(Option<Vec<Inspection>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            let inner = SEEN.take().into_iter().flatten();
            let outer = self.0.take();
            SEEN.set(outer.map(|outer| outer.into_iter().chain(inner).collect()));
        }
    }
    let _restore = Restore(SEEN.replace(Some(Vec::new())));
    work().map(|()| SEEN.with_borrow(Clone::clone).unwrap_or_default())
}

#[inline]
pub(crate) fn note_launch(
    compiled: &'static Compiled,
    device: &Device,
    launch: &Launch<'_>,
    plan: &Plan,
    tuner: Option<&'static Tuner>,
) {
    let _ = SEEN.try_with(|seen| {
        if let Some(seen) = &mut *seen.borrow_mut() {
            seen.push(Inspection {
                compiled,
                device: device.clone(),
                launch: OwnedLaunch::new(launch),
                tuner,
                plan: *plan,
            });
        }
    });
}

/// One launch that [`inspect`] saw.
#[derive(Clone)]
pub struct Inspection {
    compiled: &'static Compiled,
    device: Device,
    launch: OwnedLaunch,
    tuner: Option<&'static Tuner>,
    plan: Plan,
}

impl Inspection {
    /// The name of its kernel.
    pub fn kernel(&self) -> &'static str {
        self.compiled.name()
    }

    /// The tactic that it had, without what did not apply.
    pub fn tactic(&self) -> Tactic {
        self.plan.tactic
    }

    /// The size of its work groups.
    pub fn group(&self) -> &[usize] {
        &self.plan.group[..self.compiled.program.kernel().dimensions]
    }

    /// The OpenCL C that ran.
    ///
    /// # Errors
    ///
    /// If the compiler's thread cannot start.
    pub fn source(&self) -> Result<String> {
        let (compiled, key) = (self.compiled, self.plan.variant);
        Ok(on_large_stack(|| compiled.variant(&self.device, key))??.source)
    }

    /// Where the checks are that it made on the device. The others could not fail.
    ///
    /// # Errors
    ///
    /// If the compiler's thread cannot start.
    pub fn checks(&self) -> Result<Vec<Position>> {
        on_large_stack(|| self.compiled.program.checks(self.plan.variant))
    }

    /// The time that this process has so far spent on turning the kernel into OpenCL C, for all its
    /// launches. The driver's builds do not count.
    pub fn translation_time(&self) -> Duration {
        self.compiled.translation_time()
    }

    /// Whether the tuner has by now no more to try for such launches, or is off.
    pub fn is_settled(&self) -> bool {
        self.tuner.is_none_or(|it| it.settled().is_some())
    }

    /// The tactics that the tuner has timed so far, the cost model's first, each with the device's
    /// time for a launch of this size. One that the driver refused has [`Duration::MAX`].
    pub fn trials(&self) -> Vec<(Tactic, Duration)> {
        (self.tuner).map_or_else(Vec::new, |it| it.times(&self.launch.get()))
    }

    /// The tactics that might be fastest for such a launch. The tuner tries some of them.
    ///
    /// # Errors
    ///
    /// If the compiler's thread cannot start.
    pub fn tactics(&self) -> Result<Vec<Tactic>> {
        let program = &self.compiled.program;
        on_large_stack(|| program.all_tactics(self.device.target(), &self.launch.get()))
    }

    /// Builds what the same launch would run if each of `tactics` were forced, on all cores.
    /// Gives each without what does not apply, or else the error that the launch would have.
    pub fn build(&self, tactics: &[Tactic]) -> Vec<Result<Tactic>> {
        (self.compiled).build_all(&self.device, &self.launch.get(), tactics)
    }
}

impl fmt::Debug for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspection")
            .field("kernel", &self.kernel())
            .field("tactic", &self.tactic())
            .field("group", &self.group())
            .finish_non_exhaustive()
    }
}
