//! What a value is on the client.

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

use crate::link::Link;
use crate::types::*;

#[test]
fn every_sort_of_value_comes_with_its_references_translated() {
    let mut link = Link::new();
    link.copy.spawn_zeroed::<Plan>(10);
    let all = populate(&mut link.world);
    link.settle(64);
    let copies = Vec::from_iter(all.iter().map(|&entity| link.local(entity)));
    let mind = link.seen::<Mind>(all[0]).unwrap();
    assert_eq!(mind.orders[1], Order::Follow(copies[1]));
    assert_eq!(mind.orders[2], link.world.get::<Mind>(all[0]).unwrap().orders[2]);
    assert_eq!(mind.grudges.get(&i128::MIN), Some(&copies[2]));
    assert_eq!((mind.initial, mind.is_awake), (Some('é').into(), true));
    assert_eq!(mind.memory, vixen_ecs::Foreign::from(vec![("met".to_owned(), copies[3])]));
    assert_eq!(link.seen::<Tiles>(all[1]), link.world.get(all[1]));
    assert_eq!(link.copy.isotopes::<Ammo>().get(copies[1], 3), Some(&Ammo(9)));
    assert_eq!(link.copy.relations::<Rides>().get(copies[2], copies[3]), Some(&Rides(0.5)));
    assert_eq!(link.copy.parent(copies[2]), Some(copies[1]));
    assert!(!link.copy.is_enabled(copies[3]));
    assert_eq!(link.copy.resource::<Lead>().unwrap().0, copies[0]);
}

#[test]
fn precision_rounds_what_it_can_and_keeps_the_rest() {
    let cases = [
        (1.004, 1.0),
        (-1.006, -1.01),
        (0.004, 0.0),
        (3e30, 3e30),
        (f32::MIN, f32::MIN),
        (f32::INFINITY, f32::INFINITY),
        (f32::NAN, f32::NAN),
    ];
    let mut link = Link::new();
    let entity = link.world.spawn(Body::zeroed());
    for (exact, rounded) in cases {
        link.world.insert(entity, Body { at: [exact, -exact], mass: exact, seed: 0 }).unwrap();
        link.tick(1_000);
        let seen = link.seen::<Body>(entity).unwrap();
        assert_eq!(seen.at[0].to_bits(), rounded.to_bits(), "{exact}");
        assert!(seen.at[1] == -rounded || rounded.is_nan() && seen.at[1].is_nan());
        assert_eq!(seen.mass.to_bits(), exact.to_bits());
    }
}

#[test]
fn only_a_field_that_has_changed_by_its_precision_is_sent_and_counts_as_changed() {
    let mut link = Link::new();
    let all = link.world.spawn_batch((0..1_000).map(|mass| body(mass as f32)));
    link.settle(8_000);
    let count = |changed: Query<Entity, Changed<Body>>, mut count: ResMut<usize>| {
        *count = changed.iter().count()
    };
    let mut schedule = Schedule::new().add_system(count);
    link.copy.insert_resource(0_usize);
    schedule.run(&mut link.copy).unwrap();

    link.world.query_mut::<&mut Body>().for_each(|body| body.at[0] += 0.001);
    assert!(link.tick(8_000).is_empty());
    link.world.get_mut::<Body>(all[500]).unwrap().at[1] = 0.5;
    assert!(link.tick(8_000).concat().len() < 24);
    schedule.run(&mut link.copy).unwrap();
    assert_eq!(*link.copy.resource::<usize>().unwrap(), 1);
}

#[test]
fn a_private_field_keeps_what_the_client_writes() {
    let mut link = Link::new();
    let entity = link.world.spawn(Body { seed: 7, ..body(1.0) });
    link.tick(1_000);
    let copy = link.local(entity);
    link.copy.get_mut::<Body>(copy).unwrap().seed = 3;
    link.world.get_mut::<Body>(entity).unwrap().mass = 2.0;
    link.tick(1_000);
    link.replica.reset(&mut link.copy);
    assert_eq!(link.seen(entity), Some(&Body { seed: 3, ..body(2.0) }));
}

#[test]
fn each_field_of_a_padded_component_is_sent_alone_and_leaves_the_clients_own() {
    let edits: [fn(&mut Stance); 6] = [
        |stance| stance.is_alert = true,
        |stance| stance.lean[0].0 = -3,
        |stance| stance.lean[1].1 = 0.25,
        |stance| stance.gait = Gait::Running,
        |stance| stance.steps -= 300,
        |stance| stance.glyph = '猫',
    ];
    let mut link = Link::new();
    let entity =
        link.world.spawn(Stance { plan: (1, Gait::Walking), frame: 1, ..Stance::zeroed() });
    link.tick(1_000);
    let copy = link.local(entity);
    let mut expected = Stance { plan: (7, Gait::Running), frame: 9, ..Stance::zeroed() };
    link.copy.insert(copy, expected.clone()).unwrap();
    for edit in edits {
        edit(link.world.get_mut(entity).unwrap());
        edit(&mut expected);
        assert!(link.tick(1_000).concat().len() < 32);
        assert_eq!(link.seen(entity), Some(&expected));
    }
    link.world.get_mut::<Stance>(entity).unwrap().plan.0 = 2;
    assert!(link.tick(1_000).is_empty());
}

