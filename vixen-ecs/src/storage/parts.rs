//! An image as plain lists, which bytes can hold, and the way back.
//!
//! The way back trusts nothing. It fills a new storage through the calls that a world uses, and
//! refuses whatever no world could have had.
#![doc(hidden)]

use std::borrow::Cow;
use std::mem;

use super::image::Image;
use super::image::TableCopy;
use super::relations::RelationSet;
use super::rows::FIRST_TICK;
use super::slots::Slots;
use super::{
    Attachment, ComponentType, Rows, Side, Sight, SparseSet, Storage, TICK_STEP, Table, TableKey,
    Tick, Values,
};
use crate::component::Key;
use crate::entity::Entity;

/// Far beyond any game, and far from overflowing.
const LAST_TICK: Tick = 1 << 62;

/// Why parts make no world.
pub type Flaw = &'static str;

pub struct StorageParts {
    /// Of each slot's entity, or else of its next one.
    pub generations: Vec<u32>,
    /// The last one is reused first.
    pub free: Vec<u32>,
    pub tick: Tick,
    /// When a system last looked for the additions of each type that the groups have.
    pub looks: Vec<(&'static ComponentType, Tick)>,
    /// The tables come first. Equal contents give equal lists.
    pub groups: Vec<Group>,
}

/// Rows that are stored together.
pub struct Group {
    pub store: Store,
    /// The slot of each row's entity.
    pub holders: Vec<u32>,
    /// One for each type of a table, or else one.
    pub columns: Vec<GroupColumn>,
}

pub enum Store {
    Table(TableKey),
    Sparse {
        /// The slots of the holders that have it switched off.
        off: Vec<u32>,
    },
    Isotope(Key),
    /// Each source's edges are in their order.
    Edges {
        /// The slot of each row's target.
        targets: Vec<u32>,
        /// The rows, with each target's sources in their order.
        by_target: Vec<u32>,
    },
}

pub struct GroupColumn {
    pub values: Values,
    /// For a tracked type, when each value was added, and then when each was changed.
    pub ticks: Vec<Tick>,
}

fn slots_of(entities: &[Entity]) -> Vec<u32> {
    entities.iter().map(|entity| entity.index() as u32).collect()
}

impl Group {
    /// `types` are those that `rows` were made for.
    pub(super) fn of_rows(store: Store, types: &[&'static ComponentType], rows: &Rows) -> Self {
        let mut columns = Vec::new();
        let mut column = 0;
        for &ty in types {
            let ticks = (column + 1..column + Rows::width(ty)).map(|ticks| rows.ticks(ticks));
            let ticks = Vec::from_iter(ticks).concat();
            columns.push(GroupColumn { values: Values::of_column(ty, rows, column), ticks });
            column += Rows::width(ty);
        }
        Self { store, holders: slots_of(rows.entities()), columns }
    }

    pub(super) fn of_sparse_set(set: &SparseSet) -> Self {
        let is_off = |entity: &&Entity| set.row(**entity, Sight::Active).is_none();
        let off = set.rows().entities().iter().filter(is_off);
        let store = Store::Sparse { off: off.map(|entity| entity.index() as u32).collect() };
        Self::of_rows(store, &[set.ty], set.rows())
    }

    /// The rows of a set lie as its history has left them, so this puts them in order.
    pub(super) fn of_edges(set: &RelationSet) -> Self {
        let links = set.links();
        let count = set.rows().len();
        let in_order = |side: Side| {
            let end =
                |row| if side == Side::Targets { links.ends(row).0 } else { links.ends(row).1 };
            let mut ends: Vec<_> = (0..count).map(end).collect();
            ends.sort_unstable();
            ends.dedup();
            ends.into_iter().flat_map(move |entity| links.walk(entity, side)).map(|(_, row)| row)
        };
        let mut values = Values::new(set.ty());
        let mut holders = Vec::new();
        let mut targets = Vec::new();
        let mut new_rows = vec![0; count];
        for (row, new_row) in in_order(Side::Targets).zip(0..) {
            let (source, target) = links.ends(row);
            values.push_clone(set.value(row));
            holders.push(source.index() as u32);
            targets.push(target.index() as u32);
            new_rows[row] = new_row;
        }
        let by_target = in_order(Side::Sources).map(|row| new_rows[row]).collect();
        let columns = vec![GroupColumn { values, ticks: Vec::new() }];
        Self { store: Store::Edges { targets, by_target }, holders, columns }
    }
}

impl Image {
    pub fn take_apart(&self) -> StorageParts {
        self.home.check();
        let mut tables: Vec<_> =
            self.tables.iter().filter(|table| !table.rows.is_empty()).collect();
        tables.sort_by_key(|table| &table.key);
        let mut groups = Vec::new();
        for TableCopy { key, rows, .. } in tables {
            groups.push(Group::of_rows(Store::Table(TableKey::clone(key)), &key.types, rows));
        }
        let mut sets: Vec<_> = self.sparse.all_rows().chain(self.isotopes.all_rows()).collect();
        sets.retain(|(_, rows)| !rows.is_empty());
        sets.sort_by_key(|&(attachment, _)| attachment);
        for (Attachment { ty, key }, rows) in sets {
            groups.push(match self.sparse.get(ty.id) {
                Some(set) => Group::of_sparse_set(set),
                None => Group::of_rows(Store::Isotope(key), &[ty], rows),
            });
        }
        let relations = self.relations.sets.iter().filter(|set| !set.rows().is_empty());
        groups.extend(relations.map(Group::of_edges));

        let columns = groups.iter().flat_map(|group| &group.columns);
        let types = columns.map(|column| column.values.component_type());
        let mut looks: Vec<_> =
            types.filter_map(|ty| Some((ty, self.last_looks.get(ty.type_id)?))).collect();
        looks.sort();
        looks.dedup();
        let (generations, free) = self.slots.take_apart();
        StorageParts { generations, free, tick: self.tick, looks, groups }
    }
}

fn require(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw) }
}

