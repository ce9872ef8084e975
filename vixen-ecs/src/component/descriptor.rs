//! What the derive says about a type.
//!
//! Everything here is typed by the component itself, so that even an implementation written by
//! hand cannot make storage mistake one type for another.

#![doc(hidden)]

use std::any::Any;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytemuck::Zeroable;

use super::{KeyShape, KindInfo, RelationRules};
use crate::reflect::pack::{Packer, Unpacker};
use crate::reflect::{Reflect, TypeInfo};

/// A type that columns can hold: a component, an isotope, a relation, the tag of a kind, or a
/// resource in a scene.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "derive it: `#[derive(Clone, Zeroable, Component)]`"
)]
pub trait Stored: Zeroable + Clone + Send + Sync + 'static {
    const DESCRIPTOR: Descriptor<Self>;
}

pub struct Descriptor<T: 'static> {
    pub name: &'static str,
    pub role: Role,
    pub tracked: bool,
    /// `None` for a transient type.
    pub reflection: Option<Reflection<T>>,
    pub is_copy: fn() -> Option<IsCopy<T>>,
    /// `None` for a generic type, which can have no static of its own.
    pub id: Option<&'static IdCell<T>>,
}

impl<T: Reflect> Descriptor<T> {
    /// That of a type which Vixen declares by hand, and which files can hold.
    pub const fn built_in(name: &'static str, role: Role) -> Self {
        let reflection = Some(Reflection::EVIDENCE);
        Self { name, role, tracked: false, reflection, is_copy: || None, id: None }
    }
}

/// Remembers the id that storage gave to `T`. Invariant, so that it cannot serve another type.
pub struct IdCell<T>(AtomicUsize, PhantomData<fn(T) -> T>);

impl<T> IdCell<T> {
    const UNKNOWN: usize = usize::MAX;

    pub const fn empty() -> Self {
        Self(AtomicUsize::new(Self::UNKNOWN), PhantomData)
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<usize> {
        Some(self.0.load(Ordering::Acquire)).filter(|&id| id != Self::UNKNOWN)
    }

    pub(crate) fn set(&self, id: usize) -> usize {
        self.0.store(id, Ordering::Release);
        id
    }
}

/// Where a type's values live, and what they stand for.
#[derive(Clone, Copy)]
pub enum Role {
    Table,
    Sparse,
    /// Sparse, and about this very entity, so that `clone_entity` leaves it behind.
    Identity,
    Isotope(&'static KeyShape),
    Relation(RelationRules),
    Kind(&'static KindInfo),
}

impl Role {
    #[inline]
    pub const fn is_sparse(self) -> bool {
        matches!(self, Self::Sparse | Self::Identity)
    }
}

/// Evidence that `T: Reflect`.
pub struct Reflection<T> {
    pub info: fn() -> &'static TypeInfo,
    pub borrow: fn(&T) -> &dyn Reflect,
    pub borrow_mut: fn(&mut T) -> &mut dyn Reflect,
    pub zero: fn() -> T,
    pub pack: fn(&T, &mut Packer<'_>),
    pub unpack: fn(&mut T, &mut Unpacker<'_>),
}

impl<T: Reflect> Reflection<T> {
    pub const EVIDENCE: Self = Self {
        info: T::type_info,
        borrow: |value| value,
        borrow_mut: |value| value,
        zero: T::reflected_zero,
        pack: T::pack,
        unpack: T::unpack,
    };
}

/// Evidence that `T: Copy`. Invariant, so that it cannot pass to a subtype.
pub struct IsCopy<T>(PhantomData<fn(T) -> T>);

impl<T: Copy> IsCopy<T> {
    pub const EVIDENCE: Self = Self(PhantomData);
}

/// A stored value whose type is known only at run time.
pub trait AnyComponent: Any + Send + Sync {
    fn reflect(&self) -> Option<&dyn Reflect>;
    fn reflect_mut(&mut self) -> Option<&mut dyn Reflect>;
    /// These two are for a type that has a [`packed_size`](crate::storage::ComponentType::packed_size).
    fn pack_into(&self, out: &mut Packer<'_>);
    fn unpack_from(&mut self, input: &mut Unpacker<'_>);
}

impl<T: Stored> AnyComponent for T {
    fn reflect(&self) -> Option<&dyn Reflect> {
        T::DESCRIPTOR.reflection.map(|reflection| (reflection.borrow)(self))
    }

    fn reflect_mut(&mut self) -> Option<&mut dyn Reflect> {
        T::DESCRIPTOR.reflection.map(|reflection| (reflection.borrow_mut)(self))
    }

    #[inline]
    fn pack_into(&self, out: &mut Packer<'_>) {
        if let Some(reflection) = T::DESCRIPTOR.reflection {
            (reflection.pack)(self, out);
        }
    }

    fn unpack_from(&mut self, input: &mut Unpacker<'_>) {
        if let Some(reflection) = T::DESCRIPTOR.reflection {
            (reflection.unpack)(self, input);
        }
    }
}
