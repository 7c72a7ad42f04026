//! Writes out trips of loops, so that their loads can be shared, widened and started together.
//!
//! A short loop becomes its body once for each trip, for which the inputs that count its trips
//! become constants. An innermost long one runs several trips at a time.

use rustc_hash::FxHashSet;

use super::algebra::Algebra;
use super::flow::Flow;
use super::guard::when;
use super::oracle::Origin;
use super::rewriter::Rewriter;
use super::speculate;
use crate::ir::{
    BinaryOp, Block, Expr, ExprId, Exprs, Handle, Kernel, Label, Position, Stmt, StmtKind, Value,
    walk, walk_mut,
};

/// The most trips of a short loop.
pub const SHORT: usize = 32;
/// The most statements that a nest of short loops may become.
pub const MOST_UNROLLED: usize = 192;

/// The parts of a `For`.
pub struct Trips {
    pub label: Handle<Label>,
    pub counter: Handle<Value>,
    pub start: ExprId,
    pub end: ExprId,
    body: Block,
    position: Position,
}

impl Trips {
    pub fn of(stmt: &Stmt) -> Option<Self> {
        match stmt.kind {
            StmtKind::For {
                label,
                counter,
                start,
                end,
                ref body,
            } => Some(Self {
                label,
                counter,
                start,
                end,
                body: body.clone(),
                position: stmt.position,
            }),
            _ => None,
        }
    }

    /// The body with `count` for its counter. A `Break` still names the loop's label.
    fn trip(&self, kernel: &mut Kernel, count: ExprId) -> Block {
        let (mut body, label) = (self.body.clone(), kernel.fresh_label("trip"));
        walk_mut(&mut body, &mut |inner| {
            if matches!(inner.kind, StmtKind::Continue(target) if target == self.label) {
                inner.kind = StmtKind::Break(label);
            }
        });
        let variable = kernel.fresh_variable("trip", kernel.exprs.ty(count));
        let (expr, value) = (count, self.counter);
        let kinds = [
            StmtKind::Assign { variable, expr },
            StmtKind::Read { value, variable },
            StmtKind::Scope { label, body },
        ];
        kinds.map(|kind| kind.at(self.position)).into()
    }

    /// All `count` trips. `forward` must run next, as values are defined twice.
    pub fn written_out(&self, kernel: &mut Kernel, count: usize) -> StmtKind {
        let trips = (0..count).flat_map(|number| {
            let count = kernel.exprs.with(BinaryOp::Add, self.start, number as i128);
            self.trip(kernel, count)
        });
        let (label, body) = (self.label, trips.collect());
        StmtKind::Scope { label, body }
    }

    /// A loop over `start..end`, whose body is what `body` makes of its counter.
    fn repeat(
        &self,
        kernel: &mut Kernel,
        [start, end]: [ExprId; 2],
        body: impl FnOnce(&mut Kernel, ExprId) -> Block,
    ) -> Stmt {
        let (counter, count) = kernel.fresh_value(kernel.exprs.ty(start));
        let kind = StmtKind::For {
            label: kernel.fresh_label("trips"),
            counter,
            start,
            end,
            body: body(kernel, count),
        };
        kind.at(self.position)
    }

    /// Whole batches of `times` trips, and then the rest.
    fn batched(&self, kernel: &mut Kernel, algebra: &mut Algebra<'_>, times: usize) -> Block {
        use BinaryOp::*;
        let (exprs, factor) = (&mut kernel.exprs, times as i128);
        let (ty, count) = (exprs.ty(self.start), exprs.distance(self.start, self.end));
        let batches = [
            exprs.constant(ty.unsigned(), 0),
            exprs.with(Div, count, factor),
        ];
        let first = |kernel: &mut Kernel, batch| {
            let done = kernel.exprs.with(Mul, batch, factor);
            let done = kernel.exprs.cast(done, ty);
            kernel.exprs.binary(Add, self.start, done)
        };
        let mut loops = vec![self.repeat(kernel, batches, |kernel, batch| {
            let first = first(kernel, batch);
            let trips = (0..factor).flat_map(|number| {
                let count = kernel.exprs.with(Add, first, number);
                self.trip(kernel, count)
            });
            trips.collect()
        })];
        if !algebra.oracle.divides(&mut kernel.exprs, times, count) {
            let rest = [first(kernel, batches[1]), self.end];
            loops.push(self.repeat(kernel, rest, |kernel, count| self.trip(kernel, count)));
        }
        loops
    }

    /// Batches that begin at multiples of `times`, without the trips that the loop does not have.
    /// That aligns the accesses of a loop whose start is loaded.
    fn aligned(&self, kernel: &mut Kernel, times: usize) -> Block {
        use BinaryOp::*;
        let (exprs, factor) = (&mut kernel.exprs, times as i128);
        let (ty, count) = (exprs.ty(self.start), exprs.distance(self.start, self.end));
        let rest = exprs.with(Rem, self.end, factor);
        let has_rest = exprs.with(Ne, rest, 0);
        let [first, whole] = [self.start, self.end].map(|it| exprs.with(Div, it, factor));
        let partial = exprs.cast(has_rest, ty);
        let batches = [first, exprs.binary(Add, whole, partial)];
        vec![self.repeat(kernel, batches, |kernel, batch| {
            let first = kernel.exprs.with(Mul, batch, factor);
            let trips = (0..factor).map(|number| {
                let own = kernel.exprs.with(Add, first, number);
                let done = kernel.exprs.binary(Sub, own, self.start);
                let is_trip = kernel.exprs.binary(Lt, done, count);
                when(is_trip, self.trip(kernel, own)).at(self.position)
            });
            trips.collect()
        })]
    }
}

