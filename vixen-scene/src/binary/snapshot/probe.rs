//! Reading one value out of a state, without making a world of it.

use std::ops::Range;

use vixen_ecs::__dynamic::{Attachment, Group, Store, Values, slot_of};
use vixen_ecs::{Entity, registry};
use zerocopy::little_endian::U32;

use super::labels::{Chapter, Concern, Label};
use super::reader::SnapshotReader;
use super::sections::Sections;
use super::{HiddenType, Input};
use crate::binary::delta::{State, patches};
use crate::diagnostic::Limits;

/// Follows one component of one entity through the states of some sections. For `Entity::NONE`
/// it is a resource.
pub(crate) struct Probe<'s> {
    sections: &'s Sections,
    hidden: &'s [HiddenType],
    limits: Limits,
    holder: Entity,
    attachment: Attachment,
    /// Where such values can be. Each is the sections of a table, or else a single one.
    homes: Vec<Range<usize>>,
    /// By section, whether it has such values or their holders.
    is_relevant: Vec<bool>,
    generations: Option<usize>,
    /// The one that has the value in the last state, or may have it.
    home: Option<Range<usize>>,
}

/// A list of indices at the start of a section.
fn indices(section: &[u8]) -> &[U32] {
    let mut input = Input(section);
    let count = input.count().and_then(|count| count.try_into().ok());
    count.and_then(|count| input.table(count)).unwrap_or_default()
}

impl<'s> Probe<'s> {
    pub(crate) fn new(
        sections: &'s Sections,
        hidden: &'s [HiddenType],
        limits: Limits,
        holder: Entity,
        attachment: Attachment,
    ) -> Self {
        let ty = attachment.ty;
        let chapter = match attachment.target() {
            _ if holder == Entity::NONE => Chapter::Resources,
            Some(_) => Chapter::Edges,
            None if ty.is_keyed() => Chapter::Isotopes,
            None if ty.is_in_tables() => Chapter::Tables,
            None => Chapter::Sparse,
        };
        let labels = &sections.labels;
        let is_about_it = |(label, concern): &(Label, Concern)| match label.chapter {
            other if other != chapter => false,
            Chapter::Sparse => label.key == ty.type_name.as_bytes(),
            Chapter::Resources => {
                let resource = registry().resources().nth(label.part as usize);
                resource.is_some_and(|info| info.component_type() == ty)
            }
            _ => concern.covers(ty.name),
        };
        let is_relevant = Vec::from_iter(labels.iter().map(is_about_it));
        // The sections of a table were made together.
        let runs = labels.chunk_by(|(first, _), (next, _)| {
            (first.chapter, next.chapter) == (Chapter::Tables, Chapter::Tables)
                && first.key == next.key
        });
        let mut homes = Vec::new();
        let mut start = 0;
        for run in runs {
            if is_relevant[start] {
                homes.push(start..start + run.len());
            }
            start += run.len();
        }
        let generations = sections.indices.get(&Chapter::Generations.into()).copied();
        Self {
            sections,
            hidden,
            limits,
            holder,
            attachment,
            homes,
            is_relevant,
            generations,
            home: None,
        }
    }

    /// Whether the slot of `entity` is in its generation.
    fn is_current(&self, state: &State, entity: Entity) -> bool {
        let generations = self.generations.map_or(&[][..], |section| indices(&state.0[section]));
        let generation = generations.get(slot_of(entity));
        generation.is_some_and(|generation| u64::from(generation.get()) == entity.to_bits() >> 32)
    }

    fn find_home(&self, state: &State) -> Option<Range<usize>> {
        let mut ends = [self.holder].into_iter().chain(self.attachment.target());
        if self.holder != Entity::NONE && !ends.all(|end| self.is_current(state, end)) {
            return None;
        }
        let slot = U32::new(slot_of(self.holder) as u32);
        let may_have_it = |home: &&Range<usize>| {
            let is_a_table = self.sections.labels[home.start].0.chapter == Chapter::Tables;
            !is_a_table || indices(&state.0[home.start]).contains(&slot)
        };
        self.home.iter().chain(&self.homes).find(may_have_it).cloned()
    }

    /// Whether `delta`, which has led from the last state to this, may have changed the value.
    pub(crate) fn is_touched(&self, state: &State, delta: &[u8]) -> bool {
        let mut may_have_moved = false;
        for patch in patches(delta) {
            let is_at_home = self.home.as_ref().is_some_and(|home| home.contains(&patch.section));
            if is_at_home && self.is_relevant[patch.section] {
                return true;
            }
            may_have_moved |= Some(patch.section) == self.generations
                || self.home.is_none() && self.is_relevant[patch.section];
        }
        may_have_moved && self.find_home(state) != self.home
    }

    /// Values, and which of them is the one that it follows.
    pub(crate) fn read(&mut self, state: &State) -> Option<(Values, usize)> {
        self.home = self.find_home(state);
        let bytes = state.0[self.home.clone()?].concat();
        let mut reader = SnapshotReader::new(Input(&bytes), self.hidden, self.limits);
        if self.holder == Entity::NONE {
            return reader.resource().map(|(values, _)| (values, 0));
        }
        std::iter::from_fn(|| reader.group()).find_map(|group| self.find_in(group))
    }

    fn find_in(&self, Group { store, holders, columns }: Group) -> Option<(Values, usize)> {
        let Attachment { ty, key } = self.attachment;
        let column = columns.into_iter().find(|column| column.values.component_type() == ty)?;
        let target = self.attachment.target().map(|target| slot_of(target) as u32);
        let has_the_key = |row: usize| match &store {
            Store::Table(_) | Store::Sparse { .. } => true,
            Store::Isotope(own) => *own == key,
            Store::Edges { targets, .. } => targets.get(row).copied() == target,
        };
        let slot = slot_of(self.holder) as u32;
        let row = (0..holders.len()).find(|&row| holders[row] == slot && has_the_key(row))?;
        Some((column.values, row))
    }
}
