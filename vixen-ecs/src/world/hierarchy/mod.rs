//! Parents, children, scenes and dirtiness.

// The derives export a static there.
#![cfg_attr(target_family = "wasm", allow(unsafe_code))]

pub(super) mod enabling;
mod moves;
pub(super) mod tree;
mod walks;

pub use walks::{Ancestors, Children, Descendants};

use bytemuck::Zeroable;

use super::World;
use super::hooks::operation::Change;
use super::hooks::{Anything, Subject};
use crate::entity::Entity;
use crate::error::{Error, ErrorKind};
use crate::storage::{Flaw, State};

/// Makes its entity a scene, whose members are its descendants. Despawning it unloads them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Zeroable, crate::Component)]
pub struct SceneRoot;

/// Keeps its entity, and all that lies under it, out of every scene file and save game. Put it on
/// what a hook or a system builds from other things, and will build again after a load.
///
/// Snapshots and checksums still have the entity.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Turret;
/// # #[derive(Clone, Zeroable, Component)] struct Barrel;
/// let mut world = World::new();
/// world.on_add::<Turret>(|world, turret| {
///     let barrel = world.spawn((Barrel, Transient));
///     world.set_parent(barrel, turret).unwrap();
/// });
/// let turret = world.spawn(Turret);
/// assert!(world.children(turret).all(|child| world.has::<Transient>(child)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Zeroable, crate::Component)]
#[vixen(transient, name = "VixenTransient")]
pub struct Transient;

/// # Hierarchy
///
/// ```
/// # use vixen_ecs::prelude::*;
/// let mut world = World::new();
/// let [level, cart, wheel] = [world.spawn(SceneRoot), world.spawn(()), world.spawn(())];
/// world.set_parent(cart, level)?;
/// world.set_parent(wheel, cart)?;
/// assert_eq!(world.scene_of(wheel), Some(level));
/// assert!(world.children(cart).eq([wheel]));
/// assert!(world.set_parent(cart, wheel).is_err());
/// world.despawn(level)?;
/// assert!(world.is_empty());
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
impl World {
    /// Makes `child` the last child of `parent`, or a root if that is [`Entity::NONE`].
    /// Naming the parent that it has changes nothing.
    ///
    /// # Errors
    /// If either is not alive or is being despawned, or `parent` is `child` or lies under it.
    pub fn set_parent(&mut self, child: Entity, parent: Entity) -> Result<(), Error> {
        let parent = parent.some();
        if self.permit_parent(child, parent)? {
            if self.is_move_heard(child, parent) {
                self.operate(|operation| {
                    operation.plan_subtree(child, Change::Reparented);
                    operation.world.reparent(child, parent);
                });
            } else {
                self.reparent(child, parent);
            }
        }
        Ok(())
    }

    /// Planning walks the subtree, so it is done only if some hook may want the result.
    fn is_move_heard(&mut self, child: Entity, parent: Option<Entity>) -> bool {
        self.scene_under(parent) != self.tree.scene(child)
            && !self.is_quiet(Anything, Change::Rescoped.events())
            || Some(self.state_under(parent, child)) != self.storage.state(child)
                && !self.is_quiet(Anything, Change::Switched.events())
            || self.is_dirt_heard(child)
    }

    fn is_dirt_heard(&mut self, top: Entity) -> bool {
        let events = Change::Dirtied.events();
        self.concerns(Anything, events)
            && (self.tree)
                .any_hears(top, |at| at.hears(events, &mut self.hooks.watched, &self.storage))
    }

    /// Gives `child` a parent that is permitted, and tells no hook.
    pub(super) fn reparent(&mut self, child: Entity, parent: Option<Entity>) {
        self.tree.unlink(child);
        if let Some(parent) = parent {
            self.tree.link(child, parent, None);
        }
        if self.inherit(child) {
            self.inherit_below(child, false);
        }
    }

    /// Whether that parent would be a change, unless it is refused.
    pub(super) fn permit_parent(
        &self,
        child: Entity,
        parent: Option<Entity>,
    ) -> Result<bool, Error> {
        self.expect_alive(child, "be given a parent")?;
        if self.tree.parent(child) == parent {
            return Ok(false);
        }
        if self.is_despawning(child) {
            return Err(Error::despawning(child, "parent"));
        }
        if let Some(parent) = parent {
            self.expect_alive(parent, "be given a child")?;
            if self.is_despawning(parent) {
                return Err(Error::despawning(parent, "children"));
            }
            if self.tree.is_within(parent, child) {
                let predicate = format_args!(
                    "cannot go under {parent}, as that makes a cycle; detach one first"
                );
                return Err(Error::about(child, ErrorKind::Cycle, predicate));
            }
        }
        Ok(true)
    }

