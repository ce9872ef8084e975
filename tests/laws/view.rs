//! All that play can see of a world, as text. It is written against the types themselves, so that
//! it shares no mistake with reflection.

use std::collections::HashMap;
use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;
use vixen_ecs::prelude::*;
use vixen_scene::id_of;

use crate::generator::types::*;
use crate::generator::{Action, Game, Sight};

struct View<'w> {
    world: &'w World,
    sight: Sight,
    positions: HashMap<Entity, usize>,
    text: String,
}

pub fn view(game: &Game, sight: Sight) -> String {
    let cast = game.cast();
    let positions = cast.iter().copied().zip(0..).collect();
    let mut view = View { world: &game.world, sight, positions, text: String::new() };
    for &entity in &cast {
        view.entity(entity);
    }
    view.orders();
    view.resources();
    view.text
}

/// The first line in which two texts differ.
pub fn first_mismatch<'t>(first: &'t str, second: &'t str) -> Option<(&'t str, &'t str)> {
    let [first, second] = [first, second].map(|text| text.lines().chain(["the end"]));
    first.zip(second).find(|(first, second)| first != second)
}

/// Plays `actions` in each game, and fails unless they all look like the first after every step.
pub fn play_alike(games: &mut [Game], actions: &[Action], sight: Sight) -> TestCaseResult {
    let steps = [None].into_iter().chain(actions.iter().copied().map(Some));
    for (step, action) in steps.enumerate() {
        let play = |game: &mut Game| {
            let outcome = action.map(|action| game.play(action));
            format!("{outcome:?}\n{}", view(game, sight))
        };
        let views: Vec<_> = games.iter_mut().map(play).collect();
        for (game, view) in views.iter().enumerate() {
            let mismatch = first_mismatch(&views[0], view);
            prop_assert_eq!(mismatch, None, "game {} at step {}, {:?}", game, step, action);
        }
    }
    Ok(())
}

impl View<'_> {
    fn name(&self, entity: Entity) -> String {
        match self.positions.get(&entity) {
            _ if self.sight == Sight::Everything => entity.to_string(),
            Some(position) => format!("#{position}"),
            None if self.world.contains(entity) => "decoration".to_owned(),
            None => "nobody".to_owned(),
        }
    }

    fn names(&self, entities: impl IntoIterator<Item = Entity>) -> Vec<String> {
        entities.into_iter().map(|entity| self.name(entity)).collect()
    }

    fn line(&mut self, what: &str, value: impl std::fmt::Debug) {
        writeln!(self.text, "{what}: {value:?}").unwrap();
    }

    fn entity(&mut self, entity: Entity) {
        let world = self.world;
        let name = self.name(entity);
        self.line(&name, (id_of(world, entity), world.kind_name(entity), world.is_enabled(entity)));
        let above = world.parent(entity).into_iter().chain(world.scene_of(entity));
        self.line("above", self.names(above));
        // A load builds the decorations again, after the other children.
        let mut children = self.names(world.children(entity));
        children.sort_by_key(|child| child == "decoration");
        self.line("children", children);
        for &ty in Type::ALL {
            with_type!(ty, T => if let Some(value) = world.get::<T>(entity) {
                self.line(&name, (value, world.is_active::<T>(entity)));
            });
        }
        self.line("weight", world.get::<Weight>(entity));
        self.line("ammo", Vec::from_iter(world.isotopes::<Ammo>().of(entity)));
        for &link in Link::ALL {
            with_link!(link, T => self.edges::<T>(entity));
        }
        if let Some(friends) = world.get::<Friends>(entity) {
            self.friends(friends);
        }
    }

    fn edges<T: vixen_ecs::Relation + Numbered>(&mut self, entity: Entity) {
        let edges = self.world.relations::<T>();
        let describe = |(other, edge): (Entity, &T)| (self.name(other), edge.number());
        let targets: Vec<_> = edges.targets(entity).map(describe).collect();
        let sources: Vec<_> = edges.sources(entity).map(describe).collect();
        self.line("edges", (targets, sources));
    }

    fn friends(&mut self, friends: &Friends) {
        self.line("best", self.name(friends.best));
        self.line("by rank", self.names(friends.by_rank.values().copied()));
        self.line("listed", friends.listed.get().map(|listed| self.names(listed.clone())));
        let scores = friends.scores.get().into_iter().flatten();
        let living = scores.filter(|&(&entity, _)| self.world.contains(entity));
        let mut scores: Vec<_> = living.map(|(&entity, rank)| (self.name(entity), rank)).collect();
        scores.sort();
        self.line("scores", scores);
        let mut words: Vec<_> = friends.words.get().into_iter().flatten().collect();
        words.sort();
        self.line("words", words);
    }

    fn order<F: QueryFilter>(&mut self) {
        let matches = self.world.query::<Entity>().filtered::<F>();
        self.line(std::any::type_name::<F>(), self.names(&matches));
    }

    fn orders(&mut self) {
        for &ty in Type::ALL {
            with_type!(ty, T => self.order::<With<T>>());
        }
        self.order::<(With<Stun>, With<Alarm>)>();
        self.order::<(With<Stun>, With<Label>)>();
        self.order::<(With<Stun>, Without<Mass>, IncludeDisabled)>();
        self.order::<OfKind<Tank>>();
        for key in AMMO_KEYS {
            let ammo = self.world.isotopes::<Ammo>();
            self.line("key", self.names(ammo.with_key(key).map(|(entity, _)| entity)));
        }
    }

    fn resources(&mut self) {
        let world = self.world;
        self.line("diary", world.resource::<Diary>().unwrap());
        self.line("curse", world.resource::<Curse>().ok().map(|curse| self.name(curse.0)));
        self.line("season", world.resource::<Season>().ok());
        self.line("belfry", world.resource::<Belfry>().unwrap());
        let time = world.resource::<vixen_ecs::Time>().unwrap();
        self.line("time", (time.elapsed(), time.delta(), time.blend()));
        for level in &world.resource::<Levels>().unwrap().0 {
            self.line("level", (self.name(level.root), level.file, level.version));
        }
        self.line("entities", world.len());
        if self.sight == Sight::Everything {
            self.line("checksum", world.checksum());
        }
    }
}
