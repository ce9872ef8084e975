//! Pointing from `String`, `Vec` and `Option` to their zeroable twins.

use quote::ToTokens;
use syn::{Error, GenericArgument, PathArguments, Result, Type};

/// The last name in a type's path, and its type arguments.
pub fn split(ty: &Type) -> Option<(String, Vec<&Type>)> {
    let segment = match ty {
        Type::Path(path) => path.path.segments.last()?,
        Type::Group(group) => return split(&group.elem),
        _ => return None,
    };
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else {
        return Some((segment.ident.to_string(), Vec::new()));
    };
    let types = arguments.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    Some((segment.ident.to_string(), types.collect()))
}

/// The name of a type and its argument, if it is written as `String`, `Vec<T>` or `Option<T>` of
/// the standard library would be. A game may have others of those names.
fn as_std(ty: &Type) -> Option<(String, Option<&Type>)> {
    let path = match ty {
        Type::Path(path) => &path.path,
        Type::Group(group) => return as_std(&group.elem),
        _ => return None,
    };
    let first = &path.segments.first()?.ident;
    let is_std = path.segments.len() == 1 || first == "std" || first == "alloc" || first == "core";
    let count = match &path.segments.last()?.arguments {
        PathArguments::AngleBracketed(arguments) => arguments.args.len(),
        _ => 0,
    };
    let (name, arguments) = split(ty)?;
    let fits = matches!(
        (name.as_str(), count, arguments.len()),
        ("String", 0, _) | ("Vec" | "Option", 1, 1)
    );
    if is_std && fits { Some((name, arguments.first().copied())) } else { None }
}

/// The type with each of those replaced by its twin.
fn twin(ty: &Type) -> String {
    match as_std(ty) {
        Some((name, Some(inner))) => {
            format!("{}<{}>", if name == "Vec" { "List" } else { "Opt" }, twin(inner))
        }
        Some((_, None)) => "Text".to_owned(),
        None => ty
            .to_token_stream()
            .to_string()
            .replace(" < ", "<")
            .replace(" >", ">")
            .replace(" :: ", "::"),
    }
}

/// Refuses a field whose type has a twin. A field that is not reflected needs only `Zeroable`,
/// which `Option<Box<T>>` and `Opt<String>` are.
pub fn check(ty: &Type, is_reflected: bool) -> Result<()> {
    match (ty, as_std(ty)) {
        (Type::Array(array), _) => check(&array.elem, is_reflected),
        (Type::Tuple(tuple), _) => tuple.elems.iter().try_for_each(|ty| check(ty, is_reflected)),
        (_, Some((name, Some(inner))))
            if name == "Option"
                && (is_non_zero(inner) || !is_reflected && !has_no_zero_niche(inner)) =>
        {
            Ok(())
        }
        (_, Some(_)) => {
            let message = format!(
                "a component cannot hold this type; use `{}`, whose zero is empty",
                twin(ty)
            );
            Err(Error::new_spanned(ty, message))
        }
        (_, None) => match split(ty) {
            Some((name, inner)) if is_reflected && matches!(&*name, "List" | "Opt" | "Map") => {
                inner.into_iter().try_for_each(|ty| check(ty, true))
            }
            _ => Ok(()),
        },
    }
}

fn is_non_zero(ty: &Type) -> bool {
    split(ty).is_some_and(|(name, _)| name.starts_with("NonZero"))
}

fn has_no_zero_niche(ty: &Type) -> bool {
    const KNOWN: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize String Vec Text List Entity Arc";
    split(ty).is_some_and(|(name, _)| KNOWN.split(' ').any(|known| known == name))
}
