//! The ids of a captured scene: who keeps one that two have, and what a nameless target is called.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::origin::Origin;
use crate::contents::{ByEntity, Contents, Unknown};
use crate::diagnostic::{Diagnostic, shortened};
use crate::syntax::pieces;

/// Makes the ids distinct, and gives one to each entity that has a referrer, which is the first
/// entity to name it. Returns the warnings.
pub(super) fn settle(
    contents: &mut Contents,
    origins: &[&Origin],
    referrers: &[Option<u32>],
) -> Vec<Diagnostic> {
    let keepers = keepers(origins);
    let kept = |(entity, origin): (usize, &&Origin)| {
        origin.id.as_ref().filter(|&id| keepers[&**id] == entity).cloned()
    };
    contents.ids = origins.iter().enumerate().map(kept).collect();

    // Any string in an unknown component may be an id, which no new one may then be.
    let (mut taken, mut warnings) = (HashSet::new(), Vec::new());
    for (holder, unknown) in contents.unknowns() {
        let load = origins[holder as usize].load;
        for id in pieces::texts(&unknown.text).collect::<BTreeSet<_>>() {
            let keeper_load = keepers.get(&*id).map_or(load, |&keeper| origins[keeper].load);
            if keeper_load != load && keeper_load.max(load) != Origin::UNLOADED.load {
                let fate = "now names an entity of another scene";
                warnings.push(stale_mention(
                    contents.ids[holder as usize].clone(),
                    unknown,
                    &id,
                    fate,
                ));
            }
            taken.insert(id);
        }
    }
    let nameless = (0..contents.len()).filter(|&entity| contents.ids[entity].is_none());
    let needy: Vec<_> =
        nameless.filter_map(|entity| Some((entity, referrers[entity]? as usize))).collect();
    for (&(entity, _), seed) in needy.iter().zip(seeds(contents, &needy)) {
        let stem = origins[entity].id.as_ref().map_or("entity", |lost| lost);
        let mut candidates =
            (0..).map(|attempt| format!("{stem}-{:08x}", seed.wrapping_add(attempt)));
        let id = candidates.find(|id| !keepers.contains_key(&**id) && taken.insert(id.clone()));
        contents.ids[entity] = id.map(Arc::from);
    }
    warnings
}

/// Of the entities that have an id, the one that was loaded first keeps it.
fn keepers<'a>(origins: &[&'a Origin]) -> HashMap<&'a str, usize> {
    let mut keepers = HashMap::new();
    for (entity, origin) in origins.iter().enumerate() {
        match origin.id.as_ref().map(|id| keepers.entry(&**id)) {
            Some(Entry::Vacant(free)) => _ = free.insert(entity),
            Some(Entry::Occupied(mut held)) if origin.load < origins[*held.get()].load => {
                _ = held.insert(entity)
            }
            _ => {}
        }
    }
    keepers
}

/// A hash of each entity and its referrer. Equal worlds then give equal ids, and two branches of
/// one file do not give one id to different entities, as they would by counting.
fn seeds(contents: &Contents, needy: &[(usize, usize)]) -> Vec<u32> {
    if needy.is_empty() {
        return Vec::new();
    }
    let (scene, mut known) = (ByEntity::new(contents), HashMap::new());
    let mut describe = |entity: usize| {
        let id = contents.ids[entity].as_deref().unwrap_or_default();
        *known.entry(entity).or_insert_with(|| {
            [entity as u64, xxh3_64(id.as_bytes()), scene.fingerprint(entity)].map(u64::to_le_bytes)
        })
    };
    let seed = |&(entity, referrer)| {
        xxh3_64([describe(entity), describe(referrer)].as_flattened().as_flattened()) as u32
    };
    needy.iter().map(seed).collect()
}

/// The warning for a string in an unknown component, which was an id and has met this `fate`.
pub(super) fn stale_mention(
    holder: Option<Arc<str>>,
    unknown: &Unknown,
    id: &str,
    fate: &str,
) -> Diagnostic {
    let (name, id) = (shortened(&unknown.name), shortened(id));
    let message = format_args!(
        "the unknown component `{name}` mentions {id:?}, which {fate}; if that is a reference, mend it in the text"
    );
    Diagnostic::warning(message).within(holder, &name)
}
