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
#[derive(Clone)]
pub struct Error(Cause);

#[derive(Clone)]
enum Cause {
    Written(Box<Details>),
    /// Games provoke some errors in every frame and never print them, so these cost nothing to make.
    Stock(Entity, &'static Phrase, &'static str),
    MissingResource(&'static str),
    /// It has what gives the query's name.
    Query(ErrorKind, Option<Entity>, fn() -> String),
}

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    entity: Option<Entity>,
    message: String,
}

/// What a message says of an entity before and after a name or an action.
pub(crate) struct Phrase(ErrorKind, &'static str, &'static str);

impl Phrase {
    pub(crate) const DEAD: &Self =
        &Self(ErrorKind::NoSuchEntity, "is not alive, so cannot ", "; test with `contains`");
    pub(crate) const DEAD_TO_GAIN: &Self = &Self(
        ErrorKind::NoSuchEntity,
        "is not alive, so cannot be given `",
        "`; test with `contains`",
    );
    pub(crate) const DEAD_TO_LOSE: &Self =
        &Self(ErrorKind::NoSuchEntity, "is not alive, so cannot lose `", "`; test with `contains`");
    pub(crate) const PRESENT: &Self =
        &Self(ErrorKind::AlreadyPresent, "already has `", "`; use `insert` to overwrite it");
    pub(crate) const MISSING: &Self =
        &Self(ErrorKind::MissingComponent, "has no `", "`; add it first, or test with `get`");

    #[inline]
    pub(crate) fn of(&'static self, entity: Entity, words: &'static str) -> Error {
        Error(Cause::Stock(entity, self, words))
    }

    /// As [`of`](Self::of), for words that have to be written out.
    #[cold]
    pub(crate) fn spelling(&self, entity: Entity, words: impl Display) -> Error {
        Error::about(entity, self.0, format_args!("{}{words}{}", self.1, self.2))
    }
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
    /// A system returned an error of its own.
    SystemFailed,
    /// More events were sent than can be held for a reader, or a save has some for one that is gone.
    EventsLost,
}

impl Error {
    /// The cause.
    #[inline]
    pub fn kind(&self) -> ErrorKind {
        match &self.0 {
            Cause::Written(details) => details.kind,
            Cause::Stock(_, phrase, _) => phrase.0,
            Cause::MissingResource(_) => ErrorKind::MissingResource,
            Cause::Query(kind, ..) => *kind,
        }
    }

    /// The entity concerned, if there is one.
    pub fn entity(&self) -> Option<Entity> {
        match &self.0 {
            Cause::Written(details) => details.entity,
            Cause::Stock(entity, ..) => Some(*entity),
            Cause::MissingResource(_) => None,
            Cause::Query(_, entity, _) => *entity,
        }
    }

    #[cold]
    fn written(kind: ErrorKind, entity: Option<Entity>, message: String) -> Self {
        Self(Cause::Written(Box::new(Details { kind, entity, message })))
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self::written(kind, None, message.to_string())
    }

    /// An error whose message goes on from "entity 3v1 ".
    #[cold]
    pub(crate) fn about(entity: Entity, kind: ErrorKind, predicate: impl Display) -> Self {
        Self::written(kind, Some(entity), format!("entity {entity} {predicate}"))
    }

    #[cold]
    pub(crate) fn despawning(entity: Entity, refused: impl Display) -> Self {
        let predicate = format_args!("is being despawned, so it takes no new {refused}");
        Self::about(entity, ErrorKind::Despawning, predicate)
    }

    #[inline]
    pub(crate) fn missing_resource(name: &'static str) -> Self {
        Self(Cause::MissingResource(name))
    }

    #[inline]
    pub(crate) fn of_query(kind: ErrorKind, entity: Option<Entity>, name: fn() -> String) -> Self {
        Self(Cause::Query(kind, entity, name))
    }

    /// For a command, whose `twin` does nothing where it fails.
    #[cold]
    pub(crate) fn advising_twin(self, twin: &str) -> Self {
        use ErrorKind::*;
        let text = self.to_string();
        let message = match (self.kind(), text.rsplit_once("; ")) {
            (NoSuchEntity | MissingComponent | MissingResource, Some((cause, _))) => {
                format!("{cause}; use `{twin}` if that can happen")
            }
            (AlreadyPresent, _) => format!("{text}, or `{twin}` to keep it"),
            _ => return self,
        };
        Self::written(self.kind(), self.entity(), message)
    }

    /// Says where in a resource the error arose.
    pub(crate) fn at(self, path: &str) -> Self {
        Self::written(self.kind(), None, format!("`{path}`: {self}"))
    }

    /// Says where in a component the error arose.
    pub(crate) fn within(self, entity: Entity, path: &str) -> Self {
        Self::written(self.kind(), Some(entity), format!("`{path}` of entity {entity}: {self}"))
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (self.kind(), self.entity()) == (other.kind(), other.entity())
            && self.to_string() == other.to_string()
    }
}

impl Eq for Error {}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Cause::Written(details) => f.write_str(&details.message),
            Cause::Stock(entity, phrase, words) => phrase.spelling(*entity, words).fmt(f),
            Cause::MissingResource(name) => write!(
                f,
                "the world has no resource `{name}`; call `insert_resource` first, and for a system before the run"
            ),
            Cause::Query(kind, entity, name) => {
                let query = name();
                match (kind, entity) {
                    (ErrorKind::NoMatch, Some(entity)) => {
                        write!(f, "entity {entity} does not match {query}; test with `contains`")
                    }
                    (_, Some(entity)) => {
                        write!(
                            f,
                            "entity {entity} is given twice to {query}; pass distinct entities"
                        )
                    }
                    (ErrorKind::NoMatch, None) => {
                        write!(f, "no entity matches {query}; use `iter` unless exactly one must")
                    }
                    (_, None) => {
                        write!(
                            f,
                            "several entities match {query}; use `iter` unless exactly one must"
                        )
                    }
                }
            }
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}
