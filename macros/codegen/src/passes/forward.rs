//! Forwards what is assigned to where it is read, and drops the control flow that this decides.
//!
//! A read is replaced only by an expression that the variable holds on every path to it, and whose
//! values are in scope there. A second load from a memory that nothing writes gives the same bits.
//! Code behind a jump never runs. Evaluating both arms of a cheap `if` has no effect but its cost.
//!
//! A second definition of a value gets a fresh one, so other passes may copy statements without renaming.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::jumps::ends_in_jump;
use super::rewriter::Rewriter;
use crate::Scalar;
use crate::ir::{
    BinaryOp, Block, Expr, ExprId, Handle, Kernel, Label, Memory, Position, Space, Stmt, StmtKind,
    Value, Variable, walk,
};
use crate::sorted::SortedMap;

/// The most work in the arms of an `if` that becomes selects, in simple operations.
const SELECT_COST: usize = 12;

/// With `selects`, a cheap `if` that only assigns becomes selects.
pub fn forward(kernel: &mut Kernel, selects: bool) {
    let body = std::mem::take(&mut kernel.body);
    let mut pass = Forward {
        contents: vec![Content::Undefined; kernel.variables.len()],
        breaks: vec![0; kernel.labels.len()],
        is_costed: Vec::new(),
        is_defined: vec![false; kernel.values.len()],
        kernel,
        selects,
        rewriter: Rewriter::default(),
        loads: FxHashMap::default(),
        undo: Vec::new(),
        cost: 0,
    };
    let mut out = Block::new();
    pass.block(body, &mut out);
    kernel.body = out;
}

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Undefined,
    Unknown,
    Known(ExprId),
}

type Address = (Handle<Memory>, ExprId, Scalar);

enum Change {
    Assigned(Handle<Variable>, Content),
    Read(Handle<Variable>),
    Loaded(Address),
}

/// A block that has been processed, and whose effects on what is known have been undone.
struct Arm {
    block: Block,
    goes_on: bool,
    assigned: BTreeMap<Handle<Variable>, Content>,
}

struct Forward<'a> {
    kernel: &'a mut Kernel,
    selects: bool,
    rewriter: Rewriter,
    contents: Vec<Content>,
    loads: FxHashMap<Address, ExprId>,
    undo: Vec<Change>,
    breaks: Vec<usize>,
    /// The work in all statements so far, in which each expression counts once.
    cost: usize,
    is_costed: Vec<bool>,
    is_defined: Vec<bool>,
}

