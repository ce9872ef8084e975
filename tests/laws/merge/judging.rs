//! Deciding the conflicts of one merge, and judging what has come of it.

use std::cell::Cell;
use std::fmt::{self, Display, Formatter};

use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;
use vixen_scene::editor::{Choice, Conflict, Standing};
use vixen_scene::id_of;

use super::{Base, Desk, comments_of};
use crate::editor::Editor;
use crate::facts::{Facts, SiblingPairs, facts, present_ids, sibling_pairs};
use crate::folder::meaning;
use crate::judge::Judge;

/// The three texts of a merge that is about to be made.
struct Sides {
    base: Option<Base>,
    mine: String,
    theirs: String,
}

impl Display for Sides {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let base = self.base.as_ref().map_or("unknown", |base| &base.text);
        write!(f, "base: {base}\nmine: {}\ntheirs: {}", self.mine, self.theirs)
    }
}

impl Desk {
    /// Judges the merge that `start` may begin, and decides its conflicts.
    pub(super) fn merge(
        &mut self,
        mut choices: u64,
        conflict_count: &Cell<usize>,
        start: impl FnOnce(&mut Editor),
    ) -> TestCaseResult {
        let sides =
            Sides { base: self.base.clone(), mine: self.editor.text(), theirs: self.on_disk() };
        let seen = self.seen();
        let state = self.state();
        start(&mut self.editor);
        let mut decided = Vec::new();
        while let Standing::InConflict(conflicts) = self.editor.session.level().standing().clone() {
            prop_assert_eq!(self.editor.text(), sides.mine.clone());
            let open = conflicts.all.iter().filter(|one| conflicts.decision(one).is_none());
            let choose = |conflict: &Conflict| {
                choices = choices.rotate_right(1);
                (conflict.clone(), if choices & 1 == 0 { Choice::Mine } else { Choice::Theirs })
            };
            let decisions = Vec::from_iter(open.map(choose));
            decided.extend(decisions.clone());
            self.editor.session.decide(&mut self.editor.world, decisions);
        }
        conflict_count.set(conflict_count.get() + decided.len());
        match self.editor.session.level().standing() {
            Standing::Broken(error) => prop_assert!(false, "{error}\n{sides}"),
            Standing::Behind => return Ok(()),
            _ if self.state() == state => prop_assert!(
                sides.base.as_ref().is_none_or(|base| base.text == sides.theirs),
                "{sides}"
            ),
            _ => _ = self.other_bases.insert(self.state(), sides.base.clone()),
        }
        if !decided.is_empty() {
            self.decided_merges.insert(self.state());
        }
        self.base = self.facts_of(&sides.theirs).map(|facts| Base {
            text: sides.theirs.clone(),
            facts,
            unmerged: None,
        });
        self.judge(&sides, seen, &decided)
    }

    /// For a text that loads.
    fn sibling_pairs(&self, text: &str) -> SiblingPairs {
        let (world, root) = self.spawn(text).unwrap();
        sibling_pairs(&world, root, &self.renames)
    }

    fn judge(
        &mut self,
        sides: &Sides,
        seen: Facts,
        decided: &[(Conflict, Choice)],
    ) -> TestCaseResult {
        let text = self.editor.text();
        let Sides { base, mine, theirs } = sides;
        let context = format!("{decided:?}\n{sides}\nresult: {text}");
        let (world, root) = self.spawn(&text).unwrap_or_else(|error| panic!("{error}\n{context}"));
        prop_assert_eq!(meaning(&world, root), self.meaning(), "{}", context);
        let still_cut = &self.cut_comments - &comments_of(mine);
        for comment in &comments_of(theirs) - &still_cut {
            prop_assert!(text.contains(&comment), "{context}");
        }
        // One that names a part which has since been renamed cannot be judged by itself.
        // Nor can the conflicts of a merge that has gone through an undone one.
        let base = base.as_ref().filter(|base| base.unmerged.is_none() || decided.is_empty());
        let texts = [base.map(|base| &base.text), Some(mine), Some(theirs)];
        let (Some(old_base), [Some(base), Some(mine), Some(theirs)]) =
            (base, texts.map(|text| self.facts_of(text?)))
        else {
            if !decided.is_empty() {
                self.untraceable.extend(self.known.iter().cloned());
            }
            return Ok(());
        };
        let result = facts(&world, root, &self.renames);
        // An id that the merge has invented may be one that another entity had before a rename.
        let earlier = [&base, &mine, &theirs].map(present_ids);
        let ids =
            Vec::from_iter(world.descendants(root).filter_map(|entity| id_of(&world, entity)));
        for &id in ids.iter().filter(|id| !id.contains(['/', '-'])) {
            if earlier.iter().all(|ids| !ids.contains(id)) {
                self.untraceable.insert(self.renames.first_id(id));
            }
        }
        let texts = [&old_base.text, &sides.mine, &sides.theirs, &text];
        let orders = texts.map(|text| self.sibling_pairs(text));
        let judge = Judge {
            renames: &self.renames,
            untraceable: &self.untraceable,
            decided,
            base,
            mine,
            old_base: &old_base.facts,
            seen,
            saved: old_base.unmerged.as_ref(),
            known: &self.known,
            theirs,
            their_text: &sides.theirs,
        };
        let verdict = judge.of(&result).and_then(|()| judge.of_orders(&orders));
        self.untraceable = judge.disputed();
        self.untraceable.append(&mut self.unpacked);
        // A part that has been written out counts as another entity too.
        let own_ids = ids.into_iter().filter(|id| text.contains(&format!("id: {id:?}")));
        let first_ids = own_ids.map(|id| self.renames.first_id(id));
        self.untraceable.extend(first_ids.filter(|id| id.contains('/')));
        verdict.map_err(|why| TestCaseError::fail(format!("{why}\n{context}")))
    }
}
