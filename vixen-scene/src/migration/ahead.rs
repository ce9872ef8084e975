//! Migrating overrides alone, because their prefab has run ahead and its old values are gone.
//!
//! That is exact only where a migration keeps what is overridden apart from what is inherited. Each
//! one is run on the overrides, and as a probe, which shows where inherited values would go.

use super::old_entity::Journal;
use super::overrides::{OldOverride, OldOverrides};
use super::path::{Segment, covers, overlaps};
use super::piece::Piece;
use super::{Migration, OldEntity, due};
use crate::diagnostic::{Diagnostic, Failure, Span};
use crate::syntax::Form;

type Paths = Vec<Vec<Segment>>;

/// What one migration has made of the overrides.
struct Trial {
    entity: OldEntity,
    reads: Paths,
    takes: Paths,
    writes: Paths,
    has_read_the_id: bool,
    has_missed: bool,
    result: Result<(), Diagnostic>,
}

impl Trial {
    fn of(migration: &Migration, mut entity: OldEntity, journal: Journal) -> Self {
        entity.journal = Some(journal);
        let result = migration.run(&mut entity);
        let Journal { reads, takes, writes, has_read_the_id, has_missed, .. } =
            entity.journal.take().unwrap_or_default();
        Self {
            entity,
            reads: reads.into_inner(),
            takes,
            writes,
            has_read_the_id: has_read_the_id.get(),
            has_missed: has_missed.get(),
            result,
        }
    }

    fn probe(migration: &Migration, entity: OldEntity) -> Self {
        Self::of(migration, entity, Journal { is_probe: true, ..Journal::default() })
    }

    fn has_written(&self, path: &[Segment]) -> bool {
        self.writes.iter().any(|own| covers(own, path))
    }

    /// What it has read, and has neither moved nor changed. That may have decided what it wrote.
    fn conditions(&self) -> impl Iterator<Item = &Vec<Segment>> {
        let is_used = |read: &Vec<Segment>| {
            self.has_written(read) || self.takes.iter().any(|take| covers(take, read))
        };
        self.reads.iter().filter(move |read| !is_used(read))
    }
}

/// A prefab's entity that is at a later revision than the row which overrides it.
pub(super) struct Ahead<'a> {
    pub(super) entity: &'a OldEntity,
    pub(super) revision: u32,
    pub(super) id: Option<&'a str>,
}

impl Ahead<'_> {
    fn refuse(&self, at: &Span, path: &str) -> Failure {
        let error = Diagnostic::error(format_args!(
            "this cannot be migrated, since that needs what its prefab had before revision {}; put the older prefab back and `upgrade` the two together, or `revert` the entity, `upgrade`, and write its overrides again",
            self.revision
        ));
        (at.clone(), error.within(None, path))
    }

    fn refuse_entry(&self, entry: &OldOverride) -> Failure {
        self.refuse(&entry.at, &entry.path[0].name)
    }
}

impl OldOverrides {
    /// Brings them from the revision `own` to that of `prefab`. Returns the components concerned.
    pub(super) fn catch_up(
        &mut self,
        own: u32,
        prefab: &Ahead<'_>,
        id: Option<&str>,
    ) -> Result<Vec<String>, Failure> {
        let mut touched = Vec::new();
        let mut has_read_the_prefab = false;
        let migrations = due(own..prefab.revision);
        for (index, migration) in migrations.iter().enumerate() {
            self.expect_clear_of_conditions(migration, &migrations[index + 1..], prefab)?;
            let trial = Trial::of(migration, self.alone(id), Journal::default());
            has_read_the_prefab |= !self.cover_all(&trial.reads);
            if self.is_changed_by(migration, &trial, prefab, id)? {
                touched.extend(
                    trial.reads.iter().chain(&trial.writes).map(|path| path[0].name.clone()),
                );
                self.adopt(trial)?;
            }
        }
        if has_read_the_prefab {
            self.expect_nothing_moved_in(prefab, id)?;
        }
        Ok(touched)
    }

