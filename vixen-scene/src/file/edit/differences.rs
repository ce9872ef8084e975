//! The edits that give entities the values which they have in another version of their scene.

use std::collections::BTreeSet;

use vixen_ecs::__dynamic::Attachment;

use super::{Edit, RowEdit, Subject};
use crate::contents::{Held, HeldValue, Printer};
use crate::diff::{Diff, Sameness};

/// How much of the text of a changed value is written anew.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Respelling {
    /// Only what differs.
    Least,
    /// What differs, and every field that was omitted.
    Filled,
    Whole,
}

/// What a scene is to become.
#[derive(Clone, Copy)]
pub(crate) struct Goal<'a> {
    /// From the scene that is edited, or from its resources.
    pub(crate) diff: &'a Diff<'a>,
    /// It has the ids that the entities will have.
    pub(crate) printer: Printer<'a>,
    pub(crate) respelling: Respelling,
}

impl<'a> Goal<'a> {
    /// The edits of the components, the flags and the kinds of the entities that stay.
    pub(crate) fn entity_edits(self) -> Vec<Edit<'a>> {
        self.edits(Subject::Entity)
    }

    /// For a goal that is of the resources.
    pub(crate) fn resource_edits(self) -> Vec<Edit<'a>> {
        self.edits(|_| Subject::Resources)
    }

    fn edits(self, subject: impl Fn(usize) -> Subject) -> Vec<Edit<'a>> {
        let is_changed = self.diff.changed_entities(&self.diff.changes(Sameness::Target));
        let mut edits = Vec::new();
        for (old, new) in self.diff.pairs().filter(|&(_, new)| is_changed[new]) {
            let own = self.row_edits(old, new).into_iter();
            edits.extend(own.map(|edit| Edit::Row(subject(old), edit)));
        }
        edits
    }

    fn row_edits(self, old: usize, new: usize) -> Vec<RowEdit<'a>> {
        let diff = self.diff;
        let both = diff.old.held(old).iter().chain(diff.new.held(new));
        let names = BTreeSet::from_iter(both.map(|held| held.name));
        let mut edits = Vec::from_iter(names.into_iter().map(|name| RowEdit::Put(name, self)));
        for held in diff.new.held(new) {
            let was_disabled = diff.old.find(old, held.name).is_some_and(|old| old.is_disabled);
            if held.is_disabled != was_disabled {
                edits.push(RowEdit::Switch { component: Some(held.name), is_on: was_disabled });
            }
        }
        if !diff.keeps_flag(old, new) {
            let is_on = !diff.new.contents.batch.entities[new].is_disabled;
            edits.push(RowEdit::Switch { component: None, is_on });
        }
        if !diff.keeps_kind(old, new) {
            edits.push(RowEdit::Kind(diff.new.kinds[new].map(|tag| tag.name)));
        }
        edits
    }

    /// Whether two versions of a component have the same keys and values.
    pub(super) fn is_same(&self, old: &Held<'_>, new: &Held<'_>) -> bool {
        let Some(ty) = old.ty() else {
            return matches!(
                (&old.value, &new.value),
                (HeldValue::Unknown(old), HeldValue::Unknown(new)) if old.lines().eq(new.lines())
            );
        };
        let is_same = |((was, old), (is, new))| {
            self.diff.successor(Attachment { ty, key: was }) == Some(Attachment { ty, key: is })
                && self.diff.is_same_value(old, new, Sameness::Target)
        };
        old.values().count() == new.values().count() && old.values().zip(new.values()).all(is_same)
    }
}
