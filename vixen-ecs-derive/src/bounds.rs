//! What reflecting a generic type asks of its parameters.
//!
//! It asks for what the fields need. But asking that of a whole field would go round in a circle
//! for a type that contains itself, which it can only through a list or a map.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{DeriveInput, Generics, Ident, Type, TypeParamBound, WherePredicate, parse_quote};

use crate::twins;

/// Traits that give a parameter no associated type, and so no use but as a value.
const PLAIN_TRAITS: &str = "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd Pod Reflect Send Sized Sync Zeroable";

pub fn mentions(tokens: TokenStream, name: &str) -> bool {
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
        let each =
            input.generics.type_params().map(|it| &it.ident).map(|it| parse_quote!(#it: 'static));
        Self { input, predicates: each.collect() }
    }

    fn parameters_in(&self, ty: &Type) -> impl Iterator<Item = &'a Ident> {
        let (parameters, tokens) = (self.input.generics.type_params(), ty.to_token_stream());
        parameters.map(|it| &it.ident).filter(move |it| mentions(tokens.clone(), &it.to_string()))
    }

    pub fn ask(&mut self, ty: &Type, bound: TokenStream) {
        if self.parameters_in(ty).next().is_some() {
            self.predicates.push(parse_quote!(#ty: #bound));
        }
    }

    /// Makes `ty` reflected. `may_recur` says that it lies in a list or a map.
    pub fn reflect(&mut self, ty: &Type, may_recur: bool) {
        let (name, arguments) = match ty {
            Type::Array(array) => return self.reflect(&array.elem, may_recur),
            Type::Tuple(tuple) => {
                return tuple.elems.iter().for_each(|it| self.reflect(it, may_recur));
            }
            _ => twins::split(ty).unwrap_or_default(),
        };
        let is_itself = |name: &str| self.input.ident == name || name == "Self";
        let tokens = || ty.to_token_stream();
        let holds_itself =
            mentions(tokens(), &self.input.ident.to_string()) || mentions(tokens(), "Self");
        let is_nested =
            arguments.iter().any(|it| twins::split(it).is_none_or(|(_, inner)| !inner.is_empty()));
        match (name.as_str(), &arguments[..]) {
            (name, _) if name == "PhantomData" || is_itself(name) => {}
            ("Opt", [inner]) => self.reflect(inner, may_recur),
            ("List", [inner]) => self.reflect(inner, true),
            ("Map", [key, value]) if holds_itself => {
                self.ask(key, quote!(::vixen_ecs::__private::MapKey));
                self.reflect(value, true);
            }
            (name, [_, ..])
                if holds_itself
                    || !matches!(name, "Foreign" | "Map")
                        && (may_recur || is_nested)
                        && self.parameters_in(ty).all(|it| self.is_plain(it)) =>
            {
                arguments.iter().for_each(|it| self.reflect(it, true));
            }
            _ => self.ask(ty, quote!(::vixen_ecs::Reflect)),
        }
    }

    /// Whether the parameter is declared with none but the plain traits, or with `Reflect`.
    fn is_plain(&self, parameter: &Ident) -> bool {
        let generics = &self.input.generics;
        let inline =
            generics.type_params().filter(|it| it.ident == *parameter).flat_map(|it| &it.bounds);
        let clauses =
            generics.where_clause.iter().flat_map(|it| &it.predicates).filter_map(|it| match it {
                WherePredicate::Type(it)
                    if mentions(it.bounded_ty.to_token_stream(), &parameter.to_string()) =>
                {
                    Some(&it.bounds)
                }
                _ => None,
            });
        let names: Vec<_> = inline
            .chain(clauses.flatten())
            .filter_map(|bound| match bound {
                TypeParamBound::Trait(it) => Some(it.path.segments.last()?.ident.to_string()),
                _ => None,
            })
            .collect();
        names.iter().any(|it| it == "Reflect")
            || names.iter().all(|it| PLAIN_TRAITS.split(' ').any(|plain| plain == it))
    }
}
