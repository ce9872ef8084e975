//! Two live references to one value, of which one writes.

// The long signatures are what is tested.
#![allow(clippy::type_complexity)]

use bytemuck::Zeroable;
use vixen_ecs::ErrorKind;
use vixen_ecs::prelude::*;

use crate::ledger::panic_of;

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(tracked)]
struct Prize(u32);

#[derive(Clone, Zeroable, Component)]
struct Tag;

#[derive(Clone, Zeroable, Component)]
#[vixen(sparse)]
struct Mark(u32);

#[derive(Clone, Zeroable, Component)]
#[vixen(isotope = u8)]
struct Slot(u32);

#[derive(Clone, Zeroable, Component)]
#[vixen(relation)]
struct Owes(u32);

#[derive(Kind)]
struct Cat {
    prize: Prize,
}

#[derive(Kind)]
struct Dog {
    prize: Prize,
}

#[derive(QueryData)]
struct Winner<'w>(&'w mut Prize, Has<Mark>);

#[derive(QueryData)]
#[expect(dead_code, reason = "it is never handed out")]
struct Greedy<'w>(Winner<'w>, Option<&'w Prize>);

/// Checks that a system with these parameters is refused, by name, wherever systems are taken.
macro_rules! assert_refused {
    ($name:literal: $($param:ty),*) => {{
        fn system($(_: $param),*) {
            unreachable!("it ran");
        }
        let in_a_run = panic_of(|| World::new().run(system));
        for message in [in_a_run, panic_of(|| Schedule::new().add_system(system))] {
            assert!(message.contains(concat!($name, "` twice")), "{message}");
        }
    }};
}

#[test]
fn a_query_that_aliases_itself_is_refused_at_every_entry_point() {
    macro_rules! each {
        ($name:literal: $($data:ty),*) => {$(
            let message = panic_of(|| World::new().query_mut::<$data>().count());
            assert!(message.contains(concat!($name, "` and borrows it again")), "{message}");
            assert_refused!($name: Query<$data>);
            assert_refused!($name: Single<$data>);
            assert_refused!($name: Option<Single<$data>>);
        )*};
    }

    each!("Prize": (&mut Prize, &Prize), (&Prize, &mut Prize), (&mut Prize, &mut Prize));
    each!("Prize": (Mut<Prize>, &Prize), (Mut<Prize>, Mut<Prize>), (Mut<Prize>, &mut Prize));
    each!("Prize": (Option<&mut Prize>, &Prize), (&mut Prize, Option<&Prize>));
    each!("Prize": Option<(&mut Prize, &Prize)>, (Option<Option<Mut<Prize>>>, Option<&Prize>));
    each!("Prize": ((Entity, (&Prize,)), &Tag, (Option<(&Tag, &mut Prize)>,)));
    each!("Mark": (&mut Mark, &Mark), (Option<&mut Mark>, Option<&Mark>));
    each!("Tag": (&mut Tag, &mut Tag));
    each!("Prize": Greedy, (Winner, &Prize), (Option<Winner>, Winner));
}

#[test]
fn parameters_that_alias_are_refused() {
    assert_refused!("Prize": Query<&mut Prize>, Query<&Prize>);
    assert_refused!("Prize": (Query<&Prize>, (Local<u8>, Query<Option<Mut<Prize>>>)));
    assert_refused!("Prize": Query<&mut Prize>, Query<Entity, Changed<Prize>>);
    assert_refused!("Prize": Query<&mut Prize>, Query<Entity, Or<(With<Tag>, Added<Prize>)>>);
    assert_refused!("Prize": Single<Winner>, Query<&Prize>);
    assert_refused!("Prize": Option<Single<&mut Prize>>, Single<&Prize>);
    assert_refused!("u32": ResMut<u32>, Res<u32>);
    assert_refused!("u32": Option<ResMut<u32>>, ResMut<u32>);
    assert_refused!("Slot": IsotopeWriter<Slot>, Isotopes<Slot>);
    assert_refused!("Slot": IsotopeWriter<Slot>, IsotopeWriter<Slot>);
    assert_refused!("Owes": RelationWriter<Owes>, Relations<Owes>);
    assert_refused!("Owes": (Relations<Owes>, Local<u8>), RelationWriter<Owes>);
    assert_refused!("Owes": RelationWriter<Owes>, RelationWriter<Owes>);
    assert_refused!("Commands": Commands, Commands);
}

