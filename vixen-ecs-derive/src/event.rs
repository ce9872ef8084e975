//! `#[derive(Event)]`.

use quote::quote;
use syn::{DeriveInput, Error};

use crate::attributes::Attributes;
use crate::reflect::Reflected;
use crate::{Expansion, bounds};

/// What a save calls the list of unread events.
pub fn list_name(event: &str) -> String {
    format!("VixenEvents<{event}>")
}

pub fn expand(input: &DeriveInput) -> Expansion {
    let attributes =
        Attributes::read(&input.attrs, "an event", &["name", "alias", "retired", "replicated"])?;
    if !input.generics.params.is_empty() {
        let message = "a generic event has no name in files; derive `Reflect` for it, and `Event` for a struct that holds one";
        return Err(Error::new_spanned(&input.generics, message));
    }
    let reflected = Reflected::read(input, &attributes)?;
    reflected.check(true)?;
    let reflect = reflected.implement(input, &attributes, true);
    let bounds = bounds::once_zeroable(&input.generics).where_clause;
    let ident = &input.ident;
    let name = attributes.name_or(ident);
    let aliases = &attributes.aliases;
    let list = list_name(&name);
    let list_aliases = aliases.iter().map(|alias| list_name(alias));
    Ok(quote! {
        #reflect

        #[automatically_derived]
        impl ::vixen_ecs::Event for #ident #bounds {}

        #[automatically_derived]
        impl ::vixen_ecs::__private::DeclaresEvent for #ident {
            const LIST_NAME: &'static str = #list;
        }

        ::vixen_ecs::__private::submit! {
            ::core::stringify!(event #ident);
            ::vixen_ecs::__private::DerivedEvent::of::<#ident>(#name, &[#(#aliases),*])
        }

        ::vixen_ecs::__private::submit! {
            ::core::stringify!(events #ident);
            ::vixen_ecs::__private::Registration::save_entry::<::vixen_ecs::__private::Waiting<#ident>>(
                &[#(#list_aliases),*],
            )
        }
    })
}
