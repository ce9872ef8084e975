//! How the derives find out, with no attribute, whether a type is `Copy`, has a default, or can be a state.
//!
//! A method call on `&Probe<T>` picks the impl for `Probe<T>` if its bound holds, and otherwise
//! the one for `&Probe<T>`. That needs `T` to be concrete where the call is written.

#![doc(hidden)]

use std::marker::PhantomData;

use crate::component::{DefaultComponent, IsCopy, Resource, Stored};
use crate::reflect::{MakeDefault, Reflect};
use crate::registry::Registration;
use crate::storage::Values;
use crate::world::StateType;

pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    pub const NEW: Self = Self(PhantomData);
}

pub trait HasDefault {
    fn declared_default(&self) -> Option<fn() -> Values>;
}

impl<T: Stored + DefaultComponent> HasDefault for Probe<T> {
    fn declared_default(&self) -> Option<fn() -> Values> {
        Some(|| Values::one(T::default_value()))
    }
}

pub trait NoDefault {
    fn declared_default(&self) -> Option<fn() -> Values> {
        None
    }
}

impl<T> NoDefault for &Probe<T> {}

pub trait HasReflectedDefault {
    fn reflected_default(&self) -> Option<MakeDefault>;
}

impl<T: Reflect + DefaultComponent> HasReflectedDefault for Probe<T> {
    fn reflected_default(&self) -> Option<MakeDefault> {
        Some(|| Box::new(T::default_value()))
    }
}

pub trait NoReflectedDefault {
    fn reflected_default(&self) -> Option<MakeDefault> {
        None
    }
}

impl<T> NoReflectedDefault for &Probe<T> {}

pub trait HasCopy<T> {
    fn copy_evidence(&self) -> Option<IsCopy<T>>;
}

impl<T: Copy> HasCopy<T> for Probe<T> {
    fn copy_evidence(&self) -> Option<IsCopy<T>> {
        Some(IsCopy::EVIDENCE)
    }
}

pub trait NoCopy<T> {
    fn copy_evidence(&self) -> Option<IsCopy<T>> {
        None
    }
}

impl<T> NoCopy<T> for &Probe<T> {}

pub trait HasEquality {
    fn state_type(&self) -> Option<&'static StateType>;
    fn state_registrations(&self) -> &'static [Registration];
}

impl<S: Resource + PartialEq> HasEquality for Probe<S> {
    fn state_type(&self) -> Option<&'static StateType> {
        Some(StateType::of::<S>())
    }

    fn state_registrations(&self) -> &'static [Registration] {
        Registration::of_state::<S>()
    }
}

pub trait NoEquality {
    fn state_type(&self) -> Option<&'static StateType> {
        None
    }

    fn state_registrations(&self) -> &'static [Registration] {
        &[]
    }
}

impl<T> NoEquality for &Probe<T> {}
