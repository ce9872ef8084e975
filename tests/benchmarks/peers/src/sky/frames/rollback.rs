//! Rollback in sky_ecs, by the slices of its chunks.

use std::hint::black_box;

use sky_ecs::{EntityId, World};

use crate::components::*;
use crate::frames::rollback::*;
use crate::frames::time_frames;
use crate::sample::Sample;
use crate::sky::{checksum_of, integrate_slices};

pub fn frame(one_in: usize) -> Sample {
    let mut world = World::new();
    for (index, row) in rows(ENTITIES).enumerate() {
        if index % one_in == 0 {
            world.spawn(row)
        } else {
            world.spawn((row.0, row.1, row.2))
        };
    }
    let mut ring = Saved::ring();
    save(&world, &mut ring[0]);
    let frame = |world: &mut World| {
        restore(world, &ring[0]);
        for saved in &mut ring {
            world.query_mut::<(&mut Position, &Velocity)>().for_each_chunk(integrate_slices);
            save(world, saved);
            let mut hash = 0_u64;
            for_each_chunk(world, |ids, slices| hash = hash.wrapping_add(hash_rows(ids, slices)));
            black_box(hash);
        }
    };
    time_frames(&mut world, frame, checksum_of::<Position>)
}

fn for_each_chunk(world: &World, mut visit: impl FnMut(&[EntityId], Slices<'_>)) {
    let all = world.query::<(&Transform, &Position, &Rotation, Option<&Velocity>)>();
    all.for_each_chunk_with_entities(|ids, a, b, c, d| visit(ids, (a, b, c, d)));
}

fn save(world: &World, saved: &mut Saved<EntityId>) {
    saved.clear();
    for_each_chunk(world, |ids, slices| saved.push(ids, slices));
}

fn restore(world: &mut World, saved: &Saved<EntityId>) {
    let mut progress = Progress::default();
    let mut all =
        world.query_mut::<(&mut Transform, &mut Position, &mut Rotation, Option<&mut Velocity>)>();
    all.for_each_chunk_with_entities(|ids, a, b, c, d| {
        saved.restore(&mut progress, ids, (a, b, c, d))
    });
}
