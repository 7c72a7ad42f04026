//! Work groups: their geometry, local memory, barriers, shuffles and atomics.

mod clear;
mod filled;
mod survive;
mod uniform;

use std::collections::{HashMap, HashSet};

use super::cell::Storage;
use super::place::{Place, leaf_names};
use super::points_to::Access;
use super::value::{Value, leaf_types};
use super::{Flow, Lowerer};
use crate::ir::{
    self, AtomicOp, BinaryOp, Expr, ExprId, Geometry, Handle, Input, LocalSize, Memory, Space,
    StmtKind, UnaryOp,
};
use crate::types::Type;
use crate::{Error, Scalar};

const ATOMICS: &[(&str, AtomicOp)] = &[
    ("atomic_add", AtomicOp::Add),
    ("atomic_and", AtomicOp::And),
    ("atomic_or", AtomicOp::Or),
    ("atomic_xor", AtomicOp::Xor),
    ("atomic_min", AtomicOp::Min),
    ("atomic_max", AtomicOp::Max),
    ("atomic_swap", AtomicOp::Swap),
    ("atomic_compare_exchange", AtomicOp::CompareExchange),
];

#[derive(Default)]
pub struct Groups {
    inputs: HashMap<Geometry, Handle<Input>>,
    /// Expressions of the id that are the same for all items of a group.
    uniform: HashSet<ExprId>,
    /// The local memory that collectives share. Each writes it between two barriers, and then only
    /// reads it.
    scratch: Vec<(Type, Geometry, Place)>,
    scratch_memories: HashSet<Handle<Memory>>,
    /// Where shuffles go through on devices without an instruction for them.
    lanes: Option<Handle<Memory>>,
    clearings: Vec<clear::Clearing>,
}

/// Makes a lowered kernel's barriers safe, or refuses them.
pub fn finish(kernel: &mut ir::Kernel, groups: &Groups) -> Result<(), Error> {
    if kernel.grouping.synchronizes {
        clear::clear_first(kernel, &groups.clearings);
        let is_uniform = uniform::analyse(kernel, &groups.uniform, &groups.scratch_memories)?;
        survive::reach_barriers_after_panics(kernel, &is_uniform);
    }
    Ok(())
}

impl Lowerer {
    /// The intrinsics whose names start with `group_` or `atomic_`.
    pub(super) fn group_intrinsic(
        &mut self,
        name: &str,
        arguments: Vec<Value>,
        ty: Option<Type>,
    ) -> Flow<Value> {
        if let Some(&(_, op)) = ATOMICS.iter().find(|row| row.0 == name) {
            return self.atomic(op, arguments, ty);
        }
        let scalar = match (name, ty) {
            ("group_local_id", _) => return Ok(self.each_axis(Self::local_id)),
            ("group_id", _) => return Ok(self.each_axis(Self::group_id)),
            ("group_size", _) => {
                return Ok(self.each_axis(|this, axis| this.geometry(Geometry::Group(axis))));
            }
            ("group_grid", _) => {
                return Ok(self.each_axis(|this, axis| this.geometry(Geometry::Extent(axis))));
            }
            ("group_len", _) => self.geometry(Geometry::Items),
            ("group_index", _) => self.local_index(),
            ("group_scratch", Some(ty)) => return self.scratch(ty, Geometry::Items),
            ("group_sub_group_scratch", Some(ty)) => return self.scratch(ty, Geometry::SubGroups),
            ("group_shuffle", _) => return self.shuffle(arguments),
            ("group_barrier", _) => return Ok(self.barrier()),
            ("atomic_fence", _) => {
                self.emit(StmtKind::Fence);
                return Ok(Value::unit());
            }
            _ => return Err(self.expected("a known intrinsic")),
        };
        Ok(self.scalar_value(scalar))
    }

    /// A `[usize; N]`.
    fn each_axis(&mut self, mut on_axis: impl FnMut(&mut Self, usize) -> ExprId) -> Value {
        let axes = self.kernel.dimensions;
        let items = (0..axes).map(|axis| on_axis(self, axis)).collect();
        Value {
            ty: Type::USIZE.array(axes),
            leaves: vec![Self::items(items)],
        }
    }

