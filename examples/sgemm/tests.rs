use fastrand::Rng;
use typecl_tests::device;

use crate::sgemm::plan::{Plan, TILED};
use crate::sgemm::{Matrix, Sgemm};

fn upload(elements: &[f32], shape: [usize; 2]) -> Matrix {
    device().upload(elements).unwrap().reshape(shape).unwrap()
}

/// Compares with plain Rust, bit for bit. Without a plan, it takes the kernel for CPUs. Without
/// `beta`, `c` starts as NaNs.
fn check(plan: Option<Plan>, [m, n, k]: [usize; 3], beta: f32) {
    let mut rng = Rng::with_seed(1);
    let [a, b, mut c] =
        [m * k, k * n, m * n].map(|len| Vec::from_iter((0..len).map(|_| rng.f32() - 0.5)));
    let each = plan.map_or(k, |it| {
        k.div_ceil(it.parts).next_multiple_of(it.tiled.depth)
    });
    let expected = Vec::from_iter((0..m * n).map(|at| {
        let add = |sum, term: usize| a[at / n * k + term].mul_add(b[term * n + at % n], sum);
        let part = |first: usize| (first..k.min(first + each)).fold(0.0, add);
        let sum = (0..k).step_by(each.max(1)).map(part).sum();
        1.5f32.mul_add(sum, beta * c[at])
    }));
    if beta == 0.0 {
        c.fill(f32::NAN);
    }
    let mut c = upload(&c, [n, m]);
    let (a, b) = (upload(&a, [k, m]), upload(&b, [n, k]));
    let mut sgemm = Sgemm::with_plan(&device(), [m, n, k], plan).unwrap();
    sgemm.run(&device(), 1.5, &a, &b, beta, &mut c).unwrap();
    assert!(c.to_vec().unwrap() == expected, "for {m}, {n} and {k}");
}

#[test]
fn tiles_may_stick_out_on_each_side() {
    for &(tiled, _) in TILED {
        let ([rows, columns], run) = (tiled.tile, tiled.run);
        let sizes = match run {
            1 => [rows + 3, columns - 5, 35],
            _ => [rows - 3, columns + 5 * run, 32 + 3 * run],
        };
        check(Some(Plan { tiled, parts: 1 }), sizes, -0.5);
    }
}

fn smallest(parts: usize) -> Option<Plan> {
    let (tiled, _) = TILED[TILED.len() - 1];
    Some(Plan { tiled, parts })
}

#[test]
fn parts_may_be_short_or_empty() {
    for parts in [2, 4] {
        check(smallest(parts), [5, 37, 131], -0.5);
    }
}

#[test]
fn any_sizes_work() {
    for sizes in [[32, 32, 64], [1, 1, 1], [3, 2, 0], [0, 4, 4], [4, 0, 4]] {
        check(smallest(1), sizes, 0.0);
        check(None, sizes, 0.0);
    }
    check(None, [149, 19, 259], 2.0);
}

#[test]
fn shapes_must_fit() {
    let (a, b) = (upload(&[1.0; 6], [3, 2]), upload(&[2.0; 3], [1, 3]));
    let mut c = upload(&[1.0; 2], [1, 2]);
    let mut sgemm = Sgemm::new(&device(), [2, 1, 3]).unwrap();
    let error = sgemm.run(&device(), 1.0, &a, &a, 0.0, &mut c).unwrap_err();
    assert_eq!(
        error.to_string(),
        "`b` has the shape [3, 2], but needs [1, 3] for m, n, k = 2, 1, 3"
    );
    sgemm.run(&device(), 1.0, &a, &b, 1.0, &mut c).unwrap();
    assert_eq!(c.to_vec().unwrap(), [7.0; 2]);
}

#[test]
fn only_a_small_product_with_many_terms_is_cut_into_parts() {
    let parts = |sizes| Plan::best(sizes, 132).parts;
    assert_eq!(
        [[0; 3], [64; 3], [4096; 3], [usize::MAX, usize::MAX, 1]].map(parts),
        [1; 4]
    );
    assert!(parts([255, 257, 8191]) > 1);
}
