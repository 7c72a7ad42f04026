//! Random race-free integer kernels, in the shapes that lowering makes.

mod control;

use std::sync::Arc;

use crate::Scalar::{self, *};
use crate::ir::BinaryOp::{self, *};
use crate::ir::{
    Block, Expr, ExprId, Handle, Input, Kernel, Label, Memory, Position, Report, Space, StmtKind,
    UnaryOp, Variable,
};

pub const INTEGERS: [Scalar; 8] = [U8, U16, U32, U64, I8, I16, I32, I64];
pub const ARITHMETIC: [BinaryOp; 12] = [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Min, Max];
pub const TESTS: [BinaryOp; 9] = [
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    AddOverflows,
    SubOverflows,
    MulOverflows,
];
/// Ids are below this in a grid of several axes. The input that is a row's length is no less.
pub const ROW: usize = 16;
const ARRAY_LEN: usize = 4;

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.bits() as usize % limit
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// Mostly small, or next to where some type ends.
    pub fn number(&mut self) -> i128 {
        let near = self.below(5) as i128 - 2;
        match self.below(6) {
            0 => near + (1 << self.pick(&[7, 8, 31, 32, 63])),
            1 => near,
            _ => self.below(9) as i128,
        }
    }
}

#[derive(Clone, Copy)]
struct Buffer {
    memory: Handle<Memory>,
    len: ExprId,
    stride: usize,
}

pub struct Generator<'a> {
    random: &'a mut Random,
    kernel: Kernel,
    block: Block,
    /// The integers that are in scope.
    numbers: Vec<ExprId>,
    variables: Vec<Handle<Variable>>,
    /// The enclosing labels, and whether each is a loop's.
    labels: Vec<(Handle<Label>, bool)>,
    /// An input, an output, a private array and a table.
    buffers: Vec<Buffer>,
    item: ExprId,
    row: ExprId,
    /// The private array, or else the output: lanes have no arrays.
    private: usize,
}

impl<'a> Generator<'a> {
    /// Its inputs are the lengths of its two buffers, two numbers and the length of a row. The
    /// buffers hold a few scalars for each work item, and `element_bytes` says how many.
    pub fn kernel(random: &'a mut Random) -> Kernel {
        let mut kernel = Kernel {
            name: "random".into(),
            dimensions: random.pick(&[1, 1, 2, 2, 3]),
            ..Kernel::default()
        };
        let mut numbers = Vec::new();
        for ty in [
            Scalar::USIZE,
            Scalar::USIZE,
            Scalar::USIZE,
            random.pick(&INTEGERS),
            Scalar::USIZE,
        ] {
            let input = kernel.inputs.add(Input {
                name: "n".into(),
                ty,
            });
            numbers.push(kernel.exprs.add(Expr::Input(input), ty));
        }
        let (x, row) = (kernel.exprs.add(Expr::Id(0), Scalar::USIZE), numbers[4]);
        numbers.extend([x, x, x]);
        let mut this = Self {
            private: random.pick(&[1, 2]),
            random,
            kernel,
            block: Block::new(),
            numbers,
            variables: Vec::new(),
            labels: Vec::new(),
            buffers: Vec::new(),
            item: x,
            row,
        };
        for axis in 1..this.kernel.dimensions {
            let id = this.kernel.exprs.add(Expr::Id(axis), Scalar::USIZE);
            this.numbers.extend([id, id]);
        }
        this.item = this.place(|_, id| id);
        this.memories();
        let depth = this.random.pick(&[0, 2, 3]);
        this.statements(depth);
        for _ in 0..2 {
            this.store();
        }
        this.kernel.body = this.block;
        this.kernel
    }

    /// The number of the item whose coordinates are what `moved` makes of the ids.
    fn place(&mut self, mut moved: impl FnMut(&mut Self, ExprId) -> ExprId) -> ExprId {
        let mut place = self.kernel.exprs.usize(0);
        for axis in (0..self.kernel.dimensions).rev() {
            let id = self.kernel.exprs.add(Expr::Id(axis), Scalar::USIZE);
            let (own, exprs) = (moved(self, id), &mut self.kernel.exprs);
            let stride = if axis == 0 {
                self.row
            } else {
                exprs.usize(ROW)
            };
            let ahead = exprs.binary(Mul, place, stride);
            place = exprs.binary(Add, ahead, own);
        }
        place
    }

