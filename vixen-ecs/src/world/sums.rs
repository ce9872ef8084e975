//! What the last checksum came to for each column, so that the next can pass over those that stay.

use std::num::Wrapping;

use crate::storage::Version;

#[derive(Default)]
pub(crate) struct Sums {
    /// That of the entities, and then one for each type.
    pub(crate) by_table: Vec<Vec<KnownSum>>,
    /// By the type's id.
    pub(crate) by_sparse_type: Vec<KnownSum>,
    pub(crate) isotopes: KnownSum,
    pub(crate) relations: KnownSum,
    pub(crate) tree: KnownSum,
    pub(crate) buffers: Buffers,
}

/// Kept so that a checksum allocates nothing.
#[derive(Default)]
pub(crate) struct Buffers {
    /// The value at hand.
    pub(crate) encoded: Vec<u8>,
    /// Those of the rows at hand, or none until one is needed.
    pub(crate) salts: Vec<u64>,
}

#[derive(Default)]
pub(crate) struct KnownSum {
    /// Those of the rows and of the values that it is the sum of.
    versions: [Version; 2],
    sum: Wrapping<u64>,
}

impl KnownSum {
    #[inline]
    pub(crate) fn get(
        &mut self,
        versions: [Version; 2],
        add_up: impl FnOnce() -> Wrapping<u64>,
    ) -> Wrapping<u64> {
        if !versions[0].matches(self.versions[0]) || !versions[1].matches(self.versions[1]) {
            *self = Self { versions, sum: add_up() };
        } else if cfg!(vixen_checks) {
            assert_eq!(add_up(), self.sum, "a column has changed, and its stamp has not");
        }
        self.sum
    }
}
