//! The optimizer changes speed only: each variant of a random kernel does what its IR did before
//! any pass, for GPUs too. An interpreter runs both, so thousands take seconds.

mod generate;
mod interpret;
mod tiles;

use std::collections::BTreeSet;

use generate::{ARITHMETIC, Generator, INTEGERS, ROW, Random, TESTS};

use super::{Launch, Program, Tactic, Target};
use crate::ir::{Kernel, Space, StmtKind, walk};
use crate::passes::ranges::Interval;

fn each_id(offset: [usize; 3], extents: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    let [width, height, _] = extents;
    let ids = (0..extents.iter().product())
        .map(move |it: usize| [it % width, it / width % height, it / width / height]);
    ids.map(move |id| [0, 1, 2].map(|axis| offset[axis] + id[axis]))
}

fn random_grid(kernel: &Kernel, random: &mut Random) -> ([usize; 3], [usize; 3]) {
    let sizes: &[&[usize]] = match kernel.dimensions {
        1 => &[&[1, 7, 32, 35, 48]],
        2 => &[&[1, 3, 4, 7, 8, 8], &[1, 4, 7, 8]],
        _ => &[&[1, 4, 5], &[1, 2, 3], &[2, 3]],
    };
    let (mut offset, mut extents) = ([0; 3], [1; 3]);
    for (axis, sizes) in sizes.iter().enumerate() {
        offset[axis] = random.pick(&[0, 0, 0, 0, 1, 5, 8]) % [ROW, ROW, 2][axis];
        extents[axis] = random.pick(sizes);
    }
    (offset, extents)
}

fn random_tactic(random: &mut Random) -> Option<Tactic> {
    (random.below(8) > 0).then(|| Tactic {
        lanes: [
            random.pick(&[1, 2, 4, 4, 8]),
            random.pick(&[1, 2, 4]),
            random.pick(&[1, 2]),
        ],
        unroll: random.pick(&[1, 2, 4]),
        splits: random.below(3) == 0,
        fixes_shapes: random.below(4) == 0,
        ..Tactic::PLAIN
    })
}

/// How many launches were of the kinds that must be among them.
#[derive(Debug, Default)]
struct Seen {
    failed: usize,
    proven: usize,
    fused: usize,
    wide: usize,
}

fn compare(kernel: &Kernel, program: &Program, random: &mut Random, seen: &mut Seen) {
    let (offset, extents) = random_grid(kernel, random);
    let ([x, y, z], row) = (
        [0, 1, 2].map(|it| offset[it] + extents[it] - 1),
        random.pick(&[ROW, ROW, 17, 18]),
    );
    let needed = (z * ROW + y) * row + x + 1;
    let mut inputs: Vec<u64> = kernel
        .inputs
        .iter()
        .map(|(_, input)| input.ty.wrap(random.number()))
        .collect();
    inputs[4] = row as u64;
    let mut expected = Vec::new();
    for (_, memory) in kernel.memories.iter() {
        if let Space::Global {
            slot,
            element_bytes,
            ..
        } = memory.space
        {
            let len = needed + random.pick(&[0, 1, 1, 1, 2, 2, 2, 9, 200, 201]) - 1;
            inputs[slot] = len as u64;
            expected.push(
                (0..len * element_bytes)
                    .map(|_| random.number() as u8)
                    .collect::<Vec<_>>(),
            );
        }
    }
    let mut actual = expected.clone();
    let failures = each_id(offset, extents).filter_map(|id| {
        let (report, sent) = interpret::run(kernel, &inputs, id, &mut expected)?;
        let id = id[..kernel.dimensions].iter().map(|&it| it as u64);
        Some((report, id.chain(sent).collect()))
    });
    let failures: BTreeSet<_> = failures.collect();

    let target = Target {
        is_cpu: random.below(4) == 0,
        ..Target::GENERIC
    };
    let launch = Launch {
        inputs: &inputs,
        offset,
        extents,
        group: None,
        starts: 0,
    };
    let plan = match random_tactic(random) {
        Some(tactic) => program.plan_with(&target, &launch, tactic),
        None => program.plan(&target, &launch),
    };
    let placed = &program.state().versions.get(plan.variant.0).clone().kernel;
    program.variant(&target, plan.variant).unwrap();
    inputs.extend(offset.iter().chain(&extents).map(|&it| it as u64));
    let padded = [0, 1, 2].map(|axis| plan.items[axis] + usize::from(axis < kernel.dimensions));
    let ids = each_id([0; 3], padded);
    let found = ids.filter_map(|id| interpret::run(placed, &inputs, id, &mut actual));
    // A work item stops at the first panic of any of its lanes.
    let found: BTreeSet<_> = found.collect();
    assert!(found.is_subset(&failures), "{}: {found:?}", plan.tactic);
    assert_eq!(found.is_empty(), failures.is_empty(), "{}", plan.tactic);
    assert!(plan.can_fault || failures.is_empty());
    assert!(
        actual == expected || !failures.is_empty(),
        "{}: the buffers differ",
        plan.tactic
    );

    seen.failed += usize::from(!failures.is_empty());
    seen.proven += usize::from(!plan.can_fault);
    seen.fused += usize::from(plan.tactic.lanes != [1; 3]);
    walk(&placed.body, &mut |stmt| {
        seen.wide += usize::from(matches!(stmt.kind, StmtKind::StoreRun { .. }))
    });
}

/// `TYPECL_RANDOM_KERNELS` sets their number.
#[test]
fn variants_of_random_kernels_do_what_the_lowered_kernel_does() {
    let count = std::env::var("TYPECL_RANDOM_KERNELS").map_or(1000, |it| it.parse().unwrap());
    let mut seen = Seen::default();
    for seed in 0..count {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let mut random = Random(seed);
            let kernel = Generator::kernel(&mut random);
            let program = Program::new(kernel.clone());
            (0..4).for_each(|_| compare(&kernel, &program, &mut random, &mut seen));
        }));
        assert!(outcome.is_ok(), "with seed {seed}");
    }
    let Seen {
        failed,
        proven,
        fused,
        wide,
    } = seen;
    assert!(
        [failed, proven, fused, wide]
            .iter()
            .all(|&it| it as u64 > count / 20),
        "{seen:?}"
    );
}

#[test]
fn intervals_hold_every_result() {
    let mut random = Random(0);
    for _ in 0..300_000 {
        let (ty, op) = (
            random.pick(&INTEGERS),
            random.pick(&[&ARITHMETIC[..], &TESTS].concat()),
        );
        let [a, b] = [(); 2].map(|()| {
            let mut three =
                [(); 3].map(|()| ty.value(ty.wrap(random.number() * random.pick(&[1, 1, -1]))));
            three.sort();
            (Interval::new(three[0], three[2]), random.pick(&three))
        });
        let range = a.0.apply(op, b.0, ty);
        let result = ty.value(ty.wrap(interpret::binary(op, a.1, b.1, ty)));
        assert!(
            range.low <= result && result <= range.high,
            "{op:?} {ty:?} {a:?} {b:?}: {range:?}"
        );
    }
}