#[test]
fn or_and_option_never_prove_two_queries_disjoint() {
    type Untagged<'w> = Query<'w, &'static mut Prize, Without<Tag>>;
    assert_refused!("Prize": Untagged, Query<&Prize, Or<(With<Tag>, With<Mark>)>>);
    assert_refused!("Prize": Untagged, Query<(&Prize, Option<&Tag>)>);
    assert_refused!("Prize": Untagged, Query<Option<(&Prize, &Tag)>>);
    assert_refused!("Prize": Untagged, Query<(&Prize, Has<Tag>)>);
    assert_refused!("Prize": Query<(&mut Prize, &Tag)>, Query<&Prize, Or<(Without<Tag>, ())>>);
    assert_refused!("Prize": Query<&mut Prize, OfKind<Cat>>, Query<&Prize, OfKind<Cat>>);
    assert_refused!("Prize": Query<&mut Prize, OfKind<Cat>>, Query<&Prize, Or<(OfKind<Dog>, ())>>);
}

#[test]
fn filters_never_prove_a_query_that_sees_the_disabled_disjoint() {
    type Untagged<'w> = Query<'w, &'static mut Prize, Without<Tag>>;
    assert_refused!("Prize": Untagged, Query<&Prize, (With<Tag>, IncludeDisabled)>);
    assert_refused!("Prize": Untagged, Query<&Prize, (With<Tag>, Or<(IncludeDisabled,)>)>);
}

/// Entities with every mix of tag, mark and kind, some with those switched off.
fn mixed_world() -> World {
    let mut world = World::new();
    for bits in 0..256 {
        let entity = match bits & 16 {
            0 => world.spawn_kind::<Cat>(()).entity(),
            _ => world.spawn_kind::<Dog>(()).entity(),
        };
        if bits & 1 != 0 {
            world.add::<Tag>(entity).unwrap();
            world.set_component_enabled::<Tag>(entity, bits & 2 == 0).unwrap();
        }
        if bits & 4 != 0 {
            world.add::<Mark>(entity).unwrap();
            world.set_component_enabled::<Mark>(entity, bits & 8 == 0).unwrap();
        }
    }
    world
}

#[test]
fn queries_that_are_proved_disjoint_share_no_row() {
    fn check<F: QueryFilter + 'static, G: QueryFilter + 'static>() {
        fn both<F: QueryFilter, G: QueryFilter>(a: Query<&mut Prize, F>, b: Query<&mut Prize, G>) {
            let all: Vec<_> = a.into_iter().chain(b).collect();
            all.into_iter().for_each(|prize| prize.0 += 1);
        }
        fn one<F: QueryFilter>(mut query: Query<&mut Prize, (F, Changed<Prize>)>) {
            query.par_for_each(|prize| prize.0 += 1);
        }

        let mut world = mixed_world();
        world.run(both::<F, G>).unwrap();
        Schedule::new().add_system(one::<F>).add_system(one::<G>).run(&mut world).unwrap();
        assert_eq!(world.query::<&Prize>().iter().filter(|prize| prize.0 == 2).count(), 256);
    }

    check::<With<Tag>, Without<Tag>>();
    check::<With<Mark>, Without<Mark>>();
    check::<OfKind<Cat>, OfKind<Dog>>();
}

#[test]
fn systems_that_alias_never_share_a_stage() {
    type Keyed<'w> = (IsotopeWriter<'w, Slot>, RelationWriter<'w, Owes>);
    fn writer(_: Query<Option<&mut Prize>>, _: Keyed, _: Option<ResMut<u32>>) {}
    fn values(_: Query<&Prize, Or<(With<Tag>, Without<Tag>)>>) {}
    fn ticks(_: Query<Entity, Changed<Prize>>) {}
    fn isotopes(_: Isotopes<Slot>) {}
    fn edges(_: Relations<Owes>) {}
    fn resource(_: Option<Res<u32>>) {}

    let schedule = Schedule::new().add_system(writer).add_system(values).add_system(ticks);
    let schedule = schedule.add_system(isotopes).add_system(edges).add_system(resource);
    for reader in ["values", "ticks", "isotopes", "edges", "resource"] {
        assert!(schedule.conflict("writer", reader).unwrap().is_some(), "{reader}");
        assert!(schedule.to_string().split_once("stage 2").unwrap().1.contains(reader));
    }
}

