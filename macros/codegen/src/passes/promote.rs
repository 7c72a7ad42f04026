//! Keeps small private arrays in variables.
//!
//! An array that is only indexed by constants is a set of variables. A short `for` over constants
//! is its body once for each trip, which is worth the space if that makes such indices constant.

use rustc_hash::{FxHashMap, FxHashSet};

use super::unroll::{Trips, has_loop, leaves, parts, size};
use crate::ir::{
    Block, Expr, ExprId, Handle, Kernel, Memory, Space, Stmt, StmtKind, Value, walk, walk_mut,
};

const LONGEST_ARRAY: usize = 64;
const MOST_TRIPS: i128 = 16;
/// A loop with no other in it may go over a whole array, if that makes no more operations.
const MOST_OPERATIONS: usize = 4096;
/// The most statements that one loop nest may become.
const MOST_UNROLLED: usize = 384;
/// The same where one loop's counter bounds another. That is a sort, which in memory would branch
/// at each step.
const MOST_TRIANGULAR: usize = 1536;

/// Returns whether anything changed. `forward` must run next, as values are defined twice.
pub fn promote(kernel: &mut Kernel) -> bool {
    let mut body = std::mem::take(&mut kernel.body);
    let mut survey = Survey::default();
    survey.block(kernel, &body);
    let Survey {
        counters, hopeless, ..
    } = survey;
    let hopeful = counters
        .into_iter()
        .filter(|(memory, _)| !hopeless.contains(memory));
    let (mut ready, mut wanted) = (FxHashSet::default(), FxHashSet::default());
    for (memory, counters) in hopeful {
        ready.extend(counters.is_empty().then_some(memory));
        wanted.extend(counters);
    }

    let mut variables = FxHashMap::default();
    walk_mut(&mut body, &mut |stmt| {
        let Some((memory, index)) = stmt.kind.access().filter(|(it, _)| ready.contains(it)) else {
            return;
        };
        let index = kernel
            .exprs
            .bits(index)
            .expect("the survey found only constants");
        let variable = *variables.entry((memory, index)).or_insert_with(|| {
            let name = format!("{}_{index}", kernel.memories[memory].name);
            kernel.fresh_variable(&name, kernel.memories[memory].ty)
        });
        stmt.kind = match stmt.kind {
            StmtKind::Load { value, .. } => StmtKind::Read { value, variable },
            StmtKind::Store { expr, .. } => StmtKind::Assign { variable, expr },
            _ => unreachable!("only buffers have runs"),
        };
    });
    unroll(kernel, &mut body, &wanted);
    kernel.body = body;
    !(ready.is_empty() && wanted.is_empty())
}

fn trips(kernel: &Kernel, start: ExprId, end: ExprId) -> Option<std::ops::Range<i128>> {
    let (start, end) = (kernel.exprs.value(start)?, kernel.exprs.value(end)?);
    (end - start <= LONGEST_ARRAY as i128).then_some(start..end)
}

#[derive(Default)]
struct Survey {
    /// For each private array, the loop counters in its indices.
    counters: FxHashMap<Handle<Memory>, Vec<Handle<Value>>>,
    hopeless: FxHashSet<Handle<Memory>>,
    /// The counters of the loops that are short enough, each with the leaves of its bounds.
    short: FxHashMap<Handle<Value>, Vec<ExprId>>,
    /// The counters of the enclosing loops that may be short, each with its middle value.
    middles: Vec<(Handle<Value>, i128)>,
    /// How many short loops so far have other counters in their bounds.
    triangular: usize,
}

impl Survey {
    fn block(&mut self, kernel: &Kernel, block: &[Stmt]) {
        self.size(kernel, block);
        walk(block, &mut |stmt| {
            let Some((memory, index)) = stmt.kind.access() else {
                return;
            };
            if let Space::Private { len } = kernel.memories[memory].space {
                let counters = self.counters.entry(memory).or_default();
                if len > LONGEST_ARRAY
                    || !only_counts(kernel, index, &self.short, counters, &mut 32)
                {
                    self.hopeless.insert(memory);
                }
            }
        });
    }

