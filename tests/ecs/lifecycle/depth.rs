//! Long chains use no stack. Were any of this quadratic, it would not finish.

use vixen_ecs::ErrorKind;
use vixen_ecs::prelude::*;

use crate::support::assert_refused;
use crate::support::components::Mass;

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