impl Storage {
    pub(crate) fn assemble(parts: StorageParts) -> Result<Self, Flaw> {
        let StorageParts { generations, free, tick, looks, groups } = parts;
        let is_of_a_run = (FIRST_TICK..LAST_TICK).contains(&tick) && tick.is_multiple_of(TICK_STEP);
        require(is_of_a_run, "its tick is not valid")?;
        let mut storage = Self { tick, ..Self::new() };
        for (ty, look) in looks {
            require(look <= tick, "a tick lies in the future")?;
            storage.last_looks.note(ty.type_id, look);
        }
        *storage.slots = Slots::assemble(&generations, free).ok_or("its slots are not valid")?;
        for group in groups {
            storage.add_group(group)?;
        }
        require(!storage.slots.is_a_free_one_occupied(), "an entity lives in a free slot")?;
        storage.check_kinds()?;
        Ok(storage)
    }

    /// The live entities in these slots.
    pub fn living_in(&self, slots: &[u32]) -> Result<Vec<Entity>, Flaw> {
        let living = |&slot| self.slots.handle(slot).filter(|&held| self.locate(held).is_some());
        slots
            .iter()
            .map(living)
            .collect::<Option<_>>()
            .ok_or("it names an entity that is not alive")
    }

    fn add_group(&mut self, Group { store, holders, columns }: Group) -> Result<(), Flaw> {
        let types: Vec<_> = columns.iter().map(|column| column.values.component_type()).collect();
        let is_whole = |GroupColumn { values, ticks }: &GroupColumn| {
            let ticks_in_a_row = Rows::width(values.component_type()) - 1;
            values.len() == holders.len()
                && ticks.len() == holders.len() * ticks_in_a_row
                && ticks.iter().all(|&tick| tick <= self.tick)
        };
        require(!holders.is_empty() && columns.iter().all(is_whole), "a column is not valid")?;
        let cells = match (store, &types[..]) {
            (Store::Table(key), _) if key.types == types => self.add_table(&key, &holders)?,
            (Store::Sparse { off }, &[ty]) if ty.role.is_sparse() => {
                self.add_sparse_set(ty, &holders, &off)?
            }
            (Store::Isotope(key), &[ty])
                if ty.key_shape().is_some_and(|keys| keys.contains(key)) =>
            {
                let cells = self.living_in(&holders)?.into_iter().map(|holder| (holder, key));
                self.add_keyed(ty, cells.collect())?
            }
            (Store::Edges { targets, by_target }, &[ty]) if ty.relation().is_some() => {
                self.add_edges(ty, &holders, &targets, &by_target)?
            }
            _ => return Err("a type is not stored as it says"),
        };
        for GroupColumn { values, ticks } in columns {
            let ty = values.component_type();
            self.fill(Cow::Owned(values), |row| cells[row]);
            if ty.tracked {
                self.set_ticks(cells[0].0, ty, &ticks);
            }
        }
        Ok(())
    }

