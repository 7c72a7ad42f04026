//! The types of generated programs, all of which are `Copy` but slices.

use std::fmt;
use std::rc::Rc;

use crate::scope::Generator;

pub const NUMBERS: [&str; 12] = [
    "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f32", "f64",
];
pub const USIZE: Type = Type::Number("usize");

#[derive(Clone, PartialEq)]
pub enum Type {
    Bool,
    Number(&'static str),
    Tuple(Vec<Type>),
    Array(Box<Type>, usize),
    /// Never empty.
    Slice(Box<Type>),
    Option(Box<Type>),
    Result(Box<Type>, Box<Type>),
    Struct(Rc<Record>),
    Enum(String, Rc<[Record]>),
}

/// A struct or a variant. Fields are either all named or all numbered.
#[derive(PartialEq)]
pub struct Record {
    pub path: String,
    pub fields: Vec<(String, Type)>,
}

impl Record {
    pub fn is_named(&self) -> bool {
        self.fields.first().is_some_and(|(name, _)| name != "0")
    }

    /// A declaration, an expression or a pattern, depending on what `part` gives for each field.
    pub fn spell(&self, mut part: impl FnMut(&Type) -> String) -> String {
        let parts = list(&self.fields, |(name, ty)| match self.is_named() {
            true => format!("{name}: {}", part(ty)),
            false => part(ty),
        });
        match (self.fields.len(), self.is_named()) {
            (0, _) => self.path.clone(),
            (_, true) => format!("{} {{ {parts} }}", self.path),
            (_, false) => format!("{}({parts})", self.path),
        }
    }
}

pub fn list<T>(items: impl IntoIterator<Item = T>, text: impl FnMut(T) -> String) -> String {
    Vec::from_iter(items.into_iter().map(text)).join(", ")
}

impl Type {
    fn is_number(&self, initial: char) -> bool {
        matches!(self, Self::Number(name) if name.starts_with(initial))
    }

    pub fn is_float(&self) -> bool {
        self.is_number('f')
    }

    pub fn is_signed(&self) -> bool {
        self.is_number('i')
    }

    pub fn is_integer(&self) -> bool {
        self.is_signed() || self.is_number('u')
    }

    /// The width of a number.
    pub fn bits(&self) -> u32 {
        self.to_string()[1..].parse().unwrap_or(usize::BITS)
    }

    pub fn option(&self) -> Self {
        Self::Option(Box::new(self.clone()))
    }

    /// `src/data.rs` declares it.
    pub fn data() -> Self {
        let field = |name| {
            (
                format!("{name}s"),
                Self::Array(Self::Number(name).into(), 4),
            )
        };
        let (path, fields) = ("Data".into(), NUMBERS.map(field).into());
        Self::Struct(Rc::new(Record { path, fields }))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => write!(f, "bool"),
            Self::Number(name) => write!(f, "{name}"),
            Self::Tuple(parts) => write!(f, "({})", list(parts, Self::to_string)),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Slice(element) => write!(f, "[{element}]"),
            Self::Option(value) => write!(f, "Option<{value}>"),
            Self::Result(value, error) => write!(f, "Result<{value}, {error}>"),
            Self::Struct(record) => write!(f, "{}", record.path),
            Self::Enum(name, _) => write!(f, "{name}"),
        }
    }
}

impl Generator {
    /// Chooses a few numbers for what follows, so that its variables often fit together.
    pub fn choose_numbers(&mut self) {
        let integer = self.pick(&NUMBERS[..10]);
        let names = [integer, self.pick(&NUMBERS), self.pick(&NUMBERS[7..])];
        self.numbers = names.map(Type::Number).into();
    }

    pub fn number_type(&mut self) -> Type {
        match self.chance(10) {
            true => Type::Number(self.pick(&NUMBERS)),
            false => self.pick(&self.numbers.clone()),
        }
    }

    pub fn integer_type(&mut self) -> Type {
        loop {
            let ty = self.number_type();
            if ty.is_integer() {
                return ty;
            }
        }
    }

    /// Half the time, the type of a variable.
    pub fn any_type(&mut self) -> Type {
        let is_value = |ty: &Type| !matches!(ty, Type::Slice(_)) && ty.to_string() != "Data";
        let used = Vec::from_iter(self.visible().map(|it| it.ty.clone()).filter(is_value));
        match !used.is_empty() && self.chance(40) {
            true => self.pick(&used),
            false => self.nested_type(2),
        }
    }

    pub fn nested_type(&mut self, depth: u32) -> Type {
        if depth == 0 || self.chance(55) {
            return match self.chance(10) {
                true => Type::Bool,
                false => self.number_type(),
            };
        }
        let inner = self.nested_type(depth - 1);
        match self.below(10) {
            0 | 1 => Type::Tuple(vec![inner, self.nested_type(0)]),
            // The compiler copies long arrays with loops, and short ones without.
            2 if depth == 2 => Type::Array(inner.into(), self.pick(&[6, 17, 20])),
            2..5 => Type::Array(inner.into(), 1 + self.below(4)),
            5 | 6 => inner.option(),
            7 => Type::Result(inner.into(), self.nested_type(0).into()),
            _ if self.declared.is_empty() => inner,
            _ => self.pick(&self.declared.clone()),
        }
    }

    fn record(&mut self, path: String, count: usize) -> Record {
        let is_named = self.chance(50);
        let name = |index: usize| match is_named {
            true => ["x", "local", "half"][index].into(),
            false => index.to_string(),
        };
        let fields = Vec::from_iter((0..count).map(|it| (name(it), self.nested_type(1))));
        Record { path, fields }
    }

    /// Declares a struct and an enum.
    pub fn declare_types(&mut self) -> String {
        const DERIVE: &str = "#[derive(Clone, Copy, PartialEq, PartialOrd, DeviceType)]";
        let count = 1 + self.below(3);
        let record = self.record("S".into(), count);
        let end = if record.is_named() { "" } else { ";" };
        let structure = record.spell(Type::to_string);
        self.declared.push(Type::Struct(record.into()));
        let variants = ["A", "B", "C"].map(|name| {
            let count = self.below(3);
            self.record(format!("E::{name}"), count)
        });
        let body = list(&variants, |it| it.spell(Type::to_string)[3..].into());
        self.declared.push(Type::Enum("E".into(), variants.into()));
        format!("{DERIVE}\nstruct {structure}{end}\n{DERIVE}\nenum E {{ {body} }}\n")
    }
}