/// The number of statements in `block`, without those that only move values about.
pub fn size(block: &[Stmt]) -> usize {
    let mut size = 0;
    walk(block, &mut |stmt| {
        let is_free = stmt.kind.only_moves() || matches!(stmt.kind, StmtKind::Scope { .. });
        size += usize::from(!is_free);
    });
    size.max(1)
}

/// `roots` and all that they are made of, each once.
pub fn parts(exprs: &Exprs, mut roots: Vec<ExprId>) -> Vec<ExprId> {
    let (mut seen, mut parts) = (FxHashSet::default(), Vec::new());
    while let Some(expr) = roots.pop() {
        if seen.insert(expr) {
            roots.extend(exprs[expr].operands());
            parts.push(expr);
        }
    }
    parts
}

/// The inputs, ids and values among those.
pub fn leaves(exprs: &Exprs, roots: Vec<ExprId>) -> Vec<ExprId> {
    let mut leaves = parts(exprs, roots);
    leaves.retain(|&it| exprs[it].is_leaf() && exprs.bits(it).is_none());
    leaves
}

pub fn has_loop(block: &[Stmt]) -> bool {
    let mut found = false;
    walk(block, &mut |stmt| found |= stmt.kind.is_loop());
    found
}

/// Replaces the inputs in `roots` by the constants that they are in this launch.
pub fn fix_inputs(kernel: &mut Kernel, algebra: &mut Algebra<'_>, roots: Vec<ExprId>) {
    let (mut rewriter, exprs) = (Rewriter::default(), &mut kernel.exprs);
    for input in leaves(exprs, roots) {
        if let Expr::Input(_) = exprs[input]
            && let Some(value) = algebra.oracle.range(exprs, input).single()
            && algebra.oracle.tests(exprs, input, BinaryOp::Eq, value)
        {
            rewriter.bind(input, exprs.integer(exprs.ty(input), value));
        }
    }
    walk_mut(&mut kernel.body, &mut |stmt| {
        rewriter.stmt(exprs, &mut stmt.kind)
    });
}

/// Unrolls short loops wholly, and with `fixes_inputs` those too that are short in this launch.
/// Returns whether there were any.
pub fn unroll_short(kernel: &mut Kernel, algebra: &mut Algebra<'_>, fixes_inputs: bool) -> bool {
    let (mut body, mut counts) = (std::mem::take(&mut kernel.body), Vec::new());
    inside_out(&mut body, &mut |stmt| {
        let StmtKind::For { start, end, .. } = stmt.kind else {
            return;
        };
        let (exprs, ty) = (&mut kernel.exprs, kernel.values[stmt.kind.defines()[0]].ty);
        let difference = exprs.binary(BinaryOp::Sub, end, start);
        let difference = algebra.polynomial(exprs, difference).expr(exprs, ty);
        let is_fixed = match algebra.oracle.origin(exprs, difference) {
            Origin::Launch => fixes_inputs || exprs.bits(difference).is_some(),
            _ => false,
        };
        let count = algebra.oracle.range(exprs, difference).single();
        let Some(count) = count.filter(|it| is_fixed && (1..=SHORT as i128).contains(it)) else {
            return;
        };
        let each = stmt.kind.blocks().map(|it| size(it)).sum::<usize>();
        if count as usize * each > MOST_UNROLLED
            || !algebra.oracle.tests(exprs, difference, BinaryOp::Eq, count)
        {
            return;
        }
        counts.push(difference);
        // The end may have wrapped around.
        let runs = exprs.binary(BinaryOp::Lt, start, end);
        let trips = Trips::of(stmt).expect("it is a `For`");
        let all = trips.written_out(kernel, count as usize);
        stmt.kind = when(runs, vec![all.at(stmt.position)]);
    });
    kernel.body = body;
    let found = !counts.is_empty();
    fix_inputs(kernel, algebra, counts);
    found
}

/// Runs `times` trips of each innermost loop as one.
pub fn unroll_long(kernel: &mut Kernel, algebra: &mut Algebra<'_>, times: usize) {
    let (flow, mut is_loaded) = (Flow::of(kernel), Vec::new());
    walk(&kernel.body, &mut |stmt| {
        if let StmtKind::For { start, .. } = stmt.kind
            && !flow.sources(vec![start]).loads.is_empty()
        {
            is_loaded.push(start);
        }
    });
    let mut body = std::mem::take(&mut kernel.body);
    inside_out(&mut body, &mut |stmt| {
        let is_innermost = stmt.kind.blocks().all(|body| !has_loop(body));
        if let StmtKind::Loop { label, ref body } = stmt.kind
            && let Some(ahead) = speculate::batches(kernel, label, body, times)
        {
            let both = vec![ahead.at(stmt.position), stmt.clone()];
            stmt.kind = when(kernel.exprs.bool(true), both);
        }
        let Some(trips) = is_innermost.then(|| Trips::of(stmt)).flatten() else {
            return;
        };
        let ty = kernel.exprs.ty(trips.start);
        let body = match is_loaded.contains(&trips.start) && !ty.is_signed() {
            _ if ty.bits() < 32 || kernel.unrolled.get(&trips.label).is_some() => return,
            true => trips.aligned(kernel, times),
            false => trips.batched(kernel, algebra, times),
        };
        let label = trips.label;
        stmt.kind = StmtKind::Scope { label, body };
    });
    kernel.body = body;
}

/// Calls `visit` on each statement, after those inside it.
pub fn inside_out(block: &mut [Stmt], visit: &mut dyn FnMut(&mut Stmt)) {
    for stmt in block {
        for inner in stmt.kind.blocks_mut() {
            inside_out(inner, visit);
        }
        visit(stmt);
    }
}
