//! Rolling a world back, and telling worlds apart.

use bytemuck::Zeroable;
use proptest::prelude::*;
use vixen_ecs::prelude::*;

use crate::support::components::*;
use crate::support::operations::{new_world, operations};
use crate::support::{assert_mentions, seeded};

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn checksums_differ_exactly_when_there_is_a_first_difference(operations in operations(30)) {
        let (mut world, mut previous) = (new_world(), World::new());
        for operation in operations {
            previous.restore(&world.snapshot());
            _ = operation.apply(&mut world);
            let is_same = world.first_difference(&previous).is_none();
            prop_assert_eq!(world.checksum() == previous.checksum(), is_same);
        }
    }
}

#[test]
fn a_restore_rewinds_change_ticks_but_not_locals() {
    fn note(changed: Query<&Heat, Changed<Heat>>, mut runs: Local<u32>, mut commands: Commands) {
        *runs += 1;
        commands.insert_resource((*runs, changed.iter().map(|heat| heat.0).sum::<u32>()));
    }

    let (mut world, mut schedule) = (World::new(), Schedule::new().add_system(note));
    let mut frame = |world: &mut World| {
        schedule.run(world).unwrap();
        world.remove_resource::<(u32, u32)>().unwrap()
    };
    let first = world.spawn(Heat(1));
    assert_eq!(frame(&mut world), (1, 1));
    world.spawn(Heat(10));
    let snapshot = world.snapshot();
    assert_eq!(frame(&mut world), (2, 10));
    world.insert(first, Heat(100)).unwrap();

    world.restore(&snapshot);
    assert_eq!([frame(&mut world), frame(&mut world)], [(3, 10), (4, 0)]);
    let mut other = World::new();
    other.restore(&snapshot);
    assert_eq!(frame(&mut other), (5, 10));
}

#[test]
fn only_included_resources_are_restored_and_so_is_their_absence() {
    let mut world = World::new();
    world.insert_resource(1_u8);
    world.insert_resource(1_u16);
    world.include_in_snapshots::<u8>();
    world.include_in_snapshots::<u32>();
    let snapshot = world.snapshot();
    world.remove_resource::<u8>().unwrap();
    world.insert_resource(2_u16);
    world.insert_resource(2_u32);

    let held = |world: &World| {
        let [first, second] = [world.resource::<u8>().is_ok(), world.resource::<u32>().is_ok()];
        (first, world.resource::<u16>().ok().copied(), second)
    };
    world.restore(&snapshot);
    assert_eq!(held(&world), (true, Some(2), false));
    let mut other = World::new();
    other.restore(&snapshot);
    assert_eq!(held(&other), (true, None, false));
}

#[derive(Clone, Zeroable, Component)]
struct Route {
    name: Text,
    stops: List<[f32; 2]>,
    next: Opt<Entity>,
}

/// A tank, and its two children.
fn fixed_world() -> (World, [Entity; 3]) {
    let mut world = World::new();
    let tank = world.spawn_kind::<Tank>(Label::new(2)).entity();
    let stops = [[0.5, -1.0], [2.0, 3.0]].into();
    let route = world.spawn(Route { name: "north".into(), stops, next: tank.into() });
    let marker = world.spawn(Frozen);
    world.isotopes_mut().insert(tank, 7, Ammo(30)).unwrap();
    world.set_parent(route, tank).unwrap();
    world.set_parent(marker, tank).unwrap();
    world.set_enabled(marker, false).unwrap();
    (world, [tank, route, marker])
}

#[test]
fn all_nans_count_as_one_in_a_component_with_padding() {
    #[derive(Clone, Zeroable, Component)]
    struct Probe(bool, f32, f64);

    let checksum = |probe| {
        let mut world = World::new();
        world.spawn_batch([Probe::zeroed(), probe]);
        world.checksum()
    };
    let of_nans = checksum(Probe(true, f32::NAN, f64::NAN));
    assert_eq!(of_nans, checksum(Probe(true, -f32::NAN, f64::NAN)));
    assert_eq!(of_nans, checksum(Probe(true, f32::NAN, -f64::NAN)));
    assert_ne!(of_nans, checksum(Probe(false, f32::NAN, f64::NAN)));
}

/// Peers compare checksums over a network, so this may change only with Vixen's version.
#[test]
fn a_fixed_world_has_a_fixed_checksum() {
    assert_eq!(fixed_world().0.checksum(), 2_109_779_246_434_429_526);
}

