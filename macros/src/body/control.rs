//! Blocks, statements and control flow.

use proc_macro2::Span;
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{Expr, Item, Pat, parse_quote};
use typecl_codegen::tree::{self, Arm, ExprKind, Stmt, Try};

use super::known::Known;
use super::pattern::Bindings;
use super::witness::rewrite;
use super::{Translated, Translator, located};
use crate::syntax::{hidden, last_name, private, runtime};

impl Translator {
    pub(super) fn control(&mut self, expr: &mut Expr) -> Translated {
        match expr {
            Expr::Block(block) if block.label.is_none() => self.block(&mut block.block),
            Expr::Block(block) => {
                let label = self.scopes.enter_label(block.label.as_ref(), false);
                let body = self.block(&mut block.block);
                self.scopes.leave_label();
                Translated::new(ExprKind::Labelled(label, body.tree), body.start)
            }
            Expr::Unsafe(block) => {
                let was_unsafe = std::mem::replace(&mut self.scopes.is_unsafe, true);
                let body = self.block(&mut block.block);
                self.scopes.is_unsafe = was_unsafe;
                body
            }
            Expr::If(branch) => self.if_expr(branch),
            Expr::Let(test) => {
                let subject = self.expr(&mut test.expr).tree;
                let pattern = self.pattern(&mut test.pat, Known::Nothing, &mut Bindings::new(true));
                Translated::new(ExprKind::Let(pattern, subject), test.let_token.span)
            }
            Expr::Match(choice) => {
                let subject = self.expr(&mut choice.expr).tree;
                let mut known = Known::Nothing;
                let arms = choice
                    .arms
                    .iter_mut()
                    .map(|arm| self.arm(arm, &mut known))
                    .collect();
                Translated::new(ExprKind::Match(subject, arms), choice.match_token.span)
                    .knowing(known)
            }
            Expr::Loop(repeat) => {
                let label = self.enter_loop(repeat.label.as_ref(), &repeat.attrs);
                let body = self.block(&mut repeat.body).tree;
                self.scopes.leave_label();
                Translated::new(ExprKind::Loop(label, body), repeat.loop_token.span)
            }
            Expr::While(repeat) => self.while_loop(repeat),
            Expr::ForLoop(repeat) => self.for_loop(repeat),
            Expr::Break(jump) => {
                let kind = ExprKind::Break(
                    self.scopes.label(jump.label.as_ref()),
                    self.optional(&mut jump.expr),
                );
                Translated::new(kind, jump.break_token.span)
            }
            Expr::Continue(jump) => {
                let kind = ExprKind::Continue(self.scopes.label(jump.label.as_ref()));
                Translated::new(kind, jump.continue_token.span)
            }
            Expr::Return(jump) => {
                let kind = ExprKind::Break(self.scopes.body(), self.optional(&mut jump.expr));
                Translated::new(kind, jump.return_token.span)
            }
            Expr::Try(attempt) => self.attempt(attempt),
            Expr::Async(_) | Expr::Await(_) => self.refuse(
                expr,
                "a kernel cannot be asynchronous; call the function directly",
            ),
            Expr::RawAddr(_) => {
                self.refuse(expr, "a kernel cannot use raw pointers; use a reference")
            }
            _ => self.refuse(expr, "a kernel cannot use this kind of expression"),
        }
    }

    pub(super) fn block(&mut self, block: &mut syn::Block) -> Translated {
        let (mark, outer) = (self.scopes.mark(), std::mem::take(&mut self.preludes));
        for stmt in &mut block.stmts {
            if let syn::Stmt::Item(item) = stmt {
                self.item(item);
            }
        }
        let (mut stmts, mut tail) = (Vec::new(), None);
        let (mut marks, mut preludes) = (Vec::new(), Vec::new());
        self.facts.enter_block();
        let last = block
            .stmts
            .iter()
            .rposition(|it| !matches!(it, syn::Stmt::Item(_)));
        for (index, stmt) in block.stmts.iter_mut().enumerate() {
            if let syn::Stmt::Macro(call) = stmt {
                let (attrs, mac) = (call.attrs.clone(), call.mac.clone());
                let end = call
                    .semi_token
                    .or((Some(index) != last).then(Default::default));
                *stmt = syn::Stmt::Expr(Expr::Macro(syn::ExprMacro { attrs, mac }), end);
            }
            marks.push(self.facts.mark());
            match stmt {
                syn::Stmt::Local(local) => stmts.push(self.let_statement(local)),
                syn::Stmt::Expr(expr, None) if Some(index) == last => tail = Some(self.expr(expr)),
                // What syn makes of a lone semicolon.
                syn::Stmt::Expr(Expr::Verbatim(tokens), _) if tokens.is_empty() => {}
                syn::Stmt::Expr(expr, _) => stmts.push(Stmt::Expr(self.expr(expr).tree)),
                syn::Stmt::Item(_) | syn::Stmt::Macro(_) => {}
            }
            preludes.push(std::mem::take(&mut self.preludes));
        }
        self.scopes.close(mark);
        self.preludes = outer;
        let added = self.facts.leave_block(&marks).into_iter().zip(preludes);
        for (stmt, (groups, preludes)) in std::mem::take(&mut block.stmts).into_iter().zip(added) {
            block.stmts.push(syn::Stmt::Item(Item::Verbatim(groups)));
            block.stmts.extend(preludes.into_iter().chain([stmt]));
        }
        let known = tail.as_ref().map_or(Known::Nothing, |it| it.known.clone());
        let kind = ExprKind::Block(stmts, tail.map(|it| it.tree));
        Translated::new(kind, block.brace_token.span.join()).knowing(known)
    }

