//! `#[device] impl`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{ImplItem, ImplItemFn, ItemImpl, Type};

use super::{operator, traits};
use crate::body::Origin;
use crate::bounds::{self, turbofish};
use crate::companion::Function;
use crate::syntax::{
    Errors, bare_type, companion_name, generated, hidden, is_primitive_name, last_name, private,
    type_name,
};

/// Traits of `std` whose impls need no mark: they have no methods, or the host runs them.
const UNMARKED: &[&str] = &["Copy", "Default", "Eq", "Send", "Sync"];

/// Traits of `std` that device code cannot implement, and what to do.
const REFUSED: &[(&[&str], &str)] = &[
    (
        &["Drop"],
        "a device runs no destructors; call a method for that",
    ),
    (
        &["Deref", "DerefMut", "AsRef", "AsMut"],
        "name the field, or add a method that returns it",
    ),
    (
        &[
            "Iterator",
            "IntoIterator",
            "DoubleEndedIterator",
            "ExactSizeIterator",
        ],
        "add a method that returns `impl Iterator`, as `iter::from_fn` makes one",
    ),
    (&["Into", "TryInto"], "implement `From` or `TryFrom`"),
    (
        &["Debug", "Display"],
        "the host formats what a kernel prints, so remove `#[device]`",
    ),
];

pub fn methods(item: &ItemImpl) -> impl Iterator<Item = &ImplItemFn> {
    item.items.iter().filter_map(|item| match item {
        ImplItem::Fn(method) => Some(method),
        _ => None,
    })
}

pub fn expand(mut item: ItemImpl, errors: &mut Errors) -> TokenStream {
    for inner in &item.items {
        if let ImplItem::Macro(call) = inner {
            errors.add(&call.mac.path, "`#[device]` cannot see what a macro adds to an impl; let the macro write the whole impl");
        }
    }
    let Some((_, path, _)) = &item.trait_ else {
        let companions = inherent(&item, errors);
        return quote!(#item #companions);
    };
    let name = last_name(path);
    if let Some((_, advice)) = REFUSED.iter().find(|it| it.0.contains(&&*name)) {
        errors.add(
            path,
            format!("device code cannot implement `{name}`; {advice}"),
        );
    } else if !bounds::operators_of(&name).is_empty() {
        let operators = operator::expand(&item, Origin::Trait, errors);
        return quote!(#item #operators);
    } else if !UNMARKED.contains(&&*name) {
        if let Type::Reference(_) = bare_type(&item.self_ty) {
            errors.add(&item.self_ty, "device code can implement only operators for a reference; implement the trait for the type itself");
        }
        let companions = Vec::from_iter(methods(&item).map(|method| {
            let function = described(&item, method, Origin::Trait);
            let check = unhidden(&item, path, &function);
            let name = companion_name(&method.sig.ident);
            function.companion(
                quote!(fn #name),
                Some(quote!(&self,)),
                (Some(&method.block), check),
                errors,
            )
        }));
        let mark = traits::mark();
        item.items
            .push(ImplItem::Verbatim(quote!(#mark = (); #(#companions)*)));
        item.generics = bounds::for_device(&item.generics);
    }
    quote!(#item)
}

fn described<'a>(item: &'a ItemImpl, method: &'a ImplItemFn, origin: Origin) -> Function<'a> {
    Function {
        outer: Some(&item.generics),
        ..Function::new(&method.attrs, &method.sig, origin)
    }
}

/// The constant that says of an inherent method whether it is marked.
fn mark_name(method: &Ident) -> Ident {
    format_ident!("__marked_{}", method.unraw())
}

fn inherent(item: &ItemImpl, errors: &mut Errors) -> TokenStream {
    let (generated, private) = (generated(), private(Span::call_site()));
    let companions = methods(item).map(|method| {
        let (visibility, name) = (&method.vis, companion_name(&method.sig.ident));
        let (head, body) = (
            quote!(#visibility fn #name),
            (Some(&method.block), TokenStream::new()),
        );
        let companion = described(item, method, Origin::Inherent).companion(
            head,
            Some(quote!(&self,)),
            body,
            errors,
        );
        let mark = mark_name(&method.sig.ident);
        quote!(#companion #generated #visibility const #mark: #private::Marked = #private::Marked;)
    });
    let companions = Vec::from_iter(companions);
    let (generics, ty) = (bounds::for_device(&item.generics), &item.self_ty);
    let clause = &generics.where_clause;
    quote!(#generated impl #generics #ty #clause { #(#companions)* })
}

/// An inherent method hides a trait's of the same name. If it had no companion, a call would reach
/// it on the host and the trait's on the device, so this check refuses that.
pub fn unhidden(item: &ItemImpl, path: &syn::Path, function: &Function) -> TokenStream {
    let is_parameter = |name: &str| item.generics.type_params().any(|it| it.ident == name);
    let has_no_own_methods = match bare_type(&item.self_ty) {
        ty @ Type::Path(_) => {
            type_name(ty).is_some_and(|it| is_primitive_name(&it) || is_parameter(&it))
        }
        _ => true,
    };
    if has_no_own_methods {
        return TokenStream::new();
    }
    let (name, slots) = (&function.signature.ident, function.slots());
    let (span, mark, turbofish) = (
        name.span(),
        mark_name(name),
        turbofish(&function.signature.generics),
    );
    let (private, method) = (private(span), hidden("method", span));
    let check = quote_spanned!(span=> Self::#mark.check(#private::both(#method, Self::#name)));
    quote! {
        let _ = || unsafe {
            trait __Unmarked { const #mark: #private::NotMarked = #private::NotMarked; }
            impl<T: ?Sized> __Unmarked for T {}
            loop {}
            let #method = <Self as #path>::#name #turbofish;
            #method(#(#private::at(#slots)),*);
            #check;
        };
    }
}
