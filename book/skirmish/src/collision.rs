//! An index of the level's boxes, kept up to date by hooks and a system.

use std::collections::BTreeMap;

use glam::{IVec2, Quat, Vec2, Vec3, Vec3Swizzles};
use vixen_ecs::prelude::*;

use crate::level::BoxCollision;
use crate::transforms::WorldTransform;

/// How close the middle of a bot may come to a box.
const CLEARANCE: f32 = 0.4;
/// The height at which bots and shots meet boxes.
const WAIST: f32 = 0.9;
const CELL_SIZE: f32 = 8.0;
/// What lies further out shares the cells at the edge, so that no box fills too many.
const FURTHEST_CELL: IVec2 = IVec2::splat(16);

// ANCHOR: collision
/// Registers the hooks, and the index that they keep.
pub fn install(world: &mut World) {
    world.insert_resource(CollisionIndex::default());
    // A rollback fires no hooks, so the index has to be in the snapshot.
    world.include_in_snapshots::<CollisionIndex>();

    world.on_loaded::<BoxCollision>(index);
    // A reload may resize a box, or move it.
    world.on_set::<BoxCollision>(index);
    world.on_set::<WorldTransform>(index);
    world.on_enable::<BoxCollision>(index);
    world.on_disable::<BoxCollision>(forget);
    world.on_remove::<BoxCollision>(forget);
}

fn index(world: &mut World, entity: Entity) {
    let solid = world.query::<(&BoxCollision, &WorldTransform)>().get(entity).map(Solid::new);
    if let (Some(solid), Ok(index)) = (solid, world.resource_mut::<CollisionIndex>()) {
        index.insert(entity, solid);
    }
}

fn forget(world: &mut World, entity: Entity) {
    if let Ok(index) = world.resource_mut::<CollisionIndex>() {
        index.remove(entity);
    }
}
// ANCHOR_END: collision

pub(crate) fn add_systems(schedule: &mut Schedule) {
    schedule.phase("settle").add(index_moved);
}

// ANCHOR: index_moved
/// Writing through `&mut` fires no hook, so this finds the boxes that a system may have moved.
fn index_moved(
    moved: Query<(Entity, (&BoxCollision, &WorldTransform)), Changed<WorldTransform>>,
    mut index: ResMut<CollisionIndex>,
) {
    moved.iter().for_each(|(entity, solid)| index.insert(entity, Solid::new(solid)));
}
// ANCHOR_END: index_moved

/// A box in the world.
#[derive(Clone, Copy, PartialEq)]
pub struct Solid {
    /// Its middle.
    pub centre: Vec3,
    /// Its orientation.
    pub rotation: Quat,
    /// Half its size.
    pub half_extents: Vec3,
}

impl Solid {
    /// Where a collision box is.
    pub fn new((shape, WorldTransform(placed)): (&BoxCollision, &WorldTransform)) -> Self {
        let centre = placed.position + placed.rotation * shape.centre;
        Self { centre, rotation: placed.rotation, half_extents: shape.half_extents.abs() }
    }

    /// Whether it is in the way of someone who stands at this place on the ground.
    pub fn blocks(&self, ground: Vec2) -> bool {
        let local =
            self.rotation.conjugate() * (Vec3::new(ground.x, WAIST, ground.y) - self.centre);
        local.abs().cmple(self.half_extents + CLEARANCE).all()
    }

    fn cells(&self) -> impl Iterator<Item = [i32; 2]> + use<> {
        let reach = (self.half_extents + CLEARANCE).length();
        let [low, high] = [-reach, reach].map(|offset| cell(self.centre.xz() + offset));
        (low[0]..=high[0]).flat_map(move |x| (low[1]..=high[1]).map(move |z| [x, z]))
    }
}

fn cell(ground: Vec2) -> [i32; 2] {
    (ground / CELL_SIZE).floor().as_ivec2().clamp(-FURTHEST_CELL, FURTHEST_CELL).into()
}

/// The active boxes, by the squares of ground that they may touch.
#[derive(Clone, Default)]
pub struct CollisionIndex {
    solids: BTreeMap<Entity, Solid>,
    cells: BTreeMap<[i32; 2], BTreeMap<Entity, Solid>>,
}

impl CollisionIndex {
    /// How many boxes it has.
    pub fn count(&self) -> usize {
        self.solids.len()
    }

    /// Whether any box is in the way at `position`.
    pub fn blocks(&self, position: Vec3) -> bool {
        let near = self.cells.get(&cell(position.xz()));
        near.is_some_and(|near| near.values().any(|solid| solid.blocks(position.xz())))
    }

    fn insert(&mut self, entity: Entity, solid: Solid) {
        if self.solids.get(&entity) == Some(&solid) {
            return;
        }
        self.remove(entity);
        self.solids.insert(entity, solid);
        for cell in solid.cells() {
            self.cells.entry(cell).or_default().insert(entity, solid);
        }
    }

    fn remove(&mut self, entity: Entity) {
        for cell in self.solids.remove(&entity).iter().flat_map(Solid::cells) {
            self.cells.entry(cell).or_default().remove(&entity);
        }
    }
}
