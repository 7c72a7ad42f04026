//! Limits on nesting, since rustc gives a macro only so much stack.

use proc_macro2::{Spacing, Span, TokenStream, TokenTree};

use crate::syntax::is_capitalised;

/// How deep brackets and expressions may nest.
pub const MAX_NESTING: usize = 256;

/// The levels that one of a type's arguments or of a closure's body counts for: syn's frames for
/// those are larger.
const HEAVY: usize = 4;

/// The rest of a bracket's tokens.
struct Level {
    tokens: proc_macro2::token_stream::IntoIter,
    previous: Option<TokenTree>,
    /// That of the bracket.
    base: usize,
    /// The types and closures that are open in the statement at hand.
    open: usize,
}

impl Level {
    fn new(tokens: TokenStream, base: usize) -> Self {
        Self {
            tokens: tokens.into_iter(),
            previous: None,
            base,
            open: 0,
        }
    }

    /// Takes in the next token, and returns the depth after it.
    fn pass(&mut self, token: &TokenTree) -> usize {
        if let TokenTree::Punct(punct) = token {
            match (&self.previous, punct.as_char()) {
                (Some(TokenTree::Ident(name)), '<') if opens_type(name) => self.open += 1,
                (Some(TokenTree::Punct(it)), '|')
                    if it.as_char() == '|' && it.spacing() == Spacing::Alone =>
                {
                    self.open += 1;
                }
                (_, '>') => self.open = self.open.saturating_sub(1),
                (_, ';') => self.open = 0,
                _ => {}
            }
        }
        self.previous = Some(token.clone());
        self.base + HEAVY * self.open
    }
}

/// A constant before a `<` has no small letters.
fn opens_type(name: &proc_macro2::Ident) -> bool {
    let name = name.to_string();
    is_capitalised(&name) && name.contains(char::is_lowercase)
}

/// Refuses what nests deeper than [`MAX_NESTING`], before anything recurses into it.
pub fn check_nesting(tokens: &TokenStream) -> syn::Result<()> {
    let mut levels = vec![Level::new(tokens.clone(), 0)];
    while let Some(level) = levels.last_mut() {
        let Some(token) = level.tokens.next() else {
            levels.pop();
            continue;
        };
        let depth = level.pass(&token);
        if depth > MAX_NESTING {
            return Err(too_deep(token.span()));
        }
        if let TokenTree::Group(group) = token {
            levels.push(Level::new(group.stream(), depth + 1));
        }
    }
    Ok(())
}

pub fn too_deep(span: Span) -> syn::Error {
    let message = format!(
        "device code may nest {MAX_NESTING} levels deep, and types and closures {}; \
         move a part of this into a variable, a function or an alias",
        MAX_NESTING / HEAVY
    );
    syn::Error::new(span, message)
}
