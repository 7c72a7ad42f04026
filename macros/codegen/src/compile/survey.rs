//! How a launch walks through memory, found by trying its indices at the middle of its grid.
//!
//! These are estimates for choosing a tactic. Nothing relies on them.

use super::Launch;
use crate::Scalar;
use crate::ir::{BinaryOp, Expr, ExprId, Handle, Kernel, Space, Stmt, StmtKind, Value};
use crate::passes::unroll::{MOST_UNROLLED, SHORT, size};

/// The trips of a loop whose bounds are loaded.
const USUAL_TRIPS: usize = 16;

/// The bytes that a GPU's caches move at once.
pub const LINE: usize = 128;

/// A load from a buffer, or a store.
#[derive(Debug)]
pub struct Access {
    pub is_store: bool,
    pub bytes: usize,
    /// The bytes between what neighbouring ids access on each axis, unless data decides.
    pub strides: [Option<usize>; 3],
    /// Whether it is in a long loop.
    pub is_hot: bool,
    /// The bytes between what it accesses on two trips of that loop.
    pub step: Option<usize>,
}

impl Access {
    /// Whether neighbours on the first axis touch different lines.
    pub fn is_far(&self) -> bool {
        self.strides[0].is_some_and(|it| it >= LINE)
    }
}

#[derive(Debug, Default)]
pub struct Survey {
    pub accesses: Vec<Access>,
    /// The operations in the code for one id, once short loops are written out.
    pub size: usize,
    /// Those of them that are in long loops.
    pub hot_size: usize,
    /// The operations that one id runs.
    pub work: usize,
    /// Whether a loop has no counter.
    pub has_open_loop: bool,
    /// Whether a loop's bounds are loaded.
    pub has_ragged_loop: bool,
    pub has_short_loop: bool,
    /// Whether it takes the least or the greatest of integers.
    pub has_clamp: bool,
    /// Whether it divides `f32`s or takes their roots, and must round that correctly.
    pub has_slow_floats: bool,
    /// The divisions and functions of floats in the code for one id.
    pub costly: usize,
    /// The checks in the code for one id.
    pub checks: usize,
    /// The registers for what one id stores.
    pub stored: usize,
    /// The registers for the variables that one id assigns in long loops.
    pub carried: usize,
    pub has_image: bool,
    pub has_atomic: bool,
}

impl Survey {
    pub fn of(kernel: &Kernel, launch: &Launch<'_>) -> Self {
        let mut walk = Walk {
            kernel,
            launch,
            survey: Self::default(),
            counters: Vec::new(),
            is_counted: vec![false; kernel.exprs.len()],
            is_carried: vec![false; kernel.variables.len()],
        };
        walk.block(&kernel.body, Nest::TOP);
        walk.survey
    }

    /// The loads whose index changes from trip to trip of a long loop.
    pub fn moving_loads(&self) -> impl Iterator<Item = &Access> {
        let moves = |it: &&Access| it.is_hot && !it.is_store && it.step != Some(0);
        self.accesses.iter().filter(moves)
    }
}

/// What the loops around a statement make of it.
#[derive(Clone, Copy)]
struct Nest {
    copies: usize,
    runs: usize,
    is_hot: bool,
    /// The counter of the innermost long loop.
    counter: Option<Handle<Value>>,
}

impl Nest {
    const TOP: Self = Self {
        copies: 1,
        runs: 1,
        is_hot: false,
        counter: None,
    };
}

struct Walk<'a> {
    kernel: &'a Kernel,
    launch: &'a Launch<'a>,
    survey: Survey,
    counters: Vec<(Handle<Value>, i128)>,
    is_counted: Vec<bool>,
    is_carried: Vec<bool>,
}

