use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};
use std::{fmt, slice, vec};

use bytemuck::Zeroable;

use super::Opt;

/// A `Vec` whose zero is empty. It derefs to a slice.
///
/// ```
/// # use vixen_ecs::prelude::*;
/// let mut waypoints = List::from([3, 1]);
/// waypoints.push(2);
/// waypoints.sort();
/// assert_eq!(waypoints, [1, 2, 3]);
/// waypoints.clear();
/// assert_eq!(waypoints, List::new());
/// ```
#[derive(Zeroable)]
#[zeroable(bound = "")]
pub struct List<T>(Opt<Vec<T>>);

impl<T> List<T> {
    /// An empty list, which allocates nothing.
    pub const fn new() -> Self {
        Self(Opt::None)
    }

    /// The elements.
    pub fn as_slice(&self) -> &[T] {
        self
    }

    /// The `Vec` inside, for the methods that `List` does not repeat.
    pub fn as_mut_vec(&mut self) -> &mut Vec<T> {
        self.0.get_or_insert_with(Vec::new)
    }

    /// Appends `value`.
    pub fn push(&mut self, value: T) {
        self.as_mut_vec().push(value);
    }

    /// Removes the last element.
    pub fn pop(&mut self) -> Option<T> {
        self.as_mut_vec().pop()
    }

    /// Inserts `value` at `index`. Panics if that is past the end.
    pub fn insert(&mut self, index: usize, value: T) {
        self.as_mut_vec().insert(index, value);
    }

    /// Removes the element at `index`, keeping the order. Panics if there is none.
    pub fn remove(&mut self, index: usize) -> T {
        self.as_mut_vec().remove(index)
    }

    /// Keeps only the elements that `keep` accepts.
    pub fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.as_mut_vec().retain(keep);
    }

    /// Keeps only the first `len` elements.
    pub fn truncate(&mut self, len: usize) {
        self.as_mut_vec().truncate(len);
    }

    /// Removes every element, keeping the allocation.
    pub fn clear(&mut self) {
        self.truncate(0);
    }
}

impl<T: Clone> Clone for List<T> {
    fn clone(&self) -> Self {
        // Unoptimised, `Vec::clone` has four copies of an element on the stack, unless it can copy
        // the bytes. A loop has fewer, but an element that is larger still needs the copy of bytes.
        if const { size_of::<T>() < 64 << 10 || size_of::<T>() > 640 << 10 } {
            return Self(self.0.clone());
        }
        let mut clones = Vec::with_capacity(self.len());
        for element in self {
            clones.push(element.clone());
        }
        clones.into()
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.as_ref().map_or(&[], Vec::as_slice)
    }
}

impl<T> DerefMut for List<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.0.as_mut().map_or(&mut [], Vec::as_mut_slice)
    }
}

impl<T> AsRef<[T]> for List<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T> From<Vec<T>> for List<T> {
    fn from(elements: Vec<T>) -> Self {
        Self(Opt::Some(elements))
    }
}

impl<T, const N: usize> From<[T; N]> for List<T> {
    fn from(elements: [T; N]) -> Self {
        Vec::from(elements).into()
    }
}

impl<T: Clone> From<&[T]> for List<T> {
    fn from(elements: &[T]) -> Self {
        elements.to_vec().into()
    }
}

impl<T> From<List<T>> for Vec<T> {
    fn from(list: List<T>) -> Self {
        list.0.unwrap_or(Vec::new())
    }
}

impl<T> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Vec::from_iter(elements).into()
    }
}

impl<T> Extend<T> for List<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, elements: I) {
        self.as_mut_vec().extend(elements);
    }
}

impl<T> IntoIterator for List<T> {
    type Item = T;
    type IntoIter = vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from(self).into_iter()
    }
}

impl<'a, T> IntoIterator for &'a List<T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut List<T> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

// Comparisons go through the slice, so that an emptied list equals a zeroed one.
impl<T: PartialEq> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Eq> Eq for List<T> {}

impl<T: PartialEq, const N: usize> PartialEq<[T; N]> for List<T> {
    fn eq(&self, other: &[T; N]) -> bool {
        **self == *other
    }
}

impl<T: PartialEq> PartialEq<Vec<T>> for List<T> {
    fn eq(&self, other: &Vec<T>) -> bool {
        **self == **other
    }
}

impl<T: PartialOrd> PartialOrd for List<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.as_slice().partial_cmp(other)
    }
}

impl<T: Ord> Ord for List<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_slice().cmp(other)
    }
}

impl<T: Hash> Hash for List<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_slice().hash(state);
    }
}

impl<T: fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}
