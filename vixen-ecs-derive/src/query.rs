//! `#[derive(QueryData)]`: the struct behaves as the tuple of its fields.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{DeriveInput, Error, Generics, Index, parse_quote};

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
    let as_its_tuple = as_its_tuple(&quote!(#ident #arguments), &generics);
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

        #as_its_tuple
        #read_only
        #chunked
    })
}

/// Makes a term of the struct. One implementation for all such structs would overlap with that for `&T`.
fn as_its_tuple(ty: &TokenStream, generics: &Generics) -> TokenStream {
    let (parameters, _, bounds) = generics.split_for_impl();
    let term = quote!(<__vixen::TermsOf<Self> as __vixen::Term>);
    let data = quote!(<__vixen::TermsOf<Self> as ::vixen_ecs::QueryData>);
    quote! {
        const _: () = {
            use ::vixen_ecs::__private::query as __vixen;

            // SAFETY: every member is that of the tuple.
            unsafe impl #parameters __vixen::Term for #ty #bounds {
                type Key = #term::Key;
                type Source = #term::Source;
                type Fetch<'__w> = #term::Fetch<'__w>;

                const WRITES: bool = #term::WRITES;
                const IS_SPARSE: bool = #term::IS_SPARSE;
                const VETS_TABLE: bool = #term::VETS_TABLE;

                #[inline]
                fn declare(visit: &mut impl ::core::ops::FnMut(__vixen::Use, __vixen::TypeKey)) {
                    #term::declare(visit)
                }

                #[inline]
                fn source(storage: &__vixen::Storage) -> Self::Source {
                    #term::source(storage)
                }

                #[inline(always)]
                unsafe fn fetch<'__w>(
                    source: &Self::Source,
                    context: &__vixen::Context<'__w>,
                    sight: __vixen::Sight,
                    table: __vixen::TableId,
                ) -> ::core::option::Option<Self::Fetch<'__w>> {
                    // SAFETY: the caller's promise.
                    unsafe { #term::fetch(source, context, sight, table) }
                }

                #[inline]
                fn sets<'__w>(
                    source: &Self::Source,
                    storage: &'__w __vixen::Storage,
                ) -> ::core::option::Option<__vixen::Sets<'__w>> {
                    #term::sets(source, storage)
                }

                #[inline]
                fn admits(fetch: &Self::Fetch<'_>, entity: ::vixen_ecs::Entity) -> bool {
                    #term::admits(fetch, entity)
                }
            }

            impl #parameters ::vixen_ecs::QueryData for #ty #bounds {
                type Item<'__w> = <Self as __vixen::NamedTerms>::Assembled<'__w>;
                type Chunk<'__w> = #data::Chunk<'__w>;
                type Shared = #data::Shared;

                const IS_LISTED: bool = #data::IS_LISTED;

                #[inline(always)]
                unsafe fn item<'__w>(
                    fetch: &Self::Fetch<'__w>,
                    entity: ::vixen_ecs::Entity,
                    row: usize,
                ) -> Self::Item<'__w> {
                    // SAFETY: the caller's promise.
                    let items = unsafe { #data::item(fetch, entity, row) };
                    <Self as __vixen::NamedTerms>::assemble(items)
                }

                #[inline]
                unsafe fn chunk<'__w>(
                    fetch: Self::Fetch<'__w>,
                    entities: &'__w [::vixen_ecs::Entity],
                ) -> Self::Chunk<'__w> {
                    // SAFETY: the caller's promise.
                    unsafe { #data::chunk(fetch, entities) }
                }

                #[inline(always)]
                unsafe fn lists(source: &Self::Source, table: __vixen::TableId) -> bool {
                    // SAFETY: the caller's promise.
                    unsafe { #data::lists(source, table) }
                }

                #[inline(always)]
                unsafe fn listed_item<'__w>(
                    source: &Self::Source,
                    entity: ::vixen_ecs::Entity,
                    at: __vixen::Location,
                ) -> Self::Item<'__w> {
                    // SAFETY: the caller's promise.
                    let items = unsafe { #data::listed_item(source, entity, at) };
                    <Self as __vixen::NamedTerms>::assemble(items)
                }

                #[inline(always)]
                unsafe fn isolate<'__w, __Cpu: __vixen::Processor, __R>(
                    fetch: Self::Fetch<'__w>,
                    rows: ::core::ops::Range<usize>,
                    job: impl ::core::ops::FnOnce(Self::Fetch<'__w>) -> __R,
                ) -> __R {
                    // SAFETY: the caller's promise.
                    unsafe { #data::isolate::<__Cpu, __R>(fetch, rows, job) }
                }
            }
        };
    }
}
