//! What the edits of one `apply` make of each id, and how a row that names one follows.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::row::RowText;
use super::{Edit, View};
use crate::contents::Name;
use crate::document::{MOST_STEPS_TRIED, part_id};
use crate::resolve::Resolved;
use crate::syntax::Node;
use crate::syntax::literal::{push_text, spelt};

pub(super) struct Fates<'a> {
    scene: &'a Resolved,
    deleted: HashSet<usize>,
    renamed: HashMap<usize, Option<Arc<str>>>,
    /// The ids that new and renamed entities get.
    given: HashSet<Arc<str>>,
    /// Those among them that instances get.
    given_to_instances: HashSet<Arc<str>>,
    /// By old id. They are empty if no id comes or goes. An entity may have the id of a removed part.
    own: HashMap<&'a str, usize>,
    parts: HashMap<&'a str, usize>,
}

/// What comes before each `/` of an id, the longest first.
fn prefixes(id: &str) -> impl Iterator<Item = &str> {
    let ends = Vec::from_iter(id.match_indices('/').take(MOST_STEPS_TRIED).map(|(end, _)| end));
    ends.into_iter().rev().map(|end| &id[..end])
}

impl<'a> Fates<'a> {
    pub(super) fn new(View { scene, .. }: View<'a>, edits: &[Edit<'_>]) -> Self {
        let mut fates = Self {
            scene,
            deleted: HashSet::new(),
            renamed: HashMap::new(),
            given: HashSet::new(),
            given_to_instances: HashSet::new(),
            own: HashMap::new(),
            parts: HashMap::new(),
        };
        for edit in edits {
            match edit {
                Edit::Create(row) => fates.given.extend(row.id.clone()),
                Edit::Delete(entity) => _ = fates.deleted.insert(*entity),
                Edit::Rename { entity, id } => {
                    fates.renamed.insert(*entity, id.clone());
                    fates.given.extend(id.clone());
                    if fates.is_instance(*entity) {
                        fates.given_to_instances.extend(id.clone());
                    }
                }
                _ => {}
            }
        }
        if fates.concerned_ids().next().is_some() {
            fates.index_ids();
        }
        fates
    }

    /// Where an id is given twice, it leads where a load would take it.
    fn index_ids(&mut self) {
        let scene = self.scene;
        let reach = |part| scene.name_in_instance(part).map(|name| Reverse(name.len()));
        for (entity, id) in scene.contents.ids.iter().enumerate() {
            let Some(id) = id else { continue };
            if !scene.is_part(entity) {
                self.own.entry(id).or_insert(entity);
            } else if reach(*self.parts.entry(id).or_insert(entity)) < reach(entity) {
                self.parts.insert(id, entity);
            }
        }
    }

    fn is_instance(&self, entity: usize) -> bool {
        self.scene.base(entity).is_some() && !self.scene.is_part(entity)
    }

    /// The ids for which a row that mentions them may have to change.
    pub(super) fn concerned_ids(&self) -> impl Iterator<Item = &str> {
        let going = self.deleted.iter().chain(self.renamed.keys());
        let going = going.filter_map(|&entity| self.scene.contents.ids[entity].as_deref());
        going.chain(self.given.iter().map(|id| &**id).filter(|id| id.contains('/')))
    }

    pub(super) fn is_deleted(&self, entity: usize) -> bool {
        self.deleted.contains(&entity)
    }

    pub(super) fn new_id(&self, entity: usize) -> Option<Arc<str>> {
        if let Some(id) = self.renamed.get(&entity) {
            return id.clone();
        }
        match self.renamed.get(&self.scene.top_of(entity)) {
            Some(instance) => part_id(
                instance.as_deref(),
                self.scene.name_in_instance(entity).map(|name| &**name),
            ),
            None => self.scene.contents.ids[entity].clone(),
        }
    }

    /// The entity that a reference to `id` leads to.
    fn entity_with(&self, id: &str) -> Option<usize> {
        self.own.get(id).or(self.parts.get(id)).copied()
    }

    /// What a reference to `id` must say instead, if anything.
    pub(super) fn of_reference(&self, id: &str) -> Option<Arc<str>> {
        match self.entity_with(id) {
            Some(entity) if self.is_deleted(entity) => None,
            Some(entity) => self.new_id(entity).filter(|new| **new != *id),
            None => self.of_part(id),
        }
    }

    /// What a part will be called instead of `id`. It may be removed, or be none of its prefab's.
    fn of_part(&self, id: &str) -> Option<Arc<str>> {
        let by_its_instance = || {
            let instance = self.instance_in(id)?;
            let old = self.scene.contents.ids[instance].as_deref()?;
            Some([&*self.new_id(instance)?, &id[old.len()..]].concat().into())
        };
        let new = self.parts.get(id).map_or_else(by_its_instance, |&part| self.new_id(part));
        new.filter(|new| **new != *id)
    }

    /// The instance whose id a part's starts with.
    fn instance_in(&self, id: &str) -> Option<usize> {
        let mut entities = prefixes(id).filter_map(|prefix| self.own.get(prefix).copied());
        entities.find(|&entity| self.is_instance(entity))
    }

    /// Whether the name is that of an edge, whose id the old text used for another entity.
    pub(super) fn is_taken_over(&self, name: &Name) -> bool {
        matches!(name, Name::Edge(_, id) if self.of_reference(id).is_some())
    }

    /// What has happened to the entity that had `id`, in words.
    pub(super) fn described(&self, id: &str) -> Option<&'static str> {
        if self.entity_with(id).is_some_and(|entity| self.is_deleted(entity)) {
            return Some("was deleted");
        }
        self.of_reference(id).map(|_| "was renamed")
    }

    fn is_gone_part(&self, id: &str) -> bool {
        let is_gone = self.parts.get(id).is_none_or(|&part| self.is_deleted(part));
        is_gone && !self.own.contains_key(id) && self.instance_in(id).is_some()
    }

    /// Whether the row of a part that is gone would be taken for that of another instance's part.
    pub(super) fn is_displaced(&self, part: &str) -> bool {
        let Some(instance) = self.instance_in(part) else { return false };
        let own = self.new_id(instance).map_or(0, |id| id.len());
        let is_nearer =
            |prefix: &str| prefix.len() > own && self.given_to_instances.contains(prefix);
        let new = self.of_part(part).unwrap_or(part.into());
        self.parts.get(part).is_none_or(|&part| self.is_deleted(part))
            && prefixes(&new).any(is_nearer)
    }

    /// The new text of each id in a row that changes. `references` are its parent, and those in its values.
    pub(super) fn follow<'t>(
        &self,
        text: &mut RowText<'t>,
        mut references: Vec<Node<'t>>,
    ) -> Vec<(Node<'t>, String)> {
        // `remove` may list an edge to a removed part, until another entity gets that id.
        let is_misleading = |id: &Arc<str>| {
            self.is_gone_part(id) && self.given.contains(&self.of_part(id).unwrap_or(id.clone()))
        };
        text.removals
            .drop_if(|entry| matches!(&entry.name, Name::Edge(_, id) if is_misleading(id)));

        let mut renamed = Vec::new();
        let mut respell = |node, id: &str| renamed.push((node, spelt(push_text, id)));
        for entry in text.sets.kept().chain(text.removals.kept()) {
            let Name::Edge(ty, id) = &entry.name else { continue };
            let new = if self.is_gone_part(id) { self.of_part(id) } else { self.of_reference(id) };
            let path = entry.key.label().unwrap_or_default();
            if let Some((new, (_, fields))) = new.zip(Name::split(&path).ok()) {
                let fields = fields.strip_prefix(']').unwrap_or(fields);
                respell(entry.key, &format!("{}{fields}", Name::Edge(ty, new)));
            }
        }
        for entry in text.components.kept() {
            if entry.name.ty().is_some_and(|ty| ty.relation().is_some()) {
                references.extend(entry.value.labels());
            }
        }
        for node in references {
            if let Some(new) = node.text().and_then(|id| self.of_reference(&id)) {
                respell(node, &new);
            }
        }
        if let Some(node) = text.written.part
            && let Some(new) = node.text().and_then(|id| self.of_part(&id))
        {
            respell(node, &new);
        }
        renamed
    }
}