    /// A constant if the kernel's own group size decides it, and else an input.
    fn geometry_input(&mut self, which: Geometry) -> Result<usize, Handle<Input>> {
        let grouping = &mut self.kernel.grouping;
        let is_of_group = !matches!(which, Geometry::Offset(_) | Geometry::Extent(_));
        grouping.is_observed |= is_of_group;
        if let Some(size) = grouping.size.filter(|_| is_of_group) {
            return Ok(which.of([0; 3], [0; 3], size));
        }
        Err(*self.groups.inputs.entry(which).or_insert_with(|| {
            grouping.geometry.push(which);
            let (name, ty) = (format!("{which:?}").to_lowercase(), Scalar::USIZE);
            self.kernel.inputs.add(Input { name, ty })
        }))
    }

    fn geometry(&mut self, which: Geometry) -> ExprId {
        match self.geometry_input(which) {
            Ok(known) => self.kernel.exprs.usize(known),
            Err(input) => self.kernel.exprs.add(Expr::Input(input), Scalar::USIZE),
        }
    }

    fn local_id(&mut self, axis: usize) -> ExprId {
        let size = self.geometry(Geometry::Group(axis));
        let exprs = &mut self.kernel.exprs;
        if exprs.bits(size) == Some(1) {
            return exprs.usize(0);
        }
        let size = exprs.cast(size, Scalar::U32);
        let id = exprs.add(Expr::Unary(UnaryOp::LocalId(axis as u8), size), Scalar::U32);
        exprs.cast(id, Scalar::USIZE)
    }

    /// A long grid runs as several commands, so OpenCL's own group id will not do.
    fn group_id(&mut self, axis: usize) -> ExprId {
        let (offset, size) = (
            self.geometry(Geometry::Offset(axis)),
            self.geometry(Geometry::Group(axis)),
        );
        let id = self.kernel.exprs.add(Expr::Id(axis), Scalar::USIZE);
        let from_start = self.binary(BinaryOp::Sub, id, offset);
        let group = self.binary(BinaryOp::Div, from_start, size);
        self.groups.uniform.insert(group);
        group
    }

    fn local_index(&mut self) -> ExprId {
        let mut index = self.kernel.exprs.usize(0);
        for axis in (0..self.kernel.dimensions).rev() {
            let (size, id) = (self.geometry(Geometry::Group(axis)), self.local_id(axis));
            let start = self.binary(BinaryOp::Mul, index, size);
            index = self.binary(BinaryOp::Add, start, id);
        }
        index
    }

    fn barrier(&mut self) -> Value {
        self.synchronize();
        self.emit(StmtKind::Barrier);
        Value::unit()
    }

    fn synchronize(&mut self) {
        self.kernel.grouping.synchronizes = true;
        self.kernel.grouping.is_observed = true;
    }

    fn local_memory(&mut self, name: &str, ty: Scalar, size: LocalSize) -> Handle<Memory> {
        let (name, space) = (name.into(), Space::Local(size));
        self.kernel.memories.add(Memory { name, ty, space })
    }

    /// Local memory for one `ty` or, if that is a slice, for as many elements as `len` says.
    fn local_place(
        &mut self,
        name: &str,
        ty: &Type,
        len: Result<usize, Handle<Input>>,
    ) -> (Place, Vec<Handle<Memory>>) {
        let (first, mut memories) = (self.cells.list.len(), Vec::new());
        for (leaf, name) in leaf_types(ty).into_iter().zip(leaf_names(name, ty)) {
            let size = LocalSize {
                len: leaf.count.saturating_mul(len.unwrap_or(1)),
                times: len.err(),
            };
            let memory = self.local_memory(&name, leaf.scalar, size);
            self.add_cell(&name, leaf.scalar, Storage::Array(memory));
            memories.push(memory);
        }
        let len = matches!(ty, Type::Slice(_)).then(|| {
            self.size_expr(LocalSize {
                len: len.unwrap_or(1),
                times: len.err(),
            })
        });
        (
            Place {
                len,
                ..self.whole(ty.clone(), first)
            },
            memories,
        )
    }

    fn size_expr(&mut self, size: LocalSize) -> ExprId {
        match size.times {
            None => self.kernel.exprs.usize(size.len),
            Some(input) => {
                let times = self.kernel.exprs.add(Expr::Input(input), Scalar::USIZE);
                self.scale(times, size.len)
            }
        }
    }

    /// The reference for a `#[local]` parameter. That of a slice takes its length as an input.
    pub(super) fn local_parameter(&mut self, name: &str, target: &Type) -> Value {
        let len = match target {
            Type::Slice(_) => Err(self.input(&format!("{name}_len"), Scalar::USIZE).0),
            _ => Ok(1),
        };
        self.local_place(name, target, len).0.reference()
    }

