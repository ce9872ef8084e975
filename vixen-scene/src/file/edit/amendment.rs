//! Making the text of a value say another, and keeping the spelling of all that is the same.

use std::collections::HashMap;

use vixen_ecs::__dynamic::walk::{self, Group};
use vixen_ecs::__dynamic::{Attachment, ComponentType};
use vixen_ecs::Reflect;

use super::differences::{Goal, Respelling};
use crate::contents::{Held, Name};
use crate::diff::{Sameness, longest_rising};
use crate::document::Splices;
use crate::resolve::layout::{Layout, index_of_key};
use crate::resolve::name_of_key;
use crate::resolve::spelling::Inside;
use crate::syntax::Node;

pub(super) struct Amendment<'e, 'a> {
    pub(super) goal: &'e Goal<'a>,
    pub(super) splices: &'e mut Splices,
}

impl Amendment<'_, '_> {
    /// `node` is the text of a component of the entity `old`. Returns whether any of it is left,
    /// and changes nothing otherwise.
    pub(super) fn component(&mut self, node: Node<'_>, whole: &Name, old: usize) -> bool {
        let diff = self.goal.diff;
        let name = whole.to_string();
        let before = diff.old.find(old, &name);
        let after = diff.successors[old].and_then(|new| diff.new.find(new, &name));
        if let Some(ty) = whole.ty().filter(|ty| ty.is_keyed()) {
            return self.keyed(node, ty, old, after);
        }
        let Some(after) = after else { return false };
        if let Some((old, new)) = before.and_then(Held::only_value).zip(after.only_value()) {
            self.value(node, old, new);
        } else if !before.is_some_and(|before| self.goal.is_same(before, after)) {
            self.splices.replace(node, after.spell(self.goal.printer));
        }
        true
    }

    /// What a written key stands for at the goal. An edge whose target is gone leads to whatever
    /// new entity has its id.
    fn successor(&self, was: Attachment, name: &Name, holder: usize) -> Option<Attachment> {
        let diff = self.goal.diff;
        let namesake = || {
            let (is, _) = diff.new.named(diff.successors[holder]?, name)?;
            Some(is).filter(|&is| diff.predecessor(is).is_none())
        };
        diff.successor(was).or_else(namesake)
    }

    /// An isotope's keys may stand in any order, and so the new ones go last. Edges have theirs.
    /// A key that stands for nothing is left alone.
    fn keyed(
        &mut self,
        map: Node<'_>,
        ty: &'static ComponentType,
        old: usize,
        new: Option<&Held<'_>>,
    ) -> bool {
        let diff = self.goal.diff;
        let is_ordered = ty.relation().is_some();
        let values = Vec::from_iter(new.into_iter().flat_map(Held::values));
        let ranks: HashMap<_, usize> = values.iter().map(|&(key, _)| key).zip(0..).collect();
        let mut written = Vec::new();
        let mut kept = Vec::new();
        for (index, (key, node)) in map.entries().enumerate() {
            let name = name_of_key(ty, key);
            let before = name.as_ref().and_then(|name| diff.old.named(old, name));
            let is = name.zip(before).and_then(|(name, (was, _))| self.successor(was, &name, old));
            kept.extend(is.and_then(|is| Some((*ranks.get(&is.key)?, index))));
            written.push(before.map(|(_, value)| (node, value)));
        }
        let mut is_gone = Vec::from_iter(written.iter().map(Option::is_some));
        if values.is_empty() && !is_gone.contains(&false) {
            return false;
        }

        let mut places = vec![None; values.len()];
        for (rank, index) in if is_ordered { longest_rising(&kept) } else { kept } {
            let (node, value) = written[index].expect("it has a rank");
            is_gone[index] = false;
            places[rank] = Some(index);
            self.value(node, value, values[rank].1);
        }
        let mut added = Vec::new();
        let mut next = written.len();
        for (&(key, value), place) in values.iter().zip(places).rev() {
            match place {
                Some(index) if is_ordered => next = index,
                Some(_) => {}
                None => {
                    let key = diff.new.name_of(Attachment { ty, key }).map_key();
                    let value = self.goal.printer.spell(value);
                    added.extend(key.map(|key| (next, format!("{key}: {value}"))));
                }
            }
        }
        added.reverse();
        self.splices.regroup(map, |index| is_gone[index], added);
        true
    }

    fn is_same(&self, old: &dyn Reflect, new: &dyn Reflect) -> bool {
        self.goal.diff.is_same_value(old, new, Sameness::Written)
    }

