//! Translates a function's body into a syntax tree, and rewrites a copy of it into its *shadow*.
//!
//! The shadow is type-checked but never borrow-checked or run. Where the tree needs to know
//! something that only rustc knows, the shadow ties a zero-sized *slot* to that type or callee, and
//! the slot then gives a *fact*. A rewrite must not change what rustc infers, so each keeps the
//! expected type flowing to the expression that it wraps.

mod call;
mod control;
mod expr;
mod format;
mod known;
mod link;
mod literal;
mod macros;
mod operator;
mod pattern;
mod refusal;
mod scope;
mod signature;
mod uniform;
mod witness;

use std::collections::BTreeMap;

pub use link::STD_FUNCTIONS;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;
pub use refusal::refused_result;
use syn::ext::IdentExt;
use syn::{FnArg, ReturnType, Signature, parse_quote};
use typecl_codegen::tree::{self, ExprKind, Receiver};

pub use uniform::Uniformity;

use self::known::Known;
use self::scope::{Scopes, is_from_macro};
use self::witness::Facts;
use crate::bounds;
use crate::syntax::{Errors, bare_type, hidden, private, type_name};

/// Where a function comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Kernel,
    Free,
    Inherent,
    /// A trait or one of its impls.
    Trait,
    /// typecl's own library, or a derive.
    Builtin,
}

/// What the companion knows of a function.
pub struct Source<'a> {
    pub signature: &'a Signature,
    pub origin: Origin,
    pub tracks_caller: bool,
    /// The slot of each parameter, and the fact of its type if it has one.
    pub slots: Vec<(Ident, Option<TokenStream>)>,
    /// The type of each parameter.
    pub types: Vec<syn::Type>,
    /// The type parameters that stand for numbers.
    pub numbers: Vec<String>,
    /// Whether a user's type parameter is in scope.
    pub is_generic: bool,
}

struct Translator {
    name: Ident,
    origin: Origin,
    numbers: Vec<String>,
    is_generic: bool,
    scopes: Scopes,
    facts: Facts,
    errors: Errors,
    depth: usize,
    /// Whether the expression at hand is below an `as`, which gives literals a type.
    is_cast: bool,
    /// The parameter of the closure that comes next.
    closure_parameter: Option<Known>,
    /// Statements that go before the one at hand in the shadow.
    preludes: Vec<syn::Stmt>,
    /// The companions that are called by method syntax, with the generic arguments of one call.
    methods: BTreeMap<Ident, Option<syn::AngleBracketedGenericArguments>>,
    unrolled: Vec<(tree::LabelId, u32)>,
    /// A call of each macro that is taken to be `std`'s.
    macros: BTreeMap<String, TokenStream>,
}

/// A translated expression.
struct Translated {
    tree: tree::Expr,
    known: Known,
    /// Its first token.
    start: Span,
}

impl Translated {
    fn new(kind: ExprKind, start: Span) -> Self {
        let (tree, known) = (located(kind, start), Known::Nothing);
        Self { tree, known, start }
    }

    fn knowing(self, known: Known) -> Self {
        Self { known, ..self }
    }
}

fn located(kind: ExprKind, span: Span) -> tree::Expr {
    let start = span.start();
    tree::Expr {
        kind: Box::new(kind),
        line: if is_from_macro(span) {
            0
        } else {
            start.line as u32
        },
        column: start.column as u32 + 1,
    }
}

/// The statements that make the `Definition` of a function, unless it has errors.
pub fn translate(source: Source, block: &syn::Block, errors: &mut Errors) -> Option<TokenStream> {
    let mut translator = Translator {
        name: source.signature.ident.clone(),
        origin: source.origin,
        numbers: source.numbers.clone(),
        is_generic: source.is_generic,
        scopes: Scopes::default(),
        facts: Facts::default(),
        errors: refusal::check(source.signature, block),
        depth: 0,
        is_cast: false,
        closure_parameter: None,
        preludes: Vec::new(),
        methods: BTreeMap::new(),
        macros: BTreeMap::new(),
        unrolled: Vec::new(),
    };
    if !matches!(source.origin, Origin::Kernel | Origin::Builtin) {
        let refused = Uniformity::of(source.signature, block, None).error;
        refused
            .into_iter()
            .for_each(|error| translator.errors.push(error));
    }
    let definition = (translator.errors.is_empty()).then(|| translator.function(&source, block));
    let definition = definition.filter(|_| translator.errors.is_empty());
    errors.append(translator.errors);
    definition
}

