//! How a batch is put into a world, worked out once so that doing it again allocates nothing.

#![doc(hidden)]

use std::iter::successors;

use super::{Batch, BatchColumn};
use crate::reflect::walk;
use crate::storage::{Attachment, ComponentType, TableKey};
use crate::world::SceneRoot;

/// It holds for any world, but only for the batch that it was made from.
pub struct Plan {
    /// The entity that gets the first handle.
    pub(in crate::world) lead: usize,
    pub(in crate::world) entity_count: usize,
    pub(in crate::world) runs: Vec<TableRun>,
    pub(in crate::world) tables: Vec<TableKey>,
    /// For each type of each run's table: its column in the batch, and the run's first row there.
    pub(in crate::world) sources: Vec<(u32, u32)>,
    /// The values that refer to an entity, and those that are switched off.
    pub(in crate::world) referrers: Vec<(u32, Attachment)>,
    pub(in crate::world) switched_off: Vec<(u32, &'static ComponentType)>,
    /// Whether no entity is disabled or a `SceneRoot`, so that all inherit the same.
    pub(in crate::world) is_uniform: bool,
}

/// Consecutive entities that go into one table.
pub(in crate::world) struct TableRun {
    pub(in crate::world) first: usize,
    pub(in crate::world) count: usize,
    pub(in crate::world) table: usize,
    pub(in crate::world) first_source: usize,
}

impl Plan {
    pub fn new(batch: &Batch, lead: usize) -> Self {
        let has_roots =
            batch.columns.iter().any(|column| column.ty() == ComponentType::of::<SceneRoot>());
        let mut plan = Self {
            lead,
            entity_count: batch.entities.len(),
            runs: Vec::new(),
            tables: Vec::new(),
            sources: Vec::new(),
            referrers: Vec::new(),
            switched_off: Vec::new(),
            is_uniform: !has_roots && !batch.entities.iter().any(|entity| entity.is_disabled),
        };
        plan.find_runs(batch);
        batch.columns.iter().for_each(|column| plan.note_values(column));
        plan
    }

    pub fn lead(&self) -> usize {
        self.lead
    }

    fn find_runs(&mut self, Batch { entities, columns }: &Batch) {
        let (shared, partial): (Vec<_>, Vec<_>) = (0..columns.len())
            .filter(|&column| columns[column].ty().is_in_tables())
            .partition(|&column| columns[column].owners.len() == entities.len());
        // Each column splits the groups of entities that have had the same types so far.
        // A group is the one that it came from, and one more column.
        let mut groups = vec![None];
        let mut group_of = vec![0; entities.len()];
        for column in partial {
            let mut split = vec![None; groups.len()];
            for owner in &columns[column].owners {
                let group = &mut group_of[owner.entity as usize];
                *group = *split[*group].get_or_insert_with(|| {
                    groups.push(Some((*group, column)));
                    groups.len() - 1
                });
            }
        }

        let mut layouts = vec![None; groups.len()];
        let mut next_rows = vec![0; columns.len()];
        let (before_lead, from_lead) = group_of.split_at(self.lead);
        let mut first = 0;
        for run in [before_lead, from_lead].into_iter().flat_map(|half| half.chunk_by(usize::eq)) {
            let (table, held) = layouts[run[0]].get_or_insert_with(|| {
                let chain = successors(groups[run[0]], |&(from, _)| groups[from]);
                let mut held: Vec<_> = chain.map(|(_, held)| held).chain(shared.clone()).collect();
                held.sort_by_key(|&column| columns[column].ty());
                let types = held.iter().map(|&column| columns[column].ty()).collect();
                self.tables.push(TableKey { types, ..TableKey::default() });
                (self.tables.len() - 1, held)
            });
            let first_source = self.sources.len();
            self.runs.push(TableRun { first, count: run.len(), table: *table, first_source });
            for &column in &*held {
                self.sources.push((column as u32, next_rows[column]));
                next_rows[column] += run.len() as u32;
            }
            first += run.len();
        }
        if let Some(leading) = self.runs.iter().position(|run| run.first == self.lead) {
            self.runs[..=leading].rotate_right(1);
        }
    }

    fn note_values(&mut self, column: &BatchColumn) {
        let ty = column.ty();
        let can_refer = column.can_refer_to_entities();
        debug_assert!(column.owners.is_sorted_by_key(|owner| owner.entity));
        for (row, owner) in column.owners.iter().enumerate() {
            if owner.is_disabled {
                self.switched_off.push((owner.entity, ty));
            }
            if can_refer && let Some(value) = column.values.get(row).reflect() {
                let mut refers = false;
                walk::references(value, |_, _| refers = true);
                if refers {
                    self.referrers.push((owner.entity, Attachment { ty, key: owner.key }));
                }
            }
        }
    }
}
