//! Wide accesses to local memory and shared addresses, in groups of one work item.

use super::generate::Random;
use super::interpret;
use crate::Scalar::{self, *};
use crate::ir::BinaryOp::*;
use crate::ir::{
    Block, Expr, ExprId, Handle, Input, Kernel, LocalSize, Memory, Position, Space, Stmt, StmtKind,
    walk,
};
use crate::passes::{Placement, place};

const LEN: usize = 64;
const ITEMS: usize = 6;
const TRIPS: usize = 4;

fn stmt(kind: StmtKind) -> Stmt {
    kind.at(Position::default())
}

fn store(memory: Handle<Memory>, index: ExprId, expr: ExprId) -> Stmt {
    stmt(StmtKind::Store {
        memory,
        index,
        expr,
    })
}

fn count(
    kernel: &mut Kernel,
    ty: Scalar,
    end: usize,
    body: impl FnOnce(&mut Kernel, ExprId) -> Block,
) -> Stmt {
    let (label, (counter, number)) = (kernel.fresh_label("count"), kernel.fresh_value(ty));
    let [start, end] = [0, end].map(|it| kernel.exprs.integer(ty, it as i128));
    let body = body(kernel, number);
    stmt(StmtKind::For {
        label,
        counter,
        start,
        end,
        body,
    })
}

/// Each trip reads a few neighbours from an index that may wrap, and then changes one.
fn kernel(random: &mut Random) -> Kernel {
    let mut kernel = Kernel {
        dimensions: 1,
        ..Kernel::default()
    };
    (kernel.grouping.synchronizes, kernel.grouping.size) = (true, Some([1; 3]));
    let (ty, index_ty) = (
        random.pick(&[U8, I16, U32, U64, Bool]),
        random.pick(&[U32, U32, U64]),
    );
    let len = kernel.inputs.add(Input {
        name: "len".into(),
        ty: Scalar::USIZE,
    });
    let buffer = Space::Global {
        slot: 0,
        writable: true,
        extents: vec![len],
        element_bytes: 8,
    };
    let local = Space::Local(LocalSize {
        len: LEN,
        times: None,
    });
    let [out, tile] = [(U64, buffer), (ty, local)].map(|(ty, space)| {
        kernel.memories.add(Memory {
            name: "m".into(),
            ty,
            space,
        })
    });
    let id = kernel.exprs.add(Expr::Id(0), Scalar::USIZE);

    let fill = count(&mut kernel, index_ty, LEN, |Kernel { exprs, .. }, index| {
        let remainder = exprs.with(Rem, index, 3);
        let expr = if ty == Bool {
            exprs.with(Eq, remainder, 0)
        } else {
            exprs.cast(index, ty)
        };
        vec![store(tile, index, expr)]
    });
    let trips = count(&mut kernel, index_ty, TRIPS, |kernel, trip| {
        let exprs = &mut kernel.exprs;
        let terms = [exprs.cast(id, index_ty), trip, exprs.with(Div, trip, 2)];
        let start = exprs.integer(index_ty, random.pick(&[-8, 0, 0, 1, 16, 40]));
        let first = terms.into_iter().fold(start, |sum, term| {
            let term = exprs.with(Mul, term, random.pick(&[0, 1, 4, 4, 8, 16]));
            exprs.binary(random.pick(&[Add, Add, Sub]), sum, term)
        });
        let (condition, mut hash) = (
            exprs.with(Lt, first, LEN as i128 - 8),
            exprs.constant(U64, 0),
        );
        let (mut yes, mut loaded) = (Block::new(), Vec::new());
        for offset in (0..8).filter(|&it| it == 3 || random.below(4) > 0) {
            let ((value, element), memory) = (kernel.fresh_value(ty), tile);
            let exprs = &mut kernel.exprs;
            let (index, wide) = (exprs.plus(first, offset), exprs.cast(element, U64));
            yes.push(stmt(StmtKind::Load {
                value,
                memory,
                index,
            }));
            let shifted = exprs.with(Mul, hash, 67);
            hash = exprs.binary(Add, shifted, wide);
            loaded.push((index, element));
        }
        yes.push(store(tile, random.pick(&loaded).0, random.pick(&loaded).1));
        let exprs = &mut kernel.exprs;
        let (row, column) = (
            exprs.with(Mul, id, TRIPS as i128),
            exprs.cast(trip, Scalar::USIZE),
        );
        yes.push(store(out, exprs.binary(Add, row, column), hash));
        let no = Block::new();
        vec![stmt(StmtKind::If { condition, yes, no })]
    });
    kernel.body = vec![fill, trips];
    kernel
}

#[test]
fn a_gpu_finds_in_local_memory_what_the_lowered_kernel_does() {
    let inputs = [ITEMS * TRIPS, 0, 0, 0, ITEMS, 1, 1].map(|it| it as u64);
    let output = |kernel: &Kernel| {
        let mut buffers = [vec![0; 8 * ITEMS * TRIPS]];
        for id in 0..ITEMS {
            assert_eq!(
                interpret::run(kernel, &inputs, [id, 0, 0], &mut buffers),
                None
            );
        }
        buffers
    };
    let placement = Placement {
        is_cpu: false,
        has_offset: false,
        ..Placement::GENERAL
    };
    let mut runs = 0;
    for seed in 0..500 {
        let mut kernel = kernel(&mut Random(seed));
        let expected = output(&kernel);
        place(&mut kernel, placement, &inputs.map(Some), true);
        assert!(output(&kernel) == expected, "with seed {seed}");
        walk(&kernel.body, &mut |it| {
            runs += usize::from(matches!(it.kind, StmtKind::LoadRun { .. }))
        });
    }
    assert!(runs > 100, "{runs}");
}
