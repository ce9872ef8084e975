//! The text of one row while it is edited, and what becomes of it.

use super::entries::Entries;
use crate::contents::Name;
use crate::document::{KeyEdit, Splices, WrittenEntity};
use crate::resolve::set_target;
use crate::syntax::Node;
use crate::syntax::pieces::has_comments;

/// The resources have one too, in which they are the components.
pub(super) struct RowText<'t> {
    pub(super) written: WrittenEntity<'t>,
    pub(super) keys: Vec<KeyEdit>,
    pub(super) components: Entries<'t>,
    pub(super) sets: Entries<'t>,
    pub(super) removals: Entries<'t>,
    /// Those inside its values.
    pub(super) splices: Splices,
}

/// What has become of a row.
pub(super) enum RowFate {
    Same,
    Rewritten(String),
    /// It is that of a part, and has nothing left to say.
    Emptied,
}

impl<'t> RowText<'t> {
    pub(super) fn new(written: WrittenEntity<'t>) -> Self {
        let unknown = |key: Node<'_>| Name::Unknown(key.label().unwrap_or_default().into());
        let component = |key: Node<'_>| match written.component_named(key) {
            Some(info) => Name::Component(info.component_type()),
            None if written.is_resources => unknown(key),
            None => Name::written(key),
        };
        let target =
            |key: Node<'_>| set_target(key).map_or_else(|_| unknown(key), |(name, _)| name);
        Self {
            written,
            keys: Vec::new(),
            components: Entries::new("components", written.components, component),
            sets: Entries::new("set", written.set, target),
            removals: Entries::new("remove", written.remove, Name::written),
            splices: Splices::default(),
        }
    }

    /// Each of `renamed` is replaced, unless it has gone with something larger.
    pub(super) fn finish(self, renamed: Vec<(Node<'t>, String)>) -> RowFate {
        let Self { written, mut keys, components, sets, removals, mut splices } = self;
        for entries in [components, sets, removals] {
            let is_needless = entries.count() == 0 && !written.is_resources;
            keys.extend(entries.write(&written, is_needless, &mut splices));
        }
        let has_lost_a_key = keys.iter().any(|(_, value)| value.is_none());
        if !keys.is_empty() {
            let keys_left = splices.edit_keys(&written, keys);
            let is_bare = written.part.is_some() && keys_left == 1;
            if is_bare && has_lost_a_key && !has_comments(written.node.source()) {
                return RowFate::Emptied;
            }
        }
        splices.replace_if_kept(renamed);
        let text = splices.apply(written.node.tree.source, written.node.span());
        if text == written.node.source() { RowFate::Same } else { RowFate::Rewritten(text) }
    }
}
