//! Why two worlds differ, or will.

mod entities;
mod future;

use std::fmt::{self, Display};

use crate::entity::Entity;
use crate::opaque::debug_by_name;
use crate::reflect::{Reflect, Value, path, walk};
use crate::registry::{ComponentInfo, registry};
use crate::world::World;

/// One thing that differs between two worlds. It comes from [`World::differences`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    entity: Entity,
    id: Option<String>,
    component: Option<String>,
    field: Option<String>,
    description: String,
}

impl Difference {
    /// The entity that differs, or `Entity::NONE` if it is none.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The id that the entity has in scene files, if it has one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The name of the component, the resource or the event, unless the entity itself differs.
    pub fn component(&self) -> Option<&str> {
        self.component.as_deref()
    }

    /// The path of the field within the component, unless the component as a whole differs.
    pub fn field(&self) -> Option<&str> {
        self.field.as_deref()
    }

    /// One that is about no entity.
    fn new(what: impl Display, [first, second]: [impl Display; 2]) -> Self {
        let description =
            format!("{what} is {first} in the first world, and {second} in the second");
        Self { entity: Entity::NONE, id: None, component: None, field: None, description }
    }

    fn unless_equal<T: PartialEq + Display>(what: impl Display, sides: [T; 2]) -> Option<Self> {
        if sides[0] == sides[1] { None } else { Some(Self::new(what, sides)) }
    }

    fn in_component(self, name: impl Display) -> Self {
        Self { component: Some(name.to_string()), ..self }
    }

    fn after(self, subject: impl Display) -> Self {
        Self { description: format!("{subject} {}", self.description), ..self }
    }
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

/// All that differs between two worlds. It comes from [`World::differences`].
#[must_use = "iterators are lazy"]
pub struct Differences<'w>(Box<dyn Iterator<Item = Difference> + Send + 'w>);

impl Differences<'_> {
    /// The rest, in a form that borrows no world.
    pub(super) fn into_owned(self) -> Differences<'static> {
        Differences(Box::new(Vec::from_iter(self).into_iter()))
    }
}

impl Iterator for Differences<'_> {
    type Item = Difference;

    fn next(&mut self) -> Option<Difference> {
        self.0.next()
    }
}

debug_by_name!(Differences<'w>);

impl World {
    /// All that differs between two worlds.
    ///
    /// First comes what makes the [checksums](Self::checksum) differ: the entities that only one
    /// world has, then each other entity's place, components and fields, and then the resources.
    /// Last comes what will make them differ later: the order of queries, the next handles, and
    /// the unread events.
    ///
    /// ```
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// # #[derive(Clone, Zeroable, Component)] struct Health { current: f32, maximum: f32 }
    /// let [mut ours, mut theirs] = [World::new(), World::new()];
    /// ours.spawn(Health { current: 80.0, maximum: 100.0 });
    /// theirs.spawn(Health { current: 75.0, maximum: 90.0 });
    /// assert_eq!(ours.differences(&theirs).count(), 2);
    /// assert_eq!(
    ///     ours.first_difference(&theirs).unwrap().to_string(),
    ///     "entity 0v1: `Health.current` is 80.0 in the first world, and 75.0 in the second",
    /// );
    /// ```
    pub fn differences<'w>(&'w self, other: &'w World) -> Differences<'w> {
        let pair = Pair([self, other]);
        let resources = registry().resources().flat_map(move |info| pair.in_resource(info));
        let future = [Pair::in_tables, Pair::in_sets, Pair::in_next_handles, Pair::in_events];
        let future = future.into_iter().flat_map(move |compare| compare(pair));
        Differences(Box::new(pair.in_entities().chain(resources).chain(future)))
    }

    /// The first of the [`differences`](Self::differences).
    pub fn first_difference(&self, other: &World) -> Option<Difference> {
        self.differences(other).next()
    }
}

/// The worlds that are being compared.
#[derive(Clone, Copy)]
struct Pair<'w>([&'w World; 2]);

impl Pair<'_> {
    fn is_in_both(self, entity: Entity) -> bool {
        self.0.iter().all(|world| world.contains(entity))
    }

    /// Makes a difference that of an entity.
    fn of_entity(self, entity: Entity, difference: Difference) -> Difference {
        let [first, second] = self.0;
        let world = if first.contains(entity) { first } else { second };
        let id = world.id_of(entity).map(str::to_owned);
        let subject = format_args!("entity {}:", named(world, entity));
        Difference { entity, id, ..difference.after(subject) }
    }

    /// Unless the two worlds have the same entity here.
    fn in_reference(self, what: impl Display, entities: [Entity; 2]) -> Option<Difference> {
        let names = || [0, 1].map(|side| named(self.0[side], entities[side]));
        if entities[0] == entities[1] { None } else { Some(Difference::new(what, names())) }
    }

    fn in_resource(self, info: &ComponentInfo) -> Vec<Difference> {
        let differences = match self.0.map(|world| world.derived_resource(info)?.reflect()) {
            [Some(first), Some(second)] => self.in_values(info.name(), [first, second]),
            values => {
                let states = values.map(|value| if value.is_some() { "present" } else { "absent" });
                Vec::from_iter(Difference::unless_equal(format_args!("`{}`", info.name()), states))
            }
        };
        let finish = |found: Difference| found.after("resource").in_component(info.name());
        differences.into_iter().map(finish).collect()
    }

    /// One for each field that differs.
    fn in_values(self, name: impl Display, values: [&dyn Reflect; 2]) -> Vec<Difference> {
        let describe = |route: Vec<usize>| {
            let field = path::spell(values[0], &route);
            let shown = |side: usize| {
                let value = path::follow(values[side], &route).expect("both values have the route");
                match Value::of(value) {
                    Value::Entity(entity) => named(self.0[side], entity),
                    value => value.to_string(),
                }
            };
            let difference = Difference::new(format_args!("`{name}{field}`"), [0, 1].map(shown));
            let field =
                Some(field.trim_start_matches('.').to_owned()).filter(|path| !path.is_empty());
            Difference { field, ..difference }
        };
        walk::differences(values[0], values[1]).into_iter().map(describe).collect()
    }
}

/// Its handle, and its id if it has one.
fn named(world: &World, entity: Entity) -> String {
    match world.id_of(entity) {
        Some(id) => format!("{entity} ({id:?})"),
        None => entity.to_string(),
    }
}
