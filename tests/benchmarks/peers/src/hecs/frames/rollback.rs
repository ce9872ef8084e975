//! Rollback in hecs, by the columns of its archetypes.

use std::hint::black_box;

use hecs::{Archetype, World};

use crate::checksum::Checksum;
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
    let mut ring = Saved::ring();
    save(&world, &mut ring[0]);
    let frame = |world: &mut World| {
        restore(world, &ring[0]);
        for saved in &mut ring {
            let movers = world.query_mut::<(&mut Position, &Velocity)>().into_iter();
            movers.for_each(|(position, velocity)| integrate(&mut position.0, velocity.0));
            save(world, saved);
            let mut hash = 0_u64;
            for_each_table(world, |ids, slices| hash = hash.wrapping_add(hash_rows(ids, slices)));
            black_box(hash);
        }
    };
    time_frames(&mut world, frame, |world| Checksum::of(world.query_mut::<&Position>()))
}

fn tables(world: &World) -> impl Iterator<Item = &Archetype> {
    world.archetypes().filter(|table| !table.is_empty())
}

fn for_each_table(world: &World, mut visit: impl FnMut(&[u32], Slices<'_>)) {
    for table in tables(world) {
        let transforms = table.get::<&Transform>().unwrap();
        let positions = table.get::<&Position>().unwrap();
        let rotations = table.get::<&Rotation>().unwrap();
        let velocities = table.get::<&Velocity>();
        visit(table.ids(), (&transforms, &positions, &rotations, velocities.as_deref()));
    }
}

fn save(world: &World, saved: &mut Saved<u32>) {
    saved.clear();
    for_each_table(world, |ids, slices| saved.push(ids, slices));
}

fn restore(world: &World, saved: &Saved<u32>) {
    let mut progress = Progress::default();
    for table in tables(world) {
        let mut transforms = table.get::<&mut Transform>().unwrap();
        let mut positions = table.get::<&mut Position>().unwrap();
        let mut rotations = table.get::<&mut Rotation>().unwrap();
        let mut velocities = table.get::<&mut Velocity>();
        let slices =
            (&mut *transforms, &mut *positions, &mut *rotations, velocities.as_deref_mut());
        saved.restore(&mut progress, table.ids(), slices);
    }
}
