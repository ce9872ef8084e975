//! What must allocate nothing, or no more than something else.

mod counter;
mod reading;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{Instantiate, Loader, Scene};

use counter::{Cost, cost_of};

#[derive(Clone, Copy, Zeroable, Component)]
#[vixen(tracked)]
struct Position([f32; 3]);

#[derive(Clone, Copy, Zeroable, Component)]
struct Velocity([f32; 3]);

#[derive(Clone, Copy, Zeroable, Component)]
#[vixen(sparse)]
struct Stunned(f32);

#[derive(Clone, Copy, Zeroable, Component)]
struct Frozen;

#[derive(Clone, Copy, Zeroable, Component)]
#[vixen(isotope = u32)]
struct Ammo(u32);

#[derive(Clone, Copy, Zeroable, Component)]
struct Aim(Entity);

#[derive(Clone, Copy, Zeroable, Component)]
#[vixen(relation)]
struct Likes(f32);

#[derive(Clone, Copy, Zeroable, Component)]
#[vixen(relation, exclusive, despawn_with_target)]
struct DockedAt;

#[derive(Kind)]
struct Ship {
    position: Position,
    velocity: Option<Velocity>,
}

/// The cost of `frame`, once a few runs have made its buffers.
fn warm_cost(mut frame: impl FnMut()) -> Cost {
    (0..3).for_each(|_| frame());
    cost_of(frame)
}

/// Has something of every sort that a snapshot copies.
fn busy_world() -> World {
    let mut world = World::new();
    let entities = world.spawn_zeroed::<(Position, Velocity)>(100);
    for pair in entities.chunks(2).take(10) {
        world.add::<(Stunned, Frozen)>(pair[0]).unwrap();
        world.isotopes_mut::<Ammo>().add(pair[0], 3).unwrap();
        world.relations_mut::<Likes>().add(entities[0], pair[1]).unwrap();
        world.set_parent(pair[1], pair[0]).unwrap();
        world.set_enabled(pair[1], false).unwrap();
    }
    world.despawn(entities[99]).unwrap();
    world.insert_resource(0_u64);
    world.include_in_snapshots::<u64>();
    world
}

#[test]
fn the_counter_counts() {
    assert_eq!(cost_of(|| std::hint::black_box(vec![0_u8; 9])), Cost { allocations: 1, bytes: 9 });
}

/// Its isotope key is one that `busy_world` holds, since a key that nobody holds keeps no column.
fn churn(mut commands: Commands) {
    for _ in 0..100 {
        let parent = commands.spawn_kind::<Ship>(Velocity([1.0; 3])).entity();
        let child = commands.spawn(Position([1.0; 3]));
        commands.add::<(Frozen, Stunned)>(child);
        commands.insert(child, Velocity([2.0; 3]));
        commands.insert_isotope(child, 3, Ammo(1));
        commands.insert_relation(child, parent, Likes(1.0));
        commands.remove::<Frozen>(child);
        commands.set_parent(child, parent);
        commands.mark_dirty(parent);
        commands.set_component_enabled::<Velocity>(child, false);
        commands.set_enabled(parent, false);
        commands.despawn(parent);
    }
}

#[test]
fn warm_commands_allocate_nothing() {
    let (mut world, mut schedule) = (busy_world(), Schedule::new().add_system(churn));
    assert_eq!(warm_cost(|| schedule.run(&mut world).unwrap()), Cost::NOTHING);
}

#[test]
fn warm_commands_allocate_nothing_to_fire_hooks() {
    let (mut world, mut schedule) = (busy_world(), Schedule::new().add_system(churn));
    world.on_dirty::<Position>(|_, _| {});
    world.on_disable::<Velocity>(|_, _| {});
    world.on_despawn(|_, _| {});
    assert_eq!(warm_cost(|| schedule.run(&mut world).unwrap()), Cost::NOTHING);
}

#[test]
fn a_warm_instance_of_copy_components_allocates_nothing() {
    let text = r#"(entities: [
        (parent: "ship", components: {Aim: "ship", Stunned: 1}, disabled_components: [Aim]),
        (id: "ship", kind: Ship, components: {Ammo: {3: 1}}),
        (parent: "ship", disabled: true, components: {Position: (1)}),
    ])"#;
    let (prefab, mut world) = (Scene::from_ron(text).unwrap(), busy_world());
    let mut schedule = Schedule::new().add_system(move |mut commands: Commands| {
        let top = commands.instantiate(&prefab, Velocity([1.0; 3]));
        commands.despawn(top);
    });
    assert_eq!(warm_cost(|| schedule.run(&mut world).unwrap()), Cost::NOTHING);
    world.on_loaded::<Position>(|_, _| {});
    assert_eq!(warm_cost(|| schedule.run(&mut world).unwrap()), Cost::NOTHING);
}