    /// A function inside device code is device code too.
    fn item(&mut self, item: &mut Item) {
        let is_marked = |it: &syn::Attribute| matches!(&*last_name(it.path()), "device" | "kernel");
        match item {
            Item::Fn(function) => {
                self.scopes.declare_item(&function.sig.ident);
                if !function.attrs.iter().any(is_marked) && function.sig.constness.is_none() {
                    let runtime = runtime(Span::call_site());
                    function.attrs.insert(0, parse_quote!(#[#runtime::device]));
                }
            }
            Item::Const(constant) => self.scopes.declare_item(&constant.ident),
            Item::Static(constant) => self.scopes.declare_item(&constant.ident),
            Item::Macro(definition) => self.errors.push(super::macros::foreign(&definition.mac)),
            _ => {}
        }
    }

    fn let_statement(&mut self, local: &mut syn::Local) -> Stmt {
        let span = local.let_token.span;
        let written = match &local.pat {
            Pat::Type(typed) => Some(Known::of_type(&typed.ty)),
            _ => None,
        };
        let needs_type = written.as_ref().is_some_and(|it| !it.is_number());
        let Some(init) = &mut local.init else {
            let mut bindings = Bindings::new(false);
            let pattern = self.pattern(&mut local.pat, Known::Nothing, &mut bindings);
            let fact = (needs_type && matches!(pattern, tree::Pattern::Bind(..))).then(|| {
                let ((fact, slot), private) = (self.type_slot(local.pat.span()), private(span));
                local.init = Some(syn::LocalInit {
                    eq_token: Default::default(),
                    expr: parse_quote!(#private::at(#slot)),
                    diverge: None,
                });
                fact
            });
            return Stmt::Declare(
                bindings.variables.into_iter().map(|it| it.1).collect(),
                fact,
            );
        };
        let mut value = self.expecting(&mut init.expr, &written.unwrap_or(Known::Nothing));
        let otherwise = init.diverge.as_mut().map(|it| self.expr(&mut it.1).tree);
        let mut bindings = Bindings::new(otherwise.is_some());
        let pattern = self.pattern(&mut local.pat, value.known, &mut bindings);
        if let Pat::Type(typed) = &local.pat
            && needs_type
            && !bindings.has_ref
        {
            let fact = self.witness_type(&mut init.expr, typed.ty.span());
            value.tree = located(ExprKind::Convert(value.tree, fact), value.start);
        }
        Stmt::Let(pattern, value.tree, otherwise)
    }

    fn if_expr(&mut self, branch: &mut syn::ExprIf) -> Translated {
        let mark = self.scopes.mark();
        let (condition, yes) = (
            self.expr(&mut branch.cond).tree,
            self.block(&mut branch.then_branch),
        );
        self.scopes.close(mark);
        let no = branch.else_branch.as_mut().map(|it| self.expr(&mut it.1));
        let (no, other) = no.map(|it| (it.tree, it.known)).unzip();
        let known = yes.known.or_number(other.unwrap_or(Known::Nothing));
        Translated::new(ExprKind::If(condition, yes.tree, no), branch.if_token.span).knowing(known)
    }

    /// `result` gathers what the arms tell of their type.
    fn arm(&mut self, arm: &mut syn::Arm, result: &mut Known) -> Arm {
        let (mark, mut bindings) = (self.scopes.mark(), Bindings::new(true));
        let pattern = self.pattern(&mut arm.pat, Known::Nothing, &mut bindings);
        let outermost = matches!(&pattern, tree::Pattern::Or(_, locals) if !locals.is_empty());
        if arm.guard.is_some() && bindings.choices > usize::from(outermost) {
            self.errors.add(
                &arm.pat,
                "in a kernel, a `|` that binds variables under a guard must be outermost; \
                 write `Some(A(x)) | Some(B(x))` for `Some(A(x) | B(x))`",
            );
        }
        let guard = arm.guard.as_mut().map(|it| self.expr(&mut it.1).tree);
        let body = self.expecting(&mut arm.body, result);
        *result = body.known.or_number(result.clone());
        arm.comma.get_or_insert_default();
        self.scopes.close(mark);
        Arm {
            pattern,
            guard,
            body: body.tree,
        }
    }

    fn enter_loop(
        &mut self,
        label: Option<&syn::Label>,
        attributes: &[syn::Attribute],
    ) -> tree::LabelId {
        let label = self.scopes.enter_label(label, true);
        for attribute in attributes.iter().filter(|it| it.path().is_ident("unroll")) {
            let times = match attribute.meta {
                syn::Meta::Path(_) => Some(0),
                _ => attribute
                    .parse_args::<syn::LitInt>()
                    .and_then(|it| it.base10_parse())
                    .ok()
                    .filter(|it| (1..=1024).contains(it)),
            };
            match times {
                Some(times) => self.unrolled.push((label, times)),
                None => self.errors.add(
                    attribute,
                    "write `#[unroll]`, or `#[unroll(4)]` with a number from 1 to 1024",
                ),
            }
        }
        label
    }

    fn while_loop(&mut self, repeat: &mut syn::ExprWhile) -> Translated {
        let (mark, start) = (self.scopes.mark(), repeat.while_token.span);
        let label = self.enter_loop(repeat.label.as_ref(), &repeat.attrs);
        let (condition, body) = (
            self.expr(&mut repeat.cond).tree,
            self.block(&mut repeat.body).tree,
        );
        self.scopes.leave_label();
        self.scopes.close(mark);
        let end = located(ExprKind::Break(label, None), start);
        let trip = located(ExprKind::If(condition, body, Some(end)), start);
        Translated::new(ExprKind::Loop(label, trip), start)
    }

    fn for_loop(&mut self, repeat: &mut syn::ExprForLoop) -> Translated {
        let iterable = self.expr(&mut repeat.expr);
        let (span, mark) = (iterable.start, self.scopes.mark());
        let private = private(span);
        rewrite(
            &mut repeat.expr,
            span,
            |it| quote_spanned!(span=> #private::iterable(#it)),
        );
        let label = self.enter_loop(repeat.label.as_ref(), &repeat.attrs);
        let pattern = self.irrefutable(&mut repeat.pat, iterable.known.item());
        let body = self.block(&mut repeat.body).tree;
        self.scopes.leave_label();
        self.scopes.close(mark);
        Translated::new(
            ExprKind::For(label, pattern, iterable.tree, body),
            repeat.for_token.span,
        )
    }

    fn attempt(&mut self, attempt: &mut syn::ExprTry) -> Translated {
        let (operand, span) = (self.expr(&mut attempt.expr), attempt.question_token.span);
        let (result, result_slot) = self.type_slot(span);
        let (convert, slot) = self.operator_slot("Try", span);
        let (private, tried) = (private(span), hidden("tried", span));
        rewrite(&mut attempt.expr, span, |it| {
            quote_spanned!(span=> {
                if false { return #private::at(#result_slot); }
                let #tried = #it;
                #private::tie(#slot, #private::pair(#result_slot, #private::of(&#tried)));
                #tried
            })
        });
        let attempt = Try {
            operand: operand.tree,
            label: self.scopes.body(),
            result,
            convert,
        };
        Translated::new(ExprKind::Try(attempt), operand.start)
    }

    pub(super) fn closure(&mut self, closure: &mut syn::ExprClosure) -> Translated {
        let known = self.closure_parameter.take().unwrap_or(Known::Nothing);
        if let Some(token) = closure.asyncness {
            return self.refuse(
                token,
                "a kernel cannot be asynchronous; use a plain closure",
            );
        }
        let (mark, label, start) = (
            self.scopes.mark(),
            self.scopes.enter_body(),
            closure.or1_token.span,
        );
        let parameters = closure.inputs.iter_mut().map(|input| tree::Parameter {
            pattern: self.irrefutable(input, known.clone()),
            ty: None,
            is_writable: false,
        });
        let parameters = parameters.collect();
        let Translated {
            tree: expr, known, ..
        } = self.expr(&mut closure.body);
        let (mut result, mut tie) = (None, None);
        if let syn::ReturnType::Type(_, ty) = &closure.output {
            let ((fact, slot), private) = (self.type_slot(ty.span()), private(start));
            tie = Some(quote_spanned!(start=> return #private::at(#slot);));
            result = Some(fact);
        }
        // Unreachable code is not borrow-checked, and a closure is checked on its own.
        let body = &closure.body;
        *closure.body = Expr::Verbatim(quote_spanned!(start=> { loop {} #tie (#body) }));
        let captured = self.scopes.leave_body();
        self.scopes.close(mark);
        let moved = closure.capture.map_or_else(Vec::new, |_| captured);
        let body = tree::Body {
            parameters,
            result,
            label,
            expr,
        };
        let known = Known::Closure(known.or_number(Known::Nothing).into());
        Translated::new(ExprKind::Closure(tree::Shared(body.into()), moved), start).knowing(known)
    }
}
