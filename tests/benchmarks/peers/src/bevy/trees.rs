//! Trees in bevy: spawning them by hand, and walking down them.

use bevy_ecs::prelude::*;
use glam::Mat4;

use super::checksum_of;
use crate::checksum::Checksum;
use crate::components::*;
use crate::game::tree;
use crate::sample::{Sample, time, time_passes, warm};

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

pub fn propagate(size: usize) -> Sample {
    let mut world = World::new();
    let nodes: Vec<_> = world.spawn_batch(nodes(size)).collect();
    tree::links(&nodes)
        .for_each(|(child, parent)| _ = world.entity_mut(child).insert(ChildOf(parent)));
    let mut query = world.query::<(&Transform, &mut Global, Option<&Children>)>();
    let mut pending = Vec::new();
    time_passes(size, || {
        let mut tree = query.query_mut(&mut world);
        pending.push((nodes[0], Mat4::IDENTITY));
        while let Some((node, above)) = pending.pop() {
            let (local, mut global, children) = tree.get_mut(node).unwrap();
            global.bypass_change_detection().0 = above * local.0;
            if let Some(children) = children {
                pending.extend(children.iter().map(|child| (child, global.0)));
            }
        }
    })
    .checked(checksum_of::<Global>(&mut world))
}
