//! Edges between entities: which there are, and how a library's work on them is timed and checked.

use std::collections::HashMap;
use std::hash::Hash;

use crate::checksum::Checksum;
use crate::sample::{Sample, time, time_halves, time_passes};
use crate::workload::{floats, scramble, shuffled};

const TARGETS: usize = 1_000;
/// For each source of a relation that is many to many.
const TARGETS_EACH: usize = 10;

/// Which steps are timed.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    All,
    /// Add the edges, in a shuffled order.
    Relate,
    /// Find each source's targets and each target's sources, by handle.
    LookUp,
    /// Despawn the targets, in a shuffled order. The sources stay, and lose their edges.
    Despawn,
}

/// A source, a target, and a value that a relation with none leaves at zero.
pub type Edge<Handle> = (Handle, Handle, f32);

/// A library's world, with one relation.
///
/// Inline the lookups, so that the visitor's total stays in a register, as in a loop of its own.
pub trait Graph {
    type Handle: Copy + Eq + Hash;

    /// Spawns entities that have a `Position`.
    fn spawn(&mut self, count: usize) -> Vec<Self::Handle>;
    fn relate(&mut self, edges: &[Edge<Self::Handle>]);
    /// Visits the edges that lead from each of `sources`.
    fn targets(&mut self, sources: &[Self::Handle], visit: impl FnMut(Edge<Self::Handle>));
    /// Visits the edges that lead to each of `targets`.
    fn sources(&mut self, targets: &[Self::Handle], visit: impl FnMut(Edge<Self::Handle>));
    fn despawn(&mut self, entities: &[Self::Handle]);
    fn is_alive(&self, entity: Self::Handle) -> bool;
    fn bits(entity: Self::Handle) -> u64;
}

/// Each of `size` sources has one target, and the edges have no value.
pub fn exclusive(graph: impl Graph, part: Part, size: usize) -> Sample {
    let edges = (0..size).map(|source| (source, pick(source, TARGETS), 0.0));
    run(graph, part, size, edges.collect())
}

/// Each source has [`TARGETS_EACH`] targets, and each of the `size` edges has a value.
pub fn many_to_many(graph: impl Graph, size: usize) -> Sample {
    // One from each band, so that a source's targets differ.
    let band = TARGETS / TARGETS_EACH;
    let edges = (0..size).map(|index| {
        let [value] = floats(index, 5);
        (index / TARGETS_EACH, index % TARGETS_EACH * band + pick(index, band), value)
    });
    run(graph, Part::All, size / TARGETS_EACH, edges.collect())
}

fn pick(index: usize, count: usize) -> usize {
    scramble(!(index as u64)) as usize % count
}

fn run<G: Graph>(mut graph: G, part: Part, sources: usize, edges: Vec<Edge<usize>>) -> Sample {
    let (sources, targets) = (graph.spawn(sources), graph.spawn(TARGETS));
    let edges = edges.iter().map(|&(from, to, value)| (sources[from], targets[to], value));
    let edges = shuffled(edges.collect());
    let numbers = HashMap::from_iter(sources.iter().chain(&targets).copied().zip(0..));
    let check = |graph: &mut G| checksum_of(graph, &sources, &targets, &numbers);

    let relating = time(|| graph.relate(&edges)).checked(check(&mut graph));
    if part == Part::Relate {
        return relating;
    }

    let look_up = || {
        let mut total = 0;
        graph.targets(&sources, |(_, target, value)| total = tally::<G>(total, target, value));
        graph.sources(&targets, |(source, _, value)| total = tally::<G>(total, source, value));
        total
    };
    let looking =
        if part == Part::LookUp { time_passes(edges.len(), look_up) } else { time(look_up) };
    // No two libraries' handles are equal, so the total is checked against the edges instead.
    let looking = looking.checked_by(|total| {
        let ends = edges.iter().flat_map(|&(from, to, value)| [(from, value), (to, value)]);
        let expected = ends.fold(0, |total, (end, value)| tally::<G>(total, end, value));
        assert_eq!(total, expected, "the lookups miss an edge");
        relating.checksum
    });
    if part == Part::LookUp {
        return looking;
    }

    let despawning = time_halves(&mut graph, &shuffled(targets.clone()), G::despawn, check);
    if part == Part::Despawn { despawning } else { relating + looking + despawning }
}

#[inline(always)]
fn tally<G: Graph>(total: u64, end: G::Handle, value: f32) -> u64 {
    total.wrapping_add(G::bits(end)).wrapping_add(value.to_bits().into())
}

/// Covers who is alive, and every edge from both its ends, by the entities' `numbers`.
fn checksum_of<G: Graph>(
    graph: &mut G,
    sources: &[G::Handle],
    targets: &[G::Handle],
    numbers: &HashMap<G::Handle, u32>,
) -> Checksum {
    let [sources, targets] = [sources, targets]
        .map(|all| Vec::from_iter(all.iter().copied().filter(|&entity| graph.is_alive(entity))));
    let mut checksum = Checksum::of(sources.iter().chain(&targets).map(|entity| numbers[entity]));
    let mut add = |side: u32, (source, target, value): Edge<G::Handle>| {
        checksum += Checksum::of([(side, numbers[&source], numbers[&target], value)]);
    };
    graph.targets(&sources, |edge| add(0, edge));
    graph.sources(&targets, |edge| add(1, edge));
    checksum
}
