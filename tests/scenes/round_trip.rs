//! Random worlds come back from text and from binary.

use std::time::Duration;

use glam::Vec3;
use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use vixen_ecs::prelude::*;
use vixen_scene::Scene;

use crate::components::*;

const ENTITIES: u64 = 8;

/// In a new world, a root takes the first slot, and the entities those after it.
fn entity() -> impl Strategy<Value = Entity> + Clone {
    (0..=ENTITIES)
        .prop_map(|slot| if slot == 0 { Entity::NONE } else { Entity::from_bits(1 << 32 | slot) })
}

fn float() -> impl Strategy<Value = f32> + Clone {
    prop::num::f32::ANY
}

fn vector() -> impl Strategy<Value = Vec3> {
    [float(), float(), float()].prop_map(Vec3::from)
}

fn health() -> impl Strategy<Value = Health> {
    (float(), float()).prop_map(|(current, maximum)| Health { current, maximum })
}

fn step() -> impl Strategy<Value = Step> {
    let simple = prop_oneof![
        Just(Step::Idle),
        entity().prop_map(Step::Defeat),
        (vector(), float(), any::<u8>()).prop_map(|(at, speed, tries)| Step::Reach {
            at,
            speed: Speed(speed),
            tries
        }),
    ];
    simple.prop_recursive(3, 8, 3, |step| {
        (vec(step, 0..3), option::of(health()))
            .prop_map(|(steps, health)| Step::Either(steps.into(), health.into()))
    })
}

prop_compose! {
    fn quest()(title in vec(any::<char>(), 0..8), steps in vec(step(), 0..3), giver in entity(), reward: Option<u32>) -> Quest {
        Quest { title: String::from_iter(title).into(), steps: steps.into(), giver, reward: reward.into() }
    }
}

prop_compose! {
    fn numbers()(
        (byte, small, wide, signed, index, letter, flag, grid) in any::<(u8, i16, u128, i128, usize, char, bool, [[u8; 2]; 2])>(),
        double in prop::num::f64::ANY,
        pair in (any::<i8>(), float()),
    ) -> Numbers {
        Numbers { byte, small, wide, signed, index, double, letter, flag, pair, grid }
    }
}

fn bag() -> impl Strategy<Value = Bag> {
    let name = vec(any::<char>(), 0..4).prop_map(|name| Text::from(String::from_iter(name)));
    let metal = prop_oneof![Just(Metal::Iron), Just(Metal::Gold)];
    let tile = btree_map(any::<char>(), health(), 0..3).prop_map_into();
    (
        btree_map(name, any::<u32>(), 0..3).prop_map_into(),
        btree_map((metal, any::<i8>()), entity(), 0..3).prop_map_into(),
        btree_map(any::<[u8; 2]>(), tile, 0..3).prop_map_into(),
    )
        .prop_map(|(items, owed, tiles)| Bag { items, owed, tiles })
}

#[derive(Clone, Debug)]
enum Change {
    Bag(Bag),
    Fuse(Option<Duration>),
    Purse(u32, Entity),
    Quest(Quest),
    Numbers(Numbers),
    Health(Health),
    Position(Vec3),
    Burn(Entity),
    Freeze,
    Ammo(Slot, u32),
    Grudge(i64, Entity),
    Escort(Entity),
    Like(Entity, Likes),
    Wield(Entity, u8),
    Orbit(Entity),
    Disable,
    DisableHealth,
    DisableBurning,
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        bag().prop_map(Change::Bag),
        any::<Option<Duration>>().prop_map(Change::Fuse),
        (any::<u32>(), entity()).prop_map(|(gold, owner)| Change::Purse(gold, owner)),
        quest().prop_map(Change::Quest),
        numbers().prop_map(Change::Numbers),
        health().prop_map(Change::Health),
        vector().prop_map(Change::Position),
        entity().prop_map(Change::Burn),
        (prop_oneof![Just(Slot::Primary), Just(Slot::Sidearm)], any::<u32>())
            .prop_map(|(slot, rounds)| Change::Ammo(slot, rounds)),
        (any::<i64>(), entity()).prop_map(|(key, target)| Change::Grudge(key, target)),
        entity().prop_map(Change::Escort),
        (entity(), float(), entity())
            .prop_map(|(target, amount, witness)| Change::Like(target, Likes { amount, witness })),
        (entity(), any::<u8>()).prop_map(|(target, grip)| Change::Wield(target, grip)),
        entity().prop_map(Change::Orbit),
        prop::sample::select(vec![
            Change::Freeze,
            Change::Disable,
            Change::DisableHealth,
            Change::DisableBurning
        ]),
    ]
}

