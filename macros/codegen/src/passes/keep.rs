//! Keeps the part of a buffer that only one id touches in variables, from its start to its end.
//!
//! That is so where each index is the same multiple of the id, plus less than one step. Then no
//! other id can tell when the part is loaded or stored, and what a failed launch leaves is never read.

use super::algebra::{Algebra, Polynomial};
use super::guard::when;
use super::oracle::Origin;
use super::rewriter::Rewriter;
use crate::Scalar;
use crate::ir::BinaryOp::*;
use crate::ir::{Block, Expr, ExprId, Handle, Kernel, Memory, Position, Stmt, StmtKind, walk_mut};
use crate::sorted::SortedMap;

/// The most scalars of one buffer that are kept.
const MOST_KEPT: usize = 64;
/// A greater step between ids is a negative one.
const LONGEST_STEP: i128 = 1 << 48;

/// How the kernel uses one index of a buffer.
#[derive(Clone, Copy, Default)]
struct Uses {
    loads: usize,
    stores: usize,
    is_in_branch: bool,
    is_outside_branches: bool,
}

type Accesses = SortedMap<(ExprId, Scalar), Uses>;

/// One scalar of an id's part.
struct Field {
    index: ExprId,
    ty: Scalar,
    is_stored: bool,
    /// The indices that are equal to `index`.
    aliases: Vec<ExprId>,
}

/// `grid` has the offset and the extent of each axis. Returns whether anything changed.
pub fn keep(kernel: &mut Kernel, algebra: &mut Algebra<'_>, grid: &[[ExprId; 2]]) -> bool {
    let mut buffers = SortedMap::default();
    survey(kernel, &kernel.body, (false, 1), &mut buffers);
    let mut changed = false;
    for (memory, accesses) in buffers.entries() {
        let accesses = accesses.as_ref().filter(|it| gains(it));
        if let Some(fields) = accesses.and_then(|it| fields(kernel, algebra, grid, *memory, it)) {
            rewrite(kernel, *memory, &fields);
            changed = true;
        }
    }
    changed
}

/// A buffer has `None` if it has other accesses than plain ones. One in a loop counts twice.
fn survey(
    kernel: &Kernel,
    block: &[Stmt],
    (is_in_branch, weight): (bool, usize),
    buffers: &mut SortedMap<Handle<Memory>, Option<Accesses>>,
) {
    for Stmt { kind, .. } in block {
        let access = kind.access();
        if let Some((memory, index)) =
            access.filter(|it| kernel.is_sized(it.0) && !kernel.is_read_only(it.0))
        {
            let all = buffers.get_or_insert_with(memory, || Some(Accesses::default()));
            let ty = scalar(kernel, kind);
            match all.as_mut().zip(ty) {
                Some((all, ty)) => {
                    let uses = all.get_or_insert_with((index, ty), Uses::default);
                    match kind {
                        StmtKind::Load { .. } => uses.loads += weight,
                        _ => uses.stores += weight,
                    }
                    uses.is_in_branch |= is_in_branch;
                    uses.is_outside_branches |= !is_in_branch;
                }
                None => *all = None,
            }
        }
        let inner = (
            is_in_branch || matches!(kind, StmtKind::If { .. }),
            if kind.is_loop() { 2 } else { weight },
        );
        kind.blocks()
            .for_each(|block| survey(kernel, block, inner, buffers));
    }
}

fn scalar(kernel: &Kernel, kind: &StmtKind) -> Option<Scalar> {
    match *kind {
        StmtKind::Load { value, .. } => Some(kernel.values[value].ty),
        StmtKind::Store { expr, .. } => Some(kernel.exprs.ty(expr)),
        _ => None,
    }
}

/// A part that few ids touch at all is better left in memory.
fn gains(accesses: &Accesses) -> bool {
    let any = |test: fn(&Uses) -> bool| accesses.entries().iter().any(|it| test(&it.1));
    any(|it| it.stores > 0)
        && any(|it| it.is_outside_branches)
        && any(|it| it.loads > 1 || it.stores > 1 || it.is_in_branch && it.loads > 0)
}

