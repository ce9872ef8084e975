//! A small world that was once large.

use std::hint::black_box;

use peers::heap;
use peers::sample::time_passes;
use vixen_ecs::prelude::*;

use crate::method::Method;
use crate::vixen::components::movers;
use crate::vixen::despawn_each;

const PEAK: usize = 100_000;
const SURVIVORS: usize = 100;

/// As large as what a world keeps for each handle that it has given out.
type Slot = [u32; 3];

fn after_peak(peak: usize) -> World {
    let mut world = World::new();
    let entities = world.spawn_batch(movers(peak));
    despawn_each(&mut world, &entities[SURVIVORS..]);
    world
}

pub fn roll_back(method: Method) -> [f64; 2] {
    method.vary([copy_slots, snapshot_and_restore], |cost| cost() / 1e3)
}

fn copy_slots() -> f64 {
    let (mut slots, mut copy) = (vec![Slot::default(); PEAK], vec![Slot::default(); PEAK]);
    time_passes(PEAK, || {
        copy.copy_from_slice(black_box(&slots));
        slots.copy_from_slice(black_box(&copy));
    })
    .cost()
}

fn snapshot_and_restore() -> f64 {
    let (mut world, mut snapshot) = (after_peak(PEAK), Snapshot::new());
    time_passes(PEAK, || {
        world.snapshot_into(&mut snapshot);
        world.restore(&snapshot);
    })
    .cost()
}

pub fn weigh_after(tidy: fn(&mut World)) -> [f64; 2] {
    [SURVIVORS, PEAK].map(|peak| {
        let bytes = heap::weigh(|| {
            let mut world = after_peak(peak);
            tidy(&mut world);
            world
        });
        bytes.cost() / 1024.0
    })
}
