//! Finds what can differ between the lanes of a work item.
//!
//! A lane's number has some bits for each axis, so what something depends on is a mask of those.
//! Control has levels: one for an `if` or a scope, and three for a loop, which are its bounds, its
//! `break`s and its `continue`s.

use rustc_hash::FxHashMap;

use crate::ir::{Expr, ExprId, Handle, Kernel, Label, Space, Stmt, StmtKind, Variable};

/// Where a jump goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Jump {
    Break(Handle<Label>),
    Continue(Handle<Label>),
}

impl Jump {
    pub fn of(kind: &StmtKind) -> Option<Self> {
        match *kind {
            StmtKind::Break(label) => Some(Self::Break(label)),
            StmtKind::Continue(label) => Some(Self::Continue(label)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
enum Home {
    Unseen,
    /// It is assigned first in the block with this number, and only used there.
    Block {
        number: usize,
        levels: usize,
    },
    Kernel,
}

pub struct Varying {
    axes: [usize; 3],
    values: Vec<usize>,
    variables: Vec<usize>,
    exprs: Vec<Option<usize>>,
    jumps: FxHashMap<Jump, usize>,
    homes: Vec<Home>,
    levels: Vec<(Option<Jump>, usize)>,
    /// The numbers of the enclosing blocks, and of the last one seen.
    blocks: (Vec<usize>, usize),
    has_grown: bool,
}

impl Varying {
    /// `axes` are the bits of each axis.
    pub fn of(kernel: &Kernel, body: &[Stmt], axes: [usize; 3]) -> Self {
        let mut varying = Self {
            axes,
            values: vec![0; kernel.values.len()],
            variables: vec![0; kernel.variables.len()],
            exprs: vec![None; kernel.exprs.len()],
            jumps: FxHashMap::default(),
            homes: vec![Home::Unseen; kernel.variables.len()],
            levels: Vec::new(),
            blocks: (Vec::new(), 0),
            has_grown: true,
        };
        while std::mem::take(&mut varying.has_grown) {
            varying.exprs.fill(None);
            varying.blocks.1 = 0;
            varying.block(kernel, body, &[]);
        }
        varying
    }

    pub fn expr(&mut self, kernel: &Kernel, id: ExprId) -> usize {
        if let Some(mask) = self.exprs[id.index()] {
            return mask;
        }
        let mask = match kernel.exprs[id] {
            Expr::Id(axis) => self.axes[axis],
            Expr::Value(value) => self.values[value.index()],
            ref other => other
                .operands()
                .fold(0, |all, it| all | self.expr(kernel, it)),
        };
        *self.exprs[id.index()].insert(mask)
    }

    pub fn variable(&self, variable: Handle<Variable>) -> usize {
        self.variables[variable.index()]
    }

    /// What the values that `kind` defines depend on.
    pub fn defined(&self, kind: &StmtKind) -> usize {
        self.values[kind.defines()[0].index()]
    }

    /// Whether some lanes may take `jump` without the others.
    pub fn diverges(&self, jump: Jump) -> bool {
        self.jumps.get(&jump).is_some_and(|&mask| mask != 0)
    }

    /// The number of outer levels where a lane that does not run may still assign to `variable`,
    /// since nothing reads it before it is assigned again.
    pub fn home(&self, variable: Handle<Variable>) -> usize {
        match self.homes[variable.index()] {
            Home::Block { levels, .. } => levels,
            _ => 0,
        }
    }

    fn control(&self, from: usize) -> usize {
        self.levels[from..]
            .iter()
            .fold(0, |all, level| all | level.1)
    }

    fn block(&mut self, kernel: &Kernel, block: &[Stmt], levels: &[(Option<Jump>, usize)]) {
        let outer = self.levels.len();
        self.levels.extend(levels);
        self.blocks.1 += 1;
        self.blocks.0.push(self.blocks.1);
        block.iter().for_each(|stmt| self.stmt(kernel, &stmt.kind));
        self.blocks.0.pop();
        self.levels.truncate(outer);
    }

    fn access(&mut self, variable: Handle<Variable>, assigns: bool) {
        let (home, open) = (&mut self.homes[variable.index()], &self.blocks.0);
        match *home {
            Home::Unseen if assigns => {
                let (number, levels) = (open[open.len() - 1], self.levels.len());
                *home = Home::Block { number, levels };
            }
            Home::Block { number, .. } if open.contains(&number) => {}
            Home::Kernel => {}
            _ => (*home, self.has_grown) = (Home::Kernel, true),
        }
    }

    fn stmt(&mut self, kernel: &Kernel, kind: &StmtKind) {
        let mut mask = kind.uses().fold(0, |all, it| all | self.expr(kernel, it));
        let level = |this: &Self, jump| (Some(jump), this.jumps.get(&jump).copied().unwrap_or(0));
        let mut grown = None;
        match *kind {
            StmtKind::Read { variable, .. } => {
                self.access(variable, false);
                mask = self.variable(variable);
            }
            StmtKind::Assign { variable, .. } => {
                self.access(variable, true);
                mask |= self.control(self.home(variable));
                grown = Some(&mut self.variables[variable.index()]);
            }
            StmtKind::Load { memory, .. } | StmtKind::Atomic { memory, .. } => {
                if let Space::Global { writable: true, .. } = kernel.memories[memory].space {
                    mask = self.axes.iter().sum();
                } else if let StmtKind::Atomic { .. } = kind {
                    mask = self.axes.iter().sum();
                }
            }
            StmtKind::If { .. } => {
                let arms = kind.blocks();
                arms.for_each(|arm| self.block(kernel, arm, &[(None, mask)]));
            }
            StmtKind::Scope { label, ref body } => {
                self.block(kernel, body, &[level(self, Jump::Break(label))]);
            }
            StmtKind::Loop { label, ref body }
            | StmtKind::For {
                label, ref body, ..
            } => {
                if let StmtKind::For { counter, start, .. } = *kind {
                    self.values[counter.index()] = self.expr(kernel, start);
                }
                let [leaves, skips] = [Jump::Break(label), Jump::Continue(label)];
                let levels = [(None, mask), level(self, leaves), level(self, skips)];
                return self.block(kernel, body, &levels);
            }
            StmtKind::Break(_) | StmtKind::Continue(_) => {
                let jump = Jump::of(kind);
                let target = self.levels.iter().rposition(|level| level.0 == jump);
                mask = self.control(target.expect("a jump is inside what it names") + 1);
                grown = jump.map(|jump| self.jumps.entry(jump).or_default());
            }
            _ => {}
        }
        if let Some(known) = grown {
            self.has_grown |= mask & !*known != 0;
            *known |= mask;
        }
        for value in kind.defines() {
            self.values[value.index()] = mask;
        }
    }
}
