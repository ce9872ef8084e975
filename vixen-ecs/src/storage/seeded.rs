//! A map for numbers that a file may choose. With a fixed hash, it could make them all collide.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hasher, RandomState};

/// Its order differs from run to run, so nothing may depend on that.
pub(super) type SeededMap<K, V> = HashMap<K, V, Seeded>;

#[derive(Clone)]
pub(super) struct Seeded(u64);

impl Default for Seeded {
    fn default() -> Self {
        Self(RandomState::new().hash_one(()))
    }
}

impl BuildHasher for Seeded {
    type Hasher = Self;

    #[inline]
    fn build_hasher(&self) -> Self {
        self.clone()
    }
}

impl Hasher for Seeded {
    #[inline]
    fn write_u64(&mut self, number: u64) {
        const GOLDEN_RATIO: u128 = 0x9E37_79B9_7F4A_7C15;
        let product = u128::from(self.0 ^ number) * GOLDEN_RATIO;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    #[inline]
    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.write_u64(byte.into());
        }
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
