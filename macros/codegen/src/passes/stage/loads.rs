//! Stages the loads of a loop that all work items run alike.
//!
//! The loop runs in chunks. The group loads a chunk together while it works on the one before.
//! Each index is one that some work item has on some trip, so it is in bounds.

use super::{LOCAL_BYTES, Stage, barrier};
use crate::Scalar;
use crate::ir::BinaryOp::*;
use crate::ir::{Block, Expr, ExprId, Handle, Memory, Stmt, StmtKind, Value, walk};
use crate::passes::guard::{define, guarded, when};
use crate::passes::oracle::Origin;
use crate::passes::rewriter::Rewriter;
use crate::passes::unroll::{leaves, size};

/// The most bytes that one work item holds for the next chunk.
const HELD_BYTES: usize = 288;

/// A loop with no more statements would wait for each load from local memory in turn.
const SMALL_LOOP: usize = 2;

/// What loads that are staged together have in common.
#[derive(Clone, Copy, PartialEq)]
struct Kind {
    memory: Handle<Memory>,
    ty: Scalar,
    /// The scalars in each.
    len: usize,
    /// The number of different indices in a group on each axis, on one trip.
    spread: [usize; 2],
    /// Whether the next trip is nearer in memory than the next work item.
    follows_trips: bool,
}

/// Each load has a slot for each trip of a chunk and each place in its spread.
struct Pool {
    kind: Kind,
    /// Each load's place in the loop, and its index.
    loads: Vec<(usize, ExprId)>,
}

impl Pool {
    fn slots(&self, trips: usize) -> usize {
        trips * self.kind.spread[0] * self.kind.spread[1]
    }

    fn rounds(&self, trips: usize, threads: usize) -> usize {
        (self.loads.len() * self.slots(trips)).div_ceil(threads)
    }

    /// The runs between two places, or two trips. An odd number keeps them in different banks.
    fn pitch(&self, trips: usize) -> usize {
        match self.kind.follows_trips {
            true => trips + 1,
            false => self.slots(1),
        }
    }

    /// The runs that one load takes.
    fn stride(&self, trips: usize) -> usize {
        self.pitch(trips)
            * if self.kind.follows_trips {
                self.slots(1)
            } else {
                trips
            }
    }

    fn scalars(&self, trips: usize, threads: usize) -> usize {
        let loads = (self.rounds(trips, threads) * threads).div_ceil(self.slots(trips));
        loads * self.stride(trips) * self.kind.len
    }
}

/// The loop that is staged.
#[derive(Clone, Copy)]
struct Chunks {
    counter: ExprId,
    start: ExprId,
    end: ExprId,
    /// The trips in each.
    trips: usize,
}

