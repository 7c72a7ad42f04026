//! Kernels that index buffers by their ids, which the optimizer proves in bounds and widens.
//!
//! `src/grids.rs` launches them with ids below `[w, h, d]`. That is the shape of `src` and `dst`,
//! `out` has `2 * w * h * d + 8` elements and `a` has `n.max(2)` in place of the 2, unless it wants
//! a panic.

use crate::scope::{Access, Generator};
use crate::types::{Type, USIZE, list};

const AXES: [(&str, &str); 3] = [("x", "w"), ("y", "h"), ("z", "d")];

impl Generator {
    /// A coordinate on an axis, which is in bounds.
    fn coordinate(&mut self, (id, extent): (&str, &str), counter: Option<&str>) -> String {
        let step = match counter {
            Some(counter) if self.chance(70) => counter.into(),
            _ => (1 + self.below(2)).to_string(),
        };
        match self.below(12) {
            0 | 1 => format!("({id} + {step}).min({extent} - 1)"),
            2 => format!("{id}.saturating_sub({step})"),
            3 => format!("({id} + {step}) % {extent}"),
            4 => format!("({extent} - 1 - {id})"),
            5 => format!("{id} / 2"),
            6 => format!("(({id} as i32 - {step} as i32).max(0) as usize)"),
            7 | 8 if counter.is_some() => format!("{step} % {extent}"),
            _ => id.into(),
        }
    }

    /// A position in a flat buffer that differs wherever the coordinates do.
    fn flattened(&mut self, coordinates: &[String]) -> String {
        let mut axes = Vec::from_iter(coordinates.iter().zip(AXES));
        if self.chance(75) {
            axes.reverse();
        }
        let flat = axes[1..]
            .iter()
            .fold(axes[0].0.clone(), |outer, (at, (_, extent))| {
                format!("(({outer}) * {extent} + {at})")
            });
        match self.below(6) {
            0 => format!("2 * ({flat}) + 1"),
            1 => format!("{flat} + {}", 1 + self.below(4)),
            2 => format!("{flat} + n % 8"),
            _ => flat,
        }
    }

    fn offer_loads(&mut self, types: [&Type; 2], dimensions: usize, counter: Option<&str>) {
        self.loads.clear();
        for _ in 0..3 {
            let axes = AXES[..dimensions].iter();
            let coordinates = Vec::from_iter(axes.map(|&it| self.coordinate(it, counter)));
            let shift = counter.filter(|_| self.chance(50));
            let shift = shift.map(|it| format!(" + {it} % 2")).unwrap_or_default();
            let flat = format!("a[{}{shift}]", self.flattened(&coordinates));
            let shaped = format!("src[[{}]]", coordinates.join(", "));
            self.offer(types, [flat, shaped]);
        }
    }

    /// Loads from `a` and from `src`, as either type.
    fn offer(&mut self, types: [&Type; 2], loads: [String; 2]) {
        for (load, from) in loads.into_iter().zip(types) {
            for to in types {
                let cast = format!("{load} as {to}");
                let text = if from == to { load.clone() } else { cast };
                self.loads.push((to.clone(), text));
            }
        }
    }

