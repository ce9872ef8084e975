//! Random changes to a level, each of which can be made to its file or to a world.

use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use vixen_ecs::prelude::*;
use vixen_scene::{SceneFile, SceneInstance, set_id};

use super::project::PREFABS;
use super::types::{Link, Type};

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// An `Index` picks one of the level's ids.
#[derive(Clone, Debug)]
pub struct Revision {
    subject: Index,
    other: Option<Index>,
    verb: Verb,
}

#[derive(Clone, Copy, Debug)]
enum Verb {
    Add(Type),
    Remove(Type),
    SetMass(u32),
    Befriend,
    Relate(Link),
    Unrelate(Link),
    Switch(Option<Type>, bool),
    Create,
    Place(usize),
    Delete,
    Move,
    Rename,
}

pub fn revision() -> impl Strategy<Value = Revision> {
    let ty = || select(Type::ALL);
    let verb = prop_oneof![
        2 => ty().prop_map(Verb::Add),
        3 => ty().prop_map(Verb::Remove),
        2 => (0..9_u32).prop_map(Verb::SetMass),
        2 => Just(Verb::Befriend),
        3 => select(Link::ALL).prop_map(Verb::Relate),
        2 => select(Link::ALL).prop_map(Verb::Unrelate),
        4 => (option::weighted(0.7, ty()), any::<bool>()).prop_map(|(ty, on)| Verb::Switch(ty, on)),
        1 => Just(Verb::Create),
        2 => (0..PREFABS).prop_map(Verb::Place),
        2 => Just(Verb::Delete),
        2 => Just(Verb::Move),
        1 => Just(Verb::Rename),
    ];
    (any::<Index>(), option::weighted(0.8, any::<Index>()), verb)
        .prop_map(|(subject, other, verb)| Revision { subject, other, verb })
}

/// A revision with its ids picked.
#[derive(Debug)]
pub struct Request {
    id: String,
    other: Option<String>,
    /// One that the level does not have.
    new_id: String,
    verb: Verb,
}

impl Revision {
    pub fn of(&self, level: &SceneInstance, new_id: String) -> Request {
        let mut ids = Vec::from_iter(level.ids().map(|(id, _)| id.to_owned()));
        let verb = if ids.is_empty() { Verb::Place(PREFABS - 1) } else { self.verb };
        let other = self.other.filter(|_| !ids.is_empty()).map(|other| other.get(&ids).clone());
        ids.resize(ids.len().max(1), String::new());
        Request { id: self.subject.get(&ids).clone(), other, new_id, verb }
    }
}

impl Request {
    fn edge(&self, link: Link) -> String {
        format!("{link:?}[{}]", self.other.as_ref().unwrap_or(&self.id))
    }

    pub fn by_command(&self, file: &mut SceneFile) -> Outcome {
        let Self { id, new_id, .. } = self;
        let other = self.other.as_deref();
        match self.verb {
            Verb::Add(ty) => file.add(id, &format!("{ty:?}"))?,
            Verb::Remove(ty) => file.remove(id, &format!("{ty:?}"))?,
            Verb::SetMass(mass) => file.set(id, "Mass", &mass.to_string())?,
            Verb::Befriend => file.set(id, "Friends.best", other.unwrap_or("None"))?,
            Verb::Relate(link) => file.add(id, &self.edge(link))?,
            Verb::Unrelate(link) => file.remove(id, &self.edge(link))?,
            Verb::Switch(ty, on) => {
                file.set_enabled(id, ty.map(|ty| format!("{ty:?}")).as_deref(), on)?
            }
            Verb::Create => file.create(new_id, other)?,
            Verb::Place(prefab) => file.place(new_id, &format!("prefab{prefab}.ron"), other)?,
            Verb::Delete => _ = file.delete(id)?,
            Verb::Move => _ = file.reparent(id, other)?,
            Verb::Rename => _ = file.rename(id, new_id)?,
        }
        Ok(())
    }

    /// Takes back what added or renamed a row. It is false for any other change.
    pub fn undo(&self, file: &mut SceneFile) -> bool {
        match self.verb {
            Verb::Create | Verb::Place(_) => file.delete(&self.new_id).is_ok(),
            Verb::Rename => file.rename(&self.new_id, &self.id).is_ok(),
            _ => false,
        }
    }

    /// `None` for a change that no call on a world makes, or that only a file refuses.
    pub fn in_world(&self, world: &mut World, level: &SceneInstance) -> Option<Outcome> {
        let entity = level.entity(&self.id).unwrap_or_default();
        let other = self.other.as_deref().and_then(|other| level.entity(other));
        let parent = other.unwrap_or(level.root());
        let edge = |link| format!("{link:?}[{}]", other.unwrap_or(entity));
        let mut change = || -> Outcome {
            match self.verb {
                Verb::Add(ty) => world.add_fresh(entity, &format!("{ty:?}"))?,
                Verb::Remove(ty) => world.remove_by_name(entity, &format!("{ty:?}"))?,
                Verb::SetMass(mass) => world.set_field(entity, "Mass", mass)?,
                Verb::Befriend => {
                    world.set_field(entity, "Friends.best", other.unwrap_or_default())?
                }
                Verb::Relate(link) => world.add_fresh(entity, &edge(link))?,
                Verb::Unrelate(link) => world.remove_by_name(entity, &edge(link))?,
                Verb::Switch(None, on) => world.set_enabled(entity, on)?,
                Verb::Switch(Some(ty), on) => {
                    world.set_component_enabled_by_name(entity, &format!("{ty:?}"), on)?
                }
                Verb::Create => {
                    let new = world.spawn(());
                    world.set_parent(new, parent)?;
                    set_id(world, new, &self.new_id)?;
                }
                Verb::Delete => world.despawn(entity)?,
                Verb::Move => world.set_parent(entity, parent)?,
                Verb::Rename => set_id(world, entity, &self.new_id)?,
                Verb::Place(_) => {}
            }
            Ok(())
        };
        match self.verb {
            Verb::Place(_) => None,
            Verb::Rename if self.id.contains('/') => None,
            _ => Some(change()),
        }
    }
}
