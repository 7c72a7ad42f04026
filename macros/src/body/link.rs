//! Finds what a call runs. The shadow makes each call twice: to the function itself, which settles
//! the types, and to its companion, whose return type names the callee.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::{Expr, Token};
use typecl_codegen::tree::FactId;

use super::Translator;
use super::known::{Known, Primitive};
use super::witness::{owner_of, primitive_slot, rewrite, tie_coerced, tie_in_place};
use crate::syntax::{
    bare_expr, companion_name, hidden, is_capitalised, is_caseless, is_primitive_name,
    last_segment, private,
};

pub type Arguments = Punctuated<Expr, Token![,]>;

/// The functions of `std` that kernels can call: their module, and which parameters are `&mut`.
pub const STD_FUNCTIONS: &[(&str, &str, &[bool])] = &[
    ("swap", "mem", &[true, true]),
    ("replace", "mem", &[true, false]),
    ("take", "mem", &[true]),
    ("drop", "mem", &[false]),
    ("min", "cmp", &[false, false]),
    ("max", "cmp", &[false, false]),
    ("zip", "iter", &[false, false]),
    ("once", "iter", &[false]),
    ("repeat", "iter", &[false]),
    ("repeat_n", "iter", &[false, false]),
];

/// Those that take closures, which a call must name with their module, and their built-ins.
const QUALIFIED_FUNCTIONS: &[[&str; 3]] = &[
    ["array", "from_fn", "from_fn"],
    ["iter", "from_fn", "generate"],
    ["iter", "repeat_with", "repeat_with"],
    ["iter", "successors", "successors"],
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

pub fn temporaries(stem: &str, count: usize, span: Span) -> Vec<Ident> {
    (0..count)
        .map(|index| hidden(&format!("{stem}{index}"), span))
        .collect()
}

fn is_closure(argument: &Expr) -> bool {
    match bare_expr(argument) {
        Expr::Reference(reference) => is_closure(&reference.expr),
        other => matches!(other, Expr::Closure(_)),
    }
}

fn tie_arguments(arguments: &mut Arguments, span: Span) -> Vec<Ident> {
    let slots = temporaries("argument", arguments.len(), span);
    for (argument, slot) in arguments.iter_mut().zip(&slots) {
        tie_coerced(argument, slot, span);
    }
    slots
}

/// Both branches of an `if` are coerced to the expected type, as the call alone would be.
fn beside(call: &mut Expr, first: TokenStream, slots: &[Ident], linked: TokenStream, span: Span) {
    let (private, result) = (private(span), hidden("result", span));
    rewrite(call, span, |call| {
        quote_spanned!(span=> {
            #first
            #(let #slots = #private::slot();)*
            // The variable keeps the expected type from standing in for the callee's result.
            if true { #call } else { let #result = { #linked }; #result }
        })
    });
}

/// `let function = path;`. rustc words a missing name as in the original, and so shows it once, only
/// where it is called. So a bare name is imported, and a call's result stands in if that finds nothing.
fn bind_function(function: &Ident, path: &syn::ExprPath, arguments: &[Ident]) -> TokenStream {
    let span = function.span();
    let Some(name) = path.path.get_ident().filter(|_| path.qself.is_none()) else {
        return quote_spanned!(span=> let #function = #path;);
    };
    let (private, value) = (private(span), Ident::new("__value", name.span()));
    quote_spanned! {span=>
        let #value = #name(#(#arguments),*);
        let #function = { use ::core as #name; { use #name as #value; #value } };
        #private::same(#private::of(&#value), #function(#(#arguments),*));
    }
}

impl Translator {
    /// The fact of the callee whose companion `twin` calls, and an expression of its result type.
    fn link(&mut self, twin: TokenStream, span: Span) -> (FactId, TokenStream) {
        let ((fact, slot), private) = (self.facts.slot("callee", span), private(span));
        (fact, quote_spanned!(span=> #private::link(#slot, #twin, 0)))
    }

    /// `owner` is the word before the last of `path`.
    pub(super) fn link_function(
        &mut self,
        expr: &mut Expr,
        path: &syn::ExprPath,
        owner: Option<&str>,
    ) -> FactId {
        let Expr::Call(call) = expr else {
            unreachable!()
        };
        let span = last_segment(&path.path).ident.span();
        let (private, function) = (private(span), hidden("function", span));
        // A closure learns its signature only from the path itself, and a trait's `Self` from the arguments.
        let needs_path =
            call.args.iter().any(is_closure) || owner.is_some_and(|it| TRAITS.contains(&it));
        let slots = match needs_path {
            true => tie_arguments(&mut call.args, span),
            false => temporaries("argument", call.args.len(), span),
        };
        let arguments = Vec::from_iter(slots.iter().map(|slot| match needs_path {
            true => quote_spanned!(span=> #private::at(#slot)),
            false => quote!(#slot),
        }));
        let tuple = quote_spanned!(span=> (#(#arguments,)*));
        let twin = self.companion_call(path, owner, &function, (&tuple, slots.first()));
        let (fact, linked) = self.link(twin, span);
        let linked = quote_spanned!(span=> #private::same(#private::of(&#function(#(#arguments),*)), #linked));
        if needs_path {
            beside(
                expr,
                quote!(),
                &slots,
                quote_spanned!(span=> let #function = #path; #linked),
                span,
            );
        } else {
            // The arguments stay as they are, so rustc merges their errors with the original's.
            let binding = bind_function(&function, path, &slots);
            rewrite(&mut call.func, span, |_| {
                quote_spanned!(span=> {
                    #(let #slots = #private::any();)*
                    #binding
                    #linked;
                    #function
                })
            });
        }
        fact
    }

    /// Calls the companion of the function at `path` with `tuple`, which starts with `first`.
    fn companion_call(
        &mut self,
        path: &syn::ExprPath,
        owner: Option<&str>,
        function: &Ident,
        (tuple, first): (&TokenStream, Option<&Ident>),
    ) -> TokenStream {
        let segment = last_segment(&path.path);
        let (span, prefix) = (segment.ident.span(), prefix(path));
        let (private, is_std_trait) = (private(span), owner.is_some_and(|it| TRAITS.contains(&it)));
        let is_type = owner.is_some_and(|it| {
            is_capitalised(it) || is_caseless(it) || is_primitive_name(it) || it == "f16"
        });
        let slot = match (&path.qself, first) {
            (Some(qself), _) if qself.position + 1 == path.path.segments.len() => {
                if qself.position > 0 && !is_std_trait {
                    let (name, generics) = (companion_name(&segment.ident), turbofish(segment));
                    return quote_spanned!(span=> #prefix::#name #generics(#private::any(), #tuple));
                }
                let ty = &qself.ty;
                quote_spanned!(span=> #private::slot::<#ty>())
            }
            (None, Some(first)) if is_std_trait && segment.ident != "from" => {
                owner_of(&segment.ident, first, &Known::Nothing)
            }
            (None, _) if is_std_trait => return quote_spanned!(span=> #private::conversion(#tuple)),
            (None, _) if !is_type => return free_companion(&path.path, function, tuple),
            _ => quote_spanned!(span=> #prefix::__slot()),
        };
        self.probe(slot, segment, tuple)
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

    /// `known` and `start` are the receiver's, and `extents` those of the arguments.
    pub(super) fn link_method(
        &mut self,
        expr: &mut Expr,
        known: &Known,
        start: Span,
        extents: &[[Span; 2]],
    ) -> FactId {
        let Expr::MethodCall(call) = expr else {
            unreachable!()
        };
        let span = call.method.span();
        let (private, this) = (private(span), hidden("receiver", span));
        let slots = temporaries("argument", call.args.len(), span);
        for ((argument, slot), &extent) in call.args.iter_mut().zip(&slots).zip(extents) {
            tie_in_place(argument, slot, span, extent);
        }
        let place = Expr::Verbatim(quote_spanned!(start=> (*#private::place(#this))));
        let receiver = std::mem::replace(&mut *call.receiver, place);
        let method = syn::PathSegment {
            ident: call.method.clone(),
            arguments: (call.turbofish.clone())
                .map_or(syn::PathArguments::None, syn::PathArguments::AngleBracketed),
        };
        let tuple = quote_spanned!(span=> (#private::any(), #(#private::at(#slots),)*));
        let twin = self.probe(owner_of(&method.ident, &this, known), &method, &tuple);
        let (fact, mut linked) = self.link(twin, span);
        if let Some(operator) = ["Sum", "Product"]
            .iter()
            .find(|it| method.ident == it.to_lowercase())
        {
            let operator = Ident::new(operator, span);
            linked = quote_spanned!(span=> #this.total(#private::op::#operator, #linked));
        }
        let first = quote_spanned!(span=> let #this = #private::of(&(#receiver)););
        beside(expr, first, &slots, linked, span);
        fact
    }

    /// For a method that a number has itself, whose parameters follow from that number's type.
    pub(super) fn number_method(&mut self, ty: Primitive, name: &str) -> FactId {
        self.facts.shared(format!("{ty}::{name}"), || {
            let (private, slot) = (private(Span::call_site()), primitive_slot(ty));
            let name = companion_name(&Ident::new(name, Span::call_site()));
            quote!(#private::method(|| { loop {} #slot.probe().#name(#private::any()) }))
        })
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
    let is_called = |[module, function, _]: &&[&str; 3]| {
        name == function && path.segments.iter().any(|it| it.ident == module)
    };
    if let Some(row) = QUALIFIED_FUNCTIONS.iter().find(is_called) {
        let [module, _, builtin] = row.map(|it| Ident::new(it, span));
        fallback = quote_spanned!(span=> use #private::functions::#builtin as #callee;);
        check = Some(
            quote_spanned!(span=> #callee::__is(#private::slot::<()>()).check(#private::both(#function, ::core::#module::#name));),
        );
    } else if let Some((_, module, borrows)) = STD_FUNCTIONS.iter().find(|it| name == it.0) {
        let (module, original) = (Ident::new(module, span), hidden("original", span));
        let types = Vec::from_iter((0..borrows.len()).map(|it| hidden(&format!("type{it}"), span)));
        let arguments = borrows
            .iter()
            .zip(&types)
            .map(|(&is_borrowed, ty)| match is_borrowed {
                true => quote!(#private::place(#ty)),
                false => quote!(#private::at(#ty)),
            });
        fallback = quote_spanned!(span=> use #private::functions::#name as #callee;);
        check = Some(quote_spanned! {span=>
            let #original = ::core::#module::#name;
            #(let #types = #private::slot();)*
            (#(#callee::__is(#types),)*).0.check(#private::both(#function, #original));
            #original(#(#arguments),*);
        });
    }
    // With a value of its name in scope, the import of a misspelt function is no second error.
    let stand_in =
        (import.get_ident()).map(|name| quote_spanned!(span=> use #private::any as #name;));
    quote_spanned!(span=> {
        #fallback
        #stand_in
        {
            use #import as #callee;
            #check
            #callee::__twin #generics(#tuple)
        }
    })
}
