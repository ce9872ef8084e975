//! Playing a story.

use std::time::Duration;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_ecs::{Edge, Error, Time, Timer};
use vixen_scene::editor::Timeline;
use vixen_scene::{Recording, SceneInstance, set_id};

use super::Story;
use super::action::{Action, Pick};
use super::hooks::{self, Cloning, is_decoration};
use super::project::Scenes;
use super::types::*;

/// Some of these look like the ids that a save makes up.
const IDS: [&str; 6] = ["e0", "e1", "", "#0", "e0~2", "e0/a1"];

/// Beyond so many entities, the actions that multiply them do nothing.
const CROWD: usize = 150;

/// What play may depend on.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Sight {
    WhatIsSaved,
    /// Also ticks, removals and the numbers of handles.
    Everything,
}

pub struct Game {
    pub world: World,
    /// If there is one, it gets each run, as the frame of the number beside it.
    pub recording: Option<(Recording, u64)>,
    /// With one, it runs as in an inspector.
    pub timeline: Option<Timeline>,
    schedules: [Schedule; 2],
    scenes: Scenes,
    instances: Vec<SceneInstance>,
}

impl Game {
    pub fn new(story: &Story, sight: Sight) -> Self {
        let mut world = World::new();
        hooks::install(&mut world);
        world.insert_resource(Diary::zeroed());
        world.insert_resource(Levels::zeroed());
        world.insert_resource(Time::new());
        world.insert_resource(Belfry(Timer::repeating(0.3)));
        let [first, second] = &story.schedules;
        let second_name = if story.is_attached { None } else { Some("second") };
        // A file cannot tell apart two schedules whose names are all the same.
        let second = second.build(sight, second_name).add_system(|| {});
        let schedules = [first.build(sight, None), second];
        Self {
            world,
            recording: None,
            timeline: None,
            schedules,
            scenes: story.project.load(),
            instances: Vec::new(),
        }
    }

    /// A new game that has played `actions`.
    pub fn after(story: &Story, sight: Sight, actions: &[Action]) -> Self {
        let mut game = Self::new(story, sight);
        if story.is_attached {
            game.attach();
        }
        game.play_all(actions);
        game
    }

    pub fn first_schedule(&mut self) -> &mut Schedule {
        &mut self.schedules[0]
    }

    /// Makes the readers of both schedules known.
    pub fn attach(&mut self) {
        for schedule in &self.schedules {
            schedule.attach(&mut self.world);
        }
    }

    /// The entities that play can see, in the order of a query.
    pub fn cast(&self) -> Vec<Entity> {
        let all = self.world.query::<Entity>().filtered::<IncludeDisabled>();
        all.iter().filter(|&entity| !is_decoration(&self.world, entity)).collect()
    }

    pub fn play_all(&mut self, actions: &[Action]) {
        for &action in actions {
            self.play(action);
        }
    }

    /// Returns what came of it, in words that name no handle.
    pub fn play(&mut self, action: Action) -> String {
        match action {
            Action::Run(index) => self.run(index),
            Action::Frame(millis) => {
                self.world.resource_mut::<Time>().unwrap().advance(Duration::from_millis(millis));
                self.run(0)
            }
            Action::SpawnLevel(file) => self.spawn_level(file),
            Action::Reload(level, version) => self.reload(level, version),
            _ => format!("{:?}", self.edit(action).map_err(|error| error.kind())),
        }
    }

    fn run(&mut self, index: usize) -> String {
        let schedule = &mut self.schedules[index];
        let outcome = match &mut self.recording {
            Some((recording, frame)) => {
                schedule.measure(true);
                *frame += 1;
                recording.run(*frame - 1, schedule, &mut self.world)
            }
            None if let Some(timeline) = &mut self.timeline => {
                timeline.resume(&mut self.world).unwrap();
                timeline.run(schedule, &mut self.world, |_| ())
            }
            None => schedule.run(&mut self.world),
        };
        let Err(error) = outcome else { return String::new() };
        let failures = error.failures().iter();
        failures.map(|failure| format!("{:?} ", failure.error().kind())).collect()
    }

    fn levels(&mut self) -> &mut List<Level> {
        &mut self.world.resource_mut::<Levels>().unwrap().0
    }

    fn spawn_level(&mut self, file: usize) -> String {
        if self.world.len() < CROWD {
            let instance = self.scenes.levels[file][0].spawn(&mut self.world);
            self.levels().push(Level { root: instance.root(), file, version: 0 });
            self.instances.push(instance);
        }
        String::new()
    }

    fn reload(&mut self, pick: usize, version: usize) -> String {
        let Some(index) = pick.checked_rem(self.levels().len()) else { return String::new() };
        let level = self.levels()[index];
        if !self.world.contains(level.root) {
            return String::new();
        }
        let versions = &self.scenes.levels[level.file];
        let new = &versions[version];
        let known = self.instances.iter().rposition(|instance| instance.root() == level.root);
        let reloaded = known.map(|known| self.instances[known].reload(&mut self.world, new));
        if !matches!(reloaded, Some(Ok(_))) {
            let adopted = versions[level.version].adopt(&mut self.world, level.root).unwrap();
            self.instances.push_mut(adopted).reload(&mut self.world, new).unwrap();
        }
        self.levels()[index].version = version;
        String::new()
    }