#[test]
fn the_first_difference_names_the_entity_the_component_and_the_field() {
    type Edit = fn(&mut World, [Entity; 3]);
    let (original, entities @ [tank, route, marker]) = fixed_world();
    let edits: [(Edit, Entity, Option<&str>, Option<&str>); 9] = [
        (
            |world, [_, route, _]| world.get_mut::<Route>(route).unwrap().stops[1][0] = 9.0,
            route,
            Some("Route"),
            Some("stops[1][0]"),
        ),
        (
            |world, [_, route, _]| world.get_mut::<Route>(route).unwrap().next = Opt::None,
            route,
            Some("Route"),
            Some("next"),
        ),
        (|world, [tank, ..]| _ = world.insert(tank, Stun(1)), tank, Some("Stun"), None),
        (|world, [tank, ..]| _ = world.set_field(tank, "Ammo[7]", 1), tank, Some("Ammo[7]"), None),
        (|world, [.., marker]| _ = world.remove::<Frozen>(marker), marker, Some("Frozen"), None),
        (
            |world, [tank, ..]| _ = world.set_component_enabled::<Mass>(tank, false),
            tank,
            Some("Mass"),
            None,
        ),
        (|world, [.., marker]| _ = world.set_enabled(marker, true), marker, None, None),
        (|world, [tank, ..]| _ = world.despawn(tank), tank, None, None),
        // Only the order of the children changes.
        (
            |world, [tank, route, _]| {
                _ = [Entity::NONE, tank].map(|to| world.set_parent(route, to))
            },
            route,
            None,
            None,
        ),
    ];
    for (edit, entity, component, field) in edits {
        let mut edited = fixed_world().0;
        edit(&mut edited, entities);
        assert_ne!(edited.checksum(), original.checksum());
        let found = original.first_difference(&edited).unwrap();
        assert_eq!((found.entity(), found.component(), found.field()), (entity, component, field));
        assert_mentions(&found, &[&entity.to_string(), component.unwrap_or("")]);
        assert_eq!(original.snapshot().first_difference(&edited.snapshot()), Some(found));
    }
}

#[derive(Clone, Zeroable, Component)]
#[repr(C)]
struct Reading(f64, f32, u32);

#[test]
fn a_checksum_ties_each_value_to_its_entity_and_takes_all_nans_for_one() {
    let checksum = |readings: [Reading; 2]| {
        let mut world = World::new();
        world.spawn_batch(readings);
        world.checksum()
    };
    let [low, high] = [0, 1].map(|count| Reading(0.0, 0.0, count));
    assert_ne!(checksum([low.clone(), high.clone()]), checksum([high.clone(), low]));
    let with = |wide, narrow| checksum([Reading(wide, narrow, 0), high.clone()]);
    assert_eq!(with(f64::NAN, 1.0), with(-f64::NAN, 1.0));
    assert_eq!(with(1.0, f32::NAN), with(1.0, -f32::NAN));
    assert_ne!(with(f64::NAN, 1.0), with(1.0, f32::NAN));
}

fn descriptions(first: &World, second: &World) -> Vec<String> {
    first.differences(second).map(|difference| difference.to_string()).collect()
}

#[test]
fn the_order_of_rows_is_a_difference_but_not_in_the_checksum() {
    let [steady, mut toggled] = [(); 2].map(|()| {
        let mut world = World::new();
        world.spawn_batch([Mass(1), Mass(2)]);
        world
    });
    let first = toggled.query::<Entity>().iter().next().unwrap();
    toggled.add::<Frozen>(first).unwrap();
    toggled.remove::<Frozen>(first).unwrap();
    assert_eq!(toggled.checksum(), steady.checksum());
    assert_mentions(steady.first_difference(&toggled).unwrap(), &["the order of rows"]);
}

#[test]
fn an_entity_that_only_one_world_has_comes_before_what_follows_from_it() {
    let (original, [tank, ..]) = fixed_world();
    let mut larger = fixed_world().0;
    let extra = larger.spawn(Mass(1));
    larger.set_parent(extra, tank).unwrap();
    assert_eq!(original.first_difference(&larger).unwrap().entity(), extra);
    assert_eq!(larger.first_difference(&original).unwrap().entity(), extra);
}

#[test]
fn differences_lists_values_first_and_what_will_differ_later_last() {
    #[derive(Clone, Zeroable, vixen_ecs::Event)]
    struct Bell;

    let [mut first, mut second] = [World::new(), World::new()];
    first.spawn((Mass(1), Heat(1)));
    second.spawn((Mass(2), Heat(2)));
    let passing = second.spawn(());
    second.despawn(passing).unwrap();
    second.send(Bell);

    let found = descriptions(&first, &second);
    let expected = ["`Heat`", "`Mass`", "next handle", "Bell"];
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (description, word) in found.iter().zip(expected) {
        assert_mentions(description, &[word]);
    }
}
