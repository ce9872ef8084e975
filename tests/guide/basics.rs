use vixen_ecs::Error;
use vixen_ecs::prelude::*;

use crate::components::*;

#[test]
fn the_worlds_verbs() -> Result<(), Error> {
    // ANCHOR: verbs
    let mut world = World::new();
    let ship = world.spawn(Position(1.0)); // (), one component, or a tuple
    world.add::<Velocity>(ship)?; // zeroes; an error if it has one
    world.insert(ship, (Velocity(2.0), Frozen))?; // adds or overwrites
    world.get_mut::<Position>(ship).unwrap().0 += 1.0;
    assert_eq!(world.remove::<Velocity>(ship)?, Velocity(2.0));

    let twin = world.clone_entity(ship)?;
    world.despawn(ship)?;
    assert!(world.has::<Frozen>(twin) && !world.contains(ship));
    // ANCHOR_END: verbs

    // ANCHOR: bulk
    world.spawn_batch((0..100).map(|lane| Position(lane as f32)));
    world.spawn_zeroed::<(Position, Frozen)>(50);
    assert_eq!(world.add_all::<Velocity, Without<Frozen>>(), 100);
    assert_eq!(world.despawn_all::<With<Frozen>>(), 51);
    // ANCHOR_END: bulk
    Ok(())
}

#[test]
fn zeroes_and_defaults() -> Result<(), Error> {
    let mut world = World::new();
    // ANCHOR: defaults
    let [zeroed, fresh] = [world.spawn(()), world.spawn(())];
    world.add::<Health>(zeroed)?;
    world.add_default::<Health>(fresh)?;
    assert_eq!(world.get(zeroed), Some(&Health { current: 0.0, maximum: 0.0 }));
    assert_eq!(world.get(fresh), Some(&Health { current: 100.0, maximum: 100.0 }));
    // ANCHOR_END: defaults
    Ok(())
}

#[test]
fn queries() -> Result<(), Error> {
    let mut world = World::new();
    let ship = world.spawn((Position(0.0), Velocity(1.0)));
    let buoy = world.spawn((Position(9.0), Frozen));
    // ANCHOR: queries
    // With a closure, which is the fastest.
    world.query_mut::<(&mut Position, &Velocity)>().for_each(|(p, v)| p.0 += v.0);

    // Read-only, from `&World`.
    for (entity, position) in world.query::<(Entity, &Position)>().filtered::<Without<Frozen>>() {
        println!("{entity} is at {}", position.0);
    }

    // As slices, one set for each table.
    for (positions, velocities) in world.query_mut::<(&mut Position, &Velocity)>().chunks() {
        positions.iter_mut().zip(velocities).for_each(|(p, v)| p.0 += v.0);
    }

    // By handle.
    let mut positions = world.query_mut::<&mut Position>();
    let [first, second] = positions.get_disjoint_mut([ship, buoy])?;
    std::mem::swap(first, second);
    // ANCHOR_END: queries
    assert_eq!(world.get(buoy), Some(&Position(2.0)));
    Ok(())
}

#[test]
fn hierarchy_and_enabling() -> Result<(), Error> {
    let mut world = World::new();
    // ANCHOR: hierarchy
    let [level, cart, wheel] =
        [world.spawn(SceneRoot), world.spawn(()), world.spawn(Velocity(1.0))];
    world.set_parent(cart, level)?; // `Entity::NONE` detaches
    world.set_parent(wheel, cart)?;
    assert_eq!(world.scene_of(wheel), Some(level));

    world.set_enabled(cart, false)?;
    assert!(world.is_enabled(wheel) && !world.is_active::<Velocity>(wheel));
    assert_eq!(world.query::<&Velocity>().count(), 0);

    world.despawn(level)?; // and everything under it
    assert!(world.is_empty());
    // ANCHOR_END: hierarchy
    Ok(())
}

#[test]
fn structs_of_terms() {
    let mut world = World::new();
    let [ship, _] = [
        world.spawn((Position(0.0), Velocity(2.0))),
        world.spawn((Position(0.0), Velocity(2.0), Frozen)),
    ];
    // ANCHOR: named_terms
    #[derive(QueryData)]
    struct Mover<'w> {
        position: &'w mut Position,
        velocity: &'w Velocity,
        is_frozen: Has<Frozen>,
    }

    for mover in world.query_mut::<Mover>() {
        if !*mover.is_frozen {
            mover.position.0 += mover.velocity.0;
        }
    }
    // ANCHOR_END: named_terms
    assert_eq!(world.get::<Position>(ship).unwrap().0, 2.0);
    assert_eq!(world.query::<&Position>().iter().map(|position| position.0).sum::<f32>(), 2.0);
}
