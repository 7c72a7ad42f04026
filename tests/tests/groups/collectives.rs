//! Collectives against folds over the same values.

use typecl::prelude::*;
use typecl_tests::device;

use crate::{upload, zeros};

/// `x -> a * x + b`. Composing these is associative, and does not commute.
#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Affine(u64, u8);

const IDENTITY: Affine = Affine(1, 0);

#[device]
fn compose(first: Affine, second: Affine) -> Affine {
    Affine(
        first.0.wrapping_mul(second.0),
        first.1.wrapping_mul(second.0 as u8).wrapping_add(second.1),
    )
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
struct Results {
    maps: [Affine; 5],
    sum: f32,
    flags: [bool; 2],
    votes: [u32; 3],
}

#[device]
fn votes(map: Affine) -> bool {
    map.1.is_multiple_of(3)
}

macro_rules! collectives {
    ($name:ident, $which:ident, |$all:ident, $vote:ident| $ballot:expr) => {
        #[kernel]
        fn $name(id: Id<2>, maps: &[Affine], out: &mut [Results]) {
            let ($all, group) = (id.$which(), id.group());
            let at = id.group_id().x() * group.len() + group.index();
            let (own, $vote) = (maps[at], votes(maps[at]));
            out[at] = Results {
                maps: [
                    $all.reduce(own, |a, b| compose(a, b)),
                    $all.inclusive_scan(own, |a, b| compose(a, b)),
                    $all.exclusive_scan(own, IDENTITY, |a, b| compose(a, b)),
                    $all.broadcast(own, $all.len() - 1),
                    $all.shuffle(own, own.1 as usize % $all.len()),
                ],
                sum: $all.sum(own.1 as f32),
                flags: [$all.any(own.1 == 7), $all.all(own.1 != 200)],
                votes: $ballot,
            };
        }
    };
}

collectives!(of_groups, group, |all, vote| all.ballot(vote));
collectives!(of_sub_groups, sub_group, |all, vote| [
    all.ballot(vote),
    0,
    0
]);

fn expected(maps: &[Affine]) -> impl Iterator<Item = Results> {
    let fold = |maps: &[Affine]| maps.iter().copied().fold(IDENTITY, compose);
    let mut words = [0; 3];
    for (index, &map) in maps.iter().enumerate() {
        words[index / 32] |= u32::from(votes(map)) << (index % 32);
    }
    (0..maps.len()).map(move |own| Results {
        maps: [
            fold(maps),
            fold(&maps[..=own]),
            fold(&maps[..own]),
            maps[maps.len() - 1],
            maps[maps[own].1 as usize % maps.len()],
        ],
        sum: maps.iter().map(|it| it.1 as f32).sum(),
        flags: [
            maps.iter().any(|it| it.1 == 7),
            maps.iter().all(|it| it.1 != 200),
        ],
        votes: words,
    })
}

#[test]
fn every_collective_on_whole_and_ragged_sub_groups() {
    for [width, height] in [[64, 1], [15, 5]] {
        let (len, grid) = (
            width * height,
            Grid::new([3 * width, height])
                .unwrap()
                .with_group([width, height])
                .unwrap(),
        );
        let maps = Vec::from_iter((0..3 * len as u64).map(|i| {
            Affine(
                i.wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1,
                (i * 37 % 251) as u8,
            )
        }));
        let (input, mut out) = (upload(maps.clone()), zeros(3 * len));
        of_groups::launch(&device(), grid, &input, &mut out).unwrap();
        assert_eq!(
            out.to_vec().unwrap(),
            Vec::from_iter(maps.chunks(len).flat_map(expected))
        );
        of_sub_groups::launch(&device(), grid, &input, &mut out).unwrap();
        let sub_groups = maps.chunks(len).flat_map(|group| group.chunks(32));
        assert_eq!(
            out.to_vec().unwrap(),
            Vec::from_iter(sub_groups.flat_map(expected))
        );
    }
}

#[test]
fn float_sums_have_one_order() {
    #[kernel(group = 96)]
    fn total(id: Id<1>, data: &mut [f32]) {
        data[id.x()] = id.group().sum(data[id.x()]);
    }
    fn pairwise(values: &[f32]) -> f32 {
        match values.split_at(values.len() / 2) {
            ([], only) => only[0],
            (first, second) => pairwise(first) + pairwise(second),
        }
    }
    let values = Vec::from_iter((0..96).map(|i| (i as f32 * 1.7).sin() * 10f32.powi(i % 7)));
    let mut data = upload(values.clone());
    total::launch(&device(), 96, &mut data).unwrap();
    let expected = values
        .chunks(32)
        .map(pairwise)
        .reduce(|a, b| a + b)
        .unwrap();
    assert_eq!(data.to_vec().unwrap(), [expected; 96]);
}

#[test]
fn a_groups_answer_may_steer_a_loop_with_barriers() {
    #[kernel(group = 40)]
    fn halve(id: Id<1>, data: &mut [u32]) {
        let (mut own, mut rounds) = (data[id.x()], 0);
        while id.group().any(own > 0) {
            own /= 2;
            rounds += 1;
        }
        data[id.x()] = rounds;
    }
    let mut data = upload(0..80);
    halve::launch(&device(), 80, &mut data).unwrap();
    assert_eq!(data.to_vec().unwrap(), [[6; 40], [7; 40]].concat());
}
