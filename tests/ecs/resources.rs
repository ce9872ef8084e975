//! Derived resources are part of the world's state.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Debug, PartialEq, Zeroable, Resource)]
struct Bank {
    gold: u32,
    rates: [f32; 2],
    #[vixen(skip)]
    visits: u32,
}

fn world_with(bank: Bank) -> World {
    let mut world = World::new();
    world.insert_resource(bank);
    world
}

#[test]
fn one_that_differs_changes_the_checksum_and_is_named() {
    let (world, other) =
        (world_with(Bank::zeroed()), world_with(Bank { rates: [0.0, 1.0], ..Bank::zeroed() }));
    assert_ne!(world.checksum(), other.checksum());
    let difference = world.first_difference(&other).unwrap();
    assert_eq!((difference.component(), difference.field()), (Some("Bank"), Some("rates[1]")));
    assert!(difference.entity().is_none() && difference.to_string().contains("Bank.rates[1]"));

    assert_ne!(world.checksum(), World::new().checksum());
    assert_eq!(World::new().first_difference(&world).unwrap().component(), Some("Bank"));
}

#[test]
fn a_skipped_field_and_a_plain_resource_do_not_count() {
    let (world, mut other) =
        (world_with(Bank::zeroed()), world_with(Bank { visits: 1, ..Bank::zeroed() }));
    other.insert_resource(7_u8);
    assert_eq!((world.checksum(), world.first_difference(&other)), (other.checksum(), None));
}

#[test]
fn a_restore_brings_it_back_or_takes_it_away() {
    let mut world = World::new();
    let without = world.snapshot();
    world.insert_resource(Bank { gold: 1, ..Bank::zeroed() });
    let with = world.snapshot();

    world.restore(&without);
    assert!(world.resource::<Bank>().is_err());
    world.restore(&with);
    world.resource_mut::<Bank>().unwrap().gold = 2;
    world.restore(&with);
    assert_eq!(world.resource::<Bank>().unwrap().gold, 1);
}
