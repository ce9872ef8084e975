//! Making the text of an instance or a part say how it differs from its prefab now.
//!
//! The old scene has what `removed` and `remove` would take away, so whatever comes back can be
//! compared with its prefab.

use std::collections::{BTreeSet, HashMap, HashSet};

use vixen_ecs::__private::{Attachment, path};

use super::patch::{KeyEdit, Patch, at_end};
use crate::contents::{Contents, Held, Name, Sameness};
use crate::document::{WrittenEntity, group_of};
use crate::resolve::{set_key, set_route, set_target};
use crate::syntax::literal::{push_name, push_text, spelt};
use crate::syntax::{Node, pieces};

/// An entity that follows a prefab.
#[derive(Clone, Copy)]
pub(super) struct Heir<'a> {
    pub(super) old: usize,
    pub(super) new: usize,
    /// The prefab, and the entity's position there.
    pub(super) base: (&'a Contents, usize),
}

/// The routes that `set` already has into each value.
type Routes = HashMap<Attachment, BTreeSet<Vec<usize>>>;

impl Patch<'_, '_> {
    pub(super) fn instance(&mut self, written: &WrittenEntity<'_>, heir: Heir<'_>) {
        let mut edits = self.changed_keys(written, heir.old, heir.new);
        edits.retain(|(key, _)| matches!(*key, "id" | "parent"));
        edits.extend(self.overrides(written, heir));
        self.edit_keys(written, edits);
    }

    /// The part is now called `id`. If it has no `heir`, the row is to say so where it `removes`,
    /// and keeps its overrides in case that is undone. Returns whether the row has lost its last.
    pub(super) fn part(
        &mut self,
        written: &WrittenEntity<'_>,
        id: &str,
        heir: Option<Heir<'_>>,
        removes: bool,
    ) -> bool {
        let mut edits = Vec::new();
        if written.part.and_then(Node::text).as_deref() != Some(id) {
            edits.push(("part", Some(spelt(push_text, id))));
        }
        match (written.removed.and_then(Node::flag) == Some(true), heir) {
            (true, Some(_)) => edits.push(("removed", None)),
            (false, None) if removes => edits.push(("removed", Some("true".to_owned()))),
            _ => {}
        }
        edits.extend(heir.into_iter().flat_map(|heir| self.overrides(written, heir)));
        let has_lost_one = edits.iter().any(|(_, value)| value.is_none());
        self.edit_keys(written, edits) == 1 && has_lost_one && !has_comments(written.node)
    }

    fn overrides(
        &mut self,
        written: &WrittenEntity<'_>,
        heir @ Heir { old, new, .. }: Heir<'_>,
    ) -> Vec<KeyEdit> {
        let mut edits = self.flags(written, heir);
        let (gone_components, whole) = self.components(written, old, new);
        let (gone_sets, routes) = self.sets(written, heir);
        let (mut components, mut sets) = (Vec::new(), Vec::new());
        for held in self.diff.new.held(new).iter().filter(|held| !whole.contains(held.name)) {
            match self.diff.old.find(old, held.name) {
                Some(before) if held.ty().is_some() => {
                    self.new_sets(before, held, &routes, &mut sets)
                }
                _ if self.diff.keeps(old, new, held.name) => {}
                _ => components.push(held.entry(self.printer)),
            }
        }
        let (gone_names, names) = self.removals(written, heir, &whole);
        edits.extend(self.group(written, "components", &gone_components, components));
        edits.extend(self.group(written, "set", &gone_sets, sets));
        edits.extend(self.group(written, "remove", &gone_names, names));
        edits
    }

    fn flags(
        &mut self,
        written: &WrittenEntity<'_>,
        Heir { old, new, .. }: Heir<'_>,
    ) -> Vec<KeyEdit> {
        let (before, after, mut edits) =
            (self.diff.old.keys(old), self.diff.new.keys(new), Vec::new());
        if before.is_disabled != after.is_disabled {
            edits.push(("disabled", Some(after.is_disabled.to_string())));
        }
        let inherited = before
            .disabled_components
            .iter()
            .filter(|name| self.diff.new.find(new, name).is_some());
        if let Some(list) = written.disabled_components {
            self.disabled_components(written, list, old, new);
        } else if !inherited.eq(&after.disabled_components) {
            let names: Vec<_> =
                after.disabled_components.iter().map(|it| spelt(push_name, it)).collect();
            edits.push(("disabled_components", Some(group_of("disabled_components", &names))));
        }
        edits
    }

