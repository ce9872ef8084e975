//! A level as single facts, which a merge can be judged by. It knows an entity by its first id.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use vixen_ecs::prelude::*;
use vixen_scene::id_of;

use crate::generator::types::*;

/// An entity, and a component or one of `id`, `parent` and `disabled`, with a piece of that.
pub type Subject = (String, String, String);

/// By each id that a rename has given, the one that it replaced.
#[derive(Default)]
pub struct Renames(pub HashMap<String, String>);

impl Renames {
    pub fn first_id(&self, id: &str) -> String {
        let step = |step: &str| self.0.get(step).map_or(step.to_owned(), |old| self.first_id(old));
        Vec::from_iter(id.split('/').map(step)).join("/")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    Value(String),
    /// `None` in the list stands for no entity, and `?` for one that has no lasting id.
    Targets(Vec<Option<String>>),
}

pub type Facts = BTreeMap<Subject, Fact>;

/// It leaves out the entities that have no id, or one that a save has invented.
pub fn facts(world: &World, root: Entity, renames: &Renames) -> Facts {
    let lasting_id = |entity| id_of(world, entity).filter(|id| !renames.first_id(id).contains('-'));
    let key = |entity| {
        let is_in_level = world.contains(entity) && entity != root;
        is_in_level.then(|| lasting_id(entity).map_or("?".to_owned(), |id| renames.first_id(id)))
    };
    let mut facts = Facts::new();
    for entity in world.descendants(root) {
        let Some(id) = lasting_id(entity) else { continue };
        let mut note = |name: &str, piece: &str, fact| {
            facts.insert((renames.first_id(id), name.to_owned(), piece.to_owned()), fact)
        };
        let own_id = if id.contains('/') { "" } else { id };
        note("id", "", Fact::Value(own_id.to_owned()));
        note("parent", "", Fact::Targets(vec![world.parent(entity).and_then(key)]));
        note("disabled", "", Fact::Value(world.is_enabled(entity).to_string()));
        for &ty in Type::ALL {
            let value =
                with_type!(ty, T => world.get::<T>(entity).map(|value| format!("{value:?}")));
            if let Some(value) = value {
                let is_on = with_type!(ty, T => world.is_component_enabled::<T>(entity));
                note(&format!("{ty:?}"), "", Fact::Value(value));
                note(&format!("{ty:?}"), "on", Fact::Value(is_on.to_string()));
            }
        }
        if let Some(friends) = world.get::<Friends>(entity) {
            let listed = friends.listed.get().into_iter().flatten();
            note("Friends", "best", Fact::Targets(vec![key(friends.best)]));
            note("Friends", "listed", Fact::Targets(listed.copied().map(key).collect()));
        }
        for &link in Link::ALL {
            let edges = with_link!(link, T => Vec::from_iter(world.relations::<T>().targets(entity).map(|(end, edge)| (end, edge.0))));
            for (end, number) in edges {
                note(&format!("{link:?}"), &key(end).unwrap(), Fact::Value(number.to_string()));
            }
        }
    }
    facts.retain(|(_, _, piece), _| piece != "?");
    facts
}

/// Every two siblings that are no parts and have lasting ids, in their order, after their parent.
pub type SiblingPairs = BTreeSet<[String; 3]>;

pub fn sibling_pairs(world: &World, root: Entity, renames: &Renames) -> SiblingPairs {
    let first_id = |entity| id_of(world, entity).map(|id| renames.first_id(id));
    let lasting_id = |entity| first_id(entity).filter(|id| !id.contains(['/', '-']));
    let named = world.descendants(root).filter_map(|entity| Some((entity, lasting_id(entity)?)));
    let mut pairs = SiblingPairs::new();
    for (parent, name) in named.chain([(root, String::new())]) {
        let children = Vec::from_iter(world.children(parent).filter_map(lasting_id));
        for (place, first) in children.iter().enumerate() {
            let pair = |second: &String| [name.clone(), first.clone(), second.clone()];
            pairs.extend(children[place + 1..].iter().map(pair));
        }
    }
    pairs
}

pub fn entities(facts: &Facts) -> BTreeSet<String> {
    facts.keys().map(|(entity, ..)| entity.clone()).collect()
}

pub fn is_edge(name: &str) -> bool {
    Link::ALL.iter().any(|link| format!("{link:?}") == name)
}

/// The facts as they would be if every entity but the `living` were deleted.
pub fn among(facts: &Facts, living: &BTreeSet<String>) -> Facts {
    let mut facts = facts.clone();
    facts.retain(|(entity, name, piece), _| {
        living.contains(entity) && (!is_edge(name) || living.contains(piece))
    });
    for fact in facts.values_mut() {
        if let Fact::Targets(targets) = fact {
            for target in targets {
                target.take_if(|id| !living.contains(id));
            }
        }
    }
    facts
}

/// The ids that its entities have now, but for those of parts.
pub fn present_ids(facts: &Facts) -> BTreeSet<String> {
    let id_in = |((_, name, _), fact): (&Subject, &Fact)| match fact {
        Fact::Value(id) if name == "id" && !id.is_empty() => Some(id.clone()),
        _ => None,
    };
    facts.iter().filter_map(id_in).collect()
}
