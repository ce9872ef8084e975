//! Sorting edits by the rows that they concern, and making them there.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::changes::{Applied, Arrival, Changes};
use super::fates::Fates;
use super::row::{RowFate, RowText};
use super::values::RowEditor;
use super::{Edit, NewRow, RowEdit, Subject, View};
use crate::contents::ByEntity;
use crate::diagnostic::{Diagnostic, SceneError, Source};
use crate::document::{Document, KeyEdit, RowKind, Rows, WrittenEntity};
use crate::file::SceneFile;
use crate::live::ids::stale_mention;
use crate::resolve::{self, Decoded};
use crate::syntax::literal::{push_text, spelt};
use crate::syntax::pieces;

/// A piece of text that edits are made in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Passage {
    Row(usize),
    /// The row that this part would need.
    Unwritten(usize),
    Resources,
}

/// What is to be done at one site.
#[derive(Default)]
struct Work<'a> {
    subject: Option<Subject>,
    keys: Vec<KeyEdit>,
    edits: Vec<RowEdit<'a>>,
}

struct Application<'f, 'a, 'e> {
    file: &'f SceneFile,
    rows: &'f Rows,
    view: View<'a>,
    fates: Fates<'a>,
    /// By entity, the row that is about it.
    own_rows: Vec<Option<usize>>,
    /// By the row of an instance, those of its parts.
    part_rows: HashMap<usize, Vec<usize>>,
    work: BTreeMap<Passage, Work<'e>>,
    changes: Changes,
}

impl SceneFile {
    /// The file with all of `edits` made. It does not ask whether they add an error.
    pub(crate) fn apply(
        &self,
        view: View<'_>,
        edits: Vec<Edit<'_>>,
    ) -> Result<Applied, SceneError> {
        let rows = self.rows()?;
        let mut own_rows = vec![None; view.scene.contents.len()];
        for (subject, &row) in view.scene.subjects().into_iter().zip(view.rows) {
            if let Some(entity) = subject {
                own_rows[entity] = Some(row);
            }
        }
        let mut application = Application {
            file: self,
            rows,
            view,
            fates: Fates::new(view, &edits),
            own_rows,
            part_rows: rows.parts(),
            work: BTreeMap::new(),
            changes: Changes::default(),
        };
        for edit in edits {
            application.sort(edit);
        }
        application.note_mentions()?;
        application.edit_sites()?;
        self.commit(application.changes)
    }
}

