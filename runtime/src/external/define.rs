//! Rust values as macros of C. They go in the source, since drivers split build options as they like.

use std::fmt::Write;

use super::{Declaration, ExternError};
use crate::Result;

/// What a define can be.
#[diagnostic::on_unimplemented(
    message = "a define cannot be a `{Self}`",
    label = "give a number, a `bool`, or C as a string"
)]
pub trait Define {
    fn spell(&self) -> String;
}

impl<T: Define + ?Sized> Define for &T {
    fn spell(&self) -> String {
        T::spell(self)
    }
}

macro_rules! defines {
    ($($($ty:ty)* => |$value:ident| $text:expr;)*) => {$($(
        impl Define for $ty {
            fn spell(&self) -> String {
                let $value = self;
                $text
            }
        }
    )*)*};
}

defines! {
    str String => |text| text.to_string();
    bool => |flag| u8::from(*flag).to_string();
    u8 u16 u32 u64 usize i8 i16 i32 i64 isize => |value| integer(*value as i128);
    f32 => |value| float(&format!("{value:?}"), "f");
    f64 => |value| float(&format!("{value:?}"), "");
}

/// Without a suffix where it can be, so that it can be pasted into a name.
fn integer(value: i128) -> String {
    match i64::try_from(value) {
        Ok(0..) => value.to_string(),
        Ok(i64::MIN) => "LONG_MIN".into(),
        Ok(_) => format!("({value})"),
        Err(_) => format!("{value}UL"),
    }
}

fn float(digits: &str, suffix: &str) -> String {
    match (digits, digits.strip_prefix('-')) {
        (_, Some(size)) => format!("(-{})", float(size, suffix)),
        ("inf", _) => "INFINITY".into(),
        ("NaN", _) => "NAN".into(),
        _ => format!("{digits}{suffix}"),
    }
}

impl Declaration {
    /// The defines and the source.
    pub(super) fn text(&self) -> Result<String> {
        let mut text = String::new();
        for &(name, ref value) in &self.defines {
            let continues = ["\\", "??/"]
                .iter()
                .any(|it| value.trim_end().ends_with(it));
            if continues || value.contains(['\n', '\r', '\0']) || value.contains("/*") {
                let value = value.clone();
                return Err(self.error(ExternError::Define { name, value }));
            }
            let _ = writeln!(text, "#define {name} {value}");
        }
        // The macro has done this for all text that it could see.
        if !self.source.starts_with("#line") {
            text += "#line 1 \"source\"\n";
        }
        Ok(text + self.source.trim_start_matches('\u{feff}'))
    }
}
