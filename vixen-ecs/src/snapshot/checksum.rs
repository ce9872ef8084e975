//! One number for a world's contents.
//!
//! It is the sum of a hash for each entity and one for each value, so it does not depend on the
//! order of rows, and can be taken column by column.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::entity::Entity;
use crate::reflect::{Reflect, walk};
use crate::registry::registry;
use crate::storage::{ComponentType, Contents, Floats, RelationSet};
use crate::world::World;

/// Whether a checksum sees the type: it is reflected, or is a kind.
pub(super) fn is_checked(ty: &ComponentType) -> bool {
    ty.info.is_some() || ty.kind().is_some()
}

impl World {
    /// A hash of the live handles, the hierarchy, the flags, the edges and their order, and every
    /// reflected field, of components and of resources that derive [`Resource`](trait@crate::Resource).
    ///
    /// It is the same in any process of one Vixen version. Transient components, skipped fields
    /// and other resources are left out, and all NaNs count as one.
    pub fn checksum(&self) -> u64 {
        let mut sum = Sum::default();
        for entity in self.storage.entities() {
            let links = [self.tree.parent(entity), self.tree.next_sibling(entity)];
            let links = links.map(|other| other.unwrap_or_default().to_bits().to_le_bytes());
            let is_enabled = self.is_enabled(entity);
            sum.add(links.as_flattened(), seed(if is_enabled { 0 } else { DISABLED }, entity));
        }
        self.storage
            .contents()
            .filter(|column| is_checked(column.attachment().ty))
            .for_each(|column| sum.column(&column));
        for set in self.storage.relation_sets().iter().filter(|set| is_checked(set.ty())) {
            sum.edges(set);
        }
        for (entity, ty) in self.storage.switched_off().filter(|(_, ty)| is_checked(ty)) {
            sum.add(ty.name.as_bytes(), seed(DISABLED, entity));
        }
        for info in registry().resources() {
            if let Some(value) = self.derived_resource(info).and_then(|resource| resource.reflect())
            {
                sum.value(Some(value), xxh3_64(info.name().as_bytes()));
            }
        }
        sum.total
    }
}

/// The topic of a flag that is off. Any number does that is far from a handle.
const DISABLED: u64 = u64::MAX;

/// Ties a hash to its entity. The bits are stirred, since xxh3 only adds or xors a seed to a
/// short input, and a near handle could then cancel a near value.
#[inline]
fn seed(topic: u64, entity: Entity) -> u64 {
    let spread = (entity.to_bits() ^ topic).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    spread ^ spread >> 32
}

#[derive(Default)]
struct Sum {
    total: u64,
    /// The last value, as `walk::hash` feeds it.
    encoded: Vec<u8>,
}

impl Sum {
    #[inline]
    fn add(&mut self, bytes: &[u8], seed: u64) {
        self.total = self.total.wrapping_add(xxh3_64_with_seed(bytes, seed));
    }

    fn encode(&mut self, value: Option<&dyn Reflect>) {
        self.encoded.clear();
        if let Some(value) = value {
            walk::hash(value, &Entity::to_bits, &mut |bytes| self.encoded.extend_from_slice(bytes));
        }
    }

    fn value(&mut self, value: Option<&dyn Reflect>, seed: u64) {
        self.encode(value);
        self.add_encoded(seed);
    }

    fn add_encoded(&mut self, seed: u64) {
        self.total = self.total.wrapping_add(xxh3_64_with_seed(&self.encoded, seed));
    }

    fn edges(&mut self, set: &RelationSet) {
        let topic = xxh3_64(set.ty().name.as_bytes());
        for row in 0..set.rows().len() {
            let (source, target) = set.links().ends(row);
            self.encode(set.value(row).reflect());
            for other in [target].into_iter().chain(set.links().followers(row)) {
                self.encoded.extend(other.to_bits().to_le_bytes());
            }
            self.add_encoded(seed(topic, source));
        }
    }

    fn column(&mut self, contents: &Contents<'_>) {
        let ty = contents.attachment().ty;
        let key = contents.attachment().key;
        let topic = xxh3_64_with_seed(ty.name.as_bytes(), key);
        let size = ty.size();
        let plain = contents.as_plain_bytes().zip(contents.value(0).reflect());
        let plain = plain.and_then(|(bytes, first)| Some((bytes, Floats::of(first, size)?)));
        let Some((bytes, floats)) = plain else {
            for (row, &entity) in contents.entities().iter().enumerate() {
                self.value(contents.value(row).reflect(), seed(topic, entity));
            }
            return;
        };
        let may_have_nan = floats.may_have_nan(bytes, size);
        for (row, (&entity, bytes)) in
            contents.entities().iter().zip(bytes.chunks_exact(size)).enumerate()
        {
            if may_have_nan && floats.any_nan(bytes) {
                self.value(contents.value(row).reflect(), seed(topic, entity));
            } else {
                self.add(bytes, seed(topic, entity));
            }
        }
    }
}
