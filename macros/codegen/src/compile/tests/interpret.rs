//! Runs IR by its evaluation rules. It panics on a stray access, or a value that is out of scope.

use std::collections::HashMap;

use crate::Scalar;
use crate::ir::{
    BinaryOp, Expr, ExprId, Handle, Kernel, Label, LocalSize, Memory, Space, Stmt, StmtKind,
    UnaryOp, Value,
};

/// A failed check: its report and what it sent.
pub type Failure = (usize, Vec<u64>);

enum Stop {
    Break(Handle<Label>),
    Continue(Handle<Label>),
    Panic(Failure),
}

/// Runs one work item.
pub fn run(
    kernel: &Kernel,
    inputs: &[u64],
    id: [usize; 3],
    buffers: &mut [Vec<u8>],
) -> Option<Failure> {
    let mut item = Item {
        kernel,
        inputs,
        id,
        buffers,
        arrays: HashMap::new(),
        variables: vec![0; kernel.variables.len()],
        values: vec![None; kernel.values.len()],
    };
    match item.block(&kernel.body) {
        Ok(()) => None,
        Err(Stop::Panic(failure)) => Some(failure),
        Err(_) => panic!("a jump is outside what it names"),
    }
}

struct Item<'a> {
    kernel: &'a Kernel,
    inputs: &'a [u64],
    id: [usize; 3],
    buffers: &'a mut [Vec<u8>],
    arrays: HashMap<Handle<Memory>, Vec<u8>>,
    variables: Vec<u64>,
    values: Vec<Option<u64>>,
}

