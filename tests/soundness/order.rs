//! Rows trade places when a save game's order is restored.

use vixen_ecs::__dynamic::{arrange, sets};
use vixen_ecs::prelude::*;

use crate::fixture::*;
use crate::ledger::Ledger;

type AnyChanged = Or<(Changed<Tracked>, Changed<SparseTracked>)>;

fn changed(query: Query<Entity, AnyChanged>, mut seen: ResMut<Vec<Entity>>) {
    *seen = query.iter().collect();
}

#[test]
fn values_and_ticks_follow_their_entities_whatever_the_order_lists() {
    let ledger = Ledger::open();
    let (mut world, cast) = populated();
    let (dead, mut schedule) = (world.spawn(full()), Schedule::new().add_system(changed));
    world.despawn(dead).unwrap();
    world.insert_resource(Vec::<Entity>::new());
    schedule.run(&mut world).unwrap();
    world.get_mut::<Tracked>(cast.full).unwrap();
    world.get_mut::<SparseTracked>(cast.full).unwrap();
    let serials = |world: &World| {
        let (dense, sparse) = (world.get::<Dense>(cast.full), world.get::<Sparse>(cast.full));
        let keyed = world.isotopes::<Keyed>().get(cast.full, 1);
        [&dense.unwrap().0, &sparse.unwrap().0, &keyed.unwrap().0].map(|token| token.serial())
    };
    let (before, backwards) = (serials(&world), Vec::from_iter(everyone(&world).into_iter().rev()));
    let with_repeats = [&[dead, Entity::NONE, cast.full], &backwards[..], &backwards[..]].concat();

    for order in [with_repeats, backwards] {
        for set in Vec::from_iter(sets(&world).map(|(set, _)| Some(set)).chain([None])) {
            arrange(&mut world, &order, set);
        }
    }

    assert_eq!(world.isotopes::<Keyed>().with_key(0).last().unwrap().0, cast.full);
    let sources = world.relations::<Edge>().sources(cast.full).map(|(source, _)| source);
    assert!(sources.eq([cast.bound, cast.full]));
    assert_eq!(serials(&world), before);
    schedule.run(&mut world).unwrap();
    assert_eq!(world.resource(), Ok(&vec![cast.full]));
    use_up(ledger, [world]);
}
