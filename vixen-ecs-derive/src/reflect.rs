//! `#[derive(Reflect)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Generics, Member, Result, Type, parse_quote};

use crate::attributes::{Attributes, Names};
use crate::bounds::{self, Bounds};
use crate::{Expansion, packed, twins};

pub fn expand(input: &DeriveInput) -> Expansion {
    let attributes =
        Attributes::read(&input.attrs, "a reflected type", &["name", "alias", "retired"])?;
    let reflected = Reflected::read(input, &attributes)?;
    reflected.check(true)?;
    Ok(reflected.implement(input, &attributes, false))
}

struct Field<'a> {
    member: Member,
    name: String,
    ty: &'a Type,
    attributes: Attributes,
}

impl Field<'_> {
    fn reflection(&self) -> TokenStream {
        let ty = self.ty;
        quote_spanned!(ty.span()=> ::vixen_ecs::__private::reflection::<#ty>())
    }
}

/// A variant, or the whole of a struct.
struct Case<'a> {
    path: TokenStream,
    name: String,
    attributes: Attributes,
    is_named: bool,
    fields: Vec<Field<'a>>,
}

pub struct Reflected<'a> {
    input: &'a DeriveInput,
    cases: Vec<Case<'a>>,
    is_enum: bool,
}

fn hint(attributes: &Attributes) -> TokenStream {
    let hint = match &attributes.range {
        Some([least, greatest]) => quote!(Range((#least) as f64, (#greatest) as f64)),
        None if attributes.colour => quote!(Colour),
        None => match &attributes.file {
            Some(pattern) => quote!(File(#pattern)),
            None => return quote!(::core::option::Option::None),
        },
    };
    quote!(::core::option::Option::Some({
        #[allow(clippy::all, clippy::pedantic, trivial_numeric_casts, unused_parens)]
        let __hint = ::vixen_ecs::__private::Hint::#hint;
        __hint
    }))
}

fn precision(attributes: &Attributes) -> TokenStream {
    let Some(step) = &attributes.precision else { return quote!(::core::option::Option::None) };
    quote_spanned!(step.span()=> ::core::option::Option::Some({
        #[allow(clippy::all, clippy::pedantic, trivial_numeric_casts, unused_parens)]
        const __STEP: ::core::primitive::f64 = (#step) as ::core::primitive::f64;
        const _: () = ::core::assert!(
            __STEP.is_normal() && __STEP > 0.0,
            "a precision is the step to which numbers are rounded; give one above 0, such as 0.01",
        );
        __STEP
    }))
}

impl<'a> Case<'a> {
    fn new(
        path: TokenStream,
        name: String,
        attributes: Attributes,
        declared: &'a syn::Fields,
    ) -> Result<Self> {
        let mut fields = Vec::<Field>::new();
        let mut names = Names::default();
        for (field, member) in declared.iter().zip(declared.members()) {
            let allowed =
                ["alias", "skip", "colour", "range", "file", "recursive", "private", "precision"];
            let attributes = Attributes::read(&field.attrs, "a field", &allowed)?;
            if attributes.colour && attributes.range.is_some() {
                return Err(Error::new(
                    field.span(),
                    "a field has a picker or a slider; keep `colour` or `range`",
                ));
            }
            if attributes.file.is_some() && (attributes.colour || attributes.range.is_some()) {
                return Err(Error::new(
                    field.span(),
                    "`file` is for a text, and `colour` and `range` are for numbers; keep one",
                ));
            }
            let position = fields.iter().filter(|field| !field.attributes.skip).count();
            let name = field
                .ident
                .as_ref()
                .map_or(position.to_string(), |ident| ident.unraw().to_string());
            if !attributes.skip {
                names.claim(&name, &attributes.aliases, field.span())?;
            }
            fields.push(Field { member, name, ty: &field.ty, attributes });
        }
        for retired in &attributes.retired {
            if matches!(declared, syn::Fields::Unnamed(_)) {
                let message = "only a named field can be retired; for one that goes by position, write a migration";
                return Err(Error::new(retired.span(), message));
            }
            names.claim(&retired.value(), &[], retired.span())?;
        }
        Ok(Self {
            path,
            name,
            attributes,
            is_named: matches!(declared, syn::Fields::Named(_)),
            fields,
        })
    }

    fn saved(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(|field| !field.attributes.skip)
    }

    fn describe_each(&self) -> impl Iterator<Item = TokenStream> {
        self.saved().map(|Field { name, ty, attributes, .. }| {
            let Attributes { aliases, docs, private, .. } = attributes;
            let hint = hint(attributes);
            let precision = precision(attributes);
            let info = quote_spanned!(ty.span()=> ::vixen_ecs::__private::reflection::<#ty>().info);
            quote!(::vixen_ecs::FieldInfo {
                name: #name,
                aliases: &[#(#aliases),*],
                docs: #docs,
                info: #info,
                hint: #hint,
                is_private: #private,
                precision: #precision,
            })
        })
    }

    fn describe_fields(&self) -> TokenStream {
        let style = if self.is_named { quote!(Named) } else { quote!(Tuple) };
        let list = self.describe_each();
        let retired = &self.attributes.retired;
        quote!(::vixen_ecs::__private::Fields {
            style: ::vixen_ecs::__private::Style::#style,
            list: &const { [#(#list),*] },
            retired: &[#(#retired),*],
        })
    }

    fn struct_shape(&self) -> TokenStream {
        if !self.is_named && self.saved().count() == 1 {
            let field = self.describe_each();
            return quote!(Newtype(&const { #(#field)* }));
        }
        let fields = self.describe_fields();
        quote!(Struct(#fields))
    }

    /// The arms of a match on `(self, index)` that give each saved field.
    fn child_arms(&self, borrow: TokenStream) -> TokenStream {
        let path = &self.path;
        let arms = self.saved().enumerate().map(|(index, field)| {
            let member = &field.member;
            let reflection = field.reflection();
            quote!((#path { #member: __child, .. }, #index) => ::core::option::Option::Some((#reflection.#borrow)(__child)),)
        });
        quote!(#(#arms)*)
    }

    /// `pack` and `unpack` for a struct. An enum is packed only if it has no fields, and needs none.
    fn packing(&self) -> TokenStream {
        let members = Vec::from_iter(self.saved().map(|field| &field.member));
        let reflections = Vec::from_iter(self.saved().map(Field::reflection));
        quote! {
            #[inline]
            fn pack(&self, __out: &mut ::vixen_ecs::__private::Packer<'_>) {
                #((#reflections.pack)(&self.#members, __out);)*
            }

            #[inline]
            fn unpack(&mut self, __input: &mut ::vixen_ecs::__private::Unpacker<'_>) {
                #((#reflections.unpack)(&mut self.#members, __input);)*
            }
        }
    }

    fn zero(&self) -> TokenStream {
        let path = &self.path;
        let fields = self.fields.iter().map(|Field { member, ty, attributes, .. }| {
            if attributes.skip {
                quote_spanned!(ty.span()=> #member: ::vixen_ecs::__private::Zeroable::zeroed())
            } else {
                quote_spanned!(ty.span()=> #member: (::vixen_ecs::__private::reflection::<#ty>().zero)())
            }
        });
        quote!(#path { #(#fields),* })
    }

    fn zero_skipped_arm(&self) -> TokenStream {
        let path = &self.path;
        let skipped = self.fields.iter().filter(|field| field.attributes.skip);
        let members: Vec<_> = skipped.map(|field| &field.member).collect();
        let bindings: Vec<_> =
            (0..members.len()).map(|index| format_ident!("__skipped{index}")).collect();
        quote!(#path { #(#members: #bindings,)* .. } => { #(*#bindings = ::vixen_ecs::__private::Zeroable::zeroed();)* })
    }
}

impl<'a> Reflected<'a> {
    /// Reads the fields, and checks their attributes but not their types.
    pub fn read(input: &'a DeriveInput, own: &Attributes) -> Result<Self> {
        let cases = match &input.data {
            Data::Struct(data) => {
                let attributes =
                    Attributes { retired: own.retired.clone(), ..Attributes::default() };
                vec![Case::new(quote!(Self), String::new(), attributes, &data.fields)?]
            }
            Data::Enum(_) if let [retired, ..] = &own.retired[..] => {
                let message = "`retired` names an old field, so put it on the variant that had it; for an old variant, write a migration";
                return Err(Error::new(retired.span(), message));
            }
            Data::Enum(data) => {
                let mut names = Names::default();
                let cases = data.variants.iter().map(|variant| {
                    let attributes =
                        Attributes::read(&variant.attrs, "a variant", &["alias", "retired"])?;
                    let ident = &variant.ident;
                    let name = attributes.name_or(&variant.ident);
                    names.claim(&name, &attributes.aliases, ident.span())?;
                    Case::new(quote!(Self::#ident), name, attributes, &variant.fields)
                });
                cases.collect::<Result<_>>()?
            }
            Data::Union(data) => {
                return Err(Error::new(
                    data.union_token.span,
                    "a union cannot be stored; use an enum",
                ));
            }
        };
        Ok(Self { input, cases, is_enum: matches!(input.data, Data::Enum(_)) })
    }

    fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.cases.iter().flat_map(|case| &case.fields)
    }

    pub fn check(&self, is_reflected: bool) -> Result<()> {
        if is_reflected {
            packed::check(self.input)?;
        }
        // Only the zero variant of a transient enum need be zeroable, and bytemuck checks that.
        if self.is_enum && !is_reflected {
            return Ok(());
        }
        let errors = self.fields().filter_map(|field| {
            twins::check(field.ty, is_reflected && !field.attributes.skip).err()
        });
        let combined = errors.reduce(|mut first, next| {
            first.combine(next);
            first
        });
        combined.map_or(Ok(()), Err)
    }

    /// The type's generics, with what reflecting it asks of them.
    pub fn bounded(&self, generics: &Generics) -> Generics {
        let mut bounded = generics.clone();
        let mut bounds = Bounds::new(self.input);
        for Field { ty, attributes, .. } in self.fields() {
            if attributes.skip {
                bounds.ask(ty, quote!(::vixen_ecs::__private::Zeroable));
            } else if attributes.recursive {
                bounds.reflect_parameters(ty);
            } else {
                bounds.reflect(ty);
            }
        }
        let predicates = &mut bounded.make_where_clause().predicates;
        predicates.extend(bounds.predicates);
        if self.is_enum && !generics.params.is_empty() {
            predicates.push(parse_quote!(Self: ::vixen_ecs::__private::Zeroable));
        }
        bounded
    }

    fn shape(&self) -> TokenStream {
        if !self.is_enum {
            return self.cases[0].struct_shape();
        }
        let variants = self.cases.iter().map(|case| {
            let name = &case.name;
            let Attributes { aliases, docs, .. } = &case.attributes;
            let fields = case.describe_fields();
            quote!(::vixen_ecs::VariantInfo { name: #name, aliases: &[#(#aliases),*], docs: #docs, fields: #fields })
        });
        quote!(Enum(&const { [#(#variants),*] }))
    }

    fn enum_members(&self) -> TokenStream {
        let paths = self.cases.iter().map(|case| &case.path);
        let zeroes = self.cases.iter().map(Case::zero);
        let indices: Vec<_> = (0..self.cases.len()).collect();
        quote! {
            #[inline]
            fn form(&self) -> usize {
                match self { #(#paths { .. } => #indices,)* }
            }

            #[inline]
            fn set_form(&mut self, __form: usize) {
                match __form {
                    _ if __form == ::vixen_ecs::__private::Access::form(self) => {}
                    #(#indices => ::vixen_ecs::__private::zero::replace(self, || #zeroes),)*
                    _ => {}
                }
            }
        }
    }

    pub fn implement(
        &self,
        input: &DeriveInput,
        attributes: &Attributes,
        is_stored: bool,
    ) -> TokenStream {
        let ident = &input.ident;
        let is_replicated = attributes.replicated;
        let source = crate::source_of(ident);
        let name = attributes.name_or(&input.ident);
        let Attributes { aliases, docs, .. } = attributes;
        let generics = self.bounded(&input.generics);
        let generics = if is_stored { bounds::once_zeroable(&generics) } else { generics };
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let shape = self.shape();
        let child_arms = self.cases.iter().map(|case| case.child_arms(quote!(borrow)));
        let child_mut_arms = self.cases.iter().map(|case| case.child_arms(quote!(borrow_mut)));
        let is_key = (self.is_enum && self.fields().next().is_none()).then(|| {
            quote!(#[automatically_derived] impl #parameters ::vixen_ecs::__private::IsKey for #ident #arguments #bounds {})
        });
        let own_members = if self.is_enum { self.enum_members() } else { self.cases[0].packing() };
        // Asking for `Self: Zeroable` would ask the same of every user of a type parameter.
        let is_zeroable = self.is_enum || input.generics.params.is_empty();
        let zero = if is_zeroable {
            quote_spanned!(ident.span()=> <Self as ::vixen_ecs::__private::zero::Zeroes>::zero())
        } else {
            self.cases[0].zero()
        };
        let zeroes = is_zeroable.then(|| {
            quote_spanned! {ident.span()=>
                fn reflected_zeroes<__N: ::vixen_ecs::__private::zero::Nesting>(
                    __len: usize,
                ) -> ::core::option::Option<::std::boxed::Box<dyn ::core::any::Any>> {
                    <Self as ::vixen_ecs::__private::zero::Zeroes>::zeroes::<__N>(__len)
                }
            }
        });
        // ron writes a struct under its name in Rust.
        let rust_name = attributes.name.is_some().then(|| ident.unraw().to_string());
        let aliases = aliases.iter().chain(&rust_name);
        let skips = self.fields().any(|field| field.attributes.skip);
        let skipped_arms = self.cases.iter().map(Case::zero_skipped_arm);
        let zero_skipped =
            skips.then(|| quote!(fn zero_skipped(&mut self) { match self { #(#skipped_arms)* } }));
        quote! {
            #is_key

            #[automatically_derived]
            impl #parameters ::vixen_ecs::Reflect for #ident #arguments #bounds {}

            #[automatically_derived]
            impl #parameters ::vixen_ecs::__private::Access for #ident #arguments #bounds {
                fn type_info() -> &'static ::vixen_ecs::TypeInfo {
                    &const {
                        ::vixen_ecs::TypeInfo {
                            id: ::core::any::TypeId::of::<Self>(),
                            size: ::core::mem::size_of::<Self>(),
                            name: #name,
                            aliases: &[#(#aliases),*],
                            docs: #docs,
                            source: ::core::option::Option::Some(#source),
                            is_replicated: #is_replicated,
                            skips: #skips,
                            shape: ::vixen_ecs::__private::Shape::#shape,
                            default: || {
                                #[allow(unused_imports)]
                                use ::vixen_ecs::__private::{HasReflectedDefault as _, NoReflectedDefault as _};
                                (&::vixen_ecs::__private::Probe::<Self>::NEW).reflected_default()
                            },
                        }
                    }
                }

                fn reflected_zero() -> Self {
                    #zero
                }

                fn child(&self, __index: usize) -> ::core::option::Option<&dyn ::vixen_ecs::Reflect> {
                    match (self, __index) { #(#child_arms)* _ => ::core::option::Option::None }
                }

                fn child_mut(&mut self, __index: usize) -> ::core::option::Option<&mut dyn ::vixen_ecs::Reflect> {
                    match (self, __index) { #(#child_mut_arms)* _ => ::core::option::Option::None }
                }

                #zeroes
                #own_members
                #zero_skipped
            }
        }
    }
}
