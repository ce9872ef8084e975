//! Reading every value, column by column.

use std::borrow::Cow;
use std::slice;

use super::values::{Floats, is_dense};
use super::{Attachment, Column, Rows, Storage, Table, Version};
use crate::component::AnyComponent;
use crate::entity::Entity;

/// The values of one type in a table, in a sparse set, or under one key of an isotope.
pub struct Contents<'s> {
    attachment: Attachment,
    /// Holds a value of the attachment's type for each of `entities`.
    column: &'s Column,
    entities: &'s [Entity],
}

impl Storage {
    /// Every column that has rows, in no fixed order.
    pub fn contents(&self) -> impl Iterator<Item = Contents<'_>> {
        let in_tables = self.tables.as_slice().iter().flat_map(Table::contents);
        let sparse = self.sparse_contents().map(|(contents, ..)| contents);
        let all = in_tables.chain(sparse).chain(self.isotope_contents().0);
        all.filter(|contents| !contents.entities.is_empty())
    }

    /// Each sparse set, with its version and the holders whose flag is off.
    pub fn sparse_contents(
        &self,
    ) -> impl Iterator<Item = (Contents<'_>, Version, impl Iterator<Item = Entity>)> {
        let sets = self.sparse.iter();
        sets.map(|set| {
            (Contents::new(set.ty.into(), set.rows(), 0), set.version(), set.switched_off())
        })
    }

    /// Each key of each isotope, and one version for them all.
    pub fn isotope_contents(&self) -> (impl Iterator<Item = Contents<'_>>, Version) {
        let all =
            self.isotopes.all_rows().map(|(attachment, rows)| Contents::new(attachment, rows, 0));
        (all, self.isotopes.version())
    }
}

impl Table {
    /// In the order of its types.
    pub fn contents(&self) -> impl Iterator<Item = Contents<'_>> {
        self.columns().map(|(ty, column)| Contents::new(ty.into(), self.rows(), column))
    }
}

impl<'s> Contents<'s> {
    pub(super) fn new(attachment: Attachment, rows: &'s Rows, column: usize) -> Self {
        let column = rows.column(column);
        assert!(column.holds(&attachment.ty.element));
        Self { attachment, column, entities: rows.entities() }
    }

    pub fn attachment(&self) -> Attachment {
        self.attachment
    }

    pub fn entities(&self) -> &'s [Entity] {
        self.entities
    }

    pub fn value(&self, row: usize) -> &'s dyn AnyComponent {
        assert!(row < self.entities.len());
        // SAFETY: the row holds a value of this type, and the rest is as in `Storage::get`.
        unsafe { self.attachment.ty.erase(self.column.bytes_at(row)).as_ref() }
    }

    /// Where the floats of its type are, if [its bytes](Self::packed) are its encoding but for NaNs.
    pub(crate) fn floats(&self) -> Option<&'static Floats> {
        Floats::of(self.attachment.ty)
    }

    /// As [`Values::packed`](super::Values::packed).
    pub fn packed(&self) -> Option<Cow<'s, [u8]>> {
        // SAFETY: each entity has a row with a value of this type. The rest is as in `Storage::get`.
        let pack = || unsafe { self.attachment.ty.pack_rows(self.column, self.entities.len()) };
        self.as_dense_bytes().map(Cow::Borrowed).or_else(|| pack().map(Cow::Owned))
    }

    /// As [`Values::as_dense_bytes`](super::Values::as_dense_bytes).
    pub(super) fn as_dense_bytes(&self) -> Option<&'s [u8]> {
        if !is_dense(self.attachment.ty) {
            return None;
        }
        let start = self.column.first();
        let len = self.entities.len() * self.column.size();
        // SAFETY: every byte of a dense value belongs to a number or to the bits of a handle, so
        // it is initialised. The rest is as in `Storage::get`.
        Some(unsafe { slice::from_raw_parts(start.as_ptr(), len) })
    }
}
