//! Places, and the expressions that name them.

use super::value::{CELL, Leaf, Value, leaf_types, parts};
use super::{Flow, Lowerer};
use crate::ir::{BinaryOp, ExprId};
use crate::tree::{Expr, ExprKind, Indexer};
use crate::types::Type;

/// A stored value: the number of its first cell, and its index among the values in those cells.
#[derive(Clone, Debug)]
pub struct Place {
    pub ty: Type,
    pub cell: ExprId,
    pub index: ExprId,
    /// The length of a slice, whose index is that of its first element.
    pub len: Option<ExprId>,
}

/// What an expression stands for before it is read.
#[derive(Clone, Debug)]
pub enum Operand {
    Value(Value),
    Place(Place),
}

/// An array or a slice in storage.
pub struct Sequence {
    first: Place,
    pub len: ExprId,
    /// An array's own index and length.
    array: Option<(ExprId, usize)>,
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Place> for Operand {
    fn from(place: Place) -> Self {
        Self::Place(place)
    }
}

impl Operand {
    pub fn ty(&self) -> &Type {
        match self {
            Self::Value(value) => &value.ty,
            Self::Place(place) => &place.ty,
        }
    }
}

impl Place {
    #[inline(never)]
    pub fn reference(self) -> Value {
        let leaves = [self.cell, self.index].into_iter().chain(self.len);
        Value {
            ty: self.ty.reference(),
            leaves: leaves.map(Leaf::Same).collect(),
        }
    }
}

impl Lowerer {
    /// Evaluates `expr` without reading it. `mutable` says that the result may be written.
    pub(super) fn operand(&mut self, expr: &Expr, mutable: bool) -> Flow<Operand> {
        match &*expr.kind {
            ExprKind::Local(local) => self.local(*local),
            ExprKind::Constant(fact) => self.at(expr, |this| this.constant(*fact, mutable)),
            ExprKind::Deref(reference) => {
                let reference = self.operand(reference, false)?;
                self.at(expr, |this| this.deref(reference).map(Operand::from))
            }
            ExprKind::Field(base, name) => self.at(expr, |this| {
                let base = this.operand(base, mutable)?;
                let base = this.peel(base)?;
                let index = this.field_index(base.ty(), name)?;
                Ok(this.part(&base, index))
            }),
            ExprKind::Index(base, index, indexer) => self.at(expr, |this| {
                let base = this.operand(base, mutable)?;
                let base = this.peel(base)?;
                let base = this.stored(base, mutable);
                this.index(base, index, *indexer, mutable)
                    .map(Operand::from)
            }),
            _ => self.expr(expr).map(Operand::from),
        }
    }

    fn index(&mut self, base: Place, expr: &Expr, by: Indexer, mutable: bool) -> Flow<Place> {
        let index = self.expr(expr)?;
        let callee = match by {
            Indexer::Primitive => None,
            Indexer::Shared(fact) | Indexer::Mutable(fact) => self.callee_fact(fact)?,
        };
        let Some(callee) = callee else {
            let sequence = self.sequence(base.into(), mutable)?;
            let index = self.scalar(index)?;
            self.check_index(index, sequence.len)?;
            return Ok(self.element(&sequence, index));
        };
        if mutable && matches!(by, Indexer::Shared(_)) && !self.instance(callee)?.tree.is_builtin {
            return Err(self.refuse(
                "this needs `IndexMut`, which typecl cannot see here; write `(&mut a[i]).method()`",
            ));
        }
        let reference = self.at(expr, |this| {
            this.call(callee, vec![base.reference(), index])
        })?;
        self.deref(reference.into())
    }

    pub(super) fn field_index(&self, ty: &Type, name: &str) -> Flow<usize> {
        let Type::Struct(ty) = ty else {
            return Err(self.expected("a struct"));
        };
        let named = || ty.fields.iter().position(|field| field.name == name);
        let index = name.parse().ok().or_else(named);
        let index = index.filter(|&index| index < ty.fields.len());
        index.ok_or_else(|| self.expected("a field"))
    }

    /// A field of a struct, or a variant of an enum.
    pub(super) fn part(&mut self, whole: &Operand, index: usize) -> Operand {
        let (ty, leaves) = parts(whole.ty()).swap_remove(index);
        match whole {
            Operand::Value(value) => {
                let leaves = value.leaves[leaves].to_vec();
                Value { ty, leaves }.into()
            }
            Operand::Place(place) => {
                let cell = self.cell_after(place.cell, leaves.start);
                Place { ty, cell, ..*place }.into()
            }
        }
    }

    fn cell_after(&mut self, first: ExprId, offset: usize) -> ExprId {
        let offset = self.kernel.exprs.constant(CELL, offset as u64);
        self.binary(BinaryOp::Add, first, offset)
    }

    #[inline(never)]
    pub(super) fn deref(&mut self, reference: Operand) -> Flow<Place> {
        let reference = self.read(reference)?;
        let (ty, cell, index, len) = match (&reference.ty, &reference.leaves[..]) {
            (Type::Ref(ty), &[Leaf::Same(cell), Leaf::Same(index)]) => (ty, cell, index, None),
            (Type::Ref(ty), &[Leaf::Same(cell), Leaf::Same(index), Leaf::Same(len)]) => {
                (ty, cell, index, Some(len))
            }
            _ => return Err(self.expected("a reference")),
        };
        Ok(Place {
            ty: (**ty).clone(),
            cell,
            index,
            len,
        })
    }

    /// Follows references until there are none.
    #[inline(never)]
    pub(super) fn peel(&mut self, mut operand: Operand) -> Flow<Operand> {
        while let Type::Ref(_) = operand.ty() {
            operand = self.deref(operand)?.into();
        }
        Ok(operand)
    }