    /// A coordinate near `id`, as stencils and sums have them.
    fn near(&mut self, id: ExprId) -> ExprId {
        let (step, last) = (
            self.random.below(3) as i128,
            self.numbers[self.numbers.len() - 1],
        );
        let exprs = &mut self.kernel.exprs;
        match self.random.below(9) {
            0 => {
                let far = exprs.with(Max, id, step);
                exprs.with(Sub, far, step)
            }
            1 => {
                let (next, end) = (exprs.with(Add, id, step), exprs.with(Sub, self.row, 1));
                exprs.binary(Min, next, end)
            }
            2 => {
                let signed = exprs.cast(id, I32);
                let before = exprs.with(Sub, signed, step);
                let clamped = exprs.with(Max, before, 0);
                exprs.cast(clamped, Scalar::USIZE)
            }
            3 if exprs.ty(last).bits() >= 32 => exprs.cast(last, Scalar::USIZE),
            4 | 5 => {
                let ty = self.random.pick(&[Scalar::USIZE, I32]);
                let [id, row] = [id, self.row].map(|it| exprs.cast(it, ty));
                let lap = exprs.with(Mul, row, self.random.pick(&[0, 1, 1]));
                let ahead = exprs.binary(Add, id, lap);
                let moved = exprs.plus(ahead, step - 1);
                let result = exprs.binary(self.random.pick(&[Rem, Rem, Div]), moved, row);
                exprs.cast(result, Scalar::USIZE)
            }
            _ => id,
        }
    }

    fn memories(&mut self) {
        for slot in 0..4 {
            let (ty, stride) = (
                self.random.pick(&[U8, U8, I8, I16, U32, U64, Bool]),
                self.random.pick(&[1, 1, 2, 3, 4]),
            );
            let (space, len) = match slot {
                0 | 1 => {
                    let (extents, element_bytes) = (vec![Handle::at(slot)], stride * ty.bytes());
                    let len = self.with(Mul, self.numbers[slot], stride as i128);
                    (
                        Space::Global {
                            slot,
                            writable: slot == 1,
                            extents,
                            element_bytes,
                        },
                        len,
                    )
                }
                2 => (
                    Space::Private { len: ARRAY_LEN },
                    self.kernel.exprs.usize(ARRAY_LEN),
                ),
                _ => {
                    let bits = (0..ARRAY_LEN)
                        .map(|_| ty.wrap(self.random.number()))
                        .collect();
                    (Space::Constant { bits }, self.kernel.exprs.usize(ARRAY_LEN))
                }
            };
            let memory = self.kernel.memories.add(Memory {
                name: "m".into(),
                ty,
                space,
            });
            self.buffers.push(Buffer {
                memory,
                len,
                stride,
            });
        }
        for index in 0..ARRAY_LEN {
            let (memory, index) = (self.buffers[2].memory, self.kernel.exprs.usize(index));
            let expr = self.expr(self.kernel.memories[memory].ty, 1);
            self.emit(StmtKind::Store {
                memory,
                index,
                expr,
            });
        }
    }

    fn emit(&mut self, kind: StmtKind) {
        self.block.push(kind.at(Position::default()));
    }

    fn with(&mut self, op: BinaryOp, left: ExprId, right: i128) -> ExprId {
        self.kernel.exprs.with(op, left, right)
    }