impl Stage<'_, '_> {
    pub(super) fn loads(&mut self, block: &[Stmt]) -> Option<Block> {
        let place = block.iter().position(|stmt| stmt.kind.is_loop())?;
        let position = block[place].position;
        let StmtKind::For {
            label,
            counter,
            start,
            end,
            mut body,
        } = block[place].kind.clone()
        else {
            return None;
        };
        let mut jumps = false;
        walk(&body, &mut |stmt| {
            jumps |=
                matches!(stmt.kind, StmtKind::Break(it) | StmtKind::Continue(it) if it == label);
        });
        let (count, runs) = (
            self.kernel.exprs.distance(start, end),
            self.kernel.exprs.binary(Lt, start, end),
        );
        let (count_ty, trip) = (self.kernel.exprs.ty(count), self.kernel.value_expr(counter));
        if jumps
            || count_ty.bits() < 32
            || self.oracle.origin(&self.kernel.exprs, runs) != Origin::Launch
        {
            return None;
        }
        let (pools, threads) = (self.pools(&body, trip), self.threads());
        let fits = |&trips: &usize| {
            let bytes = |each: &dyn Fn(&Pool) -> usize| {
                pools
                    .iter()
                    .map(|it| each(it) * it.kind.ty.bytes())
                    .sum::<usize>()
            };
            bytes(&|it| it.scalars(trips, threads)) <= LOCAL_BYTES
                && bytes(&|it| it.rounds(trips, threads) * it.kind.len) <= HELD_BYTES
        };
        let most = if pools.iter().all(|it| it.slots(1) == 1) {
            threads
        } else {
            64
        };
        let trips = (1..=most.ilog2())
            .rev()
            .map(|power| 1 << power)
            .find(fits)?;
        if pools.is_empty() || !self.oracle.holds(&self.kernel.exprs, runs) {
            return None;
        }
        let chunks = Chunks {
            counter: trip,
            start,
            end,
            trips,
        };

        let ((chunk_value, chunk), (step_value, step)) = (
            self.kernel.fresh_value(count_ty),
            self.kernel.fresh_value(count_ty),
        );
        let exprs = &mut self.kernel.exprs;
        let (zero, done) = (
            exprs.constant(count_ty, 0),
            exprs.with(Mul, chunk, trips as i128),
        );
        let (next, short_step) = (
            exprs.plus(done, trips as i128),
            exprs.cast(step, Scalar::U32),
        );
        let [mut first, mut hand_over, mut fetch] = [(); 3].map(|()| Block::new());
        for pool in &pools {
            let Kind {
                memory, ty, len, ..
            } = pool.kind;
            let local = self.local(memory, "tile", ty, pool.scalars(trips, threads));
            for round in 0..pool.rounds(trips, threads) {
                let held = Vec::from_iter((0..len).map(|_| self.kernel.fresh_variable("next", ty)));
                let mut address = zero;
                for (done, out) in [(zero, &mut first), (next, &mut fetch)] {
                    let index;
                    (index, address) = self.served(pool, chunks, round, done);
                    let (values, exprs): (_, Vec<_>) =
                        held.iter().map(|_| self.kernel.fresh_value(ty)).unzip();
                    out.push(StmtKind::load(values, memory, index).at(position));
                    let assigns = held.iter().zip(exprs);
                    out.extend(
                        assigns.map(|(&variable, expr)| {
                            StmtKind::Assign { variable, expr }.at(position)
                        }),
                    );
                }
                let reads = held.into_iter().map(|variable| {
                    let (value, expr) = self.kernel.fresh_value(ty);
                    hand_over.push(StmtKind::Read { value, variable }.at(position));
                    expr
                });
                let store = StmtKind::store(local, address, reads.collect());
                hand_over.push(store.at(position));
            }
            for (number, &(at, _)) in pool.loads.iter().enumerate() {
                let number = self.kernel.exprs.constant(Scalar::U32, number as u64);
                let own = [0, 1].map(|axis| match pool.kind.spread[axis] {
                    1 => self.kernel.exprs.constant(Scalar::U32, 0),
                    _ => self.local_id(axis),
                });
                let own = self.sum(own[1], pool.kind.spread[0], own[0]);
                let address = self.address(pool, trips, number, own, short_step);
                let values: Vec<Handle<Value>> = body[at].kind.defines().to_vec();
                body[at].kind = StmtKind::load(values, local, address);
            }
        }

        let exprs = &mut self.kernel.exprs;
        let (left, number) = (
            exprs.binary(Sub, count, done),
            exprs.binary(Add, done, step),
        );
        let steps = match self.oracle.divides(exprs, trips, count) {
            true => exprs.constant(count_ty, trips as u64),
            false => exprs.with(Min, left, trips as i128),
        };
        let number = exprs.cast(number, exprs.ty(start));
        let (number, last) = (exprs.binary(Add, start, number), exprs.with(Sub, count, 1));
        let last = exprs.with(Div, last, trips as i128);
        let all = exprs.plus(last, 1);
        body.splice(..0, define(self.kernel, counter, number, position));
        let repeat = |label, counter, end, body| {
            let start = zero;
            vec![
                StmtKind::For {
                    label,
                    counter,
                    start,
                    end,
                    body,
                }
                .at(position),
            ]
        };
        if size(&body) <= SMALL_LOOP {
            self.kernel.unrolled.insert(label, 16);
        }
        let work = when(self.inside, repeat(label, step_value, steps, body)).at(position);
        let each = [barrier(), hand_over, barrier(), fetch, vec![work]].concat();
        let [ahead, outer] = ["ahead", "chunks"].map(|name| self.kernel.fresh_label(name));
        let ahead = guarded(self.kernel, self.inside, ahead, block[..place].to_vec());
        let after = when(self.inside, block[place + 1..].to_vec()).at(position);
        Some(
            [
                ahead,
                first,
                repeat(outer, chunk_value, all, each),
                vec![after],
            ]
            .concat(),
        )
    }

    fn pools(&mut self, body: &[Stmt], counter: ExprId) -> Vec<Pool> {
        let mut pools: Vec<Pool> = Vec::new();
        for (at, stmt) in body.iter().enumerate() {
            if let Some((kind, index)) = self.kind(&stmt.kind, counter) {
                let known = pools.iter().position(|pool| pool.kind == kind);
                let known = known.unwrap_or_else(|| {
                    let loads = Vec::new();
                    pools.push(Pool { kind, loads });
                    pools.len() - 1
                });
                pools[known].loads.push((at, index));
            }
        }
        pools
    }

