//! Sends the paths that set an enum's tag straight to the arm that a test of the tag would choose.
//!
//! `S; reads; if tag == k { yes } else { no }`, where each way out of `S` has just assigned a
//! constant to the tag, becomes `S` with a jump to `reads; yes` or `reads; no` at each way out.
//! The same statements run in the same order. Other passes then dissolve the scopes and the tag.

use super::jumps::ends_in_jump;
use super::rewriter::Rewriter;
use crate::ir::{
    Block, Expr, ExprId, Handle, Kernel, Label, Position, Stmt, StmtKind, Variable, walk,
};

/// The most statements between `S` and the test, since they are copied.
const MOST_BETWEEN: usize = 48;
/// The most statements in `S`, since a chain of tests looks at them again and again.
const MOST_LOOKED_AT: usize = 512;

/// Returns whether anything changed. `forward` must run next, as values are defined twice.
pub fn thread(kernel: &mut Kernel) -> bool {
    let (mut body, labels) = (std::mem::take(&mut kernel.body), kernel.labels.len());
    thread_block(kernel, &mut body);
    kernel.body = body;
    kernel.labels.len() > labels
}

fn thread_block(kernel: &mut Kernel, block: &mut Block) {
    for mut stmt in std::mem::take(block) {
        stmt.kind
            .blocks_mut()
            .for_each(|inner| thread_block(kernel, inner));
        block.push(stmt);
        thread_last(kernel, block);
    }
}

fn thread_last(kernel: &mut Kernel, block: &mut Block) -> Option<()> {
    let (test, before) = block.split_last()?;
    let (StmtKind::If { condition, .. }, position) = (&test.kind, test.position) else {
        return None;
    };
    let between = before
        .iter()
        .rev()
        .take(MOST_BETWEEN)
        .position(|stmt| !stmt.kind.only_moves())?;
    let (source, between) = (
        before.len() - between - 1,
        &before[before.len() - between..],
    );
    let tested = tested_value(kernel, *condition)?;
    let tag = tag_read(kernel, between, tested)?;
    let mut exits = Exits {
        kernel,
        condition: *condition,
        tested,
        tag,
        arms: None,
        ends: Vec::new(),
        budget: MOST_LOOKED_AT,
    };
    exits.follow_last(&mut block[source..=source], None)?;

    let [to_yes, to_no, done] =
        ["matched", "unmatched", "tested"].map(|it| exits.kernel.fresh_label(it));
    let Some(StmtKind::If { yes, no, .. }) = block.pop().map(|test| test.kind) else {
        unreachable!("matched above");
    };
    let between = block.split_off(source + 1);
    let mut source = block.split_off(source);
    (exits.arms, exits.budget) = (Some([to_no, to_yes]), usize::MAX);
    exits.follow_last(&mut source, None);

    let (before_arms, after) = through_variables(kernel, between, position);
    let scope = |label, body| vec![StmtKind::Scope { label, body }.at(position)];
    let leave = vec![StmtKind::Break(done).at(position)];
    let matched = join([scope(to_yes, source), before_arms.clone(), yes, leave]);
    block.extend(scope(done, join([scope(to_no, matched), before_arms, no])));
    block.extend(after);
    Some(())
}

fn join<const N: usize>(blocks: [Block; N]) -> Block {
    blocks.into_iter().flatten().collect()
}

/// The value that `condition` compares with a constant, or is.
fn tested_value(kernel: &Kernel, condition: ExprId) -> Option<ExprId> {
    match kernel.exprs[condition] {
        Expr::Value(_) => Some(condition),
        Expr::Unary(_, operand) => tested_value(kernel, operand),
        Expr::Binary(_, left, right) if kernel.exprs.value(right).is_some() => {
            tested_value(kernel, left)
        }
        _ => None,
    }
}

/// The variable that `tested` is read from in `between`, unless it is assigned there.
fn tag_read(kernel: &Kernel, between: &[Stmt], tested: ExprId) -> Option<Handle<Variable>> {
    let tag = between.iter().find_map(|stmt| match stmt.kind {
        StmtKind::Read { value, variable } if kernel.exprs[tested] == Expr::Value(value) => {
            Some(variable)
        }
        _ => None,
    })?;
    (!between.iter().any(|stmt| assigns(stmt, tag))).then_some(tag)
}