#[test]
fn get_disjoint_mut_refuses_one_entity_twice() {
    let mut world = World::new();
    let stale = world.spawn(());
    world.despawn(stale).unwrap();
    let [a, b] = [1, 2].map(|n| world.spawn((Prize(n), Mark(n))));
    let mut query = world.query_mut::<(&mut Prize, Mut<Mark>)>();
    let mut refusal = |entities| query.get_disjoint_mut(entities).err().map(|error| error.kind());
    assert_eq!(refusal([a, a, b]), Some(ErrorKind::DuplicateEntity));
    assert_eq!(refusal([a, b, a]), Some(ErrorKind::DuplicateEntity));
    // It has the slot of `a`.
    assert_eq!(refusal([a, b, stale]), Some(ErrorKind::NoMatch));

    let [(first, _), (second, _)] = query.get_disjoint_mut([a, b]).unwrap();
    std::mem::swap(first, second);
    assert_eq!(world.get(a), Some(&Prize(2)));
}

#[test]
fn read_only_items_outlive_their_query() {
    let mut world = World::new();
    let entity = world.spawn((Prize(1), Mark(2)));
    let (by_get, by_single, mut by_iter) = {
        let query = world.query::<(&Prize, &Mark)>();
        (query.get(entity).unwrap(), query.single().unwrap(), query.iter())
    };
    // These add to the cache that the iterator borrows from.
    assert_eq!(world.query::<&Tag>().count() + world.query::<Option<&Prize>>().count(), 1);
    for (prize, mark) in [by_get, by_single, by_iter.next().unwrap()] {
        assert_eq!((prize.0, mark.0), (1, 2));
    }
}

#[test]
fn mutable_items_outlive_the_loop_that_gave_them() {
    let mut world = mixed_world();
    let mut query = world.query_mut::<&mut Prize>();
    let mut kept = Vec::new();
    query.for_each(|prize| kept.push(prize));
    kept.into_iter().for_each(|prize| prize.0 += 1);
    let chunks: Vec<_> = query.chunks().collect();
    chunks.into_iter().flatten().for_each(|prize| prize.0 += 1);
    let items: Vec<_> = query.into_iter().collect();
    assert_eq!(items.iter().filter(|prize| prize.0 == 2).count(), 256);
}

#[test]
fn the_mutable_edges_of_an_entity_are_each_given_once() {
    let mut world = World::new();
    let all = world.spawn_zeroed::<()>(12);
    let mut owes = world.relations_mut::<Owes>();
    all.iter().for_each(|&target| owes.add(all[0], target).unwrap());
    owes.remove(all[0], all[3]).unwrap();
    let kept: Vec<_> = owes.targets_mut(all[0]).collect();
    kept.into_iter().for_each(|(_, edge)| edge.0 += 1);
    assert_eq!(Vec::from_iter(owes.targets(all[0]).map(|(_, edge)| edge.0)), [1; 11]);
}

#[test]
fn pairs_and_sorted_items_never_share_a_value() {
    let mut world = mixed_world();
    let mut winners = world.query_mut::<Winner>().filtered::<(Without<Tag>, IncludeDisabled)>();
    let mut pairs = 0;
    winners.for_each_pair(|one, other| {
        assert!(!std::ptr::eq(one.0, other.0));
        std::mem::swap(one.0, other.0);
        pairs += 1;
    });
    let mut places = Vec::from_iter(
        winners.sorted_by_key(|winner| *winner.1).map(|winner| std::ptr::from_mut(winner.0)),
    );
    places.sort();
    places.dedup();
    assert_eq!(pairs, places.len() * (places.len() - 1) / 2);
    assert_eq!(places.len(), winners.count());
}
