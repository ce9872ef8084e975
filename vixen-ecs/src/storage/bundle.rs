//! Sets of components that are attached or detached together.

use std::any::Any;
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Attachment, ComponentType, LooseEdges};
use crate::component::Component;
use crate::tuples::for_each_tuple;
use crate::type_map::TypeMap;

/// Components that go together: `()`, one component, an [`Edge`](crate::Edge), a tuple of up to twelve bundles, or a struct
/// of any number. Only `#[derive(Bundle)]` implements this for a struct, which cannot implement
/// `Drop`.
///
/// Using a bundle that names a type twice panics with the type's name.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Position(f32);
/// # #[derive(Clone, Zeroable, Component)] struct Velocity(f32);
/// #[derive(Bundle)]
/// struct Mover {
///     position: Position,
///     velocity: Velocity,
/// }
///
/// let mut world = World::new();
/// let ship = world.spawn(Mover { position: Position(1.0), velocity: Velocity(2.0) });
/// assert_eq!(world.get::<Velocity>(ship).unwrap().0, 2.0);
/// assert_eq!(world.remove::<Mover>(ship)?.position.0, 1.0);
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a tuple of components",
    note = "derive it: `#[derive(Clone, Zeroable, Component)]`",
    note = "an isotope is not a simple component: use `world.isotopes_mut::<T>()`",
    note = "nor is a relation: give `Edge::new(target, value)`, or use `world.relations_mut::<T>()`"
)]
pub trait Bundle: RawBundle {}

#[diagnostic::do_not_recommend]
impl<T: Component> Bundle for T {}

/// # Safety
/// Every method visits the same components in the same order, and does nothing else.
#[doc(hidden)]
pub unsafe trait RawBundle: Sized + Send + Sync + 'static {
    const HAS_TABLE_COMPONENT: bool;
    const HAS_SPARSE_COMPONENT: bool;
    const HAS_EDGE: bool = false;
    /// The name of the component, unless this is a tuple.
    const SOLE: Option<&str> = None;

    /// A [`Place`] for each component.
    type Places: Copy;
    /// An `Option` of each component.
    type BundlePieces: BundlePieces;

    fn bundle_info() -> &'static BundleInfo;
    /// The id in [`bundle_info`](Self::bundle_info), which one component has without a lookup.
    #[inline]
    fn bundle_id() -> usize {
        Self::bundle_info().id
    }
    fn list_types(types: &mut Vec<&'static ComponentType>);
    /// Whether any component's [`name_bucket`] passes `test`.
    fn any_bucket(test: &impl Fn(usize) -> bool) -> bool;
    /// Whether the id of each sparse component passes `test`.
    fn all_sparse(test: &impl Fn(usize) -> bool) -> bool;
    /// Visits the id of each component that is not sparse.
    fn for_each_in_tables(visit: &mut impl FnMut(usize));
    /// Moves the values of its edges out. Every other method passes over them.
    #[inline]
    fn without_edges(self, _edges: &mut LooseEdges) -> Self {
        self
    }
    fn into_bundle_pieces(self) -> Self::BundlePieces;
    fn places(visitor: &mut impl Locate) -> Self::Places;
    /// Stops at the first component that is missing, and drops those before it.
    fn take(visitor: &mut impl Take) -> Option<Self>;

    /// Writes each component `offset` rows past its place, and returns what was there.
    ///
    /// # Safety
    /// Each such place is writable, and holds a value if it says that it is occupied.
    unsafe fn write(self, places: Self::Places, offset: usize) -> Self::BundlePieces;
}

pub const NAME_BUCKETS: usize = 1024;

/// A hash that is known at compile time, which a type's id is not.
pub const fn name_bucket(name: &str) -> usize {
    let mut hash = 0_u64;
    let mut bytes = name.as_bytes();
    while let [first, rest @ ..] = bytes {
        (hash, bytes) = ((hash ^ *first as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15), rest);
    }
    (hash >> (u64::BITS - NAME_BUCKETS.ilog2())) as usize
}

#[doc(hidden)]
pub trait Locate {
    fn locate<T: Component>(&mut self) -> Place<T>;
}

#[doc(hidden)]
pub trait Take {
    fn take<T: Component>(&mut self) -> Option<T>;
}

