//! Making the text of one entity say what it holds now.

use std::collections::HashSet;

use vixen_ecs::__private::KeyShape;
use vixen_ecs::__private::walk::{self, Group};
use vixen_ecs::Reflect;

use crate::contents::{Diff, Held, Printer, Sameness};
use crate::document::{Splices, WrittenEntity, entry};
use crate::resolve::spelling::Inside;
use crate::resolve::{component_named, isotope_key};
use crate::scene::file::layout::Layout;
use crate::syntax::Node;
use crate::syntax::literal::{push_name, spelt};
use crate::syntax::trivia::indent_of;

pub(super) struct Patch<'a> {
    pub(super) diff: &'a Diff<'a>,
    pub(super) printer: Printer<'a>,
    /// If not, a changed value is printed whole.
    pub(super) keeps_spelling: bool,
    pub(super) splices: Splices,
}

/// `Name: value`.
pub(super) fn entry_of(held: &Held<'_>, printer: Printer<'_>) -> String {
    entry(held.name, &spell(held, printer))
}

fn spell(held: &Held<'_>, printer: Printer<'_>) -> String {
    let mut text = String::new();
    held.print(&mut text, printer);
    text
}

/// The name that a written one has today.
fn current_name(name: Node<'_>) -> String {
    component_named(name)
        .map_or_else(|| name.label().unwrap_or_default().into(), |it| it.name().into())
}

fn at_end(items: impl Iterator<Item = String>) -> Vec<(usize, String)> {
    items.map(|item| (usize::MAX, item)).collect()
}

impl Patch<'_> {
    /// `written` is the text of the entity `old`, which has become `new`.
    pub(super) fn entity(&mut self, written: &WrittenEntity<'_>, old: usize, new: usize) {
        let keys: Vec<_> = written.node.entries().collect();
        let find = |name: &str| keys.iter().position(|(key, _)| key.name() == Some(name));
        let (mut removed, mut added, mut next) = (Vec::new(), Vec::new(), 0);
        let (before, after) = (self.diff.old.keys(old), self.diff.new.keys(new));
        for ((name, was), (_, is)) in before.spell().zip(after.spell()) {
            // A parent that no longer exists is written, although it reads as none.
            let is_same =
                was == is && (name != "parent" || written.parent.is_some() == is.is_some());
            match (find(name), is) {
                _ if is_same => {}
                (Some(index), None) => removed.push(index),
                (Some(_), Some(_))
                    if name == "disabled_components"
                        && let Some(list) = written.disabled_components =>
                {
                    self.names(list, &after.disabled_components);
                }
                (Some(index), Some(value)) => self.splices.replace(keys[index].1, value),
                (None, value) => {
                    added.extend(value.map(|value| (next, format!("{name}: {value}"))))
                }
            }
            next = next.max(find(name).map_or(0, |index| index + 1));
        }
        let entries = self.components(written, old, new, before.kind == after.kind);
        if !entries.is_empty() {
            let source = written.node.tree.source;
            let map = written.new_map(&entries, indent_of(source, written.node.span().start));
            match find("components") {
                Some(index) => self.splices.replace(keys[index].1, map),
                None => added.push((usize::MAX, format!("components: {map}"))),
            }
        }
        self.splices.regroup(written.node, |index| removed.contains(&index), added);
    }

    fn names(&mut self, list: Node<'_>, wanted: &[&str]) {
        let written: Vec<_> = list.children().map(current_name).collect();
        let present: HashSet<_> = written.iter().map(String::as_str).collect();
        let added = wanted
            .iter()
            .filter(|name| !present.contains(*name))
            .map(|name| spelt(push_name, name));
        self.splices.regroup(
            list,
            |index| wanted.binary_search(&&*written[index]).is_err(),
            at_end(added),
        );
    }

    /// Returns the new entries, if the entity has no map to put them in.
    fn components(
        &mut self,
        written: &WrittenEntity<'_>,
        old: usize,
        new: usize,
        keeps_kind: bool,
    ) -> Vec<String> {
        let (diff, mut present, mut is_gone) = (self.diff, HashSet::new(), Vec::new());
        for (key, node) in written.entries() {
            let name = current_name(key);
            let (is_kept, after) = (diff.keeps(old, new, &name), diff.new.find(new, &name));
            if !is_kept && let Some(after) = after {
                self.component(node, diff.old.find(old, &name), after);
            }
            is_gone.push(!is_kept && after.is_none());
            present.insert(name);
        }
        // What a kind requires needs no entry while it is zero.
        let is_implied = |held: &Held<'_>| keeps_kind && diff.keeps(old, new, held.name);
        let added =
            diff.new.held(new).iter().filter(|it| !present.contains(it.name) && !is_implied(it));
        let added = added.map(|held| entry_of(held, self.printer));
        let Some(map) = written.components else { return added.collect() };
        self.splices.regroup(map, |index| is_gone[index], at_end(added));
        Vec::new()
    }

    fn component(&mut self, node: Node<'_>, old: Option<&Held<'_>>, new: &Held<'_>) {
        match (new.ty().and_then(|ty| ty.key_shape()), old.and_then(|it| it.get(0)).zip(new.get(0)))
        {
            (Some(shape), _) => self.isotope(node, shape, old, new),
            (None, Some((old, new))) => self.whole_value(node, old, new),
            (None, None) => self.splices.replace(node, spell(new, self.printer)),
        }
    }

    fn isotope(&mut self, map: Node<'_>, shape: &KeyShape, old: Option<&Held<'_>>, new: &Held<'_>) {
        let before = |key| old?.get(key);
        let mut is_gone = Vec::new();
        for (key, node) in map.entries() {
            let values = isotope_key(shape, key).ok().and_then(|key| before(key).zip(new.get(key)));
            if let Some((old, new)) = values {
                self.whole_value(node, old, new);
            }
            is_gone.push(values.is_none());
        }
        let added = new.values().filter(|&(key, _)| before(key).is_none());
        let added = added
            .map(|(key, value)| format!("{}: {}", shape.spell(key), self.printer.spell(value)));
        self.splices.regroup(map, |index| is_gone[index], at_end(added));
    }

    /// A component that has changed gets every field. That a target has another id is no change.
    fn whole_value(&mut self, node: Node<'_>, old: &dyn Reflect, new: &dyn Reflect) {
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
        if old.form() != new.form() {
            return false;
        }
        for (index, child) in layout.written() {
            let [old, new] = [old, new].map(|value| walk::child(value, index));
            match layout.inside {
                Inside::Group(_) => self.value(child, old, new, fills),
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

    /// The elements that are the same at its start and at its end keep their text, and those in
    /// between are paired in order.
    fn list(&mut self, node: Node<'_>, old: &dyn Reflect, new: &dyn Reflect, fills: bool) {
        let (old_len, new_len) = (old.form(), new.form());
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
