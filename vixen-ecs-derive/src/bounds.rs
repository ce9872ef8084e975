//! What reflecting a generic type asks of its parameters.
//!
//! Each field that mentions a parameter must be `Reflect`, and the compiler works out what that
//! takes. It would go round in a circle for a field that holds the type itself, so that one is
//! asked only about its other parts.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{DeriveInput, Generics, Ident, Type, WherePredicate, parse_quote};

use crate::twins;

fn mentions(tokens: TokenStream, name: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        TokenTree::Punct(_) | TokenTree::Literal(_) => false,
    })
}

/// Has an implementation wait for `Zeroable`. A type that lacks it then gets one error, with
/// advice, where it is registered. With no `for`, the bound would be an error of its own.
pub fn once_zeroable(generics: &Generics) -> Generics {
    let mut generics = generics.clone();
    if generics.params.is_empty() {
        let bound = parse_quote!(for<'__any> Self: ::vixen_ecs::__private::zero::Zeroes);
        generics.make_where_clause().predicates.push(bound);
    }
    generics
}

pub struct Bounds<'a> {
    input: &'a DeriveInput,
    pub predicates: Vec<WherePredicate>,
}

impl<'a> Bounds<'a> {
    pub fn new(input: &'a DeriveInput) -> Self {
        let names = input.generics.type_params().map(|parameter| &parameter.ident);
        Self { input, predicates: names.map(|name| parse_quote!(#name: 'static)).collect() }
    }

    fn parameters_in(&self, ty: &Type) -> Vec<&'a Ident> {
        let names = self.input.generics.type_params().map(|parameter| &parameter.ident);
        names.filter(|name| mentions(ty.to_token_stream(), &name.to_string())).collect()
    }

    pub fn ask(&mut self, ty: &Type, bound: TokenStream) {
        if !self.parameters_in(ty).is_empty() {
            self.predicates.push(parse_quote!(#ty: #bound));
        }
    }

    /// Makes `ty` reflected.
    pub fn reflect(&mut self, ty: &Type) {
        let is_named = |name: &str| mentions(ty.to_token_stream(), name);
        if !is_named(&self.input.ident.to_string()) && !is_named("Self") {
            return self.ask(ty, quote!(::vixen_ecs::Reflect));
        }
        if self.is_this_very_type(ty) {
            return;
        }
        let parts = match ty {
            Type::Array(array) => vec![&*array.elem],
            Type::Group(group) => vec![&*group.elem],
            Type::Paren(paren) => vec![&*paren.elem],
            Type::Tuple(tuple) => tuple.elems.iter().collect(),
            _ => twins::split(ty).unwrap_or_default().1,
        };
        for part in parts {
            self.reflect(part);
        }
    }

    /// As [`reflect`](Self::reflect), for a field that holds the type without naming it.
    pub fn reflect_parameters(&mut self, ty: &Type) {
        for parameter in self.parameters_in(ty) {
            self.predicates.push(parse_quote!(#parameter: ::vixen_ecs::Reflect));
        }
    }

    fn is_this_very_type(&self, ty: &Type) -> bool {
        let name = &self.input.ident;
        let (_, arguments, _) = self.input.generics.split_for_impl();
        let spelt = |tokens: TokenStream| tokens.to_string().replace(' ', "");
        spelt(ty.to_token_stream()) == spelt(quote!(#name #arguments))
    }
}
