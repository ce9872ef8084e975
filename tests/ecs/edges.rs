//! Edges in bundles.

use vixen_ecs::prelude::*;
use vixen_ecs::{Edge, ErrorKind};

use crate::support::assert_refused;
use crate::support::components::*;

#[derive(Bundle)]
struct Hunter {
    mass: Mass,
    prey: Edge<Hunts>,
}

fn hunter(prey: Entity) -> Hunter {
    Hunter { mass: Mass(1), prey: Edge::new(prey, Hunts { amount: 2 }) }
}

#[test]
fn an_edge_is_there_before_the_first_hook_by_every_path() {
    let paths: [fn(&mut World, Entity); 7] = [
        |world, prey| _ = world.spawn(hunter(prey)),
        |world, prey| _ = world.spawn_batch([hunter(prey)]),
        |world, prey| _ = world.spawn_kind::<Tank>(hunter(prey)),
        |world, prey| world.run(|mut commands: Commands| _ = commands.spawn(hunter(prey))).unwrap(),
        |world, prey| world.insert(prey, hunter(prey)).unwrap(),
        |world, prey| {
            let exchange = |mut commands: Commands| {
                commands.remove::<Frozen>(prey);
                commands.insert(prey, hunter(prey));
            };
            world.run(exchange).unwrap();
        },
        |world, prey| {
            let prefab = vixen_scene::Scene::from_ron("(entities: [()])").unwrap();
            prefab.instantiate(world, hunter(prey)).unwrap();
        },
    ];
    for path in paths {
        for has_hooks in [false, true] {
            let mut world = World::new();
            world.insert_resource(0_u32);
            let prey = world.spawn(Frozen);
            if has_hooks {
                world.on_add::<Mass>(move |world, entity| {
                    assert_eq!(world.relations::<Hunts>().target(entity), Some(prey))
                });
                world
                    .relations_mut::<Hunts>()
                    .on_add(|world, _, _| *world.resource_mut::<u32>().unwrap() += 1);
            }
            path(&mut world, prey);
            assert!(world.relations::<Hunts>().sources(prey).map(|(_, edge)| edge.amount).eq([2]));
            assert_eq!(world.resource::<u32>(), Ok(&has_hooks.into()));
        }
    }
}

#[test]
fn the_edges_of_a_bundle_go_as_inserts_would_in_turn() {
    let mut world = World::new();
    let [deer, hare] = [(); 2].map(|()| world.spawn(()));
    let likes = |target, amount| Edge::new(target, Likes { amount });
    let wolf = world.spawn((
        likes(hare, 1),
        likes(deer, 2),
        likes(hare, 3),
        hunter(deer),
        Edge::new(hare, Hunts { amount: 4 }),
    ));
    let liked =
        world.relations::<Likes>().targets(wolf).map(|(target, edge)| (target, edge.amount));
    assert_eq!(Vec::from_iter(liked), [(hare, 3), (deer, 2)]);
    assert!(world.relations::<Hunts>().targets(wolf).map(|(target, _)| target).eq([hare]));

    world.insert(wolf, hunter(deer)).unwrap();
    assert!(world.relations::<Hunts>().targets(wolf).map(|(target, _)| target).eq([deer]));
}

#[test]
fn a_target_that_is_gone_refuses_an_insert_and_leaves_a_spawn_as_if_it_had_gone_later() {
    let mut world = World::new();
    let [gone, wolf] = [(); 2].map(|()| world.spawn(()));
    world.despawn(gone).unwrap();
    assert_refused(
        world.insert(wolf, hunter(gone)),
        ErrorKind::NoSuchEntity,
        &["target of `Hunts`"],
    );
    assert!(!world.has::<Mass>(wolf));

    let idle = world.spawn(hunter(gone));
    assert_eq!(world.relations::<Hunts>().target(idle), None);
    let doomed = world.spawn(Edge::new(gone, Needs { amount: 0 }));
    assert!(world.contains(idle) && !world.contains(doomed));
}

#[test]
fn an_edge_that_a_hook_puts_in_the_way_is_replaced_too() {
    #[derive(Clone, bytemuck::Zeroable, Component)]
    #[vixen(relation, exclusive)]
    struct Admires;
    #[derive(Clone, bytemuck::Zeroable, Component)]
    #[vixen(relation, exclusive)]
    struct Shuns;

    let mut world = World::new();
    let [source, old, new] = [(); 3].map(|()| world.spawn(()));
    world.insert(source, Edge::new(old, Shuns)).unwrap();
    world.relations_mut::<Shuns>().on_remove(|world, source, target| {
        world.insert(source, Edge::new(target, Admires)).unwrap();
    });
    world.insert(source, (Edge::new(new, Admires), Edge::new(new, Shuns))).unwrap();
    assert_eq!(
        [world.relations::<Admires>().target(source), world.relations::<Shuns>().target(source)],
        [Some(new); 2]
    );
}
