//! Passes a kernel's numbers in one struct, since NVIDIA's launch takes longer for each argument.

use super::Printer;
use crate::compile::{MOST_PACKED, Parameter};

/// The parts of a kernel's C that a struct of its numbers takes.
#[derive(Default)]
pub struct Packed {
    pub count: usize,
    pub definition: String,
    pub parameter: Option<String>,
    /// Gives each field its name in the body.
    pub prologue: String,
}

impl Printer<'_> {
    /// Moves the numbers to the end of the parameters, the widest first, so that no gaps are left.
    pub(super) fn pack_numbers(&mut self) -> Packed {
        let size = |it: &(Parameter, String)| it.0.number_bytes();
        let count = self.parameters.iter().filter_map(size).count();
        if !self.options.packs_numbers || count < 2 {
            return Packed::default();
        }
        let all = std::mem::take(&mut self.parameters);
        for wanted in [None, Some(8), Some(4), Some(2), Some(1)] {
            let alike = all.iter().filter(|it| size(it) == wanted);
            self.parameters.extend(alike.cloned());
        }
        let count = count.min(MOST_PACKED);
        let (mut fields, mut prologue) = (String::new(), String::new());
        for (_, declaration) in &self.parameters[all.len() - count..] {
            let (_, name) = declaration.rsplit_once(' ').expect("it has a type");
            fields += &format!("    {declaration};\n");
            prologue += &format!("    const {declaration} = typecl_numbers.{name};\n");
        }
        Packed {
            count,
            definition: format!("struct typecl_fields {{\n{fields}}};\n"),
            parameter: Some("struct typecl_fields typecl_numbers".into()),
            prologue,
        }
    }
}
