//! The value of an expression that ends on one of several paths.

use super::coerce::common_type;
use super::flow::Path;
use super::place::leaf_names;
use super::value::{Leaf, LeafType, NO_CELL, Value, leaf_types};
use super::{Flow, Lowerer, Stop};
use crate::Scalar;
use crate::ir::{BinaryOp, Block, Expr, ExprId, Handle, Label, Stmt, StmtKind};
use crate::types::{Kind, Type};

/// Both branches are evaluated in place of a jump if they have no more operations than this.
const MAX_SELECTED: usize = 12;

/// How much there was when the paths parted. What is newer is out of scope where they meet.
#[derive(Clone, Copy)]
pub struct Mark {
    exprs: usize,
    closures: usize,
}

/// The end of one path: its value, and the spot for the statements that pass it on.
pub struct Arrival {
    hole: Option<Handle<Label>>,
    value: Value,
}

fn has_closure_since(ty: &Type, start: Mark) -> bool {
    match ty {
        Type::Struct(ty) => match ty.kind {
            Kind::Closure(closure) => closure >= start.closures,
            _ => ty.fields.iter().any(|it| has_closure_since(&it.ty, start)),
        },
        Type::Array(inner, _) | Type::Slice(inner) | Type::Ref(inner) => {
            has_closure_since(inner, start)
        }
        Type::Scalar(_) | Type::Enum(_) => false,
    }
}

impl Lowerer {
    pub(super) fn mark(&self) -> Mark {
        Mark {
            exprs: self.kernel.exprs.len(),
            closures: self.closures.len(),
        }
    }

    pub(super) fn arrive(&mut self, value: Value) -> Arrival {
        let hole = (!value.leaves.is_empty()).then(|| self.hole());
        Arrival { hole, value }
    }

    pub(super) fn refuse_closure_choice(&self) -> Stop {
        self.refuse("a closure cannot be chosen at run time; put the choice inside one closure")
    }

    /// Emits `if condition` around two paths, whose expressions start at `first_expr`.
    pub(super) fn fork(
        &mut self,
        condition: ExprId,
        paths: [Path; 2],
        start: Mark,
        first_expr: usize,
    ) -> Flow<Value> {
        let [(mut yes, yes_value), (mut no, no_value)] = paths;
        let (yes_value, no_value) = match (yes_value, no_value) {
            (Some(yes_value), Some(no_value)) => (yes_value, no_value),
            (None, value) => {
                self.guard(condition, yes);
                self.block.append(&mut no);
                return value.ok_or(Stop::Diverged);
            }
            (Some(value), None) => {
                let fails = self.negate(condition);
                self.guard(fails, no);
                self.block.append(&mut yes);
                return Ok(value);
            }
        };
        if yes.is_empty()
            && no.is_empty()
            && self.is_cheap_since(first_expr)
            && let Some(value) = self.select(condition, &yes_value, &no_value)
        {
            return Ok(value);
        }
        let mut arrivals = Vec::new();
        for (block, value) in [(&mut yes, yes_value), (&mut no, no_value)] {
            let (mut end, arrival) = self.nested(|this| this.arrive(value));
            block.append(&mut end);
            arrivals.push(arrival);
        }
        self.emit(StmtKind::If { condition, yes, no });
        self.join(arrivals, start)
    }

