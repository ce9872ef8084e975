//! One number for a world's contents.

use xxhash_rust::xxh3::Xxh3Default;

use crate::entity::Entity;
use crate::reflect::{Reflect, walk};
use crate::registry::registry;
use crate::storage::Attachment;
use crate::world::World;

/// What a checksum sees of an entity, apart from its components.
#[derive(PartialEq)]
pub(super) struct Standing {
    pub(super) is_enabled: bool,
    pub(super) parent: Entity,
    /// With the parent, this gives the order of children.
    pub(super) next_sibling: Entity,
}

impl World {
    /// A hash of the live handles, the hierarchy, the flags and every reflected field, of
    /// components and of resources that derive [`Resource`](trait@crate::Resource).
    ///
    /// It is the same in any process of one Vixen version. Transient components, skipped fields
    /// and other resources are left out, and all NaNs count as one.
    pub fn checksum(&self) -> u64 {
        let mut hasher = Hasher::default();
        let mut attachments = Vec::new();
        for entity in self.storage.slots().iter() {
            let Standing { is_enabled, parent, next_sibling } = self.standing(entity);
            self.checked_attachments(entity, &mut attachments);
            hasher.numbers([entity.to_bits(), parent.to_bits(), next_sibling.to_bits()]);
            hasher.numbers([is_enabled.into(), attachments.len() as u64]);
            for &attachment in &attachments {
                hasher.text(attachment.ty.name);
                hasher.numbers([
                    attachment.key,
                    (self.storage.is_switched_on(entity, attachment) == Some(true)).into(),
                ]);
                if let Some(value) = self.reflected(entity, attachment) {
                    hasher.value(value);
                }
            }
        }
        for info in registry().resources() {
            if let Some(value) = self.derived_resource(info).and_then(|it| it.reflect()) {
                hasher.text(info.name());
                hasher.value(value);
            }
        }
        hasher.0.digest()
    }

    pub(super) fn standing(&self, entity: Entity) -> Standing {
        Standing {
            is_enabled: self.is_enabled(entity),
            parent: self.tree.parent(entity).unwrap_or_default(),
            next_sibling: self.tree.next_sibling(entity).unwrap_or_default(),
        }
    }

    /// Replaces `attachments` with the entity's kind and reflected components.
    pub(super) fn checked_attachments(&self, entity: Entity, attachments: &mut Vec<Attachment>) {
        attachments.clear();
        self.storage.attachments(entity, attachments);
        attachments
            .retain(|attachment| attachment.ty.info.is_some() || attachment.ty.kind().is_some());
    }
}

#[derive(Default)]
struct Hasher(Xxh3Default);

impl Hasher {
    fn numbers<const N: usize>(&mut self, numbers: [u64; N]) {
        self.0.update(numbers.map(u64::to_le_bytes).as_flattened());
    }

    fn text(&mut self, text: &str) {
        self.numbers([text.len() as u64]);
        self.0.update(text.as_bytes());
    }

    fn value(&mut self, value: &dyn Reflect) {
        walk::hash(value, &Entity::to_bits, &mut |bytes| self.0.update(bytes));
    }
}
