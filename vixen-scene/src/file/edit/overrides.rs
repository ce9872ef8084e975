//! What an edit comes to on an instance or a part, which says only how it differs from its prefab.

use std::collections::{BTreeSet, HashSet};

use vixen_ecs::__dynamic::walk::{self, Group};
use vixen_ecs::__dynamic::{Attachment, ComponentType, path};
use vixen_ecs::Reflect;

use super::amendment::Amendment;
use super::differences::{Goal, Respelling};
use super::entries::Entry;
use super::values::{Refusal, RowEditor, is_exclusive};
use crate::contents::{Held, HeldValue, Name, Printer, id_of_target, target};
use crate::diff::Sameness;
use crate::resolve::layout::whole_pieces;
use crate::resolve::{set_key, set_route};
use crate::syntax::literal::{push_name, push_text, spelt};
use crate::syntax::pieces::has_comments;

/// A value, and what it is attached as.
type Attached<'a> = (Attachment, &'a dyn Reflect);

/// Where an entry of `set` leads within `value`, which it is about.
pub(super) fn route_of(entry: &Entry<'_>, value: &dyn Reflect) -> Option<Vec<usize>> {
    Some(set_route(entry.key, |_| Some(value))?.1)
}

impl RowEditor<'_, '_, '_> {
    pub(super) fn inherits(&self, name: &Name) -> bool {
        self.text.written.inherits() && self.scene.inherits(self.position, name)
    }

    /// Whether the prefab would give the component, if `remove` did not list it. A load drops an
    /// edge to a part that is removed.
    pub(super) fn would_come_back(&self, whole: &Name) -> bool {
        match whole.ty().filter(|ty| ty.relation().is_some()) {
            Some(ty) if self.inherits(whole) => {
                let targets = self.scene.inherited_targets(self.position, ty);
                targets.into_iter().any(|target| !self.fates.is_deleted(target))
            }
            _ => self.inherits(whole),
        }
    }

    /// Whether the keys or the edges of this component are the prefab's, which others can join.
    pub(super) fn follows_prefab(&self, whole: &Name) -> bool {
        self.inherits(whole) && !self.text.removals.has(whole) && !self.text.components.has(whole)
    }

    /// Adds a key or an edge to those of the prefab.
    pub(super) fn join(&mut self, name: &Name, value: &str) {
        if is_exclusive(name) {
            self.text.sets.drop_whole(name);
            self.text.removals.drop_whole(name);
        }
        if !self.fates.is_taken_over(name) {
            self.text.sets.drop_named(name);
            self.text.removals.drop_named(name);
        }
        self.text.sets.add(format!("{}: {value}", spelt(push_text, &name.to_string())));
    }

    /// Takes away a key or an edge. `listed` is what `remove` is to call it, if the prefab gives it.
    pub(super) fn leave(&mut self, name: &Name, listed: Option<&Name>) {
        self.text.sets.drop_named(name);
        if let Some(listed) = listed {
            self.text.removals.add(spelt(push_name, &listed.to_string()));
        }
    }

    /// Writes the replacement of `printer` into the `set` that covers it, or into a new one.
    pub(super) fn set_override(
        &mut self,
        name: &Name,
        component: &dyn Reflect,
        printer: Printer<'_>,
    ) -> Result<(), Refusal> {
        let (route, text) = printer.replaced.expect("it is for a `set`");
        let at = |depth: usize| {
            let value = path::follow(component, &route[..depth]).expect("it was resolved");
            (value, Printer { replaced: Some((&route[depth..], text)), ..printer })
        };
        for entry in self.text.sets.named(name) {
            if let Some(outer) = route_of(&entry, component)
                && route.starts_with(&outer)
            {
                let (value, printer) = at(outer.len());
                self.write(entry.value, value, printer);
                return Ok(());
            }
        }
        let is_fixed = |&depth: &usize| Group::of(at(depth).0).is_some_and(Group::is_fixed);
        let depth = (0..route.len()).take_while(is_fixed).count();
        let (value, printer) = at(depth);
        let mut names_all = true;
        walk::references(value, |target, _| {
            names_all &= id_of_target(printer.ids, target).is_some();
        });
        if depth < route.len() && !names_all {
            Err(
                "this is set whole, and refers to an entity that has no id; give one to each instance in the prefab",
            )?;
        }
        let route = &route[..depth];
        let is_inside = |inner: Vec<usize>| inner.starts_with(route);
        let sets = &mut self.text.sets;
        sets.drop_if(|entry| {
            entry.name == *name && route_of(entry, component).is_some_and(is_inside)
        });
        sets.add(format!("{}: {}", set_key(name, component, route), printer.spell(value)));
        Ok(())
    }

    pub(super) fn narrow(&mut self, name: &Name) -> Result<(), Refusal> {
        let written = self.text.components.named(name).first().map(|entry| entry.value);
        let (node, value) =
            written.zip(self.value(name)).ok_or_else(|| self.missing(&name.to_string()))?;
        if has_comments(node.source()) {
            Err(
                "the component has comments, which would be lost; move its fields into `set` by hand",
            )?;
        }
        self.text.components.drop_named(name);
        for (route, node) in whole_pieces(value, node) {
            self.text.sets.add(format!("{}: {}", set_key(name, value, &route), node.source()));
        }
        Ok(())
    }

    pub(super) fn revert(&mut self, name: &Name, route: &[usize]) {
        let value = self.value(name);
        let overlaps = |entry: &Entry<'_>| {
            let written = value.and_then(|value| route_of(entry, value)).unwrap_or_default();
            entry.name == *name && written.iter().zip(route).all(|(own, other)| own == other)
        };
        self.text.sets.drop_if(overlaps);
        self.text.components.drop_named(&name.whole());
        self.readmit(name);
    }

    pub(super) fn readmit(&mut self, name: &Name) {
        self.text.removals.drop_named(name);
        self.text.removals.drop_named(&name.whole());
        if is_exclusive(name) {
            self.text.sets.drop_if(|entry| entry.name != *name && entry.name.ty() == name.ty());
        }
    }

    /// Says in `set` and `remove` how `new` differs from `old`. Returns whether those can.
    pub(super) fn put_as_overrides(
        &mut self,
        old: Option<&Held<'_>>,
        new: &Held<'_>,
        goal: &Goal<'_>,
    ) -> bool {
        let Some(ty) = new.ty().filter(|_| self.follows_prefab(&new.whole())) else { return false };
        if ty.relation().is_some() && !self.can_say_edges(old, new, goal) {
            return false;
        }
        let mut staying = HashSet::new();
        for (key, value) in new.values() {
            let is = Attachment { ty, key };
            let before = |was| Some((was, goal.diff.old.value(self.position, was)?));
            match goal.diff.predecessor(is).and_then(before) {
                Some(before) => {
                    staying.insert(before.0);
                    self.put_value(before, (is, value), goal);
                }
                None => self.join(&goal.diff.new.name_of(is), &goal.printer.spell(value)),
            }
        }
        let all = old.into_iter().flat_map(Held::values).map(|(key, _)| Attachment { ty, key });
        let leaving = Vec::from_iter(all.filter(|was| !staying.contains(was)));
        if !leaving.is_empty() && !is_exclusive(&new.whole()) {
            self.leave_all(ty, leaving, goal);
        }
        true
    }

    /// `set` adds an edge after the others, and cannot move one.
    fn can_say_edges(&self, old: Option<&Held<'_>>, new: &Held<'_>, goal: &Goal<'_>) -> bool {
        let Some(HeldValue::Rows(column, _)) = old.map(|old| &old.value) else { return true };
        let old_row = |(key, _)| {
            let was = goal.diff.predecessor(Attachment { ty: column.ty(), key })?;
            goal.diff.old.row(column, self.position, was.key)
        };
        let rows = new.values().map(old_row);
        goal.respelling != Respelling::Whole && rows.is_sorted_by_key(|row| (row.is_none(), row))
    }

    fn put_value(&mut self, (was, old): Attached<'_>, (is, new): Attached<'_>, goal: &Goal<'_>) {
        let mut spoken_for = BTreeSet::new();
        for entry in self.text.sets.named(&goal.diff.old.name_of(was)) {
            if let Some(route) = route_of(&entry, new)
                && let Some((old, new)) = path::follow(old, &route).zip(path::follow(new, &route))
            {
                Amendment { goal, splices: &mut self.text.splices }.value(entry.value, old, new);
                spoken_for.insert(route);
            }
        }
        for route in goal.diff.differences([old, new], Sameness::Inherited, &spoken_for) {
            let piece = path::follow(new, &route).expect("the value has that route");
            let key = set_key(&goal.diff.new.name_of(is), new, &route);
            self.text.sets.add(format!("{key}: {}", goal.printer.spell(piece)));
        }
    }

    fn leave_all(&mut self, ty: &'static ComponentType, leaving: Vec<Attachment>, goal: &Goal<'_>) {
        let targets = HashSet::<_>::from_iter(self.scene.inherited_targets(self.position, ty));
        for was in leaving {
            let name = goal.diff.old.name_of(was);
            let is_inherited = match was.target() {
                Some(end) => targets.contains(&target(end)),
                None => self.inherits(&name),
            };
            let listed = goal.diff.successor(was).filter(|_| is_inherited);
            self.leave(&name, listed.map(|is| goal.diff.new.name_of(is)).as_ref());
        }
    }
}
