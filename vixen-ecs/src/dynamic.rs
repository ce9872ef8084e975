//! Working with a world whose types are known only at run time: reflection, columns of values,
//! batches of entities, and the parts of a snapshot. vixen-scene is built on it.
//!
//! It is no API yet, and may change in any release. Every item is safe to call with any input. The
//! walks in [`walk`] and [`path`], [`Values`] and [`Batch`] are the candidates for a public one.

pub use crate::__submit as submit;
pub use crate::component::{
    AnyComponent, Descriptor, Key, KeyShape, Reflection, RelationRules, Role, Stored, Waiting,
};
pub use crate::reflect::pack::{Packer, Unpacker, packed_size};
pub use crate::reflect::{
    Fields, Hint, Keyed, KindId, Leaf, LeafMut, LeafType, Number, NumberMut, NumberType, Opaque,
    Shape, Spelling, Style,
};
pub use crate::registry::Registration;
pub use crate::snapshot::{
    Bookkeeping, Change, Gaps, SnapshotParts, Versions, include, included, restore_as_a_load,
    restore_for_a_look,
};
pub use crate::storage::{
    Attachment, ColumnView, ComponentType, Group, GroupColumn, Reach, State, StorageChange,
    StorageParts, Store, TableKey, Take, Values,
};
pub use crate::suggest::{advice, nearest, shortened};
pub use crate::world::{
    Batch, BatchColumn, BatchEntity, Carried, DerivedEvent, Era, IdFinder, NamedMark, Observer,
    Owner, Places, Plan, PortableLog, Revision, Stranded, Tap, Witness, derived_events,
    load_states, next_handles, observed, replace_events, revise, saved_states, send_events,
    show_instance, unread_events, watch_restores,
};

pub mod path {
    pub use crate::reflect::path::{
        follow, follow_mut, is_retired, read_id, resolve, resolve_fixed, segments, spell, spell_id,
        spell_key,
    };
}

pub mod walk {
    pub use crate::reflect::assign::*;
    pub use crate::reflect::copy::*;
    pub use crate::reflect::look::*;
    pub use crate::reflect::print::*;
    pub use crate::reflect::walk::*;
}

use std::borrow::Cow;

use crate::storage::Side;
use crate::{Commands, ComponentInfo, Entity, Error, ErrorKind, Reflect, RunError, World};

/// Every live entity, by slot.
pub fn live_entities(world: &World) -> impl Iterator<Item = Entity> {
    world.storage.slots().iter()
}

/// Whether the entity is alive or has been. Any other handle may yet come to name one.
pub fn has_given(world: &World, entity: Entity) -> bool {
    world.storage.slots().has_given(entity)
}

/// The number of an entity's slot, which no other live entity has.
#[inline]
pub fn slot_of(entity: Entity) -> usize {
    entity.index()
}

/// The live entity of a slot.
#[inline]
pub fn entity_in(world: &World, slot: u32) -> Option<Entity> {
    world.storage.slots().handle(slot).filter(|&entity| world.contains(entity))
}

/// `None` if it is dead.
pub fn state_of(world: &World, entity: Entity) -> Option<State> {
    world.storage.state(entity)
}

pub fn era_of(world: &World) -> Era {
    world.era()
}

/// The reverse of printing one.
pub fn parse_handle(text: &str) -> Option<Entity> {
    Entity::parse(text)
}

/// A number for a scene that is about to be spawned, above that of every earlier one.
pub fn next_load(world: &mut World) -> u64 {
    world.loads += 1;
    world.loads
}

/// Appends everything that the entity holds, its kind's tag included.
pub fn attachments(world: &World, entity: Entity, attachments: &mut Vec<Attachment>) {
    world.storage.attachments(entity, attachments);
}

pub fn attachment(
    world: &World,
    entity: Entity,
    attachment: Attachment,
) -> Option<&dyn AnyComponent> {
    world.storage.get_attachment(entity, attachment)
}

pub fn reflected(world: &World, entity: Entity, attachment: Attachment) -> Option<&dyn Reflect> {
    world.reflected(entity, attachment)
}

