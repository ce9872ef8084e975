//! Copies of entities: for Duplicate, for the clipboard, and for a new prefab.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use vixen_ecs::__dynamic::{Batch, BatchColumn, Role, next_handles};
use vixen_ecs::{Entity, SceneRoot, World};

use super::instances::{Instances, Prefab};
use super::tree::everyone;
use crate::diagnostic::SceneError;
use crate::file::SceneFile;
use crate::live::id_index::IdIndex;
use crate::live::instance::column_of;
use crate::live::origin::{Origin, Source};
use crate::resolve::ReadOptions;

/// Gives out ids that no entity has.
#[derive(Default)]
pub(crate) struct FreshIds {
    taken: HashSet<Arc<str>>,
    /// By stem, the last number that was tried.
    tried: HashMap<String, u64>,
}

impl FreshIds {
    pub(crate) fn under(world: &World, root: Entity) -> Self {
        let taken =
            everyone(world, root).filter_map(|entity| Origin::of(world, entity).id.cloned());
        Self { taken: taken.collect(), ..Self::default() }
    }

    /// `wanted` if that is free, and else the like of it: `lamp_2` for `lamp`, `Wall4` for `Wall3`.
    pub(crate) fn like(&mut self, wanted: &str) -> Arc<str> {
        let letters = wanted.trim_end_matches(|character: char| character.is_ascii_digit());
        let (stem, first) = match wanted[letters.len()..].parse::<u32>() {
            Ok(number) => (letters.to_owned(), number.into()),
            Err(_) => (format!("{wanted}_"), 1),
        };
        let number = self.tried.entry(stem.clone()).or_insert(first);
        let mut id = Arc::from(wanted);
        while !self.taken.insert(Arc::clone(&id)) {
            *number += 1;
            id = format!("{stem}{number}").into();
        }
        id
    }
}

/// What an entity of a clip is to its file.
#[derive(Clone)]
enum Member {
    Own(Option<Arc<str>>),
    Instance(Option<Arc<str>>, Prefab),
    /// Of the member at `instance`, and at `position` in that one's prefab.
    Part {
        instance: usize,
        position: usize,
    },
}

/// Whole trees, each parent before its children.
#[derive(Clone)]
pub(crate) struct Clip {
    batch: Batch,
    /// The handles that its references know its entities by.
    pub(crate) originals: Vec<Entity>,
    members: Vec<Member>,
}

/// A world that holds a clip and nothing else.
pub(crate) struct Apart {
    pub(crate) world: World,
    pub(crate) root: Entity,
    pub(crate) copies: Vec<Entity>,
    pub(crate) instances: Instances,
}

impl Clip {
    /// No one of `tops` lies under another. A part without its instance becomes a plain entity.
    pub(crate) fn of(world: &World, tops: &[Entity], instances: &Instances) -> Self {
        let tree = |&top: &Entity| [top].into_iter().chain(world.descendants(top));
        let originals: Vec<_> = tops.iter().flat_map(tree).collect();
        let mut by_mark = HashMap::new();
        let mut members = Vec::new();
        for (index, &entity) in originals.iter().enumerate() {
            let Origin { id, mark, part, .. } = Origin::of(world, entity);
            members.push(match (instances.prefabs.get(&mark), by_mark.get(&mark)) {
                (Some(prefab), _) if part == 0 => {
                    by_mark.insert(mark, index);
                    Member::Instance(id.cloned(), prefab.clone())
                }
                (_, Some(&instance)) if part > 0 => {
                    Member::Part { instance, position: part as usize - 1 }
                }
                _ => Member::Own(id.cloned()),
            });
        }
        let batch = Batch::capture(world, &originals, |ty| !matches!(ty.role, Role::Identity));
        Self { batch, originals, members }
    }

    /// Of a scene's text, whose prefabs are named as from the file at `path`.
    pub(crate) fn read(
        text: &str,
        path: Option<&Path>,
        options: ReadOptions,
    ) -> Result<Self, SceneError> {
        let scene = SceneFile::beside(path, text.to_owned(), options).scene()?;
        let mut world = World::new();
        let mut instances = Instances::default();
        let root = scene.spawn_as_level(&mut world).root();
        instances.learn(&scene);
        Ok(Self::of(&world, &Vec::from_iter(world.children(root)), &instances))
    }

    /// The indices of the entities that have no parent in it.
    pub(crate) fn tops(&self) -> impl Iterator<Item = usize> {
        (0..self.members.len()).filter(|&index| self.batch.entities[index].parent.is_none())
    }