    /// This and the next three give rows of zeroes, and return the entity and the key of each.
    fn add_table(&mut self, key: &TableKey, holders: &[u32]) -> Result<Vec<(Entity, Key)>, Flaw> {
        require(Table::admits(key), "a table has types that no entity can")?;
        let table = self.tables.id_of(key);
        require(self.tables[table].rows().is_empty(), "a table is given twice")?;
        let place = |(row, &slot)| self.slots.occupy(slot, table, row);
        let entities: Option<Vec<_>> = holders.iter().enumerate().map(place).collect();
        let entities = entities.ok_or("an entity has no slot of its own")?;
        self.tables.with_room(table, entities.len(), self.tick).extend_zeroed(&entities, self.tick);
        Ok(entities.into_iter().map(|entity| (entity, 0)).collect())
    }

    fn add_sparse_set(
        &mut self,
        ty: &'static ComponentType,
        holders: &[u32],
        off: &[u32],
    ) -> Result<Vec<(Entity, Key)>, Flaw> {
        require(self.sparse.get(ty.id).is_none(), "a set is given twice")?;
        let entities = self.living_in(holders)?;
        self.add_zeroed_sparse(ty, entities.iter().copied());
        let off = self.living_in(off)?;
        let set = self.sparse.get_or_create(ty);
        require(set.rows().len() == entities.len(), TWICE)?;
        for entity in off {
            set.switch(entity, false);
        }
        Ok(entities.into_iter().map(|entity| (entity, 0)).collect())
    }

    fn add_keyed(
        &mut self,
        ty: &'static ComponentType,
        cells: Vec<(Entity, Key)>,
    ) -> Result<Vec<(Entity, Key)>, Flaw> {
        for &(entity, key) in &cells {
            require(self.add_zeroed_attachment(entity, Attachment { ty, key }), TWICE)?;
        }
        Ok(cells)
    }

    fn add_edges(
        &mut self,
        ty: &'static ComponentType,
        sources: &[u32],
        targets: &[u32],
        by_target: &[u32],
    ) -> Result<Vec<(Entity, Key)>, Flaw> {
        require(targets.len() == sources.len(), "an edge has no target")?;
        let keys = self.living_in(targets)?.into_iter().map(Entity::to_bits);
        let cells = self.living_in(sources)?.into_iter().zip(keys).collect();
        let cells = self.add_keyed(ty, cells)?;
        for &row in by_target {
            let &(source, key) = cells.get(row as usize).ok_or("an order names no edge")?;
            self.move_edge(ty, (Entity::from_bits(key), Side::Sources), source, Entity::NONE);
        }
        Ok(cells)
    }

    /// Gives every row of the column that `holder` has its value in the added and changed `ticks`.
    fn set_ticks(&mut self, holder: Entity, ty: &ComponentType, ticks: &[Tick]) {
        let location = self.locate(holder).expect("the holder is alive");
        let (rows, column) = match self.tables[location.table].column(ty.id, Sight::All) {
            Some(column) => (self.tables.with_room(location.table, 0, self.tick), column),
            None => (&mut self.sparse.get_mut(ty.id).expect("it has a set").rows, 0),
        };
        let (added, changed) = ticks.split_at(rows.len());
        rows.ticks_mut(column + 1).copy_from_slice(added);
        rows.ticks_mut(column + 2).copy_from_slice(changed);
    }

    fn check_kinds(&self) -> Result<(), Flaw> {
        for table in self.tables.as_slice() {
            let Some(kind) = table.key().kind().and_then(ComponentType::kind) else { continue };
            for &required in kind.required {
                let is_in_table = table.key().types.iter().any(|ty| ty.type_id == required);
                let holds =
                    |&entity: &Entity| self.sparse.held_by(entity).any(|ty| ty.type_id == required);
                let is_met = is_in_table || table.rows().entities().iter().all(holds);
                require(is_met, "an entity lacks what its kind requires")?;
            }
        }
        Ok(())
    }

    /// As [`copy_into`](Self::copy_into), without copying.
    pub fn into_image(mut self) -> Image {
        let mut image = Image::default();
        image.align_with(&self);
        for (id, TableCopy { rows, .. }) in (0..).zip(&mut image.tables) {
            self.tables.rebuild([id], self.tick, |[own]| mem::swap(own, rows));
        }
        let Self { slots, sparse, isotopes, relations, tick, last_looks, .. } = self;
        Image { slots, sparse, isotopes, relations, tick, last_looks, ..image }
    }
}

const TWICE: Flaw = "an entity has a value twice";
