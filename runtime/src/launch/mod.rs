//! What generated stubs call.

mod argument;
mod built;
mod compiled;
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
pub(crate) use self::run::Ready;
use self::run::run;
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
    check_and_run(kernel, device, launch, arguments)
}

/// The OpenCL C of the general, fully checked variant of `kernel`.
pub fn source(kernel: KernelHandle) -> Result<String> {
    let program = &Compiled::of(kernel)?.program;
    on_large_stack(|| program.source())
}

fn check_and_run(
    kernel: KernelHandle,
    device: &Device,
    launch: Launch<'_>,
    arguments: &mut [Argument<'_>],
) -> Result<()> {
    thread_local! {
        /// Kept, so that a launch need not allocate.
        static INPUTS: Cell<Vec<u64>> = const { Cell::new(Vec::new()) };
    }

    let mut buffers = arguments.iter().filter_map(Argument::storage);
    buffers.try_for_each(|storage| storage.expect_device(device))?;
    let compiled = Compiled::of(kernel)?;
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

    let mut inputs = INPUTS.try_with(Cell::take).unwrap_or_default();
    inputs.clear();
    for argument in arguments.iter() {
        argument.append_inputs(&mut inputs);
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
    let result = run(
        compiled,
        device,
        &Launch {
            inputs: &inputs,
            ..launch
        },
        arguments,
    );
    let _ = INPUTS.try_with(|kept| kept.set(inputs));
    result
}
