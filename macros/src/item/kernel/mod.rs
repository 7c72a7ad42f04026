//! `#[kernel]`: a device function whose struct also has `launch`, `on_host` and `source`.

mod options;
mod parameter;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{FnArg, ItemFn, PatType, ReturnType, Type, parse_quote};

use self::options::Options;
use self::parameter::Parameter;
use super::function;
use crate::body::{Origin, Uniformity};
use crate::bounds::{self, turbofish};
use crate::companion::Function;
use crate::syntax::{
    Errors, bare_type, generic_arguments, hidden, last_name, private, quiet, runtime,
};

pub fn expand(options: TokenStream, function: &ItemFn, errors: &mut Errors) -> TokenStream {
    if !function::is_free(function, errors) {
        return TokenStream::new();
    }
    let options = Options::parse(options, errors);
    let mut refused = Errors::default();
    let kernel = Kernel::parse(function, &mut refused);
    let is_refused = !refused.is_empty();
    errors.append(refused);
    let companion = (!is_refused).then(|| kernel.companion(errors));
    let uniformity = Uniformity::of(&function.sig, &function.block, Some(options.group.as_ref()));
    uniformity
        .error
        .into_iter()
        .for_each(|error| errors.push(error));
    let locals = (1..)
        .zip(&kernel.parameters)
        .filter(|it| it.1.is_local)
        .map(|it| it.0);
    let needs_group = uniformity.needs_group || locals.clone().next().is_some();
    let stubs = kernel.stubs(
        errors
            .is_empty()
            .then(|| options.expand(&kernel.dimensions, locals)),
        needs_group,
    );

    let (visibility, name, quiet) = (&function.vis, &function.sig.ident, quiet());
    let summary = format!("Launches the kernel [`{name}()`].");
    quote! {
        #[doc = #summary] #quiet #visibility struct #name {}
        #quiet impl #name { #companion #stubs }
    }
}

struct Kernel<'a> {
    function: &'a ItemFn,
    /// The `N` of `Id<N>`.
    dimensions: TokenStream,
    parameters: Vec<Parameter<'a>>,
}

