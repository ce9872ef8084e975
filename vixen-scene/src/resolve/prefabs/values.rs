//! The components of a file with instances: the prefabs', with the file's written onto them.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Display};
use std::sync::Arc;

use vixen_ecs::__dynamic::{Attachment, BatchColumn, ComponentType, Key, Owner, path, walk};
use vixen_ecs::registry;

use super::Removals;
use super::members::Members;
use crate::contents::{
    Contents, Ids, Name, Unknown, file_name, reflected, remap_column, row_of, rows_of, target,
};
use crate::diagnostic::{Report, Span, shortened};
use crate::resolve::entity::{DISABLED, why};
use crate::resolve::overrides::{Override, Set};
use crate::resolve::references::{is_cut, no_bearer};
use crate::resolve::{Decoded, Item, Resolved};

/// A column whose first rows are inherited, and sorted as a scene's are.
struct MergedColumn {
    column: BatchColumn,
    /// For each inherited row, whether it is removed.
    is_removed: Vec<bool>,
    /// The inherited rows of a relation, once one has been looked for.
    edges: Option<HashMap<(u32, Key), usize>>,
}

impl MergedColumn {
    fn inherited(&self) -> &[Owner] {
        &self.column.owners[..self.is_removed.len()]
    }

    fn inherited_row(&mut self, entity: u32, key: Key) -> Option<usize> {
        let owners = &self.column.owners[..self.is_removed.len()];
        if self.column.ty().relation().is_none() {
            return row_of(owners, entity, key);
        }
        let index = || owners.iter().map(|owner| (owner.entity, owner.key)).zip(0..).collect();
        self.edges.get_or_insert_with(index).get(&(entity, key)).copied()
    }

    fn push(&mut self, source: &BatchColumn, row: usize, entity: u32) {
        self.column.values.push_clone(source.values.get(row));
        self.column.owners.push(Owner { entity, ..source.owners[row] });
    }

    /// Writes what is at `route` in a row of `source` onto the same place in the row `onto`.
    fn overwrite(&mut self, onto: usize, source: &BatchColumn, row: usize, route: &[usize]) {
        let place = self
            .column
            .values
            .get_mut(onto)
            .reflect_mut()
            .and_then(|value| path::follow_mut(value, route));
        let (value, place) = path::follow(reflected(source, row), route)
            .zip(place)
            .expect("every value has that route");
        walk::copy(value, place);
    }

    fn finish(self) -> BatchColumn {
        if !self.is_removed.contains(&true) {
            return self.column;
        }
        let rows = 0..self.column.owners.len();
        self.column.select(rows.filter(|&row| self.is_removed.get(row) != Some(&true)))
    }
}

struct Merger<'a> {
    decoded: &'a Decoded,
    members: &'a Members,
    ids: &'a Ids,
    report: &'a mut Report,
    columns: BTreeMap<&'static ComponentType, MergedColumn>,
    unknowns: BTreeMap<u32, Arc<[Unknown]>>,
}

/// Gives `contents` their components. References that the file wrote are still offsets.
pub(super) fn merge(
    decoded: &Decoded,
    members: &Members,
    mut contents: Contents,
    prefabs: &[Arc<Resolved>],
    removals: Removals,
    report: &mut Report,
) -> Contents {
    let columns = BTreeMap::new();
    let unknowns = BTreeMap::new();
    let mut merger = Merger { decoded, members, ids: &contents.ids, report, columns, unknowns };
    merger.inherit(prefabs);
    merger.add_own();
    for (row, entity) in
        decoded.overrides.iter().filter_map(|row| Some((row, members.subject(row.item)?)))
    {
        merger.report.entity = contents.ids[entity as usize].clone();
        let described = &mut contents.batch.entities[entity as usize];
        described.is_disabled = row.disabled.unwrap_or(described.is_disabled);
        row.whole.iter().for_each(|ty| merger.replace(ty, row.item, entity));
        for sets in row.sets.chunk_by(|a, b| a.attachment == b.attachment) {
            merger.set(sets, row.item, entity);
        }
        merger.override_unknowns_and_remove(row, entity, removals);
    }
    contents.batch.columns = merger.columns.into_values().map(MergedColumn::finish).collect();
    contents.unknowns = merger.unknowns.into_iter().filter(|(_, kept)| !kept.is_empty()).collect();
    let mut contents = contents.settle();
    for (row, entity) in
        decoded.overrides.iter().filter_map(|row| Some((row, members.subject(row.item)?)))
    {
        let Some(names) = &row.disabled_components else { continue };
        for (name, at) in switch_off(&mut contents, entity, names) {
            report.entity = contents.ids[entity as usize].clone();
            decoded.options.gone(report, at.clone(), DISABLED, absent(name, "remove it here"));
        }
    }
    contents
}

