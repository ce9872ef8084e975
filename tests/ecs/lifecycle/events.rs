//! Which events a change fires, and in what order.

use vixen_ecs::prelude::*;

use super::log::Event::*;
use super::log::{Part, drain_from, events, watch, watch_everything, watch_into};
use crate::support::components::*;

/// `top` has the children `left` and `right`, and `left` has `leaf`. Each has a watched `Mass`.
fn family() -> (World, [Entity; 4]) {
    let mut world = World::new();
    // Spawned out of order, so that an order by handle or by row would show.
    let [right, leaf, top, left] = [(); 4].map(|()| world.spawn(Mass(1)));
    for (child, parent) in [(left, top), (right, top), (leaf, left)] {
        world.set_parent(child, parent).unwrap();
    }
    watch_into::<0>(&mut world, &[Part::Component(Type::Mass), Part::Whole]);
    (world, [top, left, leaf, right])
}

#[test]
fn entities_go_in_the_order_of_the_operation_and_components_by_name() {
    let mut world = World::new();
    watch_everything(&mut world);
    let entities = world.spawn_batch([(Stun(1), Mass(1), Alarm(1), Heat(1)); 2]);
    let mut expected = Vec::new();
    for entity in entities {
        for ty in [Type::Alarm, Type::Heat, Type::Mass, Type::Stun] {
            expected.extend([Add, Set, Dirty].map(|event| (entity, Part::Component(ty), event)));
        }
    }
    let log = drain_from::<0>(&mut world);
    assert_eq!(Vec::from_iter(log.iter().map(|it| (it.entity, it.part, it.event))), expected);
}

#[test]
fn isotopes_go_by_name_among_the_components_and_then_by_key() {
    let mut world = World::new();
    let entity = world.spawn((Mass(1), Alarm(1)));
    for key in [7, u32::MAX, 0] {
        world.isotopes_mut::<Ammo>().add(entity, key).unwrap();
    }
    watch_everything(&mut world);
    world.despawn(entity).unwrap();
    let parts: Vec<_> = drain_from::<0>(&mut world).iter().map(|record| record.part).collect();
    let [alarm, mass] = [Type::Alarm, Type::Mass].map(Part::Component);
    let [first, second, third] = AMMO_KEYS.map(Part::Ammo);
    assert_eq!(parts, [Part::Whole, alarm, first, second, third, mass]);
}

#[test]
fn all_values_of_an_operation_are_in_place_before_its_first_hook() {
    let mut world = World::new();
    world.insert_resource(Vec::<usize>::new());
    world.on_add::<Alarm>(|world, _| {
        let complete = world.query::<(&Alarm, &Stun)>().count();
        world.resource_mut::<Vec<usize>>().unwrap().push(complete);
    });
    world.spawn_batch([(Alarm(1), Stun(1)); 2]);
    world.spawn_zeroed::<Stun>(2);
    world.add_all::<Alarm, ()>();
    assert_eq!(world.resource::<Vec<usize>>().unwrap(), &[2, 2, 4, 4]);
}

#[test]
fn hooks_run_in_the_order_of_registration_until_they_are_removed() {
    let mut world = World::new();
    world.insert_resource(String::new());
    let [_, second, _] = ['a', 'b', 'c'].map(|letter| {
        world.on_add::<Mass>(move |world, _| world.resource_mut::<String>().unwrap().push(letter))
    });
    world.spawn(Mass(1));
    assert!(world.remove_hook(second));
    assert!(!world.remove_hook(second));
    world.spawn(Mass(1));
    assert_eq!(world.resource::<String>().unwrap(), "abcac");
}

#[test]
fn a_hook_that_comes_after_quiet_operations_is_still_heard() {
    let mut world = World::new();
    let [first, second] = [Mass(1); 2].map(|mass| world.spawn(mass));
    world.despawn(first).unwrap();
    watch(&mut world, &[Type::Mass]);
    world.despawn(second).unwrap();
    let third = world.spawn(Mass(1));
    assert_eq!(events(&mut world), [(Remove, second), (Add, third), (Set, third), (Dirty, third)]);
}

