//! What reflecting a generic type asks of its parameters.
//!
//! A parameter that a field mentions must be `Reflect`. To ask that of the whole field would go round
//! in a circle for a type that contains itself, which a derive cannot always see. So it does that
//! only where the parameter alone is not enough: for associated types, keys and foreign values.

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

    /// Makes `ty` reflected.
    pub fn reflect(&mut self, ty: &Type) {
        let (name, arguments) = match ty {
            _ if self.is_declared_reflected(ty) => return,
            Type::Array(array) => return self.reflect(&array.elem),
            Type::Group(group) => return self.reflect(&group.elem),
            Type::Tuple(tuple) => return tuple.elems.iter().for_each(|it| self.reflect(it)),
            _ => twins::split(ty).unwrap_or_default(),
        };
        let names = |name: &str| mentions(ty.to_token_stream(), name);
        let holds_itself = names(&self.input.ident.to_string()) || names("Self");
        let is_generic = |ty: &Type| self.parameters_in(ty).next().is_some();
        let is_whole_needed = self.is_associated(ty)
            || match (name.as_str(), &arguments[..]) {
                ("Foreign", [first]) | ("Map", [first, _]) if is_generic(first) => true,
                (_, arguments) => arguments.iter().any(|it| self.is_associated(it)),
            };
        match (name.as_str(), &arguments[..]) {
            ("PhantomData", _) => {}
            _ if is_whole_needed && !holds_itself => self.ask(ty, quote!(::vixen_ecs::Reflect)),
            ("List" | "Opt", [inner]) => self.reflect(inner),
            // A game may have a `Map` of its own, with other keys, so only the full path tells.
            ("Map", [key, value]) if names("vixen_ecs") => {
                self.ask(key, quote!(::vixen_ecs::__private::MapKey));
                self.reflect(value);
            }
            _ => {
                let each = self.parameters_in(ty).map(|it| parse_quote!(#it: ::vixen_ecs::Reflect));
                self.predicates.extend(Vec::<WherePredicate>::from_iter(each));
            }
        }
    }

    /// Whether it is like `T::Unit` or `<T as Rules>::Unit`.
    fn is_associated(&self, ty: &Type) -> bool {
        let Type::Path(path) = ty else { return false };
        let segments = &path.path.segments;
        let starts_with = |parameter: &Ident| segments.len() > 1 && segments[0].ident == *parameter;
        self.parameters_in(ty).any(|it| path.qself.is_some() || starts_with(it))
    }

    /// Whether the type's own `where` clause says that `ty` is `Reflect`.
    fn is_declared_reflected(&self, ty: &Type) -> bool {
        let spelt = |ty: &Type| ty.to_token_stream().to_string();
        let mut clauses = self.input.generics.where_clause.iter().flat_map(|it| &it.predicates);
        clauses.any(|clause| {
            matches!(clause, WherePredicate::Type(it)
                if spelt(&it.bounded_ty) == spelt(ty) && mentions(it.bounds.to_token_stream(), "Reflect"))
        })
    }
}
