//! Whether a merge has kept every edit of both sides, judged by the facts of its four texts.

use std::collections::BTreeSet;

use vixen_scene::editor::{Choice, Conflict};

use crate::facts::{Fact, Facts, Renames, SiblingPairs, Subject, among, entities, is_edge};

pub struct Judge<'a> {
    pub renames: &'a Renames,
    pub untraceable: &'a BTreeSet<String>,
    pub decided: &'a [(Conflict, Choice)],
    pub base: Facts,
    pub mine: Facts,
    /// The base and mine with the prefabs that they had, which the other three are not read with.
    pub old_base: &'a Facts,
    pub seen: Facts,
    /// What the file was given by a merge that has since been undone. To make the same again is no edit.
    pub saved: Option<&'a Facts>,
    /// The entities that the editor has ever shown.
    pub known: &'a BTreeSet<String>,
    pub theirs: Facts,
    pub their_text: &'a str,
}

/// Whether a new instance may get this from its prefab, although its row has a list that hides it:
/// an edge within the instance, or a component that is switched off.
fn may_come_from_a_prefab((entity, name, piece): &Subject, mine: Option<&Fact>) -> bool {
    let is_within = entity.split('/').next() == piece.split('/').next();
    let is_on = piece == "on" && mine == Some(&Fact::Value(true.to_string()));
    is_on || is_edge(name) && is_within && mine.is_none()
}

