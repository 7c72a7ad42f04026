//! Works out after a loop what only one of its trips leaves behind.
//!
//! A search for the best item computes all that it keeps of an item for each candidate. Where the
//! loop has no use for such variables, it carries the few values that they are made of instead, and
//! the same expressions run once on those. Integers stay, since their ranges prove checks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::guard::when;
use super::jumps::escapes;
use super::rewriter::Rewriter;
use super::unroll::{has_loop, inside_out, parts};
use crate::Scalar;
use crate::ir::{
    BinaryOp, Block, Expr, ExprId, Exprs, Handle, Kernel, Stmt, StmtKind, Value, Variable, walk_mut,
};
use crate::sorted::{SortedMap, SortedSet};

/// A division or a function is worth so many simple operations, and less is not worth postponing.
const COSTLY: usize = 8;

/// It takes selects for granted. Returns whether anything changed, and then `forward` must run next.
pub fn postpone(kernel: &mut Kernel) -> bool {
    let (mut body, mut changed) = (std::mem::take(&mut kernel.body), false);
    inside_out(&mut body, &mut |stmt| {
        let whole = std::slice::from_ref(stmt);
        if stmt.kind.is_loop()
            && stmt.kind.blocks().all(|it| !has_loop(it))
            && stmt.kind.label().is_some_and(|it| !escapes(whole, it))
            && let Some(plan) = Loop::of(&kernel.exprs, whole).plan()
        {
            let all = plan.apply(kernel, stmt.clone());
            stmt.kind = when(kernel.exprs.bool(true), all);
            changed = true;
        }
    });
    kernel.body = body;
    changed
}

/// `variable = new`, or with a condition `variable = if condition { new } else { variable }`.
#[derive(Clone, Copy)]
struct Update {
    /// Statements with the same number run together.
    stretch: usize,
    condition: Option<ExprId>,
    new: ExprId,
}

struct Loop<'a> {
    exprs: &'a Exprs,
    updates: SortedMap<Handle<Variable>, Vec<Update>>,
    /// What its other statements use.
    uses: Vec<ExprId>,
    /// Its values, each with the variable that it is read from, if any.
    values: FxHashMap<Handle<Value>, Option<Handle<Variable>>>,
    /// The value that a variable was read into, until that is assigned.
    current: FxHashMap<Handle<Variable>, Handle<Value>>,
    stretch: usize,
}

#[derive(Default)]
struct Plan {
    /// All are set in the same trips.
    postponed: Vec<(Handle<Variable>, ExprId)>,
    conditions: Vec<Option<ExprId>>,
    carried: Vec<ExprId>,
    /// Reads of variables that the loop leaves alone.
    reads: Vec<StmtKind>,
}

impl<'a> Loop<'a> {
    fn of(exprs: &'a Exprs, whole: &[Stmt]) -> Self {
        let mut this = Self {
            exprs,
            updates: SortedMap::default(),
            uses: Vec::new(),
            values: FxHashMap::default(),
            current: FxHashMap::default(),
            stretch: 0,
        };
        this.scan(whole);
        this
    }

    fn scan(&mut self, block: &[Stmt]) {
        for Stmt { kind, .. } in block {
            match *kind {
                StmtKind::Name { .. } => {}
                StmtKind::Read { value, variable } => {
                    self.values.insert(value, Some(variable));
                    self.current.insert(variable, value);
                }
                StmtKind::Assign { variable, expr } => {
                    let old = self.current.remove(&variable).map(Expr::Value);
                    let (condition, new) = match self.exprs[expr] {
                        Expr::Select(condition, new, other)
                            if Some(&self.exprs[other]) == old.as_ref() =>
                        {
                            (Some(condition), new)
                        }
                        _ => (None, expr),
                    };
                    let update = Update {
                        stretch: self.stretch,
                        condition,
                        new,
                    };
                    (self.updates.get_or_insert_with(variable, Vec::new)).push(update);
                    self.uses.extend(condition);
                }
                _ => {
                    self.uses.extend(kind.uses());
                    (self.values).extend(kind.defines().iter().map(|&it| (it, None)));
                    self.stretch += 1;
                    for inner in kind.blocks() {
                        self.scan(inner);
                        self.stretch += 1;
                    }
                }
            }
        }
    }

