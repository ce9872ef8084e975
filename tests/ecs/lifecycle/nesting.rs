//! What a hook may do to the world in the middle of an operation.

use vixen_ecs::ErrorKind;
use vixen_ecs::prelude::*;

use super::log::Event::*;
use super::log::{Part, drain_from, events, watch};
use crate::support::components::*;
use crate::support::{assert_mentions, assert_refused, panic_message};

#[test]
fn the_operations_of_a_hook_fire_their_hooks_at_once() {
    let mut world = World::new();
    watch(&mut world, &[Type::Mass]);
    world.on_add::<Mass>(|world, entity| {
        if world.get(entity) == Some(&Mass(1)) {
            let inner = world.spawn(Mass(2));
            world.insert_resource(inner);
        }
    });
    let outer = world.spawn(Mass(1));
    let inner = world.remove_resource().unwrap();
    let expected =
        [(Add, outer), (Add, inner), (Set, inner), (Dirty, inner), (Set, outer), (Dirty, outer)];
    assert_eq!(events(&mut world), expected);
}

#[test]
fn a_hook_that_is_registered_during_an_event_sees_later_events_only() {
    let mut world = World::new();
    world.on_add::<Mass>(|world, entity| {
        if world.get(entity) == Some(&Mass(1)) {
            watch(world, &[Type::Mass]);
        }
    });
    let [first, second] = world.spawn_batch([Mass(1), Mass(2)])[..] else { unreachable!() };
    let expected = [(Set, first), (Dirty, first), (Add, second), (Set, second), (Dirty, second)];
    assert_eq!(events(&mut world), expected);
}

#[test]
fn a_type_that_gets_its_first_hook_during_an_operation_sees_the_events_that_are_left() {
    let mut world = World::new();
    world.on_add::<Heat>(|world, entity| {
        if world.get(entity) == Some(&Heat(1)) {
            world.add::<Stun>(entity).unwrap();
            watch(world, &[Type::Alarm, Type::Mass, Type::Stun]);
        }
    });
    let [_, current, next] = world.spawn_batch((0..3).map(|it| (Alarm(0), Heat(it), Mass(0))))[..]
    else {
        unreachable!()
    };
    // The current entity's `Alarm` comes before its `Heat`, and its `Stun` had no hook yet.
    let expected = [current, next, next].map(|it| [(Add, it), (Set, it), (Dirty, it)]).concat();
    assert_eq!(events(&mut world), expected);

    let mut world = World::new();
    world.on_dirty::<Mass>(|_, _| {});
    world.on_remove::<Heat>(|world, entity| {
        world.mark_dirty(entity).unwrap();
        watch(world, &[Type::Alarm, Type::Mass]);
    });
    let doomed = world.spawn((Alarm(0), Heat(0), Mass(0)));
    world.despawn(doomed).unwrap();
    assert_eq!(events(&mut world), [(Remove, doomed)]);
}

#[test]
fn a_despawn_inside_a_hook_waits_for_the_outermost_operation() {
    let mut world = World::new();
    watch(&mut world, &[Type::Mass]);
    world.on_add::<Heat>(|world, entity| {
        assert_eq!([world.despawn(entity), world.despawn(entity)], [Ok(()), Ok(())]);
        assert!(world.contains(entity));
    });
    world.on_add::<Alarm>(|world, entity| {
        world.add::<Heat>(entity).unwrap();
        assert!(world.contains(entity));
    });
    let entity = world.spawn((Alarm(1), Mass(1)));
    assert!(!world.contains(entity));
    assert_eq!(events(&mut world), [Add, Set, Dirty, Remove].map(|event| (event, entity)));
}

#[test]
fn removing_runs_the_on_add_that_is_owed_and_drops_the_other_events() {
    let mut world = World::new();
    watch(&mut world, &[Type::Mass]);
    world.on_add::<Alarm>(|world, entity| assert_eq!(world.remove(entity), Ok(Mass(1))));
    let entity = world.spawn((Alarm(1), Mass(1)));
    assert_eq!(events(&mut world), [(Add, entity), (Remove, entity)]);
}

