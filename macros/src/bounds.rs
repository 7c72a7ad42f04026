//! The bounds that generic device code needs besides those that the user wrote.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Generics, Token, TypeParamBound, WherePredicate, parse_quote};

use crate::syntax::{
    bare_type, first_type_argument, generic_arguments, last_name, private, type_name,
};

pub type Bounds = Punctuated<TypeParamBound, Token![+]>;

/// The traits of `std` that `#[device]` can implement: each method, and its name as an operator.
const OPERATORS: &[(&str, &[(&str, &str)])] = &[
    ("Neg", &[("neg", "Neg")]),
    ("Not", &[("not", "Not")]),
    ("Index", &[("index", "Index")]),
    ("IndexMut", &[("index_mut", "IndexMut")]),
    ("Clone", &[("clone", "Clone")]),
    ("From", &[("from", "From")]),
    ("TryFrom", &[("try_from", "TryFrom")]),
    ("Sum", &[("sum", "Sum")]),
    ("Product", &[("product", "Product")]),
    ("PartialEq", &[("eq", "Eq"), ("ne", "Ne")]),
    (
        "PartialOrd",
        &[
            ("partial_cmp", "PartialCmp"),
            ("lt", "Lt"),
            ("le", "Le"),
            ("gt", "Gt"),
            ("ge", "Ge"),
        ],
    ),
    ("Ord", &[("cmp", "Cmp")]),
];

pub const ARITHMETIC: [&str; 10] = [
    "Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr",
];

/// The methods of a trait of `std`'s, with their operators. Other traits have none.
pub fn operators_of(name: &str) -> Vec<(String, Ident)> {
    let row =
        |(method, operator): (&str, &str)| (method.into(), Ident::new(operator, Span::call_site()));
    let stem = name.strip_suffix("Assign").unwrap_or(name);
    if ARITHMETIC.contains(&stem) {
        let suffix = if stem == name { "" } else { "_assign" };
        return vec![row((&(stem.to_lowercase() + suffix), name))];
    }
    let rows = OPERATORS.iter().filter(|it| it.0 == name);
    rows.flat_map(|it| it.1.iter().copied().map(row)).collect()
}

/// The second operand of the operators of `path`, when the first is `subject`.
pub fn second_operand(path: &syn::Path, subject: Option<&TokenStream>) -> Option<TokenStream> {
    match last_name(path).as_str() {
        "Neg" | "Not" | "Clone" => Some(quote!(())),
        _ => (first_type_argument(path).map(ToTokens::to_token_stream)).or(subject.cloned()),
    }
}

fn trait_paths(bounds: &Bounds) -> impl Iterator<Item = &syn::TraitBound> {
    bounds.iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) => Some(bound),
        _ => None,
    })
}

