//! The edges of a bundle, which join its entity before any hook is told.

use super::World;
use super::components::{Intent, overwrite_or_attach};
use crate::entity::Entity;
use crate::error::Error;
use crate::storage::{Bundle, InfoOf, LooseEdges};
use crate::unwind::FirstPanic;

/// A bundle, and its edges.
#[inline]
pub(super) fn split<B: Bundle>(bundle: B) -> (B, LooseEdges) {
    let mut edges = LooseEdges::default();
    let rest = if B::HAS_EDGE { bundle.without_edges(&mut edges) } else { bundle };
    (rest, edges)
}

impl World {
    /// Gives new entities their edges, and has `announce` tell the hooks of them all.
    pub(super) fn link_and_announce(
        &mut self,
        sources: impl IntoIterator<Item = (Entity, LooseEdges)>,
        announce: impl FnOnce(&mut Self),
    ) {
        let mut panic = FirstPanic::default();
        let mut doomed = Vec::new();
        for (source, LooseEdges(edges)) in sources {
            for (edge, value) in edges {
                let target = Entity::from_bits(edge.key);
                let mut held = Some(value);
                // A prefab may have given the source an edge already.
                if let Some(old) = self.storage.displaced_by(source, edge) {
                    panic.catch(|| self.storage.discard_attachment(source, old));
                }
                if self.contains(target) && !self.is_despawning(target) {
                    overwrite_or_attach(&mut self.storage, source, edge.key, &mut held);
                } else if edge.ty.relation().is_some_and(|rules| rules.despawns_with_target) {
                    doomed.push(source);
                }
                panic.catch(|| drop(held));
            }
        }
        panic.catch(|| announce(self));
        for source in doomed {
            // A hook may have despawned it.
            panic.catch(|| _ = self.despawn(source));
        }
        panic.resume();
    }

    pub(super) fn spawn_with_edges<B: Bundle>(&mut self, bundle: B) -> Entity {
        let info = InfoOf::<B>::get();
        let (bundle, edges) = split(bundle);
        let entity = self.storage.spawn(info, bundle);
        self.link_and_announce([(entity, edges)], |world| world.announce_if_heard(&[entity]));
        entity
    }

    pub(super) fn spawn_batch_with_edges<B: Bundle>(
        &mut self,
        bundles: impl Iterator<Item = B>,
    ) -> Vec<Entity> {
        // Not `unzip`, which would trust the iterator's `size_hint`.
        let mut all = Vec::new();
        bundles.for_each(|bundle| all.push(split(bundle)));
        let (bundles, edges): (Vec<_>, Vec<_>) = all.into_iter().unzip();
        let entities = self.storage.spawn_batch(bundles.into_iter());
        let sources = entities.iter().copied().zip(edges);
        self.link_and_announce(sources, |world| world.announce_if_heard(&entities));
        entities
    }

    pub(super) fn insert_with_edges<B: Bundle>(
        &mut self,
        entity: Entity,
        bundle: B,
    ) -> Result<(), Error> {
        let info = InfoOf::<B>::get();
        let (bundle, LooseEdges(edges)) = split(bundle);
        let mut attachments = info.attachments.to_vec();
        attachments.extend(edges.iter().map(|&(edge, _)| edge));
        attachments.sort_by_key(|attachment| attachment.ty);
        // The old values wait in these, so that a panic in a `Drop` loses no event.
        let mut held =
            Vec::from_iter(edges.into_iter().map(|(edge, value)| (edge.key, Some(value))));
        let mut bundle = Some(bundle);
        let mut old = None;
        self.change(entity, &attachments, Intent::Insert, &mut |storage| {
            old = bundle.take().and_then(|bundle| storage.insert(entity, info, bundle));
            for (key, value) in &mut held {
                overwrite_or_attach(storage, entity, *key, value);
            }
        })
    }
}
