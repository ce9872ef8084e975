//! A component for each kind of storage, and a world that has them all.

use bytemuck::Zeroable;
use vixen_ecs::Relation;
use vixen_ecs::prelude::*;

use crate::ledger::{Ledger, Site, Token, token};

macro_rules! holders {
    ($($name:ident($($attribute:tt)*);)*) => {$(
        #[derive(Clone, Zeroable, Component)]
        #[vixen(transient, $($attribute)*)]
        pub struct $name(pub Token);

        impl DefaultComponent for $name {
            fn default_value() -> Self {
                Ledger::current().visit(Site::Default);
                Self(token())
            }
        }
    )*};
}

holders! {
    Dense();
    Extra();
    Tracked(tracked);
    Sparse(sparse);
    SparseTracked(sparse, tracked);
    Keyed(isotope = u8);
    Edge(relation);
    Bond(relation, exclusive, despawn_with_target);
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
pub struct Number(pub u32);

#[derive(Kind)]
pub struct Unit {
    #[vixen(default)]
    dense: Dense,
    #[vixen(init = tracked_for(dense))]
    tracked: Tracked,
    #[vixen(default)]
    sparse: Sparse,
    extra: Option<Extra>,
}

fn tracked_for(_: &Dense) -> Tracked {
    Tracked::default_value()
}

/// A resource that snapshots include.
#[derive(Clone)]
pub struct Saved(pub Token);

pub type Full = (Dense, Sparse, Tracked, SparseTracked);

pub fn full() -> Full {
    (Dense(token()), Sparse(token()), Tracked(token()), SparseTracked(token()))
}

/// The entities of [`populated`] that tests act on.
#[derive(Clone, Copy)]
pub struct Cast {
    /// Has [`Full`], the keys 0 and 1, and a child. It is not last in its table or its sets.
    /// It has an `Edge` to itself and one to and from `bound`, and a `Bond` to its child.
    pub full: Entity,
    /// Has a `Bond` to `full`.
    pub bound: Entity,
    pub bare: Entity,
    pub unit: Entity,
}

pub fn populated() -> (World, Cast) {
    let mut world = World::new();
    let fulls = world.spawn_batch([full(), full(), full()]);
    for (&entity, key) in fulls.iter().flat_map(|entity| [(entity, 0), (entity, 1)]) {
        world.isotopes_mut().insert(entity, key, Keyed(token())).unwrap();
    }
    world.set_parent(fulls[1], fulls[0]).unwrap();
    for (source, target) in [(0, 2), (0, 0), (2, 0)] {
        world.relations_mut().insert(fulls[source], fulls[target], Edge(token())).unwrap();
    }
    for (source, target) in [(0, 1), (2, 0)] {
        world.relations_mut().insert(fulls[source], fulls[target], Bond(token())).unwrap();
    }
    // Bulk moves then meet both an empty target and an occupied one.
    world.spawn(Tracked(token()));
    world.spawn((Dense(token()), Extra(token()), Number(1)));
    let (bare, unit) = (world.spawn(()), world.spawn_kind::<Unit>(Extra(token())).entity());
    world.insert_resource(Saved(token()));
    world.include_in_snapshots::<Saved>();
    (world, Cast { full: fulls[0], bound: fulls[2], bare, unit })
}

pub fn everyone(world: &World) -> Vec<Entity> {
    world.query::<Entity>().filtered::<IncludeDisabled>().iter().collect()
}

/// The serials of the world's tokens, in order. Queries and lookups must agree on them.
pub fn held_by(world: &World) -> Vec<usize> {
    fn of<T: Component>(world: &World, token: fn(&T) -> &Token) -> Vec<Option<usize>> {
        let query = world.query::<(Entity, &T)>().filtered::<IncludeDisabled>();
        assert_eq!(query.count(), everyone(world).iter().filter(|&&e| world.has::<T>(e)).count());
        let serials = query.iter().map(|(entity, value)| {
            assert!(std::ptr::eq(value, world.get(entity).unwrap()));
            token(value).serial()
        });
        serials.collect()
    }

    fn on_edges<T: Relation>(world: &World, token: fn(&T) -> &Token) -> Vec<Option<usize>> {
        let (edges, everyone) = (world.relations::<T>(), everyone(world));
        let mut serials = Vec::new();
        for &source in &everyone {
            for (target, value) in edges.targets(source) {
                assert!(world.contains(target));
                assert!(std::ptr::eq(value, edges.get(source, target).unwrap()));
                serials.push(token(value).serial());
            }
        }
        assert_eq!(everyone.iter().flat_map(|&it| edges.sources(it)).count(), serials.len());
        serials
    }

    assert_eq!(everyone(world).len(), world.len());
    let keyed = everyone(world).into_iter().flat_map(|entity| world.isotopes::<Keyed>().of(entity));
    let each = [
        of::<Dense>(world, |value| &value.0),
        of::<Extra>(world, |value| &value.0),
        of::<Tracked>(world, |value| &value.0),
        of::<Sparse>(world, |value| &value.0),
        of::<SparseTracked>(world, |value| &value.0),
        on_edges::<Edge>(world, |value| &value.0),
        on_edges::<Bond>(world, |value| &value.0),
        keyed.map(|(_, value)| value.0.serial()).collect(),
        world.resource::<Saved>().iter().map(|saved| saved.0.serial()).collect(),
    ];
    let mut serials: Vec<_> = each.into_iter().flatten().flatten().collect();
    serials.sort_unstable();
    serials
}

/// Goes on using the worlds, which must own every live token, and then drops them.
#[track_caller]
pub fn use_up<const N: usize>(ledger: Ledger, mut worlds: [World; N]) {
    let held = |worlds: &[World]| {
        let mut serials: Vec<_> = worlds.iter().flat_map(held_by).collect();
        serials.sort_unstable();
        serials
    };
    assert_eq!(held(&worlds), ledger.live());
    for world in &mut worlds {
        let snapshot = world.snapshot();
        for entity in everyone(world) {
            world.insert(entity, full()).unwrap();
            world.isotopes_mut().insert(entity, 1, Keyed(token())).unwrap();
            world.relations_mut().insert(entity, entity, Bond(token())).unwrap();
            world.clone_entity(entity).unwrap();
        }
        world.clear();
        assert!(world.is_empty());
        world.restore(&snapshot);
        world.spawn(full());
    }
    assert_eq!(held(&worlds), ledger.live());
    drop(worlds);
    ledger.assert_settled();
}

/// Runs `hook` on every event of every type here.
pub fn hook_everything(
    world: &mut World,
    hook: impl Fn(&mut World, Entity) + Clone + Send + Sync + 'static,
) {
    macro_rules! each_event {
        ($($event:ident)*) => {$(
            world.$event::<Dense>(hook.clone());
            world.$event::<Extra>(hook.clone());
            world.$event::<Tracked>(hook.clone());
            world.$event::<Sparse>(hook.clone());
            let keyed = hook.clone();
            world.isotopes_mut::<Keyed>().$event(move |world, entity, _| keyed(world, entity));
            let [edge, bond] = [hook.clone(), hook.clone()];
            world.relations_mut::<Edge>().$event(move |world, source, _| edge(world, source));
            world.relations_mut::<Bond>().$event(move |world, source, _| bond(world, source));
        )*};
    }

    each_event!(on_add on_set on_remove on_dirty on_enable on_disable on_scene_enter on_scene_exit);
    world.on_despawn(hook);
}
