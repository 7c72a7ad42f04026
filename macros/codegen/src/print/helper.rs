//! C functions for the operations that OpenCL C lacks, or defines otherwise than Rust.

use super::literal::{constant, integer, type_name};
use crate::Scalar;
use crate::compile::Vendor;
use crate::passes::quicken;

/// A function that the source defines if it needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    Div(Scalar),
    Rem(Scalar),
    AddOverflows(Scalar),
    SubOverflows(Scalar),
    MulOverflows(Scalar),
    Saturate {
        from: Scalar,
        to: Scalar,
    },
    /// OpenCL's function of this name, which rounds to a whole number.
    Rounding(&'static str, Scalar),
    FromHalf,
    ToHalf,
    /// The low 16 bits as a signed number, in a way that NVIDIA's compiler cannot see through.
    HiddenShort,
    /// Its argument, likewise.
    Hidden(Scalar),
    /// One of [`quicken`]'s sequences.
    Quick(&'static str),
}

impl Helper {
    pub fn name(self) -> String {
        let (operation, ty) = match self {
            Self::Div(ty) => ("div", ty),
            Self::Rem(ty) => ("rem", ty),
            Self::AddOverflows(ty) => ("add_overflows", ty),
            Self::SubOverflows(ty) => ("sub_overflows", ty),
            Self::MulOverflows(ty) => ("mul_overflows", ty),
            Self::Saturate { from, to } => {
                return format!("rust_{}_as_{}", type_name(from), type_name(to));
            }
            Self::Rounding(name, ty) => (name, ty),
            Self::Quick(name) => return name.into(),
            Self::HiddenShort => ("wrap", Scalar::I16),
            Self::Hidden(ty) => ("hidden", ty),
            Self::FromHalf => ("half_to", Scalar::F32),
            Self::ToHalf => ("half_from", Scalar::F32),
        };
        format!("rust_{operation}_{}", type_name(ty))
    }

    pub fn definition(self, is_cpu: bool, vendor: Vendor) -> String {
        use Scalar::{Bool, F32, I32, U16, U32};
        let (result, operands, body) = match self {
            Self::Rem(ty) if ty.is_float() => (ty, vec![ty; 2], float_remainder(ty)),
            Self::Div(ty) => (ty, vec![ty; 2], division(ty, '/', is_cpu)),
            Self::Rem(ty) => (ty, vec![ty; 2], division(ty, '%', is_cpu)),
            Self::AddOverflows(ty) => (Bool, vec![ty; 2], overflow(ty, '+')),
            Self::SubOverflows(ty) => (Bool, vec![ty; 2], overflow(ty, '-')),
            Self::MulOverflows(ty) => (Bool, vec![ty; 2], overflow(ty, '*')),
            Self::Saturate { from: F32, to } if vendor == Vendor::Nvidia && to.bits() <= 32 => {
                (to, vec![F32], native_saturation(to))
            }
            Self::Quick(quicken::QUICK_DIVIDE) => (F32, vec![F32; 2], QUICK_DIVIDE.into()),
            Self::Quick(name) => (F32, vec![F32], quick_root(name == quicken::WHOLE_ROOT)),
            Self::Saturate { from, to } => (to, vec![from], saturation(from, to)),
            Self::Rounding(name, ty) => (ty, vec![ty], rounding(name, ty)),
            Self::HiddenShort => {
                let body = r#"asm("bfe.s32 %0, %0, 0, 16;" : "+r"(a));"#;
                (I32, vec![U32], format!("{body}\nreturn (int)a;"))
            }
            Self::Hidden(ty) => (ty, vec![ty], hidden(ty)),
            Self::FromHalf => {
                let body = "return vload_half(0, (const half *)&a);";
                (F32, vec![U16], body.into())
            }
            Self::ToHalf => {
                let body = "ushort bits;\nvstore_half_rte(a, 0, (half *)&bits);\nreturn bits;";
                (U16, vec![F32], body.into())
            }
        };
        let operands = operands.iter().zip(["a", "b"]);
        let operands = operands.map(|(&ty, name)| format!("{} {name}", type_name(ty)));
        format!(
            "static {} {}({})\n{{\n    {}\n}}\n",
            type_name(result),
            self.name(),
            operands.collect::<Vec<_>>().join(", "),
            body.replace('\n', "\n    ")
        )
    }
}

/// Newton's method on the hardware's estimate of the reciprocal, and then on the quotient.
const QUICK_DIVIDE: &str = r#"float estimate;
asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(b));
const float inverse = fma(estimate, fma(-b, estimate, 1.0f), estimate), quotient = a * inverse;
return fma(inverse, fma(-b, quotient, a), quotient);"#;

/// One step of Newton's method on the hardware's estimate. The tiny term changes no whole number
/// but 0, whose estimate it keeps finite.
fn quick_root(is_whole: bool) -> String {
    let operand = if is_whole { "a + 0x1p-100f" } else { "a" };
    format!(
        r#"float inverse;
asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"({operand}));
const float root = a * inverse;
return fma(fma(-root, root, a), 0.5f * inverse, root);"#
    )
}

/// PTX's conversions to 32 bits saturate, and turn NaN into 0.
fn native_saturation(to: Scalar) -> String {
    let (held, suffix) = if to.is_signed() {
        ("int", 's')
    } else {
        ("uint", 'u')
    };
    let result = match to.bits() {
        32 => "whole".into(),
        _ => format!(
            "clamp(whole, ({held}){}, ({held}){})",
            to.min_value(),
            to.max_value()
        ),
    };
    format!(
        "{held} whole;\nasm(\"cvt.rzi.{suffix}32.f32 %0, %1;\" : \"=r\"(whole) : \"f\"(a));\nreturn {result};"
    )
}

