//! Single calls of a world, a query and a command buffer.
//!
//! The world holds entities that each have a `Score`, in families of a parent and four children,
//! and one more that has only a `Charge`. A call is made for each of the first, in a shuffled order.

use std::hint::black_box;

use crate::sample::{Sample, time, warm};

#[derive(Clone, Copy)]
pub enum Call {
    World(WorldCall),
    /// In a system, where a library has those.
    Query(QueryCall),
    /// Queued in a system, and applied.
    Command(CommandCall),
    /// Only bevy has these.
    Game(GameCall),
}

/// Each is a system, or a part of a game's loop.
#[derive(Clone, Copy)]
pub enum GameCall {
    /// A loop over all, by `for`.
    Has,
    /// The same, of a struct of terms.
    NamedTerms,
    IsEmpty,
    IterMany,
    Sorted,
    /// Those among [`PAIRED`] entities. The cost is that of one pair.
    Pairs,
    Ancestors,
    Target,
    SpawnWithEdge,
    /// Tick a timer in each.
    Timer,
    /// From here on, a call is a run of a schedule with one such system.
    Single,
    IsChanged,
    NotInState,
    /// A change of a state, with a system for the exit and one for the entry.
    Transition,
    /// An advance of the clock, and a step.
    FixedStep,
}

/// They have 99,681 pairs, which is next to [`CALLS`].
pub const PAIRED: usize = 447;
pub const STEPS_PER_SECOND: u32 = 64;

#[derive(Clone, Copy)]
pub enum WorldCall {
    Contains,
    Has,
    GetMut,
    Overwrite,
    InsertOnTheDead,
    DespawnTheDead,
    FirstOfAQuery,
    Resource,
    ResourceMut,
    InsertResource,
    Parent,
    Children,
    Descendants,
    /// Put the entity with the `Charge` under each.
    SetParent,
    /// Disable each, with what lies under it, and enable it again.
    Switch,
    /// Run a system that reads a resource.
    Run,
    /// Spawn as many again in a batch, and despawn those that pass a filter.
    DespawnAll,
    /// Clear the world, and fill it in a batch.
    Clear,
}

#[derive(Clone, Copy)]
pub enum QueryCall {
    Contains,
    Count,
    Single,
    GetMut,
    /// Of each, and of the next in the shuffled order.
    GetDisjointMut,
}

#[derive(Clone, Copy)]
pub enum CommandCall {
    Overwrite,
    /// Add a tag to each in one run, and remove it in the next.
    AddOrRemove,
    /// Despawn each, and spawn one in its place.
    Replace,
    SetParent,
    /// A closure that writes a resource.
    Queue,
}

/// How many calls a sample has, whatever the size of the world.
pub const CALLS: usize = 100_000;

pub fn parent_of(index: usize) -> Option<usize> {
    Some(index - index % 5).filter(|&parent| parent != index)
}

/// Times passes that make `size` calls each, and return a tally of what those gave.
pub fn time_calls(size: usize, mut pass: impl FnMut() -> u32) -> Sample {
    let mut all_passes = || (0..CALLS / size).map(|_| pass()).fold(0, u32::wrapping_add);
    warm(|| time(&mut all_passes).checked_by_tally())
}

/// The optimiser may carry nothing over from one call to the next.
#[inline(always)]
pub fn call_each<Subject, Handle: Copy>(
    subject: &mut Subject,
    entities: &[Handle],
    mut call: impl FnMut(&mut Subject, Handle) -> u32,
) -> u32 {
    let mut total = 0_u32;
    for &entity in entities {
        total = total.wrapping_add(call(black_box(&mut *subject), entity));
    }
    total
}

pub fn time_each<Subject, Handle: Copy>(
    subject: &mut Subject,
    entities: &[Handle],
    mut call: impl FnMut(&mut Subject, Handle) -> u32,
) -> Sample {
    time_calls(entities.len(), || call_each(subject, entities, &mut call))
}

/// Each entity, with the one after it.
pub fn neighbours<Handle: Copy>(entities: &[Handle]) -> Vec<[Handle; 2]> {
    let next = entities.iter().cycle().skip(1);
    entities.iter().zip(next).map(|(&entity, &next)| [entity, next]).collect()
}

/// Adds one, and returns the sum.
#[inline(always)]
pub fn bump(number: &mut u32) -> u32 {
    *number += 1;
    *number
}
