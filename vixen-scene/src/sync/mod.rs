//! Making a file say what a world holds, by changing as little of it as possible.
//!
//! It captures the world, pairs the entities with those of the text by their addresses, and builds
//! edits from the differences. It takes the result only if that loads as the capture.

mod carrying;
mod draft;
mod edits;
mod groundwork;
mod nested;
mod order;
mod pairing;
mod reconcile;
mod warnings;

use std::sync::Arc;

use vixen_ecs::__dynamic::next_load;
use vixen_ecs::{Entity, World};
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use carrying::CarriedRows;
pub(crate) use draft::Draft;
pub(crate) use reconcile::Reconciled;

use crate::contents::Contents;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::file::SceneFile;
use crate::live::instance::Placed;
use crate::live::origin::Origin;
use crate::live::resources::{info_of, resources_of};
use crate::live::root::Root;
use crate::live::save::{has_save_entries, is_save};
use crate::live::selection;
use crate::resolve::Prefabs;

pub(crate) struct Synced {
    pub(crate) file: SceneFile,
    pub(crate) placed: Placed,
    pub(crate) warnings: Vec<Diagnostic>,
    /// The entities that no longer follow their prefabs, each with the reason.
    pub(crate) detached: Vec<(Entity, &'static str)>,
}

/// The world's values of the resources that `old` has. A file gains no others.
fn resources_like(old: &Contents, world: &World) -> Option<Contents> {
    let old = old.resources.as_deref()?;
    let known = old.batch.columns.iter().map(|column| info_of(column.ty()));
    Some(Contents { unknowns: old.unknowns.clone(), ..resources_of(world, known) })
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
    /// If the text has errors, and as [`Scene::capture`](crate::Scene::capture) under this file's
    /// limits. Also if it would undo an edit of this file that the level has not been reloaded from.
    /// Neither the text nor the world is changed then.
    pub fn sync(&mut self, world: &mut World, root: Entity) -> Result<Vec<Diagnostic>, SceneError> {
        let Synced { file, mut placed, warnings, .. } = self.synced(world, root)?;
        let is_ahead = || {
            Root::text_hash(world, root).is_some_and(|hash| hash != xxh3_64(self.text.as_bytes()))
        };
        if self.is_edited && file.text != self.text && is_ahead() {
            return Err(self.refuse(Diagnostic::error(
                "the file has been edited since the level was spawned, and `sync` would undo that; first `reload` the level from the file's `scene()`",
            )));
        }
        if placed.load == Origin::UNLOADED.load {
            placed.load = next_load(world);
        }
        placed.stamp(world);
        *self = file;
        self.is_edited = false;
        self.delivery = Root::remember_synced(world, root, Arc::new(placed));
        Ok(warnings)
    }

    /// What [`sync`](Self::sync) would make of the file. The world is told nothing.
    pub(crate) fn synced(&self, world: &World, root: Entity) -> Result<Synced, SceneError> {
        let recognised = self.recognised(world, root);
        let file = recognised.as_ref().unwrap_or(self);
        let pinned = Root::prefabs(world, root);
        let Some(migrated) = file.migrated()? else {
            return file.synced_current(world, root, &pinned);
        };
        // This places an error in the text that the caller can see.
        let in_old_text = |error| file.load(&file.text, &pinned).err().unwrap_or(error);
        let mut synced = migrated.synced_current(world, root, &pinned).map_err(in_old_text)?;
        if synced.file.text == migrated.text {
            synced.file = file.clone();
        }
        Ok(synced)
    }

    /// The file with the row ids of the world's entities, if it has been read anew and has the very
    /// text that they were last synced to.
    fn recognised(&self, world: &World, root: Entity) -> Option<Self> {
        let latest = &Root::latest(world, root).filter(|_| self.row_ids.is_as_read())?.scene;
        if latest.resolved().text_hash? != xxh3_64(self.text.as_bytes()) {
            return None;
        }
        let mut file = self.clone();
        file.row_ids = latest.row_ids()?.clone();
        Some(file)
    }

    /// For a text that is at the program's revision.
    fn synced_current(
        &self,
        world: &World,
        root: Entity,
        pinned: &Prefabs,
    ) -> Result<Synced, SceneError> {
        let old = self.loaded(pinned)?;
        let resources = resources_like(&old.contents, world);
        if is_save(&old.contents) && !resources.as_ref().is_some_and(has_save_entries) {
            let message = "this file is a save game, which lies under no one root; save the game again with `Scene::capture_game`";
            return Err(self.refuse(Diagnostic::error(message)));
        }
        let held = resources.as_ref().unwrap_or(Contents::no_resources());
        let tree = selection::under(world, root, held)?;
        let (mut draft, entities) = Draft::capture(world, &tree, resources)
            .map_err(|error| error.in_file(self.path.as_deref()))?;
        draft.pinned.extend_from_slice(pinned);

        let reconciled = self.reconciled(old, draft)?;
        let mut warnings = warnings::of_dead_targets(&reconciled, world, &entities);
        let Reconciled { file, scene, order, warnings: others, detached, .. } = reconciled;
        warnings.extend(others);
        warnings.extend(self.if_stale(world, root));
        warnings.extend(file.if_outdated(&scene));
        for warning in &mut warnings {
            warning.file = self.path.as_deref().map(Arc::from);
        }
        let load = Root::load(world, root).unwrap_or(Origin::UNLOADED.load);
        let detached =
            detached.into_iter().map(|(position, why)| (entities[position], why)).collect();
        let entities = order.into_iter().map(|position| entities[position]).collect();
        Ok(Synced {
            placed: Placed { scene: file.scene_of(scene), entities, load },
            file,
            warnings,
            detached,
        })
    }
}
