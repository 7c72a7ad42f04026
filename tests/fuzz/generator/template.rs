//! Operators and built-ins, as text with holes. Testing one more takes one more row.
//!
//! | hole | is filled with |
//! |---|---|
//! | `$T` | the name of the type at hand |
//! | `$a` | an operand of that type that needs no inference |
//! | `$b`, `$v` | an operand and an argument of that type, which may rely on inference |
//! | `$c`, `$C` | a condition, and the same as an operand |
//! | `$n`, `$i` | an operand that is any number, and any integer |
//! | `$u` | a `u32` operand |
//! | `$k`, `$m` | a literal from 1 to 7, and the type's width less 1 |
//! | `$1`, `$2`, … | an index below that number |

use crate::scope::Generator;
use crate::types::Type;

pub const INTEGER: &[&str] = &[
    "$a & $b",
    "$b | $a",
    "$a ^ $b",
    "!$a",
    "$a / 2 + $b / 2",
    "$a % 11 * ($b & 7)",
    "($a | 64) - ($b & 63)",
    "($a >> 1) + $k",
    "$a / $k",
    "$a % $k",
    "$a / ($b & 63 | 1)",
    "$a % (($b & 31) + 1)",
    "$a << ($i & $m)",
    "$a >> ($i & $m)",
    "$a << $k",
    "$a >> $m",
    "$n as $T",
    "$n as $T",
    "$n as $T",
    "$n as u8 as $T",
    "$C as $T",
    "$T::from($c)",
    "$a.min($v)",
    "$a.max($v)",
    "$a.wrapping_add($v)",
    "$a.wrapping_sub($v)",
    "$a.wrapping_mul($v)",
    "$a.clamp($k, 100)",
    "$a.wrapping_neg()",
    "$a.wrapping_shl($u)",
    "$a.wrapping_shr($u)",
    "$a.wrapping_div($a | 1)",
    "$a.wrapping_rem_euclid($a | 1)",
    "$a.wrapping_pow($u % 9)",
    "$a.saturating_add($v)",
    "$a.saturating_sub($v)",
    "$a.saturating_mul($v)",
    "$a.overflowing_add($v).0",
    "$a.rotate_left($u)",
    "$a.rotate_right($k)",
    "$a.swap_bytes()",
    "$a.reverse_bits()",
    "$a.count_ones() as $T",
    "$a.leading_zeros() as $T",
    "$a.trailing_zeros() as $T",
    "$a.abs_diff($v) as $T",
    "$a.div_euclid($k)",
    "$a.rem_euclid($k)",
    "$a.midpoint($v)",
    "($a | 1).cmp(&$a) as $T",
    "$T::from_be_bytes($a.to_le_bytes())",
];

/// These panic only where overflow is checked.
pub const OVERFLOWING: &[&str] = &[
    "$a + $b",
    "$b - $a",
    "$a * $b",
    "$a + $k",
    "$a << $i",
    "$a >> $i",
    "$a.pow($u % 4)",
];

pub const DIVIDING: &[&str] = &[
    "$a / $b",
    "$a % $b",
    "$a.rem_euclid($v)",
    "$a.div_euclid($v)",
    "$a.ilog2() as $T",
];

pub const SIGNED: &[&str] = &[
    "-($a | 1)",
    "$a / -3",
    "($a / 2).abs()",
    "$a.wrapping_abs()",
    "$a.signum()",
    "$a.saturating_neg()",
    "$a.unsigned_abs() as $T",
];

pub const UNSIGNED: &[&str] = &[
    "$a.div_ceil($k)",
    "$a.isqrt()",
    "($a / 2).next_power_of_two()",
];

/// `min` and `max` may give either zero, which adding 0.0 hides. Nothing shows a NaN's sign.
pub const FLOAT: &[&str] = &[
    "$a + $b",
    "$b - $a",
    "$a * $b",
    "$a / $b",
    "$a * $b + $b",
    "$a % $b",
    "-$a",
    "$n as $T",
    "$n as $T",
    "$n as $T",
    "$a.abs()",
    "$a.sqrt()",
    "$a.mul_add($v, $v)",
    "$a.min($v) + 0.0",
    "$a.max($v) + 0.0",
    "$a.floor()",
    "$a.ceil()",
    "$a.round()",
    "$a.round_ties_even()",
    "$a.trunc()",
    "$a.fract()",
    "$a.signum()",
    "$a.recip()",
    "$a.clamp(-$k.5, $k.0)",
    "$a.copysign($i as $T)",
];

pub const BOOL: &[&str] = &[
    "$C && $C", "$C || $C", "$C && $C", "$C || $C", "!$C", "$C & $C", "$C | $C", "$C ^ $C",
];

pub const COMPARISON: &[&str] = &[
    "$a < $b", "$a <= $b", "$b > $a", "$a >= $b", "$a == $b", "$a != $b",
];

pub const INTEGER_TEST: &[&str] = &[
    "$a & $k == 0",
    "$a % 2 == 1",
    "$a < $k",
    "($k..100).contains(&$a)",
    "$a.overflowing_mul($v).1",
    "$a.overflowing_sub($v).1",
];

pub const FLOAT_TEST: &[&str] = &[
    "$a.is_nan()",
    "$a.is_finite()",
    "$a.is_normal()",
    "!($a < $b)",
];

/// These give an `Option` of the integer at hand.
pub const CHECKED: &[&str] = &[
    "$a.checked_add($v)",
    "$a.checked_sub($v)",
    "$a.checked_mul($v)",
    "$a.checked_div($v)",
    "$a.checked_rem($v)",
    "$a.checked_neg()",
    "$a.checked_shl($u)",
];

pub const INTEGER_ASSIGNMENT: &[&str] = &[
    "^= $v",
    "|= $v",
    "&= $v",
    "/= $k",
    "%= 100",
    ">>= $k",
    "<<= $i & $m",
];

pub const ARITHMETIC_ASSIGNMENT: &[&str] = &["+= $v", "-= $v", "*= $v"];

impl Generator {
    pub fn fill_any(&mut self, templates: &[&str], ty: &Type) -> String {
        let template = self.pick(templates);
        self.fill(template, ty)
    }

    pub fn fill(&mut self, template: &str, ty: &Type) -> String {
        let mut pieces = template.split('$');
        let mut text = String::from(pieces.next().unwrap());
        for piece in pieces {
            let digits = piece.bytes().take_while(u8::is_ascii_digit).count();
            let (hole, rest) = piece.split_at(digits.max(1));
            text += &self.hole(hole, ty);
            text += rest;
        }
        text
    }

    fn hole(&mut self, hole: &str, ty: &Type) -> String {
        match hole {
            "T" => ty.to_string(),
            "a" => self.operand(ty),
            "b" => crate::expr::enclosed(self.inferred(ty)),
            "v" => self.inferred(ty),
            "c" => self.expr(&Type::Bool),
            "C" => self.operand(&Type::Bool),
            "n" => {
                let ty = self.number_type();
                self.operand(&ty)
            }
            "i" => {
                let ty = self.integer_type();
                self.operand(&ty)
            }
            "u" => self.operand(&Type::Number("u32")),
            "k" => (1 + self.below(7)).to_string(),
            "m" => (ty.bits() - 1).to_string(),
            _ => self.index(hole.parse().expect("a known hole")),
        }
    }
}
