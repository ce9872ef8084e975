//! What a reload has to consider for edges, beyond what it does for any value.

use std::collections::BTreeSet;

use vixen_ecs::__dynamic::{self as ecs, Attachment};
use vixen_ecs::Entity;

use super::Merge;
use crate::contents::{file_name, target, target_of};
use crate::diff::{Change, Sameness};
use crate::live::edit::WorldEdit;
use crate::live::instance::to_handle;

const DEAD_TARGET: &str = "play has despawned this edge's target, so the edge is left out";

impl Merge<'_> {
    /// What the value of a change is attached as in the world. `None` if its target is dead.
    pub(super) fn attachment_of(&mut self, change: &Change<'_>) -> Option<Attachment> {
        let Some(end) = change.attachment.target() else { return Some(change.attachment) };
        let Some(new) = change.new else {
            return Some(Attachment::edge(
                change.attachment.ty,
                to_handle(end, &self.old.entities),
            ));
        };
        if self.will_be_alive(target(end)) {
            return Some(Attachment::edge(change.attachment.ty, to_handle(end, &self.handles)));
        }
        if change
            .old
            .is_none_or(|old| !self.diff.is_same_value(old.value(), new.value(), Sameness::Target))
        {
            self.conflict(change.entity, self.diff.name_of(change), DEAD_TARGET);
        }
        None
    }

    pub(super) fn check_arriving_edges(&mut self) {
        let scene = self.diff.new;
        for column in
            scene.contents.batch.columns.iter().filter(|column| column.ty().relation().is_some())
        {
            for owner in &column.owners {
                let source = owner.entity as usize;
                if self.is_arriving[source] && !self.will_be_alive(target_of(owner.key)) {
                    let name = scene.name_of(Attachment { ty: column.ty(), key: owner.key });
                    self.conflict(source, name, DEAD_TARGET);
                }
            }
        }
    }

    /// Notes a conflict if putting `edge` replaces one that play had made.
    pub(super) fn check_displaced(&mut self, change: &Change<'_>, edge: Attachment) {
        let displaced = ecs::displaced_by(self.world, self.handles[change.entity], edge);
        let Some(played) = displaced.and_then(Attachment::target) else { return };
        let held = self.diff.predecessors[change.entity]
            .and_then(|old| self.diff.old.find(old, file_name(edge.ty)?));
        let mut loaded = held.into_iter().flat_map(|held| held.values());
        if !loaded.any(|(key, _)| self.old.entities[target_of(key)] == played) {
            let message = "play had given this another target, and the file's replaces that";
            self.conflict(change.entity, self.diff.name_of(change), message);
        }
    }

    /// Where the file's edges have a new order they take it, ahead of those that play added.
    pub(super) fn arrangements(&self, changes: &[Change<'_>]) -> impl Iterator<Item = WorldEdit> {
        let moved = changes.iter().filter(|change| change.is_moved && self.is_alive(change.entity));
        let sources: BTreeSet<_> =
            moved.map(|change| (change.entity, change.attachment.ty)).collect();
        sources.into_iter().filter_map(|(source, ty)| {
            let edges = self.diff.new.find(source, file_name(ty)?)?.values();
            let targets = edges.map(|(key, _)| to_handle(Entity::from_bits(key), &self.handles));
            Some(WorldEdit::ArrangeEdges(self.handles[source], ty, targets.collect()))
        })
    }
}
