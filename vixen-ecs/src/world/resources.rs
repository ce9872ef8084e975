//! Values of which a world has one.

use std::any::{TypeId, type_name};

use super::World;
use crate::component::AnyComponent;
use crate::error::Error;
use crate::registry::ComponentInfo;

/// # Resources
///
/// A resource is any `Send + Sync + 'static` type, of which a world holds at most one. To have it
/// in snapshots, checksums and save games, derive [`Resource`](trait@crate::Resource).
///
/// ```
/// # use vixen_ecs::prelude::*;
/// struct Frame(u64);
///
/// let mut world = World::new();
/// world.insert_resource(Frame(0));
/// world.resource_mut::<Frame>()?.0 += 1;
/// assert_eq!(world.remove_resource::<Frame>()?.0, 1);
/// assert!(world.resource::<Frame>().is_err());
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
impl World {
    /// Adds the resource, dropping the one of its type that was there.
    pub fn insert_resource<R: Send + Sync + 'static>(&mut self, resource: R) {
        match self.resources.write(self.storage.tick) {
            Some(place) => *place = resource,
            None => _ = self.resources.insert(Box::new(resource), self.storage.tick),
        }
    }

    /// The resource of this type.
    ///
    /// # Errors
    /// If there is none.
    pub fn resource<R: Send + Sync + 'static>(&self) -> Result<&R, Error> {
        self.resources.get().ok_or_else(|| Error::missing_resource(type_name::<R>()))
    }

    /// The resource of this type. This counts as a [change](crate::Res::is_changed).
    ///
    /// # Errors
    /// If there is none.
    pub fn resource_mut<R: Send + Sync + 'static>(&mut self) -> Result<&mut R, Error> {
        self.resources
            .write(self.storage.tick)
            .ok_or_else(|| Error::missing_resource(type_name::<R>()))
    }

    pub(crate) fn derived_resource(&self, info: &ComponentInfo) -> Option<&dyn AnyComponent> {
        self.resources.get_any(info.component_type().type_id).map(info.resource().view)
    }

    /// Adds a clone of a derived resource, or replaces with it. Without a value it removes.
    pub(crate) fn put_resource(&mut self, info: &ComponentInfo, value: Option<&dyn AnyComponent>) {
        drop(match value {
            Some(value) => self.resources.insert((info.resource().boxed)(value), self.storage.tick),
            None => self.resources.remove(info.component_type().type_id),
        });
    }

    /// Takes the resource of this type out.
    ///
    /// # Errors
    /// If there is none.
    pub fn remove_resource<R: Send + Sync + 'static>(&mut self) -> Result<R, Error> {
        let resource = self.resources.remove(TypeId::of::<R>()).and_then(|any| any.downcast().ok());
        Ok(*resource.ok_or_else(|| Error::missing_resource(type_name::<R>()))?)
    }
}
