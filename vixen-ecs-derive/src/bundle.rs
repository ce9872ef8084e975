//! `#[derive(Bundle)]`: the struct behaves as the tuple of its fields.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Field, WherePredicate, parse_quote};

use crate::{Expansion, nested, struct_fields};

pub fn expand(input: &DeriveInput) -> Expansion {
    let ident = &input.ident;
    let fields = struct_fields(input, "a bundle")?;
    let tuple = nested(fields.iter().map(|field| &field.ty));
    // No field is bound to a name, which an item of the user's could capture.
    let members: Vec<_> = fields.members().collect();
    let values = nested(members.iter().map(|member| quote!(self.#member)));
    let taken = (0..fields.len()).map(|index| {
        let rests = std::iter::repeat_n(quote!(.1), index);
        quote!(__taken #(#rests)* .0)
    });

    let rebuilt = quote!(Self { #(#members: #taken),* });

    // With these bounds and the checks, a field that is no bundle gives one error, at the field.
    let bound = |name: TokenStream| {
        fields.iter().map(move |Field { ty, .. }| -> WherePredicate {
            parse_quote!(for<'__vixen> #ty: ::vixen_ecs::#name)
        })
    };
    let mut generics = input.generics.clone();
    generics.make_where_clause().predicates.extend(bound(quote!(Bundle)));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let checks = fields.iter().map(|field| &field.ty).filter(|_| input.generics.params.is_empty());

    let mut of_kind = input.generics.clone();
    of_kind.params.push(parse_quote!(__Kind));
    of_kind.make_where_clause().predicates.extend(bound(quote!(KindBundle<__Kind>)));
    let (kind_parameters, _, kind_bounds) = of_kind.split_for_impl();

    let raw = quote!(<#tuple as __vixen::RawBundle>);
    Ok(quote! {
        const _: () = {
            use ::vixen_ecs::__private as __vixen;

            #(__vixen::expect_bundle::<#checks>();)*

            // The struct is taken apart while a row is half written, where no `drop` may run.
            trait ABundleCannotImplementDrop {}
            impl<__T: ::core::ops::Drop> ABundleCannotImplementDrop for __T {}
            impl #parameters ABundleCannotImplementDrop for #ident #arguments #bounds {}

            // These two hide the types of the fields, which may be less public than the struct.
            pub struct __Places #parameters (#raw::Places) #bounds;
            pub struct __Pieces #parameters (#raw::BundlePieces) #bounds;

            impl #parameters ::core::marker::Copy for __Places #arguments #bounds {}

            impl #parameters ::core::clone::Clone for __Places #arguments #bounds {
                fn clone(&self) -> Self {
                    *self
                }
            }

            impl #parameters __vixen::BundlePieces for __Pieces #arguments #bounds {
                #[inline]
                fn pick<__T: ::vixen_ecs::Component>(&mut self) -> ::core::option::Option<__T> {
                    __vixen::BundlePieces::pick(&mut self.0)
                }
            }

            #[automatically_derived]
            impl #parameters ::vixen_ecs::Bundle for #ident #arguments #bounds {}

            #[automatically_derived]
            impl #kind_parameters ::vixen_ecs::KindBundle<__Kind> for #ident #arguments #kind_bounds {}

            // SAFETY: every method is the tuple's, and without a `Drop`, moving the fields runs no code.
            #[automatically_derived]
            unsafe impl #parameters __vixen::RawBundle for #ident #arguments #bounds {
                const HAS_TABLE_COMPONENT: bool = #raw::HAS_TABLE_COMPONENT;
                const HAS_SPARSE_COMPONENT: bool = #raw::HAS_SPARSE_COMPONENT;
                const HAS_EDGE: bool = #raw::HAS_EDGE;

                type Places = __Places #arguments;
                type BundlePieces = __Pieces #arguments;

                #[inline]
                fn bundle_info() -> &'static __vixen::BundleInfo {
                    #raw::bundle_info()
                }

                fn list_types(__types: &mut ::std::vec::Vec<&'static __vixen::ComponentType>) {
                    #raw::list_types(__types)
                }

                #[inline]
                fn any_bucket(__test: &impl ::core::ops::Fn(usize) -> bool) -> bool {
                    #raw::any_bucket(__test)
                }

                #[inline]
                fn all_sparse(__test: &impl ::core::ops::Fn(usize) -> bool) -> bool {
                    #raw::all_sparse(__test)
                }

                #[inline]
                fn for_each_in_tables(__visit: &mut impl ::core::ops::FnMut(usize)) {
                    #raw::for_each_in_tables(__visit)
                }

                #[inline]
                fn without_edges(self, __edges: &mut __vixen::LooseEdges) -> Self {
                    let __taken = #raw::without_edges(#values, __edges);
                    #rebuilt
                }

                #[inline]
                fn into_bundle_pieces(self) -> Self::BundlePieces {
                    __Pieces(#raw::into_bundle_pieces(#values))
                }

                #[inline(always)]
                fn places(__visitor: &mut impl __vixen::Locate) -> Self::Places {
                    __Places(#raw::places(__visitor))
                }

                #[inline]
                fn take(__visitor: &mut impl __vixen::Take) -> ::core::option::Option<Self> {
                    let __taken = #raw::take(__visitor)?;
                    ::core::option::Option::Some(#rebuilt)
                }

                #[inline]
                unsafe fn write(self, __places: Self::Places, __offset: usize) -> Self::BundlePieces {
                    // SAFETY: the caller's promise.
                    __Pieces(unsafe { #raw::write(#values, __places.0, __offset) })
                }
            }
        };
    })
}