/// Some changes are refused, such as a cycle. That leaves another world, which is as good.
fn build(described: Vec<(bool, Entity, Vec<Change>)>) -> (World, Entity) {
    let mut world = World::new();
    let root = world.spawn(SceneRoot);
    let spawn = |world: &mut World, is_tank| {
        if is_tank { world.spawn_kind::<Tank>(()).entity() } else { world.spawn(()) }
    };
    let entities: Vec<_> =
        described.iter().map(|&(is_tank, ..)| spawn(&mut world, is_tank)).collect();
    for (entity, (_, parent, changes)) in entities.into_iter().zip(described) {
        if parent.is_none() || world.set_parent(entity, parent).is_err() {
            world.set_parent(entity, root).unwrap();
        }
        for change in changes {
            _ = match change {
                Change::Bag(bag) => world.insert(entity, bag),
                Change::Fuse(left) => {
                    world.insert(entity, Fuse(left.map(Into::into).unwrap_or_default()))
                }
                Change::Purse(gold, owner) => {
                    world.insert_resource(Purse { gold, owner });
                    Ok(())
                }
                Change::Quest(quest) => world.insert(entity, quest),
                Change::Numbers(numbers) => world.insert(entity, numbers),
                Change::Health(health) => world.insert(entity, health),
                Change::Position(position) => world.insert(entity, Position(position)),
                Change::Burn(by) => {
                    world.insert(entity, Burning { by: [Opt::Some(by), Opt::None] })
                }
                Change::Freeze => world.add::<Frozen>(entity),
                Change::Ammo(slot, rounds) => {
                    world.isotopes_mut().insert(entity, slot, Ammo { rounds })
                }
                Change::Grudge(key, target) => {
                    world.isotopes_mut().insert(entity, key, Grudge(target))
                }
                Change::Escort(tank) => {
                    world.handle(tank).and_then(|tank| world.insert(entity, Escort(tank)))
                }
                Change::Like(target, likes) => world.relations_mut().insert(entity, target, likes),
                Change::Wield(target, grip) => {
                    world.relations_mut().insert(entity, target, Wields { grip })
                }
                Change::Orbit(target) => world.relations_mut::<Orbits>().add(entity, target),
                Change::Disable => world.set_enabled(entity, false),
                Change::DisableHealth => world.set_component_enabled::<Health>(entity, false),
                Change::DisableBurning => world.set_component_enabled::<Burning>(entity, false),
            };
        }
    }
    (world, root)
}

/// Queries that are led by tables, by a sparse set and by the keys of an isotope.
fn orders(world: &World) -> [Vec<Entity>; 4] {
    let ammo = |slot| world.isotopes::<Ammo>().with_key(slot).map(|(entity, _)| entity).collect();
    [
        world.query::<Entity>().filtered::<IncludeDisabled>().iter().collect(),
        world.query::<(Entity, &Burning)>().iter().map(|(entity, _)| entity).collect(),
        ammo(Slot::Primary),
        ammo(Slot::Sidearm),
    ]
}

fn edges(world: &World) -> Vec<[Vec<Entity>; 6]> {
    let lists = [
        targets::<Likes>,
        sources::<Likes>,
        targets::<Wields>,
        sources::<Wields>,
        targets::<Orbits>,
        sources::<Orbits>,
    ];
    let entities = (1..=ENTITIES).map(|slot| Entity::from_bits(1 << 32 | slot));
    entities.map(|entity| lists.map(|list| list(world, entity))).collect()
}

proptest! {
    #![proptest_config(seeded(crate::mutation::cases() / 10))]

    #[test]
    fn a_world_comes_back_bit_for_bit(described in vec((any::<bool>(), entity(), vec(change(), 0..7)), ENTITIES as usize)) {
        let (mut world, root) = build(described);
        _ = world.remove_resource::<Purse>();
        let scene = Scene::capture(&world, root).unwrap();
        let (text, bytes) = (scene.to_ron(), scene.to_bytes());
        for read in [Scene::from_ron(&text).unwrap(), Scene::from_bytes(&bytes).unwrap(), scene] {
            let mut loaded = World::new();
            read.spawn(&mut loaded);
            prop_assert_eq!(world.checksum(), loaded.checksum());
            prop_assert_eq!(edges(&loaded), edges(&world));
            prop_assert_eq!(&Scene::capture_world(&loaded).unwrap().to_ron(), &text);
        }
    }

    #[test]
    fn a_game_comes_back_with_its_resources_and_its_order(
        described in vec((any::<bool>(), entity(), vec(change(), 0..7)), ENTITIES as usize),
        late_edges in vec((entity(), entity()), 0..12),
    ) {
        let (mut world, _) = build(described);
        // These put the sources in another order than the file's.
        for (source, target) in late_edges {
            _ = world.relations_mut::<Likes>().add(source, target);
            _ = world.relations_mut::<Wields>().add(target, source);
        }
        let save = Scene::capture_game(&world).unwrap();
        for read in [Scene::from_ron(&save.to_ron()).unwrap(), Scene::from_bytes(&save.to_bytes()).unwrap(), save] {
            let mut loaded = World::new();
            read.spawn(&mut loaded);
            prop_assert_eq!(world.first_difference(&loaded), None);
            prop_assert_eq!(orders(&loaded), orders(&world));
            prop_assert_eq!(edges(&loaded), edges(&world));
        }
    }
}
