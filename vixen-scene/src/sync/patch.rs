//! Making the text of one entity say what it holds now.

use std::collections::{HashMap, HashSet};

use vixen_ecs::__dynamic::walk::{self, Group};
use vixen_ecs::__dynamic::{Attachment, ComponentType};
use vixen_ecs::Reflect;

use crate::contents::{Held, Printer};
use crate::diff::{Diff, Sameness, longest_rising};
use crate::document::{KeyEdit, Splices, WrittenEntity};
use crate::file::layout::{Layout, index_of_key};
use crate::resolve::name_of_key;
use crate::resolve::spelling::Inside;
use crate::syntax::Node;
use crate::syntax::literal::{push_name, spelt};
use crate::syntax::trivia::indent_of;

pub(super) struct Patch<'d, 'a> {
    pub(super) diff: &'d Diff<'a>,
    pub(super) printer: Printer<'a>,
    /// If not, a changed value is printed whole.
    pub(super) keeps_spelling: bool,
    pub(super) splices: Splices,
}

/// The name that a written one has today.
fn current_name(entity: &WrittenEntity<'_>, name: Node<'_>) -> String {
    entity
        .component_named(name)
        .map_or_else(|| name.label().unwrap_or_default().into(), |info| info.name().into())
}

pub(super) fn at_end(items: impl IntoIterator<Item = String>) -> Vec<(usize, String)> {
    items.into_iter().map(|item| (usize::MAX, item)).collect()
}

