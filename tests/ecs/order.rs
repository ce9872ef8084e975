//! Order follows from a world's contents and operations, and from nothing else.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use vixen_ecs::prelude::*;

use crate::lifecycle::random::scenario;
use crate::support::components::*;
use crate::support::operations::{apply_all, fingerprint, new_world, operations};
use crate::support::seeded;

#[test]
fn tables_go_by_the_names_of_their_components() {
    let mut world = World::new();
    let mass = world.spawn(Mass(1));
    let heat_and_mass = world.spawn((Mass(1), Heat(1)));
    let frozen_and_mass = world.spawn((Mass(1), Frozen));
    let found = Vec::from_iter(world.query::<Entity>());
    assert_eq!(found, [frozen_and_mass, heat_and_mass, mass]);
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn order_does_not_depend_on_which_empty_tables_exist(
        toggles in prop::collection::vec(prop::sample::select(&Type::ALL), 0..40),
        operations in operations(60),
    ) {
        let [plain, littered] = [&[][..], &toggles].map(|toggles| {
            let mut world = new_world();
            let scout = world.spawn(());
            for &ty in toggles {
                with_type!(ty, T => if world.add::<T>(scout).is_err() {
                    world.remove::<T>(scout).unwrap();
                });
                // This leaves the new table in the caches of the queries.
                fingerprint(&world);
            }
            world.despawn(scout).unwrap();
            (apply_all(&mut world, &operations), fingerprint(&world))
        });
        prop_assert_eq!(plain, littered);
    }
}

/// A type's first use is a fact about the process, so this test runs itself in two new ones.
#[test]
fn events_order_and_checksums_do_not_depend_on_which_type_was_used_first() {
    const FIRST_USE: &str = "VIXEN_TEST_FIRST_USE";
    if let Ok(direction) = std::env::var(FIRST_USE) {
        use_types(direction == "backwards");
        return println!("\ndigest {}", digest_of_scenarios());
    }
    let [forwards, backwards] = ["forwards", "backwards"].map(|direction| {
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["which_type_was_used_first", "--nocapture"])
            .env(FIRST_USE, direction)
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        let digest = text.lines().find(|line| line.starts_with("digest"));
        digest.unwrap_or_else(|| panic!("no digest in {output:?}")).to_owned()
    });
    assert_eq!(forwards, backwards);
}

fn use_types(is_backwards: bool) {
    let mut uses: Vec<fn(&mut World)> = vec![|world| _ = world.isotopes::<Ammo>()];
    for ty in Type::ALL {
        with_type!(ty, T => uses.push(|world| _ = world.spawn(T::new(0))));
    }
    for link in Link::ALL {
        with_link!(link, T => uses.push(|world| _ = world.relations::<T>()));
    }
    uses.push(|world| _ = world.query::<Entity>().filtered::<OfKind<Tank>>().count());
    if is_backwards {
        uses.reverse();
    }
    uses.into_iter().for_each(|first_use| first_use(&mut World::new()));
}

fn digest_of_scenarios() -> u64 {
    let (mut runner, mut hasher) = (TestRunner::new(seeded(1)), DefaultHasher::new());
    for _ in 0..16 {
        scenario().new_tree(&mut runner).unwrap().current().run(|world, logs| {
            (format!("{logs:?}"), fingerprint(world)).hash(&mut hasher);
        });
    }
    hasher.finish()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn shrinking_changes_nothing(operations in operations(80)) {
        let (mut plain, mut shrunk) = (new_world(), new_world());
        shrunk.on_add::<Mass>(|world, _| world.shrink_to_fit());
        shrunk.on_remove::<Stun>(|world, _| world.shrink_to_fit());
        plain.on_add::<Mass>(|_, _| {});
        plain.on_remove::<Stun>(|_, _| {});
        for operation in operations {
            prop_assert_eq!(operation.apply(&mut plain), operation.apply(&mut shrunk));
            shrunk.shrink_to_fit();
            prop_assert_eq!(fingerprint(&plain), fingerprint(&shrunk));
        }
    }
}
