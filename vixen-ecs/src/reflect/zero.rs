//! Making zeroes of any size.
//!
//! An unoptimised build copies a value on the stack at every call that it passes through, so a
//! large one is made on the heap, and moved as seldom as safe code allows.

#![doc(hidden)]

use std::any::Any;
use std::marker::PhantomData;
use std::mem;

use bytemuck::Zeroable;

use super::Access;

const LARGEST_ON_STACK: usize = 4096;

/// The arrays around a type. `Reflect` does not imply `Zeroable`, so an array asks its element to
/// make it: only there does the compiler know both.
pub trait Nesting {
    type Around<T: Zeroable + 'static>: Zeroable + 'static;
}

struct Alone;

pub(super) struct InArray<Outer, const N: usize>(PhantomData<Outer>);

impl Nesting for Alone {
    type Around<T: Zeroable + 'static> = T;
}

impl<Outer: Nesting, const N: usize> Nesting for InArray<Outer, N> {
    type Around<T: Zeroable + 'static> = Outer::Around<[T; N]>;
}

/// What the derives ask of a `Zeroable` type. As one trait, it gives one error for another type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` must be `Zeroable`",
    note = "add it to the derives, as in `#[derive(Clone, Zeroable, Component)]`, after `use bytemuck::Zeroable;`"
)]
pub trait Zeroes: Zeroable {
    fn zero() -> Self;

    /// A `Vec` of `len` zeroes of this type in the arrays of `N`.
    fn zeroes<N: Nesting>(len: usize) -> Option<Box<dyn Any>>;
}

#[diagnostic::do_not_recommend]
impl<T: Zeroable + 'static> Zeroes for T {
    fn zero() -> T {
        if is_large::<T>() { *bytemuck::zeroed_box() } else { T::zeroed() }
    }

    fn zeroes<N: Nesting>(len: usize) -> Option<Box<dyn Any>> {
        Some(Box::new(bytemuck::zeroed_vec::<N::Around<T>>(len)))
    }
}

/// Implements [`Access::reflected_zeroes`].
macro_rules! is_zeroable {
    () => {
        fn reflected_zeroes<N: zero::Nesting>(len: usize) -> Option<Box<dyn std::any::Any>> {
            <Self as zero::Zeroes>::zeroes::<N>(len)
        }
    };
}

pub(crate) use is_zeroable;

fn zeroes<T: Access>(len: usize) -> Vec<T> {
    match T::reflected_zeroes::<Alone>(len).and_then(|zeroes| zeroes.downcast().ok()) {
        Some(zeroes) => *zeroes,
        None => one_by_one(len),
    }
}

/// Inlined, it would make its caller's frame as large as the value.
#[inline(never)]
fn one_by_one<T: Access>(len: usize) -> Vec<T> {
    let mut zeroes = Vec::with_capacity(len);
    for _ in 0..len {
        zeroes.push(T::reflected_zero());
    }
    zeroes
}

const fn is_large<T>() -> bool {
    size_of::<T>() > LARGEST_ON_STACK
}

pub(super) fn array<T: Access, const N: usize>() -> [T; N] {
    if is_large::<[T; N]>() {
        *Box::try_from(zeroes(N)).unwrap_or_else(|_| unreachable!("there are `N` zeroes"))
    } else {
        std::array::from_fn(|_| T::reflected_zero())
    }
}

/// A call of its own, so that the caller's frame has no room for the value.
#[inline(never)]
pub fn replace<T>(place: &mut T, make: impl Fn() -> T) {
    *place = make();
}

pub(super) fn overwrite<T: Access>(place: &mut T) {
    if is_large::<T>() {
        mem::swap(place, &mut zeroes(1)[0]);
    } else {
        replace(place, T::reflected_zero);
    }
}

/// Adds zeroes, or drops elements.
pub(super) fn resize<T: Access>(list: &mut Vec<T>, len: usize) {
    if len <= list.len() {
        list.truncate(len);
    } else if list.is_empty() && is_large::<T>() {
        *list = zeroes(len);
    } else if is_large::<T>() {
        list.append(&mut zeroes(len - list.len()));
    } else {
        list.resize_with(len, T::reflected_zero);
    }
}