    /// The number of statements in `block` once its short loops are unrolled.
    fn size(&mut self, kernel: &Kernel, block: &[Stmt]) -> usize {
        block
            .iter()
            .map(|it| self.stmt_size(kernel, &it.kind))
            .sum()
    }

    fn stmt_size(&mut self, kernel: &Kernel, kind: &StmtKind) -> usize {
        let middle =
            |leaf: &Expr| Some(self.middles.iter().find(|it| *leaf == Expr::Value(it.0))?.1);
        if let StmtKind::For {
            counter,
            start,
            end,
            ref body,
            ..
        } = *kind
            && let [Some(first), Some(past)] =
                [start, end].map(|it| kernel.exprs.number(it, &middle))
            && past - first <= MOST_TRIPS
        {
            let (triangular, bounds) = (self.triangular, leaves(&kernel.exprs, vec![start, end]));
            self.middles.push((counter, first + (past - first) / 2));
            let inner = self.size(kernel, body);
            self.middles.pop();
            let size = (first..past).count() * inner;
            if size
                > if self.triangular > triangular {
                    MOST_TRIANGULAR
                } else {
                    MOST_UNROLLED
                }
            {
                return 1 + inner;
            }
            self.triangular += usize::from(!bounds.is_empty());
            self.short.insert(counter, bounds);
            return size;
        }
        let inner = kind.blocks().map(|it| self.size(kernel, it)).sum::<usize>();
        if let StmtKind::For {
            counter,
            start,
            end,
            ref body,
            ..
        } = *kind
            && let Some(count) = trips(kernel, start, end).map(Iterator::count)
            && !has_loop(body)
            && count * operations(kernel, body) <= MOST_OPERATIONS
        {
            self.short.insert(counter, Vec::new());
            return count * inner;
        }
        1 + inner
    }
}

/// The statements of `block`, and the expressions that they use.
fn operations(kernel: &Kernel, block: &[Stmt]) -> usize {
    let mut roots = Vec::new();
    walk(block, &mut |stmt| roots.extend(stmt.kind.uses()));
    size(block) + parts(&kernel.exprs, roots).len()
}

/// Whether `index` is made of constants and `short` counters, which it adds to `found`.
fn only_counts(
    kernel: &Kernel,
    index: ExprId,
    short: &FxHashMap<Handle<Value>, Vec<ExprId>>,
    found: &mut Vec<Handle<Value>>,
    budget: &mut usize,
) -> bool {
    *budget = budget.saturating_sub(1);
    match kernel.exprs[index] {
        _ if *budget == 0 || kernel.exprs.ty(index).is_float() => false,
        Expr::Input(_) | Expr::Id(_) | Expr::Call(..) => false,
        Expr::Value(value) => {
            found.push(value);
            let mut counts = |&leaf: &ExprId| only_counts(kernel, leaf, short, found, budget);
            short
                .get(&value)
                .is_some_and(|bounds| bounds.iter().all(&mut counts))
        }
        // Only a division by zero stays unfolded.
        ref other
            if !other.is_leaf() && other.operands().all(|it| kernel.exprs.bits(it).is_some()) =>
        {
            false
        }
        ref other => other
            .operands()
            .all(|it| only_counts(kernel, it, short, found, budget)),
    }
}

fn unroll(kernel: &mut Kernel, block: &mut Block, wanted: &FxHashSet<Handle<Value>>) {
    walk_mut(block, &mut |stmt| {
        if let StmtKind::For {
            counter,
            start,
            end,
            ..
        } = stmt.kind
            && let Some(numbers) = trips(kernel, start, end).filter(|_| wanted.contains(&counter))
            && let Some(trips) = Trips::of(stmt)
        {
            stmt.kind = trips.written_out(kernel, numbers.count());
        }
    });
}
