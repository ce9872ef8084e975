//! Making a file say what a world holds, by changing as little of it as possible.
//!
//! Each entity carries a mark that says which row of the text it is. The rows of deleted entities
//! are remembered, so one that comes back finds its text and its place.

mod edges;
mod order;
mod overrides;
mod pairing;
mod patch;
mod plan;
mod resources;
mod unpacking;
mod warnings;

use std::collections::HashSet;
use std::sync::Arc;

use vixen_ecs::__dynamic::next_load;
use vixen_ecs::{Entity, World};
use xxhash_rust::xxh3::xxh3_64;

use crate::contents::{ByEntity, Contents};
use crate::diagnostic::{Diagnostic, SceneError, Source};
use crate::diff::{Diff, Sameness};
use crate::document::{Document, Outline, Slot, Splices};
use crate::file::{SceneFile, marks_of};
use crate::live::instance::Placed;
use crate::live::origin::Origin;
use crate::live::root::Root;
use crate::live::roster::Marks;
use crate::live::save::{has_save_entries, is_save};
use crate::live::{Scene, capture, selection};
use crate::read::Load;
use crate::resolve::{self, Prefabs, Removals, Resolved};
use pairing::Paired;
use plan::{Draft, Plan};

pub(crate) struct Synced {
    pub(crate) file: SceneFile,
    /// `None` if the text has no list of entities, and needs none.
    pub(crate) placed: Option<Placed>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl SceneFile {
    /// Makes the text say what lies under `root`, which is usually where [`scene`](Self::scene)
    /// was spawned. It changes only the bytes that it must, so with no edit it changes none.
    ///
    /// A component that is new or changed gets every field, and those that did not change keep
    /// their spelling. Comments follow their entity through a rename, a new parent, and a delete
    /// that is undone. An entity that needs an id is given one, in the world too.
    ///
    /// An instance keeps its overrides, and gets one for each value that now differs from its
    /// prefab. A part that no override can describe, as when it has a new parent, becomes an
    /// entity of this file.
    ///
    /// The resources that the text has are kept in step too. It gains no others.
    ///
    /// It returns a warning for each such part, and for each reference or edge that was cut.
    ///
    /// ```standalone_crate
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// #[derive(Clone, Zeroable, Component)]
    /// struct Light { intensity: f32, range: f32 }
    ///
    /// let text = r#"(entities: [(id: "lamp", components: {Light: (intensity: 1e3, range: 4)})]) // dim"#;
    /// let mut file = vixen_scene::SceneFile::from_ron(text);
    /// let mut world = World::new();
    /// let level = file.scene()?.spawn(&mut world);
    ///
    /// world.get_mut::<Light>(level.entity("lamp").unwrap()).unwrap().range = 2.5;
    /// file.sync(&mut world, level.root())?;
    /// assert_eq!(file.text(), text.replace("range: 4", "range: 2.5"));
    /// # Ok::<(), vixen_scene::SceneError>(())
    /// ```
    ///
    /// # Errors
    /// If the text has errors, and as [`Scene::capture`] under this file's
    /// limits. Neither the text nor the world is changed then.
    pub fn sync(&mut self, world: &mut World, root: Entity) -> Result<Vec<Diagnostic>, SceneError> {
        let Synced { file, placed, warnings } = self.synced(world, root)?;
        if let Some(mut placed) = placed {
            if placed.load == Origin::UNLOADED.load {
                placed.load = next_load(world);
            }
            placed.stamp(world, true);
            Root::remember(world, root, Arc::new(placed));
        }
        *self = file;
        Ok(warnings)
    }

    /// What [`sync`](Self::sync) would make of the file. The world is told nothing.
    pub(crate) fn synced(&self, world: &World, root: Entity) -> Result<Synced, SceneError> {
        if let Some(recognised) = self.recognised(world, root) {
            return recognised.synced(world, root);
        }
        let Some(migrated) = self.migrated()? else { return self.synced_current(world, root) };
        self.load(&self.text, &Root::prefabs(world, root))?;
        let mut synced = migrated.synced_current(world, root)?;
        if synced.file.text == migrated.text {
            synced.file = self.clone();
        }
        Ok(synced)
    }

    /// The file with the marks of the world's entities, if it has been read anew and has the very
    /// text that they were last synced to.
    fn recognised(&self, world: &World, root: Entity) -> Option<Self> {
        let latest = &Root::latest(world, root).filter(|_| self.slots.is_none())?.scene;
        let scene = latest.resolved();
        if scene.text_hash? != xxh3_64(self.text.as_bytes()) {
            return None;
        }
        let slots = (0..scene.item_count() as u32).map(|row| Slot::of(latest.marks().get(row)));
        Some(Self { slots: Some(slots.collect()), ..self.clone() })
    }

    /// For a text that is at the program's revision.
    fn synced_current(&self, world: &World, root: Entity) -> Result<Synced, SceneError> {
        let pinned = Root::prefabs(world, root);
        let (document, decoded) = resolve::decode_document(self.source(), self.lenient())?;
        let old = Load::beside(self.path.as_deref(), self.lenient())
            .pinning(&pinned)
            .resolve(self.source(), decoded)?;
        let pinned: Prefabs = pinned.iter().chain(&*old.prefabs).cloned().collect();
        let resources = resources::capture(world, &old.contents);
        if is_save(&old.contents) && !resources.as_ref().is_some_and(has_save_entries) {
            let message = "this file is a save game, which lies under no one root; save the game again with `Scene::capture_game`";
            return Err(self.refuse(Diagnostic::error(message)));
        }
        let in_tree_order =
            selection::under(world, root, resources.as_ref().unwrap_or(Contents::no_resources()))?;
        let mut entities = in_tree_order.clone();
        capture::order_as_in_file(world, &mut entities);
        let (mut new, mut warnings) = capture::copy(world, &entities, resources)
            .map_err(|error| error.in_file(self.path.as_deref()))?;
        let origins: Vec<_> = entities.iter().map(|&entity| Origin::of(world, entity)).collect();
        let slots = self.slots(&old);
        let deleted = warnings::deleted_targets(&old, &marks_of(&slots), &origins);

        // What is diffed is the text with its list of entities, and with those that are back.
        let prepared = prepare(&document, &slots, &origins);
        let (document, slots) = match &prepared {
            None => (document, &slots),
            Some((text, slots)) => {
                (Document::parse(Source { text, ..self.source() }, self.options.limits)?, slots)
            }
        };
        if document.list().is_none() {
            return Ok(Synced { file: self.clone(), placed: None, warnings: Vec::new() });
        }
        let is_as_loaded = prepared.is_none() && old.prefabs.is_empty();
        let old =
            if is_as_loaded { old } else { self.salvage(&document, Removals::Ignored, &pinned)? };
        let marks = marks_of(slots);
        let Paired { pairs, unpacked } =
            pairing::pair_and_name(&old, &marks, &mut new, &origins, &mut warnings);
        for &row in unpacked.values() {
            warnings::expect_unpackable(&old, row).map_err(|error| self.refuse(error))?;
        }
        new.check_limits(self.options.limits).map_err(|error| self.refuse(error))?;
        let before = ByEntity::new(&old.contents);
        let after = ByEntity::new(&new);
        let mut diff = Diff::new(&before, &after);
        pairs.into_iter().for_each(|(old, new)| diff.pair(old, new));
        let is_deleted = |entity| deleted.contains(&marks.origin(old.provenance(entity)));
        warnings.extend(warnings::of(&diff, is_deleted, world, &entities));
        let plan = Plan::new(
            diff,
            &old,
            &document,
            slots,
            [&entities, &in_tree_order],
            unpacked,
            self.options.limits,
        );

        // A changed value can give the brackets around it another meaning. It is then printed whole.
        let attempt = |keeps_spelling| self.verified(plan.draft(keeps_spelling), &new, &pinned);
        let (draft, scene, order) = attempt(true).or_else(|_| attempt(false))?;
        warnings.extend(self.if_stale(world, root, slots));
        warnings.extend(self.if_outdated(&draft.text, &scene));
        let load = Root::load(world, root).unwrap_or(Origin::UNLOADED.load);
        let placed =
            Placed { scene, entities: order.iter().map(|&new| entities[new]).collect(), load };
        let path = self.path.as_deref().map(Arc::from);
        warnings.iter_mut().for_each(|warning| warning.file = path.clone());
        let file = Self { slots: Some(draft.slots), ..self.with_text(draft.text) };
        Ok(Synced { file, placed: Some(placed), warnings })
    }

    /// Passes the draft on if it loads as `wanted`, with that scene and the wanted entity that each
    /// of the scene's is.
    fn verified(
        &self,
        draft: Draft,
        wanted: &Contents,
        pinned: &Prefabs,
    ) -> Result<(Draft, Scene, Vec<usize>), SceneError> {
        self.check_size(draft.text.len())?;
        let resolved = self.load(&draft.text, pinned)?;
        let marks = marks_of(&draft.slots);
        let Some(order) = pair_if_equal(&resolved, &marks, wanted, &draft.origins) else {
            let message =
                "Vixen could not make the text say what the world holds; report it as a bug";
            return Err(self.refuse(Diagnostic::error(message)));
        };
        Ok((draft, Scene::marked(Arc::new(resolved), self.options.limits, marks), order))
    }
}

/// The wanted entity that each loaded one is, unless they differ in anything.
fn pair_if_equal(
    loaded: &Resolved,
    marks: &Marks,
    wanted: &Contents,
    origins: &[(u32, u32)],
) -> Option<Vec<usize>> {
    let [before, after] = [&loaded.contents, wanted].map(ByEntity::new);
    let mut diff = Diff::new(&before, &after);
    diff.pair_by(
        |entity| Some(marks.origin(loaded.provenance(entity))),
        |entity| Some(origins[entity]),
    );
    let is_same = !diff.changed_entities(&diff.changes(Sameness::Target)).contains(&true)
        && diff.pairs().all(|(old, new)| loaded.contents.ids[old] == wanted.ids[new]);
    let [old, new] = [&loaded.contents, wanted].map(|scene| ByEntity::new(scene.resources()));
    let is_same =
        is_same && Diff::of_resources(&old, &new, &diff).changes(Sameness::Target).is_empty();
    diff.successors.into_iter().collect::<Option<_>>().filter(|_| is_same)
}

/// The text and its slots, if deleted entities are back or there is no list to put any in.
fn prepare(
    document: &Document<'_>,
    slots: &[Slot],
    origins: &[Origin],
) -> Option<(String, Vec<Slot>)> {
    let Some(list) = document.list() else {
        let mut splices = Splices::default();
        let source = document.tree.source;
        splices.append(document.tree.root()?, vec!["entities: []".to_owned()]);
        return (!origins.is_empty() || document.resources().is_some())
            .then(|| (splices.apply(source, 0..source.len()), Vec::new()));
    };
    let marks: HashSet<_> = origins.iter().map(|origin| origin.mark).collect();
    slots.iter().find(|slot| slot.deleted.is_some() && marks.contains(&slot.mark))?;
    let mut outline = Outline::new(list, slots);
    for row in &mut outline.rows {
        row.is_deleted &= row.entity.as_ref().is_none_or(|(mark, _)| !marks.contains(mark));
    }
    Some(outline.assemble())
}