/// Components that can be picked out by type.
#[doc(hidden)]
pub trait BundlePieces {
    fn pick<T: Component>(&mut self) -> Option<T>;
}

pub struct Place<T> {
    pub(super) value: NonNull<T>,
    pub(super) is_occupied: bool,
}

impl<T> Copy for Place<T> {}

impl<T> Clone for Place<T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// A bundle at run time. Like a [`ComponentType`], it exists once in the process.
#[doc(hidden)]
pub struct BundleInfo {
    /// Even for one component, and odd for a tuple.
    pub id: usize,
    /// In the bundle's order.
    pub types: Box<[&'static ComponentType]>,
    /// The same, by name.
    pub attachments: Box<[Attachment]>,
    pub(super) sparse: Box<[&'static ComponentType]>,
    /// Whether all of it lies in tables and needs no drop.
    pub(super) is_left_behind_freely: bool,
}

static TUPLES: TypeMap<BundleInfo> = TypeMap::new();
static NEXT_TUPLE_ID: AtomicUsize = AtomicUsize::new(1);

/// A [`BundleInfo`] whose id is at hand, although the rest may take a lookup.
pub(super) trait BundleRef: Copy + Deref<Target = BundleInfo> {
    fn id(self) -> usize;
}

impl BundleRef for &BundleInfo {
    #[inline]
    fn id(self) -> usize {
        self.id
    }
}

impl<B: Bundle> BundleRef for InfoOf<B> {
    #[inline]
    fn id(self) -> usize {
        self.0
    }
}

/// The [`BundleInfo`] of `B`. Making one shows that `B` names no type twice.
pub struct InfoOf<B>(usize, PhantomData<fn(B) -> B>);

impl<B: Bundle> InfoOf<B> {
    #[inline]
    pub fn get() -> Self {
        Self(B::bundle_id(), PhantomData)
    }

    /// The name and the id of the component, unless this is a tuple.
    #[inline]
    pub fn sole(self) -> Option<(&'static str, usize)> {
        Some((B::SOLE?, self.0 / 2))
    }
}

impl<B> Copy for InfoOf<B> {}

impl<B> Clone for InfoOf<B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B: Bundle> Deref for InfoOf<B> {
    type Target = BundleInfo;

    #[inline]
    fn deref(&self) -> &BundleInfo {
        B::bundle_info()
    }
}

impl BundleInfo {
    pub(super) fn of_one(ty: &'static ComponentType) -> Self {
        Self::new(2 * ty.id, vec![ty])
    }

    fn of_tuple<B: Bundle>() -> Self {
        let mut types = Vec::new();
        B::list_types(&mut types);
        Self::new(NEXT_TUPLE_ID.fetch_add(2, Relaxed), types)
    }

    fn new(id: usize, types: Vec<&'static ComponentType>) -> Self {
        for (index, ty) in types.iter().enumerate() {
            let name = ty.type_name;
            assert!(!types[..index].contains(ty), "a bundle names `{name}` twice; remove one");
        }
        let sparse = types.iter().copied().filter(|ty| ty.role.is_sparse()).collect();
        let mut attachments: Box<[_]> = types.iter().copied().map(Attachment::from).collect();
        attachments.sort();
        let is_left_behind_freely =
            types.iter().all(|ty| ty.is_in_tables() && !ty.element.needs_drop());
        Self { id, types: types.into(), attachments, sparse, is_left_behind_freely }
    }

    pub fn has_sparse_component(&self) -> bool {
        !self.sparse.is_empty()
    }

    pub(super) fn in_tables(&self) -> impl Iterator<Item = &'static ComponentType> {
        self.types.iter().copied().filter(|ty| !ty.role.is_sparse())
    }
}

// SAFETY: every method visits `T` alone.
unsafe impl<T: Component> RawBundle for T {
    const HAS_TABLE_COMPONENT: bool = !Self::HAS_SPARSE_COMPONENT;
    const HAS_SPARSE_COMPONENT: bool = T::DESCRIPTOR.role.is_sparse();
    const SOLE: Option<&str> = Some(T::DESCRIPTOR.name);

    type Places = Place<T>;
    type BundlePieces = Option<T>;

    #[inline]
    fn bundle_info() -> &'static BundleInfo {
        ComponentType::of::<T>().alone()
    }

    #[inline]
    fn bundle_id() -> usize {
        2 * ComponentType::id_of::<T>()
    }

