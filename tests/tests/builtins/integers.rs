use typecl::math::mul_hi;
use typecl::prelude::*;
use typecl_tests::same_as_host;

use crate::{each_same_as_host, edges};

/// What all results are turned into.
type Bits = (u64, u64);

#[device]
fn plain<T: Int>(value: T) -> Bits {
    (value.cast(), 0)
}

#[device]
fn flagged<T: Int>(result: (T, bool)) -> Bits {
    (result.0.cast(), result.1.into())
}

#[device]
fn checked<T: Int>(result: Option<T>) -> Bits {
    match result {
        Some(value) => (value.cast(), 1),
        None => (0, 0),
    }
}

#[device]
fn wide<T: Int>(result: (T, T)) -> Bits {
    (result.0.cast(), result.1.cast())
}

/// Two operands, a shift or an exponent, and an operand for unary methods.
fn inputs<T: Int>() -> impl Iterator<Item = (T, T, u32, T)> {
    let values = edges::integers::<T>();
    let counts = [
        0,
        1,
        2,
        3,
        7,
        T::BITS - 1,
        T::BITS,
        T::BITS + 1,
        256,
        u32::MAX - 1,
        u32::MAX,
    ];
    let pairs = edges::pairs(&values, &values)
        .into_iter()
        .zip(counts.into_iter().cycle());
    pairs.map(|((a, b), n)| (a, b, n, a.wrapping_add(b)))
}

macro_rules! methods {
    ($ty:ident, |$a:ident, $b:ident, $n:ident, $x:ident| { $($own:expr;)* }) => {
        #[test]
        fn $ty() {
            type T = std::primitive::$ty;
            each_same_as_host!(inputs(), |($a, $b, $n, $x): (T, T, u32, T)| -> Bits {
                plain($a.wrapping_add($b));
                flagged($a.overflowing_add($b));
                checked($a.checked_add($b));
                plain($a.strict_add($b));
                plain($a.wrapping_sub($b));
                flagged($a.overflowing_sub($b));
                checked($a.checked_sub($b));
                plain($a.strict_sub($b));
                plain($a.wrapping_mul($b));
                flagged($a.overflowing_mul($b));
                checked($a.checked_mul($b));
                plain($a.strict_mul($b));
                plain($a.wrapping_div($b));
                flagged($a.overflowing_div($b));
                checked($a.checked_div($b));
                plain($a.strict_div($b));
                plain($a.wrapping_rem($b));
                flagged($a.overflowing_rem($b));
                checked($a.checked_rem($b));
                plain($a.strict_rem($b));
                plain($a.wrapping_div_euclid($b));
                flagged($a.overflowing_div_euclid($b));
                checked($a.checked_div_euclid($b));
                plain($a.strict_div_euclid($b));
                plain($a.wrapping_rem_euclid($b));
                flagged($a.overflowing_rem_euclid($b));
                checked($a.checked_rem_euclid($b));
                plain($a.strict_rem_euclid($b));
                plain($a.saturating_add($b));
                plain($a.saturating_sub($b));
                plain($a.saturating_mul($b));
                plain($a.saturating_div($b));
                plain($a.div_euclid($b));
                plain($a.rem_euclid($b));
                plain($a.abs_diff($b));
                plain($a.midpoint($b));
                plain($a.min($b));
                plain($a.max($b));
                plain($a.ilog($b));
                checked($a.checked_ilog($b));
                plain(($a ^ $b ^ 5).clamp($a, $b));
                plain($a.wrapping_shl($n));
                flagged($a.overflowing_shl($n));
                checked($a.checked_shl($n));
                plain($a.strict_shl($n));
                plain($a.wrapping_shr($n));
                flagged($a.overflowing_shr($n));
                checked($a.checked_shr($n));
                plain($a.strict_shr($n));
                plain($a.wrapping_pow($n));
                flagged($a.overflowing_pow($n));
                checked($a.checked_pow($n));
                plain($a.strict_pow($n));
                plain($a.unbounded_shl($n));
                plain($a.unbounded_shr($n));
                plain($a.pow($n));
                plain($a.saturating_pow($n));
                plain($a.rotate_left($n));
                plain($a.rotate_right($n));
                plain(mul_hi($a, $b));
                checked(u8::try_from($x).ok());
                checked(i8::try_from($x).ok());
                checked(u32::try_from($x).ok());
                checked(i32::try_from($x).ok());
                checked(u64::try_from($x).ok());
                checked(i64::try_from($x).ok());
                plain::<i16>($x.try_into().unwrap());
                plain($a.pow(0));
                plain($a.pow(2));
                checked($a.checked_pow(7));
                flagged($x.overflowing_neg());
                checked($x.checked_neg());
                checked($x.checked_ilog2());
                checked($x.checked_ilog10());
                plain($x.wrapping_neg());
                plain($x.strict_neg());
                plain($x.isqrt());
                plain($x.ilog2());
                plain($x.ilog10());
                plain($x.count_ones());
                plain($x.count_zeros());
                plain($x.leading_zeros());
                plain($x.leading_ones());
                plain($x.trailing_zeros());
                plain($x.trailing_ones());
                plain($x.swap_bytes());
                plain($x.reverse_bits());
                plain($x.to_le());
                plain($x.to_be());
                plain(T::from_le($x));
                plain(T::from_be($x));
                plain($x.to_le_bytes()[$n as usize % size_of::<T>()]);
                plain($x.to_be_bytes()[$n as usize % size_of::<T>()]);
                plain($x.to_ne_bytes()[$n as usize % size_of::<T>()]);
                plain(T::from_le_bytes($x.to_le_bytes()));
                plain(T::from_be_bytes($x.to_le_bytes()));
                plain(T::from_ne_bytes($x.to_le_bytes()));
                $($own;)*
            });
        }
    };
}

