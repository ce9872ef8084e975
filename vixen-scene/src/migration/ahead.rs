//! Migrating overrides alone, because their prefab has run ahead and its old values are gone.
//!
//! That is exact only where a migration keeps what is overridden apart from what is inherited. Each
//! one is run twice: on the overrides, and as a probe, which shows where inherited values would go.

use std::ops::Range;

use super::old_entity::Journal;
use super::overrides::{OldOverride, OldOverrides};
use super::path::{Segment, covers, overlaps};
use super::piece::Piece;
use super::{Migration, OldEntity, due};
use crate::diagnostic::{Diagnostic, Failure};
use crate::syntax::Form;

type Paths = Vec<Vec<Segment>>;

/// What one migration has made of the overrides.
struct Trial {
    entity: OldEntity,
    reads: Paths,
    writes: Paths,
    result: Result<(), Diagnostic>,
}

impl Trial {
    fn of(migration: &Migration, mut entity: OldEntity, journal: Journal) -> Self {
        entity.journal = Some(journal);
        let result = migration.run(&mut entity);
        let Journal { reads, writes, .. } = entity.journal.take().unwrap_or_default();
        Self { entity, reads: reads.into_inner(), writes, result }
    }
}

fn unknowable(entry: &OldOverride, prefab_revision: u32) -> Failure {
    let error = Diagnostic::error(format_args!(
        "this override cannot be migrated, since that needs values which its prefab had before revision {prefab_revision}; put the older prefab back and `upgrade` the two together, or take this override out, `upgrade`, and write it again"
    ));
    (entry.at.clone(), error.within(None, &entry.path[0].name))
}

impl OldOverrides {
    /// Brings them to the revision of `prefab`. Returns the components that a migration has read.
    pub(super) fn catch_up(
        &mut self,
        revisions: Range<u32>,
        prefab: &OldEntity,
        id: Option<&str>,
    ) -> Result<Vec<String>, Failure> {
        let mut touched = Vec::new();
        let mut has_read_the_prefab = false;
        let refuse = |entry: &OldOverride| unknowable(entry, revisions.end);
        for migration in due(revisions.clone()) {
            let trial = Trial::of(migration, self.alone(id), Journal::default());
            let is_covered =
                |read: &Vec<Segment>| self.entries.iter().any(|entry| covers(&entry.path, read));
            let reads_the_prefab = !trial.reads.iter().all(is_covered);
            has_read_the_prefab |= reads_the_prefab;

            let probe = Trial::of(
                migration,
                self.alone(id),
                Journal { is_probe: true, ..Journal::default() },
            );
            let Some(entry) = self.first_among(&trial.reads) else {
                // It would overwrite an override, or read one, depending on what the prefab had.
                match self.first_among(&[trial.writes, probe.writes, probe.reads].concat()) {
                    Some(entry) => return Err(refuse(entry)),
                    None => continue,
                }
            };
            // The prefab may now have what it would make of a value that this row lacks.
            let before = self.alone(id);
            let lacks_any = trial.reads.iter().any(|read| before.find(read).is_none());
            let is_written = |path: &Vec<Segment>| trial.writes.iter().any(|own| covers(own, path));
            let is_alike = probe.result.is_ok() && probe.writes.iter().all(is_written);
            if reads_the_prefab || lacks_any && !is_alike {
                return Err(refuse(entry));
            }
            let at = entry.at.clone();
            trial.result.map_err(|error| (at.clone(), error))?;
            touched
                .extend(trial.reads.iter().chain(&trial.writes).map(|path| path[0].name.clone()));
            for path in trial.writes {
                if !self.entries.iter().any(|entry| covers(&entry.path, &path)) {
                    self.entries.retain(|entry| !covers(&path, &entry.path));
                    self.entries.push(OldOverride { path, value: None, at: at.clone() });
                }
            }
            self.take_values_from(&trial.entity);
        }
        // A field that a whole value omits may have come from the prefab.
        let omits_any = |entry: &&OldOverride| match (&entry.value, prefab.find(&entry.path)) {
            (Some(own), Some(given)) => omits(&Piece::new(own), given),
            _ => false,
        };
        match self.entries.iter().find(omits_any) {
            Some(entry) if has_read_the_prefab => Err(refuse(entry)),
            _ => Ok(touched),
        }
    }

    /// The first that overlaps any of `paths`.
    fn first_among(&self, paths: &[Vec<Segment>]) -> Option<&OldOverride> {
        self.entries.iter().find(|entry| paths.iter().any(|path| overlaps(&entry.path, path)))
    }

    fn take_values_from(&mut self, entity: &OldEntity) {
        for entry in &mut self.entries {
            entry.value = entity.find(&entry.path).map(Piece::text);
        }
        self.disabled = self.disabled.as_ref().map(|_| entity.disabled());
    }
}

/// Whether `given` has a named field that is not zero, and that `own` leaves out.
fn omits(own: &Piece, given: &Piece) -> bool {
    let Some((own, given)) = own.group().zip(given.group()) else { return false };
    if given.form != Form::Fields || given.name != own.name {
        return false;
    }
    given.entries.iter().any(|field| {
        let label = field.key.as_ref().map(|key| &key.label);
        match own.entries.iter().find(|other| other.key.as_ref().map(|key| &key.label) == label) {
            Some(other) => omits(&other.value, &field.value),
            None => field.value.text().parse() != Ok(0.0),
        }
    })
}
