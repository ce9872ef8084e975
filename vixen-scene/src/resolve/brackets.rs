//! Whose the brackets are, where a value may be written with or without them.
//!
//! Vixen leaves out the brackets of a newtype, and ron writes them. A tuple struct that was once a
//! newtype lacks its own in old files, and ron can have a variant lend its pair to what it holds.
//! One count settles all three: the brackets that a text opens before its first value, against
//! those that the type needs. Vixen's own form has exactly enough, so it means only itself.

use std::iter::successors;

use vixen_ecs::__dynamic::{Fields, LeafType, Shape, Style};
use vixen_ecs::{FieldInfo, TypeInfo, VariantInfo, registry};

use super::spelling::Inside;
use crate::syntax::{Form, Node};

/// How many children stand in the type's round brackets, if it has a pair.
fn arity(info: &TypeInfo) -> Option<usize> {
    match info.shape {
        Shape::Struct(fields) => Some(fields.list.len()),
        Shape::Array(_, len) => Some(len),
        Shape::Leaf(_)
        | Shape::Newtype(_)
        | Shape::Enum(_)
        | Shape::List(_)
        | Shape::Opt(_)
        | Shape::Map(..) => None,
    }
}

/// The type, its first child's, and so on, while they go by position.
fn first_types(info: &TypeInfo) -> impl Iterator<Item = &TypeInfo> {
    successors(Some(info), |info| match info.shape {
        Shape::Struct(Fields { style: Style::Named, .. }) | Shape::Array(_, 0) => None,
        Shape::Newtype(_) | Shape::Struct(_) | Shape::Array(..) | Shape::Opt(_) => {
            info.inner_types().next()
        }
        Shape::Leaf(_) | Shape::Enum(_) | Shape::List(_) | Shape::Map(..) => None,
    })
}

/// Whether `node` has the name of this type.
pub(super) fn bears_name(info: &TypeInfo, node: Node<'_>) -> bool {
    let registered = |name| Some(registry().find(name)?.ok()?.type_info().id);
    node.name().is_some_and(|name| {
        name == info.name || info.aliases.contains(&name) || registered(name) == Some(info.id)
    })
}

/// Whether a value of this type can start with the name that `node` has.
pub(super) fn can_start(info: &TypeInfo, node: Node<'_>) -> bool {
    successors(Some(info), |info| info.wrapped()).any(|info| {
        let is_optional = matches!(
            info.shape,
            Shape::Opt(_) | Shape::Leaf(LeafType::Entity(_) | LeafType::Foreign(_))
        );
        is_optional && node.is_option() || bears_name(info, node) || is_variant(info, node)
    })
}

fn is_variant(info: &TypeInfo, node: Node<'_>) -> bool {
    node.name().is_some_and(|name| info.variant(name).is_some())
}

/// The length of an axis, if `node` is a matrix as serde writes it: all its numbers in one run.
pub(super) fn flat_rows(info: &TypeInfo, node: Node<'_>) -> Option<usize> {
    let Shape::Struct(Fields { style: Style::Vector, list: axes, .. }) = info.shape else {
        return None;
    };
    let rows = arity(axes[0].type_info())?;
    let is_flat = !node.is_keyed() && node.children().all(|item| !item.form.is_group());
    if is_flat && node.children().count() == rows * axes.len() { Some(rows) } else { None }
}

/// How many more brackets `node` opens than a value of `info` needs.
fn surplus(info: &TypeInfo, node: Node<'_>) -> isize {
    let last = first_types(info).last().unwrap_or(info);
    let takes_square = !matches!(last.shape, Shape::List(_) | Shape::Map(..));
    let mut surplus = 0;
    let mut first = node;
    let mut around = None;
    let mut has_siblings = false;
    while first.name().is_none()
        && (first.form == Form::Tuple || first.form == Form::List && takes_square)
    {
        surplus += 1;
        let mut items = first.children();
        let Some(item) = items.next() else { break };
        (around, first) = (Some(first), item);
        has_siblings |= items.next().is_some();
    }
    let key = if first.name().is_none() {
        first.entries().next().and_then(|(key, _)| key.name())
    } else {
        None
    };
    for info in first_types(info) {
        let has_key = |fields: Fields| {
            key.is_some_and(|key| fields.style == Style::Named || fields.position(key).is_some())
        };
        let is_named = || !is_variant(last, first) && bears_name(info, first);
        let starts_here = match info.shape {
            Shape::Opt(_) => first.is_option() && !has_siblings,
            Shape::Newtype(_) => is_named(),
            Shape::Struct(fields) => has_key(fields) || is_named(),
            Shape::Leaf(_)
            | Shape::Enum(_)
            | Shape::Array(..)
            | Shape::List(_)
            | Shape::Map(..) => false,
        };
        if starts_here {
            break;
        }
        surplus -= isize::from(arity(info).is_some());
        has_siblings &= arity(info) < Some(2);
        if around.is_some_and(|around| flat_rows(info, around).is_some()) {
            break;
        }
    }
    surplus
}

