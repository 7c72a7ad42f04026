//! Finds races that are certain from the code and the grid.
//!
//! We run a few work items on the host, with all that they load unknown, and note the accesses that
//! they make whatever the data is. Two of those that clash are a race, so there are no false alarms.

use std::collections::HashMap;
use std::fmt;

use super::Launch;
use crate::ir::{
    Expr, ExprId, Handle, Kernel, Label, Memory, Position, Space, Stmt, StmtKind, UnaryOp, walk,
};

/// The trips of a loop that are followed.
const MOST_TRIPS: i128 = 4;
/// The statements that are followed for one work item.
const MOST_STEPS: usize = 1024;
/// The work items that are tried, on top of the neighbours of the first, the middle and the last.
const MOST_GUESSES: usize = 8;
/// Launches are planned on the user's stack.
const DEEPEST: usize = 64;

/// Two work items that touch one element, with nothing to order them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Race {
    /// The name of the buffer or of the local memory.
    pub memory: String,
    /// The id of a work item that writes, and where it does.
    pub writer: (Vec<usize>, Position),
    /// The same for the other work item.
    pub other: (Vec<usize>, Position),
    /// Whether that one writes too.
    pub both_write: bool,
}

impl fmt::Display for Race {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { memory, .. }, (writer, written), (other, touched)) =
            (self, &self.writer, &self.other);
        let (verb, advice) = match self.both_write {
            true => (
                "updates",
                "give each work item an element of its own, or combine their values with an atomic or a reduction",
            ),
            false => (
                "reads",
                "write to a second buffer, or within a group put a barrier between the two",
            ),
        };
        write!(
            f,
            "work item {writer:?} writes an element of `{memory}` at {written} that work item {other:?} {verb} at {touched}; {advice}"
        )
    }
}

#[derive(Clone, Copy)]
struct Access {
    /// The statement's address, which tells it from others.
    site: usize,
    position: Position,
    memory: Handle<Memory>,
    /// In bytes, or for a texel its coordinates side by side.
    offset: i128,
    writes: bool,
    /// The number of barriers before it.
    phase: usize,
}

/// A work item, counted from the grid's start, and one of its accesses.
type Touch = ([usize; 3], Access);

fn is_shared(kernel: &Kernel, memory: Handle<Memory>) -> bool {
    matches!(
        kernel.memories[memory].space,
        Space::Global { writable: true, .. } | Space::Local(_)
    )
}

/// Whether a launch of `kernel` is worth a look. Fences may order anything.
pub fn may_race(kernel: &Kernel) -> bool {
    let (mut is_suspect, mut has_fence) = (false, false);
    walk(&kernel.body, &mut |stmt| match stmt.kind {
        StmtKind::Fence => has_fence = true,
        StmtKind::StoreTexel { .. } => is_suspect = true,
        StmtKind::Load { memory, index, .. } | StmtKind::Store { memory, index, .. } => {
            let is_own = kernel.dimensions == 1 && kernel.exprs[index] == Expr::Id(0);
            is_suspect |= is_shared(kernel, memory) && !is_own;
        }
        _ => {}
    });
    is_suspect && !has_fence
}

pub fn find(kernel: &Kernel, launch: &Launch<'_>) -> Option<Race> {
    let mut search = Search {
        kernel,
        launch,
        items: Vec::new(),
        by_address: HashMap::new(),
    };
    search.run().err().map(|race| *race)
}

struct Search<'a> {
    kernel: &'a Kernel,
    launch: &'a Launch<'a>,
    /// The work items so far, counted from the grid's start, with their accesses.
    items: Vec<([usize; 3], Vec<Access>)>,
    by_address: HashMap<(Handle<Memory>, i128), Vec<Touch>>,
}