#[test]
fn files_that_would_expand_to_billions_are_refused_before_any_is_expanded() {
    let mut loader = Loader::from_fn(|path| {
        let number: u32 = path.trim_end_matches(".ron").parse().unwrap();
        let instance = format!("(parent: \"top\", prefab: \"{}.ron\"),", number + 1);
        let instances = instance.repeat(if number < 12 { 10 } else { 0 });
        Ok(format!("(entities: [(id: \"top\"), {instances}])").into())
    });
    assert!(cost_of(|| loader.load("1.ron").unwrap_err()).bytes < 1 << 20);
}

#[test]
fn a_warm_frame_with_events_and_a_rollback_allocates_nothing() {
    fn send(mut numbers: EventWriter<u32>) {
        (0..100).for_each(|number| numbers.send(number));
    }

    fn read(mut numbers: EventReader<u32>, mut gone: Removed<Position>, mut total: Local<usize>) {
        *total += numbers.read().count() + gone.read().count();
    }

    let (mut world, mut snapshot) = (World::new(), Snapshot::new());
    let mut schedule = Schedule::with_phases(["early", "late"]);
    schedule.phase("early").add(read.run_if(|numbers: EventReader<u32>| !numbers.is_empty()));
    schedule.phase("late").run_if(|| true).add(send).add(churn);
    let cost = warm_cost(|| {
        world.snapshot_into(&mut snapshot);
        world.restore(&snapshot);
        schedule.run(&mut world).unwrap();
    });
    assert_eq!(cost, Cost::NOTHING);
}

#[test]
fn schedules_that_were_dropped_leave_nothing_in_the_world() {
    let snapshot_after = |schedules| {
        let mut world = World::new();
        for _ in 0..schedules {
            let system = |_: Query<Entity, Changed<Position>>, _: EventReader<u32>| {};
            Schedule::new().add_system(system).run(&mut world).unwrap();
        }
        cost_of(|| world.snapshot())
    };
    assert_eq!(snapshot_after(1000), snapshot_after(1));
}

#[test]
fn a_warm_frame_allocates_nothing() {
    fn fly(mut ships: Query<(&mut Position, &Velocity), Without<Stunned>>) {
        ships.for_each(|(position, velocity)| position.0[0] += velocity.0[0]);
    }

    fn tally(moved: Query<&Position, Changed<Position>>, mut total: ResMut<u64>) {
        *total += moved.iter().count() as u64;
    }

    let mut world = busy_world();
    let mut schedule = Schedule::new().add_system(fly).add_system(tally);
    assert_eq!(warm_cost(|| schedule.run(&mut world).unwrap()), Cost::NOTHING);
}

#[test]
fn a_warm_snapshot_of_copy_components_allocates_nothing() {
    let (world, mut snapshot) = (busy_world(), Snapshot::new());
    world.snapshot_into(&mut snapshot);
    assert_eq!(cost_of(|| world.snapshot_into(&mut snapshot)), Cost::NOTHING);
}

#[test]
fn the_largest_isotope_key_costs_what_a_small_one_does() {
    let cost_of_key = |key| {
        warm_cost(|| {
            let mut world = World::new();
            for entity in world.spawn_zeroed::<()>(10) {
                world.isotopes_mut::<Ammo>().add(entity, key).unwrap();
            }
        })
    };
    assert_eq!(cost_of_key(u32::MAX), cost_of_key(1));
}

#[test]
fn a_world_without_edges_allocates_nothing_for_relations() {
    let cost_of_life = |asks: bool| {
        warm_cost(|| {
            let mut world = World::new();
            let all = world.spawn_zeroed::<Position>(1000);
            if asks {
                let mut likes = world.relations_mut::<Likes>();
                assert_eq!(likes.targets(all[0]).len() + likes.sources_mut(all[1]).len(), 0);
                assert!(likes.get_mut(all[0], all[1]).is_none());
            }
            world.clone_tree(all[0]).unwrap();
            world.restore(&world.snapshot());
            world.clear();
        })
    };
    assert_eq!(cost_of_life(true), cost_of_life(false));

    let mut world = World::new();
    let (entity, mut snapshot) = (world.spawn(()), Snapshot::new());
    let system = move |likes: Relations<Likes>, docked: RelationWriter<DockedAt>| {
        assert_eq!(likes.targets(entity).len() + docked.sources(entity).len(), 0);
    };
    let mut schedule = Schedule::new().add_system(system);
    let frame = || {
        schedule.run(&mut world).unwrap();
        world.snapshot_into(&mut snapshot);
        world.restore(&snapshot);
    };
    assert_eq!(warm_cost(frame), Cost::NOTHING);
}

