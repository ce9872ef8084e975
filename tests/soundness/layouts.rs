//! Types with no size, with a large alignment, or with padding.

use std::cell::Cell;
use std::fmt::Debug;

use bytemuck::Zeroable;
use vixen_ecs::Relation;
use vixen_ecs::prelude::*;

use crate::fixture::{Number, everyone};

/// Defines a table, a sparse, a tracked, an isotope and a relation type with one body.
macro_rules! family {
    ($module:ident, align($align:literal), $body:ty) => {
        mod $module {
            use super::*;

            family!(@ Dense(), $align, $body);
            family!(@ Sparse(sparse), $align, $body);
            family!(@ Tracked(tracked), $align, $body);
            family!(@ Keyed(isotope = u8), $align, $body);
            family!(@ Edge(relation), $align, $body);

            pub fn travel(body: $body) {
                travel_on_edges(Edge(body.clone()));
                super::travel(Dense(body.clone()), Keyed(body.clone()));
                super::travel(Sparse(body.clone()), Keyed(body.clone()));
                super::travel(Tracked(body.clone()), Keyed(body));
            }
        }
    };
    (@ $name:ident($($attribute:tt)*), $align:literal, $body:ty) => {
        #[derive(Clone, Debug, PartialEq, Zeroable, Component)]
        #[vixen(transient, $($attribute)*)]
        #[repr(align($align))]
        struct $name($body);
    };
}

/// Takes values through growth, moves, commands, clones and restores, checking each place.
fn travel<T, I>(value: T, isotope: I)
where
    T: Component + PartialEq + Debug,
    I: Isotope<Key = u8> + PartialEq + Debug,
{
    let check = |world: &mut World| {
        let is_intact = |found: &T| std::ptr::from_ref(found).is_aligned() && *found == value;
        assert_eq!(world.query::<&T>().iter().filter(|&v| is_intact(v)).count(), world.len());
        world.query_mut::<&mut T>().for_each(|found| assert!(is_intact(found)));
        world.query_mut::<&mut T>().par_for_each(|found| assert!(is_intact(found)));
        for entity in everyone(world) {
            assert!(is_intact(world.get(entity).unwrap()));
            for (_, found) in world.isotopes::<I>().of(entity) {
                assert!(std::ptr::from_ref(found).is_aligned() && *found == isotope);
            }
        }
    };
    let mut world = World::new();
    for _ in 0..20 {
        let entity = world.spawn(value.clone());
        world.isotopes_mut().insert(entity, 0, isotope.clone()).unwrap();
        check(&mut world);
    }
    let batch = world.spawn_batch(vec![(value.clone(), Number(1)); 20]);
    let first = everyone(&world)[0];
    world.insert(first, (Number(2), value.clone())).unwrap();
    world.remove::<Number>(batch[0]).unwrap();
    assert_eq!(world.remove::<T>(batch[1]).unwrap(), value);
    world.despawn(batch[1]).unwrap();
    world.despawn(batch[2]).unwrap();
    world.clone_entity(first).unwrap();
    check(&mut world);

    world.add_all::<Number, ()>();
    check(&mut world);
    world.remove_all::<Number, ()>();
    check(&mut world);

    // Small commands come between the large ones, which would misalign a shared buffer.
    let system = |mut commands: Commands| {
        for n in 0..9 {
            let entity = commands.spawn((Number(n), value.clone()));
            commands.set_enabled(entity, true);
            commands.insert_isotope(entity, n as u8, isotope.clone());
            commands.insert(entity, value.clone());
        }
    };
    world.run(system).unwrap();
    check(&mut world);

    let (snapshot, mut other) = (world.snapshot(), World::new());
    world.clear();
    for world in [&mut world, &mut other] {
        world.restore(&snapshot);
        assert_eq!(world.len(), 48);
        check(world);
    }
}

/// As [`travel`], for the values of a relation.
fn travel_on_edges<T: Relation + PartialEq + Debug>(value: T) {
    let check = |world: &mut World, count: usize| {
        let is_intact = |found: &T| std::ptr::from_ref(found).is_aligned() && *found == value;
        let (everyone, mut edges) = (everyone(world), world.relations_mut::<T>());
        let read = everyone.iter().flat_map(|&entity| edges.targets(entity));
        assert_eq!(read.filter(|(_, found)| is_intact(found)).count(), count);
        for entity in everyone {
            assert!(edges.sources_mut(entity).all(|(_, found)| is_intact(found)));
        }
    };
    let mut world = World::new();
    let (hub, leaves) = (world.spawn(()), world.spawn_zeroed::<()>(20));
    for (&leaf, count) in leaves.iter().zip(1..) {
        world.relations_mut().insert(hub, leaf, value.clone()).unwrap();
        check(&mut world, count);
    }
    world.relations_mut().insert(hub, leaves[0], value.clone()).unwrap();
    assert_eq!(world.relations_mut::<T>().remove(hub, leaves[1]).unwrap(), value);
    world.despawn(leaves[2]).unwrap();
    world.clone_entity(hub).unwrap();
    let system = |mut commands: Commands| {
        commands.set_enabled(hub, true);
        commands.insert_relation(hub, hub, value.clone());
    };
    world.run(system).unwrap();
    world.shrink_to_fit();
    check(&mut world, 37);

    let (snapshot, mut other) = (world.snapshot(), World::new());
    world.clear();
    for world in [&mut world, &mut other] {
        world.restore(&snapshot);
        check(world, 37);
    }
}

