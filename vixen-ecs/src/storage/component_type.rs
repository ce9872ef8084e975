//! A stored type at run time.

#![doc(hidden)]

use std::any::{TypeId, type_name};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ptr::NonNull;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::BundleInfo;
use super::column::Element;
use super::values::{Floats, Makeup, pack_values};
use crate::component::{
    AnyComponent, IdCell, Key, KeyShape, KindInfo, RelationRules, Role, Stored,
};
use crate::entity::Entity;
use crate::reflect::pack::packed_size;
use crate::reflect::{LeafType, Shape, TypeInfo, walk};
use crate::type_map::TypeMap;

/// There is one for each type in the process, and its `id` is an index for every world.
/// Ids depend on the order of first use, so they must never decide an order.
pub struct ComponentType {
    pub id: usize,
    pub name: &'static str,
    pub type_name: &'static str,
    pub type_id: TypeId,
    pub role: Role,
    pub tracked: bool,
    /// `None` for a transient type.
    pub info: Option<&'static TypeInfo>,
    /// That of a value, if the type is flat and takes any memory.
    pub packed_size: Option<usize>,
    pub(super) pack: unsafe fn(NonNull<u8>, usize, &mut [u8]),
    pub(super) element: Element,
    erase: fn(NonNull<u8>) -> NonNull<dyn AnyComponent>,
    alone: OnceLock<BundleInfo>,
    pub(super) makeup: OnceLock<Makeup>,
    pub(super) floats: OnceLock<Option<Floats>>,
    can_refer: OnceLock<bool>,
    is_steady: OnceLock<bool>,
}

static TYPES: TypeMap<ComponentType> = TypeMap::new();
static NEXT_ID: AtomicUsize = AtomicUsize::new(0);

impl ComponentType {
    #[inline]
    pub fn of<T: Stored>() -> &'static Self {
        TYPES.get_or_insert::<T>(Self::new::<T>)
    }

    /// The id of `T`, which for most types is one load away.
    #[inline]
    pub fn id_of<T: Stored>() -> usize {
        #[cold]
        fn learn<T: Stored>(cell: &IdCell<T>) -> usize {
            cell.set(ComponentType::of::<T>().id)
        }

        match T::DESCRIPTOR.id {
            Some(cell) => cell.get().unwrap_or_else(|| learn(cell)),
            None => Self::of::<T>().id,
        }
    }

    pub(super) fn new<T: Stored>() -> Self {
        let info = T::DESCRIPTOR.reflection.map(|reflection| (reflection.info)());
        Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            name: T::DESCRIPTOR.name,
            type_name: type_name::<T>(),
            type_id: TypeId::of::<T>(),
            role: T::DESCRIPTOR.role,
            tracked: T::DESCRIPTOR.tracked,
            info,
            packed_size: info.and_then(packed_size).filter(|_| size_of::<T>() > 0),
            pack: pack_values::<T>,
            element: Element::of::<T>((T::DESCRIPTOR.is_copy)()),
            erase: |value| value.cast::<T>(),
            alone: OnceLock::new(),
            makeup: OnceLock::new(),
            floats: OnceLock::new(),
            can_refer: OnceLock::new(),
            is_steady: OnceLock::new(),
        }
    }

    pub fn size(&self) -> usize {
        self.element.layout.size()
    }

    pub fn can_refer_to_entities(&self) -> bool {
        *self.can_refer.get_or_init(|| self.info.is_some_and(walk::can_refer_to_entities))
    }

    /// Whether a value can change only through `&mut`. What is hidden from reflection may hold an
    /// atomic or a lock, unless it is `Copy`. Even then, a `Foreign` may show what it points to.
    #[inline]
    pub(super) fn is_steady(&self) -> bool {
        let is_foreign = |info: &TypeInfo| matches!(info.shape, Shape::Leaf(LeafType::Foreign(_)));
        let find = || match self.info {
            _ if matches!(self.role, Role::Identity | Role::Kind(_)) => true,
            Some(info) if walk::can_contain(info, is_foreign) => false,
            _ if self.element.is_copy() => true,
            info => info.is_some_and(|info| !walk::can_contain(info, |info| info.skips)),
        };
        *self.is_steady.get_or_init(find)
    }

    pub fn is_in_tables(&self) -> bool {
        matches!(self.role, Role::Table | Role::Kind(_))
    }

    pub fn key_shape(&self) -> Option<&'static KeyShape> {
        match self.role {
            Role::Isotope(shape) => Some(shape),
            _ => None,
        }
    }

    #[inline]
    pub fn relation(&self) -> Option<RelationRules> {
        match self.role {
            Role::Relation(rules) => Some(rules),
            _ => None,
        }
    }

    /// Whether an entity can hold several: it is an isotope or a relation.
    #[inline]
    pub fn is_keyed(&self) -> bool {
        matches!(self.role, Role::Isotope(_) | Role::Relation(_))
    }

    pub fn kind(&self) -> Option<&'static KindInfo> {
        match self.role {
            Role::Kind(kind) => Some(kind),
            _ => None,
        }
    }

    /// The bundle of this type alone.
    #[inline]
    pub(crate) fn alone(&'static self) -> &'static BundleInfo {
        self.alone.get_or_init(|| BundleInfo::of_one(self))
    }

    pub(super) fn erase(&self, value: NonNull<u8>) -> NonNull<dyn AnyComponent> {
        (self.erase)(value)
    }
}

impl Eq for ComponentType {}

impl PartialEq for ComponentType {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Hash for ComponentType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// By name, which is the order of tables, of hooks and of checksums.
impl Ord for ComponentType {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        (self.name, self.type_name, self.type_id).cmp(&(other.name, other.type_name, other.type_id))
    }
}

impl PartialOrd for ComponentType {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// One of the things that an entity holds: a component, an isotope under a key, or an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Attachment {
    pub ty: &'static ComponentType,
    pub key: Key,
}

impl Attachment {
    #[inline]
    pub fn of<T: Stored>() -> Self {
        ComponentType::of::<T>().into()
    }

    #[inline]
    pub fn edge(ty: &'static ComponentType, target: Entity) -> Self {
        Self { ty, key: target.to_bits() }
    }

    /// `None` unless it is an edge.
    #[inline]
    pub fn target(self) -> Option<Entity> {
        self.ty.relation().map(|_| Entity::from_bits(self.key))
    }

    /// `name`, and after it the key or the target in brackets, if there is one.
    pub fn spell(&self, name: &str) -> String {
        match self.ty.key_shape() {
            Some(shape) => format!("{name}[{}]", shape.spell(self.key)),
            None if let Some(target) = self.target() => format!("{name}[{target}]"),
            None => name.to_owned(),
        }
    }
}

impl From<&'static ComponentType> for Attachment {
    #[inline]
    fn from(ty: &'static ComponentType) -> Self {
        Self { ty, key: 0 }
    }
}

impl fmt::Display for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(self.ty.name))
    }
}
