//! `#[derive(SystemParam)]`.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, Lifetime, Type, parse_quote};

use crate::{Expansion, struct_fields};

pub fn expand(input: &DeriveInput) -> Expansion {
    let ident = &input.ident;
    let fields = struct_fields(input, "a system parameter")?;
    let own: Vec<_> = input.generics.lifetimes().map(|parameter| &parameter.lifetime).collect();
    fields.iter().try_for_each(|field| check_terms(&field.ty, &own))?;
    let types: Vec<_> =
        fields.iter().map(|field| renamed(field.ty.to_token_stream(), &own, "static")).collect();
    let declarations = types.iter().map(|ty| quote_spanned!(ty.span()=> __fields.field::<#ty>();));
    let values = types.iter().map(|ty| quote_spanned!(ty.span()=> __fields.field::<#ty>()));
    let members = fields.members();

    let mut generics = input.generics.clone();
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!('static)));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let assembled = renamed(arguments.to_token_stream(), &own, "__vixen");
    let mut reading = generics.clone();
    reading.make_where_clause().predicates.extend(types.iter().map(|ty| -> syn::WherePredicate {
        parse_quote!(for<'__vixen> #ty: ::vixen_ecs::__private::ReadOnlyParam)
    }));
    let reading = &reading.where_clause;

    Ok(quote! {
        #[automatically_derived]
        impl #parameters ::vixen_ecs::SystemParam for #ident #arguments #bounds {}

        #[automatically_derived]
        impl #parameters ::vixen_ecs::__private::ReadOnlyParam for #ident #arguments #reading {}

        #[automatically_derived]
        impl #parameters ::vixen_ecs::__private::Composite for #ident #arguments #bounds {
            type Assembled<'__vixen> = #ident #assembled;

            fn declare_fields(__fields: &mut ::vixen_ecs::__private::Declarer<'_>) {
                #(#declarations)*
            }

            #[inline]
            fn assemble<'__vixen>(
                __fields: &mut ::vixen_ecs::__private::Supplier<'_, '__vixen>,
            ) -> Self::Assembled<'__vixen> {
                #ident { #(#members: #values),* }
            }
        }
    })
}

/// `tokens` with each of the `own` lifetimes called `name`.
pub fn renamed(tokens: TokenStream, own: &[&Lifetime], name: &str) -> TokenStream {
    let mut is_lifetime = false;
    let rename = |token| {
        let renamed = match &token {
            TokenTree::Ident(ident)
                if is_lifetime && own.iter().any(|lifetime| lifetime.ident == *ident) =>
            {
                Ident::new(name, ident.span()).into()
            }
            TokenTree::Group(group) => {
                let mut new = Group::new(group.delimiter(), renamed(group.stream(), own, name));
                new.set_span(group.span());
                new.into()
            }
            _ => token,
        };
        is_lifetime = matches!(&renamed, TokenTree::Punct(mark) if mark.as_char() == '\'');
        renamed
    };
    tokens.into_iter().map(rename).collect()
}

/// Refuses `&'w T` in a query, for which the compiler would only speak of variance.
fn check_terms(ty: &Type, own: &[&Lifetime]) -> syn::Result<()> {
    let text = renamed(ty.to_token_stream(), own, "__own").to_string().replace(' ', "");
    let is_term = |before: &str| {
        before.ends_with('&')
            || ["<Mut<", "(Mut<", ",Mut<"].iter().any(|opening| before.ends_with(opening))
    };
    if (text.contains("Query<") || text.contains("Single<"))
        && text.match_indices("'__own").any(|(at, _)| is_term(&text[..at]))
    {
        let message =
            "write the terms of a query with `'static` here, as in `Query<'w, &'static Health>`";
        return Err(Error::new_spanned(ty, message));
    }
    Ok(())
}
