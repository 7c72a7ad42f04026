//! Types and syntax that are refused on sight. rustc would refuse most of them too, through a
//! missing trait, but once for each use.

use std::collections::HashSet;

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Signature, Type};

use crate::syntax::{Errors, bare_type, first_type_argument, last_name};
use crate::{bounds, cfg};

const VEC: &str = "a kernel cannot use a `Vec`; use a slice, or an array of a fixed length";
const STRING: &str = "a kernel cannot use strings; use bytes, as in `&[u8]`";
const WIDE: &str =
    "a kernel cannot use 128-bit integers; use two `u64`s, with `typecl::math::mul_hi`";
const HEAP: &str = "a kernel cannot allocate; hold the value itself, or a reference to it";

/// Why a function cannot return `ty`, for the types that a companion cannot name.
pub fn refused_result(ty: &Type) -> Option<&'static str> {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_type_impl_trait(&mut self, _: &syn::TypeImplTrait) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    finder.visit_type(bounds::yielded(ty).unwrap_or(ty));
    match bare_type(ty) {
        Type::Never(_) => Some("a device function cannot return `!`; call `panic!` in its caller"),
        _ if finder.0 => Some(
            "a device function can return no `impl Trait` but `impl Iterator<Item = …>`; return data, or take the code that uses it as a closure",
        ),
        _ => None,
    }
}

pub fn check(signature: &Signature, block: &syn::Block) -> Errors {
    let mut checker = Checker::default();
    if let Some(token) = signature.asyncness {
        checker.refuse(
            token,
            "a device function cannot be `async`; launches are asynchronous already",
        );
    }
    if let syn::ReturnType::Type(_, ty) = &signature.output
        && let Some(message) = refused_result(ty)
    {
        checker.refuse(ty, message);
    }
    checker.visit_signature(signature);
    checker.visit_block(block);
    checker.errors
}

#[derive(Default)]
struct Checker {
    errors: Errors,
    said: HashSet<&'static str>,
    /// Whether the next attributes are those of a loop.
    is_at_loop: bool,
}

impl Checker {
    fn refuse(&mut self, at: impl ToTokens, message: &'static str) {
        if self.said.insert(message) {
            self.errors.add(at, message);
        }
    }
}

impl Visit<'_> for Checker {
    fn visit_item(&mut self, _: &syn::Item) {}

    /// The host evaluates these.
    fn visit_expr_const(&mut self, _: &syn::ExprConst) {}

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        if cfg::is_conditional(attribute) {
            self.errors.push(cfg::misplaced(attribute));
        } else if attribute.path().is_ident("unroll") && !std::mem::take(&mut self.is_at_loop) {
            self.refuse(attribute, "`#[unroll]` goes on a `for`, `while` or `loop`");
        }
    }

    fn visit_stmt(&mut self, stmt: &syn::Stmt) {
        self.is_at_loop = false;
        visit::visit_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &syn::Expr) {
        self.is_at_loop = matches!(
            expr,
            syn::Expr::ForLoop(_) | syn::Expr::While(_) | syn::Expr::Loop(_)
        );
        visit::visit_expr(self, expr);
    }

    fn visit_type(&mut self, ty: &Type) {
        let message = match ty {
            Type::TraitObject(_) => {
                "a kernel cannot use `dyn`; use a generic parameter, or an enum"
            }
            Type::Ptr(_) => "a kernel cannot use raw pointers; use a reference, or an index",
            Type::BareFn(_) => {
                "a kernel cannot use function pointers; take an `impl Fn`, and pass a closure"
            }
            // Users have their own `Vec` and `Box`, but not generic ones.
            Type::Path(path) => match (&*last_name(&path.path), first_type_argument(&path.path)) {
                ("Vec", Some(_)) => VEC,
                ("Box" | "Rc" | "Arc", Some(_)) => HEAP,
                ("String" | "str", _) => STRING,
                ("i128" | "u128", _) => WIDE,
                _ => return visit::visit_type(self, ty),
            },
            _ => return visit::visit_type(self, ty),
        };
        self.refuse(ty, message);
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let syn::Expr::Path(function) = &*call.func
            && let [.., owner, name] = Vec::from_iter(&function.path.segments)[..]
        {
            match (
                &*owner.ident.to_string(),
                &*name.ident.to_string(),
                call.args.len(),
            ) {
                ("Vec", "new", 0) | ("Vec", "with_capacity", _) => {
                    return self.refuse(function, VEC);
                }
                ("Box", "new", 1) => return self.refuse(function, HEAP),
                ("String", ..) => return self.refuse(function, STRING),
                ("i128" | "u128", ..) => return self.refuse(function, WIDE),
                _ => {}
            }
        }
        visit::visit_expr_call(self, call);
    }

    fn visit_lit_int(&mut self, literal: &syn::LitInt) {
        if literal.suffix().ends_with("128") {
            self.refuse(literal, WIDE);
        }
    }
}