impl Item<'_> {
    fn block(&mut self, block: &[Stmt]) -> Result<(), Stop> {
        let result = block.iter().try_for_each(|stmt| self.stmt(&stmt.kind));
        for value in block.iter().flat_map(|stmt| stmt.kind.defines()) {
            self.values[value.index()] = None;
        }
        result
    }

    /// Returns whether the loop goes on.
    fn trip(&mut self, label: Handle<Label>, body: &[Stmt]) -> Result<bool, Stop> {
        match self.block(body) {
            Err(Stop::Break(target)) if target == label => Ok(false),
            Err(Stop::Continue(target)) if target == label => Ok(true),
            other => other.map(|()| true),
        }
    }

    fn stmt(&mut self, kind: &StmtKind) -> Result<(), Stop> {
        match *kind {
            StmtKind::Name { .. } | StmtKind::Print { .. } => {}
            StmtKind::Read { value, variable } => {
                self.values[value.index()] = Some(self.variables[variable.index()])
            }
            StmtKind::Assign { variable, expr } => {
                self.variables[variable.index()] = self.bits(expr)
            }
            StmtKind::Load {
                value,
                memory,
                index,
            } => self.load(&[value], memory, index),
            StmtKind::LoadTexel { .. } | StmtKind::StoreTexel { .. } => {
                unreachable!("images are not generated")
            }
            StmtKind::LoadRun {
                ref values,
                memory,
                index,
            } => self.load(values, memory, index),
            StmtKind::Store {
                memory,
                index,
                expr,
            } => self.store(&[expr], memory, index),
            StmtKind::StoreRun {
                memory,
                index,
                ref exprs,
            } => self.store(exprs, memory, index),
            StmtKind::Check {
                holds,
                report,
                ref arguments,
            } => {
                if self.bits(holds) == 0 {
                    let sent = arguments
                        .iter()
                        .map(|&argument| self.bits(argument))
                        .collect();
                    return Err(Stop::Panic((report.index(), sent)));
                }
            }
            StmtKind::If {
                condition,
                ref yes,
                ref no,
            } => {
                self.block(if self.bits(condition) != 0 { yes } else { no })?;
            }
            StmtKind::Scope { label, ref body } => drop(self.trip(label, body)?),
            StmtKind::Loop { label, ref body } => while self.trip(label, body)? {},
            StmtKind::For {
                label,
                counter,
                start,
                end,
                ref body,
            } => {
                let ty = self.kernel.values[counter].ty;
                assert_eq!([ty; 2], [start, end].map(|it| self.kernel.exprs.ty(it)));
                for number in ty.value(self.bits(start))..ty.value(self.bits(end)) {
                    self.values[counter.index()] = Some(ty.wrap(number));
                    if !self.trip(label, body)? {
                        break;
                    }
                }
            }
            StmtKind::Fault { .. }
            | StmtKind::Barrier
            | StmtKind::Fence
            | StmtKind::Shuffle { .. }
            | StmtKind::Atomic { .. } => unreachable!("groups are not generated"),
            StmtKind::Break(label) => return Err(Stop::Break(label)),
            StmtKind::Continue(label) => return Err(Stop::Continue(label)),
        }
        Ok(())
    }

    fn bytes(&mut self, memory: Handle<Memory>, place: usize, ty: Scalar) -> &mut [u8] {
        let all = match self.kernel.memories[memory].space {
            Space::Global { slot, .. } => &mut self.buffers[slot],
            // Each group has one work item.
            Space::Private { len } | Space::Local(LocalSize { len, .. }) => self
                .arrays
                .entry(memory)
                .or_insert_with(|| vec![0; len * ty.bytes()]),
            Space::Image { .. } => unreachable!("images are not generated"),
            Space::Constant { ref bits } => self.arrays.entry(memory).or_insert_with(|| {
                let bytes = |bits: &u64| bits.to_le_bytes().into_iter().take(ty.bytes());
                bits.iter().flat_map(bytes).collect()
            }),
        };
        all.chunks_exact_mut(ty.bytes())
            .nth(place)
            .expect("an access is in bounds")
    }

    fn aligned(&self, index: ExprId, len: usize) -> usize {
        let index = self.bits(index) as usize;
        assert!(index.is_multiple_of(len), "a run is aligned");
        index
    }

    fn load(&mut self, values: &[Handle<Value>], memory: Handle<Memory>, index: ExprId) {
        for (place, &value) in (self.aligned(index, values.len())..).zip(values) {
            let (ty, mut bytes) = (self.kernel.values[value].ty, [0; 8]);
            bytes[..ty.bytes()].copy_from_slice(self.bytes(memory, place, ty));
            let bits = u64::from_le_bytes(bytes);
            self.values[value.index()] = Some(if ty == Scalar::Bool {
                bits.min(1)
            } else {
                bits
            });
        }
    }

    fn store(&mut self, exprs: &[ExprId], memory: Handle<Memory>, index: ExprId) {
        for (place, &expr) in (self.aligned(index, exprs.len())..).zip(exprs) {
            let (ty, bytes) = (self.kernel.exprs.ty(expr), self.bits(expr).to_le_bytes());
            self.bytes(memory, place, ty)
                .copy_from_slice(&bytes[..ty.bytes()]);
        }
    }

    fn bits(&self, expr: ExprId) -> u64 {
        self.evaluate(expr, &mut HashMap::new())
    }

    fn evaluate(&self, expr: ExprId, done: &mut HashMap<ExprId, u64>) -> u64 {
        if let Some(&bits) = done.get(&expr) {
            return bits;
        }
        let exprs = &self.kernel.exprs;
        let mut number = |operand| exprs.ty(operand).value(self.evaluate(operand, done));
        let result = match exprs[expr] {
            Expr::Constant(bits) => return bits,
            Expr::Input(input) => return self.inputs[input.index()],
            Expr::Id(axis) => return self.id[axis] as u64,
            Expr::Value(value) => return self.values[value.index()].expect("a value is in scope"),
            Expr::Unary(UnaryOp::Neg, operand) => -number(operand),
            Expr::Unary(UnaryOp::Not, operand) => !number(operand),
            Expr::Unary(UnaryOp::Cast, operand) => number(operand),
            Expr::Binary(op, left, right) => {
                assert_eq!(exprs.ty(left), exprs.ty(right));
                binary(op, number(left), number(right), exprs.ty(left))
            }
            Expr::Select(condition, yes, no) => {
                [number(no), number(yes)][number(condition) as usize]
            }
            ref other => unimplemented!("{other:?} is not generated"),
        };
        *done.entry(expr).or_insert(exprs.ty(expr).wrap(result))
    }
}

/// Written apart from constant folding, which is among what it tests.
pub fn binary(op: BinaryOp, a: i128, b: i128, ty: Scalar) -> i128 {
    let is_outside = |exact: i128| !(ty.min_value()..=ty.max_value()).contains(&exact);
    let amount = b.rem_euclid(ty.bits().into());
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => a.checked_div(b).unwrap_or(a),
        BinaryOp::Rem => a.checked_rem(b).unwrap_or(0),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << amount,
        BinaryOp::Shr => a >> amount,
        BinaryOp::Min => a.min(b),
        BinaryOp::Max => a.max(b),
        BinaryOp::Eq => (a == b).into(),
        BinaryOp::Ne => (a != b).into(),
        BinaryOp::Lt => (a < b).into(),
        BinaryOp::Le => (a <= b).into(),
        BinaryOp::Gt => (a > b).into(),
        BinaryOp::Ge => (a >= b).into(),
        BinaryOp::AddOverflows => is_outside(a + b).into(),
        BinaryOp::SubOverflows => is_outside(a - b).into(),
        BinaryOp::MulOverflows => is_outside(a.saturating_mul(b)).into(),
    }
}
