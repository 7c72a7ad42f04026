//! Statements.

use std::fmt::{Display, Write};

use super::literal::{string, type_name};
use super::{Printer, vectorizing};
use crate::ir::{Expr, ExprId, Handle, Label, Position, Stmt, StmtKind, Value};

/// Compilers refuse deeply nested braces, so a deeper `if` is written with `goto`.
const DEEPEST: usize = 48;

/// The C labels of a scope or loop, made when a `goto` first needs them.
pub struct Jumps {
    label: Handle<Label>,
    is_loop: bool,
    end: Option<String>,
    next: Option<String>,
}

impl Printer<'_> {
    #[inline(never)]
    pub(super) fn line(&mut self, text: impl Display) {
        self.body.extend(std::iter::repeat_n("    ", self.depth));
        let _ = writeln!(self.body, "{text}");
        self.position.line += 1;
    }

    /// Tells the C compiler which Rust line comes next, for tools that report on accesses.
    pub(super) fn locate(&mut self, position: Position) {
        if position.line == 0 {
            return;
        }
        if position.file != self.position.file {
            let _ = writeln!(
                self.body,
                "#line {} {}",
                position.line,
                string(position.file)
            );
        } else if position.line != self.position.line {
            let _ = writeln!(self.body, "#line {}", position.line);
        }
        self.position = position;
    }

    pub(super) fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            self.bind_expressions();
            self.stmt(stmt);
        }
    }

    fn indented(&mut self, block: &[Stmt]) {
        self.depth += 1;
        self.block(block);
        self.depth -= 1;
    }

    fn bind_expressions(&mut self) {
        for id in std::mem::take(&mut self.schedule.bindings[self.site]) {
            let unnamed = match self.kernel.exprs[id] {
                Expr::Id(_) => "global_id",
                _ => "t",
            };
            let name = self
                .namer
                .name(self.schedule.names[id.index()].unwrap_or(unnamed));
            let (ty, text) = (type_name(self.kernel.exprs.ty(id)), self.expr(id));
            self.line(format_args!("const {ty} {name} = {text};"));
            self.bound[id.index()] = Some(name);
        }
        self.site += 1;
    }

    /// Names `value`, and returns its type and name.
    pub(super) fn declare(&mut self, value: Handle<Value>, unnamed: &str) -> String {
        let name = self.schedule.value_names[value.index()].unwrap_or(unnamed);
        let name = self.namer.name(name);
        let declaration = format!("{} {name}", type_name(self.kernel.values[value].ty));
        self.values[value.index()] = name;
        declaration
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt.kind {
            StmtKind::Name { .. } => {}
            StmtKind::Read { value, variable } => {
                let name = self.variables[variable.index()].clone();
                if self.schedule.stays_in_variable[value.index()] {
                    self.values[value.index()] = name;
                } else {
                    let copy = self.declare(value, &self.kernel.variables[variable].name);
                    self.line(format_args!("const {copy} = {name};"));
                }
            }
            StmtKind::Assign { variable, expr } => {
                let (name, text) = (self.variables[variable.index()].clone(), self.expr(expr));
                self.line(format_args!("{name} = {text};"));
            }
            StmtKind::Load { .. }
            | StmtKind::Store { .. }
            | StmtKind::LoadRun { .. }
            | StmtKind::StoreRun { .. } => {
                self.locate(stmt.position);
                self.access(&stmt.kind);
            }
            StmtKind::LoadTexel { .. } | StmtKind::StoreTexel { .. } => {
                self.locate(stmt.position);
                self.texel_access(&stmt.kind);
            }
            StmtKind::Check {
                holds,
                report,
                ref arguments,
            } => {
                self.locate(stmt.position);
                self.check(holds, report, arguments);
            }
            StmtKind::Fault {
                report,
                ref arguments,
            } => {
                self.locate(stmt.position);
                self.fault(report, arguments);
            }
            StmtKind::Barrier => {
                self.locate(stmt.position);
                self.barrier();
            }
            StmtKind::Fence => self.fence(),
            StmtKind::Shuffle {
                value,
                memory,
                ref operands,
            } => self.shuffle(value, memory, operands),
            StmtKind::Atomic { .. } => {
                self.locate(stmt.position);
                self.atomic(&stmt.kind);
            }
            StmtKind::Print {
                report,
                ref arguments,
            } => self.print(report, arguments),
            StmtKind::If {
                condition,
                ref yes,
                ref no,
            } => self.branch(condition, yes, no),
            StmtKind::Scope { label, ref body } => self.labelled(label, None, body),
            StmtKind::Loop { label, ref body } => {
                self.keep_scalar(None, body);
                self.labelled(label, Some(";;".into()), body);
            }
            StmtKind::For {
                label,
                counter,
                start,
                end,
                ref body,
            } => {
                let (start, end) = (self.expr(start), self.expr(end).compared());
                let declaration = self.declare(counter, "i");
                let name = &self.values[counter.index()];
                let header = format!("{declaration} = {start}; {name} < {end}; ++{name}");
                self.keep_scalar(Some(counter), body);
                self.labelled(label, Some(header), body);
            }
            StmtKind::Break(label) => self.jump(label, true),
            StmtKind::Continue(label) => self.jump(label, false),
        }
    }

    fn branch<'b>(&mut self, condition: ExprId, yes: &'b [Stmt], mut no: &'b [Stmt]) {
        let condition = self.expr(condition);
        if self.depth >= DEEPEST {
            let [otherwise, end] = ["otherwise", "end_if"].map(|name| self.namer.name(name));
            self.line(format_args!("if ({}) goto {otherwise};", condition.not()));
            self.block(yes);
            self.line(format_args!("goto {end};"));
            self.line(format_args!("{otherwise}:;"));
            self.block(no);
            return self.line(format_args!("{end}:;"));
        }
        self.line(format_args!("if ({condition}) {{"));
        self.indented(yes);
        for _ in 0..DEEPEST {
            let [
                Stmt {
                    kind:
                        StmtKind::If {
                            condition,
                            yes,
                            no: rest,
                        },
                    ..
                },
            ] = no
            else {
                break;
            };
            if !self.schedule.bindings[self.site].is_empty() {
                break;
            }
            self.site += 1;
            let condition = self.expr(*condition);
            self.line(format_args!("}} else if ({condition}) {{"));
            self.indented(yes);
            no = rest;
        }
        if !no.is_empty() {
            self.line("} else {");
            self.indented(no);
        }
        self.line("}");
    }

    fn keep_scalar(&mut self, counter: Option<Handle<Value>>, body: &[Stmt]) {
        if self.options.may_miscount && !vectorizing::only_steps(self.kernel, counter, body) {
            self.line(vectorizing::SCALAR);
        }
    }

    /// A loop with this header, or else a scope, which needs no braces as all names differ.
    fn labelled(&mut self, label: Handle<Label>, header: Option<String>, body: &[Stmt]) {
        let is_loop = header.is_some();
        self.jumps.push(Jumps {
            label,
            is_loop,
            end: None,
            next: None,
        });
        match header {
            Some(header) => {
                match self.kernel.unrolled.get(&label) {
                    Some(0) => self.line("#pragma unroll"),
                    Some(times) => self.line(format_args!("#pragma unroll {times}")),
                    None => {}
                }
                self.line(format_args!("for ({header}) {{"));
                self.indented(body);
            }
            None => self.block(body),
        }
        let jumps = self.jumps.pop().expect("pushed above");
        if let Some(next) = jumps.next {
            self.line(format_args!("{next}:;"));
        }
        if is_loop {
            self.line("}");
        }
        if let Some(end) = jumps.end {
            self.line(format_args!("{end}:;"));
        }
    }

    fn jump(&mut self, label: Handle<Label>, leaves: bool) {
        let target = self.jumps.iter().rposition(|jumps| jumps.label == label);
        let target = target.expect("a jump is inside what it names");
        if self.jumps.iter().rposition(|jumps| jumps.is_loop) == Some(target) {
            return self.line(if leaves { "break;" } else { "continue;" });
        }
        let jumps = &mut self.jumps[target];
        let (name, suffix) = match leaves {
            true => (&mut jumps.end, "end"),
            false => (&mut jumps.next, "next"),
        };
        let stem = &self.kernel.labels[label].name;
        let name = name.get_or_insert_with(|| self.namer.name(&format!("{stem}_{suffix}")));
        let text = format!("goto {name};");
        self.line(text);
    }
}