impl Merger<'_> {
    fn column(&mut self, ty: &'static ComponentType) -> &mut MergedColumn {
        self.columns.entry(ty).or_insert_with(|| MergedColumn {
            column: BatchColumn::new(ty),
            is_removed: Vec::new(),
            edges: None,
        })
    }

    fn inherit(&mut self, prefabs: &[Arc<Resolved>]) {
        let members = self.members;
        for &Override { item, prefab, .. } in &self.decoded.overrides {
            let Some(prefab) = prefab.map(|mention| &prefabs[mention].contents) else { continue };
            for source in &prefab.batch.columns {
                let merged = self.column(source.ty());
                for (row, owner) in source.owners.iter().enumerate() {
                    if let Some(entity) = members.within(item, owner.entity as usize) {
                        merged.push(source, row, entity);
                    }
                }
            }
            let kept = prefab.unknowns.iter();
            self.unknowns.extend(kept.filter_map(|(holder, kept)| {
                Some((members.within(item, *holder as usize)?, kept.clone()))
            }));
        }
        let inherited =
            |holder: usize, held| members.inherited(members.provenances[holder].item, target(held));
        for MergedColumn { column, is_removed, .. } in self.columns.values_mut() {
            *is_removed = vec![false; column.owners.len()];
            column.retarget(inherited);
            remap_column(column, &[], |held, _, holder, _| inherited(holder, held));
        }
    }

    /// Adds the components of the entities that inherit nothing.
    fn add_own(&mut self) {
        let Self { decoded: Decoded { written, .. }, members, .. } = *self;
        let own = |item: u32| {
            members.subject(item).filter(|_| matches!(members.items[item as usize], Item::Entity))
        };
        for source in &written.batch.columns {
            let merged = self.column(source.ty());
            for (row, owner) in source.owners.iter().enumerate() {
                if let Some(entity) = own(owner.entity) {
                    merged.push(source, row, entity);
                }
            }
        }
        self.unknowns.extend(
            written.unknowns.iter().filter_map(|(item, kept)| Some((own(*item)?, kept.clone()))),
        );
    }

    /// Applies an entry of `components`. The component keeps the flag that it has in the prefab.
    fn replace(&mut self, ty: &'static ComponentType, item: u32, entity: u32) {
        let source = self.decoded.written.column(ty);
        let merged = self.column(ty);
        let inherited = rows_of(merged.inherited(), entity);
        merged.is_removed[inherited].fill(true);
        let Some(source) = source else { return };
        for row in rows_of(&source.owners, item) {
            // An edge's target is not resolved yet, so it matches none, and takes its written place.
            match merged.inherited_row(entity, source.owners[row].key) {
                Some(onto) => {
                    merged.is_removed[onto] = false;
                    merged.overwrite(onto, source, row, &[]);
                }
                None => merged.push(source, row, entity),
            }
        }
    }

    /// The key that a path's value has here, unless it names a target that does not exist.
    fn key_of(&mut self, set: &Set) -> Option<Key> {
        let Name::Edge(_, id) = &set.name else { return Some(set.attachment.key) };
        let target = self.members.target(&self.decoded.ids, id).filter(|&target| !is_cut(target));
        if target.is_none() {
            self.no_target(id, &set.at, "set");
        }
        Some(target?.to_bits())
    }

    /// Reports an edge in `set` or in `remove` whose target does not exist.
    fn no_target(&mut self, id: &str, at: &Span, key: &str) {
        let Decoded { ids: own, options, .. } = self.decoded;
        // Advice for each of a million warnings would take quadratic time.
        let ids = if options.keep_unknown { &[] } else { self.ids };
        let fix = format!("take it out of `{key}`");
        let why = no_bearer(id, self.members.find(own, id), ids, &fix);
        options.gone(self.report, at.clone(), key, why);
    }

    /// Applies paths into one value. A whole one may add a key to an isotope that is there, or an
    /// edge to a relation.
    fn set(&mut self, sets: &[Set], item: u32, entity: u32) {
        let decoded = self.decoded;
        let Set { name, attachment: written @ Attachment { ty, .. }, .. } = &sets[0];
        let Some(key) = self.key_of(&sets[0]) else { return };
        let source = decoded.written.column(ty).expect("a set has a row");
        // Written targets are counted as they come, so these rows are sorted by key.
        let row = row_of(&source.owners, item, written.key).expect("a set has a row");
        let merged = self.column(ty);
        let siblings = rows_of(merged.inherited(), entity);
        match merged.inherited_row(entity, key) {
            Some(onto) => {
                sets.iter().for_each(|set| merged.overwrite(onto, source, row, &set.route))
            }
            None if sets[0].route.is_empty() && !siblings.is_empty() => {
                if ty.relation().is_some_and(|rules| rules.is_exclusive) {
                    merged.is_removed[siblings].fill(true);
                }
                merged.column.values.push_clone(source.values.get(row));
                merged.column.owners.push(Owner { entity, key, is_disabled: false });
            }
            None => {
                // `components` would replace the keys or the edges that it does inherit.
                let fix = if siblings.is_empty() {
                    "to add it, write it whole in `components`"
                } else {
                    "to add it, set it whole, with nothing after the brackets"
                };
                for set in sets {
                    let message = absent(name, fix);
                    decoded.options.gone(self.report, set.at.clone(), "set", message);
                }
            }
        }
    }

    fn override_unknowns_and_remove(&mut self, row: &Override, entity: u32, removals: Removals) {
        let added = self.decoded.written.unknowns_of(row.item as usize);
        if added.is_none() && row.remove.is_empty() {
            return;
        }
        let inherited = self.unknowns.remove(&entity).unwrap_or_default();
        let mut unknowns: BTreeMap<_, _> =
            inherited.iter().map(|unknown| (&*unknown.name, unknown.clone())).collect();
        for new in added.into_iter().flat_map(|added| added.iter()) {
            unknowns.entry(&new.name).or_insert_with(|| new.clone()).text.clone_from(&new.text);
        }
        for (name, at) in row.remove.iter().filter(|_| removals == Removals::Applied) {
            let was_there = match name {
                Name::Unknown(name) => unknowns.remove(&**name).is_some(),
                Name::Component(ty) => self.remove_component(ty, entity, at),
                Name::Key(Attachment { ty, key }) => self.remove_key(ty, entity, *key),
                Name::Edge(ty, id) => {
                    let Some(target) = self.members.target(&self.decoded.ids, id) else {
                        self.no_target(id, at, "remove");
                        continue;
                    };
                    self.remove_key(ty, entity, target.to_bits())
                }
            };
            if !was_there {
                self.decoded.options.gone(
                    self.report,
                    at.clone(),
                    "remove",
                    absent(name, "take it out of `remove`"),
                );
            }
        }
        self.unknowns.insert(entity, unknowns.into_values().collect());
    }

    /// Returns whether it was there.
    fn remove_key(&mut self, ty: &'static ComponentType, entity: u32, key: Key) -> bool {
        let merged = self.column(ty);
        merged.inherited_row(entity, key).map(|row| merged.is_removed[row] = true).is_some()
    }

    /// Returns whether it was there.
    fn remove_component(&mut self, ty: &'static ComponentType, entity: u32, at: &Span) -> bool {
        let mut tags = self.columns.iter().filter(|(tag, _)| tag.kind().is_some());
        let kind = tags.find(|(_, tags)| row_of(tags.inherited(), entity, 0).is_some());
        if let Some(kind) = kind.and_then(|(tag, _)| registry().of(tag))
            && kind.required().any(|required| required == ty)
        {
            let kind = kind.name();
            let name = file_name(ty).unwrap_or_default();
            let message = format_args!(
                "the entity is a `{kind}`, which requires `{name}`; take it out of `remove`"
            );
            self.report.error(at.clone(), "remove", message);
        }
        let merged = self.column(ty);
        let rows = rows_of(merged.inherited(), entity);
        merged.is_removed[rows.clone()].fill(true);
        !rows.is_empty()
    }
}