thread_local!(static BALANCE: Cell<isize> = const { Cell::new(0) });

/// Has no size, so it counts its instances in [`BALANCE`].
#[derive(Debug, PartialEq, Zeroable)]
pub struct Counted;

impl Clone for Counted {
    fn clone(&self) -> Self {
        BALANCE.set(BALANCE.get() + 1);
        Self
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        BALANCE.set(BALANCE.get() - 1);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(C)]
pub struct Padded(u8, u64, u16);

family!(empty, align(32), ());
family!(counted, align(1), Counted);
family!(wide, align(256), Text);
family!(padded, align(8), (Padded, Opt<u64>, List<Padded>));
family!(odd, align(1), Colour);

#[derive(Clone, Debug, PartialEq, Zeroable)]
pub struct Colour([u8; 3]);

#[test]
fn a_zero_sized_type_keeps_its_alignment_of_32() {
    empty::travel(());
}

#[test]
fn a_zero_sized_type_is_dropped_once_for_each_value() {
    BALANCE.set(1);
    counted::travel(Counted);
    assert_eq!(BALANCE.get(), 0);
}

#[test]
fn a_component_keeps_its_alignment_of_256() {
    wide::travel("on the heap, and longer than any inline buffer".into());
}

#[test]
fn padding_passes_through_columns_and_commands() {
    padded::travel((Padded(1, 2, 3), Opt::None, vec![Padded(4, 5, 6)].into()));
}

#[test]
fn a_size_that_is_no_multiple_of_four_is_copied_whole() {
    odd::travel(Colour([1, 2, 3]));
}

#[test]
fn a_zero_sized_first_column_does_not_stop_the_others_growing() {
    // Columns go by name.
    #[derive(Clone, Copy, Zeroable, Component)]
    #[repr(align(32))]
    struct Aardvark;

    let mut world = World::new();
    assert_eq!(world.query_mut::<&mut Aardvark>().chunks().count(), 0);
    let entities: Vec<_> = (0..100).map(|n| world.spawn((Aardvark, Number(n)))).collect();
    world.despawn(entities[0]).unwrap();
    let mut query = world.query_mut::<(&mut Aardvark, &Number)>();
    let (tags, numbers) = query.chunks().next().unwrap();
    assert!(tags.as_ptr().is_aligned() && tags.len() == 99);
    assert_eq!(numbers.iter().map(|number| number.0).sum::<u32>(), 4950);
}

#[test]
fn copies_from_a_prefab_keep_their_alignment_and_their_values() {
    #[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
    #[vixen(tracked)]
    #[repr(C, align(256))]
    struct Wide(u8, u64);

    #[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
    #[vixen(sparse)]
    #[repr(align(64))]
    struct Apart(u8, u16);

    #[derive(Clone, Copy, Zeroable, Component)]
    #[repr(align(32))]
    struct Badge;

    let part = r#"(parent: "top", components: {Wide: (1, 2), Badge: ()}),"#.repeat(3);
    let text =
        format!(r#"(entities: [{part} (id: "top", components: {{Wide: (1, 2), Apart: (3, 4)}})])"#);
    let (prefab, mut world) = (vixen_scene::Scene::from_ron(&text).unwrap(), World::new());
    for round in 0..30 {
        let top = prefab.instantiate(&mut world, Number(round)).unwrap();
        if round % 3 == 0 {
            world.despawn(top).unwrap();
        }
    }
    let is_intact = |it: &&Wide| std::ptr::from_ref(*it).is_aligned() && **it == Wide(1, 2);
    assert_eq!(world.query::<&Wide>().iter().filter(is_intact).count(), 80);
    assert_eq!(world.query::<&Apart>().iter().filter(|&&it| it == Apart(3, 4)).count(), 20);
    assert_eq!(
        world.query::<&Badge>().iter().filter(|it| std::ptr::from_ref(*it).is_aligned()).count(),
        60
    );
}
