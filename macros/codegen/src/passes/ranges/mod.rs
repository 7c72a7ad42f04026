//! Finds which way checks and branches can go, and which integers fit 32 bits.
//!
//! It is one walk over the kernel with an interval for each integer. Without a launch it settles
//! what holds for all. With one, the ids and inputs have known ranges, which settles most bounds.

mod context;
mod interval;
mod invariants;
mod relations;

use context::Context;
pub use interval::Interval;
use invariants::Guess;

use super::flow::Flow;
use crate::ir::{Expr, ExprId, Handle, Kernel, Memory, Space, Stmt, StmtKind, Value, walk};

/// Launches are planned on the user's stack.
const DEEPEST: usize = 96;

/// What a launch tells.
pub struct Known<'a> {
    pub inputs: &'a [u64],
    pub offset: [usize; 3],
    pub extents: [usize; 3],
}

/// A set of small numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bits(Vec<u64>);

impl Bits {
    pub fn insert(&mut self, number: usize) {
        if self.0.len() <= number / 64 {
            self.0.resize(number / 64 + 1, 0);
        }
        self.0[number / 64] |= 1 << (number % 64);
    }

    pub fn contains(&self, number: usize) -> bool {
        self.0
            .get(number / 64)
            .is_some_and(|word| word >> (number % 64) & 1 != 0)
    }

    pub fn includes(&self, other: &Self) -> bool {
        other.0.len() <= self.0.len() && self.0.iter().zip(&other.0).all(|(a, b)| b & !a == 0)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// What could not be ruled out. Statements are numbered in the order of [`walk`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Doubts {
    /// The checks that may fail.
    pub checks: Bits,
    /// The `if`s that may take their first arm, and those that may take their second.
    pub arms: [Bits; 2],
    /// The 64-bit integer expressions that may not fit the 32-bit type of the same sign.
    pub wide: Bits,
}

/// What the walk needs to know of a kernel beforehand.
#[derive(Debug)]
pub struct Ranges {
    /// For each statement, the number of the first one after it and all inside it.
    ends: Vec<usize>,
    /// The reads that a later assignment may reach, by way of a loop.
    carried: Bits,
    value_exprs: Vec<Option<ExprId>>,
    /// For each table, the range of its integers.
    tables: Vec<Option<Interval>>,
    /// All `if`s.
    branches: Bits,
    /// All checks.
    checks: Bits,
    depth: usize,
    /// The integer inputs that reach a condition, a loop's bounds or an index. A launch's others
    /// are not looked at, so they may change without a new plan.
    pub telling_inputs: Vec<usize>,
}

impl Ranges {
    pub fn new(kernel: &Kernel) -> Self {
        let table = |(_, memory): (_, &Memory)| match &memory.space {
            Space::Constant { bits } => {
                let values = bits
                    .iter()
                    .map(|&bits| Interval::exactly(memory.ty.value(bits)));
                values
                    .reduce(Interval::hull)
                    .filter(|_| !memory.ty.is_float())
            }
            _ => None,
        };
        let mut ranges = Self {
            ends: Vec::new(),
            carried: Bits::default(),
            value_exprs: vec![None; kernel.values.len()],
            tables: kernel.memories.iter().map(table).collect(),
            branches: Bits::default(),
            checks: Bits::default(),
            depth: 0,
            telling_inputs: telling_inputs(kernel),
        };
        for expr in (0..kernel.exprs.len()).map(Handle::at) {
            if let Expr::Value(value) = kernel.exprs[expr] {
                ranges.value_exprs[value.index()] = Some(expr);
            }
        }
        ranges.number(&kernel.body, 0);
        ranges.find_carried(kernel);
        ranges
    }

    fn number(&mut self, block: &[Stmt], depth: usize) {
        self.depth = self.depth.max(depth);
        for stmt in block {
            let site = self.ends.len();
            self.ends.push(0);
            match stmt.kind {
                StmtKind::If { .. } => self.branches.insert(site),
                StmtKind::Check { .. } | StmtKind::Fault { .. } => self.checks.insert(site),
                _ => {}
            }
            stmt.kind
                .blocks()
                .for_each(|inner| self.number(inner, depth + 1));
            self.ends[site] = self.ends.len();
        }
    }

