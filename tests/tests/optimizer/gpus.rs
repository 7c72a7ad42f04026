//! What only a GPU gets, seen without one.

use typecl_codegen::Scalar;
use typecl_codegen::compile::{Launch, Program, Target, Vendor};
use typecl_codegen::ir::BinaryOp::*;
use typecl_codegen::ir::{Kernel, StmtKind};

use crate::build::kernel;

const NVIDIA: Target = Target {
    vendor: Vendor::Nvidia,
    compute_units: 132,
    ..Target::GENERIC
};
const IDS: usize = 1 << 22;
const LAUNCH: Launch<'_> = Launch {
    inputs: &[1 << 30],
    offset: [0; 3],
    extents: [IDS, 1, 1],
    group: None,
    starts: 0,
};

fn first_lanes(kernel: Kernel) -> usize {
    let tactic = Program::new(kernel).plan(&NVIDIA, &LAUNCH).tactic;
    (tactic.to_string().strip_prefix("lanes=")).map_or(1, |it| it[..1].parse().unwrap())
}

#[test]
fn an_id_with_many_results_gets_fewer_lanes() {
    let storing = |count: i128| {
        kernel(|k| {
            let (argument, first) = (k.argument(), k.with(Mul, k.id, count));
            for at in 0..count {
                let (index, result) = (k.with(Add, first, at), k.with(Add, argument, at));
                k.store(k.output, index, result);
            }
        })
    };
    assert_eq!([3, 15, 29].map(storing).map(first_lanes), [4, 2, 1]);
}

#[test]
fn an_id_with_many_sums_gets_fewer_lanes() {
    let summing = |count: i128| {
        kernel(|k| {
            let (sums, argument) = (
                Vec::from_iter((0..count).map(|_| k.variable("sum"))),
                k.argument(),
            );
            for (at, &sum) in (0..).zip(&sums) {
                let first = k.with(Add, argument, at);
                k.assign(sum, first);
            }
            k.count(k.len, |k, index| {
                let factor = k.load(k.input, index);
                for &sum in &sums {
                    let old = k.read(sum);
                    let new = k.binary(Mul, old, factor);
                    k.assign(sum, new);
                }
            });
            let total = sums.iter().fold(argument, |total, &sum| {
                let sum = k.read(sum);
                k.binary(Xor, total, sum)
            });
            k.result(total);
        })
    };
    assert_eq!([4, 50, 100].map(summing).map(first_lanes), [4, 2, 1]);
}

#[test]
fn few_ids_run_trips_together_in_one_variant_for_all_sizes() {
    let program = Program::new(kernel(|k| {
        let (sum, zero) = (k.variable("sum"), k.number(0));
        k.assign(sum, zero);
        k.count(k.len, |k, index| {
            let (old, term) = (k.read(sum), k.load(k.input, index));
            let new = k.binary(Add, old, term);
            k.assign(sum, new);
        });
        let sum = k.read(sum);
        k.result(sum);
    }));
    let plan = |len: u64| {
        let launch = Launch {
            inputs: &[len],
            extents: [len as usize, 1, 1],
            ..LAUNCH
        };
        program.plan(&NVIDIA, &launch)
    };
    assert_eq!(plan(64).tactic.to_string(), "unroll=8");
    assert!((65..100).all(|len| plan(len).variant == plan(64).variant));
    assert_eq!(plan(8).tactic.to_string(), "plain");
}

#[test]
fn only_nvidia_is_kept_from_seeing_a_limit_that_a_loop_moves_away_from() {
    let source = |target| {
        let program = Program::new(kernel(|k| {
            let (start, count) = (k.argument(), k.load(k.input, k.len));
            k.scope("search", |k, label| {
                k.count(count, |k, step| {
                    let at = k.binary(Add, start, step);
                    let has_wrapped = k.binary(Lt, at, start);
                    k.branch(has_wrapped, |k| k.emit(StmtKind::Break(label)), |_| {});
                    k.result(at);
                });
            });
        }));
        let plan = program.plan(target, &LAUNCH);
        program.variant(target, plan.variant).unwrap().source
    };
    assert!(source(&NVIDIA).contains(" < rust_hidden_uint("));
    assert!(!source(&Target::GENERIC).contains("rust_hidden"));
}

#[test]
fn numbers_go_in_one_struct_without_gaps() {
    let program = Program::new(kernel(|k| {
        let number = k.argument();
        let index = k.kernel.exprs.cast(number, Scalar::USIZE);
        k.check_bounds(index);
        k.result(number);
    }));
    let target = Target {
        packs_numbers: true,
        ..Target::GENERIC
    };
    let variant = program.plan(&target, &LAUNCH).variant;
    let variant = program.variant(&target, variant).unwrap();
    let sizes = Vec::from_iter(variant.parameters.iter().map(|it| it.number_bytes()));
    let (buffers, numbers) = sizes.split_at(sizes.len() - variant.packed);
    assert_eq!(buffers, [None; 3]);
    assert!(numbers.len() > 2 && numbers.iter().rev().is_sorted());
    crate::compile(&variant.source, &variant.options);
}