    /// Emits `if condition { diverging }`, as a check where that is all it is.
    fn guard(&mut self, condition: ExprId, mut diverging: Block) {
        let is_harmless = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Read { .. });
        if let Some((last, before)) = diverging.split_last_mut()
            && let StmtKind::Check { holds, .. } = &mut last.kind
            && before.iter().all(is_harmless)
        {
            *holds = self.negate(condition);
            return self.block.append(&mut diverging);
        }
        self.emit(StmtKind::If {
            condition,
            yes: diverging,
            no: Block::new(),
        });
    }

    fn is_cheap_since(&self, first: usize) -> bool {
        let exprs = &self.kernel.exprs;
        let is_slow = |index| {
            use BinaryOp::{Div, Rem};
            matches!(
                exprs[Handle::at(index)],
                Expr::Call(..) | Expr::Binary(Div | Rem, ..)
            )
        };
        exprs.len() - first <= MAX_SELECTED && !(first..exprs.len()).any(is_slow)
    }

    fn select(&mut self, condition: ExprId, yes: &Value, no: &Value) -> Option<Value> {
        if yes.ty != no.ty {
            return None;
        }
        let pairs = yes.leaves.iter().zip(&no.leaves);
        let leaves = leaf_types(&yes.ty).into_iter().zip(pairs);
        let leaves = leaves.map(|(ty, pair)| {
            let (&Leaf::Same(yes), &Leaf::Same(no)) = pair else {
                return None;
            };
            let bits = [yes, no].map(|it| self.kernel.exprs.bits(it));
            Some(Leaf::Same(match (ty.scalar, bits) {
                (_, [Some(NO_CELL), _]) if ty.is_cell => no,
                (_, [_, Some(NO_CELL)]) if ty.is_cell => yes,
                (Scalar::Bool, [Some(0), Some(1)]) => self.negate(condition),
                (Scalar::Bool, [_, Some(0)]) => self.binary(BinaryOp::And, condition, yes),
                (Scalar::Bool, [Some(1), _]) => self.binary(BinaryOp::Or, condition, no),
                _ => self.kernel.exprs.select(condition, yes, no),
            }))
        });
        Some(Value {
            leaves: leaves.collect::<Option<_>>()?,
            ty: yes.ty.clone(),
        })
    }

    /// The value after the statement that holds `arrivals`.
    pub(super) fn join(&mut self, arrivals: Vec<Arrival>, start: Mark) -> Flow<Value> {
        let types = arrivals.iter().map(|it| it.value.ty.clone());
        let ty = types.reduce(|a, b| common_type(&a, &b));
        let ty = ty.ok_or(Stop::Diverged)?;
        if has_closure_since(&ty, start) {
            return Err(self.refuse_closure_choice());
        }
        let mut paths = Vec::new();
        for Arrival { hole, value } in arrivals {
            let (block, value) = self.nested(|this| this.coerce(value, &ty));
            paths.push((hole, block, value?.leaves));
        }
        let mut leaves = Vec::new();
        let names = leaf_names("result", &ty);
        for (at, leaf) in leaf_types(&ty).into_iter().enumerate() {
            if let Some(agreed) = self.agreed(leaf, paths.iter().map(|it| &it.2[at]), start) {
                leaves.push(Leaf::Same(agreed));
                continue;
            }
            let cell = self.private_cell(&names[at], leaf);
            let (number, index) = (self.cell_number(cell), self.kernel.exprs.usize(0));
            for (_, block, own) in &mut paths {
                let write = |this: &mut Self| this.write_leaf(leaf, number, index, &own[at]);
                block.append(&mut self.nested(write).0);
            }
            leaves.push(self.snapshot(leaf, cell));
        }
        let filled = paths.into_iter().filter_map(|it| Some((it.0?, it.1)));
        self.holes.extend(filled);
        Ok(Value { ty, leaves })
    }

    /// The scalar that all paths give, if it is in scope where they meet.
    fn agreed<'a>(
        &self,
        ty: LeafType,
        leaves: impl Iterator<Item = &'a Leaf>,
        start: Mark,
    ) -> Option<ExprId> {
        let exprs = &self.kernel.exprs;
        let is_blank = |expr| ty.is_cell && exprs.bits(expr) == Some(NO_CELL);
        let mut agreed = None;
        for leaf in leaves {
            match (leaf, agreed) {
                (&Leaf::Same(expr), Some(other)) if expr == other || is_blank(expr) => {}
                (&Leaf::Same(expr), _) if agreed.is_none_or(is_blank) => agreed = Some(expr),
                _ => return None,
            }
        }
        agreed.filter(|&expr| expr.index() < start.exprs || exprs.bits(expr).is_some())
    }
}
