//! Edges between entities. The model and the lifecycle tests mix them with everything else.

use bytemuck::Zeroable;
use vixen_ecs::ErrorKind::*;
use vixen_ecs::Value;
use vixen_ecs::prelude::*;

use crate::lifecycle::log::{Event, Part, drain_from, watch_everything};
use crate::support::components::*;
use crate::support::{assert_mentions, assert_refused, panic_message};

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(relation, exclusive, despawn_with_target)]
struct Orbits(u32);

impl DefaultComponent for Orbits {
    fn default_value() -> Self {
        Self(9)
    }
}

fn world_of<const N: usize>() -> (World, [Entity; N]) {
    let mut world = World::new();
    let entities = [(); N].map(|()| world.spawn(()));
    (world, entities)
}

fn relate(world: &mut World, link: Link, edges: &[(Entity, Entity)]) {
    for &(source, target) in edges {
        with_link!(link, T => world.relations_mut::<T>().add(source, target).unwrap());
    }
}

fn ends(edges: Vec<(Entity, u32)>) -> Vec<Entity> {
    edges.into_iter().map(|(entity, _)| entity).collect()
}

/// What has been added, removed or despawned since the last call.
fn comings_and_goings(world: &mut World) -> Vec<(Event, Entity, Part)> {
    let all = drain_from::<0>(world).into_iter().map(|it| (it.event, it.entity, it.part));
    all.filter(|it| matches!(it.0, Event::Add | Event::Remove | Event::Despawn)).collect()
}

#[test]
fn a_refusal_names_the_end_that_is_at_fault_and_changes_nothing() {
    let (mut world, [alice, bob, dead]) = world_of();
    world.despawn(dead).unwrap();
    relate(&mut world, Link::Hunts, &[(alice, bob)]);
    let before = world.checksum();
    let mut hunts = world.relations_mut::<Hunts>();
    let errors = [
        hunts.add(alice, bob).unwrap_err(),
        hunts.remove(bob, alice).unwrap_err(),
        hunts.add(dead, bob).unwrap_err(),
        hunts.remove(dead, bob).unwrap_err(),
        hunts.insert(alice, dead, Hunts { amount: 1 }).unwrap_err(),
    ];
    let expected = [
        (AlreadyPresent, "0v1 already has `Hunts[1v1]`; use `insert` to overwrite it"),
        (MissingComponent, "1v1 has no `Hunts[0v1]`; add it first, or test with `get`"),
        (NoSuchEntity, "2v1 is not alive, so cannot be given `Hunts[1v1]`; test with `contains`"),
        (NoSuchEntity, "2v1 is not alive, so cannot lose `Hunts[1v1]`; test with `contains`"),
        (NoSuchEntity, "2v1 is not alive, so cannot be a target of `Hunts`; test with `contains`"),
    ];
    for (error, (kind, message)) in errors.into_iter().zip(expected) {
        assert_refused::<()>(Err(error), kind, &[message]);
    }
    assert_refused(hunts.add(alice, Entity::NONE), NoSuchEntity, &["NONE", "a target"]);
    assert_eq!(world.checksum(), before);
}

#[test]
fn only_add_default_and_add_fresh_give_the_default() {
    let (mut world, [sun, moons @ ..]) = world_of::<6>();
    let mut orbits = world.relations_mut::<Orbits>();
    orbits.add(moons[0], sun).unwrap();
    orbits.get_or_add(moons[1], sun).unwrap();
    orbits.add_default(moons[2], sun).unwrap();
    assert_refused(orbits.add_default(moons[0], sun), AlreadyPresent, &[]);
    world.add_fresh(moons[3], "Orbits[0v1]").unwrap();
    world
        .run(|mut commands: Commands| commands.add_default_relation::<Orbits>(moons[4], sun))
        .unwrap();
    assert!(world.relations::<Orbits>().sources(sun).map(|(_, edge)| edge.0).eq([0, 0, 9, 9, 9]));
}

