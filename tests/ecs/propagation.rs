//! `propagate` beside a climb from each entity.

use std::iter::successors;

use proptest::prelude::*;
use vixen_ecs::prelude::*;

use crate::support::components::*;
use crate::support::operations::{apply_all, new_world, operations};
use crate::support::seeded;

fn compose(own: u32, above: Option<u32>) -> u32 {
    above.map_or(7, |above| above.wrapping_mul(31)).wrapping_add(own)
}

fn check<Own, Whole, F>(world: &mut World)
where
    Own: Numbered,
    Whole: Numbered,
    F: QueryFilter + 'static,
{
    let matches = world.query::<(&Own, &Whole)>().filtered::<F>();
    let by_climbing = |entity| {
        let line = successors(Some(entity), |&below| world.parent(below));
        let owns = Vec::from_iter(line.filter_map(|node| Some(matches.get(node)?.0.number())));
        let whole = owns.into_iter().rfold(None, |above, own| Some(compose(own, above)));
        (entity, whole)
    };
    let all = world.query::<Entity>().filtered::<(With<Own>, With<Whole>, F)>();
    let mut expected = Vec::from_iter(all.iter().map(by_climbing));
    expected.retain(|&(entity, _)| matches.contains(entity));

    let mut calls = 0;
    let system = |mut nodes: Query<(&Own, &mut Whole), F>, tree: Hierarchy| {
        tree.propagate(&mut nodes, |own, above| {
            calls += 1;
            Whole::new(compose(own.number(), above.map(Whole::number)))
        });
    };
    world.run(system).unwrap();
    assert_eq!(calls, expected.len());
    for (entity, whole) in expected {
        assert_eq!(world.get(entity).map(Whole::number), whole);
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn each_match_is_composed_once_with_the_nearest_match_above(
        before in operations(60),
        after in operations(30),
    ) {
        let mut world = new_world();
        apply_all(&mut world, &before);
        world.add_all::<(Mass, Heat, Stun), IncludeDisabled>();
        apply_all(&mut world, &after);
        check::<Mass, Heat, ()>(&mut world);
        check::<Heat, Stun, IncludeDisabled>(&mut world);
        check::<Stun, Mass, Without<Frozen>>(&mut world);
    }
}

#[test]
fn a_deep_chain_whose_children_come_first_needs_no_stack() {
    let mut world = World::new();
    let chain = world.spawn_batch((0..100_000).map(|_| (Mass(1), Heat(0))));
    for pair in chain.windows(2) {
        world.set_parent(pair[0], pair[1]).unwrap();
    }
    let system = |mut nodes: Query<(&Mass, &mut Heat)>, tree: Hierarchy| {
        tree.propagate(&mut nodes, |own, above| Heat(own.0 + above.map_or(0, |above| above.0)));
    };
    world.run(system).unwrap();
    assert_eq!(world.get(chain[0]), Some(&Heat(100_000)));
}
