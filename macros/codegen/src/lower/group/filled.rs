//! Finds local memory that a group always fills before it reads it, which need not be cleared.
//!
//! We run each work item of a group with nothing known but its local id. An element is safe to read
//! if the item itself has written it on every path, or if some item has on every path to the first
//! barrier, not counting those above all writes. Checks are ignored, since after a failed one no item
//! gets past that barrier.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::ir::{
    Expr, ExprId, Handle, Kernel, Label, Memory, Stmt, StmtKind, UnaryOp, Variable, walk,
};

/// The work that may go into one memory. Past it, the memory is cleared.
const FUEL: usize = 1 << 20;
/// The trips of a loop that are followed one by one.
const MOST_TRIPS: i128 = 64;

/// Whether no work item can read one of the `len` elements of `memory` before its group wrote it.
pub fn is_filled_first(kernel: &Kernel, memory: Handle<Memory>, len: usize) -> bool {
    let Some(group) = kernel.grouping.size else {
        return false;
    };
    let (mut skipped, mut is_written) = (HashMap::new(), false);
    walk(&kernel.body, &mut |stmt| {
        is_written |= matches!(stmt.kind, StmtKind::Store { memory: to, .. } if to == memory);
        let assigned = match stmt.kind {
            StmtKind::Barrier if !is_written => Some(Vec::new()),
            _ if stmt.kind.is_loop() => assigned_aside(stmt, memory),
            _ => None,
        };
        skipped.extend(assigned.map(|variables| (stmt as _, variables)));
    });
    let mut run = Run {
        kernel,
        memory,
        skipped: &skipped,
        item: [0; 3],
        values: vec![None; kernel.values.len()],
        jumps: HashMap::new(),
        at_barriers: HashMap::new(),
        filled: None,
        fuel: FUEL,
    };
    run.prove(group, len).is_ok()
}

/// The variables that `stmt` assigns, unless it touches `memory`, has a barrier or jumps out.
fn assigned_aside(stmt: &Stmt, memory: Handle<Memory>) -> Option<Vec<Handle<Variable>>> {
    let (mut assigned, mut labels, mut matters) = (Vec::new(), HashSet::new(), false);
    walk(std::slice::from_ref(stmt), &mut |stmt| match stmt.kind {
        StmtKind::Assign { variable, .. } => assigned.push(variable),
        StmtKind::Scope { label, .. }
        | StmtKind::Loop { label, .. }
        | StmtKind::For { label, .. } => {
            labels.insert(label);
        }
        StmtKind::Break(label) | StmtKind::Continue(label) => matters |= !labels.contains(&label),
        StmtKind::Barrier => matters = true,
        ref other => matters |= other.access().is_some_and(|it| it.0 == memory),
    });
    (!matters).then_some(assigned)
}

/// A read may find what the group did not write, or the fuel is spent.
struct Doubt;

/// What holds on every path to some point.
#[derive(Clone, Default)]
struct Path {
    variables: BTreeMap<Handle<Variable>, i128>,
    written: BTreeSet<i128>,
}

/// `None` where no path leads.
type Reach = Option<Path>;

fn meet(a: Reach, b: Reach) -> Reach {
    match (a, b) {
        (Some(mut a), Some(b)) => {
            (a.variables).retain(|variable, number| b.variables.get(variable) == Some(number));
            a.written.retain(|index| b.written.contains(index));
            Some(a)
        }
        (a, b) => a.or(b),
    }
}

struct Run<'a> {
    kernel: &'a Kernel,
    memory: Handle<Memory>,
    /// The statements that need not be run, and the variables that are unknown after each.
    skipped: &'a HashMap<*const Stmt, Vec<Handle<Variable>>>,
    item: [usize; 3],
    values: Vec<Option<i128>>,
    /// The paths that have jumped to a label, and whether with `Continue`.
    jumps: HashMap<(Handle<Label>, bool), Path>,
    /// The paths of this item to each barrier that can be the first.
    at_barriers: HashMap<*const Stmt, Path>,
    /// What the group has written by its first barrier. Until that is known, paths end there.
    filled: Option<BTreeSet<i128>>,
    fuel: usize,
}

