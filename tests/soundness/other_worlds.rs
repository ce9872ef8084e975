//! Schedules, snapshots and commands that meet a world other than their own.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

use crate::fixture::*;
use crate::ledger::{Ledger, token};

#[derive(Clone, Zeroable, Component)]
#[vixen(sparse)]
struct Note(Text);

#[derive(Clone, Zeroable, Component)]
#[vixen(isotope = u8)]
struct Bytes([u8; 3]);

/// Its tables, sets and isotopes have the positions that others have in [`populated`].
fn stranger() -> World {
    let mut world = World::new();
    for n in 0..9 {
        let entity = world.spawn((Number(n), Note("a note".into())));
        world.isotopes_mut().insert(entity, n as u8, Bytes([1; 3])).unwrap();
    }
    world.spawn((Extra(token()), SparseTracked(token())));
    world.spawn(full());
    world.insert_resource(Saved(token()));
    world.include_in_snapshots::<Saved>();
    world
}

#[test]
fn a_schedule_runs_on_any_world() {
    let ledger = Ledger::open();
    let mut schedule = Schedule::new()
        .add_system(move |mut query: Query<(&mut Dense, &Sparse)>, mut seen: ResMut<usize>| {
            query.for_each(|(dense, _)| {
                dense.0 = ledger.token();
                *seen += 1;
            });
        })
        .add_system(|query: Query<&Tracked, Changed<Tracked>>| {
            assert!(query.iter().all(|tracked| tracked.0.serial().is_some()));
        })
        .add_system(move |mut commands: Commands| _ = commands.spawn(Extra(ledger.token())));
    let mut worlds = [populated().0, stranger(), World::new()];
    for _ in 0..2 {
        for (world, expected) in worlds.iter_mut().zip([4_usize, 1, 0]) {
            world.insert_resource(0_usize);
            schedule.run(world).unwrap();
            assert_eq!(world.resource(), Ok(&expected));
        }
    }
    assert!(schedule.run(&mut World::new()).is_err());
    use_up(ledger, worlds);
}

#[test]
fn any_world_restores_any_snapshot() {
    let makers: [fn() -> World; 3] = [|| populated().0, stranger, World::new];
    let ledger = Ledger::open();
    // One snapshot serves them all, so its buffers meet other types too.
    let mut snapshot = Snapshot::new();
    let mut targets = makers.map(|make| make());
    for index in [0, 1, 0, 2, 1, 1, 0] {
        let source = makers[index]();
        source.snapshot_into(&mut snapshot);
        for target in &mut targets {
            target.restore(&snapshot);
            assert_eq!(
                (target.checksum(), everyone(target)),
                (source.checksum(), everyone(&source))
            );
            assert_eq!(target.query::<&Dense>().count(), source.query::<&Dense>().count());
            assert!(held_by(target).len() >= held_by(&source).len());
        }
    }
    drop(snapshot);
    use_up(ledger, targets);
}

#[test]
fn a_snapshot_outlives_its_world() {
    let ledger = Ledger::open();
    let snapshot = populated().0.snapshot().clone();
    let mut world = World::new();
    world.restore(&snapshot);
    drop(snapshot);
    assert_eq!(world.query::<&Dense>().count(), 5);
    use_up(ledger, [world]);
}

#[test]
fn a_command_may_replace_the_world_under_promised_handles() {
    let replacements: [fn(&mut World); 3] = [
        |world| *world = World::new(),
        |world| *world = stranger(),
        |world| world.restore(&stranger().snapshot()),
    ];
    for replace in replacements {
        let ledger = Ledger::open();
        let (mut world, _) = populated();
        let result = world.run(|mut commands: Commands| {
            commands.spawn(full());
            commands.queue(replace);
            commands.spawn(full());
            commands.spawn_batch([full(), full()]);
        });
        assert_eq!(result.unwrap_err().failures().len(), 2);
        use_up(ledger, [world]);
    }
}

#[test]
fn a_system_may_replace_the_world_in_the_middle_of_a_schedule() {
    let ledger = Ledger::open();
    let (mut world, _) = populated();
    let count = |expected| move |query: Query<&Dense>| assert_eq!(query.iter().count(), expected);
    let mut schedule = Schedule::new()
        .add_system(count(5))
        .add_system(|world: &mut World| *world = stranger())
        .add_system(count(1))
        .add_system(|world: &mut World| *world = World::new())
        .add_system(|_: ResMut<Saved>| unreachable!("the resource is gone"));
    assert!(schedule.run(&mut world).is_err());
    use_up(ledger, [world]);
}
