//! The three texts, and which entity of each side every one of the base has become.

use std::collections::{HashMap, HashSet};

use super::sides::Renumbered;
use super::{Choice, Merged, Text, pairing};
use crate::diagnostic::SceneError;
use crate::document::{Address, RowId};
use crate::editor::level::Version;
use crate::editor::renames::Renames;
use crate::resolve::Resolved;

pub(super) struct Linked {
    pub(super) base: Text,
    pub(super) mine: Text,
    pub(super) theirs: Text,
    /// These two are by entity of the base.
    pub(super) to_mine: Vec<Option<usize>>,
    pub(super) to_theirs: Vec<Option<usize>>,
    /// By entity of the base, the one of mine that has its handle, also if that counts as another.
    pub(super) by_handle: Vec<Option<usize>>,
    /// The new rows of mine that have been carried, if they had to be.
    seen_rows: HashSet<RowId>,
    /// By each of those, the row of the base that it has become.
    pub(super) carried: HashMap<RowId, RowId>,
    /// The parts of the base that have been put back into theirs.
    pub(super) restored: HashSet<usize>,
}

/// By entity of the base, the one of mine that has its handle. A part that has been deleted and
/// brought back has another, and goes by its place in its instance.
fn by_handle(base: &Version, mine: &Version) -> Vec<Option<usize>> {
    let [old, new] = [base, mine].map(|version| version.placed.scene.resolved());
    let mut successors = base.successors_in(mine);
    pair_pasted(&mut successors, [old, new]);
    let same = |entity: usize| successors[entity];
    let new_parts = (0..new.contents.len()).filter(|&entity| new.is_part(entity));
    let place = |part| ((new.top_of(part), new.provenance(part).part), part);
    let by_place = HashMap::<_, _>::from_iter(new_parts.map(place));
    let in_its_place = |entity: usize| {
        let top = same(old.top_of(entity))?;
        let is_alike = old.base(entity)?.0.file == new.base(top)?.0.file;
        by_place.get(&(top, old.provenance(entity).part)).copied().filter(|_| is_alike)
    };
    (0..old.contents.len()).map(|entity| same(entity).or_else(|| in_its_place(entity))).collect()
}

/// What has been cut and pasted has another handle, and is known by its id and its values together.
fn pair_pasted(successors: &mut [Option<usize>], [old, new]: [&Resolved; 2]) {
    let is_taken = HashSet::<_>::from_iter(successors.iter().flatten().copied());
    let likenesses = |scene: &Resolved, is_single: &dyn Fn(usize) -> bool| {
        let is_wanted = |entity| is_single(entity) && !scene.is_part(entity);
        let fingerprints = scene.contents.fingerprints(is_wanted, |_| 1);
        let likeness = |entity: usize| {
            let prefab = scene.base(entity).map(|(prefab, _)| prefab.file.clone());
            Some(((scene.contents.ids[entity].clone()?, fingerprints[entity], prefab), entity))
        };
        HashMap::<_, _>::from_iter(
            (0..scene.contents.len()).filter(|&entity| is_wanted(entity)).filter_map(likeness),
        )
    };
    let arrived = likenesses(new, &|entity| !is_taken.contains(&entity));
    for (likeness, gone) in likenesses(old, &|entity| successors[entity].is_none()) {
        successors[gone] = arrived.get(&likeness).copied();
    }
}

/// The editor knows its entities by their handles. One that has joined or left an instance counts
/// as another, since no value says that, unless theirs has deleted it and that is to be asked about.
fn pair_by_handle(
    base: &Version,
    mine: &Version,
    by_handle: &[Option<usize>],
    to_theirs: &[Option<usize>],
) -> Vec<Option<usize>> {
    let [old, new] = [base, mine].map(|version| version.placed.scene.resolved());
    let same = |entity: usize| by_handle[entity];
    let follows_alike = |before: usize, after: usize| match (old.base(before), new.base(after)) {
        (Some((was, old_position)), Some((is, new_position))) => {
            (&was.file, old_position) == (&is.file, new_position)
                && same(old.top_of(before)) == Some(new.top_of(after))
        }
        (was, is) => was.is_none() && is.is_none(),
    };
    let successor = |before: usize| {
        same(before).filter(|&after| to_theirs[before].is_none() || follows_alike(before, after))
    };
    (0..old.contents.len()).map(successor).collect()
}

