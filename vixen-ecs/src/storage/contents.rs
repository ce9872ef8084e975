//! Reading every value, column by column.

use std::slice;

use super::values::is_plain;
use super::{Attachment, Column, ComponentType, Sight, Storage};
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
        let in_tables = self.tables.as_slice().iter().flat_map(|table| {
            let columns = table.key().types.iter().map(|&ty| (ty, table.column(ty.id, Sight::All)));
            columns.filter_map(|(ty, column)| Some((ty.into(), table.rows(), column?)))
        });
        let loose = self.sparse.all_rows().chain(self.isotopes.all_rows());
        let all = in_tables.chain(loose.map(|(attachment, rows)| (attachment, rows, 0)));
        all.filter(|(_, rows, _)| !rows.is_empty()).map(|(attachment, rows, column)| Contents {
            attachment,
            column: rows.column(column),
            entities: rows.entities(),
        })
    }

    /// Every component whose own flag is off, in no fixed order.
    pub fn switched_off(&self) -> impl Iterator<Item = (Entity, &'static ComponentType)> {
        let in_tables = self.tables.as_slice().iter().flat_map(|table| {
            let holders = |&ty| table.rows().entities().iter().map(move |&entity| (entity, ty));
            table.key().off.iter().flat_map(holders)
        });
        in_tables.chain(self.sparse.switched_off())
    }
}

impl<'s> Contents<'s> {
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

    /// As [`Values::as_plain_bytes`](super::Values::as_plain_bytes).
    pub fn as_plain_bytes(&self) -> Option<&'s [u8]> {
        if !is_plain(self.attachment.ty) {
            return None;
        }
        let start = self.column.first();
        let len = self.entities.len() * self.column.size();
        // SAFETY: every byte of a plain value belongs to a number, so it is initialised. The rest
        // is as in `Storage::get`.
        Some(unsafe { slice::from_raw_parts(start.as_ptr(), len) })
    }
}