    /// `None` unless it is a load that gains.
    fn kind(&mut self, stmt: &StmtKind, counter: ExprId) -> Option<(Kind, ExprId)> {
        let ((memory, index), values) = (stmt.access()?, stmt.defines());
        let ty = self.kernel.values[*values.first()?].ty;
        let (exprs, inputs) = (&self.kernel.exprs, self.oracle.inputs());
        let leaves = leaves(exprs, vec![index]);
        let is_value = |&it: &ExprId| matches!(exprs[it], Expr::Value(_));
        let is_pure = leaves.iter().copied().filter(is_value).eq([counter]);
        if !is_pure || !self.kernel.is_read_only(memory) || ty == Scalar::Bool {
            return None;
        }
        let number = |moved: &Expr| {
            exprs.number(index, &|leaf| match leaf {
                Expr::Input(input) => (*inputs.get(input.index())?).map(i128::from),
                _ => Some(1 + i128::from(leaf == moved)),
            })
        };
        let stride = |leaf| Some(number(leaf)?.abs_diff(number(&Expr::Constant(0))?));
        let has_id = |axis| leaves.iter().any(|&it| exprs[it] == Expr::Id(axis));
        let spread = [0, 1].map(|axis| if has_id(axis) { self.group[axis] } else { 1 });
        let nearest = [Expr::Id(0), Expr::Id(1)];
        let nearest = &nearest[usize::from(spread[0] == 1)];
        let follows_trips = stride(&exprs[counter])? < stride(nearest)?;
        let kind = Kind {
            memory,
            ty,
            len: values.len(),
            spread,
            follows_trips,
        };
        (follows_trips || spread != self.group).then_some((kind, index))
    }

    fn address(
        &mut self,
        pool: &Pool,
        trips: usize,
        load: ExprId,
        place: ExprId,
        trip: ExprId,
    ) -> ExprId {
        let within = match pool.kind.follows_trips {
            true => self.sum(place, pool.pitch(trips), trip),
            false => self.sum(trip, pool.pitch(trips), place),
        };
        let run = self.sum(load, pool.stride(trips), within);
        self.kernel.exprs.with(Mul, run, pool.kind.len as i128)
    }

    /// The index that this work item loads in a round once `done` trips are done, and the address
    /// where that goes. Slots past the loop or the grid repeat the last within it.
    fn served(
        &mut self,
        pool: &Pool,
        chunks: Chunks,
        round: usize,
        done: ExprId,
    ) -> (ExprId, ExprId) {
        let (slot, slots) = (self.slot(0), pool.slots(chunks.trips));
        let (first, threads) = (round * self.threads(), self.threads());
        // Only the work item's own part needs dividing.
        let [mut load, within] = match slots < threads {
            true => self.split(slot, slots),
            false => [self.kernel.exprs.constant(Scalar::U32, 0), slot],
        };
        load = self.kernel.exprs.plus(load, (first / slots) as i128);
        let minors = if pool.kind.follows_trips {
            chunks.trips
        } else {
            pool.slots(1)
        };
        let parts = self.split(within, minors);
        let ahead = [first % slots / minors, first % slots % minors];
        let mut parts = [0, 1].map(|it| self.kernel.exprs.plus(parts[it], ahead[it] as i128));
        if !pool.kind.follows_trips {
            parts.reverse();
        }
        let [place, trip] = parts;

        let mut rewriter = Rewriter::default();
        let [y, x] = self.split(place, pool.kind.spread[0]);
        for (axis, &items) in self.items.iter().enumerate() {
            let own = (axis < 2).then(|| self.local_id(axis));
            let exprs = &mut self.kernel.exprs;
            let (ty, leaf) = (exprs.ty(items), exprs.add(Expr::Id(axis), Scalar::USIZE));
            let mut item = exprs.cast(leaf, ty);
            if let Some(own) = own {
                let [own, other] = [own, [x, y][axis]].map(|it| exprs.cast(it, ty));
                let corner = exprs.binary(Sub, item, own);
                item = exprs.binary(Add, corner, other);
            }
            let size = self.group.get(axis).copied().unwrap_or(1);
            if !self.oracle.divides(exprs, size, items) {
                let last = exprs.with(Sub, items, 1);
                item = exprs.binary(Min, item, last);
            }
            rewriter.bind(leaf, exprs.cast(item, Scalar::USIZE));
        }
        let exprs = &mut self.kernel.exprs;
        let (count, own) = (
            exprs.distance(chunks.start, chunks.end),
            exprs.cast(trip, exprs.ty(done)),
        );
        let (number, last) = (exprs.binary(Add, done, own), exprs.with(Sub, count, 1));
        let number = exprs.binary(Min, number, last);
        let number = exprs.cast(number, exprs.ty(chunks.start));
        rewriter.bind(chunks.counter, exprs.binary(Add, chunks.start, number));

        let loads = pool.loads.iter().enumerate();
        let mut loads = loads.skip(first / slots).take(threads.div_ceil(slots));
        let (_, &(_, index)) = loads.next().expect("a round serves a load");
        let index = loads.fold(
            rewriter.expr(exprs, index),
            |others, (number, &(_, index))| {
                let (is_it, own) = (
                    exprs.with(Eq, load, number as i128),
                    rewriter.expr(exprs, index),
                );
                let [own, others] =
                    [own, others].map(|it| match exprs.ty(own) == exprs.ty(others) {
                        true => it,
                        false => exprs.cast(it, Scalar::USIZE),
                    });
                exprs.select(is_it, own, others)
            },
        );
        (index, self.address(pool, chunks.trips, load, place, trip))
    }
}
