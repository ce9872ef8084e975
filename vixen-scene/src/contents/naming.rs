//! Knowing an entity by its values, and inventing an id from them.

use std::collections::HashSet;
use std::sync::Arc;

use vixen_ecs::__dynamic::{Attachment, walk};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Contents, file_name, target, visit_references};
use crate::syntax::pieces;

impl Contents {
    /// A hash of the components of each entity that `is_wanted`. A reference counts as what
    /// `identify` makes of its target.
    pub(crate) fn fingerprints(
        &self,
        is_wanted: impl Fn(usize) -> bool,
        identify: impl Fn(usize) -> u64,
    ) -> Vec<u64> {
        let mut hashes = vec![0; self.len()];
        let mut bytes = Vec::new();
        let identify = |reference: vixen_ecs::Entity| {
            if reference.is_none() { 0 } else { identify(target(reference)) }
        };
        let mut add = |entity: u32, name: &str, bytes: &[u8]| {
            let hash = &mut hashes[entity as usize];
            *hash = xxh3_64_with_seed(bytes, xxh3_64_with_seed(name.as_bytes(), *hash));
        };
        for column in self.batch.columns.iter().filter(|column| column.ty().kind().is_none()) {
            let Some(name) = file_name(column.ty()) else { continue };
            for (row, owner) in column.owners.iter().enumerate() {
                if is_wanted(owner.entity as usize)
                    && let Some(value) = column.values.get(row).reflect()
                {
                    bytes.clear();
                    let target = Attachment { ty: column.ty(), key: owner.key }.target();
                    bytes.extend(target.map_or(owner.key, identify).to_le_bytes());
                    walk::hash(value, &identify, &mut |more| bytes.extend(more));
                    add(owner.entity, name, &bytes);
                }
            }
        }
        for (entity, unknown) in self.unknowns() {
            unknown.text.lines().for_each(|line| add(entity, &unknown.name, line.as_bytes()));
        }
        hashes
    }

    /// 0 if the entity has no id, or does not exist.
    pub(crate) fn id_hash(&self, entity: usize) -> u64 {
        self.ids.get(entity).and_then(Option::as_ref).map_or(0, |id| xxh3_64(id.as_bytes()))
    }

    /// For each entity, the first that names it: as its parent, or else in a component. One that only a
    /// resource names has itself.
    pub(crate) fn referrers(&self) -> Vec<Option<usize>> {
        let mut referrers = vec![None; self.len()];
        let mut note = |holder, target: usize| _ = referrers[target].get_or_insert(holder);
        for (child, parent) in
            (0..self.len()).filter_map(|child| Some((child, self.parent(child)?)))
        {
            note(child, parent);
        }
        self.batch.columns.iter().for_each(|column| visit_references(column, &mut note));
        self.resources()
            .batch
            .columns
            .iter()
            .for_each(|column| visit_references(column, |_, target| note(target, target)));
        referrers
    }

    /// Gives an id to each entity that has a referrer but no id. It starts with the entity's `stem`
    /// and ends in a hash of the two. Equal worlds then give equal ids, and two branches of one file
    /// do not give one id to different entities, as they would by counting.
    pub(crate) fn name_targets<'s>(
        &mut self,
        referrers: &[Option<usize>],
        stem: impl Fn(usize) -> Option<&'s str>,
    ) {
        let nameless = (0..self.len()).filter(|&entity| self.ids[entity].is_none());
        let needy: Vec<_> =
            nameless.filter_map(|entity| Some([entity, referrers[entity]?])).collect();
        if needy.is_empty() {
            return;
        }
        let mut is_wanted = vec![false; self.len()];
        needy.as_flattened().iter().for_each(|&entity| is_wanted[entity] = true);
        let fingerprints =
            self.fingerprints(|entity| is_wanted[entity], |target| self.id_hash(target));
        let describe = |entity: usize| {
            [entity as u64, self.id_hash(entity), fingerprints[entity]].map(u64::to_le_bytes)
        };
        let seed =
            |pair: &[usize; 2]| xxh3_64(pair.map(describe).as_flattened().as_flattened()) as u32;
        let seeds: Vec<_> = needy.iter().map(seed).collect();

        // Any string in an unknown component may be an id, which no new one may then be.
        let mentioned = self
            .unknowns()
            .chain(self.resources().unknowns())
            .flat_map(|(_, unknown)| pieces::texts(&unknown.text));
        let mut taken: HashSet<Arc<str>> =
            self.ids.iter().flatten().cloned().chain(mentioned.map(Arc::from)).collect();
        for ([entity, _], seed) in needy.into_iter().zip(seeds) {
            let stem = stem(entity).unwrap_or("entity");
            let candidates =
                (0..).map(|attempt| format!("{stem}-{:08x}", seed.wrapping_add(attempt)));
            self.ids[entity] =
                candidates.map(Arc::from).find(|id: &Arc<str>| taken.insert(id.clone()));
        }
    }
}
