//! Handles that name nothing, and types that must not share an id.
//!
//! Only a unit test of the slots can reach a slot's last generation in reasonable time.

use std::sync::{Arc, OnceLock};

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

use crate::fixture::*;
use crate::ledger::{Ledger, panic_of, token};

/// Checks that every call refuses `entity`, and that none changes the world.
#[track_caller]
fn assert_names_nothing(world: &mut World, entity: Entity) {
    let (before, other) = ((everyone(world), held_by(world)), everyone(world)[0]);
    let found = [
        world.contains(entity),
        world.get::<Dense>(entity).is_some(),
        world.get::<Sparse>(entity).is_some(),
        world.get_mut::<Tracked>(entity).is_some(),
        world.get_mut::<SparseTracked>(entity).is_some(),
        world.query::<Option<&Sparse>>().get(entity).is_some(),
        world.query_mut::<&mut Dense>().get_mut(entity).is_some(),
        world.query_mut::<&mut Sparse>().get_disjoint_mut([entity]).is_ok(),
        world.isotopes::<Keyed>().get(entity, 0).is_some(),
        world.isotopes::<Keyed>().of(entity).next().is_some(),
        world.isotopes_mut::<Keyed>().get_mut(entity, 0).is_some(),
        world.isotopes_mut::<Keyed>().get_or_add(entity, 5).is_ok(),
        world.isotopes_mut().insert(entity, 0, Keyed(token())).is_ok(),
        world.isotopes_mut::<Keyed>().remove(entity, 0).is_ok(),
        world.relations::<Edge>().targets(entity).next().is_some(),
        world.relations::<Edge>().sources(entity).next().is_some(),
        world.relations_mut::<Edge>().targets_mut(entity).next().is_some(),
        world.relations_mut::<Edge>().sources_mut(entity).next().is_some(),
        before.0.iter().any(|&live| relates(world, entity, live) || relates(world, live, entity)),
        relates(world, entity, entity),
        world.add::<Extra>(entity).is_ok(),
        world.add_default::<Sparse>(entity).is_ok(),
        world.insert(entity, full()).is_ok(),
        world.remove::<Dense>(entity).is_ok(),
        world.remove::<Sparse>(entity).is_ok(),
        world.clone_entity(entity).is_ok(),
        world.handle::<Unit>(entity).is_ok(),
        world.set_enabled(entity, false).is_ok(),
        world.set_component_enabled::<Sparse>(entity, false).is_ok(),
        world.set_parent(entity, other).is_ok(),
        !entity.is_none() && world.set_parent(other, entity).is_ok(),
        world.parent(entity).is_some() || world.children(entity).next().is_some(),
        world.run(|mut commands: Commands| commands.insert(entity, full())).is_ok(),
        world.despawn(entity).is_ok(),
    ];
    assert_eq!(found.iter().position(|&found| found), None, "a call accepted {entity}");
    assert_eq!((everyone(world), held_by(world)), before);
}

/// Whether any call accepts the two as the ends of an edge.
fn relates(world: &mut World, source: Entity, target: Entity) -> bool {
    let mut edges = world.relations_mut::<Edge>();
    edges.get(source, target).is_some()
        || edges.get_mut(source, target).is_some()
        || edges.get_or_add(source, target).is_ok()
        || edges.add_default(source, target).is_ok()
        || edges.remove(source, target).is_ok()
        || world.relations_mut().insert(source, target, Bond(token())).is_ok()
}

/// Fills `count` slots with entities that have every sort of storage.
fn refill(world: &mut World, count: usize) {
    for _ in 0..count {
        let entity = world.spawn(full());
        world.isotopes_mut().insert(entity, 0, Keyed(token())).unwrap();
        for other in everyone(world) {
            world.relations_mut().insert(entity, other, Edge(token())).unwrap();
            world.relations_mut().insert(other, entity, Edge(token())).unwrap();
        }
    }
}

#[test]
fn a_stale_handle_names_nothing_before_or_after_its_slot_is_reused() {
    let ledger = Ledger::open();
    let (mut world, cast) = populated();
    world.despawn(cast.full).unwrap();
    assert_names_nothing(&mut world, cast.full);
    // Enough for a source's targets to be indexed, which goes by their slots.
    refill(&mut world, 9);
    assert_names_nothing(&mut world, cast.full);
    use_up(ledger, [world]);
}

#[test]
fn handles_from_before_clear_name_nothing() {
    let ledger = Ledger::open();
    let (mut world, cast) = populated();
    let (old, unit) = (everyone(&world), world.handle::<Unit>(cast.unit).unwrap());
    world.clear();
    refill(&mut world, old.len());
    old.into_iter().for_each(|entity| assert_names_nothing(&mut world, entity));
    assert!(world.view(unit).is_err() && world.view_mut(unit).is_err());
    use_up(ledger, [world]);
}

