//! The three texts with one number for each entity, so that their values can be compared and mixed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use vixen_ecs::__dynamic::Attachment;
use vixen_ecs::Reflect;

use super::{Choice, Conflict, Text};
use crate::contents::{ByEntity, Contents, Printer, target};
use crate::diagnostic::shortened;
use crate::diff::{Change, Diff, Sameness};
use crate::document::{Address, RowId};
use crate::resolve::Provenance;

/// How much of a value a conflict shows.
const LONGEST_SHOWN: u64 = 400;

pub(super) struct Renumbered {
    text: Text,
    contents: Contents,
    numbers: Vec<usize>,
    positions: Vec<Option<usize>>,
}

impl Renumbered {
    /// `numbers` is by entity of the text, and each is less than `len`.
    pub(super) fn new(text: Text, numbers: Vec<usize>, len: usize) -> Self {
        let mut positions = vec![None; len];
        for (position, &number) in numbers.iter().enumerate() {
            positions[number] = Some(position);
        }
        let wanted = Vec::from_iter(numbers.iter().map(|&number| Some(number as u32)));
        Self { contents: text.scene.contents.renumbered(&wanted, len), text, numbers, positions }
    }

    /// For the base: cuts the references to `parts` that `theirs` has lost by removing those. The
    /// ones that mine still has then count as its edits, and come back with the parts.
    pub(super) fn cut_references_like(&mut self, theirs: &Self, parts: &HashSet<usize>) {
        if parts.is_empty() {
            return;
        }
        let scene = &self.text.scene;
        let staying = theirs.contents.references();
        let mut by_prefab = HashMap::new();
        let mut is_inherited = |holder: usize, end: usize| {
            let ((prefab, from), (_, to)) = scene.base(holder).zip(scene.base(end))?;
            let given =
                by_prefab.entry(&prefab.file).or_insert_with(|| prefab.contents.references());
            Some(scene.top_of(holder) == scene.top_of(end) && given.contains(&(Some(from), to)))
        };
        self.contents.cut_references(|holder, end| {
            parts.contains(&end)
                && !staying.contains(&(holder, end))
                && holder.and_then(|holder| is_inherited(holder, end)) != Some(true)
        });
    }
}

/// One of the three. Each `entity` here is a number.
pub(super) struct Side<'a> {
    pub(super) text: &'a Text,
    pub(super) entities: ByEntity<'a>,
    pub(super) resources: ByEntity<'a>,
    /// The entities that it has, in its own order.
    pub(super) order: &'a [usize],
    positions: &'a [Option<usize>],
    /// By position in the text.
    rows: Vec<Option<&'a str>>,
}

impl<'a> Side<'a> {
    pub(super) fn new(Renumbered { text, contents, numbers, positions }: &'a Renumbered) -> Self {
        Self {
            text,
            entities: ByEntity::new(contents),
            resources: ByEntity::new(contents.resources()),
            order: numbers,
            positions,
            rows: text.own_rows(),
        }
    }

    pub(super) fn contents(&self) -> &'a Contents {
        self.entities.contents
    }

    /// The position that an entity has in the text.
    pub(super) fn own(&self, entity: usize) -> Option<usize> {
        self.positions[entity]
    }

    pub(super) fn has(&self, entity: usize) -> bool {
        self.own(entity).is_some()
    }

    pub(super) fn parent(&self, entity: usize) -> Option<usize> {
        self.contents().parent(entity)
    }

    pub(super) fn row(&self, entity: usize) -> Option<&'a str> {
        self.rows[self.own(entity)?]
    }

    pub(super) fn is_part(&self, entity: usize) -> bool {
        self.own(entity).is_some_and(|own| self.text.scene.is_part(own))
    }

    pub(super) fn prefab(&self, entity: usize) -> Option<&'a Path> {
        self.text.scene.base(self.own(entity)?)?.0.file.as_deref()
    }

    pub(super) fn follows_a_prefab(&self, entity: usize) -> bool {
        self.prefab(entity).is_some()
    }

    /// By instance, what the parts that it removes are called in its prefab.
    pub(super) fn removed_parts(&self) -> HashMap<usize, BTreeSet<&'a str>> {
        let scene = &self.text.scene;
        let subjects = scene.subjects();
        let named = |part: Provenance| {
            let top = subjects[part.item as usize]?;
            let name = scene.base(top)?.0.name_of_part(part.part?.position())?;
            Some((self.order[top], &**name))
        };
        let mut removed = HashMap::<_, BTreeSet<_>>::new();
        for (top, name) in self.text.removed_parts().filter_map(named) {
            removed.entry(top).or_default().insert(name);
        }
        removed
    }

    pub(super) fn spell(&self, value: &dyn Reflect) -> String {
        let ids = &self.contents().ids;
        Printer { ids, is_terse: true, room: LONGEST_SHOWN, ..Printer::PLAIN }.spell(value)
    }
}

