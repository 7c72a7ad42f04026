//! Refuses a barrier or a collective that some work items of a group could miss.
//!
//! This sees one function, and trusts what it cannot see: parameters of helpers, and the results of
//! calls whose arguments do not vary. The compiler repeats the analysis on the whole kernel.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, FnArg, Pat, Type};

use crate::syntax::{bare_expr, bare_type, last_name};

/// The methods of `Id` that need a group or a grid.
const GEOMETRY: &[&str] = &[
    "group",
    "sub_group",
    "local_id",
    "group_id",
    "group_size",
    "group_count",
    "grid_size",
];

/// What the analysis tells apart.
#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Plain,
    Id,
    Group,
    SubGroup,
    /// Memory that work items write: its size is uniform, and its contents vary.
    Shared,
}

#[derive(Default)]
pub struct Uniformity {
    /// The names in scope, each with the number of its declaration and its kind.
    names: Vec<(String, usize, Kind)>,
    declarations: usize,
    /// The declarations that vary.
    varying: HashSet<usize>,
    /// The loops, by number, that work items may leave at different times, and why.
    left_early: HashMap<usize, TokenStream>,
    /// The open loops and labelled blocks: number, label, whether it is a loop, and whether all
    /// work items entered it.
    targets: Vec<(usize, Option<String>, bool)>,
    target_count: usize,
    /// The conditions around the code at hand that vary.
    conditions: Vec<TokenStream>,
    /// Jumps that only some work items took: the depth of the target, and the condition.
    jumps: Vec<(usize, TokenStream)>,
    /// Whether the expression at hand has met something that varies.
    varies: bool,
    /// The axes on which a group is one work item wide.
    narrow_axes: Vec<&'static str>,
    pub needs_group: bool,
    pub error: Option<syn::Error>,
}

impl Uniformity {
    /// `group` is the kernel's option, if this is a kernel.
    pub fn of(
        signature: &syn::Signature,
        block: &syn::Block,
        group: Option<Option<&Expr>>,
    ) -> Self {
        let mut analysis = Self::default();
        let extents = match group.flatten().map(bare_expr) {
            Some(Expr::Array(array)) => Vec::from_iter(&array.elems),
            Some(Expr::Tuple(tuple)) => Vec::from_iter(&tuple.elems),
            other => Vec::from_iter(other),
        };
        let axes = ["x", "y", "z"].into_iter().zip(extents);
        analysis.narrow_axes = axes
            .filter(|it| it.1.to_token_stream().to_string() == "1")
            .map(|it| it.0)
            .collect();
        loop {
            let known = analysis.varying.len() + analysis.left_early.len();
            (analysis.declarations, analysis.target_count) = (0, 0);
            analysis.names.clear();
            for input in &signature.inputs {
                if let FnArg::Typed(typed) = input {
                    analysis.declare(&typed.pat, kind_of(&typed.ty, group.is_some()), false);
                }
            }
            analysis.target(None, false, |this| this.visit_block(block));
            if !analysis.needs_group || known == analysis.varying.len() + analysis.left_early.len()
            {
                return analysis;
            }
        }
    }

    fn cause(&self) -> Option<&TokenStream> {
        self.conditions
            .first()
            .or(self.jumps.first().map(|it| &it.1))
    }

