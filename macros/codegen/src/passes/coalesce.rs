//! Joins a block's accesses to neighbouring scalars of a buffer into wide ones.
//!
//! Indices that differ by constants form a family, in which it is known which are equal. Where no
//! other access can touch what a family does, it may load everything first and store everything
//! last. Buffers start at a multiple of [`WIDEST`] bytes, so a run is aligned if the factors in its
//! index are multiples of its length. A run that is stored has no gaps. One that is loaded has
//! none at its ends, except within an element that is accessed.

use super::affine::Affine;
use crate::Scalar;
use crate::ir::{
    BinaryOp, Block, ExprId, Handle, Kernel, Memory, Position, Space, Stmt, StmtKind, Value,
};
use crate::sorted::{SortedMap, SortedSet};

/// The bytes in the widest access.
pub const WIDEST: usize = 16;

/// Whether `block` has only names, loads and stores.
pub fn is_straight(block: &[Stmt]) -> bool {
    use StmtKind::{Load, Name, Store};
    block
        .iter()
        .all(|stmt| matches!(stmt.kind, Name { .. } | Load { .. } | Store { .. }))
}

/// The type that a load or a store accesses.
pub fn accessed_type(kernel: &Kernel, kind: &StmtKind) -> Option<Scalar> {
    match *kind {
        StmtKind::Load { value, .. } => Some(kernel.values[value].ty),
        StmtKind::Store { expr, .. } => Some(kernel.exprs.ty(expr)),
        _ => None,
    }
}

/// `block` is straight. [`super::forward`] must run next, to remove the variables that this adds.
pub fn coalesce(kernel: &mut Kernel, block: Block, packs_words: bool) -> Block {
    let mut stmts: Vec<Block> = block.iter().map(|stmt| vec![stmt.clone()]).collect();
    for family in families(kernel, &block, packs_words) {
        family.rewrite(kernel, &block, &mut stmts);
    }
    stmts.into_iter().flatten().collect()
}

struct Family {
    memory: Handle<Memory>,
    ty: Scalar,
    /// The longest run that is aligned if its offset is a multiple of that length.
    longest: i64,
    element_bytes: usize,
    packs_words: bool,
    /// The index for an offset of 0.
    base: ExprId,
    /// Each access's place in the block, and its offset.
    accesses: Vec<(usize, i64)>,
    position: Position,
}

fn families(kernel: &mut Kernel, block: &[Stmt], packs_words: bool) -> Vec<Family> {
    let mut families = SortedMap::default();
    for (place, stmt) in block.iter().enumerate() {
        let Some(((memory, index), ty)) = stmt.kind.access().zip(accessed_type(kernel, &stmt.kind))
        else {
            continue;
        };
        let Space::Global { element_bytes, .. } = kernel.memories[memory].space else {
            continue;
        };
        let (Affine { terms, offset }, index_ty) =
            (Affine::of(&kernel.exprs, index), kernel.exprs.ty(index));
        let factors = terms
            .entries()
            .iter()
            .fold((WIDEST / ty.bytes()) as i64, |all, (_, factor)| {
                all | factor
            });
        let family = families.get_or_insert_with((memory, ty, index_ty, terms), || {
            let offset = kernel.exprs.integer(index_ty, offset.into());
            Family {
                memory,
                ty,
                longest: 1 << factors.trailing_zeros(),
                element_bytes,
                packs_words,
                base: kernel.exprs.binary(BinaryOp::Sub, index, offset),
                accesses: Vec::new(),
                position: stmt.position,
            }
        });
        family.accesses.push((place, offset));
    }
    let mut counts = vec![0; kernel.memories.len()];
    families
        .entries()
        .iter()
        .for_each(|(_, family)| counts[family.memory.index()] += 1);
    let is_safe = |family: &Family| {
        let is_written = matches!(
            kernel.memories[family.memory].space,
            Space::Global { writable: true, .. }
        );
        let is_near = |&(_, offset): &(usize, i64)| offset.unsigned_abs() < 1 << 30;
        family.accesses.iter().all(is_near) && (!is_written || counts[family.memory.index()] == 1)
    };
    families.into_values().filter(is_safe).collect()
}

impl Family {
    fn rewrite(&self, kernel: &mut Kernel, block: &[Stmt], stmts: &mut [Block]) {
        let (mut loaded, mut stored) = (SortedSet::default(), SortedMap::default());
        for &(place, offset) in &self.accesses {
            match block[place].kind {
                StmtKind::Store { expr, .. } => stored.insert(offset, expr),
                _ if stored.get(&offset).is_none() => _ = loaded.add(offset),
                _ => {}
            }
        }
        let (mut first, mut contents) = (Block::new(), SortedMap::default());
        for (start, len) in self.runs(&loaded, |start, len| self.may_load(&loaded, start, len)) {
            for (offset, expr) in (start..).zip(self.load(kernel, start, len, &mut first)) {
                contents.insert(offset, expr);
            }
        }
        for &(place, offset) in &self.accesses {
            stmts[place] = match block[place].kind {
                StmtKind::Load { value, .. } => {
                    let content = contents.get(&offset).expect("runs cover what is loaded");
                    self.define(kernel, value, *content)
                }
                StmtKind::Store { expr, .. } => {
                    contents.insert(offset, expr);
                    Block::new()
                }
                _ => unreachable!("families have only loads and stores"),
            };
        }
        stmts[self.accesses[0].0].splice(..0, first);
        let last = &mut stmts[self.accesses[self.accesses.len() - 1].0];
        let is_full = |start, len| stored.range(start..start + len).len() as i64 == len;
        for (start, len) in self.runs(&stored, is_full) {
            let scalars = stored
                .range(start..start + len)
                .iter()
                .map(|&(_, expr)| expr)
                .collect();
            last.push(self.store(kernel, start, scalars).at(self.position));
        }
    }