    /// Whether the entity has gained or lost the whole component that `name` is about. An override
    /// that had no effect must then go, since it would overlap the new one.
    fn is_upset(&self, name: &Name, Heir { old, new, .. }: Heir<'_>) -> bool {
        let whole = name.ty().map_or_else(|| name.clone(), Name::Component);
        self.diff.old.contents.has(old, &whole) != self.diff.new.contents.has(new, &whole)
    }

    /// Patches the entries of `set`. Returns whether each is to go, and where the others lead.
    fn sets(
        &mut self,
        written: &WrittenEntity<'_>,
        heir @ Heir { old, new, .. }: Heir<'_>,
    ) -> (Vec<bool>, Routes) {
        let (diff, mut is_gone, mut routes) = (self.diff, Vec::new(), Routes::new());
        for (key, node) in written.sets() {
            let Ok((attachment, _)) = set_target(key) else {
                is_gone.push(false);
                continue;
            };
            let (before, after) =
                (diff.old.value(old, attachment), diff.new.value(new, attachment));
            is_gone.push(
                before.is_some() != after.is_some()
                    || self.is_upset(&Name::of_value(attachment), heir),
            );
            if let Some((before, after)) = before.zip(after)
                && let Some((_, route)) = set_route(key, |_| Some(after))
                && let Some((before, after)) =
                    path::follow(before, &route).zip(path::follow(after, &route))
            {
                self.whole_value(node, before, after);
                routes.entry(attachment).or_default().insert(route);
            }
        }
        (is_gone, routes)
    }

    fn new_sets(
        &self,
        before: &Held<'_>,
        after: &Held<'_>,
        routes: &Routes,
        sets: &mut Vec<String>,
    ) {
        let (Some(ty), none) = (after.ty(), BTreeSet::new()) else { return };
        for (key, value) in after.values() {
            let attachment = Attachment { ty, key };
            let spoken_for = routes.get(&attachment).unwrap_or(&none);
            let differences =
                |old| self.diff.differences([old, value], Sameness::Inherited, spoken_for);
            for route in before.get(key).map_or_else(|| vec![Vec::new()], differences) {
                let piece = path::follow(value, &route).expect("the value has that route");
                sets.push(format!(
                    "{}: {}",
                    set_key(attachment, value, &route),
                    self.printer.spell(piece)
                ));
            }
        }
    }

    /// Whether each name in `remove` is to go, and the names to add.
    fn removals(
        &self,
        written: &WrittenEntity<'_>,
        heir: Heir<'_>,
        whole: &HashSet<String>,
    ) -> (Vec<bool>, Vec<String>) {
        let (Heir { old, new, base: (prefab, position) }, now) = (heir, self.diff.new.contents);
        let names: Vec<_> =
            written.remove.into_iter().flat_map(Node::children).map(Name::written).collect();
        let is_gone = |name: &Name| {
            now.has(new, name) || !prefab.has(position, name) && self.is_upset(name, heir)
        };
        let listed: HashSet<_> = names.iter().filter(|name| !is_gone(name)).collect();
        let mut lacking = Vec::new();
        for held in self.diff.old.held(old) {
            let name =
                held.ty().map_or_else(|| Name::Unknown(held.name.to_owned()), Name::Component);
            let key = |(key, _)| {
                Some(Name::Key(Attachment {
                    ty: held.ty().filter(|it| it.key_shape().is_some())?,
                    key,
                }))
            };
            let keys: Vec<_> = held.values().filter_map(key).collect();
            if !now.has(new, &name) && !keys.iter().any(|key| listed.contains(key)) {
                lacking.push(name);
            } else if !whole.contains(held.name) {
                lacking.extend(keys.into_iter().filter(|key| !now.has(new, key)));
            }
        }
        let added =
            lacking.iter().filter(|name| prefab.has(position, name) && !listed.contains(name));
        (
            names.iter().map(is_gone).collect(),
            added.map(|name| spelt(push_name, &name.to_string())).collect(),
        )
    }

    /// Changes the list or the map at `key`, which goes with its last item unless it has comments.
    fn group(
        &mut self,
        written: &WrittenEntity<'_>,
        key: &'static str,
        is_gone: &[bool],
        added: Vec<String>,
    ) -> Option<KeyEdit> {
        let Some(group) = written.node.entry(key).and_then(Node::implicit_some) else {
            return (!added.is_empty()).then(|| (key, Some(written.new_group(key, &added, None))));
        };
        if added.is_empty()
            && !is_gone.is_empty()
            && !is_gone.contains(&false)
            && !has_comments(group)
        {
            return Some((key, None));
        }
        self.splices.regroup(group, |index| is_gone[index], at_end(added));
        None
    }
}

fn has_comments(node: Node<'_>) -> bool {
    pieces::comments(node.source(), 0).next().is_some()
}
