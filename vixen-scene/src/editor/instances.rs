//! The instances of an open level, and placing new ones.

use std::path::Path;
use std::sync::Arc;

use vixen_ecs::__dynamic::{next_handles, revise};
use vixen_ecs::{Entity, World};

use super::clip::Clip;
use super::history::{Made, Step};
use super::level::OpenLevel;
use super::placing::Placing;
use super::session::Session;
use crate::diagnostic::SceneError;
use crate::document::{Address, PartIndex, RowId, part_id};
use crate::file::SceneFile;
use crate::file::edit::{Applied, Edit, NewRow};
use crate::file::excerpt::Wanted;
use crate::file::moving::path_from;
use crate::live::Scene;
use crate::live::edit::{Position, WorldEdit};
use crate::live::origin::{Origin, OwnedOrigin, Stamp};
use crate::live::root::Root;
use crate::resolve::{Item, Removals, Resolved};

#[derive(Clone)]
pub struct Prefab {
    /// As the level names it.
    pub path: Arc<str>,
    pub(super) resolved: Arc<Resolved>,
}

/// An instance that the document has.
#[derive(Clone)]
pub(super) struct Instance {
    pub(super) row: usize,
    pub(super) prefab: Prefab,
}

/// What an instance of the prefab at `file` is called at first.
pub(super) fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl Prefab {
    /// That of an item which is an instance.
    pub(super) fn of_item(scene: &Resolved, item: usize) -> Option<Self> {
        let Item::Instance { prefab, .. } = scene.item(item) else { return None };
        let (mention, resolved) = &scene.prefabs[prefab];
        Some(Self { path: mention.path.clone(), resolved: resolved.clone() })
    }

    pub fn file(&self) -> &Path {
        self.resolved.file.as_deref().expect("a prefab is read from a file")
    }

    /// The id of its top or of a part, in an instance that has the id `instance`.
    pub(super) fn id_of(
        &self,
        part: Option<PartIndex>,
        instance: Option<&Arc<str>>,
    ) -> Option<Arc<str>> {
        let Some(part) = part else { return instance.cloned() };
        let name = self.resolved.name_of_part(part.position());
        part_id(instance.map(|id| &**id), name.map(|name| &**name))
    }

    /// The origin of an entity of a new instance, which has the id `instance`.
    pub(super) fn stamp(&self, address: Address, instance: Option<&Arc<str>>) -> Stamp {
        let id = self.id_of(address.part, instance);
        Stamp::own(OwnedOrigin { id, address: Some(address), ..Stamp::of_a_prefab().to_owned() })
    }
}

impl SceneFile {
    /// The path by which this file would name the prefab at `file`.
    pub(super) fn path_to(&self, file: &Path) -> Result<String, SceneError> {
        let path = self.path.as_deref().and_then(|level| path_from(level, file));
        let unreachable =
            || SceneError::new("no relative path leads from the level to this prefab");
        path.ok_or_else(|| unreachable().in_file(Some(file)))
    }

    /// The file with a bare row at its end. A `sync` gives that its id, its place and its overrides.
    pub(super) fn with_instance(&self, prefab: &Prefab) -> Result<(Self, RowId), SceneError> {
        let row = NewRow::bare(None, Some(&prefab.path), None, self.rows()?.heads.len());
        let nothing = self.salvage_some(&Wanted::default(), Removals::Applied, &[])?;
        let Applied { file, created, .. } = nothing.apply(self, vec![Edit::Create(row)])?;
        Ok((file, created[0]))
    }
}

impl OpenLevel {
    pub(super) fn prefab_of(&self, row: RowId) -> Option<&Prefab> {
        Some(&self.instances.get(&row)?.prefab)
    }

    /// The prefab at `file`, as this level has it or would name it. The level keeps that version of it.
    pub(super) fn prefab(&self, world: &mut World, file: &Path) -> Result<Prefab, SceneError> {
        let pinned = Root::prefabs(world, self.root);
        // A merge needs one version of each prefab, at any depth, and that is the base's.
        let mut blank = self.document.with_text(SceneFile::blank());
        blank.overlay = self.base.sight.overlay();
        let resolved = blank.load_prefab(&self.document.path_to(file)?, &pinned)?;
        let scene = Scene::of_file(Arc::new(resolved), self.options().limits);
        Root::pin(world, self.root, &scene);
        Ok(Prefab::of_item(scene.resolved(), 0).expect("it is an instance"))
    }

    /// The prefab of an instance or a part, and the top of that instance. A part that has been
    /// given another parent follows none.
    pub fn instance_of(&self, world: &World, entity: Entity) -> Option<(&Prefab, Entity)> {
        let mut address = Origin::of(world, entity).address?;
        let prefab = self.prefab_of(address.row)?;
        let mut top = entity;
        while let Some(part) = address.part {
            let given = prefab.resolved.contents.batch.entities.get(part.position())?.parent?;
            address.part = prefab.resolved.part_at(given as usize);
            top = world
                .parent(top)
                .filter(|&parent| Origin::of(world, parent).address == Some(address))?;
        }
        Some((prefab, top))
    }
}

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    /// The top of the instance that `entity` is a part of, or else `entity` itself.
    pub fn instance_of(&self, world: &World, entity: Entity) -> Entity {
        let instance = self.level.as_ref().and_then(|level| level.instance_of(world, entity));
        instance.map_or(entity, |(_, top)| top)
    }

    pub fn is_part(&self, world: &World, entity: Entity) -> bool {
        self.instance_of(world, entity) != entity
    }

    /// Adds an instance of the prefab at `file`. It gets the hooks that a load gives.
    pub fn place(&mut self, world: &mut World, file: &Path) -> Result<Made, SceneError> {
        let level = self.level();
        let prefab = level.prefab(world, file)?;
        let blank =
            SceneFile::beside(level.document.path.as_deref(), SceneFile::blank(), level.options());
        let (text, _) = blank.with_instance(&prefab)?;
        let scene = text.loaded(&Root::prefabs(world, self.root))?;
        let clip = Clip::of_text(&text, &scene)?.named(&stem(file));
        let spawning = self.spawning(world, clip, vec![Position::last_under(self.home(world))])?;
        let top =
            next_handles(world, scene.contents.len()).nth(scene.top_of(0)).unwrap_or_default();
        revise(world, |revision| _ = WorldEdit::make_together(vec![spawning], revision));
        self.history.record(WorldEdit::Delete(vec![top]), Step::Last);
        // A prefab may list a child before its parent. This fails only if a hook has despawned the top.
        _ = world.mark_dirty(top);
        if let Some(edit) = self.placement(world, top, Placing::InView(top)) {
            self.apply(world, edit, Step::Last)?;
        }
        self.pin(world, &self.position_of(world, top));
        Ok(Made { arrived: vec![top], ..Made::default() })
    }
}
