//! Structs of parameters.
//!
//! The derive names its fields' types only inside functions, so they may be private. Each field is
//! fetched at most once and as it was declared, so no implementation by hand can alias a borrow.

#![doc(hidden)]

use std::any::Any;
use std::slice;

use super::{Frame, RawParam, SystemParam};
use crate::system::claims::Claims;

/// What `#[derive(SystemParam)]` implements.
pub trait Composite {
    type Assembled<'w>;

    fn declare_fields(fields: &mut Declarer<'_>);
    fn assemble<'w>(fields: &mut Supplier<'_, 'w>) -> Self::Assembled<'w>;
}

/// The state of a field that was declared as a `P`.
struct Declared<P: RawParam>(P::State);

pub struct Declarer<'a> {
    claims: &'a mut Claims,
    states: Vec<Box<dyn Any + Send>>,
}

impl Declarer<'_> {
    pub fn field<P: SystemParam + 'static>(&mut self) {
        self.states.push(Box::new(Declared::<P>(P::declare(self.claims))));
    }
}

pub struct Supplier<'a, 'w> {
    frame: &'a mut Frame<'w>,
    states: slice::IterMut<'w, Box<dyn Any + Send>>,
}

impl<'w> Supplier<'_, 'w> {
    #[inline]
    pub fn field<P: SystemParam + 'static>(&mut self) -> P::Item<'w> {
        let state = self.states.next().and_then(|state| state.downcast_mut::<Declared<P>>());
        // SAFETY: only `fetch` below makes a supplier, under its caller's promise for the declared
        // claims. The state shows that this `P` is among them, and it is handed out once.
        unsafe { P::fetch(&mut state.expect("fields come as they were declared").0, self.frame) }
    }
}

impl<C: Composite> RawParam for C {
    type State = Vec<Box<dyn Any + Send>>;
    type Item<'w> = C::Assembled<'w>;

    fn declare(claims: &mut Claims) -> Self::State {
        let mut fields = Declarer { claims, states: Vec::new() };
        C::declare_fields(&mut fields);
        fields.states
    }

    #[inline]
    unsafe fn fetch<'w>(states: &'w mut Self::State, frame: &mut Frame<'w>) -> Self::Item<'w> {
        C::assemble(&mut Supplier { frame, states: states.iter_mut() })
    }
}
