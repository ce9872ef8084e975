//! The ids that a merge leaves.

use std::collections::HashSet;
use std::sync::Arc;

use super::sides::Sides;
use super::{Choice, Referee};
use crate::contents::{Contents, FreshIds};
use crate::diagnostic::{Diagnostic, shortened};
use crate::document::Address;

/// Names the `living`. Where the two sides have given one id to two entities, theirs keeps it, since
/// other files may name that. It returns a warning for each of mine that gets another.
pub(super) fn merge(
    sides: &Sides<'_>,
    living: &[usize],
    addresses: &[Option<Address>],
    contents: &mut Contents,
    referee: &mut Referee<'_>,
) -> Vec<Diagnostic> {
    let their_ids = &sides.theirs.side.contents().ids;
    let mut from_theirs = Vec::new();
    let mut from_mine = Vec::new();
    for &entity in living {
        let is_part = addresses[entity].is_some_and(|address| address.part.is_some());
        let id =
            if is_part { their_ids[entity].clone() } else { chosen_id(sides, entity, referee) };
        if id == their_ids[entity] {
            from_theirs.push(entity);
        } else {
            from_mine.push(entity);
        }
        // A part's id follows from that of its instance.
        contents.ids[entity] = id.filter(|_| !is_part);
    }

    // The parts of an instance that mine has named do not keep the ids that they have in theirs.
    let row_of = |entity: usize| addresses[entity].map(|address| address.row);
    let my_rows = HashSet::<_>::from_iter(from_mine.iter().filter_map(|&entity| row_of(entity)));
    from_theirs.retain(|&entity| row_of(entity).is_none_or(|row| !my_rows.contains(&row)));
    // A part of any other keeps its id, in case it has to be written out.
    for &entity in &from_theirs {
        contents.ids[entity].clone_from(&their_ids[entity]);
    }
    let taken =
        HashSet::<_>::from_iter(from_theirs.iter().filter_map(|&entity| their_ids[entity].clone()));
    let stems = stems_of_their_parts(sides, &from_theirs, living);

    // Other files may still name an entity that has just been deleted, so its id is not free.
    let earlier = sides.base.contents().ids.iter().chain(their_ids).flatten();
    let all = taken.iter().chain(contents.ids.iter().flatten()).chain(earlier).cloned();
    let mut fresh_ids = FreshIds::besides(all);
    let mut notes = Vec::new();
    for entity in from_mine {
        let is_an_instance =
            addresses[entity].is_some() && sides.theirs.side.follows_a_prefab(entity);
        let is_in_use =
            |id: &Arc<str>| taken.contains(id) || is_an_instance && stems.contains(&**id);
        let Some(id) = contents.ids[entity].clone().filter(is_in_use) else {
            continue;
        };
        // With a `/`, it could be that of a part which is removed.
        let fresh = fresh_ids.like(&id.replace('/', "_"));
        notes.push(Diagnostic::warning(format_args!(
            "the file has gained its own {:?}, so yours is now {:?}",
            shortened(&id),
            shortened(&fresh)
        )));
        contents.ids[entity] = Some(fresh);
    }
    notes
}

/// What comes before a `/` in the id of a part that the merged text may have to name. An instance
/// with such an id could give that of the part to one of its own.
fn stems_of_their_parts(sides: &Sides<'_>, tops: &[usize], living: &[usize]) -> HashSet<String> {
    let theirs = sides.theirs.side;
    let scene = &theirs.text.scene;
    let living = HashSet::<_>::from_iter(living);
    let mut stems = HashSet::new();
    for top in
        tops.iter().filter_map(|&entity| theirs.own(entity)).filter(|&own| !scene.is_part(own))
    {
        let Some(((prefab, _), id)) = scene.base(top).zip(scene.contents.ids[top].as_ref()) else {
            continue;
        };
        let has_its_parent = |&position: &usize| {
            let parent =
                prefab.contents.parent(position).and_then(|parent| scene.fellow(top, parent));
            parent.is_some_and(|parent| living.contains(&theirs.order[parent]))
        };
        let positions = (0..prefab.contents.len()).filter(has_its_parent);
        for name in positions.filter_map(|position| prefab.name_of_part(position)) {
            let part = format!("{id}/{name}");
            stems.extend(part.match_indices('/').map(|(end, _)| part[..end].to_owned()));
        }
    }
    stems
}

fn chosen_id(sides: &Sides<'_>, entity: usize, referee: &mut Referee<'_>) -> Option<Arc<str>> {
    let [base, mine, theirs] =
        [sides.base, sides.mine.side, sides.theirs.side].map(|side| &side.contents().ids[entity]);
    if !sides.base.has(entity) {
        return sides.home(entity).contents().ids[entity].clone();
    }
    // The id of a part that theirs has written out is no choice of mine.
    if mine == base || mine == theirs || sides.mine.side.is_part(entity) {
        return theirs.clone();
    }
    let spell =
        |id: &Option<Arc<str>>| id.as_ref().map_or("none".to_owned(), |id| format!("{id:?}"));
    let is_mine = theirs == base
        || referee.ask(sides.conflict(entity, "id", [mine, theirs].map(spell))) == Choice::Mine;
    if is_mine { mine.clone() } else { theirs.clone() }
}
