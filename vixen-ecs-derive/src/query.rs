//! `#[derive(QueryData)]`: the struct behaves as the tuple of its fields.

use quote::{ToTokens, quote};
use syn::{DeriveInput, Error, Index, parse_quote};

use crate::param::renamed;
use crate::{Expansion, struct_fields};

const MOST_FIELDS: usize = 12;

pub fn expand(input: &DeriveInput) -> Expansion {
    let ident = &input.ident;
    let fields = struct_fields(input, "a struct of terms")?;
    if let Some(surplus) = fields.iter().nth(MOST_FIELDS) {
        let message = "a struct of terms has at most twelve fields; move some into another that derives `QueryData`";
        return Err(Error::new_spanned(surplus, message));
    }
    let own: Vec<_> = input.generics.lifetimes().map(|parameter| &parameter.lifetime).collect();
    let types = fields.iter().map(|field| &field.ty);
    let terms = quote!((#(#types,)*));
    let members = fields.members();
    let indices = (0..fields.len()).map(Index::from);

    let mut generics = input.generics.clone();
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!('static)));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let assembled = renamed(arguments.to_token_stream(), &own, "__vixen");
    let where_the_terms_are = |name| {
        let mut generics = generics.clone();
        generics.make_where_clause().predicates.push(parse_quote!(for<'__vixen> #terms: #name));
        let bounds = generics.where_clause;
        quote! {
            #[automatically_derived]
            impl #parameters #name for #ident #arguments #bounds {}
        }
    };
    let read_only = where_the_terms_are(quote!(::vixen_ecs::ReadOnly));
    let chunked = where_the_terms_are(quote!(::vixen_ecs::Chunked));

    Ok(quote! {
        #[automatically_derived]
        impl #parameters ::vixen_ecs::__private::query::NamedTerms for #ident #arguments #bounds {
            type Terms = #terms;
            type Assembled<'__vixen> = #ident #assembled;

            #[inline(always)]
            fn assemble<'__vixen>(
                __items: <Self::Terms as ::vixen_ecs::QueryData>::Item<'__vixen>,
            ) -> Self::Assembled<'__vixen> {
                // `Has` gives a `bool`, and every other term its own type.
                #ident { #(#members: ::core::convert::Into::into(__items.#indices)),* }
            }
        }

        ::vixen_ecs::__private::named_terms!([#parameters] #ident #arguments; [#bounds]);
        #read_only
        #chunked
    })
}
