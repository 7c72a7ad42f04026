//! Joins the loads of each stretch without effects into wide ones, and keeps early loads in bounds.
//!
//! A family loads everything where it first loads anything. A run has no gaps at its ends, except
//! within an element that is accessed, so it is in bounds if the loads were.
//!
//! A load is early if it may run where the user's would not, and so have any index. It is clamped
//! to its memory, unless that is proven to change nothing.

use super::algebra::Algebra;
use super::guard::{define, when};
use super::runs::{Family, Kin, Widths};
use crate::Scalar;
use crate::ir::{
    BinaryOp, Block, ExprId, Handle, Kernel, Memory, Position, Space, StmtKind, Value,
};
use crate::sorted::{SortedMap, SortedSet};

pub struct Coalesce<'a, 'o> {
    pub kernel: &'a mut Kernel,
    pub algebra: &'a mut Algebra<'o>,
    pub widths: Widths,
    /// The early loads. Their memories are not empty.
    pub early: &'a SortedSet<Handle<Value>>,
}

/// Where a run lies in its memory.
struct Place {
    index: ExprId,
    /// The end of the memory's last whole run.
    end: ExprId,
    scalars: ExprId,
    /// Whether it is in bounds on every path.
    is_inside: bool,
}

impl Coalesce<'_, '_> {
    /// `forward` must run next, to remove the variables that this adds.
    pub fn block(&mut self, block: &mut Block) {
        let mut stretch = Block::new();
        for mut stmt in std::mem::take(block) {
            if stmt.kind.only_moves() || matches!(stmt.kind, StmtKind::Load { .. }) {
                stretch.push(stmt);
                continue;
            }
            self.stretch(std::mem::take(&mut stretch), block);
            stmt.kind.blocks_mut().for_each(|inner| self.block(inner));
            if let StmtKind::Store {
                memory,
                ref mut index,
                expr,
            } = stmt.kind
            {
                *index = self.tile_index(memory, self.kernel.exprs.ty(expr), *index);
            }
            block.push(stmt);
        }
        self.stretch(stretch, block);
    }

    /// Lets an unrolled loop's stores to local memory share one address.
    fn tile_index(&mut self, memory: Handle<Memory>, ty: Scalar, index: ExprId) -> ExprId {
        if self.kernel.tile_len(memory, ty, self.widths).is_none() {
            return index;
        }
        let (kin, offset) = Kin::of(self.kernel, self.algebra, memory, ty, index);
        let family = Family::new(
            self.kernel,
            self.algebra,
            self.widths,
            &kin,
            1,
            (index, offset),
        );
        family.index(self.kernel, offset, 1)
    }

    fn has_families(&self, memory: Handle<Memory>, ty: Scalar) -> bool {
        self.kernel.is_sized(memory) || self.kernel.tile_len(memory, ty, self.widths).is_some()
    }

    fn stretch(&mut self, stretch: Block, out: &mut Block) {
        let (mut families, mut places) = (SortedMap::<_, SortedSet<_>>::default(), Vec::new());
        let mut early = SortedSet::default();
        for stmt in &stretch {
            places.push(match stmt.kind {
                StmtKind::Load {
                    value,
                    memory,
                    index,
                } if self.has_families(memory, self.kernel.values[value].ty) => {
                    let ty = self.kernel.values[value].ty;
                    let (kin, offset) = Kin::of(self.kernel, self.algebra, memory, ty, index);
                    let offsets = families.get_or_insert_with(kin.clone(), Default::default);
                    offsets.add(offset);
                    if self.early.get(&value).is_some() {
                        early.add(kin.clone());
                    }
                    Some((kin, offset, value, index))
                }
                _ => None,
            });
        }
        let mut contents = SortedMap::default();
        for (stmt, place) in stretch.into_iter().zip(places) {
            let Some((kin, offset, value, index)) = place else {
                out.push(stmt);
                continue;
            };
            let offsets = families.get(&kin).expect("each load has a family");
            let loaded = contents.get_or_insert_with(kin.clone(), || {
                let (count, first) = (offsets.entries().len(), (index, offset));
                let family =
                    Family::new(self.kernel, self.algebra, self.widths, &kin, count, first);
                let is_early = early.get(&kin).is_some();
                self.family(&family, offsets, is_early, stmt.position, out)
            });
            let content = loaded.get(&offset).expect("runs cover what is loaded");
            out.extend(define(self.kernel, value, *content, stmt.position));
        }
    }

