//! Migrating an instance or a part as the entity that it expands to.

use std::collections::HashSet;

use super::ahead::Ahead;
use super::old_entity::Journal;
use super::overrides::{Meanings, OldOverrides};
use super::path::is_same_component;
use super::prefabs::{Inherited, Instances, OldPrefabs, text_of};
use super::{OldEntity, revision, run};
use crate::diagnostic::{Diagnostic, Failure, shortened};
use crate::document::WrittenEntity;
use crate::syntax::pieces;

/// A row's overrides on what it inherits, at the revision of that.
pub(super) struct Expansion {
    pub(super) entity: OldEntity,
    overrides: OldOverrides,
    /// The components of the overrides that have had to catch up.
    caught_up: Vec<String>,
    /// The overrides that have no place in the prefab's text, by their components.
    misfits: Vec<(String, Failure)>,
}

impl Expansion {
    pub(super) fn of(
        row: &WrittenEntity<'_>,
        own_revision: u32,
        inherited: &Inherited,
    ) -> Result<Self, Failure> {
        let id = text_of(row.part.or(row.id));
        let mut entity = OldEntity::of_text(&inherited.flat.text, id.as_deref());
        let mut overrides = OldOverrides::of(row, &entity);
        let prefab = Ahead {
            entity: &entity,
            revision: inherited.flat.revision,
            id: inherited.flat.id.as_deref(),
        };
        let caught_up = overrides.catch_up(own_revision, &prefab, id.as_deref())?;
        let mut misfits = Vec::new();
        for (entry, why) in overrides.put_onto(&mut entity, &inherited.meanings) {
            let component = &entry.path[0].name;
            let error = Diagnostic::error(format_args!(
                "this override cannot be migrated, since its prefab's text has no place for it: {why}; write the whole component in `components`"
            ));
            misfits.push((component.clone(), (entry.at.clone(), error.within(None, component))));
        }
        Ok(Self { entity, overrides, caught_up, misfits })
    }
}

/// The text of each component, by its name.
pub(crate) struct Components(Vec<(String, String)>);

impl Components {
    fn of(entity: &OldEntity) -> Self {
        Self(entity.components())
    }

    /// What the migrations make of `entity`, unless one fails.
    fn migrated(mut entity: OldEntity, from: u32) -> Self {
        match run(from..revision(), &mut entity) {
            Ok(()) => Self::of(&entity),
            Err(_) => Self(Vec::new()),
        }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(own, _)| is_same_component(own, name)).map(|(_, text)| &**text)
    }

    fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a String> {
        let names = self.0.iter().chain(&other.0).map(|(name, _)| name);
        names.filter(|name| self.get(name) != other.get(name))
    }
}

/// An instance or a part at the program's revision.
pub(crate) struct MigratedInstance {
    /// The components whose overrides must be written anew.
    pub(crate) changed: Vec<String>,
    /// What it is to have, and what its prefab gives it.
    pub(crate) wanted: Components,
    pub(crate) given: Components,
    /// These three show where its overrides have moved, also one that equals the prefab's value:
    /// what it would have if the numbers in its paths were others, what the rest of its overrides
    /// alone have become, and what those would have with no values in them.
    pub(crate) shaken: Components,
    pub(crate) spoken: Components,
    pub(crate) unspoken: Components,
    /// The list that its row is to have, if that changes.
    pub(crate) disabled: Option<Vec<String>>,
    meanings: Meanings,
    own_texts: HashSet<String>,
}

impl MigratedInstance {
    /// The id that a reference has in the row's file, given its text in what is wanted. `None` if
    /// it has none, or if both the row and its prefab have that text.
    pub(crate) fn id_for<'a>(&'a self, text: &'a str) -> Option<&'a str> {
        let Some(id) = self.meanings.get(text) else { return Some(text) };
        id.as_deref().filter(|&id| id == text || !self.own_texts.contains(text))
    }

    /// As [`id_for`](Self::id_for), for a text in what is given.
    pub(crate) fn inherited_id(&self, text: &str) -> Option<&str> {
        self.meanings.get(text)?.as_deref()
    }
}

