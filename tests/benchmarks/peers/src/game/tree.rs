//! A tree of transforms, in which the first node is the root.

use glam::{Mat4, Quat, Vec3};

use crate::workload::floats;

const CHILDREN_EACH: usize = 4;

/// Where a node is, relative to its parent.
pub fn local(index: usize) -> Mat4 {
    let [angle, x, y, z] = floats(index, 4);
    Mat4::from_rotation_translation(Quat::from_rotation_y(angle), Vec3::new(x, y, z))
}

/// Each node that has children, with them.
pub fn families<Handle: Copy>(nodes: &[Handle]) -> impl Iterator<Item = (Handle, &[Handle])> {
    nodes.iter().copied().zip(nodes[1..].chunks(CHILDREN_EACH))
}

/// Each child, with its parent.
pub fn links<Handle: Copy>(nodes: &[Handle]) -> impl Iterator<Item = (Handle, Handle)> {
    families(nodes)
        .flat_map(|(parent, children)| children.iter().map(move |&child| (child, parent)))
}
