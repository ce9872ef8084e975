//! Several values of one type on an entity.

use std::collections::BTreeMap;

use bytemuck::Zeroable;
use vixen_ecs::ErrorKind;
use vixen_ecs::prelude::*;

use crate::support::assert_refused;
use crate::support::components::*;

#[derive(Clone, Copy, Debug, PartialEq, IsotopeKey)]
enum Hand {
    Right = 9,
    Left = 2,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(isotope = Hand)]
struct Held(Text);

impl DefaultComponent for Held {
    fn default_value() -> Self {
        Self("stick".into())
    }
}

#[derive(Clone, Zeroable, Component)]
#[vixen(isotope = i64)]
struct Floor;

#[test]
fn each_key_follows_the_rule_by_itself() {
    let mut world = World::new();
    let entity = world.spawn(());
    let mut held = world.isotopes_mut::<Held>();
    held.add_default(entity, Hand::Right).unwrap();
    assert_eq!(held.get(entity, Hand::Left), None);
    assert_eq!(held.get_or_add(entity, Hand::Left).unwrap().0, "");
    assert_eq!(held.get_or_add(entity, Hand::Right).unwrap().0, "stick");
    assert_refused(held.add(entity, Hand::Right), ErrorKind::AlreadyPresent, &["Held", "Right"]);

    held.get_mut(entity, Hand::Left).unwrap().0.push_str("lamp");
    assert_eq!(held.remove(entity, Hand::Left), Ok(Held("lamp".into())));
    assert_refused(held.remove(entity, Hand::Left), ErrorKind::MissingComponent, &["Held", "Left"]);
    assert!(held.of(entity).eq([(Hand::Right, &Held::default_value())]));
}

#[test]
fn integers_go_by_value_and_variants_as_they_are_declared() {
    let mut world = World::new();
    let entity = world.spawn(());
    for key in [3, i64::MAX, -1, i64::MIN, 0] {
        world.isotopes_mut::<Floor>().add(entity, key).unwrap();
    }
    for key in [Hand::Left, Hand::Right] {
        world.isotopes_mut::<Held>().add(entity, key).unwrap();
    }
    let floors = world.isotopes::<Floor>().of(entity).map(|(key, _)| key);
    assert!(floors.eq([i64::MIN, -1, 0, 3, i64::MAX]));
    assert!(world.isotopes::<Held>().of(entity).map(|(key, _)| key).eq([Hand::Right, Hand::Left]));
}

#[test]
fn isotopes_sparse_components_and_parents_move_no_rows() {
    let mut world = World::new();
    let entities = world.spawn_zeroed::<Mass>(3);
    world.isotopes_mut::<Ammo>().add(entities[0], 1).unwrap();
    world.add::<Stun>(entities[0]).unwrap();
    world.set_parent(entities[1], entities[2]).unwrap();
    assert_eq!(Vec::from_iter(world.query::<Entity>().chunks()), [&entities]);
}

#[test]
fn a_reused_slot_holds_nothing_of_its_last_owner() {
    let mut world = World::new();
    let scene = world.spawn(SceneRoot);
    let old = world.spawn_kind::<Tank>(Stun(4)).entity();
    world.isotopes_mut().insert(old, u32::MAX, Ammo(30)).unwrap();
    world.set_parent(old, scene).unwrap();
    world.set_component_enabled::<Stun>(old, false).unwrap();
    world.set_enabled(old, false).unwrap();
    world.despawn(old).unwrap();

    let new = world.spawn(());
    assert_eq!(new.to_bits() as u32, old.to_bits() as u32, "the slot should be reused");
    assert_eq!((world.component_names(new), world.kind_name(new)), (vec![], None));
    assert_eq!((world.parent(new), world.scene_of(new)), (None, None));
    world.add::<Stun>(new).unwrap();
    assert!(world.is_active::<Stun>(new));
    assert_eq!(world.isotopes_mut().get_or_add(new, u32::MAX), Ok(&mut Ammo(0)));
    assert_eq!((world.get::<Stun>(old), world.isotopes::<Ammo>().of(old).count()), (None, 0));
}

#[test]
fn thousands_of_keys_on_one_entity_stay_in_order() {
    let mut world = World::new();
    let (entity, mut model) = (world.spawn(()), BTreeMap::new());
    let held = |world: &World, entity| -> Vec<_> {
        world.isotopes::<Ammo>().of(entity).map(|(key, ammo)| (key, *ammo)).collect()
    };
    let scattered = |step: u32| (0..3001).map(move |count| (count * step % 3001, Ammo(count)));
    for (key, ammo) in scattered(1237) {
        world.isotopes_mut().insert(entity, key, ammo).unwrap();
        model.insert(key, ammo);
    }
    let (all, twin) = (Vec::from_iter(model.clone()), world.clone_entity(entity).unwrap());
    let snapshot = world.snapshot();
    for (key, Ammo(count)) in scattered(77) {
        assert_eq!(world.isotopes_mut().remove(entity, key).ok(), model.remove(&key));
        if count % 250 == 0 {
            assert_eq!(held(&world, entity), Vec::from_iter(model.clone()));
        }
    }
    assert_eq!(held(&world, twin), all);
    world.restore(&snapshot);
    assert_eq!(held(&world, entity), all);
}
