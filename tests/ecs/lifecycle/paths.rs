//! Every way of attaching or detaching a component gives the same events.

use vixen_ecs::prelude::*;
use vixen_scene::{Instantiate, Scene};

use super::log::Event::{self, *};
use super::log::{Part, drain_from, watch_into};
use crate::support::components::*;

type Call = fn(&mut World, Entity);
/// A call, with its source text to name it.
type Path = (&'static str, Call);

macro_rules! paths {
    (|$world:ident, $entity:ident| $($call:expr,)*) => {
        Vec::<Path>::from([$(
            (stringify!($call), (|$world, #[allow(unused)] $entity| _ = $call) as Call)
        ),*])
    };
}

/// Queues the call on `Commands`, and applies it.
macro_rules! queued {
    ($world:ident.$($call:tt)*) => {
        $world.run(move |mut commands: Commands| _ = commands.$($call)*).unwrap()
    };
}

fn name<T>() -> &'static str {
    std::any::type_name::<T>().rsplit("::").next().unwrap()
}

/// The first entity of every stage, which edges lead to.
const TARGET: Entity = Entity::from_bits(1 << 32);

/// Where a path starts from: an entity that is marked `Frozen`, under a scene or a plain parent.
struct Stage {
    part: Part,
    is_in_scene: bool,
    is_held: bool,
}

impl Stage {
    /// Each of the paths fires `expected`, for one entity, with `number` readable throughout.
    #[track_caller]
    fn expect(&self, paths: Vec<Path>, expected: &[Event], number: u32) {
        let is_fired = |event: &&Event| self.is_in_scene || !matches!(event, Enter | Exit);
        let expected: Vec<_> =
            expected.iter().filter(is_fired).map(|&event| (event, Some(number))).collect();
        for (path, call) in paths {
            let (mut world, entity) = self.build();
            call(&mut world, entity);
            let log = drain_from::<0>(&mut world);
            let found: Vec<_> = log.iter().map(|record| (record.event, record.number)).collect();
            assert_eq!(found, expected, "{path}, for {:?}", self.part);
            assert!(log.iter().all(|record| record.entity == log[0].entity), "{path}");
        }
    }

    fn build(&self) -> (World, Entity) {
        let mut world = World::new();
        assert_eq!(world.spawn(()), TARGET);
        let parent = if self.is_in_scene { world.spawn(SceneRoot) } else { world.spawn(()) };
        let entity = world.spawn(Frozen);
        world.set_parent(entity, parent).unwrap();
        match self.part {
            _ if !self.is_held => {}
            Part::Component(ty) => with_type!(ty, T => world.insert(entity, T::new(5)).unwrap()),
            Part::Edge(link, target) => with_link!(link, T => {
                world.relations_mut().insert(entity, target, T { amount: 5 }).unwrap();
            }),
            _ => world.isotopes_mut().insert(entity, 7, Ammo(5)).unwrap(),
        }
        watch_into::<0>(&mut world, &[self.part]);
        (world, entity)
    }
}

const ATTACHED: &[Event] = &[Add, Set, Enter, Dirty];
const DETACHED: &[Event] = &[Exit, Remove];

fn cloning() -> Vec<Path> {
    paths! { |world, entity|
        world.clone_entity(entity),
        queued!(world.clone_entity(entity)),
        world.clone_tree(entity),
        world.clone_tree(world.parent(entity).unwrap()),
        queued!(world.clone_tree(entity)),
    }
}

fn despawning() -> Vec<Path> {
    paths! { |world, entity|
        world.despawn(entity),
        world.despawn(world.parent(entity).unwrap()),
        world.despawn_all::<With<Frozen>>(),
        world.clear(),
        queued!(world.despawn(entity)),
        queued!(world.despawn_all::<With<Frozen>>()),
        queued!(world.clear()),
    }
}

fn check_component<T: Numbered>(part: Part, is_in_scene: bool) {
    let [without, with] = [false, true].map(|is_held| Stage { part, is_in_scene, is_held });
    let adding = paths! { |world, entity|
        world.add::<T>(entity),
        world.add::<(T, ())>(entity),
        world.add_all::<T, With<Frozen>>(),
        queued!(world.add::<T>(entity)),
        queued!(world.add_all::<T, With<Frozen>>()),
    };
    without.expect(adding, ATTACHED, 0);

    let inserting = || {
        paths! { |world, entity|
            world.insert(entity, T::new(3)),
            world.insert(entity, (Frozen, T::new(3))),
            queued!(world.insert(entity, T::new(3))),
        }
    };
    without.expect(inserting(), ATTACHED, 3);
    with.expect(inserting(), &[Set], 3);
    with.expect(cloning(), ATTACHED, 5);

    let removing = paths! { |world, entity|
        world.remove::<T>(entity),
        world.remove::<(Frozen, T)>(entity),
        world.remove_by_name(entity, name::<T>()),
        world.remove_all::<T, ()>(),
        queued!(world.remove::<T>(entity)),
        queued!(world.remove_all::<T, ()>()),
    };
    with.expect(removing, DETACHED, 5);
    with.expect(despawning(), DETACHED, 5);

    let silent = paths! { |world, entity|
        world.add::<T>(entity),
        world.add_all::<T, With<Frozen>>(),
        world.get_mut(entity).map(|value| *value = T::new(3)),
        world.query_mut::<&mut T>().for_each(|value| *value = T::new(3)),
        world.restore(&world.snapshot()),
    };
    with.expect(silent, &[], 0);
}

/// A scene whose entities have ids by their positions, and each the value if there is one.
fn scene_of<T: Component>(values: &[Option<T>]) -> Scene {
    let mut world = World::new();
    for (position, value) in values.iter().enumerate() {
        let entity =
            value.clone().map(|value| world.spawn(value)).unwrap_or_else(|| world.spawn(()));
        vixen_scene::set_id(&mut world, entity, &position.to_string()).unwrap();
    }
    Scene::capture_world(&world).unwrap()
}

/// Reloads go from a level whose one entity has the number 5.
fn check_reloading<T: Numbered>(part: Part) {
    let five = || Some(T::new(5));
    type Case<'a, T> = (&'a [Option<T>], &'a [Event], u32);
    let cases: [Case<'_, T>; 6] = [
        (&[five(), None], &[], 0),
        (&[Some(T::new(3)), None], &[Set], 3),
        (&[five(), Some(T::new(3))], ATTACHED, 3),
        (&[five(), None, Some(T::new(3))], ATTACHED, 3),
        (&[None, None], DETACHED, 5),
        (&[], DETACHED, 5),
    ];
    for (values, expected, number) in cases {
        let mut world = World::new();
        let mut level = scene_of(&[five(), None]).spawn(&mut world);
        watch_into::<0>(&mut world, &[part]);
        level.reload(&mut world, &scene_of(values)).unwrap();
        let found = drain_from::<0>(&mut world).into_iter().map(|it| (it.event, it.number));
        let expected = expected.iter().map(|&event| (event, Some(number)));
        assert_eq!(Vec::from_iter(found), Vec::from_iter(expected), "{part:?}");
    }
}

fn check_spawning<T: Numbered>(part: Part) {
    let stage = Stage { part, is_in_scene: false, is_held: false };
    let spawning = paths! { |world, entity|
        world.spawn(T::new(0)),
        world.spawn((Frozen, T::new(0))),
        world.spawn_batch([T::new(0)]),
        world.spawn_zeroed::<T>(1),
        queued!(world.spawn(T::new(0))),
        queued!(world.spawn_batch([T::new(0)])),
        queued!(world.spawn_zeroed::<T>(1)),
        scene_of(&[Some(T::new(0))]).instantiate(world, ()),
        scene_of(&[Some(T::new(5))]).instantiate(world, T::new(0)),
        scene_of(&[None::<T>]).instantiate(world, T::new(0)),
        queued!(world.instantiate(&scene_of(&[Some(T::new(0))]), Frozen)),
    };
    stage.expect(spawning, ATTACHED, 0);
}

#[test]
fn every_path_of_a_component_fires_the_same_events() {
    for ty in [Type::Mass, Type::Label, Type::Heat, Type::Stun, Type::Alarm] {
        with_type!(ty, T => {
            check_component::<T>(Part::Component(ty), false);
            check_component::<T>(Part::Component(ty), true);
            check_spawning::<T>(Part::Component(ty));
            check_reloading::<T>(Part::Component(ty));
        });
    }
}

#[test]
fn defaults_and_kinds_fire_the_same_events_with_the_value_in_place() {
    let stage = |ty, is_in_scene| Stage { part: Part::Component(ty), is_in_scene, is_held: false };
    let defaults = paths! { |world, entity|
        world.add_default::<Mass>(entity),
        world.add_fresh(entity, "Mass"),
        queued!(world.add_default::<Mass>(entity)),
    };
    stage(Type::Mass, true).expect(defaults, ATTACHED, DEFAULT_MASS);
    let fresh = paths! { |world, entity| world.add_fresh(entity, "Stun"), };
    stage(Type::Stun, true).expect(fresh, ATTACHED, 0);

    let members = [
        (Type::Mass, DEFAULT_MASS),
        (Type::Heat, DEFAULT_MASS + 1),
        (Type::Stun, 0),
        (Type::Label, 2),
    ];
    for (ty, number) in members {
        let kinds = paths! { |world, entity|
            world.spawn_kind::<Tank>(Label::new(2)),
            queued!(world.spawn_kind::<Tank>(Label::new(2))),
        };
        stage(ty, false).expect(kinds, ATTACHED, number);
    }
}

#[test]
fn every_path_of_an_isotope_fires_the_same_events() {
    for is_in_scene in [false, true] {
        let [without, with] =
            [false, true].map(|is_held| Stage { part: Part::Ammo(7), is_in_scene, is_held });
        let adding = paths! { |world, entity|
            world.isotopes_mut::<Ammo>().add(entity, 7),
            world.isotopes_mut::<Ammo>().get_or_add(entity, 7),
            world.add_fresh(entity, "Ammo[7]"),
            queued!(world.add_isotope::<Ammo>(entity, 7)),
        };
        without.expect(adding, ATTACHED, 0);

        let inserting = || {
            paths! { |world, entity|
                world.isotopes_mut().insert(entity, 7, Ammo(3)),
                queued!(world.insert_isotope(entity, 7, Ammo(3))),
            }
        };
        without.expect(inserting(), ATTACHED, 3);
        with.expect(inserting(), &[Set], 3);
        with.expect(cloning(), ATTACHED, 5);

        let removing = paths! { |world, entity|
            world.isotopes_mut::<Ammo>().remove(entity, 7),
            world.remove_by_name(entity, "Ammo[7]"),
            queued!(world.remove_isotope::<Ammo>(entity, 7)),
        };
        with.expect(removing, DETACHED, 5);
        with.expect(despawning(), DETACHED, 5);
    }
}

#[test]
fn every_path_of_an_edge_fires_the_same_events() {
    for (link, is_in_scene) in Link::ALL.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let part = Part::Edge(link, TARGET);
        let [without, with] = [false, true].map(|is_held| Stage { part, is_in_scene, is_held });
        with_link!(link, T => {
            fn path(field: &str) -> String {
                format!("{}[{TARGET}]{field}", name::<T>())
            }

            let adding = paths! { |world, entity|
                world.relations_mut::<T>().add(entity, TARGET),
                world.relations_mut::<T>().get_or_add(entity, TARGET),
                world.add_fresh(entity, &path("")),
                queued!(world.add_relation::<T>(entity, TARGET)),
            };
            without.expect(adding, ATTACHED, 0);

            let inserting = || paths! { |world, entity|
                world.relations_mut().insert(entity, TARGET, T { amount: 3 }),
                queued!(world.insert_relation(entity, TARGET, T { amount: 3 })),
            };
            without.expect(inserting(), ATTACHED, 3);
            with.expect(inserting(), &[Set], 3);
            let editing = paths! { |world, entity| world.set_field(entity, &path(".amount"), 3), };
            with.expect(editing, &[Set], 3);
            with.expect(cloning(), ATTACHED, 5);

            let removing = paths! { |world, entity|
                world.relations_mut::<T>().remove(entity, TARGET),
                world.remove_by_name(entity, &path("")),
                world.despawn(TARGET),
                queued!(world.remove_relation::<T>(entity, TARGET)),
                queued!(world.despawn(TARGET)),
            };
            with.expect(removing, DETACHED, 5);
            with.expect(despawning(), DETACHED, 5);

            let silent = paths! { |world, entity|
                world.relations_mut::<T>().add(entity, TARGET),
                world.relations_mut::<T>().get_or_add(entity, TARGET).map(|it| it.amount = 3),
                world.clone_entity(TARGET),
                world.set_enabled(TARGET, false),
                world.restore(&world.snapshot()),
            };
            with.expect(silent, &[], 0);
        });
    }
}

#[test]
fn an_edge_fires_the_same_events_through_prefabs_and_reloads() {
    let scene = |keys| {
        let rows = format!(r#"(id: "a", {keys}), (id: "b", parent: "a"), (id: "c", parent: "a")"#);
        Scene::from_ron(&format!("(entities: [{rows}])")).unwrap()
    };
    let mut world = World::new();
    let mut level = scene("").spawn(&mut world);
    watch_into::<0>(&mut world, &[Part::Edge(Link::Hunts, Entity::NONE)]);
    let fired =
        |world: &mut World| Vec::from_iter(drain_from::<0>(world).iter().map(|it| it.event));
    scene(r#"components: {Hunts: {"b": ()}}"#).instantiate(&mut world, ()).unwrap();
    assert_eq!(fired(&mut world), [Add, Set, Dirty]);
    for (keys, expected) in [
        (r#"components: {Hunts: {"b": ()}}"#, ATTACHED),
        (r#"components: {Hunts: {"b": (amount: 1)}}"#, &[Set]),
        (r#"components: {Hunts: {"c": ()}}"#, &[DETACHED, ATTACHED].concat()),
        (r#"components: {Hunts: {"c": ()}}, disabled: true"#, &[Disable]),
        (r#"components: {Hunts: {"c": ()}}"#, &[Enable]),
        ("", DETACHED),
    ] {
        level.reload(&mut world, &scene(keys)).unwrap();
        assert_eq!(fired(&mut world), expected, "{keys}");
    }
}

#[test]
fn an_isotope_and_a_flag_fire_the_same_events_through_prefabs_and_reloads() {
    let scene = |keys| Scene::from_ron(&format!("(entities: [(id: \"a\", {keys})])")).unwrap();
    let mut world = World::new();
    let mut level = scene("").spawn(&mut world);
    watch_into::<0>(&mut world, &[Part::Ammo(7), Part::Component(Type::Mass)]);
    let fired =
        |world: &mut World| Vec::from_iter(drain_from::<0>(world).iter().map(|it| it.event));
    scene("components: {Ammo: {7: 3}}").instantiate(&mut world, ()).unwrap();
    assert_eq!(fired(&mut world), [Add, Set, Dirty]);
    for (keys, expected) in [
        ("components: {Ammo: {7: 3}}", ATTACHED),
        ("components: {Ammo: {7: 4}}", &[Set]),
        ("components: {Ammo: {7: 4}}, disabled: true", &[Disable]),
        ("components: {Ammo: {7: 4}}", &[Enable]),
        ("", DETACHED),
        ("components: {Mass: 1}, disabled_components: [Mass]", ATTACHED),
        ("components: {Mass: 1}", &[Enable]),
    ] {
        level.reload(&mut world, &scene(keys)).unwrap();
        assert_eq!(fired(&mut world), expected, "{keys}");
    }
}

#[test]
fn what_a_reload_adds_under_an_entity_that_it_switches_or_moves_is_only_attached() {
    let scene =
        |rows: &str| Scene::from_ron(&format!(r#"(entities: [(id: "far"), {rows}])"#)).unwrap();
    for (before, after) in
        [("", "disabled: true"), ("disabled: true", ""), ("", r#"parent: "far""#)]
    {
        let mut world = World::new();
        let mut level = scene(&format!(r#"(id: "a", {before})"#)).spawn(&mut world);
        watch_into::<0>(&mut world, &[Part::Component(Type::Mass)]);
        let child = r#"(parent: "a", components: {Mass: 1})"#;
        level.reload(&mut world, &scene(&format!(r#"(id: "a", {after}), {child}"#))).unwrap();
        let fired = Vec::from_iter(drain_from::<0>(&mut world).iter().map(|it| it.event));
        assert_eq!(fired, ATTACHED, "{before} to {after}");
    }
}

#[test]
fn dropping_the_world_fires_nothing() {
    let mut world = World::new();
    let (sender, receiver) = std::sync::mpsc::channel();
    world.on_remove::<Mass>(move |_, entity| sender.send(entity).unwrap());
    world.spawn(Mass(1));
    drop(world);
    assert_eq!(receiver.iter().count(), 0);
}
