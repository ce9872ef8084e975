//! The differences in entities, which are all that a checksum sees of them.
//!
//! An order is compared only among what both worlds have, so one more entity is one difference.

use std::iter::successors;

use super::{Difference, Pair};
use crate::entity::Entity;
use crate::snapshot::checksum::is_checked;
use crate::storage::Attachment;
use crate::world::World;

impl<'w> Pair<'w> {
    pub(super) fn in_entities(self) -> impl Iterator<Item = Difference> + use<'w> {
        let everyone = self.0.into_iter().flat_map(|world| world.storage.slots().iter());
        let mut lone: Vec<_> = everyone.filter(|&entity| !self.is_in_both(entity)).collect();
        lone.sort();
        let lone = lone.into_iter().map(move |entity| {
            let states =
                self.0.map(|world| if world.contains(entity) { "alive" } else { "absent" });
            self.of_entity(entity, Difference::new("it", states))
        });
        let shared =
            self.0[0].storage.slots().iter().filter(move |&entity| self.is_in_both(entity));
        lone.chain(shared.flat_map(move |entity| self.in_entity(entity)))
    }

    fn in_entity(self, entity: Entity) -> Vec<Difference> {
        let flags =
            self.0.map(|world| if world.is_enabled(entity) { "enabled" } else { "disabled" });
        let mut found = Vec::from_iter(Difference::unless_equal("it", flags));
        found.extend(self.in_place(entity));
        let mut attachments = Vec::new();
        for world in self.0 {
            world.storage.attachments(entity, &mut attachments);
        }
        attachments.retain(|attachment| is_checked(attachment.ty));
        attachments.sort();
        attachments.dedup();
        for attachment in attachments {
            let differences = self.in_attachment(entity, attachment).into_iter();
            found.extend(differences.map(|difference| difference.in_component(attachment)));
        }
        found.into_iter().map(|difference| self.of_entity(entity, difference)).collect()
    }

    fn in_place(self, entity: Entity) -> Option<Difference> {
        let parents = self.0.map(|world| world.parent(entity).unwrap_or_default());
        self.in_reference("its parent", parents).or_else(|| {
            let is_shared = |&sibling: &Entity| {
                self.0.iter().all(|world| world.parent(sibling) == Some(parents[0]))
            };
            let next = |world: &World| {
                let after = |&sibling: &Entity| world.tree.next_sibling(sibling);
                successors(after(&entity), after).find(is_shared).unwrap_or_default()
            };
            self.in_reference("its next sibling", self.0.map(next))
        })
    }

    fn in_attachment(self, entity: Entity, attachment: Attachment) -> Vec<Difference> {
        let states = self.0.map(|world| match world.storage.is_switched_on(entity, attachment) {
            None => "absent",
            Some(true) => "present",
            Some(false) => "disabled",
        });
        let mut found =
            Vec::from_iter(Difference::unless_equal(format_args!("`{attachment}`"), states));
        if let [Some(first), Some(second)] = self.0.map(|world| world.reflected(entity, attachment))
        {
            found.extend(self.in_values(attachment, [first, second]));
            if let Some(target) = attachment.target() {
                found.extend(self.in_edge_order(entity, attachment, target));
            }
        }
        found
    }

    /// For an edge that both worlds have.
    fn in_edge_order(self, source: Entity, edge: Attachment, target: Entity) -> Vec<Difference> {
        let followers = |world: &World, (source, target): (Entity, Entity)| {
            world.storage.followers(source, Attachment::edge(edge.ty, target))
        };
        let is_shared = |ends| self.0.iter().all(|world| followers(world, ends).is_some());
        let next_target = |world: &World| {
            let after = |&target: &Entity| followers(world, (source, target))?[0].some();
            let mut later = successors(after(&target), after);
            later.find(|&target| is_shared((source, target))).unwrap_or_default()
        };
        let next_source = |world: &World| {
            let after = |&source: &Entity| followers(world, (source, target))?[1].some();
            let mut later = successors(after(&source), after);
            later.find(|&source| is_shared((source, target))).unwrap_or_default()
        };
        let of_targets = self
            .in_reference(format_args!("the next target after `{edge}`"), self.0.map(next_target));
        let of_sources = self
            .in_reference(format_args!("the next source after `{edge}`"), self.0.map(next_source));
        of_targets.into_iter().chain(of_sources).collect()
    }
}
