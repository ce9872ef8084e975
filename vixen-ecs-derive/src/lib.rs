//! The derives of `vixen-ecs`, which re-exports them and documents their traits.
//!
//! Each takes `#[vixen(crate = "path")]`, for a program that knows that crate by another name.

mod attributes;
mod bounds;
mod bundle;
mod component;
mod crate_path;
mod event;
mod key;
mod kind;
mod packed;
mod param;
mod query;
mod reflect;
mod resource;
mod twins;

use proc_macro::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Data, DeriveInput, Fields, parse_macro_input};

type Expansion = syn::Result<proc_macro2::TokenStream>;

fn run(input: TokenStream, expand: fn(&DeriveInput) -> Expansion) -> TokenStream {
    let mut input = parse_macro_input!(input as DeriveInput);
    let items = crate_path::take(&mut input.attrs).and_then(|path| {
        let items = expand(&input)?;
        Ok(if let Some(path) = path { crate_path::substitute(items, &path) } else { items })
    });
    let items = items.unwrap_or_else(syn::Error::into_compile_error);
    // Only where it is needed, since it is an error under `forbid(deprecated)`.
    if has_deprecated(&input) {
        return quote!(#[allow(deprecated)] const _: () = { #items };).into();
    }
    items.into()
}

fn struct_fields<'a>(input: &'a DeriveInput, what: &str) -> syn::Result<&'a Fields> {
    match &input.data {
        Data::Struct(data) => Ok(&data.fields),
        _ => Err(syn::Error::new_spanned(&input.ident, format!("{what} must be a struct"))),
    }
}

/// `(A, (B, ()))`, which has no limit on its length.
fn nested(items: impl DoubleEndedIterator<Item = impl ToTokens>) -> proc_macro2::TokenStream {
    items.rfold(quote!(()), |rest, item| quote!((#item, #rest)))
}

fn has_deprecated(input: &DeriveInput) -> bool {
    let any = |attributes: &[Attribute]| {
        attributes.iter().any(|attribute| attribute.path().is_ident("deprecated"))
    };
    let in_fields = |fields: &Fields| fields.iter().any(|field| any(&field.attrs));
    any(&input.attrs)
        || match &input.data {
            Data::Struct(data) => in_fields(&data.fields),
            Data::Enum(data) => data
                .variants
                .iter()
                .any(|variant| any(&variant.attrs) || in_fields(&variant.fields)),
            Data::Union(_) => false,
        }
}

/// Makes a type a component, and registers it. With `#[vixen(isotope = Key)]` it is an isotope
/// instead, and with `#[vixen(relation)]` a relation.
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

/// Puts a resource into snapshots, checksums and save games, and registers it.
/// It includes `Reflect`.
#[proc_macro_derive(Resource, attributes(vixen))]
pub fn derive_resource(input: TokenStream) -> TokenStream {
    run(input, resource::expand)
}

/// Puts an event into save games and snapshot bytes while it is unread, and registers it.
/// It includes `Reflect`.
#[proc_macro_derive(Event, attributes(vixen))]
pub fn derive_event(input: TokenStream) -> TokenStream {
    run(input, event::expand)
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

/// Makes a struct of components and bundles a bundle.
#[proc_macro_derive(Bundle, attributes(vixen))]
pub fn derive_bundle(input: TokenStream) -> TokenStream {
    run(input, bundle::expand)
}

/// Makes a struct of system parameters one parameter.
#[proc_macro_derive(SystemParam, attributes(vixen))]
pub fn derive_system_param(input: TokenStream) -> TokenStream {
    run(input, param::expand)
}

/// Makes a struct of terms one term of a query.
#[proc_macro_derive(QueryData, attributes(vixen))]
pub fn derive_query_data(input: TokenStream) -> TokenStream {
    run(input, query::expand)
}

/// The file and the line of a type's name, for the language server.
fn source_of(name: &syn::Ident) -> proc_macro2::TokenStream {
    quote::quote_spanned!(name.span()=> (::core::file!(), ::core::line!()))
}
