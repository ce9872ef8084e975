//! Snapshot bytes in sections, which are kept up to date with a world one change at a time.
//!
//! Joined in the order of their labels, the sections are the body of snapshot bytes. Each column
//! has sections of its own, so that its bytes keep their places when another grows.

use std::collections::BTreeMap;
use std::ops::Range;

use vixen_ecs::__dynamic::{
    Bookkeeping, Change, ColumnView, ComponentType, Group, Reach, StorageChange, TableKey, Values,
    Versions, slot_of,
};
use vixen_ecs::{Entity, World};

use super::labels::{Chapter, Concern, Label};
use super::writer::{SnapshotWriter, is_known, stranded};
use super::{Envelope, HiddenType, SNAPSHOT};
use crate::binary::container::push_count;
use crate::binary::delta::{LONGEST_SECTION, State};
use crate::binary::schema::has_native_numbers;
use crate::diagnostic::Diagnostic;

/// Those of a column: its type, its values, and its two kinds of ticks.
const SECTIONS_OF_A_COLUMN: usize = 4;

/// Which of the two kinds of snapshot to make of a state.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    /// For a state between runs. It has all that a restore needs.
    Restoring,
    /// For any state. Its only events are those that were sent on the way to it.
    Reading,
}

#[derive(Clone, Default)]
pub(crate) struct Sections {
    /// The index of each section in the state.
    pub(crate) indices: BTreeMap<Label, usize>,
    /// By index.
    pub(crate) labels: Vec<(Label, Concern)>,
    pub(crate) state: State,
}

impl Sections {
    pub(crate) fn index_of(&mut self, label: Label, concern: impl FnOnce() -> Concern) -> usize {
        *self.indices.entry(label).or_insert_with_key(|label| {
            self.labels.push((label.clone(), concern()));
            self.state.0.push(Vec::new());
            self.labels.len() - 1
        })
    }

    /// The snapshot bytes of a state that has these sections.
    pub(crate) fn join(&self, state: &State, purpose: Use) -> Vec<u8> {
        let mut out = Envelope::begin(state.0.iter().map(Vec::len).sum());
        for (label, &index) in &self.indices {
            match (label.chapter, purpose) {
                (Chapter::Sent, Use::Restoring) | (Chapter::Logs, Use::Reading) => {}
                (Chapter::Looks | Chapter::LastRuns, Use::Reading) => push_count(&mut out, 0),
                _ => out.extend_from_slice(&state.0[index]),
            }
        }
        SNAPSHOT.seal(out)
    }
}

/// Keeps sections up to date with a world.
#[derive(Default)]
pub(crate) struct Follower {
    versions: Versions,
    /// Those that have had a row.
    tables: Vec<Option<TableSections>>,
    /// By chapter, for those that have one section.
    chapters: [Option<usize>; Chapter::ALL.len()],
    /// How many tables have rows.
    filled_tables: usize,
    groups: Tally,
    resources: Tally,
    has_sent: bool,
    spare: Vec<u8>,
}

/// Those of a table follow one another: its holders, those of each column, and its key.
struct TableSections {
    sections: Range<usize>,
    is_filled: bool,
    columns: Vec<ColumnForm>,
}

/// What is the same each time that a column is written.
struct ColumnForm {
    written_type: Vec<u8>,
    has_native_numbers: bool,
}

/// How many items of a list each section holds.
#[derive(Default)]
struct Tally {
    by_section: BTreeMap<usize, usize>,
    total: usize,
    written: Option<usize>,
}

impl Tally {
    fn set(&mut self, section: usize, count: usize) {
        self.total += count;
        self.total -= self.by_section.insert(section, count).unwrap_or(0);
    }

    /// With so many `others`.
    fn total_if_new(&mut self, others: usize) -> Option<usize> {
        let total = self.total + others;
        (self.written.replace(total) != Some(total)).then_some(total)
    }
}

/// One update of the sections.
pub(crate) struct Update<'a> {
    follower: &'a mut Follower,
    sections: &'a mut Sections,
    delta: &'a mut Vec<u8>,
    writer: SnapshotWriter<'a>,
    /// If the follower has started anew, the sections that have been written. The others are void.
    written: Option<Vec<usize>>,
}

impl<'a> Update<'a> {
    /// `delta` gets the patches. After an error they can be undone, and a new follower is needed.
    pub(crate) fn new(
        follower: &'a mut Follower,
        sections: &'a mut Sections,
        delta: &'a mut Vec<u8>,
        hidden: &'a [HiddenType],
    ) -> Self {
        let writer = SnapshotWriter { out: std::mem::take(&mut follower.spare), hidden };
        Self { follower, sections, delta, writer, written: None }
    }

