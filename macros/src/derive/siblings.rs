//! Which other traits a type derives.
//!
//! A derive is not shown the attribute that lists it, and no bound tells a derived impl from one
//! that is written by hand. So we read the list from the source file. Where that fails, the type
//! just has no device code for those traits, and using one is a compile error.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, DeriveInput, Token};

use crate::syntax::{generated, last_name, private};

/// The traits of `std` among them, and an item that makes sure of that.
pub fn derived(input: &DeriveInput, traits: &[&str]) -> (BTreeSet<String>, TokenStream) {
    let attributes = attributes_around(Span::call_site()).unwrap_or_default();
    let lists = attributes
        .iter()
        .chain(&input.attrs)
        .filter(|it| it.path().is_ident("derive"));
    let paths = lists
        .flat_map(|it| it.parse_args_with(Punctuated::<syn::Path, Token![,]>::parse_terminated));
    let (mut names, mut bare) = (BTreeSet::new(), Vec::new());
    for path in paths.flatten() {
        let (first, name) = (&path.segments[0].ident, last_name(&path));
        // Another crate's derive of the same name need not go field by field.
        let is_bare = path.segments.len() == 1;
        if traits.contains(&&*name) && (is_bare || first == "std" || first == "core") {
            bare.extend(is_bare.then(|| Ident::new(&name, Span::call_site())));
            names.insert(name);
        }
    }
    // rustc refuses a name that means both a user's import and one from a glob import.
    let (generated, private) = (generated(), private(Span::call_site()));
    let guard = quote!(#generated const _: () = { use #private::derives::*; #(use #bare as _;)* };);
    (names, guard)
}

/// The attribute that holds `span`, and those on the lines right above it.
fn attributes_around(span: Span) -> Option<Vec<Attribute>> {
    let text = std::fs::read_to_string(span.local_file()?).ok()?;
    let line = text
        .split_inclusive('\n')
        .take(span.start().line.checked_sub(1)?);
    let line_start: usize = line.map(str::len).sum();
    let column = text[line_start..]
        .char_indices()
        .nth(span.start().column)?
        .0;
    let (before, after) = text.split_at(line_start + column);
    let mut start = before.rfind("#[")?;
    let end = before.len() + after.find(']')? + 1;
    let above = text[..start]
        .trim_end_matches([' ', '\t'])
        .split_inclusive('\n')
        .rev();
    let is_attribute = |line: &&str| line.trim().starts_with("#[") && line.trim().ends_with(']');
    let above: usize = above.take_while(is_attribute).map(str::len).sum();
    if above > 0 {
        start = text[..start].trim_end_matches([' ', '\t']).len() - above;
    }
    let tokens: TokenStream = text[start..end].parse().ok()?;
    syn::parse::Parser::parse2(Attribute::parse_outer, tokens).ok()
}
