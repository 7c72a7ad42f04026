//! What borrows: references, slices, calls and closures.

use crate::scope::{Access, Generator, Helper};
use crate::types::{Type, list};

pub fn ampersand(access: Access) -> &'static str {
    match access {
        Access::None => "",
        Access::Read => "&",
        Access::Write => "&mut ",
    }
}

impl Generator {
    /// A block with a reference or a slice that is chosen at run time, which ends in `tail`.
    pub fn borrowing(&mut self, tail: impl FnOnce(&mut Self) -> String) -> Option<String> {
        let access = self.pick(&[Access::Read, Access::Write]);
        let (first, second, ty) = if self.chance(50) {
            let (first, element) = self.sequence(access, None)?;
            let (second, _) = self.sequence(access, Some(&element))?;
            (first, second, Type::Slice(element.into()))
        } else {
            let first = self.place(access, |ty| !matches!(ty, Type::Slice(_)))?;
            let ty = first.ty.clone();
            (first, self.place(access, |it| *it == ty)?, ty)
        };
        let [a, b] = [&first, &second].map(|it| format!("{}{}", ampersand(access), it.text));
        let (name, condition) = (self.fresh("r"), self.pure(|it| it.operand(&Type::Bool)));
        let is_slice = matches!(ty, Type::Slice(_));
        let choice = match self.below(4) {
            0 if access == Access::Read && !is_slice => {
                format!("let {name} = either({condition}, {a}, {b});")
            }
            1 if access == Access::Read => {
                format!("let mut {name} = {a};\nif {condition} {{ {name} = {b}; }}")
            }
            2 if !a.contains(&second.root) && !b.contains(&first.root) => {
                format!("let ({name}, _) = if {condition} {{ ({a}, {b}) }} else {{ ({b}, {a}) }};")
            }
            3 if access == Access::Read => {
                format!("let {name} = [{a}, {b}][{condition} as usize];")
            }
            _ => format!("let {name} = if {condition} {{ {a} }} else {{ {b} }};"),
        };
        Some(self.scoped(|this| {
            this.lend(&first.root, access);
            this.lend(&second.root, access);
            this.declare_reference(&name, &ty, access);
            let seen = match this.scope.observes {
                true => this.observe(&this.scope.variables.last().unwrap().clone()),
                false => String::new(),
            };
            format!(
                "{{\n{choice}\n{seen}\n{}{}\n}}",
                this.statements(1),
                tail(this)
            )
        }))
    }

    /// An `if let` whose variables point into what it matches.
    pub fn matching_in_place(&mut self) -> Option<String> {
        let access = self.pick(&[Access::Read, Access::Write, Access::Write]);
        let is_compound = |ty: &Type| !matches!(ty, Type::Bool | Type::Number(_) | Type::Slice(_));
        let place = self.place(access, is_compound)?;
        Some(self.scoped(|this| {
            this.lend(&place.root, access);
            this.binding = access;
            let before = this.scope.clone();
            let mut pattern = this.pattern(&place.ty, true);
            // In an array that is chosen at run time, typecl has `rest @ ..` only as a slice.
            while place.root.starts_with(['r', 'x', 'p']) && pattern.contains("@ ..]") {
                this.scope = before.clone();
                pattern = this.pattern(&place.ty, true);
            }
            this.binding = Access::None;
            let body = this.block(2, Self::effect);
            format!(
                "if let {pattern} = {}{} {body}",
                ampersand(access),
                place.text
            )
        }))
    }

    /// A statement whose body has references into a sequence, as `$r` and `$s` in a template.
    pub fn splitting(&mut self) -> Option<String> {
        const TEMPLATES: &[(&str, bool)] = &[
            ("if let Some($r) = $q.get_mut($3)", false),
            ("if let Some($r) = $q.iter_mut().rev().nth($2)", false),
            (
                "if let Some(($r, $s @ [_, ..])) = $q.split_first_mut()",
                true,
            ),
            ("if let [$s @ .., $r] = &mut $q && !$s.is_empty()", true),
            ("if let ([.., $r], $s @ [_, ..]) = $q.split_at_mut(1)", true),
            ("if let Some([$r, ..]) = $q.chunks_mut(2).last()", false),
        ];
        let (sequence, element) = self.sequence(Access::Write, None)?;
        let (template, has_rest) = self.pick(TEMPLATES);
        let (one, rest) = (self.fresh("r"), self.fresh("r"));
        let template = template.replace("$r", &one).replace("$s", &rest);
        Some(self.scoped(|this| {
            this.lend(&sequence.root, Access::Write);
            let head =
                this.pure(|this| this.fill(&template.replace("$q", &sequence.text), &element));
            if has_rest {
                this.declare_reference(&rest, &Type::Slice(element.clone().into()), Access::Write);
            }
            this.declare_reference(&one, &element, Access::Write);
            let body = this.block(2, |this| format!("*{one} = {};", this.inferred(&element)));
            format!("{head} {body}")
        }))
    }

