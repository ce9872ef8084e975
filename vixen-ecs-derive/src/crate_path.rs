//! `#[vixen(crate = "..")]`. Every derive writes `::vixen_ecs`, and this puts the path in its place.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, LitStr, Meta, Path, Result, Token};

/// Takes it out of `attributes`, so that no derive need know of it.
pub fn take(attributes: &mut [Attribute]) -> Result<Option<Path>> {
    let mut found = None;
    for attribute in attributes.iter_mut().filter(|attribute| attribute.path().is_ident("vixen")) {
        let Meta::List(list) = &mut attribute.meta else { continue };
        let without_it = |input: ParseStream<'_>| {
            let mut rest = TokenStream::new();
            while !input.is_empty() {
                if !(input.peek(Token![crate]) && input.peek2(Token![=])) {
                    rest.extend([input.parse::<TokenTree>()?]);
                    continue;
                }
                let word: Token![crate] = input.parse()?;
                input.parse::<Token![=]>()?;
                let path = if input.peek(LitStr) {
                    input.parse::<LitStr>()?.parse()?
                } else {
                    input.parse()?
                };
                input.parse::<Option<Token![,]>>()?;
                if found.replace(path).is_some() {
                    return Err(Error::new_spanned(word, "`crate` is given twice"));
                }
            }
            Ok(rest)
        };
        list.tokens = without_it.parse2(list.tokens.clone())?;
    }
    Ok(found)
}

pub fn substitute(tokens: TokenStream, path: &Path) -> TokenStream {
    let is_colon =
        |token: &TokenTree| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ':');
    let mut out = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Ident(name)
                if name == "vixen_ecs"
                    && out.last_chunk::<2>().is_some_and(|last| last.iter().all(is_colon)) =>
            {
                out.truncate(out.len() - 2);
                out.extend(path.to_token_stream());
            }
            TokenTree::Group(group) => {
                let mut new = Group::new(group.delimiter(), substitute(group.stream(), path));
                new.set_span(group.span());
                out.push(new.into());
            }
            other => out.push(other),
        }
    }
    out.into_iter().collect()
}
