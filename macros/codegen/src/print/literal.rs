//! How C spells types, numbers and strings.

use crate::Scalar;

/// The type of a scalar in a register.
pub fn type_name(ty: Scalar) -> &'static str {
    match ty {
        Scalar::Bool => "bool",
        Scalar::U8 => "uchar",
        Scalar::U16 => "ushort",
        Scalar::U32 => "uint",
        Scalar::U64 => "ulong",
        Scalar::I8 => "char",
        Scalar::I16 => "short",
        Scalar::I32 => "int",
        Scalar::I64 => "long",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    }
}

/// The type of a scalar in memory or in a parameter, where C's `bool` has no fixed size.
pub fn stored(ty: Scalar) -> Scalar {
    if ty == Scalar::Bool { Scalar::U8 } else { ty }
}

/// Whether a constant has a literal, as tables need. Other floats are given by their bits.
pub fn has_literal(ty: Scalar, bits: u64) -> bool {
    let is_zero = bits & (ty.wrap(-1) >> 1) == 0;
    match ty {
        Scalar::F32 => is_zero || f32::from_bits(bits as u32).is_normal(),
        Scalar::F64 => is_zero || f64::from_bits(bits).is_normal(),
        _ => true,
    }
}

/// A constant. One of fewer than 32 bits has the type `int`.
pub fn constant(ty: Scalar, bits: u64) -> String {
    let value = ty.value(bits);
    match ty {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::F32 if !has_literal(ty, bits) => format!("as_float({bits:#x}u)"),
        Scalar::F64 if !has_literal(ty, bits) => format!("as_double({bits:#x}ul)"),
        // Rust prints the shortest decimal that reads back as the same bits.
        Scalar::F32 => format!("{:?}f", f32::from_bits(bits as u32)),
        Scalar::F64 => format!("{:?}", f64::from_bits(bits)),
        // C has no negative literals, and the least number has no positive twin.
        Scalar::I32 if value == ty.min_value() => "INT_MIN".into(),
        Scalar::I64 if value == ty.min_value() => "LONG_MIN".into(),
        Scalar::I64 => format!("{value}l"),
        Scalar::U32 => format!("{value}u"),
        Scalar::U64 => format!("{value}ul"),
        _ => value.to_string(),
    }
}

/// The integer `value` as a constant of `ty`.
pub fn integer(ty: Scalar, value: i128) -> String {
    constant(ty, ty.wrap(value))
}

/// A string literal of printable ASCII.
pub fn string(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        // Two question marks could start a trigraph.
        b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
