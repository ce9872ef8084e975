//! The parts that mine has and another text removes. Mine has brought them back, or a person has
//! kept them in a conflict.
//!
//! They are put back into the base and into theirs, with no overrides. So they follow a change to
//! their prefab as any other part does, and all that mine overrides in them counts as its edit.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::links::{Linked, reversed};
use super::{Text, pairing};
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::{Address, Splices};
use crate::editor::renames::Renames;
use crate::file::edit::Edit;
use crate::resolve::{Item, KEPT_IDLE, Provenance};
use crate::syntax::literal::{push_text, spelt};

/// A part of mine, and where the other two texts would have it.
struct Returning {
    part: usize,
    in_base: Address,
    in_theirs: Address,
}

impl Linked {
    /// It moves the entities of the base, so no conflict over a deletion is asked about after it.
    /// It returns their text with the parts still removed, which is to be brought to the result.
    pub(super) fn restore_parts(&mut self, renames: &Renames) -> Result<Text, SceneError> {
        let unlinked = self.unlinked_parts();
        let tops = BTreeSet::from_iter(unlinked.iter().map(|&(top, _)| top));
        let counterparts = self.counterparts(&tops, renames);
        let returning = self.returning(&unlinked, &counterparts);
        if returning.is_empty() {
            return Ok(self.theirs.clone());
        }

        let present = self.theirs.by_address();
        let base = self.base.without_rows_of(returning.iter().map(|one| one.in_base))?;
        let wanted = HashSet::<_>::from_iter(returning.iter().map(|one| one.in_theirs));
        let absent = || wanted.iter().copied().filter(|part| !present.contains_key(part));
        let document = self.theirs.without_idle_overrides_of(absent())?;
        let theirs = self.theirs.without_rows_of(absent())?;

        // What lies under a part has come back with it, also if mine lacks that.
        let appeared = theirs.by_address();
        let is_unwanted = |part: &&Address| !present.contains_key(part) && !wanted.contains(part);
        let unwanted = counterparts.values().filter(is_unwanted);
        let deletions = unwanted.filter_map(|part| Some(Edit::Delete(*appeared.get(part)?)));
        let theirs = theirs.edited(deletions.collect())?;
        self.relink(base, theirs, &returning);
        Ok(document)
    }

    /// Each part of mine that counts as new in an old instance, after the top of that in the base.
    fn unlinked_parts(&self) -> Vec<(usize, usize)> {
        let in_base = reversed(&self.to_mine, &self.mine);
        let with_its_top = |part: usize| {
            let top = in_base[self.mine.scene.top_of(part)]?;
            let is_alike = self.base.scene.base(top)?.0.file == self.mine.scene.base(part)?.0.file;
            is_alike.then_some((top, part))
        };
        let unlinked = (0..in_base.len()).filter(|&entity| in_base[entity].is_none());
        unlinked.filter_map(with_its_top).collect()
    }

    /// For each part that the prefabs of these instances of the base give, its address in theirs.
    fn counterparts(&self, tops: &BTreeSet<usize>, renames: &Renames) -> HashMap<Address, Address> {
        let mut counterparts = HashMap::new();
        let mut by_prefabs = HashMap::new();
        for &top in tops {
            let Some(their_top) = self.to_theirs[top] else { continue };
            let prefabs = self.base.scene.base(top).zip(self.theirs.scene.base(their_top));
            let Some(((old, _), (new, _))) = prefabs else { continue };
            let successors = by_prefabs
                .entry((&old.file, &new.file))
                .or_insert_with(|| pairing::pair(old, new, renames));
            for (position, successor) in successors.iter().enumerate() {
                let Some(part) = successor.and_then(|position| new.part_at(position)) else {
                    continue;
                };
                counterparts.insert(
                    Address { part: old.part_at(position), ..self.base.address(top) },
                    Address { part: Some(part), ..self.theirs.address(their_top) },
                );
            }
        }
        counterparts
    }