#[test]
fn overwriting_keeps_an_edge_in_its_place_and_adding_it_again_puts_it_last() {
    let (mut world, [a, b, c]) = world_of();
    relate(&mut world, Link::Likes, &[(a, b), (a, c), (c, b)]);
    let both = |world: &World| [Link::Likes.targets(world, a), Link::Likes.sources(world, b)];
    world.relations_mut().insert(a, b, Likes { amount: 1 }).unwrap();
    assert_eq!(both(&world), [[(b, 1), (c, 0)], [(a, 1), (c, 0)]]);
    assert_eq!(world.relations_mut().remove(a, b), Ok(Likes { amount: 1 }));
    relate(&mut world, Link::Likes, &[(a, b)]);
    assert_eq!(both(&world), [[(c, 0), (b, 0)], [(c, 0), (a, 0)]]);
}

#[test]
fn a_new_target_of_an_exclusive_relation_removes_the_old_edge_first() {
    let (mut world, [wolf, deer, hare]) = world_of();
    relate(&mut world, Link::Hunts, &[(wolf, deer), (hare, deer)]);
    watch_everything(&mut world);
    world.relations_mut::<Hunts>().on_remove(move |world, wolf, prey| {
        assert_eq!(ends(Link::Hunts.targets(world, wolf)), [prey]);
        for other in [wolf, deer, hare] {
            let refused = world.relations_mut::<Hunts>().add(wolf, other);
            assert_refused(refused, Detaching, &["is losing its `Hunts[1v1]`"]);
        }
    });
    relate(&mut world, Link::Hunts, &[(wolf, hare)]);
    let [old, new] = [deer, hare].map(|prey| Part::Edge(Link::Hunts, prey));
    assert_eq!(
        comings_and_goings(&mut world),
        [(Event::Remove, wolf, old), (Event::Add, wolf, new)]
    );
    assert_eq!(ends(Link::Hunts.sources(&world, deer)), [hare]);
}

#[test]
fn a_panic_in_the_hook_of_a_replaced_edge_comes_once_the_new_one_is_there() {
    let (mut world, [wolf, deer, hare]) = world_of();
    relate(&mut world, Link::Hunts, &[(wolf, deer)]);
    world.relations_mut::<Hunts>().on_remove(|_, _, _| panic!("on demand"));
    assert_eq!(panic_message(|| world.relations_mut::<Hunts>().add(wolf, hare)), "on demand");
    assert_eq!(ends(Link::Hunts.targets(&world, wolf)), [hare]);
}

#[test]
fn an_insert_wins_over_an_on_replace_that_changes_the_target() {
    let (mut world, [wolf, deer, hare]) = world_of();
    relate(&mut world, Link::Hunts, &[(wolf, deer)]);
    watch_everything(&mut world);
    let mut hunts = world.relations_mut::<Hunts>();
    hunts.on_replace(move |world, wolf, _| relate(world, Link::Hunts, &[(wolf, hare)]));
    hunts.insert(wolf, deer, Hunts { amount: 4 }).unwrap();
    assert_eq!(Link::Hunts.targets(&world, wolf), [(deer, 4)]);
    let expected =
        [(Event::Remove, deer), (Event::Add, hare), (Event::Remove, hare), (Event::Add, deer)];
    let expected = expected.map(|(event, prey)| (event, wolf, Part::Edge(Link::Hunts, prey)));
    assert_eq!(comings_and_goings(&mut world), expected);
}

#[test]
fn an_edge_from_an_entity_to_itself_is_on_both_its_lists_and_goes_once() {
    for link in Link::ALL {
        let (mut world, [narcissus]) = world_of();
        relate(&mut world, link, &[(narcissus, narcissus)]);
        assert_eq!(ends(link.targets(&world, narcissus)), [narcissus]);
        assert_eq!(ends(link.sources(&world, narcissus)), [narcissus]);
        watch_everything(&mut world);
        world.despawn(narcissus).unwrap();
        let edge = Part::Edge(link, narcissus);
        let expected = [(Event::Despawn, narcissus, Part::Whole), (Event::Remove, narcissus, edge)];
        assert_eq!(comings_and_goings(&mut world), expected);
    }
}

#[test]
fn a_cascade_goes_round_a_ring_and_takes_children_but_no_targets() {
    for has_hooks in [false, true] {
        let (mut world, [a, b, c, child, dependant, needed, admirer]) = world_of();
        relate(&mut world, Link::Needs, &[(a, b), (b, c), (c, a), (dependant, child), (b, needed)]);
        relate(&mut world, Link::Likes, &[(admirer, b)]);
        world.set_parent(child, b).unwrap();
        if has_hooks {
            watch_everything(&mut world);
        }
        world.despawn(a).unwrap();
        assert!(world.len() == 2 && world.contains(needed) && world.contains(admirer));
        assert_eq!(Link::Likes.targets(&world, admirer), []);
        assert_eq!(Link::Needs.sources(&world, needed), []);
    }
}

