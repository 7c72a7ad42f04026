//! The examples, at sizes around those of their groups.

#[path = "../../../examples/histogram.rs"]
mod histogram;
#[path = "../../../examples/nbody.rs"]
mod nbody;
#[path = "../../../examples/reduction.rs"]
mod reduction;
#[path = "../../../examples/transpose.rs"]
mod transpose;

use typecl_tests::device;

use crate::{upload, zeros};

#[test]
fn transpose() {
    transpose::main().unwrap();
    for [width, height] in [[0, 5], [1, 1], [64, 32], [33, 95]] {
        let matrix = Vec::from_iter((1..=width * height).map(|i| i as f32));
        let src = upload(matrix.clone()).reshape([width, height]).unwrap();
        let mut dst = device().zeros([height, width]).unwrap();
        transpose::transpose(&device(), &src, &mut dst).unwrap();
        assert_eq!(dst.to_vec().unwrap(), transpose::on_host(&matrix, width));
    }
}

#[test]
fn histogram() {
    histogram::main().unwrap();
    for len in [0, 1, 16_384, 16_385usize] {
        let (bytes, mut bins) = (
            Vec::from_iter((0..len).map(|i| (i * i / 7) as u8)),
            zeros(256),
        );
        histogram::histogram(&device(), &upload(bytes.clone()), &mut bins).unwrap();
        assert_eq!(bins.to_vec().unwrap(), histogram::on_host(&bytes));
    }
}

#[test]
fn nbody() {
    nbody::main().unwrap();
    for len in [0, 3] {
        let (bodies, mut found) = (nbody::spiral(len), zeros(len));
        nbody::accelerate(&device(), &upload(bodies.clone()), &mut found).unwrap();
        let expected = bodies.iter().map(|&body| nbody::on_host(body, &bodies));
        assert_eq!(found.to_vec().unwrap(), Vec::from_iter(expected));
    }
}

#[test]
fn reduction() {
    reduction::main().unwrap();
    for len in [0, 1, 4096, 4097u64] {
        let total = reduction::sum(&device(), &upload(1..=len)).unwrap();
        assert_eq!(total, len * (len + 1) / 2);
    }
}
