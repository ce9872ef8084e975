//! Packets and acknowledgements that are damaged, also under checksums that fit.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use vixen_scene::{Replica, Replicator};

use crate::counter::peak_of;
use crate::link::{Link, reseal};
use crate::types::*;

const LIMIT: usize = 1 << 20;
const TICKS: usize = 6;
const BUDGET: usize = 1_000;

#[derive(Clone, Debug)]
enum Damage {
    Set(u8),
    Add(u8),
    Insert(Vec<u8>),
    Remove(usize),
}

fn damages() -> impl Strategy<Value = Vec<(Index, Damage)>> {
    let huge_number = (1..10_usize).prop_map(|length| vec![0xFF; length]);
    let damage = prop_oneof![
        any::<u8>().prop_map(Damage::Set),
        prop_oneof![Just(1), Just(2), Just(255)].prop_map(Damage::Add),
        prop::collection::vec(any::<u8>(), 1..6).prop_map(Damage::Insert),
        huge_number.prop_map(Damage::Insert),
        (1..40_usize).prop_map(Damage::Remove),
    ];
    prop::collection::vec((any::<Index>(), damage), 1..3)
}

fn damaged(bytes: &[u8], damages: &[(Index, Damage)]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for (place, damage) in damages {
        let place = place.index(bytes.len().max(1));
        match damage {
            _ if bytes.is_empty() => {}
            Damage::Set(byte) => bytes[place] = *byte,
            Damage::Add(step) => bytes[place] = bytes[place].wrapping_add(*step),
            Damage::Insert(more) => _ = bytes.splice(place..place, more.iter().copied()),
            Damage::Remove(length) => _ = bytes.drain(place..bytes.len().min(place + length)),
        }
    }
    bytes
}

/// Plays a few ticks. `meddle` gets each tick's number and packets before the client does.
fn play(mut meddle: impl FnMut(&mut Link, usize, &[Vec<u8>])) -> Link {
    let mut link = Link::between(Replicator::new(), Replica::within(LIMIT));
    link.tick(BUDGET);
    let all = populate(&mut link.world);
    for tick in 0..TICKS {
        link.world.query_mut::<&mut Body>().for_each(|body| body.at[0] += 1.0);
        link.world.get_mut::<Mind>(all[0]).unwrap().orders.push(Order::Follow(all[tick % 4]));
        let scout = link.world.get_mut::<Scout>(all[1]).unwrap();
        scout.is_crouching = tick % 2 == 0;
        scout.gait = if tick % 3 == 0 { Gait::Running } else { Gait::Walking };
        link.world.send(Shout { by: all[0], words: "Hey".into() });
        if tick == 4 {
            link.world.despawn(all[3]).unwrap();
        }
        let packets = link.send(BUDGET);
        meddle(&mut link, tick, &packets);
        // After a forgery that was taken, the true packets may be refused.
        packets.iter().for_each(|packet| _ = link.replica.receive(&mut link.copy, packet));
        _ = link.server.receive(link.client, &link.replica.ack());
    }
    link
}

/// It also covers what each side would send next.
fn outcome(mut link: Link) -> (u64, Vec<Shout>, Vec<u8>, Vec<Vec<u8>>) {
    link.replica.reset(&mut link.copy);
    (link.copy.checksum(), link.shouts(), link.replica.ack(), link.send(BUDGET))
}

fn config() -> Config {
    let cases = std::env::var("VIXEN_MUTATIONS").map_or(500, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[test]
fn a_damaged_packet_stays_within_the_limit_and_changes_nothing_if_it_is_refused() {
    let undisturbed = outcome(play(|_, _, _| {}));
    proptest!(config(), |(when in 0..TICKS, which: Index, damages in damages())| {
        let mut is_refused = false;
        let link = play(|link, tick, packets| {
            if tick != when {
                return;
            }
            let packet = which.get(packets);
            let mut forged = damaged(packet, &damages);
            assert!(forged == *packet || link.replica.receive(&mut link.copy, &forged).is_err());
            reseal(&mut forged);
            let peak = peak_of(|| is_refused = link.replica.receive(&mut link.copy, &forged).is_err());
            assert!(peak < LIMIT, "{peak}");
        });
        let outcome = outcome(link);
        prop_assert!(!is_refused || outcome == undisturbed);
    });
}

#[test]
fn a_damaged_acknowledgement_takes_little_memory_and_changes_nothing_if_it_is_refused() {
    let undisturbed = outcome(play(|_, _, _| {}));
    proptest!(config(), |(when in 0..TICKS, damages in damages())| {
        let mut is_refused = false;
        let link = play(|link, tick, _| {
            if tick != when {
                return;
            }
            let mut forged = damaged(&link.replica.ack(), &damages);
            reseal(&mut forged);
            let peak = peak_of(|| is_refused = link.server.receive(link.client, &forged).is_err());
            assert!(peak < 1 << 16, "{peak}");
        });
        let outcome = outcome(link);
        prop_assert!(!is_refused || outcome == undisturbed);
    });
}