#[test]
fn a_client_that_restores_a_snapshot_is_in_step_after_the_next_packet() {
    let mut link = Link::new();
    let [kept, gone] = [1.0, 2.0].map(|mass| link.world.spawn(body(mass)));
    link.tick(1_000);
    let snapshot = link.copy.snapshot();
    link.world.despawn(gone).unwrap();
    let new = link.world.spawn(body(3.0));
    link.tick(1_000);
    link.copy.restore(&snapshot);
    link.world.get_mut::<Body>(kept).unwrap().mass = 4.0;
    link.tick(1_000);
    assert_eq!([link.seen(kept), link.seen(new)], [Some(&body(4.0)), Some(&body(3.0))]);
    assert_eq!(link.copy.query::<&Body>().count(), 2);
}

#[test]
fn a_copy_is_inactive_under_a_disabled_ancestor_that_the_client_lacks() {
    let mut link = Link::new();
    let level = link.world.spawn(Plan(0));
    let [parent, child] = [1.0, 2.0].map(|mass| link.world.spawn(body(mass)));
    link.world.set_parent(parent, level).unwrap();
    link.world.set_parent(child, parent).unwrap();
    let active_after = |link: &mut Link, is_enabled| {
        link.world.set_enabled(level, is_enabled).unwrap();
        link.tick(1_000);
        link.copy.query::<&Body>().count()
    };
    assert_eq!(
        [true, false, true, false].map(|is_on| active_after(&mut link, is_on)),
        [2, 0, 2, 0]
    );
    link.server.hide(link.client, parent);
    assert_eq!([false, true].map(|is_on| active_after(&mut link, is_on)), [0, 1]);
}

#[test]
fn a_change_to_a_number_of_any_type_comes_whole() {
    #[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
    #[vixen(replicated)]
    #[repr(C)]
    struct Gauges(u64, i64, f64, usize, isize, u32, i32, f32, u16, i16, [u8; 4], [i8; 4]);

    let mut link = Link::new();
    let entity = link.world.spawn(Gauges::zeroed());
    link.settle(1_000);
    let new =
        Gauges(!0, i64::MIN, -0.1, !1, -2, !2, -3, 0.7, !3, -4, [255, 0, 1, 2], [-128, 0, 1, -1]);
    link.world.insert(entity, new).unwrap();
    link.settle(1_000);
    assert_eq!(link.seen(entity), Some(&new));
}

#[test]
fn numbers_flags_and_variants_change_beside_a_reference_and_are_written_once() {
    struct Writes(usize);
    let mut link = Link::new();
    let [first, second] = [1.0, 2.0].map(|mass| link.world.spawn(body(mass)));
    let entity = link.world.spawn(Scout { quarry: first, name: "Ida".into(), ..Scout::zeroed() });
    link.settle(1_000);
    link.copy.get_mut::<Scout>(link.local(entity)).unwrap().fear = 7;
    link.copy.insert_resource(Writes(0));
    link.copy.on_set::<Scout>(|world, _| world.resource_mut::<Writes>().unwrap().0 += 1);

    let steps =
        [(first, true), (second, true), (second, false), (second, true), (Entity::NONE, true)];
    for (tick, (quarry, is_shown)) in (1..).zip(steps) {
        let scout = link.world.get_mut::<Scout>(entity).unwrap();
        scout.speed = tick as f32;
        scout.gait = if tick % 2 == 1 { Gait::Running } else { Gait::Walking };
        scout.is_crouching = !scout.is_crouching;
        scout.quarry = quarry;
        let sent = scout.clone();
        if is_shown {
            link.server.show(link.client, second);
        } else {
            link.server.hide(link.client, second);
        }
        link.tick(1_000);
        let expected = Scout { fear: 7, quarry: link.local(quarry), ..sent };
        assert_eq!(link.seen::<Scout>(entity), Some(&expected));
        assert_eq!(link.copy.resource::<Writes>().unwrap().0, tick);
    }
}

#[test]
fn a_reference_that_has_stayed_through_other_changes_is_cut_when_its_target_dies() {
    let mut link = Link::new();
    let quarry = link.world.spawn(body(1.0));
    let entity = link.world.spawn(Scout { quarry, ..Scout::zeroed() });
    link.settle(1_000);
    link.world.get_mut::<Scout>(entity).unwrap().speed = 1.0;
    link.tick(1_000);
    link.world.despawn(quarry).unwrap();
    link.tick(1_000);
    assert_eq!(link.seen::<Scout>(entity), Some(&Scout { speed: 1.0, ..Scout::zeroed() }));
}
