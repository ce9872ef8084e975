//! `#[derive(Component)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Error, Generics, Result, parse_quote};

use crate::attributes::Attributes;
use crate::reflect::Reflected;
use crate::{Expansion, bounds};

const ALLOWED: &[&str] = &[
    "name",
    "alias",
    "retired",
    "transient",
    "sparse",
    "tracked",
    "isotope",
    "relation",
    "exclusive",
    "despawn_with_target",
    "replicated",
];

pub fn expand(input: &DeriveInput) -> Expansion {
    let (attributes, reflected) = match Attributes::read(&input.attrs, "a component", ALLOWED) {
        Ok(attributes) => {
            let reflected = check(input, &attributes);
            (attributes, reflected)
        }
        // The misspelt word may have been `tracked`.
        Err(error) => (Attributes { tracked: true, ..Attributes::default() }, Err(error)),
    };
    // A type with a mistake still becomes a component, or each use of it would be an error too.
    let mut items = implement(input, &attributes, reflected.as_ref().ok().and_then(Option::as_ref));
    items.extend(reflected.err().map(Error::into_compile_error));
    Ok(items)
}

/// The type's fields, unless it is transient.
fn check<'a>(input: &'a DeriveInput, attributes: &Attributes) -> Result<Option<Reflected<'a>>> {
    let Attributes { transient, sparse, tracked, isotope, relation, .. } = attributes;
    if let Some(key) = isotope
        && (*sparse || *tracked)
    {
        return Err(Error::new_spanned(
            key,
            "an isotope has columns of its own, so it cannot be `sparse` or `tracked`",
        ));
    }
    let refuse = |message| Err(Error::new(input.ident.span(), message));
    if *relation && (*sparse || *tracked || isotope.is_some()) {
        return refuse(
            "a relation has a column of its own, so it cannot be `sparse`, `tracked` or an `isotope`",
        );
    }
    if !relation && (attributes.exclusive || attributes.despawn_with_target) {
        return refuse(
            "`exclusive` and `despawn_with_target` are for a relation; add `relation` beside them",
        );
    }
    if *transient && attributes.replicated {
        return refuse(
            "nothing is known of a `transient` type's fields, so it cannot be `replicated`; keep one",
        );
    }
    let reflected = Reflected::read(input, attributes)?;
    reflected.check(!transient)?;
    Ok((!transient).then_some(reflected))
}

fn implement(
    input: &DeriveInput,
    attributes: &Attributes,
    reflected: Option<&Reflected>,
) -> TokenStream {
    let Attributes { aliases, sparse, tracked, isotope, exclusive, despawn_with_target, .. } =
        attributes;
    let is_relation = attributes.relation || *exclusive || *despawn_with_target;
    let ident = &input.ident;
    let name = attributes.name_or(&input.ident);
    let is_generic = !input.generics.params.is_empty();
    let mut generics =
        reflected.map_or(input.generics.clone(), |reflected| reflected.bounded(&input.generics));
    if is_generic {
        let stored =
            quote!(::core::clone::Clone + ::core::marker::Send + ::core::marker::Sync + 'static);
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(Self: ::vixen_ecs::__private::Zeroable + #stored));
    }
    let generics = bounds::once_zeroable(&generics);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let implement = |name, members| {
        quote! {
            #[automatically_derived]
            impl #parameters ::vixen_ecs::#name for #ident #arguments #bounds { #members }
        }
    };

    let (role, mut items) = match isotope {
        Some(key) => (
            quote!(Isotope(<#key as ::vixen_ecs::__private::KeyCodec>::KEY_SHAPE)),
            vec![implement(quote!(Isotope), quote!(type Key = #key;))],
        ),
        None if is_relation => (
            quote!(Relation(::vixen_ecs::__private::RelationRules {
                is_exclusive: #exclusive,
                despawns_with_target: #despawn_with_target,
            })),
            vec![implement(quote!(Relation), quote!())],
        ),
        None if *sparse => (quote!(Sparse), vec![implement(quote!(Component), quote!())]),
        None => (
            quote!(Table),
            [quote!(Component), quote!(TableComponent)]
                .map(|name| implement(name, quote!()))
                .into(),
        ),
    };
    if *tracked && isotope.is_none() && !is_relation {
        items.push(implement(quote!(TrackedComponent), quote!()));
    }
    items.push(stored(input, &generics, attributes, role, reflected.is_some()));
    if let Some(reflected) = reflected {
        items.push(reflected.implement(input, attributes, true));
    }
    if !is_generic {
        items.push(quote!(::vixen_ecs::register_component!(#ident, #name #(, #aliases)*);));
    }
    quote!(#(#items)*)
}

/// The implementation of `Stored`.
pub fn stored(
    input: &DeriveInput,
    generics: &Generics,
    attributes: &Attributes,
    role: TokenStream,
    is_reflected: bool,
) -> TokenStream {
    let ident = &input.ident;
    let name = attributes.name_or(&input.ident);
    let tracked = attributes.tracked;
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let reflection = if is_reflected {
        quote!(Some(::vixen_ecs::__private::Reflection::EVIDENCE))
    } else {
        quote!(None)
    };
    let id = if !generics.params.is_empty() {
        quote!(None)
    } else {
        quote!(Some({
            static __VIXEN_ID: ::vixen_ecs::__private::IdCell<#ident> = ::vixen_ecs::__private::IdCell::empty();
            &__VIXEN_ID
        }))
    };
    let descriptor = quote! {
        const DESCRIPTOR: ::vixen_ecs::__private::Descriptor<Self> = ::vixen_ecs::__private::Descriptor {
            name: #name,
            role: ::vixen_ecs::__private::Role::#role,
            tracked: #tracked,
            reflection: ::core::option::Option::#reflection,
            is_copy: || {
                use ::vixen_ecs::__private::{HasCopy as _, NoCopy as _};
                (&::vixen_ecs::__private::Probe::<Self>::NEW).copy_evidence()
            },
            id: ::core::option::Option::#id,
        };
    };
    quote! {
        #[automatically_derived]
        impl #parameters ::vixen_ecs::__private::Stored for #ident #arguments #bounds { #descriptor }
    }
}
