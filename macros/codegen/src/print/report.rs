//! The device's side of [`crate::compile::reports`].

use super::Printer;
use crate::Scalar;
use crate::compile::Parameter;
use crate::compile::reports::{
    CLEAR, GATES, INHERITED, NO_RECORD, PRINT_HEADER_WORDS, PRINT_WORDS, RECORD_SCALARS,
    RECORD_WORDS,
};
use crate::ir::{ExprId, Handle, Report};

impl Printer<'_> {
    /// Leaves at once if an upstream record holds a fault.
    pub(super) fn gate(&mut self) {
        const { assert!(NO_RECORD == u32::MAX) };
        let gates: [_; GATES] = std::array::from_fn(|gate| format!("typecl_upstream_{gate}"));
        // Most launches have none, and a CPU pays for each test in each work item.
        self.line(format_args!(
            "if (({}) != {NO_RECORD}u) {{",
            gates.join(" & ")
        ));
        for gate in gates {
            self.line(format_args!("    TYPECL_GATE({gate});"));
        }
        self.line("}");
    }

    pub(super) fn check(&mut self, holds: ExprId, report: Handle<Report>, sent: &[ExprId]) {
        // One too many tells the host that they did not fit.
        let sent = &sent[..sent.len().min(RECORD_SCALARS + 1)];
        self.check_arities.add(sent.len());
        let (holds, state) = (self.expr(holds), report.index() + 1);
        let (arity, sent) = (sent.len(), self.sent(sent));
        self.line(format_args!(
            "TYPECL_CHECK_{arity}({holds}, {state}, {sent});"
        ));
    }

    pub(super) fn fault(&mut self, report: Handle<Report>, sent: &[ExprId]) {
        let (state, count) = (report.index() + 1, sent.len().min(RECORD_SCALARS + 1));
        self.line(format_args!(
            "if (typecl_claim(TYPECL_RECORD(typecl_record), {state}, {count})) {{"
        ));
        for (place, &scalar) in sent.iter().take(RECORD_SCALARS).enumerate() {
            let bits = self.bits(scalar);
            self.line(format_args!(
                "    typecl_send(TYPECL_RECORD(typecl_record), {place}, {bits});"
            ));
        }
        self.line("}");
    }

    pub(super) fn print(&mut self, report: Handle<Report>, sent: &[ExprId]) {
        self.prints = true;
        let (state, count) = (report.index() + 1, sent.len());
        let sent = if count == 0 {
            "0".into()
        } else {
            self.sent(sent)
        };
        self.private_bytes = self.private_bytes.saturating_add(8 * count);
        let name = self.namer.name("printed");
        self.line(format_args!("const ulong {name}[] = {{{sent}}};"));
        self.line(format_args!(
            "typecl_print(typecl_prints, {state}, {count}, {name});"
        ));
    }

    fn sent(&mut self, scalars: &[ExprId]) -> String {
        let texts = scalars.iter().map(|&scalar| self.bits(scalar).to_string());
        texts.collect::<Vec<_>>().join(", ")
    }

    /// All checks share one way out, so that each costs little code. Returns the declarations
    /// that it needs at the top of the kernel.
    pub(super) fn panic_exit(&mut self) -> String {
        let Some(&most) = self.check_arities.keys().last() else {
            return String::new();
        };
        self.line("return;");
        self.body += "typecl_panic:\n";
        self.line("if (typecl_claim(TYPECL_RECORD(typecl_record), typecl_state, typecl_count)) {");
        for scalar in 0..most.min(RECORD_SCALARS) {
            self.line(format_args!(
                "    typecl_send(TYPECL_RECORD(typecl_record), {scalar}, typecl_sent[{scalar}]);"
            ));
        }
        self.line("}");
        format!("    uint typecl_state, typecl_count;\n    ulong typecl_sent[{most}] = {{0}};\n")
    }

    /// Adds the parameters for reports, and returns the macros and functions for them.
    pub(super) fn report_support(&mut self) -> Vec<String> {
        let can_fault = !self.check_arities.entries().is_empty() || self.options.sharing.has_faults;
        let mut definitions = Vec::new();
        if can_fault || self.prints {
            definitions.push(SEND.into());
        }
        if can_fault || self.options.is_gated {
            self.pointer_parameter(Parameter::Faults, "__global", Scalar::U32, "typecl_faults");
            self.parameters
                .push((Parameter::Record, "uint typecl_record".into()));
            definitions.push(format!(
                "#define TYPECL_RECORD(index) (typecl_faults + (size_t)(index) * {RECORD_WORDS})\n"
            ));
        }
        if self.options.is_gated {
            let upstream = |gate| {
                (
                    Parameter::Upstream(gate),
                    format!("uint typecl_upstream_{gate}"),
                )
            };
            self.parameters.extend((0..GATES).map(upstream));
            definitions.push(gate_macro());
        }
        if can_fault {
            definitions.push(claim_function());
            definitions.extend(self.check_arities.keys().map(|&arity| check_macro(arity)));
        }
        if self.prints {
            self.pointer_parameter(Parameter::Prints, "__global", Scalar::U32, "typecl_prints");
            definitions.push(print_function());
        }
        definitions
    }
}

const SEND: &str = "static void typecl_send(__global uint *entry, uint place, ulong bits)
{
    entry[2 + 2 * place] = (uint)bits;
    entry[3 + 2 * place] = (uint)(bits >> 32);
}
";

fn gate_macro() -> String {
    format!(
        "#define TYPECL_GATE(upstream) \\
    if (upstream != {NO_RECORD}u && *TYPECL_RECORD(upstream) != {CLEAR}) {{ \\
        atomic_xchg(TYPECL_RECORD(typecl_record), {INHERITED}u); \\
        return; \\
    }}
"
    )
}

fn claim_function() -> String {
    format!(
        "static bool typecl_claim(__global uint *record, uint state, uint count)
{{
    if (atomic_cmpxchg(record, {CLEAR}u, state) != {CLEAR}) return false;
    record[1] = count;
    return true;
}}
"
    )
}

fn check_macro(arity: usize) -> String {
    let names: String = (0..arity).map(|place| format!(", a{place}")).collect();
    let saves = (0..arity).map(|place| format!(" typecl_sent[{place}] = a{place};"));
    format!(
        "#define TYPECL_CHECK_{arity}(holds, state{names}) \\
    if (!(holds)) {{ \\
       {} \\
        typecl_state = state; typecl_count = {arity}; goto typecl_panic; \\
    }}
",
        saves.collect::<String>()
    )
}

/// A full buffer is left alone, so that its count cannot wrap around.
fn print_function() -> String {
    let room = PRINT_WORDS - PRINT_HEADER_WORDS;
    format!(
        "static void typecl_print(__global uint *prints, uint state, uint count, const ulong *sent)
{{
    if (atomic_or(prints + 1, 0u) != 0) return;
    const uint words = 2 + 2 * count, start = atomic_add(prints, words);
    __global uint *entry = prints + {PRINT_HEADER_WORDS} + min(start, {room}u);
    if (start + words > {room}u) {{
        if (start < {room}u) entry[0] = 0;
        atomic_or(prints + 1, 1u);
        return;
    }}
    entry[0] = state;
    entry[1] = count;
    for (uint place = 0; place < count; ++place) typecl_send(entry, place, sent[place]);
}}
"
    )
}
