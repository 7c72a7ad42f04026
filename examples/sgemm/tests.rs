use fastrand::Rng;
use typecl_tests::device;

use crate::sgemm::{Kernel, Matrix, TILED, Tiled, by_blocks, sgemm};

fn upload(elements: &[f32], shape: [usize; 2]) -> Matrix {
    device().upload(elements).unwrap().reshape(shape).unwrap()
}

/// Compares with plain Rust, bit for bit. Without `beta`, `c` starts as NaNs.
fn check(kernel: Kernel, [m, n, k]: [usize; 3], beta: f32) {
    let mut rng = Rng::with_seed(1);
    let [a, b, mut c] =
        [m * k, k * n, m * n].map(|len| Vec::from_iter((0..len).map(|_| rng.f32() - 0.5)));
    let expected = Vec::from_iter((0..m * n).map(|at| {
        let terms = (0..k).map(|term| (a[at / n * k + term], b[term * n + at % n]));
        let sum = terms.fold(0.0, |sum, (a, b)| a.mul_add(b, sum));
        1.5f32.mul_add(sum, beta * c[at])
    }));
    if beta == 0.0 {
        c.fill(f32::NAN);
    }
    let mut c = upload(&c, [n, m]);
    kernel(
        &device(),
        1.5,
        &upload(&a, [k, m]),
        &upload(&b, [n, k]),
        beta,
        &mut c,
    )
    .unwrap();
    assert!(c.to_vec().unwrap() == expected, "for {m}, {n} and {k}");
}

#[test]
fn tiles_may_stick_out_on_each_side() {
    for Tiled { tile, run, kernel } in TILED {
        check(kernel, [tile[0] + 3, tile[1] + 5 * run, 32 + 3 * run], -0.5);
    }
}

#[test]
fn any_sizes_work() {
    for sizes in [[32, 32, 64], [1, 1, 1], [3, 2, 0], [0, 4, 4], [4, 0, 4]] {
        check(TILED[TILED.len() - 1].kernel, sizes, 0.0);
        check(by_blocks, sizes, 0.0);
    }
    check(by_blocks, [149, 19, 259], 2.0);
}

#[test]
fn shapes_must_fit() {
    let (a, b) = (upload(&[1.0; 6], [3, 2]), upload(&[2.0; 3], [1, 3]));
    let mut c = upload(&[1.0; 2], [1, 2]);
    let message = sgemm(&device(), 1.0, &a, &a, 0.0, &mut c)
        .unwrap_err()
        .to_string();
    assert!(message.starts_with("`a` has 3 columns but `b` has 2 rows"));
    let message = sgemm(&device(), 1.0, &a, &b, 0.0, &mut upload(&[0.0; 2], [2, 1])).unwrap_err();
    assert_eq!(
        message.to_string(),
        "the product has the shape [1, 2], but `c` has [2, 1]"
    );
    sgemm(&device(), 1.0, &a, &b, 1.0, &mut c).unwrap();
    assert_eq!(c.to_vec().unwrap(), [7.0; 2]);
}
