//! `#[kernel]`: a device function whose struct also has `launch`, `on_host` and `source`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{FnArg, GenericArgument, ItemFn, Pat, PatType, ReturnType, Type, parse_quote};

use super::function;
use crate::body::Origin;
use crate::bounds::{self, turbofish};
use crate::companion::Function;
use crate::syntax::{
    Errors, bare_type, hidden, is_primitive_name, last_name, last_segment, private, quiet, runtime,
};

pub fn expand(options: TokenStream, function: &ItemFn, errors: &mut Errors) -> TokenStream {
    if !function::is_free(function, errors) {
        return TokenStream::new();
    }
    let options = parse_options(options, errors);
    let mut refused = Errors::default();
    let kernel = Kernel::parse(function, &mut refused);
    let is_refused = !refused.is_empty();
    errors.append(refused);
    let companion = (!is_refused).then(|| kernel.companion(errors));
    let stubs = kernel.stubs(errors.is_empty().then_some(options));

    let (visibility, name, quiet) = (&function.vis, &function.sig.ident, quiet());
    let summary = format!("Launches the kernel [`{name}()`].");
    quote! {
        #[doc = #summary] #quiet #visibility struct #name {}
        #quiet impl #name { #companion #stubs }
    }
}

fn parse_options(tokens: TokenStream, errors: &mut Errors) -> TokenStream {
    let (mut fast_math, mut overflow_checks) = (false, quote!(None));
    let parser = syn::meta::parser(|option| {
        if option.path.is_ident("fast_math") {
            fast_math = true;
        } else if option.path.is_ident("overflow_checks") {
            let value: syn::Expr = option.value()?.parse()?;
            overflow_checks = quote!(Some(#value));
        } else {
            return Err(option.error("the options of `#[kernel]` are `fast_math` and `overflow_checks = true` or `false`"));
        }
        Ok(())
    });
    if let Err(error) = parser.parse2(tokens) {
        errors.push(error);
    }
    let private = private(Span::call_site());
    quote!(#private::Options { fast_math: #fast_math, overflow_checks: ::core::option::Option::#overflow_checks })
}

struct Kernel<'a> {
    function: &'a ItemFn,
    /// The `N` of `Id<N>`.
    dimensions: TokenStream,
    parameters: Vec<Parameter<'a>>,
}

struct Parameter<'a> {
    name: Ident,
    ty: &'a Type,
    /// The type that `launch` takes, unless the parameter is refused.
    launched: Option<TokenStream>,
    /// The type that must be an `Element`.
    element: TokenStream,
}

fn generic_arguments(path: &syn::Path) -> Vec<&GenericArgument> {
    match &last_segment(path).arguments {
        syn::PathArguments::AngleBracketed(arguments) => arguments.args.iter().collect(),
        _ => Vec::new(),
    }
}

fn dimensions(first: Option<&PatType>, function: &ItemFn) -> syn::Result<TokenStream> {
    const MISSING: &str =
        "a kernel's first parameter must be its work item's id: `id: Id<1>`, `Id<2>` or `Id<3>`";
    let first =
        first.ok_or_else(|| syn::Error::new(function.sig.paren_token.span.join(), MISSING))?;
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

impl<'a> Parameter<'a> {
    fn parse(index: usize, typed: &'a PatType, kernel: &Ident, errors: &mut Errors) -> Self {
        let name = match &*typed.pat {
            Pat::Ident(it) if it.ident != "device" && it.ident != "grid" && it.ident != *kernel => {
                it.ident.clone()
            }
            _ => format_ident!("argument{index}"),
        };
        let ty = &*typed.ty;
        let (launched, element) = match Self::types(ty) {
            Ok((launched, element)) => (Some(launched), element),
            Err(message) => {
                errors.add(ty, message);
                (None, quote!(()))
            }
        };
        Self {
            name,
            ty,
            launched,
            element,
        }
    }

    fn types(ty: &Type) -> Result<(TokenStream, TokenStream), &'static str> {
        let (runtime, private) = (runtime(ty.span()), private(ty.span()));
        let reference = match bare_type(ty) {
            Type::Reference(reference) => reference,
            Type::ImplTrait(_) => {
                return Err(
                    "a launch cannot take `impl Trait`; name a type parameter, or put a closure's data in a struct",
                );
            }
            _ => return Ok((quote!(#ty), quote!(#ty))),
        };
        let is_alias =
            |name: &str| !is_primitive_name(name) && !matches!(name, "Vec" | "str" | "String");
        let (target, mutability) = (bare_type(&reference.elem), reference.mutability);
        let element = match target {
            Type::Slice(syn::TypeSlice { elem, .. }) => quote!(#elem),
            Type::Path(path) if is_alias(&last_name(&path.path)) => {
                let arguments = generic_arguments(&path.path);
                match (&*last_name(&path.path), &arguments[..], mutability) {
                    ("Array", [element, _], _) => quote!(#element),
                    ("Image", [_, _, ..], Some(_)) => {
                        return Err(
                            "a kernel only reads an `Image`; take one that it writes as `&mut OutputImage`",
                        );
                    }
                    ("OutputImage", [_, _, ..], None) => {
                        return Err(
                            "a kernel only writes an `OutputImage`; take it by `&mut`, or read an `&Image`",
                        );
                    }
                    _ => quote_spanned!(ty.span()=> <#path as #private::Shared>::Element),
                }
            }
            _ => {
                return Err(
                    "a kernel takes a buffer as `&[T]` or `&Array<T, D>`, and anything else by value",
                );
            }
        };
        let launched = match mutability {
            Some(_) => quote_spanned!(ty.span()=> &mut impl #runtime::MutArgumentFor<#target>),
            None => quote_spanned!(ty.span()=> &impl #runtime::ArgumentFor<#target>),
        };
        Ok((launched, element))
    }

    /// Every use of the parameter's type goes through this, so a wrong one gets one error.
    fn token(&self) -> TokenStream {
        let (private, element) = (private(self.ty.span()), &self.element);
        quote_spanned!(self.ty.span()=> #private::parameter::<#element>())
    }

    /// The fact of its type.
    fn fact(&self) -> TokenStream {
        let token = self.token();
        match bare_type(self.ty) {
            Type::Reference(syn::TypeReference { elem, .. }) => {
                quote!(#token.buffer_type::<#elem>())
            }
            _ => quote!(#token.value_type),
        }
    }

    /// Its argument for the runtime's `launch`, and for the function itself.
    fn arguments(&self) -> (TokenStream, TokenStream) {
        let (token, name) = (self.token(), &self.name);
        match bare_type(self.ty) {
            Type::Reference(syn::TypeReference {
                mutability, elem, ..
            }) => {
                let access = mutability.map_or(quote!(read), |_| quote!(write));
                (quote!(#token.#access::<#elem>(#name)), quote!(#name))
            }
            _ => (
                quote!((#token.value)(&#name)),
                quote!((#token.duplicate)(&#name)),
            ),
        }
    }
}

impl<'a> Kernel<'a> {
    fn parse(function: &'a ItemFn, errors: &mut Errors) -> Self {
        let mut inputs = function.sig.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(typed),
            FnArg::Receiver(_) => None,
        });
        let dimensions = dimensions(inputs.next(), function).unwrap_or_else(|error| {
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
        let (mut signature, runtime) = (self.function.sig.clone(), runtime(Span::call_site()));
        if signature.generics.type_params().next().is_some() {
            let elements = self.parameters.iter().map(|it| &it.element);
            let bounds =
                elements.map(|it| -> syn::WherePredicate { parse_quote!(#it: #runtime::Element) });
            signature
                .generics
                .make_where_clause()
                .predicates
                .extend(bounds);
        }
        signature
    }

    fn companion(&self, errors: &mut Errors) -> TokenStream {
        let facts = Vec::from_iter(self.parameters.iter().map(Parameter::fact));
        let signature = self.signature();
        let function = Function {
            facts: &facts,
            ..Function::new(&signature, Origin::Kernel)
        };
        let body = (Some(&*self.function.block), TokenStream::new());
        function.companion(quote!(fn __twin), None, body, errors)
    }

    /// Without `options` the kernel is refused, and the stubs only keep callers from more errors.
    fn stubs(&self, options: Option<TokenStream>) -> TokenStream {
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
            .map(|it| it.launched.clone().unwrap_or(quote!(impl Sized)));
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
                let (passed, copies): (Vec<_>, Vec<_>) =
                    self.parameters.iter().map(Parameter::arguments).unzip();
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
                #device: &#runtime::Device, #grid: #grid_type, #(#names: #launched),*
            ) -> #runtime::Result<()> #clause { #launch }

            /// Calls the function for each point of `grid` in turn, as plain Rust.
            ///
            /// # Panics
            ///
            /// If a work item does, or an extent of the grid is negative.
            #safety
            #[track_caller]
            #visibility #unsafety fn on_host #generics(#grid: #grid_type, #(#names: #types),*) #clause { #on_host }

            /// The OpenCL C of the kernel, with every check. It needs no device.
            ///
            /// # Errors
            ///
            /// If the kernel does what rustc cannot see and a device cannot do.
            #visibility fn source #generics() -> #runtime::Result<::std::string::String> #clause { #source }
        }
    }
}