    fn define(&self, kernel: &mut Kernel, value: Handle<Value>, expr: ExprId) -> Block {
        let variable = kernel.fresh_variable("lane", self.ty);
        let kinds = [
            StmtKind::Assign { variable, expr },
            StmtKind::Read { value, variable },
        ];
        kinds.map(|kind| kind.at(self.position)).into()
    }

    /// The start and length of the longest aligned runs that `allows` and that cover `offsets`.
    fn runs<V>(
        &self,
        offsets: &SortedMap<i64, V>,
        allows: impl Fn(i64, i64) -> bool,
    ) -> Vec<(i64, i64)> {
        let mut runs: Vec<(i64, i64)> = Vec::new();
        for &offset in offsets.keys() {
            if runs.last().is_none_or(|(start, len)| offset >= start + len) {
                let lens = (0..=self.longest.ilog2()).rev().map(|power| 1 << power);
                let mut candidates = lens.map(|len: i64| (offset & -len, len));
                runs.extend(candidates.find(|&(start, len)| len == 1 || allows(start, len)));
            }
        }
        runs
    }

    fn may_load(&self, loaded: &SortedSet<i64>, start: i64, len: i64) -> bool {
        let run_bytes = len as usize * self.ty.bytes();
        let holds_elements = run_bytes.is_multiple_of(self.element_bytes);
        let edge = if holds_elements {
            (self.element_bytes / self.ty.bytes()).max(1) as i64
        } else {
            1
        };
        let touches = |from| !loaded.range(from..from + edge).is_empty();
        loaded.range(start..start + len).len() > 1 && touches(start) && touches(start + len - edge)
    }

    /// The type in which a run travels.
    fn carrier(&self, len: i64) -> Scalar {
        let (bytes, run_bytes) = (self.ty.bytes(), self.ty.bytes() * len as usize);
        // Only bytes and vectors may alias other types in C.
        let packs = bytes == 1 && run_bytes >= 4 || bytes == 2 && run_bytes >= 8;
        match self.ty {
            _ if packs && self.packs_words && cfg!(target_endian = "little") => Scalar::U32,
            Scalar::Bool => Scalar::U8,
            ty => ty,
        }
    }

    fn index(&self, kernel: &mut Kernel, start: i64, len: i64) -> ExprId {
        let exprs = &mut kernel.exprs;
        let ty = exprs.ty(self.base);
        let [start, shift] = [start, len.ilog2().into()].map(|it| exprs.integer(ty, it.into()));
        let first = exprs.binary(BinaryOp::Add, self.base, start);
        exprs.binary(BinaryOp::Shr, first, shift)
    }

    fn load(&self, kernel: &mut Kernel, start: i64, len: i64, out: &mut Block) -> Vec<ExprId> {
        let (memory, index, carrier) = (
            self.memory,
            self.index(kernel, start, len),
            self.carrier(len),
        );
        let per_word = carrier.bytes() / self.ty.bytes();
        let (values, words): (Vec<_>, Vec<_>) = (0..len as usize / per_word)
            .map(|_| kernel.fresh_value(carrier))
            .unzip();
        let kind = match values[..] {
            [value] => StmtKind::Load {
                value,
                memory,
                index,
            },
            _ => StmtKind::LoadRun {
                values,
                memory,
                index,
            },
        };
        out.push(kind.at(self.position));
        let exprs = &mut kernel.exprs;
        let scalars = (0..len as usize).map(|lane| {
            let mut word = words[lane / per_word];
            if per_word > 1 {
                let shift = exprs.constant(carrier, (lane % per_word * self.ty.bytes() * 8) as u64);
                word = exprs.binary(BinaryOp::Shr, word, shift);
            }
            if self.ty != Scalar::Bool {
                return exprs.cast(word, self.ty);
            }
            let (byte, zero) = (exprs.cast(word, Scalar::U8), exprs.constant(Scalar::U8, 0));
            exprs.binary(BinaryOp::Ne, byte, zero)
        });
        scalars.collect()
    }

    fn store(&self, kernel: &mut Kernel, start: i64, scalars: Vec<ExprId>) -> StmtKind {
        let len = scalars.len() as i64;
        let (memory, index, carrier) = (
            self.memory,
            self.index(kernel, start, len),
            self.carrier(len),
        );
        let exprs = &mut kernel.exprs;
        let words = scalars
            .chunks(carrier.bytes() / self.ty.bytes())
            .map(|word| {
                if let [scalar] = *word {
                    return exprs.cast(scalar, carrier);
                }
                let zero = exprs.constant(carrier, 0);
                word.iter().enumerate().fold(zero, |word, (lane, &scalar)| {
                    let bits = exprs.cast(scalar, self.ty.unsigned());
                    let bits = exprs.cast(bits, carrier);
                    let shift = exprs.constant(carrier, (lane * self.ty.bytes() * 8) as u64);
                    let bits = exprs.binary(BinaryOp::Shl, bits, shift);
                    exprs.binary(BinaryOp::Or, word, bits)
                })
            });
        match words.collect::<Vec<_>>() {
            words if words.len() == 1 => StmtKind::Store {
                memory,
                index,
                expr: words[0],
            },
            exprs => StmtKind::StoreRun {
                memory,
                index,
                exprs,
            },
        }
    }
}
