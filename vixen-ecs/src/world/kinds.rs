//! Static archetypes, with typed handles.

use std::marker::PhantomData;

use bytemuck::Zeroable;

use super::World;
use super::edges::split;
use crate::component::{Component, DeclaresKind, Handle, KindTag, Relation};
use crate::entity::Entity;
use crate::error::{Error, ErrorKind, Phrase};
use crate::opaque::debug_by_name;
use crate::storage::{Bundle, BundlePieces, Edge, InfoOf, Storage};
use crate::tuples::for_each_tuple;

/// A fixed set of components that an entity is spawned with, and keeps.
/// Only `#[derive(Kind)]` implements this.
///
/// Initialisers run in dependency order, only for what the caller did not give, and never on a
/// load. `#[vixen(name = "..")]` and `#[vixen(alias = "..")]` work as on a component.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Position(f32);
/// # #[derive(Clone, Zeroable, Component)] struct Health(f32);
/// # #[derive(Clone, Zeroable, Component)] struct Armour(f32);
/// # #[derive(Clone, Zeroable, Component)] struct Shield;
/// # impl DefaultComponent for Health { fn default_value() -> Self { Self(100.0) } }
/// #[derive(Kind)]
/// struct Tank {
///     position: Position, // zero unless given
///     #[vixen(default)]
///     health: Health, // the declared default unless given
///     #[vixen(init = armour_for(health))]
///     armour: Armour,
///     shield: Option<Shield>, // absent unless given
/// }
///
/// fn armour_for(health: &Health) -> Armour {
///     Armour(health.0 / 4.0)
/// }
///
/// let mut world = World::new();
/// let tank: Handle<Tank> = world.spawn_kind::<Tank>(Position(1.0));
/// assert_eq!(world.view(tank)?.get::<Armour>().0, 25.0);
/// assert!(world.view(tank)?.get::<Shield>().is_none());
/// assert!(world.remove::<Health>(tank.entity()).is_err());
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kind",
    note = "derive it: `#[derive(Kind)]`"
)]
pub trait Kind: BuildsKind {}

#[doc(hidden)]
pub trait BuildsKind: DeclaresKind {
    /// Fills in what is not given, and then spawns.
    fn build(given: &mut impl BundlePieces, spawner: Spawner<'_>) -> Entity;
}

/// The part of a world that a kind's derive may use.
#[doc(hidden)]
pub struct Spawner<'w>(&'w mut Storage);

impl Spawner<'_> {
    #[inline]
    pub fn spawn<K: Kind, B: Bundle>(&mut self, required: B) -> Entity {
        self.0.spawn(InfoOf::get(), (KindTag::<K>::zeroed(), required))
    }

    #[inline]
    pub fn add<T: Component>(&mut self, entity: Entity, optional: Option<T>) {
        if let Some(component) = optional {
            self.0.insert(entity, InfoOf::get(), component);
        }
    }
}

/// Says that a [`Kind`] lists the component `T`. Only the derive implements this.
#[diagnostic::on_unimplemented(
    message = "the kind `{Self}` has no `{T}`",
    note = "add a field of type `{T}` to `{Self}`, or use the plain `Entity` from `handle.entity()`"
)]
pub trait KindHas<T: Component>: Kind {
    #[doc(hidden)]
    type Presence: Presence;
}

pub trait Presence {
    type Of<T>;
    fn expect<T>(found: Option<T>) -> Self::Of<T>;
}

#[doc(hidden)]
pub struct Required;
#[doc(hidden)]
pub struct Optional;

impl Presence for Required {
    type Of<T> = T;

    fn expect<T>(found: Option<T>) -> T {
        found.expect("a required component cannot be removed")
    }
}

impl Presence for Optional {
    type Of<T> = Option<T>;

    fn expect<T>(found: Option<T>) -> Option<T> {
        found
    }
}

/// A [`Bundle`] of components that the kind `K` lists, and of any [`Edge`]s.
// The derive implements this for each component. With a blanket impl over `KindHas`, the compiler
// would blame a whole tuple and not its stray member.
#[diagnostic::on_unimplemented(
    message = "the kind `{K}` has no `{Self}`",
    note = "add a field of type `{Self}` to `{K}`, or `insert` it after spawning"
)]
pub trait KindBundle<K>: Bundle {}

