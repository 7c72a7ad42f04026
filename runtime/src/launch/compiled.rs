//! Each kernel is lowered once, and each of its variants is built once for each device.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};
use std::thread;
use std::time::{Duration, Instant};

use typecl_codegen::compile::{Launch, Plan, Program, Tactic, Variant, VariantKey};

use super::built::Built;
use super::{KernelHandle, Ready, sizes};
use crate::tuning::Classes;
use crate::util::{lock, span};
use crate::{Device, Error, Result};

/// Our compiler and the driver's recurse as deeply as a kernel nests. Only touched pages cost.
const STACK_BYTES: usize = 256 << 20;

/// A kernel's program and what has been built of it. It stays for the life of the process.
pub(crate) struct Compiled {
    pub program: Program,
    pub classes: Classes,
    /// What our own compiler has taken so far.
    nanoseconds: AtomicU64,
    builds: Mutex<Vec<(BuildKey, &'static Slot<Built>)>>,
}

/// The key of a device, and a variant.
type BuildKey = (usize, VariantKey);

impl Compiled {
    pub fn of(kernel: KernelHandle) -> Result<&'static Self> {
        static ALL: RwLock<BTreeMap<TypeId, &Slot<Compiled>>> = RwLock::new(BTreeMap::new());
        let known = ALL
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&kernel.id)
            .copied();
        let slot = known.unwrap_or_else(|| {
            let mut all = ALL.write().unwrap_or_else(PoisonError::into_inner);
            all.entry(kernel.id).or_insert_with(Slot::leak)
        });
        slot.get_or_make(|| {
            let start = Instant::now();
            let program = Program::new((kernel.lower)()?);
            Ok(Self {
                classes: Classes::new(program.kernel()),
                program,
                nanoseconds: AtomicU64::new(start.elapsed().as_nanos() as u64),
                builds: Mutex::default(),
            })
        })
    }

    #[inline]
    pub fn name(&self) -> &str {
        &self.program.kernel().name
    }

    /// Without a tactic, the cost model chooses.
    pub fn plan(
        &self,
        device: &Device,
        launch: &Launch<'_>,
        tactic: Option<Tactic>,
    ) -> Result<Plan> {
        let plan = |program: &Program| match tactic {
            None => program.plan(device.target(), launch),
            Some(tactic) => program.plan_with(device.target(), launch, tactic),
        };
        catch_unwind(AssertUnwindSafe(|| self.timed(plan))).map_err(bug)
    }

    /// Counts `work` as translation.
    pub fn timed<R>(&self, work: impl FnOnce(&Program) -> R) -> R {
        let start = Instant::now();
        let result = work(&self.program);
        (self.nanoseconds).fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
        result
    }

    pub fn translation_time(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds.load(Ordering::Relaxed))
    }

    /// It needs a large stack.
    pub fn variant(&'static self, device: &Device, key: VariantKey) -> Result<Variant> {
        let variant = self.timed(|program| program.variant(device.target(), key));
        variant.map_err(|reason| Error::Unsupported {
            reason,
            kernel: self.name(),
            device: device.name(),
        })
    }

    /// Builds the variant of `plan` if need be, and checks that the device can run it.
    #[inline]
    pub fn prepare(
        &'static self,
        device: &Device,
        launch: &Launch<'_>,
        mut plan: Plan,
    ) -> Result<Ready> {
        let built = self.built(device, plan.variant)?;
        built.check_local_memory(self.name(), device, launch)?;
        built.fit_group(self.name(), device, launch, &mut plan)?;
        let global = sizes::global(&plan);
        Ok(Ready {
            plan,
            built,
            global,
        })
    }

    /// Prepares `launch` with each of `tactics`, on all cores, and gives what applies of each.
    pub fn build_all(
        &'static self,
        device: &Device,
        launch: &Launch<'_>,
        tactics: &[Tactic],
    ) -> Vec<Result<Tactic>> {
        let results = Vec::from_iter(tactics.iter().map(|_| OnceLock::new()));
        let next = AtomicUsize::new(0);
        let work = || {
            let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for at in places.take_while(|&at| at < tactics.len()) {
                let plan = self.plan(device, launch, Some(tactics[at]));
                let ready = plan.and_then(|plan| self.prepare(device, launch, plan));
                results[at].get_or_init(|| ready.map(|it| it.plan.tactic));
            }
        };
        let cores = match device.is_simulated() {
            true => 1,
            false => thread::available_parallelism().map_or(1, usize::from),
        };
        thread::scope(|scope| {
            for _ in 1..cores.min(tactics.len()) {
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        results
            .into_iter()
            .filter_map(OnceLock::into_inner)
            .collect()
    }

    /// Whether [`built`](Self::built) would return at once.
    pub fn is_built(&self, device: &Device, variant: VariantKey) -> bool {
        let is_it = |(key, slot): &(BuildKey, &Slot<Built>)| {
            *key == (device.key(), variant) && slot.made.get().is_some()
        };
        lock(&self.builds).iter().any(is_it)
    }

    pub fn built(&'static self, device: &Device, variant: VariantKey) -> Result<&'static Built> {
        let key = (device.key(), variant);
        let mut builds = lock(&self.builds);
        let known = builds
            .iter()
            .find(|(other, _)| *other == key)
            .map(|&(_, slot)| slot);
        let slot = known.unwrap_or_else(|| builds.push_mut((key, Slot::leak())).1);
        drop(builds);
        let _span = (slot.made.get().is_none()).then(|| span!("build", kernel = self.name()));
        slot.get_or_make(|| Built::new(self, device, variant))
    }
}

/// Something slow to make, for which only the threads that need it wait.
struct Slot<T> {
    made: OnceLock<Result<T>>,
    making: Mutex<()>,
}

impl<T: Send> Slot<T> {
    fn leak() -> &'static Self {
        Box::leak(Box::new(Self {
            made: OnceLock::new(),
            making: Mutex::new(()),
        }))
    }

    #[inline]
    fn get_or_make(&self, make: impl FnOnce() -> Result<T> + Send) -> Result<&T> {
        if let Some(made) = self.made.get() {
            return made.as_ref().map_err(Error::clone);
        }
        let _alone = lock(&self.making);
        let made = match self.made.get() {
            Some(made) => made,
            None => match on_large_stack(make)? {
                // The driver may only be short of memory for now.
                Err(error @ Error::Driver { .. }) => return Err(error),
                made => self.made.get_or_init(|| made),
            },
        };
        made.as_ref().map_err(Error::clone)
    }
}

/// Runs a compiler, whose panic becomes an error.
pub(crate) fn on_large_stack<R: Send>(run: impl FnOnce() -> R + Send) -> Result<R> {
    let mut result = None;
    run_on_large_stack(Box::new(|| result = Some(run())))?;
    Ok(result.expect("the thread came to its end"))
}

/// Not generic, since each copy of a thread's start adds to users' build time.
fn run_on_large_stack(run: Box<dyn FnOnce() + Send + '_>) -> Result<()> {
    let builder = thread::Builder::new()
        .name("typecl compiler".into())
        .stack_size(STACK_BYTES);
    thread::scope(|scope| {
        let thread = builder
            .spawn_scoped(scope, run)
            .map_err(|error| Error::Internal {
                reason: format!("its thread did not start: {error}"),
            })?;
        thread.join().map_err(bug)
    })
}

fn bug(panic: Box<dyn Any + Send>) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref().copied()).unwrap_or("a panic");
    Error::Internal {
        reason: format!("{text}. This is a bug in typecl: please report it with the kernel"),
    }
}
