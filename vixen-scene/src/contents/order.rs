//! The order in which a saved world's queries gave its entities.

use std::fmt::Write;

use crate::syntax::literal::push_name;

/// Each list has the positions of entities in the scene.
#[derive(Clone, Default)]
pub(crate) struct Order {
    /// All of them, table by table.
    pub(crate) tables: Vec<u32>,
    /// The holders of each sparse component and of each key of an isotope, and the sources of each
    /// target of a relation, sorted by name. A target goes by its position: `Likes[3]`.
    pub(crate) sets: Vec<(String, Vec<u32>)>,
}

impl Order {
    pub(crate) fn spell(&self) -> String {
        let mut out = format!("(tables: {:?}, sets: {{", self.tables);
        for (index, (name, holders)) in self.sets.iter().enumerate() {
            out.push_str(if index > 0 { ", " } else { "" });
            push_name(&mut out, name);
            _ = write!(out, ": {holders:?}");
        }
        out + "})"
    }

    /// More than its text takes.
    pub(crate) fn widest(&self) -> u64 {
        let sets = self.sets.iter().map(|(name, holders)| name.len() + holders.len());
        12 * (self.tables.len() + sets.sum::<usize>() + 8) as u64
    }
}
