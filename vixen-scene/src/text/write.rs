//! Writing a scene's contents as text.

use super::{Comments, Entries, Entry, Layout, ValueWriter};
use crate::contents::{Contents, file_name, reflected};

/// A scene's contents, entity by entity.
pub(super) struct ByEntity<'a> {
    contents: &'a Contents,
    kinds: Vec<Option<&'static str>>,
    entries: Entries<'a>,
}

impl<'a> ByEntity<'a> {
    pub(super) fn new(contents: &'a Contents) -> Self {
        let (columns, mut entries) = (&contents.batch.columns, Vec::new());
        for (index, column) in
            columns.iter().enumerate().filter(|(_, column)| column.ty().kind().is_none())
        {
            let Some(name) = file_name(column.ty()) else { continue };
            let mut first_row = 0;
            for owners in column.owners.chunk_by(|a, b| a.entity == b.entity) {
                let entry = Entry {
                    name,
                    is_disabled: owners[0].is_disabled,
                    column: index,
                    first_row,
                    rows: owners.len(),
                };
                entries.push((owners[0].entity, entry));
                first_row += owners.len();
            }
        }
        // Each entity's unknown components count as one more column.
        for ((entity, kept), column) in contents.unknowns.iter().zip(columns.len()..) {
            let each = kept.iter().zip(0..).map(|(unknown, first_row)| Entry {
                name: &unknown.name,
                is_disabled: unknown.is_disabled,
                column,
                first_row,
                rows: 1,
            });
            entries.extend(each.map(|entry| (*entity, entry)));
        }
        let kinds = contents.kinds().into_iter().map(|tag| Some(tag?.name)).collect();
        Self { contents, kinds, entries: Entries::new(contents.len(), entries) }
    }
}

impl Layout for ByEntity<'_> {
    fn len(&self) -> usize {
        self.contents.len()
    }

    fn id(&self, entity: usize) -> Option<&str> {
        self.contents.ids[entity].as_deref()
    }

    fn parent(&self, entity: usize) -> Option<usize> {
        Some(self.contents.batch.entities[entity].parent? as usize)
    }

    fn is_disabled(&self, entity: usize) -> bool {
        self.contents.batch.entities[entity].is_disabled
    }

    fn kind(&self, entity: usize) -> Option<&str> {
        self.kinds[entity]
    }

    fn entries(&self, entity: usize) -> &[Entry<'_>] {
        self.entries.of(entity)
    }

    fn write_value(&self, out: &mut String, entry: Entry<'_>) {
        let (columns, writer) = (
            &self.contents.batch.columns,
            ValueWriter { ids: &self.contents.ids, ..ValueWriter::default() },
        );
        match columns.get(entry.column).map(|column| (column, column.ty().key_shape())) {
            None => out.push_str(
                &self.contents.unknowns[entry.column - columns.len()].1[entry.first_row].text,
            ),
            Some((column, None)) => writer.write(out, reflected(column, entry.first_row)),
            Some((column, Some(shape))) => {
                for row in entry.first_row..entry.first_row + entry.rows {
                    out.extend([
                        if row == entry.first_row { "{" } else { ", " },
                        &shape.spell(column.owners[row].key),
                        ": ",
                    ]);
                    writer.write(out, reflected(column, row));
                }
                out.push('}');
            }
        }
    }
}

pub(crate) fn write(contents: &Contents, comments: &Comments) -> String {
    ByEntity::new(contents).write_scene(comments)
}