    fn declare(&mut self, pattern: &Pat, kind: Kind, varies: bool) {
        struct Names(Vec<String>);

        impl Visit<'_> for Names {
            fn visit_pat_ident(&mut self, name: &syn::PatIdent) {
                self.0.push(name.ident.to_string());
                visit::visit_pat_ident(self, name);
            }
        }
        let mut names = Names(Vec::new());
        names.visit_pat(pattern);
        for name in names.0 {
            self.declarations += 1;
            self.varying.extend(varies.then_some(self.declarations));
            self.names.push((name, self.declarations, kind));
        }
    }

    fn variable(&self, expr: &Expr) -> Option<(usize, Kind)> {
        let Expr::Path(path) = bare_expr(expr) else {
            return None;
        };
        let name = path.path.get_ident()?.to_string();
        self.names
            .iter()
            .rev()
            .find(|it| it.0 == name)
            .map(|it| (it.1, it.2))
    }

    fn kind(&self, expr: &Expr) -> Kind {
        match bare_expr(expr) {
            Expr::MethodCall(call)
                if call.method == "group" && self.kind(&call.receiver) == Kind::Id =>
            {
                Kind::Group
            }
            Expr::MethodCall(call)
                if call.method == "sub_group" && self.kind(&call.receiver) == Kind::Id =>
            {
                Kind::SubGroup
            }
            other => self.variable(other).map_or(Kind::Plain, |it| it.1),
        }
    }

    /// Visits `expr`, and returns whether it varies.
    fn value(&mut self, expr: &Expr) -> bool {
        let outer = std::mem::take(&mut self.varies);
        self.visit_expr(expr);
        std::mem::replace(&mut self.varies, outer)
    }

    /// Visits code that runs depending on `condition`.
    fn under(&mut self, condition: &Expr, varies: bool, body: impl FnOnce(&mut Self)) {
        let depth = self.conditions.len();
        self.conditions
            .extend(varies.then(|| condition.to_token_stream()));
        body(self);
        self.conditions.truncate(depth);
        self.varies |= varies;
    }

    /// Visits a loop, a labelled block or a body, which jumps can leave.
    fn target(&mut self, label: Option<&syn::Label>, is_loop: bool, body: impl FnOnce(&mut Self)) {
        let (number, depth, names) = (self.target_count, self.targets.len(), self.names.len());
        self.target_count += 1;
        self.targets
            .push((number, label.map(|it| it.name.to_string()), is_loop));
        self.jumps.extend(
            self.left_early
                .get(&number)
                .map(|cause| (depth, cause.clone())),
        );
        body(self);
        self.varies |= self.jumps.iter().any(|it| it.0 == depth);
        self.jumps.retain(|it| it.0 < depth);
        self.targets.pop();
        self.names.truncate(names);
    }

    /// A jump to the target at `depth`, which leaves all loops from `leaves` on.
    fn jump(&mut self, depth: Option<usize>, is_continue: bool) {
        let (Some(depth), Some(cause)) = (depth, self.cause().cloned()) else {
            return;
        };
        for (number, _, is_loop) in &self.targets[depth + usize::from(is_continue)..] {
            if *is_loop {
                self.left_early
                    .entry(*number)
                    .or_insert_with(|| cause.clone());
            }
        }
        self.jumps.push((depth, cause));
    }

    fn loop_named(&self, label: Option<&syn::Lifetime>) -> Option<usize> {
        let label = label.map(ToString::to_string);
        self.targets
            .iter()
            .rposition(|it| if label.is_some() { it.1 == label } else { it.2 })
    }

    fn assign(&mut self, mut target: &Expr, varies: bool) {
        let varies = self.value(target) | varies | self.cause().is_some();
        while let Expr::Index(syn::ExprIndex { expr: base, .. })
        | Expr::Field(syn::ExprField { base, .. }) = bare_expr(target)
        {
            target = base;
        }
        if let Some((declaration, Kind::Plain)) = self.variable(target) {
            self.varying.extend(varies.then_some(declaration));
        }
    }

    fn method_call(&mut self, call: &syn::ExprMethodCall) {
        let (kind, name) = (self.kind(&call.receiver), call.method.to_string());
        self.needs_group |= matches!(kind, Kind::Group | Kind::SubGroup)
            || (kind == Kind::Id && GEOMETRY.contains(&&*name));
        let arguments = Vec::from_iter(call.args.iter().map(|it| self.value(it)));
        self.varies |= match (kind, &*name) {
            (Kind::Id, "local_id" | "coordinates") => true,
            (Kind::Id, "x" | "y" | "z") => !self.narrow_axes.contains(&&*name),
            (Kind::Id, _) | (Kind::Group, "len") | (Kind::Shared, "len" | "is_empty" | "shape") => {
                false
            }
            (Kind::Group | Kind::SubGroup, "index" | "id") => true,
            (Kind::SubGroup, "len") => false,
            (Kind::Group | Kind::SubGroup, _) => {
                self.synchronize(&call.method);
                let picks =
                    matches!(&*name, "shuffle" | "broadcast") && arguments.last() == Some(&true);
                kind == Kind::SubGroup || picks || name.ends_with("scan")
            }
            _ => self.value(&call.receiver) || arguments.contains(&true),
        };
    }

    fn synchronize(&mut self, method: &syn::Ident) {
        let (Some(cause), None) = (self.cause(), &self.error) else {
            return;
        };
        let line = method.span().start().line;
        let message = format!(
            "this can differ between the work items of a group, so some could miss the `{method}` on line {line}\n\
             let all of them reach it, and keep only the work under the condition:\n\
             \n    if condition {{ /* work before */ }}\n    group.{method}(…);\n    if condition {{ /* work after */ }}\n\n\
             a loop must make the same trips in all; `group.any(condition)` gives all one answer"
        );
        self.error = Some(syn::Error::new_spanned(cause, message));
    }
}

fn kind_of(ty: &Type, is_kernel: bool) -> Kind {
    match bare_type(ty) {
        Type::Reference(it)
            if is_kernel && (it.mutability.is_some() || crate::syntax::is_atomic(&it.elem)) =>
        {
            Kind::Shared
        }
        Type::Path(path) => match &*last_name(&path.path) {
            "Id" => Kind::Id,
            "Group" if !is_kernel => Kind::Group,
            "SubGroup" if !is_kernel => Kind::SubGroup,
            _ => Kind::Plain,
        },
        _ => Kind::Plain,
    }
}

