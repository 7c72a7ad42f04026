//! The entry point: a kernel's parameters become inputs and memories.

use std::rc::Rc;

use super::cell::Storage;
use super::flow::reached;
use super::place::{Place, leaf_names};
use super::value::{Leaf, Value, leaf_types};
use super::{Callee, Fact, Flow, Lowerer, Options, Stop, group};
use crate::ir::{self, Expr, ExprId, Handle, Input, Memory, Space};
use crate::layout::Layout;
use crate::tree::Pattern;
use crate::types::{Kind, Type};
use crate::{Error, Scalar};

/// The IR of the kernel function `callee`.
///
/// # Errors
///
/// If it does something that rustc could not see and a device cannot do.
pub fn lower(callee: Callee, options: Options) -> Result<ir::Kernel, Error> {
    let mut lowerer = Lowerer {
        options,
        ..Lowerer::default()
    };
    lowerer.kernel.fast_math = options.fast_math;
    lowerer.kernel.grouping.size = options.group;
    let lowered = reached(lowerer.kernel_body(callee)).and_then(|_| {
        lowerer.resolve_deferred_accesses();
        lowerer.check_views()
    });
    if let Err(Stop::Error(error)) = lowered {
        return Err(error);
    }
    let (block, mut body) = (std::mem::take(&mut lowerer.block), Vec::new());
    lowerer.fill_holes(block, &mut body);
    let mut kernel = ir::Kernel {
        body,
        ..lowerer.kernel
    };
    group::finish(&mut kernel, &lowerer.groups)?;
    Ok(kernel)
}

/// Whether a buffer's elements are atomics, which are written through `&`.
fn holds_atomics(ty: &Type) -> bool {
    match ty {
        Type::Struct(array) if array.kind == Kind::Array => holds_atomics(&array.fields[0].ty),
        Type::Ref(inner) | Type::Slice(inner) => holds_atomics(inner),
        _ => ty.kind() == Some(Kind::Atomic),
    }
}

impl Lowerer {
    fn kernel_body(&mut self, callee: Callee) -> Flow<Value> {
        let instance = self.instance(callee)?;
        let function = &instance.tree;
        self.kernel.name = function.name.clone();
        self.position = instance.position(&function.body.expr);
        let (mut arguments, mut buffers) = (Vec::new(), 0);
        for parameter in &function.body.parameters {
            let Some(Fact::Type(ty)) = parameter.ty.map(|fact| instance.fact(fact)) else {
                return Err(self.expected("the type of a parameter"));
            };
            let name = match parameter.pattern {
                Pattern::Bind(local, ..) => &function.locals[local as usize].name,
                _ => "argument",
            };
            arguments.push(match ty {
                _ if arguments.is_empty() => self.id(ty)?,
                Type::Ref(target) if self.options.locals.contains(&arguments.len()) => {
                    self.local_parameter(name, target)
                }
                Type::Ref(target) => {
                    buffers += 1;
                    self.buffer(
                        name,
                        target,
                        buffers - 1,
                        parameter.is_writable || holds_atomics(target),
                    )?
                }
                _ => self.unflatten(ty, &mut |this, scalar| this.input(name, scalar).1)?,
            });
        }
        self.clear_local_memory();
        self.call(callee, arguments)
    }

    fn id(&mut self, ty: &Type) -> Flow<Value> {
        self.unflatten(ty, &mut |this, scalar| {
            this.kernel.dimensions += 1;
            (this.kernel.exprs).add(Expr::Id(this.kernel.dimensions - 1), scalar)
        })
    }

    pub(super) fn input(&mut self, name: &str, ty: Scalar) -> (Handle<Input>, ExprId) {
        let name = name.into();
        let input = self.kernel.inputs.add(Input { name, ty });
        (input, self.kernel.exprs.add(Expr::Input(input), ty))
    }

    /// The reference for `&[T]`, `&Array<T, D>`, an image or one atomic.
    fn buffer(&mut self, name: &str, target: &Type, slot: usize, writable: bool) -> Flow<Value> {
        if let Some(Kind::Image(..)) = target.kind() {
            return self.image_parameter(name, target, slot, writable);
        }
        if target.kind() == Some(Kind::Atomic) {
            let all = self.buffer(name, &target.clone().slice(), slot, writable)?;
            let (all, first) = (
                self.sequence(all.into(), false)?,
                self.kernel.exprs.usize(0),
            );
            self.check_index(first, all.len)?;
            return Ok(self.element(&all, first).reference());
        }
        let (slice, axes) = match target {
            Type::Struct(array) if array.kind == Kind::Array => {
                match [&array.fields[0].ty, &array.fields[1].ty] {
                    [Type::Ref(slice), Type::Array(_, axes)] => {
                        (&**slice, &["width", "height", "depth"][..*axes])
                    }
                    _ => return Err(self.expected("the fields of `Array`")),
                }
            }
            _ => (target, &["len"][..]),
        };
        let Type::Slice(element) = slice else {
            return Err(self.expected("a slice or an `Array`"));
        };
        let extents = axes.iter();
        let extents = extents.map(|axis| self.input(&format!("{name}_{axis}"), Scalar::USIZE));
        let (extents, shape): (Vec<_>, Vec<_>) = extents.unzip();

        let (layout, leaves) = (Layout::of(element), leaf_types(element));
        let columns = layout.columns();
        let memory = self.kernel.memories.add(Memory {
            name: name.into(),
            ty: columns.first().map_or(Scalar::U8, |column| column.scalar),
            space: Space::Global {
                slot,
                writable,
                extents,
                element_bytes: layout.bytes,
            },
        });
        let first = self.cells.list.len();
        let columns = columns.into_iter().zip(leaf_names(name, element));
        for (leaf, (column, name)) in leaves.into_iter().zip(columns) {
            self.add_cell(&name, leaf.scalar, Storage::Buffer(memory, Rc::new(column)));
        }
        let len = (shape.iter().copied()).reduce(|a, b| self.binary(ir::BinaryOp::Mul, a, b));
        let elements = Place {
            len,
            ..self.whole(slice.clone(), first)
        };
        let mut value = elements.reference();
        if target.kind() == Some(Kind::Array) {
            value.ty = target.clone();
            value.leaves.push(Self::items(shape));
            value = self.spill_fixed(name, &value).reference();
        }
        Ok(value)
    }

    /// A read-only place for a value that is in scope everywhere.
    pub(super) fn spill_fixed(&mut self, name: &str, value: &Value) -> Place {
        let first = self.cells.list.len();
        for (ty, leaf) in leaf_types(&value.ty).into_iter().zip(&value.leaves) {
            let items = match leaf {
                Leaf::Same(item) => vec![*item],
                Leaf::Items(items) => items.clone(),
                Leaf::Stored { .. } => Vec::new(),
            };
            self.add_cell(name, ty.scalar, Storage::Table(items.into()));
        }
        self.whole(value.ty.clone(), first)
    }
}