/// By entity of a side, the one of the base that it is.
pub(super) fn reversed(links: &[Option<usize>], side: &Text) -> Vec<Option<usize>> {
    let mut back = vec![None; side.scene.contents.len()];
    for (entity, link) in links.iter().enumerate() {
        if let Some(successor) = *link {
            back[successor] = Some(entity);
        }
    }
    back
}

impl Linked {
    pub(super) fn new(
        base: &Version,
        mine: &Version,
        theirs: Text,
        to_theirs: Vec<Option<usize>>,
    ) -> Self {
        let by_handle = by_handle(base, mine);
        Self {
            to_mine: pair_by_handle(base, mine, &by_handle, &to_theirs),
            by_handle,
            to_theirs,
            base: Text::of(base),
            mine: Text::of(mine),
            theirs,
            seen_rows: HashSet::new(),
            carried: HashMap::new(),
            restored: HashSet::new(),
        }
    }

    /// By entity of mine, the one of theirs that has come from the same handle.
    pub(super) fn replaced_in_theirs(&self) -> Vec<Option<usize>> {
        let in_base = reversed(&self.by_handle, &self.mine);
        in_base.into_iter().map(|entity| self.to_theirs[entity?]).collect()
    }

    /// For when mine has changed nothing.
    pub(super) fn into_theirs(self) -> Merged {
        let in_base = reversed(&self.to_theirs, &self.theirs);
        Merged {
            in_mine: in_base.iter().map(|&entity| self.to_mine[entity?]).collect(),
            in_theirs: (0..in_base.len()).map(Some).collect(),
            text: self.theirs,
            notes: Vec::new(),
        }
    }

    /// Has a side keep entities that the other has deleted, by counting them as new there.
    pub(super) fn unlink(&mut self, kept: Vec<(Choice, usize)>) {
        let mut in_base = reversed(&self.to_mine, &self.mine);
        let by_address = self.base.by_address();
        for (keeper, entity) in kept {
            match (keeper, self.by_handle.get_mut(entity).and_then(Option::take)) {
                // Mine may have made it a part of a new prefab, whose instance has been carried.
                (Choice::Mine, _) => {
                    let own = self.to_mine[entity].take();
                    let address = own.and_then(|own| self.carried_address(own));
                    let part = address.and_then(|address| by_address.get(&address).copied());
                    if let Some(part) = part.filter(|&part| part != entity) {
                        self.to_mine[part] = own;
                    }
                }
                (Choice::Theirs, None) => self.to_theirs[entity] = None,
                // Mine has only unpacked it or made it a prefab, and must not keep it as well.
                (Choice::Theirs, Some(own)) => {
                    if let Some(carried) = in_base[own].replace(entity) {
                        self.to_mine[carried] = None;
                    }
                    self.to_mine[entity] = Some(own);
                }
            }
        }
    }

    /// Where the base has an entity of mine, if its row has been carried there.
    fn carried_address(&self, own: usize) -> Option<Address> {
        let Address { row, part } = self.mine.address(own);
        Some(Address { row: *self.carried.get(&row)?, part })
    }

    /// By entity of theirs and of mine, its number among those of all three, and how many those are.
    fn numbers(&self) -> ([Vec<usize>; 2], usize) {
        let mut len = self.to_mine.len();
        let mut next = || {
            len += 1;
            len - 1
        };
        let in_base = reversed(&self.to_theirs, &self.theirs);
        let theirs = Vec::from_iter(in_base.iter().map(|number| number.unwrap_or_else(&mut next)));

        // Both sides may have gained the very same row, as when one has undone a saved deletion.
        let mut twins = HashMap::new();
        let their_rows = self.theirs.family_rows();
        for entity in (0..theirs.len()).filter(|&entity| in_base[entity].is_none()) {
            let top = theirs[self.theirs.scene.top_of(entity)];
            twins.extend(self.theirs.twin_key(entity, &their_rows, top).zip(Some(theirs[entity])));
        }
        let mut mine = reversed(&self.to_mine, &self.mine);
        let my_rows = self.mine.family_rows();
        let mut tops_first =
            Vec::from_iter((0..mine.len()).filter(|&entity| mine[entity].is_none()));
        tops_first.sort_by_key(|&entity| self.mine.scene.is_part(entity));
        for entity in tops_first {
            let top = mine[self.mine.scene.top_of(entity)].unwrap_or_default();
            let twin = self.mine.twin_key(entity, &my_rows, top).and_then(|key| twins.remove(&key));
            mine[entity] = Some(twin.unwrap_or_else(&mut next));
        }
        ([theirs, mine.into_iter().flatten().collect()], len)
    }