impl Forward<'_> {
    /// Returns whether control can reach the end.
    fn block(&mut self, block: Block, out: &mut Block) -> bool {
        block.into_iter().all(|stmt| self.stmt(stmt, out))
    }

    fn stmt(&mut self, mut stmt: Stmt, out: &mut Block) -> bool {
        self.rewriter.stmt(&mut self.kernel.exprs, &mut stmt.kind);
        stmt.kind
            .exprs_mut()
            .for_each(|expr| self.count_cost(*expr));
        let (position, exprs) = (stmt.position, &self.kernel.exprs);
        let mut goes_on = true;
        match stmt.kind {
            StmtKind::Name { expr, .. } if exprs.bits(expr).is_some() => return true,
            StmtKind::Read { value, variable } => {
                let content = self.read(variable, position, out);
                self.bind(value, content);
                return true;
            }
            StmtKind::Assign { variable, expr } => {
                self.assign(variable, expr, position, out);
                return true;
            }
            StmtKind::Load {
                ref mut value,
                memory,
                index,
            } => {
                let is_needed = self.load(value, memory, index);
                out.extend(is_needed.then_some(stmt));
                return true;
            }
            StmtKind::LoadRun { ref mut values, .. }
            | StmtKind::LoadTexel { ref mut values, .. } => values.iter_mut().for_each(|value| {
                self.define(value);
            }),
            StmtKind::Shuffle { ref mut value, .. } | StmtKind::Atomic { ref mut value, .. } => {
                self.define(value);
            }
            StmtKind::Check { holds, .. } => match exprs.bits(holds) {
                Some(1) => return true,
                known => goes_on = known.is_none(),
            },
            StmtKind::If { condition, yes, no } => {
                return self.branch(condition, [yes, no], position, out);
            }
            StmtKind::Scope { label, body } => return self.scope(label, body, position, out),
            StmtKind::Loop {
                label,
                ref mut body,
            } => goes_on = self.repeat(label, body),
            StmtKind::For {
                label,
                ref mut counter,
                start,
                end,
                ref mut body,
            } => {
                let runs = self.kernel.exprs.binary(BinaryOp::Lt, start, end);
                if self.kernel.exprs.bits(runs) == Some(0) {
                    return true;
                }
                // What an oracle knows of the counter may not hold for a copy of its loop.
                self.is_defined[counter.index()] = true;
                self.define(counter);
                self.repeat(label, body);
            }
            StmtKind::Break(label) => {
                self.breaks[label.index()] += 1;
                goes_on = false;
            }
            StmtKind::Continue(_) => goes_on = false,
            _ => {}
        }
        out.push(stmt);
        goes_on
    }

    fn count_cost(&mut self, expr: ExprId) {
        self.is_costed.resize(self.kernel.exprs.len(), false);
        if std::mem::replace(&mut self.is_costed[expr.index()], true) {
            return;
        }
        let expr = self.kernel.exprs[expr].clone();
        self.cost += match expr {
            Expr::Call(..) | Expr::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => SELECT_COST + 1,
            _ => usize::from(!expr.is_leaf()),
        };
        expr.operands().for_each(|operand| self.count_cost(operand));
    }

    fn bind(&mut self, value: Handle<Value>, replacement: ExprId) {
        self.is_defined[value.index()] = true;
        let leaf = self.kernel.value_expr(value);
        self.rewriter.bind(leaf, replacement);
    }

    fn define(&mut self, value: &mut Handle<Value>) -> ExprId {
        if !std::mem::replace(&mut self.is_defined[value.index()], true) {
            return self.kernel.value_expr(*value);
        }
        let (fresh, expr) = self.kernel.fresh_value(self.kernel.values[*value].ty);
        self.bind(std::mem::replace(value, fresh), expr);
        expr
    }

    fn read(&mut self, variable: Handle<Variable>, position: Position, out: &mut Block) -> ExprId {
        let ty = self.kernel.variables[variable].ty;
        match self.contents[variable.index()] {
            Content::Known(expr) => expr,
            Content::Undefined => self.kernel.exprs.constant(ty, 0),
            Content::Unknown => {
                let (value, expr) = self.kernel.fresh_value(ty);
                out.push(StmtKind::Read { value, variable }.at(position));
                self.contents[variable.index()] = Content::Known(expr);
                self.undo.push(Change::Read(variable));
                expr
            }
        }
    }

    fn assign(
        &mut self,
        variable: Handle<Variable>,
        expr: ExprId,
        position: Position,
        out: &mut Block,
    ) {
        if self.contents[variable.index()] != Content::Known(expr) {
            self.set(variable, Content::Known(expr));
            out.push(StmtKind::Assign { variable, expr }.at(position));
        }
    }

    fn set(&mut self, variable: Handle<Variable>, content: Content) {
        let old = std::mem::replace(&mut self.contents[variable.index()], content);
        // Knowing nothing is always right, and saves each enclosing arm from merging the variable.
        if content != Content::Unknown || matches!(old, Content::Known(_)) {
            self.undo.push(Change::Assigned(variable, old));
        }
    }

    /// Returns whether the load is still needed.
    fn load(&mut self, value: &mut Handle<Value>, memory: Handle<Memory>, index: ExprId) -> bool {
        let ty = self.kernel.values[*value].ty;
        let address = (memory, index, ty);
        let known = match &self.kernel.memories[memory].space {
            Space::Global { writable: true, .. } | Space::Private { .. } | Space::Local(_) => {
                self.define(value);
                return true;
            }
            Space::Constant { bits } => self.kernel.exprs.bits(index).map(|index| {
                // A check ahead of a load that is out of bounds keeps it from running.
                let bits = usize::try_from(index)
                    .ok()
                    .and_then(|index| bits.get(index));
                self.kernel.exprs.constant(ty, bits.copied().unwrap_or(0))
            }),
            Space::Global { .. } | Space::Image { .. } => None,
        };
        if let Some(known) = known.or_else(|| self.loads.get(&address).copied()) {
            self.bind(*value, known);
            return false;
        }
        let loaded = self.define(value);
        self.loads.insert(address, loaded);
        self.undo.push(Change::Loaded(address));
        true
    }

    /// Forgets what was learnt since `mark`. Returns the last contents of what was assigned.
    fn leave(&mut self, mark: usize) -> BTreeMap<Handle<Variable>, Content> {
        let mut assigned = BTreeMap::new();
        for change in self.undo.split_off(mark).into_iter().rev() {
            match change {
                Change::Assigned(variable, old) => {
                    let last = std::mem::replace(&mut self.contents[variable.index()], old);
                    assigned.entry(variable).or_insert(last);
                }
                Change::Read(variable) => self.contents[variable.index()] = Content::Unknown,
                Change::Loaded(address) => drop(self.loads.remove(&address)),
            }
        }
        assigned
    }

    fn arm(&mut self, body: Block) -> Arm {
        let (mark, mut block) = (self.undo.len(), Block::new());
        let goes_on = self.block(body, &mut block);
        let assigned = self.leave(mark);
        Arm {
            block,
            goes_on,
            assigned,
        }
    }

    fn forget_assigned_in(&mut self, block: &[Stmt]) {
        walk(block, &mut |stmt| {
            if let StmtKind::Assign { variable, .. } = stmt.kind {
                self.set(variable, Content::Unknown);
            }
        });
    }

    /// Returns whether the loop has a `Break`.
    fn repeat(&mut self, label: Handle<Label>, body: &mut Block) -> bool {
        let breaks = self.breaks[label.index()];
        self.forget_assigned_in(body);
        *body = self.arm(std::mem::take(body)).block;
        self.breaks[label.index()] > breaks
    }

    fn scope(
        &mut self,
        label: Handle<Label>,
        body: Block,
        position: Position,
        out: &mut Block,
    ) -> bool {
        let (mark, first, breaks) = (self.undo.len(), out.len(), self.breaks[label.index()]);
        let mut goes_on = self.block(body, out);
        if out.len() > first
            && out
                .pop_if(|last| matches!(last.kind, StmtKind::Break(it) if it == label))
                .is_some()
        {
            self.breaks[label.index()] -= 1;
            goes_on = true;
        }
        if self.breaks[label.index()] == breaks {
            return goes_on;
        }
        self.leave(mark);
        let body = out.split_off(first);
        self.forget_assigned_in(&body);
        out.push(StmtKind::Scope { label, body }.at(position));
        true
    }

    fn branch(
        &mut self,
        mut condition: ExprId,
        arms: [Block; 2],
        position: Position,
        out: &mut Block,
    ) -> bool {
        let [mut yes, mut no] = arms;
        if let Some(bits) = self.kernel.exprs.bits(condition) {
            return self.block(if bits != 0 { yes } else { no }, out);
        }
        if yes.is_empty() || ends_in_jump(&no) && !ends_in_jump(&yes) {
            condition = self.kernel.exprs.not(condition);
            std::mem::swap(&mut yes, &mut no);
        }
        let cost = self.cost;
        let yes = self.arm(yes);
        if !yes.goes_on {
            // The other arm is simply what comes next, so what it defines stays in scope.
            let (yes, rest, no) = (yes.block, no, Block::new());
            out.push(StmtKind::If { condition, yes, no }.at(position));
            return self.block(rest, out);
        }
        let no = self.arm(no);
        let only_assigns = yes
            .block
            .iter()
            .chain(&no.block)
            .all(|stmt| stmt.kind.only_moves());
        if self.selects && only_assigns && self.cost - cost <= SELECT_COST {
            self.select(condition, [yes, no], position, out);
            return true;
        }
        for &variable in yes.assigned.keys().chain(no.assigned.keys()) {
            // What both arms have is made of values from outside them.
            let agreed = yes
                .assigned
                .get(&variable)
                .filter(|&it| no.assigned.get(&variable) == Some(it));
            self.set(variable, agreed.copied().unwrap_or(Content::Unknown));
        }
        let (yes, no) = (yes.block, no.block);
        if !(yes.is_empty() && no.is_empty()) {
            out.push(StmtKind::If { condition, yes, no }.at(position));
        }
        true
    }

    fn select(&mut self, condition: ExprId, arms: [Arm; 2], position: Position, out: &mut Block) {
        let [yes, no] = arms;
        // An arm only reads what it has not yet assigned, so its reads can go first.
        let stmts = yes.block.into_iter().chain(no.block);
        out.extend(stmts.filter(|stmt| matches!(stmt.kind, StmtKind::Read { .. })));
        let mut results = SortedMap::default();
        for &variable in yes.assigned.keys().chain(no.assigned.keys()) {
            let [yes, no] = [&yes.assigned, &no.assigned].map(|assigned| {
                match *assigned
                    .get(&variable)
                    .unwrap_or(&self.contents[variable.index()])
                {
                    Content::Known(expr) => Some(expr),
                    Content::Undefined => None,
                    Content::Unknown => Some(self.read(variable, position, out)),
                }
            });
            let result = match (yes, no) {
                (Some(yes), Some(no)) => Some(self.kernel.exprs.select(condition, yes, no)),
                _ => yes.or(no),
            };
            if let Some(result) = result {
                results.insert(variable, result);
            }
        }
        for &(variable, result) in results.entries() {
            self.count_cost(result);
            self.assign(variable, result, position, out);
        }
    }
}
