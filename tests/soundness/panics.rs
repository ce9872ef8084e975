//! User code panics at every point of every operation, and the world goes on.

use std::panic::{AssertUnwindSafe, catch_unwind};

use vixen_ecs::prelude::*;

use crate::fixture::*;
use crate::ledger::{Ledger, Site, panic_of, token};
use crate::operations::OPERATIONS;

/// Runs each operation with a panic at its first visit to `site`, then at its second, and so on.
fn interrupt_everything(site: Site, has_hooks: bool) {
    let mut interruptions = 0;
    for (text, operation) in OPERATIONS {
        for delay in 0.. {
            println!("{text}, with a panic after {delay} visits");
            let ledger = Ledger::open();
            let (mut world, cast) = populated();
            if has_hooks {
                hook_everything(&mut world, move |_, _| ledger.visit(Site::Hook));
            }
            ledger.arm(site, delay);
            let result = catch_unwind(AssertUnwindSafe(|| operation(&mut world, cast)));
            assert_eq!(result.is_err(), ledger.disarm(), "a panic was lost, or came unasked");
            use_up(ledger, [world]);
            if result.is_ok() {
                break;
            }
            interruptions += 1;
        }
    }
    assert!(interruptions > 0);
}

#[test]
fn a_panic_in_drop_drops_nothing_twice() {
    interrupt_everything(Site::Drop, false);
}

#[test]
fn a_panic_in_drop_among_hooks_drops_nothing_twice() {
    interrupt_everything(Site::Drop, true);
}

#[test]
fn a_panic_in_clone_drops_nothing_twice() {
    interrupt_everything(Site::Clone, false);
}

#[test]
fn a_panic_in_a_default_or_an_initialiser_drops_nothing_twice() {
    interrupt_everything(Site::Default, false);
    interrupt_everything(Site::Default, true);
}

#[test]
fn a_panic_in_a_hook_drops_nothing_twice() {
    interrupt_everything(Site::Hook, true);
}

#[test]
fn a_panic_in_a_system_drops_nothing_twice() {
    interrupt_everything(Site::System, false);
}

#[test]
fn a_panic_in_the_iterator_of_a_batch_drops_nothing_twice() {
    interrupt_everything(Site::Iterator, false);
}

/// Calls `test` with each number below that of the tokens in a populated world.
fn for_each_token(test: impl Fn(Ledger, World, usize)) {
    Ledger::open();
    for delay in 0..held_by(&populated().0).len() {
        test(Ledger::open(), populated().0, delay);
    }
}

#[test]
fn a_panic_while_dropping_a_world_still_drops_the_rest() {
    for_each_token(|ledger, world, delay| {
        ledger.arm(Site::Drop, delay);
        panic_of(|| drop(world));
        ledger.assert_settled();
    });
}

#[test]
fn a_panic_while_dropping_a_resource_still_drops_the_others() {
    let ledger = Ledger::open();
    let mut world = World::new();
    world.insert_resource(Saved(token()));
    world.insert_resource(token());
    ledger.arm(Site::Drop, 0);
    panic_of(|| drop(world));
    ledger.assert_settled();
}

#[test]
fn a_panic_in_clone_leaves_a_restored_world_unchanged() {
    for_each_token(|ledger, mut world, delay| {
        let snapshot = world.snapshot();
        world.spawn(full());
        let before = (everyone(&world), held_by(&world));
        ledger.arm(Site::Clone, delay);
        panic_of(|| world.restore(&snapshot));
        assert_eq!((everyone(&world), held_by(&world)), before);
        drop(snapshot);
        use_up(ledger, [world]);
    });
}

#[test]
fn an_interrupted_snapshot_is_refused_until_it_is_taken_again() {
    for_each_token(|ledger, mut world, delay| {
        let mut snapshot = world.snapshot();
        ledger.arm(Site::Clone, delay);
        panic_of(|| world.snapshot_into(&mut snapshot));
        assert!(panic_of(|| world.restore(&snapshot)).contains("take it again"));
        world.snapshot_into(&mut snapshot);
        world.restore(&snapshot);
        drop(snapshot);
        use_up(ledger, [world]);
    });
}

#[test]
fn a_schedule_forgets_the_commands_of_a_run_that_panicked() {
    let ledger = Ledger::open();
    let mut world = World::new();
    let mut schedule = Schedule::new().add_system(move |mut commands: Commands| {
        commands.spawn((Dense(ledger.token()), Sparse(ledger.token())));
        ledger.visit(Site::System);
    });
    ledger.arm(Site::System, 0);
    panic_of(|| schedule.run(&mut world));
    ledger.assert_settled();
    schedule.run(&mut world).unwrap();
    assert_eq!(world.len(), 1);
    use_up(ledger, [world]);
}

#[test]
fn a_bundle_that_names_a_type_twice_is_refused_before_it_touches_data() {
    let ledger = Ledger::open();
    let (mut world, cast) = populated();
    let before = held_by(&world);
    let messages = [
        panic_of(|| world.spawn((Sparse(token()), (Dense(token()), Sparse(token()))))),
        panic_of(|| world.spawn_batch([(Dense(token()), Dense(token()))])),
        panic_of(|| world.spawn_zeroed::<(Dense, Dense)>(1)),
        panic_of(|| world.spawn_kind::<Unit>((Dense(token()), Dense(token())))),
        panic_of(|| world.add::<(Dense, Dense)>(cast.bare)),
        panic_of(|| world.insert(cast.full, (Dense(token()), Dense(token())))),
        panic_of(|| world.remove::<(Dense, Dense)>(cast.full)),
        panic_of(|| world.add_all::<(Dense, Dense), ()>()),
        panic_of(|| world.remove_all::<(Sparse, Sparse), ()>()),
    ];
    assert!(messages.iter().all(|message| message.contains("twice")), "{messages:?}");
    assert_eq!(held_by(&world), before);
    use_up(ledger, [world]);
}
