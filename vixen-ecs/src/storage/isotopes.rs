//! Several values of one type on an entity, in a column for each key.

use super::held_keys::HeldKeys;
use super::seeded::SeededMap;
use super::stamp::Copied;
use super::transition::grown_to;
use super::{Attachment, ComponentType, Rows, Storage};
use crate::component::{Key, Stored};
use crate::entity::Entity;
use crate::unwind::FirstPanic;

const MOST_SPARE_COLUMNS: usize = 16;

/// Every value of one isotope. Nothing here is indexed by key, so a large key costs no more
/// than a small one.
pub struct IsotopeSet {
    ty: &'static ComponentType,
    /// None is empty, so keys that come and go leave nothing behind.
    columns: Vec<(Key, Rows)>,
    positions: SeededMap<Key, usize>,
    /// By slot.
    held: Vec<HeldKeys>,
    /// A few emptied columns, so that a key which comes and goes allocates nothing.
    spare: Vec<Rows>,
}

impl IsotopeSet {
    fn new(ty: &'static ComponentType) -> Self {
        Self {
            ty,
            columns: Vec::new(),
            positions: SeededMap::default(),
            held: Vec::new(),
            spare: Vec::new(),
        }
    }

    #[inline]
    pub fn column(&self, key: Key) -> Option<&Rows> {
        Some(&self.columns[*self.positions.get(&key)?].1)
    }

    /// The keys in the entity's slot, in order.
    pub fn keys_of(&self, entity: Entity) -> impl Iterator<Item = Key> + use<'_> {
        self.held.get(entity.index()).into_iter().flat_map(HeldKeys::iter)
    }

    /// The first key in the entity's slot that is not below `least`.
    #[inline]
    pub fn next_key(&self, entity: Entity, least: Key) -> Option<Key> {
        Some(self.held.get(entity.index())?.at_least(least)?.0)
    }

    /// The column and the row of the entity's value. A stale handle has none.
    #[inline]
    pub fn cell(&self, entity: Entity, key: Key) -> Option<(&Rows, usize)> {
        let (_, row) = self.held.get(entity.index())?.at_least(key).filter(|held| held.0 == key)?;
        let rows = self.column(key)?;
        let row = row as usize;
        if rows.entities()[row] == entity { Some((rows, row)) } else { None }
    }

    fn push_zeroed(&mut self, entity: Entity, key: Key) {
        assert!(self.next_key(entity, key) != Some(key), "the key is absent");
        let position = *self.positions.entry(key).or_insert_with(|| {
            self.columns.push((key, self.spare.pop().unwrap_or_else(|| Rows::new(&[self.ty]))));
            self.columns.len() - 1
        });
        let rows = &mut self.columns[position].1;
        rows.extend_zeroed(&[entity], 0);
        grown_to(&mut self.held, entity.index()).set(key, rows.len() as u32 - 1);
    }

    /// Takes the key from the entity, and has `remove` take its row out of the column.
    fn remove(&mut self, entity: Entity, key: Key, remove: impl FnOnce(&mut Rows, usize)) {
        let Some(row) = self.held.get_mut(entity.index()).and_then(|held| held.remove(key)) else {
            return;
        };
        let position = self.positions[&key];
        let moved = *self.columns[position].1.entities().last().expect("no column is empty");
        if moved.index() != entity.index() {
            self.held[moved.index()].set(key, row);
        }
        if self.columns[position].1.len() > 1 {
            return remove(&mut self.columns[position].1, row as usize);
        }
        let (_, mut emptied) = self.columns.swap_remove(position);
        self.positions.remove(&key);
        if let Some(&(displaced, _)) = self.columns.get(position) {
            self.positions.insert(displaced, position);
        }
        remove(&mut emptied, row as usize);
        if self.spare.len() < MOST_SPARE_COLUMNS {
            self.spare.push(emptied);
        }
    }

    /// Each holder, once for each of its keys.
    fn holders(columns: &[(Key, Rows)]) -> impl Iterator<Item = &Entity> {
        columns.iter().flat_map(|(_, rows)| rows.entities())
    }

    /// Leaves the columns empty, so only `copy_from` can follow.
    fn clear(&mut self, panic: &mut FirstPanic) {
        Self::holders(&self.columns).for_each(|holder| self.held[holder.index()].clear());
        self.columns.iter_mut().for_each(|(_, rows)| _ = panic.catch(|| rows.clear()));
    }

    /// For a set that is clear.
    fn copy_from(&mut self, source: &Self) {
        self.columns.resize_with(source.columns.len(), Default::default);
        for ((key, rows), source) in self.columns.iter_mut().zip(&source.columns) {
            rows.copy_from(&source.1);
            *key = source.0;
        }
        self.positions.clone_from(&source.positions);
        for holder in Self::holders(&source.columns) {
            let held = grown_to(&mut self.held, holder.index());
            if held.is_empty() {
                held.copy_from(&source.held[holder.index()]);
            }
        }
        self.spare.retain(|_| self.ty == source.ty);
        self.ty = source.ty;
    }
}

