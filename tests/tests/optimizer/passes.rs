//! What each pass does to a small kernel, as C before and after.

use typecl_codegen::Scalar;
use typecl_codegen::compile::Target;
use typecl_codegen::ir::BinaryOp::*;
use typecl_codegen::ir::{ExprId, Kernel, LocalSize, Space, StmtKind};
use typecl_codegen::passes::ranges::{Known, Ranges};
use typecl_codegen::passes::{self, Placement};
use typecl_codegen::print::print;

use crate::build::{Builder, kernel};

fn snapshot(name: &str, mut kernel: Kernel, pass: impl FnOnce(&mut Kernel)) {
    let text = |kernel: &Kernel| {
        let variant = print(kernel, &Target::GENERIC).unwrap();
        crate::compile(&variant.source, &variant.options);
        variant.source[variant.source.find("__kernel").unwrap()..].to_owned()
    };
    let before = text(&kernel);
    pass(&mut kernel);
    let both = format!("// before\n{before}\n// after\n{}", text(&kernel));
    insta::assert_snapshot!(name, both);
}

fn launch_doubts(kernel: &Kernel) -> passes::ranges::Doubts {
    let known = Known {
        inputs: &[1000],
        offset: [0; 3],
        extents: [100, 1, 1],
    };
    Ranges::new(kernel).doubts(kernel, Some(&known)).unwrap()
}

#[test]
fn forward() {
    let kernel = kernel(|k| {
        let (x, first, again) = (k.variable("x"), k.argument(), k.argument());
        k.assign(x, first);
        let is_large = k.with(Gt, again, 9);
        let halve = |k: &mut Builder| {
            let old = k.read(x);
            let new = k.with(Shr, old, 1);
            k.assign(x, new);
        };
        k.branch(is_large, halve, |_| {});
        let last = k.read(x);
        k.result(last);
    });
    snapshot("forward", kernel, |kernel| passes::forward(kernel, true));
}

#[test]
fn remove_dead_code() {
    let kernel = kernel(|k| {
        let (unused, argument) = (k.variable("unused"), k.argument());
        k.count(k.len, |k, index| {
            let element = k.load(k.input, index);
            k.assign(unused, element);
        });
        k.result(argument);
    });
    snapshot("remove_dead_code", kernel, passes::remove_dead_code);
}

#[test]
fn structure() {
    let kernel = kernel(|k| {
        k.scope("function", |k, function| {
            let argument = k.argument();
            let is_zero = k.with(Eq, argument, 0);
            k.branch(is_zero, |k| k.emit(StmtKind::Break(function)), |_| {});
            k.result(argument);
        });
    });
    snapshot("structure", kernel, passes::structure);
}

#[test]
fn thread() {
    let kernel = kernel(|k| {
        let [tag, payload] = ["tag", "payload"].map(|name| k.variable(name));
        let ([none, some], is_inside) = ([0, 1].map(|it| k.number(it)), k.binary(Lt, k.id, k.len));
        let get = |k: &mut Builder| {
            let element = k.argument();
            k.assign(tag, some);
            k.assign(payload, element);
        };
        k.branch(is_inside, get, |k| k.assign(tag, none));
        let [tag, payload] = [tag, payload].map(|it| k.read(it));
        let is_some = k.binary(Eq, tag, some);
        k.branch(is_some, |k| k.result(payload), |_| {});
    });
    snapshot("thread", kernel, |kernel| {
        assert!(passes::thread(kernel));
        passes::tidy(kernel, false);
    });
}

#[test]
fn sink() {
    let kernel = kernel(|k| {
        let [inner, outer] = ["inner", "outer"].map(|name| k.variable(name));
        let ([none, some], is_inside) = ([0, 1].map(|it| k.number(it)), k.binary(Lt, k.id, k.len));
        k.branch(
            is_inside,
            |k| k.assign(inner, some),
            |k| k.assign(inner, none),
        );
        let tag = k.read(inner);
        k.assign(outer, tag);
    });
    snapshot("sink", kernel, |kernel| {
        assert!(passes::sink(kernel));
        passes::forward(kernel, false);
    });
}

#[test]
fn induction() {
    let kernel = kernel(|k| {
        let (at, first) = (k.variable("at"), k.argument());
        k.assign(at, first);
        k.count(k.len, |k, _| {
            let index = k.read(at);
            let (element, next) = (k.load(k.input, index), k.with(Add, index, 3));
            k.store(k.output, index, element);
            k.assign(at, next);
        });
    });
    snapshot("induction", kernel, |kernel| {
        assert!(passes::induction(kernel));
        passes::tidy(kernel, false);
    });
}

#[test]
fn promote() {
    let kernel = kernel(|k| {
        let pair = k.memory("pair", Space::Private { len: 2 });
        let [zero, one, two] = [0, 1, 2].map(|it| k.number(it));
        k.count(two, |k, index| {
            let element = k.load(k.input, index);
            k.store(pair, index, element);
        });
        let [a, b] = [zero, one].map(|index| k.load(pair, index));
        let product = k.binary(Mul, a, b);
        k.result(product);
    });
    snapshot("promote", kernel, |kernel| {
        while passes::promote(kernel) {
            passes::tidy(kernel, false);
        }
    });
}

