//! Merging a file's edges with those of a world that has played on.

use crate::components::*;
use crate::prefabs::reload::Match;

/// `a` has these components, and `b`, `c` and `d` have none.
fn rows(components: &str) -> String {
    format!(r#"(id: "a", components: {{{components}}}), (id: "b"), (id: "c"), (id: "d")"#)
}

#[test]
fn edges_are_merged_one_by_one() {
    let mut game = Match::of(&rows(r#"Likes: {"a": (), "b": (), "c": ()}"#));
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|id| game.entity(id));
    let mut likes = game.world.relations_mut::<Likes>();
    *likes.get_mut(a, b).unwrap() = Likes { amount: 1.0, witness: d };
    likes.remove(a, c).unwrap();
    likes.add(a, d).unwrap();

    let conflicts = game.reload(&rows(r#"Likes: {"b": (amount: 2), "c": ()}"#));
    assert_eq!(conflicts, ["a Likes[b].amount"]);
    assert_eq!(targets::<Likes>(&game.world, a), [b, d]);
    assert_eq!(game.world.relations().get(a, b), Some(&Likes { amount: 2.0, witness: d }));
}

#[test]
fn a_new_order_goes_ahead_of_what_play_added_and_fires_nothing() {
    let mut game = Match::of(&rows(r#"Likes: {"a": (), "b": (), "c": ()}"#));
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|id| game.entity(id));
    let mut likes = game.world.relations_mut::<Likes>();
    likes.add(a, d).unwrap();
    likes.remove(a, a).unwrap();
    likes.on_set(|_, _, _| panic!("a hook fired"));
    likes.on_remove(|_, _, _| panic!("a hook fired"));

    assert!(game.reload(&rows(r#"Likes: {"c": (), "b": (), "a": ()}"#)).is_empty());
    assert_eq!(targets::<Likes>(&game.world, a), [c, b, d]);
}

#[test]
fn a_new_edge_to_a_dead_target_is_a_conflict() {
    let mut game = Match::of(&rows(r#"Wields: {"c": ()}, Orbits: {}"#));
    game.world.despawn(game.entity("b")).unwrap();
    let newcomer = r#", (id: "e", components: {Orbits: {"b": (), "c": ()}})"#;
    let mut conflicts = game.reload(&(rows(r#"Likes: {"b": ()}, Wields: {"b": ()}"#) + newcomer));
    conflicts.sort();
    assert_eq!(conflicts, ["a Likes[b]", "a Wields[b]", "e Orbits[b]"]);
    let [a, c, e] = ["a", "c", "e"].map(|id| game.entity(id));
    assert_eq!(
        (targets::<Likes>(&game.world, a), targets::<Wields>(&game.world, a)),
        (vec![], vec![])
    );
    assert_eq!(targets::<Orbits>(&game.world, e), [c]);
}

#[test]
fn displacing_an_exclusive_edge_is_a_conflict_only_if_play_made_it() {
    let mut game = Match::of(&rows(r#"Wields: {"b": ()}"#));
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|id| game.entity(id));
    assert!(game.reload(&rows(r#"Wields: {"c": ()}"#)).is_empty());
    assert_eq!(targets::<Wields>(&game.world, a), [c]);

    game.world.relations_mut::<Wields>().add(a, d).unwrap();
    assert_eq!(game.reload(&rows(r#"Wields: {"b": ()}"#)), ["a Wields[b]"]);
    assert_eq!(targets::<Wields>(&game.world, a), [b]);
}

#[test]
fn displacing_an_exclusive_edge_that_play_changed_is_a_conflict() {
    let mut game = Match::of(&rows(r#"Wields: {"b": ()}"#));
    let [a, b] = ["a", "b"].map(|id| game.entity(id));
    game.world.relations_mut::<Wields>().get_mut(a, b).unwrap().grip = 1;
    assert_eq!(game.reload(&rows(r#"Wields: {"c": ()}"#)), ["a Wields[b]"]);
}

#[test]
fn a_source_outlives_a_target_that_the_file_deletes_or_gives_another_kind() {
    let mut game = Match::of(&rows(r#"Orbits: {"b": (), "c": (), "d": ()}"#));
    let a = game.entity("a");
    let after =
        r#"(id: "a", components: {Orbits: {"b": (), "d": ()}}), (id: "b", kind: Tank), (id: "d")"#;
    assert!(game.reload(after).is_empty());
    assert_eq!(targets::<Orbits>(&game.world, a), ["b", "d"].map(|id| game.entity(id)));
}