    fn list_types(types: &mut Vec<&'static ComponentType>) {
        types.push(ComponentType::of::<T>());
    }

    #[inline]
    fn any_bucket(test: &impl Fn(usize) -> bool) -> bool {
        test(const { name_bucket(T::DESCRIPTOR.name) })
    }

    #[inline]
    fn all_sparse(test: &impl Fn(usize) -> bool) -> bool {
        !Self::HAS_SPARSE_COMPONENT || test(ComponentType::id_of::<T>())
    }

    #[inline]
    fn for_each_in_tables(visit: &mut impl FnMut(usize)) {
        if Self::HAS_TABLE_COMPONENT {
            visit(ComponentType::id_of::<T>());
        }
    }

    #[inline]
    fn into_bundle_pieces(self) -> Option<T> {
        Some(self)
    }

    #[inline(always)]
    fn places(visitor: &mut impl Locate) -> Place<T> {
        visitor.locate()
    }

    #[inline]
    fn take(visitor: &mut impl Take) -> Option<T> {
        visitor.take()
    }

    #[inline]
    unsafe fn write(self, place: Place<T>, offset: usize) -> Option<T> {
        // SAFETY: the caller's promise. The old value is read once, and then overwritten.
        unsafe {
            let value = place.value.add(offset);
            let old = place.is_occupied.then(|| value.read());
            value.write(self);
            old
        }
    }
}

impl<C: Component> BundlePieces for Option<C> {
    #[inline]
    fn pick<T: Component>(&mut self) -> Option<T> {
        (self as &mut dyn Any).downcast_mut::<Option<T>>()?.take()
    }
}

macro_rules! tuple {
    ($($type:ident $index:tt)*) => {
        impl<$($type: Bundle),*> Bundle for ($($type,)*) {}

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, clippy::ptr_arg)]
        // SAFETY: every method visits the elements in their order.
        unsafe impl<$($type: Bundle),*> RawBundle for ($($type,)*) {
            const HAS_TABLE_COMPONENT: bool = false $(|| $type::HAS_TABLE_COMPONENT)*;
            const HAS_SPARSE_COMPONENT: bool = false $(|| $type::HAS_SPARSE_COMPONENT)*;
            const HAS_EDGE: bool = false $(|| $type::HAS_EDGE)*;

            type Places = ($($type::Places,)*);
            type BundlePieces = ($($type::BundlePieces,)*);

            #[inline]
            fn bundle_info() -> &'static BundleInfo {
                TUPLES.get_or_insert::<Self>(BundleInfo::of_tuple::<Self>)
            }

            fn list_types(types: &mut Vec<&'static ComponentType>) {
                $($type::list_types(types);)*
            }

            #[inline]
            fn any_bucket(test: &impl Fn(usize) -> bool) -> bool {
                false $(| $type::any_bucket(test))*
            }

            #[inline]
            fn all_sparse(test: &impl Fn(usize) -> bool) -> bool {
                true $(&& $type::all_sparse(test))*
            }

            #[inline]
            fn for_each_in_tables(visit: &mut impl FnMut(usize)) {
                $($type::for_each_in_tables(visit);)*
            }

            #[inline]
            fn without_edges(self, edges: &mut LooseEdges) -> Self {
                ($(self.$index.without_edges(edges),)*)
            }

            #[inline]
            fn into_bundle_pieces(self) -> Self::BundlePieces {
                ($(self.$index.into_bundle_pieces(),)*)
            }

            #[inline(always)]
            fn places(visitor: &mut impl Locate) -> Self::Places {
                ($($type::places(visitor),)*)
            }

            #[inline]
            fn take(visitor: &mut impl Take) -> Option<Self> {
                Some(($($type::take(visitor)?,)*))
            }

            #[inline]
            unsafe fn write(self, places: Self::Places, offset: usize) -> Self::BundlePieces {
                // SAFETY: the caller's promise covers each element.
                unsafe { ($(self.$index.write(places.$index, offset),)*) }
            }
        }

        impl<$($type: BundlePieces),*> BundlePieces for ($($type,)*) {
            #[inline]
            fn pick<T: Component>(&mut self) -> Option<T> {
                None$(.or_else(|| self.$index.pick()))*
            }
        }
    };
}

for_each_tuple!(tuple);
