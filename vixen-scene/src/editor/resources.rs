//! Copies of a world's derived resources.

use vixen_ecs::__dynamic::{self as ecs, Values};
use vixen_ecs::{ComponentInfo, World, registry};

/// A clone of each one that the world has.
pub(crate) fn resources(world: &World) -> impl Iterator<Item = (&'static ComponentInfo, Values)> {
    registry().resources().filter_map(|info| Some((info, clone_resource(world, info)?)))
}

pub(super) fn clone_resource(world: &World, info: &ComponentInfo) -> Option<Values> {
    let mut value = Values::new(info.component_type());
    value.push_clone(ecs::resource(world, info)?);
    Some(value)
}
