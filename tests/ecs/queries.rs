//! What the model's small worlds do not reach.

use vixen_ecs::ErrorKind;
use vixen_ecs::prelude::*;

use crate::support::components::*;
use crate::support::{assert_refused, on_threads};

#[test]
fn the_tuned_loops_visit_each_row_once_at_any_length() {
    for length in (0..70).chain([1_000, 20_011]) {
        let mut world = World::new();
        let entities = world.spawn_batch((0..length).map(|number| (Mass(number), Heat(0))));
        entities.iter().step_by(3).for_each(|&entity| world.add::<Frozen>(entity).unwrap());
        entities.iter().step_by(2).for_each(|&entity| world.add::<Stun>(entity).unwrap());

        let warm = |(heat, mass): (&mut Heat, &Mass)| heat.0 += mass.0 + 1;
        world.query_mut::<(&mut Heat, &Mass)>().for_each(warm);
        on_threads(3, || {
            world.query_mut::<(&mut Heat, &Mass)>().par_for_each(warm);
            world.query_mut::<(&mut Heat, &Mass)>().filtered::<With<Stun>>().par_for_each(warm);
        });
        for (number, entity) in (0..).zip(entities) {
            assert_eq!(world.get(entity), Some(&Heat((number + 1) * (3 - number % 2))));
        }
    }
}

#[test]
fn single_says_whether_there_were_none_or_several() {
    let mut world = World::new();
    assert_refused(world.query::<&Mass>().single(), ErrorKind::NoMatch, &["Mass"]);
    world.spawn(Mass(1));
    assert_eq!(world.query::<&Mass>().single(), Ok(&Mass(1)));
    world.spawn((Mass(2), Frozen));
    assert_refused(world.query::<&Mass>().single(), ErrorKind::SeveralMatches, &["Mass"]);
}

#[test]
fn get_disjoint_mut_gives_the_items_in_the_order_asked_for() {
    let mut world = World::new();
    let [light, heavy, bare] = [world.spawn(Mass(1)), world.spawn(Mass(9)), world.spawn(())];
    let mut query = world.query_mut::<&mut Mass>();
    assert_eq!(query.get_disjoint_mut([heavy, light]), Ok([&mut Mass(9), &mut Mass(1)]));
    assert_refused(query.get_disjoint_mut([light, bare]), ErrorKind::NoMatch, &[&bare.to_string()]);
}

#[test]
fn read_only_items_outlive_their_query() {
    let mut world = World::new();
    let entity = world.spawn(Mass(1));
    let items = {
        let query = world.query::<&Mass>();
        [query.iter().next(), query.get(entity), query.single().ok()]
    };
    assert_eq!(items, [Some(&Mass(1)); 3]);
}

#[test]
fn has_agrees_with_with() {
    let mut world = World::new();
    let all = [world.spawn(()), world.spawn((Mass(1), Stun(1))), world.spawn((Mass(1), Stun(1)))];
    world.set_component_enabled::<Mass>(all[2], false).unwrap();
    world.set_component_enabled::<Stun>(all[2], false).unwrap();
    let active = world.query::<(Has<Mass>, Has<Stun>)>();
    assert!(active.iter_many(all).eq([(false, false), (true, true), (false, false)]));
    let held = active.filtered::<IncludeDisabled>();
    assert!(held.iter_many(all).eq([(false, false), (true, true), (true, true)]));
    world.run(|_: Query<&mut Mass>, _: Query<Has<Mass>>| {}).unwrap();
}

#[test]
fn sorting_is_stable_and_puts_nans_last() {
    let mut world = World::new();
    world.spawn_batch((0..100).map(Mass));
    let key = |number: u32| if number.is_multiple_of(7) { f32::NAN } else { (number % 3) as f32 };
    let mut masses = world.query_mut::<&mut Mass>();
    let sorted = masses.sorted_by_key(|mass| key(mass.0)).map(|mass| mass.0);
    let mut expected = Vec::from_iter(0..100_u32);
    expected.sort_by_key(|number| if number.is_multiple_of(7) { 3 } else { number % 3 });
    assert!(sorted.eq(expected));
}

#[test]
fn each_pair_comes_once_in_the_order_of_the_query() {
    fn check<F: QueryFilter>(mut query: Query<(Entity, &mut Heat), F>) {
        let order = Vec::from_iter(query.as_read_only().iter().map(|(entity, _)| entity));
        let mut pairs = Vec::new();
        query.for_each_pair(|(one, _), (other, _)| pairs.push((one, other)));
        let later = |first: usize| {
            order[first + 1..].iter().map(|&other| (order[first], other)).collect::<Vec<_>>()
        };
        assert_eq!(pairs, Vec::from_iter((0..order.len()).flat_map(later)));
        assert!(order.len() > 3 && !query.is_empty());
    }

    let mut world = World::new();
    let all = world.spawn_batch((0..12).map(Heat));
    all.iter().step_by(3).for_each(|&entity| world.add::<Frozen>(entity).unwrap());
    all.iter().rev().step_by(2).for_each(|&entity| world.add::<Stun>(entity).unwrap());
    world.run(check::<()>).unwrap();
    world.run(check::<With<Stun>>).unwrap();
    world.run(check::<(Without<Stun>, Changed<Heat>)>).unwrap();
}
