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
        let lists = self.sets.iter().map(|(_, holders)| holders).chain([&self.tables]);
        let digits = |&position: &u32| u64::from(position.checked_ilog10().unwrap_or(0)) + 1;
        let positions: u64 = lists.flatten().map(|position| digits(position) + 2).sum();
        let names: usize = self.sets.iter().map(|(name, _)| 6 * name.len() + 8).sum();
        positions + names as u64 + 64
    }
}