    /// Follows all but the [`bookkeeping`](Self::bookkeeping).
    pub(crate) fn changes(
        &mut self,
        world: &World,
        mut reach: Reach<'_>,
    ) -> Result<(), Diagnostic> {
        if !self.follower.versions.fit(world, reach) {
            *self.follower = Follower { has_sent: true, ..Follower::default() };
            self.written = Some(Vec::new());
            reach = Reach::Everything;
        }
        let mut versions = std::mem::take(&mut self.follower.versions);
        let mut outcome = Ok(());
        versions.catch_up(world, reach, |change| {
            if outcome.is_ok() {
                outcome = self.change(change);
            }
        });
        self.follower.versions = versions;
        outcome?;
        if let Some(count) = self.follower.groups.total_if_new(self.follower.filled_tables) {
            self.number(Chapter::GroupCount, count as u64)?;
        }
        if let Some(count) = self.follower.resources.total_if_new(0) {
            self.number(Chapter::ResourceCount, count as u64)?;
        }
        self.clear_the_unwritten();
        Ok(())
    }

    fn clear_the_unwritten(&mut self) {
        let Some(mut written) = self.written.take() else { return };
        written.sort_unstable();
        let Sections { labels, state, .. } = self.sections;
        for (index, (label, _)) in labels.iter().enumerate() {
            if !label.chapter.is_bookkeeping() && written.binary_search(&index).is_err() {
                state.put(index, &[], self.delta);
            }
        }
    }

    /// For a world between runs. The inner error says why a restore would not be exact.
    pub(crate) fn bookkeeping(
        &mut self,
        world: &World,
        annex: &Values,
    ) -> Result<Option<Diagnostic>, Diagnostic> {
        let Bookkeeping { loads, looks, last_runs, logs } =
            Bookkeeping::of(world, |ty| is_known(ty, self.writer.hidden));
        self.number(Chapter::Loads, loads)?;
        self.writer.looks(&looks)?;
        self.put_chapter(Chapter::Looks)?;
        self.writer.values(annex)?;
        self.put_chapter(Chapter::Annex)?;
        let of_last_runs = self.writer.last_runs(last_runs);
        self.put_chapter(Chapter::LastRuns)?;
        let of_logs = logs.map_err(stranded).and_then(|logs| self.writer.logs(&logs));
        self.put_chapter(Chapter::Logs)?;
        Ok(of_last_runs.and(of_logs).err())
    }

    fn change(&mut self, change: Change<'_>) -> Result<(), Diagnostic> {
        match change {
            Change::Tick(tick) => self.number(Chapter::Tick, tick),
            Change::Storage(change) => self.storage_change(change),
            Change::Tree { children, parents } => {
                self.indices(Chapter::Children, &children)?;
                self.indices(Chapter::Parents, &parents)
            }
            Change::Resource(index, info, resource) => {
                let label = Label { part: index as u32, ..Chapter::Resources.into() };
                let section = self.sections.index_of(label, || Concern::of([info.name()]));
                self.follower.resources.set(section, resource.is_some().into());
                if let Some((value, changed)) = resource {
                    self.writer.resource(index, &value, changed)?;
                }
                self.put_written(section)
            }
            Change::Sent(logs) => {
                if std::mem::replace(&mut self.follower.has_sent, !logs.is_empty())
                    || !logs.is_empty()
                {
                    self.writer.logs(&logs)?;
                    self.put_chapter(Chapter::Sent)?;
                }
                Ok(())
            }
        }
    }

    fn storage_change(&mut self, change: StorageChange<'_>) -> Result<(), Diagnostic> {
        match change {
            StorageChange::Slots { generations, free } => {
                self.indices(Chapter::Generations, &generations)?;
                self.indices(Chapter::Free, &free)
            }
            StorageChange::Rows { table, key, holders } => self.rows(table, key, holders),
            StorageChange::Column { table, place, column } => self.column(table, place, &column),
            StorageChange::Sparse(ty, groups) => {
                let key = ty.type_name.as_bytes().to_vec();
                let label = Label { key, ..Chapter::Sparse.into() };
                let section = self.sections.index_of(label, || concern_of([ty]));
                self.groups(section, &groups)
            }
            StorageChange::Isotopes(groups) => {
                let section = self.section_of(Chapter::Isotopes);
                self.groups(section, &groups)
            }
            StorageChange::Edges(groups) => {
                let section = self.section_of(Chapter::Edges);
                self.groups(section, &groups)
            }
        }
    }

    fn groups(&mut self, section: usize, groups: &[Group]) -> Result<(), Diagnostic> {
        self.follower.groups.set(section, groups.len());
        groups.iter().try_for_each(|group| self.writer.group(group))?;
        self.put_written(section)
    }

