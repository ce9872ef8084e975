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

/// Refuses a field whose type has a twin. A field that is not reflected needs only `Zeroable`,
/// which `Option<Box<T>>` and `Opt<String>` are.
pub fn check(ty: &Type, is_reflected: bool) -> Result<()> {
    let refuse = |twin: &str, inner: Option<&Type>| {
        let twin =
            inner.map_or(twin.to_owned(), |inner| format!("{twin}<{}>", inner.to_token_stream()));
        Err(Error::new_spanned(
            ty,
            format!("a component cannot hold this type; use `{twin}`, whose zero is empty"),
        ))
    };
    match ty {
        Type::Array(array) => return check(&array.elem, is_reflected),
        Type::Tuple(tuple) => return tuple.elems.iter().try_for_each(|ty| check(ty, is_reflected)),
        _ => {}
    }
    let Some((name, arguments)) = split(ty) else { return Ok(()) };
    match (name.as_str(), &arguments[..]) {
        ("String", []) => refuse("Text", None),
        ("Vec", [inner]) => refuse("List", Some(inner)),
        ("Option", [inner]) if is_reflected || has_no_zero_niche(inner) => {
            refuse("Opt", Some(inner))
        }
        ("List" | "Opt", [inner]) if is_reflected => check(inner, true),
        _ => Ok(()),
    }
}

fn has_no_zero_niche(ty: &Type) -> bool {
    const KNOWN: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize String Vec Text List Entity Arc";
    split(ty).is_some_and(|(name, _)| KNOWN.split(' ').any(|known| known == name))
}
