//! Resolves the names of variables and labels.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use typecl_codegen::tree::{LabelId, Local, LocalId};

use super::known::Known;

#[derive(Clone)]
struct Binding {
    span: Span,
    /// Nothing for an item, which only hides outer variables.
    local: Option<(LocalId, Known)>,
}

struct Label {
    id: LabelId,
    name: Option<Ident>,
    is_loop: bool,
}

#[derive(Default)]
pub struct Scopes {
    /// Whether the code at hand may do what is unsafe.
    pub is_unsafe: bool,
    locals: Vec<Local>,
    visible: HashMap<String, Vec<Binding>>,
    /// The names in `visible`, oldest first.
    declared: Vec<String>,
    labels: Vec<Label>,
    label_count: LabelId,
    /// For the function and each open closure: its label, its first variable, and the earlier
    /// variables that it uses.
    bodies: Vec<(LabelId, LocalId, BTreeSet<LocalId>)>,
}

/// Sets apart names that different `macro_rules!` expansions made. Only a span's `Debug` text,
/// `#context bytes(…)`, shows that on stable Rust.
fn context(span: Span) -> String {
    let text = format!("{span:?}");
    text.split_once(' ').map_or("", |it| it.0).to_owned()
}

/// Whether a token is part of a macro's own text.
pub fn is_from_macro(span: Span) -> bool {
    context(span)
        .strip_prefix('#')
        .is_some_and(|number| number != "0")
}

/// The start of an expression with an operator. If a macro wrote that, it wrote the whole.
pub fn start_with(first: Span, operator: Span) -> Span {
    if is_from_macro(operator) {
        operator
    } else {
        first
    }
}

/// Of bindings with one spelling, innermost first, the one that a name at `span` means.
fn resolve<T>(span: Span, candidates: impl Iterator<Item = (Span, T)> + Clone) -> Option<T> {
    let innermost = candidates.clone().next().map(|it| it.1);
    if candidates.clone().nth(1).is_none() {
        return innermost;
    }
    let own = context(span);
    let mut same = candidates.filter(|it| context(it.0) == own);
    same.next().map(|it| it.1).or(innermost)
}

impl Scopes {
    pub fn mark(&self) -> usize {
        self.declared.len()
    }

    /// Forgets the names that were declared since `mark`.
    pub fn close(&mut self, mark: usize) {
        for name in self.declared.split_off(mark) {
            self.visible.entry(name).or_default().pop();
        }
    }

    fn declare(&mut self, name: &Ident, local: Option<(LocalId, Known)>) {
        let (text, span) = (name.unraw().to_string(), name.span());
        (self.visible.entry(text.clone()).or_default()).push(Binding { span, local });
        self.declared.push(text);
    }

    pub fn declare_item(&mut self, name: &Ident) {
        self.declare(name, None);
    }

    pub fn declare_local(&mut self, name: &Ident, is_mutable: bool, known: Known) -> LocalId {
        let text = name.unraw().to_string();
        let id = self.temporary(text.trim_start_matches('_'), is_mutable);
        self.declare(name, Some((id, known)));
        id
    }

    /// A variable that no name refers to.
    pub fn temporary(&mut self, name: &str, is_mutable: bool) -> LocalId {
        let name = name.into();
        self.locals.push(Local { name, is_mutable });
        self.locals.len() as LocalId - 1
    }

    pub fn local(&mut self, name: &Ident) -> Option<(LocalId, Known)> {
        let bindings = self.visible.get(&name.unraw().to_string())?;
        let candidates = bindings.iter().rev().map(|it| (it.span, &it.local));
        let (id, known) = resolve(name.span(), candidates)?.clone()?;
        for (_, first, captured) in &mut self.bodies {
            if id < *first {
                captured.insert(id);
            }
        }
        Some((id, known))
    }

    /// Whether two names with one spelling are the same name.
    pub fn is_same(&self, a: &Ident, b: &Ident) -> bool {
        context(a.span()) == context(b.span())
    }

    pub fn take_locals(&mut self) -> Vec<Local> {
        std::mem::take(&mut self.locals)
    }

    fn new_label(&mut self) -> LabelId {
        self.label_count += 1;
        self.label_count
    }

    pub fn enter_body(&mut self) -> LabelId {
        let label = self.new_label();
        (self.bodies).push((label, self.locals.len() as LocalId, BTreeSet::new()));
        label
    }

    /// Returns the outer variables that the body used.
    pub fn leave_body(&mut self) -> Vec<LocalId> {
        self.bodies.pop().into_iter().flat_map(|it| it.2).collect()
    }

    /// What `return` leaves.
    pub fn body(&self) -> LabelId {
        self.bodies.last().map_or(0, |it| it.0)
    }

    pub fn enter_label(&mut self, label: Option<&syn::Label>, is_loop: bool) -> LabelId {
        let (id, name) = (self.new_label(), label.map(|it| it.name.ident.unraw()));
        self.labels.push(Label { id, name, is_loop });
        id
    }

    pub fn leave_label(&mut self) {
        self.labels.pop();
    }

    /// What `break` or `continue` refers to. rustc reports it if there is nothing.
    pub fn label(&self, name: Option<&syn::Lifetime>) -> LabelId {
        let mut labels = self.labels.iter().rev();
        let found = match name {
            None => labels.find(|it| it.is_loop).map(|it| it.id),
            Some(name) => {
                let named = labels.filter_map(|it| Some((it.name.as_ref()?, it.id)));
                let same = named.filter(|it| *it.0 == name.ident.unraw());
                resolve(name.ident.span(), same.map(|it| (it.0.span(), it.1)))
            }
        };
        found.unwrap_or(0)
    }
}