#[test]
fn marking_dirty_or_a_new_parent_dirties_the_subtree_parents_first() {
    let (mut world, [top, left, leaf, right]) = family();
    world.mark_dirty(top).unwrap();
    assert_eq!(events(&mut world), [top, left, leaf, right].map(|entity| (Dirty, entity)));
    for parent in [right, Entity::NONE] {
        world.set_parent(left, parent).unwrap();
        assert_eq!(events(&mut world), [(Dirty, left), (Dirty, leaf)]);
    }
}

#[test]
fn changing_scene_fires_exit_and_then_enter() {
    let (mut world, [_, left, leaf, _]) = family();
    let [first, second, shelf] = [world.spawn(SceneRoot), world.spawn(SceneRoot), world.spawn(())];
    world.set_parent(shelf, second).unwrap();
    let moves = [
        (first, &[Enter, Dirty][..]),
        (second, &[Exit, Enter, Dirty]),
        (shelf, &[Dirty]),
        (Entity::NONE, &[Exit, Dirty]),
    ];
    for (parent, expected) in moves {
        world.set_parent(left, parent).unwrap();
        let each = [left, leaf].map(|at| Vec::from_iter(expected.iter().map(|&event| (event, at))));
        assert_eq!(events(&mut world), each.concat());
    }
}

#[test]
fn a_scene_root_changes_the_scene_of_what_lies_strictly_under_it() {
    let (mut world, [top, left, leaf, right]) = family();
    world.add::<SceneRoot>(top).unwrap();
    assert_eq!(events(&mut world), [left, leaf, right].map(|entity| (Enter, entity)));
    world.add::<SceneRoot>(left).unwrap();
    assert_eq!(events(&mut world), [(Exit, leaf), (Enter, leaf)]);
    assert_eq!([top, left, leaf].map(|at| world.scene_of(at)), [None, Some(top), Some(left)]);
    world.remove::<SceneRoot>(top).unwrap();
    assert_eq!(events(&mut world), [(Exit, left), (Exit, right)]);
}

#[test]
fn enabling_fires_only_where_the_effective_state_changes() {
    let (mut world, [top, left, leaf, right]) = family();
    world.set_enabled(left, false).unwrap();
    assert_eq!(events(&mut world), [(Disable, left), (Disable, leaf)]);
    world.set_enabled(top, false).unwrap();
    assert_eq!(events(&mut world), [(Disable, top), (Disable, right)]);

    world.set_enabled(top, false).unwrap();
    world.set_component_enabled::<Mass>(right, false).unwrap();
    assert_eq!(events(&mut world), []);

    world.set_enabled(top, true).unwrap();
    assert_eq!(events(&mut world), [(Enable, top)]);
    world.set_component_enabled::<Mass>(right, true).unwrap();
    assert_eq!(events(&mut world), [(Enable, right)]);
    world.set_parent(leaf, right).unwrap();
    assert_eq!(events(&mut world), [(Enable, leaf), (Dirty, leaf)]);
}

#[test]
fn attaching_and_detaching_while_disabled_fire_neither_enable_nor_disable() {
    let (mut world, [_, _, leaf, _]) = family();
    world.set_enabled(leaf, false).unwrap();
    events(&mut world);
    world.remove::<Mass>(leaf).unwrap();
    world.add::<Mass>(leaf).unwrap();
    assert_eq!(events(&mut world), [Remove, Add, Set, Dirty].map(|event| (event, leaf)));
    let twin = world.clone_entity(leaf).unwrap();
    assert_eq!(events(&mut world), [Add, Set, Dirty].map(|event| (event, twin)));
}

#[test]
fn despawning_goes_children_first_with_on_despawn_before_the_components() {
    let (mut world, [top, left, leaf, right]) = family();
    let scene = world.spawn(SceneRoot);
    world.set_parent(top, scene).unwrap();
    events(&mut world);
    world.despawn(scene).unwrap();
    let each = [leaf, left, right, top].map(|at| [(Despawn, at), (Exit, at), (Remove, at)]);
    assert_eq!(events(&mut world), [each.as_flattened(), &[(Despawn, scene)]].concat());
}

