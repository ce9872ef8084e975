//! Attaching and detaching isotopes.

use std::marker::PhantomData;

use super::hooks::{HookEvent, for_each_hook};
use super::{HookId, World};
use crate::component::{DefaultComponent, Isotope, KeyCodec};
use crate::entity::Entity;
use crate::error::Error;
use crate::opaque::debug_by_name;
use crate::query::{IsotopeIter, IsotopeIterMut, IsotopeWriter, Isotopes, IsotopesOf};

/// # Isotopes
impl World {
    /// Reads the values of an [`Isotope`].
    pub fn isotopes<T: Isotope>(&self) -> Isotopes<'_, T> {
        Isotopes::new(&self.storage)
    }

    /// Adds, writes, removes and watches the values of an [`Isotope`].
    pub fn isotopes_mut<T: Isotope>(&mut self) -> IsotopesMut<'_, T> {
        IsotopesMut { world: self, isotope: PhantomData }
    }
}

/// Every call for the values of one [`Isotope`]. It comes from [`World::isotopes_mut`].
/// A system cannot add or remove at once, so it takes an [`IsotopeWriter`] instead.
///
/// The calls mean what those of [`World`] do, for one key.
pub struct IsotopesMut<'w, T> {
    world: &'w mut World,
    isotope: PhantomData<fn() -> T>,
}

macro_rules! isotope_hook {
    ($(#[$docs:meta])* $name:ident $event:ident) => {
        $(#[$docs])*
        pub fn $name(
            &mut self,
            hook: impl Fn(&mut World, Entity, T::Key) + Send + Sync + 'static,
        ) -> HookId {
            self.world.add_keyed_hook::<T>(HookEvent::$event, move |world, entity, key| {
                hook(world, entity, T::Key::decode_key(key))
            })
        }
    };
}

impl<T: Isotope> IsotopesMut<'_, T> {
    /// As [`Isotopes::get`].
    pub fn get(&self, entity: Entity, key: T::Key) -> Option<&T> {
        self.world.isotopes().get(entity, key)
    }

    /// As [`Isotopes::of`].
    pub fn of(&self, entity: Entity) -> IsotopesOf<'_, T> {
        self.world.isotopes().of(entity)
    }

    /// As [`Isotopes::with_key`].
    pub fn with_key(&self, key: T::Key) -> IsotopeIter<'_, T> {
        self.world.isotopes().with_key(key)
    }

    /// The entity's value under `key`, even if the entity is disabled.
    pub fn get_mut(&mut self, entity: Entity, key: T::Key) -> Option<&mut T> {
        IsotopeWriter::exclusive(&mut self.world.storage).into_mut(entity, key)
    }

    /// Every enabled entity that has `key`, with its value.
    pub fn with_key_mut(&mut self, key: T::Key) -> IsotopeIterMut<'_, T> {
        IsotopeWriter::exclusive(&mut self.world.storage).into_with_key(key)
    }

    /// The entity's value under `key`, which is added as zeroes if there is none.
    ///
    /// # Errors
    /// If `entity` is not alive, or a hook removes the new value.
    pub fn get_or_add(&mut self, entity: Entity, key: T::Key) -> Result<&mut T, Error> {
        self.world.get_or_add_keyed(entity, key.encode_key())
    }

    /// Attaches zeroes under `key`.
    ///
    /// # Errors
    /// If `entity` is not alive, or has the key already.
    pub fn add(&mut self, entity: Entity, key: T::Key) -> Result<(), Error> {
        self.world.add_keyed::<T>(entity, key.encode_key())
    }

    /// Attaches the [declared default](DefaultComponent) under `key`.
    ///
    /// # Errors
    /// As [`add`](Self::add).
    pub fn add_default(&mut self, entity: Entity, key: T::Key) -> Result<(), Error>
    where
        T: DefaultComponent,
    {
        self.world.add_default_keyed::<T>(entity, key.encode_key())
    }

    /// Attaches `value` under `key`, overwriting what is there.
    ///
    /// # Errors
    /// If `entity` is not alive.
    pub fn insert(&mut self, entity: Entity, key: T::Key, value: T) -> Result<(), Error> {
        self.world.insert_keyed(entity, key.encode_key(), value)
    }

    /// Detaches the value under `key`, and returns it.
    ///
    /// # Errors
    /// If `entity` is not alive, or lacks the key.
    pub fn remove(&mut self, entity: Entity, key: T::Key) -> Result<T, Error> {
        self.world.remove_keyed(entity, key.encode_key())
    }

    for_each_hook!(isotope_hook);
}

debug_by_name!(IsotopesMut<'w, T>);
