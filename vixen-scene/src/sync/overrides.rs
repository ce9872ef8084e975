//! Making the text of an instance or a part say how it differs from its prefab now.
//!
//! The old scene has what `removed` and `remove` would take away, so whatever comes back can be
//! compared with its prefab.

use std::collections::{BTreeSet, HashMap, HashSet};

use vixen_ecs::__dynamic::{Attachment, BatchColumn, path};
use vixen_ecs::Reflect;

use super::edges::Types;
use super::patch::{Patch, at_end};
use crate::contents::{Held, Name, rows_of, target};
use crate::diff::Sameness;
use crate::document::{KeyEdit, WrittenEntity, group_of};
use crate::resolve::{Resolved, set_key, set_route, set_target};
use crate::syntax::Node;
use crate::syntax::literal::{push_name, push_text, spelt};
use crate::syntax::pieces::has_comments;

/// An entity that follows a prefab.
#[derive(Clone, Copy)]
pub(super) struct Heir<'a> {
    pub(super) old: usize,
    pub(super) new: usize,
    /// The old scene, with its prefabs.
    pub(super) scene: &'a Resolved,
}

/// The routes that `set` already has into each new value.
type Routes = HashMap<Attachment, BTreeSet<Vec<usize>>>;

impl<'a> Patch<'_, 'a> {
    pub(super) fn instance(&mut self, written: &WrittenEntity<'_>, heir: Heir<'_>) {
        let mut edits = self.changed_keys(written, heir.old, heir.new);
        edits.retain(|(key, _)| matches!(*key, "id" | "parent"));
        edits.extend(self.overrides(written, heir));
        self.splices.edit_keys(written, edits);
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
        self.splices.edit_keys(written, edits) == 1
            && has_lost_one
            && !has_comments(written.node.source())
    }

    fn overrides(
        &mut self,
        written: &WrittenEntity<'_>,
        heir @ Heir { old, new, .. }: Heir<'_>,
    ) -> Vec<KeyEdit> {
        let mut edits = self.flags(written, heir);
        let (gone_components, whole) = self.components(written, old, new);
        let rewritten = self.relations_to_rewrite(heir, &whole);
        let (gone_sets, routes) = self.sets(written, heir, &rewritten);
        let mut components = Vec::new();
        let mut sets = Vec::new();
        for held in self.diff.new.held(new).iter().filter(|held| !whole.contains(held.name)) {
            match held.ty() {
                Some(ty) if rewritten.contains(&ty) => components.push(held.entry(self.printer)),
                Some(_) if self.diff.old.find(old, held.name).is_some() => {
                    self.new_sets(old, held, &routes, &mut sets)
                }
                _ if self.diff.keeps(old, new, held.name) => {}
                _ => components.push(held.entry(self.printer)),
            }
        }
        let (gone_names, names) = self.removals(written, heir, &whole, &rewritten);
        edits.extend(self.group(written, "components", &gone_components, components));
        edits.extend(self.group(written, "set", &gone_sets, sets));
        edits.extend(self.group(written, "remove", &gone_names, names));
        edits
    }

    fn flags(
        &mut self,
        written: &WrittenEntity<'_>,
        Heir { old, new, scene }: Heir<'_>,
    ) -> Vec<KeyEdit> {
        let (prefab, position) = scene.base(old).expect("it follows one");
        let given = &prefab.contents.batch;
        let before = self.diff.old.keys(old);
        let after = self.diff.new.keys(new);
        let mut edits = Vec::new();
        if before.is_disabled != after.is_disabled {
            let overrides = after.is_disabled != given.entities[position].is_disabled;
            edits.push(("disabled", overrides.then(|| after.is_disabled.to_string())));
        }
        let inherited = before
            .disabled_components
            .iter()
            .filter(|name| self.diff.new.find(new, name).is_some());
        let prefab_disables = |column: &BatchColumn| {
            column.owners[rows_of(&column.owners, position as u32)]
                .iter()
                .any(|owner| owner.is_disabled)
        };
        if let Some(list) = written.disabled_components {
            let is_emptied = !before.disabled_components.is_empty()
                && after.disabled_components.is_empty()
                && list.children().count() == before.disabled_components.len();
            if is_emptied
                && !has_comments(list.source())
                && !given.columns.iter().any(prefab_disables)
            {
                edits.push(("disabled_components", None));
            } else {
                self.disabled_components(written, list, old, new);
            }
        } else if !inherited.eq(&after.disabled_components) {
            let names: Vec<_> =
                after.disabled_components.iter().map(|name| spelt(push_name, name)).collect();
            edits.push(("disabled_components", Some(group_of("disabled_components", &names))));
        }
        edits
    }

    /// Whether the entity has gained or lost the whole component that `name` is about. An override
    /// that had no effect must then go, since it would overlap the new one.
    fn is_upset(&self, name: &Name, Heir { old, new, .. }: Heir<'_>) -> bool {
        let whole = name.whole();
        self.diff.old.contents.has(old, &whole) != self.diff.new.contents.has(new, &whole)
    }

    /// The value that a name in the text stood for, and what stands for that now.
    fn values_named(
        &self,
        name: &Name,
        heir: Heir<'_>,
    ) -> [Option<(Attachment, &'a dyn Reflect)>; 2] {
        let before = self.diff.old.named(heir.old, name);
        let after = match before {
            Some((was, _)) => self
                .diff
                .successor(was)
                .and_then(|is| Some((is, self.diff.new.value(heir.new, is)?))),
            None => self.renamed(name).and_then(|name| self.diff.new.named(heir.new, &name)),
        };
        [before, after]
    }

    /// Patches the entries of `set`. Returns whether each is to go, and where the others lead.
    fn sets(
        &mut self,
        written: &WrittenEntity<'_>,
        heir: Heir<'_>,
        rewritten: &Types,
    ) -> (Vec<bool>, Routes) {
        let mut gone = Vec::new();
        let mut routes = Routes::new();
        for (key, node) in written.sets() {
            let Ok((name, fields)) = set_target(key) else {
                gone.push(false);
                continue;
            };
            let [before, after] = self.values_named(&name, heir);
            let is_gone = before.is_some() != after.is_some()
                || self.is_upset(&name, heir)
                || name.ty().is_some_and(|ty| rewritten.contains(&ty));
            gone.push(is_gone);
            if is_gone {
                continue;
            }
            self.follow_target(key, &name, &fields);
            if let Some(((_, before), (attachment, after))) = before.zip(after)
                && let Some((_, route)) = set_route(key, |_| Some(after))
                && let Some((before, after)) =
                    path::follow(before, &route).zip(path::follow(after, &route))
            {
                self.whole_value(node, before, after);
                routes.entry(attachment).or_default().insert(route);
            }
        }
        (gone, routes)
    }

    fn new_sets(&self, old: usize, after: &Held<'_>, routes: &Routes, sets: &mut Vec<String>) {
        let (Some(ty), none, diff) = (after.ty(), BTreeSet::new(), self.diff) else { return };
        for (key, value) in after.values() {
            let attachment = Attachment { ty, key };
            let spoken_for = routes.get(&attachment).unwrap_or(&none);
            let before = diff.predecessor(attachment).and_then(|was| diff.old.value(old, was));
            let differences = |old| diff.differences([old, value], Sameness::Inherited, spoken_for);
            for route in before.map_or_else(|| vec![Vec::new()], differences) {
                let piece = path::follow(value, &route).expect("the value has that route");
                let key = set_key(&diff.new.name_of(attachment), value, &route);
                sets.push(format!("{key}: {}", self.printer.spell(piece)));
            }
        }
    }

    fn is_removal_gone(&self, name: &Name, heir: Heir<'_>) -> bool {
        if let Name::Edge(..) = name {
            let [before, after] = self.values_named(name, heir);
            return after.is_some()
                || before.is_none() && self.is_upset(name, heir)
                || self.is_target_lost(name, heir);
        }
        self.diff.new.contents.has(heir.new, name)
            || !heir.scene.inherits(heir.old, name) && self.is_upset(name, heir)
    }

    /// Whether each name in `remove` is to go, and the names to add.
    fn removals(
        &mut self,
        written: &WrittenEntity<'_>,
        heir @ Heir { old, new, scene }: Heir<'_>,
        whole: &HashSet<String>,
        rewritten: &Types,
    ) -> (Vec<bool>, Vec<String>) {
        let diff = self.diff;
        let mut gone = Vec::new();
        let mut listed = HashSet::new();
        let is_rewritten = |name: &Name| name.ty().is_some_and(|ty| rewritten.contains(&ty));
        for node in written.remove.into_iter().flat_map(Node::children) {
            let name = Name::written(node);
            let is_gone =
                self.is_removal_gone(&name, heir) || is_rewritten(&name) && name != name.whole();
            gone.push(is_gone);
            if !is_gone {
                self.follow_target(node, &name, "");
                listed.insert(name);
            }
        }
        let has_listed_key: HashSet<_> =
            listed.iter().filter(|name| **name != name.whole()).map(Name::whole).collect();
        let mut lacking = Vec::new();
        for held in diff.old.held(old) {
            let name =
                held.ty().map_or_else(|| Name::Unknown(held.name.to_owned()), Name::Component);
            if !diff.new.contents.has(new, &name) && !has_listed_key.contains(&name) {
                let is_said = listed.contains(&name) || self.is_all_cut(held, heir);
                if !is_said && scene.inherits(old, &name) {
                    lacking.push(name);
                }
            } else if held.is_keyed() && !whole.contains(held.name) && !is_rewritten(&name) {
                lacking.extend(self.lacking_keys(held, heir, &listed));
            }
        }
        (gone, lacking.iter().map(|name| spelt(push_name, &name.to_string())).collect())
    }

    /// The keys or the edges that the prefab gives, and that are neither there nor `listed`.
    fn lacking_keys(&self, before: &Held<'_>, heir: Heir<'_>, listed: &HashSet<Name>) -> Vec<Name> {
        let (Some(ty), Heir { old, new, scene }, diff) = (before.ty(), heir, self.diff) else {
            return Vec::new();
        };
        let is_inherited_target = scene.inherited_targets(old, ty);
        let lacking = before.values().filter_map(|(key, _)| {
            let was = Attachment { ty, key };
            let is = diff.successor(was).filter(|&is| diff.new.value(new, is).is_none())?;
            let name = diff.old.name_of(was);
            let is_inherited = match was.target() {
                Some(end) => is_inherited_target(target(end)),
                None => scene.inherits(old, &name),
            };
            if is_inherited && !listed.contains(&name) { Some(diff.new.name_of(is)) } else { None }
        });
        lacking.collect()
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
            && !has_comments(group.source())
        {
            return Some((key, None));
        }
        self.splices.regroup(group, |index| is_gone[index], at_end(added));
        None
    }
}
