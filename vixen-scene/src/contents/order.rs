//! The order in which a saved world's queries gave its entities.

use std::fmt::Write;

use super::Name;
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

    /// Follows entities to their new positions. Those that have none are left out.
    pub(crate) fn renumbered(&self, new_position: impl Fn(u32) -> Option<u32>) -> Self {
        let list = |old: &[u32]| old.iter().copied().filter_map(&new_position).collect();
        let set = |(name, holders): &(String, Vec<u32>)| match Name::of(name) {
            Name::Edge(ty, target) => {
                let target = new_position(target.parse().ok()?)?;
                Some((format!("{}[{target}]", Name::Component(ty)), list(holders)))
            }
            _ => Some((name.clone(), list(holders))),
        };
        let mut sets = Vec::from_iter(self.sets.iter().filter_map(set));
        sets.sort();
        Self { tables: list(&self.tables), sets }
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