impl Search<'_> {
    fn run(&mut self) -> Result<(), Box<Race>> {
        let (extents, mut guesses) = (self.launch.extents, Vec::new());
        for base in [
            [0; 3],
            extents.map(|it| it / 2),
            extents.map(|it| it.saturating_sub(2)),
        ] {
            let first = self.add(base)?;
            for axis in 0..self.kernel.dimensions {
                let moved = |distance: i128| {
                    let mut item = base;
                    item[axis] = usize::try_from(base[axis] as i128 + distance).ok()?;
                    (item[axis] < extents[axis]).then_some(item)
                };
                let Some(neighbour) = moved(1) else { continue };
                let second = self.add(neighbour)?;
                let distances = distances(&self.items[first].1, &self.items[second].1);
                let next_group = self.launch.group.map(|group| group[axis] as i128);
                guesses.extend(distances.chain(next_group).filter_map(moved));
            }
        }
        guesses.sort_unstable();
        guesses.dedup();
        guesses
            .into_iter()
            .take(MOST_GUESSES)
            .try_for_each(|item| self.add(item).map(drop))
    }

    /// Runs `item` unless that is done, and returns its place among the others.
    fn add(&mut self, item: [usize; 3]) -> Result<usize, Box<Race>> {
        if let Some(known) = self.items.iter().position(|it| it.0 == item) {
            return Ok(known);
        }
        let accesses = Run::accesses(self.kernel, self.launch, item);
        for &access in &accesses {
            let address = (access.memory, access.offset);
            let mut earlier = self.by_address.get(&address).into_iter().flatten();
            if let Some(&other) = earlier.find(|it| self.clash((item, access), **it)) {
                return Err(Box::new(self.race((item, access), other)));
            }
            self.by_address
                .entry(address)
                .or_default()
                .push((item, access));
        }
        self.items.push((item, accesses));
        Ok(self.items.len() - 1)
    }

    fn clash(&self, (a, first): Touch, (b, second): Touch) -> bool {
        let in_one_group =
            |size: [usize; 3]| (0..3).all(|axis| a[axis] / size[axis] == b[axis] / size[axis]);
        let is_unordered = match self.launch.group.is_some_and(in_one_group) {
            true => first.phase == second.phase,
            false => !matches!(self.kernel.memories[first.memory].space, Space::Local(_)),
        };
        a != b && (first.writes || second.writes) && is_unordered
    }

    fn race(&self, a: Touch, b: Touch) -> Race {
        let (writer, other) = if b.1.writes { (b, a) } else { (a, b) };
        let describe = |(item, access): Touch| {
            let id = (0..self.kernel.dimensions).map(|axis| self.launch.offset[axis] + item[axis]);
            (id.collect(), access.position)
        };
        // One that reads the element in order to update it needs an atomic, not a second buffer.
        let (item, access) = other;
        let later = Run::accesses(self.kernel, self.launch, item);
        let is_update = later
            .iter()
            .any(|it| it.writes && (it.memory, it.offset) == (access.memory, access.offset));
        Race {
            memory: self.kernel.memories[writer.1.memory].name.clone(),
            writer: describe(writer),
            other: describe(other),
            both_write: is_update,
        }
    }
}

/// How far away the items are that would touch what `first` does, if each access keeps the stride
/// that it has from `first` to its neighbour `second`.
fn distances<'a>(first: &'a [Access], second: &'a [Access]) -> impl Iterator<Item = i128> {
    let pairs = first.iter().zip(second).take(4 * MOST_GUESSES);
    let moving = pairs.filter(|(a, b)| a.site == b.site && a.offset != b.offset);
    moving.flat_map(move |(from, to)| {
        let others = first.iter().take(4 * MOST_GUESSES);
        let others =
            others.filter(move |it| it.memory == from.memory && (it.writes || from.writes));
        let (stride, gaps) = (
            to.offset - from.offset,
            others.map(move |it| it.offset - from.offset),
        );
        gaps.filter(move |gap| gap % stride == 0)
            .map(move |gap| gap / stride)
    })
}

/// Why a block did not run to its end.
enum Stop {
    Break(Handle<Label>),
    Continue(Handle<Label>),
    /// Nothing more is certain.
    Lost,
}

/// One work item. `None` is a number that is not known.
struct Run<'a> {
    kernel: &'a Kernel,
    launch: &'a Launch<'a>,
    item: [usize; 3],
    values: Vec<Option<i128>>,
    variables: Vec<Option<i128>>,
    accesses: Vec<Access>,
    phase: usize,
    steps: usize,
}

impl<'a> Run<'a> {
    fn accesses(kernel: &'a Kernel, launch: &'a Launch<'a>, item: [usize; 3]) -> Vec<Access> {
        let mut run = Self {
            kernel,
            launch,
            item,
            values: vec![None; kernel.values.len()],
            variables: vec![None; kernel.variables.len()],
            accesses: Vec::new(),
            phase: 0,
            steps: 0,
        };
        let _ = run.block(&kernel.body, 0);
        run.accesses
    }

    fn number(&self, id: ExprId) -> Option<i128> {
        self.kernel.exprs.number(id, &|leaf| match *leaf {
            Expr::Input(input) => Some(self.launch.inputs[input.index()].into()),
            Expr::Id(axis) => Some((self.launch.offset[axis] + self.item[axis]) as i128),
            Expr::Value(value) => self.values[value.index()],
            Expr::Unary(UnaryOp::LocalId(axis), _) => Some(self.item[usize::from(axis)] as i128),
            _ => None,
        })
    }

    fn block(&mut self, block: &[Stmt], depth: usize) -> Result<(), Stop> {
        block.iter().try_for_each(|stmt| {
            self.steps += 1;
            if self.steps > MOST_STEPS || depth > DEEPEST {
                return Err(Stop::Lost);
            }
            self.stmt(stmt, depth + 1)
        })
    }