    /// Statements that add to `total`, in one of the forms that the optimizer looks for.
    fn idiom(&mut self, types: [&Type; 2], dimensions: usize) -> String {
        let (ty, axes) = (types[0], &AXES[..dimensions]);
        let own = ["x", "y * w + x", "(z * h + y) * w + x"][dimensions - 1];
        let last = axes[dimensions - 1].0;
        let add = |term: &str| match ty.is_float() {
            true => format!("total += {term};"),
            false => format!("total = total.wrapping_add({term});"),
        };
        let times = |a: &str, b: &str| match ty.is_float() {
            true => format!("{a} * {b}"),
            false => format!("{a}.wrapping_mul({b})"),
        };
        let walks = [
            format!("a[({own}) * n + k]"),
            format!("a[{last} * n + k]"),
            "a[k * w + x]".into(),
            "a[k]".into(),
            format!("a[{own} + k]"),
        ];
        let [first, second] = [(); 2].map(|()| walks[self.below(walks.len())].clone());
        let product = add(&times(&first, &second));
        match self.below(15) {
            0 => format!(
                "for k in 0..n {{\n{}\n}}\n",
                add(&times(&walks[1], &walks[2]))
            ),
            1 => format!("for k in 0..n {{\n{product}\n}}\n"),
            2 => format!("for k in 0..n {{\nif {first} < total {{ total = {second}; }}\n}}\n"),
            3 => format!("for k in (a[{own}] as usize % 4)..n.min(x % 7) {{\n{product}\n}}\n"),
            4 => format!(
                "let mut k = 0;\nwhile k < n && {first} != total {{\n{product}\nk += 1;\n}}\n"
            ),
            5 => format!(
                "for j in 0..n / 3 {{\nfor k in 0..n {{\n{}\n}}\n}}\n",
                add(&times(&first, "a[j + k]"))
            ),
            6 | 7 => {
                // A stencil whose border is left out.
                self.loads.clear();
                for _ in 0..4 {
                    let at = axes
                        .iter()
                        .map(|it| it.0.to_string() + self.pick(&["", " - 1", " + 1"]));
                    let at = Vec::from_iter(at);
                    let flat = format!("a[{}]", self.flattened(&at));
                    self.offer(types, [flat, format!("src[[{}]]", at.join(", "))]);
                }
                let inside = axes
                    .iter()
                    .map(|(id, extent)| format!("{id} > 0 && {id} < {extent} - 1"));
                let sums = self.fill(
                    &[add(&times("total", "$b")), add("$a"), add("$a")].join("\n"),
                    ty,
                );
                format!(
                    "if {} {{\n{sums}\n}}\n",
                    Vec::from_iter(inside).join(" && ")
                )
            }
            8 | 9 => {
                // A window that the edges cut short.
                let (reach, mut loops) = (self.pick(&["1", "2", "n % 4"]), String::new());
                let mut at = Vec::from_iter(axes.iter().map(|it| it.0.to_string()));
                for (&(id, extent), counter) in axes.iter().zip(["i", "j"]) {
                    let from = format!("{id}.saturating_sub({reach})");
                    let range = match self.below(3) {
                        0 => format!("{from}..({id} + {reach} + 1).min({extent})"),
                        1 => format!("{from}..=({id} + {reach}).min({extent} - 1)"),
                        _ => format!("({id}..{extent}.min({id} + {reach})).rev()"),
                    };
                    loops += &format!("for {counter} in {range} {{\n");
                    at[usize::from(counter == "j")] = counter.into();
                }
                let sum = add(&times("total", &format!("a[{}]", self.flattened(&at))));
                loops + &sum + &"\n}".repeat(dimensions.min(2)) + "\n"
            }
            10 => {
                let term = add(&times(&format!("a[{own} - k]"), &first));
                match self.chance(50) {
                    true => format!("for k in 0..n {{\nif k <= {own} {{ {term} }}\n}}\n"),
                    false => format!("for k in 0..n.min({own} + 1) {{\n{term}\n}}\n"),
                }
            }
            11 => {
                let term = add(&times(&first, "a[at]"));
                let head = self.pick(&[
                    "(0, x); while k < n {\nSTEP\nk += 1;",
                    "(n, x); while k > x % 3 {\nk -= 1;\nSTEP",
                ]);
                let body = head.replace("STEP", &term);
                format!("let (mut k, mut at) = {body}\nat += w;\n}}\n")
            }
            12 => {
                // The rows and columns of a flat id.
                let (width, term) = ("n.max(1)", add(&times("a[at - 1]", "a[at + 1]")));
                let far = add(&format!("a[at - {width}]"));
                format!(
                    "let at = {own};\nif at % {width} > 0 && at % {width} + 1 < {width} {{ {term} }}\nif at / {width} > 0 {{ {far} }}\n"
                )
            }
            13 => format!(
                "let mut few: [{ty}; 4] = std::array::from_fn(|k| a[{own} + k]);\nfew.sort_by_key(|it| *it as i32 % 5);\n{}\n",
                add(&times("few[1]", "few[3]"))
            ),
            _ => {
                // A filter whose border is repeated.
                let (radius, mut at) = (1 + self.below(2), Vec::new());
                for (&(id, extent), counter) in axes.iter().zip(["i", "j", "j"]) {
                    at.push(format!(
                        "(({id} as i32 + {counter}).clamp(0, {extent} as i32 - 1) as usize)"
                    ));
                }
                let load = match self.chance(50) {
                    true => format!("a[{}]", self.flattened(&at)),
                    false => format!("(src[[{}]] as {ty})", at.join(", ")),
                };
                let sum = add(&times(&load, "a[(i + j + 4) as usize]"));
                format!(
                    "for j in -{radius}..={radius}i32 {{\nfor i in -{radius}..{radius} + 1i32 {{\n{sum}\n}}\n}}\n"
                )
            }
        }
    }