    /// A statement that changes something through a reference.
    pub fn mutation(&mut self) -> Option<String> {
        if self.chance(25) {
            return self.changing_closure();
        }
        let (sequence, element) = self.sequence(Access::Write, None)?;
        self.scoped(|this| {
            this.lend(&sequence.root, Access::Write);
            let rest = match this.below(6) {
                0 => ".fill($v);",
                1 if element.is_integer() => this.pick(&[".sort_unstable();", ".rotate_left(1);"]),
                1 => ".reverse();",
                2 => {
                    let other = this.place(Access::Write, |it| *it == element)?.text;
                    return Some(format!(
                        "std::mem::swap(&mut {}[0], &mut {other});",
                        sequence.text
                    ));
                }
                _ => {
                    let adaptor = this.pure(|this| {
                        this.fill_any(&["", ".rev()", ".skip($2)", ".step_by(2)"], &element)
                    });
                    let (name, label) = (this.fresh("r"), this.enter_loop(false));
                    this.declare_reference(&name, &element, Access::Write);
                    let body =
                        this.block(1, |this| format!("*{name} = {};", this.inferred(&element)));
                    let source = format!("{}.iter_mut(){adaptor}", sequence.text);
                    return Some(format!("{label}: for {name} in {source} {body}"));
                }
            };
            Some(sequence.text.clone() + &this.fill(rest, &element))
        })
    }

    pub fn call_of(&mut self, helper: &Helper) -> String {
        self.scoped(|this| {
            let arguments = list(&helper.parameters, |(access, ty)| {
                if *access == Access::None {
                    return this.inferred(ty);
                }
                let target = match this.place(*access, |it| it == ty) {
                    Some(place) => {
                        this.lend(&place.root, *access);
                        place.text
                    }
                    // The braces make a copy.
                    None => format!("{{ {} }}", this.expr(ty)),
                };
                format!("{}{target}", ampersand(*access))
            });
            format!("{}({arguments})", helper.name)
        })
    }

    /// A closure that only reads what it captures, for a context that knows its parameters' types.
    pub fn closure(&mut self, parameters: &[&Type], returns: &Type) -> String {
        self.pure(|this| {
            let patterns = list(parameters, |ty| this.pattern(ty, false));
            if this.chance(80) {
                return format!("|{patterns}| {}", this.expr(returns));
            }
            this.scope.returns = Some(returns.clone());
            let body = this.block(1, |this| this.inferred(returns));
            format!("|{patterns}| -> {returns} {body}")
        })
    }

    /// A block that names a closure and calls it twice.
    pub fn closure_calls(&mut self, ty: &Type) -> String {
        let (name, other) = (self.fresh("c"), self.any_type());
        let moves = self.chance(40);
        let closure = self.pure(|this| {
            if moves {
                this.scope.variables.retain(|it| !it.is_reference);
            }
            let (a, b) = (this.bind(ty), this.bind(&other));
            format!("|{a}: {ty}, {b}: {other}| {}", this.expr(ty))
        });
        // A closure that moves has copies, which later changes must not reach.
        let (keyword, change) = match moves {
            true => ("move ", self.effect()),
            false => ("", String::new()),
        };
        let [a, b, c] = self.pure(|this| [ty, &other, &other].map(|ty| this.inferred(ty)));
        format!("{{\nlet {name} = {keyword}{closure};\n{change}\n{name}({name}({a}, {b}), {c})\n}}")
    }

    /// A block with a closure that changes what it captures.
    fn changing_closure(&mut self) -> Option<String> {
        let (name, ty) = (self.fresh("c"), self.number_type());
        let (argument, literal) = (self.expr(&ty), self.literal(&ty));
        self.scoped(|this| {
            this.scope.jumps.clear();
            this.scope.returns = None;
            let parameter = this.bind(&ty);
            let body = this.block(1, Self::effect);
            Some(format!(
                "{{\nlet argument = {argument};\nlet mut {name} = |{parameter}: {ty}| {body};\n\
                 {name}(argument);\n{name}({literal});\n}}"
            ))
        })
    }
}
