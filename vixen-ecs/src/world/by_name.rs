//! Working with components by their names, as an editor does.

use super::World;
use super::components::{Intent, overwrite_or_attach};
use crate::component::AnyComponent;
use crate::entity::Entity;
use crate::error::{Error, ErrorKind};
use crate::reflect::{KindId, Reflect, Value, path};
use crate::registry::{ComponentInfo, registry};
use crate::storage::{Attachment, Values};

/// Knows the ids that entities have in files. vixen-scene, which gives them, submits it.
#[doc(hidden)]
pub struct IdFinder {
    /// The entity that has an id, as seen from another.
    pub find: fn(&World, Entity, &str) -> Option<Entity>,
    pub id_of: fn(&World, Entity) -> Option<&str>,
}

inventory::collect!(IdFinder);

/// # Editing by name
///
/// A *name* is that of a component in files, with the key after it for an isotope:
/// `Light`, `Ammo[Primary]`. An edge has its target there, as the handle is displayed or by its id
/// in a scene: `Likes[3v1]`, `Likes[bob]`. An id that looks like a handle goes in double quotes.
/// A *path* goes on into the fields: `Light.colour.x`, `Quest.steps[2]`. An unknown name or field
/// is an error that gives the nearest one.
///
/// ```standalone_crate
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// #[derive(Clone, Zeroable, Component)]
/// struct Light { range: f32 }
///
/// impl DefaultComponent for Light {
///     fn default_value() -> Self { Self { range: 10.0 } }
/// }
///
/// let mut world = World::new();
/// let lamp = world.spawn(());
/// assert!(world.addable(lamp).iter().any(|info| info.name() == "Light"));
/// world.add_fresh(lamp, "Light")?;
/// assert_eq!(world.field(lamp, "Light.range")?, Value::Float(10.0));
/// world.set_field(lamp, "Light.range", 4)?;
/// assert_eq!(world.get::<Light>(lamp).unwrap().range, 4.0);
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
impl World {
    /// Attaches a component with its declared default, or else as zeroes.
    /// This is what an Add Component menu calls.
    ///
    /// # Errors
    /// If the name is unknown or ambiguous, and as [`add`](Self::add).
    pub fn add_fresh(&mut self, entity: Entity, name: &str) -> Result<(), Error> {
        let (info, attachment) = self.attachment_named(entity, name)?;
        self.permit(entity, &[attachment], Intent::Add)?;
        self.put(entity, attachment, info.fresh())
    }

    /// Attaches a component with a whole value, or overwrites with it. What the value omits is
    /// zero, and the hooks see no other value first.
    ///
    /// # Errors
    /// If the name is unknown or ambiguous, if the value does not fit, and as [`insert`](Self::insert).
    pub fn insert_by_name(
        &mut self,
        entity: Entity,
        name: &str,
        value: impl Into<Value>,
    ) -> Result<(), Error> {
        let (info, attachment) = self.attachment_named(entity, name)?;
        let mut draft = info.zero();
        self.write(&mut draft, &[], value.into()).map_err(|error| error.within(entity, name))?;
        self.put(entity, attachment, draft)
    }

    /// Drops a component, one key of an isotope, or an edge.
    ///
    /// # Errors
    /// If the name is unknown or ambiguous, and as [`remove`](Self::remove).
    pub fn remove_by_name(&mut self, entity: Entity, name: &str) -> Result<(), Error> {
        self.discard(entity, self.attachment_named(entity, name)?.1)
    }

    pub(crate) fn discard(&mut self, entity: Entity, attachment: Attachment) -> Result<(), Error> {
        self.change(entity, &[attachment], Intent::Remove, &mut |storage| {
            storage.discard_attachment(entity, attachment)
        })
    }

    /// Sets a component's own flag.
    ///
    /// # Errors
    /// If the name is unknown, ambiguous, an isotope's or a relation's, and as
    /// [`set_component_enabled`](Self::set_component_enabled).
    pub fn set_component_enabled_by_name(
        &mut self,
        entity: Entity,
        name: &str,
        enabled: bool,
    ) -> Result<(), Error> {
        let (info, attachment) = self.attachment_named(entity, name)?;
        if attachment.ty.is_keyed() {
            let what = if info.is_isotope() { "an isotope" } else { "an edge" };
            let message = format_args!("`{name}` is {what}, which has no flag; disable its entity");
            return Err(Error::new(ErrorKind::WrongValue, message));
        }
        self.switch(entity, attachment, enabled)
    }

