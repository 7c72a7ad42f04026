//! Expressions and statements.

use super::coerce::common_type;
use super::flow::ExitId;
use super::value::Value;
use super::{Flow, Lowerer};
use crate::ir::UnaryOp;
use crate::tree::{Construct, Expr, ExprKind, LabelId, LiteralType, Stmt, Try};
use crate::types::{Kind, Type};

impl Lowerer {
    #[inline(never)]
    pub(super) fn expr(&mut self, expr: &Expr) -> Flow<Value> {
        self.at(expr, |this| this.evaluate(expr))
    }

    #[inline(never)]
    pub(super) fn exprs(&mut self, exprs: &[Expr]) -> Flow<Vec<Value>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn optional(&mut self, expr: &Option<Expr>) -> Flow<Value> {
        (expr.as_ref()).map_or_else(|| Ok(Value::unit()), |expr| self.expr(expr))
    }

    pub(super) fn borrow(&mut self, expr: &Expr, mutable: bool) -> Flow<Value> {
        let operand = self.operand(expr, mutable)?;
        Ok(self.stored(operand, mutable).reference())
    }

    fn evaluate(&mut self, expr: &Expr) -> Flow<Value> {
        use ExprKind::*;
        match &*expr.kind {
            Local(_) | Constant(_) | Field(..) | Index(..) | Deref(_) => {
                let operand = self.operand(expr, false)?;
                self.read(operand)
            }
            Literal(literal, ty) => match *ty {
                LiteralType::Known(ty) => self.literal(literal, ty),
                LiteralType::Fact(fact) => match self.type_fact(fact)? {
                    Type::Scalar(ty) => self.literal(literal, ty),
                    _ => Err(self.expected("a number")),
                },
                LiteralType::Sibling => Err(self.expected("an operator")),
            },
            Text(text) => {
                self.texts.push(text.clone());
                Ok(Value::structure(Kind::Text(self.texts.len() - 1), []))
            }
            Tuple(fields) => self.exprs(fields).map(Value::tuple),
            Array(elements) => self.array_expr(elements),
            Repeat(element, fact) => {
                let Type::Array(ty, len) = self.type_fact(*fact)? else {
                    return Err(self.expected("an array"));
                };
                let element = match len {
                    0 => self.expr(element).map(|_| self.blank(&ty))?,
                    _ => self.expr(element)?,
                };
                let element = self.coerce(element, &ty)?;
                Ok(self.repeat(element, len))
            }
            Construct(construct) => self.construct(construct),
            Range(start, end, inclusive) => self.range([start, end], *inclusive),
            Borrow(target, mutable) => self.borrow(target, *mutable),
            Neg(operand, fact) => self.unary(UnaryOp::Neg, operand, *fact),
            Not(operand, fact) => self.unary(UnaryOp::Not, operand, *fact),
            Binary(operator, left, right, fact) => self.operation(*operator, (left, right), *fact),
            Update(operator, left, right, fact, order) => {
                self.update(*operator, (left, right), *fact, *order)
            }
            And(left, right) => {
                let left = self.scalar_expr(left)?;
                self.choose_path(
                    left,
                    |this| this.expr(right),
                    |this| Ok(this.bool_value(false)),
                )
            }
            Or(left, right) => {
                let left = self.scalar_expr(left)?;
                self.choose_path(
                    left,
                    |this| Ok(this.bool_value(true)),
                    |this| this.expr(right),
                )
            }
            Assign(target, source) => self.assign(target, source),
            Cast(operand, ty) => {
                let operand = self.expr(operand)?;
                self.cast(operand, *ty)
            }
            Convert(operand, fact) => {
                let operand = self.expr(operand)?;
                match self.type_fact(*fact)? {
                    Type::Scalar(ty) => self.cast(operand, ty),
                    ty => self.coerce(operand, &ty),
                }
            }
            Call(fact, arguments) => {
                let arguments = self.exprs(arguments)?;
                match (self.callee_fact(*fact)?, arguments.len()) {
                    (Some(callee), _) => self.call(callee, arguments),
                    // `From<T> for T`.
                    (None, 1) => Ok(Value::tuple(arguments).parts().remove(0)),
                    (None, _) => Err(self.expected("a function")),
                }
            }
            MethodCall(fact, arguments) => self.method_call(self.function(*fact)?, arguments),
            ClosureCall(closure, arguments) => {
                let (closure, arguments) = (self.expr(closure)?, self.exprs(arguments)?);
                self.call_closure(closure, arguments)
            }
            Closure(body, moved) => self.closure(body.0.clone(), moved),
            Block(stmts, tail) => {
                stmts.iter().try_for_each(|stmt| self.stmt(stmt))?;
                self.optional(tail)
            }
            Labelled(label, body) => self.labelled("block", *label, |this| this.expr(body)),
            If(condition, yes, no) => self.branch(
                |this, fail| this.condition(condition, fail),
                |this| this.expr(yes),
                |this| this.optional(no),
            ),
            Let(..) => Err(self.expected("a condition")),
            Match(subject, arms) => self.match_expr(subject, arms),
            Loop(label, body) => {
                let exit = self.loop_exit(*label);
                self.repeat_forever(exit, |this| this.expr(body))
            }
            For(label, pattern, iterable, body) => {
                let iterable = self.expr(iterable)?;
                let (iterator, exit) = (self.iterator_over(iterable)?, self.loop_exit(*label));
                self.for_each(iterator, exit, &mut |this, item| {
                    this.destructure(pattern, item.into(), None)?;
                    this.expr(body)
                })
            }
            Break(label, value) => {
                let value = self.optional(value)?;
                Err(self.leave(self.current().labels[label], value))
            }
            Continue(label) => Err(self.end_trip(self.current().labels[label])),
            Try(attempt) => self.attempt(attempt),
            Report(report) => self.report(report),
            Intrinsic(name, arguments, fact) | OpenCl(name, arguments, fact) => {
                let arguments = self.exprs(arguments)?;
                let ty = fact.map(|fact| self.type_fact(fact)).transpose()?;
                match *expr.kind {
                    OpenCl(..) => self.opencl_call(name, arguments, ty),
                    _ if name.starts_with("group_") || name.starts_with("atomic_") => {
                        self.group_intrinsic(name, arguments, ty)
                    }
                    _ => self.intrinsic(name, arguments, ty),
                }
            }
        }
    }