    fn find_carried(&mut self, kernel: &Kernel) {
        // The reads of each variable since its last assignment, each with the end of its loops.
        let mut reads = vec![Vec::new(); kernel.variables.len()];
        let (mut site, mut loop_end) = (0, 0);
        walk(&kernel.body, &mut |stmt| {
            match stmt.kind {
                StmtKind::Read { variable, .. } => reads[variable.index()].push((site, loop_end)),
                StmtKind::Assign { variable, .. } => {
                    let reached = reads[variable.index()]
                        .drain(..)
                        .filter(|&(_, end)| site < end);
                    reached.for_each(|(read, _)| self.carried.insert(read));
                }
                ref other if other.is_loop() => loop_end = loop_end.max(self.ends[site]),
                _ => {}
            }
            site += 1;
        });
    }

    /// Whether the kernel may be walked on the user's stack.
    pub fn is_shallow(&self) -> bool {
        self.depth <= DEEPEST
    }

    /// Each check and each arm.
    pub fn all_doubts(&self) -> Doubts {
        Doubts {
            checks: self.checks.clone(),
            arms: [self.branches.clone(), self.branches.clone()],
            wide: Bits::default(),
        }
    }

    /// What cannot be ruled out in `kernel`, for one launch or for all. `None` if it nests too deeply.
    pub fn doubts(&self, kernel: &Kernel, known: Option<&Known<'_>>) -> Option<Doubts> {
        if known.is_some() && !self.is_shallow() {
            return None;
        }
        let (doubts, _) = self.walk(kernel, known, Vec::new());
        let is_open = known.is_some() && !self.carried.is_empty() && !doubts.checks.is_empty();
        let sharper = is_open.then(|| self.with_invariants(kernel, known));
        Some(sharper.flatten().unwrap_or(doubts))
    }

    /// The doubts, and for each variable the guess that was made and all that was assigned.
    fn walk(
        &self,
        kernel: &Kernel,
        known: Option<&Known<'_>>,
        mut guesses: Vec<Guess>,
    ) -> (Doubts, Vec<(Guess, Option<Interval>)>) {
        guesses.resize(kernel.variables.len(), Guess::None);
        let mut walk = Walk {
            kernel,
            ranges: self,
            context: Context::new(&kernel.exprs, known, &self.telling_inputs),
            variables: guesses.into_iter().map(|it| (it, None)).collect(),
            doubts: Doubts::default(),
        };
        walk.block(&kernel.body, 0);
        walk.doubts.wide = walk.context.wide;
        (walk.doubts, walk.variables)
    }

    /// The number of the first statement after `block`, whose own first has the number `site`.
    fn after(&self, block: &[Stmt], site: usize) -> usize {
        block.iter().fold(site, |site, _| self.ends[site])
    }
}

fn telling_inputs(kernel: &Kernel) -> Vec<usize> {
    let mut roots = Vec::new();
    walk(&kernel.body, &mut |stmt| match stmt.kind {
        StmtKind::Check { holds, .. } => roots.push(holds),
        StmtKind::If { .. } | StmtKind::For { .. } => roots.extend(stmt.kind.uses()),
        ref other => roots.extend(other.access().map(|(_, index)| index)),
    });
    let inputs = Flow::of(kernel).sources(roots).inputs.into_iter();
    let integers = inputs.filter(|&input| !kernel.inputs[input].ty.is_float());
    let mut inputs: Vec<_> = integers.map(Handle::index).collect();
    inputs.sort_unstable();
    inputs
}

struct Walk<'a> {
    kernel: &'a Kernel,
    ranges: &'a Ranges,
    context: Context<'a>,
    /// For each variable, a guess and all that has been assigned to it so far.
    variables: Vec<(Guess, Option<Interval>)>,
    doubts: Doubts,
}