macro_rules! signed {
    ($($ty:ident)*) => {$(
        methods!($ty, |a, b, n, x| {
            plain(x.abs());
            plain(x.wrapping_abs());
            plain(x.strict_abs());
            plain(x.saturating_abs());
            plain(x.unsigned_abs());
            plain(x.saturating_neg());
            plain(x.signum());
            plain(x.cast_unsigned());
            flagged(x.overflowing_abs());
            checked(x.checked_abs());
            checked(x.checked_isqrt());
            flagged((x, x.is_positive()));
            flagged((x, x.is_negative()));
            plain(a.wrapping_add_unsigned(b.cast_unsigned()));
            plain(a.strict_add_unsigned(b.cast_unsigned()));
            plain(a.saturating_add_unsigned(b.cast_unsigned()));
            flagged(a.overflowing_add_unsigned(b.cast_unsigned()));
            checked(a.checked_add_unsigned(b.cast_unsigned()));
            plain(a.wrapping_sub_unsigned(b.cast_unsigned()));
            plain(a.strict_sub_unsigned(b.cast_unsigned()));
            plain(a.saturating_sub_unsigned(b.cast_unsigned()));
            flagged(a.overflowing_sub_unsigned(b.cast_unsigned()));
            checked(a.checked_sub_unsigned(b.cast_unsigned()));
        });
    )*};
}

macro_rules! unsigned {
    ($($ty:ident)*) => {$(
        methods!($ty, |a, b, n, x| {
            plain(a.div_ceil(b));
            flagged((a, a.is_multiple_of(b)));
            plain(a.next_multiple_of(b));
            checked(a.checked_next_multiple_of(b));
            flagged((x, x.is_power_of_two()));
            plain(x.next_power_of_two());
            checked(x.checked_next_power_of_two());
            plain(x.cast_signed());
            checked(a.checked_signed_diff(b));
            flagged(a.carrying_add(b, n & 1 == 1));
            flagged(a.borrowing_sub(b, n & 1 == 1));
            wide(a.carrying_mul(b, a));
            wide(a.carrying_mul_add(b, a, b));
            plain(a.wrapping_add_signed(b.cast_signed()));
            plain(a.strict_add_signed(b.cast_signed()));
            plain(a.saturating_add_signed(b.cast_signed()));
            flagged(a.overflowing_add_signed(b.cast_signed()));
            checked(a.checked_add_signed(b.cast_signed()));
            plain(a.wrapping_sub_signed(b.cast_signed()));
            plain(a.strict_sub_signed(b.cast_signed()));
            plain(a.saturating_sub_signed(b.cast_signed()));
            flagged(a.overflowing_sub_signed(b.cast_signed()));
            checked(a.checked_sub_signed(b.cast_signed()));
        });
    )*};
}

signed!(i8 i16 i32 i64 isize);
unsigned!(u8 u16 u32 u64 usize);

#[test]
fn square_roots_beside_squares() {
    let roots = (0..64).flat_map(|shift| [u64::MAX >> shift >> 32, 0x9e37_79b9 >> (shift / 2)]);
    let squares = roots.chain(0..300).map(|root: u64| root * root);
    let inputs = squares.flat_map(|square| [square.wrapping_sub(1), square, square + 1]);
    same_as_host!(inputs, |x: u64| -> (u64, u32, u16, u8, Option<i64>) {
        (
            x.isqrt(),
            (x as u32).isqrt(),
            (x as u16).isqrt(),
            (x as u8).isqrt(),
            (x as i64).checked_isqrt(),
        )
    });
}