impl<'e> Application<'_, '_, 'e> {
    fn work_on(&mut self, subject: Subject) -> &mut Work<'e> {
        let site = match subject {
            Subject::Entity(entity) => {
                self.own_rows[entity].map_or(Passage::Unwritten(entity), Passage::Row)
            }
            Subject::Resources => Passage::Resources,
        };
        let work = self.work.entry(site).or_default();
        work.subject = Some(subject);
        work
    }

    /// The row of an entity, or for a part that of its instance.
    fn giver(&self, entity: usize) -> usize {
        self.view.rows[self.view.scene.provenance(entity).item as usize]
    }

    fn with_parts(&self, row: usize) -> Vec<usize> {
        let parts = self.part_rows.get(&row).into_iter().flatten();
        [row].into_iter().chain(parts.copied()).collect()
    }

    fn sort(&mut self, edit: Edit<'e>) {
        match edit {
            Edit::Row(subject, edit) => self.work_on(subject).edits.push(edit),
            Edit::Create(NewRow { text, comments, rows_before, replaces, .. }) => {
                let replaced = replaces.map(|row| self.with_parts(row)).unwrap_or_default();
                let arrival = Arrival::Entity { text, comments, replaced };
                self.changes.arriving.push((rows_before, arrival));
            }
            Edit::Delete(part) if self.view.scene.is_part(part) => self.remove_part(part),
            Edit::Delete(entity) => {
                let giver = self.giver(entity);
                self.changes
                    .deleted
                    .extend(self.with_parts(giver).into_iter().map(|row| (row, giver)));
            }
            Edit::Discard(row) => _ = self.changes.discarded.insert(row),
            Edit::Undelete(giver) => _ = self.changes.undeleted.insert(giver),
            Edit::Unremove(row) => {
                self.work.entry(Passage::Row(row)).or_default().keys.push(("removed", None));
            }
            Edit::Repoint { row, part } => {
                let key = ("part", Some(spelt(push_text, &part)));
                self.work.entry(Passage::Row(row)).or_default().keys.push(key);
            }
            Edit::Move { row, rows_before } => {
                let moved = self.with_parts(row).into_iter().map(Arrival::Moved);
                self.changes.arriving.extend(moved.map(|arrival| (rows_before, arrival)));
            }
            Edit::Rename { entity, .. } if self.view.scene.is_part(entity) => {}
            Edit::Rename { entity, id } => {
                let id = id.map(|id| spelt(push_text, &id));
                self.work_on(Subject::Entity(entity)).keys.push(("id", id));
            }
        }
    }

    /// Its overrides stay, in case this is undone. What lies under a removed part goes with that,
    /// and says so only if it has a row.
    fn remove_part(&mut self, part: usize) {
        let parent = self.view.scene.contents.parent(part);
        let is_implied = parent.is_some_and(|parent| self.fates.is_deleted(parent));
        if !is_implied || self.own_rows[part].is_some() {
            self.work_on(Subject::Entity(part)).keys.push(("removed", Some("true".to_owned())));
        }
    }

    /// Adds the rows that may name an entity which is renamed or deleted.
    fn note_mentions(&mut self) -> Result<(), SceneError> {
        let ids = Vec::from_iter(self.fates.concerned_ids());
        if ids.is_empty() {
            return Ok(());
        }
        for row in self.file.rows_mentioning(ids)? {
            let head = &self.rows.heads[row];
            let part = head.id.as_deref().filter(|_| head.kind == RowKind::Part);
            let mut texts = pieces::texts(self.file.row_text(self.rows, row));
            if self.changes.deleted.contains_key(&row) {
                continue;
            } else if part.is_some_and(|part| self.fates.is_displaced(part)) {
                self.changes.discarded.insert(row);
            } else if self.rows.error_in(row).is_none()
                || texts.any(|text| self.fates.described(&text).is_some())
            {
                self.work.entry(Passage::Row(row)).or_default();
            }
        }
        if self.rows.resources.is_some() {
            self.work.entry(Passage::Resources).or_default();
        }
        Ok(())
    }

    /// `None` for a row that goes, and for a part that cannot be named.
    fn text_at(&self, site: Passage) -> Result<Option<String>, SceneError> {
        Ok(match site {
            Passage::Row(row) if self.changes.takes_out(row) => None,
            Passage::Row(row) if let Some(error) = self.rows.error_in(row) => Err(error.clone())?,
            Passage::Row(row) => Some(self.file.row_text(self.rows, row).to_owned()),
            Passage::Unwritten(part) => {
                let id = self.fates.new_id(part);
                id.map(|id| format!("(part: {})", spelt(push_text, &id)))
            }
            Passage::Resources => Some(self.file.resources_text(self.rows).to_owned()),
        })
    }

    fn edit_sites(&mut self) -> Result<(), SceneError> {
        let mut sites = Vec::new();
        let mut rows = Vec::new();
        let mut resources = None;
        for (site, work) in std::mem::take(&mut self.work) {
            let Some(text) = self.text_at(site)? else { continue };
            sites.push((site, work));
            match site {
                Passage::Resources => resources = Some(text),
                Passage::Row(_) | Passage::Unwritten(_) => rows.push(text),
            }
        }
        let text = self.file.framed(self.rows, &rows.join(", "), resources.as_deref());
        let limits = self.file.options.limits;
        let document = Document::parse(Source { text: &text, ..self.file.source() }, limits)?;
        let all = || document.entities().chain(document.resources());
        let decoded = match self.fates.concerned_ids().next() {
            Some(_) => resolve::salvage(all(), self.file.options),
            None => Decoded::default(),
        };
        let references = BTreeSet::from_iter(decoded.reference_offsets());

        let mut new_parts = BTreeMap::<_, Vec<_>>::new();
        for ((site, work), written) in sites.into_iter().zip(all()) {
            let mut text = self.edited(written, work)?;
            let own = references.range(written.node.span()).map(|&at| document.tree.leaf(at));
            let renamed = match site {
                Passage::Unwritten(_) => Vec::new(),
                Passage::Row(_) | Passage::Resources => self.fates.follow(&mut text, own.collect()),
            };
            match (site, text.finish(renamed)) {
                (Passage::Row(row), RowFate::Rewritten(text)) => {
                    _ = self.changes.rewritten.insert(row, text)
                }
                (Passage::Row(row), RowFate::Emptied) => _ = self.changes.discarded.insert(row),
                (Passage::Unwritten(part), RowFate::Rewritten(text)) => {
                    new_parts.entry(self.giver(part)).or_default().push(Arrival::Part(text));
                }
                (Passage::Resources, RowFate::Rewritten(text)) => {
                    self.changes.resources = Some(text)
                }
                _ => {}
            }
        }
        self.place_parts(new_parts);
        self.warn_of_unknowns(&decoded);
        Ok(())
    }

    fn edited<'t>(
        &self,
        written: WrittenEntity<'t>,
        Work { subject, keys, edits }: Work<'_>,
    ) -> Result<RowText<'t>, SceneError> {
        let mut text = RowText { keys, ..RowText::new(written) };
        match subject {
            Some(Subject::Entity(entity)) => {
                self.edit(&mut text, self.view.entities, entity, &edits)?
            }
            Some(Subject::Resources) => {
                let resources = ByEntity::new(self.view.scene.contents.resources());
                self.edit(&mut text, &resources, 0, &edits)?;
            }
            None => {}
        }
        Ok(text)
    }

    fn edit<'l>(
        &self,
        text: &mut RowText<'_>,
        loaded: &'l ByEntity<'l>,
        position: usize,
        edits: &[RowEdit<'_>],
    ) -> Result<(), SceneError> {
        let mut editor = RowEditor {
            text,
            scene: self.view.scene,
            loaded,
            position,
            fates: &self.fates,
            limits: self.file.options.limits,
            flags: BTreeMap::new(),
        };
        for edit in edits {
            editor.edit(edit).map_err(|cause| {
                let id = loaded.contents.ids[position].clone();
                self.file.refuse(Diagnostic::error(cause).within(id, edit.path()))
            })?;
        }
        editor.write_flags();
        Ok(())
    }

    /// The new rows of an instance's parts follow the last that it has, wherever that goes.
    fn place_parts(&mut self, mut by_instance: BTreeMap<usize, Vec<Arrival>>) {
        by_instance.retain(|instance, _| !self.changes.deleted.contains_key(instance));
        let last_row = |instance| self.with_parts(instance).into_iter().max().unwrap_or(instance);
        let by_last_row =
            by_instance.into_iter().map(|(instance, rows)| (last_row(instance), rows));
        let mut by_last_row = BTreeMap::from_iter(by_last_row);
        let mut others = Vec::new();
        for (rows_before, arrival) in std::mem::take(&mut self.changes.arriving) {
            let following = match arrival {
                Arrival::Moved(row) => by_last_row.remove(&row).unwrap_or_default(),
                Arrival::Entity { .. } | Arrival::Part(_) => Vec::new(),
            };
            others.push((rows_before, arrival));
            others.extend(following.into_iter().map(|part| (rows_before, part)));
        }
        for (last, parts) in by_last_row {
            self.changes.arriving.extend(parts.into_iter().map(|part| (last + 1, part)));
        }
        self.changes.arriving.extend(others);
    }

    /// An id inside an unknown component cannot be told from any other text.
    fn warn_of_unknowns(&mut self, decoded: &Decoded) {
        for (holder, unknown) in decoded.written.unknowns() {
            let holder = decoded.written.ids[holder as usize].as_ref();
            let holder = holder.map(|id| self.fates.of_reference(id).unwrap_or(id.clone()));
            for id in BTreeSet::from_iter(pieces::texts(&unknown.text)) {
                let fate = self.fates.described(&id);
                let warning = |fate| stale_mention(holder.clone(), unknown, &id, fate);
                self.changes.warnings.extend(fate.map(warning));
            }
        }
    }
}