#[test]
fn removing_or_replacing_an_edge_despawns_nothing() {
    let (mut world, [sun, star, moon, comet]) = world_of();
    let mut orbits = world.relations_mut::<Orbits>();
    [moon, comet].into_iter().for_each(|body| orbits.add(body, sun).unwrap());
    orbits.add(moon, star).unwrap();
    orbits.remove(comet, sun).unwrap();
    world.despawn(sun).unwrap();
    assert_eq!(world.len(), 3);
    world.despawn(star).unwrap();
    assert!(world.query::<Entity>().iter().eq([comet]));
}

#[test]
fn on_despawn_can_save_a_source_but_give_the_target_no_new_one() {
    let (mut world, [sun, star, moon, comet]) = world_of();
    [moon, comet].into_iter().for_each(|it| world.relations_mut::<Orbits>().add(it, sun).unwrap());
    world.on_despawn(move |world, entity| {
        let mut orbits = world.relations_mut::<Orbits>();
        if entity == sun {
            orbits.add(moon, star).unwrap();
            let words = "0v1 is being despawned, so it takes no new";
            assert_refused(orbits.add(star, sun), Despawning, &[words, "sources of `Orbits`"]);
            assert_refused(orbits.add(sun, star), Despawning, &[words, "`Orbits[1v1]`"]);
        }
    });
    world.despawn(sun).unwrap();
    assert_eq!([moon, comet].map(|body| world.contains(body)), [true, false]);
    assert!(world.relations::<Orbits>().get(moon, star).is_some());
}

#[test]
fn a_despawn_tells_the_entity_then_the_edges_to_it_then_what_it_holds_then_its_dependants() {
    let (mut world, [doomed, a, b, c]) = world_of();
    world.insert(doomed, (Mass(1), Heat(1))).unwrap();
    relate(&mut world, Link::Needs, &[(c, doomed)]);
    relate(&mut world, Link::Likes, &[(b, doomed), (a, doomed), (doomed, b), (doomed, a)]);
    watch_everything(&mut world);
    // Each edge to it is gone before the next is told.
    world.relations_mut::<Likes>().on_remove(move |world, source, target| {
        assert!(target != doomed || Link::Likes.sources(world, doomed)[0].0 == source);
    });
    world.despawn(doomed).unwrap();
    let expected = [
        (Event::Despawn, doomed, Part::Whole),
        (Event::Remove, b, Part::Edge(Link::Likes, doomed)),
        (Event::Remove, a, Part::Edge(Link::Likes, doomed)),
        (Event::Remove, c, Part::Edge(Link::Needs, doomed)),
        (Event::Remove, doomed, Part::Component(Type::Heat)),
        (Event::Remove, doomed, Part::Edge(Link::Likes, b)),
        (Event::Remove, doomed, Part::Edge(Link::Likes, a)),
        (Event::Remove, doomed, Part::Component(Type::Mass)),
        (Event::Despawn, c, Part::Whole),
    ];
    assert_eq!(comings_and_goings(&mut world), expected);
}

#[test]
fn a_copy_has_the_targets_and_none_of_the_sources() {
    let (mut world, [top, child, outsider]) = world_of();
    world.set_parent(child, top).unwrap();
    relate(
        &mut world,
        Link::Likes,
        &[(top, outsider), (top, child), (top, top), (child, top), (outsider, top)],
    );
    let twin = world.clone_entity(top).unwrap();
    assert_eq!(ends(Link::Likes.targets(&world, twin)), [outsider, child, top]);
    assert_eq!(Link::Likes.sources(&world, twin), []);

    let copy = world.clone_tree(top).unwrap();
    let its_child = world.children(copy).next().unwrap();
    assert_eq!(ends(Link::Likes.targets(&world, copy)), [outsider, its_child, copy]);
    assert_eq!(ends(Link::Likes.sources(&world, copy)), [copy, its_child]);
    assert_eq!(ends(Link::Likes.sources(&world, outsider)), [top, twin, copy]);
}

