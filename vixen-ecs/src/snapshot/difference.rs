//! Why two checksums differ.

use std::fmt::{self, Display};

use super::checksum::is_checked;
use crate::entity::Entity;
use crate::reflect::{Reflect, Value, path, walk};
use crate::registry::{ComponentInfo, registry};
use crate::storage::Attachment;
use crate::world::World;

/// The first thing that differs between two worlds. It comes from [`World::first_difference`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    entity: Entity,
    component: Option<String>,
    field: Option<String>,
    description: String,
}

impl Difference {
    /// The entity that differs, or `Entity::NONE` for a resource.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The name of the component or the resource, unless the entity itself differs.
    pub fn component(&self) -> Option<&str> {
        self.component.as_deref()
    }

    /// The path of the field within the component, unless the component as a whole differs.
    pub fn field(&self) -> Option<&str> {
        self.field.as_deref()
    }

    fn new(entity: Entity, what: impl Display, left: impl Display, right: impl Display) -> Self {
        let holder =
            if entity.is_none() { "resource".to_owned() } else { format!("entity {entity}:") };
        let description =
            format!("{holder} {what} is {left} in the first world, and {right} in the second");
        Self { entity, component: None, field: None, description }
    }
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

impl World {
    /// The first entity, component and field, or else resource, that make the [checksums](Self::checksum) differ.
    ///
    /// ```
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// # #[derive(Clone, Zeroable, Component)] struct Health { current: f32 }
    /// let [mut ours, mut theirs] = [World::new(), World::new()];
    /// ours.spawn(Health { current: 80.0 });
    /// theirs.spawn(Health { current: 75.0 });
    /// assert_eq!(
    ///     ours.first_difference(&theirs).unwrap().to_string(),
    ///     "entity 0v1: `Health.current` is 80.0 in the first world, and 75.0 in the second",
    /// );
    /// ```
    pub fn first_difference(&self, other: &World) -> Option<Difference> {
        let mut entities: Vec<_> =
            self.storage.slots().iter().chain(other.storage.slots().iter()).collect();
        entities.sort();
        entities.dedup();
        let in_entities = entities.into_iter().find_map(|entity| {
            own_difference([self, other], entity).or_else(|| {
                let [mut attachments, mut others] = [Vec::new(), Vec::new()];
                self.checked_attachments(entity, &mut attachments);
                other.checked_attachments(entity, &mut others);
                attachments.append(&mut others);
                attachments.sort();
                attachments
                    .into_iter()
                    .find_map(|attachment| attachment_difference([self, other], entity, attachment))
            })
        });
        in_entities.or_else(|| {
            registry().resources().find_map(|it| resource_difference([self, other], it))
        })
    }
}

fn compare<T: PartialEq + Display>(
    entity: Entity,
    what: &str,
    [left, right]: [T; 2],
) -> Option<Difference> {
    (left != right).then(|| Difference::new(entity, what, left, right))
}

fn own_difference(worlds: [&World; 2], entity: Entity) -> Option<Difference> {
    let standings = || worlds.map(|world| world.standing(entity));
    compare(
        entity,
        "it",
        worlds.map(|world| if world.contains(entity) { "alive" } else { "absent" }),
    )
    .or_else(|| {
        compare(
            entity,
            "it",
            standings().map(|it| if it.is_enabled { "enabled" } else { "disabled" }),
        )
    })
    .or_else(|| compare(entity, "its parent", standings().map(|it| it.parent)))
    .or_else(|| compare(entity, "its next sibling", standings().map(|it| it.next_sibling)))
}

fn attachment_difference(
    worlds: [&World; 2],
    entity: Entity,
    attachment: Attachment,
) -> Option<Difference> {
    let states = worlds.map(|world| match world.storage.is_switched_on(entity, attachment) {
        None => "absent",
        Some(true) => "present",
        Some(false) => "disabled",
    });
    let values = worlds.map(|world| world.reflected(entity, attachment));
    let name = attachment.to_string();
    value_difference(entity, &name, states, values).or_else(|| {
        let [left, right] = worlds.map(|world| world.storage.followers(entity, attachment));
        let orders = ["target", "source"].into_iter().zip(left?).zip(right?);
        let mut differences = orders.filter_map(|((end, left), right)| {
            compare(entity, &format!("the next {end} after `{name}`"), [left, right])
        });
        Some(Difference { component: Some(name.clone()), ..differences.next()? })
    })
}

fn resource_difference(worlds: [&World; 2], info: &ComponentInfo) -> Option<Difference> {
    let values = worlds.map(|world| world.derived_resource(info)?.reflect());
    let states = values.map(|value| if value.is_some() { "present" } else { "absent" });
    value_difference(Entity::NONE, info.name(), states, values)
}

fn value_difference(
    entity: Entity,
    name: &str,
    states: [&str; 2],
    values: [Option<&dyn Reflect>; 2],
) -> Option<Difference> {
    let mut difference = compare(entity, &format!("`{name}`"), states).or_else(|| {
        let [left, right] = [values[0]?, values[1]?];
        let route = walk::first_difference(left, right, &|left, right| left == right)?;
        let field = path::spell(left, &route);
        let [left, right] =
            [path::follow(left, &route)?, path::follow(right, &route)?].map(Value::of);
        let mut difference = Difference::new(entity, format_args!("`{name}{field}`"), left, right);
        difference.field = (!field.is_empty()).then(|| field.trim_start_matches('.').to_owned());
        Some(difference)
    })?;
    difference.component = Some(name.to_owned());
    Some(difference)
}

impl World {
    /// Replaces `attachments` with the entity's kind and reflected components.
    fn checked_attachments(&self, entity: Entity, attachments: &mut Vec<Attachment>) {
        attachments.clear();
        self.storage.attachments(entity, attachments);
        attachments.retain(|attachment| is_checked(attachment.ty));
    }
}