    /// Those of the `unlinked` whose places no linked entity has.
    fn returning(
        &self,
        unlinked: &[(usize, usize)],
        counterparts: &HashMap<Address, Address>,
    ) -> Vec<Returning> {
        let is_linked = |&entity: &usize| self.to_mine[entity].or(self.to_theirs[entity]).is_some();
        let linked = (0..self.to_mine.len()).filter(is_linked);
        let taken_in_base = HashSet::<_>::from_iter(linked.map(|entity| self.base.address(entity)));
        let taken_in_theirs = HashSet::<_>::from_iter(
            self.to_theirs.iter().flatten().map(|&entity| self.theirs.address(entity)),
        );
        let returning = |&(top, part): &(usize, usize)| {
            let in_base = Address { part: self.mine.address(part).part, ..self.base.address(top) };
            let in_theirs = *counterparts.get(&in_base)?;
            let is_free =
                !taken_in_base.contains(&in_base) && !taken_in_theirs.contains(&in_theirs);
            is_free.then_some(Returning { part, in_base, in_theirs })
        };
        unlinked.iter().filter_map(returning).collect()
    }

    /// Takes the two texts into which the `returning` have been put.
    fn relink(&mut self, base: Text, theirs: Text, returning: &[Returning]) {
        let [in_base, in_theirs] = [&base, &theirs].map(Text::by_address);
        let mut to_mine = vec![None; base.scene.contents.len()];
        let mut to_theirs = to_mine.clone();
        for old in 0..self.to_mine.len() {
            let Some(&entity) = in_base.get(&self.base.address(old)) else { continue };
            let their_address = self.to_theirs[old].map(|own| self.theirs.address(own));
            to_mine[entity] = self.to_mine[old];
            to_theirs[entity] = their_address.and_then(|address| in_theirs.get(&address).copied());
        }
        for one in returning {
            let places = in_base.get(&one.in_base).zip(in_theirs.get(&one.in_theirs));
            let Some((&entity, &their_part)) = places else { continue };
            to_mine[entity] = Some(one.part);
            to_theirs[entity] = Some(their_part);
            self.restored.insert(entity);
        }
        self.base = base;
        self.theirs = theirs;
        self.to_mine = to_mine;
        self.to_theirs = to_theirs;
    }
}

impl Text {
    /// The parts that have a row, and are removed.
    pub(super) fn removed_parts(&self) -> impl Iterator<Item = Provenance> {
        let subjects = self.scene.subjects().into_iter().enumerate();
        subjects.filter_map(|(row, subject)| match (self.scene.item(row), subject) {
            (Item::Part(part), None) => Some(part),
            _ => None,
        })
    }

    fn rows_of(&self, parts: impl Iterator<Item = Address>) -> Vec<usize> {
        let parts = HashSet::<_>::from_iter(parts);
        let is_about_one = |&row: &usize| match self.scene.item(row) {
            Item::Part(part) => parts.contains(&part.address(&self.file.row_ids)),
            _ => false,
        };
        (0..self.scene.item_count()).filter(is_about_one).collect()
    }

    fn without_rows_of(&self, parts: impl Iterator<Item = Address>) -> Result<Self, SceneError> {
        self.edited(self.rows_of(parts).into_iter().map(Edit::Discard).collect())
    }

    /// Nothing checks the overrides of a removed part, so its prefab may have left them behind. A
    /// row that would then be an error keeps only the removal.
    fn without_idle_overrides_of(
        &self,
        parts: impl Iterator<Item = Address>,
    ) -> Result<Self, SceneError> {
        let rows = self.rows_of(parts);
        let trial = self.edited(rows.iter().copied().map(Edit::Unremove).collect())?;
        let Ok(trial) = trial.file.loaded(&self.scene.prefabs) else { return Ok(self.clone()) };
        let idle = trial.warnings.iter().filter(|one| one.message().starts_with(KEPT_IDLE));
        let idle = HashSet::<_>::from_iter(idle.filter_map(Diagnostic::entity));
        if idle.is_empty() {
            return Ok(self.clone());
        }
        let heads = &self.file.rows()?.heads;
        let mut splices = Splices::default();
        for head in rows.into_iter().map(|row| &heads[row]) {
            if let Some(id) = head.id.as_deref().filter(|id| idle.contains(id)) {
                let removal = format!("(part: {}, removed: true)", spelt(push_text, id));
                splices.splice(head.span.clone(), removal);
            }
        }
        let file = self.file.with_splices(splices)?;
        Ok(Self { scene: file.loaded(&self.scene.prefabs)?.into(), file })
    }

    /// It may have an id twice, since a part has come back whose id an entity has taken.
    fn edited(&self, edits: Vec<Edit<'_>>) -> Result<Self, SceneError> {
        let Some(applied) = self.file.apply_to_all(&self.scene, edits)? else {
            return Ok(self.clone());
        };
        Ok(Self { scene: applied.file.salvaged(&self.scene.prefabs)?.into(), file: applied.file })
    }
}
