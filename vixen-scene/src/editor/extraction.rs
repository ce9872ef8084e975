//! Some trees of a world as a file of their own: for the clipboard, and for a new prefab.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use vixen_ecs::__dynamic::{BatchColumn, Owner, Values};
use vixen_ecs::{Entity, World};

use super::clip::givers_of;
use super::history::{Made, Step};
use super::instances::stem;
use super::level::OpenLevel;
use super::placing::Placing;
use super::session::Session;
use super::tree::fresh_ids;
use crate::contents::{FreshIds, file_name, reference};
use crate::diagnostic::SceneError;
use crate::document::layout::spread_out;
use crate::document::{Address, Document, Splices};
use crate::file::SceneFile;
use crate::live::edit::{Position, WorldEdit};
use crate::live::{id_of, selection};
use crate::resolve::Mention;
use crate::sync::{Draft, Reconciled};
use crate::syntax::trivia::line_end;

/// A file that has only the rows which must travel, and what it is to say.
pub(super) struct Extraction {
    file: SceneFile,
    draft: Draft,
    /// By entity of the draft.
    entities: Vec<Entity>,
}

impl Extraction {
    /// References that lead out of the trees are cut, and a part without its instance is written out.
    pub(super) fn of(
        world: &World,
        tops: &[Entity],
        blank: SceneFile,
        level: Option<&OpenLevel>,
    ) -> Result<Self, SceneError> {
        let (mut draft, entities) = Draft::capture(world, &selection::trees(world, tops), None)?;
        let mut file = blank;
        let mut new_rows = HashMap::new();
        if let Some(level) = level
            && let Some(rows) = level.rows_to_carry(world, &entities)?
        {
            let givers = givers_of(world, &entities);
            for prefab in givers.into_iter().filter_map(|row| level.prefab_of(row)) {
                let mention = Mention::of(&file.path_to(prefab.file())?);
                draft.pinned.push((mention, prefab.resolved.clone()));
            }
            (file, new_rows) = file.with_rows(&rows.fitted_to(&[(&file, &draft.pinned)])?)?;
        }
        for address in &mut draft.addresses {
            *address =
                address.and_then(|old| Some(Address { row: *new_rows.get(&old.row)?, ..old }));
        }
        Ok(Self { file, draft, entities })
    }

    /// Gives an id to each entity that could have one and has none, and a new one to the `top`. If that
    /// is an instance, its parts go by their `part_names` alone, so no other entity can keep one of those.
    fn name_all(&mut self, top: Entity, name: &str, part_names: &HashSet<Arc<str>>) {
        let Draft { contents, addresses, .. } = &mut self.draft;
        let top = self.entities.iter().position(|&entity| entity == top);
        if let Some(top) = top {
            contents.ids[top] = None;
        }
        let mut ids = FreshIds::besides(contents.ids.iter().flatten().chain(part_names).cloned());
        let is_own =
            |&entity: &usize| addresses[entity].is_none_or(|address| address.part.is_none());
        for entity in top.into_iter().chain(0..contents.len()).filter(is_own) {
            let wanted = if Some(entity) == top { name } else { "part" };
            let id = &mut contents.ids[entity];
            let taken = id.take_if(|id| part_names.contains(id));
            id.get_or_insert_with(|| ids.like(taken.as_deref().unwrap_or(wanted)));
        }
    }

    /// Gives an entity a component in the file alone.
    fn put(&mut self, holder: Entity, values: Values) {
        let position =
            |wanted| self.entities.iter().position(|&entity| entity == wanted).map(|at| at as u32);
        let ty = values.component_type();
        let Some(entity) = position(holder).filter(|_| file_name(ty).is_some()) else { return };
        let mut new = BatchColumn { values, owners: vec![Owner { entity, ..Owner::default() }] };
        new.remap(|target| position(target).map_or(Entity::NONE, reference));
        self.draft.contents.put(new);
    }

    pub(super) fn finish(self) -> Result<Reconciled, SceneError> {
        self.file.reconciled(self.file.loaded(&self.draft.pinned)?, self.draft)
    }
}