#[diagnostic::do_not_recommend]
impl<K, T: Relation> KindBundle<K> for Edge<T> {}

macro_rules! tuple {
    ($($type:ident $index:tt)*) => {
        impl<Of, $($type: KindBundle<Of>),*> KindBundle<Of> for ($($type,)*) {}
    };
}

for_each_tuple!(tuple);

/// # Kinds
impl World {
    /// Makes an entity of the kind `K`, from `given` and from what the kind says of the rest.
    pub fn spawn_kind<K: Kind>(&mut self, given: impl KindBundle<K>) -> Handle<K> {
        fn into_bundle_pieces<B: Bundle>(bundle: B) -> impl BundlePieces {
            // Looking the bundle up is what refuses a type that is given twice.
            InfoOf::<B>::get();
            bundle.into_bundle_pieces()
        }

        let (given, edges) = split(given);
        let entity = K::build(&mut into_bundle_pieces(given), Spawner(&mut self.storage));
        self.link_and_announce([(entity, edges)], |world| world.announce_if_heard(&[entity]));
        Handle::new(entity)
    }

    /// The typed handle of `entity`.
    ///
    /// # Errors
    /// If it is not alive, or was not spawned as a `K`.
    pub fn handle<K: Kind>(&self, entity: Entity) -> Result<Handle<K>, Error> {
        if self.has::<KindTag<K>>(entity) {
            return Ok(Handle::new(entity));
        }
        let name = K::KIND_INFO.id.name;
        if !self.contains(entity) {
            return Err(Phrase::DEAD.spelling(entity, format_args!("be a `{name}`")));
        }
        let predicate = format_args!("is not a `{name}`; only `spawn_kind` and scenes give a kind");
        Err(Error::about(entity, ErrorKind::WrongKind, predicate))
    }

    /// Reads the components of an entity of a kind.
    ///
    /// # Errors
    /// As [`handle`](Self::handle).
    pub fn view<K: Kind>(&self, handle: Handle<K>) -> Result<View<'_, K>, Error> {
        Ok(View {
            entity: self.handle::<K>(handle.entity())?.entity(),
            world: self,
            kind: PhantomData,
        })
    }

    /// Writes the components of an entity of a kind.
    ///
    /// # Errors
    /// As [`handle`](Self::handle).
    pub fn view_mut<K: Kind>(&mut self, handle: Handle<K>) -> Result<ViewMut<'_, K>, Error> {
        Ok(ViewMut {
            entity: self.handle::<K>(handle.entity())?.entity(),
            world: self,
            kind: PhantomData,
        })
    }
}

/// `R` if the kind `K` requires `T`, and `Option<R>` if `T` is optional.
type Found<K, T, R> = <<K as KindHas<T>>::Presence as Presence>::Of<R>;

/// A live entity of the kind `K`. It comes from [`World::view`].
pub struct View<'w, K> {
    world: &'w World,
    entity: Entity,
    kind: PhantomData<fn() -> K>,
}

impl<'w, K: Kind> View<'w, K> {
    /// `&T` for a required component, and `Option<&T>` for an optional one.
    pub fn get<T: Component>(&self) -> Found<K, T, &'w T>
    where
        K: KindHas<T>,
    {
        K::Presence::expect(self.world.get(self.entity))
    }
}

/// A live entity of the kind `K`. It comes from [`World::view_mut`].
pub struct ViewMut<'w, K> {
    world: &'w mut World,
    entity: Entity,
    kind: PhantomData<fn() -> K>,
}

impl<K: Kind> ViewMut<'_, K> {
    /// As [`View::get`].
    pub fn get<T: Component>(&self) -> Found<K, T, &T>
    where
        K: KindHas<T>,
    {
        K::Presence::expect(self.world.get(self.entity))
    }

    /// `&mut T` for a required component, and `Option<&mut T>` for an optional one.
    pub fn get_mut<T: Component>(&mut self) -> Found<K, T, &mut T>
    where
        K: KindHas<T>,
    {
        K::Presence::expect(self.world.get_mut(self.entity))
    }
}

debug_by_name!(View<'w, K>);
debug_by_name!(ViewMut<'w, K>);
