//! Random changes to a level, each of which can be made to its file, to a world or in an editor.

use std::path::Path;

use bytemuck::Zeroable;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use vixen_ecs::__dynamic::{Attachment, Values};
use vixen_ecs::prelude::*;
use vixen_scene::editor::{Holder, Position, Session, Step, WorldEdit};
use vixen_scene::{SceneFile, id_of, set_id};

use super::project::PREFABS;
use super::types::*;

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
    pub fn of(&self, world: &World, root: Entity, new_id: String) -> Request {
        let ids = world.descendants(root).filter_map(|entity| id_of(world, entity));
        let mut ids = Vec::from_iter(ids.map(str::to_owned));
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

    /// For a rename, the id that it gives and the one that it replaces.
    pub fn renaming(&self) -> Option<(String, String)> {
        matches!(self.verb, Verb::Rename).then(|| (self.new_id.clone(), self.id.clone()))
    }

    /// Whether it names a path, which a command then overrides even at the prefab's value.
    pub fn is_explicit(&self) -> bool {
        matches!(self.verb, Verb::SetMass(_) | Verb::Befriend)
    }

    /// The entities with its two ids.
    fn find(&self, world: &World, root: Entity) -> (Entity, Option<Entity>) {
        let with_id =
            |id: &str| world.descendants(root).find(|&entity| id_of(world, entity) == Some(id));
        (with_id(&self.id).unwrap_or_default(), self.other.as_deref().and_then(with_id))
    }

    /// `None` for a change that no call on a world makes, or that only a file refuses.
    pub fn in_world(&self, world: &mut World, root: Entity) -> Option<Outcome> {
        let (entity, other) = self.find(world, root);
        let parent = other.unwrap_or(root);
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

    /// Makes it as the widgets would. The level's prefabs are in `folder`.
    pub fn in_editor(
        &self,
        session: &mut Session<()>,
        world: &mut World,
        folder: &Path,
    ) -> Outcome {
        let (entity, other) = self.find(world, session.root);
        let last_child = Position::last_under(other.unwrap_or(session.root));
        let whole = |ty| with_type!(ty, T => Attachment::of::<T>());
        let zero = |link| with_link!(link, T => Values::one(T::zeroed()));
        let edge = |link| Attachment::edge(zero(link).component_type(), other.unwrap_or(entity));
        let edit = match self.verb {
            Verb::Add(ty) => with_type!(ty, T => WorldEdit::put(entity, T::zeroed())),
            Verb::Remove(ty) => WorldEdit::Remove(entity, whole(ty)),
            Verb::SetMass(mass) => WorldEdit::put(entity, Mass(mass)),
            Verb::Befriend => {
                let friends = world.get::<Friends>(entity).ok_or("it has no friends")?.clone();
                let edited = Values::one(Friends { best: other.unwrap_or_default(), ..friends });
                WorldEdit::amend(Holder::Entity(entity, Attachment::of::<Friends>()), edited)
            }
            Verb::Relate(link) => WorldEdit::Put(entity, edge(link), zero(link)),
            Verb::Unrelate(link) => WorldEdit::Remove(entity, edge(link)),
            Verb::Switch(None, on) => WorldEdit::EnableEntity(entity, on),
            Verb::Switch(Some(ty), on) => WorldEdit::EnableComponent(entity, whole(ty), on),
            Verb::Delete => WorldEdit::Delete(vec![entity]),
            Verb::Create => {
                let made = session.apply(world, WorldEdit::create(last_child.parent), Step::New)?;
                session.rename(world, made.arrived[0], &self.new_id, Step::Last)?;
                return Ok(());
            }
            Verb::Place(prefab) => {
                let top =
                    session.place(world, &folder.join(format!("prefab{prefab}.ron")))?.arrived[0];
                session.rename(world, top, &self.new_id, Step::Last)?;
                session.move_to(world, &[top], last_child, Step::Last)?;
                return Ok(());
            }
            Verb::Move if world.parent(entity) == Some(last_child.parent) => return Ok(()),
            Verb::Move => {
                session.move_to(world, &[entity], last_child, Step::New)?;
                return Ok(());
            }
            Verb::Rename => {
                session.rename(world, entity, &self.new_id, Step::New)?;
                return Ok(());
            }
        };
        session.apply(world, edit, Step::New)?;
        Ok(())
    }
}
