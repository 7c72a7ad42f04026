//! Small kernels of IR, on a buffer `input` and a buffer `output` of `u32`.

use std::sync::Arc;

use typecl_codegen::Scalar;
use typecl_codegen::ir::{
    BinaryOp, Block, Expr, ExprId, Handle, Input, Kernel, Label, Memory, Position, Report, Space,
    StmtKind, Variable,
};

pub struct Builder {
    pub kernel: Kernel,
    pub position: Position,
    pub id: ExprId,
    /// The length of both buffers.
    pub len: ExprId,
    pub input: Handle<Memory>,
    pub output: Handle<Memory>,
}

pub fn kernel(body: impl FnOnce(&mut Builder)) -> Kernel {
    let mut kernel = Kernel {
        name: "example".into(),
        dimensions: 1,
        ..Kernel::default()
    };
    let len = kernel.inputs.add(Input {
        name: "len".into(),
        ty: Scalar::USIZE,
    });
    let [input, output] = [(0, "input"), (1, "output")].map(|(slot, name)| {
        let space = Space::Global {
            slot,
            writable: slot == 1,
            extents: vec![len],
            element_bytes: 4,
        };
        kernel.memories.add(Memory {
            name: name.into(),
            ty: Scalar::U32,
            space,
        })
    });
    let [id, len] = [Expr::Id(0), Expr::Input(len)].map(|it| kernel.exprs.add(it, Scalar::USIZE));
    let position = Position::default();
    let mut builder = Builder {
        kernel,
        position,
        id,
        len,
        input,
        output,
    };
    body(&mut builder);
    builder.kernel
}

impl Builder {
    pub fn emit(&mut self, kind: StmtKind) {
        self.kernel.body.push(kind.at(self.position));
    }

    pub fn block(&mut self, body: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.kernel.body);
        body(self);
        std::mem::replace(&mut self.kernel.body, outer)
    }

    pub fn number(&mut self, value: u32) -> ExprId {
        self.kernel.exprs.constant(Scalar::U32, value.into())
    }

    pub fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        self.kernel.exprs.binary(op, left, right)
    }

    pub fn with(&mut self, op: BinaryOp, left: ExprId, right: i128) -> ExprId {
        let right = self.kernel.exprs.integer(self.kernel.exprs.ty(left), right);
        self.binary(op, left, right)
    }

    pub fn memory(&mut self, name: &str, space: Space) -> Handle<Memory> {
        self.kernel.memories.add(Memory {
            name: name.into(),
            ty: Scalar::U32,
            space,
        })
    }

    pub fn load(&mut self, memory: Handle<Memory>, index: ExprId) -> ExprId {
        let (value, expr) = self.kernel.fresh_value(Scalar::U32);
        self.emit(StmtKind::Load {
            value,
            memory,
            index,
        });
        expr
    }

    pub fn store(&mut self, memory: Handle<Memory>, index: ExprId, expr: ExprId) {
        self.emit(StmtKind::Store {
            memory,
            index,
            expr,
        });
    }

    /// The work item's own element of `input`.
    pub fn argument(&mut self) -> ExprId {
        self.load(self.input, self.id)
    }

    /// Sets the work item's own element of `output`.
    pub fn result(&mut self, expr: ExprId) {
        self.store(self.output, self.id, expr);
    }

    pub fn variable(&mut self, name: &str) -> Handle<Variable> {
        self.kernel.fresh_variable(name, Scalar::U32)
    }

    pub fn read(&mut self, variable: Handle<Variable>) -> ExprId {
        let (value, expr) = self.kernel.fresh_value(Scalar::U32);
        self.emit(StmtKind::Read { value, variable });
        expr
    }

    pub fn assign(&mut self, variable: Handle<Variable>, expr: ExprId) {
        self.emit(StmtKind::Assign { variable, expr });
    }

    pub fn check_bounds(&mut self, index: ExprId) {
        let (position, text) = (self.position, Arc::new(|_: &[u64]| "out of bounds".into()));
        let report = self.kernel.reports.add(Report { position, text });
        let holds = self.binary(BinaryOp::Lt, index, self.len);
        self.emit(StmtKind::Check {
            holds,
            report,
            arguments: vec![index],
        });
    }

    pub fn branch(
        &mut self,
        condition: ExprId,
        yes: impl FnOnce(&mut Self),
        no: impl FnOnce(&mut Self),
    ) {
        let (yes, no) = (self.block(yes), self.block(no));
        self.emit(StmtKind::If { condition, yes, no });
    }

    pub fn scope(&mut self, name: &str, body: impl FnOnce(&mut Self, Handle<Label>)) {
        let label = self.kernel.fresh_label(name);
        let body = self.block(|this| body(this, label));
        self.emit(StmtKind::Scope { label, body });
    }

    pub fn count(&mut self, end: ExprId, body: impl FnOnce(&mut Self, ExprId)) {
        let ty = self.kernel.exprs.ty(end);
        let (label, start) = (
            self.kernel.fresh_label("count"),
            self.kernel.exprs.constant(ty, 0),
        );
        let (counter, index) = self.kernel.fresh_value(ty);
        let body = self.block(|this| body(this, index));
        self.emit(StmtKind::For {
            label,
            counter,
            start,
            end,
            body,
        });
    }
}