/// Switches off the components in `names`, and the entity's others on. Returns those that it lacks.
fn switch_off<'a>(
    contents: &mut Contents,
    entity: u32,
    names: &'a [(Name, Span)],
) -> Vec<&'a (Name, Span)> {
    let mut wanted: HashMap<_, _> = names.iter().map(|listed| (&listed.0, listed)).collect();
    for column in &mut contents.batch.columns {
        if !column.ty().is_keyed()
            && let Some(row) = row_of(&column.owners, entity, 0)
        {
            column.owners[row].is_disabled = wanted.remove(&Name::Component(column.ty())).is_some();
        }
    }
    if let Ok(index) = contents.unknowns.binary_search_by_key(&entity, |&(holder, _)| holder) {
        for unknown in Arc::make_mut(&mut contents.unknowns[index].1) {
            unknown.is_disabled = wanted.remove(&Name::Unknown(unknown.name.clone())).is_some();
        }
    }
    wanted.into_values().collect()
}

/// The message for an override of what the entity does not have.
fn absent(name: &Name, fix: &str) -> impl Display {
    fmt::from_fn(move |f| match name {
        Name::Component(_) | Name::Key(_) | Name::Edge(..) => {
            write!(f, "the entity has no `{name}` from its prefab; {fix}")
        }
        Name::Unknown(name) => why(|| Name::of_one_value(&shortened(name))).fmt(f),
    })
}
