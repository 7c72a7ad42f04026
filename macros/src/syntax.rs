//! Small questions about syntax, and the tokens that all expansions share.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use typecl_codegen::Scalar;

/// The runtime crate.
pub fn runtime(span: Span) -> TokenStream {
    let name = Ident::new(crate::runtime_name::get(), span);
    quote_spanned!(span=> ::#name)
}

/// The module through which expansions reach all that users do not name.
pub fn private(span: Span) -> TokenStream {
    let runtime = runtime(span);
    quote_spanned!(span=> #runtime::internal)
}

/// A variable of ours. It has the user's own `span`, or rustc would blame the whole item for its errors.
pub fn hidden(name: &str, span: Span) -> Ident {
    Ident::new(&format!("__{name}"), span)
}

/// Keeps an item out of the docs, and lints out of the item.
pub fn generated() -> TokenStream {
    let quiet = quiet();
    quote!(#[doc(hidden)] #quiet)
}

/// The user's own copy of the code gets these lints.
pub fn quiet() -> TokenStream {
    quote! {
        #[allow(
            warnings, unused, nonstandard_style, unreachable_pub, unused_qualifications,
            unused_results, trivial_casts, trivial_numeric_casts,
            overflowing_literals, arithmetic_overflow,
            unconditional_panic, unfulfilled_lint_expectations, clippy::all, clippy::pedantic,
            clippy::nursery, clippy::restriction
        )]
    }
}

/// The name of a method's companion.
pub fn companion_name(method: &Ident) -> Ident {
    format_ident!("__k_{}", method.unraw(), span = method.span())
}

pub fn scalar_named(name: &str) -> Option<Scalar> {
    Some(match name {
        "bool" => Scalar::Bool,
        "u8" => Scalar::U8,
        "u16" => Scalar::U16,
        "u32" | "char" => Scalar::U32,
        "u64" => Scalar::U64,
        "i8" => Scalar::I8,
        "i16" => Scalar::I16,
        "i32" => Scalar::I32,
        "i64" => Scalar::I64,
        "f32" => Scalar::F32,
        "f64" => Scalar::F64,
        _ => return None,
    })
}

/// `usize` and `isize` have no [`scalar_named`], since a macro may run on another machine than the
/// program does.
pub fn is_primitive_name(name: &str) -> bool {
    scalar_named(name).is_some() || matches!(name, "usize" | "isize")
}

/// `ty` without parentheses, visible or from a `macro_rules!` fragment.
pub fn bare_type(ty: &syn::Type) -> &syn::Type {
    match ty {
        syn::Type::Group(group) => bare_type(&group.elem),
        syn::Type::Paren(paren) => bare_type(&paren.elem),
        _ => ty,
    }
}

/// The same for an expression.
pub fn bare_expr(expr: &syn::Expr) -> &syn::Expr {
    match expr {
        syn::Expr::Group(group) => bare_expr(&group.expr),
        syn::Expr::Paren(paren) => bare_expr(&paren.expr),
        _ => expr,
    }
}

/// The name of a type that is one word.
pub fn type_name(ty: &syn::Type) -> Option<String> {
    match bare_type(ty) {
        syn::Type::Path(path) if path.qself.is_none() => Some(path.path.get_ident()?.to_string()),
        _ => None,
    }
}

pub fn last_segment(path: &syn::Path) -> &syn::PathSegment {
    path.segments.last().expect("syn parses no empty path")
}

pub fn last_name(path: &syn::Path) -> String {
    last_segment(path).ident.unraw().to_string()
}

/// The first type between the angle brackets of a path's last segment.
pub fn first_type_argument(path: &syn::Path) -> Option<&syn::Type> {
    let syn::PathArguments::AngleBracketed(arguments) = &last_segment(path).arguments else {
        return None;
    };
    arguments.args.iter().find_map(|argument| match argument {
        syn::GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}

/// Whether a name is spelled as those of types, variants and constants are.
pub fn is_capitalised(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}

/// Whether a name is in a script that has no capitals.
pub fn is_caseless(name: &str) -> bool {
    name.starts_with(|it: char| it.is_alphabetic() && !it.is_lowercase() && !it.is_uppercase())
}

/// Whether some edition reserves a word.
pub fn is_keyword(word: &Ident) -> bool {
    word == "gen" || syn::parse2::<Ident>(quote!(#word)).is_err()
}

/// Replaces tokens at any depth. `replace` sees the rest of a group, and may give what stands for
/// its first few tokens.
pub fn substitute(
    tokens: TokenStream,
    replace: &impl Fn(&[TokenTree]) -> Option<(usize, TokenStream)>,
) -> TokenStream {
    let tokens = Vec::from_iter(tokens);
    let (mut rest, mut out) = (&tokens[..], TokenStream::new());
    while let Some(first) = rest.first() {
        let (used, new) = replace(rest).unwrap_or_else(|| match first {
            TokenTree::Group(group) => {
                let mut new = Group::new(group.delimiter(), substitute(group.stream(), replace));
                new.set_span(group.span());
                (1, TokenTree::from(new).into())
            }
            _ => (1, first.clone().into()),
        });
        out.extend(new);
        rest = &rest[used..];
    }
    out
}

/// Gathers errors, so that all are reported at once.
#[derive(Default)]
pub struct Errors(Option<syn::Error>);

impl Errors {
    pub fn push(&mut self, error: syn::Error) {
        match &mut self.0 {
            Some(first) => first.combine(error),
            None => self.0 = Some(error),
        }
    }

    pub fn add(&mut self, at: impl quote::ToTokens, message: impl std::fmt::Display) {
        self.push(syn::Error::new_spanned(at, message));
    }

    pub fn append(&mut self, other: Self) {
        other.0.into_iter().for_each(|error| self.push(error));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn into_tokens(self) -> TokenStream {
        (self.0.map(syn::Error::into_compile_error)).unwrap_or_default()
    }
}

/// What stands between the angle brackets of a path's last segment.
pub fn generic_arguments(path: &syn::Path) -> Vec<&syn::GenericArgument> {
    match &last_segment(path).arguments {
        syn::PathArguments::AngleBracketed(arguments) => arguments.args.iter().collect(),
        _ => Vec::new(),
    }
}

/// The name of the atomic that `ty` is spelled as, or as a slice, an array or an `Array` of.
pub fn atomic_name(ty: &syn::Type) -> Option<String> {
    match bare_type(ty) {
        syn::Type::Slice(syn::TypeSlice { elem, .. })
        | syn::Type::Array(syn::TypeArray { elem, .. }) => atomic_name(elem),
        syn::Type::Path(path) if last_name(&path.path) == "Array" => {
            atomic_name(first_type_argument(&path.path)?)
        }
        syn::Type::Path(path) => {
            let name = last_name(&path.path);
            is_primitive_name(&name.strip_prefix("Atomic")?.to_lowercase()).then_some(name)
        }
        _ => None,
    }
}

pub fn is_atomic(ty: &syn::Type) -> bool {
    atomic_name(ty).is_some()
}
