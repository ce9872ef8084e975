//! Replica: once packets stop being lost, a client holds just what it may see.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;
use vixen_ecs::__dynamic::{self as ecs, Attachment, State, Values, walk};
use vixen_ecs::Value;
use vixen_ecs::prelude::*;
use vixen_scene::{ClientId, Replica, Replicator, Scene};

use crate::generator::types::{Hit, Label, Mass, Turret, Weight};
use crate::generator::{Game, Sight, Story};
use crate::runner::check;

/// From this damage on, a hit is not the game's own, and has the number of its tick.
const NUMBERED: u32 = 1_000_000;

/// The same story gives the same weather.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}

/// One way of a connection, with when each message is to arrive.
#[derive(Default)]
struct Wire(Vec<(u64, Vec<u8>)>);

impl Wire {
    /// With dice, 30% are lost, and others are late or repeated.
    fn send(&mut self, message: Vec<u8>, now: u64, dice: Option<&mut Dice>) {
        let delays = match dice.map(|dice| (dice.below(10), dice.below(5) as u64)) {
            Some((0..3, _)) => vec![],
            Some((3, delay)) => vec![0, delay],
            Some((4..7, delay)) => vec![delay],
            Some(_) | None => vec![0],
        };
        self.0.extend(delays.into_iter().map(|delay| (now + delay, message.clone())));
    }

    fn arrivals(&mut self, now: u64) -> Vec<Vec<u8>> {
        self.0.extract_if(.., |(due, _)| *due <= now).map(|(_, message)| message).collect()
    }
}

/// The replicated components of an entity. With no references, it does not depend on who else is there.
type Core = Vec<String>;

struct Client {
    id: ClientId,
    game: Game,
    replica: Replica,
    budget: usize,
    hidden: BTreeSet<Entity>,
    wires: [Wire; 2],
    own: Entity,
    hits: Schedule,
    /// The first tick whose events it gets, and for each entity the last that it has shown.
    first_tick: usize,
    shown: BTreeMap<Entity, usize>,
}

struct Heard(Vec<u32>);

/// A schedule that notes the damage of each hit.
fn listener(world: &mut World) -> Schedule {
    let listen = |mut hits: EventReader<Hit>, mut heard: ResMut<Heard>| {
        heard.0.extend(hits.read().map(|hit| hit.damage))
    };
    let schedule = Schedule::new().add_system(listen.named("listen"));
    world.insert_resource(Heard(Vec::new()));
    schedule.attach(world);
    schedule
}

fn replicated(world: &World, entity: Entity) -> Vec<Attachment> {
    let mut held = Vec::new();
    ecs::attachments(world, entity, &mut held);
    held.retain(|held| held.ty.info.is_some_and(|info| info.is_replicated));
    held.sort_by_key(|held| held.ty.name);
    held
}

/// `rename` gives the entity that a reference is to be shown as.
fn shown(
    value: &dyn ecs::AnyComponent,
    ty: &'static ecs::ComponentType,
    rename: impl Fn(Entity) -> Entity,
) -> String {
    let mut copy = Values::new(ty);
    copy.push_clone(value);
    let copy = copy.get_mut(0).reflect_mut().unwrap();
    walk::remap_references(copy, |target, _, _| rename(target));
    format!("{} {}", ty.name, Value::of(copy))
}

fn described(
    world: &World,
    entity: Entity,
    rename: impl Fn(Entity) -> Entity + Copy,
) -> Vec<String> {
    let parent = world.parent(entity).map_or(Entity::NONE, rename);
    let state = match ecs::state_of(world, entity) {
        Some(State::Inherited) if parent.is_none() => Some(State::Off),
        state => state,
    };
    let mut lines = vec![format!("under {parent}, {state:?}")];
    for held in replicated(world, entity) {
        let key = held.target().map_or(held.key, |target| rename(target).to_bits());
        if held.target().is_none() || key != 0 {
            let value = shown(ecs::attachment(world, entity, held).unwrap(), held.ty, rename);
            lines.push(format!(
                "{value} at {key}, on: {:?}",
                ecs::is_switched_on(world, entity, held)
            ));
        }
    }
    lines
}

