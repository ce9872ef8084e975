//! What can happen in one step of a game.

use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::project::{LEVELS, PREFABS, VERSIONS};
use super::types::{AMMO_KEYS, Link, Type};

/// Counts through the entities in the order of a query, so that it never depends on a handle.
#[derive(Clone, Copy, Debug)]
pub struct Pick(pub usize);

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Spawn(Type, u32),
    SpawnBatch(usize, u32),
    SpawnTank(u32),
    /// So many entities come and go that the indices by slot are nearly empty.
    Peak,
    Clone(Pick),
    CloneTree(Pick),
    Despawn(Pick),
    DespawnFrozen,
    Insert(Pick, Type, u32),
    Remove(Pick, Type),
    AddToAllWithMass(Type),
    RemoveFromAll(Type),
    SetParent(Pick, Option<Pick>),
    Enable(Pick, bool),
    EnableComponent(Pick, Type, bool),
    SetId(Pick, usize),
    Befriend(Pick, Pick, u32),
    InsertAmmo(Pick, u32, u32),
    RemoveAmmo(Pick, u32),
    Relate(Pick, Link, Pick, u32),
    Unrelate(Pick, Link),
    /// An edge to each of many others, or from each. Storage indexes more than eight targets.
    Star(Pick, Link, bool),
    Curse(Option<Pick>),
    Send(Pick, u32),
    Run(usize),
    SpawnLevel(usize),
    /// One of the levels that are in the world, and the version that it gets.
    Reload(usize, usize),
    Instantiate(usize, Option<Pick>),
    Shrink,
    SpawnWithEdge(Link, Pick, u32),
    InsertWithEdge(Pick, Link, Pick, u32),
    SetSeason(Option<u32>),
    DespawnOnExit(Pick),
    /// So many milliseconds, and then a run of the first schedule.
    Frame(u64),
    /// In halves. At 0, it pauses.
    SetTimeScale(u8),
}

pub fn action() -> impl Strategy<Value = Action> {
    use Action::*;
    let pick = || (0..40_usize).prop_map(Pick);
    let ty = || select(Type::ALL);
    let link = || select(Link::ALL);
    let key = || select(&AMMO_KEYS);
    let number = || 1..9_u32;
    let flag = any::<bool>;
    prop_oneof![
        10 => (ty(), number()).prop_map(|(ty, number)| Spawn(ty, number)),
        4 => (0..4_usize, number()).prop_map(|(count, number)| SpawnBatch(count, number)),
        3 => number().prop_map(SpawnTank),
        1 => Just(Peak),
        3 => pick().prop_map(Clone),
        2 => pick().prop_map(CloneTree),
        6 => pick().prop_map(Despawn),
        1 => Just(DespawnFrozen),
        14 => (pick(), ty(), number()).prop_map(|(at, ty, number)| Insert(at, ty, number)),
        8 => (pick(), ty()).prop_map(|(at, ty)| Remove(at, ty)),
        2 => ty().prop_map(AddToAllWithMass),
        1 => ty().prop_map(RemoveFromAll),
        8 => (pick(), option::weighted(0.8, pick())).prop_map(|(at, to)| SetParent(at, to)),
        4 => (pick(), flag()).prop_map(|(at, on)| Enable(at, on)),
        5 => (pick(), ty(), flag()).prop_map(|(at, ty, on)| EnableComponent(at, ty, on)),
        3 => (pick(), 0..6_usize).prop_map(|(at, id)| SetId(at, id)),
        6 => (pick(), pick(), number()).prop_map(|(at, to, number)| Befriend(at, to, number)),
        5 => (pick(), key(), number()).prop_map(|(at, key, number)| InsertAmmo(at, key, number)),
        2 => (pick(), key()).prop_map(|(at, key)| RemoveAmmo(at, key)),
        8 => (pick(), link(), pick(), number()).prop_map(|(at, link, to, n)| Relate(at, link, to, n)),
        3 => (pick(), link()).prop_map(|(at, link)| Unrelate(at, link)),
        1 => (pick(), link(), flag()).prop_map(|(at, link, is_outward)| Star(at, link, is_outward)),
        3 => option::of(pick()).prop_map(Curse),
        4 => (pick(), number()).prop_map(|(at, number)| Send(at, number)),
        24 => (0..2_usize).prop_map(Run),
        5 => (0..LEVELS).prop_map(SpawnLevel),
        5 => (0..3_usize, 0..VERSIONS).prop_map(|(level, version)| Reload(level, version)),
        3 => (0..PREFABS, option::of(pick())).prop_map(|(prefab, at)| Instantiate(prefab, at)),
        1 => Just(Shrink),
        3 => (link(), pick(), number()).prop_map(|(link, to, number)| SpawnWithEdge(link, to, number)),
        2 => (pick(), link(), pick(), number()).prop_map(|(at, link, to, n)| InsertWithEdge(at, link, to, n)),
        7 => option::weighted(0.85, 0..3_u32).prop_map(SetSeason),
        3 => pick().prop_map(DespawnOnExit),
        10 => (0..300_u64).prop_map(Frame),
        2 => (0..4_u8).prop_map(SetTimeScale),
    ]
}
