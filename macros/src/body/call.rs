//! Calls. The shadow makes each call twice: to the function itself, which settles the types, and
//! to its companion, whose return type names the callee.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Token, parse_quote_spanned};
use typecl_codegen::Scalar;
use typecl_codegen::tree::{self, ExprKind, FactId, Indexer, Literal, LiteralType};

use super::known::Known;
use super::witness::{Slot, peeled, rewrite, tie_coerced};
use super::{Origin, Translated, Translator, located};
use crate::syntax::{
    bare_expr, companion_name, hidden, is_capitalised, is_primitive_name, last_name, last_segment,
    private,
};

type Arguments = Punctuated<Expr, Token![,]>;

/// The functions of `std` that kernels can call: their module, and which parameters are `&mut`.
pub const STD_FUNCTIONS: &[(&str, &str, &[bool])] = &[
    ("swap", "mem", &[true, true]),
    ("replace", "mem", &[true, false]),
    ("take", "mem", &[true]),
    ("drop", "mem", &[false]),
    ("min", "cmp", &[false, false]),
    ("max", "cmp", &[false, false]),
];

/// Traits that may stand before `::` in a call. Nothing else tells them from types.
const TRAITS: &[&str] = &[
    "Clone",
    "Float",
    "From",
    "Int",
    "Into",
    "IntoIterator",
    "Iterator",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "Signed",
    "Unsigned",
];

/// The methods that take a function as their last argument, by the number of its parameters.
const HIGHER_ORDER: [&[&str]; 3] = [
    &["or_else", "then", "unwrap_or_else", "ok_or_else"],
    &[
        "all",
        "and_then",
        "any",
        "filter",
        "filter_map",
        "find",
        "find_map",
        "for_each",
        "is_none_or",
        "is_some_and",
        "map",
        "map_err",
        "map_or",
        "max_by_key",
        "min_by_key",
        "from_fn",
        "position",
    ],
    &["fold", "max_by", "min_by", "reduce"],
];

fn turbofish(segment: &syn::PathSegment) -> Option<syn::AngleBracketedGenericArguments> {
    match &segment.arguments {
        syn::PathArguments::AngleBracketed(arguments) => Some(arguments.clone()),
        _ => None,
    }
}