    /// Loads all of `offsets`.
    fn family(
        &mut self,
        family: &Family,
        offsets: &SortedSet<i64>,
        is_early: bool,
        position: Position,
        out: &mut Block,
    ) -> SortedMap<i64, ExprId> {
        let element_bytes = match self.kernel.memories[family.memory].space {
            Space::Global { element_bytes, .. } => element_bytes,
            _ => family.ty.bytes(),
        };
        let may_load = |start: i64, len: i64| {
            let edge = match (len as usize * family.ty.bytes()).is_multiple_of(element_bytes) {
                true => (element_bytes / family.ty.bytes()).max(1) as i64,
                false => 1,
            };
            let touches = |from| !offsets.range(from..from + edge).is_empty();
            let halves = [start, start + len / 2].map(|from| offsets.range(from..from + len / 2));
            let is_wanted = offsets.range(start..start + len).len() > 1;
            is_wanted && touches(start) && touches(start + len - edge)
                || halves.iter().all(|it| !it.is_empty())
                    && self.kernel.is_read_only(family.memory)
                    && self.place(family, start, len).is_inside
        };
        let mut contents = SortedMap::default();
        for (start, len) in family.runs(offsets, may_load) {
            let scalars = if is_early {
                self.clamped(family, start, len, position, out)
            } else {
                let index = family.index(self.kernel, start, len);
                family.load(self.kernel, index, len, position, out)
            };
            for (offset, expr) in (start..).zip(scalars) {
                contents.insert(offset, expr);
            }
        }
        contents
    }

    fn place(&mut self, family: &Family, start: i64, len: i64) -> Place {
        use BinaryOp::*;
        let scalars = self.kernel.scalars_in(family.memory, family.ty);
        let scalars = scalars.expect("only buffers and tables have families");
        let mut index = family.wrapping_index(self.kernel, start);
        let (exprs, oracle) = (&mut self.kernel.exprs, &mut self.algebra.oracle);
        let (mut end, ty) = (exprs.with(And, scalars, (-len).into()), exprs.ty(index));
        match oracle.tests(exprs, end, Le, ty.max_value()) {
            true => end = exprs.cast(end, ty),
            false => index = exprs.cast(index, Scalar::USIZE),
        }
        let is_inside = exprs.binary(Lt, index, end);
        Place {
            index,
            end,
            scalars,
            is_inside: oracle.holds(exprs, is_inside),
        }
    }

    fn clamped(
        &mut self,
        family: &Family,
        start: i64,
        len: i64,
        position: Position,
        out: &mut Block,
    ) -> Vec<ExprId> {
        use BinaryOp::*;
        let Place {
            index,
            end,
            scalars,
            is_inside,
        } = self.place(family, start, len);
        let (exprs, oracle) = (&mut self.kernel.exprs, &mut self.algebra.oracle);
        if is_inside {
            let index = family.index(self.kernel, start, len);
            return family.load(self.kernel, index, len, position, out);
        }
        if len > 1 && !oracle.tests(exprs, end, Gt, 0) {
            return self.singly(family, start, len, position, out);
        }
        let (last, is_past) = (
            exprs.with(Sub, end, len.into()),
            exprs.binary(Eq, index, end),
        );
        let is_whole = oracle.divides(exprs, len as usize, scalars);
        let index = exprs.binary(Min, index, last);
        let index = self.algebra.converted(exprs, index).unwrap_or(index);
        let index = family.carried(self.kernel, index, len);
        let loaded = family.load(self.kernel, index, len, position, out);
        if is_whole {
            return loaded;
        }

        // The memory ends within a run.
        let mut ending = Block::new();
        let singles = self.singly(family, start, len, position, &mut ending);
        let mut reads = Block::new();
        let merged = loaded.into_iter().zip(singles).map(|(usual, single)| {
            let variable = self.kernel.fresh_variable("part", family.ty);
            let (value, merged) = self.kernel.fresh_value(family.ty);
            let assign = |expr| StmtKind::Assign { variable, expr }.at(position);
            out.push(assign(usual));
            ending.push(assign(single));
            reads.push(StmtKind::Read { value, variable }.at(position));
            merged
        });
        let merged = merged.collect();
        out.push(when(is_past, ending).at(position));
        out.append(&mut reads);
        merged
    }

    fn singly(
        &mut self,
        family: &Family,
        start: i64,
        len: i64,
        position: Position,
        out: &mut Block,
    ) -> Vec<ExprId> {
        let singles =
            (start..start + len).flat_map(|at| self.clamped(family, at, 1, position, out));
        singles.collect()
    }
}
