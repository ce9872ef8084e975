//! Rollback in Vixen, by its own snapshots and checksums.

use std::hint::black_box;

use peers::Sample;
use peers::frames::rollback::{ENTITIES, STEPS};
use peers::frames::time_frames;
use vixen_ecs::Snapshot;
use vixen_ecs::prelude::*;

use super::battle::fly;
use crate::vixen::checksum_of;
use crate::vixen::components::*;

pub fn frame(mut world: World, one_in: usize) -> Sample {
    for (index, row) in rows(ENTITIES).enumerate() {
        if index % one_in == 0 {
            world.spawn(row)
        } else {
            world.spawn((row.0, row.1, row.2))
        };
    }
    let mut step = Schedule::new().add_system(fly);
    let mut ring: [Snapshot; STEPS] = Default::default();
    world.snapshot_into(&mut ring[0]);
    let frame = |world: &mut World| {
        world.restore(&ring[0]);
        for snapshot in &mut ring {
            step.run(world).unwrap();
            world.snapshot_into(snapshot);
            black_box(world.checksum());
        }
    };
    time_frames(&mut world, frame, |world| checksum_of::<Position>(world))
}
