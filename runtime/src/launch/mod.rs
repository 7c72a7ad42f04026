//! What generated stubs call.

mod argument;
mod built;
mod compiled;
mod recent;
mod run;
mod shared;
mod sizes;

use std::any::TypeId;
use std::cell::Cell;

pub use argument::Argument;
pub(crate) use built::check_local_memory;
pub use shared::{ArgumentFor, MutArgumentFor, Shared};
pub(crate) use sizes::check_group;
use typecl_codegen::compile::Launch;
use typecl_codegen::ir;

pub(crate) use self::compiled::{Compiled, on_large_stack};
use self::recent::Recent;
pub(crate) use self::run::Ready;
use self::run::{repeat, run};
use crate::tuning::Mode;
use crate::util::span;
use crate::{Device, Error, IntoGrid, Result};

/// One instantiation of a `#[kernel]` function.
#[derive(Clone, Copy)]
pub struct KernelHandle {
    /// Sets it apart from all others.
    pub id: TypeId,
    /// Makes its IR.
    pub lower: fn() -> Result<ir::Kernel, typecl_codegen::Error>,
}

/// A [`Launch`] that outlives its call.
#[derive(Clone)]
pub(crate) struct OwnedLaunch(Box<[u64]>, Launch<'static>);

impl OwnedLaunch {
    pub fn new(launch: &Launch<'_>) -> Self {
        let inputs = &[];
        Self(launch.inputs.into(), Launch { inputs, ..*launch })
    }

    pub fn get(&self) -> Launch<'_> {
        let inputs = &self.0;
        Launch { inputs, ..self.1 }
    }
}

/// Queues `kernel` over `grid`.
#[inline]
pub fn launch<const N: usize>(
    kernel: KernelHandle,
    device: &Device,
    grid: impl IntoGrid<N>,
    arguments: &mut [Argument<'_>],
) -> Result<()> {
    let grid = grid.into_grid()?;
    let launch = Launch {
        inputs: &[],
        offset: grid.offset.xyz(0),
        extents: grid.extents.xyz(1),
        group: grid.group.map(|group| group.xyz(1)),
        starts: 0,
    };
    with_scratch(kernel, device, &launch, arguments)
}

/// The OpenCL C of the general, fully checked variant of `kernel`.
pub fn source(kernel: KernelHandle) -> Result<String> {
    let program = &Compiled::of(kernel)?.program;
    on_large_stack(|| program.source())
}

/// What a thread keeps between launches, so that they need not allocate or plan.
#[derive(Default)]
struct Scratch {
    inputs: Vec<u64>,
    recent: Recent,
}

fn with_scratch(
    kernel: KernelHandle,
    device: &Device,
    launch: &Launch<'static>,
    arguments: &mut [Argument<'_>],
) -> Result<()> {
    thread_local! {
        static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
    }
    let mut scratch = SCRATCH
        .try_with(Cell::take)
        .ok()
        .flatten()
        .unwrap_or_default();
    let result = check_and_run(&mut scratch, kernel, device, launch, arguments);
    let _ = SCRATCH.try_with(|kept| kept.set(Some(scratch)));
    result
}

#[inline]
fn check_and_run(
    scratch: &mut Scratch,
    kernel: KernelHandle,
    device: &Device,
    launch: &Launch<'static>,
    arguments: &mut [Argument<'_>],
) -> Result<()> {
    let (Scratch { inputs, recent }, mut starts) = (&mut *scratch, 0);
    inputs.clear();
    for argument in arguments.iter() {
        argument.append_inputs(inputs);
        if let (Some(storage), Some((_, start))) = (argument.storage(), argument.memory()) {
            storage.expect_device(device)?;
            starts |= start;
        }
    }
    let Some(known) = recent.find(kernel.id, device, launch, starts, inputs) else {
        let asked = Launch { starts, ..*launch };
        return check_anew(scratch, kernel, device, &asked, arguments);
    };
    let _span = launch_span(known.compiled, launch);
    known.geometry.iter().for_each(|&input| inputs.push(input));
    let launch = Launch {
        inputs,
        group: known.group,
        ..known.asked
    };
    if !repeat(known.compiled, device, &launch, arguments, &known.decision)? {
        run(known.compiled, device, Mode::current()?, &launch, arguments)?;
    }
    Ok(())
}

/// The inputs so far are those of the arguments.
#[inline(never)]
fn check_anew(
    Scratch { inputs, recent }: &mut Scratch,
    kernel: KernelHandle,
    device: &Device,
    asked: &Launch<'static>,
    arguments: &mut [Argument<'_>],
) -> Result<()> {
    let compiled = (recent.compiled(kernel.id)).map_or_else(|| Compiled::of(kernel), Ok)?;
    let _span = launch_span(compiled, asked);
    let group = sizes::group(compiled, device, asked)?;
    if asked.extents.contains(&0) {
        return Ok(());
    }

    let (ir, size) = (compiled.program.kernel(), group.unwrap_or([1; 3]));
    let geometry = ir.grouping.geometry.iter();
    inputs.extend(geometry.map(|it| it.of(asked.offset, asked.extents, size) as u64));
    // Bounds checks trust the extents among them.
    if inputs.len() != ir.inputs.len() {
        return Err(Error::Internal {
            reason: format!("the arguments of `{}` do not match its inputs", ir.name),
        });
    }
    let launch = Launch {
        inputs,
        group,
        ..*asked
    };
    if let Some(decision) = run(compiled, device, Mode::current()?, &launch, arguments)? {
        recent.add((kernel.id, compiled), device, asked, &launch, decision);
    }
    Ok(())
}

#[inline]
fn launch_span(compiled: &Compiled, launch: &Launch<'_>) -> impl Sized + use<> {
    let items = || launch.extents.iter().product::<usize>();
    span!("launch", kernel = compiled.name(), items = items())
}
