//! Making storage what an image holds.
//!
//! All that differs is cloned first, which may panic, and is then exchanged for what is there.

use std::mem;

use super::image::{Image, TableCopy};
use super::{ComponentType, Rows, Storage, TableId, Values, grown_to};
use crate::entity::Entity;
use crate::unwind::FirstPanic;

/// What a restore is about to put in, and afterwards what it has replaced. The buffers are kept.
#[derive(Default)]
pub(super) struct Staging {
    /// It has only the tables and the stores that are replaced whole.
    image: Image,
    /// By the storage's own id.
    plans: Vec<TablePlan>,
    /// The columns that are replaced alone and are not `Copy`, in the order of the plans.
    columns: Vec<Values>,
    sparse_types: Vec<&'static ComponentType>,
}

#[derive(Clone, Copy, Default)]
struct TablePlan {
    /// The image's table, unless that has no rows.
    source: Option<usize>,
    /// Whether the two have the same rows, and so differ at most in some columns.
    has_its_rows: bool,
}

impl Storage {
    /// Takes on the contents of `image`, or after a panic in a `Clone` keeps its own.
    /// The old values wait for [`drop_replaced`](Self::drop_replaced).
    pub fn restore(&mut self, image: &Image) {
        self.home.check();
        image.home.check();
        self.drop_replaced();
        let mut staging = mem::take(&mut self.spare);
        self.plan_tables(image, &mut staging);
        self.stage_tables(image, &mut staging);
        staging.sparse_types.clear();
        staging.image.sparse.stage(&image.sparse, &self.sparse, &mut staging.sparse_types);
        let has_its_isotopes = self.isotopes.matches(&image.isotopes);
        if !has_its_isotopes {
            staging.image.isotopes.catch_up(&image.isotopes);
        }
        let has_its_relations = self.relations.matches(&image.relations);
        if !has_its_relations {
            staging.image.relations.catch_up(&image.relations);
        }

        self.tick = image.tick;
        self.slots.catch_up(&image.slots);
        self.exchange_tables(image, &mut staging);
        self.sparse.exchange(&mut staging.image.sparse, &staging.sparse_types);
        if !has_its_isotopes {
            mem::swap(&mut self.isotopes, &mut staging.image.isotopes);
        }
        if !has_its_relations {
            mem::swap(&mut self.relations, &mut staging.image.relations);
        }
        self.last_looks.copy_from(&image.last_looks);
        self.spare = staging;
    }

    fn plan_tables(&mut self, image: &Image, staging: &mut Staging) {
        staging.plans.clear();
        for (source, copy) in
            image.tables.iter().enumerate().filter(|(_, copy)| !copy.rows.is_empty())
        {
            let id = match self.tables.get(source as TableId) {
                Some(table) if table.key == copy.key => source as TableId,
                _ => self.tables.id_of(&copy.key),
            };
            let has_its_rows = self.tables[id].stamp.version().matches(copy.version);
            *grown_to(&mut staging.plans, id as usize) =
                TablePlan { source: Some(source), has_its_rows };
        }
        staging.plans.resize(self.tables.as_slice().len(), TablePlan::default());
        staging.image.align_with(self);
    }

    /// Whether the values of the table's `nth` type are not those that `copy` has in the same rows.
    fn is_stale(&self, id: TableId, nth: usize, copy: &TableCopy) -> bool {
        !self.tables.version_of(id, copy.key.types[nth]).matches(copy.versions[nth])
    }

    fn stage_tables(&self, image: &Image, staging: &mut Staging) {
        let mut used = 0;
        for (id, plan) in (0..).zip(&staging.plans) {
            let Some(copy) = plan.source.map(|source| &image.tables[source]) else { continue };
            if !plan.has_its_rows {
                staging.image.tables[id as usize].rows.copy_from(&copy.rows);
                continue;
            }
            for (nth, (ty, column)) in self.tables[id].columns().enumerate() {
                if !ty.element.is_copy() && self.is_stale(id, nth, copy) {
                    if staging.columns.get(used).is_none_or(|values| values.component_type() != ty)
                    {
                        staging.columns.truncate(used);
                        staging.columns.push(Values::new(ty));
                    }
                    staging.columns[used].clone_column(&copy.rows, column);
                    used += 1;
                }
            }
        }
    }

    /// This runs no code of a component's own.
    fn exchange_tables(&mut self, image: &Image, staging: &mut Staging) {
        let now = self.tick;
        let mut staged_columns = staging.columns.iter_mut();
        for ((id, plan), staged) in (0..).zip(&staging.plans).zip(&mut staging.image.tables) {
            let copy = plan.source.map(|source| &image.tables[source]);
            match copy.filter(|_| plan.has_its_rows) {
                Some(copy) => self.exchange_columns(id, copy, &mut staged_columns),
                None if copy.is_none() && self.tables[id].rows().is_empty() => {}
                None => self.tables.rebuild([id], now, |[rows]| mem::swap(rows, &mut staged.rows)),
            }
            let Some(copy) = copy else { continue };
            self.tables.adopt(id, copy.version, &copy.versions, now);
            if plan.source != Some(id as usize) {
                for (row, &entity) in copy.rows.entities().iter().enumerate() {
                    self.slots.relocate(entity, id, row);
                }
            }
        }
    }

    fn exchange_columns<'v>(
        &mut self,
        id: TableId,
        copy: &TableCopy,
        staged: &mut impl Iterator<Item = &'v mut Values>,
    ) {
        let mut first = 0;
        for (nth, &ty) in copy.key.types.iter().enumerate() {
            let mut columns = first..first + Rows::width(ty);
            if self.is_stale(id, nth, copy) {
                let rows = self.tables.with_room(id, 0, self.tick);
                if !ty.element.is_copy() {
                    staged.next().expect("it was staged").swap_with_column(rows, first);
                    columns.start += 1;
                }
                columns.for_each(|column| rows.refresh(column, &copy.rows));
            } else {
                check!(self.tables[id].rows().seems_equal(&copy.rows, ty, first));
            }
            first += Rows::width(ty);
        }
    }

    /// The entities of the tables that the last restore replaced, until those are dropped.
    pub fn replaced(&self) -> impl Iterator<Item = Entity> {
        self.spare.image.entities()
    }

    /// Drops the values that the last restore replaced, keeping their buffers for the next.
    pub fn drop_replaced(&mut self) {
        let Staging { image, columns, .. } = &mut self.spare;
        let mut panic = FirstPanic::default();
        for table in image.tables.iter_mut().filter(|table| !table.rows.is_empty()) {
            panic.catch(|| table.rows.clear());
        }
        for values in columns {
            panic.catch(|| values.clear());
        }
        image.isotopes.clear(&mut panic);
        image.relations.clear(&mut panic);
        image.sparse.clear(&mut panic);
        panic.resume();
    }
}
