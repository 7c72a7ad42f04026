//! Kernels that are written in OpenCL C: what the stubs of `#[extern_kernel]` call.

#![allow(missing_docs)]

mod argument;
mod define;
mod error;
mod load;
mod log;
mod signature;

use std::sync::{LazyLock, Mutex};

pub use argument::Argument;
pub use define::Define;
pub use error::ExternError;
pub use signature::Parameter;

use self::load::Loaded;
use crate::buffer::Turn;
use crate::fault::Outcome;
use crate::util::{lock, span};
use crate::{Device, Error, Grid, IntoGrid, Result, launch};

/// What the attribute and the signature say.
pub struct Declaration {
    pub name: &'static str,
    pub source: &'static str,
    /// Whether the source has no includes left, which could change unseen.
    pub is_whole: bool,
    pub defines: Vec<(&'static str, String)>,
    pub options: &'static str,
    pub group: Option<[usize; 3]>,
    pub parameters: Vec<Parameter>,
}

impl Declaration {
    fn error(&self, error: ExternError) -> Error {
        let (kernel, error) = (self.name, Box::new(error));
        Error::Extern { kernel, error }
    }
}

/// One `#[extern_kernel]`.
pub struct Kernel {
    declaration: LazyLock<Declaration>,
    /// With the key of each device. Setting arguments and queueing are one step under the lock.
    loaded: Mutex<Vec<(usize, Loaded)>>,
}

impl Kernel {
    pub const fn new(declare: fn() -> Declaration) -> Self {
        Self {
            declaration: LazyLock::new(declare),
            loaded: Mutex::new(Vec::new()),
        }
    }

    pub fn source(&self) -> Result<String> {
        self.declaration.text()
    }

    /// # Safety
    ///
    /// That of the stub's `launch`.
    #[allow(unsafe_code)]
    #[inline]
    pub unsafe fn launch<const N: usize>(
        &self,
        device: &Device,
        grid: impl IntoGrid<N>,
        arguments: &mut [Argument<'_>],
    ) -> Result<()> {
        let Grid {
            extents,
            offset,
            group,
        } = grid.into_grid()?;
        let sizes = Sizes {
            axes: N,
            offset: offset.xyz(0),
            extents: extents.xyz(1),
            group: group.map(|group| group.xyz(1)),
        };
        self.run(device, sizes, arguments)
    }

    fn run(&self, device: &Device, sizes: Sizes, arguments: &mut [Argument<'_>]) -> Result<()> {
        let (declaration, session) = (&*self.declaration, device.session()?);
        let items = sizes.extents.iter().product::<usize>();
        let _span = span!("launch", kernel = declaration.name, items = items);
        let memories = arguments.iter().filter_map(Argument::memory);
        let storages = memories.clone().filter_map(launch::Argument::storage);
        (storages.clone()).try_for_each(|storage| storage.expect_device(device))?;
        // The C has no checks, so it must never see what a panic left behind.
        let upstream = storages.filter_map(|storage| storage.outcome.as_ref());
        upstream.clone().try_for_each(|it| it.resolve())?;
        let faulty = Outcome::inherited(upstream)?.cloned();
        session.make_room()?;

        let mut all = lock(&self.loaded);
        let loaded = match all.iter().position(|it| it.0 == device.key()) {
            Some(index) => &mut all[index].1,
            None => &mut all.push_mut((device.key(), declaration.load(device)?)).1,
        };
        let group = sizes.group(declaration, loaded, device)?;
        let local = arguments.iter().map(Argument::local_bytes);
        let local = local.fold(loaded.local_bytes, usize::saturating_add);
        launch::check_local_memory(declaration.name, device, local)?;
        if items == 0 {
            return Ok(());
        }
        if faulty.is_none() {
            let values = arguments.iter().zip(&declaration.parameters);
            let values = values.map(|(argument, it)| argument.bind(declaration, it, loaded));
            let _turn = Turn::begin(session, memories.filter_map(launch::Argument::access))?;
            let [offset, extents] = [&sizes.offset, &sizes.extents].map(|it| &it[..sizes.axes]);
            let event = session.queue.launch_external(
                &loaded.kernel,
                values,
                [offset, extents],
                group.as_ref().map(|it| &it[..sizes.axes]),
            )?;
            session.note_launch(declaration.name, event);
        }
        for storage in arguments.iter_mut().filter_map(Argument::output) {
            storage.outcome.clone_from(&faulty);
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Sizes {
    axes: usize,
    offset: [usize; 3],
    extents: [usize; 3],
    group: Option<[usize; 3]>,
}

impl Sizes {
    /// The group that the C, the attribute or the launch states, if all agree and it suits the grid.
    fn group(
        &self,
        declaration: &Declaration,
        loaded: &Loaded,
        device: &Device,
    ) -> Result<Option<[usize; 3]>> {
        let mut stated = [loaded.group, declaration.group, self.group]
            .into_iter()
            .flatten();
        let Some(group) = stated.next() else {
            return Ok(None);
        };
        let kernel = declaration.name;
        if stated.any(|other| other != group) {
            let stated = Some(group[..self.axes].into());
            return Err(Error::WrongGroup { stated, kernel });
        } else if group.contains(&0) {
            let group = group[..self.axes].into();
            return Err(Error::EmptyGroup { group });
        }
        launch::check_group(kernel, device, group)?;
        match (0..3).find(|&axis| !self.extents[axis].is_multiple_of(group[axis])) {
            None => Ok(Some(group)),
            Some(axis) => Err(declaration.error(ExternError::PartialGroup {
                axis,
                extent: self.extents[axis],
                group: group[axis],
            })),
        }
    }
}
