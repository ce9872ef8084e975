//! The values and flags that a reload writes to the entities that survive it.

use std::collections::BTreeSet;

use vixen_ecs::__dynamic::{self as ecs, AnyComponent, ComponentType, Values, path, walk};
use vixen_ecs::{Entity, Opt, Reflect};

use super::Merge;
use crate::contents::{ByEntity, Printer};
use crate::diff::{Cell, Change, Diff, Sameness};
use crate::live::edit::WorldEdit;
use crate::live::instance::to_handle;
use crate::live::origin::Unknowns;
use crate::live::resources::info_of;

/// How much of a value a conflict quotes.
const LONGEST_QUOTED: u64 = 80;

/// What a reload does to a value of the world.
enum ValueFate {
    Stays,
    Goes,
    Becomes(Values),
}

impl Merge<'_> {
    pub(super) fn writes(&mut self, changes: &[Change<'_>]) -> Vec<WorldEdit> {
        let mut writes = Vec::new();
        let contents = self.diff.new.contents;
        for (new, _) in self
            .diff
            .changed_entities(changes)
            .into_iter()
            .enumerate()
            .filter(|&(_, is_changed)| is_changed)
        {
            let (Some(old), entity) = (self.diff.predecessors[new], self.handles[new]) else {
                continue;
            };
            if !self.is_alive(new) {
                if !self.is_arriving[new] {
                    self.conflict(new, "", "the file has changed this entity, but play has despawned it, so it stays dead");
                }
                continue;
            }
            if !self.diff.keeps_flag(old, new) {
                writes.push(WorldEdit::EnableEntity(
                    entity,
                    !contents.batch.entities[new].is_disabled,
                ));
            }
            if !self.diff.keeps_unknowns(old, new) {
                let attachment = ComponentType::of::<Unknowns>().into();
                writes.push(match contents.unknowns_of(new) {
                    Some(kept) => WorldEdit::Put(
                        entity,
                        attachment,
                        Values::one(Unknowns(Opt::Some(kept.clone()))),
                    ),
                    None => WorldEdit::Remove(entity, attachment),
                });
            }
        }
        for change in changes {
            if self.is_alive(change.entity) {
                self.write(change, &mut writes);
            }
        }
        writes.extend(self.arrangements(changes));
        writes
    }

    fn write(&mut self, change: &Change<'_>, writes: &mut Vec<WorldEdit>) {
        let entity = self.handles[change.entity];
        let Some(attachment) = self.attachment_of(change) else { return };
        let played = ecs::attachment(self.world, entity, attachment);
        let routes = routes_of(&self.diff, change);
        match self.outcome(Some(change.entity), change, played, &routes) {
            ValueFate::Becomes(value) => {
                self.check_displaced(change, attachment);
                writes.push(WorldEdit::Put(entity, attachment, value));
            }
            ValueFate::Goes => writes.push(WorldEdit::Remove(entity, attachment)),
            ValueFate::Stays => {}
        }
        if let Some(new) = change.new
            && (played.is_none()
                || change.old.is_none_or(|old| old.is_disabled() != new.is_disabled()))
        {
            writes.push(WorldEdit::EnableComponent(entity, attachment, !new.is_disabled()));
        }
    }

    pub(super) fn resources(&mut self) -> Vec<WorldEdit> {
        let [old, new] =
            [self.diff.old, self.diff.new].map(|scene| ByEntity::new(scene.contents.resources()));
        if self.diff.old.contents.resources.is_none() && self.diff.new.contents.resources.is_none()
        {
            return Vec::new();
        }
        let diff = Diff::of_resources(&old, &new, &self.diff);
        let mut edits = Vec::new();
        for change in diff.changes(Sameness::Target) {
            let info = info_of(change.attachment.ty);
            let played = ecs::resource(self.world, info);
            match self.outcome(None, &change, played, &routes_of(&diff, &change)) {
                ValueFate::Stays => {}
                ValueFate::Goes => edits.push(WorldEdit::PutResource(info, None)),
                ValueFate::Becomes(value) => edits.push(WorldEdit::PutResource(info, Some(value))),
            }
        }
        edits
    }

    /// `holder` is `None` for a resource.
    fn outcome(
        &mut self,
        holder: Option<usize>,
        change: &Change<'_>,
        played: Option<&dyn AnyComponent>,
        routes: &[Vec<usize>],
    ) -> ValueFate {
        let name = self.diff.name_of(change);
        let Some(new) = change.new else {
            let Some((played, old)) = played.and_then(AnyComponent::reflect).zip(change.old) else {
                return ValueFate::Stays;
            };
            if !is_as_loaded(played, old.value(), &self.old.entities) {
                self.conflict(holder, name, "play had changed this, and the file removes it");
            }
            return ValueFate::Goes;
        };
        if routes.is_empty() {
            return ValueFate::Stays;
        }
        if let Some(played) = played {
            return ValueFate::Becomes(self.merged(holder, change, played, new, routes));
        }
        if change.old.is_some() {
            let message = "play had removed this, and the file has changed it, so it is back";
            self.conflict(holder, name, message);
        }
        let mut column = new.column.select([new.row]);
        column.remap(|reference| self.target_handle(reference));
        ValueFate::Becomes(column.values)
    }

    /// The world's value, with the file's at each of `routes`.
    fn merged(
        &mut self,
        holder: Option<usize>,
        change: &Change<'_>,
        played: &dyn AnyComponent,
        new: Cell<'_>,
        routes: &[Vec<usize>],
    ) -> Values {
        let name = self.diff.name_of(change);
        let mut merged = Values::new(change.attachment.ty);
        merged.push_clone(played);
        let played = played.reflect().expect("it has a name");
        for route in routes {
            let at = |value| path::follow(value, route).expect("every value has that route");
            let is = at(played);
            let wanted = at(new.value());
            let is_unplayed =
                change.old.is_some_and(|old| is_as_loaded(is, at(old.value()), &self.old.entities));
            if !is_unplayed && !is_as_loaded(is, wanted, &self.handles) {
                let printer = Printer { is_terse: true, room: LONGEST_QUOTED, ..Printer::PLAIN };
                let message = if refers(is) || refers(wanted) {
                    "play had changed this too, and the file's value replaces that".to_owned()
                } else {
                    let [is, wanted] = [is, wanted]
                        .map(|value| ecs::shortened(&printer.spell(value)).into_owned());
                    format!("play had made this {is}, and the file's {wanted} replaces that")
                };
                self.conflict(
                    holder,
                    format_args!("{name}{}", path::spell(played, route)),
                    message,
                );
            }
            let place =
                merged.get_mut(0).reflect_mut().and_then(|value| path::follow_mut(value, route));
            let place = place.expect("every value has that route");
            walk::copy(wanted, place);
            walk::remap_references(place, |reference, _, _| self.target_handle(reference));
        }
        merged
    }
}

/// Where the file has changed a value that it still has.
fn routes_of(diff: &Diff<'_>, change: &Change<'_>) -> Vec<Vec<usize>> {
    match change.old.zip(change.new) {
        Some((old, new)) => {
            diff.differences([old.value(), new.value()], Sameness::Target, &BTreeSet::new())
        }
        None => vec![Vec::new()],
    }
}

/// Whether a value in the world equals one of a scene whose entities have these `handles`.
fn is_as_loaded(played: &dyn Reflect, written: &dyn Reflect, handles: &[Entity]) -> bool {
    let is_same = |handle, reference: Entity| {
        handle == if reference.is_none() { reference } else { to_handle(reference, handles) }
    };
    walk::first_difference(played, written, &is_same).is_none()
}

fn refers(value: &dyn Reflect) -> bool {
    let mut has_any = false;
    walk::references(value, |_, _| has_any = true);
    has_any
}
