//! An edit of some fields of a value. Undoing it leaves the others as a running game has made them.

#![doc(hidden)]

use vixen_ecs::__dynamic::walk::{self, Group};
use vixen_ecs::__dynamic::{self as ecs, Attachment, Values, path};
use vixen_ecs::{ComponentInfo, Entity, Error, Reflect, World};

use super::edit::{Renamed, WorldEdit, remap_attachment, remap_value};
use super::resources::clone_resource;

/// Where a value is.
#[derive(Clone, Copy)]
pub enum Holder {
    Entity(Entity, Attachment),
    Resource(&'static ComponentInfo),
}

pub struct Amendment {
    pub(super) holder: Holder,
    /// Only what differs from this is written. `None` stands for the value that the world has.
    base: Option<Values>,
    wanted: Values,
}

impl Holder {
    fn clone_value(self, world: &World) -> Option<Values> {
        match self {
            Self::Entity(entity, attachment) => ecs::clone_attachment(world, entity, attachment),
            Self::Resource(info) => clone_resource(world, info),
        }
    }

    fn put(self, value: Values) -> WorldEdit {
        match self {
            Self::Entity(entity, attachment) => WorldEdit::Put(entity, attachment, value),
            Self::Resource(info) => WorldEdit::PutResource(info, Some(value)),
        }
    }
}

impl WorldEdit {
    /// Overwrites a value with an edited copy of it.
    pub fn amend(holder: Holder, wanted: Values) -> Self {
        Self::Amend(Box::new(Amendment { holder, base: None, wanted }))
    }
}

impl Amendment {
    /// Those of the fields that it writes.
    pub(super) fn routes(&self) -> Vec<Vec<usize>> {
        match &self.base {
            Some(base) => walk::differences(reflected(base), reflected(&self.wanted)),
            None => vec![Vec::new()],
        }
    }

    /// Returns the reverse, which also takes back what the hooks have done to the value.
    pub(super) fn make(self, world: &mut World, renamed: &mut Renamed) -> Result<WorldEdit, Error> {
        let holder = self.holder;
        // The game may have removed it.
        let Some(before) = holder.clone_value(world) else { return Ok(WorldEdit::NOTHING) };
        let whole_reverse = holder.put(self.applied_to(&before)).make(world, renamed)?;
        let Some(after) = holder.clone_value(world) else { return Ok(whole_reverse) };
        Ok(WorldEdit::Amend(Box::new(Self { holder, base: Some(after), wanted: before })))
    }

    fn applied_to(self, current: &Values) -> Values {
        let Some(base) = &self.base else { return self.wanted };
        let mut amended = current.clone();
        for route in self.routes() {
            let piece = path::follow(reflected(&self.wanted), &route);
            let value = amended.get_mut(0).reflect_mut();
            let place = value.and_then(|value| same_place(value, reflected(base), &route));
            if let Some((piece, place)) = piece.zip(place) {
                walk::copy(piece, place);
            }
        }
        amended
    }

    pub(super) fn remap(&mut self, renamed: &Renamed) {
        if let Holder::Entity(entity, attachment) = &mut self.holder {
            remap_attachment(entity, attachment, renamed);
        }
        for value in self.base.iter_mut().chain([&mut self.wanted]) {
            remap_value(value, renamed);
        }
    }
}

fn reflected(value: &Values) -> &dyn Reflect {
    value.get(0).reflect().expect("an editor shows only what is reflected")
}

/// The place in `value` that `route` leads to in `model`, unless its variant, element or key has gone.
fn same_place<'v>(
    mut value: &'v mut dyn Reflect,
    mut model: &dyn Reflect,
    route: &[usize],
) -> Option<&'v mut dyn Reflect> {
    for &index in route {
        let own_index = match Group::of(model)? {
            Group::Map(_) => index_of_key(value, walk::key(model, index)?)?,
            Group::Variant(..) if value.form() != model.form() => return None,
            _ => index,
        };
        value = value.child_mut(own_index)?;
        model = model.child(index)?;
    }
    Some(value)
}

fn index_of_key(map: &dyn Reflect, wanted: &dyn Reflect) -> Option<usize> {
    let mut keys = (0..).map_while(|index| walk::key(map, index));
    keys.position(|key| walk::differences(key, wanted).is_empty())
}