pub fn dimensions(first: Option<&PatType>, signature: &syn::Signature) -> syn::Result<TokenStream> {
    const MISSING: &str =
        "a kernel's first parameter must be its work item's id: `id: Id<1>`, `Id<2>` or `Id<3>`";
    let first = first.ok_or_else(|| syn::Error::new(signature.paren_token.span.join(), MISSING))?;
    let count = match bare_type(&first.ty) {
        Type::Path(id) if last_name(&id.path) == "Id" => {
            generic_arguments(&id.path).first().copied()
        }
        _ => None,
    };
    let count = count.ok_or_else(|| syn::Error::new_spanned(&first.ty, MISSING))?;
    if let Ok(literal) = syn::parse2::<syn::LitInt>(quote!(#count))
        && !matches!(literal.base10_digits(), "1" | "2" | "3")
    {
        let message = "a grid has 1, 2 or 3 dimensions; fold further ones into the last";
        return Err(syn::Error::new_spanned(literal, message));
    }
    Ok(quote!(#count))
}

impl<'a> Kernel<'a> {
    fn parse(function: &'a ItemFn, errors: &mut Errors) -> Self {
        let mut inputs = function.sig.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(typed),
            FnArg::Receiver(_) => None,
        });
        let dimensions = dimensions(inputs.next(), &function.sig).unwrap_or_else(|error| {
            errors.push(error);
            TokenStream::new()
        });
        if let ReturnType::Type(_, ty) = &function.sig.output
            && !matches!(bare_type(ty), Type::Tuple(unit) if unit.elems.is_empty())
        {
            errors.add(
                ty,
                "a kernel cannot return a value; write it to a `&mut [T]` parameter",
            );
        }
        let parameters = inputs
            .enumerate()
            .map(|(index, typed)| Parameter::parse(index, typed, &function.sig.ident, errors));
        Self {
            function,
            dimensions,
            parameters: parameters.collect(),
        }
    }

    /// The function's signature, with the bounds that a launch needs.
    fn signature(&self) -> syn::Signature {
        let mut signature = self.function.sig.clone();
        if signature.generics.type_params().next().is_some() {
            let bounds = self
                .parameters
                .iter()
                .filter_map(|it| it.passing.bound.clone());
            signature
                .generics
                .make_where_clause()
                .predicates
                .extend(bounds);
        }
        signature
    }

    fn companion(&self, errors: &mut Errors) -> TokenStream {
        let facts = Vec::from_iter(self.parameters.iter().map(|it| it.passing.fact.clone()));
        let signature = self.signature();
        let function = Function {
            facts: &facts,
            ..Function::new(&[], &signature, Origin::Kernel)
        };
        let body = (Some(&*self.function.block), TokenStream::new());
        function.companion(quote!(fn __twin), None, body, errors)
    }

    /// Without `options` the kernel is refused, and the stubs only keep callers from more errors.
    fn stubs(&self, options: Option<TokenStream>, needs_group: bool) -> TokenStream {
        let signature = &self.function.sig;
        let (runtime, private) = (runtime(Span::call_site()), private(Span::call_site()));
        let (visibility, name, unsafety) =
            (&self.function.vis, &signature.ident, signature.unsafety);
        let generics = bounds::for_device(&self.signature().generics);
        let (clause, turbofish) = (&generics.where_clause, turbofish(&generics));
        let names = Vec::from_iter(self.parameters.iter().map(|it| &it.name));
        let types = self.parameters.iter().map(|it| it.ty);
        let launched = self
            .parameters
            .iter()
            .filter_map(|it| Some((&it.name, it.passing.launched.as_ref()?)));
        let (launched, passed): (Vec<_>, Vec<_>) = launched
            .map(|(name, (ty, passed))| (quote!(#name: #ty), passed))
            .unzip();
        let mut host_generics = generics.clone();
        if needs_group {
            // `for<'a>` defers the bound, which never holds, to where `on_host` is called.
            host_generics
                .make_where_clause()
                .predicates
                .push(parse_quote!(for<'any> Self: #private::RunsOnHost));
        }
        let host_clause = &host_generics.where_clause;
        let (device, grid) = (
            Ident::new("device", Span::mixed_site()),
            Ident::new("grid", Span::mixed_site()),
        );
        let dimensions = &self.dimensions;
        let grid_type = match dimensions.is_empty() {
            true => quote!(impl Sized),
            false => quote!(impl #runtime::IntoGrid<#dimensions>),
        };
        let [launch, on_host, source] = match options {
            None => [(); 3].map(|()| quote!(#private::any())),
            Some(options) => {
                let handle = quote!(#private::kernel(|| Self::__twin #turbofish(#private::any()), || #options));
                let copies = self
                    .parameters
                    .iter()
                    .map(|Parameter { name, passing, .. }| {
                        passing.on_host.clone().unwrap_or(quote!(#name))
                    });
                let id = hidden("id", Span::call_site());
                [
                    quote!(#private::launch(#handle, #device, #grid, &mut [#(#passed),*])),
                    quote!(#private::each_item(#grid, |#id| #unsafety { #name #turbofish(#runtime::Id::new(#id), #(#copies),*) })),
                    quote!(#private::source(#handle)),
                ]
            }
        };
        let docs = Vec::from_iter(
            self.function
                .attrs
                .iter()
                .filter(|it| it.path().is_ident("deprecated")),
        );
        let safety = unsafety.map(|_| quote!(#[doc = "\n# Safety\n\nEvery work item must meet the conditions of the kernel function."]));
        quote! {
            /// Queues one work item for each point of `grid`, and returns without waiting.
            ///
            /// # Errors
            ///
            /// If the grid or a buffer does not suit the device. A panic of a work item comes back
            /// from the next read of what the launch wrote.
            #safety #(#docs)*
            #visibility #unsafety fn launch #generics(
                #device: &#runtime::Device, #grid: #grid_type, #(#launched),*
            ) -> #runtime::Result<()> #clause { #launch }

            /// Calls the function for each point of `grid` in turn, as plain Rust.
            ///
            /// # Panics
            ///
            /// If a work item does, or an extent of the grid is negative.
            #safety
            #[track_caller]
            #visibility #unsafety fn on_host #generics(#grid: #grid_type, #(#names: #types),*) #host_clause { #on_host }

            /// The OpenCL C of the kernel, with every check. It needs no device.
            ///
            /// # Errors
            ///
            /// If the kernel does what rustc cannot see and a device cannot do.
            #visibility fn source #generics() -> #runtime::Result<::std::string::String> #clause { #source }
        }
    }
}