/// `path` without its last segment.
fn prefix(path: &syn::ExprPath) -> TokenStream {
    let mut path = path.clone();
    path.path.segments.pop();
    path.path.segments.pop_punct();
    match &path.qself {
        Some(qself) if path.path.segments.is_empty() => {
            let ty = &qself.ty;
            quote!(<#ty>)
        }
        _ => quote!(#path),
    }
}

fn temporaries(count: usize, span: Span) -> Vec<Ident> {
    (0..count)
        .map(|index| hidden(&format!("argument{index}"), span))
        .collect()
}

impl Translator {
    fn callee_slot(&mut self, span: Span) -> (FactId, Slot) {
        self.facts.slot("callee", TokenStream::new(), span)
    }

    pub(super) fn call(&mut self, expr: &mut Expr) -> Translated {
        let Expr::Call(call) = expr else {
            unreachable!()
        };
        let path = match bare_expr(&call.func) {
            Expr::Path(path) if !self.is_variable(path) => path.clone(),
            _ => {
                let closure = self.expr(&mut call.func);
                let arguments = call
                    .args
                    .iter_mut()
                    .map(|it| self.coerced(it).tree)
                    .collect();
                return Translated::new(
                    ExprKind::ClosureCall(closure.tree, arguments),
                    closure.start,
                );
            }
        };
        let (name, start) = (last_name(&path.path), path.span());
        if is_capitalised(&name) {
            let fields = self.exprs(call.args.iter_mut()).into_iter().enumerate();
            let fields = fields
                .map(|(index, field)| (index.to_string(), field))
                .collect();
            return self.construct(expr, &path.path, fields, None);
        }
        if call.args.is_empty() && matches!(&*name, "default" | "size_of" | "align_of") {
            return self.constant(expr, start);
        }
        let segments = Vec::from_iter(path.path.segments.iter().map(|it| it.ident.to_string()));
        let owner = segments.iter().rev().nth(1).map(String::as_str);
        let is_own = match (self.origin, owner) {
            (Origin::Kernel | Origin::Free, None) => path.qself.is_none(),
            (Origin::Inherent, Some("Self")) => true,
            _ => false,
        };
        if is_own && self.name.unraw() == name {
            return self.refuse_recursion(&last_segment(&path.path).ident);
        }
        let arguments = self.arguments(&name, &mut call.args);
        let fact = match owner {
            Some(owner) if TRAITS.contains(&owner) && path.qself.is_none() => {
                self.trait_call(expr, &path)
            }
            _ => self.path_call(call, &path, owner),
        };
        Translated::new(ExprKind::Call(fact, arguments), start)
    }

    fn is_variable(&mut self, path: &syn::ExprPath) -> bool {
        self.variable(&mut Expr::Path(path.clone())).is_some()
    }

    fn refuse_recursion(&mut self, name: &Ident) -> Translated {
        let message = format!(
            "`{name}` calls itself, and a device has no call stack; \
             write a loop, with an array for its stack if it needs one"
        );
        self.refuse(name, message)
    }

    /// A function's name as the last argument of `map` and its like becomes a closure.
    fn arguments(&mut self, callee: &str, arguments: &mut Arguments) -> Vec<tree::Expr> {
        let arity = HIGHER_ORDER
            .iter()
            .position(|names| names.contains(&callee));
        if let (Some(arity), Some(last)) = (arity, arguments.last_mut())
            && let Expr::Path(path) = bare_expr(last)
            && last_name(&path.path) != last_name(&path.path).to_uppercase()
            && last_name(&path.path) != "None"
            && !self.is_variable(path)
        {
            let parameters = temporaries(arity, path.span());
            *last = parse_quote_spanned!(path.span()=> |#(#parameters),*| #path(#(#parameters),*));
        }
        let arguments = arguments
            .iter_mut()
            .map(|argument| match bare_expr(argument) {
                Expr::Lit(syn::ExprLit {
                    lit: syn::Lit::Str(text),
                    ..
                }) if callee.starts_with("expect") || self.origin == Origin::Builtin => {
                    located(ExprKind::Text(text.value()), text.span())
                }
                _ => self.expr(argument).tree,
            });
        arguments.collect()
    }

    /// The function item keeps its place in the call, so rustc treats the arguments as it does in
    /// the original. Stand-ins for them tie its generic arguments to the companion's.
    fn path_call(
        &mut self,
        call: &mut syn::ExprCall,
        path: &syn::ExprPath,
        owner: Option<&str>,
    ) -> FactId {
        let segment = last_segment(&path.path);
        let span = segment.ident.span();
        let ((fact, slot), private) = (self.callee_slot(span), private(span));
        let (function, arguments) = (hidden("function", span), temporaries(call.args.len(), span));
        let tuple = quote_spanned!(span=> (#(#arguments,)*));
        let is_associated = path.qself.is_some()
            || owner.is_some_and(|it| is_capitalised(it) || is_primitive_name(it) || it == "f16");
        let twin = match &path.qself {
            _ if !is_associated => free_companion(&path.path, &function, &tuple),
            Some(qself) if qself.position > 0 && !owner.is_some_and(|it| TRAITS.contains(&it)) => {
                let (prefix, name) = (prefix(path), companion_name(&segment.ident));
                let generics = turbofish(segment);
                quote_spanned!(span=> #prefix::#name #generics(#private::any(), #tuple))
            }
            Some(qself) if qself.position + 1 == path.path.segments.len() => {
                let ty = &qself.ty;
                self.probe(
                    quote_spanned!(span=> #private::slot::<#ty>()),
                    segment,
                    &tuple,
                )
            }
            _ => {
                let prefix = prefix(path);
                self.probe(quote_spanned!(span=> #prefix::__slot()), segment, &tuple)
            }
        };
        rewrite(&mut call.func, span, |path| {
            quote_spanned!(span=> {
                let #function = #path;
                #(let #arguments = #private::any();)*
                #private::same(#private::of(&#function(#(#arguments),*)), #private::link(#slot, #twin));
                #function
            })
        });
        fact
    }

    /// `Trait::method(…)`, whose `Self` is known only once the arguments are.
    fn trait_call(&mut self, expr: &mut Expr, path: &syn::ExprPath) -> FactId {
        let Expr::Call(call) = expr else {
            unreachable!()
        };
        let segment = last_segment(&path.path);
        let span = segment.ident.span();
        let (private, slots) = (private(span), tie_arguments(&mut call.args, span));
        let tuple = quote_spanned!(span=> (#(#private::at(#slots),)*));
        let twin = match slots.first() {
            Some(first) if segment.ident != "from" => {
                self.probe(peeled(first, span), segment, &tuple)
            }
            _ => quote_spanned!(span=> #private::conversion(#tuple)),
        };
        self.link(expr, quote!(), &slots, twin, span)
    }

    /// Calls the companion of `method` for the type in `slot`.
    fn probe(
        &mut self,
        slot: TokenStream,
        method: &syn::PathSegment,
        tuple: &TokenStream,
    ) -> TokenStream {
        let (name, generics) = (companion_name(&method.ident), turbofish(method));
        self.methods.insert(name.clone(), generics.clone());
        quote_spanned!(name.span()=> #slot.probe().#name #generics(#tuple))
    }

    /// Both branches of an `if` are coerced to the expected type, as the call alone would be.
    fn link(
        &mut self,
        call: &mut Expr,
        first: TokenStream,
        slots: &[Ident],
        twin: TokenStream,
        span: Span,
    ) -> FactId {
        let ((fact, slot), private) = (self.callee_slot(span), private(span));
        rewrite(call, span, |call| {
            quote_spanned!(span=> {
                #first
                #(let #slots = #private::slot();)*
                if true { #call } else { #private::link(#slot, #twin) }
            })
        });
        fact
    }

    pub(super) fn method_call(&mut self, expr: &mut Expr) -> Translated {
        let Expr::MethodCall(call) = expr else {
            unreachable!()
        };
        let (name, span) = (call.method.unraw().to_string(), call.method.span());
        let is_on_self =
            matches!(bare_expr(&call.receiver), Expr::Path(it) if it.path.is_ident("self"));
        if self.origin == Origin::Inherent && is_on_self && self.name == call.method {
            return self.refuse_recursion(&call.method);
        }
        let receiver = self.expr(&mut call.receiver);
        let axis = ["x", "y", "z"].iter().position(|&axis| axis == name);
        if let (Known::Id, Some(axis)) = (&receiver.known, axis) {
            return coordinate(receiver, axis);
        }
        let mut arguments = vec![receiver.tree];
        arguments.extend(self.arguments(&name, &mut call.args));

        let (private, this) = (private(span), hidden("receiver", span));
        let slots = tie_arguments(&mut call.args, span);
        let place = Expr::Verbatim(quote_spanned!(receiver.start=> (*#private::place(#this))));
        let original = std::mem::replace(&mut *call.receiver, place);
        let method = syn::PathSegment {
            ident: call.method.clone(),
            arguments: (call.turbofish.clone())
                .map_or(syn::PathArguments::None, syn::PathArguments::AngleBracketed),
        };
        let tuple = quote_spanned!(span=> (#private::any(), #(#private::at(#slots),)*));
        let base = match receiver.known {
            Known::Number => quote!(#this),
            _ => peeled(&this, span),
        };
        let twin = self.probe(base, &method, &tuple);
        let first = quote_spanned!(span=> let #this = #private::of(&(#original)););
        let fact = self.link(expr, first, &slots, twin, span);
        Translated {
            tree: located(ExprKind::MethodCall(fact, arguments), span),
            known: receiver.known.after_method(&name),
            start: receiver.start,
        }
    }

    /// A trait with a last resort for each method that is called, so that a missing companion gets
    /// our message and not rustc's about a generated name.
    pub(super) fn fallback_methods(&self) -> TokenStream {
        if self.methods.is_empty() {
            return TokenStream::new();
        }
        let private = private(Span::call_site());
        let methods = self.methods.iter().map(|(name, generics)| {
            let generics = parameters_for(generics);
            quote!(fn #name #generics(&mut self, _: impl Sized) -> #private::NoMethod<R, B> { loop {} })
        });
        quote! {
            trait __Fallback<B: ?Sized, R> { #(#methods)* }
            impl<B: ?Sized, R> __Fallback<B, R> for &B {}
        }
    }
}

/// Generic parameters that accept `arguments`.
fn parameters_for(arguments: &Option<syn::AngleBracketedGenericArguments>) -> TokenStream {
    let arguments = arguments.iter().flat_map(|it| &it.args).enumerate();
    let parameters =
        arguments.map(
            |(index, argument)| match (format_ident!("G{index}"), argument) {
                (name, syn::GenericArgument::Const(_)) => quote!(const #name: usize),
                (name, _) => quote!(#name),
            },
        );
    quote!(<#(#parameters),*>)
}

fn tie_arguments(arguments: &mut Arguments, span: Span) -> Vec<Ident> {
    let slots = temporaries(arguments.len(), span);
    for (argument, slot) in arguments.iter_mut().zip(&slots) {
        tie_coerced(argument, slot, span);
    }
    slots
}

/// `id.x()`, without the cost of a call.
fn coordinate(id: Translated, axis: usize) -> Translated {
    let literal = Literal {
        is_negative: false,
        digits: axis.to_string(),
    };
    let axis = located(
        ExprKind::Literal(literal, LiteralType::Known(Scalar::U8)),
        id.start,
    );
    let axis = located(ExprKind::Cast(axis, Scalar::USIZE), id.start);
    let coordinates = located(ExprKind::Field(id.tree, "0".into()), id.start);
    Translated::new(
        ExprKind::Index(coordinates, axis, Indexer::Primitive),
        id.start,
    )
    .knowing(Known::Number)
}

/// A free function's companion is a struct of the same name. Importing the path brings in both, and
/// where there is no such struct, the name falls back to the one of the outer block.
fn free_companion(path: &syn::Path, function: &Ident, tuple: &TokenStream) -> TokenStream {
    let segment = last_segment(path);
    let (name, span, generics) = (&segment.ident, segment.ident.span(), turbofish(segment));
    let (private, callee) = (private(span), Ident::new("__Callee", span));
    let mut import = path.clone();
    import
        .segments
        .iter_mut()
        .for_each(|it| it.arguments = syn::PathArguments::None);
    let (mut fallback, mut check) = (
        quote_spanned!(span=> use #private::Unmarked as #callee;),
        None,
    );
    if generics.is_some() {
        let generics = parameters_for(&generics);
        fallback = quote! {
            struct #callee<R>(R);
            impl<R> #callee<R> { fn __twin #generics(_: impl Sized) -> #private::NoFunction<R> { loop {} } }
        };
    }
    if name == "from_fn" && path.segments.iter().any(|it| it.ident == "array") {
        fallback = quote_spanned!(span=> use #private::functions::from_fn as #callee;);
        check = Some(
            quote_spanned!(span=> #callee::__is(#private::slot::<()>()).check(#private::both(#function, ::core::array::from_fn));),
        );
    } else if let Some((_, module, borrows)) = STD_FUNCTIONS.iter().find(|it| name == it.0) {
        let (module, original, ty) = (
            Ident::new(module, span),
            hidden("original", span),
            hidden("type", span),
        );
        let arguments = borrows.iter().map(|&is_borrowed| match is_borrowed {
            true => quote!(#private::place(#ty)),
            false => quote!(#private::at(#ty)),
        });
        fallback = quote_spanned!(span=> use #private::functions::#name as #callee;);
        check = Some(quote_spanned! {span=>
            let (#original, #ty) = (::core::#module::#name, #private::slot());
            #callee::__is(#ty).check(#private::both(#function, #original));
            #original(#(#arguments),*);
        });
    }
    quote_spanned!(span=> {
        #fallback
        {
            use #import as #callee;
            #check
            #callee::__twin #generics(#tuple)
        }
    })
}
