//! What a thread's last launches ran. Most programs repeat a few, which then need no plan and no
//! lock but the kernel's.

use std::any::TypeId;

use typecl_codegen::compile::Launch;

use super::Compiled;
use super::run::Decision;
use crate::Device;
use crate::tuning::Mode;

const CAPACITY: usize = 32;

#[derive(Default)]
pub(super) struct Recent {
    /// Apart from the entries, so that a search touches little memory.
    kernels: Vec<TypeId>,
    entries: Vec<Entry>,
    /// The entry to replace next.
    oldest: usize,
}

struct Entry {
    compiled: &'static Compiled,
    device: usize,
    mode: Mode,
    /// Without its inputs.
    launch: Launch<'static>,
    /// Those that its plan depends on.
    inputs: Vec<u64>,
    decision: Decision,
}

fn telling<'a>(compiled: &'a Compiled, launch: &'a Launch<'_>) -> impl Iterator<Item = u64> {
    let places = compiled.program.telling_inputs();
    places.iter().map(|&at| launch.inputs[at])
}

impl Recent {
    #[inline]
    fn of(&self, kernel: TypeId) -> impl Iterator<Item = &Entry> {
        let all = self.kernels.iter().zip(&self.entries);
        all.filter_map(move |(id, entry)| (*id == kernel).then_some(entry))
    }

    #[inline]
    pub fn compiled(&self, kernel: TypeId) -> Option<&'static Compiled> {
        self.of(kernel).next().map(|entry| entry.compiled)
    }

    #[inline]
    pub fn decision(
        &self,
        kernel: TypeId,
        device: &Device,
        mode: Mode,
        launch: &Launch<'_>,
    ) -> Option<&Decision> {
        let is_same = |entry: &&Entry| {
            let Launch {
                inputs: _,
                offset,
                extents,
                group,
                starts,
            } = &entry.launch;
            (extents, offset, group, starts)
                == (
                    &launch.extents,
                    &launch.offset,
                    &launch.group,
                    &launch.starts,
                )
                && (entry.device, &entry.mode) == (device.key(), &mode)
                && telling(entry.compiled, launch).eq(entry.inputs.iter().copied())
        };
        self.of(kernel).find(is_same).map(|entry| &entry.decision)
    }

    pub fn add(
        &mut self,
        (kernel, compiled): (TypeId, &'static Compiled),
        device: &Device,
        mode: Mode,
        launch: &Launch<'_>,
        decision: Decision,
    ) {
        let is_full = self.entries.len() == CAPACITY;
        let mut inputs = match is_full {
            true => std::mem::take(&mut self.entries[self.oldest].inputs),
            false => Vec::new(),
        };
        inputs.clear();
        inputs.extend(telling(compiled, launch));
        let entry = Entry {
            compiled,
            device: device.key(),
            mode,
            launch: Launch {
                inputs: &[],
                ..*launch
            },
            inputs,
            decision,
        };
        if is_full {
            (self.kernels[self.oldest], self.entries[self.oldest]) = (kernel, entry);
            self.oldest = (self.oldest + 1) % CAPACITY;
        } else {
            self.kernels.push(kernel);
            self.entries.push(entry);
        }
    }
}