    /// `node` is the text of `old`.
    pub(super) fn value(&mut self, node: Node<'_>, old: &dyn Reflect, new: &dyn Reflect) {
        if !self.is_same(old, new) {
            self.piece(node, old, new);
        }
    }

    /// For any piece of a value that has changed somewhere.
    fn piece(&mut self, node: Node<'_>, old: &dyn Reflect, new: &dyn Reflect) {
        let is_done = match self.goal.respelling {
            Respelling::Least => self.is_same(old, new) || self.within(node, old, new),
            Respelling::Filled => self.within(node, old, new),
            Respelling::Whole => false,
        };
        if !is_done {
            self.splices.replace(node, self.goal.printer.spell(new));
        }
    }

    /// Changes what differs inside `node`. If it cannot, it changes nothing and returns false.
    fn within(&mut self, node: Node<'_>, old: &dyn Reflect, new: &dyn Reflect) -> bool {
        let Some(layout) = Layout::of(new, node) else { return self.is_same(old, new) };
        match layout.group {
            Group::List(_) => self.list(node, old, new),
            Group::Map(_) => self.map(node, layout.inside, old, new),
            _ if old.form() != new.form() => return false,
            _ => return self.fields(layout, old, new),
        }
        true
    }

    fn fields(&mut self, layout: Layout<'_>, old: &dyn Reflect, new: &dyn Reflect) -> bool {
        for (index, child) in layout.written() {
            let [old, new] = [old, new].map(|value| walk::child(value, index));
            match layout.inside {
                Inside::Group(_) | Inside::Pairs(_) => self.piece(child, old, new),
                // Without brackets of its own, a new child might be taken for the whole.
                Inside::Shared(_) if !self.within(child, old, new) => return false,
                Inside::Shared(_) => {}
            }
        }
        if self.goal.respelling == Respelling::Filled {
            let omitted = layout.omitted(layout.written().count());
            layout.write_in(self.splices, new, &omitted, self.goal.printer);
        }
        true
    }

    fn map(&mut self, node: Node<'_>, inside: Inside<'_>, old: &dyn Reflect, new: &dyn Reflect) {
        let mut items = inside.items();
        let mut is_gone = Vec::new();
        let mut is_written = vec![false; new.form()];
        while let Some((key, value)) = items.next().zip(items.next()) {
            let [before, after] = [old, new].map(|map| index_of_key(map, key.value));
            if let Some((before, after)) = before.zip(after) {
                self.piece(value.value, walk::child(old, before), walk::child(new, after));
                is_written[after] = true;
            }
            is_gone.push(before.is_some() && after.is_none());
        }
        let printer = self.goal.printer;
        let entry = |index| {
            let key = printer.spell(walk::key(new, index)?);
            let value = printer.spell(new.child(index)?);
            let is_pair = matches!(inside, Inside::Pairs(_));
            Some(if is_pair { format!("({key}, {value})") } else { format!("{key}: {value}") })
        };
        let added = (0..new.form()).filter(|&index| !is_written[index]).filter_map(entry);
        self.splices.drop_and_append(node, |index| is_gone[index], added.collect());
    }

    /// The elements that are the same at its start and at its end keep their text, and those in
    /// between are paired in order.
    fn list(&mut self, node: Node<'_>, old: &dyn Reflect, new: &dyn Reflect) {
        let old_len = old.form();
        let new_len = new.form();
        let is_same =
            |before, after| self.is_same(walk::child(old, before), walk::child(new, after));
        let shorter = old_len.min(new_len);
        let prefix = (0..shorter).take_while(|&index| is_same(index, index)).count();
        let backwards = 1..=shorter - prefix;
        let suffix = backwards.take_while(|back| is_same(old_len - back, new_len - back)).count();
        let paired = shorter - suffix;
        let removed = paired..old_len - suffix;
        let elements = node.children().take(old_len).enumerate();
        for (index, element) in elements.filter(|(index, _)| !removed.contains(index)) {
            let successor = if index < paired { index } else { index + new_len - old_len };
            self.piece(element, walk::child(old, index), walk::child(new, successor));
        }
        if old_len != new_len {
            let element = |index| (paired, self.goal.printer.spell(walk::child(new, index)));
            let added = (paired..new_len - suffix).map(element).collect();
            self.splices.regroup(node, |index| removed.contains(&index), added);
        }
    }
}
