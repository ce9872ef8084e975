//! Why a world refused an operation.

use std::fmt::{self, Display};

use crate::entity::Entity;

/// An operation that the world's contents did not allow. Nothing was changed.
///
/// The message names the entity, the type and the fix.
///
/// ```
/// # use vixen_ecs::{ErrorKind, prelude::*};
/// # #[derive(Clone, bytemuck::Zeroable, Component)]
/// # struct Frozen;
/// let mut world = World::new();
/// let entity = world.spawn(Frozen);
/// let error = world.add::<Frozen>(entity).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::AlreadyPresent);
/// assert_eq!(error.entity(), Some(entity));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    entity: Option<Entity>,
    message: String,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The entity is not alive.
    NoSuchEntity,
    /// The entity already has the component.
    AlreadyPresent,
    /// The entity does not have the component.
    MissingComponent,
    /// The entity's kind requires the component.
    RequiredByKind,
    /// The entity is not of the kind.
    WrongKind,
    /// A hook touched a component that is being detached.
    Detaching,
    /// A hook gave a component, a child or a parent to an entity that is being despawned.
    Despawning,
    /// The parent is the entity itself or one of its descendants.
    Cycle,
    /// The entity does not match the query, or `single` found none.
    NoMatch,
    /// `single` found more than one entity.
    SeveralMatches,
    /// `get_disjoint_mut` was given one entity twice.
    DuplicateEntity,
    /// The world has no such resource.
    MissingResource,
    /// No component, key, field, variant or system has that name.
    UnknownName,
    /// Two types have that name.
    AmbiguousName,
    /// The value does not fit the field.
    WrongValue,
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The entity concerned, if there is one.
    pub fn entity(&self) -> Option<Entity> {
        self.0.entity
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self(Box::new(Details { kind, entity: None, message: message.to_string() }))
    }

    /// An error whose message goes on from "entity 3v1 ".
    #[cold]
    pub(crate) fn about(entity: Entity, kind: ErrorKind, predicate: impl Display) -> Self {
        let message = format!("entity {entity} {predicate}");
        Self(Box::new(Details { kind, entity: Some(entity), message }))
    }

    #[cold]
    pub(crate) fn no_such_entity(entity: Entity, action: impl Display) -> Self {
        let predicate = format_args!("is not alive, so cannot {action}; test with `contains`");
        Self::about(entity, ErrorKind::NoSuchEntity, predicate)
    }

    #[cold]
    pub(crate) fn already_present(entity: Entity, name: impl Display) -> Self {
        let predicate = format_args!("already has `{name}`; use `insert` to overwrite it");
        Self::about(entity, ErrorKind::AlreadyPresent, predicate)
    }

    #[cold]
    pub(crate) fn missing_component(entity: Entity, name: impl Display) -> Self {
        let predicate = format_args!("has no `{name}`; add it first, or test with `has`");
        Self::about(entity, ErrorKind::MissingComponent, predicate)
    }

    #[cold]
    pub(crate) fn despawning(entity: Entity, refused: impl Display) -> Self {
        let predicate = format_args!("is being despawned, so it takes no new {refused}");
        Self::about(entity, ErrorKind::Despawning, predicate)
    }

    /// Says where in a component the error arose.
    pub(crate) fn within(mut self, entity: Entity, path: &str) -> Self {
        self.0.message = format!("`{path}` of entity {entity}: {}", self.0.message);
        self.0.entity = Some(entity);
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

impl std::error::Error for Error {}