impl Visit<'_> for Uniformity {
    fn visit_item(&mut self, _: &syn::Item) {}

    fn visit_block(&mut self, block: &syn::Block) {
        let names = self.names.len();
        for stmt in &block.stmts {
            let outer = self.varies;
            self.visit_stmt(stmt);
            if !matches!(stmt, syn::Stmt::Expr(_, None)) {
                self.varies = outer;
            }
        }
        self.names.truncate(names);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let Some(init) = &local.init else {
            return self.declare(&local.pat, Kind::Plain, false);
        };
        // Each part of a tuple has a variable of its own.
        if let (Pat::Tuple(names), Expr::Tuple(parts), None) =
            (&local.pat, &*init.expr, &init.diverge)
            && names.elems.len() == parts.elems.len()
        {
            let parts =
                Vec::from_iter(parts.elems.iter().map(|it| (self.kind(it), self.value(it))));
            return names
                .elems
                .iter()
                .zip(parts)
                .for_each(|(name, it)| self.declare(name, it.0, it.1));
        }
        let (kind, varies) = (self.kind(&init.expr), self.value(&init.expr));
        if let Some((_, otherwise)) = &init.diverge {
            self.under(&init.expr, varies, |this| this.visit_expr(otherwise));
        }
        self.declare(&local.pat, kind, varies);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Path(_) => {
                self.varies |= self
                    .variable(expr)
                    .is_some_and(|it| self.varying.contains(&it.0))
            }
            Expr::Index(it) => {
                self.varies |=
                    self.kind(&it.expr) == Kind::Shared || self.kind(&it.index) == Kind::Id;
                visit::visit_expr(self, expr);
            }
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Assign(it) => {
                let varies = self.value(&it.right);
                self.assign(&it.left, varies);
            }
            Expr::Binary(it) => match it.op.to_token_stream().to_string().as_str() {
                "&&" | "||" => {
                    let varies = self.value(&it.left);
                    self.under(&it.left, varies, |this| this.visit_expr(&it.right));
                }
                op if op.ends_with('=') && !matches!(op, "==" | "!=" | "<=" | ">=") => {
                    let varies = self.value(&it.right);
                    self.assign(&it.left, varies);
                }
                _ => visit::visit_expr(self, expr),
            },
            Expr::Let(it) => {
                let varies = self.value(&it.expr);
                self.declare(&it.pat, Kind::Plain, varies);
                self.varies |= varies;
            }
            Expr::If(it) => {
                let (names, varies) = (self.names.len(), self.value(&it.cond));
                self.under(&it.cond, varies, |this| {
                    this.visit_block(&it.then_branch);
                    this.names.truncate(names);
                    it.else_branch.iter().for_each(|it| this.visit_expr(&it.1));
                });
            }
            Expr::Match(it) => {
                let varies = self.value(&it.expr);
                self.under(&it.expr, varies, |this| {
                    it.arms.iter().for_each(|arm| {
                        let names = this.names.len();
                        this.declare(&arm.pat, Kind::Plain, varies);
                        let guard = arm.guard.as_ref().map_or(&*it.expr, |it| &*it.1);
                        let is_guarded = arm.guard.is_some() && this.value(guard);
                        this.under(guard, is_guarded, |this| this.visit_expr(&arm.body));
                        this.names.truncate(names);
                    })
                });
            }
            Expr::While(it) => self.target(it.label.as_ref(), true, |this| {
                let varies = this.value(&it.cond);
                this.under(&it.cond, varies, |this| this.visit_block(&it.body));
            }),
            Expr::ForLoop(it) => {
                // Only a range shows from outside how many items it has.
                let (varies, is_range) = (self.value(&it.expr), counts(&it.expr));
                self.target(it.label.as_ref(), true, |this| {
                    this.declare(&it.pat, Kind::Plain, varies);
                    this.under(&it.expr, varies && is_range, |this| {
                        this.visit_block(&it.body)
                    });
                });
            }
            Expr::Loop(it) => {
                self.target(it.label.as_ref(), true, |this| this.visit_block(&it.body))
            }
            Expr::Block(it) if it.label.is_some() => {
                self.target(it.label.as_ref(), false, |this| this.visit_block(&it.block))
            }
            Expr::Closure(it) => {
                let outer = (
                    std::mem::take(&mut self.targets),
                    std::mem::take(&mut self.jumps),
                    self.varies,
                );
                self.target(None, false, |this| {
                    it.inputs
                        .iter()
                        .for_each(|input| this.declare(input, Kind::Plain, false));
                    this.visit_expr(&it.body);
                });
                (self.targets, self.jumps, self.varies) = outer;
            }
            Expr::Break(it) => {
                visit::visit_expr(self, expr);
                self.jump(self.loop_named(it.label.as_ref()), false);
            }
            Expr::Continue(it) => self.jump(self.loop_named(it.label.as_ref()), true),
            Expr::Return(_) => {
                visit::visit_expr(self, expr);
                self.jump(Some(0), false);
            }
            _ => visit::visit_expr(self, expr),
        }
    }
}

/// Whether `iterable` is a range, with any adaptors that take no closure.
fn counts(iterable: &Expr) -> bool {
    match bare_expr(iterable) {
        Expr::MethodCall(call) if call.method == "step_by" || call.method == "rev" => {
            counts(&call.receiver)
        }
        other => matches!(other, Expr::Range(_)),
    }
}
