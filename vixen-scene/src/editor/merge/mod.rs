//! Making one text of two that have come from a third: *mine*, which is the editor's, and *theirs*,
//! which is the disk's.
//!
//! The three are compared as they load, each with the prefabs that it had. So a change to a prefab
//! is one of theirs. The result is their text, brought to what both sides together say.

mod conflict;
mod deletions;
mod ids;
mod links;
mod order;
mod overrides;
pub(super) mod pairing;
mod places;
mod restoration;
mod sides;
mod values;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub(super) use conflict::Referee;
pub use conflict::{Choice, Conflict};
pub(super) use overrides::overlap;

use super::level::Version;
use super::renames::Renames;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::Address;
use crate::file::SceneFile;
use crate::live::Scene;
use crate::resolve::Resolved;
use crate::sync::{Draft, Reconciled};
use links::Linked;
use sides::{Branch, Side, Sides};

/// A file at the program's revision, and what it loads as.
#[derive(Clone)]
pub(super) struct Text {
    pub(super) file: SceneFile,
    pub(super) scene: Arc<Resolved>,
}

impl Text {
    pub(super) fn of(version: &Version) -> Self {
        Self { file: version.file.clone(), scene: version.placed.scene.resolved().clone() }
    }

    pub(super) fn address(&self, entity: usize) -> Address {
        self.scene.provenance(entity).address(&self.file.row_ids)
    }

    pub(super) fn by_address(&self) -> HashMap<Address, usize> {
        (0..self.scene.contents.len()).map(|entity| (self.address(entity), entity)).collect()
    }

    pub(super) fn to_scene(&self) -> Scene {
        let row_ids = Some(self.file.row_ids.clone());
        Scene::of_rows(self.scene.clone(), self.file.options.limits, row_ids)
    }
}

pub(super) struct Merged {
    pub(super) text: Text,
    /// By its entity, the one that this is in each side.
    pub(super) in_mine: Vec<Option<usize>>,
    pub(super) in_theirs: Vec<Option<usize>>,
    pub(super) notes: Vec<Diagnostic>,
}

/// `to_theirs` is by entity of the base. It gives `None` while the referee has a conflict that
/// nobody has decided.
pub(super) fn merge(
    base: &Version,
    mine: &Version,
    theirs: Text,
    to_theirs: Vec<Option<usize>>,
    renames: &Renames,
    referee: &mut Referee<'_>,
) -> Result<Option<Merged>, SceneError> {
    let mut linked = Linked::new(base, mine, theirs.clone(), to_theirs);
    if base.file.text == mine.file.text {
        return Ok(Some(linked.into_theirs()));
    }
    let formerly = linked.replaced_in_theirs();
    // Each round settles some entities for good, so this ends.
    loop {
        linked.carry_new_rows(renames)?;
        let kept =
            with_sides(&linked, |sides| deletions::contested(sides, &linked.by_handle, referee));
        if kept.is_empty() {
            break;
        }
        linked.unlink(kept);
    }
    let document = linked.restore_parts(renames)?;
    let merged = with_sides(&linked, |sides| combine(sides, &document, &theirs, referee))?;
    Ok(merged.map(|merged| merged.with_replacements(&formerly)))
}

impl Merged {
    /// Has what mine has unpacked or written out still stand for its entity of theirs, so that a
    /// later merge asks if they delete that. `formerly` is by entity of mine.
    fn with_replacements(mut self, formerly: &[Option<usize>]) -> Self {
        let living = HashSet::<_>::from_iter(self.in_theirs.iter().flatten().copied());
        for (in_theirs, in_mine) in self.in_theirs.iter_mut().zip(&self.in_mine) {
            let replaced = in_mine.and_then(|entity| formerly[entity]);
            *in_theirs = in_theirs.or(replaced.filter(|entity| !living.contains(entity)));
        }
        self
    }
}

fn with_sides<T>(linked: &Linked, work: impl FnOnce(&Sides<'_>) -> T) -> T {
    let renumbered = linked.renumbered();
    let [base, mine, theirs] = renumbered.each_ref().map(Side::new);
    work(&Sides {
        base: &base,
        carried: linked.carried.values().copied().collect(),
        mine: Branch::new(&base, &mine),
        theirs: Branch::new(&base, &theirs),
    })
}

/// `document` is the text that is to be brought to the result, and `original` what that began as.
fn combine(
    sides: &Sides<'_>,
    document: &Text,
    original: &Text,
    referee: &mut Referee<'_>,
) -> Result<Option<Merged>, SceneError> {
    let places = places::merge(sides, referee);
    let mut contents = values::merge(sides, &places.is_alive, referee);
    let addresses = Vec::from_iter((0..sides.len()).map(|entity| sides.address(entity)));
    let mut notes = ids::merge(sides, &places.order, &addresses, &mut contents, referee);
    if referee.has_open_conflicts() {
        return Ok(None);
    }
    for (described, parent) in contents.batch.entities.iter_mut().zip(places.parents) {
        described.parent = parent.map(|parent| parent as u32);
    }

    let addresses = places.order.iter().map(|&entity| addresses[entity]).collect();
    let mut draft = Draft::new(contents.select(&places.order), addresses);
    let theirs = &sides.theirs.side.text;
    // Else an instance that mine has unpacked would be found again by its id.
    for (own, &entity) in sides.theirs.side.order.iter().enumerate() {
        let is_top = theirs.scene.base(own).is_some() && !theirs.scene.is_part(own);
        if is_top && !places.is_alive[entity] {
            draft.unpacking.insert(theirs.address(own).row);
        }
    }
    let old = document.file.loaded(&document.scene.prefabs)?;
    let Reconciled { file, scene, order, warnings, .. } = document.file.reconciled(old, draft)?;
    notes.extend(warnings);

    let numbers = Vec::from_iter(order.into_iter().map(|position| places.order[position]));
    let text = overrides::carry_over(sides, Text { file, scene: scene.into() }, &numbers);
    let in_mine = numbers.iter().map(|&entity| sides.mine.side.own(entity)).collect();
    let originals = original.by_address();
    let in_original = |&entity: &usize| originals.get(&sides.address(entity)?).copied();
    let in_theirs = numbers.iter().map(in_original).collect();
    Ok(Some(Merged { text, in_mine, in_theirs, notes }))
}
