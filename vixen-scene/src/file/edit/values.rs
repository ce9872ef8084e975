//! Editing what one entity holds, in its row.

use std::collections::BTreeMap;

use vixen_ecs::Reflect;

use super::RowEdit;
use super::amendment::Amendment;
use super::differences::Goal;
use super::fates::Fates;
use super::row::RowText;
use super::switches::Flag;
use crate::contents::{ByEntity, Held, Name};
use crate::diagnostic::Limits;
use crate::document::{WrittenEntity, entry};
use crate::resolve::Resolved;
use crate::syntax::literal::{push_name, push_text, spelt};

/// Why an edit was refused.
pub(super) type Refusal = Box<dyn std::error::Error>;

pub(super) struct RowEditor<'e, 'a, 't> {
    pub(super) text: &'e mut RowText<'t>,
    pub(super) scene: &'e Resolved,
    /// The entities of that scene or its resources, and the position of this one there.
    pub(super) loaded: &'a ByEntity<'a>,
    pub(super) position: usize,
    pub(super) fates: &'e Fates<'e>,
    pub(super) limits: Limits,
    /// By name, for each component that has been switched, added or removed.
    pub(super) flags: BTreeMap<String, Flag>,
}

impl<'a> RowEditor<'_, 'a, '_> {
    pub(super) fn edit(&mut self, edit: &RowEdit<'_>) -> Result<(), Refusal> {
        match *edit {
            RowEdit::Add(name) => self.add(name)?,
            RowEdit::Set { path, value } => self.set(path, value)?,
            RowEdit::Remove(path) => self.remove(path)?,
            RowEdit::Put(name, ref goal) => self.put(name, goal),
            RowEdit::Revert { ref name, route } => self.revert(name, route),
            RowEdit::Release(path) => self.release(path)?,
            RowEdit::ReleaseAll => {
                self.text.keys.extend(WrittenEntity::OVERRIDE_KEYS.map(|key| (key, None)))
            }
            RowEdit::Readmit(ref name) => self.readmit(name),
            RowEdit::Narrow(name) => self.narrow(&Name::of(name))?,
            RowEdit::DropLostEdges => self.drop_lost_edges(),
            RowEdit::Switch { component, is_on } => self.switch(component, is_on)?,
            RowEdit::Kind(kind) => {
                self.text.keys.push(("kind", kind.map(|kind| spelt(push_name, kind))));
            }
            RowEdit::Parent(id) => self.set_parent(id),
        }
        Ok(())
    }

    pub(super) fn value(&self, name: &Name) -> Option<&'a dyn Reflect> {
        Some(self.loaded.named(self.position, name)?.1)
    }

    /// A parent that has its id still, or again, keeps its spelling.
    fn set_parent(&mut self, id: Option<&str>) {
        let written = self.text.written.parent.and_then(|node| node.text());
        let followed = written.map(|old| self.fates.of_reference(&old).unwrap_or(old.into()));
        if followed.as_deref() != id {
            self.text.keys.push(("parent", id.map(|id| spelt(push_text, id))));
        }
    }

    /// Writes a whole component into `components`, in place of each override that it would overlap.
    pub(super) fn attach(&mut self, whole: &Name, value: &str) {
        self.text.sets.drop_whole(whole);
        self.text.removals.drop_whole(whole);
        self.text.components.add(entry(&whole.to_string(), value));
        if !self.loaded.contents.has(self.position, whole) {
            self.flags.insert(whole.to_string(), Flag::On);
        }
    }

    /// Takes a whole component away, with its overrides and its flag.
    pub(super) fn detach(&mut self, whole: &Name) {
        self.text.components.drop_named(whole);
        self.text.sets.drop_whole(whole);
        self.text.removals.drop_whole(whole);
        if self.would_come_back(whole) {
            self.text.removals.add(spelt(push_name, &whole.to_string()));
        }
        self.flags.insert(whole.to_string(), Flag::Gone);
    }

    fn drop_lost_edges(&mut self) {
        let is_lost = |id: &str| self.loaded.entity_with(id).is_none();
        self.text.sets.drop_if(|entry| matches!(&entry.name, Name::Edge(_, id) if is_lost(id)));
        let is_relation = |name: &Name| name.ty().is_some_and(|ty| ty.relation().is_some());
        for map in self.text.components.kept().filter(|entry| is_relation(&entry.name)) {
            let is_gone = Vec::from_iter(
                map.value.labels().map(|key| key.text().is_some_and(|id| is_lost(&id))),
            );
            self.text.splices.regroup(map.value, |index| is_gone[index], Vec::new());
        }
    }

    fn put(&mut self, name: &str, goal: &Goal<'_>) {
        let diff = goal.diff;
        let successor = diff.successors[self.position].expect("only what stays gets values");
        let old = diff.old.find(self.position, name);
        let new = diff.new.find(successor, name);
        let Some(whole) = new.or(old).map(Held::whole) else { return };
        if let Some(written) = self.text.components.named(&whole).first() {
            let mut amendment = Amendment { goal, splices: &mut self.text.splices };
            if !amendment.component(written.value, &whole, self.position) {
                self.detach(&whole);
            }
            return;
        }
        let Some(new) = new else { return self.detach(&whole) };
        // What a kind requires or a prefab gives needs no entry while it is the same.
        let is_given = diff.keeps_kind(self.position, successor)
            && old.is_some_and(|old| goal.is_same(old, new));
        if !is_given && !self.put_as_overrides(old, new, goal) {
            self.attach(&whole, &new.spell(goal.printer));
        }
    }
}

pub(super) fn is_exclusive(name: &Name) -> bool {
    name.ty().and_then(|ty| ty.relation()).is_some_and(|rules| rules.is_exclusive)
}
