//! Wide accesses to neighbouring scalars of a buffer.
//!
//! Indices that differ by constants form a family. Buffers start at a multiple of [`WIDEST`] bytes,
//! so a run is aligned if the terms of its index are multiples of its length.

use super::algebra::{Algebra, Polynomial, Terms};
use super::oracle::Origin;
use super::unroll::leaves;
use crate::Scalar;
use crate::ir::{BinaryOp, Block, Expr, ExprId, Handle, Kernel, Memory, Position, Space, StmtKind};
use crate::sorted::SortedMap;

/// The bytes in the widest access.
pub const WIDEST: usize = 16;
/// Offsets and lengths below this cannot make a 32-bit index change its sign.
const NEAR: i64 = 1 << 30;

/// How a launch's buffers may be accessed.
#[derive(Clone, Copy)]
pub struct Widths {
    /// Whether they all start at a multiple of [`WIDEST`].
    pub is_aligned: bool,
    /// A GPU moves vectors of bytes four at a time, so runs of small integers travel as `u32`s there.
    /// It also gains by runs in local memory.
    pub is_gpu: bool,
}

/// What the accesses of a family share.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kin {
    pub memory: Handle<Memory>,
    pub ty: Scalar,
    index_ty: Scalar,
    terms: Terms,
}

impl Kin {
    /// The family of an access, and its offset in that.
    pub fn of(
        kernel: &mut Kernel,
        algebra: &mut Algebra<'_>,
        memory: Handle<Memory>,
        ty: Scalar,
        index: ExprId,
    ) -> (Self, i64) {
        let mut polynomial = algebra.polynomial(&mut kernel.exprs, index);
        let index_ty = kernel.exprs.ty(index);
        if !(-NEAR..NEAR).contains(&polynomial.offset) || index_ty.bits() < 32 {
            polynomial = Polynomial::atom(index);
        }
        let Polynomial { terms, offset } = polynomial;
        let kin = Self {
            memory,
            ty,
            index_ty,
            terms,
        };
        (kin, offset)
    }

    /// Sets apart the terms that are made of counters with fixed bounds, as a `usize` below [`NEAR`].
    fn parts(&self, kernel: &mut Kernel, algebra: &mut Algebra<'_>) -> Option<[ExprId; 2]> {
        let (exprs, oracle) = (&mut kernel.exprs, &mut algebra.oracle);
        let (counted, others): (Terms, Terms) = self.terms.iter().partition(|(product, _)| {
            let factors = Vec::from_iter(product.iter().flatten().copied());
            (factors.iter()).all(|&it| oracle.origin(exprs, it) == Origin::Position)
                && (leaves(exprs, factors).iter()).all(|&it| oracle.has_fixed_bounds(exprs, it))
        });
        if counted.is_empty() {
            return None;
        }
        let sum = |terms| Polynomial { terms, offset: 0 };
        let counted = sum(counted).expr(exprs, Scalar::USIZE);
        let is_small = oracle.tests(exprs, counted, BinaryOp::Lt, NEAR.into());
        is_small.then(|| [sum(others).expr(exprs, self.index_ty), counted])
    }
}

pub struct Family {
    pub memory: Handle<Memory>,
    pub ty: Scalar,
    /// The longest run that is aligned if its offset is a multiple of that length.
    longest: i64,
    is_gpu: bool,
    /// The index for an offset of 0.
    base: ExprId,
    /// Whether the index of an access that is in bounds is the signed base plus its offset.
    is_near: bool,
    /// The base in two parts, of which the second is a constant once the driver has unrolled loops.
    parts: Option<[ExprId; 2]>,
}

impl Family {
    /// For `count` offsets, of which one has this index.
    pub fn new(
        kernel: &mut Kernel,
        algebra: &mut Algebra<'_>,
        widths: Widths,
        kin: &Kin,
        count: usize,
        (index, offset): (ExprId, i64),
    ) -> Self {
        let Kin { memory, ty, .. } = *kin;
        let is_global = matches!(kernel.memories[memory].space, Space::Global { .. });
        let local_len = kernel.tile_len(memory, ty, widths);
        let most = match is_global && widths.is_aligned || local_len.is_some() {
            true => (WIDEST / ty.bytes()).min(count.next_power_of_two()),
            false => 1,
        };
        let splits = widths.is_gpu && kernel.grouping.synchronizes;
        let parts = splits.then(|| kin.parts(kernel, algebra)).flatten();
        let len = match local_len {
            Some(len) => Some(kernel.exprs.usize(len)),
            None => (kernel.scalars_in(memory, ty)).filter(|_| count > 1 || parts.is_some()),
        };
        let exprs = &mut kernel.exprs;
        let is_short = |len| algebra.oracle.tests(exprs, len, BinaryOp::Le, NEAR.into());
        Self {
            memory,
            ty,
            is_near: kin.index_ty.bits() == 32 && len.is_some_and(is_short),
            parts,
            longest: algebra.alignment(exprs, &kin.terms, most) as i64,
            is_gpu: widths.is_gpu,
            base: exprs.plus(index, (-offset).into()),
        }
    }

