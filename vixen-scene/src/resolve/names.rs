//! What the names and keys in a file stand for.

use vixen_ecs::__private::{Attachment, ComponentType, Key, KeyShape, path};
use vixen_ecs::{Error, Reflect, registry};

use crate::contents::name_of;
use crate::document::WrittenEntity;
use crate::syntax::literal::{push_text, spelt};
use crate::syntax::{Node, number};

/// The component that a key of `set` is about, and the path within it.
pub(crate) fn set_target(key: Node<'_>) -> Result<(Attachment, String), Error> {
    let path = key.label().unwrap_or_default();
    registry().split_path(&path).map(|(_, attachment, fields)| (attachment, fields.to_owned()))
}

/// Where a key of `set` leads, within the value that `find` gives for its component.
pub(crate) fn set_route<'v>(
    key: Node<'_>,
    find: impl FnOnce(Attachment) -> Option<&'v dyn Reflect>,
) -> Option<(Attachment, Vec<usize>)> {
    let (attachment, fields) = set_target(key).ok()?;
    Some((attachment, path::resolve_fixed(find(attachment)?, &fields).ok()?))
}

/// The key of `set` that leads to `route` in a component's value.
pub(crate) fn set_key(attachment: Attachment, value: &dyn Reflect, route: &[usize]) -> String {
    spelt(push_text, &(name_of(attachment) + &path::spell(value, route)))
}

/// The key that is written, or advice on what to write instead.
pub(crate) fn isotope_key(shape: &KeyShape, key: Node<'_>) -> Result<Key, String> {
    match number::integer(key.source()) {
        Ok((true, magnitude)) => shape.parse(&format!("-{magnitude}")),
        Ok((false, magnitude)) => shape.parse(&magnitude.to_string()),
        Err(_) => shape.parse(&key.label().unwrap_or_default()),
    }
}

/// A value, and its key unless that is misspelt.
type Keyed<'t> = (Option<Key>, Node<'t>);

/// What is written for the entity's component of this type, and each of its values by key.
pub(crate) fn values_of<'t>(
    entity: &WrittenEntity<'t>,
    ty: &ComponentType,
) -> Option<(Node<'t>, Vec<Keyed<'t>>)> {
    let is_named =
        |key| entity.component_named(key).is_some_and(|info| info.component_type() == ty);
    let (_, node) = entity.entries().find(|&(key, _)| is_named(key))?;
    let Some(shape) = ty.key_shape() else { return Some((node, vec![(Some(0), node)])) };
    Some((node, node.entries().map(|(key, it)| (isotope_key(shape, key).ok(), it)).collect()))
}