impl Run<'_> {
    fn prove(&mut self, [width, height, depth]: [usize; 3], len: usize) -> Result<(), Doubt> {
        let rows = (0..depth).flat_map(|z| (0..height).map(move |y| [y, z]));
        let items = rows.flat_map(|[y, z]| (0..width).map(move |x| [x, y, z]));
        self.spend(width.saturating_mul(height).saturating_mul(depth))?;
        let mut by_barrier: HashMap<_, BTreeSet<_>> = HashMap::new();
        for item in items.clone() {
            self.run(item)?;
            for (barrier, path) in self.at_barriers.drain() {
                by_barrier.entry(barrier).or_default().extend(path.written);
            }
        }
        let Some(filled) = by_barrier.into_values().reduce(|a, b| &a & &b) else {
            return Ok(());
        };
        if filled.range(0..len as i128).count() == len {
            return Ok(());
        }
        // Gaps, such as padding, do no harm if nothing reads them.
        self.filled = Some(filled);
        { items }.try_for_each(|item| self.run(item))
    }

    fn run(&mut self, item: [usize; 3]) -> Result<(), Doubt> {
        self.item = item;
        self.block(&self.kernel.body, Some(Path::default()))
            .map(drop)
    }

    fn spend(&mut self, fuel: usize) -> Result<(), Doubt> {
        self.fuel = self.fuel.checked_sub(fuel).ok_or(Doubt)?;
        Ok(())
    }

    fn fork(&mut self, path: &Path) -> Result<Reach, Doubt> {
        self.spend((path.variables.len() + path.written.len()) / 8)?;
        Ok(Some(path.clone()))
    }

    fn number(&self, id: ExprId) -> Option<i128> {
        self.kernel.exprs.number(id, &|leaf| match *leaf {
            Expr::Value(value) => self.values[value.index()],
            Expr::Unary(UnaryOp::LocalId(axis), _) => Some(self.item[usize::from(axis)] as i128),
            _ => None,
        })
    }

    fn block(&mut self, block: &[Stmt], mut reach: Reach) -> Result<Reach, Doubt> {
        for stmt in block {
            let Some(path) = reach else { break };
            self.spend(1)?;
            reach = self.stmt(stmt, path)?;
        }
        Ok(reach)
    }

    fn stmt(&mut self, stmt: &Stmt, mut path: Path) -> Result<Reach, Doubt> {
        for value in stmt.kind.defines() {
            self.values[value.index()] = None;
        }
        if let Some(assigned) = self.skipped.get(&(stmt as _)) {
            self.spend(assigned.len() / 8)?;
            for variable in assigned {
                path.variables.remove(variable);
            }
            return Ok(Some(path));
        }
        match stmt.kind {
            StmtKind::Read { value, variable } => {
                self.values[value.index()] = path.variables.get(&variable).copied();
            }
            StmtKind::Assign { variable, expr } => {
                match self.number(expr) {
                    Some(number) => path.variables.insert(variable, number),
                    None => path.variables.remove(&variable),
                };
            }
            StmtKind::Store { memory, index, .. } if memory == self.memory => {
                path.written.extend(self.number(index));
            }
            StmtKind::Barrier if self.filled.is_none() => {
                let all = meet(self.at_barriers.remove(&(stmt as _)), Some(path));
                self.at_barriers.extend(all.map(|all| (stmt as _, all)));
                return Ok(None);
            }
            StmtKind::Break(label) | StmtKind::Continue(label) => {
                let target = (label, matches!(stmt.kind, StmtKind::Continue(_)));
                let all = meet(self.jumps.remove(&target), Some(path));
                self.jumps.extend(all.map(|all| (target, all)));
                return Ok(None);
            }
            StmtKind::If {
                condition,
                ref yes,
                ref no,
            } => {
                let (first, second) = match self.number(condition) {
                    Some(0) => (None, Some(path)),
                    Some(_) => (Some(path), None),
                    None => (self.fork(&path)?, Some(path)),
                };
                return Ok(meet(self.block(yes, first)?, self.block(no, second)?));
            }
            StmtKind::Scope { label, ref body }
            | StmtKind::Loop { label, ref body }
            | StmtKind::For {
                label, ref body, ..
            } => {
                let end = match stmt.kind.is_loop() {
                    true => self.repeat(&stmt.kind, label, body, path)?,
                    false => self.block(body, Some(path))?,
                };
                return Ok(meet(end, self.jumps.remove(&(label, false))));
            }
            ref other => {
                if let Some((_, index)) = other.access().filter(|it| it.0 == self.memory) {
                    let index = self.number(index).ok_or(Doubt)?;
                    let is_filled = self.filled.as_ref().is_some_and(|it| it.contains(&index));
                    if !is_filled && !path.written.contains(&index) {
                        return Err(Doubt);
                    }
                }
            }
        }
        Ok(Some(path))
    }

    /// The paths that end a loop without a `Break`.
    fn repeat(
        &mut self,
        kind: &StmtKind,
        label: Handle<Label>,
        body: &[Stmt],
        mut path: Path,
    ) -> Result<Reach, Doubt> {
        if let StmtKind::For {
            counter,
            start,
            end,
            ..
        } = *kind
            && let (Some(start), Some(end)) = (self.number(start), self.number(end))
            && end - start <= MOST_TRIPS
        {
            let mut reach = Some(path);
            for trip in start..end {
                self.values[counter.index()] = Some(trip);
                reach = meet(self.block(body, reach)?, self.jumps.remove(&(label, true)));
            }
            return Ok(reach);
        }
        // One trip stands for all if it knows nothing that a trip can change.
        let mut size = 0;
        walk(body, &mut |stmt| {
            size += 1;
            if let StmtKind::Assign { variable, .. } = stmt.kind {
                path.variables.remove(&variable);
            }
        });
        self.spend(size / 8)?;
        let entry = self.fork(&path)?;
        self.block(body, entry)?;
        self.jumps.remove(&(label, true));
        Ok(matches!(kind, StmtKind::For { .. }).then_some(path))
    }
}
