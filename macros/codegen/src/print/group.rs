//! Barriers, shuffles, atomics and fences.

use super::Printer;
use super::literal::type_name;
use crate::Scalar;
use crate::compile::{Target, Unsupported, Vendor};
use crate::ir::{
    AtomicOp, ExprId, Handle, Kernel, Memory, SUB_GROUP, Space, StmtKind, Value, walk,
};

const LOCAL_INDEX: &str =
    "get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2))";

/// What a kernel does with other work items.
#[derive(Default)]
pub struct Sharing {
    vendor: Vendor,
    loads_atomically: bool,
    shuffle: Option<&'static str>,
    /// Whether other work items' writes may be meant to be seen, which `restrict` would forbid.
    pub shares_memory: bool,
    /// Whether a work item may panic and yet go on to a barrier.
    pub has_faults: bool,
    has_fences: bool,
    has_long_atomics: bool,
}

impl Sharing {
    pub fn of(kernel: &Kernel, target: &Target) -> Result<Self, Unsupported> {
        let mut sharing = Self {
            vendor: target.vendor,
            loads_atomically: target.loads_atomically,
            // The test for it would put the barriers of the other way under a condition.
            shuffle: target.shuffle.filter(|_| !target.needs_plain_barriers),
            ..Self::default()
        };
        walk(&kernel.body, &mut |stmt| match stmt.kind {
            StmtKind::Barrier => sharing.shares_memory = true,
            StmtKind::Fence => sharing.has_fences = true,
            StmtKind::Fault { .. } => sharing.has_faults = true,
            StmtKind::Atomic { value, .. } => {
                sharing.shares_memory = true;
                sharing.has_long_atomics |= kernel.values[value].ty.bits() == 64;
            }
            _ => {}
        });
        sharing.shares_memory |= sharing.has_fences;
        if sharing.has_long_atomics && !target.has_long_atomics {
            return Err(Unsupported::LongAtomics);
        } else if sharing.has_fences && target.vendor == Vendor::Other {
            return Err(Unsupported::Fences);
        }
        Ok(sharing)
    }

    pub fn pragmas(&self) -> &'static str {
        match self.has_long_atomics {
            true => {
                "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n\
                     #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
            }
            false => "",
        }
    }

    pub fn build_option(&self) -> &'static str {
        match self.has_fences && self.vendor == Vendor::OpenCl2 {
            true => " -cl-std=CL2.0",
            false => "",
        }
    }

    /// NVIDIA's shuffles are instructions, and need no memory.
    pub fn shuffles_through_memory(&self) -> bool {
        self.vendor != Vendor::Nvidia
    }
}

impl Printer<'_> {
    /// The attributes of the kernel.
    pub(super) fn group_attributes(&self) -> String {
        let size = self.kernel.grouping.size;
        size.map_or(String::new(), |[x, y, z]| {
            format!("__attribute__((reqd_work_group_size({x}, {y}, {z})))\n")
        })
    }

    pub(super) fn barrier(&mut self) {
        self.line("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
    }

    /// OpenCL 1.2's own fence is for one work group, which on a CPU is one thread.
    pub(super) fn fence(&mut self) {
        self.line(match self.options.sharing.vendor {
            Vendor::Nvidia => r#"asm volatile("membar.gl;" ::: "memory");"#,
            Vendor::OpenCl2 => "atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);",
            _ => "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
        });
    }

    pub(super) fn shuffle(
        &mut self,
        value: Handle<Value>,
        memory: Handle<Memory>,
        operands: &[ExprId],
    ) {
        let mut arguments = self.arguments(operands);
        if self.options.sharing.shuffles_through_memory() {
            self.functions
                .add(shuffle_function(self.options.sharing.shuffle));
            arguments += &format!(", {}", self.memory_name(memory));
        } else {
            self.functions.add(PTX_SHUFFLE.into());
        }
        let declaration = self.declare(value, "shuffled");
        self.line(format_args!(
            "const {declaration} = typecl_shuffle({arguments});"
        ));
    }

    fn arguments(&mut self, operands: &[ExprId]) -> String {
        Vec::from_iter(operands.iter().map(|&it| self.typed(it).to_string())).join(", ")
    }

    pub(super) fn atomic(&mut self, kind: &StmtKind) {
        let StmtKind::Atomic {
            value,
            op,
            memory,
            index,
            ref operands,
        } = *kind
        else {
            unreachable!("not an atomic")
        };
        let ty = self.kernel.values[value].ty;
        let space = match self.kernel.memories[memory].space {
            Space::Local(_) => "local",
            _ => "global",
        };
        let function = if ty.is_float() {
            self.functions
                .add(float_add(ty, space, self.options.sharing.vendor));
            format!("typecl_add_{space}_{}", type_name(ty))
        } else {
            integer_atomic(op, ty)
        };
        let (name, index, arguments) = (
            self.memory_name(memory),
            self.expr(index),
            self.arguments(operands),
        );
        let (declaration, ty) = (self.declare(value, "previous"), type_name(ty));
        let place = format!("((volatile __{space} {ty} *){name})[{index}]");
        // OpenCL 1.2 has no atomic load, so the library asks for an update that changes nothing.
        let is_load = op == AtomicOp::Or && self.kernel.exprs.bits(operands[0]) == Some(0);
        if is_load && self.options.sharing.loads_atomically {
            return self.line(format_args!("const {declaration} = {place};"));
        }
        self.line(format_args!(
            "const {declaration} = {function}(&{place}, {arguments});"
        ));
    }
}