    fn rows(&mut self, table: usize, key: &TableKey, holders: &[Entity]) -> Result<(), Diagnostic> {
        if self.follower.tables.len() <= table {
            self.follower.tables.resize_with(table + 1, || None);
        }
        if self.follower.tables[table].is_none() && !holders.is_empty() {
            self.follower.tables[table] = Some(self.sections_of_table(key)?);
        }
        let Some(known) = &mut self.follower.tables[table] else { return Ok(()) };
        let mut sections = known.sections.clone();
        let was_filled = std::mem::replace(&mut known.is_filled, !holders.is_empty());
        self.follower.filled_tables += usize::from(known.is_filled);
        self.follower.filled_tables -= usize::from(was_filled);
        if holders.is_empty() {
            return sections.try_for_each(|section| self.put(section, &[]));
        }
        push_count(&mut self.writer.out, holders.len());
        let slots = holders.iter().map(|&holder| slot_of(holder) as u32);
        self.writer.out.extend(slots.flat_map(u32::to_le_bytes));
        push_count(&mut self.writer.out, key.types.len());
        self.put_written(sections.start)?;
        if was_filled {
            return Ok(());
        }
        self.writer.table_key(key);
        self.put_written(sections.end - 1)
    }

    fn sections_of_table(&mut self, key: &TableKey) -> Result<TableSections, Diagnostic> {
        let mut columns = Vec::new();
        let mut concerns = vec![concern_of(key.types.iter().copied())];
        push_count(&mut self.writer.out, key.types.len());
        for &ty in &key.types {
            let start = self.writer.out.len();
            self.writer.ty(ty)?;
            let written_type = self.writer.out[start..].to_vec();
            columns.push(ColumnForm { written_type, has_native_numbers: has_native_numbers(ty) });
            concerns.extend([
                Concern::Nothing,
                concern_of([ty]),
                Concern::Nothing,
                Concern::Nothing,
            ]);
        }
        concerns.push(Concern::Nothing);
        self.writer.table_key(key);
        let name = std::mem::take(&mut self.writer.out);

        let mut indices = Vec::new();
        for (concern, part) in concerns.into_iter().zip(0..) {
            let label = Label { chapter: Chapter::Tables, key: name.clone(), part };
            indices.push(self.sections.index_of(label, || concern));
        }
        let sections = indices[0]..indices[0] + indices.len();
        if !sections.clone().eq(indices) {
            return Err(Diagnostic::error(
                "the recording was read from damaged bytes; start a new one",
            ));
        }
        Ok(TableSections { sections, is_filled: false, columns })
    }

    fn column(
        &mut self,
        table: usize,
        place: usize,
        column: &ColumnView<'_>,
    ) -> Result<(), Diagnostic> {
        let known = self.follower.tables[table].as_ref().expect("its rows came first");
        let of_type = known.sections.start + 1 + place * SECTIONS_OF_A_COLUMN;
        let of_values = of_type + 1;
        let of_ticks = of_values + 1..;
        let form = &known.columns[place];
        self.writer.out.extend_from_slice(&form.written_type);
        match column.packed().filter(|_| form.has_native_numbers) {
            Some(bytes) => {
                push_count(&mut self.writer.out, bytes.len());
                self.put_written(of_type)?;
                self.put(of_values, &bytes)?;
            }
            None => {
                self.put_written(of_type)?;
                self.writer.values(&column.to_values())?;
                self.put_written(of_values)?;
            }
        }
        for (ticks, section) in column.ticks().zip(of_ticks) {
            self.writer.out.extend(ticks.iter().flat_map(|tick| tick.to_le_bytes()));
            self.put_written(section)?;
        }
        Ok(())
    }

    fn number(&mut self, chapter: Chapter, number: u64) -> Result<(), Diagnostic> {
        self.writer.number(number);
        self.put_chapter(chapter)
    }

    fn indices(&mut self, chapter: Chapter, indices: &[u32]) -> Result<(), Diagnostic> {
        self.writer.indices(indices);
        self.put_chapter(chapter)
    }

    /// For a chapter that has one.
    fn section_of(&mut self, chapter: Chapter) -> usize {
        let index_of = || self.sections.index_of(chapter.into(), || chapter.concern());
        *self.follower.chapters[chapter as usize].get_or_insert_with(index_of)
    }

    fn put_chapter(&mut self, chapter: Chapter) -> Result<(), Diagnostic> {
        let section = self.section_of(chapter);
        self.put_written(section)
    }

    /// Gives a section what the writer has written.
    fn put_written(&mut self, section: usize) -> Result<(), Diagnostic> {
        let mut bytes = std::mem::take(&mut self.writer.out);
        let outcome = self.put(section, &bytes);
        bytes.clear();
        self.writer.out = bytes;
        outcome
    }

    fn put(&mut self, section: usize, bytes: &[u8]) -> Result<(), Diagnostic> {
        if bytes.len() > LONGEST_SECTION {
            return Err(Diagnostic::error("a column has more than 1 GiB; record a smaller world"));
        }
        if let Some(written) = &mut self.written {
            written.push(section);
        }
        self.sections.state.put(section, bytes, self.delta);
        Ok(())
    }
}

impl Drop for Update<'_> {
    fn drop(&mut self) {
        self.writer.out.clear();
        self.follower.spare = std::mem::take(&mut self.writer.out);
    }
}

fn concern_of<'t>(types: impl IntoIterator<Item = &'t ComponentType>) -> Concern {
    Concern::of(types.into_iter().map(|ty| ty.name))
}