fn core_of(world: &World, entity: Entity) -> Core {
    let mut lines = described(world, entity, |_| Entity::NONE);
    // The first line has the state, which depends on the ancestors.
    lines.remove(0);
    lines.retain(|line| !line.starts_with("Friends"));
    lines
}

fn resources(world: &World, rename: impl Fn(Entity) -> Entity + Copy) -> Vec<String> {
    let replicated =
        vixen_ecs::registry().resources().filter(|info| info.type_info().is_replicated);
    replicated
        .filter_map(|info| Some(shown(ecs::resource(world, info)?, info.component_type(), rename)))
        .collect()
}

struct Session<'s> {
    story: &'s Story,
    game: Game,
    server: Replicator,
    clients: Vec<Client>,
    dice: Dice,
    /// By tick, each entity as it was.
    past: Vec<BTreeMap<Entity, Core>>,
}

impl Session<'_> {
    fn join(&mut self, budget: usize) {
        let mut game = Game::new(self.story, Sight::Everything);
        let own = game.world.spawn((Mass(77), Turret));
        let hits = listener(&mut game.world);
        self.clients.push(Client {
            id: self.server.add_client(),
            game,
            replica: Replica::new(),
            budget,
            hidden: BTreeSet::new(),
            wires: Default::default(),
            own,
            hits,
            first_tick: self.past.len(),
            shown: BTreeMap::new(),
        });
    }

    fn hide_or_show_one(&mut self) {
        let everyone = Vec::from_iter(ecs::live_entities(&self.game.world));
        let client = self.dice.below(self.clients.len());
        let Client { id, hidden, .. } = &mut self.clients[client];
        let Some(&entity) = everyone.get(self.dice.below(2 * everyone.len() + 1)) else { return };
        if hidden.insert(entity) {
            self.server.hide(*id, entity);
        } else {
            hidden.remove(&entity);
            self.server.show(*id, entity);
        }
    }

    /// Returns whether any packet was sent.
    fn tick(&mut self, is_stormy: bool) -> Result<bool, TestCaseError> {
        let world = &mut self.game.world;
        if is_stormy {
            let target = ecs::live_entities(world).last().unwrap_or_default();
            world.send(Hit { target, damage: NUMBERED + self.past.len() as u32 });
        }
        self.server.update(world);
        self.past.push(
            ecs::live_entities(world).map(|entity| (entity, core_of(world, entity))).collect(),
        );
        let now = self.past.len() as u64;
        let mut has_sent = false;
        for client in &mut self.clients {
            let packets = Vec::from_iter(self.server.packets(client.id, client.budget));
            prop_assert!(packets.iter().map(Vec::len).sum::<usize>() <= client.budget);
            for packet in packets {
                prop_assert!(packet.len() <= 1_200);
                has_sent = true;
                client.wires[0].send(packet, now, Some(&mut self.dice).filter(|_| is_stormy));
            }
            for packet in client.wires[0].arrivals(now) {
                client.replica.receive(&mut client.game.world, &packet)?;
            }
            client.wires[1].send(
                client.replica.ack(),
                now,
                Some(&mut self.dice).filter(|_| is_stormy),
            );
            for ack in client.wires[1].arrivals(now) {
                self.server.receive(client.id, &ack)?;
            }
            client.hits.run(&mut client.game.world)?;
            client.expect_whole_ticks_in_order(&self.past)?;
        }
        Ok(has_sent)
    }
}

impl Client {
    fn expect_whole_ticks_in_order(&mut self, past: &[BTreeMap<Entity, Core>]) -> TestCaseResult {
        for local in ecs::live_entities(&self.game.world) {
            let Some(remote) = self.replica.remote(local) else { continue };
            let core = core_of(&self.game.world, local);
            let tick = self.shown.entry(remote).or_default();
            let found = (*tick..past.len()).find(|&tick| past[tick].get(&remote) == Some(&core));
            prop_assert!(
                found.is_some(),
                "{} is as in no tick from {} on: {:?}",
                remote,
                tick,
                core
            );
            *tick = found.unwrap();
        }
        Ok(())
    }

