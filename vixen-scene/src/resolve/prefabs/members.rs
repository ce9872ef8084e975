//! Which entities a file with instances has: their order, their ids and their parents.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::mem;
use std::sync::Arc;

use vixen_ecs::__dynamic::{BatchEntity, nearest};
use vixen_ecs::Entity;

use super::Removals;
use crate::contents::{Contents, reference};
use crate::diagnostic::{Report, Span, shortened};
use crate::document::MOST_STEPS_TRIED;
use crate::resolve::overrides::{Override, UNDER_A_REMOVED_PART};
use crate::resolve::references::{Bearers, Found, cut, is_cut};
use crate::resolve::{Decoded, Item, Provenance, Resolved};
use crate::syntax::Tree;

/// A *member* is a position among all the entities, before any is removed.
#[derive(Default)]
pub(super) struct Members {
    pub(super) items: Vec<Item>,
    /// By entity.
    pub(super) provenances: Vec<Provenance>,
    /// By item: the first member that it gives, and the one that its keys are about.
    firsts: Vec<u32>,
    subjects: Vec<Option<u32>>,
    /// By member.
    entities: Vec<Option<u32>>,
    /// Of two that have one id, this has the part of the instance whose id is longer.
    parts: HashMap<Arc<str>, u32>,
    /// The others, which must be removed.
    hidden_parts: Vec<u32>,
}

impl Members {
    /// The contents have no components yet, and only parts have their parents.
    pub(super) fn lay_out(
        decoded: &Decoded,
        tree: &Tree<'_>,
        prefabs: &[Arc<Resolved>],
        removals: Removals,
        report: &mut Report,
    ) -> (Self, Contents) {
        let mut members = Self::default();
        let mut contents = Contents::default();
        let mut overrides = decoded.overrides.iter().peekable();
        for (id, item) in decoded.written.ids.iter().zip(0..) {
            let first = contents.len() as u32;
            report.entity = id.clone();
            let (kind, subject) = match overrides.next_if(|next| next.item == item) {
                None => {
                    let described = decoded.written.batch.entities[item as usize];
                    contents.batch.entities.push(BatchEntity { parent: None, ..described });
                    contents.ids.push(id.clone());
                    members.provenances.push(Provenance { item, part: None });
                    (Item::Entity, Some(first))
                }
                Some(instance @ &Override { prefab: Some(prefab), likeness, .. }) => {
                    let top = members.add_instance(instance, id, &prefabs[prefab], &mut contents);
                    (Item::Instance { prefab, likeness }, Some(top))
                }
                Some(_) => (Item::Stray(None), None),
            };
            members.items.push(kind);
            members.firsts.push(first);
            members.subjects.push(subject);
        }
        members.index_parts(&contents, &decoded.written);
        let mut is_removed = members.find_parts(decoded, &contents, report);
        members.spread_removals(&mut is_removed, decoded, &contents, report);
        members.check_hidden_parts(&is_removed, decoded, &contents, report);
        if removals == Removals::Ignored {
            is_removed.fill(false);
        }
        members.remove(is_removed, &mut contents);
        members.check_ids(&decoded.ids, tree, report);
        (members, contents)
    }

    /// Returns its top.
    fn add_instance(
        &mut self,
        instance: &Override,
        id: &Option<Arc<str>>,
        prefab: &Resolved,
        contents: &mut Contents,
    ) -> u32 {
        let first = contents.len() as u32;
        let parts = prefab.part_names().expect("it was checked");
        let mut spelt = String::new();
        for (position, (described, name)) in
            prefab.contents.batch.entities.iter().zip(&parts.names).enumerate()
        {
            let is_top = position == parts.top;
            let part_id = id.as_ref().zip(name.as_ref()).map(|(id, name)| {
                spelt.clear();
                spelt.extend([id, "/", name]);
                Arc::<str>::from(&*spelt)
            });
            contents.ids.push(if is_top { id.clone() } else { part_id });
            contents.batch.entities.push(BatchEntity {
                parent: described.parent.map(|parent| first + parent),
                ..*described
            });
            let part = prefab.part_at(position);
            self.provenances.push(Provenance { item: instance.item, part });
        }
        first + parts.top as u32
    }

    fn index_parts(&mut self, contents: &Contents, written: &Contents) {
        let reach = |member: u32| {
            let instance = self.provenances[member as usize].item as usize;
            written.ids[instance].as_ref().map_or(0, |id| id.len())
        };
        for ((id, provenance), member) in contents.ids.iter().zip(&self.provenances).zip(0..) {
            let Some(id) = id.as_ref().filter(|_| provenance.part.is_some()) else { continue };
            let shown = self.parts.entry(id.clone()).or_insert(member);
            if reach(*shown) < reach(member) {
                self.hidden_parts.push(mem::replace(shown, member));
            } else if *shown != member {
                self.hidden_parts.push(member);
            }
        }
    }

