//! The order of rows, which is the order of queries.

use std::borrow::Cow;

use super::{Attachment, Side, Storage, TableId};
use crate::entity::Entity;

impl Storage {
    /// Every entity, table by table, as a query that matched them all would give them.
    pub fn in_table_order(&self) -> Vec<Entity> {
        let mut tables: Vec<_> = self.tables.as_slice().iter().collect();
        tables.retain(|table| !table.rows().is_empty());
        tables.sort_by_key(|table| table.key());
        tables.iter().flat_map(|table| table.rows().entities()).copied().collect()
    }

    /// Each sparse set, each key of an isotope and each target of a relation, with its holders in
    /// order.
    pub fn sets(&self) -> impl Iterator<Item = (Attachment, Cow<'_, [Entity]>)> {
        let all = self.sparse.all_rows().chain(self.isotopes.all_rows());
        let of_targets = self.relation_sets().iter().flat_map(|set| {
            (0..set.rows().len()).filter_map(|row| {
                let (_, target) = set.links().ends(row);
                let sources = set.links().walk(target, Side::Sources);
                let is_first = sources.clone().next()?.1 == row;
                let holders = || sources.map(|(source, _)| source).collect();
                if is_first { Some((Attachment::edge(set.ty(), target), holders())) } else { None }
            })
        });
        let filled = all.filter(|(_, rows)| !rows.is_empty());
        filled.map(|(set, rows)| (set, rows.entities().into())).chain(of_targets)
    }

    /// Has `entities` trade places until they stand in that order: in `set`, or else in their tables.
    pub fn arrange(&mut self, entities: &[Entity], set: Option<Attachment>) {
        if let Some((edge, target)) = set.and_then(|set| Some((set, set.target()?))) {
            return self.arrange_edges(edge.ty, (target, Side::Sources), entities);
        }
        let mut cells: Vec<_> = entities
            .iter()
            .filter_map(|&entity| Some((self.row_in(entity, set)?, entity)))
            .collect();
        cells.sort_by_key(|&((table, _), _)| table);
        for together in cells.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
            let mut rows: Vec<_> = together.iter().map(|&((_, row), _)| row).collect();
            rows.sort_unstable();
            for (&(_, entity), wanted) in together.iter().zip(rows) {
                self.move_to_row(entity, set, wanted);
            }
        }
    }

    /// A set counts as table 0.
    fn row_in(&self, entity: Entity, set: Option<Attachment>) -> Option<(TableId, usize)> {
        match set {
            Some(set) => Some((0, self.cell_of_attachment(entity, set)?.2)),
            None => self.locate(entity).map(|location| (location.table, location.row as usize)),
        }
    }

    fn move_to_row(&mut self, entity: Entity, set: Option<Attachment>, wanted: usize) {
        let (table, row) = self.row_in(entity, set).expect("it was found before");
        match set {
            Some(set) if set.ty.key_shape().is_some() => self.isotopes.swap(set, row, wanted),
            Some(set) if set.ty.role.is_sparse() => {
                self.sparse.get_or_create(set.ty).swap(row, wanted)
            }
            Some(_) => {}
            None => {
                let rows = self.tables.with_room(table, 0, self.tick);
                rows.swap(row, wanted);
                for row in [row, wanted] {
                    self.slots.relocate(rows.entities()[row], table, row);
                }
            }
        }
    }
}
