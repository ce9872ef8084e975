use std::error::Error;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::Scene;

// ANCHOR: declare
#[derive(Clone, Zeroable, Component)]
#[vixen(relation)]
struct Likes {
    amount: f32,
}
// ANCHOR_END: declare

#[test]
fn edges() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    // ANCHOR: edges
    let [alice, bob, carol] = [(); 3].map(|()| world.spawn(()));

    let mut likes = world.relations_mut::<Likes>();
    likes.add(alice, bob)?; // zeroes
    likes.insert(alice, carol, Likes { amount: 0.5 })?;
    likes.get_or_add(carol, bob)?.amount += 1.0;

    let likes = world.relations::<Likes>();
    assert_eq!(likes.get(alice, carol).unwrap().amount, 0.5);
    assert!(likes.targets(alice).map(|(target, _)| target).eq([bob, carol]));
    assert!(likes.sources(bob).map(|(source, _)| source).eq([alice, carol]));

    let dave = world.spawn(vixen_ecs::Edge::new(carol, Likes { amount: 2.0 }));
    assert_eq!(world.relations::<Likes>().target(dave), Some(carol));

    world.despawn(bob)?;
    assert_eq!(world.relations::<Likes>().targets(alice).len(), 1);
    // ANCHOR_END: edges
    Ok(())
}

#[test]
fn in_a_file() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    // ANCHOR: file
    let text = r#"(version: 2, entities: [
        (id: "alice", components: {Likes: {"carol": (amount: 0.5), "bob": ()}}),
        (id: "bob"),
        (id: "carol"),
    ])"#;
    let alice = Scene::from_ron(text)?.spawn(&mut world).entity("alice").unwrap();
    world.set_field(alice, "Likes[bob].amount", 2)?;

    let amounts = world.relations::<Likes>().targets(alice).map(|(_, edge)| edge.amount);
    assert!(amounts.eq([0.5, 2.0]));
    // ANCHOR_END: file
    Ok(())
}