    /// An instance may take the id of a removed part, and its parts those of what lay under that.
    fn check_hidden_parts(
        &self,
        is_removed: &[bool],
        decoded: &Decoded,
        contents: &Contents,
        report: &mut Report,
    ) {
        for &hidden in self.hidden_parts.iter().filter(|&&member| !is_removed[member as usize]) {
            let Some(id) = &contents.ids[hidden as usize] else { continue };
            let later = self.parts[id].max(hidden) as usize;
            report.entity = decoded.written.ids[self.provenances[later].item as usize].clone();
            let id = shortened(id);
            let fix = "rename one in the prefab, or one of their instances";
            let message = format_args!("the id {id:?} is given twice, to two parts; {fix}");
            report.error(self.place_of_instance(decoded, later), "id", message);
        }
    }

    /// Marks the descendants of the members that are removed. An override of one would vanish.
    fn spread_removals(
        &self,
        is_removed: &mut [bool],
        decoded: &Decoded,
        contents: &Contents,
        report: &mut Report,
    ) {
        if !is_removed.contains(&true) {
            return;
        }
        for member in contents.top_down() {
            is_removed[member] |= contents.parent(member).is_some_and(|parent| is_removed[parent]);
        }
        for row in decoded.overrides.iter().filter(|row| !row.is_removed && row.overrides_any) {
            if self.subjects[row.item as usize].is_some_and(|member| is_removed[member as usize]) {
                report.entity = decoded.written.ids[row.item as usize].clone();
                let message = UNDER_A_REMOVED_PART;
                // Earlier versions of Vixen saved such rows, and what they saved must open.
                if decoded.may_be_old {
                    report.warn(row.at.clone(), "part", message);
                } else {
                    decoded.options.gone(report, row.at.clone(), "part", message);
                }
            }
        }
    }

    /// Finds what each `part` is about. Returns, by member, whether it says `removed: true`.
    fn find_parts(
        &mut self,
        decoded: &Decoded,
        contents: &Contents,
        report: &mut Report,
    ) -> Vec<bool> {
        let mut is_removed = vec![false; contents.len()];
        let mut is_described = vec![false; contents.len()];
        for part in decoded.overrides.iter().filter(|row| row.prefab.is_none()) {
            let item = part.item as usize;
            let at = part.at.clone();
            let Some(id) = &decoded.written.ids[item] else { continue };
            report.entity = Some(id.clone());
            let quoted = shortened(id);
            match self.parts.get(id) {
                Some(&member) if mem::replace(&mut is_described[member as usize], true) => {
                    report.error(
                        at,
                        "part",
                        format_args!("the part {quoted:?} is given twice; merge the two"),
                    );
                }
                Some(&member) => {
                    self.items[item] = Item::Part(self.provenances[member as usize]);
                    (self.subjects[item], is_removed[member as usize]) =
                        (Some(member), part.is_removed);
                }
                None if decoded.ids.contains_key(id) => {
                    report.error(at, "part", format_args!("{quoted:?} is no part, but an entity of this file; write the keys there"));
                }
                None => {
                    let instance = self.instance_named_in(id, &decoded.ids);
                    self.items[item] = Item::Stray(instance);
                    // Advice for each of a million warnings would take quadratic time.
                    let has_advice = !decoded.options.keep_unknown;
                    let message = self.no_such_part(id, instance, contents, has_advice);
                    decoded.options.gone(report, at, "part", message);
                }
            }
        }
        is_removed
    }

    /// The item of the instance whose id a part's starts with.
    fn instance_named_in(&self, id: &str, own: &Bearers) -> Option<u32> {
        let prefixes = id.match_indices('/').take(MOST_STEPS_TRIED).map(|(end, _)| &id[..end]);
        let items = prefixes.filter_map(|prefix| Some(own.get(prefix)?.item));
        items.filter(|&item| matches!(self.items[item as usize], Item::Instance { .. })).last()
    }

