//! `Single`, `is_changed` on resources, `not` and `eval`.

use vixen_ecs::prelude::*;
use vixen_ecs::{ErrorKind, RunError, not};

use crate::support::assert_mentions;
use crate::support::components::*;

fn kind<T>(outcome: Result<T, RunError>) -> Option<ErrorKind> {
    Some(outcome.err()?.failures()[0].error().kind())
}

#[test]
fn single_needs_one_and_in_an_option_at_most_one() {
    let mut world = World::new();
    let mut outcomes = Vec::new();
    for _ in 0..3 {
        let optional = world.eval(|mass: Option<Single<&Mass>>| mass.map(|mass| mass.0));
        outcomes.push((kind(world.run(|_: Single<&Mass>| {})), optional.ok()));
        world.spawn(Mass(4));
    }
    let expected = [
        (Some(ErrorKind::NoMatch), Some(None)),
        (None, Some(Some(4))),
        (Some(ErrorKind::SeveralMatches), None),
    ];
    assert_eq!(outcomes, expected);
    assert_mentions(
        world.run(|_: Single<&Heat>| {}).unwrap_err(),
        &["Single<&", "Heat", "`Option`"],
    );
}

#[test]
fn a_system_that_is_left_out_for_a_single_touches_nothing_and_misses_no_change() {
    #[derive(SystemParam)]
    struct Hero<'w> {
        _stun: Single<'w, &'static mut Stun>,
    }

    let count = |changed: Query<&Heat, Changed<Heat>>, _: Hero, mut seen: ResMut<usize>| {
        *seen += changed.count()
    };
    let mut schedule = Schedule::new().add_system(count);
    let mut world = World::new();
    world.insert_resource(0_usize);
    world.spawn(Heat(1));
    assert_eq!(kind(schedule.run(&mut world)), Some(ErrorKind::NoMatch));
    world.spawn(Stun(1));
    schedule.run(&mut world).unwrap();
    assert_eq!(world.resource::<usize>(), Ok(&1));
}

#[test]
fn a_resource_has_changed_once_for_each_write_of_another() {
    let look = |score: Res<u32>, mut seen: ResMut<Vec<bool>>| seen.push(score.is_changed());
    let write_if_odd = |mut score: ResMut<u32>| {
        if *score % 2 == 1 {
            *score += 1;
        }
    };
    let mut schedule = Schedule::new().add_system(look).add_system(write_if_odd);
    let mut world = World::new();
    world.insert_resource(Vec::<bool>::new());
    world.insert_resource(0_u32);
    world.include_in_snapshots::<u32>();
    (0..2).for_each(|_| schedule.run(&mut world).unwrap());
    let snapshot = world.snapshot();
    *world.resource_mut::<u32>().unwrap() = 1;
    (0..3).for_each(|_| schedule.run(&mut world).unwrap());
    world.restore(&snapshot);
    schedule.run(&mut world).unwrap();
    assert_eq!(world.resource::<Vec<bool>>().unwrap(), &[true, false, true, true, false, false]);
}

#[test]
fn a_write_that_a_restore_does_not_undo_is_seen_once() {
    let look = |volume: Res<u32>, mut seen: ResMut<Vec<bool>>| seen.push(volume.is_changed());
    let mut schedule = Schedule::new().add_system(look);
    let mut world = World::new();
    world.insert_resource(0_u32);
    world.insert_resource(Vec::<bool>::new());
    schedule.run(&mut world).unwrap();
    let snapshot = world.snapshot();
    (0..9).for_each(|_| schedule.run(&mut world).unwrap());
    world.insert_resource(1_u32);
    world.restore(&snapshot);
    world.insert_resource(Vec::<bool>::new());
    (0..2).for_each(|_| schedule.run(&mut world).unwrap());
    assert_eq!(world.resource::<Vec<bool>>().unwrap(), &[true, false]);
}

#[test]
fn a_condition_that_cannot_be_asked_holds_neither_way() {
    let is_on = |flag: Res<bool>| *flag;
    let mut world = World::new();
    let outcome = world.run((|| panic!("it ran")).run_if(not(is_on)));
    assert_eq!(kind(outcome), Some(ErrorKind::MissingResource));
    world.insert_resource(false);
    world.run((|| panic!("it ran")).run_if(not(not(is_on)))).unwrap();
}

#[test]
fn eval_applies_commands_and_takes_the_world_too() {
    let mut world = World::new();
    let entity = world.eval(|mut commands: Commands| commands.spawn(Mass(2))).unwrap();
    assert_eq!(world.eval(|world: &mut World| world.remove(entity)), Ok(Ok(Mass(2))));
    assert_eq!(kind(world.eval(|score: Res<u32>| *score)), Some(ErrorKind::MissingResource));
}
