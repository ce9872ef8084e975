//! Losing `Send` or `Sync` would break users without a word from the compiler.

use std::cell::Cell;
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::thread;

use vixen_ecs::*;
use vixen_scene::*;

use crate::fixture::{Dense, Edge, Keyed, Number, Sparse, Tracked, Unit};

/// Fails to compile unless each type has the bounds.
macro_rules! assert_bounds {
    ([$($bounds:tt)*] $($type:ty),* $(,)?) => {
        const _: () = {
            const fn check<T: $($bounds)*>() {}
            $(check::<$type>();)*
        };
    };
}

type Data = (Entity, &'static mut Dense, Option<&'static Sparse>, Mut<'static, Tracked>);
type Filter = (Or<(With<Dense>, Without<Sparse>, OfKind<Unit>)>, IncludeDisabled);
type Timed = (Added<Tracked>, Changed<Tracked>);

assert_bounds! { [Send + Sync] Data, Filter, Timed }

assert_bounds! {
    [Send + Sync + Debug]
    World, Entity, Handle<Unit>, HookId, SceneRoot, Snapshot, Difference,
    Error, ErrorKind, RunError, RunFailure,
    Text, List<u8>, Opt<u8>, Value,
    TypeInfo, FieldInfo, VariantInfo, ComponentInfo, Registry, RegistryIter,
    Query<Data, Timed>, WorldQuery<Data, Filter>, QueryIter<Data, Filter>, Chunks<&mut Dense>,
    Isotopes<Keyed>, IsotopesMut<Keyed>, IsotopeWriter<Keyed>,
    IsotopesOf<Keyed>, IsotopeIter<Keyed>, IsotopeIterMut<Keyed>,
    Relations<Edge>, RelationsMut<Edge>, RelationWriter<Edge>,
    RelationIter<Edge>, RelationIterMut<Edge>,
    View<Unit>, ViewMut<Unit>, Children, Descendants,
    EventReader<u8>, EventWriter<u8>, Removed<Dense>, Hierarchy,
    Commands, ParCommands, Res<u8>, ResMut<u8>, Local<u8>,
    Scene, SceneInstance, SceneIds, SceneFile, SceneError, Diagnostic, ReadOptions,
    Loader, Reloaded,
}

assert_bounds! { [UnwindSafe + RefUnwindSafe] SceneInstance }

#[test]
fn a_schedule_moves_between_threads_with_state_that_is_not_sync() {
    let mut schedule =
        Schedule::new().add_system(|runs: Local<Cell<u32>>, mut out: ResMut<u32>| {
            runs.set(runs.get() + 1);
            *out = runs.get();
        });
    let mut world = World::new();
    world.insert_resource(0_u32);
    schedule.run(&mut world).unwrap();
    let world = thread::spawn(move || schedule.run(&mut world).map(|()| world)).join().unwrap();
    assert_eq!(world.unwrap().resource(), Ok(&2_u32));
}

#[test]
fn threads_share_a_world_while_its_cache_fills() {
    let mut world = World::new();
    world.spawn_zeroed::<Number>(2);
    for _ in 0..20 {
        world.spawn_zeroed::<(Number, Dense)>(1);
        // A new world has a new cache.
        let mut shared = World::new();
        shared.restore(&world.snapshot());
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(shared.query::<&Number>().iter().count(), world.len()));
            }
        });
    }
}
