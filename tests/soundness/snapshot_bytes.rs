//! Snapshot bytes that are damaged behind a valid checksum, and panics while they are restored.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::SnapshotBytes;
use xxhash_rust::xxh3::xxh3_64;

use crate::fixture::*;
use crate::ledger::{Ledger, Site, token};

#[derive(Clone, Zeroable, Event)]
struct Ping(u32);

fn schedule() -> Schedule {
    fn read(mut pings: EventReader<Ping>, mut removed: Removed<Dense>) {
        assert_eq!(pings.len(), pings.read().count());
        assert_eq!(removed.len(), removed.read().count());
    }

    fn look(added: Query<&Tracked, Added<Tracked>>, mut pings: EventWriter<Ping>) {
        pings.send(Ping(added.count() as u32));
    }

    Schedule::new().add_system(read).add_system(look)
}

/// Those of a world that also has a free slot, flags that are off, and unread events.
fn busy_bytes() -> Vec<u8> {
    let (mut world, cast) = populated();
    let mut schedule = schedule();
    let doomed = world.spawn(full());
    schedule.run(&mut world).unwrap();
    world.despawn(doomed).unwrap();
    world.set_enabled(cast.full, false).unwrap();
    world.send(Ping(7));
    world.snapshot().to_bytes().unwrap()
}

/// Where the header's checksum and length are, and where it ends.
const CHECKSUM: usize = 12;
const LENGTH: usize = 20;
const HEADER: usize = 28;

/// Where the version and the catalogue end.
fn start_of_state(bytes: &[u8]) -> usize {
    let after =
        |at: usize| at + 8 + u64::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize;
    after(after(HEADER))
}

#[test]
fn bytes_with_one_changed_are_refused_or_make_a_whole_world() {
    Ledger::open();
    let whole = busy_bytes();
    let (mut accepted, mut refused) = (0, 0);
    for at in start_of_state(&whole)..whole.len() {
        for byte in [whole[at].wrapping_add(1), whole[at].wrapping_sub(1), whole[at] ^ 2] {
            let mut bytes = whole.clone();
            bytes[at] = byte;
            let checksum = xxh3_64(&bytes[LENGTH..]);
            bytes[CHECKSUM..LENGTH].copy_from_slice(&checksum.to_le_bytes());
            let Ok(snapshot) = Snapshot::from_bytes(&bytes) else {
                refused += 1;
                continue;
            };
            println!("byte {at} is {byte}");
            accepted += 1;
            let ledger = Ledger::open();
            let (mut world, _) = populated();
            let mut schedule = schedule();
            world.restore(&snapshot);
            assert!(world.first_difference(&world).is_none());
            for _ in 0..3 {
                // It may report lost events.
                _ = schedule.run(&mut world);
            }
            for entity in everyone(&world) {
                world.set_enabled(entity, true).unwrap();
            }
            world.snapshot().to_bytes().unwrap();
            use_up(ledger, [world]);
        }
    }
    assert!(accepted > 0 && refused > 0);
}

/// Restores bytes with a panic at the first visit to `site`, then at the second, and so on.
fn interrupt_restoring(site: Site) {
    Ledger::open();
    let snapshot = Snapshot::from_bytes(&busy_bytes()).unwrap();
    for delay in 0.. {
        let ledger = Ledger::open();
        let (mut world, cast) = populated();
        let fill = move |world: &mut World, entity| {
            ledger.visit(Site::Hook);
            if let Some(dense) = world.get_mut::<Dense>(entity) {
                dense.0 = token();
            }
            if let Some(sparse) = world.get_mut::<Sparse>(entity) {
                sparse.0 = token();
            }
            // The second restore undoes this.
            _ = world.despawn(cast.bound);
        };
        hook_everything(&mut world, fill);
        ledger.arm(site, delay);
        let result = catch_unwind(AssertUnwindSafe(|| world.restore(&snapshot)));
        assert_eq!(result.is_err(), ledger.disarm(), "a panic was lost, or came unasked");
        let mut unhooked = World::new();
        unhooked.restore(&world.snapshot());
        assert_eq!(held_by(&world).len(), held_by(&unhooked).len());
        drop(world);
        use_up(ledger, [unhooked]);
        if result.is_ok() {
            assert!(delay > 0);
            break;
        }
    }
}

#[test]
fn a_panic_while_bytes_are_restored_drops_nothing_twice() {
    for site in [Site::Hook, Site::Clone, Site::Drop] {
        interrupt_restoring(site);
    }
}