pub(crate) enum InstanceFate {
    Stays,
    Becomes(Box<MigratedInstance>),
    /// It inherits nothing, since its prefab cannot be read or has no such part.
    IsOrphan,
}

impl OldPrefabs {
    /// `row` is of a file at the revision `own`, which has these `instances`.
    pub(crate) fn migrate(
        &mut self,
        row: &WrittenEntity<'_>,
        instances: &Instances,
        own: u32,
    ) -> Result<InstanceFate, Failure> {
        let old = self.inherited(row, instances, own);
        let Some((old, new)) = old.zip(self.inherited(row, instances, revision())) else {
            return Ok(InstanceFate::IsOrphan);
        };
        let Expansion { mut entity, overrides, caught_up, misfits } =
            Expansion::of(row, own, &old)?;
        let from = old.flat.revision;
        let before = Components::of(&entity);
        entity.journal = Some(Journal::default());
        run(from..revision(), &mut entity).map_err(|error| (row.node.span(), error))?;

        let Journal { reads, found, writes, has_read_the_id, .. } =
            entity.journal.take().unwrap_or_default();
        let touched = [reads.into_inner(), writes].concat();
        for (component, failure) in misfits {
            if touched.iter().any(|path| path[0].names(&component)) {
                return Err(failure);
            }
        }
        let own_texts = HashSet::from_iter(instances.ids_in(row));
        expect_distinct_ids(&found.into_inner(), &own_texts, &old.meanings)
            .map_err(|error| (row.node.span(), error))?;
        let [old_prefab, new_prefab] =
            [&old, &new].map(|given| OldEntity::of_text(&given.flat.text, None));
        let wanted = Components::of(&entity);
        let given = Components::of(&new_prefab);
        let mut changed = Vec::<String>::new();
        if has_read_the_id.get()
            || !caught_up.is_empty()
            || touched.iter().any(|path| overrides.concern(&path[0]))
        {
            let was_given = Components::of(&old_prefab);
            for name in
                before.differences(&wanted).chain(was_given.differences(&given)).chain(&caught_up)
            {
                if !changed.iter().any(|other| is_same_component(other, name)) {
                    changed.push(name.clone());
                }
            }
        }

        let mut without_a_change = new_prefab.disabled();
        without_a_change.retain(|name| wanted.get(name).is_some());
        let written = OldOverrides::of(row, &old_prefab).disabled;
        let as_set = |names: &[String]| HashSet::<_>::from_iter(names.to_vec());
        let disabled = Some(entity.disabled())
            .filter(|names| as_set(names) != as_set(written.as_ref().unwrap_or(&without_a_change)));
        if changed.is_empty() && disabled.is_none() {
            return Ok(InstanceFate::Stays);
        }
        let id = text_of(row.part.or(row.id));
        let (with_other_numbers, others) = overrides.shaken();
        let mut shaken = OldEntity::of_text(&old.flat.text, id.as_deref());
        with_other_numbers.put_onto(&mut shaken, &old.meanings);
        let shaken = Components::migrated(shaken, from);
        let overrides = if shaken.0.is_empty() { overrides } else { others };
        Ok(InstanceFate::Becomes(Box::new(MigratedInstance {
            changed,
            wanted,
            given,
            shaken,
            spoken: Components::migrated(overrides.alone(id.as_deref()), from),
            unspoken: Components::migrated(overrides.blank(id.as_deref()), from),
            disabled,
            meanings: old.meanings,
            own_texts,
        })))
    }
}

/// A migration sees a reference as a text. Once it has `found` one that both the row and its prefab
/// have, each for another entity, nothing tells which it has moved.
fn expect_distinct_ids(
    found: &[String],
    own: &HashSet<String>,
    inherited: &Meanings,
) -> Result<(), Diagnostic> {
    let is_twofold = |text: &str| {
        own.contains(text) && inherited.get(text).is_some_and(|id| id.as_deref() != Some(text))
    };
    match found.iter().flat_map(|value| pieces::texts(value)).find(|text| is_twofold(text)) {
        Some(id) => Err(Diagnostic::error(format_args!(
            "this cannot be migrated, since it and its prefab both name {:?}, and mean different entities; give one of those another id by hand",
            shortened(&id)
        ))),
        None => Ok(()),
    }
}
