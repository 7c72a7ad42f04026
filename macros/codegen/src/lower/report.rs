//! Checks, panics and prints.

use std::sync::Arc;

use super::value::Value;
use super::{Fact, Flow, Lowerer, Stop};
use crate::ir::{self, BinaryOp, ExprId, Handle, Render, StmtKind};
use crate::tree::Report;
use crate::types::Kind;

/// How many scalars one panic or print may show.
const MAX_ARGUMENTS: usize = 256;

impl Lowerer {
    fn add_report(&mut self, text: Render) -> Handle<ir::Report> {
        let position = self.position;
        self.kernel.reports.add(ir::Report { position, text })
    }

    /// Panics with `text` of the bits of `arguments`, unless `holds`.
    pub(super) fn check_with(
        &mut self,
        holds: ExprId,
        arguments: Vec<ExprId>,
        text: impl Fn(&[u64]) -> String + Send + Sync + 'static,
    ) -> Flow<()> {
        let known = self.kernel.exprs.bits(holds);
        if known != Some(1) {
            let report = self.add_report(Arc::new(text));
            self.emit(StmtKind::Check {
                holds,
                report,
                arguments,
            });
        }
        match known {
            Some(0) => Err(Stop::Diverged),
            _ => Ok(()),
        }
    }

    pub(super) fn panic_if(&mut self, fails: ExprId, message: &'static str) -> Flow<()> {
        let holds = self.negate(fails);
        self.check_with(holds, Vec::new(), move |_| message.into())
    }

    pub(super) fn check_index(&mut self, index: ExprId, len: ExprId) -> Flow<()> {
        let holds = self.binary(BinaryOp::Lt, index, len);
        self.check_with(holds, vec![len, index], |bits| {
            let (len, index) = (bits[0], bits[1]);
            format!("index out of bounds: the len is {len} but the index is {index}")
        })
    }

    pub(super) fn report(&mut self, report: &Report) -> Flow<Value> {
        let prefix = match &report.prefix {
            Some(prefix) => match self.expr(prefix)?.ty.kind() {
                Some(Kind::Text(text)) => self.texts[text].clone(),
                _ => return Err(self.expected("a string literal")),
            },
            None => String::new(),
        };
        let mut arguments = Vec::new();
        for argument in &report.arguments {
            let argument = self.operand(argument, false)?;
            let argument = self.peel(argument)?;
            let argument = self.read(argument)?;
            self.flatten(&argument, &mut arguments)?;
        }
        if arguments.len() > MAX_ARGUMENTS {
            return Err(self.refuse(format!(
                "this shows {} numbers, and the limit is {MAX_ARGUMENTS}; show them in a loop",
                arguments.len()
            )));
        }
        let Fact::Format(format) = self.current().instance.fact(report.format).clone() else {
            return Err(self.expected("a format string"));
        };
        let text = move |bits: &[u64]| prefix.clone() + &format(bits);
        if report.is_panic {
            let holds = self.kernel.exprs.bool(false);
            self.check_with(holds, arguments, text)?;
        } else {
            let report = self.add_report(Arc::new(text));
            self.emit(StmtKind::Print { report, arguments });
        }
        Ok(Value::unit())
    }
}
