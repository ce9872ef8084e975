//! Refusing a packed struct whose fields cannot be borrowed, before the compiler does so without
//! advice.

use proc_macro2::TokenTree;
use syn::{Data, DeriveInput, Error, Meta, Result, Type};

use crate::twins;

/// The alignment that `#[repr(packed)]` allows.
fn packing(input: &DeriveInput) -> Option<usize> {
    let reprs = input.attrs.iter().filter_map(|attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("repr") => Some(list.tokens.clone()),
        _ => None,
    });
    let mut tokens = reprs.flatten().skip_while(|token| token.to_string() != "packed");
    tokens.next()?;
    match tokens.next() {
        Some(TokenTree::Group(number)) => number.stream().to_string().parse().ok(),
        _ => Some(1),
    }
}

/// The least alignment that the type has on any machine, as far as its name tells.
fn alignment(ty: &Type) -> usize {
    let name = match ty {
        Type::Array(array) => return alignment(&array.elem),
        Type::Tuple(tuple) => return tuple.elems.iter().map(alignment).max().unwrap_or(1),
        _ => twins::split(ty).unwrap_or_default().0,
    };
    match name.as_str() {
        "u16" | "i16" => 2,
        "u32" | "i32" | "f32" | "char" | "u64" | "i64" | "f64" | "u128" | "i128" | "usize"
        | "isize" => 4,
        _ => 1,
    }
}

pub fn check(input: &DeriveInput) -> Result<()> {
    let (Some(packing), Data::Struct(data)) = (packing(input), &input.data) else { return Ok(()) };
    let message = "a packed struct cannot lend this field to scenes and editors; remove `packed`, or make it a `#[vixen(transient)]` component";
    let too_wide = data.fields.iter().find(|field| alignment(&field.ty) > packing);
    too_wide.map_or(Ok(()), |field| Err(Error::new_spanned(&field.ty, message)))
}