impl Walk<'_> {
    /// The value of `expr` in the middle, or one step further in the leaf `moved`.
    fn number(&self, expr: ExprId, moved: Option<&Expr>) -> Option<i128> {
        let launch = self.launch;
        self.kernel.exprs.number(expr, &|leaf| {
            let middle = match *leaf {
                Expr::Input(input) => self.kernel.inputs[input]
                    .ty
                    .value(launch.inputs[input.index()]),
                Expr::Id(axis) => (launch.offset[axis] + (launch.extents[axis] - 1) / 2) as i128,
                Expr::Value(value) => self.counters.iter().rfind(|it| it.0 == value)?.1,
                _ => return None,
            };
            Some(middle + i128::from(moved == Some(leaf)))
        })
    }

    fn trips(&self, kind: &StmtKind) -> Option<(i128, usize)> {
        let StmtKind::For { start, end, .. } = *kind else {
            return None;
        };
        let (start, end) = (self.number(start, None)?, self.number(end, None)?);
        Some((start, (end - start).clamp(1, 1 << 24) as usize))
    }

    /// The statements of `block` once its short loops are written out, as the unroller counts.
    fn unrolled_size(&self, block: &[Stmt]) -> usize {
        let each = block.iter().map(|stmt| match stmt.kind {
            StmtKind::For { ref body, .. } => {
                let inner = self.unrolled_size(body);
                let trips = self.trips(&stmt.kind).filter(|it| it.1 <= SHORT);
                let all = trips.map(|(_, trips)| trips * inner.max(1));
                all.filter(|&it| it <= MOST_UNROLLED).unwrap_or(inner + 1)
            }
            _ if stmt.kind.only_moves() => 0,
            _ => size(std::slice::from_ref(stmt)),
        });
        each.sum()
    }

    fn count(&mut self, kind: &StmtKind, nest: Nest) {
        let (mut pending, mut count): (Vec<_>, usize) = (kind.uses().collect(), 1);
        while let Some(expr) = pending.pop() {
            if !std::mem::replace(&mut self.is_counted[expr.index()], true) {
                let is_strict = !self.kernel.fast_math && self.kernel.exprs.ty(expr) == Scalar::F32;
                let (is_float, expr) = (
                    self.kernel.exprs.ty(expr).is_float(),
                    &self.kernel.exprs[expr],
                );
                let is_costly = match *expr {
                    Expr::Call(name, _) => {
                        !matches!(name, "fma" | "fabs" | "fmin" | "fmax" | "floor")
                    }
                    _ => matches!(expr, Expr::Binary(BinaryOp::Div, ..)),
                };
                self.survey.costly += usize::from(is_float && is_costly) * nest.copies;
                self.survey.has_slow_floats |= is_strict
                    && matches!(
                        expr,
                        Expr::Binary(BinaryOp::Div, ..) | Expr::Call("sqrt", _)
                    );
                count += usize::from(!expr.is_leaf());
                self.survey.has_clamp |=
                    matches!(expr, Expr::Binary(BinaryOp::Min | BinaryOp::Max, ..));
                pending.extend(expr.operands());
            }
        }
        let survey = &mut self.survey;
        survey.size += count * nest.copies;
        survey.hot_size += count * nest.copies * usize::from(nest.is_hot);
        survey.work = survey.work.saturating_add(count.saturating_mul(nest.runs));
    }

    fn block(&mut self, block: &[Stmt], nest: Nest) {
        for stmt in block {
            let (kind, mut inner) = (&stmt.kind, nest);
            if !matches!(kind, StmtKind::Name { .. }) {
                self.count(kind, nest);
            }
            self.access(kind, nest);
            if let StmtKind::Assign { variable, expr } = *kind
                && nest.is_hot
                && !std::mem::replace(&mut self.is_carried[variable.index()], true)
            {
                self.survey.carried += registers(self.kernel.exprs.ty(expr));
            }
            self.survey.checks += nest.copies * usize::from(matches!(kind, StmtKind::Check { .. }));
            self.survey.has_image |= kind.texel().is_some();
            self.survey.has_atomic |= matches!(kind, StmtKind::Atomic { .. });
            if kind.is_loop() {
                let (trips, counter) = (self.trips(kind), kind.defines().first().copied());
                let (first, count) = trips.unwrap_or((0, USUAL_TRIPS));
                self.counters
                    .extend(counter.map(|it| (it, first + (count as i128 - 1) / 2)));
                self.survey.has_open_loop |= counter.is_none();
                self.survey.has_ragged_loop |= counter.is_some() && trips.is_none();
                inner.runs = nest.runs.saturating_mul(count);
                let each: usize = kind.blocks().map(|it| self.unrolled_size(it).max(1)).sum();
                if trips.is_some() && count <= SHORT && count * each <= MOST_UNROLLED {
                    inner.copies *= count;
                    self.survey.has_short_loop = true;
                } else {
                    (inner.is_hot, inner.counter) = (true, counter);
                }
            }
            kind.blocks().for_each(|block| self.block(block, inner));
        }
    }

    fn access(&mut self, kind: &StmtKind, nest: Nest) {
        let (memory, index, ty) = match *kind {
            StmtKind::Load {
                value,
                memory,
                index,
            } => (memory, index, self.kernel.values[value].ty),
            StmtKind::Store {
                memory,
                index,
                expr,
            } => (memory, index, self.kernel.exprs.ty(expr)),
            _ => return,
        };
        if !matches!(self.kernel.memories[memory].space, Space::Global { .. }) {
            return;
        }
        let here = self.number(index, None);
        let stride = |leaf| {
            let step = self.number(index, Some(&leaf))?.abs_diff(here?);
            Some((step as usize).saturating_mul(ty.bytes()))
        };
        let access = Access {
            is_store: matches!(kind, StmtKind::Store { .. }),
            bytes: ty.bytes(),
            strides: [0, 1, 2].map(|axis| stride(Expr::Id(axis))),
            is_hot: nest.is_hot,
            step: nest.counter.and_then(|it| stride(Expr::Value(it))),
        };
        self.survey.stored += usize::from(access.is_store) * registers(ty) * nest.copies;
        self.survey.accesses.push(access);
    }
}

fn registers(ty: Scalar) -> usize {
    ty.bytes().div_ceil(4)
}
