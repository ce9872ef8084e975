//! Instances that an editor puts into a world before any text has them.
//!
//! Each gets a mark of its own, and the file a bare row that waits for that mark. To `sync` it is
//! then a deleted instance that has come back, and so it gets its id, its place and its overrides.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use vixen_ecs::__dynamic::{next_handles, revise};
use vixen_ecs::{Entity, World};

use crate::diagnostic::SceneError;
use crate::document::{Document, Outline, Row, Slot, Splices, Writer};
use crate::file::SceneFile;
use crate::live::Scene;
use crate::live::id_index::IdIndex;
use crate::live::instance::{column_of, to_handle, unknowns};
use crate::live::origin::{OwnedOrigin, Source};
use crate::live::root::Root;
use crate::resolve::{Removals, Resolved};
use crate::sync::Synced;
use crate::syntax::literal::{push_text, spelt};

/// New marks count down from here. Those of a text lie far below, and `sync` counts up from the highest.
const FIRST_MARK: u32 = 0xF000_0000;

#[derive(Clone)]
pub(crate) struct Prefab {
    /// As the level names it.
    pub(crate) path: Arc<str>,
    pub(crate) resolved: Arc<Resolved>,
}

impl Prefab {
    pub(crate) fn file(&self) -> &Path {
        self.resolved.file.as_deref().expect("a prefab is read from a file")
    }

    pub(crate) fn top(&self) -> usize {
        self.resolved.part_names().expect("it was loaded as a prefab").top
    }

    /// Where the entity lies that an origin calls `part`.
    pub(crate) fn position(&self, part: u32) -> usize {
        part.checked_sub(1).map_or(self.top(), |position| position as usize)
    }

    /// The origin of the entity at `position`, in an instance that has this mark and this id.
    pub(crate) fn source(&self, position: usize, mark: u32, id: Option<&str>) -> Source {
        if position == self.top() {
            return Source::of_new_instance(mark, 0, id.map(Arc::from));
        }
        Source::of_new_instance(mark, position as u32 + 1, self.part_id(position, id))
    }

    /// The id of the part at `position`, in an instance that has the id `instance`.
    pub(crate) fn part_id(&self, position: usize, instance: Option<&str>) -> Option<Arc<str>> {
        let name = self.resolved.part_names().ok()?.names.get(position)?.as_ref()?;
        Some(format!("{}/{name}", instance?).into())
    }
}

/// The prefab of each instance, by its mark.
#[derive(Clone, Default)]
pub(crate) struct Instances {
    pub(crate) prefabs: BTreeMap<u32, Prefab>,
    added: u32,
}

impl Instances {
    /// Notes the instances that `scene` has.
    pub(crate) fn learn(&mut self, scene: &Scene) {
        let resolved = scene.resolved();
        for item in 0..resolved.item_count() {
            if let crate::resolve::Item::Instance { prefab, .. } = resolved.item(item) {
                let (mention, prefab) = &resolved.prefabs[prefab];
                let prefab = Prefab { path: mention.path.clone(), resolved: prefab.clone() };
                self.prefabs.insert(scene.marks().get(item as u32), prefab);
            }
        }
    }

    /// Returns the mark of a new instance.
    pub(crate) fn add(&mut self, prefab: Prefab) -> u32 {
        let mark = FIRST_MARK - self.added;
        self.added += 1;
        self.prefabs.insert(mark, prefab);
        mark
    }

    /// Spawns a new instance under `parent`, which is alive, and returns its top.
    pub(crate) fn place(
        &mut self,
        world: &mut World,
        prefab: Prefab,
        parent: Entity,
        id: &str,
    ) -> Entity {
        let contents = &prefab.resolved.contents;
        let mark = self.add(prefab.clone());
        let handles: Vec<_> = next_handles(world, contents.len()).collect();
        let mut batch = contents.batch.clone();
        batch
            .columns
            .iter_mut()
            .for_each(|column| column.remap(|reference| to_handle(reference, &handles)));
        let sources = (0..contents.len()).map(|position| prefab.source(position, mark, Some(id)));
        let extra =
            [column_of(sources, 0..contents.len() as u32)].into_iter().chain(unknowns(contents));
        IdIndex::forget(world);
        revise(world, |revision| revision.spawn(batch, extra.collect(), &[parent]));
        let top = handles[prefab.top()];
        // A prefab may list a child before its parent. This fails only if a hook has despawned the top.
        _ = world.mark_dirty(top);
        top
    }
}

impl Source {
    /// That of an instance or a part which no text has yet.
    fn of_new_instance(mark: u32, part: u32, id: Option<Arc<str>>) -> Self {
        Self::own(OwnedOrigin { id, mark, part, ..Self::of_a_prefab().to_owned() })
    }
}

fn bare_row(path: &str, mut writer: Writer<'_>) -> String {
    writer.keys_on_one_line([("prefab", spelt(push_text, path))].into_iter());
    writer.out
}

impl SceneFile {
    /// Loads the prefab that this file would name by `path`, and has `root` keep that version.
    pub(crate) fn prefab(
        &self,
        world: &mut World,
        root: Entity,
        path: &str,
    ) -> Result<Prefab, SceneError> {
        let resolved = self.load_prefab(path, &Root::prefabs(world, root))?;
        let prefab = Prefab { path: path.into(), resolved: resolved.prefabs[0].1.clone() };
        Root::pin(world, root, &Scene::of_file(Arc::new(resolved), self.options.limits));
        Ok(prefab)
    }

    /// The file with a row waiting for each of `instances` that it has none for.
    pub(crate) fn expecting(
        &self,
        instances: &Instances,
        world: &World,
        root: Entity,
    ) -> Result<Self, SceneError> {
        if instances.prefabs.is_empty() {
            return Ok(self.clone());
        }
        let document = Document::parse(self.source(), self.options.limits)?;
        let Some(list) = document.list() else {
            let mut splices = Splices::default();
            document.set_keys(&mut splices, [("entities", "[]".to_owned())]);
            return self.with_splices(splices)?.expecting(instances, world, root);
        };
        let mut slots =
            self.slots(&self.salvage(&document, Removals::Ignored, &Root::prefabs(world, root))?);
        let Outline { margin, line_end, .. } = Outline::new(list, &slots);
        let known: HashSet<_> = slots.iter().map(|slot| slot.mark).collect();
        for (&mark, prefab) in
            instances.prefabs.iter().rev().filter(|(mark, _)| !known.contains(mark))
        {
            let text = bare_row(&prefab.path, Writer::at(&margin, line_end));
            let deleted = Row::new(mark, text).entity.map(|(_, body)| body);
            slots.push(Slot { deleted, is_new: true, ..Slot::of(mark) });
        }
        Ok(Self { slots: Some(slots), ..self.clone() })
    }

    /// As [`synced`](Self::synced), for a world that has new `instances`.
    pub(crate) fn synced_with(
        &self,
        instances: &Instances,
        world: &World,
        root: Entity,
    ) -> Result<Synced, SceneError> {
        self.expecting(instances, world, root)?.synced(world, root)
    }

    /// As [`prefab`](Self::prefab), for the one that lies at `file`.
    pub(crate) fn prefab_at(
        &self,
        world: &mut World,
        root: Entity,
        file: &Path,
    ) -> Result<Prefab, SceneError> {
        let path =
            self.path.as_deref().and_then(|level| crate::file::moving::path_from(level, file));
        let unreachable =
            || SceneError::new("no relative path leads from the level to this prefab");
        self.prefab(world, root, &path.ok_or_else(|| unreachable().in_file(Some(file)))?)
    }
}
