//! The values and flags that a reload writes to the entities that survive it.

use std::collections::BTreeSet;

use vixen_ecs::__private::{self as ecs, Attachment, ComponentType, Revision, Values, path, walk};
use vixen_ecs::{Entity, Opt, Reflect};

use super::Merge;
use crate::contents::{Cell, Change, Printer, Sameness, name_of, select};
use crate::scene::instance::to_handle;
use crate::scene::origin::Unknowns;

/// How much of a value a conflict quotes.
const LONGEST_QUOTED: u64 = 80;

pub(super) enum Write {
    Put(Entity, Attachment, Values),
    Remove(Entity, Attachment),
    EnableComponent(Entity, Attachment, bool),
    Enable(Entity, bool),
}

impl Write {
    pub(super) fn apply(self, revision: &mut Revision<'_, '_>) {
        match self {
            Self::Put(entity, attachment, value) => revision.put(entity, attachment.key, value),
            Self::Remove(entity, attachment) => revision.remove(entity, attachment),
            Self::EnableComponent(entity, attachment, on) => {
                revision.set_component_enabled(entity, attachment, on)
            }
            Self::Enable(entity, on) => revision.set_enabled(entity, on),
        }
    }
}

impl Merge<'_> {
    pub(super) fn writes(&mut self, changes: &[Change<'_>]) -> Vec<Write> {
        let (mut writes, contents) = (Vec::new(), self.diff.new.contents);
        for (new, _) in
            self.diff.changed_entities(changes).into_iter().enumerate().filter(|&(_, it)| it)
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
                writes.push(Write::Enable(entity, !contents.batch.entities[new].is_disabled));
            }
            if !self.diff.keeps_unknowns(old, new) {
                let attachment = ComponentType::of::<Unknowns>().into();
                writes.push(match contents.unknowns_of(new) {
                    Some(kept) => Write::Put(
                        entity,
                        attachment,
                        Values::one(Unknowns(Opt::Some(kept.clone()))),
                    ),
                    None => Write::Remove(entity, attachment),
                });
            }
        }
        for change in changes {
            if self.is_alive(change.entity) {
                self.write(change, &mut writes);
            }
        }
        writes
    }

    fn write(&mut self, change: &Change<'_>, writes: &mut Vec<Write>) {
        let (entity, attachment) = (self.handles[change.entity], change.attachment);
        let played = ecs::reflected(self.world, entity, attachment);
        let Some(new) = change.new else {
            if let Some((played, old)) = played.zip(change.old) {
                if !is_as_loaded(played, old.value(), &self.old.entities) {
                    self.conflict(
                        change.entity,
                        name_of(attachment),
                        "play had changed this component, and the file removes it",
                    );
                }
                writes.push(Write::Remove(entity, attachment));
            }
            return;
        };
        let routes = match change.old {
            Some(old) => self.diff.differences(
                [old.value(), new.value()],
                Sameness::Target,
                &BTreeSet::new(),
            ),
            None => vec![Vec::new()],
        };
        if !routes.is_empty() {
            let value = match played {
                Some(played) => self.merged(change, played, new, &routes),
                None => self.loaded(change, new),
            };
            writes.push(Write::Put(entity, attachment, value));
        }
        let keeps_flag = change.old.is_some_and(|old| old.is_disabled() == new.is_disabled());
        if !keeps_flag || played.is_none() {
            writes.push(Write::EnableComponent(entity, attachment, !new.is_disabled()));
        }
    }

    /// The world's value, with the file's at each of `routes`.
    fn merged(
        &mut self,
        change: &Change<'_>,
        played: &dyn Reflect,
        new: Cell<'_>,
        routes: &[Vec<usize>],
    ) -> Values {
        let (entity, attachment) = (self.handles[change.entity], change.attachment);
        let mut merged =
            ecs::clone_attachment(self.world, entity, attachment).expect("it was found");
        for route in routes {
            let at = |value| path::follow(value, route).expect("every value has that route");
            let (is, wanted) = (at(played), at(new.value()));
            let is_unplayed =
                change.old.is_some_and(|old| is_as_loaded(is, at(old.value()), &self.old.entities));
            if !is_unplayed && !is_as_loaded(is, wanted, &self.handles) {
                let printer = Printer { is_terse: true, room: LONGEST_QUOTED, ..Printer::PLAIN };
                let message = if walk::can_refer_to_entities(is.info()) {
                    "play had changed this too, and the file's value replaces that".to_owned()
                } else {
                    let [is, wanted] =
                        [is, wanted].map(|it| ecs::shortened(&printer.spell(it)).into_owned());
                    format!("play had made this {is}, and the file's {wanted} replaces that")
                };
                self.conflict(
                    change.entity,
                    name_of(attachment) + &path::spell(played, route),
                    message,
                );
            }
            let place = merged.get_mut(0).reflect_mut().and_then(|it| path::follow_mut(it, route));
            let place = place.expect("every value has that route");
            walk::copy(wanted, place);
            walk::remap_references(place, |reference, _, _| to_handle(reference, &self.handles));
        }
        merged
    }

    /// The file's whole value, for an entity that does not have the component.
    fn loaded(&mut self, change: &Change<'_>, new: Cell<'_>) -> Values {
        if change.old.is_some() {
            let message =
                "play had removed this component, and the file has changed it, so it is back";
            self.conflict(change.entity, name_of(change.attachment), message);
        }
        let mut column = select(new.column, [new.row]);
        column.remap(|reference| to_handle(reference, &self.handles));
        column.values
    }
}

/// Whether a value in the world equals one of a scene whose entities have these `handles`.
fn is_as_loaded(played: &dyn Reflect, written: &dyn Reflect, handles: &[Entity]) -> bool {
    let is_same =
        |handle, it: Entity| handle == if it.is_none() { it } else { to_handle(it, handles) };
    walk::first_difference(played, written, &is_same).is_none()
}