/// For each of `bounds` that allows an operator, the bound that finds the operator's device code.
pub fn operator_bounds(bounds: &Bounds, subject: Option<&TokenStream>) -> Bounds {
    let private = private(Span::call_site());
    let mut added = Bounds::new();
    for syn::TraitBound {
        path, lifetimes, ..
    } in trait_paths(bounds)
    {
        let name = last_name(path);
        let implied: &[&str] = match name.as_str() {
            "Eq" | "PartialOrd" => &["PartialEq"],
            "Ord" => &["PartialEq", "PartialOrd"],
            "IndexMut" => &["Index"],
            _ => &[],
        };
        let Some(other) = second_operand(path, subject) else {
            continue;
        };
        for (_, operator) in implied
            .iter()
            .chain([&&*name])
            .flat_map(|it| operators_of(it))
        {
            added
                .push(parse_quote!(#lifetimes #private::Operator<#private::op::#operator, #other>));
        }
    }
    added
}

/// What a type parameter stands for, going by its bounds.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Data,
    Closure,
    Iterator,
    Iterable,
}

impl Role {
    fn of<'a>(bounds: impl IntoIterator<Item = &'a Bounds>) -> Self {
        let names = bounds.into_iter().flat_map(trait_paths);
        let roles = names.map(|bound| match last_name(&bound.path).as_str() {
            "Fn" | "FnMut" | "FnOnce" | "Text" => Self::Closure,
            "Iterator" | "DoubleEndedIterator" | "ExactSizeIterator" | "DeviceIterator" => {
                Self::Iterator
            }
            "IntoIterator" | "Iterable" => Self::Iterable,
            _ => Self::Data,
        });
        roles
            .into_iter()
            .find(|&it| it != Self::Data)
            .unwrap_or(Self::Data)
    }

    fn bound(self) -> Option<TypeParamBound> {
        let private = private(Span::call_site());
        match self {
            Self::Data => Some(parse_quote!(#private::DeviceType)),
            Self::Closure => None,
            Self::Iterator => Some(parse_quote!(#private::DeviceIterator)),
            Self::Iterable => Some(parse_quote!(#private::Iterable)),
        }
    }
}

/// Each type that `generics` bound, with the lifetimes that the bounds range over.
fn clauses(generics: &Generics) -> Vec<syn::PredicateType> {
    let inline = generics.type_params().map(|param| {
        let (name, bounds) = (&param.ident, &param.bounds);
        parse_quote!(#name: #bounds)
    });
    let predicates = generics
        .where_clause
        .iter()
        .flat_map(|it| it.predicates.clone());
    let clauses = inline.chain(predicates).filter_map(|it| match it {
        WherePredicate::Type(clause) => Some(clause),
        _ => None,
    });
    clauses.collect()
}

/// The type parameters of `generics`, and what each stands for.
pub fn roles(generics: &Generics) -> Vec<(Ident, Role)> {
    let clauses = clauses(generics);
    let roles = generics.type_params().map(|param| {
        let is_own = |it: &&syn::PredicateType| {
            type_name(&it.bounded_ty).is_some_and(|it| param.ident == it)
        };
        let role = Role::of(clauses.iter().filter(is_own).map(|it| &it.bounds));
        (param.ident.clone(), role)
    });
    roles.collect()
}

/// `generics`, with what device code needs of them.
pub fn for_device(generics: &Generics) -> Generics {
    let private = private(Span::call_site());
    let mut added: Vec<WherePredicate> = Vec::new();
    for (name, role) in roles(generics) {
        added.extend(role.bound().map(|bound| parse_quote!(#name: #bound)));
    }
    for clause in clauses(generics) {
        let (lifetimes, subject) = (&clause.lifetimes, clause.bounded_ty.to_token_stream());
        let bounds = operator_bounds(&clause.bounds, Some(&subject));
        if !bounds.is_empty() {
            added.push(parse_quote!(#lifetimes #subject: #bounds));
        }
        let conversions = trait_paths(&clause.bounds).filter(|it| last_name(&it.path) == "Into");
        for target in conversions.filter_map(|it| first_type_argument(&it.path)) {
            added.push(
                parse_quote!(#lifetimes #target: #private::Operator<#private::op::From, #subject>),
            );
        }
    }
    let mut generics = generics.clone();
    generics.make_where_clause().predicates.extend(added);
    generics
}

/// Does the same for each `impl Trait` in a parameter's type, and returns whether all are data.
pub fn bound_anonymous(ty: &mut syn::Type) -> bool {
    struct Anonymous(bool);

    impl VisitMut for Anonymous {
        fn visit_type_mut(&mut self, whole: &mut syn::Type) {
            let syn::Type::ImplTrait(ty) = whole else {
                return syn::visit_mut::visit_type_mut(self, whole);
            };
            let role = Role::of([&ty.bounds]);
            self.0 &= role == Role::Data;
            let operators = operator_bounds(&ty.bounds, None);
            ty.bounds.extend(role.bound().into_iter().chain(operators));
            *whole = parse_quote!((#ty));
        }
    }
    let mut anonymous = Anonymous(true);
    anonymous.visit_type_mut(ty);
    anonymous.0
}

/// The `T` of `impl Iterator<Item = T>`.
pub fn yielded(ty: &syn::Type) -> Option<&syn::Type> {
    let syn::Type::ImplTrait(ty) = bare_type(ty) else {
        return None;
    };
    let mut arguments = trait_paths(&ty.bounds).flat_map(|it| generic_arguments(&it.path));
    let item = arguments.find_map(|argument| match argument {
        syn::GenericArgument::AssocType(it) if it.ident == "Item" => Some(&it.ty),
        _ => None,
    });
    item.filter(|_| Role::of([&ty.bounds]) == Role::Iterator)
}

/// Has each `-> impl Iterator` in `item` say that kernels can loop over it. Returns whether it had any.
pub fn bound_results(item: &mut syn::Item) -> bool {
    struct Results(bool);
    impl VisitMut for Results {
        fn visit_block_mut(&mut self, _: &mut syn::Block) {}

        fn visit_return_type_mut(&mut self, result: &mut syn::ReturnType) {
            if let syn::ReturnType::Type(_, ty) = result
                && yielded(ty).is_some()
                && let syn::Type::ImplTrait(mut bounded) = bare_type(ty).clone()
            {
                bounded.bounds.extend(Role::Iterator.bound());
                (**ty, self.0) = (bounded.into(), true);
            }
        }
    }
    let mut results = Results(false);
    results.visit_item_mut(item);
    results.0
}

/// `::<T, N>` for the type and const parameters of `generics`.
pub fn turbofish(generics: &Generics) -> TokenStream {
    let names = generics.params.iter().filter_map(|param| match param {
        syn::GenericParam::Type(param) => Some(&param.ident),
        syn::GenericParam::Const(param) => Some(&param.ident),
        syn::GenericParam::Lifetime(_) => None,
    });
    let names = Vec::from_iter(names);
    match names.is_empty() {
        true => TokenStream::new(),
        false => quote!(::<#(#names),*>),
    }
}
