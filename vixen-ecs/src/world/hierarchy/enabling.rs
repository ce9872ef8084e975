//! Switching entities and single components on and off.

use crate::component::Component;
use crate::entity::Entity;
use crate::error::{Error, Phrase};
use crate::storage::{Attachment, State};
use crate::world::World;
use crate::world::hooks::Anything;
use crate::world::hooks::operation::{Change, Operation};

/// # Enabling
///
/// Each entity and each component has its own flag. A component is *active* when its flag, its
/// entity's and every ancestor's are on. Queries pass over what is not active.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Light;
/// let mut world = World::new();
/// let [house, lamp] = [world.spawn(()), world.spawn(Light)];
/// world.set_parent(lamp, house)?;
/// world.set_enabled(house, false)?;
/// assert!(world.is_enabled(lamp) && !world.is_active::<Light>(lamp));
/// assert_eq!(world.query::<&Light>().count(), 0);
/// assert_eq!(world.query::<&Light>().filtered::<IncludeDisabled>().count(), 1);
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
impl World {
    /// Sets the entity's own flag. Enabling it never wakes a descendant whose own flag is off.
    ///
    /// # Errors
    /// If `entity` is not alive.
    pub fn set_enabled(&mut self, entity: Entity, enabled: bool) -> Result<(), Error> {
        self.expect_alive(entity, "be enabled or disabled")?;
        let needs_plan = !self.is_quiet(Anything, Change::Switched.events());
        self.operate(|operation| operation.set_enabled(entity, enabled, needs_plan));
        Ok(())
    }

    /// Sets the own flag of the entity's `T`. The flag goes when the component does.
    ///
    /// # Errors
    /// If `entity` is not alive, or has no `T`.
    pub fn set_component_enabled<T: Component>(
        &mut self,
        entity: Entity,
        enabled: bool,
    ) -> Result<(), Error> {
        self.switch(entity, Attachment::of::<T>(), enabled)
    }

    pub(crate) fn switch(
        &mut self,
        entity: Entity,
        attachment: Attachment,
        enabled: bool,
    ) -> Result<(), Error> {
        self.expect_attachment(entity, attachment)?;
        self.operate(|operation| operation.switch(entity, attachment, enabled));
        Ok(())
    }

    pub(in crate::world) fn expect_attachment(
        &self,
        entity: Entity,
        attachment: Attachment,
    ) -> Result<(), Error> {
        if !self.contains(entity) {
            return Err(Phrase::DEAD.spelling(entity, format_args!("have `{attachment}`")));
        }
        if !self.storage.has(entity, attachment) {
            return Err(Phrase::MISSING.spelling(entity, attachment));
        }
        Ok(())
    }

    /// Whether the entity is alive and its own flag is on.
    #[inline]
    pub fn is_enabled(&self, entity: Entity) -> bool {
        self.storage.state(entity).is_some_and(|state| state != State::Off)
    }

    /// Whether the entity has a `T` whose own flag is on.
    pub fn is_component_enabled<T: Component>(&self, entity: Entity) -> bool {
        self.storage.is_switched_on(entity, Attachment::of::<T>()) == Some(true)
    }

    /// Whether the entity and all its ancestors are enabled.
    #[inline]
    pub fn is_entity_active(&self, entity: Entity) -> bool {
        self.storage.state(entity) == Some(State::Active)
    }

    /// Whether the entity has a `T` that is enabled, as are the entity and all its ancestors.
    pub fn is_active<T: Component>(&self, entity: Entity) -> bool {
        self.storage.is_active(entity, Attachment::of::<T>())
    }
}

impl Operation<'_> {
    pub(in crate::world) fn set_enabled(
        &mut self,
        entity: Entity,
        enabled: bool,
        needs_plan: bool,
    ) {
        let parent = self.world.tree.parent(entity);
        let state = if enabled { self.world.state_if_enabled(parent) } else { State::Off };
        if (state == State::Active) == self.world.is_entity_active(entity) {
            return self.world.storage.set_state(entity, state);
        }
        if needs_plan {
            self.plan_subtree(entity, Change::Switched);
        }
        self.world.storage.set_state(entity, state);
        self.world.inherit_below(entity, false);
    }

    pub(in crate::world) fn switch(
        &mut self,
        entity: Entity,
        attachment: Attachment,
        enabled: bool,
    ) {
        self.plan(entity, attachment, Change::Switched);
        self.world.storage.switch(entity, attachment.ty, enabled);
    }
}
