//! The overrides that mine has gained or dropped. A value cannot say that, since it may equal the prefab's.

use std::collections::HashSet;

use vixen_ecs::__dynamic::{Attachment, path, walk};
use vixen_ecs::Reflect;

use super::Text;
use super::sides::{Side, Sides};
use crate::contents::{ByEntity, Name, Printer, reference, target};
use crate::diagnostic::{Limits, SceneError};
use crate::diff::Sameness;
use crate::document::WrittenEntity;
use crate::file::edit::{Applied, Edit, RowEdit, Subject};
use crate::resolve::{Resolved, set_route};
use crate::syntax;

pub(in crate::editor) fn overlap(route: &[usize], other: &[usize]) -> bool {
    route.starts_with(other) || other.starts_with(route)
}

/// What the row of an instance or a part writes, each with its route.
#[derive(Default)]
pub(super) struct Overrides {
    /// The components that it replaces or removes whole, and the keys and edges that it removes.
    wholes: Vec<Name>,
    sets: Vec<(Attachment, Vec<usize>)>,
    /// Whether it has `disabled`, and `disabled_components`.
    flags: [bool; 2],
}

impl Overrides {
    pub(super) fn of(side: &Side<'_>, entity: usize) -> Self {
        let row = side.row(entity).filter(|_| side.follows_a_prefab(entity));
        Self::of_row(row, &side.entities, entity, side.text.file.options.limits)
    }

    fn of_row(row: Option<&str>, entities: &ByEntity<'_>, entity: usize, limits: Limits) -> Self {
        let (tree, _) = syntax::parse(row.unwrap_or("()"), limits, None);
        let Some(row) = tree.root().map(WrittenEntity::new) else { return Self::default() };
        let removed = row.remove.into_iter().flat_map(|list| list.children());
        let wholes = row.entries().map(|(key, _)| key).chain(removed).map(Name::written).collect();
        let set = |(key, _)| {
            let (name, route) = set_route(key, |name| Some(entities.named(entity, name)?.1))?;
            Some((entities.named(entity, &name)?.0, route))
        };
        let flags = [row.disabled, row.disabled_components].map(|key| key.is_some());
        Self { wholes, sets: row.sets().filter_map(set).collect(), flags }
    }

    /// Whether both write the same, whatever the values. An edge counts only if `is_lasting`
    /// accepts its target.
    pub(super) fn are_like(&self, other: &Self, is_lasting: impl Fn(usize) -> bool) -> bool {
        let [own, others] = [self, other].map(|Self { wholes, sets, .. }| {
            let counts =
                |(held, _): &&(Attachment, _)| held.target().map(target).is_none_or(&is_lasting);
            let types = HashSet::<_>::from_iter(wholes.iter().map(Name::whole));
            (types, HashSet::<_>::from_iter(sets.iter().filter(counts)))
        });
        own == others && self.flags == other.flags
    }

    fn has_whole(&self, attachment: Attachment) -> bool {
        self.wholes.iter().any(|name| name.ty() == Some(attachment.ty))
    }

    /// Those that `set` has into one value.
    pub(super) fn routes(&self, attachment: Attachment) -> impl Iterator<Item = &[usize]> {
        self.sets.iter().filter(move |(own, _)| *own == attachment).map(|(_, route)| &route[..])
    }

    pub(super) fn touch(&self, attachment: Attachment, route: &[usize]) -> bool {
        self.has_whole(attachment) || self.routes(attachment).any(|own| overlap(own, route))
    }

    /// Every route that it writes of one value.
    fn written(&self, attachment: Attachment) -> Vec<&[usize]> {
        if self.has_whole(attachment) { vec![&[]] } else { self.routes(attachment).collect() }
    }
}

/// What is to be done to one value of the merged text.
struct Mend {
    position: usize,
    name: Name,
    dropped: Vec<Vec<usize>>,
    /// Each is a path and a value.
    pinned: Vec<(String, String)>,
}

/// `numbers` is by entity of the `merged` text, whose values are right for the prefabs as they are.
/// It stays as it is if its overrides cannot be mended.
pub(super) fn carry_over(sides: &Sides<'_>, merged: Text, numbers: &[usize]) -> Text {
    let mended = mended(sides, &merged, numbers);
    mended.ok().flatten().unwrap_or(merged)
}

