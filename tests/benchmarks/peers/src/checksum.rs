//! Proof that the libraries did the same work.

use std::ops::AddAssign;

use crate::workload::scramble;

/// Covers every bit of some entities' values, but not the entities' order, which libraries choose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Checksum(u64);

impl Checksum {
    pub fn of(entities: impl IntoIterator<Item: Digest>) -> Self {
        Self(entities.into_iter().map(|entity| entity.digest()).fold(0, u64::wrapping_add))
    }
}

impl AddAssign for Checksum {
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.wrapping_add(other.0);
    }
}

/// A hash of the values of one entity.
pub trait Digest {
    fn digest(&self) -> u64;
}

fn in_order(digests: impl IntoIterator<Item = u64>) -> u64 {
    digests.into_iter().fold(0, |hash, digest| scramble(hash ^ digest))
}

impl Digest for u32 {
    fn digest(&self) -> u64 {
        scramble(u64::from(*self))
    }
}

impl Digest for f32 {
    fn digest(&self) -> u64 {
        self.to_bits().digest()
    }
}

impl<const N: usize> Digest for [f32; N] {
    fn digest(&self) -> u64 {
        in_order(self.map(|float| float.to_bits().into()))
    }
}

impl<T: Digest> Digest for &T {
    fn digest(&self) -> u64 {
        T::digest(self)
    }
}

impl<T: Digest> Digest for Option<T> {
    fn digest(&self) -> u64 {
        self.as_ref().map_or(0, T::digest)
    }
}

impl<A: Digest, B: Digest> Digest for (A, B) {
    fn digest(&self) -> u64 {
        in_order([self.0.digest(), self.1.digest()])
    }
}

impl<A: Digest, B: Digest, C: Digest, D: Digest> Digest for (A, B, C, D) {
    fn digest(&self) -> u64 {
        in_order([self.0.digest(), self.1.digest(), self.2.digest(), self.3.digest()])
    }
}
