//! Attaching and detaching a value that has a key: an isotope's, or an edge.

use std::any::Any;
use std::mem;
use std::sync::Arc;

use super::components::Intent;
use super::hooks::{HookEvent, HookTopic};
use super::{HookId, World};
use crate::component::{DefaultComponent, Key, Stored};
use crate::entity::Entity;
use crate::error::{Error, Phrase};
use crate::storage::{Attachment, ComponentType, Storage};

fn keyed<T: Stored>(key: Key) -> Attachment {
    Attachment { ty: ComponentType::of::<T>(), key }
}

fn place<T: Stored>(storage: &mut Storage, entity: Entity, at: Attachment) -> Option<&mut T> {
    (storage.get_attachment_mut(entity, at)? as &mut dyn Any).downcast_mut()
}

/// Returns the value that was there. New zeroes only kept the place, and are no value to drop.
fn replace<T: Stored>(place: Option<&mut T>, value: T, is_new: bool) -> Option<T> {
    let old = mem::replace(place.expect("the value is attached"), value);
    if is_new {
        mem::forget(old);
        return None;
    }
    Some(old)
}

/// Each means what the call of its name does for a component.
impl World {
    fn add_quietly(&mut self, entity: Entity, attachment: Attachment) -> bool {
        self.is_quiet(attachment.ty, Intent::Add.events())
            && self.storage.add_zeroed_attachment(entity, attachment)
    }

    pub(super) fn add_keyed<T: Stored>(&mut self, entity: Entity, key: Key) -> Result<(), Error> {
        let attachment = keyed::<T>(key);
        if self.add_quietly(entity, attachment) {
            return Ok(());
        }
        self.change(entity, &[attachment], Intent::Add, &mut |storage| {
            _ = storage.add_zeroed_attachment(entity, attachment)
        })
    }

    pub(super) fn get_or_add_keyed<T: Stored>(
        &mut self,
        entity: Entity,
        key: Key,
    ) -> Result<&mut T, Error> {
        let attachment = keyed::<T>(key);
        if !self.storage.has(entity, attachment) {
            self.add_keyed::<T>(entity, key)?;
        }
        place(&mut self.storage, entity, attachment)
            .ok_or_else(|| Phrase::MISSING.spelling(entity, attachment))
    }

    pub(super) fn add_default_keyed<T: Stored + DefaultComponent>(
        &mut self,
        entity: Entity,
        key: Key,
    ) -> Result<(), Error> {
        self.permit(entity, &[keyed::<T>(key)], Intent::Add)?;
        self.insert_keyed(entity, key, T::default_value())
    }

    pub(super) fn insert_keyed<T: Stored>(
        &mut self,
        entity: Entity,
        key: Key,
        value: T,
    ) -> Result<(), Error> {
        let attachment = keyed::<T>(key);
        if self.add_quietly(entity, attachment) {
            replace(place(&mut self.storage, entity, attachment), value, true);
            return Ok(());
        }
        // The old value is dropped last, so that a panic in a `Drop` loses no event.
        let mut value = Some(value);
        let mut old = None;
        let outcome = self.change(entity, &[attachment], Intent::Insert, &mut |storage| {
            let is_new = storage.add_zeroed_attachment(entity, attachment);
            let place = place(storage, entity, attachment);
            old = value.take().and_then(|value| replace(place, value, is_new));
        });
        drop((value, old));
        outcome
    }

    pub(super) fn remove_keyed<T: Stored>(&mut self, entity: Entity, key: Key) -> Result<T, Error> {
        let attachment = keyed::<T>(key);
        if self.is_quiet(attachment.ty, Intent::Remove.events())
            && let Some(value) = self.storage.take_keyed(entity, key)
        {
            return Ok(value);
        }
        let mut value = None;
        self.change(entity, &[attachment], Intent::Remove, &mut |storage| {
            value = storage.take_keyed(entity, key)
        })?;
        Ok(value.expect("the removal was permitted"))
    }

    pub(super) fn add_keyed_hook<T: Stored>(
        &mut self,
        event: HookEvent,
        hook: impl Fn(&mut World, Entity, Key) + Send + Sync + 'static,
    ) -> HookId {
        self.add_hook(HookTopic { ty: Some(ComponentType::of::<T>()), event }, Arc::new(hook))
    }
}
