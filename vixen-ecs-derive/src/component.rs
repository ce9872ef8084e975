//! `#[derive(Component)]`.

use quote::quote;
use syn::{DeriveInput, Error, parse_quote};

use crate::Expansion;
use crate::attributes::Attributes;
use crate::reflect::Reflected;

const ALLOWED: &[&str] = &["name", "alias", "transient", "sparse", "tracked", "isotope"];

pub fn expand(input: &DeriveInput) -> Expansion {
    let attributes = Attributes::read(&input.attrs, "a component", ALLOWED)?;
    let Attributes { aliases, transient, sparse, tracked, isotope, .. } = &attributes;
    if let Some(key) = isotope.as_ref().filter(|_| *sparse || *tracked) {
        return Err(Error::new_spanned(
            key,
            "an isotope has columns of its own, so it cannot be `sparse` or `tracked`",
        ));
    }
    let reflected = Reflected::read(input)?;
    reflected.check_types(!transient)?;

    let (ident, name) = (&input.ident, attributes.name_or(&input.ident));
    let is_generic = !input.generics.params.is_empty();
    let mut generics =
        if *transient { input.generics.clone() } else { reflected.bounded(&input.generics) };
    if is_generic {
        let stored =
            quote!(::core::clone::Clone + ::core::marker::Send + ::core::marker::Sync + 'static);
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(Self: ::vixen_ecs::__private::Zeroable + #stored));
    }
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
        None if *sparse => (quote!(Sparse), vec![implement(quote!(Component), quote!())]),
        None => (
            quote!(Table),
            [quote!(Component), quote!(TableComponent)]
                .map(|name| implement(name, quote!()))
                .into(),
        ),
    };
    items.extend(tracked.then(|| implement(quote!(TrackedComponent), quote!())));
    let reflection = match transient {
        true => quote!(None),
        false => quote!(Some(::vixen_ecs::__private::Reflection::EVIDENCE)),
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
        };
    };
    items.push(implement(quote!(__private::Stored), descriptor));
    if !transient {
        items.push(reflected.implement(input, &attributes));
        items.extend(
            (!is_generic)
                .then(|| quote!(::vixen_ecs::register_component!(#ident, #name #(, #aliases)*);)),
        );
    }
    Ok(quote!(#(#items)*))
}