#[test]
fn a_copy_gets_no_edge_to_a_target_that_is_being_despawned() {
    let (mut world, [doomed, source, other]) = world_of();
    relate(&mut world, Link::Needs, &[(source, doomed), (source, other)]);
    world.on_despawn(move |world, entity| {
        if entity == doomed {
            let twin = world.clone_entity(source).unwrap();
            assert_eq!(ends(Link::Needs.targets(world, twin)), [other]);
        }
    });
    world.despawn(doomed).unwrap();
    assert_eq!((world.contains(source), world.len()), (false, 2));
}

#[test]
fn worlds_differ_by_an_edge_by_its_value_and_by_either_order() {
    let build = |edges: &[(usize, usize, u32)]| {
        let (mut world, all) = world_of::<3>();
        for &(source, target, amount) in edges {
            world.relations_mut().insert(all[source], all[target], Likes { amount }).unwrap();
        }
        world
    };
    let world = build(&[(0, 1, 1), (0, 2, 1), (2, 1, 1)]);
    let cases: [(&[_], _); 4] = [
        (&[(0, 2, 1), (2, 1, 1)], "`Likes[1v1]` is present in the first world, and absent"),
        (&[(0, 1, 2), (0, 2, 1), (2, 1, 1)], "`Likes[1v1].amount` is 1 in the first world, and 2"),
        (&[(0, 2, 1), (0, 1, 1), (2, 1, 1)], "the next target after `Likes[1v1]` is 2v1 in the"),
        (&[(2, 1, 1), (0, 1, 1), (0, 2, 1)], "the next source after `Likes[1v1]` is 2v1 in the"),
    ];
    for (edges, words) in cases {
        let other = build(edges);
        assert_ne!(world.checksum(), other.checksum(), "{words}");
        let difference = world.first_difference(&other).unwrap();
        assert_eq!(difference.component(), Some("Likes[1v1]"));
        assert_mentions(difference, &["entity 0v1", words]);
    }

    // Storage has these in other rows, which no program can see.
    let same = build(&[(0, 1, 1), (2, 1, 1), (0, 2, 1)]);
    assert_eq!((same.checksum(), same.first_difference(&world)), (world.checksum(), None));
}

#[test]
fn a_path_names_an_edge_by_the_handle_of_its_target() {
    let (mut world, [alice, bob, _, dave]) = world_of();
    world.add_fresh(alice, "Likes[3v1]").unwrap();
    world.add_fresh(alice, "Likes[1v1]").unwrap();
    world.set_field(alice, "Likes[3v1].amount", 7).unwrap();
    assert_eq!(world.field(alice, "Likes[3v1].amount"), Ok(Value::Integer(7)));
    assert_eq!(Link::Likes.targets(&world, alice), [(dave, 7), (bob, 0)]);
    assert_eq!(world.component_names(alice), ["Likes[3v1]", "Likes[1v1]"]);
    assert!(world.addable(alice).iter().any(|info| info.name() == "Likes" && info.is_relation()));

    for (path, kind, words) in [
        ("Likes", UnknownName, "is a relation, so it needs a target"),
        ("Likes[dave].amount", UnknownName, "has no target `dave`"),
        ("Likes[3v0].amount", UnknownName, "has no target `3v0`"),
        ("Likes[3v2].amount", MissingComponent, "has no `Likes[3v2]`"),
        ("Likes[3v1].amuont", UnknownName, "`amount`"),
    ] {
        assert_refused(world.set_field(alice, path, 1), kind, &[words]);
    }
    let too_long = world.remove_by_name(alice, "Likes[3v1].amount");
    assert_refused(too_long, UnknownName, &["did you mean `Likes[3v1]`?"]);
    let switched = world.set_component_enabled_by_name(alice, "Likes[3v1]", false);
    assert_refused(switched, WrongValue, &["is an edge, which has no flag"]);
    world.remove_by_name(alice, "Likes[3v1]").unwrap();
    assert_eq!(Link::Likes.targets(&world, alice), [(bob, 0)]);
}

