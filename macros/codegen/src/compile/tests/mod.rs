//! The optimizer changes speed only: each variant of a random kernel does what its IR did before
//! any pass, for GPUs too. An interpreter runs both, so thousands take seconds.

mod generate;
mod interpret;

use std::collections::BTreeSet;

use generate::{ARITHMETIC, Generator, INTEGERS, ROW, Random, TESTS};

use super::{Launch, Program, Target};
use crate::ir::{Kernel, Space, StmtKind, walk};
use crate::passes::ranges::Interval;

fn each_id(offset: [usize; 3], extents: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..extents[1])
        .flat_map(move |y| (0..extents[0]).map(move |x| [offset[0] + x, offset[1] + y, 0]))
}

fn random_grid(kernel: &Kernel, random: &mut Random) -> ([usize; 3], [usize; 3]) {
    let mut offset = || random.pick(&[0, 0, 0, 1, 5, 8]);
    match (kernel.dimensions, offset(), offset()) {
        (1, x, _) => ([x, 0, 0], [random.pick(&[1, 7, 64, 67, 80]), 1, 1]),
        (_, x, y) => (
            [x, y, 0],
            [1 + random.below(3), random.pick(&[1, 16, 19]), 1],
        ),
    }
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
    let needed = (offset[1] + extents[1] - 1) * ROW + offset[0] + extents[0];
    let mut inputs: Vec<u64> = kernel
        .inputs
        .iter()
        .map(|(_, input)| input.ty.wrap(random.number()))
        .collect();
    let mut expected = Vec::new();
    for (_, memory) in kernel.memories.iter() {
        if let Space::Global {
            slot,
            element_bytes,
            ..
        } = memory.space
        {
            let len = needed + random.pick(&[0, 1, 1, 1, 2, 2, 2, 2, 9]) - 1;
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
    let plan = program.plan_anew(
        &mut program.state().cases,
        &target,
        &launch,
        random.below(4) > 0,
    );
    let placed = program.placed(plan.variant);
    program.variant(&target, plan.variant).unwrap();
    inputs.extend(offset.iter().chain(&extents).map(|&it| it as u64));
    let ids = each_id([0; 3], plan.items.map(|items| items + 1))
        .filter(|id| id[1] == 0 || kernel.dimensions > 1);
    let found = ids.filter_map(|id| interpret::run(&placed, &inputs, id, &mut actual));
    assert_eq!(found.collect::<BTreeSet<_>>(), failures);
    assert!(plan.can_fault || failures.is_empty());
    assert!(
        actual == expected || !failures.is_empty(),
        "the buffers differ"
    );

    seen.failed += usize::from(!failures.is_empty());
    seen.proven += usize::from(!plan.can_fault);
    seen.fused += usize::from(plan.variant.placement.lanes > 1);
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
