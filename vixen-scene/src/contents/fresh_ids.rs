//! Ids for copies and for new instances.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// Gives out ids that no entity has.
pub(crate) struct FreshIds {
    taken: HashSet<Arc<str>>,
    /// By stem, the last number that was tried.
    tried: HashMap<String, u64>,
}

impl FreshIds {
    pub(crate) fn besides(taken: impl Iterator<Item = Arc<str>>) -> Self {
        Self { taken: taken.collect(), tried: HashMap::new() }
    }

    /// `wanted` if that is free, and else the like of it: `lamp_2` for `lamp`, `Wall4` for `Wall3`.
    pub(crate) fn like(&mut self, wanted: &str) -> Arc<str> {
        let letters = wanted.trim_end_matches(|character: char| character.is_ascii_digit());
        let (stem, first) = match wanted[letters.len()..].parse::<u32>() {
            Ok(number) => (letters.to_owned(), number.into()),
            Err(_) => (format!("{wanted}_"), 1),
        };
        let number = self.tried.entry(stem.clone()).or_insert(first);
        let mut id = Arc::from(wanted);
        while !self.taken.insert(Arc::clone(&id)) {
            *number += 1;
            id = format!("{stem}{number}").into();
        }
        id
    }
}
