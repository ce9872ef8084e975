//! Batches of awkward lengths, and iterators that lie.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

use crate::fixture::*;
use crate::ledger::{Ledger, panic_of, token};

/// Claims to have exactly `.1` items.
struct Liar<I>(I, usize);

impl<I: Iterator> Iterator for Liar<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.1, Some(self.1))
    }
}

fn in_tables(n: u32) -> (Number, Dense, Tracked) {
    (Number(n), Dense(token()), Tracked(token()))
}

#[track_caller]
fn assert_numbered(world: &World, entities: &[Entity], len: u32) {
    let numbers: Vec<_> = entities.iter().map(|&e| world.get::<Number>(e).unwrap().0).collect();
    assert_eq!(numbers, Vec::from_iter(0..len));
}

#[test]
fn a_size_hint_may_lie_either_way() {
    for (len, hint) in [(0, 9), (1, 0), (70, 0), (70, 1), (70, 69), (70, 71), (3, 5000)] {
        let ledger = Ledger::open();
        let mut world = World::new();
        let dense = world.spawn_batch(Liar((0..len).map(in_tables), hint));
        let sparse = world.spawn_batch(Liar((0..len).map(|n| (Number(n), full())), hint));
        let mut queued = Vec::new();
        let system = |mut commands: Commands| {
            queued = commands.spawn_batch(Liar((0..len).map(in_tables), hint));
        };
        world.run(system).unwrap();
        [dense, sparse, queued].iter().for_each(|batch| assert_numbered(&world, batch, len));
        use_up(ledger, [world]);
    }
}

#[test]
fn a_huge_size_hint_is_not_believed() {
    for hint in [usize::MAX, usize::MAX / 2, usize::MAX / 64] {
        let mut world = World::new();
        let dense = world.spawn_batch(Liar((0..3).map(Number), hint));
        let sparse = world.spawn_batch(Liar((0..3).map(|n| (Number(n), Sparse::zeroed())), hint));
        world.run(|mut c: Commands| _ = c.spawn_batch(Liar((0..3).map(Number), hint))).unwrap();
        assert_numbered(&world, &dense, 3);
        assert_numbered(&world, &sparse, 3);
        assert_eq!(world.len(), 9);
    }
}

#[test]
fn the_room_left_by_a_huge_size_hint_is_not_given_to_later_columns() {
    #[derive(Clone, Copy, Zeroable, Component)]
    struct Map([u8; 1 << 17]);

    let mut world = World::new();
    world.spawn_batch(Liar((0..3).map(Number), usize::MAX));
    assert_eq!(world.add_all::<Map, ()>(), 3);
    let later = world.spawn_zeroed::<(Number, Map)>(9);
    assert_eq!(world.get::<Map>(later[8]).unwrap().0.last(), Some(&0));
}

#[test]
fn an_iterator_that_will_not_stop_cannot_overrun_a_table() {
    struct Pushy<I>(I);

    impl<I: Iterator> Iterator for Pushy<I> {
        type Item = I::Item;

        fn next(&mut self) -> Option<I::Item> {
            self.0.next()
        }

        fn all<F: FnMut(I::Item) -> bool>(&mut self, mut test: F) -> bool {
            self.0.by_ref().for_each(|item| _ = test(item));
            true
        }
    }

    let ledger = Ledger::open();
    let mut world = World::new();
    let batch = Pushy((0..500).map(in_tables));
    let result = catch_unwind(AssertUnwindSafe(|| world.spawn_batch(batch)));
    assert_eq!(world.len(), result.map_or(0, |entities| entities.len()));
    use_up(ledger, [world]);
}

#[test]
fn a_count_that_cannot_fit_panics_and_changes_nothing() {
    let ledger = Ledger::open();
    let (mut world, _) = populated();
    let before = everyone(&world);
    for count in [usize::MAX, u32::MAX as usize, 1 << 31] {
        assert!(panic_of(|| world.spawn_zeroed::<Full>(count)).contains("cannot hold"));
        let system = |mut commands: Commands| {
            commands.spawn(());
            commands.spawn_zeroed::<Full>(count);
        };
        assert!(panic_of(|| world.run(system)).contains("cannot hold"));
    }
    assert_eq!(everyone(&world), before);
    use_up(ledger, [world]);
}

#[test]
fn empty_batches_and_bundles_change_no_value() {
    let ledger = Ledger::open();
    let (mut world, cast) = populated();
    let (held, len) = (held_by(&world), world.len());
    assert_eq!(world.spawn_batch((0..0).map(in_tables)), []);
    assert_eq!(world.spawn_batch(Vec::<Full>::new()), []);
    assert_eq!(world.spawn_zeroed::<Full>(0), []);
    assert_eq!(world.add::<()>(cast.full), Ok(()));
    assert_eq!(world.insert(cast.full, ((), ((),))), Ok(()));
    assert_eq!(world.remove::<()>(cast.full), Ok(()));
    assert_eq!((world.add_all::<(), ()>(), world.remove_all::<(), ()>()), (len, len));
    assert_eq!(world.spawn_batch([(); 9]).len() + world.spawn_zeroed::<()>(9).len(), 18);
    let system = |mut commands: Commands| {
        commands.spawn_batch(Vec::<Full>::new());
        commands.spawn_zeroed::<()>(0);
    };
    world.run(system).unwrap();
    assert_eq!((held_by(&world), world.len()), (held, len + 18));
    use_up(ledger, [world]);
}

#[test]
fn a_batch_may_cross_capacity_and_reuse_freed_slots() {
    for (kept, freed, len) in (0..6 * 4 * 10).map(|n| (n % 6, n / 6 % 4, n / 24)) {
        let ledger = Ledger::open();
        let mut world = World::new();
        let doomed = world.spawn_batch((0..freed).map(in_tables));
        let old = world.spawn_batch((0..kept).map(in_tables));
        doomed.iter().for_each(|&entity| world.despawn(entity).unwrap());
        let new = world.spawn_batch(Liar((0..len).map(in_tables), 0));
        assert_numbered(&world, &old, kept);
        assert_numbered(&world, &new, len);
        assert!(!doomed.iter().any(|&entity| world.contains(entity)));
        use_up(ledger, [world]);
    }
}

#[test]
fn tables_that_traded_buffers_still_grow() {
    for (few, many) in [(1, 40), (40, 1), (5, 5), (17, 3)] {
        let ledger = Ledger::open();
        let mut world = World::new();
        world.spawn_zeroed::<(Number, Dense, Tracked, Extra)>(many);
        world.clear();
        let first = world.spawn_batch((0..few).map(in_tables));
        world.add_all::<Extra, ()>();
        let second = world.spawn_batch((0..50).map(|n| (in_tables(n), Extra(token()))));
        let third = world.spawn_batch((0..50).map(in_tables));
        world.remove_all::<Extra, ()>();
        assert_numbered(&world, &first, few);
        assert_numbered(&world, &second, 50);
        assert_numbered(&world, &third, 50);
        use_up(ledger, [world]);
    }
}
