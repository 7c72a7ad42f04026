//! What a thread's last launches ran. Most programs repeat a few, which then need no plan and no
//! lock but the kernel's.

use std::any::TypeId;
use std::mem::take;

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

pub(super) struct Entry {
    device: usize,
    mode: Option<Mode>,
    /// As its caller gave it, and without inputs.
    pub asked: Launch<'static>,
    /// How many inputs its arguments gave.
    inputs: usize,
    /// The place and the bits of each of those that its plan depends on.
    telling: Vec<(usize, u64)>,
    pub compiled: &'static Compiled,
    pub group: Option<[usize; 3]>,
    /// The inputs that follow from the grid.
    pub geometry: Vec<u64>,
    pub decision: Decision,
}

/// Word by word, since a wide load waits for the narrow stores that made its bytes.
#[inline]
fn are_equal(a: &[usize; 3], b: &[usize; 3]) -> bool {
    a[0] == b[0] && a[1] == b[1] && a[2] == b[2]
}

impl Recent {
    #[inline]
    fn of(&self, kernel: TypeId) -> impl Iterator<Item = &Entry> {
        let all = self.kernels.iter().zip(&self.entries);
        all.filter_map(move |(id, entry)| (*id == kernel).then_some(entry))
    }

    pub fn compiled(&self, kernel: TypeId) -> Option<&'static Compiled> {
        self.of(kernel).next().map(|entry| entry.compiled)
    }

    /// A launch whose checks and plan hold for this one, whose arguments give `starts` and `inputs`.
    #[inline]
    pub fn find(
        &self,
        kernel: TypeId,
        device: &Device,
        asked: &Launch<'_>,
        starts: usize,
        inputs: &[u64],
    ) -> Option<&Entry> {
        self.of(kernel).find(|entry| {
            let Launch {
                inputs: _,
                offset,
                extents,
                group,
                starts: _,
            } = &entry.asked;
            are_equal(extents, &asked.extents)
                && are_equal(offset, &asked.offset)
                && (*group, entry.asked.starts) == (asked.group, starts)
                && (entry.device, entry.inputs) == (device.key(), inputs.len())
                && entry.telling.iter().all(|&(at, bits)| inputs[at] == bits)
                && entry.mode == Mode::scoped()
        })
    }

    /// `launch` is what became of `asked`.
    pub fn add(
        &mut self,
        (kernel, compiled): (TypeId, &'static Compiled),
        device: &Device,
        asked: &Launch<'static>,
        launch: &Launch<'_>,
        decision: Decision,
    ) {
        let is_full = self.entries.len() == CAPACITY;
        let (mut telling, mut geometry) = match self.entries.get_mut(self.oldest) {
            Some(old) if is_full => (take(&mut old.telling), take(&mut old.geometry)),
            _ => Default::default(),
        };
        let inputs = launch.inputs.len() - compiled.program.kernel().grouping.geometry.len();
        let places = (compiled.program.telling_inputs().iter()).filter(|&&at| at < inputs);
        telling.clear();
        telling.extend(places.map(|&at| (at, launch.inputs[at])));
        launch.inputs[inputs..].clone_into(&mut geometry);
        let entry = Entry {
            device: device.key(),
            mode: Mode::scoped(),
            asked: *asked,
            inputs,
            telling,
            compiled,
            group: launch.group,
            geometry,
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
