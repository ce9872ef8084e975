//! A row that held a value, and was freed, is zero when it is handed out again.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

trait Filled: Zeroable + PartialEq {
    const FULL: Self;
}

macro_rules! filled {
    ($($name:ident($($attribute:tt)*): $size:literal;)*) => {$(
        #[derive(Clone, Copy, PartialEq, Zeroable, Component)]
        #[vixen($($attribute)*)]
        struct $name([u8; $size]);

        impl Filled for $name {
            const FULL: Self = Self([0xff; $size]);
        }
    )*};
}

// Common sizes have code of their own.
filled! {
    One(): 1;
    Four(): 4;
    Eight(): 8;
    Twelve(): 12;
    Sixteen(): 16;
    Large(): 100;
    Sparse(sparse): 8;
    Tracked(tracked): 8;
    Keyed(isotope = u8): 8;
    Edge(relation, exclusive): 8;
}

fn rows_come_back_zero<T: Component + Filled>() {
    let frees: [fn(&mut World, &[Entity]); 5] = [
        |world, all| all.iter().for_each(|&entity| world.despawn(entity).unwrap()),
        |world, all| all.iter().for_each(|&entity| _ = world.remove::<T>(entity).unwrap()),
        |world, _| _ = world.remove_all::<T, ()>(),
        |world, _| world.clear(),
        // The second restore brings back the buffers that the first set aside.
        |world, _| (0..2).for_each(|_| world.restore(&Snapshot::new())),
    ];
    let fills: [fn(&mut World); 4] = [
        |world| world.spawn_batch([(); 3]).into_iter().for_each(|e| world.add::<T>(e).unwrap()),
        |world| _ = world.spawn_zeroed::<T>(3),
        |world| _ = (world.spawn_batch([(); 3]), world.add_all::<T, ()>()),
        |world| world.run(|mut commands: Commands| _ = commands.spawn_zeroed::<T>(3)).unwrap(),
    ];
    for (free, fill) in frees.iter().flat_map(|free| fills.map(|fill| (free, fill))) {
        let mut world = World::new();
        let all = world.spawn_batch((0..8).map(|_| T::FULL));
        free(&mut world, &all);
        // The second time, the table is not empty.
        fill(&mut world);
        fill(&mut world);
        assert!(world.query::<&T>().count() >= 6);
        assert!(world.query::<&T>().iter().all(|value| *value == T::zeroed()));
    }
}

#[test]
fn a_freed_table_row_comes_back_zero() {
    rows_come_back_zero::<One>();
    rows_come_back_zero::<Four>();
    rows_come_back_zero::<Eight>();
    rows_come_back_zero::<Twelve>();
    rows_come_back_zero::<Sixteen>();
    rows_come_back_zero::<Large>();
}

#[test]
fn a_freed_sparse_row_comes_back_zero() {
    rows_come_back_zero::<Sparse>();
}

#[test]
fn a_freed_tracked_row_comes_back_zero() {
    rows_come_back_zero::<Tracked>();
}

#[test]
fn a_freed_isotope_row_comes_back_zero() {
    let mut world = World::new();
    // The keeper stops the column from being freed.
    let [keeper, entity] = [world.spawn(()), world.spawn(())];
    let mut keyed = world.isotopes_mut::<Keyed>();
    keyed.insert(keeper, 0, Keyed::FULL).unwrap();
    keyed.insert(entity, 0, Keyed::FULL).unwrap();
    keyed.remove(entity, 0).unwrap();
    keyed.add(entity, 0).unwrap();
    assert_eq!(std::mem::replace(keyed.get_mut(entity, 0).unwrap(), Keyed::FULL).0, [0; 8]);

    world.despawn(entity).unwrap();
    let heir = world.spawn(());
    assert_eq!(world.isotopes_mut::<Keyed>().get_or_add(heir, 0).unwrap().0, [0; 8]);
}

#[test]
fn a_freed_edge_comes_back_zero() {
    let frees: [fn(&mut World, Entity, Entity); 5] = [
        |world, source, target| _ = world.relations_mut::<Edge>().remove(source, target).unwrap(),
        |world, source, _| world.despawn(source).unwrap(),
        |world, _, target| world.despawn(target).unwrap(),
        |world, _, _| (0..2).for_each(|_| world.restore(&Snapshot::new())),
        // The new edge takes the row of the one that it replaces.
        |world, source, _| {
            assert_eq!(world.relations_mut::<Edge>().get_or_add(source, source).unwrap().0, [0; 8]);
        },
    ];
    for free in frees {
        let mut world = World::new();
        let [source, target] = [world.spawn(()), world.spawn(())];
        world.relations_mut().insert(source, target, Edge::FULL).unwrap();
        free(&mut world, source, target);
        let heir = world.spawn(());
        assert_eq!(world.relations_mut::<Edge>().get_or_add(heir, heir).unwrap().0, [0; 8]);
    }
}

#[test]
fn a_freed_row_of_a_kind_comes_back_zero() {
    #[derive(Kind)]
    struct Crate {
        large: Large,
        sparse: Sparse,
    }

    let mut world = World::new();
    world.spawn_kind::<Crate>((Large::FULL, Sparse::FULL));
    world.clear();
    let handle = world.spawn_kind::<Crate>(());
    let view = world.view(handle).unwrap();
    assert_eq!((view.get::<Large>().0, view.get::<Sparse>().0), ([0; 100], [0; 8]));
}