fn window(k: &mut Builder) {
    let (first, eight) = (k.with(Mul, k.id, 10), k.kernel.exprs.usize(8));
    k.count(eight, |k, step| {
        let index = k.binary(Add, first, step);
        k.check_bounds(index);
        let element = k.load(k.input, index);
        k.store(k.output, index, element);
    });
}

#[test]
fn settle() {
    snapshot("settle", kernel(window), |kernel| {
        passes::settle(kernel, &launch_doubts(kernel));
        passes::forward(kernel, false);
    });
}

#[test]
fn narrow() {
    snapshot("narrow", kernel(window), |kernel| {
        passes::narrow(kernel, &launch_doubts(kernel).wide)
    });
}

#[test]
fn place_and_coalesce() {
    let kernel = kernel(|k| {
        let next = k.with(Add, k.id, 1);
        let (here, there) = (k.argument(), k.load(k.input, next));
        let difference = k.binary(Sub, there, here);
        k.result(difference);
    });
    let placement = Placement {
        lanes: [4, 1, 1],
        ..Placement::GENERAL
    };
    snapshot("place_and_coalesce", kernel, |kernel| {
        passes::place(kernel, placement, &[], false);
    });
}

/// For a GPU, buffers of 4096 elements and a grid of 64.
fn placed(name: &str, kernel: Kernel, change: impl FnOnce(&mut Placement)) {
    let mut placement = Placement {
        is_cpu: false,
        has_offset: false,
        ..Placement::GENERAL
    };
    change(&mut placement);
    let inputs = [4096, 0, 0, 0, 64, 1, 1].map(Some);
    snapshot(name, kernel, |kernel| {
        passes::place(kernel, placement, &inputs, true);
    });
}

/// Sums the elements from `first` on, as many as `count` gives.
fn sum(k: &mut Builder, first: ExprId, count: ExprId, checks: bool) {
    let (sum, zero) = (k.variable("sum"), k.number(0));
    k.assign(sum, zero);
    k.count(count, |k, number| {
        let index = k.binary(Add, first, number);
        if checks {
            k.check_bounds(index);
        }
        let (old, next) = (k.read(sum), k.load(k.input, index));
        let new = k.binary(Add, old, next);
        k.assign(sum, new);
    });
    let sum = k.read(sum);
    k.result(sum);
}

#[test]
fn fuse_branches() {
    let kernel = kernel(|k| {
        let (is_inner, before) = (k.with(Gt, k.id, 0), k.with(Sub, k.id, 1));
        let copy = |index| {
            move |k: &mut Builder| {
                let loaded = k.load(k.input, index);
                k.result(loaded);
            }
        };
        k.branch(is_inner, copy(before), copy(k.id));
    });
    placed("fuse_branches", kernel, |it| it.lanes[0] = 4);
}

#[test]
fn coalesce_local_memory() {
    let kernel = kernel(|k| {
        k.kernel.grouping.synchronizes = true;
        k.kernel.grouping.size = Some([8, 1, 1]);
        let (len, times) = (1024, None);
        let tile = k.memory("tile", Space::Local(LocalSize { len, times }));
        let id = k.kernel.exprs.cast(k.id, Scalar::U32);
        let (group, own, rows) = (k.with(Div, k.id, 8), k.with(Rem, id, 8), k.number(32));
        let (group, column) = (k.kernel.exprs.cast(group, Scalar::U32), k.with(Mul, own, 4));
        let start = |k: &mut Builder, row| {
            let row = k.with(Mul, row, 32);
            k.binary(Add, row, column)
        };
        k.count(rows, |k, row| {
            let index = start(k, row);
            k.store(tile, index, group);
        });
        k.emit(StmtKind::Barrier);
        k.count(rows, |k, row| {
            let first = start(k, row);
            let second = k.with(Add, first, 1);
            let [first, second] = [first, second].map(|index| k.load(tile, index));
            let sum = k.binary(Add, first, second);
            k.result(sum);
        });
    });
    placed("coalesce_local_memory", kernel, |_| {});
}

#[test]
fn unroll_short() {
    let kernel = kernel(|k| {
        let three = k.kernel.exprs.usize(3);
        sum(k, k.id, three, false);
    });
    placed("unroll_short", kernel, |it| it.lanes[0] = 4);
}

#[test]
fn unclamp() {
    let kernel = kernel(|k| {
        let past = k.with(Add, k.id, 2);
        let end = k.binary(Min, past, k.len);
        let count = k.binary(Sub, end, k.id);
        sum(k, k.id, count, false);
    });
    placed("unclamp", kernel, |it| it.unroll = 2);
}

#[test]
fn hoist_and_unroll() {
    let kernel = kernel(|k| {
        let first = k.argument();
        let first = k.kernel.exprs.cast(first, Scalar::USIZE);
        sum(k, first, k.len, true);
    });
    placed("hoist_and_unroll", kernel, |it| it.unroll = 2);
}

#[test]
fn stage() {
    let kernel = kernel(|k| {
        let zero = k.kernel.exprs.usize(0);
        sum(k, zero, k.len, false);
    });
    placed("stage", kernel, |it| it.staging_group = Some([64, 1, 1]));
}
