//! Inlining of functions and closures.

use std::collections::HashMap;
use std::rc::Rc;

use super::coerce::depth;
use super::frame::{Closure, Frame};
use super::place::Operand;
use super::value::Value;
use super::{Callee, Fact, Flow, Lowerer, MAX_CALL_DEPTH};
use crate::tree::{Body, Expr, FactId, LocalId, Receiver};
use crate::types::{Kind, Type};

impl Lowerer {
    pub(super) fn function(&self, fact: FactId) -> Flow<Callee> {
        (self.callee_fact(fact)?).ok_or_else(|| self.expected("a function"))
    }

    pub(super) fn call(&mut self, callee: Callee, arguments: Vec<Value>) -> Flow<Value> {
        let instance = self.instance(callee)?;
        let function = &instance.tree;
        // A built-in may call a closure that calls the same built-in, and that ends.
        if !function.is_builtin && self.calls.contains(&callee.id) {
            return Err(self.refuse(format!(
                "`{}` calls itself through other functions, and a device has no call stack; \
                 write a loop, with an array for its stack if it needs one",
                function.name
            )));
        }
        if self.calls.len() == MAX_CALL_DEPTH {
            return Err(self.refuse(format!("calls nest more than {MAX_CALL_DEPTH} deep here")));
        }
        let overflow_checks = match function.is_builtin {
            true => self.current().overflow_checks,
            false => (self.options.overflow_checks).unwrap_or(instance.debug_assertions),
        };
        self.frames.push(Frame {
            instance: instance.clone(),
            overflow_checks,
            locals: HashMap::new(),
            labels: HashMap::new(),
        });
        self.calls.push(callee.id);
        let result = self.run(
            self.frames.len() - 1,
            &function.name,
            &function.body,
            arguments,
        );
        self.calls.pop();
        result
    }

    pub(super) fn method_call(&mut self, callee: Callee, arguments: &[Expr]) -> Flow<Value> {
        let Some((receiver, others)) = arguments.split_first() else {
            return Err(self.expected("a receiver"));
        };
        let instance = self.instance(callee)?;
        let kind = instance.tree.receiver;
        let mutable = matches!(kind, Receiver::Mutable | Receiver::Drained);
        let mut receiver = self.operand(receiver, mutable)?;
        let is_reference = matches!(receiver.ty(), Type::Ref(_) | Type::Slice(_));
        // In generic code, `Self` may be a reference itself.
        let fact = instance.tree.body.parameters.first().and_then(|it| it.ty);
        let own_depth = match fact.map(|fact| instance.fact(fact)) {
            Some(Fact::Type(ty)) => depth(ty).saturating_sub(usize::from(kind != Receiver::Value)),
            _ => 0,
        };
        while depth(receiver.ty()) > own_depth {
            receiver = self.deref(receiver)?.into();
        }
        let receiver = match (kind, receiver) {
            (Receiver::Drained, Operand::Value(temporary)) => temporary,
            // `&mut I` is an iterator too, which advances `I`, and `&[T]` yields references.
            (Receiver::Value, Operand::Place(place))
                if is_reference && fact.is_none() && is_iterable(&place.ty) =>
            {
                place.reference()
            }
            (Receiver::Value, receiver) => self.read(receiver)?,
            (_, receiver) => self.stored(receiver, mutable).reference(),
        };
        let mut arguments = vec![receiver];
        arguments.extend(self.exprs(others)?);
        self.call(callee, arguments)
    }

    pub(super) fn closure(&mut self, body: Rc<Body>, moved: &[LocalId]) -> Flow<Value> {
        let mut frame = self.frame;
        if !moved.is_empty() {
            let mut locals = HashMap::new();
            for &local in moved {
                let operand = match self.local(local)? {
                    Operand::Place(place) => {
                        let value = self.read(place.into())?;
                        self.spill("captured", &value, true).into()
                    }
                    value => value,
                };
                locals.insert(local, operand);
            }
            frame = self.frames.len();
            self.frames.push(Frame {
                instance: self.current().instance.clone(),
                overflow_checks: self.current().overflow_checks,
                locals,
                labels: HashMap::new(),
            });
        }
        self.closures.push(Closure { body, frame });
        Ok(Value::structure(Kind::Closure(self.closures.len() - 1), []))
    }

    pub(super) fn call_closure(&mut self, closure: Value, arguments: Vec<Value>) -> Flow<Value> {
        let Some(Kind::Closure(closure)) = self.peel(closure.into())?.ty().kind() else {
            return Err(self.expected("a closure"));
        };
        let Closure { body, frame } = self.closures[closure].clone();
        self.run(frame, "closure", &body, arguments)
    }

    fn run(&mut self, frame: usize, name: &str, body: &Body, arguments: Vec<Value>) -> Flow<Value> {
        let caller = std::mem::replace(&mut self.frame, frame);
        let result = self.at(&body.expr, |this| {
            for (parameter, argument) in body.parameters.iter().zip(arguments) {
                let argument = this.coerce_to_fact(argument, parameter.ty)?;
                this.destructure(&parameter.pattern, argument.into(), None)?;
            }
            let result = this.labelled(name, body.label, |this| this.expr(&body.expr))?;
            this.coerce_to_fact(result, body.result)
        });
        self.frame = caller;
        result
    }

    fn coerce_to_fact(&mut self, value: Value, fact: Option<FactId>) -> Flow<Value> {
        match fact {
            Some(fact) => self.coerce(value, &self.type_fact(fact)?),
            None => Ok(value),
        }
    }
}

fn is_iterable(ty: &Type) -> bool {
    use Kind::{Iterator, Range, RangeFrom, RangeInclusive};
    matches!(ty, Type::Array(..) | Type::Slice(_) | Type::Enum(_))
        || matches!(
            ty.kind(),
            Some(Range | RangeInclusive | RangeFrom | Iterator(_))
        )
}