    /// Gives an id to each entity that could have one and has none.
    pub(crate) fn name_all(&mut self, top: &str) {
        let mut own: Vec<_> = self.members.iter_mut().filter_map(Member::id_mut).collect();
        *own[0] = None;
        let mut ids = FreshIds {
            taken: own.iter().filter_map(|id| (**id).clone()).collect(),
            ..FreshIds::default()
        };
        for (index, id) in own.into_iter().enumerate() {
            id.get_or_insert_with(|| ids.like(if index == 0 { top } else { "part" }));
        }
    }

    /// Replaces each prefab with the one that another file has for it.
    pub(crate) fn rebase(
        &mut self,
        mut find: impl FnMut(&Path) -> Result<Prefab, SceneError>,
    ) -> Result<(), SceneError> {
        let mut found = HashMap::<_, Prefab>::new();
        for member in &mut self.members {
            if let Member::Instance(_, prefab) = member {
                let file = prefab.file().to_owned();
                *prefab = found.get(&file).cloned().map_or_else(|| find(&file), Ok)?;
                found.insert(file, prefab.clone());
            }
        }
        Ok(())
    }

    /// Follows the entities that an undo has brought back under new handles.
    pub(crate) fn remap(&mut self, current: impl Fn(Entity) -> Entity) {
        self.originals.iter_mut().for_each(|entity| *entity = current(*entity));
        self.batch.columns.iter_mut().for_each(|column| column.remap(&current));
    }

    /// Spawns the copies, with the tops under `parent`. References among them follow, and `outer`
    /// says what becomes of the others.
    pub(crate) fn spawn(
        &self,
        world: &mut World,
        parent: Entity,
        instances: &mut Instances,
        mut outer: impl FnMut(Entity) -> Entity,
        ids: &mut FreshIds,
    ) -> Vec<Entity> {
        let handles = next_handles(world, self.members.len());
        let copies: HashMap<_, _> = self.originals.iter().copied().zip(handles).collect();
        let mut batch = self.batch.clone();
        for column in &mut batch.columns {
            column.remap(|original| {
                copies.get(&original).copied().unwrap_or_else(|| outer(original))
            });
        }
        batch.columns.retain(|column| !column.owners.is_empty());
        batch.columns.push(self.sources(instances, ids));
        batch.columns.sort_by_key(BatchColumn::ty);
        IdIndex::forget(world);
        batch.spawn_under(world, Some(parent).filter(|&parent| world.contains(parent)), None)
    }

    fn sources(&self, instances: &mut Instances, ids: &mut FreshIds) -> BatchColumn {
        let mut made = HashMap::new();
        let sources = self.members.iter().enumerate().map(|(index, member)| {
            let mut fresh = |id: &Option<Arc<str>>| id.as_deref().map(|id| ids.like(id));
            let (instance, position) = match *member {
                Member::Own(ref id) => return Source::Unloaded.with_id(fresh(id).as_ref()),
                Member::Instance(ref id, ref prefab) => {
                    made.insert(index, (prefab, instances.add(prefab.clone()), fresh(id)));
                    (index, prefab.top())
                }
                Member::Part { instance, position } => (instance, position),
            };
            let (prefab, mark, id) = &made[&instance];
            prefab.source(position, *mark, id.as_deref())
        });
        column_of(sources, 0..self.members.len() as u32)
    }

    /// Spawns it into a world of its own, from which `file` can be synced. References that lead
    /// out of it are cut.
    pub(crate) fn apart(mut self, file: &SceneFile) -> Result<Apart, SceneError> {
        let mut world = World::new();
        let mut instances = Instances::default();
        let root = world.spawn(SceneRoot);
        self.rebase(|prefab| file.prefab_at(&mut world, root, prefab))?;
        let ids = &mut FreshIds::default();
        let copies = self.spawn(&mut world, root, &mut instances, |_| Entity::NONE, ids);
        Ok(Apart { world, root, copies, instances })
    }

    /// Its text, as a scene whose prefabs are named as from the file at `path`.
    pub(crate) fn to_text(
        &self,
        path: Option<&Path>,
        options: ReadOptions,
    ) -> Result<String, SceneError> {
        let file = SceneFile::beside(path, SceneFile::blank(), options);
        let Apart { world, root, instances, .. } = self.clone().apart(&file)?;
        Ok(file.synced_with(&instances, &world, root)?.file.text().to_owned())
    }
}

impl Member {
    fn id_mut(&mut self) -> Option<&mut Option<Arc<str>>> {
        match self {
            Self::Own(id) | Self::Instance(id, _) => Some(id),
            Self::Part { .. } => None,
        }
    }
}
