//! The versions of a kernel for launches of which more is known than of all.

use std::sync::Arc;

use crate::ir::{Kernel, Space, walk};
use crate::passes;
use crate::passes::ranges::Doubts;

/// Each costs a build, so further launches make do with one of these.
const MOST_CASES: usize = 8;
/// The stack on which a case is made. Pages that are not touched cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// The kernel for all launches whose doubts are among these.
#[derive(Debug)]
pub struct Case {
    pub kernel: Kernel,
    pub can_fault: bool,
    pub can_fuse: bool,
    /// Whether no index into a buffer has 64 bits.
    pub has_short_indices: bool,
    doubts: Doubts,
    is_narrow: bool,
}

/// The first is the general one.
#[derive(Debug)]
pub struct Cases(Vec<Arc<Case>>);

impl Cases {
    pub fn new(general: Kernel, doubts: Doubts) -> Self {
        Self(vec![Arc::new(Case::of(general, doubts, false))])
    }

    pub fn get(&self, index: usize) -> &Arc<Case> {
        &self.0[index]
    }

    /// The index of the best case for a launch with `doubts`, which is made if there is room.
    pub fn choose(&mut self, doubts: Doubts, narrows: bool) -> usize {
        let usable = || {
            let cases = self.0.iter().enumerate();
            cases.filter(|(_, case)| case.allows_for(&doubts, narrows))
        };
        // An input that is sometimes wide is not worth a build. Wide indices make many others wide.
        let is_good = |case: &Case| {
            (&case.doubts.checks, &case.doubts.arms, case.is_narrow)
                == (&doubts.checks, &doubts.arms, narrows)
                && case.doubts.wide.len() <= doubts.wide.len() + 2
        };
        if let Some((index, _)) = usable().find(|(_, case)| is_good(case)) {
            return index;
        }
        let best = usable().min_by_key(|(_, case)| (case.doubts.checks.len(), !case.is_narrow));
        let best = best.map_or(0, |(index, _)| index);
        if self.0.len() == MOST_CASES {
            return best;
        }
        let general = &self.0[0].kernel;
        let case = on_large_stack(|| Case::special(general, doubts.clone(), narrows));
        self.0.push(Arc::new(case));
        self.0.len() - 1
    }
}

/// Runs passes, which recurse as deeply as a kernel nests.
pub fn on_large_stack<R: Send>(run: impl Fn() -> R + Sync) -> R {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        match builder
            .spawn_scoped(scope, &run)
            .map(|thread| thread.join())
        {
            Ok(result) => result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => run(),
        }
    })
}

impl Case {
    fn of(kernel: Kernel, doubts: Doubts, is_narrow: bool) -> Self {
        let mut has_short_indices = is_narrow;
        walk(&kernel.body, &mut |stmt| {
            if let Some((memory, index)) = stmt.kind.access()
                && matches!(kernel.memories[memory].space, Space::Global { .. })
            {
                has_short_indices &= kernel.exprs.ty(index).bits() < 64;
            }
        });
        Self {
            has_short_indices,
            can_fault: !doubts.checks.is_empty(),
            can_fuse: passes::can_fuse(&kernel),
            kernel,
            doubts,
            is_narrow,
        }
    }

    fn special(general: &Kernel, doubts: Doubts, narrows: bool) -> Self {
        let mut kernel = general.clone();
        passes::settle(&mut kernel, &doubts);
        if narrows {
            passes::narrow(&mut kernel, &doubts.wide);
        }
        passes::tidy(&mut kernel, true);
        passes::compact(&mut kernel);
        Self::of(kernel, doubts, narrows)
    }

    fn allows_for(&self, doubts: &Doubts, narrows: bool) -> bool {
        self.doubts.checks.includes(&doubts.checks)
            && self
                .doubts
                .arms
                .iter()
                .zip(&doubts.arms)
                .all(|(own, other)| own.includes(other))
            && (!self.is_narrow || narrows && self.doubts.wide.includes(&doubts.wide))
    }
}
