//! Which entity of a file something is, whatever is edited around it.

use std::num::NonZeroU32;
use std::sync::Arc;

/// A row keeps this through every edit of its open file, also while it is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RowId(pub(crate) NonZeroU32);

impl RowId {
    pub(crate) const FIRST: Self = Self(NonZeroU32::MIN);

    pub(crate) fn plus(self, count: u32) -> Self {
        Self(self.0.saturating_add(count))
    }
}

/// Which entity of its prefab a part is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PartIndex(pub(crate) NonZeroU32);

impl PartIndex {
    pub(crate) fn at(position: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(position as u32))
    }

    pub(crate) fn position(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// The row that gives an entity. For a part, that is the row of its instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub(crate) row: RowId,
    pub(crate) part: Option<PartIndex>,
}

impl From<RowId> for Address {
    fn from(row: RowId) -> Self {
        Self { row, part: None }
    }
}

/// The id of each row of a text.
#[derive(Clone, Debug)]
pub(crate) enum RowIds {
    CountingFrom(RowId),
    Listed(Arc<[RowId]>),
}

impl RowIds {
    /// Whoever reads the same text gets the same ids, and another text is unlikely to share any.
    pub(crate) fn of_text(hash: u64) -> Self {
        Self::CountingFrom(RowId::FIRST.plus((hash >> 33) as u32))
    }

    /// Whether no row has come, gone or moved since its text was read.
    pub(crate) fn is_as_read(&self) -> bool {
        matches!(self, Self::CountingFrom(_))
    }

    pub(crate) fn get(&self, row: usize) -> RowId {
        match self {
            Self::CountingFrom(first) => first.plus(row as u32),
            Self::Listed(ids) => ids[row],
        }
    }
}

/// The id of the part that its prefab calls `name`, in the instance that has the id `instance`.
pub(crate) fn part_id(instance: Option<&str>, name: Option<&str>) -> Option<Arc<str>> {
    Some([instance?, "/", name?].concat().into())
}