    /// The base, mine and theirs.
    pub(super) fn renumbered(&self) -> [Renumbered; 3] {
        let ([theirs, mine], len) = self.numbers();
        let base = (0..self.to_mine.len()).collect();
        let [mut base, mine, theirs] =
            [(&self.base, base), (&self.mine, mine), (&self.theirs, theirs)]
                .map(|(text, numbers)| Renumbered::new(text.clone(), numbers, len));
        base.cut_references_like(&theirs, &self.restored);
        [base, mine, theirs]
    }

    /// Gives the base and theirs the new rows of mine that must travel. An instance among them then
    /// follows a change to its prefab as any other does.
    pub(super) fn carry_new_rows(&mut self, renames: &Renames) -> Result<(), SceneError> {
        let ([theirs, mine], _) = self.numbers();
        let known = self.to_mine.len().max(theirs.into_iter().max().map_or(0, |last| last + 1));
        let new = (0..mine.len()).filter(|&entity| mine[entity] >= known);
        let givers = new.map(|entity| self.mine.address(entity)).filter(|own| own.part.is_none());
        let givers = givers.map(|own| own.row).filter(|&row| self.seen_rows.insert(row)).collect();
        let old_prefabs = [&self.mine.scene.prefabs[..], &self.base.scene.prefabs].concat();
        let Some(carried) = self.mine.file.rows_to_carry(&givers, &old_prefabs)? else {
            return Ok(());
        };
        let new_prefabs = self.theirs.scene.prefabs.clone();
        let carried = carried
            .fitted_to(&[(&self.base.file, &old_prefabs), (&self.theirs.file, &new_prefabs)])?;

        let (file, new_rows) = self.base.file.with_rows(&carried)?;
        self.carried.extend(&new_rows);
        self.base = Text { scene: file.loaded(&old_prefabs)?.into(), file };
        let (file, _) = self.theirs.file.with_rows(&carried)?;
        self.theirs = Text { scene: file.loaded(&new_prefabs)?.into(), file };

        let mut by_address = HashMap::new();
        for entity in (0..mine.len()).filter(|&entity| mine[entity] >= self.to_mine.len()) {
            let Address { row, part } = self.mine.address(entity);
            by_address.extend(new_rows.get(&row).map(|&row| (Address { row, part }, entity)));
        }
        let successors = pairing::pair(&self.base.scene, &self.theirs.scene, renames);
        for (entity, successor) in successors.into_iter().enumerate().skip(self.to_mine.len()) {
            self.to_mine.push(by_address.get(&self.base.address(entity)).copied());
            self.to_theirs.push(successor);
        }
        Ok(())
    }
}

/// What makes an entity that both sides have gained one and the same.
#[derive(PartialEq, Eq, Hash)]
enum TwinKey<'t> {
    /// Its own, and those of its parts.
    Rows(Vec<&'t str>),
    /// The number of its instance, what it is there, and its row.
    Part(usize, u64, Vec<&'t str>),
}

impl Text {
    /// By entity, the text of the row that is about it.
    pub(super) fn own_rows(&self) -> Vec<Option<&str>> {
        let mut texts = vec![None; self.scene.contents.len()];
        let Ok(rows) = self.file.rows() else { return texts };
        for (row, subject) in self.scene.subjects().into_iter().enumerate() {
            if let Some(entity) = subject {
                texts[entity] = Some(self.file.row_text(rows, row));
            }
        }
        texts
    }

    /// By entity, its own row and those of its parts.
    fn family_rows(&self) -> Vec<Vec<&str>> {
        let own_rows = self.own_rows();
        let mut families = Vec::from_iter(own_rows.iter().map(|&row| Vec::from_iter(row)));
        for part in (0..own_rows.len()).filter(|&entity| self.scene.is_part(entity)) {
            families[self.scene.top_of(part)].extend(own_rows[part]);
        }
        families
    }

    /// Two rows that have no id may well be equal, and yet two entities.
    fn twin_key<'t>(
        &self,
        entity: usize,
        rows: &[Vec<&'t str>],
        top: usize,
    ) -> Option<TwinKey<'t>> {
        let rows = rows[entity].clone();
        match self.scene.base(entity).filter(|_| self.scene.is_part(entity)) {
            Some((prefab, position)) => Some(TwinKey::Part(
                top,
                prefab.identities()[position].unwrap_or(position as u64),
                rows,
            )),
            None => self.scene.contents.ids[entity].as_ref().map(|_| TwinKey::Rows(rows)),
        }
    }
}