    /// Whether the entity has the component, and its own flag is on.
    ///
    /// # Errors
    /// If the name is unknown or ambiguous.
    pub fn is_component_enabled_by_name(&self, entity: Entity, name: &str) -> Result<bool, Error> {
        Ok(self.storage.is_switched_on(entity, self.attachment_named(entity, name)?.1)
            == Some(true))
    }

    /// The names of the entity's components, sorted, without the transient ones. The edges of a
    /// relation are in the order of adding.
    pub fn component_names(&self, entity: Entity) -> Vec<String> {
        let mut attachments = Vec::new();
        self.storage.attachments(entity, &mut attachments);
        let mut named: Vec<_> = attachments
            .iter()
            .filter_map(|attachment| Some((registry().of(attachment.ty)?.name(), attachment)))
            .collect();
        named.retain(|(_, attachment)| attachment.ty.kind().is_none());
        named.sort_by_key(|&(name, attachment)| (name, attachment.ty));
        named.into_iter().map(|(name, attachment)| attachment.spell(name)).collect()
    }

    /// The name of the entity's [`Kind`](trait@crate::Kind), if it has one.
    pub fn kind_name(&self, entity: Entity) -> Option<&'static str> {
        Some(self.storage.kind(entity)?.name)
    }

    /// What the entity can still be given, by name. An isotope is listed while it has a free key,
    /// and a relation always.
    pub fn addable(&self, entity: Entity) -> Vec<&'static ComponentInfo> {
        let has_room = |info: &&ComponentInfo| {
            let ty = info.component_type();
            if info.is_relation() {
                return !self.is_despawning(entity);
            }
            let keys = ty.key_shape().map_or(1, |shape| shape.count());
            (0..keys)
                .any(|key| self.refusal(entity, &[Attachment { ty, key }], Intent::Add).is_none())
        };
        if self.contains(entity) {
            registry().iter().filter(has_room).collect()
        } else {
            Vec::new()
        }
    }

    /// The value at a path, which may be a whole component.
    ///
    /// # Errors
    /// If the path is unknown, or the entity lacks the component.
    pub fn field(&self, entity: Entity, path: &str) -> Result<Value, Error> {
        let (_, component, route) = self.resolve(entity, path)?;
        Ok(Value::of(path::follow(component, &route).expect("the route was resolved")))
    }

    /// Writes the value at a path, and fires the component's `on_set`.
    ///
    /// # Errors
    /// As [`field`](Self::field), and if the value does not fit. Nothing is written then.
    pub fn set_field(
        &mut self,
        entity: Entity,
        path: &str,
        value: impl Into<Value>,
    ) -> Result<(), Error> {
        let (attachment, _, route) = self.resolve(entity, path)?;
        let mut draft = Values::new(attachment.ty);
        draft.push_clone(
            self.storage.get_attachment(entity, attachment).expect("the attachment was resolved"),
        );
        self.write(&mut draft, &route, value.into()).map_err(|error| error.within(entity, path))?;
        self.put(entity, attachment, draft)
    }

    /// As [`field`](Self::field), for a path that starts with a resource which derives
    /// [`Resource`](trait@crate::Resource).
    ///
    /// # Errors
    /// If the path is unknown, or the world lacks the resource.
    pub fn resource_field(&self, path: &str) -> Result<Value, Error> {
        let (_, resource, route) = self.resolve_in_resource(path)?;
        let resource = resource.reflect().expect("a derived resource is reflected");
        Ok(Value::of(path::follow(resource, &route).expect("the route was resolved")))
    }

    /// As [`set_field`](Self::set_field), for such a path.
    ///
    /// # Errors
    /// As [`resource_field`](Self::resource_field), and if the value does not fit. Nothing is written then.
    pub fn set_resource_field(&mut self, path: &str, value: impl Into<Value>) -> Result<(), Error> {
        let (info, resource, route) = self.resolve_in_resource(path)?;
        let mut draft = Values::new(info.component_type());
        draft.push_clone(resource);
        self.write(&mut draft, &route, value.into()).map_err(|error| error.at(path))?;
        self.put_resource(info, Some(draft.get(0)));
        Ok(())
    }

    fn resolve_in_resource(
        &self,
        path: &str,
    ) -> Result<(&'static ComponentInfo, &dyn AnyComponent, Vec<usize>), Error> {
        let (info, fields) =
            registry().split_resource_path(path).map_err(|error| of_resource_path(error, path))?;
        let resource = self.derived_resource(info).ok_or(Error::missing_resource(info.name()))?;
        let reflected = resource.reflect().expect("a derived resource is reflected");
        let route = path::resolve(reflected, fields).map_err(|error| error.at(path))?;
        Ok((info, resource, route))
    }

    /// Writes into the one value of `draft`, at the end of a route that has been resolved.
    fn write(&self, draft: &mut Values, route: &[usize], value: Value) -> Result<(), Error> {
        let field = draft.get_mut(0).reflect_mut().and_then(|draft| path::follow_mut(draft, route));
        let is_kind = |target, kind: KindId| {
            let actual = self.storage.kind(target).and_then(|tag| tag.kind());
            !self.contains(target) || actual.is_some_and(|actual| actual.id.type_id == kind.type_id)
        };
        value.write(field.expect("the route was resolved"), &is_kind)
    }

    fn attachment_named(
        &self,
        entity: Entity,
        name: &str,
    ) -> Result<(&'static ComponentInfo, Attachment), Error> {
        let found = registry().attachment(name, &mut |spelt| self.target_named(entity, spelt));
        found.map_err(|error| of_component_path(error, name))
    }

    pub(crate) fn id_of(&self, entity: Entity) -> Option<&str> {
        inventory::iter::<IdFinder>().find_map(|finder| (finder.id_of)(self, entity))
    }

    fn target_named(&self, source: Entity, spelt: &str) -> Result<Entity, String> {
        let mut finders = inventory::iter::<IdFinder>();
        let id = path::read_id(spelt);
        Entity::parse(spelt)
            .or_else(|| finders.find_map(|finder| (finder.find)(self, source, &id)))
            .ok_or_else(|| "write an entity's id in its scene, or its handle, as `3v1`".to_owned())
    }

    fn resolve(
        &self,
        entity: Entity,
        path: &str,
    ) -> Result<(Attachment, &dyn Reflect, Vec<usize>), Error> {
        let found = registry().split_path(path, &mut |spelt| self.target_named(entity, spelt));
        let (_, attachment, fields) = found.map_err(|error| of_component_path(error, path))?;
        self.expect_attachment(entity, attachment)?;
        let component = self.reflected(entity, attachment).expect("a named component is reflected");
        let route = path::resolve(component, fields).map_err(|error| error.within(entity, path))?;
        Ok((attachment, component, route))
    }

    pub(crate) fn reflected(&self, entity: Entity, attachment: Attachment) -> Option<&dyn Reflect> {
        self.storage.get_attachment(entity, attachment)?.reflect()
    }

    /// Attaches the one value in `value`, or overwrites with it.
    pub(crate) fn put(
        &mut self,
        entity: Entity,
        attachment: Attachment,
        value: Values,
    ) -> Result<(), Error> {
        // An old value waits here, so that it is dropped last.
        let mut held = Some(value);
        self.change(entity, &[attachment], Intent::Insert, &mut |storage| {
            overwrite_or_attach(storage, entity, attachment.key, &mut held);
        })
    }
}

/// The registry's advice is for files. Code that names a resource needs another call instead.
fn of_component_path(error: Error, path: &str) -> Error {
    let name = first_name(path);
    if registry().find(name).is_some() || registry().find_resource(name).is_none() {
        return error;
    }
    let message =
        format_args!("`{name}` is a resource; use `resource_field` or `set_resource_field`");
    Error::new(ErrorKind::UnknownName, message)
}

fn of_resource_path(error: Error, path: &str) -> Error {
    let name = first_name(path);
    if registry().find_resource(name).is_some() || registry().find(name).is_none() {
        return error;
    }
    Error::new(
        ErrorKind::UnknownName,
        format_args!("`{name}` is a component; use `field` or `set_field`"),
    )
}

fn first_name(path: &str) -> &str {
    path.split(['.', '[']).next().unwrap_or(path)
}
