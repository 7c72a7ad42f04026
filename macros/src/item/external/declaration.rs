//! Counts a kernel's parameters in OpenCL C, where that needs no preprocessor.

use std::collections::HashMap;

use super::source::lines;

/// Words, and every other character by itself.
fn tokens(code: &str) -> Vec<String> {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let (mut tokens, mut rest) = (Vec::new(), code.trim_start());
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|it| !is_word(it)).unwrap_or(rest.len());
        let (token, after) = rest.split_at(end.max(first.len_utf8()));
        tokens.push(token.to_owned());
        rest = after.trim_start();
    }
    tokens
}

struct Program {
    /// A directive is one `#`.
    code: Vec<String>,
    /// The tokens of every definition of each macro.
    macros: HashMap<String, Vec<String>>,
    /// Whether the driver will add text, or make new names.
    is_open: bool,
}

impl Program {
    /// `given` has the names of the macros that are defined outside `text`.
    fn new(text: &str, given: &str) -> Self {
        let unknown = tokens(given)
            .into_iter()
            .map(|name| (name, vec![",".into()]));
        let (mut code, mut macros) = (Vec::new(), HashMap::<_, Vec<_>>::from_iter(unknown));
        let mut is_open = false;
        for line in lines(text) {
            let Some((directive, rest)) = line.directive() else {
                code.extend(tokens(&line.code));
                continue;
            };
            code.push("#".to_owned());
            is_open |= directive == "include" || rest.contains("##");
            if let ("define", [name, body @ ..]) = (directive, &tokens(rest)[..]) {
                (macros.entry(name.clone()).or_default()).extend_from_slice(body);
            }
        }
        Self {
            code,
            macros,
            is_open,
        }
    }

    /// Whether a token may stand for anything but a part of one parameter.
    fn hides_parameters(&self, token: &str) -> bool {
        let is_unplain = |it: &String| it == "," || self.macros.contains_key(it);
        token == "#" || (self.macros.get(token)).is_some_and(|it| it.iter().any(is_unplain))
    }

    /// The number of parameters in the list that `rest` starts in, if it is plain.
    fn arity(&self, rest: &[String]) -> Option<usize> {
        let (mut depth, mut lengths) = (0usize, vec![0]);
        for (index, token) in rest.iter().enumerate() {
            match token.as_str() {
                _ if self.hides_parameters(token) => return None,
                ")" if depth == 0 && (index == 0 || rest[..index] == ["void"]) => return Some(0),
                // A single word is a macro, which may be empty.
                ")" if depth == 0 => {
                    return lengths.iter().all(|&it| it > 1).then_some(lengths.len());
                }
                "," if depth == 0 => lengths.push(0),
                "(" if depth == 0 && (index == 0 || rest[index - 1] != "__attribute__") => {
                    return None;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => *lengths.last_mut()? += 1,
            }
        }
        None
    }

    /// The name of each function that returns nothing, and the code after its `(`.
    fn functions(&self) -> impl Iterator<Item = (&str, &[String])> {
        let starts = (0..).zip(self.code.windows(3));
        let starts = starts.filter(|(_, it)| it[0] == "void" && it[2] == "(");
        starts.map(|(start, it)| (it[1].as_str(), &self.code[start + 3..]))
    }
}

/// Refuses a signature with `count` parameters that is certain not to fit the kernel `name`.
pub fn check_arity(text: &str, given: &str, name: &str, count: usize) -> Result<(), String> {
    let program = Program::new(text, given);
    let in_macros = program
        .macros
        .values()
        .flatten()
        .chain(program.macros.keys());
    if program.is_open && !program.functions().any(|it| it.0 == name)
        || in_macros.into_iter().any(|it| it == name)
    {
        return Ok(());
    }
    if !program.code.iter().any(|it| it == name) {
        // A define from outside may give a kernel its name.
        let mut names = Vec::from_iter(program.functions().map(|it| it.0));
        if names.iter().any(|it| program.macros.contains_key(*it)) {
            return Ok(());
        }
        names.dedup();
        let others = match names.is_empty() {
            true => String::new(),
            false => format!(
                ", but `{}`; set another with `name = \"…\"`",
                names.join("`, `")
            ),
        };
        return Err(format!("the OpenCL C has no kernel `{name}`{others}"));
    }
    let lists = program.functions().filter(|it| it.0 == name);
    let arities: Option<Vec<_>> = lists.map(|(_, rest)| program.arity(rest)).collect();
    match arities.as_deref() {
        Some(all @ [first, ..]) if !all.contains(&count) => Err(format!(
            "`{name}` has {first} parameter(s) in OpenCL C, but {count} here after its `Id`; a slice \
             is one pointer, and passes no length"
        )),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fitting(text: &str) -> Vec<usize> {
        Vec::from_iter((0..4).filter(|&count| check_arity(text, "GIVEN", "k", count).is_ok()))
    }

    #[test]
    fn a_plain_declaration_fits_one_count() {
        let cases = [
            ("kernel void k() {}", 0),
            ("kernel void k(void) {}", 0),
            (
                "// void k(int a)\nkernel void\nk(int a /* , */,\n global float *b) {}",
                2,
            ),
            (
                "#define REAL float\nkernel void k(REAL a __attribute__((aligned(4), unused))) {}",
                1,
            ),
            (
                "void kk(int a) {}\n__kernel void k(int a, int b, int c) { kk(a); }",
                3,
            ),
        ];
        for (text, count) in cases {
            assert_eq!(fitting(text), [count], "{text}");
        }
        let both = "#if A\nkernel void k(int a)\n#else\nkernel void k(int a, int b)\n#endif\n{}";
        assert_eq!(fitting(both), [1, 2]);
        assert_eq!(fitting("kernel void other(int a) {}"), []);
    }

    #[test]
    fn what_the_preprocessor_decides_is_left_to_the_driver() {
        let cases = [
            "#define MORE , int b\nkernel void k(int a MORE) {}",
            "#define PAIR(x) int x, int y\nkernel void k(PAIR(a)) {}",
            "kernel void k(int a GIVEN) {}",
            "kernel void GIVEN(int a) {}",
            "kernel void k(int a\n#ifdef B\n, int b\n#endif\n) {}",
            "#define MAKE(x) kernel void x(int a) {}\nMAKE(k)",
            "#include <driver.h>",
            "kernel void k(int a",
        ];
        for text in cases {
            assert_eq!(fitting(text), [0, 1, 2, 3], "{text}");
        }
    }
}
