//! The references that a change to a level has cut.

use std::collections::{BTreeSet, HashMap};

use vixen_ecs::__private::{self as ecs, Attachment, walk};
use vixen_ecs::{Entity, World};

use crate::contents::{Diff, path_of};
use crate::diagnostic::Diagnostic;
use crate::scene::ids::stale_mention;
use crate::syntax::pieces;

/// `entities` are those of the new scene. A cut is reported by the `sync` that writes it.
pub(super) fn of(diff: &Diff<'_>, world: &World, entities: &[Entity]) -> Vec<Diagnostic> {
    let mut warnings = to_deleted(diff, world, entities);
    let (old, new) = (diff.old.contents, diff.new.contents);
    let old_ids = old.ids.iter().zip(&diff.successors);
    let fates: HashMap<_, _> = old_ids
        .filter_map(|(id, successor)| match successor.map(|successor| &new.ids[successor]) {
            None => Some((id.as_deref()?, "was deleted")),
            Some(new_id) => (new_id != id).then_some((id.as_deref()?, "was renamed")),
        })
        .collect();
    for (holder, unknown) in new.unknowns() {
        for id in pieces::texts(&unknown.text).collect::<BTreeSet<_>>() {
            let holder = || new.ids[holder as usize].clone();
            warnings
                .extend(fates.get(&*id).map(|fate| stale_mention(holder(), unknown, &id, fate)));
        }
    }
    warnings
}

fn to_deleted(diff: &Diff<'_>, world: &World, entities: &[Entity]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (new, &holder) in entities.iter().enumerate() {
        for held in diff.new.held(new) {
            let is_kept = diff.predecessors[new].is_some_and(|old| diff.keeps(old, new, held.name));
            let (Some(ty), false) = (held.ty(), is_kept) else { continue };
            for attachment in held.values().map(|(key, _)| Attachment { ty, key }) {
                let Some(value) = ecs::reflected(world, holder, attachment) else { continue };
                walk::references(value, |target, trail| {
                    if !world.contains(target) {
                        let message = format_args!(
                            "entity {holder} refers to {target}, which was deleted, so the reference is written as `None`"
                        );
                        let id = diff.new.contents.ids[new].clone();
                        warnings.push(
                            Diagnostic::warning(message).within(id, path_of(attachment, trail)),
                        );
                    }
                });
            }
        }
    }
    warnings
}