    fn expr(&mut self, ty: Scalar, depth: usize) -> ExprId {
        if ty == Bool {
            return self.condition(depth);
        }
        let expr = match self.random.below(if depth == 0 { 3 } else { 9 }) {
            0 => Expr::Constant(ty.wrap(self.random.number())),
            1 => Expr::Unary(UnaryOp::Cast, self.random.pick(&self.numbers)),
            2 => Expr::Unary(
                UnaryOp::Cast,
                self.random.pick(&self.numbers[self.numbers.len() - 3..]),
            ),
            3 => {
                let from = self.random.pick(&INTEGERS);
                Expr::Unary(UnaryOp::Cast, self.expr(from, depth - 1))
            }
            4 if self.random.below(4) == 0 => Expr::Unary(
                self.random.pick(&[UnaryOp::Neg, UnaryOp::Not]),
                self.expr(ty, depth - 1),
            ),
            4 => Expr::Select(
                self.condition(depth - 1),
                self.expr(ty, depth - 1),
                self.expr(ty, depth - 1),
            ),
            _ => {
                let (op, left, mut right) = (
                    self.random.pick(&ARITHMETIC),
                    self.expr(ty, depth - 1),
                    self.expr(ty, depth - 1),
                );
                if matches!(op, Div | Rem) {
                    right = self.with(Or, right, 1);
                }
                Expr::Binary(op, left, right)
            }
        };
        self.kernel.exprs.add(expr, ty)
    }

    fn condition(&mut self, depth: usize) -> ExprId {
        let (ty, op) = match self.random.below(5) {
            0 if depth > 0 => (Bool, self.random.pick(&[And, Or, Xor, Eq])),
            1 => (self.random.pick(&INTEGERS), self.random.pick(&TESTS)),
            _ => (Scalar::USIZE, self.random.pick(&TESTS[..6])),
        };
        let [left, right] = [(); 2].map(|()| self.expr(ty, depth.saturating_sub(1)));
        let test = self.kernel.exprs.binary(op, left, right);
        if self.random.below(4) == 0 {
            self.kernel.exprs.not(test)
        } else {
            test
        }
    }

    fn check(&mut self, holds: ExprId, argument: ExprId) {
        let (position, text) = (Position::default(), Arc::new(|_: &[u64]| String::new()));
        let report = self.kernel.reports.add(Report { position, text });
        self.emit(StmtKind::Check {
            holds,
            report,
            arguments: vec![argument],
        });
    }

    /// A checked index. In the output it is one of the work item's own.
    fn index(&mut self, slot: usize) -> ExprId {
        let Buffer { len, stride, .. } = self.buffers[slot];
        let own = self.with(Mul, self.item, stride as i128);
        let field = self.random.below(stride) as i128;
        let any = self.expr(Scalar::USIZE, 2);
        let index = match (slot, self.random.below(if slot == 0 { 12 } else { 8 })) {
            (_, 8..) => {
                let place = self.place(Self::near);
                let first = self.with(Mul, place, stride as i128);
                self.with(Add, first, field)
            }
            (1, _) | (0, 0..4) => self.with(Add, own, field),
            (0, 4) => self.with(Add, own, field + stride as i128),
            (2.., 0..3) => self.kernel.exprs.usize(field as usize),
            (2.., 3..5) => self
                .kernel
                .exprs
                .cast(self.numbers[self.numbers.len() - 1], Scalar::USIZE),
            (_, 5) => any,
            _ => {
                let last = self.with(Sub, len, 1);
                self.kernel.exprs.binary(Min, any, last)
            }
        };
        let holds = self.kernel.exprs.binary(Lt, index, len);
        self.check(holds, index);
        index
    }

    fn load(&mut self, slot: usize) {
        let (memory, index) = (self.buffers[slot].memory, self.index(slot));
        let (value, expr) = self.kernel.fresh_value(self.kernel.memories[memory].ty);
        self.emit(StmtKind::Load {
            value,
            memory,
            index,
        });
        self.numbers.push(expr);
    }

    fn store(&mut self) {
        let slot = self.random.pick(&[1, 1, 1, self.private]);
        let (memory, index) = (self.buffers[slot].memory, self.index(slot));
        let expr = self.expr(self.kernel.memories[memory].ty, 2);
        self.emit(StmtKind::Store {
            memory,
            index,
            expr,
        });
    }

    fn read(&mut self, variable: Handle<Variable>) -> ExprId {
        let (value, expr) = self.kernel.fresh_value(self.kernel.variables[variable].ty);
        self.emit(StmtKind::Read { value, variable });
        self.numbers.push(expr);
        expr
    }

    fn assign(&mut self, variable: Handle<Variable>) {
        let expr = self.expr(self.kernel.variables[variable].ty, 2);
        self.emit(StmtKind::Assign { variable, expr });
    }
}
