//! Which entities refer to which, by a field or by an edge.

use std::collections::HashSet;

use vixen_ecs::__dynamic::BatchColumn;
use vixen_ecs::Entity;

use super::{Contents, remap_column, target, target_of, visit_references};

impl Contents {
    /// Each holder with each of its targets. `None` stands for the resources.
    pub(crate) fn references(&self) -> HashSet<(Option<usize>, usize)> {
        let mut all = HashSet::new();
        for column in &self.batch.columns {
            visit_references(column, |holder, end| _ = all.insert((Some(holder), end)));
        }
        for column in &self.resources().batch.columns {
            visit_references(column, |_, end| _ = all.insert((None, end)));
        }
        all
    }

    /// Cuts those of its [`references`](Self::references) that `is_cut` accepts, as a deletion would.
    pub(crate) fn cut_references(&mut self, mut is_cut: impl FnMut(Option<usize>, usize) -> bool) {
        for column in &mut self.batch.columns {
            cut(column, |holder, end| is_cut(Some(holder), end));
        }
        for column in self.resources.iter_mut().flat_map(|all| &mut all.batch.columns) {
            cut(column, |_, end| is_cut(None, end));
        }
    }
}

fn cut(column: &mut BatchColumn, mut is_cut: impl FnMut(usize, usize) -> bool) {
    if column.ty().relation().is_some() {
        column.retain(|edge| !is_cut(edge.entity as usize, target_of(edge.key)));
    }
    remap_column(column, &[], |reference, _, holder, _| {
        if is_cut(holder, target(reference)) { Entity::NONE } else { reference }
    });
}
