//! A map from types to values that grows through `&self`.

use std::any::TypeId;
use std::hash::BuildHasher;
use std::sync::OnceLock;

use rustc_hash::FxBuildHasher;

const BUCKETS: usize = 512;

/// Looks up without a lock. The hash of a `TypeId` is a constant, so a hit costs a few loads:
/// this stands in for the generic statics that Rust lacks.
pub(crate) struct TypeMap<V>([NextBucket<V>; BUCKETS]);

type NextBucket<V> = OnceLock<Box<Bucket<V>>>;

struct Bucket<V> {
    key: TypeId,
    value: V,
    next: NextBucket<V>,
}

impl<V> TypeMap<V> {
    pub(crate) const fn new() -> Self {
        Self([const { OnceLock::new() }; BUCKETS])
    }

    /// The value for `K`. When threads race, `make` may run more than once; one result is kept.
    #[inline]
    pub(crate) fn get_or_insert<K: 'static>(&self, make: fn() -> V) -> &V {
        let key = TypeId::of::<K>();
        let link = &self.0[FxBuildHasher.hash_one(key) as usize % BUCKETS];
        match link.get() {
            Some(node) if node.key == key => &node.value,
            _ => Self::search(link, key, make),
        }
    }

    #[cold]
    fn search(mut link: &NextBucket<V>, key: TypeId, make: fn() -> V) -> &V {
        loop {
            match link.get() {
                Some(node) if node.key == key => return &node.value,
                Some(node) => link = &node.next,
                // `make` runs outside the lock, since it may use this map.
                None => {
                    _ = link.set(Box::new(Bucket { key, value: make(), next: NextBucket::new() }))
                }
            }
        }
    }

    pub(crate) fn for_each_mut(&mut self, mut visit: impl FnMut(&mut V)) {
        for mut link in &mut self.0 {
            while let Some(node) = link.get_mut() {
                visit(&mut node.value);
                link = &mut node.next;
            }
        }
    }
}

impl<V> Default for TypeMap<V> {
    fn default() -> Self {
        Self::new()
    }
}
