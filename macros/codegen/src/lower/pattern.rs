//! Patterns, conditions and `match`.

use super::flow::ExitId;
use super::place::{Operand, Place};
use super::value::{Value, parts};
use super::{Flow, Lowerer, Stop};
use crate::ir::{BinaryOp, ExprId};
use crate::tree::{Arm, Binding, Expr, ExprKind, LocalId, Member, Pattern};
use crate::types::Type;

/// How a pattern is being matched.
#[derive(Clone, Copy)]
struct Mode {
    /// Where a mismatch goes. Without it, the pattern is known to match.
    fail: Option<ExitId>,
    /// Whether the pattern has looked through a reference.
    by_reference: bool,
}

impl Lowerer {
    /// Binds the variables of `pattern`, or breaks to `fail` if it does not match.
    pub(super) fn destructure(
        &mut self,
        pattern: &Pattern,
        subject: Operand,
        fail: Option<ExitId>,
    ) -> Flow<()> {
        let by_reference = false;
        self.pattern(pattern, subject, Mode { fail, by_reference })
    }

    /// Evaluates what `patterns` are matched against.
    pub(super) fn subject<'a>(
        &mut self,
        expr: &Expr,
        patterns: impl Iterator<Item = &'a Pattern>,
    ) -> Flow<Operand> {
        let mut mutable = false;
        patterns.for_each(|pattern| {
            each_binding(pattern, &mut |_, binding| {
                mutable |= binding == Binding::Mutable;
            });
        });
        self.operand(expr, mutable)
    }

    fn pattern(&mut self, pattern: &Pattern, mut subject: Operand, mut mode: Mode) -> Flow<()> {
        let looks_through = !matches!(
            pattern,
            Pattern::Any | Pattern::Bind(..) | Pattern::Deref(_) | Pattern::Or(..)
        );
        if looks_through && matches!(subject.ty(), Type::Ref(_)) {
            subject = self.peel(subject)?;
            mode.by_reference = true;
        }
        match pattern {
            Pattern::Any => Ok(()),
            Pattern::Bind(local, binding, inner) => {
                self.pattern(inner, subject.clone(), mode)?;
                let value = match binding {
                    Binding::Value => self.read(subject)?,
                    Binding::Default if !mode.by_reference => self.read(subject)?,
                    _ => (self.stored(subject, *binding == Binding::Mutable)).reference(),
                };
                self.bind(*local, value);
                Ok(())
            }
            Pattern::Deref(inner) => {
                let target = self.deref(subject)?;
                self.destructure(inner, target.into(), mode.fail)
            }
            Pattern::Equal(constant) => self.test(mode, |this| {
                if let ExprKind::Constant(_) = *constant.kind {
                    let constant = this.operand(constant, false)?;
                    return this.same_as_constant(subject, constant);
                }
                this.compare(subject, [(BinaryOp::Eq, Some(constant))])
            }),
            Pattern::Range(start, end, inclusive) => self.test(mode, |this| {
                let below = if *inclusive {
                    BinaryOp::Le
                } else {
                    BinaryOp::Lt
                };
                this.compare(
                    subject,
                    [(BinaryOp::Ge, start.as_ref()), (below, end.as_ref())],
                )
            }),
            Pattern::Or(alternatives, locals) => self.either(alternatives, locals, &subject, mode),
            Pattern::Fields(name, fields) => self.fields_pattern(name, fields, subject, mode),
            Pattern::Slice(before, rest, after) => {
                self.slice_pattern([before, after], rest.as_deref(), subject, mode)
            }
        }
    }

    fn test(&mut self, mode: Mode, holds: impl FnOnce(&mut Self) -> Flow<ExprId>) -> Flow<()> {
        let Some(fail) = mode.fail else {
            return Ok(());
        };
        let holds = holds(self)?;
        self.require(holds, fail)
    }

    fn compare<const N: usize>(
        &mut self,
        subject: Operand,
        bounds: [(BinaryOp, Option<&Expr>); N],
    ) -> Flow<ExprId> {
        let subject = self.read(subject)?;
        let subject = self.scalar(subject)?;
        let mut all = self.kernel.exprs.bool(true);
        for (op, bound) in bounds {
            if let Some(bound) = bound {
                let bound = self.scalar_beside(bound, subject)?;
                let holds = self.binary(op, subject, bound);
                all = self.binary(BinaryOp::And, all, holds);
            }
        }
        Ok(all)
    }

    /// Field by field: rustc allows a constant in a pattern only if its `PartialEq` is derived.
    fn same_as_constant(&mut self, subject: Operand, constant: Operand) -> Flow<ExprId> {
        let (subject, constant) = (self.peel(subject)?, self.peel(constant)?);
        let (first, pairs) = match constant.ty() {
            Type::Scalar(_) => {
                let (a, b) = (self.read(subject)?, self.read(constant)?);
                let (a, b) = (self.scalar(a)?, self.scalar(b)?);
                return Ok(self.binary(BinaryOp::Eq, a, b));
            }
            Type::Struct(ty) => (self.kernel.exprs.bool(true), 0..ty.fields.len()),
            Type::Enum(_) => {
                let (a, b) = (self.tag(&subject)?, self.tag(&constant)?);
                let variant = self.kernel.exprs.bits(b).unwrap_or(0) as usize;
                (self.binary(BinaryOp::Eq, a, b), variant..variant + 1)
            }
            _ => {
                let (a, b) = (
                    self.sequence(subject.clone(), false)?,
                    self.sequence(constant.clone(), false)?,
                );
                let len = self.kernel.exprs.bits(b.len).unwrap_or(0) as usize;
                (self.binary(BinaryOp::Eq, a.len, b.len), 0..len)
            }
        };
        let rest = |this: &mut Self| {
            let mut all = this.kernel.exprs.bool(true);
            for index in pairs {
                let (a, b) = (this.child(&subject, index)?, this.child(&constant, index)?);
                let same = this.same_as_constant(a, b)?;
                all = this.binary(BinaryOp::And, all, same);
            }
            Ok(this.scalar_value(all))
        };
        let same = self.choose_path(first, rest, |this| Ok(this.bool_value(false)))?;
        self.scalar(same)
    }

    /// A field, a variant or an element.
    fn child(&mut self, parent: &Operand, index: usize) -> Flow<Operand> {
        if let Type::Struct(_) | Type::Enum(_) = parent.ty() {
            return Ok(self.part(parent, index));
        }
        let sequence = self.sequence(parent.clone(), false)?;
        let index = self.kernel.exprs.usize(index);
        Ok(self.element(&sequence, index).into())
    }

    fn either(
        &mut self,
        alternatives: &[Pattern],
        locals: &[LocalId],
        subject: &Operand,
        mode: Mode,
    ) -> Flow<()> {
        if locals.is_empty() {
            return self.test(mode, |this| {
                let mut any = this.kernel.exprs.bool(false);
                for pattern in alternatives {
                    let matches = this.passes(|this, fail| {
                        this.destructure(pattern, subject.clone(), Some(fail))
                    })?;
                    any = this.binary(BinaryOp::Or, any, matches);
                }
                Ok(any)
            });
        }
        let Some((first, others)) = alternatives.split_first() else {
            return Ok(());
        };
        if others.is_empty() {
            return self.pattern(first, subject.clone(), mode);
        }
        let test = |this: &mut Self, fail| {
            let fail = Some(fail);
            this.pattern(first, subject.clone(), Mode { fail, ..mode })
        };
        self.bind_or_else(locals, test, |this| {
            this.either(others, locals, subject, mode)
        })
    }

    /// Binds `locals` by `test` or, if that fails, by `otherwise`.
    fn bind_or_else(
        &mut self,
        locals: &[LocalId],
        test: impl FnOnce(&mut Self, ExitId) -> Flow<()>,
        otherwise: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        let bound = |this: &mut Self| {
            let values = locals.iter().map(|&local| this.read(this.local(local)?));
            Ok(Value::tuple(values.collect::<Flow<Vec<_>>>()?))
        };
        let values = self.branch(test, bound, |this| {
            otherwise(this).and_then(|()| bound(this))
        })?;
        for (&local, value) in locals.iter().zip(values.parts()) {
            self.bind(local, value);
        }
        Ok(())
    }

    pub(super) fn let_statement(
        &mut self,
        pattern: &Pattern,
        init: &Expr,
        otherwise: Option<&Expr>,
    ) -> Flow<()> {
        let subject = self.subject(init, [pattern].into_iter())?;
        let Some(otherwise) = otherwise else {
            return self.at(init, |this| this.destructure(pattern, subject, None));
        };
        let mut locals = Vec::new();
        each_binding(pattern, &mut |local, _| locals.push(local));
        self.bind_or_else(
            &locals,
            |this, fail| this.destructure(pattern, subject, Some(fail)),
            |this| this.expr(otherwise).and(Err(Stop::Diverged)),
        )
    }

    fn fields_pattern(
        &mut self,
        name: &str,
        fields: &[(Member, Pattern)],
        mut subject: Operand,
        mode: Mode,
    ) -> Flow<()> {
        if let Type::Enum(ty) = subject.ty() {
            let variant = self.variant_index(ty, name)?;
            self.test(mode, |this| {
                let tag = this.tag(&subject)?;
                Ok(this.equals(tag, variant as i128))
            })?;
            subject = self.part(&subject, variant);
        }
        for (member, pattern) in fields {
            let index = match member {
                Member::Named(name) => self.field_index(subject.ty(), name)?,
                Member::FromEnd(back) => parts(subject.ty()).len() - *back as usize,
            };
            let field = self.part(&subject, index);
            self.pattern(pattern, field, mode)?;
        }
        Ok(())
    }

    fn slice_pattern(
        &mut self,
        [before, after]: [&Vec<Pattern>; 2],
        rest: Option<&Pattern>,
        subject: Operand,
        mode: Mode,
    ) -> Flow<()> {
        if let (Operand::Value(array), None) = (&subject, rest) {
            let mut elements = before.iter().zip(self.elements(array)?);
            return elements.try_for_each(|(pattern, it)| self.pattern(pattern, it.into(), mode));
        }
        let subject = self.stored(subject, true);
        let sequence = self.sequence(subject.clone().into(), true)?;
        let listed = self.kernel.exprs.usize(before.len() + after.len());
        let fits = if rest.is_some() {
            BinaryOp::Ge
        } else {
            BinaryOp::Eq
        };
        self.test(mode, |this| Ok(this.binary(fits, sequence.len, listed)))?;
        let unlisted = self.binary(BinaryOp::Sub, sequence.len, listed);
        for (at, pattern) in before.iter().chain(after).enumerate() {
            let mut index = self.kernel.exprs.usize(at);
            if at >= before.len() {
                index = self.binary(BinaryOp::Add, unlisted, index);
            }
            let element = self.element(&sequence, index);
            self.pattern(pattern, element.into(), mode)?;
        }
        let Some(rest @ Pattern::Bind(_, binding, _)) = rest else {
            return Ok(());
        };
        let start = self.kernel.exprs.usize(before.len());
        let middle = self.subslice(&sequence, start, unlisted);
        let middle = match &subject.ty {
            Type::Array(element, len) => {
                let is_borrowed = match binding {
                    Binding::Default => mode.by_reference,
                    _ => *binding != Binding::Value,
                };
                let len = len - before.len() - after.len();
                match is_borrowed {
                    true => (self.window(&subject, before.len()..before.len() + len))
                        .unwrap_or(middle)
                        .into(),
                    false => self.copy_of(middle, element, len)?,
                }
            }
            _ => middle.into(),
        };
        self.pattern(rest, middle, mode)
    }

    /// What `..` matches in an array is an array too.
    fn copy_of(&mut self, middle: Place, element: &Type, len: usize) -> Flow<Operand> {
        let middle = Operand::from(middle);
        let elements = (0..len).map(|index| {
            let element = self.child(&middle, index)?;
            self.read(element)
        });
        let elements = elements.collect::<Flow<Vec<_>>>()?;
        Ok(self.array(element.clone(), &elements).into())
    }

    /// Whether `test` gets through without breaking to its exit.
    fn passes(&mut self, test: impl FnOnce(&mut Self, ExitId) -> Flow<()>) -> Flow<ExprId> {
        let answer = |value| move |this: &mut Self| Ok(this.bool_value(value));
        let passed = self.branch(test, answer(true), answer(false))?;
        self.scalar(passed)
    }

    /// Goes on if `condition`, which may hold `let`s, is true.
    pub(super) fn condition(&mut self, condition: &Expr, fail: ExitId) -> Flow<()> {
        self.at(condition, |this| match &*condition.kind {
            ExprKind::And(first, second) => {
                this.condition(first, fail)?;
                this.condition(second, fail)
            }
            ExprKind::Let(pattern, subject) => {
                let subject = this.subject(subject, [pattern].into_iter())?;
                this.destructure(pattern, subject, Some(fail))
            }
            _ => {
                let holds = this.scalar_expr(condition)?;
                this.require(holds, fail)
            }
        })
    }

    pub(super) fn match_expr(&mut self, subject: &Expr, arms: &[Arm]) -> Flow<Value> {
        let subject = self.subject(subject, arms.iter().map(|arm| &arm.pattern))?;
        let Some((last, others)) = arms.split_last() else {
            return Err(Stop::Diverged);
        };
        // rustc has checked that the arms cover everything, so the last needs no test.
        let last = |this: &mut Self| {
            this.destructure(&last.pattern, subject.clone(), None)?;
            this.expr(&last.body)
        };
        let cases: Vec<_> = others.iter().flat_map(cases).collect();
        let test = |(pattern, arm): (&Pattern, &Arm), this: &mut Self, fail| {
            this.destructure(pattern, subject.clone(), Some(fail))?;
            (arm.guard.iter()).try_for_each(|guard| this.condition(guard, fail))
        };
        if let [case] = cases[..] {
            let body = |this: &mut Self| this.expr(&case.1.body);
            return self.branch(|this, fail| test(case, this, fail), body, last);
        }
        self.scope("matched", |this, done| {
            for case in cases {
                let body = |this: &mut Self| {
                    let value = this.expr(&case.1.body)?;
                    Err(this.leave(done, value))
                };
                let next = |_: &mut Self| Ok(Value::unit());
                this.branch(|this, fail| test(case, this, fail), body, next)?;
            }
            last(this)
        })
    }
}

/// Rust tries a guard with the bindings of each alternative that matches.
fn cases(arm: &Arm) -> Vec<(&Pattern, &Arm)> {
    match &arm.pattern {
        Pattern::Or(alternatives, locals) if arm.guard.is_some() && !locals.is_empty() => {
            alternatives.iter().map(|pattern| (pattern, arm)).collect()
        }
        pattern => vec![(pattern, arm)],
    }
}

fn each_binding(pattern: &Pattern, visit: &mut impl FnMut(LocalId, Binding)) {
    let inner: Vec<&Pattern> = match pattern {
        Pattern::Any | Pattern::Equal(_) | Pattern::Range(..) => Vec::new(),
        Pattern::Bind(local, binding, inner) => {
            visit(*local, *binding);
            vec![inner]
        }
        Pattern::Deref(inner) => vec![inner],
        Pattern::Or(alternatives, _) => alternatives.iter().take(1).collect(),
        Pattern::Fields(_, fields) => fields.iter().map(|field| &field.1).collect(),
        Pattern::Slice(before, rest, after) => {
            (before.iter().chain(rest.as_deref()).chain(after)).collect()
        }
    };
    inner.into_iter().for_each(|it| each_binding(it, visit));
}