    /// A `ty`, which is a `&mut [T]`, with an element for each work item or each sub-group.
    fn scratch(&mut self, ty: Type, count: Geometry) -> Flow<Value> {
        let Type::Ref(slice) = &ty else {
            return Err(self.expected("a reference"));
        };
        if let Some((.., place)) = self
            .groups
            .scratch
            .iter()
            .find(|it| (&it.0, it.1) == (&ty, count))
        {
            return Ok(place.clone().reference());
        }
        let len = self.geometry_input(count);
        let (place, memories) = self.local_place("shared", slice, len);
        self.groups.scratch_memories.extend(memories);
        self.groups.scratch.push((ty, count, place.clone()));
        Ok(place.reference())
    }

    /// The value that another lane of the sub-group passes, given that lane and the mask of all.
    fn shuffle(&mut self, mut arguments: Vec<Value>) -> Flow<Value> {
        let [lane, members] = self.scalars(arguments.split_off(1))?;
        let value = arguments.remove(0);
        let mut scalars = Vec::new();
        self.flatten(&value, &mut scalars)?;
        let mut moved = Vec::from_iter(
            scalars
                .into_iter()
                .map(|it| self.shuffle_scalar(it, [lane, members])),
        )
        .into_iter();
        self.unflatten(&value.ty, &mut |this, ty| {
            moved
                .next()
                .unwrap_or_else(|| this.kernel.exprs.constant(ty, 0))
        })
    }

    /// Scalars travel as 32-bit words.
    fn shuffle_scalar(&mut self, scalar: ExprId, [lane, members]: [ExprId; 2]) -> ExprId {
        self.synchronize();
        let memory = self.groups.lanes.unwrap_or_else(|| {
            let len = self.geometry_input(Geometry::Items);
            self.local_memory(
                "lanes",
                Scalar::U32,
                LocalSize {
                    len: len.unwrap_or(1),
                    times: len.err(),
                },
            )
        });
        self.groups.lanes = Some(memory);
        let ty = self.kernel.exprs.ty(scalar);
        let whole = Scalar::integer(ty.bits().max(32), false);
        let bits = self.reinterpret(scalar, whole);
        let mut result = self.kernel.exprs.constant(whole, 0);
        for shift in (0..whole.bits().into()).step_by(32) {
            let shift = self.kernel.exprs.constant(whole, shift);
            let word = self.binary(BinaryOp::Shr, bits, shift);
            let (word, (value, moved)) = (
                self.kernel.exprs.cast(word, Scalar::U32),
                self.new_value(Scalar::U32),
            );
            self.emit(StmtKind::Shuffle {
                value,
                memory,
                operands: vec![word, lane, members],
            });
            let moved = self.kernel.exprs.cast(moved, whole);
            let moved = self.binary(BinaryOp::Shl, moved, shift);
            result = self.binary(BinaryOp::Or, result, moved);
        }
        self.reinterpret(result, ty)
    }

    /// Between any scalar and an unsigned integer that is at least as wide.
    fn reinterpret(&mut self, scalar: ExprId, ty: Scalar) -> ExprId {
        let exprs = &mut self.kernel.exprs;
        if ty.is_float() || exprs.ty(scalar).is_float() {
            exprs.add(Expr::Unary(UnaryOp::Bitcast, scalar), ty)
        } else if ty == Scalar::Bool {
            let is_zero = self.equals(scalar, 0);
            self.negate(is_zero)
        } else {
            exprs.cast(scalar, ty)
        }
    }

    /// The first argument points to the atomic. The operation has the type `ty`.
    fn atomic(&mut self, op: AtomicOp, mut arguments: Vec<Value>, ty: Option<Type>) -> Flow<Value> {
        let Some(Type::Scalar(ty)) = ty else {
            return Err(self.expected("a number"));
        };
        let operands = arguments.split_off(1).into_iter().map(|it| self.scalar(it));
        let operands = operands.collect::<Flow<Vec<_>>>()?;
        let place = self.deref(arguments.remove(0).into())?;
        let variable = self.variable("previous", ty);
        self.defer(
            place.cell,
            place.index,
            Access::Atomic(variable, op, operands),
        );
        let previous = self.read_variable(variable);
        Ok(self.scalar_value(previous))
    }
}