/// Passes a value through an empty piece of PTX, which has no 8-bit registers.
fn hidden(ty: Scalar) -> String {
    let (held, register) = match (ty, ty.bits()) {
        (Scalar::F32, _) => (ty, 'f'),
        (Scalar::F64, _) => (ty, 'd'),
        (_, 64) => (ty, 'l'),
        _ => (Scalar::integer(32, ty.is_signed()), 'r'),
    };
    let (held, ty) = (type_name(held), type_name(ty));
    format!("{held} held = a;\nasm(\"\" : \"+{register}\"(held));\nreturn ({ty})held;")
}

/// A CPU traps on a zero divisor and on `MIN / -1`, and we may divide ahead of the check.
fn division(ty: Scalar, operator: char, is_cpu: bool) -> String {
    let mut traps = String::from("b == 0");
    let mut never = String::from("(result > (a | b))");
    if ty.is_signed() {
        traps += &format!(" || (b == -1 && a == {})", integer(ty, ty.min_value()));
        never = format!("({never} & ((a | b) >= 0))");
    }
    let result = format!("a {operator} ({traps} ? 1 : b)");
    if !is_cpu {
        return format!("return {result};");
    }
    // LLVM 15 takes a vector access's address from its first lane, even if that lane skipped the
    // division in it. It does not if it cannot see that the result is the same in all lanes.
    let ty = type_name(ty);
    format!("const {ty} result = {result};\nreturn result ^ {never};")
}

fn overflow(ty: Scalar, operator: char) -> String {
    let wrapped = format!("const long wrapped = (long)((ulong)a {operator} (ulong)b);");
    match (ty, operator) {
        (_, '-') if !ty.is_signed() => "return a < b;".into(),
        // NVIDIA's compiler ends a loop after one trip if `a + counter < a` may end it.
        (Scalar::U32 | Scalar::U64, '+') => "return b > ~a;".into(),
        (Scalar::U64, _) => "return mul_hi(a, b) != 0;".into(),
        (Scalar::I64, '+') => format!("{wrapped}\nreturn ((a ^ wrapped) & (b ^ wrapped)) < 0;"),
        (Scalar::I64, '-') => format!("{wrapped}\nreturn ((a ^ b) & (a ^ wrapped)) < 0;"),
        (Scalar::I64, _) => format!("{wrapped}\nreturn mul_hi(a, b) != wrapped >> 63;"),
        _ => {
            let wide = type_name(Scalar::integer(2 * ty.bits(), ty.is_signed()));
            let narrow = type_name(ty);
            let exact = format!("const {wide} exact = ({wide})a {operator} ({wide})b;");
            format!("{exact}\nreturn exact != ({narrow})exact;")
        }
    }
}

/// OpenCL only recommends that its saturating conversions turn NaN into 0. The conversion is under
/// no condition, so that a CPU's driver makes vectors of it.
fn saturation(from: Scalar, to: Scalar) -> String {
    // Both ends are 0 or a power of two, so they are exact.
    let bits = |value: i128| match from {
        Scalar::F32 => (value as f32).to_bits().into(),
        _ => (value as f64).to_bits(),
    };
    let (low, past) = (bits(to.min_value()), bits(to.max_value() + 1));
    let [low, high, past] = [low, past - 1, past].map(|it| constant(from, it));
    let (float, whole) = (type_name(from), type_name(to));
    if to == Scalar::U64 {
        // Few CPUs convert to this type, or make vectors of that.
        let half = constant(from, bits(1 << 63));
        return format!(
            "if (a >= {half}) return a >= {past} ? ULONG_MAX : (ulong)a;
return (ulong)(long)(a > {low} ? a : {low});"
        );
    }
    let mut result = String::from("whole");
    if to.bits() >= from.bits() {
        result = format!("a >= {past} ? {} : {result}", integer(to, to.max_value()));
    }
    if to.is_signed() {
        result = format!("a != a ? 0 : {result}");
    }
    format!(
        "const {float} above = a > {low} ? a : {low};
const {whole} whole = ({whole})(above < {high} ? above : {high});
return {result};"
    )
}

/// PoCL's own take twenty operations, where the processor has an instruction.
fn rounding(name: &str, ty: Scalar) -> String {
    let suffix = if ty == Scalar::F32 { "f" } else { "" };
    format!(
        "#if defined(__SSE4_1__) || defined(__aarch64__)
return __builtin_{name}{suffix}(a);
#else
return {name}(a);
#endif"
    )
}

/// Long division of the significands. Some drivers' `fmod` is wrong for huge quotients.
fn float_remainder(ty: Scalar) -> String {
    let (float, uint) = (type_name(ty), type_name(ty.unsigned()));
    let (fraction, epsilon) = match ty {
        Scalar::F32 => (23, "FLT_EPSILON"),
        _ => (52, "DBL_EPSILON"),
    };
    let spare = ty.bits() - 1 - fraction;
    format!(
        "const {uint} one = 1, infinity = ((one << {spare}) - 1) << {fraction};
const {uint} x = as_{uint}(a) << 1 >> 1, y = as_{uint}(b) << 1 >> 1;
if (y == 0 || y > infinity || x >= infinity) return NAN;
if (x < y) return a;
const {uint} x_exponent = max(x >> {fraction}, one), y_exponent = max(y >> {fraction}, one);
const {uint} divisor = y - ((y_exponent - 1) << {fraction});
{uint} rest = (x - ((x_exponent - 1) << {fraction})) % divisor;
for (int gap = (int)(x_exponent - y_exponent); gap > 0; gap -= {spare})
    rest = (rest << min(gap, {spare})) % divisor;
return copysign(({float})rest * {epsilon} * as_{float}(y_exponent << {fraction}), a);"
    )
}