    #[inline(never)]
    pub(super) fn read(&mut self, operand: Operand) -> Flow<Value> {
        let place = match operand {
            Operand::Value(value) => return Ok(value),
            Operand::Place(Place { len: Some(_), .. }) => return Err(self.refuse_slice_as_array()),
            Operand::Place(place) => place,
        };
        let leaves = leaf_types(&place.ty).into_iter().enumerate();
        let leaves = leaves.map(|(offset, ty)| {
            let cell = self.cell_after(place.cell, offset);
            self.read_leaf(ty, cell, place.index)
        });
        Ok(Value {
            leaves: leaves.collect(),
            ty: place.ty,
        })
    }

    #[inline(never)]
    pub(super) fn write(&mut self, place: &Place, value: Value) -> Flow<()> {
        let value = self.coerce(value, &place.ty)?;
        let leaves = leaf_types(&place.ty).into_iter().zip(&value.leaves);
        for (offset, (ty, leaf)) in leaves.enumerate() {
            let cell = self.cell_after(place.cell, offset);
            self.write_leaf(ty, cell, place.index, leaf);
        }
        Ok(())
    }

    /// `operand` itself if it is a place, and else a temporary that holds it.
    #[inline(never)]
    pub(super) fn stored(&mut self, operand: Operand, mutable: bool) -> Place {
        match operand {
            Operand::Place(place) => place,
            Operand::Value(value) => self.spill("temporary", &value, mutable),
        }
    }

    /// A new place with undefined contents.
    pub(super) fn allocate(&mut self, name: &str, ty: Type) -> Place {
        let first = self.cells.list.len();
        for (leaf, name) in leaf_types(&ty).into_iter().zip(leaf_names(name, &ty)) {
            self.private_cell(&name, leaf);
        }
        self.whole(ty, first)
    }

    /// A place that holds `value`.
    #[inline(never)]
    pub(super) fn spill(&mut self, name: &str, value: &Value, mutable: bool) -> Place {
        let first = self.cells.list.len();
        let mut unwritten = Vec::new();
        let leaves = leaf_types(&value.ty).into_iter().zip(&value.leaves);
        for ((ty, leaf), name) in leaves.zip(leaf_names(name, &value.ty)) {
            match self.existing_storage(ty, leaf).filter(|_| !mutable) {
                Some(storage) => drop(self.add_cell(&name, ty.scalar, storage)),
                None => unwritten.push((ty, self.private_cell(&name, ty), leaf)),
            }
        }
        let place = self.whole(value.ty.clone(), first);
        for (ty, cell, leaf) in unwritten {
            let cell = self.cell_number(cell);
            self.write_leaf(ty, cell, place.index, leaf);
        }
        place
    }

    /// All that the cells from `first` on hold.
    pub(super) fn whole(&mut self, ty: Type, first: usize) -> Place {
        Place {
            ty,
            cell: self.cell_number(first),
            index: self.kernel.exprs.usize(0),
            len: None,
        }
    }

    /// The array or slice that `operand` is or points to.
    #[inline(never)]
    pub(super) fn sequence(&mut self, operand: Operand, mutable: bool) -> Flow<Sequence> {
        let operand = self.peel(operand)?;
        let place = self.stored(operand, mutable);
        let place = self.slice_behind(&place).unwrap_or(place);
        let (element, index, len, array) = match (&place.ty, place.len) {
            (Type::Slice(element), Some(len)) => (element, place.index, len, None),
            (&Type::Array(ref element, len), _) => {
                let (first, array) = (self.scale(place.index, len), (place.index, len));
                (element, first, self.kernel.exprs.usize(len), Some(array))
            }
            _ => return Err(self.expected("an array or a slice")),
        };
        let first = Place {
            ty: (**element).clone(),
            cell: place.cell,
            index,
            len: None,
        };
        Ok(Sequence { first, len, array })
    }

    /// `index` must be in bounds.
    #[inline(never)]
    pub(super) fn element(&mut self, sequence: &Sequence, index: ExprId) -> Place {
        let index = match sequence.array {
            Some((outer, len)) => self.inner_index(outer, len, index),
            None => self.binary(BinaryOp::Add, sequence.first.index, index),
        };
        Place {
            index,
            ..sequence.first.clone()
        }
    }

    /// `start..start + len` must be in bounds.
    pub(super) fn subslice(&mut self, sequence: &Sequence, start: ExprId, len: ExprId) -> Place {
        Place {
            ty: sequence.first.ty.clone().slice(),
            cell: sequence.first.cell,
            index: self.binary(BinaryOp::Add, sequence.first.index, start),
            len: Some(len),
        }
    }
}

/// A name for each leaf of a value called `name`.
pub fn leaf_names(name: &str, ty: &Type) -> Vec<String> {
    let suffixed = |suffix: &str| format!("{name}_{suffix}");
    match ty {
        Type::Scalar(_) => vec![name.into()],
        Type::Array(element, _) | Type::Slice(element) => leaf_names(name, element),
        Type::Ref(_) => {
            let names = ["cell", "start", "len"].into_iter().map(suffixed);
            names.take(leaf_types(ty).len()).collect()
        }
        Type::Struct(ty) => {
            let fields = ty.fields.iter().enumerate();
            let fields = fields.flat_map(|(index, field)| match field.name {
                _ if ty.fields.len() == 1 => leaf_names(name, &field.ty),
                "" => leaf_names(&suffixed(&index.to_string()), &field.ty),
                own => leaf_names(&suffixed(own), &field.ty),
            });
            fields.collect()
        }
        Type::Enum(ty) => {
            let variants = ty.variants.iter();
            let variants = variants.flat_map(|it| leaf_names(&suffixed(it.name), &it.fields));
            [suffixed("tag")].into_iter().chain(variants).collect()
        }
    }
}
