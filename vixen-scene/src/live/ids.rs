//! The ids of a captured scene, and who keeps one that two have.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::origin::Origin;
use crate::contents::{Contents, Unknown};
use crate::diagnostic::{Diagnostic, shortened};
use crate::syntax::pieces;

/// Gives the entities the ids that they have in the world, made distinct. Returns the warnings.
pub(super) fn settle<'w>(
    contents: &mut Contents,
    origin_of: impl Fn(usize) -> Origin<'w>,
) -> Vec<Diagnostic> {
    let keepers = keepers(contents.len(), &origin_of);
    contents.ids = vec![None; contents.len()];
    for &keeper in keepers.values() {
        contents.ids[keeper] = origin_of(keeper).id.cloned();
    }

    let mut warnings = Vec::new();
    for (holder, unknown) in contents.unknowns() {
        let load = origin_of(holder as usize).load;
        for id in pieces::texts(&unknown.text).collect::<BTreeSet<_>>() {
            let keeper_load = keepers.get(&*id).map_or(load, |&keeper| origin_of(keeper).load);
            if keeper_load != load && keeper_load.max(load) != Origin::UNLOADED.load {
                let fate = "now names an entity of another scene";
                warnings.push(stale_mention(
                    contents.ids[holder as usize].clone(),
                    unknown,
                    &id,
                    fate,
                ));
            }
        }
    }
    warnings
}

/// Of the entities that have an id, the one that was loaded first keeps it.
fn keepers<'a>(count: usize, origin_of: &impl Fn(usize) -> Origin<'a>) -> HashMap<&'a str, usize> {
    let mut keepers = HashMap::new();
    for entity in 0..count {
        let origin = origin_of(entity);
        match origin.id.map(|id| keepers.entry(&**id)) {
            Some(Entry::Vacant(free)) => _ = free.insert(entity),
            Some(Entry::Occupied(mut held)) if origin.load < origin_of(*held.get()).load => {
                _ = held.insert(entity)
            }
            _ => {}
        }
    }
    keepers
}

/// The warning for a string in an unknown component, which was an id and has met this `fate`.
pub(crate) fn stale_mention(
    holder: Option<Arc<str>>,
    unknown: &Unknown,
    id: &str,
    fate: &str,
) -> Diagnostic {
    let name = shortened(&unknown.name);
    let id = shortened(id);
    let message = format_args!(
        "the unknown component `{name}` mentions {id:?}, which {fate}; if that is a reference, mend it in the text"
    );
    Diagnostic::warning(message).within(holder, &name)
}