    /// The entity's parent.
    #[inline]
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        if self.contains(entity) { self.tree.parent(entity) } else { None }
    }

    /// The entity's children, in the order in which they were given to it.
    #[inline]
    pub fn children(&self, entity: Entity) -> Children<'_> {
        let next = if self.contains(entity) { self.tree.first_child(entity) } else { None };
        Children { tree: &self.tree, next }
    }

    pub(crate) fn next_sibling(&self, child: Entity) -> Option<Entity> {
        self.parent(child).and_then(|_| self.tree.next_sibling(child))
    }

    /// Everything under the entity, each parent before its children.
    #[inline]
    pub fn descendants(&self, entity: Entity) -> Descendants<'_> {
        Descendants { tree: &self.tree, top: entity, next: self.children(entity).next }
    }

    /// Everything above the entity, from its parent up.
    #[inline]
    pub fn ancestors(&self, entity: Entity) -> Ancestors<'_> {
        Ancestors { tree: &self.tree, next: self.parent(entity) }
    }

    /// The nearest [`SceneRoot`] strictly above the entity.
    #[inline]
    pub fn scene_of(&self, entity: Entity) -> Option<Entity> {
        if self.contains(entity) { self.tree.scene(entity).some() } else { None }
    }

    /// Fires `on_dirty` for the components of `entity` and of its descendants, parents first.
    ///
    /// # Errors
    /// If `entity` is not alive.
    pub fn mark_dirty(&mut self, entity: Entity) -> Result<(), Error> {
        self.expect_alive(entity, "be marked dirty")?;
        if self.is_dirt_heard(entity) {
            self.operate(|operation| operation.plan_subtree(entity, Change::Dirtied));
        }
        Ok(())
    }

    /// Moves `child` to just before `sibling` if they have the same parent, or last if that is none.
    pub(crate) fn move_before(&mut self, child: Entity, sibling: Entity) {
        if let Some(parent) = self.parent(child)
            && child != sibling
            && (sibling.is_none() || self.parent(sibling) == Some(parent))
        {
            self.tree.unlink(child);
            self.tree.link(child, parent, sibling.some());
        }
    }

    pub(super) fn scene_under(&self, parent: Option<Entity>) -> Entity {
        parent.map_or(Entity::NONE, |parent| {
            if self.has::<SceneRoot>(parent) { parent } else { self.tree.scene(parent) }
        })
    }

    fn state_under(&self, parent: Option<Entity>, child: Entity) -> State {
        match self.storage.state(child) {
            Some(State::Off) => State::Off,
            _ => self.state_if_enabled(parent),
        }
    }

    pub(super) fn state_if_enabled(&self, parent: Option<Entity>) -> State {
        match parent.and_then(|parent| self.storage.state(parent)) {
            None | Some(State::Active) => State::Active,
            Some(_) => State::Inherited,
        }
    }

    /// Takes the entity's scene and state from its parent, and says whether either changed.
    pub(super) fn inherit(&mut self, entity: Entity) -> bool {
        let parent = self.tree.parent(entity);
        let scene = self.scene_under(parent);
        let state = self.state_under(parent, entity);
        let is_new_state = self.storage.state(entity) != Some(state);
        if is_new_state {
            self.storage.set_state(entity, state);
        }
        self.tree.set_scene(entity, scene) || is_new_state
    }

    /// Gives each child of a world that has no hierarchy its parent, and moves no row.
    pub(crate) fn assemble_tree(
        &mut self,
        links: impl Iterator<Item = (Entity, Entity)>,
    ) -> Result<(), Flaw> {
        for (child, parent) in links {
            if self.tree.parent(child).is_some() {
                return Err("an entity has two parents");
            }
            self.tree.link(child, parent, None);
        }
        let mut reached = 0;
        for top in self.tops() {
            let mut next = Some(top);
            while let Some(at) = next {
                let parent = self.tree.parent(at);
                if self.storage.state(at) != Some(self.state_under(parent, at)) {
                    return Err("an entity is not as active as its parent makes it");
                }
                self.tree.set_scene(at, self.scene_under(parent));
                reached += 1;
                next = self.tree.after(top, at, true);
            }
        }
        if reached == self.len() { Ok(()) } else { Err("its parents form a cycle") }
    }

    /// The entities that have no parent, by slot.
    pub(super) fn tops(&self) -> Vec<Entity> {
        self.storage.slots().iter().filter(|&entity| self.tree.parent(entity).is_none()).collect()
    }

    /// Passes them on to the descendants, stopping where nothing changes unless `everywhere`.
    pub(super) fn inherit_below(&mut self, top: Entity, everywhere: bool) {
        let mut next = self.tree.first_child(top);
        while let Some(at) = next {
            let descend = self.inherit(at) || everywhere;
            next = self.tree.after(top, at, descend);
        }
    }
}
