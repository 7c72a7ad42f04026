//! Statements.

use crate::scope::{Access, Generator};
use crate::template::{ARITHMETIC_ASSIGNMENT, INTEGER_ASSIGNMENT};
use crate::types::Type;

/// The length of `seen`, as `src/data.rs` declares it.
const SEEN: usize = 16;

impl Generator {
    /// A block of up to `most` statements, and then `tail`.
    pub fn block(&mut self, most: usize, tail: impl FnOnce(&mut Self) -> String) -> String {
        self.scoped(|this| {
            let count = 1 + this.below(most);
            format!("{{\n{}{}\n}}", this.statements(count), tail(this))
        })
    }

    fn body(&mut self) -> String {
        self.block(2, Self::effect)
    }

    pub fn statements(&mut self, count: usize) -> String {
        String::from_iter((0..count).map(|_| self.statement() + "\n"))
    }

    fn statement(&mut self) -> String {
        if self.is_exhausted() {
            return self.effect();
        }
        match self.below(20) {
            0..5 => self.binding(),
            5..9 => self.assignment().unwrap_or_else(|| self.binding()),
            _ => self.deeper(Self::compound).unwrap_or_else(|| self.effect()),
        }
    }

    fn compound(&mut self) -> Option<String> {
        Some(match self.below(17) {
            0 => format!("if {} {}", self.operand(&Type::Bool), self.body()),
            1 => {
                let condition = self.operand(&Type::Bool);
                format!("if {condition} {} else {}", self.body(), self.body())
            }
            2 => self.matching(|this| format!("{{\n{}\n}}", this.effect())),
            3 | 4 => self.scoped(|this| {
                let (source, item) = this.pure(Self::iterable);
                let pattern = this.pattern(&item, false);
                // The iterator may borrow anything that it names.
                let names = Vec::from_iter(this.visible().map(|it| it.name.clone()));
                for name in names.iter().filter(|it| source.contains(*it)) {
                    this.lend(name, Access::Read);
                }
                let label = this.enter_loop(false);
                let (body, it) = (this.body(), this.fresh("it"));
                let start = format!("{{\nlet mut {it} = {source};");
                match this.below(8) {
                    0 => format!(
                        "{start}\n{label}: while let Some({pattern}) = {it}.next() {body}\n}}"
                    ),
                    1 => {
                        format!("{start}\n{it}.next();\n{label}: for {pattern} in {it} {body}\n}}")
                    }
                    _ => format!("{label}: for {pattern} in {source} {body}"),
                }
            }),
            5 => self.counted_loop(None),
            6..9 => {
                let jump = self.jump()?;
                format!("if {} {{ {jump}; }}", self.operand(&Type::Bool))
            }
            9 => self.borrowing(Self::effect)?,
            10 => self.mutation()?,
            13 | 14 => self.matching_in_place()?,
            15 | 16 => self.splitting()?,
            11 if self.dares() => {
                let ty = self.integer_type();
                let checks = [
                    "assert!($a != 3, \"{} is {:?}\", $i, $n);",
                    "debug_assert!($a < 100, \"too large\");",
                    "assert_ne!($a, $k);",
                    "assert_eq!($a & 8, 0, \"bit {}\", $C);",
                    "if $C { panic!(\"{:>5x}%\", $a); }",
                ];
                self.pure(|this| this.fill_any(&checks, &ty))
            }
            11 => {
                let helpers = self.helpers.clone();
                let helper = (!helpers.is_empty()).then(|| self.pick(&helpers))?;
                let call = self.call_of(&helper);
                format!("let {} = {call};", self.bind(&helper.returns))
            }
            _ => {
                let (jump, ty) = (self.jump()?, self.any_type());
                let value = self.operand(&ty);
                let pattern = self.pattern(&ty, true);
                format!("let {pattern} = {value} else {{ {jump} }};")
            }
        })
    }

    /// A statement whose result outlives it, if there is anything to write to.
    pub fn effect(&mut self) -> String {
        if self.scope.observes && self.chance(40) {
            let variables = Vec::from_iter(self.visible().cloned());
            let latest = variables.last().filter(|it| it.ty.to_string() != "Data");
            if let Some(variable) = latest {
                return self.observe(variable);
            }
        }
        self.assignment().unwrap_or_default()
    }

    pub fn binding(&mut self) -> String {
        let ty = self.any_type();
        let name = self.let_name();
        let text = match self.below(10) {
            0 => {
                let value = self.expr(&ty);
                return format!("let {} = {value};", self.pattern(&ty, false));
            }
            1 | 2 => self.fill(&format!("let mut {name}: $T = $v;"), &ty),
            // These two name the variable before its value, so they cannot shadow.
            3 => {
                let name = self.fresh("v");
                let template =
                    format!("let mut {name};\nif $C {{ {name} = $a; }} else {{ {name} = $v; }}");
                let text = self.fill(&template, &ty);
                self.declare(&name, &ty, Access::Write);
                return text;
            }
            4 if matches!(ty, Type::Number(_)) => {
                let (name, start) = (self.fresh("v"), self.literal(&ty));
                let operator = if ty.is_float() { "+=" } else { "^=" };
                let text = self.fill(
                    &format!("let mut {name} = {start};\n{name} {operator} $a;"),
                    &ty,
                );
                self.declare(&name, &ty, Access::Write);
                return text;
            }
            _ => format!("let mut {name} = {};", self.expr(&ty)),
        };
        self.declare(&name, &ty, Access::Write);
        text
    }

