use std::cmp::Ordering;
use std::collections::{BTreeMap, btree_map};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use bytemuck::Zeroable;

use super::Opt;

/// A `BTreeMap` whose zero is empty. It derefs to one.
///
/// In a component, its keys are integers, `char`, [`Text`](crate::Text), enums without fields, or
/// tuples and arrays of those.
///
/// ```
/// use vixen_ecs::{Map, Text};
///
/// let mut bag = Map::from([(Text::from("rope"), 1)]);
/// *bag.entry("arrow".into()).or_insert(0) += 20;
/// assert_eq!(bag.get("arrow"), Some(&20));
/// assert!(bag.keys().eq(["arrow", "rope"]));
/// ```
#[derive(Zeroable)]
#[zeroable(bound = "")]
pub struct Map<K, V>(Opt<SortedEntries<K, V>>);

struct SortedEntries<K, V> {
    tree: BTreeMap<K, V>,
    /// Reflection goes by position, which a tree cannot. It fills this, and a change empties it.
    keys: OnceLock<Box<[K]>>,
}

impl<K, V> Map<K, V> {
    /// An empty map, which allocates nothing.
    pub const fn new() -> Self {
        Self(Opt::None)
    }
}

impl<K: Ord + Clone, V> Map<K, V> {
    fn sorted_keys(&self) -> &[K] {
        self.0
            .as_ref()
            .map_or(&[], |inner| inner.keys.get_or_init(|| inner.tree.keys().cloned().collect()))
    }

    pub(crate) fn position(&self, key: &K) -> Option<usize> {
        self.sorted_keys().binary_search(key).ok()
    }

    pub(crate) fn entry_at(&self, position: usize) -> Option<(&K, &V)> {
        self.get_key_value(self.sorted_keys().get(position)?)
    }

    pub(crate) fn entry_at_mut(&mut self, position: usize) -> Option<(&K, &mut V)> {
        self.sorted_keys();
        let SortedEntries { tree, keys } = self.0.as_mut()?;
        let key = keys.get()?.get(position)?;
        Some((key, tree.get_mut(key)?))
    }
}

impl<K, V> Deref for Map<K, V> {
    type Target = BTreeMap<K, V>;

    fn deref(&self) -> &BTreeMap<K, V> {
        self.0.as_ref().map_or(const { &BTreeMap::new() }, |entries| &entries.tree)
    }
}

impl<K, V> DerefMut for Map<K, V> {
    fn deref_mut(&mut self) -> &mut BTreeMap<K, V> {
        let empty = || SortedEntries { tree: BTreeMap::new(), keys: OnceLock::new() };
        let entries = self.0.get_or_insert_with(empty);
        entries.keys.take();
        &mut entries.tree
    }
}

impl<K: Clone, V: Clone> Clone for Map<K, V> {
    fn clone(&self) -> Self {
        BTreeMap::clone(self).into()
    }
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, V> From<BTreeMap<K, V>> for Map<K, V> {
    fn from(tree: BTreeMap<K, V>) -> Self {
        Self(Opt::Some(SortedEntries { tree, keys: OnceLock::new() }))
    }
}

impl<K: Ord, V, const N: usize> From<[(K, V); N]> for Map<K, V> {
    fn from(entries: [(K, V); N]) -> Self {
        BTreeMap::from(entries).into()
    }
}

impl<K, V> From<Map<K, V>> for BTreeMap<K, V> {
    fn from(map: Map<K, V>) -> Self {
        map.0.map(|entries| entries.tree).unwrap_or(Self::new())
    }
}

impl<K: Ord, V> FromIterator<(K, V)> for Map<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        BTreeMap::from_iter(entries).into()
    }
}

impl<K: Ord, V> Extend<(K, V)> for Map<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        (**self).extend(entries);
    }
}

impl<K, V> IntoIterator for Map<K, V> {
    type Item = (K, V);
    type IntoIter = btree_map::IntoIter<K, V>;

    fn into_iter(self) -> Self::IntoIter {
        BTreeMap::from(self).into_iter()
    }
}

impl<'a, K, V> IntoIterator for &'a Map<K, V> {
    type Item = (&'a K, &'a V);
    type IntoIter = btree_map::Iter<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, K, V> IntoIterator for &'a mut Map<K, V> {
    type Item = (&'a K, &'a mut V);
    type IntoIter = btree_map::IterMut<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

// Comparisons go through the tree, so that an emptied map equals a zeroed one.
impl<K: PartialEq, V: PartialEq> PartialEq for Map<K, V> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<K: Eq, V: Eq> Eq for Map<K, V> {}

impl<K: PartialOrd, V: PartialOrd> PartialOrd for Map<K, V> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (**self).partial_cmp(other)
    }
}

impl<K: Ord, V: Ord> Ord for Map<K, V> {
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(other)
    }
}

impl<K: Hash, V: Hash> Hash for Map<K, V> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for Map<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
