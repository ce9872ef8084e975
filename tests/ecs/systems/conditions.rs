//! Conditions and phases, where the random schedules do not reach.

use vixen_ecs::ErrorKind;
use vixen_ecs::prelude::*;

use crate::support::components::*;
use crate::support::{assert_mentions, panic_message};

struct Menu;

fn is_open(open: Res<bool>) -> bool {
    *open
}

fn needs_menu(_: Res<Menu>) {}

fn count(mut runs: ResMut<usize>) {
    *runs += 1;
}

fn closed_world() -> World {
    let mut world = World::new();
    world.insert_resource(false);
    world.insert_resource(0_usize);
    world
}

#[test]
fn a_resource_behind_a_condition_is_missed_only_when_that_holds() {
    let mut schedule = Schedule::with_phases(["menu"]);
    schedule.phase("menu").run_if(is_open).add(needs_menu);
    schedule
        .add(needs_menu.run_if(is_open))
        .add((|| {}).run_if(is_open).run_if(|_: Res<Menu>| true));
    schedule.add(count);
    let mut world = closed_world();
    schedule.run(&mut world).unwrap();

    world.insert_resource(true);
    let error = schedule.run(&mut world).unwrap_err();
    let kinds: Vec<_> = error.failures().iter().map(|it| it.error().kind()).collect();
    assert_eq!(kinds, [ErrorKind::MissingResource; 3]);
    assert_eq!(world.resource(), Ok(&2_usize));
}

#[test]
fn a_skipped_system_sees_what_changed_since_it_last_ran() {
    let note =
        |changed: Query<Entity, Changed<Heat>>, mut found: ResMut<usize>| *found = changed.count();
    let (mut world, mut schedule) =
        (closed_world(), Schedule::new().add_system(note.run_if(is_open)));
    let entities = world.spawn_zeroed::<Heat>(3);
    for (is_open, written, found) in [(true, 0, 3), (false, 1, 3), (true, 2, 2)] {
        world.insert_resource(is_open);
        world.get_mut::<Heat>(entities[written]).unwrap();
        schedule.run(&mut world).unwrap();
        assert_eq!(world.resource(), Ok(&(found as usize)));
    }
}

#[test]
fn a_condition_runs_at_its_systems_place() {
    let mut world = closed_world();
    let mut schedule = Schedule::new();
    schedule.add(count.run_if(is_open)).add(|mut open: ResMut<bool>| *open = true);
    schedule.add(count.run_if(is_open)).run(&mut world).unwrap();
    assert_eq!(world.resource(), Ok(&1_usize));
}

#[test]
fn phases_go_by_name() {
    let mut schedule = Schedule::with_phases(["input", "play"]);
    assert_mentions(
        panic_message(|| _ = schedule.phase("paly")),
        &["`paly`", "\"play\"", "with_phases"],
    );
    assert_mentions(panic_message(|| Schedule::with_phases(["play"; 2])), &["`play`", "twice"]);
    schedule.add(count).phase("play").add(needs_menu);
    assert_mentions(
        &schedule,
        &["phase input\nphase play\nstage 1\n", "after every phase\nstage 2\n"],
    );
}
