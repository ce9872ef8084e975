//! An edge as a part of a bundle.

use std::{fmt, mem};

use super::{Attachment, Bundle, BundleInfo, ComponentType, Locate, RawBundle, Take, Values};
use crate::component::Relation;
use crate::entity::Entity;

/// An edge in a [`Bundle`](trait@Bundle), from the entity that gets the bundle to a target. Like
/// the bundle's components, it is there before the first hook.
///
/// If the target is gone, `insert` fails. A spawn then goes as if the target had been despawned
/// just afterwards: it has no such edge, and with `despawn_with_target` the new entity goes too.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::{Edge, prelude::*}};
/// # #[derive(Clone, Zeroable, Component)] struct Missile;
/// #[derive(Clone, Zeroable, Component)]
/// #[vixen(relation, exclusive)]
/// struct Hunts;
///
/// let mut world = World::new();
/// world.on_add::<Missile>(|world, missile| assert!(world.relations::<Hunts>().target(missile).is_some()));
/// let plane = world.spawn(());
/// world.spawn((Missile, Edge::new(plane, Hunts)));
/// ```
///
/// A call that takes only a bundle's type has no target, and so refuses one:
///
/// ```compile_fail,E0080
/// # use {bytemuck::Zeroable, vixen_ecs::{Edge, prelude::*}};
/// # #[derive(Clone, Zeroable, Component)] #[vixen(relation)] struct Hunts;
/// _ = World::new().remove::<Edge<Hunts>>(Entity::NONE);
/// ```
#[derive(Clone)]
pub struct Edge<T> {
    target: Entity,
    /// `None` once it has been taken out of its bundle.
    value: Option<T>,
}

impl<T: Relation> Edge<T> {
    /// The edge to `target` that has this value.
    pub const fn new(target: Entity, value: T) -> Self {
        Self { target, value: Some(value) }
    }
}

impl<T: fmt::Debug> fmt::Debug for Edge<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_tuple("Edge");
        fields.field(&self.target);
        if let Some(value) = &self.value {
            fields.field(value);
        }
        fields.finish()
    }
}

/// The edges that have been taken out of a bundle, each with its one value.
#[doc(hidden)]
#[derive(Default)]
pub struct LooseEdges(pub(crate) Vec<(Attachment, Values)>);

impl LooseEdges {
    /// It replaces an earlier one that an `insert` would.
    fn push(&mut self, edge: Attachment, value: Values) {
        let is_exclusive = edge.ty.relation().is_some_and(|rules| rules.is_exclusive);
        let is_replaced =
            |earlier: Attachment| earlier == edge || is_exclusive && earlier.ty == edge.ty;
        match self.0.iter_mut().find(|(earlier, _)| is_replaced(*earlier)) {
            Some(earlier) => *earlier = (edge, value),
            None => self.0.push((edge, value)),
        }
    }
}

/// For a `const` block, which has the compiler name the call that made the mistake.
pub const fn refuse_edges<B: Bundle>() {
    assert!(
        !B::HAS_EDGE,
        "an `Edge` can only be spawned or inserted; to add or remove one, use `relations_mut`"
    );
}

#[diagnostic::do_not_recommend]
impl<T: Relation> Bundle for Edge<T> {}

// SAFETY: no method visits a component, and `write` runs no `Drop`.
unsafe impl<T: Relation> RawBundle for Edge<T> {
    const HAS_TABLE_COMPONENT: bool = false;
    const HAS_SPARSE_COMPONENT: bool = false;
    const HAS_EDGE: bool = true;

    type Places = ();
    type BundlePieces = ();

    fn bundle_info() -> &'static BundleInfo {
        <()>::bundle_info()
    }

    fn list_types(_: &mut Vec<&'static ComponentType>) {}

    fn any_bucket(_: &impl Fn(usize) -> bool) -> bool {
        false
    }

    fn all_sparse(_: &impl Fn(usize) -> bool) -> bool {
        true
    }

    fn for_each_in_tables(_: &mut impl FnMut(usize)) {}

    fn without_edges(mut self, edges: &mut LooseEdges) -> Self {
        if let Some(value) = self.value.take() {
            edges.push(Attachment::edge(ComponentType::of::<T>(), self.target), Values::one(value));
        }
        self
    }

    fn into_bundle_pieces(self) {}

    fn places(_: &mut impl Locate) {}

    fn take(_: &mut impl Take) -> Option<Self> {
        Some(Self { target: Entity::NONE, value: None })
    }

    unsafe fn write(self, (): (), _: usize) {
        mem::forget(self);
    }
}
