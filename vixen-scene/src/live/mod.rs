//! A scene in a world: spawning, ids, capturing, saves and reloading.

pub(crate) mod amendment;
pub(crate) mod capture;
pub(crate) mod deletion;
pub(crate) mod edit;
mod handles;
pub(crate) mod id_index;
mod id_param;
pub(crate) mod ids;
pub(crate) mod instance;
mod instantiate;
mod namesakes;
pub(crate) mod origin;
mod positions;
pub(crate) mod reload;
pub(crate) mod resources;
pub(crate) mod root;
pub(crate) mod roster;
pub(crate) mod save;
pub(crate) mod selection;
pub(crate) mod snapshot;
pub(crate) mod source_file;

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use vixen_ecs::__dynamic::Plan;
use vixen_ecs::{Entity, World};

pub use id_index::{entity_with_id, id_of, set_id};
pub use id_param::Ids;
pub use instance::{SceneIds, SceneInstance};
pub use instantiate::Instantiate;
pub use reload::Reloaded;
pub use snapshot::SnapshotBytes;

use crate::binary;
use crate::contents::{ByEntity, Contents};
use crate::diagnostic::{Diagnostic, Limits, SceneError};
use crate::document::{Comments, RowIds};
use crate::migration::revision;
use crate::resolve::{ReadOptions, Resolved};
use instantiate::PrefabPlan;
use roster::{Givers, Roster};

/// Entities and their components, outside any world. Everything in it has been checked.
///
/// A clone shares them, and so is cheap. Two scenes are equal when their text is. See
/// [the crate's page](crate) for an example.
#[derive(Clone)]
pub struct Scene(Arc<Shared>);

struct Shared {
    resolved: Arc<Resolved>,
    warnings: Vec<Diagnostic>,
    /// What a file of it must stay within.
    limits: Limits,
    /// `None` unless it was read from a text.
    row_ids: Option<RowIds>,
    is_captured: bool,
    // Each of these is made when it is first needed.
    roster: OnceLock<Arc<Roster>>,
    save_roster: OnceLock<Arc<Roster>>,
    level_plan: OnceLock<Plan>,
    prefab_plan: OnceLock<Result<PrefabPlan, SceneError>>,
}

impl Shared {
    fn new(
        resolved: Arc<Resolved>,
        warnings: Vec<Diagnostic>,
        limits: Limits,
        row_ids: Option<RowIds>,
    ) -> Self {
        Self {
            resolved,
            warnings,
            limits,
            row_ids,
            is_captured: false,
            roster: OnceLock::new(),
            save_roster: OnceLock::new(),
            level_plan: OnceLock::new(),
            prefab_plan: OnceLock::new(),
        }
    }
}

impl Scene {
    fn captured(
        contents: Contents,
        warnings: Vec<Diagnostic>,
        limits: Limits,
    ) -> Result<Self, SceneError> {
        contents.check_limits(limits)?;
        let shared = Shared::new(Arc::new(Resolved::flat(contents)), warnings, limits, None);
        Ok(Self(Arc::new(Shared { is_captured: true, ..shared })))
    }

    pub(crate) fn of_file(resolved: Arc<Resolved>, limits: Limits) -> Self {
        let row_ids = resolved.text_hash.map(RowIds::of_text);
        Self::of_rows(resolved, limits, row_ids)
    }

    /// A lower limit guards the reading, and says nothing of what may be saved.
    pub(crate) fn of_rows(
        resolved: Arc<Resolved>,
        limits: Limits,
        row_ids: Option<RowIds>,
    ) -> Self {
        let warnings = resolved.all_warnings();
        Self(Arc::new(Shared::new(resolved, warnings, limits.widened(Limits::DEFAULT), row_ids)))
    }

    pub(crate) fn resolved(&self) -> &Arc<Resolved> {
        &self.0.resolved
    }

    /// Those that it was read within, or the defaults where they are higher.
    pub(crate) fn limits(&self) -> Limits {
        self.0.limits
    }

    pub(crate) fn is_captured(&self) -> bool {
        self.0.is_captured
    }

    pub(crate) fn row_ids(&self) -> Option<&RowIds> {
        self.0.row_ids.as_ref()
    }