/// Mine or theirs, and how that differs from the base. A reference or an edge that a deletion has
/// cut is no change.
pub(super) struct Branch<'a> {
    pub(super) side: &'a Side<'a>,
    pub(super) diff: Diff<'a>,
    pub(super) changes: Vec<Change<'a>>,
    pub(super) resource_diff: Diff<'a>,
    pub(super) resource_changes: Vec<Change<'a>>,
}

impl<'a> Branch<'a> {
    pub(super) fn new(base: &'a Side<'a>, side: &'a Side<'a>) -> Self {
        let mut diff = Diff::new(&base.entities, &side.entities);
        for &entity in base.order.iter().filter(|&&entity| side.has(entity)) {
            diff.pair(entity, entity);
        }
        let resource_diff = Diff::of_resources(&base.resources, &side.resources, &diff);
        Self {
            side,
            changes: diff.changes(Sameness::Inherited),
            resource_changes: resource_diff.changes(Sameness::Inherited),
            diff,
            resource_diff,
        }
    }
}

pub(super) struct Sides<'a> {
    pub(super) base: &'a Side<'a>,
    /// The rows of the base that are new in mine.
    pub(super) carried: HashSet<RowId>,
    pub(super) mine: Branch<'a>,
    pub(super) theirs: Branch<'a>,
}

impl<'a> Sides<'a> {
    pub(super) fn len(&self) -> usize {
        self.base.contents().len()
    }

    pub(super) fn branch(&self, choice: Choice) -> &Branch<'a> {
        match choice {
            Choice::Mine => &self.mine,
            Choice::Theirs => &self.theirs,
        }
    }

    /// The first of the base, theirs and mine that has the entity.
    pub(super) fn home(&self, entity: usize) -> &'a Side<'a> {
        let mut earlier = [self.base, self.theirs.side].into_iter();
        earlier.find(|side| side.has(entity)).unwrap_or(self.mine.side)
    }

    /// Whether only mine has made the entity, so that its place in the other two means nothing.
    pub(super) fn is_carried(&self, entity: usize) -> bool {
        let row = self.base.own(entity).map(|own| self.base.text.address(own).row);
        row.is_some_and(|row| self.carried.contains(&row))
    }

    /// Whether all that a side has changed of an entity comes from its prefab.
    pub(super) fn is_only_inherited(&self, side: &Side<'_>, entity: usize) -> bool {
        let has_its_prefab =
            side.follows_a_prefab(entity) && side.prefab(entity) == self.base.prefab(entity);
        has_its_prefab && side.row(entity) == self.base.row(entity)
    }

    /// Where their text has an entity.
    pub(super) fn address(&self, entity: usize) -> Option<Address> {
        Some(self.theirs.side.text.address(self.theirs.side.own(entity)?))
    }

    /// What a conflict calls an entity.
    pub(super) fn label(&self, entity: usize) -> String {
        let all = [self.mine.side, self.theirs.side, self.base];
        if let Some(id) = all.iter().find_map(|side| side.contents().ids[entity].as_ref()) {
            return shortened(id).into_owned();
        }
        let names = self.home(entity).entities.held(entity).iter().map(|held| held.name);
        format!("({})", Vec::from_iter(names).join(", "))
    }

    pub(super) fn conflict(
        &self,
        entity: usize,
        path: impl Into<String>,
        [mine, theirs]: [String; 2],
    ) -> Conflict {
        Conflict { entity: self.label(entity), path: path.into(), mine, theirs, number: entity }
    }

    /// What a conflict calls a value.
    pub(super) fn name_of(&self, attachment: Attachment) -> String {
        let name = self.base.entities.name_of(attachment);
        match attachment.target().map(target) {
            Some(end) => format!("{}[{}]", name.whole(), self.label(end)),
            None => name.to_string(),
        }
    }
}
