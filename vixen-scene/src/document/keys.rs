//! The keys of a scene and of its entities.

use std::fmt;

use vixen_ecs::__dynamic::advice;
use vixen_ecs::{ComponentInfo, Error, registry};

use crate::diagnostic::{Report, shortened};
use crate::syntax::{Form, Node};

/// An entity as it is written. A key that is `None` is absent, and `Some(..)` is optional.
#[derive(Clone, Copy)]
pub(crate) struct WrittenEntity<'t> {
    pub(crate) node: Node<'t>,
    pub(crate) id: Option<Node<'t>>,
    pub(crate) parent: Option<Node<'t>>,
    pub(crate) kind: Option<Node<'t>>,
    pub(crate) disabled: Option<Node<'t>>,
    pub(crate) disabled_components: Option<Node<'t>>,
    pub(crate) components: Option<Node<'t>>,
    pub(crate) prefab: Option<Node<'t>>,
    pub(crate) part: Option<Node<'t>>,
    pub(crate) removed: Option<Node<'t>>,
    pub(crate) set: Option<Node<'t>>,
    pub(crate) remove: Option<Node<'t>>,
    /// The scene's resources are read as if they were the components of one more entity.
    pub(crate) is_resources: bool,
    has_valid_keys: bool,
}

impl<'t> WrittenEntity<'t> {
    /// Those of a flat scene come first, in the order in which they are written.
    pub(crate) const KEYS: [&'static str; 11] = [
        "id",
        "parent",
        "kind",
        "disabled",
        "disabled_components",
        "components",
        "prefab",
        "part",
        "removed",
        "set",
        "remove",
    ];

    /// Those with which an instance or a part changes what its prefab gives.
    pub(crate) const OVERRIDE_KEYS: [&'static str; 5] =
        ["disabled", "disabled_components", "components", "set", "remove"];

    pub(crate) fn new(node: Node<'t>) -> Self {
        let mut values = [None; Self::KEYS.len()];
        let mut has_valid_keys = is_struct(node);
        for (key, value) in node.entries() {
            let name = key.name();
            match Self::KEYS.iter().position(|&known| name == Some(known)) {
                Some(index) if values[index].is_none() => values[index] = Some(value),
                _ => has_valid_keys = false,
            }
        }
        let value = |index: usize| values[index].and_then(Node::implicit_some);
        Self {
            node,
            id: value(0),
            parent: value(1),
            kind: value(2),
            disabled: value(3),
            disabled_components: value(4),
            components: value(5),
            prefab: value(6),
            part: value(7),
            removed: value(8),
            set: value(9),
            remove: value(10),
            is_resources: false,
            has_valid_keys,
        }
    }

    pub(super) fn of_resources(map: Node<'t>) -> Self {
        Self {
            node: map,
            components: Some(map),
            is_resources: true,
            has_valid_keys: true,
            ..Self::new(map.without_children())
        }
    }

    /// What a name among its components stands for. `None` if it is unknown.
    pub(crate) fn find(&self, name: &str) -> Option<Result<&'static ComponentInfo, Error>> {
        if self.is_resources { registry().find_resource(name) } else { registry().find(name) }
    }

    pub(crate) fn component_named(&self, name: Node<'_>) -> Option<&'static ComponentInfo> {
        self.find(&name.label()?)?.ok()
    }

    /// Whether it is an instance or a part, and so says only how it differs from a prefab.
    pub(crate) fn inherits(&self) -> bool {
        self.prefab.is_some() || self.part.is_some()
    }

    /// The values of those of its keys that override a prefab, but for empty groups.
    pub(crate) fn override_keys(&self) -> impl Iterator<Item = Node<'t>> {
        let groups = [self.components, self.set, self.remove].into_iter().flatten();
        groups
            .filter(|group| !group.is_empty())
            .chain(self.disabled)
            .chain(self.disabled_components)
    }

    /// Reports the keys that are unknown or repeated.
    pub(crate) fn check(&self, report: &mut Report) {
        if !self.has_valid_keys {
            check(self.node, "entity", &Self::KEYS, report);
        }
    }

    /// The name and the value of each component.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (Node<'t>, Node<'t>)> + use<'t> {
        self.components.into_iter().flat_map(Node::entries)
    }

    /// The path and the value of each `set`.
    pub(crate) fn sets(&self) -> impl Iterator<Item = (Node<'t>, Node<'t>)> + use<'t> {
        self.set.into_iter().flat_map(Node::entries)
    }
}

/// It may have any name, since a tool may write it from a struct of its own.
fn is_struct(node: Node<'_>) -> bool {
    node.form == Form::Fields || node.form == Form::Tuple && node.is_empty()
}

/// Reports what keeps `node` from being a `what`, which has some of `keys`.
pub(crate) fn check(node: Node<'_>, what: &str, keys: &[&str], report: &mut Report) {
    if !is_struct(node) {
        let wanted = format_args!("the {what}, as `({}: .., ..)`", keys[0]);
        return report.error(node, "", node.unexpected(wanted));
    }
    let mut seen = Vec::new();
    for (key, _) in node.entries() {
        let name = key.name().unwrap_or_default();
        if keys.contains(&name) && !seen.contains(&name) {
            seen.push(name);
            continue;
        }
        let message = fmt::from_fn(|f| match name {
            _ if keys.contains(&name) => write!(f, "`{name}` is given twice; remove one"),
            _ if registry().find(name).is_some() => {
                write!(f, "`{name}` is a component; put it inside `components: {{..}}`")
            }
            "enabled" => {
                write!(f, "there is no key {key}; to switch an entity off, write `disabled: true`")
            }
            _ => write!(f, "the {what} has no key {key}; {}", advice(name, keys.iter().copied())),
        });
        report.error(key, shortened(name), message);
    }
}