    fn stmt(&mut self, stmt: &Stmt) -> Flow<()> {
        match stmt {
            Stmt::Let(pattern, init, otherwise) => {
                self.let_statement(pattern, init, otherwise.as_ref())
            }
            Stmt::Declare(locals, fact) => {
                for local in locals {
                    match fact {
                        Some(fact) => self.declare(*local, self.type_fact(*fact)?),
                        None => drop(self.current_mut().locals.remove(local)),
                    }
                }
                Ok(())
            }
            Stmt::Expr(expr) => self.expr(expr).map(drop),
        }
    }

    fn loop_exit(&mut self, label: LabelId) -> ExitId {
        let exit = self.exit("loop");
        let unrolled = self
            .current()
            .instance
            .tree
            .unrolled
            .iter()
            .find(|it| it.0 == label);
        if let Some(&(_, times)) = unrolled {
            self.kernel.unrolled.insert(self.exit_label(exit), times);
        }
        self.current_mut().labels.insert(label, exit);
        exit
    }

    pub(super) fn labelled(
        &mut self,
        name: &str,
        label: LabelId,
        body: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        self.scope(name, |this, exit| {
            this.current_mut().labels.insert(label, exit);
            body(this)
        })
    }

    fn assign(&mut self, target: &Expr, source: &Expr) -> Flow<Value> {
        let value = self.expr(source)?;
        if let ExprKind::Local(local) = *target.kind
            && !self.current().locals.contains_key(&local)
        {
            self.declare(local, value.ty.clone());
        }
        let place = self.operand(target, true)?;
        let place = self.stored(place, true);
        self.write(&place, value)?;
        Ok(Value::unit())
    }

    fn array_expr(&mut self, elements: &[Expr]) -> Flow<Value> {
        let elements = self.exprs(elements)?;
        let types = elements.iter().map(|it| it.ty.clone());
        let ty = types.reduce(|a, b| common_type(&a, &b));
        let ty = ty.ok_or_else(|| self.expected("an element"))?;
        let elements = elements.into_iter().map(|it| self.coerce(it, &ty));
        let elements = elements.collect::<Flow<Vec<_>>>()?;
        Ok(self.array(ty, &elements))
    }

    fn range(&mut self, bounds: [&Option<Expr>; 2], inclusive: bool) -> Flow<Value> {
        let mut bound = |at: usize| bounds[at].as_ref().map(|it| self.expr(it)).transpose();
        let (start, end) = (bound(0)?, bound(1)?);
        let ty = |bound: &Option<Value>| bound.as_ref().map(|it| it.ty.clone());
        if matches!((ty(&start), ty(&end)), (Some(Type::Scalar(a)), Some(Type::Scalar(b))) if a != b)
        {
            return Err(self.expected("bounds of one type"));
        }
        let ty = Type::range(ty(&start), ty(&end), inclusive);
        let exhausted = (ty.kind() == Some(Kind::RangeInclusive)).then(|| self.bool_value(false));
        let leaves = Value::tuple([start, end, exhausted].into_iter().flatten()).leaves;
        Ok(Value { ty, leaves })
    }

    fn construct(&mut self, construct: &Construct) -> Flow<Value> {
        let ty = self.type_fact(construct.ty)?;
        let Type::Enum(variants) = &ty else {
            return self.fill_struct(&ty, construct);
        };
        let index = self.variant_index(variants, &construct.name)?;
        let fields = self.fill_struct(&variants.variants[index].fields, construct)?;
        Ok(self.variant(&ty, index, fields.leaves))
    }

    fn fill_struct(&mut self, ty: &Type, construct: &Construct) -> Flow<Value> {
        let mut given = Vec::new();
        for (name, expr) in &construct.fields {
            given.push((self.field_index(ty, name)?, self.expr(expr)?));
        }
        let mut fields = match &construct.rest {
            Some(rest) => self.expr(rest)?.parts(),
            None => self.blank(ty).parts(),
        };
        for (index, value) in given {
            fields[index] = self.coerce(value, &fields[index].ty)?;
        }
        Ok(Value {
            ty: ty.clone(),
            leaves: Value::tuple(fields).leaves,
        })
    }

    /// `?`. `None` is the first variant of `Option`, and `Err` the second of `Result`.
    fn attempt(&mut self, attempt: &Try) -> Flow<Value> {
        let operand = self.expr(&attempt.operand)?;
        let variants: [_; 2] = self.fields(&operand)?;
        let failure = usize::from(!variants[0].parts().is_empty());
        let tag = self.tag(&operand.into())?;
        let failed = self.equals(tag, failure as i128);
        let give_up = |this: &mut Self| {
            let mut error = variants[failure].parts();
            if let Some(convert) = this.callee_fact(attempt.convert)? {
                error = vec![this.call(convert, error)?];
            }
            let ty = this.type_fact(attempt.result)?;
            let result = this.variant(&ty, failure, Value::tuple(error).leaves);
            Err(this.leave(this.current().labels[&attempt.label], result))
        };
        self.choose_path(failed, give_up, |this| {
            let [success] = this.fields(&variants[1 - failure])?;
            Ok(success)
        })
    }
}
