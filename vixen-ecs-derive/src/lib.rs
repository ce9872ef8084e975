//! The derives of `vixen-ecs`, which re-exports them and documents their traits.

mod attributes;
mod component;
mod key;
mod kind;
mod reflect;
mod twins;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

type Expansion = syn::Result<proc_macro2::TokenStream>;

fn run(input: TokenStream, expand: fn(&DeriveInput) -> Expansion) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    expand(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes a type a component, or with `#[vixen(isotope = Key)]` an isotope, and registers it.
/// It includes `Reflect`, unless the type is `#[vixen(transient)]`.
#[proc_macro_derive(Component, attributes(vixen))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    run(input, component::expand)
}

/// Lets a type be a field of a component.
#[proc_macro_derive(Reflect, attributes(vixen))]
pub fn derive_reflect(input: TokenStream) -> TokenStream {
    run(input, reflect::expand)
}

/// Makes a struct of components a kind, and registers it.
#[proc_macro_derive(Kind, attributes(vixen))]
pub fn derive_kind(input: TokenStream) -> TokenStream {
    run(input, kind::expand)
}

/// Lets a field-less enum be the key of an isotope.
#[proc_macro_derive(IsotopeKey, attributes(vixen))]
pub fn derive_isotope_key(input: TokenStream) -> TokenStream {
    run(input, key::expand)
}
