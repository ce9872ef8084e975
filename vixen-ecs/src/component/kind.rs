//! The tag that marks an entity's kind, and the typed handle.

use std::any::TypeId;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use bytemuck::Zeroable;

use super::{Component, Descriptor, IsCopy, Role, Stored};
use crate::entity::Entity;
use crate::reflect::{Access, KindId, Leaf, LeafMut, LeafType, Reflect, Shape, TypeInfo, zero};

#[doc(hidden)]
pub trait DeclaresKind: 'static {
    const KIND_INFO: &'static KindInfo;
}

#[doc(hidden)]
pub struct KindInfo {
    pub id: KindId,
    pub required: &'static [TypeId],
    /// The file and the line that declare it.
    pub source: (&'static str, u32),
}

/// An entity's kind is this hidden component, so queries, clones and snapshots get it for free.
#[derive(Zeroable)]
#[zeroable(bound = "")]
pub struct KindTag<K>(PhantomData<fn() -> K>);

impl<K> Copy for KindTag<K> {}

impl<K> Clone for KindTag<K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K: DeclaresKind> Component for KindTag<K> {}

impl<K: DeclaresKind> Stored for KindTag<K> {
    const DESCRIPTOR: Descriptor<Self> = Descriptor {
        name: K::KIND_INFO.id.name,
        role: Role::Kind(K::KIND_INFO),
        tracked: false,
        reflection: None,
        is_copy: || Some(IsCopy::EVIDENCE),
        id: None,
    };
}

/// An [`Entity`] that is known to have been spawned as the [`Kind`](trait@crate::Kind) `K`.
///
/// It works as a field of a component. Its zero is [`Handle::NONE`].
#[derive(Zeroable)]
#[zeroable(bound = "")]
pub struct Handle<K> {
    entity: Entity,
    kind: PhantomData<fn() -> K>,
}

impl<K> Handle<K> {
    /// The handle of no entity.
    pub const NONE: Self = Self::new(Entity::NONE);

    pub(crate) const fn new(entity: Entity) -> Self {
        Self { entity, kind: PhantomData }
    }

    /// Whether this is [`Handle::NONE`].
    pub const fn is_none(self) -> bool {
        self.entity.is_none()
    }

    /// The plain handle, for every call that is not about kinds.
    pub const fn entity(self) -> Entity {
        self.entity
    }
}

impl<K: DeclaresKind> Reflect for Handle<K> {}

impl<K: DeclaresKind> Access for Handle<K> {
    fn type_info() -> &'static TypeInfo {
        &const {
            TypeInfo::builtin::<Self>(
                "Handle",
                Shape::Leaf(LeafType::Entity(Some(K::KIND_INFO.id))),
            )
        }
    }

    fn reflected_zero() -> Self {
        Self::NONE
    }

    zero::is_zeroable!();

    fn leaf(&self) -> Option<Leaf<'_>> {
        self.entity.leaf()
    }

    fn leaf_mut(&mut self) -> Option<LeafMut<'_>> {
        self.entity.leaf_mut()
    }
}

impl<K> From<Handle<K>> for Entity {
    fn from(handle: Handle<K>) -> Self {
        handle.entity
    }
}

// Written out because the derives would ask the same of `K`.
impl<K> Copy for Handle<K> {}

impl<K> Clone for Handle<K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Default for Handle<K> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<K> Eq for Handle<K> {}

impl<K> PartialEq for Handle<K> {
    fn eq(&self, other: &Self) -> bool {
        self.entity == other.entity
    }
}

impl<K> Ord for Handle<K> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.entity.cmp(&other.entity)
    }
}

impl<K> PartialOrd for Handle<K> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K> Hash for Handle<K> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.entity.hash(state);
    }
}

impl<K> fmt::Debug for Handle<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle({})", self.entity)
    }
}