    /// All that the loop computes, if it does without the new values of `postponed`.
    fn computed(&self, postponed: &[(Handle<Variable>, ExprId)]) -> FxHashSet<ExprId> {
        let postponed = FxHashSet::from_iter(postponed.iter().map(|it| it.0));
        let others = self.updates.entries().iter();
        let others = others.filter(|it| !postponed.contains(&it.0));
        let mut roots = Vec::from_iter(others.flat_map(|it| &it.1).map(|it| it.new));
        roots.extend(&self.uses);
        FxHashSet::from_iter(parts(self.exprs, roots))
    }

    fn plan(&self) -> Option<Plan> {
        let exprs = self.exprs;
        let read = (self.computed(&[]).into_iter()).filter_map(|it| match exprs[it] {
            Expr::Value(value) => *self.values.get(&value)?,
            _ => None,
        });
        let read = FxHashSet::from_iter(read);
        let mut idle = self.updates.entries().iter().filter(|(variable, updates)| {
            let new = updates[0].new;
            !(read.contains(variable) || exprs[new].is_leaf() || exprs.ty(new).is_integer())
                && updates.is_sorted_by(|a, b| a.new == b.new && a.stretch < b.stretch)
        });
        let sites =
            |all: &[Update]| Vec::from_iter(all.iter().map(|it| (it.stretch, it.condition)));
        let first = sites(&idle.clone().next()?.1);
        let alike = idle.by_ref().filter(|it| sites(&it.1) == first);
        let mut plan = Plan {
            postponed: alike.map(|it| (it.0, it.1[0].new)).collect(),
            conditions: first.iter().map(|it| it.1).collect(),
            ..Plan::default()
        };

        let (needed, mut gain) = (self.computed(&plan.postponed), 0);
        let mut pending = Vec::from_iter(plan.postponed.iter().map(|it| it.1));
        let mut seen = FxHashSet::default();
        while let Some(expr) = pending.pop() {
            match exprs[expr] {
                _ if !seen.insert(expr) => {}
                Expr::Value(value) => match self.values.get(&value) {
                    Some(&Some(variable)) if self.updates.get(&variable).is_none() => {
                        plan.reads.push(StmtKind::Read { value, variable });
                    }
                    Some(_) => plan.carried.push(expr),
                    None => {}
                },
                ref leaf if leaf.is_leaf() => {}
                _ if needed.contains(&expr) => plan.carried.push(expr),
                ref other => {
                    gain += match other {
                        Expr::Call(..) | Expr::Binary(BinaryOp::Div, ..) => COSTLY,
                        _ => 1,
                    };
                    pending.extend(other.operands());
                }
            }
        }
        let cost = 2 * (plan.carried.len() + 1).saturating_sub(plan.postponed.len());
        (gain >= COSTLY + cost).then_some(plan)
    }
}

impl Plan {
    fn apply(self, kernel: &mut Kernel, mut stmt: Stmt) -> Block {
        let position = stmt.position;
        let assign = |variable, expr| StmtKind::Assign { variable, expr }.at(position);
        let [no, yes] = [false, true].map(|it| kernel.exprs.bool(it));
        let is_set = kernel.fresh_variable("has_best", Scalar::Bool);
        let (mut keeps, mut rewriter) = (vec![assign(is_set, yes)], Rewriter::default());
        let mut after = Block::from_iter(self.reads.into_iter().map(|it| it.at(position)));
        for expr in self.carried {
            let ty = kernel.exprs.ty(expr);
            let (variable, (value, kept)) =
                (kernel.fresh_variable("best", ty), kernel.fresh_value(ty));
            keeps.push(assign(variable, expr));
            after.push(StmtKind::Read { value, variable }.at(position));
            rewriter.bind(expr, kept);
        }
        let mut postponed = SortedSet::default();
        for &(variable, new) in &self.postponed {
            postponed.add(variable);
            after.push(assign(variable, rewriter.expr(&mut kernel.exprs, new)));
        }

        // By the last assignment of a stretch, all that they use is defined.
        let (mut count, each) = (0, self.postponed.len());
        walk_mut(std::slice::from_mut(&mut stmt), &mut |stmt| {
            if let StmtKind::Assign { variable, .. } = stmt.kind
                && postponed.get(&variable).is_some()
            {
                let condition = self.conditions[count / each].unwrap_or(yes);
                count += 1;
                let condition = if count % each == 0 { condition } else { no };
                stmt.kind = when(condition, keeps.clone());
            }
        });
        let (value, was_set) = kernel.fresh_value(Scalar::Bool);
        let variable = is_set;
        let read = StmtKind::Read { value, variable }.at(position);
        vec![
            assign(is_set, no),
            stmt,
            read,
            when(was_set, after).at(position),
        ]
    }
}
