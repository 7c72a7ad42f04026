//! Gives expressions a place in the program, which the IR leaves open.
//!
//! An expression that is shared, named or deeply nested is bound to a C variable, in the innermost
//! block that holds all its uses. So each is printed once, and the text grows as the IR does.

use crate::ir::{BinaryOp, Expr, ExprId, Handle, Kernel, Stmt, StmtKind, Value};

/// The most operations that nest in one C expression.
const DEEPEST: u8 = 8;

/// A statement, numbered in the order of [`crate::ir::walk`].
struct Site {
    parent: Option<usize>,
    /// The number of the first statement after the block that this one is in.
    block_end: usize,
    /// For a loop, the number of the first statement after it.
    loop_end: Option<usize>,
}

#[derive(Clone, Copy)]
struct Demand {
    count: usize,
    /// The last statement that comes ahead of all uses, in a block that holds them.
    ahead: usize,
    /// The last statement that evaluates the expression or mentions its variable.
    last: usize,
}

pub struct Schedule<'a> {
    /// For each statement, the expressions to bind ahead of it, operands first.
    pub bindings: Vec<Vec<ExprId>>,
    /// For each expression, the first name that the user gave it.
    pub names: Vec<Option<&'a str>>,
    /// For each value, the same.
    pub value_names: Vec<Option<&'a str>>,
    /// For each value that is read from a variable, whether the variable holds it at all its uses.
    pub stays_in_variable: Vec<bool>,
    demands: Vec<Option<Demand>>,
    sites: Vec<Site>,
}

impl<'a> Schedule<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        let mut schedule = Self {
            bindings: Vec::new(),
            names: vec![None; kernel.exprs.len()],
            value_names: vec![None; kernel.values.len()],
            stays_in_variable: vec![false; kernel.values.len()],
            demands: vec![None; kernel.exprs.len()],
            sites: Vec::new(),
        };
        let mut stmts = Vec::new();
        schedule.number(&kernel.body, None, &mut stmts);
        let mut named_at = vec![None; kernel.exprs.len()];
        for (site, stmt) in stmts.iter().enumerate() {
            if let StmtKind::Name { expr, name } = &stmt.kind {
                schedule.names[expr.index()].get_or_insert(name);
                named_at[expr.index()].get_or_insert(site);
            }
            for expr in stmt.kind.uses() {
                // The end of a `for` is evaluated on each trip, after the body's assignments.
                let last = schedule.sites[site].loop_end.unwrap_or(site);
                schedule.demand(expr, site, last);
            }
            if let StmtKind::For { end, .. } = stmt.kind
                && let Expr::Binary(BinaryOp::Max, ..) = kernel.exprs[end]
            {
                // PoCL 3's compiler may abort if the longest trip count of the lanes is in a header.
                schedule.demand(end, site, site);
            }
        }
        let last_uses = schedule.bind(kernel, &named_at);
        schedule.keep_in_variables(kernel, &stmts, &last_uses);
        schedule
    }

    /// The expressions that some statement needs.
    pub fn used(&self) -> impl Iterator<Item = ExprId> {
        let demands = self.demands.iter().enumerate();
        demands.filter_map(|(index, demand)| demand.map(|_| Handle::at(index)))
    }

    fn number(&mut self, block: &'a [Stmt], parent: Option<usize>, all: &mut Vec<&'a Stmt>) {
        let mut own = Vec::new();
        for stmt in block {
            let site = all.len();
            own.push(site);
            all.push(stmt);
            self.sites.push(Site {
                parent,
                block_end: 0,
                loop_end: None,
            });
            for inner in stmt.kind.blocks() {
                self.number(inner, Some(site), all);
            }
            self.sites[site].loop_end = stmt.kind.is_loop().then_some(all.len());
        }
        own.into_iter()
            .for_each(|site| self.sites[site].block_end = all.len());
    }

    fn demand(&mut self, expr: ExprId, ahead: usize, last: usize) {
        let (count, ahead, last) = match self.demands[expr.index()] {
            Some(old) => (
                old.count + 1,
                self.ahead_of_both(old.ahead, ahead),
                old.last.max(last),
            ),
            None => (1, ahead, last),
        };
        self.demands[expr.index()] = Some(Demand { count, ahead, last });
    }

    fn ahead_of_both(&self, a: usize, b: usize) -> usize {
        let (mut first, last) = (a.min(b), a.max(b));
        while self.sites[first].block_end <= last {
            first = self.sites[first].parent.expect("the top block holds all");
        }
        first
    }

    /// Returns the last statement that mentions each value.
    fn bind(&mut self, kernel: &Kernel, named_at: &[Option<usize>]) -> Vec<usize> {
        self.bindings = vec![Vec::new(); self.sites.len()];
        let mut last_uses = vec![0; kernel.values.len()];
        let mut nesting = vec![0; kernel.exprs.len()];
        for index in (0..kernel.exprs.len()).rev() {
            let Some(mut demand) = self.demands[index] else {
                continue;
            };
            let id = Handle::at(index);
            let expr = &kernel.exprs[id];
            if let Expr::Value(value) = *expr {
                last_uses[value.index()] = demand.last;
                self.value_names[value.index()] = self.names[index];
            }
            let is_worth_a_name =
                demand.count > 1 || named_at[index].is_some() || nesting[index] >= DEEPEST;
            if is_worth_a_name && (!expr.is_leaf() || matches!(expr, Expr::Id(_))) {
                if let Some(site) = named_at[index] {
                    demand.ahead = self.ahead_of_both(demand.ahead, site);
                }
                demand.last = demand.ahead;
                nesting[index] = 0;
                self.bindings[demand.ahead].push(id);
            }
            for operand in expr.operands() {
                self.demand(operand, demand.ahead, demand.last);
                nesting[operand.index()] = nesting[index] + 1;
            }
        }
        self.bindings.iter_mut().for_each(|bound| bound.reverse());
        last_uses
    }

    fn keep_in_variables(&mut self, kernel: &Kernel, stmts: &[&Stmt], last_uses: &[usize]) {
        let mut next_assign = vec![usize::MAX; kernel.variables.len()];
        for (site, stmt) in stmts.iter().enumerate().rev() {
            match stmt.kind {
                StmtKind::Assign { variable, .. } => next_assign[variable.index()] = site,
                StmtKind::Read { value, variable } => {
                    self.stays_in_variable[value.index()] =
                        self.end_of_uses(value, site, last_uses) <= next_assign[variable.index()];
                }
                _ => {}
            }
        }
    }

    /// A use in a loop that starts after the read lasts until that loop ends.
    fn end_of_uses(&self, value: Handle<Value>, read: usize, last_uses: &[usize]) -> usize {
        let mut end = last_uses[value.index()];
        let mut site = end.min(self.sites.len() - 1);
        while let Some(parent) = self.sites[site].parent.filter(|&parent| parent > read) {
            end = end.max(self.sites[parent].loop_end.unwrap_or(0));
            site = parent;
        }
        end
    }
}
