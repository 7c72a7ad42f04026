use std::num::Wrapping;

use crate::{each_same_as_host, edges};

macro_rules! wrapping {
    ($($name:ident: $ty:ty;)*) => {$(
        #[test]
        fn $name() {
            type W = Wrapping<$ty>;
            let values = [<$ty>::MIN, 0, 9, 70, <$ty>::MAX, !0].map(Wrapping);
            each_same_as_host!(edges::pairs(&values, &values), |(mut a, b): (W, W)| -> W {
                a + b;
                { a += b; a };
                a - b;
                { a -= b; a };
                a * b;
                { a *= b; a };
                a / b;
                { a /= b; a };
                a % b;
                { a %= b; a };
                a & b;
                { a &= b; a };
                a | b;
                { a |= b; a };
                a ^ b;
                { a ^= b; a };
                a << b.0 as usize;
                a >> b.0 as usize;
                { a <<= 3; a >>= 65; a };
                -a ^ !b.clone();
                a.max(b);
                if a == b || a < Wrapping(9) { a } else { b };
            });
        }
    )*};
}

wrapping! {
    of_i8: i8;
    of_u64: u64;
}
