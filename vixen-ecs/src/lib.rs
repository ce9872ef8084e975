//! A fast entity-component-system in which a component is zeroed memory in a column.
//!
//! [`World::add`] hands back zeroes, always. A type whose zero is useless implements
//! [`DefaultComponent`], which is honoured only where it is asked for by name.
//!
//! ```
//! use bytemuck::Zeroable;
//! use vixen_ecs::prelude::*;
//!
//! #[derive(Clone, Copy, Zeroable, Component)]
//! struct Position(f32);
//!
//! #[derive(Clone, Copy, Zeroable, Component)]
//! struct Velocity(f32);
//!
//! let mut world = World::new();
//! let ship = world.spawn(Velocity(3.0));
//! world.add::<Position>(ship)?;
//! world.query_mut::<(&mut Position, &Velocity)>().for_each(|(p, v)| p.0 += v.0);
//! assert_eq!(world.get::<Position>(ship).unwrap().0, 3.0);
//! # Ok::<(), vixen_ecs::Error>(())
//! ```
//!
//! Start at [`World`], [`Component`](trait@Component), [`Query`] and [`Schedule`]. Scene files
//! are in the crate `vixen-scene`.
//!
//! | Feature | Default | Gives |
//! |---|---|---|
//! | `parallel` | on | Threads for [`Query::par_for_each`] and [`Schedule`], through rayon |
//! | `tracing` | off | A span for each schedule, system and queue of commands |
//! | `glam-0-33`, `glam-0-34` | off | [`Reflect`](trait@Reflect) for that glam's vectors, quaternions and matrices |
//! | `serde` | off | `Foreign`, and serde's traits for [`Text`], [`List`], [`Opt`], [`Map`] and [`Entity`] |

// The derives name this crate, also when they are used inside it.
extern crate self as vixen_ecs;

mod entity;
mod error;
mod opaque;
mod suggest;
#[cfg(feature = "parallel")]
mod threads;
mod tuples;
mod type_map;
mod unwind;

// The layers, each of which uses only those above it.
mod collections;
mod component;
mod reflect;

mod stopwatch;
mod storage;

mod query;
mod registry;

mod world;

mod probe;
mod snapshot;
mod system;

#[doc(hidden)]
#[path = "dynamic.rs"]
pub mod __dynamic;
#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

#[cfg(feature = "serde")]
pub use collections::Foreign;
pub use collections::{List, Map, Opt, Text};
pub use component::{
    Component, DefaultComponent, Event, Handle, Isotope, IsotopeKey, Relation, Resource,
    TableComponent, TrackedComponent,
};
pub use entity::Entity;
pub use error::{Error, ErrorKind};
pub use query::{
    Added, Changed, Chunked, Chunks, Has, IncludeDisabled, IsotopeIter, IsotopeIterMut,
    IsotopeWriter, Isotopes, IsotopesOf, Mut, OfKind, Or, Query, QueryData, QueryFilter, QueryIter,
    ReadOnly, RelationIter, RelationIterMut, RelationWriter, Relations, With, Without, WorldQuery,
};
pub use reflect::{FieldInfo, MapKey, Reflect, TypeInfo, Value, VariantInfo};
pub use registry::{ComponentInfo, Registry, RegistryIter, registry};
pub use snapshot::{Difference, Differences, Snapshot};
pub use storage::{Bundle, Edge};
pub use system::{
    Commands, Condition, Conditional, Evaluate, EventReader, EventWriter, FixedStep, Hierarchy,
    InState, IntoSystem, Local, Not, ParCommands, Phase, Removed, Res, ResMut, RunError,
    RunFailure, Schedule, Single, SystemParam, Time, Timer, in_state, not,
};
pub use vixen_ecs_derive::{
    Bundle, Component, Event, IsotopeKey, Kind, QueryData, Reflect, Resource, SystemParam,
};
pub use world::{
    Ancestors, Children, Descendants, HookId, IsotopesMut, Kind, KindBundle, KindHas, RelationsMut,
    SceneRoot, Transient, View, ViewMut, World,
};

/// The names that most games need. The others come from the crate's root, among them `Map`,
/// `Time` and `Timer`, which many games have of their own.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        Added, Bundle, Changed, Children, Chunked, Chunks, Commands, Component, ComponentInfo,
        DefaultComponent, Descendants, Difference, Entity, Event, EventReader, EventWriter,
        FieldInfo, Handle, Has, Hierarchy, HookId, IncludeDisabled, IntoSystem, Isotope,
        IsotopeIter, IsotopeIterMut, IsotopeKey, IsotopeWriter, Isotopes, IsotopesMut, IsotopesOf,
        Kind, KindBundle, KindHas, List, Local, Mut, OfKind, Opt, Or, Query, QueryData,
        QueryFilter, QueryIter, ReadOnly, Reflect, Registry, RegistryIter, RelationWriter,
        Relations, Removed, Res, ResMut, Resource, SceneRoot, Schedule, Single, Snapshot,
        SystemParam, TableComponent, Text, TrackedComponent, Transient, TypeInfo, Value,
        VariantInfo, View, ViewMut, With, Without, World, WorldQuery, register_component,
    };
}
