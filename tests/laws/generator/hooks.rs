//! Hooks that build what is not saved: a transient component, a skipped field, and entities.

use vixen_ecs::prelude::*;

use super::types::*;

pub fn install(world: &mut World) {
    world.on_set::<Mass>(weigh);
    world.on_remove::<Mass>(|world, entity| _ = world.remove::<Weight>(entity));
    world.on_set::<Label>(measure);
    world.on_add::<Turret>(arm);
    world.on_remove::<Turret>(disarm);
}

/// Whether a hook has spawned the entity. No play depends on such a one.
pub fn is_decoration(world: &World, entity: Entity) -> bool {
    world.has::<Barrel>(entity) || world.has::<Glow>(entity)
}

fn weigh(world: &mut World, entity: Entity) {
    let mass = world.get::<Mass>(entity).unwrap().0;
    _ = world.insert(entity, Weight(2 * mass));
}

fn measure(world: &mut World, entity: Entity) {
    let label = world.get_mut::<Label>(entity).unwrap();
    label.length = label.text.len();
}

fn decorations(world: &World, turret: Entity) -> Vec<Entity> {
    world.children(turret).filter(|&child| is_decoration(world, child)).collect()
}

fn arm(world: &mut World, turret: Entity) {
    // A clone of a tree has brought its own. A load must not have.
    let is_clone = world.resource::<Cloning>().is_ok() && !decorations(world, turret).is_empty();
    if is_clone {
        return;
    }
    for child in [world.spawn((Barrel, Transient)), world.spawn(Glow)] {
        world.set_parent(child, turret).unwrap();
    }
}

fn disarm(world: &mut World, turret: Entity) {
    for child in decorations(world, turret) {
        world.despawn(child).unwrap();
    }
}

/// A resource that is there while a tree is being cloned.
pub struct Cloning;
