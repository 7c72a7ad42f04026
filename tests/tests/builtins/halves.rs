use typecl::half::f16;
use typecl_tests::same_as_host;

use crate::{each_same_as_host, edges};

#[test]
fn every_half_widens_and_narrows() {
    same_as_host!(0..=u16::MAX, |bits: u16| -> (f32, [f16; 3]) {
        let (value, next) = (
            f16::from_bits(bits).to_f32(),
            f16::from_bits(bits.wrapping_add(1)).to_f32(),
        );
        let tie = (value + next) / 2.0;
        (
            value,
            [tie.next_down(), tie, tie.next_up()].map(f16::from_f32),
        )
    });
}

#[test]
fn operators_and_methods() {
    let values = edges::floats::<f32>()
        .into_iter()
        .chain([6e-8, 65504.0, 65519.0, 65520.0]);
    let values = Vec::from_iter(values.map(|it| (f16::from_f32(it), it)));
    each_same_as_host!(edges::pairs(&values, &values), |((mut a, x), (b, _)): (
        (f16, f32),
        (f16, f32)
    )|
     -> f16 {
        f16::from_f32(x);
        a + b;
        a - &b;
        &a * b;
        &a / &b;
        a % b;
        -a.clone();
        {
            a += b;
            a *= &b;
            a
        };
        {
            a -= b;
            a /= b;
            a %= f16::PI;
            a
        };
        a.copysign(b);
        f16::from_f32(f32::from(a) + (f64::from(b) - a.to_f64()) as f32);
        f16::from(a.to_bits() as u8) + f16::from(b.to_bits() as i8);
        f16::from((a == b) as u8 + 2 * (a != b) as u8 + 4 * (a < b) as u8);
        f16::from((a <= b) as u8 + 2 * (a > b) as u8 + 4 * (a >= b) as u8);
        f16::from(a.partial_cmp(&b).map_or(2, |it| it as i8));
        f16::from(a.total_cmp(&b) as i8);
        f16::from(a.is_nan() as u8 + 2 * a.is_infinite() as u8 + 4 * a.is_finite() as u8);
        f16::from(
            a.is_normal() as u8 + 2 * a.is_sign_negative() as u8 + 4 * b.is_sign_positive() as u8,
        );
    });
}