fn assigns(stmt: &Stmt, tag: Handle<Variable>) -> bool {
    matches!(stmt.kind, StmtKind::Assign { variable, .. } if variable == tag)
}

/// Makes `between` save what it reads, and returns statements that define the same values again.
fn through_variables(
    kernel: &mut Kernel,
    mut between: Block,
    position: Position,
) -> (Block, Block) {
    let mut after = Block::new();
    for at in 0..between.len() {
        if let StmtKind::Read { value, variable } = between[at].kind {
            let copy = kernel.variables[variable].clone();
            let (variable, expr) = (kernel.variables.add(copy), kernel.value_expr(value));
            between.push(StmtKind::Assign { variable, expr }.at(position));
            after.push(StmtKind::Read { value, variable }.at(position));
        }
    }
    (between, after)
}

/// Follows the tag to each way out of a statement: first to see that all are decided, and then,
/// with `arms`, to redirect them.
struct Exits<'a> {
    kernel: &'a mut Kernel,
    condition: ExprId,
    tested: ExprId,
    tag: Handle<Variable>,
    /// Where to go if the test fails, and if it holds.
    arms: Option<[Handle<Label>; 2]>,
    /// The scopes that end where the statement does.
    ends: Vec<Handle<Label>>,
    budget: usize,
}

impl Exits<'_> {
    /// For a block whose end is a way out. `tag` is the constant that the tag holds, if known.
    fn follow_to_end(&mut self, block: &mut Block, tag: Option<ExprId>) -> Option<()> {
        let branches = block.last().is_some_and(|last| last.kind.is_branch());
        let plain = block.len() - usize::from(branches);
        let tag = self.follow(&mut block[..plain], tag)?;
        if branches {
            return self.follow_last(&mut block[plain..], tag);
        }
        if !ends_in_jump(block) {
            let jump = self.jump(tag)?;
            block.extend(jump.map(|kind| kind.at(Position::default())));
        }
        Some(())
    }

    fn follow_last(&mut self, last: &mut [Stmt], tag: Option<ExprId>) -> Option<()> {
        self.budget = self.budget.checked_sub(1)?;
        match &mut last[0].kind {
            StmtKind::If { yes, no, .. } => {
                self.follow_to_end(yes, tag)?;
                self.follow_to_end(no, tag)
            }
            StmtKind::Scope { label, body } => {
                self.ends.push(*label);
                self.follow_to_end(body, tag)
            }
            _ => None,
        }
    }

    /// Returns what the tag holds after `block`.
    fn follow(&mut self, block: &mut [Stmt], mut tag: Option<ExprId>) -> Option<Option<ExprId>> {
        for stmt in block {
            self.budget = self.budget.checked_sub(1)?;
            match stmt.kind {
                StmtKind::Assign { variable, expr } if variable == self.tag => {
                    tag = self.kernel.exprs.bits(expr).map(|_| expr);
                }
                StmtKind::Break(label) if self.ends.contains(&label) => {
                    if let Some(jump) = self.jump(tag)? {
                        stmt.kind = jump;
                    }
                }
                _ => {}
            }
            for inner in stmt.kind.blocks() {
                walk(inner, &mut |it| {
                    tag = tag.filter(|_| !assigns(it, self.tag))
                });
            }
            for inner in stmt.kind.blocks_mut() {
                self.follow(inner, tag)?;
            }
        }
        Some(tag)
    }

    /// `None` if the test is not decided, and else the jump to make, if any is to be made yet.
    fn jump(&mut self, tag: Option<ExprId>) -> Option<Option<StmtKind>> {
        let mut rewriter = Rewriter::default();
        rewriter.bind(self.tested, tag?);
        let decided = rewriter.expr(&mut self.kernel.exprs, self.condition);
        let holds = self.kernel.exprs.bits(decided)?;
        Some(self.arms.map(|arms| StmtKind::Break(arms[holds as usize])))
    }
}