    /// The start and length of the longest aligned runs that `allows` and that cover `offsets`.
    pub fn runs<V>(
        &self,
        offsets: &SortedMap<i64, V>,
        mut allows: impl FnMut(i64, i64) -> bool,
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

    /// The type in which a run travels.
    fn carrier(&self, len: i64) -> Scalar {
        let (bytes, run_bytes) = (self.ty.bytes(), self.ty.bytes() * len as usize);
        // Only bytes and vectors may alias other types in C.
        let packs = bytes == 1 && run_bytes >= 4 || bytes == 2 && run_bytes >= 8;
        match self.ty {
            _ if packs && self.is_gpu && cfg!(target_endian = "little") => Scalar::U32,
            Scalar::Bool if len > 1 => Scalar::U8,
            ty => ty,
        }
    }

    /// The index of a scalar, which may be anything where it is not in bounds.
    pub fn wrapping_index(&self, kernel: &mut Kernel, offset: i64) -> ExprId {
        kernel.exprs.plus(self.base, offset.into())
    }

    /// The index of a run's first scalar, as an index of the type in which the run travels.
    pub fn carried(&self, kernel: &mut Kernel, index: ExprId, len: i64) -> ExprId {
        let per_word = self.carrier(len).bytes() / self.ty.bytes();
        kernel
            .exprs
            .with(BinaryOp::Shr, index, per_word.ilog2().into())
    }

    /// Like [`carried`](Self::carried), for a run that is in bounds. Adding the offset last, in 64
    /// bits, lets a family's accesses share one address.
    pub fn index(&self, kernel: &mut Kernel, start: i64, len: i64) -> ExprId {
        if !self.is_near {
            let index = self.wrapping_index(kernel, start);
            return self.carried(kernel, index, len);
        }
        let [base, counted] = self.parts.unwrap_or([self.base, kernel.exprs.usize(0)]);
        let base = kernel.exprs.cast(base, Scalar::I32);
        let [base, counted] = [base, counted].map(|it| self.carried(kernel, it, len));
        let base = kernel.exprs.cast(base, Scalar::USIZE);
        let per_word = self.carrier(len).bytes() / self.ty.bytes();
        let base = kernel.exprs.plus(base, (start / per_word as i64).into());
        // NVIDIA's compiler folds what unrolling makes constant only if that comes last.
        kernel.exprs.binary(BinaryOp::Add, base, counted)
    }

    /// Loads a run, and returns its scalars.
    pub fn load(
        &self,
        kernel: &mut Kernel,
        index: ExprId,
        len: i64,
        position: Position,
        out: &mut Block,
    ) -> Vec<ExprId> {
        let (memory, carrier) = (self.memory, self.carrier(len));
        let per_word = carrier.bytes() / self.ty.bytes();
        let (values, words): (Vec<_>, Vec<_>) = (0..len as usize / per_word)
            .map(|_| kernel.fresh_value(carrier))
            .unzip();
        out.push(StmtKind::load(values, memory, index).at(position));
        let exprs = &mut kernel.exprs;
        let scalars = (0..len as usize).map(|lane| {
            let mut word = words[lane / per_word];
            if per_word > 1 {
                let shift = lane % per_word * self.ty.bytes() * 8;
                word = exprs.with(BinaryOp::Shr, word, shift as i128);
            }
            if self.ty != Scalar::Bool || len == 1 {
                return exprs.cast(word, self.ty);
            }
            let byte = exprs.cast(word, Scalar::U8);
            exprs.with(BinaryOp::Ne, byte, 0)
        });
        scalars.collect()
    }

    /// The statement that stores a run.
    pub fn store(&self, kernel: &mut Kernel, start: i64, scalars: &[ExprId]) -> StmtKind {
        let len = scalars.len() as i64;
        let (memory, carrier) = (self.memory, self.carrier(len));
        let index = self.index(kernel, start, len);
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
                    let shift = lane * self.ty.bytes() * 8;
                    let bits = exprs.with(BinaryOp::Shl, bits, shift as i128);
                    exprs.binary(BinaryOp::Or, word, bits)
                })
            });
        StmtKind::store(memory, index, words.collect())
    }
}

impl Kernel {
    /// The length of local memory that has runs. Its size is fixed, and so it is aligned. A CPU is
    /// better at making vectors of its work items.
    pub(super) fn tile_len(&self, memory: Handle<Memory>, ty: Scalar, on: Widths) -> Option<usize> {
        let memory = &self.memories[memory];
        match memory.space {
            Space::Local(size) if on.is_gpu && size.times.is_none() && memory.ty == ty => {
                Some(size.len)
            }
            _ => None,
        }
    }

    /// The number of scalars of type `ty` in a buffer or a table, as a `usize`.
    pub(super) fn scalars_in(&mut self, memory: Handle<Memory>, ty: Scalar) -> Option<ExprId> {
        let exprs = &mut self.exprs;
        match self.memories[memory].space {
            Space::Constant { ref bits } => Some(exprs.usize(bits.len())),
            Space::Global {
                ref extents,
                element_bytes,
                ..
            } => {
                let one = exprs.usize(1);
                let elements = extents.iter().fold(one, |product, &extent| {
                    let extent = exprs.add(Expr::Input(extent), Scalar::USIZE);
                    exprs.binary(BinaryOp::Mul, product, extent)
                });
                if element_bytes.is_multiple_of(ty.bytes()) {
                    let each = element_bytes / ty.bytes();
                    return Some(exprs.with(BinaryOp::Mul, elements, each as i128));
                }
                let bytes = exprs.with(BinaryOp::Mul, elements, element_bytes as i128);
                Some(exprs.with(BinaryOp::Div, bytes, ty.bytes() as i128))
            }
            _ => None,
        }
    }
}
