//! Buffers, private arrays and constant tables.

use super::Printer;
use super::helper::Helper;
use super::literal::{constant, has_literal, stored, type_name};
use crate::Scalar;
use crate::compile::{Parameter, ScalarParameter, Vendor};
use crate::ir::{ExprId, Handle, LocalSize, Memory, Space, StmtKind};

/// How the source declares a memory.
#[derive(Clone)]
pub struct Declared {
    pub name: String,
    element: Scalar,
    qualifiers: &'static str,
}

impl Printer<'_> {
    pub(super) fn declare_memory(&mut self, handle: Handle<Memory>) {
        let memory = &self.kernel.memories[handle];
        let name = match memory.space {
            // At file scope, where a plain name could be that of a built-in.
            Space::Constant { .. } => self.namer.name(&format!("{}_table", memory.name)),
            _ => self.namer.name(&memory.name),
        };
        let mut element = stored(memory.ty);
        let qualifiers = match memory.space {
            Space::Global { slot, writable, .. } => {
                let qualifiers = if writable {
                    "__global"
                } else {
                    "__global const"
                };
                self.pointer_parameter(Parameter::Buffer(slot), qualifiers, element, &name);
                if self.kernel.takes_starts {
                    let start = self.namer.name(&format!("{name}_start"));
                    self.line(format_args!("{name} += {start} / sizeof *{name};"));
                    self.parameters
                        .push((Parameter::Start(slot), format!("ulong {start}")));
                }
                qualifiers
            }
            Space::Image { slot, writable, ty } => self.image_parameter(slot, writable, ty, &name),
            Space::Private { len } => {
                let bytes = len.saturating_mul(element.bytes());
                self.private_bytes = self.private_bytes.saturating_add(bytes);
                self.line(format_args!(
                    "{} {name}[{}];",
                    type_name(element),
                    len.max(1)
                ));
                "__private"
            }
            Space::Local(LocalSize { len, times }) => {
                let (bytes, ty) = (
                    len.max(1).saturating_mul(element.bytes()),
                    type_name(element),
                );
                if let Some(input) = times {
                    let times = ScalarParameter {
                        ty: Scalar::USIZE,
                        input: input.index(),
                    };
                    self.parameters.push((
                        Parameter::Local { times, bytes },
                        format!("__local {ty} *{name}"),
                    ));
                } else {
                    // The driver joins accesses to neighbours only where it knows their alignment.
                    let padded = bytes.checked_next_multiple_of(16).unwrap_or(bytes);
                    self.local_bytes = self.local_bytes.saturating_add(padded);
                    self.line(format_args!(
                        "__local {ty} {name}[{}] __attribute__((aligned(16)));",
                        len.max(1)
                    ));
                }
                "__local"
            }
            Space::Constant { ref bits } if bits.len() * element.bytes() > self.constant_room => {
                let bytes = bits.iter().flat_map(|&bits| native_bytes(bits, element));
                let table = Parameter::Table(bytes.collect());
                self.pointer_parameter(table, "__global const", element, &name)
            }
            Space::Constant { ref bits } => {
                self.constant_room -= bits.len() * element.bytes();
                if !bits.iter().all(|&bits| has_literal(element, bits)) {
                    element = element.unsigned();
                }
                self.tables.push(table(&name, element, bits));
                "__constant"
            }
        };
        self.memories[handle.index()] = Some(Declared {
            name,
            element,
            qualifiers,
        });
    }

    pub(super) fn pointer_parameter(
        &mut self,
        parameter: Parameter,
        qualifiers: &'static str,
        element: Scalar,
        name: &str,
    ) -> &'static str {
        let is_shared = self.options.sharing.shares_memory && qualifiers == "__global";
        let restrict = if is_shared { "" } else { "restrict " };
        let declaration = format!("{qualifiers} {} *{restrict}{name}", type_name(element));
        self.parameters.push((parameter, declaration));
        qualifiers
    }

    /// NVIDIA's compiler merges a choice between two loads into one load, and if either buffer is
    /// read-only, reads through a cache that misses the kernel's writes.
    fn kept_apart(&mut self, loaded: String, memory: Handle<Memory>, ty: Scalar) -> String {
        let space = &self.kernel.memories[memory].space;
        if self.options.vendor != Vendor::Nvidia
            || !matches!(space, Space::Global { writable: true, .. })
        {
            return loaded;
        }
        self.helpers.add(Helper::Hidden(ty));
        format!("{}({loaded})", Helper::Hidden(ty).name())
    }

    pub(super) fn access(&mut self, kind: &StmtKind) {
        match *kind {
            StmtKind::Load {
                value,
                memory,
                index,
            } => {
                let ty = self.kernel.values[value].ty;
                let is_volatile = self.options.loaded_once[value.index()];
                let declared = self.declared(memory);
                let text = if declared.qualifiers == "__constant" && declared.element != stored(ty)
                {
                    let bits = self.element(memory, index, type_name(declared.element), false);
                    format!("as_{}({bits})", type_name(ty))
                } else {
                    self.element(memory, index, type_name(stored(ty)), is_volatile)
                };
                let text = self.kept_apart(text, memory, stored(ty));
                let name = format!("{}_at", self.kernel.memories[memory].name);
                let declaration = self.declare(value, &name);
                self.line(format_args!("const {declaration} = {text};"));
            }
            StmtKind::Store {
                memory,
                index,
                expr,
            } => {
                let ty = type_name(stored(self.kernel.exprs.ty(expr)));
                let (place, text) = (self.element(memory, index, ty, false), self.expr(expr));
                self.line(format_args!("{place} = {text};"));
            }
            StmtKind::LoadRun {
                ref values,
                memory,
                index,
            } => {
                let scalar = self.kernel.values[values[0]].ty;
                let ty = vector(scalar, values.len());
                let is_volatile = values
                    .iter()
                    .any(|value| self.options.loaded_once[value.index()]);
                let place = self.run(memory, index, scalar, &ty, is_volatile);
                let name = self
                    .namer
                    .name(&format!("{}_run", self.kernel.memories[memory].name));
                self.line(format_args!("const {ty} {name} = {place};"));
                for (lane, value) in values.iter().enumerate() {
                    let ty = stored(self.kernel.values[*value].ty);
                    let part = self.kept_apart(format!("{name}.s{lane:x}"), memory, ty);
                    if self.schedule.value_names[value.index()].is_none() {
                        self.values[value.index()] = part;
                    } else {
                        let declaration = self.declare(*value, "part");
                        self.line(format_args!("const {declaration} = {part};"));
                    }
                }
            }
            StmtKind::StoreRun {
                memory,
                index,
                ref exprs,
            } => {
                let scalar = self.kernel.exprs.ty(exprs[0]);
                let ty = vector(scalar, exprs.len());
                let place = self.run(memory, index, scalar, &ty, false);
                let lanes: Vec<_> = exprs
                    .iter()
                    .map(|&lane| self.typed(lane).to_string())
                    .collect();
                self.line(format_args!("{place} = ({ty})({});", lanes.join(", ")));
            }
            _ => unreachable!("not an access"),
        }
    }

    pub(super) fn memory_name(&self, memory: Handle<Memory>) -> String {
        self.declared(memory).name
    }

    pub(super) fn declared(&self, memory: Handle<Memory>) -> Declared {
        let declared = self.memories[memory.index()].clone();
        declared.expect("each accessed memory is declared")
    }

    /// The `vector` that begins at `index` of `memory`, seen as an array of `ty`.
    fn run(
        &mut self,
        memory: Handle<Memory>,
        index: ExprId,
        ty: Scalar,
        vector: &str,
        is_volatile: bool,
    ) -> String {
        let first = self.element(memory, index, type_name(ty), false);
        let volatile = if is_volatile { "volatile " } else { "" };
        let qualifiers = self.declared(memory).qualifiers;
        format!("*({volatile}{qualifiers} {vector} *)&{first}")
    }

    /// The element at `index` of `memory`, seen as an array of `ty`.
    fn element(
        &mut self,
        memory: Handle<Memory>,
        index: ExprId,
        ty: &str,
        is_volatile: bool,
    ) -> String {
        let Declared {
            name,
            element,
            qualifiers,
        } = self.declared(memory);
        let index = self.expr(index);
        match is_volatile {
            true => format!("((volatile {qualifiers} {ty} *){name})[{index}]"),
            false if ty == type_name(element) => format!("{name}[{index}]"),
            false => format!("(({qualifiers} {ty} *){name})[{index}]"),
        }
    }
}

fn vector(ty: Scalar, len: usize) -> String {
    format!("{}{len}", type_name(ty))
}

fn native_bytes(bits: u64, ty: Scalar) -> impl Iterator<Item = u8> {
    let unused = if cfg!(target_endian = "big") {
        8 - ty.bytes()
    } else {
        0
    };
    bits.to_ne_bytes().into_iter().skip(unused).take(ty.bytes())
}

fn table(name: &str, ty: Scalar, bits: &[u64]) -> String {
    // C has no empty arrays.
    let bits = if bits.is_empty() { &[0] } else { bits };
    let rows = bits.chunks(8).map(|row| {
        let row: Vec<_> = row.iter().map(|&bits| constant(ty, bits)).collect();
        format!("    {},\n", row.join(", "))
    });
    let (ty, len, rows) = (type_name(ty), bits.len(), rows.collect::<String>());
    format!("__constant {ty} {name}[{len}] = {{\n{rows}}};\n")
}