#[test]
fn a_batch_without_edges_allocates_nothing_to_check_them() {
    use vixen_ecs::__dynamic::{Batch, BatchEntity};

    const COUNT: usize = 1000;
    let mut world = World::new();
    let mut spawn = || {
        let batch = Batch { entities: vec![BatchEntity::default(); COUNT], columns: Vec::new() };
        let cost = cost_of(|| batch.spawn_under(&mut world, None, None));
        world.clear();
        cost
    };
    spawn();
    // The handles and the plan take 8 bytes each for an entity. A set of the handles would take more.
    let cost = spawn();
    assert!(cost.bytes < COUNT * 20, "{cost:?}");
}

#[test]
fn warm_edges_allocate_nothing() {
    let mut world = World::new();
    let (hub, leaves) = (world.spawn(()), world.spawn_zeroed::<()>(100));
    let frame = |world: &mut World| {
        let (ship, mut likes) = (world.spawn(()), world.relations_mut::<Likes>());
        leaves.iter().for_each(|&leaf| likes.add(hub, leaf).unwrap());
        leaves.iter().for_each(|&leaf| likes.insert(leaf, ship, Likes(1.0)).unwrap());
        leaves.iter().for_each(|&leaf| _ = likes.remove(hub, leaf).unwrap());
        let (dock, mut docked) = (world.spawn(()), world.relations_mut::<DockedAt>());
        leaves.iter().chain([&dock]).for_each(|&it| docked.add(ship, it).unwrap());
        world.despawn(dock).unwrap();
        assert!(!world.contains(ship));
    };
    assert_eq!(warm_cost(|| frame(&mut world)), Cost::NOTHING);
    world.relations_mut::<Likes>().on_add(|_, _, _| {});
    world.relations_mut::<Likes>().on_remove(|_, _, _| {});
    world.relations_mut::<DockedAt>().on_remove(|_, _, _| {});
    assert_eq!(warm_cost(|| frame(&mut world)), Cost::NOTHING);
}

#[test]
fn a_tag_takes_no_memory() {
    /// The difference leaves out what a table costs by itself.
    fn bytes_for_more_rows<B: Bundle>() -> usize {
        let bytes = |rows| warm_cost(|| drop(World::new().spawn_zeroed::<B>(rows))).bytes;
        bytes(20_000) - bytes(10_000)
    }

    assert_eq!(bytes_for_more_rows::<(Velocity, Frozen)>(), bytes_for_more_rows::<Velocity>());
}

#[test]
fn empty_collections_allocate_nothing() {
    let cost = cost_of(|| (Text::zeroed().clone(), List::<u64>::zeroed().clone()));
    assert_eq!(cost, Cost::NOTHING);
}

#[test]
fn shrinking_frees_all_but_the_slots() {
    #[derive(Clone, Zeroable, Component)]
    #[vixen(tracked)]
    struct Wide([u64; 8]);

    #[derive(Clone, Zeroable, Component)]
    #[vixen(sparse)]
    struct Rare(u64);

    #[derive(Clone, Zeroable, Component)]
    #[vixen(isotope = u32)]
    struct Keyed(u64);

    const PEAK: usize = 20_000;
    let play = |peak| {
        let mut world = World::new();
        world.on_remove::<Wide>(|_, _| {});
        let [survivor, root] = [(); 2].map(|()| world.spawn((Wide::zeroed(), Rare(1))));
        for (entity, key) in world.spawn_zeroed::<(Wide, Rare)>(peak).into_iter().zip(0..) {
            world.set_parent(entity, root).unwrap();
            world.isotopes_mut::<Keyed>().add(entity, key % 100).unwrap();
            world.relations_mut::<Likes>().add(survivor, entity).unwrap();
        }
        world.restore(&world.snapshot());
        world.despawn(root).unwrap();
        world.shrink_to_fit();
        assert_eq!(world.get::<Rare>(survivor).unwrap().0, 1);
        world
    };
    // The first also fills what the process keeps for each type.
    let [_, small, large] =
        [PEAK / 4, PEAK / 4, PEAK].map(|peak| counter::held_after(|| play(peak)));
    assert!(large - small <= (PEAK - PEAK / 4) * 16, "{small} and {large}");
}

#[test]
fn a_refusal_that_is_never_printed_allocates_nothing() {
    #[derive(Clone, Zeroable, Component)]
    struct Mark;

    let mut world = World::new();
    let [dead, marked, bare] = [world.spawn(()), world.spawn(Mark), world.spawn(())];
    world.despawn(dead).unwrap();
    let mut refuse = || {
        assert!(world.remove::<Mark>(bare).is_err() && world.add::<Mark>(marked).is_err());
        assert!(world.despawn(dead).is_err() && world.insert(dead, Mark).is_err());
    };
    refuse();
    assert_eq!(cost_of(refuse), Cost::NOTHING);
}
