//! What the overrides of a relation need, beyond those of an isotope: an edge is named by the id of
//! its target, which may change or go, and edges have an order.

use std::collections::HashSet;

use vixen_ecs::__dynamic::{Attachment, ComponentType};

use super::overrides::Heir;
use super::patch::Patch;
use crate::contents::{Held, HeldValue, Name, target_of};
use crate::diff::Sameness;
use crate::syntax::Node;
use crate::syntax::literal::{push_text, spelt};

pub(super) type Types = Vec<&'static ComponentType>;

impl Patch<'_, '_> {
    /// The relations whose changes `set` and `remove` cannot say. They go whole into `components`,
    /// unless they are there already.
    pub(super) fn relations_to_rewrite(&self, heir: Heir<'_>, whole: &HashSet<String>) -> Types {
        let inherited =
            self.diff.old.held(heir.old).iter().filter(|held| !whole.contains(held.name));
        inherited
            .filter(|held| self.must_rewrite(held, heir) == Some(true))
            .filter_map(Held::ty)
            .collect()
    }

    /// `set` adds an edge after the others, and cannot move one.
    fn must_rewrite(&self, before: &Held<'_>, Heir { old, new, .. }: Heir<'_>) -> Option<bool> {
        let HeldValue::Rows(column, _) = before.value else { return None };
        let diff = self.diff;
        let ty = column.ty();
        let rules = column.ty().relation()?;
        let old_row = |(key, _)| {
            let was = diff.predecessor(Attachment { ty, key });
            was.and_then(|was| diff.old.row(column, old, was.key)).unwrap_or(usize::MAX)
        };
        let after = diff.new.find(new, before.name);
        let rows: Vec<_> = after.into_iter().flat_map(Held::values).map(old_row).collect();
        let is_cut = |(key, _)| diff.successor(Attachment { ty, key }).is_none();
        let is_replacement = rules.is_exclusive || before.values().any(is_cut);
        let is_last_resort = !self.keeps_spelling && !self.is_unchanged(before, after, new);
        Some(!rows.is_sorted() || rows.contains(&usize::MAX) && is_replacement || is_last_resort)
    }

    fn is_unchanged(&self, before: &Held<'_>, after: Option<&Held<'_>>, new: usize) -> bool {
        let (Some(ty), Some(after), diff) = (before.ty(), after, self.diff) else { return false };
        before.values().count() == after.values().count()
            && before.values().all(|(key, old)| {
                let now = diff
                    .successor(Attachment { ty, key })
                    .and_then(|edge| diff.new.value(new, edge));
                now.is_some_and(|now| diff.is_same_value(old, now, Sameness::Inherited))
            })
    }

    /// Whether the prefab gives the entity only edges of this type whose targets are gone. Loading
    /// drops those, so nothing need be said of them.
    pub(super) fn is_all_cut(&self, before: &Held<'_>, heir: Heir<'_>) -> bool {
        let Some(ty) = before.ty().filter(|ty| ty.relation().is_some()) else { return false };
        let is_inherited = heir.scene.inherited_targets(heir.old, ty);
        let targets = before.values().map(|(key, _)| target_of(key));
        let cut = targets
            .filter(|&target| is_inherited(target) && self.diff.successors[target].is_none());
        cut.count() == heir.scene.inherited_edges(heir.old, ty).len()
    }

    /// What a name in the text has become. `None` for an edge whose target is gone.
    pub(super) fn renamed(&self, name: &Name) -> Option<Name> {
        let Name::Edge(ty, id) = name else { return Some(name.clone()) };
        let Some(old) = self.diff.old.entity_with(id) else { return Some(name.clone()) };
        Some(Name::Edge(ty, self.diff.new.contents.ids[self.diff.successors[old]?].clone()?))
    }

    /// Gives the path at `node`, which is `name` and then `fields`, the id that its target has now.
    pub(super) fn follow_target(&mut self, node: Node<'_>, name: &Name, fields: &str) {
        if let Some(renamed) = self.renamed(name).filter(|renamed| renamed != name) {
            let fields = fields.strip_prefix(']').unwrap_or(fields);
            self.splices.replace(node, spelt(push_text, &format!("{renamed}{fields}")));
        }
    }

    /// Whether an edge's target is gone, and its id will no longer name a part that is removed.
    pub(super) fn is_target_lost(&self, name: &Name, Heir { old, new, .. }: Heir<'_>) -> bool {
        let (Name::Edge(_, id), diff) = (name, self.diff) else { return false };
        let is_instance_renamed = diff.old.contents.ids[old] != diff.new.contents.ids[new];
        self.renamed(name).is_none() && (is_instance_renamed || diff.new.entity_with(id).is_some())
    }
}
