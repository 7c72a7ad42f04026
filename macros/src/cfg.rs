//! `#[cfg]` inside an item, which reaches an attribute macro undecided.
//!
//! We emit the item twice, under one predicate and under its negation, with that predicate
//! decided. rustc drops one copy and runs the macro again on the other.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Item};

/// The two copies, each under `attribute`, unless `item` has nothing to decide.
pub fn split(item: &Item, attribute: &TokenStream) -> Option<TokenStream> {
    let mut predicate = None;
    let copies = [true, false].map(|holds| {
        let mut copy = item.clone();
        let mut decide = Decide {
            predicate: predicate.take(),
            holds,
        };
        decide.visit_item_mut(&mut copy);
        predicate = decide.predicate;
        copy
    });
    let (predicate, [with, without]) = (predicate?, copies);
    Some(quote! {
        #[cfg(#predicate)] #attribute #with
        #[cfg(not(#predicate))] #attribute #without
    })
}

/// Whether there is a `#[cfg]` among `attributes`.
pub fn is_conditional(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg")
}

struct Decide {
    /// The first one that is met.
    predicate: Option<TokenStream>,
    holds: bool,
}

impl Decide {
    /// Removes the predicate from `attributes`, and returns whether their owner stays.
    fn keeps(&mut self, attributes: Option<&mut Vec<Attribute>>) -> bool {
        let Some(attributes) = attributes else {
            return true;
        };
        let count = attributes.len();
        attributes.retain(|attribute| match attribute.meta.require_list() {
            Ok(list) if is_conditional(attribute) => {
                let decided = self.predicate.get_or_insert_with(|| list.tokens.clone());
                decided.to_string() != list.tokens.to_string()
            }
            _ => true,
        });
        self.holds || attributes.len() == count
    }

    fn filter<T, P: Default>(
        &mut self,
        list: &mut Punctuated<T, P>,
        attributes: impl Fn(&mut T) -> Option<&mut Vec<Attribute>>,
    ) {
        let pairs = std::mem::take(list).into_pairs();
        let keep = |mut pair: syn::punctuated::Pair<T, P>| {
            self.keeps(attributes(pair.value_mut())).then_some(pair)
        };
        *list = pairs.filter_map(keep).collect();
    }
}

macro_rules! attributes_of {
    ($node:expr, $kind:ident: $($variant:ident)*) => {
        match $node {
            $(syn::$kind::$variant(it) => Some(&mut it.attrs),)*
            _ => None,
        }
    };
}

fn of_expr(expr: &mut syn::Expr) -> Option<&mut Vec<Attribute>> {
    match expr {
        // syn hangs the attributes of a statement on its leftmost operand.
        syn::Expr::Assign(it) => of_expr(&mut it.left),
        syn::Expr::Binary(it) => of_expr(&mut it.left),
        syn::Expr::Cast(it) => of_expr(&mut it.expr),
        _ => attributes_of!(expr, Expr: Array Block Break Call Closure Const Continue Field ForLoop
            Group If Index Lit Loop Macro Match MethodCall Paren Path Range Reference Repeat Return
            Struct Try Tuple Unary Unsafe While),
    }
}

impl VisitMut for Decide {
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.retain_mut(|stmt| {
            self.keeps(match stmt {
                syn::Stmt::Expr(expr, _) => of_expr(expr),
                syn::Stmt::Item(item) => attributes_of!(item, Item: Const Fn Static Use),
                _ => attributes_of!(stmt, Stmt: Local Macro),
            })
        });
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
        match expr {
            syn::Expr::Match(it) => it.arms.retain_mut(|arm| self.keeps(Some(&mut arm.attrs))),
            syn::Expr::Struct(it) => self.filter(&mut it.fields, |field| Some(&mut field.attrs)),
            syn::Expr::Array(it) => self.filter(&mut it.elems, of_expr),
            syn::Expr::Tuple(it) => self.filter(&mut it.elems, of_expr),
            syn::Expr::Call(it) => self.filter(&mut it.args, of_expr),
            syn::Expr::MethodCall(it) => self.filter(&mut it.args, of_expr),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_pat_struct_mut(&mut self, pattern: &mut syn::PatStruct) {
        self.filter(&mut pattern.fields, |field| Some(&mut field.attrs));
        visit_mut::visit_pat_struct_mut(self, pattern);
    }

    fn visit_signature_mut(&mut self, signature: &mut syn::Signature) {
        self.filter(&mut signature.inputs, |it| attributes_of!(it, FnArg: Typed));
    }

    fn visit_item_impl_mut(&mut self, item: &mut syn::ItemImpl) {
        (item.items).retain_mut(|it| self.keeps(attributes_of!(it, ImplItem: Const Fn Type)));
        visit_mut::visit_item_impl_mut(self, item);
    }

    fn visit_item_trait_mut(&mut self, item: &mut syn::ItemTrait) {
        (item.items).retain_mut(|it| self.keeps(attributes_of!(it, TraitItem: Const Fn Type)));
        visit_mut::visit_item_trait_mut(self, item);
    }
}

/// The message for a `#[cfg]` where [`split`] does not look.
pub fn misplaced(attribute: &Attribute) -> syn::Error {
    syn::Error::new_spanned(
        attribute.to_token_stream(),
        "`#[cfg]` cannot stand here in device code; put it on the whole statement, or use `if cfg!(…)`",
    )
}