#[test]
fn an_id_that_looks_like_a_handle_goes_in_quotes() {
    let text = r#"(entities: [(id: "alice"), (id: "bob"), (id: "2v1")])"#;
    let mut world = World::new();
    let level = vixen_scene::Scene::from_ron(text).unwrap().spawn(&mut world);
    let [alice, bob, duel] = ["alice", "bob", "2v1"].map(|id| level.entity(id).unwrap());
    assert_eq!(bob.to_string(), "2v1");
    world.add_fresh(alice, "Likes[2v1]").unwrap();
    world.add_fresh(alice, r#"Likes["2v1"]"#).unwrap();
    world.set_field(alice, "Likes[bob].amount", 1).unwrap();
    world.set_field(alice, r#"Likes["2v1"].amount"#, 2).unwrap();
    assert_eq!(Link::Likes.targets(&world, alice), [(bob, 1), (duel, 2)]);
}

#[test]
fn a_path_without_a_target_is_not_taken_for_one_with_a_field_in_its_place() {
    let (mut world, [alice]) = world_of();
    let refused = world.set_field(alice, "Likes.amount", 1);
    assert_refused(refused, UnknownName, &["`Likes`", "target"]);
}

#[test]
fn a_command_reports_a_refusal_and_its_twin_does_nothing() {
    type Command = fn(&mut Commands, Entity, Entity);
    let pairs: [(Command, Command, &str); 4] = [
        (
            |it, a, b| it.add_relation::<Orbits>(a, b),
            |it, a, b| it.try_add_relation::<Orbits>(a, b),
            "`try_add_relation`",
        ),
        (
            |it, a, b| it.add_default_relation::<Orbits>(a, b),
            |it, a, b| it.try_add_default_relation::<Orbits>(a, b),
            "`try_add_default_relation`",
        ),
        (
            |it, a, b| it.insert_relation(a, b, Orbits(1)),
            |it, a, b| it.try_insert_relation(a, b, Orbits(1)),
            "`try_insert_relation`",
        ),
        (
            |it, a, b| it.remove_relation::<Orbits>(a, b),
            |it, a, b| it.try_remove_relation::<Orbits>(a, b),
            "`try_remove_relation`",
        ),
    ];
    for ((command, twin, advice), left) in pairs.into_iter().zip([Some(0), Some(9), Some(1), None])
    {
        let (mut world, [moon, sun, star, dead]) = world_of();
        world.despawn(dead).unwrap();
        world.relations_mut::<Orbits>().add(moon, sun).unwrap();
        let before = world.checksum();
        for (source, target) in [(moon, dead), (dead, sun)] {
            let error = world.run(|mut it: Commands| command(&mut it, source, target));
            assert_mentions(error.unwrap_err(), &["3v1 is not alive", advice]);
            world.run(|mut it: Commands| twin(&mut it, source, target)).unwrap();
            assert_eq!(world.checksum(), before);
        }
        let target = if left.is_some() { star } else { sun };
        world.run(|mut it: Commands| twin(&mut it, moon, target)).unwrap();
        assert!(world.relations::<Orbits>().targets(moon).map(|(_, edge)| edge.0).eq(left));
    }
}

#[test]
fn a_later_system_sees_edges_between_promised_entities_even_when_they_are_disabled() {
    fn spawn(mut commands: Commands) {
        let [source, target] = [commands.spawn(()), commands.spawn(Frozen)];
        commands.insert_relation(source, target, Likes { amount: 1 });
        commands.set_enabled(source, false);
    }

    fn praise(frozen: Query<Entity, With<Frozen>>, mut likes: RelationWriter<Likes>) {
        likes.sources_mut(frozen.single().unwrap()).for_each(|(_, edge)| edge.amount += 1);
    }

    fn tally(frozen: Query<Entity, With<Frozen>>, likes: Relations<Likes>, mut sum: ResMut<u32>) {
        *sum = likes.sources(frozen.single().unwrap()).map(|(_, edge)| edge.amount).sum();
    }

    let mut world = World::new();
    world.insert_resource(0_u32);
    world.run(spawn).unwrap();
    Schedule::new().add_system(praise).add_system(tally).run(&mut world).unwrap();
    assert_eq!(world.resource(), Ok(&2_u32));
}

#[test]
fn a_cloned_tree_keeps_the_order_of_sources() {
    let (mut world, [bag, first, second, third]) = world_of();
    for item in [first, second, third] {
        world.set_parent(item, bag).unwrap();
    }
    for item in [third, first, second] {
        world.relations_mut::<Likes>().add(item, bag).unwrap();
    }
    let copy = world.clone_tree(bag).unwrap();
    let items = Vec::from_iter(world.children(copy));
    let sources = world.relations::<Likes>().sources(copy).map(|(source, _)| source);
    assert_eq!(Vec::from_iter(sources), [items[2], items[0], items[1]]);
}