/// Where the field of the newtype `info` is written.
pub(super) fn of_newtype<'t>(info: &TypeInfo, field: &TypeInfo, node: Node<'t>) -> Inside<'t> {
    // A newtype may be named as one of the variants that it holds. The name is then the variant's,
    // unless what follows it can be nothing but the field.
    let held = field.unwrapped();
    let variant = node.name().and_then(|name| Some(held.variants()[held.variant(name)?].fields()));
    let wraps_field = |payload: &[FieldInfo]| {
        node.only_child().is_some_and(|child| {
            can_start(field, child)
                && !payload.first().is_some_and(|first| can_start(first.type_info(), child))
        })
    };
    let is_named =
        node.form.is_group() && bears_name(info, node) && variant.is_none_or(wraps_field);
    let node = if is_named { node.unnamed() } else { node };
    let may_be_own = is_named || node.name().is_none() && !node.tree.unwraps_newtypes();
    let holds_one = may_be_own && node.form == Form::Tuple && node.children().nth(1).is_none();
    if holds_one && surplus(field, node) > 0 { Inside::Group(node) } else { Inside::Shared(node) }
}

/// Whether the brackets of `node`, which is a variant, are also those of its one `payload`.
pub(super) fn are_lent(payload: &TypeInfo, node: Node<'_>) -> bool {
    let Some(arity) = arity(payload.unwrapped()) else { return false };
    match (node.form, node.children().take(2).count()) {
        (Form::Fields, _) | (Form::Tuple, 2) => true,
        (Form::Tuple, 1) => arity == 1 && surplus(payload, node.unnamed()) == 0,
        (Form::Tuple, _) => node.tree.unwraps_variants(),
        _ => false,
    }
}

/// As [`are_lent`], for a variant of an enum.
pub(super) fn lends(variant: &VariantInfo, node: Node<'_>) -> bool {
    let Fields { style: Style::Tuple, list: [only], .. } = variant.fields else { return false };
    are_lent(only.type_info(), node)
}

/// Whether `node` is from when the struct `info` was a newtype, and so is its first field.
/// The error is a struct at its start that may have been the newtype instead.
pub(super) fn has_grown<'a>(info: &'a TypeInfo, node: Node<'_>) -> Result<bool, &'a TypeInfo> {
    let can_have_grown = |info: &&TypeInfo| {
        let is_tuple = matches!(info.shape, Shape::Struct(fields) if fields.style == Style::Tuple);
        is_tuple && !info.name.is_empty() && info.fields().len() > 1
    };
    if !can_have_grown(&info) || node.hides_name || surplus(info, node) >= 0 {
        return Ok(false);
    }
    let first = info.fields()[0].type_info();
    let count = node.children().count();
    match first_types(first).find(can_have_grown) {
        _ if node.form != Form::Tuple || node.name().is_some() => Ok(true),
        // Vixen wrote the field whole, so anything less is a mistake.
        _ if arity(first.unwrapped()) != Some(count) => Ok(false),
        Some(other) if count <= info.fields().len() => Err(other),
        _ => Ok(true),
    }
}

#[cfg(test)]
mod tests {
    use vixen_ecs::Reflect;

    use super::*;
    use crate::diagnostic::Limits;

    #[test]
    fn the_surplus_is_counted_before_the_first_value() {
        let info = (&[[0_u8; 2]; 2] as &dyn Reflect).info();
        for (text, expected) in [("((1, 2), (3, 4))", 0), ("[((1, 2),)]", 1), ("(1, 2)", -1)] {
            let (tree, _) = crate::syntax::parse(text, Limits::DEFAULT, None);
            assert_eq!(surplus(info, tree.root().unwrap()), expected, "{text}");
        }
    }
}
