//! Prints a kernel as OpenCL C 1.2 that means exactly what the IR does.
//!
//! The kernel has been through `passes::place`: its `Id` is OpenCL's global id, and its
//! checks send the user's id ahead of their arguments.

mod expr;
mod group;
mod helper;
mod image;
mod literal;
mod memory;
mod namer;
mod numbers;
mod report;
mod schedule;
mod stmt;
mod vectorizing;

use group::Sharing;
use helper::Helper;
use literal::{constant, stored, type_name};
use namer::Namer;
use rustc_hash::FxHashSet;
use schedule::Schedule;

use crate::Scalar;
use crate::compile::{Parameter, ScalarParameter, Target, Unsupported, Variant, Vendor};
use crate::ir::{BinaryOp, Expr, ExprId, Kernel, Position, StmtKind, UnaryOp, walk};
use crate::passes::hazards;
use crate::sorted::SortedSet;

/// Fast math must not assume finite numbers: a check on an index made of a NaN could vanish.
const FAST_MATH: &str = "-cl-unsafe-math-optimizations -cl-denorms-are-zero";

/// `kernel` as a variant for `target`.
pub fn print(kernel: &Kernel, target: &Target) -> Result<Variant, Unsupported> {
    let schedule = Schedule::new(kernel);
    let floats = Floats::of(kernel, &schedule);
    let is_strict = !kernel.fast_math;
    let must_divide_exactly = is_strict && floats.divides_f32;
    let divides_in_f64 = must_divide_exactly && !target.has_exact_divide_sqrt;
    if floats.uses_f64 && !target.has_f64 {
        return Err(Unsupported::F64);
    } else if is_strict && floats.computes_f32 && !target.has_subnormals {
        return Err(Unsupported::Subnormals);
    } else if divides_in_f64 && !target.has_f64 {
        return Err(Unsupported::DivideSqrt);
    }

    let sharing = Sharing::of(kernel, target)?;
    let mut pragmas = String::from(sharing.pragmas());
    if image::writes_3d_image(kernel) {
        if !target.writes_3d_images {
            return Err(Unsupported::VolumeWrites);
        }
        pragmas += "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n";
    }
    if is_strict {
        pragmas += "#pragma OPENCL FP_CONTRACT OFF\n";
    }
    if floats.uses_f64 || divides_in_f64 {
        pragmas += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    }
    if target.may_miscount && crate::passes::unroll::has_loop(&kernel.body) {
        pragmas += vectorizing::DEFINITION;
    }
    let float_options = match (is_strict, must_divide_exactly && !divides_in_f64) {
        (false, _) => FAST_MATH,
        (true, true) => "-cl-fp32-correctly-rounded-divide-sqrt",
        (true, false) => "",
    };
    let build_options = format!("-w{} {float_options}", sharing.build_option());
    let options = Options {
        sharing,
        divides_in_f64,
        is_cpu: target.is_cpu,
        may_miscount: target.may_miscount,
        packs_numbers: target.packs_numbers,
        vendor: target.vendor,
        is_gated: hazards::may_hang_on_garbage(kernel),
        veiled: match target.vendor {
            Vendor::Nvidia => hazards::related_comparisons(kernel),
            _ => FxHashSet::default(),
        },
        loaded_once: match target.repeats_loads && kernel.grouping.synchronizes {
            true => hazards::changeable_loads(kernel),
            false => hazards::steering_loads(kernel),
        },
    };
    // The driver keeps constants of its own in the same memory.
    let printer = Printer::new(kernel, schedule, options, target.constant_bytes / 2);
    Ok(printer.finish(pragmas, build_options.trim_end().into()))
}

/// What a kernel asks of a device's floats.
#[derive(Default)]
struct Floats {
    uses_f64: bool,
    computes_f32: bool,
    divides_f32: bool,
}

impl Floats {
    fn of(kernel: &Kernel, schedule: &Schedule<'_>) -> Self {
        let (mut floats, exprs) = (Self::default(), &kernel.exprs);
        for id in schedule.used() {
            floats.uses_f64 |= exprs.ty(id) == Scalar::F64;
            let expr = &exprs[id];
            let is_f32 = |operand| exprs.ty(operand) == Scalar::F32;
            if expr.operands().any(is_f32) || is_f32(id) && !expr.is_leaf() {
                floats.computes_f32 |=
                    !matches!(expr, Expr::Select(..) | Expr::Unary(UnaryOp::Bitcast, _));
                floats.divides_f32 |= matches!(
                    expr,
                    Expr::Binary(BinaryOp::Div, ..) | Expr::Call("sqrt", _)
                );
            }
        }
        walk(&kernel.body, &mut |stmt| {
            let memory = stmt
                .kind
                .access()
                .map(|(memory, _)| &kernel.memories[memory]);
            floats.uses_f64 |= memory.is_some_and(|memory| memory.ty == Scalar::F64);
        });
        floats
    }
}

struct Options {
    sharing: Sharing,
    divides_in_f64: bool,
    is_cpu: bool,
    may_miscount: bool,
    packs_numbers: bool,
    vendor: Vendor,
    is_gated: bool,
    /// For each value, whether its load must be `volatile`.
    loaded_once: Vec<bool>,
    /// The comparisons whose right side the driver must not see into.
    veiled: FxHashSet<ExprId>,
}

