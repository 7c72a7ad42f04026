//! Functions, and the kernel that calls them.

use crate::borrow::ampersand;
use crate::scope::{Access, Generator, Helper, Scope};
use crate::types::{NUMBERS, Type, list};

impl Generator {
    pub fn start_function(&mut self, fuel: u32) {
        self.choose_numbers();
        self.scope = Scope::default();
        self.scope.depth = 3;
        self.fuel = fuel;
    }

    fn helper(&mut self) -> String {
        self.start_function(8);
        self.risks = 0;
        let mut parameters = Vec::new();
        let declarations = list(0..1 + self.below(3), |_| {
            let access = self.pick(&[Access::None, Access::None, Access::Read, Access::Write]);
            let (name, ty) = (self.fresh("p"), self.nested_type(1));
            parameters.push((access, ty.clone()));
            if access == Access::None {
                self.declare(&name, &ty, Access::Write);
                return format!("mut {name}: {ty}");
            }
            self.declare_reference(&name, &ty, access);
            format!("{name}: {}{ty}", ampersand(access))
        });
        let (name, returns) = (self.fresh("helper"), self.nested_type(1));
        self.scope.returns = Some(returns.clone());
        let body = self.block(2, |this| this.inferred(&returns));
        let text = format!("#[device]\nfn {name}({declarations}) -> {returns} {body}\n");
        let helper = Helper {
            name,
            parameters,
            returns,
        };
        self.helpers.push(helper.into());
        text
    }

    fn function(&mut self, index: u64) -> String {
        let fuel = self.pick(&[10, 15, 30]);
        self.start_function(fuel);
        self.risks = self.pick(&[0, 1, 2]);
        self.declare_reference("input", &Type::data(), Access::Read);
        self.declare_reference("state", &Type::data(), Access::Write);
        if self.chance(30) {
            self.declare("TABLE", &Type::data(), Access::Read);
        }
        let returns = Type::Number("u64").option();
        self.scope.returns = Some(returns);
        self.scope.observes = true;
        let mut body = self.binding() + "\n";
        for _ in 0..8 {
            if self.fuel > 0 {
                body += &self.statements(1);
            }
        }
        let locals = Vec::from_iter(self.visible().filter(|it| it.ty != Type::data()).cloned());
        for local in locals {
            body += &(self.observe(&local) + "\n");
        }
        format!(
            "#[device]\nfn function_{index}(input: &Data, state: &mut Data, seen: &mut Seen) \
             -> Option<u64> {{\n{body}Some(0)\n}}\n"
        )
    }

    pub fn module(&mut self, seed: u64, count: u64) -> String {
        self.choose_numbers();
        let mut text = format!("mod seed_{seed} {{\nuse super::*;\n");
        text += &self.declare_types();
        let table = list(NUMBERS, |name| {
            let values = list(0..4, |_| self.literal(&Type::Number(name)));
            format!("{name}s: [{values}]")
        });
        text += &format!("const TABLE: Data = Data {{ {table} }};\n");
        text.extend((0..4).map(|_| self.helper()));
        text.extend((0..count).map(|index| self.function(index)));
        let arms = String::from_iter((0..count).map(|index| {
            format!("{index} => function_{index}(input, &mut it.state, &mut it.seen),\n")
        }));
        let functions = list(0..count, |index| format!("function_{index}"));
        format!(
            "{text}#[kernel]
fn dispatch(id: Id<1>, choices: &[u32], inputs: &[Data], outputs: &mut [Output]) {{
let (input, it) = (&inputs[id.x()], &mut outputs[id.x()]);
let returned = match choices[id.x()] {{
{arms}_ => return,
}};
it.returned = match returned {{ Some(value) => [1, value], None => [2, 0] }};
}}
pub const MODULE: Module = Module {{
seed: {seed},
functions: &[{functions}],
launch: |choices, inputs, outputs| dispatch::launch(inputs.device(), inputs.len(), choices, inputs, outputs),
}};
}}
"
        )
    }
}