    fn no_such_part(
        &self,
        id: &str,
        instance: Option<u32>,
        contents: &Contents,
        has_advice: bool,
    ) -> impl Display {
        fmt::from_fn(move |f| {
            write!(f, "there is no part {:?}; ", shortened(id))?;
            let is_candidate = |provenance: &Provenance| {
                provenance.part.is_some() && instance.is_none_or(|item| provenance.item == item)
            };
            let parts = contents
                .ids
                .iter()
                .zip(&self.provenances)
                .filter(|(_, provenance)| is_candidate(provenance));
            let ids = parts.filter_map(|(id, _)| id.as_deref());
            let advice = if has_advice { nearest(id, ids) } else { None };
            match advice {
                Some(nearest) => write!(f, "did you mean {nearest:?}?"),
                None if instance.is_some() => {
                    f.write_str("the prefab has none of that id, or removes it")
                }
                None => f.write_str(
                    "give the instance an id, and write that, `/`, and the part's id in the prefab",
                ),
            }
        })
    }

    /// Takes out the members that are removed.
    fn remove(&mut self, is_removed: Vec<bool>, contents: &mut Contents) {
        if !is_removed.contains(&true) {
            self.entities = (0..contents.len() as u32).map(Some).collect();
            return;
        }
        let mut positions = 0..;
        self.entities = is_removed
            .iter()
            .map(|&is_gone| if is_gone { None } else { positions.next() })
            .collect();
        retain(&mut contents.ids, &is_removed);
        retain(&mut contents.batch.entities, &is_removed);
        retain(&mut self.provenances, &is_removed);
        for entity in &mut contents.batch.entities {
            entity.parent = entity.parent.and_then(|parent| self.entities[parent as usize]);
        }
    }

    /// An entity of the file may have the id of a part only if that is removed.
    fn check_ids(&self, own: &Bearers, tree: &Tree<'_>, report: &mut Report) {
        for (id, bearer) in own.iter().filter(|(id, _)| id.contains('/')) {
            if self.parts.get(id).is_some_and(|&member| self.entities[member as usize].is_some()) {
                report.entity = Some(id.clone());
                let message = format_args!(
                    "the id {:?} is given twice, here and to a part; rename this one, or write `part:` to change the part",
                    shortened(id)
                );
                report.error(tree.leaf(bearer.at as usize), "id", message);
            }
        }
    }

    /// The entity that an item's keys are about, unless it is removed.
    pub(super) fn subject(&self, item: u32) -> Option<u32> {
        self.entities[self.subjects[item as usize]? as usize]
    }

    /// The entity that stands at `position` in the prefab of an instance, unless it is removed.
    pub(super) fn within(&self, instance: u32, position: usize) -> Option<u32> {
        self.entities[self.firsts[instance as usize] as usize + position]
    }

    /// What a reference to `position` in the prefab of an instance becomes.
    pub(super) fn inherited(&self, instance: u32, position: usize) -> Entity {
        self.reference_to(self.firsts[instance as usize] + position as u32)
    }

    fn reference_to(&self, member: u32) -> Entity {
        self.entities[member as usize].map_or(cut(member), reference)
    }

    /// The target that an id stands for in an override. It may be a part that is removed.
    pub(super) fn target(&self, own: &Bearers, id: &str) -> Option<Entity> {
        let member = own
            .get(id)
            .map_or(self.parts.get(id).copied(), |bearer| self.subjects[bearer.item as usize]);
        Some(self.reference_to(member?))
    }

    /// The ids of the parts that are removed, by what a reference to each has become.
    pub(super) fn removed_parts(&self) -> HashMap<Entity, &Arc<str>> {
        let parts = self.parts.iter().map(|(id, &member)| (self.reference_to(member), id));
        parts.filter(|&(reference, _)| is_cut(reference)).collect()
    }

    pub(super) fn find(&self, own: &Bearers, id: &str) -> Found {
        let entity = match (own.get(id), self.parts.get(id)) {
            (Some(bearer), _) => self.subject(bearer.item),
            (None, Some(&member)) => self.entities[member as usize],
            (None, None) => return Found::Nothing,
        };
        entity.map_or(Found::RemovedPart, Found::Entity)
    }

    /// By entity, the offset of the parent that the text gives it.
    pub(super) fn parents(&self, written: &Contents) -> Vec<Option<u32>> {
        let parent = |&Provenance { item, part }| match part {
            Some(_) => None,
            None => written.batch.entities[item as usize].parent,
        };
        self.provenances.iter().map(parent).collect()
    }

    pub(super) fn place_of_instance(&self, decoded: &Decoded, entity: usize) -> Span {
        let item = self.provenances[entity].item;
        decoded.overrides[decoded.overrides.partition_point(|row| row.item < item)].at.clone()
    }
}

fn retain<T>(items: &mut Vec<T>, is_removed: &[bool]) {
    let mut is_removed = is_removed.iter();
    items.retain(|_| is_removed.next() == Some(&false));
}
