//! Long chains use no stack. Were any of this quadratic, it would not finish.

use vixen_ecs::ErrorKind;
use vixen_ecs::prelude::*;

use crate::support::assert_refused;
use crate::support::components::{Mass, Needs};

const LENGTH: usize = 100_000;

fn on_a_small_stack(job: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(job).unwrap().join().unwrap();
}

fn count(world: &mut World, _: Entity) {
    *world.resource_mut::<usize>().unwrap() += 1;
}

fn take_count(world: &mut World) -> usize {
    std::mem::take(world.resource_mut().unwrap())
}

/// Links a chain in the order of `links`, and takes it through its life.
fn check_hierarchy(links: impl Iterator<Item = usize>) {
    let mut world = World::new();
    let chain = world.spawn_zeroed::<Mass>(LENGTH);
    links.for_each(|at| world.set_parent(chain[at], chain[at - 1]).unwrap());
    let (top, bottom) = (chain[0], chain[LENGTH - 1]);
    assert_refused(world.set_parent(top, bottom), ErrorKind::Cycle, &[]);

    world.insert_resource(0_usize);
    world.on_dirty::<Mass>(count);
    world.on_disable::<Mass>(count);
    world.on_remove::<Mass>(count);
    world.mark_dirty(top).unwrap();
    assert_eq!(take_count(&mut world), LENGTH);
    world.add::<SceneRoot>(top).unwrap();
    assert_eq!(world.scene_of(bottom), Some(top));
    world.set_enabled(top, false).unwrap();
    assert_eq!((take_count(&mut world), world.is_active::<Mass>(bottom)), (LENGTH, false));
    world.despawn(top).unwrap();
    assert_eq!((take_count(&mut world), world.len()), (LENGTH, 0));
}

#[test]
fn a_deep_hierarchy_that_is_built_from_the_top_needs_no_stack() {
    on_a_small_stack(|| check_hierarchy(1..LENGTH));
}

#[test]
fn a_deep_hierarchy_that_is_built_from_the_bottom_needs_no_stack() {
    on_a_small_stack(|| check_hierarchy((1..LENGTH).rev()));
}

#[test]
fn a_chain_of_hooks_that_each_despawn_the_next_needs_no_stack() {
    on_a_small_stack(|| {
        let mut world = World::new();
        let chain = world.spawn_batch((1..=LENGTH as u32).map(Mass));
        let first = chain[0];
        world.on_remove::<Mass>(move |world, entity| {
            if let Some(&next) = chain.get(world.get::<Mass>(entity).unwrap().0 as usize) {
                world.despawn(next).unwrap();
            }
        });
        world.despawn(first).unwrap();
        assert!(world.is_empty());
    });
}

/// `ends` gives the source and the target of each edge, and both functions get the number of edges.
/// Despawning the first entity must take every edge.
fn check_cascade(ends: fn(usize, usize) -> (usize, usize), survivors: fn(usize) -> usize) {
    on_a_small_stack(move || {
        for (edges, has_hooks) in [(10 * LENGTH, false), (LENGTH, true)] {
            let mut world = World::new();
            world.insert_resource(0_usize);
            let all = world.spawn_zeroed::<()>(edges + 1);
            let mut needs = world.relations_mut::<Needs>();
            if has_hooks {
                needs.on_remove(|world, source, _| count(world, source));
            }
            for (source, target) in (0..edges).map(|edge| ends(edge, edges)) {
                needs.add(all[source], all[target]).unwrap();
            }
            world.despawn(all[0]).unwrap();
            assert_eq!(take_count(&mut world), if has_hooks { edges } else { 0 });
            let needs = world.relations::<Needs>();
            assert!(all.iter().all(|&entity| needs.sources(entity).len() == 0));
            assert_eq!(world.len(), survivors(edges));
        }
    });
}

#[test]
fn a_chain_of_a_million_edges_needs_no_stack() {
    check_cascade(|edge, _| (edge + 1, edge), |_| 0);
}

#[test]
fn a_ring_of_a_million_edges_needs_no_stack() {
    // The last entity is not in the ring.
    check_cascade(|edge, edges| ((edge + 1) % edges, edge), |_| 1);
}

#[test]
fn a_target_takes_a_million_sources_with_it() {
    check_cascade(|edge, _| (edge + 1, 0), |_| 0);
}

#[test]
fn a_source_leaves_a_million_targets_behind() {
    check_cascade(|edge, _| (0, edge + 1), |edges| edges);
}
