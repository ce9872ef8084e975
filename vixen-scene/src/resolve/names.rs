//! What the names and keys in a file stand for.

use vixen_ecs::__dynamic::{Attachment, ComponentType, Key, KeyShape, path};
use vixen_ecs::{Error, Reflect};

use crate::contents::Name;
use crate::document::WrittenEntity;
use crate::syntax::literal::{push_text, spelt};
use crate::syntax::{Node, number};

/// The value that a key of `set` is about, and the path within it.
pub(crate) fn set_target(key: Node<'_>) -> Result<(Name, String), Error> {
    Name::split(&key.label().unwrap_or_default()).map(|(name, fields)| (name, fields.to_owned()))
}

/// Where a key of `set` leads, within the value that `find` gives for its name.
pub(crate) fn set_route<'v>(
    key: Node<'_>,
    find: impl FnOnce(&Name) -> Option<&'v dyn Reflect>,
) -> Option<(Name, Vec<usize>)> {
    let (name, fields) = set_target(key).ok()?;
    let route = path::resolve_fixed(find(&name)?, &fields).ok()?;
    Some((name, route))
}

/// The key of `set` that leads to `route` in a value.
pub(crate) fn set_key(name: &Name, value: &dyn Reflect, route: &[usize]) -> String {
    spelt(push_text, &format!("{name}{}", path::spell(value, route)))
}

/// The key that is written, or advice on what to write instead.
pub(super) fn isotope_key(shape: &KeyShape, key: Node<'_>) -> Result<Key, String> {
    match number::integer(key.source()) {
        Ok((true, magnitude)) => shape.parse(&format!("-{magnitude}")),
        Ok((false, magnitude)) => shape.parse(&magnitude.to_string()),
        Err(_) => shape.parse(&key.label().unwrap_or_default()),
    }
}

/// What a key in the map of an isotope or of a relation stands for, unless it is misspelt.
pub(crate) fn name_of_key(ty: &'static ComponentType, key: Node<'_>) -> Option<Name> {
    Some(match ty.key_shape() {
        Some(shape) => Name::Key(Attachment { ty, key: isotope_key(shape, key).ok()? }),
        None => Name::Edge(ty, key.text()?.into()),
    })
}

/// A value, and its name unless its key is misspelt.
type Named<'t> = (Option<Name>, Node<'t>);

/// What is written for the entity's component of this type, and each of its values by name.
pub(crate) fn values_of<'t>(
    entity: &WrittenEntity<'t>,
    ty: &'static ComponentType,
) -> Option<(Node<'t>, Vec<Named<'t>>)> {
    let is_named =
        |key| entity.component_named(key).is_some_and(|info| info.component_type() == ty);
    let (_, node) = entity.entries().find(|&(key, _)| is_named(key))?;
    if !ty.is_keyed() {
        return Some((node, vec![(Some(Name::Component(ty)), node)]));
    }
    Some((node, node.entries().map(|(key, value)| (name_of_key(ty, key), value)).collect()))
}