impl Translator {
    fn function(&mut self, source: &Source, block: &syn::Block) -> TokenStream {
        let (signature, private) = (source.signature, private(Span::call_site()));
        let label = self.scopes.enter_body();
        self.scopes.is_unsafe = signature.unsafety.is_some();
        let (mut parameters, mut shadow) = (Vec::new(), Vec::new());
        for (input, (slot, fact)) in signature.inputs.iter().zip(&source.slots) {
            let (mut pattern, ty) = match input {
                FnArg::Typed(typed) => ((*typed.pat).clone(), &*typed.ty),
                FnArg::Receiver(receiver) => {
                    let mutability = receiver.mutability.filter(|_| receiver.reference.is_none());
                    let name = hidden("self", receiver.self_token.span);
                    (parse_quote!(#mutability #name), &*receiver.ty)
                }
            };
            let known = match self.origin {
                Origin::Kernel if parameters.is_empty() => Known::Id(slot.clone()),
                Origin::Kernel => Known::of_argument(ty, slot),
                _ => self.known(&source.types[parameters.len()]),
            };
            parameters.push(tree::Parameter {
                pattern: self.irrefutable(&mut pattern, known),
                ty: fact.clone().map(|fact| self.facts.add(fact)),
                is_writable: receiver_kind(ty) == Receiver::Mutable,
            });
            shadow.push(quote!(let #pattern = #private::at(#slot);));
        }
        let (mut output, mut result) = (quote!(()), None);
        if let ReturnType::Type(_, ty) = &signature.output {
            output = quote!(#ty);
            if let Some(item) = bounds::yielded(ty) {
                output = quote!(_);
                shadow.push(quote!(return #private::yielding::<#item, _>();));
            } else if self.origin != Origin::Builtin && !Known::of_type(ty).is_number() {
                let (fact, slot) = self.type_slot(syn::spanned::Spanned::span(ty));
                shadow.push(quote!(#private::tie(#slot, #private::slot::<#ty>());));
                result = Some(fact);
            }
        }
        let mut block = block.clone();
        let expr = self.block(&mut block).tree;
        let function = tree::Function {
            name: signature.ident.unraw().to_string(),
            receiver: receiver(signature),
            is_builtin: self.origin == Origin::Builtin,
            tracks_caller: source.tracks_caller,
            locals: self.scopes.take_locals(),
            unrolled: std::mem::take(&mut self.unrolled),
            body: tree::Body {
                parameters,
                result,
                label,
                expr,
            },
        };
        let tree = Literal::byte_string(&function.encode());

        let (fallback, macros) = (self.fallback_methods(), self.macros.values());
        let (slots, facts) = self.facts.finish();
        quote! {
            use #private::methods::*;
            #slots
            let _ = || -> #output {
                #fallback
                loop {}
                { use #private::macros::*; #(#macros;)* }
                unsafe { #(#shadow)* #block }
            };
            #private::Definition {
                tree: #tree,
                origin: (::core::file!(), ::core::line!(), ::core::column!()),
                debug_assertions: ::core::cfg!(debug_assertions),
                facts: #facts,
            }
        }
    }

    fn known(&self, ty: &syn::Type) -> Known {
        match type_name(ty) {
            Some(name) if self.numbers.contains(&name) => Known::Number(None),
            _ => Known::of_type(ty),
        }
    }

    /// Reports that `at` cannot run on a device, and gives something to go on with.
    fn refuse(&mut self, at: impl quote::ToTokens, message: impl std::fmt::Display) -> Translated {
        self.errors.add(at, message);
        Translated::new(ExprKind::Tuple(Vec::new()), Span::call_site())
    }
}

fn receiver_kind(ty: &syn::Type) -> Receiver {
    match bare_type(ty) {
        syn::Type::Reference(reference) if reference.mutability.is_some() => Receiver::Mutable,
        syn::Type::Reference(_) => Receiver::Shared,
        _ => Receiver::Value,
    }
}

fn receiver(signature: &Signature) -> Receiver {
    match signature.receiver() {
        Some(it) if it.attrs.iter().any(|it| it.path().is_ident("drained")) => Receiver::Drained,
        Some(it) => receiver_kind(&it.ty),
        None => Receiver::Value,
    }
}