    fn expect_in_step(&self, server: &World) -> TestCaseResult {
        let world = &self.game.world;
        let is_seen = |entity| {
            server.contains(entity)
                && !self.hidden.contains(&entity)
                && !replicated(server, entity).is_empty()
        };
        let as_seen = |entity| if is_seen(entity) { entity } else { Entity::NONE };
        // A reference to an entity that the replica does not know would show as itself.
        let as_remote = |entity| self.replica.remote(entity).unwrap_or(entity);
        let seen = ecs::live_entities(server).filter(|&entity| is_seen(entity));
        let expected =
            BTreeMap::from_iter(seen.map(|entity| (entity, described(server, entity, as_seen))));
        let mut held = BTreeMap::new();
        for local in ecs::live_entities(world)
            .filter(|&local| local != self.own && world.parent(local) != Some(self.own))
        {
            held.insert(
                self.replica.remote(local).expect("it is no stray"),
                described(world, local, as_remote),
            );
            prop_assert_eq!(
                world.get::<Weight>(local).map(|weight| weight.0),
                world.get::<Mass>(local).map(|mass| 2 * mass.0)
            );
            prop_assert!(
                world.get::<Label>(local).is_none_or(|label| label.length == label.text.len())
            );
            prop_assert!(!world.has::<Turret>(local));
        }
        prop_assert_eq!(held, expected);
        prop_assert_eq!(resources(world, as_remote), resources(server, as_seen));
        prop_assert_eq!(world.get::<Mass>(self.own).map(|mass| mass.0), Some(77));
        Ok(())
    }
}

#[test]
fn once_packets_stop_being_lost_a_client_holds_just_what_it_may_see() {
    check(|story| {
        let game = Game::after(story, Sight::Everything, &[]);
        let dice = Dice((story.before.len() * 1_000 + story.after.len()) as u64);
        let mut session = Session {
            story,
            game,
            server: Replicator::new(),
            clients: Vec::new(),
            dice,
            past: Vec::new(),
        };
        session.join(8_000);
        session.join(90);
        let play = |session: &mut Session<'_>, actions: &[_]| {
            for &action in actions {
                session.game.play(action);
                session.hide_or_show_one();
                session.tick(true)?;
            }
            Ok::<_, TestCaseError>(())
        };
        play(&mut session, &story.before)?;
        session.join(300);
        let snapshot = session.game.world.snapshot();
        let save = Scene::capture_game(&session.game.world)?;
        play(&mut session, &story.detour)?;
        let world = &mut session.game.world;
        world.restore(&snapshot);
        // A handle that is given again is hidden only if that is asked for again.
        for client in &session.clients {
            client.hidden.iter().for_each(|&entity| session.server.hide(client.id, entity));
        }
        play(&mut session, &story.after)?;
        if session.dice.below(3) == 0 {
            session.game.world.clear();
            save.spawn(&mut session.game.world);
        }

        let stormy_ticks = session.past.len();
        let mut quiet_ticks = 0;
        while quiet_ticks < 6 {
            quiet_ticks = if session.tick(false)? { 0 } else { quiet_ticks + 1 };
            prop_assert!(session.past.len() < stormy_ticks + 5_000, "it never settles");
        }
        for client in &mut session.clients {
            client.expect_in_step(&session.game.world)?;
            let heard = &client.game.world.resource::<Heard>()?.0;
            let numbered = heard.iter().filter_map(|damage| damage.checked_sub(NUMBERED));
            prop_assert!(numbered.eq(client.first_tick as u32..stormy_ticks as u32), "{:?}", heard);

            // Whatever it predicts, a reset takes back.
            let world = &mut client.game.world;
            let copies = Vec::from_iter(
                ecs::live_entities(world).filter(|&local| client.replica.remote(local).is_some()),
            );
            for (number, &copy) in copies.iter().enumerate() {
                _ = match number % 5 {
                    0 => world.insert(copy, Mass(5)),
                    1 => world.remove::<Label>(copy).map(drop),
                    2 => world.set_parent(copy, copies[0]),
                    3 => world.set_enabled(copy, false),
                    _ => world.despawn(copy),
                };
            }
            client.replica.reset(world);
            client.expect_in_step(&session.game.world)?;
        }
        Ok(())
    });
}