    fn stmt(&mut self, stmt: &Stmt, depth: usize) -> Result<(), Stop> {
        match stmt.kind {
            StmtKind::Read { value, variable } => {
                self.values[value.index()] = self.variables[variable.index()]
            }
            StmtKind::Assign { variable, expr } => {
                self.variables[variable.index()] = self.number(expr)
            }
            StmtKind::Load { value, .. } => {
                self.note(stmt, self.kernel.values[value].ty.bytes(), false)
            }
            StmtKind::Store { expr, .. } => {
                self.note(stmt, self.kernel.exprs.ty(expr).bytes(), true)
            }
            StmtKind::StoreTexel { .. } => self.note(stmt, 1, true),
            StmtKind::Barrier => self.phase += 1,
            // If a check that depends on data fails, the launch is an error anyway.
            StmtKind::Check { holds, .. } if self.number(holds) == Some(0) => {
                return Err(Stop::Lost);
            }
            StmtKind::Fault { .. } => return Err(Stop::Lost),
            StmtKind::If {
                condition,
                ref yes,
                ref no,
            } => {
                let is_fault = |arm: &[Stmt]| {
                    matches!(
                        arm.first(),
                        Some(Stmt {
                            kind: StmtKind::Fault { .. },
                            ..
                        })
                    )
                };
                let passes = [(no, 1), (yes, 0)]
                    .into_iter()
                    .find(|it| is_fault(it.0))
                    .map(|it| it.1);
                return match self.number(condition).or(passes) {
                    Some(0) => self.block(no, depth),
                    Some(_) => self.block(yes, depth),
                    None => self.pass_over(stmt),
                };
            }
            StmtKind::Scope { label, ref body } => match self.block(body, depth) {
                Err(Stop::Break(target)) if target == label => {}
                other => return other,
            },
            StmtKind::Loop { .. } | StmtKind::For { .. } => return self.repeat(stmt, depth),
            StmtKind::Break(label) => return Err(Stop::Break(label)),
            StmtKind::Continue(label) => return Err(Stop::Continue(label)),
            _ => {}
        }
        Ok(())
    }

    fn note(&mut self, stmt: &Stmt, bytes: usize, writes: bool) {
        let place = match stmt.kind.texel() {
            Some((memory, at)) => {
                let index = at
                    .iter()
                    .try_rfold(0, |index, &it| Some((index << 32) + self.number(it)?));
                index.map(|index| (memory, index))
            }
            None => {
                let access = stmt.kind.access().filter(|it| is_shared(self.kernel, it.0));
                access.and_then(|(memory, index)| Some((memory, self.number(index)?)))
            }
        };
        if let Some((memory, index)) = place {
            let (site, position) = (std::ptr::from_ref(stmt).addr(), stmt.position);
            let (offset, phase) = (index * bytes as i128, self.phase);
            self.accesses.push(Access {
                site,
                position,
                memory,
                offset,
                writes,
                phase,
            });
        }
    }

    fn repeat(&mut self, stmt: &Stmt, depth: usize) -> Result<(), Stop> {
        let (label, body, counter, bounds) = match stmt.kind {
            StmtKind::For {
                label,
                counter,
                start,
                end,
                ref body,
            } => (
                label,
                body,
                Some(counter),
                self.number(start).zip(self.number(end)),
            ),
            StmtKind::Loop { label, ref body } => (label, body, None, Some((0, i128::MAX))),
            _ => unreachable!("not a loop"),
        };
        let Some((start, end)) = bounds else {
            return self.pass_over(stmt);
        };
        for trip in start..end.min(start + MOST_TRIPS) {
            counter
                .into_iter()
                .for_each(|it| self.values[it.index()] = Some(trip));
            match self.block(body, depth) {
                Err(Stop::Break(target)) if target == label => return Ok(()),
                Err(Stop::Continue(target)) if target == label => {}
                Err(Stop::Lost) if self.steps <= MOST_STEPS => return self.pass_over(stmt),
                other => other?,
            }
        }
        match end > start + MOST_TRIPS {
            true => self.pass_over(stmt),
            false => Ok(()),
        }
    }

    /// Forgets what `stmt` may assign. What follows is still certain unless it may jump out or wait.
    fn pass_over(&mut self, stmt: &Stmt) -> Result<(), Stop> {
        let (mut inner, mut is_lost) = (Vec::new(), false);
        walk(std::slice::from_ref(stmt), &mut |it| match it.kind {
            StmtKind::Assign { variable, .. } => self.variables[variable.index()] = None,
            StmtKind::Break(label) | StmtKind::Continue(label) => {
                is_lost |= !inner.contains(&label)
            }
            StmtKind::Barrier => is_lost = true,
            ref other => inner.extend(other.label()),
        });
        if is_lost { Err(Stop::Lost) } else { Ok(()) }
    }
}