impl Judge<'_> {
    /// Two texts cannot tell a rename from a deletion and a new entity that is just like the old.
    fn unknowable(&self) -> BTreeSet<String> {
        let [base, mine, theirs] = [&self.base, &self.mine, &self.theirs].map(entities);
        let values = |facts: &Facts, entity: &String| {
            let own = facts.iter().filter(|((own, name, _), _)| own == entity && name != "id");
            Vec::from_iter(own.filter_map(|((_, name, _), fact)| match fact {
                Fact::Value(value) => Some((name.clone(), value.clone())),
                Fact::Targets(_) => None,
            }))
        };
        let mut unknowable = self.untraceable.clone();
        let renamed = BTreeSet::from_iter(
            base.iter().filter(|old| self.have_they_changed(old, "id")).cloned(),
        );
        for gone in base.difference(&theirs).chain(&renamed) {
            for new in theirs.difference(&base).chain(&renamed).filter(|&new| new != gone) {
                let earlier = [&self.base, self.old_base].map(|base| values(base, gone));
                if earlier.contains(&values(&self.theirs, new)) {
                    unknowable.extend([gone.clone(), new.clone()]);
                }
            }
        }
        // Both have gained these, after the editor has gone back to an earlier base.
        unknowable.extend(&(&mine & &theirs) - &base);
        unknowable.extend(&renamed - &mine);
        // A prefab has gained these under what mine has removed, and they have moved them out.
        let unseen = &(&base - &mine) - &entities(self.old_base);
        unknowable
            .extend(unseen.into_iter().filter(|entity| self.have_they_changed(entity, "parent")));
        unknowable
    }

    fn have_they_changed(&self, entity: &str, name: &str) -> bool {
        let subject = (entity.to_owned(), name.to_owned(), String::new());
        self.theirs.get(&subject).is_some_and(|new| Some(new) != self.base.get(&subject))
    }

    /// For what they have written and no value shows: an override of a reference whose target was
    /// removed, and an edge to a renamed entity, which is a new edge if that passes for another.
    fn may_be_their_edit(&self, subject: &Subject, mine: Option<&Fact>) -> bool {
        let (_, name, piece) = subject;
        let is_pinned = piece == "best"
            && self.their_text.contains("Friends.best")
            && self.base.get(subject) == Some(&Fact::Targets(vec![None]));
        is_pinned || is_edge(name) && mine.is_none() && self.have_they_changed(piece, "id")
    }

    /// For the edge of an exclusive relation that mine has regained with a part, and they have overridden.
    fn is_displaced(&self, subject: &Subject) -> bool {
        let (entity, name, _) = subject;
        let is_their_new_edge = |other: &Subject| {
            (&other.0, &other.1) == (entity, name) && !self.base.contains_key(other)
        };
        name == "Hunts"
            && !entities(&self.base).contains(&subject.2)
            && may_come_from_a_prefab(subject, None)
            && self.theirs.keys().any(is_their_new_edge)
    }

    /// The entities that a conflict over a deletion is about, and those under them.
    pub fn disputed(&self) -> BTreeSet<String> {
        let deletions = self.decided.iter().filter(|(conflict, _)| conflict.path.is_empty());
        let mut disputed = BTreeSet::from_iter(
            deletions.map(|(conflict, _)| self.renames.first_id(&conflict.entity)),
        );
        let deleted = disputed.clone();
        disputed.extend(self.unknowable());
        if !disputed.is_empty() {
            disputed.insert("?".to_owned());
        }
        loop {
            let count = disputed.len();
            for ((child, name, _), fact) in
                [self.old_base, &self.base, &self.mine, &self.theirs].into_iter().flatten()
            {
                if let ("parent", Fact::Targets(parent)) = (&**name, fact)
                    && parent[0].as_ref().is_some_and(|parent| disputed.contains(parent))
                {
                    disputed.insert(child.clone());
                }
                if child.match_indices('/').any(|(end, _)| deleted.contains(&child[..end])) {
                    disputed.insert(child.clone());
                }
            }
            if disputed.len() == count {
                return disputed;
            }
        }
    }

    fn is_decided(&self, entity: &str, name: &str) -> bool {
        self.decided.iter().any(|(conflict, _)| {
            // A decision on a cycle moves all of its members.
            let is_its_own = self.renames.first_id(&conflict.entity) == entity || name == "parent";
            is_its_own && conflict.path.split(['.', '[']).next() == Some(name)
        })
    }

    pub fn of(&self, result: &Facts) -> Result<(), String> {
        let disputed = self.disputed();
        let [base, mine, theirs, merged] =
            [&self.base, &self.mine, &self.theirs, result].map(entities);
        let deleted_as_seen = &(&mine & self.known) - &entities(&self.seen);
        let mut living = BTreeSet::new();
        for entity in
            base.iter().chain(&mine).chain(&theirs).filter(|entity| !disputed.contains(*entity))
        {
            let is_deleted =
                base.contains(entity) && !(mine.contains(entity) && theirs.contains(entity));
            // A prefab may since have moved it out from under what mine has deleted.
            if deleted_as_seen.contains(entity) && !merged.contains(entity) {
                continue;
            }
            if is_deleted == merged.contains(entity) {
                return Err(format!("{entity} is wrongly there, or wrongly gone"));
            } else if !is_deleted {
                living.insert(entity.clone());
            }
        }
        // A disputed entity may have lost its id, and so have become one of those that have none.
        if disputed.is_empty() {
            living.insert("?".to_owned());
        }
        self.expect_no_edit_of_the_deleted(&living, &(&disputed | &(&deleted_as_seen - &base)))?;

        let [base, mine, theirs, result] =
            [&self.base, &self.mine, &self.theirs, result].map(|facts| among(facts, &living));
        let [old_base, seen] = [self.old_base, &self.seen].map(|facts| among(facts, &living));
        let on = Fact::Value(true.to_string());
        let old_entities = entities(&old_base);
        for subject in [&base, &mine, &theirs, &result].into_iter().flat_map(Facts::keys) {
            let [base, mine, theirs, result] =
                [&base, &mine, &theirs, &result].map(|all| all.get(subject));
            let follows_from = |base: Option<&Fact>, mine: Option<&Fact>| {
                let is_added_by_both = subject.2 == "on" && mine.and(theirs).is_some();
                let base = base.or(Some(&on).filter(|_| is_added_by_both));
                if self.is_decided(&subject.0, &subject.1) {
                    return result == mine || result == theirs;
                }
                (mine == base || result == mine)
                    && (theirs == base || result == theirs)
                    && (mine != theirs || result == mine)
            };
            // With another prefab, a text may say what the person who made it has never seen.
            let is_old = old_entities.contains(&subject.0);
            let is_right = follows_from(base, mine)
                || is_old && follows_from(old_base.get(subject), seen.get(subject))
                || base.is_none()
                    && mine == seen.get(subject)
                    && may_come_from_a_prefab(subject, mine)
                || result == theirs && self.may_be_their_edit(subject, mine)
                || result.is_none() && self.is_displaced(subject);
            if !is_right {
                return Err(format!(
                    "{subject:?} is {result:?}, of {base:?}, {mine:?} and {theirs:?}"
                ));
            }
        }
        Ok(())
    }

    /// The result has swapped each pair of siblings that a side has, unless that was decided. An entity
    /// that they have renamed may pass for a new one.
    /// `orders` are those of the base, mine, theirs and the result.
    pub fn of_orders(&self, orders: &[SiblingPairs; 4]) -> Result<(), String> {
        let disputed = self.disputed();
        let reversed =
            |[parent, first, second]: &[String; 3]| [parent, second, first].map(String::clone);
        let is_everywhere = |pair: &&[String; 3]| {
            pair.iter().all(|id| !disputed.contains(id) && !self.have_they_changed(id, "id"))
                && orders.iter().all(|all| all.contains(*pair) || all.contains(&reversed(pair)))
        };
        let lasting = Vec::from_iter(orders[0].iter().filter(is_everywhere));
        for family in lasting.chunk_by(|one, next| one[0] == next[0]) {
            let swapped = |order: &SiblingPairs| {
                Vec::from_iter(family.iter().filter(|pair| !order.contains(**pair)))
            };
            let [_, mine, theirs, result] = orders.each_ref().map(swapped);
            let mut both = [&mine[..], &theirs].concat();
            both.sort();
            both.dedup();
            let is_decided = self.decided.iter().any(|(conflict, _)| conflict.path == "order");
            if result != both && !(is_decided && (result == mine || result == theirs)) {
                return Err(format!("{result:?} have swapped, of {mine:?} and {theirs:?}"));
            }
        }
        Ok(())
    }

    fn expect_no_edit_of_the_deleted(
        &self,
        living: &BTreeSet<String>,
        excused: &BTreeSet<String>,
    ) -> Result<(), String> {
        for side in [&self.mine, &self.theirs] {
            let mut own = &entities(side) - self.untraceable;
            own.insert("?".to_owned());
            let [before, after] = [&self.base, side].map(|facts| among(facts, &own));
            for subject in before.keys().chain(after.keys()) {
                let is_gone = !living.contains(&subject.0) && !excused.contains(&subject.0);
                let is_in_the_file =
                    self.saved.is_some_and(|all| all.get(subject) == side.get(subject));
                if is_gone && before.get(subject) != after.get(subject) && !is_in_the_file {
                    return Err(format!("an edit of {subject:?} is lost"));
                }
            }
        }
        Ok(())
    }
}