#[test]
fn everything_is_readable_in_on_despawn() {
    let (mut world, [_, left, leaf, _]) = family();
    world.insert(leaf, Stun(2)).unwrap();
    world.isotopes_mut().insert(leaf, 7, Ammo(3)).unwrap();
    world.on_despawn(|world, entity| {
        let parts = [Part::Component(Type::Mass), Part::Component(Type::Stun), Part::Ammo(7)];
        let seen = (parts.map(|part| part.number(world, entity)), world.parent(entity));
        world.insert_resource(seen);
    });
    world.despawn(leaf).unwrap();
    assert_eq!(world.remove_resource(), Ok(([1_u32, 2, 3].map(Some), Some(left))));
}

#[test]
fn a_subtree_with_nothing_to_tell_is_searched_again_once_it_may_have() {
    type Edit = fn(&mut World, Entity, &Snapshot);
    let edits: [Edit; 4] = [
        |world, leaf, _| world.add::<Mass>(leaf).unwrap(),
        |world, _, _| watch(world, &[Type::Heat]),
        |world, _, snapshot| world.restore(snapshot),
        |world, leaf, _| {
            let child = world.spawn(Mass(0));
            world.set_parent(child, leaf).unwrap();
        },
    ];
    for edit in edits {
        let mut world = World::new();
        watch(&mut world, &[Type::Mass]);
        let [top, leaf] = [world.spawn(()), world.spawn((Heat(0), Mass(0)))];
        world.set_parent(leaf, top).unwrap();
        let snapshot = world.snapshot();
        world.remove::<Mass>(leaf).unwrap();
        world.mark_dirty(top).unwrap();

        edit(&mut world, leaf, &snapshot);
        events(&mut world);
        world.mark_dirty(top).unwrap();
        assert!(matches!(events(&mut world)[..], [(Dirty, _)]));
    }
}

#[test]
fn on_replace_reads_the_old_value_of_whatever_is_overwritten() {
    fn note(world: &mut World, number: u32) {
        world.resource_mut::<Vec<u32>>().unwrap().push(number);
    }

    let mut world = World::new();
    world.insert_resource(Vec::<u32>::new());
    world.on_replace::<Mass>(|world, entity| note(world, world.get::<Mass>(entity).unwrap().0));
    world.isotopes_mut::<Ammo>().on_replace(|world, entity, key| {
        note(world, world.isotopes::<Ammo>().get(entity, key).unwrap().0);
    });
    let entity = world.spawn(());
    world.insert(entity, Mass(1)).unwrap();
    world.insert(entity, (Heat(0), Mass(2))).unwrap();
    world.set_field(entity, "Mass", 3).unwrap();
    world.get_mut::<Mass>(entity).unwrap().0 = 4;
    (5..7).for_each(|rounds| world.isotopes_mut().insert(entity, 0, Ammo(rounds)).unwrap());
    world.despawn(entity).unwrap();
    assert_eq!(world.resource::<Vec<u32>>().unwrap(), &[1, 2, 5]);
}

#[test]
fn a_value_that_on_replace_removes_is_attached_anew() {
    let mut world = World::new();
    let entity = world.spawn(Mass(1));
    watch(&mut world, &[Type::Mass]);
    world.on_replace::<Mass>(|world, entity| _ = world.remove::<Mass>(entity).unwrap());
    world.insert(entity, Mass(2)).unwrap();
    assert_eq!(events(&mut world), [Remove, Add, Set, Dirty].map(|event| (event, entity)));
    assert_eq!(world.get(entity), Some(&Mass(2)));
}

#[test]
fn each_child_that_a_batch_brings_hears_of_dirt_whoever_had_its_slot() {
    let mut source = World::new();
    let children = [source.spawn(()), source.spawn(Mass(1))];
    let batch = vixen_ecs::__dynamic::Batch::capture(&source, &children, |_| true);
    let mut world = World::new();
    world.on_dirty::<Mass>(|world, _| *world.resource_mut::<u32>().unwrap() += 1);
    let [parent, gone] = [(); 2].map(|()| world.spawn(()));
    world.mark_dirty(parent).unwrap();
    world.mark_dirty(gone).unwrap();
    world.despawn(gone).unwrap();
    world.insert_resource(0_u32);
    batch.spawn_under(&mut world, Some(parent), None);
    world.insert_resource(0_u32);
    world.mark_dirty(parent).unwrap();
    assert_eq!(world.resource::<u32>(), Ok(&1));
}