/// A clone of a component, skipped fields and all.
pub fn clone_attachment(world: &World, entity: Entity, attachment: Attachment) -> Option<Values> {
    let mut value = Values::new(attachment.ty);
    value.push_clone(world.storage.get_attachment(entity, attachment)?);
    Some(value)
}

/// Attaches the one value in `value`, or overwrites with it, as `insert` does.
pub fn put(world: &mut World, entity: Entity, key: Key, value: Values) -> Result<(), Error> {
    world.put(entity, Attachment { ty: value.component_type(), key }, value)
}

/// Drops what the entity holds, as `remove` does.
pub fn discard(world: &mut World, entity: Entity, attachment: Attachment) -> Result<(), Error> {
    world.discard(entity, attachment)
}

/// Sets the own flag of a component that has no keys.
pub fn switch(
    world: &mut World,
    entity: Entity,
    attachment: Attachment,
    on: bool,
) -> Result<(), Error> {
    world.switch(entity, attachment, on)
}

/// The component's own flag, or `None` if it is absent.
pub fn is_switched_on(world: &World, entity: Entity, attachment: Attachment) -> Option<bool> {
    world.storage.is_switched_on(entity, attachment)
}

/// Queues a call that spawns, and returns the handle of the first entity that it will make.
#[inline]
pub fn queue_spawn<E: std::fmt::Display>(
    commands: &mut Commands<'_>,
    spawn: impl FnOnce(&mut World) -> Result<Entity, E> + Send + Sync + 'static,
) -> Entity {
    commands.push_spawn(|world| spawn(world).map_err(|why| Error::new(ErrorKind::WrongValue, why)))
}

/// A derived resource, by its entry in the registry.
pub fn resource<'w>(world: &'w World, info: &ComponentInfo) -> Option<&'w dyn AnyComponent> {
    world.derived_resource(info)
}

/// Adds a clone of a derived resource, or replaces with it. Without a value it removes.
pub fn put_resource(world: &mut World, info: &ComponentInfo, value: Option<&dyn AnyComponent>) {
    world.put_resource(info, value);
}

/// Every entity, as a query that matched them all would give them.
pub fn in_table_order(world: &World) -> Vec<Entity> {
    world.storage.in_table_order()
}

/// Each sparse set, each key of an isotope and each target of a relation, with its holders in order.
pub fn sets(world: &World) -> impl Iterator<Item = (Attachment, Cow<'_, [Entity]>)> {
    world.storage.sets()
}

/// Has `entities` trade rows until they stand in that order: in `set`, or else in their tables.
pub fn arrange(world: &mut World, entities: &[Entity], set: Option<Attachment>) {
    world.storage.arrange(entities, set);
}

/// The edges that lead to `target`, each with its source.
pub fn edges_to(world: &World, target: Entity) -> impl Iterator<Item = (Entity, Attachment)> {
    world.storage.edges_to(target)
}

/// The edge of an exclusive relation that `attachment` would replace.
pub fn displaced_by(world: &World, source: Entity, attachment: Attachment) -> Option<Attachment> {
    world.storage.displaced_by(source, attachment)
}

/// What follows an edge among its source's targets, and among its target's sources.
pub fn followers(world: &World, source: Entity, edge: Attachment) -> Option<[Entity; 2]> {
    world.storage.followers(source, edge)
}

/// Moves an edge until it has these [`followers`]. It goes last where one is not there.
pub fn set_followers(world: &mut World, source: Entity, edge: Attachment, followers: [Entity; 2]) {
    if let Some(target) = edge.target() {
        world.storage.move_edge(edge.ty, (source, Side::Targets), target, followers[0]);
        world.storage.move_edge(edge.ty, (target, Side::Sources), source, followers[1]);
    }
}

/// The child of the same parent that follows `child`.
pub fn next_sibling(world: &World, child: Entity) -> Option<Entity> {
    world.next_sibling(child)
}

/// Moves `child` to just before `sibling` if they have the same parent, or last if that is none.
pub fn move_before(world: &mut World, child: Entity, sibling: Entity) {
    world.move_before(child, sibling);
}

/// The outcome of a run, with one more failure.
pub fn with_failure(outcome: Result<(), RunError>, system: &'static str, why: &str) -> RunError {
    RunError::with(outcome, system, Error::new(ErrorKind::WrongValue, why))
}
