//! Rollback in bevy, by the slices of its tables.

use std::hint::black_box;

use bevy_ecs::prelude::*;

use crate::bevy::checksum_of;
use crate::components::*;
use crate::frames::rollback::*;
use crate::frames::time_frames;
use crate::sample::Sample;
use crate::workload::integrate;

pub fn frame(one_in: usize) -> Sample {
    let mut world = World::new();
    for (index, row) in rows(ENTITIES).enumerate() {
        if index % one_in == 0 {
            world.spawn(row)
        } else {
            world.spawn((row.0, row.1, row.2))
        };
    }
    let mut movers = world.query::<(&mut Position, &Velocity)>();
    let mut readers =
        world.query::<(Entity, &Transform, &Position, &Rotation, Option<&Velocity>)>();
    let mut writers =
        world
            .query::<(Entity, &mut Transform, &mut Position, &mut Rotation, Option<&mut Velocity>)>(
            );
    let mut ring = Saved::ring();
    for (ids, a, b, c, d) in readers.contiguous_iter(&world).unwrap() {
        ring[0].push(ids, (a, b, c, d));
    }
    let frame = |world: &mut World| {
        let mut progress = Progress::default();
        for (ids, mut a, mut b, mut c, mut d) in writers.contiguous_iter_mut(world).unwrap() {
            let d = d.as_mut().map(|d| d.bypass_change_detection());
            let slices = (
                a.bypass_change_detection(),
                b.bypass_change_detection(),
                c.bypass_change_detection(),
                d,
            );
            ring[0].restore(&mut progress, ids, slices);
        }
        for saved in &mut ring {
            for (mut positions, velocities) in movers.contiguous_iter_mut(world).unwrap() {
                let rows = positions.bypass_change_detection().iter_mut().zip(velocities);
                rows.for_each(|(position, velocity)| integrate(&mut position.0, velocity.0));
            }
            saved.clear();
            let mut hash = 0_u64;
            for (ids, a, b, c, d) in readers.contiguous_iter(world).unwrap() {
                saved.push(ids, (a, b, c, d));
                hash = hash.wrapping_add(hash_rows(ids, (a, b, c, d)));
            }
            black_box(hash);
        }
    };
    time_frames(&mut world, frame, checksum_of::<Position>)
}
