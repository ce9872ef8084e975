//! What is refused, and how much memory each side takes.

use vixen_ecs::prelude::*;
use vixen_scene::{Replica, Replicator};

use crate::counter::held_after;
use crate::link::{Link, reseal};
use crate::types::*;

fn refusal(link: &mut Link, packet: &[u8]) -> String {
    link.replica.receive(&mut link.copy, packet).unwrap_err().to_string()
}

#[test]
fn another_build_is_refused_by_the_name_of_a_type() {
    const FINGERPRINT: usize = 1;
    let mut link = Link::new();
    let greeting = link.send(1_200).remove(0);
    let name = greeting.windows(4).position(|bytes| bytes == b"Mind").unwrap();
    let cases = [
        (name, "the server replicates `Lind`, and this program does not"),
        (name + 4, "`Mind` has other fields or attributes"),
    ];
    for (place, cause) in cases {
        let mut foreign = greeting.clone();
        foreign[FINGERPRINT] ^= 1;
        foreign[place] ^= 1;
        reseal(&mut foreign);
        let message = refusal(&mut link, &foreign);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn bytes_that_go_to_the_wrong_place_are_refused() {
    let mut link = Link::new();
    let packet = link.tick(1_200).remove(0);
    let other = link.server.add_client();
    let others = link.server.packets(other, 1_200).next().unwrap();
    let ack = link.replica.ack();
    assert!(refusal(&mut link, &others).contains("for another client"));
    assert!(refusal(&mut link, &ack).contains("it is an acknowledgement"));
    let mut refusal =
        |client, bytes: &[u8]| link.server.receive(client, bytes).unwrap_err().to_string();
    assert!(refusal(link.client, &packet).contains("it is a packet"));
    assert!(refusal(other, &ack).contains("another client's"));
    link.server.remove_client(other);
    assert!(link.server.receive(other, &ack).unwrap_err().to_string().contains("removed"));
}

#[test]
fn a_client_that_stops_answering_costs_no_more_as_time_passes() {
    let held_after_ticks = |ticks: u32| {
        held_after(|| {
            let mut link = Link::new();
            link.world.spawn_batch((0..20).map(|_| body(0.0)));
            for tick in 0..ticks {
                link.world.query_mut::<&mut Body>().for_each(|body| body.mass = tick as f32);
                link.send(8_000);
            }
            link
        })
    };
    let [_, short, long] = [1, 2_500, 7_500].map(held_after_ticks);
    assert!(long < short + short / 10, "{short} and {long}");
}

#[test]
fn a_client_that_leaves_too_many_events_unacknowledged_fails_and_is_told_so() {
    let mut link = Link::new();
    link.tick(1_000);
    let words = "x".repeat(1 << 20);
    for _ in 0..20 {
        link.world.send(Shout { by: Entity::NONE, words: words.as_str().into() });
        link.send(1_000);
    }
    assert!(link.server.failure(link.client).unwrap().contains("16 MiB"));
    let farewell = link.send(1_000).remove(0);
    assert!(refusal(&mut link, &farewell).contains("join again"));
    assert!(link.server.receive(link.client, &link.replica.ack()).is_err());
}

#[test]
fn a_replica_refuses_to_grow_past_its_limit() {
    const LIMIT: usize = 1 << 20;
    let mut link = Link::between(Replicator::new(), Replica::within(LIMIT));
    link.world.spawn_batch((0..20_000).map(|_| body(0.0)));
    let packets = link.send(usize::MAX);
    let mut outcome = Ok(());
    let held = held_after(|| {
        outcome =
            packets.iter().try_for_each(|packet| link.replica.receive(&mut link.copy, packet));
    });
    assert!(outcome.unwrap_err().to_string().contains("give `Replica::within` more"));
    assert!((LIMIT / 4..LIMIT).contains(&held), "{held}");
}
