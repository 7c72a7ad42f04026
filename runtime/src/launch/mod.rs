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
        starts: (arguments.iter().filter_map(Argument::memory))
            .fold(0, |all, (_, start)| all | start),
    };
    with_scratch(kernel, device, launch, arguments)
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
    launch: Launch<'_>,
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
    Scratch { inputs, recent }: &mut Scratch,
    kernel: KernelHandle,
    device: &Device,
    launch: Launch<'_>,
    arguments: &mut [Argument<'_>],
) -> Result<()> {
    let mut buffers = arguments.iter().filter_map(Argument::storage);
    buffers.try_for_each(|storage| storage.expect_device(device))?;
    let compiled = (recent.compiled(kernel.id)).map_or_else(|| Compiled::of(kernel), Ok)?;
    let _span = span!(
        "launch",
        kernel = compiled.name(),
        items = launch.extents.iter().product::<usize>()
    );
    let launch = Launch {
        group: sizes::group(compiled, device, &launch)?,
        ..launch
    };
    if launch.extents.contains(&0) {
        return Ok(());
    }

    inputs.clear();
    for argument in arguments.iter() {
        argument.append_inputs(inputs);
    }
    let (geometry, group) = (
        &compiled.program.kernel().grouping.geometry,
        launch.group.unwrap_or([1; 3]),
    );
    inputs.extend(
        geometry
            .iter()
            .map(|it| it.of(launch.offset, launch.extents, group) as u64),
    );
    // Bounds checks trust the extents among them.
    if inputs.len() != compiled.program.kernel().inputs.len() {
        return Err(Error::Internal {
            reason: format!(
                "the arguments of `{}` do not match its inputs",
                compiled.name()
            ),
        });
    }
    let (launch, mode) = (&Launch { inputs, ..launch }, Mode::current()?);
    let known = recent.decision(kernel.id, device, mode, launch);
    if let Some(decision) = known
        && repeat(compiled, device, launch, arguments, decision)?
    {
        return Ok(());
    }
    let is_new = known.is_none();
    if let Some(decision) = run(compiled, device, mode, launch, arguments)?.filter(|_| is_new) {
        recent.add((kernel.id, compiled), device, mode, launch, decision);
    }
    Ok(())
}