    pub fn grid_kernel(&mut self, seed: u64) -> String {
        self.start_function(14);
        let dimensions = self.pick(&[1, 1, 2, 2, 2, 3]);
        let flat = Type::Number(self.pick(&["f32", "f32", "i32", "u32", "u8", "i64", "f64"]));
        let shaped = Type::Number(self.pick(&["f32", "i32", "u16", "i8", "u64"]));
        self.numbers = vec![flat.clone(), shaped.clone(), Type::Number("u32")];
        self.scope.depth = 2;
        self.risks = self.pick(&[0, 0, 1]);
        let axes = &AXES[..dimensions];
        let mut body = String::from_iter(
            axes.iter()
                .map(|(id, _)| format!("let {id} = id.{id}();\n")),
        );
        for name in axes.iter().map(|it| it.0).chain(["n"]) {
            self.declare(name, &USIZE, Access::Read);
        }
        let (id, extent) = self.pick(axes);
        body += &match self.below(6) {
            0 => format!("if {id} == 0 || {id} + 1 >= {extent} {{ return; }}\n"),
            1 => format!("if {id} % 3 == n % 3 {{ return; }}\n"),
            _ => String::new(),
        };
        self.offer_loads([&flat, &shaped], dimensions, None);
        body += &self.fill("let mut total: $T = $a;\n", &flat);
        self.declare("total", &flat, Access::Write);
        let sum = if flat.is_float() {
            "total += $a * $b;"
        } else {
            "total = total.wrapping_add($a ^ $b);"
        };
        if self.chance(65) {
            body += &self.idiom([&flat, &shaped], dimensions);
            self.offer_loads([&flat, &shaped], dimensions, None);
        } else if self.chance(60) {
            let range = self.pick(&["0..n", "0..3", "1..=n", "(0..n).rev()", "0..x % 4"]);
            self.offer_loads([&flat, &shaped], dimensions, Some("k"));
            body += &format!("for k in {range} {{\n{}\n}}\n", self.fill(sum, &flat));
            self.offer_loads([&flat, &shaped], dimensions, None);
        }
        let count = self.pick(&[0, 0, 1, 2]);
        body += &self.statements(count);
        let own = Vec::from_iter(axes.iter().map(|it| it.0.to_string()));
        let position = self.flattened(&own);
        let store = match self.below(4) {
            0 => format!("if $C {{ out[{position}] = total; }}\n"),
            1 if flat.is_float() => format!("out[{position}] += total;\n"),
            1 => format!("out[{position}] ^= total;\n"),
            _ => format!("out[{position}] = total;\n"),
        };
        body += &self.fill(&store, &flat);
        let target = list(axes, |(id, extent)| match self.chance(15) {
            true => format!("{extent} - 1 - {id}"),
            false => id.to_string(),
        });
        self.fuel = 4;
        body += &self.fill(&format!("dst[[{target}]] = $a;\n"), &shaped);
        let array = format!("Array<{shaped}, {dimensions}>");
        format!(
            "mod grid_{seed} {{
use super::*;
#[kernel]
fn indexing(id: Id<{dimensions}>, w: usize, h: usize, d: usize, n: usize, a: &[{flat}], src: &{array}, out: &mut [{flat}], dst: &mut {array}) {{
{body}}}
pub fn check() -> Tally {{
check_grids({seed}, indexing::on_host, indexing::launch)
}}
}}
"
        )
    }
}
