//! What a type declares in order to be stored.

mod descriptor;
mod event;
mod isotope;
mod kind;
mod relation;
mod resource;
mod state;

use bytemuck::Zeroable;

pub use descriptor::{AnyComponent, Descriptor, IdCell, IsCopy, Reflection, Role, Stored};
pub use event::{DeclaresEvent, Event, Waiting};
pub use isotope::{Isotope, IsotopeKey, Key, KeyCodec, KeyName, KeyShape};
pub use kind::{DeclaresKind, Handle, KindInfo, KindTag};
pub use relation::{Relation, RelationRules};
pub use resource::Resource;
pub use state::{NamesState, Spellings, Standing, Transition, UntilExit};

/// Data that an entity can hold. Only `#[derive(Component)]` implements this.
///
/// A component is `Zeroable + Clone + Send + Sync + 'static`. It need not be `Copy` or `Pod`. A
/// unit struct is a tag, and takes no memory. The derive is all the registration there is.
///
/// ```
/// use bytemuck::Zeroable;
/// use vixen_ecs::prelude::*;
///
/// #[derive(Clone, Zeroable, Component)]
/// struct Quest {
///     title: Text,
///     giver: Entity,
///     #[vixen(alias = "gold")]
///     reward: Opt<u32>,
/// }
/// ```
///
/// | `#[vixen(..)]` | On | Meaning |
/// |---|---|---|
/// | `name = ".."` | type | Its name in files; otherwise the type's own, with no module path |
/// | `alias = ".."` | type, field, variant | An old name that still loads |
/// | `transient` | type | Never in files, the menu or checksums; its fields need no `Reflect` |
/// | `sparse` | type | Kept outside the tables, so adding and removing it moves no row |
/// | `tracked` | type | Keeps change ticks, for [`Added`](crate::Added) and [`Changed`](crate::Changed) |
/// | `isotope = Key` | type | Implements [`Isotope`] instead: an entity can hold one for each key |
/// | `relation` | type | Implements [`Relation`] instead: each value links two entities |
/// | `replicated` | type | A server sends it to its clients. A resource or an event can say this too. |
/// | `private` | field | Never sent to a client |
/// | `precision = 0.01` | field | Its floats are sent rounded to that step |
/// | `skip` | field | Not saved, and zero after a load; needs no `Reflect` |
/// | `recursive` | field | In a generic type: the field holds that type again, through an alias or another type |
/// | `colour` | field | Three or four numbers, for which the inspector shows a colour picker |
/// | `range = 0.0..=1.0` | field | The inspector shows a slider, and `check` warns of a number outside it |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "derive it: `#[derive(Clone, Zeroable, Component)]`",
    note = "an isotope is not a simple component: use `world.isotopes::<T>()` or `isotopes_mut`",
    note = "nor is a relation: use `world.relations::<T>()` or `relations_mut`"
)]
pub trait Component: Stored {}

/// The value that a type starts with where a default is asked for by name.
///
/// That is `add_default`, the editor's Add Component menu, a list's element or an `Opt`'s value
/// that the editor creates, and a kind's field marked `default`.
/// `add` and loading a scene never consult it, and nothing consults `Default`.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// #[derive(Clone, Zeroable, Component)]
/// struct Health(f32);
///
/// impl DefaultComponent for Health {
///     fn default_value() -> Self {
///         Self(100.0)
///     }
/// }
///
/// let mut world = World::new();
/// let [zeroed, fresh] = [world.spawn(()), world.spawn(())];
/// world.add::<Health>(zeroed)?;
/// world.add_default::<Health>(fresh)?;
/// assert_eq!(world.get::<Health>(zeroed).unwrap().0, 0.0);
/// assert_eq!(world.get::<Health>(fresh).unwrap().0, 100.0);
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` declares no default",
    note = "use `add` to get zeroes, or write `impl DefaultComponent for {Self}`",
    note = "`Default` is never consulted"
)]
pub trait DefaultComponent: Zeroable {
    /// The declared default.
    fn default_value() -> Self;
}

/// A component that is stored in tables: one that is not `#[vixen(sparse)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is sparse, so its values do not form slices",
    note = "use `for_each` or `iter` instead of `chunks`, or remove `#[vixen(sparse)]`"
)]
pub trait TableComponent: Component {}

/// A component that keeps change ticks: one that is `#[vixen(tracked)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` keeps no change ticks, so `Added` and `Changed` cannot see it",
    note = "put `#[vixen(tracked)]` on `{Self}`"
)]
pub trait TrackedComponent: Component {}
