//! Commands that are applied in runs leave what the world's calls leave, one by one.

use proptest::prelude::*;
use proptest::sample::select;
use vixen_ecs::prelude::*;

use crate::lifecycle::log::{events, watch};
use crate::support::components::*;
use crate::support::operations::{apply_all, fingerprint, new_world, operations};
use crate::support::{assert_mentions, panic_message, seeded};

#[derive(Clone, Copy, Debug)]
enum Order {
    Insert(Type, u32),
    Remove(Type),
    Spawn(Type, u32),
    Despawn,
}

fn order() -> impl Strategy<Value = Order> {
    let ty = || select(&Type::ALL);
    prop_oneof![
        4 => (ty(), 1..9_u32).prop_map(|(ty, number)| Order::Insert(ty, number)),
        4 => ty().prop_map(Order::Remove),
        1 => (ty(), 1..9_u32).prop_map(|(ty, number)| Order::Spawn(ty, number)),
        1 => Just(Order::Despawn),
    ]
}

/// Each entity in turn gets all the orders, so that they pair up and form runs.
fn play(world: &mut World, orders: &[Order], is_queued: bool) {
    let cast = Vec::from_iter(world.query::<Entity>().filtered::<IncludeDisabled>());
    let system = |mut commands: Commands| {
        for &entity in &cast {
            for &order in orders {
                if is_queued {
                    queue(&mut commands, entity, order);
                } else {
                    queue_alone(&mut commands, entity, order);
                }
            }
        }
    };
    world.run(system).unwrap();
}

fn queue(commands: &mut Commands, entity: Entity, order: Order) {
    match order {
        Order::Insert(ty, n) => with_type!(ty, T => commands.try_insert(entity, T::new(n))),
        Order::Remove(ty) => with_type!(ty, T => commands.try_remove::<T>(entity)),
        Order::Spawn(ty, n) => with_type!(ty, T => _ = commands.spawn(T::new(n))),
        Order::Despawn => commands.despawn(entity),
    }
}

/// As a plain call. A spawn has its handle promised all the same, but joins no run.
fn queue_alone(commands: &mut Commands, entity: Entity, order: Order) {
    if let Order::Spawn(..) = order {
        queue(commands, entity, order);
    }
    commands.queue(move |world| match order {
        Order::Insert(ty, n) => with_type!(ty, T => _ = world.insert(entity, T::new(n))),
        Order::Remove(ty) => with_type!(ty, T => _ = world.remove::<T>(entity)),
        Order::Spawn(..) => {}
        Order::Despawn => _ = world.despawn(entity),
    });
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn runs_and_exchanges_give_the_handles_order_changes_and_hooks_of_single_calls(
        setup in operations(60),
        orders in prop::collection::vec(order(), 1..4),
        hooked in prop::collection::vec(select(&Type::ALL), 0..2),
    ) {
        let [queued, alone] = [true, false].map(|is_queued| {
            let mut world = new_world();
            apply_all(&mut world, &setup);
            watch(&mut world, &hooked);
            let notice = |added: Query<Entity, Added<Heat>>,
                          changed: Query<Entity, Changed<Heat>>,
                          mut seen: ResMut<[Vec<Entity>; 2]>| {
                *seen = [Vec::from_iter(&added), Vec::from_iter(&changed)];
            };
            let mut noticing = Schedule::new().add_system(notice);
            world.insert_resource(<[Vec<Entity>; 2]>::default());
            noticing.run(&mut world).unwrap();

            play(&mut world, &orders, is_queued);
            noticing.run(&mut world).unwrap();
            let seen = world.remove_resource::<[Vec<Entity>; 2]>().unwrap();
            (fingerprint(&world), events(&mut world), seen, world.spawn(()))
        });
        prop_assert_eq!(queued, alone);
    }
}

#[test]
fn a_bundle_that_has_a_type_twice_panics_in_the_system_that_queues_it() {
    let mut world = World::new();
    let entity = world.spawn(Mass(1));
    let mut has_gone_on = false;
    let system = |mut commands: Commands| {
        commands.remove::<(Mass, Mass)>(entity);
        has_gone_on = true;
    };
    assert_mentions(panic_message(|| world.run(system)), &["Mass"]);
    assert!(!has_gone_on);
}
