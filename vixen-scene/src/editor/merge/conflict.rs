//! What both sides have changed, and who has decided that.

use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Mine,
    Theirs,
}

/// A decision holds only for as long as all of this stays the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Conflict {
    pub entity: String,
    /// Empty if it is about the whole entity.
    pub path: String,
    pub mine: String,
    pub theirs: String,
    /// Tells apart the entities that have no id.
    pub(super) number: usize,
}

/// Answers the conflicts of one merge from what a person has decided so far.
pub(in crate::editor) struct Referee<'a> {
    decisions: &'a HashMap<Conflict, Choice>,
    met: Vec<Conflict>,
    is_met: HashSet<Conflict>,
}

impl<'a> Referee<'a> {
    pub(in crate::editor) fn new(decisions: &'a HashMap<Conflict, Choice>) -> Self {
        Self { decisions, met: Vec::new(), is_met: HashSet::new() }
    }

    /// An open one counts as mine, so that the merge goes on and finds the others.
    pub(super) fn ask(&mut self, conflict: Conflict) -> Choice {
        let choice = self.decisions.get(&conflict).copied();
        if self.is_met.insert(conflict.clone()) {
            self.met.push(conflict);
        }
        choice.unwrap_or(Choice::Mine)
    }

    pub(super) fn has_open_conflicts(&self) -> bool {
        self.met.iter().any(|conflict| !self.decisions.contains_key(conflict))
    }

    /// The decided ones too.
    pub(in crate::editor) fn into_conflicts(self) -> Vec<Conflict> {
        self.met
    }
}
