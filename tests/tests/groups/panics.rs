//! A work item that panics neither hangs its group nor strays.

use typecl::prelude::*;
use typecl::{Error, Panic};
use typecl_tests::device;

use crate::{upload, zeros};

fn panic_of<T: Element + std::fmt::Debug>(buffer: &Buffer<T>) -> Panic {
    match buffer.to_vec() {
        Err(Error::Panic(panic)) => panic,
        other => panic!("expected a panic, found {other:?}"),
    }
}

/// Never ends if it meets a 0 in `tile`, as it would where a neighbour has left early.
#[kernel(group = 64)]
fn relay(
    id: Id<1>,
    table: &[u32],
    picks: &[u32],
    rounds: &[u32],
    #[local] tile: &mut [u32; 64],
    out: &mut [u32],
) {
    let (group, own) = (id.group(), id.local_id().x());
    let mut steps = 0;
    for round in 0..rounds[id.group_id().x()] {
        let pick = picks[id.x()] * round;
        tile[own] = table[pick as usize];
        group.barrier();
        let mut next = tile[(own + 1) % 64];
        while next != 1 {
            next /= 2;
            steps += 1;
        }
        steps = id.sub_group().broadcast(steps, 0);
        group.barrier();
        tile[own] = 0;
    }
    out[id.x()] = steps;
}

#[test]
fn the_group_stops_at_the_next_barrier() {
    let (table, rounds) = (upload([4, 8, 16]), upload([3, 3, 3]));
    let run = |item: usize, pick| {
        let (mut picks, mut out) = ([1; 192], zeros(192));
        picks[item] = pick;
        relay::launch(&device(), 192, &table, &upload(picks), &rounds, &mut out).unwrap();
        out
    };
    assert_eq!(run(0, 1).to_vec().unwrap(), [9; 192]);

    for (item, pick, index) in [(70, 2, 4), (0, 2_000_000_000, 2_000_000_000), (191, 3, 3)] {
        let panic = panic_of(&run(item, pick));
        assert_eq!(panic.id(), [item]);
        assert_eq!(
            panic.message(),
            format!("index out of bounds: the len is 3 but the index is {index}")
        );
    }
}

#[test]
fn a_whole_group_may_panic_at_once() {
    let mut out = zeros(192);
    relay::launch(
        &device(),
        192,
        &upload([2]),
        &zeros(192),
        &upload([2, 2]),
        &mut out,
    )
    .unwrap();
    let panic = panic_of(&out);
    assert!(
        panic.id()[0] >= 128 && panic.message().ends_with("the index is 2"),
        "{panic}"
    );
}

#[test]
fn collectives_check_their_lanes_and_their_sums() {
    #[kernel(group = 40, overflow_checks = true)]
    fn pass(id: Id<1>, lane: usize, data: &mut [u8]) {
        let moved = id.sub_group().shuffle(data[id.x()], lane);
        data[id.x()] = id.group().sum(moved);
    }
    for (lane, value, message) in [
        (8, 1, "the sub-group has 8 work items but the index is 8"),
        (7, 7, "attempt to add with overflow"),
    ] {
        let mut data = upload([value; 40]);
        pass::launch(&device(), 40, lane, &mut data).unwrap();
        let panic = panic_of(&data);
        assert_eq!((panic.file(), panic.message()), (file!(), message));
    }
}
