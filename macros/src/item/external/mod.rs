//! `#[extern_kernel]`: a typed stub for a kernel that is written in OpenCL C.

mod declaration;
mod options;
mod parameter;
mod source;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{FnArg, ForeignItemFn, ReturnType};

use self::options::Options;
use self::parameter::Parameter;
use super::kernel;
use crate::nesting::check_nesting;
use crate::syntax::{Errors, private, quiet, runtime};

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let function = check_nesting(&tokens).and_then(|()| {
        syn::parse2::<ForeignItemFn>(tokens).map_err(|error| {
            let message = "`#[extern_kernel]` goes on a function that has `;` in place of a body";
            syn::Error::new(error.span(), message)
        })
    });
    let mut errors = Errors::default();
    let stubs = function.map(|function| stubs(options, &function, &mut errors));
    let stubs = stubs.unwrap_or_else(syn::Error::into_compile_error);
    let errors = errors.into_tokens();
    quote!(#stubs #errors)
}

fn stubs(options: TokenStream, function: &ForeignItemFn, errors: &mut Errors) -> TokenStream {
    let (signature, visibility, name) = (&function.sig, &function.vis, &function.sig.ident);
    let (runtime, private) = (runtime(Span::call_site()), private(Span::call_site()));
    if !signature.generics.params.is_empty() {
        let message = "OpenCL C has no generics; write one signature for each set of `define`s";
        errors.add(&signature.generics, message);
    }
    if let ReturnType::Type(_, ty) = &signature.output {
        errors.add(ty, "a kernel cannot return a value");
    }
    let mut inputs = signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(typed),
        FnArg::Receiver(_) => None,
    });
    let id = inputs.next();
    let dimensions = kernel::dimensions(id, signature).map_err(|error| errors.push(error));
    let parameters = inputs.enumerate();
    let parameters = Vec::from_iter(parameters.map(|(at, it)| Parameter::parse(at, it, errors)));
    let declaration = match (errors.is_empty(), &dimensions) {
        (true, Ok(dimensions)) => Options::parse(options)
            .and_then(|options| options.declare(signature, dimensions, &parameters))
            .map_err(|error| errors.push(error)),
        _ => Err(()),
    };

    let [device, grid] = ["device", "grid"].map(|name| Ident::new(name, Span::mixed_site()));
    let (grid_type, id) = match (dimensions, id) {
        (Ok(dimensions), Some(id)) => (quote!(impl #runtime::IntoGrid<#dimensions>), Some(&id.ty)),
        _ => (quote!(impl Sized), None),
    };
    let launched = parameters.iter().filter_map(|it| it.launched.as_ref());
    let passed = parameters.iter().map(|it| &it.passed);
    // If the kernel is refused, the stubs only keep callers from more errors.
    let [kernel, launch, source] = match declaration {
        Err(()) => [(); 3].map(|()| quote!(#private::any())),
        Ok(declaration) => [
            quote! {
                static KERNEL: #private::external::Kernel = #private::external::Kernel::new(|| #declaration);
                &KERNEL
            },
            quote!(unsafe { Self::__kernel().launch(#device, #grid, &mut [#(#passed),*]) }),
            quote!(Self::__kernel().source()),
        ],
    };
    let (attributes, generics, quiet) = (&function.attrs, &signature.generics, quiet());
    let id = id.into_iter();
    quote! {
        #(#attributes)* #quiet #visibility struct #name {}

        #quiet impl #name {
            fn __kernel() -> &'static #private::external::Kernel {
                #(let _: #id;)*
                #kernel
            }

            /// Queues one work item for each point of `grid`, and returns without waiting.
            ///
            /// # Errors
            ///
            /// If the OpenCL C does not build or has other types, or the grid or an argument does
            /// not suit the device.
            ///
            /// # Safety
            ///
            /// Over this grid, the OpenCL C must have no undefined behaviour, stay inside its
            /// arguments, and write only those that it takes by `&mut`.
            #visibility unsafe fn launch #generics(
                #device: &#runtime::Device, #grid: #grid_type, #(#launched),*
            ) -> #runtime::Result<()> { #launch }

            /// The OpenCL C that the driver gets, with its defines and includes.
            ///
            /// # Errors
            ///
            /// If the value of a define does not fit on one line.
            #visibility fn source() -> #runtime::Result<::std::string::String> { #source }
        }
    }
}