impl Patch<'_, '_> {
    /// `written` is the text of the entity `old`, which has become `new`, and inherits nothing.
    pub(super) fn entity(&mut self, written: &WrittenEntity<'_>, old: usize, new: usize) {
        let mut edits = self.changed_keys(written, old, new);
        if let (Some(list), Some(("disabled_components", Some(_)))) =
            (written.disabled_components, edits.last())
        {
            edits.pop();
            self.disabled_components(written, list, old, new);
        }
        let (is_gone, present) = self.components(written, old, new);
        // What a kind requires needs no entry while it is zero.
        let is_implied = |held: &Held<'_>| {
            self.diff.keeps_kind(old, new) && self.diff.keeps(old, new, held.name)
        };
        let added = self
            .diff
            .new
            .held(new)
            .iter()
            .filter(|held| !present.contains(held.name) && !is_implied(held));
        let added: Vec<_> = added.map(|held| held.entry(self.printer)).collect();
        if let Some(map) = written.components {
            self.splices.regroup(map, |index| is_gone[index], at_end(added));
        } else if !added.is_empty() {
            let own_line = indent_of(written.node.tree.source, written.node.span().start);
            edits.push(("components", Some(written.new_group("components", &added, own_line))));
        }
        self.splices.edit_keys(written, edits);
    }

    /// The keys before `components` that a flat file would write differently now.
    pub(super) fn changed_keys(
        &self,
        written: &WrittenEntity<'_>,
        old: usize,
        new: usize,
    ) -> Vec<KeyEdit> {
        let keys = self.diff.old.keys(old).spell().zip(self.diff.new.keys(new).spell());
        // A parent that no longer exists is written, although it reads as none.
        let differs = |((name, was), (_, is)): &(KeyEdit, KeyEdit)| {
            was != is || *name == "parent" && written.parent.is_some() != is.is_some()
        };
        keys.filter(differs).map(|(_, edit)| edit).collect()
    }

    /// A name that stands for nothing which the entity had or has is left alone.
    pub(super) fn disabled_components(
        &mut self,
        entity: &WrittenEntity<'_>,
        list: Node<'_>,
        old: usize,
        new: usize,
    ) {
        let diff = self.diff;
        let written = list.children().map(|name| current_name(entity, name)).collect::<Vec<_>>();
        let present: HashSet<_> = written.iter().map(String::as_str).collect();
        let wanted = diff.new.keys(new).disabled_components;
        let added = wanted
            .iter()
            .filter(|name| !present.contains(*name))
            .map(|name| spelt(push_name, name));
        let is_gone = |name: &str| {
            diff.new
                .find(new, name)
                .map_or(diff.old.find(old, name).is_some(), |held| !held.is_disabled)
        };
        self.splices.regroup(list, |index| is_gone(&written[index]), at_end(added));
    }

    /// Patches the entries of `components`. Returns whether each is to go, and their names.
    pub(super) fn components(
        &mut self,
        written: &WrittenEntity<'_>,
        old: usize,
        new: usize,
    ) -> (Vec<bool>, HashSet<String>) {
        let diff = self.diff;
        let mut present = HashSet::new();
        let mut is_gone = Vec::new();
        for (key, node) in written.entries() {
            let name = current_name(written, key);
            let is_kept = diff.keeps(old, new, &name);
            let after = diff.new.find(new, &name);
            if !is_kept && let Some(after) = after {
                self.component(node, old, after);
            }
            is_gone.push(!is_kept && after.is_none());
            present.insert(name);
        }
        (is_gone, present)
    }

    /// `node` is the text of a component of the entity `old`, which has become `new`.
    fn component(&mut self, node: Node<'_>, old: usize, new: &Held<'_>) {
        let before = self.diff.old.find(old, new.name).and_then(Held::only_value);
        match (new.ty().filter(|ty| ty.is_keyed()), before.zip(new.only_value())) {
            (Some(ty), _) => self.keyed(node, ty, old, new),
            (None, Some((old, new))) => self.whole_value(node, old, new),
            (None, None) => self.splices.replace(node, new.spell(self.printer)),
        }
    }

    /// An isotope's keys may stand in any order, and so the new ones go last. Edges have theirs.
    fn keyed(&mut self, map: Node<'_>, ty: &'static ComponentType, old: usize, new: &Held<'_>) {
        let diff = self.diff;
        let values = new.values().collect::<Vec<_>>();
        let ranks: HashMap<_, usize> = values.iter().map(|&(key, _)| key).zip(0..).collect();
        let map_key =
            |rank: usize| diff.new.name_of(Attachment { ty, key: values[rank].0 }).map_key();
        let entries: Vec<_> = map.entries().collect();
        let before = |index: usize| diff.old.named(old, &name_of_key(ty, entries[index].0)?);
        let rank = |index| ranks.get(&diff.successor(before(index)?.0)?.key).copied();
        let mut kept: Vec<_> =
            (0..entries.len()).filter_map(|index| Some((rank(index)?, index))).collect();
        if ty.relation().is_some() {
            kept = longest_rising(&kept);
        }
        let mut is_gone = vec![true; entries.len()];
        let mut places = vec![None; values.len()];
        for (rank, index) in kept {
            let (key, node) = entries[index];
            let (was, value) = before(index).expect("it has a rank");
            (is_gone[index], places[rank]) = (false, Some(index));
            if let Some(renamed) = map_key(rank)
                .filter(|spelt| Some(spelt) != diff.old.name_of(was).map_key().as_ref())
            {
                self.splices.replace(key, renamed);
            }
            self.whole_value(node, value, values[rank].1);
        }
        let mut added = Vec::new();
        let mut next = usize::MAX;
        for (rank, place) in places.into_iter().enumerate().rev() {
            match place {
                Some(index) if ty.relation().is_some() => next = index,
                Some(_) => {}
                None => {
                    let value = self.printer.spell(values[rank].1);
                    added.extend(map_key(rank).map(|key| (next, format!("{key}: {value}"))));
                }
            }
        }
        added.reverse();
        self.splices.regroup(map, |index| is_gone[index], added);
    }

    /// A component that has changed gets every field. That a target has another id is no change.
    pub(super) fn whole_value(&mut self, node: Node<'_>, old: &dyn Reflect, new: &dyn Reflect) {
        if !self.diff.is_same_value(old, new, Sameness::Id) {
            let fills = !self.diff.is_same_value(old, new, Sameness::Target);
            self.value(node, old, new, fills);
        }
    }

    fn value(&mut self, node: Node<'_>, old: &dyn Reflect, new: &dyn Reflect, fills: bool) {
        if !(self.keeps_spelling && self.amend(node, old, new, fills)) {
            self.splices.replace(node, self.printer.spell(new));
        }
    }

    /// Changes what differs inside `node`. If it cannot, it changes nothing and returns false.
    fn amend(&mut self, node: Node<'_>, old: &dyn Reflect, new: &dyn Reflect, fills: bool) -> bool {
        let Some(layout) = Layout::of(new, node) else {
            return self.diff.is_same_value(old, new, Sameness::Id);
        };
        if let Group::List(_) = layout.group {
            self.list(node, old, new, fills);
            return true;
        }
        if let Group::Map(_) = layout.group {
            self.map(node, layout.inside, old, new, fills);
            return true;
        }
        if old.form() != new.form() {
            return false;
        }
        for (index, child) in layout.written() {
            let [old, new] = [old, new].map(|value| walk::child(value, index));
            match layout.inside {
                Inside::Group(_) | Inside::Pairs(_) => self.value(child, old, new, fills),
                // Without brackets of its own, a new child might be taken for the whole.
                Inside::Shared(_) if !self.amend(child, old, new, fills) => return false,
                Inside::Shared(_) => {}
            }
        }
        if fills {
            let omitted = layout.omitted(layout.written().count());
            layout.write_in(&mut self.splices, new, &omitted, self.printer);
        }
        true
    }

    fn map(
        &mut self,
        node: Node<'_>,
        inside: Inside<'_>,
        old: &dyn Reflect,
        new: &dyn Reflect,
        fills: bool,
    ) {
        let mut items = inside.items();
        let mut is_gone = Vec::new();
        let mut is_written = vec![false; new.form()];
        while let Some((key, value)) = items.next().zip(items.next()) {
            let indices = index_of_key(old, key.value).zip(index_of_key(new, key.value));
            if let Some((before, after)) = indices {
                self.value(value.value, walk::child(old, before), walk::child(new, after), fills);
                is_written[after] = true;
            }
            is_gone.push(indices.is_none());
        }
        let added = (0..new.form()).filter(|&index| !is_written[index]).filter_map(|index| {
            let [key, value] =
                [walk::key(new, index)?, new.child(index)?].map(|piece| self.printer.spell(piece));
            Some(if let Inside::Pairs(_) = inside {
                format!("({key}, {value})")
            } else {
                format!("{key}: {value}")
            })
        });
        self.splices.regroup(node, |index| is_gone[index], at_end(added));
    }

    /// The elements that are the same at its start and at its end keep their text, and those in
    /// between are paired in order.
    fn list(&mut self, node: Node<'_>, old: &dyn Reflect, new: &dyn Reflect, fills: bool) {
        let old_len = old.form();
        let new_len = new.form();
        let is_same = |old_index, new_index| {
            self.diff.is_same_value(
                walk::child(old, old_index),
                walk::child(new, new_index),
                Sameness::Target,
            )
        };
        let shorter = old_len.min(new_len);
        let prefix = (0..shorter).take_while(|&index| is_same(index, index)).count();
        let suffix = (1..=shorter - prefix)
            .take_while(|back| is_same(old_len - back, new_len - back))
            .count();
        let paired = shorter - suffix;
        let removed = paired..old_len - suffix;
        for (index, element) in
            node.children().enumerate().filter(|(index, _)| !removed.contains(index))
        {
            let successor = if index < paired { index } else { index + new_len - old_len };
            self.value(element, walk::child(old, index), walk::child(new, successor), fills);
        }
        if old_len != new_len {
            let added = (paired..new_len - suffix)
                .map(|index| (paired, self.printer.spell(walk::child(new, index))));
            self.splices.regroup(node, |index| removed.contains(&index), added.collect());
        }
    }
}