#[derive(Default)]
pub(super) struct IsotopeSets(Vec<IsotopeSet>);

impl IsotopeSets {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn get(&self, ty: &ComponentType) -> Option<&IsotopeSet> {
        self.0.iter().find(|set| set.ty == ty)
    }

    fn get_or_create(&mut self, ty: &'static ComponentType) -> &mut IsotopeSet {
        match self.0.iter().position(|set| set.ty == ty) {
            Some(position) => &mut self.0[position],
            None => self.0.push_mut(IsotopeSet::new(ty)),
        }
    }

    pub(super) fn held_by(&self, entity: Entity) -> impl Iterator<Item = Attachment> {
        self.0
            .iter()
            .flat_map(move |set| set.keys_of(entity).map(|key| Attachment { ty: set.ty, key }))
    }

    pub(super) fn push_zeroed(&mut self, entity: Entity, attachment: Attachment) {
        self.get_or_create(attachment.ty).push_zeroed(entity, attachment.key);
    }

    pub(super) fn discard(&mut self, entity: Entity, attachment: Attachment) {
        self.get_or_create(attachment.ty).remove(entity, attachment.key, Rows::remove);
    }

    pub(super) fn clone_all(&mut self, original: Entity, copy: Entity) {
        for set in &mut self.0 {
            let mut least = Some(0);
            while let Some((key, row)) =
                least.and_then(|from| set.held.get(original.index())?.at_least(from))
            {
                let rows = &mut set.columns[set.positions[&key]].1;
                rows.push_clone(row as usize, copy, 0);
                grown_to(&mut set.held, copy.index()).set(key, rows.len() as u32 - 1);
                least = key.checked_add(1);
            }
        }
    }

    pub(super) fn discard_all(&mut self, entity: Entity, panic: &mut FirstPanic) {
        for set in &mut self.0 {
            while let Some(key) = set.held.get(entity.index()).and_then(HeldKeys::last) {
                panic.catch(|| set.remove(entity, key, Rows::remove));
            }
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        for set in &mut self.0 {
            set.held.truncate(
                set.held.iter().rposition(|keys| !keys.is_empty()).map_or(0, |last| last + 1),
            );
            set.held.iter_mut().for_each(HeldKeys::shrink_to_fit);
            set.held.shrink_to_fit();
            set.columns.iter_mut().for_each(|(_, rows)| rows.shrink_to_fit());
            set.columns.shrink_to_fit();
            set.positions.shrink_to_fit();
            set.spare = Vec::new();
        }
    }

    pub(super) fn swap(&mut self, Attachment { ty, key }: Attachment, first: usize, second: usize) {
        let set = self.get_or_create(ty);
        let position = set.positions[&key];
        set.columns[position].1.swap(first, second);
        for row in [first, second] {
            let holder = set.columns[position].1.entities()[row];
            set.held[holder.index()].set(key, row as u32);
        }
    }

    pub(super) fn all_rows(&self) -> impl Iterator<Item = (Attachment, &Rows)> {
        let columns =
            self.0.iter().flat_map(|set| set.columns.iter().map(|column| (set.ty, column)));
        columns.map(|(ty, (key, rows))| (Attachment { ty, key: *key }, rows))
    }

    pub(super) fn clear(&mut self, panic: &mut FirstPanic) {
        self.0.iter_mut().for_each(|set| set.clear(panic));
    }
}

impl Copied for IsotopeSets {
    fn is_steady(&self) -> bool {
        self.0.iter().all(|set| set.ty.is_steady())
    }

    fn copy_from(&mut self, source: &Self) {
        let mut panic = FirstPanic::default();
        self.clear(&mut panic);
        panic.resume();
        self.0.truncate(source.0.len());
        self.0.extend(source.0[self.0.len()..].iter().map(|set| IsotopeSet::new(set.ty)));
        self.0.iter_mut().zip(&source.0).for_each(|(set, source)| set.copy_from(source));
    }
}

impl Storage {
    /// Moves the entity's value under `key` out.
    pub(super) fn take_isotope<T: Stored>(&mut self, entity: Entity, key: Key) -> Option<T> {
        let set = self.isotopes.get_or_create(ComponentType::of::<T>());
        set.cell(entity, key)?;
        let mut value = None;
        // SAFETY: the set is that of `T`.
        set.remove(entity, key, |rows, row| value = Some(unsafe { rows.take(row) }));
        value
    }
}
