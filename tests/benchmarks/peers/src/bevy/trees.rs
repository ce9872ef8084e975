//! Spawning trees in bevy, by hand.

use bevy_ecs::prelude::*;

use crate::checksum::Checksum;
use crate::components::*;
use crate::sample::{Sample, time, warm};

/// With the children in the top's bundle, and with a call for each.
pub fn by_hand(size: usize) -> Vec<Sample> {
    let [(a, b), (c, d)] = parts();
    vec![
        spawn_trees(size, |world, top| world.spawn((top, children![a, b, c, d])).id()),
        spawn_trees(size, |world, top| {
            let top = world.spawn(top).id();
            for (plain, charged) in [(a, b), (c, d)] {
                world.spawn((plain, ChildOf(top)));
                world.spawn((charged, ChildOf(top)));
            }
            top
        }),
    ]
}

fn spawn_trees(size: usize, spawn: impl Fn(&mut World, Row) -> Entity) -> Sample {
    let (mut world, mut tops) = (World::new(), Vec::new());
    let (transform, _, rotation, velocity) = rows(1).next().unwrap();
    let rows: Vec<_> = rows(size / 5).map(|row| (transform, row.1, rotation, velocity)).collect();
    warm(|| {
        tops.drain(..).for_each(|top| _ = world.despawn(top));
        let cost = time(|| tops.extend(rows.iter().map(|&row| spawn(&mut world, row))));
        let mut all = world.query::<(&Transform, &Position, Option<&Charge>, Option<&ChildOf>)>();
        cost.checked(Checksum::of(all.iter(&world).map(|(transform, position, charge, parent)| {
            (transform, position, charge, parent.and_then(|it| world.get::<Position>(it.parent())))
        })))
    })
}
