//! Borrowing the values of an isotope.

use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::ptr::NonNull;

use crate::component::{Isotope, Key, KeyCodec};
use crate::entity::Entity;
use crate::opaque::debug_by_name;
use crate::storage::{ComponentType, IsotopeSet, Rows, State, Storage};

/// Reads the values of an [`Isotope`]. It comes from [`World::isotopes`](crate::World::isotopes),
/// and is also a system parameter.
pub struct Isotopes<'w, T> {
    storage: &'w Storage,
    set: Option<&'w IsotopeSet>,
    /// Invariant, since the set belongs to exactly this type.
    isotope: PhantomData<fn(T) -> T>,
}

impl<'w, T: Isotope> Isotopes<'w, T> {
    /// Whoever shares `storage` must not be writing `T` through an [`IsotopeWriter`].
    pub(crate) fn new(storage: &'w Storage) -> Self {
        Self { storage, set: storage.isotope_set(ComponentType::of::<T>()), isotope: PhantomData }
    }

    fn place(&self, entity: Entity, key: Key) -> Option<NonNull<T>> {
        let (rows, row) = self.set?.cell(entity, key)?;
        // SAFETY: the set is that of `T`, and the row exists.
        Some(unsafe { rows.column(0).at(row) })
    }

    /// The entity's value under `key`, even if the entity is disabled.
    pub fn get(&self, entity: Entity, key: T::Key) -> Option<&'w T> {
        // SAFETY: the place holds a value, and nothing writes `T` for `'w`.
        Some(unsafe { self.place(entity, key.encode_key())?.as_ref() })
    }

    /// The entity's keys and values, in the order of the keys, even if the entity is disabled.
    pub fn of(&self, entity: Entity) -> IsotopesOf<'w, T> {
        IsotopesOf { isotopes: Self { ..*self }, entity, least: Some(0) }
    }

    /// Every enabled entity that has `key`, with its value.
    pub fn with_key(&self, key: T::Key) -> IsotopeIter<'w, T> {
        let rows = self.set.and_then(|set| set.column(key.encode_key()));
        IsotopeIter { storage: self.storage, rows, row: 0, isotope: PhantomData }
    }
}

/// A system parameter that writes the values of an [`Isotope`].
/// To add or remove them in a system, use [`Commands`](crate::Commands).
pub struct IsotopeWriter<'w, T>(Isotopes<'w, T>);

impl<'w, T: Isotope> IsotopeWriter<'w, T> {
    /// # Safety
    /// Nothing else uses the values of `T` for `'w`.
    pub(crate) unsafe fn new(storage: &'w Storage) -> Self {
        storage.touch_keyed(T::DESCRIPTOR.role);
        Self(Isotopes::new(storage))
    }

    pub(crate) fn exclusive(storage: &'w mut Storage) -> Self {
        // SAFETY: the whole storage is borrowed mutably for `'w`.
        unsafe { Self::new(storage) }
    }

    /// As [`Isotopes::get`].
    pub fn get(&self, entity: Entity, key: T::Key) -> Option<&T> {
        self.0.get(entity, key)
    }

    /// As [`Isotopes::of`].
    pub fn of(&self, entity: Entity) -> IsotopesOf<'_, T> {
        self.0.of(entity)
    }

    /// As [`Isotopes::with_key`].
    pub fn with_key(&self, key: T::Key) -> IsotopeIter<'_, T> {
        self.0.with_key(key)
    }

    /// The entity's value under `key`, even if the entity is disabled.
    pub fn get_mut(&mut self, entity: Entity, key: T::Key) -> Option<&mut T> {
        self.reborrow().into_mut(entity, key)
    }

    /// Every enabled entity that has `key`, with its value.
    pub fn with_key_mut(&mut self, key: T::Key) -> IsotopeIterMut<'_, T> {
        self.reborrow().into_with_key(key)
    }

    fn reborrow(&mut self) -> IsotopeWriter<'_, T> {
        IsotopeWriter(Isotopes { ..self.0 })
    }

    pub(crate) fn into_mut(self, entity: Entity, key: T::Key) -> Option<&'w mut T> {
        // SAFETY: the place holds a value, and the result takes over the writer's rights.
        Some(unsafe { self.0.place(entity, key.encode_key())?.as_mut() })
    }

    pub(crate) fn into_with_key(self, key: T::Key) -> IsotopeIterMut<'w, T> {
        IsotopeIterMut(self.0.with_key(key))
    }
}

/// One entity's keys and values of an isotope.
#[must_use = "iterators are lazy"]
pub struct IsotopesOf<'w, T> {
    isotopes: Isotopes<'w, T>,
    entity: Entity,
    least: Option<Key>,
}

impl<'w, T: Isotope> Iterator for IsotopesOf<'w, T> {
    type Item = (T::Key, &'w T);

    fn next(&mut self) -> Option<Self::Item> {
        let key = self.isotopes.set?.next_key(self.entity, self.least?)?;
        self.least = key.checked_add(1);
        let key = T::Key::decode_key(key);
        Some((key, self.isotopes.get(self.entity, key)?))
    }
}

/// The enabled entities that have one key of an isotope, with their values.
#[must_use = "iterators are lazy"]
pub struct IsotopeIter<'w, T> {
    storage: &'w Storage,
    rows: Option<&'w Rows>,
    row: usize,
    isotope: PhantomData<fn(T) -> T>,
}

impl<T> IsotopeIter<'_, T> {
    fn next_place(&mut self) -> Option<(Entity, NonNull<T>)> {
        let rows = self.rows?;
        loop {
            let entity = *rows.entities().get(self.row)?;
            self.row += 1;
            if self.storage.state(entity) == Some(State::Active) {
                // SAFETY: the column is one of `T`, and the row exists.
                return Some((entity, unsafe { rows.column(0).at(self.row - 1) }));
            }
        }
    }
}

impl<'w, T: Isotope> Iterator for IsotopeIter<'w, T> {
    type Item = (Entity, &'w T);

    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: the place holds a value, and nothing writes `T` for `'w`.
        self.next_place().map(|(entity, place)| (entity, unsafe { place.as_ref() }))
    }
}

impl<T: Isotope> FusedIterator for IsotopeIter<'_, T> {}

/// As [`IsotopeIter`], with mutable values.
#[must_use = "iterators are lazy"]
pub struct IsotopeIterMut<'w, T>(IsotopeIter<'w, T>);

impl<'w, T: Isotope> Iterator for IsotopeIterMut<'w, T> {
    type Item = (Entity, &'w mut T);

    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: the iterator has a writer's rights for `'w`, and yields each row once.
        self.0.next_place().map(|(entity, mut place)| (entity, unsafe { place.as_mut() }))
    }
}

impl<T: Isotope> FusedIterator for IsotopeIterMut<'_, T> {}

debug_by_name!(Isotopes<'w, T>);
debug_by_name!(IsotopeWriter<'w, T>);
debug_by_name!(IsotopesOf<'w, T>);
debug_by_name!(IsotopeIter<'w, T>);
debug_by_name!(IsotopeIterMut<'w, T>);
