//! What comes when.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

use crate::link::Link;
use crate::types::*;

#[test]
fn a_value_larger_than_a_packet_comes_whole_although_every_third_packet_is_lost() {
    let mut link = Link::new();
    let tiles =
        Tiles((0..20_000_u64).map(|tile| tile.wrapping_mul(0x9E37_79B9_7F4A_7C15)).collect());
    let map = link.world.spawn(tiles.clone());
    let mut count = 0;
    for _ in 0..100 {
        let mut packets = link.send(8_000);
        packets.retain(|_| {
            count += 1;
            count % 3 != 0
        });
        link.deliver(&packets);
        assert!(link.seen::<Tiles>(map).is_none_or(|seen| *seen == tiles));
    }
    assert!(link.seen::<Tiles>(map).is_some());

    link.world.get_mut::<Tiles>(map).unwrap().0[12_345] = 1;
    assert!(link.tick(8_000).concat().len() < 40);
    assert_eq!(link.seen::<Tiles>(map), link.world.get(map));
}

#[test]
fn nothing_starves_while_all_change_in_every_tick() {
    let mut link = Link::new();
    let all = link.world.spawn_batch((0..200).map(|_| body(0.0)));
    for tick in 0..200 {
        link.world.query_mut::<&mut Body>().for_each(|body| body.mass = tick as f32);
        link.world.send(Shout { by: Entity::NONE, words: "Hey".into() });
        link.tick(200);
    }
    assert!(all.iter().all(|&entity| link.seen::<Body>(entity).unwrap().mass > 120.0));
    assert!(link.shouts().len() > 190);
}

#[test]
fn an_event_waits_for_its_entity_and_comes_once() {
    let mut link = Link::new();
    link.tick(100);
    let last = *link.world.spawn_batch((0..100).map(|mass| body(mass as f32))).last().unwrap();
    link.world.send(Shout { by: last, words: "Here".into() });
    link.world.send(Shout { by: Entity::NONE, words: "There".into() });
    let mut heard = Vec::new();
    for _ in 0..100 {
        let packets = link.tick(100);
        link.deliver(&packets);
        heard.extend(link.shouts());
        assert!(heard.is_empty() || link.replica.local(last).is_some());
    }
    assert_eq!(
        heard,
        [
            Shout { by: link.local(last), words: "Here".into() },
            Shout { by: Entity::NONE, words: "There".into() }
        ]
    );
}

#[test]
fn an_event_comes_although_its_entity_has_died_unseen() {
    let mut link = Link::new();
    link.tick(1_000);
    let mayfly = link.world.spawn(body(1.0));
    link.world.send(Shout { by: mayfly, words: "Bye".into() });
    link.send(1_000);
    link.world.despawn(mayfly).unwrap();
    link.settle(1_000);
    assert_eq!(link.shouts(), [Shout { by: Entity::NONE, words: "Bye".into() }]);
}

#[test]
fn a_client_that_was_silent_for_long_catches_up() {
    let mut link = Link::new();
    let entity = link.world.spawn(body(0.0));
    link.tick(1_000);
    for tick in 0..300 {
        link.world.get_mut::<Body>(entity).unwrap().mass = tick as f32;
        link.send(1_000);
    }
    link.tick(1_000);
    assert_eq!(link.seen(entity), Some(&body(299.0)));
}

#[test]
fn an_event_of_a_death_names_the_copy_that_has_gone() {
    for is_late in [false, true] {
        let mut link = Link::new();
        let hero = link.world.spawn(body(1.0));
        link.tick(1_000);
        let copy = link.local(hero);
        link.world.send(Shout { by: hero, words: "Argh".into() });
        link.world.despawn(hero).unwrap();
        link.world.spawn(body(2.0));
        if is_late {
            link.send(1_000);
        }
        link.settle(1_000);
        assert_eq!(link.shouts(), [Shout { by: copy, words: "Argh".into() }]);
    }
}

#[test]
fn an_event_is_not_held_back_for_an_entity_that_a_restore_has_undone() {
    let mut link = Link::new();
    let secret = link.world.spawn(body(1.0));
    link.server.hide(link.client, secret);
    let scout = link.world.spawn(Scout { quarry: secret, ..Scout::zeroed() });
    link.settle(1_000);

    let snapshot = link.world.snapshot();
    link.world.despawn(scout).unwrap();
    let by = link.world.spawn(body(2.0));
    link.world.send(Shout { by, words: "Here!".into() });
    link.server.update(&mut link.world);
    link.world.restore(&snapshot);
    link.settle(1_000);
    assert_eq!(link.shouts().len(), 1);
}