/// The scalars that `accesses` touch, if they are in bounds and each id has its own.
fn fields(
    kernel: &mut Kernel,
    algebra: &mut Algebra<'_>,
    grid: &[[ExprId; 2]],
    memory: Handle<Memory>,
    accesses: &Accesses,
) -> Option<Vec<Field>> {
    let (mut rewriter, mut axes) = (Rewriter::default(), Vec::new());
    for (axis, bounds) in grid.iter().enumerate() {
        let (id, exprs) = (kernel.fresh_value(Scalar::USIZE).1, &mut kernel.exprs);
        let [start, extent] = bounds.map(|it| exprs.cast(it, Scalar::USIZE));
        let end = exprs.binary(Add, start, extent);
        algebra.oracle.bound(exprs, id, start, end);
        rewriter.bind(exprs.add(Expr::Id(axis), Scalar::USIZE), id);
        axes.push((id, extent));
    }

    let (mut fields, mut base) = (SortedMap::<i64, Field>::default(), None);
    for &((index, ty), uses) in accesses.entries() {
        let (len, exprs) = (kernel.scalars_in(memory, ty)?, &mut kernel.exprs);
        let any = rewriter.expr(exprs, index);
        let any = exprs.cast(any, Scalar::USIZE);
        let is_inside = exprs.binary(Lt, any, len);
        if algebra.oracle.origin(exprs, any) == Origin::Data
            || !algebra.oracle.holds(exprs, is_inside)
        {
            return None;
        }
        let bytes = exprs.with(Mul, any, ty.bytes() as i128);
        let Polynomial { terms, offset } = algebra.polynomial(exprs, bytes);
        let field = fields.get_or_insert_with(offset, || Field {
            index,
            ty,
            is_stored: false,
            aliases: Vec::new(),
        });
        field.is_stored |= uses.stores > 0;
        field.aliases.push(index);
        let is_like_others = field.ty == ty && *base.get_or_insert_with(|| terms.clone()) == terms;
        // Another variant of an enum may have any byte where this one has a `bool`.
        let loses_bits = ty == Scalar::Bool && uses.stores > 0;
        if loses_bits || !is_like_others || fields.entries().len() > MOST_KEPT {
            return None;
        }
    }

    let (first, mut end) = (i128::from(fields.entries()[0].0), i128::MIN);
    for (offset, field) in fields.entries() {
        if i128::from(*offset) < end {
            return None;
        }
        end = i128::from(*offset) + field.ty.bytes() as i128;
    }
    let (terms, offset) = (base?, 0);
    let span = Some(end - first).filter(|&it| it <= LONGEST_STEP)?;
    let is_own = is_private(kernel, algebra, &Polynomial { terms, offset }, span, &axes);
    is_own.then(|| fields.into_values().collect())
}

/// Whether `span` bytes from `base` are other bytes for each id. `axes` has ids and their numbers.
fn is_private(
    kernel: &mut Kernel,
    algebra: &mut Algebra<'_>,
    base: &Polynomial,
    span: i128,
    axes: &[(ExprId, ExprId)],
) -> bool {
    let (exprs, ty) = (&mut kernel.exprs, Scalar::USIZE);
    let mut rest = base.expr(exprs, ty);
    let (mut inner, mut count) = (exprs.integer(ty, span), exprs.usize(1));
    for &(id, extent) in axes {
        let Some(step) = base.coefficient(id, ty).map(|it| it.expr(exprs, ty)) else {
            return false;
        };
        let room = exprs.binary(Div, step, inner);
        let (has_room, oracle) = (exprs.binary(Ge, room, count), &mut algebra.oracle);
        if oracle.origin(exprs, step) != Origin::Launch
            || !oracle.tests(exprs, step, Le, LONGEST_STEP)
            || !oracle.holds(exprs, has_room)
        {
            return false;
        }
        let steps = exprs.binary(Mul, id, step);
        (rest, inner, count) = (exprs.binary(Sub, rest, steps), step, extent);
    }
    let rest = algebra.polynomial(exprs, rest).expr(exprs, ty);
    algebra.oracle.origin(exprs, rest) == Origin::Launch
}

fn rewrite(kernel: &mut Kernel, memory: Handle<Memory>, fields: &[Field]) {
    let (name, position) = (kernel.memories[memory].name.clone(), Position::default());
    let changed = kernel.fresh_variable("changed", Scalar::Bool);
    let [no, yes] = [false, true].map(|it| StmtKind::Assign {
        variable: changed,
        expr: kernel.exprs.bool(it),
    });
    let (mut all, mut stores, mut homes) = (vec![no], Vec::new(), SortedMap::default());
    for field in fields {
        let (index, variable) = (field.index, kernel.fresh_variable(&name, field.ty));
        let (value, expr) = kernel.fresh_value(field.ty);
        all.push(StmtKind::load(vec![value], memory, index));
        all.push(StmtKind::Assign { variable, expr });
        if field.is_stored {
            let (value, expr) = kernel.fresh_value(field.ty);
            stores.push(StmtKind::Read { value, variable });
            stores.push(StmtKind::store(memory, index, vec![expr]));
        }
        for &alias in &field.aliases {
            homes.insert((alias, field.ty), variable);
        }
    }

    let mut body = std::mem::take(&mut kernel.body);
    walk_mut(&mut body, &mut |stmt| {
        let access = stmt.kind.access().filter(|it| it.0 == memory);
        let Some(((_, index), ty)) = access.zip(scalar(kernel, &stmt.kind)) else {
            return;
        };
        let variable = *homes.get(&(index, ty)).expect("each access has a field");
        stmt.kind = match stmt.kind {
            StmtKind::Store { expr, .. } => {
                let both = [StmtKind::Assign { variable, expr }, yes.clone()];
                let body = both.map(|it| it.at(stmt.position)).into();
                when(kernel.exprs.bool(true), body)
            }
            ref load => StmtKind::Read {
                value: load.defines()[0],
                variable,
            },
        };
    });
    let placed =
        |kinds: Vec<StmtKind>| Block::from_iter(kinds.into_iter().map(|it| it.at(position)));
    let (value, is_changed) = kernel.fresh_value(Scalar::Bool);
    let variable = changed;
    let ending = vec![
        StmtKind::Read { value, variable },
        when(is_changed, placed(stores)),
    ];
    kernel.body = [placed(all), body, placed(ending)]
        .into_iter()
        .flatten()
        .collect();
}
