//! Hooks that pull the world from under the operation that called them.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use vixen_ecs::prelude::*;

use crate::fixture::*;
use crate::ledger::{Ledger, panic_of, token};
use crate::operations::OPERATIONS;

/// Runs each operation with `meddle` as its first hook, then as its second, and so on.
/// `meddle` also gets a second world. `check` gets the message of the panic, if there was one.
fn meddle_everywhere(meddle: fn(&mut World, &mut World, Entity), check: fn(Option<&str>)) {
    for (text, operation) in OPERATIONS {
        for delay in 0.. {
            println!("{text}, meddling after {delay} hooks");
            let ledger = Ledger::open();
            let (mut world, cast) = populated();
            let (spare, calls) =
                (Arc::new(Mutex::new(populated().0)), Arc::new(AtomicUsize::new(0)));
            let shared = (spare.clone(), calls.clone());
            hook_everything(&mut world, move |world, entity| {
                if shared.1.fetch_add(1, Relaxed) == delay {
                    // Not locked meanwhile, since `meddle` may panic.
                    let spare = mem::take(&mut *shared.0.lock().unwrap());
                    let mut spare = PutBack(spare, &shared.0);
                    meddle(world, &mut spare.0, entity);
                }
            });
            let result = catch_unwind(AssertUnwindSafe(|| operation(&mut world, cast)));
            let has_meddled = calls.fetch_add(delay + 1, Relaxed) > delay;
            if has_meddled {
                check(
                    result.as_ref().err().map(|panic| &**panic.downcast_ref::<String>().unwrap()),
                );
            }
            let spare = mem::take(&mut *spare.lock().unwrap());
            use_up(ledger, [world, spare]);
            if !has_meddled {
                break;
            }
        }
    }
}

struct PutBack<'a>(World, &'a Mutex<World>);

impl Drop for PutBack<'_> {
    fn drop(&mut self) {
        mem::swap(&mut self.0, &mut self.1.lock().unwrap());
    }
}

#[test]
fn a_hook_that_swaps_the_world_panics_and_leaves_both_usable() {
    meddle_everywhere(
        |world, spare, _| mem::swap(world, spare),
        |panic| assert!(panic.unwrap().contains("replaced the world"), "{panic:?}"),
    );
}

#[test]
fn a_hook_that_drops_the_world_panics_and_leaves_the_new_one_usable() {
    meddle_everywhere(
        |world, _, _| *world = World::new(),
        |panic| assert!(panic.unwrap().contains("replaced the world"), "{panic:?}"),
    );
}

#[test]
fn a_hook_may_swap_the_world_out_and_back() {
    meddle_everywhere(
        |world, spare, _| {
            mem::swap(world, spare);
            world.spawn(full());
            mem::swap(world, spare);
        },
        |panic| assert_eq!(panic, None),
    );
}

#[test]
fn a_hook_may_move_and_regrow_the_storage_under_its_operation() {
    meddle_everywhere(
        |world, _, entity| {
            world.spawn_zeroed::<Full>(6);
            world.add_all::<Number, IncludeDisabled>();
            world.remove_all::<Tracked, ()>();
            _ = world.remove::<Sparse>(entity);
            _ = world.isotopes_mut::<Keyed>().remove(entity, 1);
            _ = world.relations_mut::<Edge>().remove(entity, entity);
            for other in world.spawn_zeroed::<()>(9) {
                _ = world.relations_mut().insert(entity, other, Edge(token()));
                _ = world.relations_mut().insert(entity, other, Bond(token()));
            }
            world.shrink_to_fit();
            _ = world.insert(entity, Extra(token()));
        },
        |panic| assert_eq!(panic, None),
    );
}

#[test]
fn a_hook_may_clear_the_world() {
    meddle_everywhere(|world, _, _| world.clear(), |panic| assert_eq!(panic, None));
}

#[test]
fn a_hook_cannot_take_or_restore_a_snapshot() {
    let is_refused = |panic: Option<&str>| assert!(panic.unwrap().contains("inside a hook"));
    meddle_everywhere(|world, _, _| _ = world.snapshot(), is_refused);
    meddle_everywhere(|world, spare, _| world.restore(&spare.snapshot()), is_refused);
}

#[test]
fn nesting_past_128_panics_with_the_name_of_the_type() {
    let ledger = Ledger::open();
    let mut world = World::new();
    // It branches, so the overflow must also stop the calls that are still to come.
    let hook = world.on_add::<Sparse>(|world, _| _ = world.spawn_batch([full(), full()]));
    let message = panic_of(|| world.spawn(full()));
    assert!(message.contains("128") && message.contains("Sparse"), "{message}");
    world.remove_hook(hook);
    use_up(ledger, [world]);
}

#[test]
fn nesting_128_deep_is_allowed() {
    let mut world = World::new();
    world.on_add::<Number>(|world, _| {
        if world.len() < 128 {
            world.spawn(Number(0));
        }
    });
    world.spawn(Number(0));
    assert_eq!(world.len(), 128);
}

#[test]
fn a_hook_that_removes_itself_keeps_its_captures_until_it_returns() {
    let ledger = Ledger::open();
    let (mut world, captured) = (World::new(), token());
    let id = world.on_add::<Number>(move |world, _| {
        let id = world.remove_resource::<HookId>().unwrap();
        assert!(world.remove_hook(id));
        assert_eq!(ledger.live(), [captured.serial().unwrap()]);
    });
    world.insert_resource(id);
    world.spawn_zeroed::<Number>(2);
    ledger.assert_settled();
}