fn mended(sides: &Sides<'_>, merged: &Text, numbers: &[usize]) -> Result<Option<Text>, SceneError> {
    let entities = ByEntity::new(&merged.scene.contents);
    let own_rows = merged.own_rows();
    let mut mends = Vec::new();
    for (position, &entity) in numbers.iter().enumerate() {
        let mine = sides.mine.side;
        // What theirs has written out of an instance may follow a prefab too, but another.
        let prefab = merged.scene.base(position).and_then(|(prefab, _)| prefab.file.as_deref());
        let is_inherited = prefab.is_some() && prefab == mine.prefab(entity);
        if is_inherited && mine.row(entity) != sides.base.row(entity) {
            let limits = merged.file.options.limits;
            let present = Overrides::of_row(own_rows[position], &entities, position, limits);
            mends.extend(mends_of(sides, &merged.scene, &entities, numbers, position, &present));
        }
    }
    if mends.is_empty() {
        return Ok(None);
    }
    let mut edits = Vec::new();
    for Mend { position, name, dropped, pinned } in &mends {
        let reverts = dropped.iter().map(|route| RowEdit::Revert { name: name.clone(), route });
        let sets = pinned.iter().map(|(path, value)| RowEdit::Set { path, value });
        edits.extend(reverts.chain(sets).map(|edit| Edit::Row(Subject::Entity(*position), edit)));
    }
    let Some(Applied { file, .. }) = merged.file.apply_to_all(&merged.scene, edits)? else {
        return Ok(None);
    };
    Ok(Some(Text { scene: file.loaded(&merged.scene.prefabs)?.into(), file }))
}

fn mends_of(
    sides: &Sides<'_>,
    scene: &Resolved,
    merged: &ByEntity<'_>,
    numbers: &[usize],
    position: usize,
    present: &Overrides,
) -> Vec<Mend> {
    let entity = numbers[position];
    let [base, mine, theirs] =
        [sides.base, sides.mine.side, sides.theirs.side].map(|side| Overrides::of(side, entity));
    let disabled = Vec::from_iter(merged.contents.disabled_components(position));
    let mut mends = Vec::new();
    for held in merged.held(position) {
        let Some(ty) = held.ty() else { continue };
        // To drop the override of what no prefab gives is to remove it, and a flag needs its component.
        let is_own = !scene.inherits(position, &held.whole());
        if is_own && disabled.contains(&held.whole().to_string()) {
            continue;
        }
        for (key, value) in held.values() {
            let own = Attachment { ty, key };
            let numbered = |end| Attachment::edge(ty, reference(numbers[target(end)] as u32));
            let attachment = own.target().map_or(own, numbered);
            let [before, after] = [&base, &mine].map(|side| side.written(attachment));
            // Mine has removed it, and a person has decided against that.
            let is_overruled =
                is_own && sides.mine.side.entities.value(entity, attachment).is_none();
            if before == after || mine.has_whole(attachment) || is_overruled {
                continue;
            }
            // Where theirs has changed an override, that stays one.
            let mut staying = after.clone();
            staying.extend(theirs.written(attachment).into_iter().filter(|route| {
                !before.contains(route) || sides.theirs_differs(entity, attachment, route)
            }));
            if staying.iter().any(|route| route.is_empty()) && present.has_whole(own) {
                continue;
            }
            let is_dropped = |route: &&[usize]| {
                !staying.contains(route)
                    && present.touch(own, route)
                    && (is_own || !leads_out(scene, position, path::follow(value, route)))
            };
            let dropped = Vec::from_iter(before.into_iter().filter(is_dropped).map(<[_]>::to_vec));
            let is_missing = |route: &&[usize]| {
                let is_covered = present.written(own).iter().any(|outer| route.starts_with(outer));
                !is_covered || dropped.iter().any(|gone| overlap(gone, route))
            };
            staying.retain(is_missing);
            staying.sort_unstable();
            staying.dedup_by(|inner, outer| inner.starts_with(outer));

            let name = merged.name_of(own);
            let printer = Printer { ids: &merged.contents.ids, ..Printer::PLAIN };
            let pin = |route: &[usize]| {
                let piece = path::follow(value, route)?;
                Some((format!("{name}{}", path::spell(value, route)), printer.spell(piece)))
            };
            let pinned = Vec::from_iter(staying.into_iter().filter_map(pin));
            if !dropped.is_empty() || !pinned.is_empty() {
                mends.push(Mend { position, name, dropped, pinned });
            }
        }
    }
    mends
}

/// Whether a piece of an entity's value refers to one outside its instance, as no prefab can.
fn leads_out(scene: &Resolved, entity: usize, piece: Option<&dyn Reflect>) -> bool {
    let mut tops = Vec::new();
    if let Some(piece) = piece {
        walk::references(piece, |reference, _| tops.push(scene.top_of(target(reference))));
    }
    tops.iter().any(|&top| top != scene.top_of(entity))
}

impl Sides<'_> {
    fn theirs_differs(&self, entity: usize, attachment: Attachment, route: &[usize]) -> bool {
        let [old, new] = [self.base, self.theirs.side]
            .map(|side| path::follow(side.entities.value(entity, attachment)?, route));
        let is_same = |(old, new)| self.theirs.diff.is_same_value(old, new, Sameness::Inherited);
        !old.zip(new).is_some_and(is_same)
    }
}
