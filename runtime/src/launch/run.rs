//! From a checked launch to a command on the queue.

use typecl_codegen::compile::{Launch, Plan};

use super::built::Built;
use super::{Argument, Compiled, sizes};
use crate::buffer::Turn;
use crate::fault::{Needs, Outcome};
use crate::sys::{Event, Queue};
use crate::tuning::{self, Mode, Tuner};
use crate::{Device, Error, Result};

/// A plan whose variant is built, and whose group suits that.
pub(crate) struct Ready {
    pub plan: Plan,
    pub built: &'static Built,
    /// As [`sizes::global`] gives it.
    pub global: Result<[usize; 3], usize>,
}

/// What became of a command.
enum Queued {
    /// It has an event if it was timed.
    Yes(Option<Event>),
    /// It would only have computed from garbage, or it was split.
    Otherwise,
    /// Nothing has happened, so another variant may still run.
    Refused(Error),
}

/// What a launch ran, if the same launch would always run that.
pub(super) struct Decision {
    ready: Ready,
    tuner: Option<&'static Tuner>,
    /// Whether the ledger need not know of it while its buffers are sound.
    is_direct: bool,
    axes: usize,
}

/// Queues a launch like an earlier one, unless the driver refuses.
#[inline]
pub(super) fn repeat(
    compiled: &'static Compiled,
    device: &Device,
    launch: &Launch<'_>,
    arguments: &mut [Argument<'_>],
    decision: &Decision,
) -> Result<bool> {
    let Ready {
        plan,
        built,
        global,
    } = &decision.ready;
    built.check_local_memory(compiled.name(), device, launch)?;
    let mut buffers = arguments.iter().filter_map(Argument::storage);
    if let Ok(global) = global
        && decision.is_direct
        && buffers.all(|it| it.outcome.as_deref().is_none_or(Outcome::is_sound))
    {
        let session = device.session()?;
        let sizes = [&global[..decision.axes], &plan.group[..decision.axes]];
        session.make_room()?;
        let _turn = Turn::begin(session, arguments.iter().filter_map(Argument::access))?;
        let slots = session.ledger.unlisted();
        let Ok(event) = built.enqueue(&session.queue, launch, arguments, slots, sizes) else {
            return Ok(false);
        };
        if event.is_some() {
            session.note_launch(compiled.name(), event);
        }
    } else {
        match enqueue(compiled, device, launch, arguments, &decision.ready, false)? {
            Queued::Yes(_) => {}
            other => return Ok(matches!(other, Queued::Otherwise)),
        }
    }
    tuning::note_launch(compiled, device, launch, plan, decision.tuner);
    Ok(true)
}

pub(super) fn run(
    compiled: &'static Compiled,
    device: &Device,
    mode: Mode,
    launch: &Launch<'_>,
    arguments: &mut [Argument<'_>],
) -> Result<Option<Decision>> {
    tuning::guard_exit();
    let (forced, is_tuned) = match mode {
        Mode::On => (None, !device.is_simulated()),
        Mode::Eager => (None, true),
        Mode::Off => (None, false),
        Mode::Force(tactic) => (Some(tactic), false),
    };
    let first = compiled.plan(device, launch, forced)?;
    if let Some(race) = first.races.then(|| compiled.program.race(launch)).flatten() {
        return Err(Error::Race {
            race: Box::new(race),
            kernel: compiled.name(),
        });
    }
    let tuner = is_tuned.then(|| compiled.classes.tuner(compiled, device, launch, &first));
    let tuner = tuner.flatten();
    let mut choice = tuner.and_then(|it| it.choose(launch, &first, mode == Mode::Eager));
    loop {
        let is_timed = choice.as_ref().is_some_and(|it| it.is_timed);
        let tuned = choice.as_mut().and_then(|it| it.ready.take());
        let is_first = tuned.is_none();
        let ready = tuned.map_or_else(|| compiled.prepare(device, launch, first), Ok)?;
        let queued = enqueue(compiled, device, launch, arguments, &ready, is_timed)?;
        match (queued, tuner.zip(choice.take())) {
            (Queued::Otherwise, _) => return Ok(None),
            (Queued::Refused(_), Some((tuner, choice))) if !is_first => tuner.reject(choice.tactic),
            (Queued::Refused(error), _) => return Err(error),
            (Queued::Yes(event), chosen) => {
                let tactic = chosen.as_ref().map_or(first.tactic, |it| it.1.tactic);
                let is_final = !first.races && tuner.is_none_or(|it| it.settled() == Some(tactic));
                if let Some((tuner, choice)) = chosen.filter(|_| is_timed) {
                    tuner.note_timed(choice.tactic, launch, event);
                }
                tuning::note_launch(compiled, device, launch, &ready.plan, tuner);
                return Ok(is_final.then(|| Decision {
                    is_direct: !(ready.plan.can_fault || ready.built.gated || ready.built.prints),
                    axes: compiled.program.kernel().dimensions,
                    ready,
                    tuner,
                }));
            }
        }
    }
}

#[inline(never)]
fn enqueue(
    compiled: &'static Compiled,
    device: &Device,
    launch: &Launch<'_>,
    arguments: &mut [Argument<'_>],
    Ready {
        plan,
        built,
        global,
    }: &Ready,
    is_timed: bool,
) -> Result<Queued> {
    let (name, kernel) = (compiled.name(), compiled.program.kernel());
    let mut queued = Queued::Otherwise;
    // An output counts too: the launch may read it, or leave part of it as it is.
    let buffers = arguments.iter().filter_map(Argument::storage);
    let upstream = buffers.filter_map(|storage| storage.outcome.as_ref());
    let outcome = match (Outcome::inherited(upstream.clone())?, global) {
        (Some(faulty), _) => Some(faulty.clone()),
        (None, &Err(axis)) => {
            for half in sizes::halves(launch, plan, axis) {
                run(compiled, device, Mode::current()?, &half, arguments)?;
                // A grid that is far too large must end at its first panic, and not hundreds of parts later.
                if half.extents.iter().product::<usize>() >= 1 << 30 {
                    let storages = arguments.iter().filter_map(Argument::storage);
                    (storages.flat_map(|it| &it.outcome)).try_for_each(|it| it.resolve())?;
                }
            }
            return Ok(queued);
        }
        (None, Ok(global)) => {
            let needs = Needs {
                kernel,
                device: device.key(),
                can_fault: plan.can_fault,
                gated: built.gated,
                prints: built.prints,
            };
            let session = device.session()?;
            let sizes = [global, &plan.group].map(|size| &size[..kernel.dimensions]);
            session.make_room()?;
            let _turn = Turn::begin(session, arguments.iter().filter_map(Argument::access))?;
            let entered = session.enter(needs, upstream, |slots| {
                let command = |queue: &Queue| built.enqueue(queue, launch, arguments, slots, sizes);
                let event = match is_timed {
                    true => session.stopwatch.time(&session.queue, command),
                    false => command(&session.queue),
                };
                let event = event.inspect_err(|error| {
                    queued =
                        Queued::Refused(built.explain(error.clone(), name, device, &plan.group));
                })?;
                session.note_launch(name, event.clone());
                queued = Queued::Yes(event);
                Ok(())
            });
            if let Queued::Refused(_) = queued {
                return Ok(queued);
            }
            entered?
        }
    };
    for storage in arguments.iter_mut().filter_map(Argument::output) {
        storage.outcome.clone_from(&outcome);
    }
    Ok(queued)
}
