//! Refusing a world that another copy of Vixen made.
//!
//! A dynamic library that links its own copy has its own ids for types, and would take one
//! component's bytes for another's.

use std::ptr;
use std::sync::atomic::AtomicU8;

/// Each copy has one, at an address of its own. It is writable so that no linker merges two.
static MARKER: AtomicU8 = AtomicU8::new(0);

pub struct Home(&'static AtomicU8);

impl Home {
    pub(super) fn here() -> Self {
        Self(&MARKER)
    }

    /// To be called before a type's id is used on the storage.
    #[inline(always)]
    pub fn check(&self) {
        if !ptr::eq(self.0, &MARKER) {
            refuse();
        }
    }
}

#[cold]
fn refuse() -> ! {
    panic!(
        "this world was made by another copy of Vixen, such as the one in a `cdylib`; \
         have the program and its libraries link one `dylib` that holds Vixen, \
         with `-C prefer-dynamic`"
    )
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;
    use crate::prelude::*;

    #[test]
    fn a_world_of_another_copy_is_refused() {
        static ELSEWHERE: AtomicU8 = AtomicU8::new(0);
        let calls: [fn(&mut World, Entity); 8] = [
            |world, _| _ = world.snapshot(),
            |world, entity| _ = world.get::<SceneRoot>(entity),
            |world, _| _ = world.query::<&SceneRoot>(),
            |world, _| _ = world.spawn(SceneRoot),
            |world, _| _ = world.spawn_batch([SceneRoot]),
            |world, _| _ = world.spawn_zeroed::<SceneRoot>(1),
            |world, entity| _ = world.insert(entity, SceneRoot),
            |world, entity| _ = world.remove::<SceneRoot>(entity),
        ];
        for call in calls {
            let mut world = World::new();
            let entity = world.spawn(SceneRoot);
            world.storage.home = Home(&ELSEWHERE);
            let panic = catch_unwind(AssertUnwindSafe(|| call(&mut world, entity))).unwrap_err();
            assert!(panic.downcast_ref::<&str>().unwrap().contains("another copy of Vixen"));
        }
    }
}
