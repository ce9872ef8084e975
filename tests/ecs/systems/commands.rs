//! When commands apply, and what becomes of those that fail.

use vixen_ecs::ErrorKind;
use vixen_ecs::prelude::*;

use crate::support::assert_mentions;
use crate::support::components::*;

fn spawn_one(mut commands: Commands) {
    commands.spawn(Mass(1));
}

#[test]
fn commands_apply_before_a_world_system_and_at_the_end() {
    fn count(query: Query<&Mass>, mut counts: ResMut<Vec<usize>>) {
        counts.push(query.count());
    }

    let mut world = World::new();
    world.insert_resource(Vec::<usize>::new());
    let mut schedule = Schedule::new()
        .add_system(spawn_one)
        .add_system(count)
        .add_system(|world: &mut World| assert_eq!(world.len(), 1))
        .add_system(spawn_one)
        .add_system(count);
    schedule.run(&mut world).unwrap();
    assert_eq!((world.remove_resource(), world.len()), (Ok(vec![0_usize, 1]), 2));
}

#[test]
fn commands_apply_in_the_order_of_their_systems_even_if_the_first_has_to_wait() {
    let mut world = World::new();
    let entity = world.spawn(());
    let mut schedule = Schedule::new()
        .add_system(|_: Query<&mut Heat>| {})
        .add_system(move |_: Query<&Heat>, mut commands: Commands| commands.insert(entity, Mass(1)))
        .add_system(move |mut commands: Commands| commands.insert(entity, Mass(2)));
    schedule.run(&mut world).unwrap();
    assert_eq!(world.get(entity), Some(&Mass(2)));
}

#[test]
fn a_promised_handle_is_kept_although_earlier_commands_and_hooks_use_slots() {
    let mut world = World::new();
    let old = world.spawn_zeroed::<()>(3);
    world.despawn(old[0]).unwrap();
    world.on_add::<Mass>(|world, _| _ = world.spawn(Frozen));
    let mut promised = Vec::new();
    let system = |mut commands: Commands| {
        commands.despawn(old[1]);
        promised.push(commands.spawn(Mass(0)));
        promised.extend(commands.spawn_batch([Mass(1), Mass(2)]));
        promised.push(commands.spawn_kind::<Tank>(Mass(3)).entity());
        promised.push(commands.clone_entity(promised[0]));
        commands.insert(promised[4], Mass(4));
    };
    world.run(system).unwrap();
    assert!(promised.iter().map(|&entity| world.get::<Mass>(entity).unwrap().0).eq(0..5));
}

#[test]
fn failed_commands_are_listed_by_system_and_the_rest_apply() {
    fn adder(heavy: Query<Entity, With<Mass>>, mut commands: Commands) {
        commands.add::<Mass>(heavy.single().unwrap());
        commands.add::<Heat>(heavy.single().unwrap());
    }

    fn haunter(mut commands: Commands) {
        let ghost = commands.clone_entity(Entity::NONE);
        commands.despawn(ghost);
        commands.insert_resource(ghost);
    }

    let mut world = World::new();
    let entity = world.spawn(Mass(1));
    let error = Schedule::new().add_system(adder).add_system(haunter).run(&mut world).unwrap_err();
    let failures = error.failures().iter();
    let listed = failures.map(|it| (it.system().rsplit("::").next().unwrap(), it.error().kind()));
    assert!(
        listed.eq([("adder", ErrorKind::AlreadyPresent), ("haunter", ErrorKind::NoSuchEntity)])
    );
    assert_mentions(error, &["adder", "Mass", "haunter"]);
    assert_eq!(world.remove(entity), Ok((Mass(1), Heat(0))));

    let ghost: Entity = world.remove_resource().unwrap();
    assert!(!world.spawn_zeroed::<()>(3).contains(&ghost));
}

#[test]
fn despawning_what_is_gone_is_no_failure() {
    let mut world = World::new();
    let entity = world.spawn(());
    let twice = |mut commands: Commands| (0..2).for_each(|_| commands.despawn(entity));
    assert_eq!((world.run(twice), world.len()), (Ok(()), 0));
}
