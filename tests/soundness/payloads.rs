//! Panics whose payloads panic in turn, and values that panic as they are refused.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            resume_unwind(Box::new(()));
        }
    }
}

/// Panics when it is dropped holding 1, and so does `Second`, with a `Bomb`.
#[derive(Clone, Zeroable, Component)]
struct First(u32);

#[derive(Clone, Zeroable, Component)]
struct Second(u32);

impl Drop for First {
    fn drop(&mut self) {
        if self.0 == 1 {
            resume_unwind(Box::new(()));
        }
    }
}

impl Drop for Second {
    fn drop(&mut self) {
        if self.0 == 1 {
            resume_unwind(Box::new(Bomb));
        }
    }
}

#[test]
fn a_payload_that_panics_leaves_the_other_rows_whole() {
    let mut world = World::new();
    let doomed = world.spawn((First(1), Second(1)));
    let survivor = world.spawn((First(2), Second(2)));
    assert!(catch_unwind(AssertUnwindSafe(|| world.despawn(doomed))).is_err());
    assert!(!world.contains(doomed));
    assert_eq!(world.get::<Second>(survivor).unwrap().0, 2);
}

#[test]
fn a_refused_value_may_panic_as_it_is_dropped() {
    let mut world = World::new();
    assert!(catch_unwind(AssertUnwindSafe(|| world.insert(Entity::NONE, First(1)))).is_err());
    assert!(world.is_empty());
}