    fn edit(&mut self, action: Action) -> Result<(), Error> {
        let cast = self.cast();
        let entity = |Pick(pick)| pick.checked_rem(cast.len()).map_or(Entity::NONE, |at| cast[at]);
        let world = &mut self.world;
        let has_room = world.len() < CROWD;
        match action {
            Action::Spawn(ty, number) => with_type!(ty, T => _ = world.spawn(T::new(number))),
            Action::SpawnBatch(count, first) => {
                let bundle = |number| (Stun(number), Heat::new(number), Mass(number));
                world.spawn_batch((first..).take(count).map(bundle));
            }
            Action::SpawnTank(number) => _ = world.spawn_kind::<Tank>(Label::new(number)),
            Action::Peak => peak(world)?,
            Action::Clone(at) => _ = world.clone_entity(entity(at))?,
            Action::CloneTree(at) if has_room => {
                world.insert_resource(Cloning);
                let cloned = world.clone_tree(entity(at));
                world.remove_resource::<Cloning>()?;
                cloned?;
            }
            Action::Despawn(at) => world.despawn(entity(at))?,
            Action::DespawnFrozen => _ = world.despawn_all::<With<Frozen>>(),
            Action::Insert(at, ty, number) => {
                with_type!(ty, T => world.insert(entity(at), T::new(number))?);
            }
            Action::Remove(at, ty) => with_type!(ty, T => _ = world.remove::<T>(entity(at))?),
            Action::AddToAllWithMass(ty) => {
                with_type!(ty, T => _ = world.add_all::<T, With<Mass>>());
            }
            Action::RemoveFromAll(ty) => with_type!(ty, T => _ = world.remove_all::<T, ()>()),
            Action::SetParent(at, parent) => {
                world.set_parent(entity(at), parent.map_or(Entity::NONE, entity))?;
            }
            Action::Enable(at, on) => world.set_enabled(entity(at), on)?,
            Action::EnableComponent(at, ty, on) => {
                with_type!(ty, T => world.set_component_enabled::<T>(entity(at), on)?);
            }
            Action::SetId(at, id) => _ = set_id(world, entity(at), IDS[id]),
            Action::Befriend(at, other, rank) => befriend(world, entity(at), entity(other), rank)?,
            Action::InsertAmmo(at, key, number) => {
                world.isotopes_mut().insert(entity(at), key, Ammo(number))?;
            }
            Action::RemoveAmmo(at, key) => {
                _ = world.isotopes_mut::<Ammo>().remove(entity(at), key)?
            }
            Action::Relate(at, link, target, number) => {
                relate(world, link, [entity(at), entity(target)], number)?;
            }
            Action::Unrelate(at, link) => with_link!(link, T => unrelate::<T>(world, entity(at))?),
            Action::Star(at, link, is_outward) => {
                for (&other, number) in cast.iter().rev().zip(0..10) {
                    let ends = if is_outward { [entity(at), other] } else { [other, entity(at)] };
                    relate(world, link, ends, number)?;
                }
            }
            Action::Curse(Some(at)) => world.insert_resource(Curse(entity(at))),
            Action::Curse(None) => _ = world.remove_resource::<Curse>()?,
            Action::Send(at, damage) => world.send(Hit { target: entity(at), damage }),
            Action::Instantiate(prefab, parent) if has_room => {
                let top = self.scenes.prefabs[prefab].instantiate(world, ()).unwrap();
                world.set_parent(top, parent.map_or(Entity::NONE, entity))?;
            }
            Action::Shrink => world.shrink_to_fit(),
            Action::SpawnWithEdge(link, target, number) => {
                with_link!(link, T => _ = world.spawn((Mass(number), Edge::new(entity(target), T::new(number)))));
            }
            Action::InsertWithEdge(at, link, target, number) => {
                with_link!(link, T => world.insert(entity(at), (Edge::new(entity(target), T::new(number)), Turret))?);
            }
            Action::SetSeason(Some(season)) => world.insert_resource(Season(season)),
            Action::SetSeason(None) => _ = world.remove_resource::<Season>()?,
            Action::DespawnOnExit(at) => world.despawn_on_exit::<Season>(entity(at))?,
            Action::SetTimeScale(halves) => {
                let time = world.resource_mut::<Time>()?;
                time.set_paused(halves == 0);
                time.set_scale(f32::from(halves) / 2.0);
            }
            Action::CloneTree(_) | Action::Instantiate(..) => {}
            Action::Run(_) | Action::Frame(_) | Action::SpawnLevel(_) | Action::Reload(..) => {
                unreachable!("`play` takes these")
            }
        }
        Ok(())
    }
}

fn peak(world: &mut World) -> Result<(), Error> {
    let crowd = world.spawn_zeroed::<Stun>(600);
    let last = crowd[crowd.len() - 1];
    world.set_parent(last, crowd[0])?;
    world.isotopes_mut::<Ammo>().add(last, 7)?;
    world.relations_mut::<Likes>().add(last, crowd[1])?;
    crowd.into_iter().rev().try_for_each(|entity| world.despawn(entity))
}

fn befriend(world: &mut World, entity: Entity, other: Entity, rank: u32) -> Result<(), Error> {
    let mut friends = world.get::<Friends>(entity).cloned().unwrap_or(Friends::zeroed());
    friends.best = other;
    friends.by_rank.insert(rank, other);
    friends.listed.get_or_insert_with(Vec::new).push(other);
    friends.scores.get_or_insert_with(Default::default).extend([(other, rank), (entity, 0)]);
    let words = (0..rank).map(|word| word.to_string());
    friends.words.get_or_insert_with(Default::default).extend(words);
    world.insert(entity, friends)
}

fn relate(world: &mut World, link: Link, ends: [Entity; 2], number: u32) -> Result<(), Error> {
    let [source, target] = ends;
    with_link!(link, T => world.relations_mut().insert(source, target, T::new(number)))
}

fn unrelate<T: vixen_ecs::Relation>(world: &mut World, source: Entity) -> Result<(), Error> {
    let first = world.relations::<T>().target(source);
    world.relations_mut::<T>().remove(source, first.unwrap_or_default()).map(drop)
}
