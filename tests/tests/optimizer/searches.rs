//! Loops that leave behind what one of their trips found.

use typecl::prelude::*;
use typecl_tests::same_as_host;

/// Each with how many of its numbers count.
fn rows() -> impl Iterator<Item = ([f32; 20], usize)> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..200).map(move |at| (std::array::from_fn(|_| random.f32() * 4.0 - 1.0), at % 21))
}

#[derive(Clone, Copy, DeviceType)]
struct Candidate<'a> {
    distance: f32,
    slope: f32,
    is_steep: bool,
    source: &'a f32,
}

#[device]
fn nearest(numbers: &[f32], goal: f32) -> Option<Candidate<'_>> {
    let candidates = numbers.iter().filter(|it| **it > 0.0).map(|source| {
        let slope = (source + goal).sqrt() / source;
        Candidate {
            distance: (source - goal).abs(),
            slope,
            is_steep: slope > 1.0,
            source,
        }
    });
    candidates.min_by(|a, b| a.distance.total_cmp(&b.distance))
}

#[test]
fn only_the_best_item_is_worked_out() {
    #[kernel]
    fn search(id: Id<1>, numbers: &[f32], out: &mut [[f32; 2]]) {
        if let Some(best) = nearest(numbers, id.x() as f32).filter(|it| it.is_steep) {
            out[id.x()] = [best.slope, *best.source];
        }
    }
    let source = search::source().unwrap();
    let (the_loop, after) = source.split_once("if (has_best)").expect(&source);
    assert!(!the_loop.contains("sqrt") && after.contains("sqrt"));
    assert!(!source.contains("_cell"), "{source}");

    same_as_host!(rows(), |(row, len): ([f32; 20], usize)| -> (f32, u32) {
        let (mut goal, mut steep) = (1.0, 0);
        for _ in 0..len {
            if let Some(best) = nearest(&row[..len], goal) {
                goal = best.slope + best.source;
                steep += best.is_steep as u32;
            }
        }
        (goal, steep)
    });
}

#[test]
fn variables_that_are_set_in_different_trips_keep_their_own() {
    same_as_host!(rows(), |(row, len): ([f32; 20], usize)| -> [f32; 4] {
        let [mut a, mut b, mut c, mut d] = [-1.0; 4];
        for &x in &row[..len] {
            if x > 1.0 {
                (a, b) = (1.0 / x, x.sqrt());
                if x > 2.5 {
                    break;
                } else if x > 2.0 {
                    continue;
                }
                c = 3.0 / x;
            }
            if x < 0.0 {
                d = x / 7.0;
            }
        }
        [a, b, c, d]
    });
}

#[test]
fn a_variable_that_the_loop_reads_or_restores_stays() {
    same_as_host!(rows(), |(row, len): ([f32; 20], usize)| -> [f32; 4] {
        let [mut read, mut restored, mut scale, mut scaled] = [2.0f32; 4];
        for &x in &row[..len] {
            if x > read {
                read = 5.0 / x;
            }
            let before = restored;
            if x > 0.0 {
                restored = 1.0 / x;
            }
            restored = if x > 1.0 { restored } else { before };
            if x < 0.0 {
                scaled = scale / x;
            }
            scale += 1.0;
        }
        [read, restored, scale, scaled]
    });
}