    pub(crate) fn contents(&self) -> &Contents {
        &self.resolved().contents
    }

    /// That of its entities, when it is spawned as a level.
    fn roster(&self) -> &Arc<Roster> {
        self.0.roster.get_or_init(|| {
            let ids = self.contents().ids.clone();
            let provenances = self.resolved().provenances.clone();
            Arc::new(Roster::new(ids, provenances, self.row_ids().cloned(), Givers::Itself))
        })
    }

    fn level_plan(&self) -> &Plan {
        self.0.level_plan.get_or_init(|| Plan::new(&self.contents().batch, 0))
    }

    /// The contents as a flat file has them, in which every parent and target needs an id.
    pub(crate) fn flat(&self) -> Cow<'_, Contents> {
        let mut contents = Cow::Borrowed(self.contents());
        if !self.resolved().prefabs.is_empty() && contents.ids.contains(&None) {
            let referrers = contents.referrers();
            contents.to_mut().name_targets(&referrers, |_| None);
        }
        contents
    }

    /// Copies the descendants of `root`, but not `root` itself.
    ///
    /// A reference to a live entity outside them becomes `None` and an edge to one is left out, each
    /// with a warning. Transient components and skipped fields are left out, and so are
    /// [`Transient`](vixen_ecs::Transient) entities and those that have only transient components.
    ///
    /// # Errors
    /// If `root` is not alive, or the reader would refuse the result: a generic component is not
    /// registered, two types share a name, or a limit is passed. The limits are the highest
    /// that a scene in the world was read with, unless [`ReadOptions::capture`] gives others.
    pub fn capture(world: &World, root: Entity) -> Result<Self, SceneError> {
        ReadOptions::of(world).capture(world, root)
    }

    /// Copies every entity, as [`capture`](Self::capture) does.
    ///
    /// It leaves out a [`SceneRoot`](vixen_ecs::SceneRoot) that is parentless, enabled,
    /// unreferenced and has no other component, so that loading and saving adds nothing.
    ///
    /// # Errors
    /// As [`capture`](Self::capture).
    pub fn capture_world(world: &World) -> Result<Self, SceneError> {
        ReadOptions::of(world).capture_world(world)
    }

    /// Copies the whole game: every entity that is not transient, with each scene's root and ids;
    /// each resource that derives [`Resource`](trait@vixen_ecs::Resource); each unread event that
    /// derives [`Event`](trait@vixen_ecs::Event); and the order of every query. Spawned into an
    /// empty world, it plays on as this one does.
    ///
    /// It has a warning for each type of unread event that does not derive.
    ///
    /// ```standalone_crate
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*, vixen_scene::Scene};
    /// #[derive(Clone, Zeroable, vixen_ecs::Resource)]
    /// struct Purse { gold: u32, owner: Entity }
    ///
    /// let mut world = World::new();
    /// let owner = world.spawn(());
    /// world.insert_resource(Purse { gold: 70, owner });
    /// let save = Scene::capture_game(&world)?.to_bytes();
    ///
    /// let mut world = World::new();
    /// let game = Scene::from_bytes(&save)?.spawn(&mut world);
    /// let purse = world.resource::<Purse>()?;
    /// assert_eq!((purse.gold, purse.owner), (70, game.entities()[0]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`capture`](Self::capture).
    pub fn capture_game(world: &World) -> Result<Self, SceneError> {
        ReadOptions::of(world).capture_game(world)
    }

    /// The scene as text, with every field written and its prefabs expanded. Equal scenes give equal bytes.
    pub fn to_ron(&self) -> String {
        ByEntity::new(&self.flat())
            .to_text(&Comments::NONE, revision(), u64::MAX)
            .expect("it has all the room")
    }

    /// The scene in binary, which loads without parsing.
    pub fn to_bytes(&self) -> Vec<u8> {
        binary::write(&self.flat())
    }

    /// What reading or capturing had to say: unknown components, and references that were cut.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// How many entities it has.
    pub fn len(&self) -> usize {
        self.contents().len()
    }

    /// Whether it has no entities.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl Eq for Scene {}

impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        self.to_ron() == other.to_ron()
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_ron())
    }
}
