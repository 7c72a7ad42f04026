//! Iterator chains. They borrow what they read, so they are written in pure scopes.

use crate::scope::{Access, Generator};
use crate::types::{Type, USIZE};

struct Chain {
    text: String,
    item: Type,
    is_reversible: bool,
    has_len: bool,
}

impl Generator {
    /// A short iterator over values.
    fn source(&mut self) -> Chain {
        if self.chance(55)
            && let Some((sequence, item)) = self.sequence(Access::Read, None)
        {
            let (tail, item) = match self.below(8) {
                0 => (
                    ".windows(2).map(|it| (it[0], it[1]))",
                    Type::Tuple(vec![item; 2]),
                ),
                1 => (".chunks_exact(2).map(|it| it[1])", item),
                2 => (".iter().map(|it| *it)", item),
                _ => (".iter().copied()", item),
            };
            return Chain {
                text: sequence.text + tail,
                item,
                is_reversible: true,
                has_len: true,
            };
        }
        let item = self.integer_type();
        let (template, is_reversible, has_len) = match self.below(8) {
            0 => ("[$a, $v, $v].into_iter()", true, true),
            1 => ("($T::MAX - $k..=$T::MAX)", true, false),
            2 => ("($a..=$b).take($k)", false, false),
            3 => ("($a..$b).rev().take($k)", false, false),
            4 => ("($a % 4..=$k)", true, false),
            5 => ("($a & 3..$b & 7)", true, item.bits() < 64),
            _ => ("(0..$a % 6)", true, item.bits() < 64),
        };
        Chain {
            text: self.fill(template, &item),
            item,
            is_reversible,
            has_len,
        }
    }

    fn adapt(&mut self, chain: &mut Chain) {
        let item = chain.item.clone();
        // These can be reversed only if they know their length.
        let mut counts = true;
        let call = match self.below(12) {
            0 | 1 if chain.is_reversible => {
                counts = false;
                ".rev()".into()
            }
            2 => self.fill(".skip($3)", &item),
            3 => self.fill(".take($5)", &item),
            4 => self.fill(".step_by($3 + 1)", &item),
            5 => {
                chain.item = Type::Tuple(vec![USIZE, item]);
                ".enumerate()".into()
            }
            6 => {
                let other = self.source();
                chain.item = Type::Tuple(vec![item, other.item]);
                chain.is_reversible &= other.is_reversible;
                chain.has_len &= other.has_len;
                format!(".zip({})", other.text)
            }
            7 => {
                (counts, chain.has_len) = (false, false);
                let method = self.pick(&["filter", "filter", "take_while", "skip_while"]);
                chain.is_reversible &= method == "filter";
                self.scoped(|this| {
                    let name = this.bind(&item);
                    format!(".{method}(|&{name}| {})", this.expr(&Type::Bool))
                })
            }
            8 => {
                (counts, chain.has_len) = (false, false);
                self.fill(".chain([$a, $v])", &item)
            }
            9 => {
                (counts, chain.has_len, chain.item) = (false, false, self.nested_type(0));
                format!(
                    ".filter_map({})",
                    self.closure(&[&item], &chain.item.option())
                )
            }
            _ => {
                (counts, chain.item) = (false, self.nested_type(0));
                format!(".map({})", self.closure(&[&item], &chain.item))
            }
        };
        chain.text += &call;
        chain.is_reversible &= chain.has_len || !counts;
    }

    /// An iterator and its items' type.
    pub fn iterable(&mut self) -> (String, Type) {
        let mut chain = self.source();
        for _ in 0..self.below(4) {
            self.adapt(&mut chain);
        }
        (chain.text, chain.item)
    }

    fn iterator_over(&mut self, ty: &Type) -> String {
        match self.iterable() {
            (text, item) if item == *ty => text,
            (text, item) => format!("{text}.map({})", self.closure(&[&item], ty)),
        }
    }

    /// A chain that ends in a `ty`.
    pub fn reduction(&mut self, ty: &Type) -> String {
        let is_number = matches!(ty, Type::Number(_));
        if is_number && self.chance(40) {
            let rest = match ty.is_float() || self.may_overflow() {
                true => &[".sum::<$T>()", ".product::<$T>()"][..],
                false => &[".map(|it| it % 16).sum::<$T>()"],
            };
            return self.iterator_over(ty) + &self.fill_any(rest, ty);
        }
        let (text, item) = self.iterable();
        match self.below(4) {
            0..3 if *ty == Type::Bool => {
                let method = self.pick(&["any", "all"]);
                format!("{text}.{method}({})", self.closure(&[&item], ty))
            }
            0 if is_number => format!("{text}.count() as {ty}"),
            1 if is_number => {
                let test = self.closure(&[&item], &Type::Bool);
                format!("{text}.position({test}).unwrap_or(9) as {ty}")
            }
            _ => {
                let start = self.expr(ty);
                format!("{text}.fold({start}, {})", self.closure(&[ty, &item], ty))
            }
        }
    }

    /// A chain that ends in an `Option` of `ty`.
    pub fn search(&mut self, ty: &Type) -> String {
        let methods = match ty.is_integer() {
            true => &[".min()", ".max()", ".find(|&it| it > $k)"][..],
            false => &[".next()", ".last()", ".nth($3)"],
        };
        self.iterator_over(ty) + &self.fill_any(methods, ty)
    }
}
