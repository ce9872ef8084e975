//! Snapshots, restores and checksums pass over what has not changed, and never over what has.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::Zeroable;
use proptest::prelude::*;
use vixen_ecs::Snapshot;
use vixen_ecs::prelude::*;

use crate::support::operations::{apply_all, fingerprint, new_world, operation};
use crate::support::seeded;

const RING: usize = 3;

proptest! {
    #![proptest_config(seeded(128))]

    /// The model plays what is left of the operations in a new world, and so has nothing to pass over.
    #[test]
    fn a_world_that_keeps_rolling_back_equals_one_that_played_straight(
        steps in prop::collection::vec((operation(), 0..RING, 0..4_u8), 0..60),
    ) {
        let mut world = new_world();
        let mut played = Vec::new();
        let mut ring = [(); RING].map(|()| (world.snapshot(), Vec::new()));
        for (operation, place, choice) in steps {
            _ = operation.apply(&mut world);
            played.push(operation);
            let (snapshot, kept) = &mut ring[place];
            match choice {
                0 => {
                    world.snapshot_into(snapshot);
                    kept.clone_from(&played);
                }
                1 => {
                    world.restore(snapshot);
                    played.clone_from(kept);
                }
                _ => {}
            }
            let mut model = new_world();
            apply_all(&mut model, &played);
            prop_assert_eq!(fingerprint(&world), fingerprint(&model));
            prop_assert_eq!(world.first_difference(&model), None);
        }
    }
}

#[test]
fn a_column_of_plain_values_is_found_changed_after_each_way_of_writing() {
    #[derive(Clone, Copy, Zeroable, Component)]
    struct Gold(u32);

    let ways: [fn(&mut World, Entity); 7] = [
        |world, entity| world.get_mut::<Gold>(entity).unwrap().0 += 1,
        |world, entity| world.query_mut::<&mut Gold>().get_mut(entity).unwrap().0 += 1,
        |world, _| world.query_mut::<&mut Gold>().for_each(|gold| gold.0 += 1),
        |world, _| world.query_mut::<&mut Gold>().par_for_each(|gold| gold.0 += 1),
        |world, _| world.query_mut::<&mut Gold>().chunks().for_each(|all| all[0].0 += 1),
        |world, entity| world.insert(entity, Gold(1)).unwrap(),
        |world, entity| world.set_field(entity, "Gold.0", 1).unwrap(),
    ];
    for write in ways {
        let mut world = World::new();
        let entity = world.spawn(Gold(0));
        let [before, mut after] = [(); 2].map(|()| world.snapshot());
        let checksum = world.checksum();
        write(&mut world, entity);
        assert_ne!(world.checksum(), checksum);
        world.snapshot_into(&mut after);
        for (snapshot, gold) in [(&before, 0), (&after, 1)] {
            world.restore(snapshot);
            assert_eq!(world.get::<Gold>(entity).unwrap().0, gold);
        }
    }
}

#[test]
fn a_value_that_can_change_through_a_shared_reference_is_always_copied() {
    struct Counter(AtomicUsize);

    impl Clone for Counter {
        fn clone(&self) -> Self {
            Self(self.0.load(Relaxed).into())
        }
    }

    #[derive(Clone, Zeroable, Component)]
    struct Visits(#[vixen(skip)] List<Counter>);

    let mut world = World::new();
    let entity = world.spawn(Visits(List::from_iter([Counter(0.into())])));
    let mut snapshot = Snapshot::new();
    world.snapshot_into(&mut snapshot);
    world.get::<Visits>(entity).unwrap().0[0].0.store(5, Relaxed);
    world.restore(&snapshot);
    assert_eq!(world.get::<Visits>(entity).unwrap().0[0].0.load(Relaxed), 0);
}
