//! Transforms down a tree, in Vixen.

use glam::Mat4;
use peers::game::tree::links;
use peers::sample::{Sample, time_passes};
use vixen_ecs::prelude::*;

use super::checksum_of;
use super::components::*;

/// Gives the root.
fn plant(world: &mut World, size: usize) -> Entity {
    let nodes = world.spawn_batch(nodes(size));
    links(&nodes).for_each(|(child, parent)| world.set_parent(child, parent).unwrap());
    nodes[0]
}

pub fn propagate(mut world: World, size: usize) -> Sample {
    plant(&mut world, size);
    let walk = |mut nodes: Query<(&Transform, &mut Global)>, tree: Hierarchy| {
        tree.propagate(&mut nodes, |own, above| {
            Global(above.map_or(Mat4::IDENTITY, |above| above.0) * own.0)
        });
    };
    let mut schedule = Schedule::new().add_system(walk);
    time_passes(size, || schedule.run(&mut world).unwrap()).checked(checksum_of::<Global>(&world))
}

pub fn propagate_by_hook(mut world: World, size: usize) -> Sample {
    let root = plant(&mut world, size);
    world.on_dirty::<Transform>(|world, node| {
        let above = world.parent(node).and_then(|parent| world.get::<Global>(parent));
        let above = above.map_or(Mat4::IDENTITY, |global| global.0);
        let placed = above * world.get::<Transform>(node).unwrap().0;
        world.get_mut::<Global>(node).unwrap().0 = placed;
    });
    time_passes(size, || world.mark_dirty(root).unwrap()).checked(checksum_of::<Global>(&world))
}
