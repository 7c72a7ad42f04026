//! The hidden function that describes a function to the compiler.
//!
//! A companion takes the original's arguments as one tuple and returns a `Twin` of its result, so
//! a call to it picks the same instantiation. It is never run. Its return type holds the type of a
//! closure without data, which the runtime conjures and calls to get the definition.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Block, FnArg, Generics, ReturnType, Signature, Type, TypeParamBound, parse_quote};

use crate::body::{self, Origin, Source};
use crate::bounds::{self, Role};
use crate::syntax::{Errors, bare_type, generated, hidden, last_name, private};

/// A function that is to run on the device.
pub struct Function<'a> {
    pub signature: &'a Signature,
    pub origin: Origin,
    pub tracks_caller: bool,
    /// Those of the impl or trait around it.
    pub outer: Option<&'a Generics>,
    /// What `Self` is called, where the companion's own `Self` is another type.
    pub self_type: Option<&'a Type>,
    /// For a kernel, the fact of the type of each parameter after the id.
    pub facts: &'a [TokenStream],
}

/// Whether a type mentions one of some type parameters.
struct Mentions<'a>(&'a [Ident], bool);

impl Visit<'_> for Mentions<'_> {
    fn visit_ident(&mut self, ident: &Ident) {
        self.1 |= self.0.contains(ident);
    }
}

impl<'a> Function<'a> {
    pub fn new(attributes: &[syn::Attribute], signature: &'a Signature, origin: Origin) -> Self {
        let is_tracked = attributes
            .iter()
            .any(|it| it.path().is_ident("track_caller"));
        Self {
            tracks_caller: origin == Origin::Builtin || (is_tracked && origin != Origin::Kernel),
            signature,
            origin,
            outer: None,
            self_type: None,
            facts: &[],
        }
    }

    /// The type of each parameter, and whether a fact can describe it.
    fn parameters(&self) -> Vec<(Type, bool)> {
        let generics = self.outer.into_iter().chain([&self.signature.generics]);
        let roles = generics.flat_map(bounds::roles);
        let mut opaque = Vec::from_iter(roles.filter(|it| it.1 != Role::Data).map(|it| it.0));
        opaque.push(Ident::new("AnyIterator", Span::call_site()));
        let types = self.signature.inputs.iter().map(|input| {
            let mut ty = match input {
                FnArg::Receiver(receiver) => self.receiver_type(receiver),
                FnArg::Typed(typed) => (*typed.ty).clone(),
            };
            let mut mentions = Mentions(&opaque, false);
            mentions.visit_type(&ty);
            let is_data = bounds::bound_anonymous(&mut ty) && !mentions.1;
            (ty, is_data)
        });
        types.collect()
    }

