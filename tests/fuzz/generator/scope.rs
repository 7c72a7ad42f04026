//! The generator's state: what the code at hand may read, write and jump to.

use crate::types::Type;

/// Names that mean something in OpenCL C.
const AWKWARD_NAMES: [&str; 6] = ["kernel", "global", "int", "min", "uint", "M_PI"];

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Access {
    None,
    Read,
    Write,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub access: Access,
    /// Whether it holds a reference to a `ty`.
    pub is_reference: bool,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    /// `break` and `continue` statements that would be valid.
    pub jumps: Vec<String>,
    /// What `return` takes, where it is allowed.
    pub returns: Option<Type>,
    /// Whether `seen`, the function's output, can be written.
    pub observes: bool,
    /// How many more levels of expressions may nest.
    pub depth: u32,
}

pub struct Helper {
    pub name: String,
    /// Each is passed by value where its access is `None`, and else by reference.
    pub parameters: Vec<(Access, Type)>,
    pub returns: Type,
}

pub struct Generator {
    pub random: fastrand::Rng,
    pub checks_overflow: bool,
    pub scope: Scope,
    pub numbers: Vec<Type>,
    pub declared: Vec<Type>,
    pub helpers: Vec<std::rc::Rc<Helper>>,
    /// Templates that read a buffer, in a kernel that has some.
    pub loads: Vec<(Type, String)>,
    /// How many more expressions the function may have before all are leaves.
    pub fuel: u32,
    /// How many more operations that often panic it may have.
    pub risks: u32,
    pub observed: usize,
    /// How the pattern at hand binds: by value if this is `None`.
    pub binding: Access,
    names: usize,
}

impl Generator {
    pub fn new(seed: u64, checks_overflow: bool) -> Self {
        Self {
            random: fastrand::Rng::with_seed(seed << 1 | u64::from(checks_overflow)),
            checks_overflow,
            scope: Scope::default(),
            numbers: Vec::new(),
            declared: Vec::new(),
            helpers: Vec::new(),
            loads: Vec::new(),
            fuel: 0,
            risks: 0,
            observed: 0,
            binding: Access::None,
            names: 0,
        }
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.random.u32(..end as u32) as usize
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Whether to write something that often panics.
    pub fn dares(&mut self) -> bool {
        let dares = self.risks > 0 && self.chance(15);
        self.risks -= u32::from(dares);
        dares
    }

    pub fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// A name for a `let`, which may shadow another.
    pub fn let_name(&mut self) -> String {
        let shadowed = self.visible().filter(|it| it.name.starts_with('v'));
        let shadowed = Vec::from_iter(shadowed.map(|it| it.name.clone()));
        match self.below(8) {
            0 => self.pick(&AWKWARD_NAMES).into(),
            1 if !shadowed.is_empty() => self.pick(&shadowed),
            _ => self.fresh("v"),
        }
    }

    pub fn visible(&self) -> impl Iterator<Item = &Variable> {
        let variables = self.scope.variables.iter();
        variables.filter(|it| it.access != Access::None)
    }

    pub fn declare(&mut self, name: &str, ty: &Type, access: Access) {
        self.scope.variables.retain(|it| it.name != name);
        self.scope.variables.push(Variable {
            name: name.into(),
            ty: ty.clone(),
            access,
            is_reference: false,
        });
    }

    pub fn declare_reference(&mut self, name: &str, ty: &Type, access: Access) {
        self.declare(name, ty, access);
        self.scope.variables.last_mut().unwrap().is_reference = true;
    }

    /// Declares a variable of a pattern, and gives its name.
    pub fn bind(&mut self, ty: &Type) -> String {
        let name = self.fresh("x");
        match self.binding {
            Access::None => self.declare(&name, ty, Access::Read),
            access => self.declare_reference(&name, ty, access),
        }
        name
    }

    /// Leaves of a variable what a borrow with `access` allows, to the end of the scope.
    pub fn lend(&mut self, name: &str, access: Access) {
        for variable in &mut self.scope.variables {
            if variable.name == name && variable.access != Access::None {
                variable.access = match access {
                    Access::Write => Access::None,
                    _ => Access::Read,
                };
            }
        }
    }

    pub fn scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = body(self);
        self.scope = outer;
        result
    }

    /// A scope that neither changes nor leaves what is around it, so the borrow checker allows it
    /// anywhere.
    pub fn pure<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            for variable in &mut this.scope.variables {
                if variable.access == Access::Write {
                    variable.access = Access::Read;
                }
            }
            this.scope.jumps.clear();
            this.scope.returns = None;
            this.scope.observes = false;
            body(this)
        })
    }

    /// Runs `body` one level further down.
    pub fn deeper<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.depth;
        self.scope.depth = depth.saturating_sub(1);
        self.fuel = self.fuel.saturating_sub(1);
        let result = body(self);
        self.scope.depth = depth;
        result
    }

    pub fn is_exhausted(&self) -> bool {
        self.scope.depth == 0 || self.fuel == 0
    }
}
