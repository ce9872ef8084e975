//! Which of several entities an id stands for. It goes only by what a save keeps.

use bytemuck::Zeroable;
use vixen_ecs::Entity;

use super::origin::{LevelRow, Rank, Stamp, identity_component};
use super::root::Root;

/// When an entity was given an id that another had already.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Zeroable)]
pub(crate) struct LateNaming(pub(super) u64);

identity_component!(LateNaming);

/// What a world, or a system, can see of where entities have come from.
pub(super) trait Origins {
    fn stamp(&self, entity: Entity) -> Option<&Stamp>;
    fn root(&self, entity: Entity) -> Option<&Root>;
    fn late_naming(&self, entity: Entity) -> Option<LateNaming>;
    fn scene_of(&self, entity: Entity) -> Option<Entity>;
}

/// The least is found. Each field decides where those before it do not.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Precedence {
    /// The earlier of the level that gave it and the one that it lies in.
    first_level: u64,
    giver: u64,
    late_naming: Option<LateNaming>,
    /// In the giver, whose root comes first.
    position: Option<u32>,
    rank: Rank,
    entity: Entity,
}

impl Precedence {
    fn of(origins: &impl Origins, entity: Entity) -> Self {
        let row_of = |entity| {
            let row = LevelRow::new(origins.stamp(entity), origins.root(entity));
            row.filter(|row| row.is_of_a_level())
        };
        // What play has made comes last.
        let seniority = |row: Option<LevelRow>| row.map_or(u64::MAX, |row| row.level.seniority());
        let row = row_of(entity);
        let giver = seniority(row);
        Self {
            first_level: seniority(origins.scene_of(entity).and_then(row_of)).min(giver),
            giver,
            late_naming: origins.late_naming(entity),
            position: row.map(|row| row.position).filter(|&position| position != LevelRow::ROOT),
            rank: Rank::new(origins.stamp(entity), origins.root(entity)),
            entity,
        }
    }
}

pub(super) fn precedes(origins: &impl Origins, one: Entity, other: Entity) -> bool {
    Precedence::of(origins, one) < Precedence::of(origins, other)
}

pub(super) fn first_loaded(
    origins: &impl Origins,
    namesakes: impl Iterator<Item = Entity>,
) -> Option<Entity> {
    let mut namesakes = namesakes.peekable();
    let first = namesakes.next()?;
    if namesakes.peek().is_none() {
        return Some(first);
    }
    [first].into_iter().chain(namesakes).min_by_key(|&entity| Precedence::of(origins, entity))
}