    /// A migration may write by a condition on an inherited value. The prefab still has that
    /// value, and so shows what it wrote, unless a `later` migration has changed it.
    fn expect_clear_of_conditions(
        &self,
        migration: &Migration,
        later: &[&Migration],
        prefab: &Ahead<'_>,
    ) -> Result<(), Failure> {
        let probe = |migration| Trial::probe(migration, OldEntity::of_text("()", prefab.id));
        let own = probe(migration);
        let Some(first) = self.entries.first().filter(|_| own.conditions().next().is_some()) else {
            return Ok(());
        };
        let mut changes = later
            .iter()
            .map(|migration| probe(migration))
            .flat_map(|later| [later.takes, later.writes].concat());
        if changes.any(|path| own.conditions().any(|condition| overlaps(condition, &path))) {
            return Err(prefab.refuse_entry(first));
        }
        let again = Trial::of(
            migration,
            OldEntity::of_text(&prefab.entity.text(), prefab.id),
            Journal::default(),
        );
        let unforeseen =
            Vec::from_iter(again.writes.into_iter().filter(|path| !own.has_written(path)));
        self.first_among(&unforeseen).map_or(Ok(()), |entry| Err(prefab.refuse_entry(entry)))
    }

    /// It fails unless the `trial` shows all that the migration would do to the expanded entity.
    fn is_changed_by(
        &self,
        migration: &Migration,
        trial: &Trial,
        prefab: &Ahead<'_>,
        id: Option<&str>,
    ) -> Result<bool, Failure> {
        let probe = Trial::probe(migration, self.alone(id));
        if probe.has_read_the_id
            && probe.entity.text() != Trial::probe(migration, self.alone(prefab.id)).entity.text()
        {
            return Err(prefab.refuse(&self.row, ""));
        }
        let Some(entry) = self.first_among(&trial.reads) else {
            // It would overwrite an override, or read one, depending on what the prefab had.
            let reached = [&trial.writes, &probe.writes, &probe.reads]
                .into_iter()
                .find_map(|paths| self.first_among(paths));
            return reached.map_or(Ok(false), |entry| Err(prefab.refuse_entry(entry)));
        };
        // The prefab may now have what it has made of a value that this row lacks.
        let is_alike = probe.result.is_ok()
            && self.cover_all(&probe.reads)
            && probe.writes.iter().all(|path| trial.has_written(path));
        if self.cover_all(&trial.reads)
            && trial.conditions().next().is_none()
            && (is_alike || !trial.has_missed)
        {
            Ok(true)
        } else {
            Err(prefab.refuse_entry(entry))
        }
    }

    fn adopt(&mut self, trial: Trial) -> Result<(), Failure> {
        let at = self.first_among(&trial.reads).map_or(&self.row, |entry| &entry.at).clone();
        trial.result.map_err(|error| (at.clone(), error))?;
        for path in trial.writes {
            if matches!(&path[..], [_, field, ..] if !field.is_bracketed) {
                self.made.push(path[0].clone());
            }
            if !self.entries.iter().any(|entry| covers(&entry.path, &path)) {
                self.entries.retain(|entry| !covers(&path, &entry.path));
                self.entries.push(OldOverride { path, value: None, at: at.clone() });
            }
        }
        for entry in &mut self.entries {
            entry.value = trial.entity.find(&entry.path).map(Piece::text);
        }
        self.disabled = self.disabled.as_ref().map(|_| trial.entity.disabled());
        Ok(())
    }

    /// A field that a whole value omits may have come from elsewhere in the prefab, and a component
    /// that is listed as disabled may have gone elsewhere.
    fn expect_nothing_moved_in(&self, prefab: &Ahead<'_>, id: Option<&str>) -> Result<(), Failure> {
        let omits_any = |entry: &&OldOverride| match (&entry.value, prefab.entity.find(&entry.path))
        {
            (Some(own), Some(given)) => omits(&Piece::new(own), given),
            _ => false,
        };
        if let Some(entry) = self.entries.iter().find(omits_any) {
            return Err(prefab.refuse_entry(entry));
        }
        let own = self.alone(id);
        let is_gone = |name: &&String| {
            let path = [Segment::component(name)];
            path[0].info.is_none() && own.find(&path).or(prefab.entity.find(&path)).is_none()
        };
        match self.disabled.iter().flatten().find(is_gone) {
            Some(name) => Err(prefab.refuse(&self.row, name)),
            None => Ok(()),
        }
    }

    fn cover_all(&self, paths: &[Vec<Segment>]) -> bool {
        paths.iter().all(|path| self.entries.iter().any(|entry| covers(&entry.path, path)))
    }

    /// The first that overlaps any of `paths`.
    fn first_among(&self, paths: &[Vec<Segment>]) -> Option<&OldOverride> {
        self.entries.iter().find(|entry| paths.iter().any(|path| overlaps(&entry.path, path)))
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
