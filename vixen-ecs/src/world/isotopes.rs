//! Attaching and detaching isotopes.

use std::marker::PhantomData;
use std::sync::Arc;

use super::components::Intent;
use super::hooks::{Event, Topic, for_each_hook};
use super::{HookId, World};
use crate::component::{DefaultComponent, Isotope, KeyCodec};
use crate::entity::Entity;
use crate::error::{Error, Phrase};
use crate::opaque::debug_by_name;
use crate::query::{IsotopeIter, IsotopeIterMut, IsotopeWriter, Isotopes, IsotopesOf};
use crate::storage::{Attachment, ComponentType};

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

    pub(super) fn add_attachment(
        &mut self,
        entity: Entity,
        attachment: Attachment,
    ) -> Result<(), Error> {
        self.change(entity, &[attachment], Intent::Add, &mut |storage| {
            _ = storage.add_zeroed_attachment(entity, attachment)
        })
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
        pub fn $name(&mut self, hook: impl Fn(&mut World, Entity, T::Key) + Send + Sync + 'static) -> HookId {
            let topic = Topic { ty: Some(ComponentType::of::<T>()), event: Event::$event };
            self.world.add_hook(topic, Arc::new(move |world, entity, key| hook(world, entity, T::Key::decode_key(key))))
        }
    };
}

impl<T: Isotope> IsotopesMut<'_, T> {
    fn attachment(key: T::Key) -> Attachment {
        Attachment { ty: ComponentType::of::<T>(), key: key.encode_key() }
    }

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
        if self.get(entity, key).is_none() {
            self.add(entity, key)?;
        }
        self.get_mut(entity, key)
            .ok_or_else(|| Phrase::MISSING.spelling(entity, Self::attachment(key)))
    }

    /// Attaches zeroes under `key`.
    ///
    /// # Errors
    /// If `entity` is not alive, or has the key already.
    pub fn add(&mut self, entity: Entity, key: T::Key) -> Result<(), Error> {
        self.world.add_attachment(entity, Self::attachment(key))
    }

    /// Attaches the [declared default](DefaultComponent) under `key`.
    ///
    /// # Errors
    /// As [`add`](Self::add).
    pub fn add_default(&mut self, entity: Entity, key: T::Key) -> Result<(), Error>
    where
        T: DefaultComponent,
    {
        self.world.permit(entity, &[Self::attachment(key)], Intent::Add)?;
        self.insert(entity, key, T::default_value())
    }

    /// Attaches `value` under `key`, overwriting what is there.
    ///
    /// # Errors
    /// If `entity` is not alive.
    pub fn insert(&mut self, entity: Entity, key: T::Key, value: T) -> Result<(), Error> {
        let (attachment, mut value, mut replaced) = (Self::attachment(key), Some(value), None);
        let outcome = self.world.change(entity, &[attachment], Intent::Insert, &mut |storage| {
            let is_new = storage.add_zeroed_attachment(entity, attachment);
            let place = IsotopeWriter::exclusive(storage).into_mut(entity, key);
            let old = place.zip(value.take()).map(|(place, value)| std::mem::replace(place, value));
            // New zeroes only kept the place, and were never a value to drop.
            if is_new { std::mem::forget(old) } else { replaced = old }
        });
        drop((value, replaced));
        outcome
    }

    /// Detaches the value under `key`, and returns it.
    ///
    /// # Errors
    /// If `entity` is not alive, or lacks the key.
    pub fn remove(&mut self, entity: Entity, key: T::Key) -> Result<T, Error> {
        let (attachment, mut value) = (Self::attachment(key), None);
        self.world.change(entity, &[attachment], Intent::Remove, &mut |storage| {
            value = storage.take_isotope(entity, attachment.key)
        })?;
        Ok(value.expect("the removal was permitted"))
    }

    for_each_hook!(isotope_hook);
}

debug_by_name!(IsotopesMut<'w, T>);