#[test]
fn forged_handles_name_nothing() {
    let ledger = Ledger::open();
    let (mut world, cast) = populated();
    world.despawn(cast.bare).unwrap();
    let next_in_its_slot = cast.bare.to_bits() + (1 << 32);
    let last_generation = cast.full.to_bits() | 0xffff_ffff << 32;
    for bits in [0, 1, u64::MAX, 1 << 32 | 0xffff_ffff, 1 << 32 | 1 << 31, last_generation] {
        assert_names_nothing(&mut world, Entity::from_bits(bits));
    }
    assert_names_nothing(&mut world, Entity::from_bits(next_in_its_slot));
    use_up(ledger, [world]);
}

#[test]
fn a_promised_handle_names_nothing_until_it_is_spawned() {
    let ledger = Ledger::open();
    let (mut world, _) = populated();
    let len = world.len();
    let system = |mut commands: Commands| {
        let promised = Arc::new(OnceLock::new());
        let shared = promised.clone();
        commands.queue(move |world| assert_names_nothing(world, *shared.get().unwrap()));
        promised.set(commands.spawn(full())).unwrap();
    };
    world.run(system).unwrap();
    assert_eq!(world.len(), len + 1);
    use_up(ledger, [world]);
}

#[test]
fn a_handle_promised_by_a_system_that_panicked_never_comes_alive() {
    let ledger = Ledger::open();
    let (mut world, _) = populated();
    let mut promised = Entity::NONE;
    panic_of(|| {
        world.run(|mut commands: Commands| {
            promised = commands.spawn(full());
            panic!("on demand");
        })
    });
    refill(&mut world, 3);
    assert_names_nothing(&mut world, promised);
    use_up(ledger, [world]);
}

#[test]
fn a_handle_of_another_world_reaches_only_what_this_world_has_there() {
    let ledger = Ledger::open();
    let (theirs, cast) = populated();
    let unit = theirs.handle::<Unit>(cast.unit).unwrap();
    let mut ours = World::new();
    refill(&mut ours, 1);
    assert_names_nothing(&mut ours, cast.unit);
    ours.spawn_batch((0..20).map(Number));
    assert!(ours.has::<Number>(cast.unit) && !ours.has::<Dense>(cast.unit));
    assert!(ours.view(unit).is_err() && ours.view_mut(unit).is_err());
    use_up(ledger, [ours, theirs]);
}

#[test]
fn the_instances_of_a_generic_component_are_separate_types() {
    #[derive(Clone, Debug, PartialEq, Zeroable, Component)]
    struct Buffer<T>(T);

    #[derive(Clone, Debug, PartialEq, Zeroable, Component)]
    #[vixen(sparse)]
    struct Bytes<const N: usize>([u8; N]);

    #[derive(Clone, Debug, PartialEq, Zeroable, Component)]
    #[vixen(isotope = u8)]
    struct Slot<T>(T);

    #[derive(Clone, Debug, PartialEq, Zeroable, Component)]
    #[vixen(relation)]
    struct Pipe<T>(T);

    let text = || Text::from("on the heap, and longer than any inline buffer");
    let mut world = World::new();
    let entity = world.spawn((Buffer(1_u8), Bytes([2; 1])));
    assert!(!world.has::<Buffer<Text>>(entity) && !world.has::<Bytes<64>>(entity));
    assert_eq!(world.query::<&Buffer<u8>>().count(), 1);
    assert_eq!(world.query::<&Buffer<Text>>().count(), 0);
    world.insert(entity, (Buffer(text()), Bytes([3; 64]))).unwrap();
    world.isotopes_mut().insert(entity, 0, Slot(4_u8)).unwrap();
    world.isotopes_mut().insert(entity, 0, Slot(text())).unwrap();
    let sink = world.spawn(());
    world.relations_mut().insert(entity, sink, Pipe(5_u8)).unwrap();
    world.relations_mut().insert(entity, sink, Pipe(text())).unwrap();

    let twin = world.clone_entity(entity).unwrap();
    world.despawn(entity).unwrap();
    assert_eq!(world.query_mut::<(&mut Buffer<u8>, &mut Buffer<Text>)>().count(), 1);
    assert_eq!(world.remove(twin), Ok((Buffer(1_u8), Buffer(text()))));
    assert_eq!(world.remove(twin), Ok((Bytes([2; 1]), Bytes([3; 64]))));
    assert_eq!(world.isotopes().get(twin, 0), Some(&Slot(4_u8)));
    assert_eq!(world.isotopes().get(twin, 0), Some(&Slot(text())));
    assert_eq!(world.relations_mut().remove(twin, sink), Ok(Pipe(5_u8)));
    assert_eq!(world.relations_mut().remove(twin, sink), Ok(Pipe(text())));
}

#[test]
fn two_types_of_one_name_are_separate_types() {
    let mut world = World::new();
    let entity = world.spawn(());
    macro_rules! with_a_new_type {
        ($field:ty, $value:expr) => {{
            #[derive(Clone, Zeroable, Component)]
            #[vixen(transient)]
            struct Twin($field);

            world.insert(entity, Twin($value)).unwrap();
            |world: &World| world.get::<Twin>(entity).unwrap().0
        }};
    }

    let (small, large) = (with_a_new_type!(u8, 1), with_a_new_type!([u64; 9], [2; 9]));
    assert_eq!((small(&world), large(&world)), (1, [2; 9]));
}