impl Walk<'_> {
    /// Returns whether control can reach the end.
    fn block(&mut self, block: &[Stmt], mut site: usize) -> bool {
        block.iter().all(|stmt| {
            let own = site;
            site = self.ranges.ends[own];
            self.stmt(&stmt.kind, own)
        })
    }

    fn define(&mut self, value: Handle<Value>, range: Option<Interval>, below: Option<ExprId>) {
        let ty = self.kernel.values[value].ty;
        if let Some(expr) = self.ranges.value_exprs[value.index()] {
            self.context
                .define(expr, range.unwrap_or(Interval::all(ty)), below);
        }
    }

    fn stmt(&mut self, kind: &StmtKind, site: usize) -> bool {
        match *kind {
            // This keeps a long chain of expressions from being met all at once.
            StmtKind::Name { expr, .. } => self.context.visit(expr),
            StmtKind::Read { value, variable } => {
                let (guess, assigned) = &mut self.variables[variable.index()];
                let range = match *guess {
                    _ if !self.ranges.carried.contains(site) => *assigned,
                    Guess::None => None,
                    Guess::First => {
                        *guess = assigned.map_or(Guess::None, Guess::Within);
                        *assigned
                    }
                    Guess::Within(range) => Some(range),
                };
                self.define(value, range, None);
            }
            StmtKind::Assign { variable, expr } => {
                let (range, all) = (
                    self.context.range(expr),
                    &mut self.variables[variable.index()].1,
                );
                *all = Some(all.map_or(range, |all| all.hull(range)));
            }
            StmtKind::Load {
                value,
                memory,
                index,
            } => {
                self.context.visit(index);
                self.define(value, self.ranges.tables[memory.index()], None);
            }
            StmtKind::Check {
                holds,
                ref arguments,
                ..
            } => {
                if self.context.range(holds).low == 0 {
                    self.doubts.checks.insert(site);
                    arguments
                        .iter()
                        .for_each(|&argument| self.context.visit(argument));
                }
                return self.context.assume(holds, true);
            }
            StmtKind::If {
                condition,
                ref yes,
                ref no,
            } => {
                let no_site = self.ranges.after(yes, site + 1);
                let yes = self.arm(site, condition, true, yes, site + 1);
                let no = self.arm(site, condition, false, no, no_site);
                return yes && no || (yes || no) && self.context.assume(condition, yes);
            }
            StmtKind::Scope { ref body, .. } | StmtKind::Loop { ref body, .. } => {
                let mark = self.context.mark();
                self.block(body, site + 1);
                self.context.restore(mark);
            }
            StmtKind::For {
                counter,
                start,
                end,
                ref body,
                ..
            } => {
                let (low, high) = (
                    self.context.range(start).low,
                    self.context.range(end).high - 1,
                );
                let mark = self.context.mark();
                if low <= high {
                    self.define(counter, Some(Interval::new(low, high)), Some(end));
                    if let Some(counter) = self.ranges.value_exprs[counter.index()] {
                        self.context.count_off(counter, end);
                    }
                    self.block(body, site + 1);
                }
                self.context.restore(mark);
            }
            StmtKind::Break(_) | StmtKind::Continue(_) => return false,
            _ => {
                kind.uses().for_each(|expr| self.context.visit(expr));
                kind.defines()
                    .iter()
                    .for_each(|&value| self.define(value, None, None));
                if let StmtKind::Fault { .. } = kind {
                    self.doubts.checks.insert(site);
                }
            }
        }
        true
    }

    fn arm(
        &mut self,
        site: usize,
        condition: ExprId,
        holds: bool,
        arm: &[Stmt],
        first: usize,
    ) -> bool {
        self.context.visit(condition);
        let mark = self.context.mark();
        let goes_on = self.context.assume(condition, holds) && {
            self.doubts.arms[usize::from(!holds)].insert(site);
            self.block(arm, first)
        };
        self.context.restore(mark);
        goes_on
    }
}