    /// The type parameters that stand for numbers. Only a built-in's bounds are ours for certain.
    fn numbers(&self) -> Vec<String> {
        const BOUNDS: &[&str] = &["Number", "Int", "Signed", "Unsigned", "Float"];
        let is_numeric = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Trait(it) if BOUNDS.contains(&&*last_name(&it.path)));
        let generics = self.outer.into_iter().chain([&self.signature.generics]);
        let numbers = generics.flat_map(Generics::type_params);
        let numbers =
            numbers.filter(|it| self.origin == Origin::Builtin && it.bounds.iter().any(is_numeric));
        numbers.map(|it| it.ident.to_string()).collect()
    }

    fn is_generic(&self) -> bool {
        let mut generics = self.outer.into_iter().chain([&self.signature.generics]);
        let inputs = &self.signature.inputs;
        match self.origin {
            Origin::Builtin => false,
            Origin::Trait => true,
            _ => {
                generics.any(|it| it.type_params().next().is_some())
                    || quote!(#inputs).to_string().contains("impl ")
            }
        }
    }

    fn receiver_type(&self, receiver: &syn::Receiver) -> Type {
        match (self.self_type, &receiver.colon_token, &receiver.reference) {
            (Some(ty), None, None) => ty.clone(),
            (Some(ty), None, Some((_, lifetime))) => {
                let mutability = receiver.mutability;
                parse_quote!(&#lifetime #mutability #ty)
            }
            _ => (*receiver.ty).clone(),
        }
    }

    /// The result's type, unless it has none that a companion can name.
    fn result(&self) -> Option<TokenStream> {
        match &self.signature.output {
            ReturnType::Default => Some(quote!(())),
            ReturnType::Type(_, ty)
                if body::refused_result(ty).is_some() || bounds::yielded(ty).is_some() =>
            {
                None
            }
            ReturnType::Type(_, ty) => Some(ty.to_token_stream()),
        }
    }

    pub fn slots(&self) -> Vec<Ident> {
        let inputs = self.signature.inputs.iter().enumerate();
        let slots = inputs.map(|(index, input)| {
            let span = match input {
                FnArg::Receiver(receiver) => receiver.self_token.span,
                FnArg::Typed(typed) => match bare_type(&typed.ty) {
                    Type::Reference(reference) => reference.elem.span(),
                    ty => ty.span(),
                },
            };
            hidden(&format!("parameter{index}"), span)
        });
        slots.collect()
    }

    /// The closure that makes the definition, for where [`Self::slots`] are in scope.
    fn definition(&self, block: Option<&Block>, errors: &mut Errors) -> TokenStream {
        let private = private(Span::call_site());
        let (types, described): (Vec<_>, Vec<_>) = self.parameters().into_iter().unzip();
        let parameters = self.slots().into_iter().zip(described).enumerate();
        let slots = parameters.map(|(index, (slot, is_data))| {
            let fact = match index.checked_sub(1).and_then(|it| self.facts.get(it)) {
                Some(fact) => fact.clone(),
                None => {
                    let private = crate::syntax::private(slot.span());
                    quote_spanned!(slot.span()=> #private::ty(#slot))
                }
            };
            (slot, is_data.then_some(fact))
        });
        let source = Source {
            signature: self.signature,
            origin: self.origin,
            tracks_caller: self.tracks_caller,
            slots: slots.collect(),
            types,
            numbers: self.numbers(),
            is_generic: self.is_generic(),
        };
        // After an error the companion still exists, so that callers get no second one.
        let definition = block.and_then(|block| body::translate(source, block, errors));
        let definition = definition.unwrap_or_else(|| quote!(#private::any()));
        quote!(move || -> #private::Definition { #definition })
    }

    /// The companion of a free function or, with `receiver`, of a method. `checks` are statements
    /// that are only type-checked.
    pub fn companion(
        &self,
        head: TokenStream,
        receiver: Option<TokenStream>,
        (block, checks): (Option<&Block>, TokenStream),
        errors: &mut Errors,
    ) -> TokenStream {
        let (private, generated) = (private(Span::call_site()), generated());
        let mut generics = match self.origin {
            Origin::Builtin => self.signature.generics.clone(),
            _ => bounds::for_device(&self.signature.generics),
        };
        let result = self.result().unwrap_or_else(|| {
            let result = hidden("Result", Span::call_site());
            generics.params.push(parse_quote!(#result));
            result.to_token_stream()
        });
        let clause = &generics.where_clause;
        let types = self.parameters().into_iter().map(|it| it.0);
        let (arguments, slots) = (hidden("arguments", Span::call_site()), self.slots());
        let indices = (0..slots.len()).map(syn::Index::from);
        let definition = self.definition(block, errors);
        quote! {
            #generated
            #head #generics(#receiver #arguments: (#(#types,)*))
                -> #private::Twin<#result, impl ::core::ops::Fn() -> #private::Definition + ::core::marker::Copy>
            #clause
            {
                #(let #slots = #private::of(&#arguments.#indices);)*
                #checks
                #private::twin(#definition)
            }
        }
    }

    /// An expression for the `Callee` of a function whose parameters' types can all be named.
    pub fn callee(&self, block: &Block, checks: TokenStream, errors: &mut Errors) -> TokenStream {
        let private = private(Span::call_site());
        let (types, slots) = (self.parameters().into_iter().map(|it| it.0), self.slots());
        let definition = self.definition(Some(block), errors);
        quote!({
            #(let #slots = #private::slot::<#types>();)*
            #checks
            #private::callee_of(#definition)
        })
    }
}
