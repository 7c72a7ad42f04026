//! The variables and facts of the function that is being inlined.

use std::cell::{LazyCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use super::flow::ExitId;
use super::place::{Operand, leaf_names};
use super::value::{Leaf, Value, leaf_types};
use super::{Callee, Fact, Flow, Lowerer};
use crate::ir::{Position, StmtKind};
use crate::tree::{Body, Expr, FactId, Function, LabelId, LocalId};
use crate::types::Type;

/// A decoded [`Definition`](super::Definition).
pub struct Instance {
    pub tree: Function,
    origin: Position,
    pub debug_assertions: bool,
    facts: Vec<LazyCell<Fact>>,
    pub constants: RefCell<HashMap<FactId, Operand>>,
}

impl Instance {
    /// As in Rust, all that a macro wrote is at the macro's call.
    pub fn position(&self, expr: &Expr) -> Position {
        match (expr.line, expr.column) {
            (0, _) => self.origin,
            (line, column) => Position {
                line,
                column,
                ..self.origin
            },
        }
    }

    pub fn fact(&self, fact: FactId) -> &Fact {
        &self.facts[fact as usize]
    }
}

/// One inlined call.
pub struct Frame {
    pub instance: Rc<Instance>,
    pub overflow_checks: bool,
    /// A variable that is never written and holds no array is a value, and any other a place.
    pub locals: HashMap<LocalId, Operand>,
    pub labels: HashMap<LabelId, ExitId>,
}

/// A closure reads and writes the variables of the frame that it was made in.
#[derive(Clone)]
pub struct Closure {
    pub body: Rc<Body>,
    pub frame: usize,
}

/// The IR's function names are static. A program has only so many of them.
pub fn intern(text: &str) -> &'static str {
    static TEXTS: Mutex<Vec<&'static str>> = Mutex::new(Vec::new());
    let mut texts = TEXTS.lock().unwrap_or_else(PoisonError::into_inner);
    let at = texts.binary_search(&text).unwrap_or_else(|at| {
        texts.insert(at, String::from(text).leak());
        at
    });
    texts[at]
}

impl Lowerer {
    pub(super) fn instance(&mut self, callee: Callee) -> Flow<Rc<Instance>> {
        if let Some(instance) = self.instances.get(&callee.id) {
            return Ok(instance.clone());
        }
        let definition = (callee.define)();
        let tree = Function::decode(definition.tree);
        let tree = tree.ok_or_else(|| self.expected("macros of its own version"))?;
        let facts = definition.facts.into_iter();
        let (file, line, column) = definition.origin;
        let instance = Rc::new(Instance {
            origin: Position { file, line, column },
            tree,
            debug_assertions: definition.debug_assertions,
            facts: facts.map(LazyCell::new).collect(),
            constants: RefCell::default(),
        });
        self.instances.insert(callee.id, instance.clone());
        Ok(instance)
    }

    pub(super) fn current(&self) -> &Frame {
        &self.frames[self.frame]
    }

    pub(super) fn current_mut(&mut self) -> &mut Frame {
        &mut self.frames[self.frame]
    }

    /// Runs `body` at the position of `expr`.
    pub(super) fn at<T>(
        &mut self,
        expr: &Expr,
        body: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        let outer = self.position;
        let instance = &self.current().instance;
        if !instance.tree.tracks_caller {
            self.position = instance.position(expr);
        }
        let result = self.count_work().and_then(|()| body(self));
        self.position = outer;
        result
    }

    #[inline(never)]
    pub(super) fn type_fact(&self, fact: FactId) -> Flow<Type> {
        match self.current().instance.fact(fact) {
            Fact::Type(ty) => Ok(ty.clone()),
            _ => Err(self.expected("a type")),
        }
    }

    pub(super) fn callee_fact(&self, fact: FactId) -> Flow<Option<Callee>> {
        match self.current().instance.fact(fact) {
            Fact::Callee(callee) => Ok(*callee),
            _ => Err(self.expected("a function")),
        }
    }

    pub(super) fn local(&self, local: LocalId) -> Flow<Operand> {
        // One that no code has assigned can be named only by code that never runs.
        let operand = self.current().locals.get(&local).cloned();
        operand.ok_or(super::Stop::Diverged)
    }

    #[inline(never)]
    pub(super) fn bind(&mut self, local: LocalId, value: Value) {
        let instance = self.current().instance.clone();
        let is_builtin = instance.tree.is_builtin;
        let variable = &instance.tree.locals[local as usize];
        let has_array = leaf_types(&value.ty).iter().any(|leaf| leaf.count > 1);
        let operand = if variable.is_mutable || (has_array && !is_builtin) {
            (self.spill(&variable.name, &value, variable.is_mutable)).into()
        } else {
            if !is_builtin {
                self.name_leaves(&variable.name, &value);
            }
            value.into()
        };
        self.current_mut().locals.insert(local, operand);
    }

    /// Gives a variable that is assigned later its place.
    pub(super) fn declare(&mut self, local: LocalId, ty: Type) {
        let instance = self.current().instance.clone();
        let place = self.allocate(&instance.tree.locals[local as usize].name, ty);
        self.current_mut().locals.insert(local, place.into());
    }

    fn name_leaves(&mut self, name: &str, value: &Value) {
        for (leaf, name) in value.leaves.iter().zip(leaf_names(name, &value.ty)) {
            if let &Leaf::Same(expr) = leaf
                && self.kernel.exprs.bits(expr).is_none()
            {
                self.emit(StmtKind::Name { expr, name });
            }
        }
    }
}