    fn assignment(&mut self) -> Option<String> {
        let is_value = |ty: &Type| !matches!(ty, Type::Slice(_));
        let place = self.place(Access::Write, is_value)?;
        let ty = &place.ty;
        let templates = match ty {
            _ if self.chance(35) => &["= $v"],
            Type::Bool => &["^= $c", "|= $c", "&= $c"][..],
            Type::Number(_) if ty.is_float() || self.may_overflow() => ARITHMETIC_ASSIGNMENT,
            Type::Number(_) if self.chance(50) => INTEGER_ASSIGNMENT,
            Type::Number(_) => {
                let old = crate::expr::enclosed(place.text.clone());
                let value = self.inferred(ty);
                return Some(format!("{} = {old}.wrapping_add({value});", place.text));
            }
            _ if self.chance(30) => {
                let other = self.place(Access::Write, is_value)?;
                let values = self.expr(&Type::Tuple(vec![place.ty, other.ty]));
                return Some(format!("({}, {}) = {values};", place.text, other.text));
            }
            _ => &["= $v"],
        };
        Some(format!("{} {};", place.text, self.fill_any(templates, ty)))
    }

    /// A `break`, a `continue` or a `return`.
    pub fn jump(&mut self) -> Option<String> {
        if !self.scope.jumps.is_empty() && self.chance(85) {
            return Some(self.pick(&self.scope.jumps.clone()));
        }
        // Most inputs should get to a function's end.
        let ty = self.scope.returns.clone().filter(|_| self.chance(40))?;
        Some(format!("return {}", self.inferred(&ty)))
    }

    /// Allows the jumps of a loop, and gives its label.
    pub fn enter_loop(&mut self, has_value: bool) -> String {
        let label = self.fresh("'l");
        let jumps = &mut self.scope.jumps;
        jumps.retain(|it| it.contains('\''));
        jumps.extend(["continue".into(), format!("continue {label}")]);
        if !has_value {
            jumps.extend(["break".into(), format!("break {label}")]);
        }
        label
    }

    /// A `loop` that yields `value`, or else a `while`. A counter ends it.
    pub fn counted_loop(&mut self, value: Option<&Type>) -> String {
        self.scoped(|this| {
            let (ty, counter) = (this.integer_type(), this.fresh("n"));
            let start = this.fill_any(&["$k", "$a & 7", "$a % 5"], &ty);
            this.declare(&counter, &ty, Access::Read);
            let condition = this.pure(|this| this.fill_any(&["", "", " && $C"], &ty));
            let label = this.enter_loop(value.is_some());
            let head = match value {
                Some(value) => {
                    let result = this.pure(|this| this.operand(value));
                    format!("loop {{\nif !({counter} > 0{condition}) {{ break {result}; }}")
                }
                None => format!("while {counter} > 0{condition} {{"),
            };
            let body = this.body();
            format!("{{\nlet mut {counter}: {ty} = {start};\n{label}: {head}\n{counter} -= 1;\n{body}\n}}\n}}")
        })
    }

    /// Statements that make the function's output depend on all of a variable.
    pub fn observe(&mut self, variable: &crate::scope::Variable) -> String {
        let star = if variable.is_reference { "*" } else { "" };
        self.observed += 1;
        let slot = self.observed % SEEN;
        let digest = self.digest(&format!("{star}{}", variable.name), &variable.ty);
        format!("seen[{slot}] = seen[{slot}] << 1 ^ {digest};")
    }

    /// A `u64` that depends on all of `value`.
    fn digest(&mut self, value: &str, ty: &Type) -> String {
        let base = value.trim_start_matches('*');
        let joined = |parts: Vec<String>| {
            let shifted = parts.into_iter().reduce(|a, b| format!("({a} << 3 ^ {b})"));
            shifted.unwrap_or("0u64".into())
        };
        match ty {
            Type::Number(name) if ty.is_float() => format!("{name}_bits({value})"),
            Type::Bool | Type::Number(_) => format!("({value} as u64)"),
            Type::Tuple(parts) => {
                let parts = parts.iter().enumerate();
                joined(
                    parts
                        .map(|(at, ty)| self.digest(&format!("{base}.{at}"), ty))
                        .collect(),
                )
            }
            Type::Struct(record) => {
                let fields = record.fields.iter();
                joined(
                    fields
                        .map(|(at, ty)| self.digest(&format!("{base}.{at}"), ty))
                        .collect(),
                )
            }
            Type::Array(element, 5..) => {
                let next = self.digest("it", element);
                format!("{base}.iter().fold(0u64, |all, &it| all << 1 ^ {next})")
            }
            Type::Array(element, len) => joined(
                (0..*len)
                    .map(|at| self.digest(&format!("{base}[{at}]"), element))
                    .collect(),
            ),
            Type::Slice(element) => {
                let first = self.digest(&format!("{base}[0]"), element);
                joined(vec![first, format!("{base}.len() as u64")])
            }
            Type::Option(inner) => {
                let some = self.digest("it", inner);
                format!("(match {value} {{ Some(it) => {some}, None => 77 }})")
            }
            Type::Result(inner, error) => {
                let (ok, error) = (self.digest("it", inner), self.digest("it", error));
                format!("(match {value} {{ Ok(it) => {ok}, Err(it) => !{error} }})")
            }
            Type::Enum(_, variants) => {
                let arms = crate::types::list(variants.iter().enumerate(), |(index, variant)| {
                    let mut parts = vec![format!("{index}u64")];
                    let pattern = variant.spell(|ty| {
                        let name = self.fresh("x");
                        parts.push(self.digest(&name, ty));
                        name
                    });
                    format!("{pattern} => {}", joined(parts))
                });
                format!("(match {value} {{ {arms} }})")
            }
        }
    }
}
