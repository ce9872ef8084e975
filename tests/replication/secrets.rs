//! What must reach no packet. Two servers that differ only in a secret must send the same bytes.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{Replica, Replicator};

use crate::link::Link;
use crate::types::*;

/// `secret` gets the tick, an entity that is shown, and one that is hidden.
fn packets_with(secret: impl Fn(&mut World, u64, Entity, Entity)) -> Vec<Vec<u8>> {
    let mut link = Link::new();
    let shown = populate(&mut link.world)[0];
    let hidden = link.world.spawn(body(1.0));
    link.server.hide(link.client, hidden);
    let mut packets = Vec::new();
    for tick in 1..5 {
        link.world.get_mut::<Body>(shown).unwrap().mass = tick as f32;
        let orders = [
            Order::Wait,
            Order::Follow(Entity::NONE),
            Order::Say { words: "Go".into(), aside: Text::zeroed() },
        ];
        link.world.get_mut::<Mind>(shown).unwrap().orders = orders.into_iter().collect();
        secret(&mut link.world, tick, shown, hidden);
        packets.extend(link.tick(8_000));
    }
    packets
}

fn expect_no_trace(secret: impl Fn(&mut World, u64, Entity, Entity)) {
    assert_eq!(packets_with(secret), packets_with(|_, _, _, _| {}));
}

#[test]
fn a_private_field_leaves_no_trace() {
    expect_no_trace(|world, tick, shown, _| {
        world.get_mut::<Body>(shown).unwrap().seed = tick << 50;
        let aside = "a trap".repeat(tick as usize).as_str().into();
        world.get_mut::<Mind>(shown).unwrap().orders[2] = Order::Say { words: "Go".into(), aside };
    });
}

#[test]
fn another_type_leaves_no_trace() {
    expect_no_trace(|world, tick, shown, _| {
        world.insert(shown, Plan(tick)).unwrap();
        world.spawn(Plan(tick));
    });
}

#[test]
fn a_hidden_entitys_values_leave_no_trace() {
    expect_no_trace(|world, tick, shown, hidden| {
        world.insert(hidden, (body(tick as f32), Tiles((0..tick).collect()))).unwrap();
        world.set_parent(hidden, shown).unwrap();
    });
}

#[test]
fn what_refers_to_a_hidden_entity_leaves_no_trace() {
    expect_no_trace(|world, tick, shown, hidden| {
        world.get_mut::<Mind>(shown).unwrap().orders[1] = Order::Follow(hidden);
        world.relations_mut::<Rides>().insert(shown, hidden, Rides(tick as f32)).unwrap();
        world.set_parent(shown, hidden).unwrap();
    });
}

#[test]
fn a_server_that_hides_all_sends_only_what_is_shown() {
    let mut link = Link::between(Replicator::hiding_all(), Replica::new());
    let all = populate(&mut link.world);
    link.server.show(link.client, all[2]);
    link.settle(8_000);
    assert_eq!(link.copy.query::<&Body>().filtered::<IncludeDisabled>().count(), 1);
    assert_eq!(link.copy.resource::<Lead>().unwrap().0, Entity::NONE);

    link.server.show(link.client, all[3]);
    link.settle(8_000);
    assert!(link.copy.relations::<Rides>().get(link.local(all[2]), link.local(all[3])).is_some());

    // The rider would go with its mount, if that were despawned.
    link.server.hide(link.client, all[3]);
    link.settle(8_000);
    assert_eq!([link.seen(all[2]), link.seen(all[3])], [Some(&body(2.0)), None]);
}

#[test]
fn an_entity_is_not_shown_because_a_restore_has_given_it_anothers_handle() {
    for ticks_between in 0..2 {
        let mut link = Link::between(Replicator::hiding_all(), Replica::new());
        let old = link.world.spawn(body(1.0));
        let snapshot = link.world.snapshot();
        let undone = link.world.spawn(body(2.0));
        [old, undone].into_iter().for_each(|entity| link.server.show(link.client, entity));
        link.tick(1_000);
        link.world.restore(&snapshot);
        (0..ticks_between).for_each(|_| _ = link.tick(1_000));
        assert_eq!(link.world.spawn(body(3.0)), undone);
        link.tick(1_000);
        assert_eq!([link.seen(old), link.seen(undone)], [Some(&body(1.0)), None]);
    }
}

#[test]
fn a_restore_ends_hiding_only_for_an_entity_that_is_gone() {
    let mut link = Link::new();
    let snapshot = link.world.snapshot();
    let spies = [1.0, 2.0].map(|mass| link.world.spawn(body(mass)));
    spies.into_iter().for_each(|spy| link.server.hide(link.client, spy));
    link.tick(1_000);
    link.world.restore(&snapshot);
    let replayed = link.world.spawn(body(1.0));
    link.tick(1_000);
    let later = link.world.spawn(body(3.0));
    link.tick(1_000);
    assert_eq!([replayed, later], spies);
    assert_eq!([link.seen(replayed), link.seen(later)], [None, Some(&body(3.0))]);
}
