//! One number for a world's contents.
//!
//! It is the sum of a hash for each entity and one for each value, so it does not depend on the
//! order of rows, and can be taken column by column. A column that has not changed keeps its sum.

use std::mem;
use std::num::Wrapping;
use std::sync::PoisonError;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::digest::{digest, digest_all, salt_of};
use crate::entity::Entity;
use crate::query::tuned;
use crate::reflect::{Reflect, walk};
use crate::registry::registry;
use crate::storage::{
    Attachment, ComponentType, Contents, RelationSet, State, Table, TableId, grown_to,
};
use crate::world::{Buffers, Sums, World};

/// So much of a column is searched for NaNs and then hashed, while it is in the nearest cache.
const BYTES_AT_ONCE: usize = 8 << 10;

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
        let lock = || self.sums.lock().unwrap_or_else(PoisonError::into_inner);
        let mut known = mem::take(&mut *lock());
        let mut total = Wrapping(0);
        for (id, table) in (0..).zip(self.storage.tables().as_slice()) {
            if !table.rows().is_empty() {
                total += self.sum_of_table(id, table, &mut known);
            }
        }
        total += self.sum_outside_tables(&mut known);
        // Which resources are states depends on the schedules, and those may differ between machines.
        for info in registry().resources().filter(|info| !info.is_of_a_state()) {
            if let Some(value) = self.derived_resource(info).and_then(|resource| resource.reflect())
            {
                encode(Some(value), &mut known.buffers.encoded);
                total += digest(topic(info.name()), Entity::NONE, &known.buffers.encoded);
            }
        }
        *lock() = known;
        total.0
    }

    fn sum_of_table(&self, id: TableId, table: &Table, known: &mut Sums) -> Wrapping<u64> {
        let rows = table.stamp.version();
        let entities = table.rows().entities();
        let own = grown_to(&mut known.by_table, id as usize);
        let buffers = &mut known.buffers;
        buffers.salts.clear();
        let mut total = grown_to(own, 0).get([rows; 2], || {
            let salts = salts_of(entities, &mut buffers.salts);
            let standing = topic(if table.state() == State::Off { "disabled" } else { "enabled" });
            let off = table.key().off.iter().filter(|ty| is_checked(ty)).map(|ty| topic_of_off(ty));
            off.chain([standing]).map(|topic| Wrapping(digest_all(topic, salts, &[], 0))).sum()
        });
        for (contents, place) in table.contents().zip(1..) {
            let versions = [rows, self.storage.tables().version_of(id, contents.attachment().ty)];
            total += grown_to(own, place).get(versions, || sum_of_column(&contents, buffers));
        }
        total
    }

    fn sum_outside_tables(&self, known: &mut Sums) -> Wrapping<u64> {
        let buffers = &mut known.buffers;
        let mut sum_of_lone_column = |contents: &Contents<'_>| {
            buffers.salts.clear();
            sum_of_column(contents, buffers)
        };
        let mut total = known.tree.get([self.tree.version(); 2], || self.sum_of_tree());
        for (contents, version, off) in self.storage.sparse_contents() {
            let ty = contents.attachment().ty;
            total += grown_to(&mut known.by_sparse_type, ty.id).get([version; 2], || {
                let topic = topic_of_off(ty);
                let flags = off
                    .filter(|_| is_checked(ty))
                    .map(|entity| Wrapping(digest(topic, entity, &[])));
                sum_of_lone_column(&contents) + flags.sum::<Wrapping<u64>>()
            });
        }
        let (isotopes, version) = self.storage.isotope_contents();
        total += known
            .isotopes
            .get([version; 2], || isotopes.map(|contents| sum_of_lone_column(&contents)).sum());
        total += known.relations.get([self.storage.relations_version(); 2], || {
            let sets = self.storage.relation_sets().iter().filter(|set| is_checked(set.ty()));
            sets.map(|set| sum_of_edges(set, &mut buffers.encoded)).sum()
        });
        total
    }

    fn sum_of_tree(&self) -> Wrapping<u64> {
        let topic = topic("parent");
        let mut total = Wrapping(0);
        for entity in self.storage.entities().take_while(|_| !self.tree.is_unused()) {
            if let Some(parent) = self.tree.parent(entity) {
                let links = [parent, self.tree.next_sibling(entity).unwrap_or_default()];
                let links = links.map(|other| other.to_bits().to_le_bytes());
                total += digest(topic, entity, links.as_flattened());
            }
        }
        total
    }
}

/// For what is no component, whose topic has its key as the seed.
fn topic(name: &str) -> u64 {
    !xxh3_64(name.as_bytes())
}

fn topic_of_off(ty: &ComponentType) -> u64 {
    xxh3_64(ty.name.as_bytes()).rotate_left(32)
}

fn encode(value: Option<&dyn Reflect>, encoded: &mut Vec<u8>) {
    encoded.clear();
    if let Some(value) = value {
        walk::hash(value, &Entity::to_bits, &mut |bytes| encoded.extend_from_slice(bytes));
    }
}

fn sum_of_edges(set: &RelationSet, encoded: &mut Vec<u8>) -> Wrapping<u64> {
    let topic = xxh3_64(set.ty().name.as_bytes());
    let mut total = Wrapping(0);
    for row in 0..set.rows().len() {
        let (source, target) = set.links().ends(row);
        encode(set.value(row).reflect(), encoded);
        for other in [target].into_iter().chain(set.links().followers(row)) {
            encoded.extend(other.to_bits().to_le_bytes());
        }
        total += digest(topic, source, encoded);
    }
    total
}

/// `salts` is empty, or has those of `entities`.
fn salts_of<'s>(entities: &[Entity], salts: &'s mut Vec<u64>) -> &'s [u64] {
    if salts.is_empty() {
        salts.extend(entities.iter().map(|&entity| salt_of(entity)));
    }
    salts
}

fn sum_of_column(contents: &Contents<'_>, buffers: &mut Buffers) -> Wrapping<u64> {
    let Attachment { ty, key } = contents.attachment();
    let entities = contents.entities();
    if !is_checked(ty) || entities.is_empty() {
        return Wrapping(0);
    }
    let topic = xxh3_64_with_seed(ty.name.as_bytes(), key);
    let mut by_its_fields = |row: usize| {
        encode(contents.value(row).reflect(), &mut buffers.encoded);
        Wrapping(digest(topic, entities[row], &buffers.encoded))
    };
    let packed = contents.floats().and_then(|floats| Some((contents.packed()?, floats)));
    let Some(((bytes, floats), size)) = packed.zip(ty.packed_size) else {
        if ty.size() == 0 {
            return Wrapping(digest_all(topic, salts_of(entities, &mut buffers.salts), &[], 0));
        }
        return (0..entities.len()).map(by_its_fields).sum();
    };
    let rows_at_once = BYTES_AT_ONCE.div_ceil(size);
    let salts = salts_of(entities, &mut buffers.salts).chunks(rows_at_once);
    let first_rows = (0..).step_by(rows_at_once);
    let mut total = Wrapping(0);
    for ((block, salts), first_row) in bytes.chunks(rows_at_once * size).zip(salts).zip(first_rows)
    {
        let may_have_nan = tuned(
            #[inline(always)]
            || floats.may_have_nan(block, size),
        );
        total += digest_all(topic, salts, block, size);
        if may_have_nan {
            for (value, row) in block.chunks_exact(size).zip(first_row..) {
                if floats.any_nan(value) {
                    total += by_its_fields(row) - Wrapping(digest(topic, entities[row], value));
                }
            }
        }
    }
    total
}
