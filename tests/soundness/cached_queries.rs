//! A query whose matches are cached sees the tables that are made later.

use vixen_ecs::prelude::*;

use crate::fixture::*;
use crate::ledger::{Ledger, token};

type Path = fn(&mut World, Entity);

/// Each makes or grows a table with `Dense`, given an entity that has `Dense` and `Number`.
const PATHS: &[Path] = &[
    |world, _| _ = world.spawn(Dense(token())),
    |world, _| _ = world.spawn_batch([Dense(token())]),
    |world, _| _ = world.spawn_batch([full()]),
    |world, _| _ = world.spawn_zeroed::<Dense>(2),
    |world, _| _ = world.spawn_zeroed::<(Dense, Number)>(1000),
    |world, _| _ = world.spawn_kind::<Unit>(Extra(token())),
    |world, entity| world.add::<Extra>(entity).unwrap(),
    |world, entity| world.add_default::<Extra>(entity).unwrap(),
    |world, entity| world.add_fresh(entity, "SceneRoot").unwrap(),
    |world, entity| world.insert(entity, Tracked(token())).unwrap(),
    |world, entity| _ = world.remove::<Number>(entity).unwrap(),
    |world, _| _ = world.add_all::<Extra, ()>(),
    |world, _| _ = world.remove_all::<Number, ()>(),
    |world, entity| world.set_enabled(entity, false).unwrap(),
    |world, entity| world.set_component_enabled::<Number>(entity, false).unwrap(),
    |world, entity| {
        let parent = world.spawn(());
        world.set_enabled(parent, false).unwrap();
        world.set_parent(entity, parent).unwrap();
    },
    |world, _| world.run(|mut commands: Commands| _ = commands.spawn(full())).unwrap(),
    |world, _| {
        world.on_add::<Sparse>(|world, entity| _ = world.add::<Dense>(entity));
        world.spawn(Sparse(token()));
    },
    |world, _| world.restore(&populated().0.snapshot()),
    |world, _| *world = populated().0,
];

#[test]
fn a_cached_query_sees_tables_made_by_every_path() {
    fn count(query: Query<&Dense, IncludeDisabled>, mut seen: ResMut<usize>) {
        *seen = query.iter().count();
    }

    for (index, path) in PATHS.iter().enumerate() {
        let ledger = Ledger::open();
        let (mut world, mut schedule) = (World::new(), Schedule::new().add_system(count));
        let entity = world.spawn((Dense(token()), Number(0)));
        let mut check = |world: &mut World| {
            // The tokens are counted without a query, so they cannot share its mistake.
            assert_eq!(held_by(world), ledger.live(), "path {index}");
            let holders = everyone(world).into_iter().filter(|&e| world.has::<Dense>(e)).count();
            let mut query = world.query_mut::<&mut Dense>().filtered::<IncludeDisabled>();
            assert_eq!(query.chunks().flatten().count(), holders, "path {index}");
            // A query finds a column through the directory, and `World::get` through the table.
            for entity in everyone(world).into_iter().filter(|&e| world.is_active::<Dense>(e)) {
                let places = [world.query::<&Dense>().get(entity), world.get(entity)];
                let [by_query, by_world] = places.map(|dense| std::ptr::from_ref(dense.unwrap()));
                assert_eq!(by_query, by_world, "path {index}");
            }
            world.insert_resource(0_usize);
            schedule.run(world).unwrap();
            assert_eq!(world.resource(), Ok(&holders), "path {index}");
        };
        check(&mut world);
        path(&mut world, entity);
        check(&mut world);
    }
}

#[test]
fn a_cached_query_sees_a_sparse_set_made_later() {
    let mut world = World::new();
    let entity = world.spawn(Number(0));
    let counts = |world: &World| {
        let without = world.query::<&Number>().filtered::<Without<Sparse>>();
        (world.query::<&Sparse>().count(), without.count())
    };
    assert_eq!(counts(&world), (0, 1));
    world.add::<Sparse>(entity).unwrap();
    assert_eq!(counts(&world), (1, 0));
}

#[test]
fn a_query_that_slept_through_several_new_tables_sees_each_once() {
    let mut world = World::new();
    assert_eq!(world.query::<&Number>().count(), 0);
    world.spawn_zeroed::<(Number, Extra)>(1);
    assert_eq!(world.query::<&Extra>().count(), 1);
    world.spawn_zeroed::<(Number, Dense)>(1);
    world.spawn_zeroed::<Number>(1);
    assert_eq!(world.query::<&Number>().iter().count(), 3);
}