struct Printer<'a> {
    kernel: &'a Kernel,
    options: Options,
    schedule: Schedule<'a>,
    namer: Namer,

    // The C names of the kernel's things, by handle.
    inputs: Vec<String>,
    variables: Vec<String>,
    values: Vec<String>,
    memories: Vec<Option<memory::Declared>>,
    bound: Vec<Option<String>>,

    // Where the printer is.
    body: String,
    site: usize,
    depth: usize,
    position: Position,
    jumps: Vec<stmt::Jumps>,

    // What the body needs around it.
    parameters: Vec<(Parameter, String)>,
    helpers: SortedSet<Helper>,
    functions: SortedSet<String>,
    tables: Vec<String>,
    local_bytes: usize,
    check_arities: SortedSet<usize>,
    prints: bool,
    private_bytes: usize,
    constant_room: usize,
}

impl<'a> Printer<'a> {
    fn new(
        kernel: &'a Kernel,
        schedule: Schedule<'a>,
        options: Options,
        constant_room: usize,
    ) -> Self {
        let called = schedule.used().filter_map(|id| match kernel.exprs[id] {
            Expr::Call(name, _) => Some(name),
            _ => None,
        });
        Self {
            kernel,
            options,
            namer: Namer::new(called),
            schedule,
            inputs: vec![String::new(); kernel.inputs.len()],
            variables: vec![String::new(); kernel.variables.len()],
            values: vec![String::new(); kernel.values.len()],
            memories: vec![None; kernel.memories.len()],
            bound: vec![None; kernel.exprs.len()],
            body: String::new(),
            site: 0,
            depth: 1,
            position: Position::default(),
            jumps: Vec::new(),
            parameters: Vec::new(),
            helpers: SortedSet::default(),
            functions: SortedSet::default(),
            tables: Vec::new(),
            local_bytes: 0,
            check_arities: SortedSet::default(),
            prints: false,
            private_bytes: 0,
            constant_room,
        }
    }

    fn finish(mut self, pragmas: String, options: String) -> Variant {
        let entry = self.namer.name(&format!("{}_kernel", self.kernel.name));
        self.declarations();
        if self.options.is_gated {
            self.gate();
        }
        self.block(&self.kernel.body);
        let panic_variables = self.panic_exit();

        let mut parts = vec![pragmas];
        parts.extend(self.report_support());
        parts.extend(
            self.helpers
                .keys()
                .map(|helper| helper.definition(self.options.is_cpu, self.options.vendor)),
        );
        parts.extend(self.functions.keys().cloned());
        parts.append(&mut self.tables);
        let attributes = self.group_attributes();
        let packed = self.pack_numbers();
        let (parameters, mut declarations): (Vec<_>, Vec<_>) = self.parameters.into_iter().unzip();
        declarations.truncate(parameters.len() - packed.count);
        declarations.extend(packed.parameter);
        parts.push(packed.definition);
        let declarations = match declarations.is_empty() {
            true => "void".into(),
            false => format!("\n    {}", declarations.join(",\n    ")),
        };
        let body = packed.prologue + &panic_variables + &self.body;
        parts.push(format!(
            "{attributes}__kernel void {entry}({declarations})\n{{\n{body}}}\n"
        ));
        parts.retain(|part| !part.is_empty());
        Variant {
            source: parts.join("\n"),
            entry,
            options,
            parameters,
            packed: packed.count,
            private_bytes: self.private_bytes,
            local_bytes: self.local_bytes,
        }
    }

    /// Declares the memories, inputs and variables that are in use.
    fn declarations(&mut self) {
        let kernel = self.kernel;
        let (mut memories, mut variables) = (SortedSet::default(), SortedSet::default());
        walk(&kernel.body, &mut |stmt| match stmt.kind {
            StmtKind::Read { variable, .. } | StmtKind::Assign { variable, .. } => {
                variables.add(variable);
            }
            StmtKind::Shuffle { memory, .. } if self.options.sharing.shuffles_through_memory() => {
                memories.add(memory);
            }
            StmtKind::LoadTexel { memory, .. } | StmtKind::StoreTexel { memory, .. } => {
                memories.add(memory);
            }
            ref other => _ = other.access().map(|(memory, _)| memories.add(memory)),
        });
        let mut inputs = SortedSet::default();
        for id in self.schedule.used() {
            if let Expr::Input(input) = kernel.exprs[id] {
                inputs.add(input);
            }
        }

        memories
            .keys()
            .for_each(|&memory| self.declare_memory(memory));
        for &handle in inputs.keys() {
            let (input, ty) = (handle.index(), stored(kernel.inputs[handle].ty));
            self.inputs[input] = self.namer.name(&kernel.inputs[handle].name);
            let declaration = format!("{} {}", type_name(ty), self.inputs[input]);
            self.parameters.push((
                Parameter::Scalar(ScalarParameter { ty, input }),
                declaration,
            ));
        }
        for &handle in variables.keys() {
            let variable = &kernel.variables[handle];
            let name = self.namer.name(&variable.name);
            // An enum's idle fields are copied along, and C may not read what was never set.
            let (ty, zero) = (type_name(variable.ty), constant(variable.ty, 0));
            self.line(format_args!("{ty} {name} = {zero};"));
            self.variables[handle.index()] = name;
        }
    }
}
