//! Reflection of maps. A map's children are its values, in the order of their keys.

use super::{Access, Reflect, Shape, TypeInfo, zero};
use crate::collections::{Map, Text};
use crate::tuples::for_each_tuple;

/// A type that is written the same whenever it is equal, and holds no reference to remap.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a `Map` that is saved",
    note = "a key is an integer, a `char`, a `Text`, an enum without fields that derives `Reflect`, or a tuple or an array of those",
    note = "for any other key, use a `List` of pairs"
)]
#[doc(hidden)]
pub trait IsKey {}

/// A type that can be the key of a [`Map`] that is saved: an integer, a `char`, a [`Text`], an
/// enum without fields that derives `Reflect`, or a tuple or an array of those.
///
/// A generic type that holds itself in a map says that its key is one:
///
/// ```
/// use vixen_ecs::{Map, MapKey, Reflect, Value};
///
/// #[derive(Reflect)]
/// struct Trie<K: MapKey>(Map<K, Trie<K>>);
///
/// assert_eq!(Value::of(&Trie::<char>(Map::new())).to_string(), "{}");
/// ```
pub trait MapKey: IsKey + Reflect + Ord + Clone {}

impl<K: IsKey + Reflect + Ord + Clone> MapKey for K {}

macro_rules! keys {
    ($($type:ty),*) => { $(impl IsKey for $type {})* };
}

keys!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, char, Text);

impl<K: IsKey, const N: usize> IsKey for [K; N] {}

macro_rules! tuple {
    ($($type:ident $index:tt)*) => { impl<$($type: IsKey),*> IsKey for ($($type,)*) {} };
}

for_each_tuple!(tuple);

pub type NewEntry<'a> = (&'a dyn Reflect, &'a mut dyn Reflect);

#[doc(hidden)]
pub trait Keyed {
    fn key(&self, index: usize) -> Option<&dyn Reflect>;

    fn entry_mut(&mut self, index: usize) -> Option<NewEntry<'_>>;

    /// The index of the key that `write` makes of a zero one.
    fn find(&self, write: &mut dyn FnMut(&mut dyn Reflect)) -> Option<usize>;

    /// Adds a zero, under the key that `write` makes of a zero one. `None` if that is there.
    fn add(&mut self, write: &mut dyn FnMut(&mut dyn Reflect)) -> Option<NewEntry<'_>>;
}

impl<K: MapKey, V: Reflect> Keyed for Map<K, V> {
    fn key(&self, index: usize) -> Option<&dyn Reflect> {
        Some(self.entry_at(index)?.0)
    }

    fn entry_mut(&mut self, index: usize) -> Option<NewEntry<'_>> {
        self.entry_at_mut(index).map(|(key, value)| (key as _, value as _))
    }

    fn find(&self, write: &mut dyn FnMut(&mut dyn Reflect)) -> Option<usize> {
        let mut key = K::reflected_zero();
        write(&mut key);
        self.position(&key)
    }

    fn add(&mut self, write: &mut dyn FnMut(&mut dyn Reflect)) -> Option<NewEntry<'_>> {
        let mut key = K::reflected_zero();
        write(&mut key);
        if self.contains_key(&key) {
            return None;
        }
        self.insert(key.clone(), V::reflected_zero());
        self.range_mut(key..).next().map(|(key, value)| (key as _, value as _))
    }
}

impl<K: MapKey, V: Reflect> Reflect for Map<K, V> {}

impl<K: MapKey, V: Reflect> Access for Map<K, V> {
    fn type_info() -> &'static TypeInfo {
        &const { TypeInfo::builtin::<Self>("Map", Shape::Map(K::type_info, V::type_info)) }
    }

    fn reflected_zero() -> Self {
        Self::new()
    }

    zero::is_zeroable!();

    fn child(&self, index: usize) -> Option<&dyn Reflect> {
        Some(self.entry_at(index)?.1)
    }

    fn child_mut(&mut self, index: usize) -> Option<&mut dyn Reflect> {
        Some(self.entry_at_mut(index)?.1)
    }

    fn form(&self) -> usize {
        self.len()
    }

    fn remove_element(&mut self, index: usize) {
        if let Some(key) = self.entry_at(index).map(|(key, _)| key.clone()) {
            self.remove(&key);
        }
    }

    fn keyed(&self) -> Option<&dyn Keyed> {
        Some(self)
    }

    fn keyed_mut(&mut self) -> Option<&mut dyn Keyed> {
        Some(self)
    }
}
