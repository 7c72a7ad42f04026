//! Builds OpenCL C for a device, and checks a signature against it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use ocl::ffi;

use super::log::explain;
use super::{Declaration, ExternError};
use crate::cache::Cache;
use crate::sys::{self, ExternalKernel, Queue};
use crate::util::{lock, span};
use crate::{Device, Error, Result};

/// A kernel whose signature fits.
pub(super) struct Loaded {
    pub kernel: ExternalKernel,
    /// Its `reqd_work_group_size`.
    pub group: Option<[usize; 3]>,
    /// Of the local memory that it declares.
    pub local_bytes: usize,
    /// Where a part of a buffer can start, in bytes.
    pub alignment: usize,
}

/// The key of a device, a source and build options.
type ProgramKey = (usize, String, String);
/// Any kernel of a program that was built from source, once there is one.
type Program = Arc<Mutex<Option<sys::Kernel>>>;

/// The kernels of one file share a build.
fn program(key: ProgramKey) -> Program {
    static ALL: Mutex<Vec<(ProgramKey, Program)>> = Mutex::new(Vec::new());
    let mut all = lock(&ALL);
    let known = all.iter().find(|it| it.0 == key).map(|it| it.1.clone());
    known.unwrap_or_else(|| all.push_mut((key, Program::default())).1.clone())
}

impl Declaration {
    pub(super) fn load(&self, device: &Device) -> Result<Loaded> {
        let _span = span!("build", kernel = self.name);
        let kernel = self.build(device).map_err(|error| match error {
            Error::Driver {
                code: ffi::CL_INVALID_KERNEL_NAME,
                ..
            } => self.error(ExternError::Missing),
            other => other,
        })?;
        let queue = &device.session()?.queue;
        let (group, local_bytes) = queue.external_needs(&kernel)?;
        Ok(Loaded {
            kernel,
            group: Some(group).filter(|group| !group.contains(&0)),
            local_bytes,
            alignment: queue.buffer_alignment()?,
        })
    }

    fn build(&self, device: &Device) -> Result<ExternalKernel> {
        let (queue, cache, text) = (&device.session()?.queue, Cache::get()?, self.text()?);
        let options = format!("-cl-kernel-arg-info {}", self.options);
        // A binary need not describe its parameters, so one is only saved for a signature that fit.
        let signature = format!("{:?}", self.parameters);
        let parts = ["extern", &text, &options, self.name, &signature];
        let is_whole = self.is_whole && !self.options.contains("-include");
        if is_whole
            && let Some(binary) = cache.load(queue, &parts)
            && let Ok(Ok(kernel)) = queue.load(&binary, &options, self.name)
        {
            return kernel.sibling(self.name);
        }

        let program = program((device.key(), text.clone(), options.clone()));
        let program = &mut *lock(&program);
        let any = match program {
            Some(any) => any,
            None => program.insert(queue.build(&text, &options, self.name)?.map_err(|log| {
                let (log, device) = (explain(&log, &text, self.options), device.name());
                self.error(ExternError::Build { log, device })
            })?),
        };
        let kernel = any.sibling(self.name)?;
        self.check(queue, &kernel, [&text, &options])?;
        if is_whole
            && cache.is_on()
            && let Ok(binary) = queue.binary(any)
        {
            cache.store(queue, &parts, &binary);
        }
        Ok(kernel)
    }

    fn check(
        &self,
        queue: &Queue,
        kernel: &ExternalKernel,
        [text, options]: [&str; 2],
    ) -> Result<()> {
        let (rust, c) = (self.parameters.len(), kernel.arity()?);
        if rust != c {
            return Err(self.error(ExternError::Arity { rust, c }));
        }
        let mut answers = HashMap::new();
        let mut builds = |probe: &str| {
            *answers.entry(probe.to_owned()).or_insert_with(|| {
                let built = queue.build(&format!("{text}\n\n{probe}\n"), options, self.name);
                matches!(built, Ok(Ok(_)))
            })
        };
        for (index, parameter) in self.parameters.iter().enumerate() {
            let checked = parameter.check(&kernel.parameter(index)?, &mut builds);
            checked.map_err(|error| self.error(error))?;
        }
        Ok(())
    }
}
