//! Random operations, with random hooks that run random operations.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{self, AssertUnwindSafe};

use proptest::collection;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use vixen_ecs::prelude::*;

use super::log::{Event, Part, Record, drain_from, listen, watch_into};
use crate::support::components::*;
use crate::support::operations::{Operation, meet, new_world, operation, operations};
use crate::support::seeded;

/// How many more hooks may act during this operation. It keeps them from running for ever.
struct Fuel(u32);

struct DeliberatePanic;

#[derive(Clone, Debug)]
struct Meddler {
    part: Part,
    event: Event,
    operations: Vec<Operation>,
    panics: bool,
}

impl Meddler {
    fn install(self, world: &mut World) {
        listen(world, self.part, self.event, move |world, entity, part| {
            let Fuel(fuel @ 1..) = world.resource_mut().unwrap() else { return };
            *fuel -= 1;
            for operation in &self.operations {
                if let Part::Edge(_, target) = part {
                    meet(world, [target]);
                }
                meet(world, [entity]);
                _ = operation.apply(world);
            }
            if self.panics {
                // Unlike `panic!`, this prints nothing.
                panic::resume_unwind(Box::new(DeliberatePanic));
            }
        });
    }
}

#[derive(Clone, Debug)]
pub struct Scenario {
    /// Not all, so that calls which skip the hooks mix with those that do not.
    watched: Vec<Part>,
    meddlers: Vec<Meddler>,
    operations: Vec<Operation>,
}

pub fn scenario() -> impl Strategy<Value = Scenario> {
    let hook = select(Part::hookable()).prop_flat_map(|part| (Just(part), select(part.events())));
    let meddler = (hook, collection::vec(operation(), 1..4), prop::bool::weighted(0.1)).prop_map(
        |((part, event), operations, panics)| Meddler { part, event, operations, panics },
    );
    (subsequence(Part::hookable(), 3..=12), collection::vec(meddler, 0..32), operations(40))
        .prop_map(|(watched, meddlers, operations)| Scenario { watched, meddlers, operations })
}

impl Scenario {
    /// After each operation, shows `inspect` what was seen before and after the meddlers.
    pub fn run(&self, mut inspect: impl FnMut(&World, [Vec<Record>; 2])) {
        let mut world = new_world();
        watch_into::<0>(&mut world, &self.watched);
        self.meddlers.iter().for_each(|meddler| meddler.clone().install(&mut world));
        watch_into::<1>(&mut world, &self.watched);
        for operation in self.operations.iter().chain([&Operation::Clear]) {
            world.insert_resource(Fuel(6));
            match panic::catch_unwind(AssertUnwindSafe(|| operation.apply(&mut world))) {
                Err(payload) if !payload.is::<DeliberatePanic>() => panic::resume_unwind(payload),
                _ => {}
            }
            let logs = [drain_from::<0>(&mut world), drain_from::<1>(&mut world)];
            inspect(&world, logs);
        }
    }
}

#[derive(Default)]
struct Belief {
    is_in_scene: bool,
    /// Unknown at first, since attaching fires neither `Enable` nor `Disable`.
    is_active: Option<bool>,
}

/// What a game would know of the world from its hooks alone.
#[derive(Default)]
struct Index {
    parts: BTreeMap<(Entity, Part), Belief>,
    despawned: BTreeSet<Entity>,
}

impl Index {
    fn learn(&mut self, record: Record) {
        let key = (record.entity, record.part);
        assert!(record.number.is_some(), "unreadable in {record:?}");
        let is_in_turn = match (record.event, self.parts.get_mut(&key)) {
            (Event::Despawn, _) => self.despawned.insert(record.entity),
            (Event::Add, _) => self.parts.insert(key, Belief::default()).is_none(),
            (_, None) => false,
            (Event::Remove, Some(_)) => !self.parts.remove(&key).unwrap().is_in_scene,
            (Event::Enter, Some(belief)) => !std::mem::replace(&mut belief.is_in_scene, true),
            (Event::Exit, Some(belief)) => std::mem::take(&mut belief.is_in_scene),
            (Event::Enable, Some(belief)) => belief.is_active.replace(true) != Some(true),
            (Event::Disable, Some(belief)) => belief.is_active.replace(false) != Some(false),
            (Event::Set | Event::Dirty, Some(_)) => true,
        };
        assert!(is_in_turn, "out of turn: {record:?}");
    }

    fn compare(&mut self, world: &World, watched: &[Part]) {
        let mut held = BTreeSet::new();
        for entity in world.query::<Entity>().filtered::<IncludeDisabled>() {
            let parts = watched.iter().flat_map(|&part| match part {
                Part::Component(_) => vec![part],
                Part::Ammo(_) => AMMO_KEYS.map(Part::Ammo).into(),
                Part::Edge(link, _) => {
                    link.targets(world, entity).iter().map(|it| Part::Edge(link, it.0)).collect()
                }
                Part::Whole => vec![],
            });
            let parts = parts.filter(|part| part.number(world, entity).is_some());
            held.extend(parts.map(|part| (entity, part)));
        }
        assert_eq!(Vec::from_iter(self.parts.keys()), Vec::from_iter(&held));
        assert!(self.despawned.iter().all(|&entity| !world.contains(entity)));
        for (&(entity, part), belief) in &mut self.parts {
            let is_active = match part {
                Part::Component(ty) => with_type!(ty, T => world.is_active::<T>(entity)),
                _ => world.is_entity_active(entity),
            };
            assert_eq!(belief.is_in_scene, world.scene_of(entity).is_some(), "{entity} {part:?}");
            assert_eq!(*belief.is_active.get_or_insert(is_active), is_active, "{entity} {part:?}");
        }
    }
}

/// Each edge joins two live entities, and both of them list it.
fn check_edges(world: &World) {
    for entity in world.query::<Entity>().filtered::<IncludeDisabled>() {
        assert!(Link::Hunts.targets(world, entity).len() <= 1);
        for link in Link::ALL {
            for (target, amount) in link.targets(world, entity) {
                assert!(world.contains(target), "{link:?} of {entity} dangles");
                assert!(link.sources(world, target).contains(&(entity, amount)));
            }
            for (source, amount) in link.sources(world, entity) {
                assert!(world.contains(source), "{link:?} to {entity} dangles");
                assert_eq!(link.amount(world, source, entity), Some(amount));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(192))]

    #[test]
    fn paired_events_alternate_and_an_index_kept_by_hooks_equals_the_world(scenario in scenario()) {
        let mut indices = [Index::default(), Index::default()];
        scenario.run(|world, logs| {
            check_edges(world);
            for (index, log) in indices.iter_mut().zip(logs) {
                log.into_iter().for_each(|record| index.learn(record));
                index.compare(world, &scenario.watched);
            }
        });
    }
}
