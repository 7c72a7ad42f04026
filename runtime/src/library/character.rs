//! The methods of `char`, and those for ASCII that it shares with `u8`.

use typecl_macros::builtin;

use super::operators::Primitive;

#[builtin]
fn code<T: Primitive>(character: &T) -> u32 {
    intrinsic!(cast(*character) as u32)
}

#[builtin]
fn is_within<T: Primitive>(character: &T, first: char, last: char) -> bool {
    code(character).wrapping_sub(first as u32) <= last as u32 - first as u32
}

/// Changes the case of an ASCII letter, if `condition` holds.
#[builtin]
fn other_case<T: Primitive>(letter: &T, condition: bool) -> T {
    intrinsic!(cast(code(letter) ^ (condition as u32) << 5) as T)
}

#[allow(dead_code, reason = "only shadows call it")]
#[builtin(u8, char)]
pub trait Ascii: Primitive {
    fn is_ascii(&self) -> bool {
        code(self) < 0x80
    }

    fn is_ascii_uppercase(&self) -> bool {
        is_within(self, 'A', 'Z')
    }

    fn is_ascii_lowercase(&self) -> bool {
        is_within(self, 'a', 'z')
    }

    fn is_ascii_alphabetic(&self) -> bool {
        self.is_ascii_uppercase() | self.is_ascii_lowercase()
    }

    fn is_ascii_digit(&self) -> bool {
        is_within(self, '0', '9')
    }

    fn is_ascii_hexdigit(&self) -> bool {
        self.is_ascii_digit() | is_within(self, 'A', 'F') | is_within(self, 'a', 'f')
    }

    fn is_ascii_alphanumeric(&self) -> bool {
        self.is_ascii_alphabetic() | self.is_ascii_digit()
    }

    fn is_ascii_graphic(&self) -> bool {
        is_within(self, '!', '~')
    }

    fn is_ascii_punctuation(&self) -> bool {
        self.is_ascii_graphic() & !self.is_ascii_alphanumeric()
    }

    fn is_ascii_whitespace(&self) -> bool {
        matches!(code(self), 0x09 | 0x0a | 0x0c | 0x0d | 0x20)
    }

    fn is_ascii_control(&self) -> bool {
        matches!(code(self), ..0x20 | 0x7f)
    }

    fn to_ascii_uppercase(&self) -> Self {
        other_case(self, self.is_ascii_lowercase())
    }

    fn to_ascii_lowercase(&self) -> Self {
        other_case(self, self.is_ascii_uppercase())
    }

    fn make_ascii_uppercase(&mut self) {
        *self = other_case(self, self.is_ascii_lowercase());
    }

    fn make_ascii_lowercase(&mut self) {
        *self = other_case(self, self.is_ascii_uppercase());
    }

    fn eq_ignore_ascii_case(&self, other: &Self) -> bool {
        code(&self.to_ascii_lowercase()) == code(&other.to_ascii_lowercase())
    }
}

#[builtin]
impl CharMethods for char {
    fn from_u32(code: u32) -> Option<char> {
        matches!(code, ..0xd800 | 0xe000..=0x10_ffff).then_some(intrinsic!(same(code) as char))
    }

    fn from_digit(digit: u32, radix: u32) -> Option<char> {
        assert!(radix <= 36, "from_digit: radix is too high (maximum 36)");
        let zero = if digit < 10 { b'0' } else { b'a' - 10 };
        (digit < radix).then_some(zero.wrapping_add(digit as u8) as char)
    }

    fn to_digit(self, radix: u32) -> Option<u32> {
        assert!(
            matches!(radix, 2..=36),
            "to_digit: invalid radix -- radix must be in the range 2 to 36 inclusive"
        );
        let zero = if self.is_ascii_digit() {
            b'0'
        } else {
            b'a' - 10
        };
        let digit = (self.to_ascii_lowercase() as u32).wrapping_sub(zero as u32);
        (self.is_ascii_alphanumeric() & (digit < radix)).then_some(digit)
    }

    fn is_digit(self, radix: u32) -> bool {
        self.to_digit(radix).is_some()
    }

    fn len_utf8(self) -> usize {
        match self as u32 {
            ..0x80 => 1,
            ..0x800 => 2,
            ..0x1_0000 => 3,
            _ => 4,
        }
    }

    fn len_utf16(self) -> usize {
        if self.len_utf8() < 4 { 1 } else { 2 }
    }

    fn clamp(self, min: char, max: char) -> char {
        assert!(min <= max, "min > max. min = {min:?}, max = {max:?}");
        self.max(min).min(max)
    }
}
