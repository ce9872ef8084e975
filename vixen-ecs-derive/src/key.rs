//! `#[derive(IsotopeKey)]`.

use quote::quote;
use syn::{Data, DeriveInput, Error};

use crate::Expansion;
use crate::attributes::{Attributes, Names};

pub fn expand(input: &DeriveInput) -> Expansion {
    let ident = &input.ident;
    let variants = match &input.data {
        Data::Enum(data)
            if !data.variants.is_empty()
                && data.variants.iter().all(|variant| variant.fields.is_empty()) =>
        {
            &data.variants
        }
        _ => {
            return Err(Error::new(
                ident.span(),
                "a key is an enum whose variants have no fields, or an integer",
            ));
        }
    };
    let mut names = Names::default();
    let mut described = Vec::new();
    for variant in variants {
        let attributes = Attributes::read(&variant.attrs, "a variant", &["alias"])?;
        let name = attributes.name_or(&variant.ident);
        let aliases = &attributes.aliases;
        names.claim(&name, aliases, variant.ident.span())?;
        described.push(
            quote!(::vixen_ecs::__private::KeyName { name: #name, aliases: &[#(#aliases),*] }),
        );
    }
    let variants: Vec<_> = variants.iter().map(|variant| &variant.ident).collect();
    let keys = 0..variants.len() as u64;
    Ok(quote! {
        #[automatically_derived]
        impl ::vixen_ecs::IsotopeKey for #ident {}

        #[automatically_derived]
        impl ::vixen_ecs::__private::KeyCodec for #ident {
            const KEY_SHAPE: &'static ::vixen_ecs::__private::KeyShape =
                &::vixen_ecs::__private::KeyShape::Named(&[#(#described),*]);

            fn encode_key(self) -> ::vixen_ecs::__private::Key {
                match self { #(Self::#variants { .. } => #keys,)* }
            }

            fn decode_key(__key: ::vixen_ecs::__private::Key) -> Self {
                [#(Self::#variants {}),*][__key as usize]
            }
        }
    })
}