/// The file with its rows laid out as in a saved one.
fn laid_out(file: &SceneFile) -> Result<SceneFile, SceneError> {
    let margin = file.rows()?.margin(&file.text);
    let mut splices = Splices::default();
    for row in Document::parse(file.source(), file.options.limits)?.entities() {
        if let Some(text) = spread_out(row.node, &margin, line_end(&file.text)) {
            splices.replace(row.node, text);
        }
    }
    file.with_splices(splices)
}

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    /// Saves the trees at `tops` as a prefab at `path`, and makes them its first instance. Undoing
    /// this leaves the file.
    pub fn make_prefab(
        &mut self,
        world: &mut World,
        tops: &[Entity],
        path: &Path,
    ) -> Result<Made, SceneError> {
        // The new file would be written for prefabs that are no longer there.
        self.level().expect_in_step()?;
        let blank = SceneFile::new_with(path, self.level().options())?;
        if tops.iter().any(|&top| self.is_part(world, top)) {
            return Err(SceneError::new(
                "a part belongs to its instance; select that, or open its prefab",
            ));
        }
        match *tops {
            [] => Err(SceneError::new("select the entities that the prefab is to hold")),
            [top] => self.extract(world, top, blank, Step::New),
            _ => {
                let group = self.group(world, tops)?;
                if let Err(error) = self.extract(world, group, blank, Step::Last) {
                    self.cancel(world)?;
                    return Err(error);
                }
                Ok(Made { arrived: vec![group], ..Made::default() })
            }
        }
    }

    /// What the parts of the instance at `top` are called in its prefab.
    fn part_names(&self, world: &World, top: Entity) -> HashSet<Arc<str>> {
        let Some((prefab, _)) = self.level().instance_of(world, top) else { return HashSet::new() };
        let positions = 0..prefab.resolved.contents.len();
        positions.filter_map(|position| prefab.resolved.name_of_part(position).cloned()).collect()
    }

    /// Puts `members` under a new entity, since a prefab has one top.
    fn group(&mut self, world: &mut World, members: &[Entity]) -> Result<Entity, SceneError> {
        let group = self.apply(world, WorldEdit::create(self.root), Step::New)?.arrived[0];
        if let Some(edit) = self.placement(world, group, Placing::Among(members)) {
            self.apply(world, edit, Step::Last)?;
        }
        let position = Position { before: members[0], ..Position::of(world, members[0]) };
        self.move_to(world, &[group], position, Step::Last)?;
        self.move_to(world, members, Position::last_under(group), Step::Last)?;
        Ok(group)
    }

    /// Writes the tree at `top` as the `blank` file, and makes the tree an instance of that. Its
    /// entities stay as they are, and so do the references to them.
    fn extract(
        &mut self,
        world: &mut World,
        top: Entity,
        blank: SceneFile,
        step: Step<Gesture>,
    ) -> Result<Made, SceneError> {
        let path = blank.path.clone().expect("it was made for a path");
        let mut extraction = Extraction::of(world, &[top], blank, self.level.as_ref())?;
        extraction.name_all(top, &stem(&path), &self.part_names(world, top));
        if let Some(WorldEdit::Put(_, _, value)) =
            self.placement(world, top, Placing::AtOrigin(top))
        {
            extraction.put(top, value);
        }
        let entities = extraction.entities.clone();
        let Reconciled { file, scene, order, .. } = extraction.finish()?;
        if scene.part_names().is_err() {
            return Err(SceneError::new("a transient entity is in no file; select another"));
        }
        laid_out(&file)?.write(&path)?;

        let prefab = self.level().prefab(world, &path)?;
        let fresh = || fresh_ids(world, self.root).like(&stem(&path));
        let id = id_of(world, top).map_or_else(fresh, Into::into);
        let document =
            self.level().document.without_comments_above(&givers_of(world, &entities))?;
        let (document, row) = document.with_instance(&prefab)?;
        self.edit_document(world, document, step);
        let join = |(position, entity): (usize, usize)| {
            let address = Address { row, part: prefab.resolved.part_at(position) };
            WorldEdit::put(entities[entity], prefab.stamp(address, Some(&id)))
        };
        let joins = order.into_iter().enumerate().map(join).collect();
        let made = self.apply(world, WorldEdit::Several(joins), Step::Last)?;
        self.pin(world, &self.position_of(world, top));
        Ok(made)
    }
}
