//! What stands in the parentheses of `#[extern_kernel(…)]`.

use std::path::PathBuf;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit, LitStr, Signature, Token, parse_quote};

use super::declaration::check_arity;
use super::parameter::Parameter;
use super::source::Source;
use crate::syntax::{bare_expr, private};

#[derive(Default)]
pub struct Options {
    file: Option<LitStr>,
    source: Option<Expr>,
    name: Option<LitStr>,
    includes: Vec<LitStr>,
    defines: Vec<(Ident, Expr)>,
    build_options: Option<LitStr>,
    group: Option<Expr>,
}

impl Options {
    pub fn parse(tokens: TokenStream) -> syn::Result<Self> {
        let mut options = Self::default();
        let parser = syn::meta::parser(|option| {
            let name = option.path.get_ident().map(Ident::to_string);
            let is_repeated = match name.as_deref().unwrap_or_default() {
                "file" => options.file.replace(option.value()?.parse()?).is_some(),
                "source" => options.source.replace(option.value()?.parse()?).is_some(),
                "name" => options.name.replace(option.value()?.parse()?).is_some(),
                "options" => (options.build_options.replace(option.value()?.parse()?)).is_some(),
                "group" => options.group.replace(option.value()?.parse()?).is_some(),
                "include" => return option.value()?.parse().map(|it| options.includes.push(it)),
                "define" => {
                    return option.parse_nested_meta(|define| {
                        let value = match define.input.peek(Token![=]) {
                            true => define.value()?.parse()?,
                            false => parse_quote!(1),
                        };
                        (options.defines).push((define.path.require_ident()?.unraw(), value));
                        Ok(())
                    });
                }
                _ => return Err(option.error("the options of `#[extern_kernel]` are `file`, `source`, `name`, `include`, `define(…)`, `options` and `group`")),
            };
            match is_repeated {
                true => Err(syn::Error::new_spanned(
                    option.path,
                    "this option is given twice",
                )),
                false => Ok(()),
            }
        });
        parser.parse2(tokens).map(|()| options)
    }

    /// The runtime's `Declaration`.
    pub fn declare(
        &self,
        signature: &Signature,
        dimensions: &TokenStream,
        parameters: &[Parameter],
    ) -> syn::Result<TokenStream> {
        let name = (self.name.as_ref()).map_or(signature.ident.unraw().to_string(), LitStr::value);
        let defines = Vec::from_iter(self.defines.iter().map(|(name, _)| name.to_string()));
        let build_options = self.build_options.as_ref().map(LitStr::value);
        let build_options = build_options.unwrap_or_default();
        let (text, is_whole) = match self.read(&build_options)? {
            Ok(source) => {
                let given = defines.join(" ") + " " + &build_options.replace("-D", " ");
                check_arity(&source.text, &given, &name, parameters.len())
                    .map_err(|message| syn::Error::new(signature.ident.span(), message))?;
                // Cargo rebuilds the crate when an included file changes.
                let files = source.files.iter().filter_map(|path| path.to_str());
                let Source { text, is_whole, .. } = &source;
                let text = quote!({ #(const _: &[u8] = ::core::include_bytes!(#files);)* #text });
                (text, quote!(#is_whole))
            }
            Err(constant) => (quote!(#constant), quote!(!(#constant).contains("include"))),
        };
        let values = self.defines.iter().map(|(_, value)| {
            let private = private(value.span());
            quote_spanned!(value.span()=> #private::external::Define::spell(&(#value)))
        });
        let group = self.group.iter().map(|size| {
            let private = private(size.span());
            quote_spanned!(size.span()=> #private::group_size::<#dimensions>(#size))
        });
        let (private, described) = (private(Span::call_site()), parameters.iter());
        let described = described.map(|it| &it.described);
        Ok(quote! {
            #private::external::Declaration {
                name: #name,
                source: #text,
                is_whole: #is_whole,
                defines: ::std::vec![#((#defines, #values)),*],
                options: #build_options,
                group: ::core::option::Option::None #(.or(::core::option::Option::Some(#group)))*,
                parameters: ::std::vec![#(#described),*],
            }
        })
    }

    /// The text with its includes, or else an expression whose value only rustc knows.
    fn read(&self, build_options: &str) -> syn::Result<Result<Source, &Expr>> {
        let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
        if let Some(folder) = (self.includes.iter()).find(|it| !root.join(it.value()).is_dir()) {
            let message = format!("there is no folder {}", root.join(folder.value()).display());
            return Err(syn::Error::new_spanned(folder, message));
        }
        let folders = self.includes.iter().map(|folder| folder.value().into());
        let mut source = Source::new(root, folders.collect(), build_options.contains("-I"));
        let (added, span) = match (&self.file, self.source.as_ref().map(bare_expr)) {
            (Some(file), None) => (source.add_file(file.value().as_ref()), file.span()),
            (
                None,
                Some(Expr::Lit(ExprLit {
                    lit: Lit::Str(text),
                    ..
                })),
            ) => {
                let span = text.span();
                let added = source.add_inline(&text.value(), &span.file(), span.start().line);
                (added, span)
            }
            (None, Some(constant)) if self.includes.is_empty() => return Ok(Err(constant)),
            (None, Some(constant)) => {
                let message =
                    "`include` needs the text at compile time; use `file`, or a string literal";
                (Err(message.into()), constant.span())
            }
            _ => {
                let message = "give the OpenCL C as one of `file = \"…\"` and `source = \"…\"`";
                (Err(message.into()), Span::call_site())
            }
        };
        (added.map(|()| Ok(source))).map_err(|message| syn::Error::new(span, message))
    }
}
