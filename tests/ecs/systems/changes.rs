//! What counts as a change, and since when.

use std::sync::Mutex;

use proptest::collection::vec;
use proptest::prelude::*;
use vixen_ecs::prelude::*;

use crate::support::components::*;
use crate::support::seeded;

/// How many entities each run of [`note`] has found.
type Counts = Vec<usize>;

fn note<F: QueryFilter>(query: Query<Entity, F>, mut counts: ResMut<Counts>) {
    counts.push(query.count());
}

fn world_with_heats() -> (World, Vec<Entity>) {
    let mut world = World::new();
    world.insert_resource(Counts::new());
    let entities = world.spawn_batch((0..3).map(Heat));
    (world, entities)
}

fn counts_after(runs: usize, mut schedule: Schedule) -> Counts {
    let mut world = world_with_heats().0;
    (0..runs).for_each(|_| schedule.run(&mut world).unwrap());
    world.remove_resource().unwrap()
}

#[test]
fn a_reference_counts_as_a_write_and_mut_only_when_it_is_written() {
    fn borrow(mut heats: Query<&mut Heat>) {
        heats.for_each(|_| {});
    }

    fn write_one(mut heats: Query<Mut<Heat>>) {
        heats.iter_mut().filter(|heat| heat.0 == 1).for_each(|mut heat| heat.0 = 1);
    }

    let watcher = || Schedule::new().add_system(note::<Changed<Heat>>);
    assert_eq!(counts_after(3, watcher()), [3, 0, 0]);
    assert_eq!(counts_after(3, watcher().add_system(borrow)), [3, 3, 3]);
    assert_eq!(counts_after(3, watcher().add_system(write_one)), [3, 1, 1]);
    let added = Schedule::new().add_system(borrow).add_system(note::<Added<Heat>>);
    assert_eq!(counts_after(2, added), [3, 0]);
}

#[test]
fn a_system_does_not_see_its_own_writes_but_sees_its_commands() {
    fn rewrite(mut heats: Query<&mut Heat, Changed<Heat>>, mut counts: ResMut<Counts>) {
        counts.push(heats.iter_mut().count());
    }

    fn respawn(new: Query<Entity, Added<Heat>>, counts: ResMut<Counts>, mut commands: Commands) {
        note(new, counts);
        commands.spawn(Heat(0));
    }

    assert_eq!(counts_after(2, Schedule::new().add_system(rewrite)), [3, 0]);
    assert_eq!(counts_after(3, Schedule::new().add_system(respawn)), [3, 1, 1]);
}

#[test]
fn each_system_sees_what_changed_since_it_last_ran_and_world_run_sees_all() {
    let (mut world, entities) = world_with_heats();
    let [mut often, mut seldom] =
        [(); 2].map(|()| Schedule::new().add_system(note::<Changed<Heat>>));
    seldom.run(&mut world).unwrap();
    often.run(&mut world).unwrap();
    world.get_mut::<Heat>(entities[0]).unwrap();
    often.run(&mut world).unwrap();
    world.set_field(entities[1], "Heat", 5).unwrap();
    often.run(&mut world).unwrap();
    seldom.run(&mut world).unwrap();
    world.run(note::<Changed<Heat>>).unwrap();
    assert_eq!(world.resource::<Counts>().unwrap(), &[3, 3, 1, 1, 2, 3]);
}

#[test]
fn what_was_disabled_before_a_system_could_see_it_is_seen_once_it_is_enabled() {
    for mut schedule in [
        Schedule::new().add_system(note::<Added<Heat>>),
        Schedule::new().add_system(note::<Changed<Heat>>),
    ] {
        let (mut world, entities) = world_with_heats();
        Schedule::new()
            .add_system(|_: Query<Entity, (Added<Alarm>, Changed<Heat>)>| {})
            .run(&mut world)
            .unwrap();
        world.set_enabled(entities[0], false).unwrap();
        schedule.run(&mut world).unwrap();
        world.set_enabled(entities[0], true).unwrap();
        (0..2).for_each(|_| schedule.run(&mut world).unwrap());
        assert_eq!(world.resource::<Counts>().unwrap(), &[2, 1, 0]);
    }
}

#[test]
fn reading_through_a_query_that_writes_is_no_change() {
    let peek = |heats: Query<(&mut Heat, Option<Mut<Mass>>)>| {
        assert_eq!(heats.as_read_only().iter().map(|(heat, _)| heat.0).sum::<u32>(), 3);
    };
    let schedule = Schedule::new().add_system(peek).add_system(note::<Changed<Heat>>);
    assert_eq!(counts_after(2, schedule), [3, 0]);
}

/// What `for_each` and `par_for_each` find, each in order.
type Found = [Vec<u32>; 2];

fn find_changed(mut heats: Query<Mut<Heat>, Changed<Heat>>, mut found: ResMut<Found>) {
    let (mut in_turn, in_parallel) = (Vec::new(), Mutex::new(Vec::new()));
    heats.for_each(|heat| in_turn.push(heat.0));
    heats.par_for_each(|heat| in_parallel.lock().unwrap().push(heat.0));
    *found = [in_turn, in_parallel.into_inner().unwrap()];
    found[1].sort();
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_tuned_loops_find_the_changed_rows_of_a_long_table(is_written in vec(any::<bool>(), 0..2_000)) {
        let (mut world, mut schedule) = (World::new(), Schedule::new().add_system(find_changed));
        let entities = world.spawn_batch((0..is_written.len() as u32).map(Heat));
        world.insert_resource(Found::default());
        schedule.run(&mut world).unwrap();
        let written = entities.into_iter().zip(is_written).filter(|&(_, is_written)| is_written);
        let written: Vec<_> = written.map(|(entity, _)| world.get_mut::<Heat>(entity).unwrap().0).collect();
        schedule.run(&mut world).unwrap();
        prop_assert_eq!(world.resource::<Found>().unwrap(), &[written.clone(), written]);
    }
}