fn integer_atomic(op: AtomicOp, ty: Scalar) -> String {
    let operation = match op {
        AtomicOp::Add => "add",
        AtomicOp::And => "and",
        AtomicOp::Or => "or",
        AtomicOp::Xor => "xor",
        AtomicOp::Min => "min",
        AtomicOp::Max => "max",
        AtomicOp::Swap => "xchg",
        AtomicOp::CompareExchange => "cmpxchg",
    };
    format!(
        "{}_{operation}",
        if ty.bits() == 64 { "atom" } else { "atomic" }
    )
}

/// NVIDIA's instruction for `float` flushes subnormals, which beside 2^-100 or more changes nothing.
fn float_add(ty: Scalar, space: &str, vendor: Vendor) -> String {
    let (float, bits) = (type_name(ty), type_name(ty.unsigned()));
    let exchange = integer_atomic(AtomicOp::CompareExchange, ty.unsigned());
    let (condition, suffix, register) = match ty {
        Scalar::F32 => ("fabs(value) >= 0x1p-100f", "f32", 'f'),
        _ => ("true", "f64", 'd'),
    };
    let ptx_space = if space == "local" { "shared" } else { space };
    let native = match vendor {
        Vendor::Nvidia => format!(
            r#"    if ({condition}) {{
        {float} previous;
        asm volatile("atom.{ptx_space}.add.{suffix} %0, [%1], %2;" : "={register}"(previous) : "l"((ulong)place), "{register}"(value) : "memory");
        return previous;
    }}
"#
        ),
        _ => String::new(),
    };
    format!(
        "static {float} typecl_add_{space}_{float}(volatile __{space} {float} *place, {float} value)
{{
{native}    {bits} expected, found = 0;
    do {{
        expected = found;
        found = {exchange}((volatile __{space} {bits} *)place, expected, as_{bits}(as_{float}(expected) + value));
    }} while (found != expected);
    return as_{float}(found);
}}
"
    )
}

const PTX_SHUFFLE: &str = r#"static uint typecl_shuffle(uint word, uint lane, uint members)
{
    uint moved;
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, %3;" : "=r"(moved) : "r"(word), "r"(lane), "r"(members));
    return moved;
}
"#;

/// The driver's sub-groups serve if they are runs along x that hold whole sub-groups of ours.
/// `volatile` keeps PoCL 7 from reading `lanes` again after the second barrier.
fn shuffle_function(native: Option<&str>) -> String {
    let native = native.map_or(String::new(), |function| format!(
        "    if (get_max_sub_group_size() % {SUB_GROUP} == 0 && get_local_size(0) % get_max_sub_group_size() == 0)
        return {function}(word, get_sub_group_local_id() / {SUB_GROUP} * {SUB_GROUP} + lane);
"
    ));
    format!(
        "static uint typecl_shuffle(uint word, uint lane, uint members, volatile __local uint *lanes)
{{
{native}    const uint own = {LOCAL_INDEX};
    lanes[own] = word;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint moved = lanes[own / {SUB_GROUP} * {SUB_GROUP} + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    return moved;
}}
"
    )
}