#[test]
fn a_component_that_is_being_detached_cannot_be_touched() {
    let mut world = World::new();
    world.on_remove::<Mass>(|world, entity| {
        assert_refused(world.add::<Mass>(entity), ErrorKind::Detaching, &["Mass"]);
        assert_refused(world.insert(entity, Mass(2)), ErrorKind::Detaching, &["Mass"]);
        assert_refused(world.remove::<Mass>(entity), ErrorKind::Detaching, &["Mass"]);
        assert_eq!(world.remove_all::<Mass, ()>(), 0);
        world.add::<Heat>(entity).unwrap();
    });
    let entity = world.spawn(Mass(1));
    assert_eq!(world.remove(entity), Ok(Mass(1)));
    assert!(world.has::<Heat>(entity) && !world.has::<Mass>(entity));
}

#[test]
fn an_entity_that_is_being_despawned_refuses_components_children_and_parents() {
    let mut world = World::new();
    let [doomed, child, bystander] = [(); 3].map(|()| world.spawn(()));
    world.set_parent(child, doomed).unwrap();
    world.on_despawn(move |world, entity| {
        let results = [
            world.add::<Mass>(entity),
            world.insert(doomed, Stun(1)),
            world.isotopes_mut::<Ammo>().add(entity, 0),
            world.set_parent(bystander, entity),
            world.set_parent(entity, bystander),
        ];
        for result in results {
            assert_refused(result, ErrorKind::Despawning, &[]);
        }
    });
    world.despawn(doomed).unwrap();
    assert_eq!(world.query::<Entity>().single(), Ok(bystander));
}

#[test]
fn hooks_nest_128_deep_and_then_panic_with_the_name_of_the_type() {
    let mut world = World::new();
    world.on_add::<Mass>(|world, entity| {
        if let Some(&Mass(left @ 2..)) = world.get(entity) {
            world.spawn(Mass(left - 1));
        }
    });
    world.spawn(Mass(128));
    assert_eq!(world.len(), 128);
    assert_mentions(panic_message(|| world.spawn(Mass(129))), &["Mass", "128"]);
    world.clear();
    world.spawn(Mass(3));
    assert_eq!(world.len(), 3);
}

#[test]
fn snapshots_and_replacing_the_world_panic_inside_a_hook() {
    let misdeeds: [fn(&mut World, Entity); 3] = [
        |world, _| drop(world.snapshot()),
        |world, _| world.restore(&Snapshot::new()),
        |world, _| *world = World::new(),
    ];
    for misdeed in misdeeds {
        let mut world = World::new();
        world.on_add::<Mass>(misdeed);
        assert_mentions(panic_message(|| world.spawn(Mass(1))), &["hook", "Mass"]);
    }
}

#[test]
fn the_panic_of_a_hook_waits_until_the_operation_is_done() {
    let mut world = World::new();
    world.on_add::<Alarm>(|_, _| panic!("alarming"));
    watch(&mut world, &[Type::Alarm, Type::Mass]);
    assert_eq!(panic_message(|| world.spawn((Alarm(1), Mass(1)))), "alarming");
    let log = drain_from::<0>(&mut world);
    let added = log.iter().filter(|record| record.event == Add).map(|record| record.part);
    assert!(added.eq([Type::Alarm, Type::Mass].map(Part::Component)));
}

#[test]
fn the_operation_finishes_although_a_hook_that_removed_itself_panics_as_it_is_dropped() {
    struct Fuse;

    impl Drop for Fuse {
        fn drop(&mut self) {
            panic!("blown");
        }
    }

    let (mut world, fuse) = (World::new(), Fuse);
    let id = world.on_remove::<Mass>(move |world, _| {
        let (_held, id): (_, HookId) = (&fuse, world.remove_resource().unwrap());
        world.remove_hook(id);
    });
    world.insert_resource(id);
    let entity = world.spawn(Mass(1));
    assert_eq!(panic_message(|| world.despawn(entity)), "blown");
    assert!(world.is_empty());
}
