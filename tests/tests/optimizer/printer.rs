//! C for kernels and devices at the edge of what is possible.

use typecl_codegen::Scalar;
use typecl_codegen::compile::{Launch, Parameter, Program, Target, Unsupported, Variant};
use typecl_codegen::ir::BinaryOp::*;
use typecl_codegen::ir::{Expr, Kernel, Position, Space, StmtKind, UnaryOp};

use crate::build::{Builder, kernel};
use crate::compile;

fn variant(kernel: Kernel, target: &Target) -> Result<Variant, Unsupported> {
    let launch = Launch {
        inputs: &[8],
        offset: [0; 3],
        extents: [8, 1, 1],
        group: None,
        starts: 0,
    };
    let program = Program::new(kernel);
    program.variant(target, program.plan(target, &launch).variant)
}

fn compiled(kernel: Kernel) -> Variant {
    let variant = variant(kernel, &Target::GENERIC).unwrap();
    compile(&variant.source, &variant.options);
    variant
}

fn on_large_stack(test: fn()) {
    let thread = std::thread::Builder::new()
        .stack_size(256 << 20)
        .spawn(test);
    thread.unwrap().join().unwrap();
}

#[test]
fn any_name_and_any_path_stay_text() {
    let names = "kernel local half M_PI min uint float4 float4x4 get_global_id NAN size_t __global \
        as_float typecl_faults rust_div_uint x x x_2 r#type größe 数 9 _ a;b */ linux cl_khr_fp64 popcount";
    let mut kernel = kernel(|k| {
        k.position = Position {
            file: "C:\\a \"b\"??/\n#error größe\\",
            line: 7,
            column: 1,
        };
        let mut expr = k.argument();
        for name in names.split(' ').chain([""]) {
            let count = k
                .kernel
                .exprs
                .add(Expr::Call("popcount", [expr].into()), Scalar::U32);
            let quotient = k.binary(Div, expr, count);
            expr = k.with(Min, quotient, 1000);
            k.emit(StmtKind::Name {
                expr,
                name: name.into(),
            });
        }
        k.result(expr);
    });
    kernel.name = "enqueue".into();
    let source = compiled(kernel).source;
    assert!(source.is_ascii());
    assert!(source.contains(r#"#line 7 "C:\\a \"b\"\?\?/\012#error gr\303\266\303\237e\\""#));
}

#[test]
fn shared_expressions_are_printed_once() {
    on_large_stack(|| {
        let kernel = kernel(|k| {
            let mut expr = k.argument();
            for _ in 0..1000 {
                let shifted = k.with(Shr, expr, 3);
                expr = k.binary(Add, expr, shifted);
            }
            for _ in 0..1000 {
                expr = k.with(Xor, expr, 5);
            }
            k.result(expr);
        });
        assert!(compiled(kernel).source.len() < 100_000);
    });
}

#[test]
fn branches_may_nest_deeper_than_c_allows() {
    fn nest(k: &mut Builder, depth: usize) {
        let index = k.kernel.exprs.usize(depth);
        let element = k.load(k.input, index);
        let goes_on = k.with(Ne, element, 0);
        k.result(element);
        if depth > 0 {
            k.branch(goes_on, |k| nest(k, depth - 1), |_| {});
        }
    }
    on_large_stack(|| {
        let source = compiled(kernel(|k| nest(k, 300))).source;
        assert_eq!(source.matches("output[").count(), 301);
    });
}

#[test]
fn an_index_from_a_writable_buffer_is_loaded_once() {
    let gather = |is_writable: bool| {
        let kernel = kernel(|k| {
            let index = k.load(if is_writable { k.output } else { k.input }, k.id);
            let index = k.kernel.exprs.cast(index, Scalar::USIZE);
            k.check_bounds(index);
            let element = k.load(k.output, index);
            k.result(element);
        });
        compiled(kernel).source.matches("volatile").count()
    };
    assert_eq!([gather(true), gather(false)], [1, 0]);
}

#[test]
fn a_table_over_the_constant_memory_becomes_a_buffer() {
    let tables = |len: u64| {
        let kernel = kernel(|k| {
            let table = k.memory(
                "squares",
                Space::Constant {
                    bits: (0..len).map(|it| it * it).collect(),
                },
            );
            let element = k.load(table, k.id);
            k.result(element);
        });
        let parameters = compiled(kernel).parameters.into_iter();
        let tables = parameters.filter_map(|it| match it {
            Parameter::Table(bytes) => Some(bytes.to_vec()),
            _ => None,
        });
        tables.collect::<Vec<_>>()
    };
    assert!(tables(100).is_empty());
    let squares: Vec<_> = (0..20_000u32)
        .flat_map(|it| (it * it).to_ne_bytes())
        .collect();
    assert!(tables(20_000) == [squares]);
}

#[test]
fn a_device_that_cannot_round_as_rust_does_gets_software_or_an_error() {
    let reciprocal = |ty: Scalar, fast_math: bool| {
        let kernel = kernel(|k| {
            let (one, argument) = (k.number(1), k.argument());
            let [one, argument] = [one, argument].map(|it| k.kernel.exprs.cast(it, ty));
            let quotient = k.binary(Div, one, argument);
            let bits = k
                .kernel
                .exprs
                .add(Expr::Unary(UnaryOp::Bitcast, quotient), ty.unsigned());
            let bits = k.kernel.exprs.cast(bits, Scalar::U32);
            k.result(bits);
        });
        Kernel {
            fast_math,
            ..kernel
        }
    };
    let inexact = Target {
        has_exact_divide_sqrt: false,
        ..Target::GENERIC
    };
    let flushing = Target {
        has_subnormals: false,
        ..Target::GENERIC
    };
    let poor = Target {
        has_f64: false,
        ..inexact.clone()
    };
    let strict = |ty, target| variant(reciprocal(ty, false), target);

    assert!(
        !strict(Scalar::F32, &Target::GENERIC)
            .unwrap()
            .source
            .contains("double")
    );
    assert!(
        strict(Scalar::F32, &inexact)
            .unwrap()
            .source
            .contains("(double)")
    );
    assert_eq!(
        strict(Scalar::F32, &poor).err(),
        Some(Unsupported::DivideSqrt)
    );
    assert_eq!(
        strict(Scalar::F32, &flushing).err(),
        Some(Unsupported::Subnormals)
    );
    assert_eq!(strict(Scalar::F64, &poor).err(), Some(Unsupported::F64));
    for target in [&poor, &flushing] {
        assert!(variant(reciprocal(Scalar::F32, true), target).is_ok());
    }
}
