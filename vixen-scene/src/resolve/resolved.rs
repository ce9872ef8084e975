//! One file with its prefabs expanded, and where each of its entities came from.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use vixen_ecs::__dynamic::ComponentType;
use vixen_ecs::Reflect;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Prefabs;
use super::folding::Folding;
use crate::contents::{Contents, Ids, Name, Size, reflected, rows_of, target_of};
use crate::diagnostic::{Diagnostic, Link};
use crate::document::{Address, PartIndex, RowIds};

#[derive(Default)]
pub(crate) struct Resolved {
    pub(crate) contents: Contents,
    pub(crate) file: Option<Arc<Path>>,
    /// Of the text, if there was one.
    pub(crate) text_hash: Option<u64>,
    /// A hash of that text and of those of its prefabs, if all were text.
    pub(crate) version: Option<u64>,
    /// Those of this file alone.
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) prefabs: Prefabs,
    /// By item of the text's list, and by entity. Both are empty if every item is an entity.
    pub(super) items: Vec<Item>,
    pub(crate) provenances: Vec<Provenance>,
    /// As it was counted before expanding, if that was needed.
    pub(super) size: Option<Size>,
    /// The bytes that its values take, as the reader counted them.
    pub(super) spent: u64,
    pub(super) folding: Folding,
    pub(super) part_names: OnceLock<Result<PartNames, usize>>,
    pub(super) identities: OnceLock<Vec<Option<u64>>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Item {
    Entity,
    Instance {
        prefab: usize,
        likeness: u64,
    },
    Part(Provenance),
    /// A part that does not exist, and the item of the instance that its id starts with.
    Stray(Option<u32>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Provenance {
    /// The entity's own item, or that of the instance which it is a part of.
    pub(crate) item: u32,
    pub(crate) part: Option<PartIndex>,
}

impl Provenance {
    /// An empty list means that every item is an entity.
    pub(crate) fn at(all: &[Self], entity: usize) -> Self {
        all.get(entity).copied().unwrap_or(Self { item: entity as u32, part: None })
    }

    /// For a scene whose items are the rows that have these ids.
    pub(crate) fn address(self, ids: &RowIds) -> Address {
        Address { row: ids.get(self.item as usize), part: self.part }
    }
}

/// What a scene needs to be a prefab.
pub(crate) struct PartNames {
    pub(crate) top: usize,
    /// By entity, what follows the instance's id and `/`.
    pub(crate) names: Vec<Option<Arc<str>>>,
}

impl Resolved {
    pub(crate) fn flat(contents: Contents) -> Self {
        Self { contents, ..Self::default() }
    }

    /// One empty entity, in the place of a prefab that cannot be loaded.
    pub(crate) fn stand_in() -> Self {
        let mut contents = Contents { ids: vec![None], ..Contents::default() };
        contents.batch.entities.push(Default::default());
        Self::flat(contents)
    }

    /// For a prefab. A real one has a file.
    pub(crate) fn is_stand_in(&self) -> bool {
        self.file.is_none()
    }

    pub(crate) fn read_from(self, file: Option<&Path>) -> Self {
        Self { file: file.map(Arc::from), ..self }
    }

    pub(crate) fn item_count(&self) -> usize {
        if self.items.is_empty() { self.contents.len() } else { self.items.len() }
    }

    pub(crate) fn item(&self, item: usize) -> Item {
        self.items.get(item).copied().unwrap_or(Item::Entity)
    }

    /// The item of the instance that an item describes a part of.
    pub(crate) fn instance_of(&self, item: usize) -> Option<u32> {
        match self.item(item) {
            Item::Part(part) => Some(part.item),
            Item::Stray(instance) => instance,
            Item::Entity | Item::Instance { .. } => None,
        }
    }

    pub(crate) fn provenance(&self, entity: usize) -> Provenance {
        Provenance::at(&self.provenances, entity)
    }

    /// By item, the entity that its keys are about, unless there is none.
    pub(crate) fn subjects(&self) -> Vec<Option<usize>> {
        if self.items.is_empty() {
            return (0..self.contents.len()).map(Some).collect();
        }
        let entities: HashMap<_, _> = self.provenances.iter().copied().zip(0..).collect();
        let subject = |(kind, item): (&Item, u32)| match *kind {
            Item::Entity | Item::Instance { .. } => Some(Provenance { item, part: None }),
            Item::Part(part) => Some(part),
            Item::Stray(_) => None,
        };
        self.items.iter().zip(0..).map(|item| entities.get(&subject(item)?).copied()).collect()
    }

    pub(crate) fn size(&self) -> Size {
        self.size.unwrap_or_else(|| Size::of(&self.contents).at_least(self.spent))
    }

    pub(crate) fn is_part(&self, entity: usize) -> bool {
        self.provenance(entity).part.is_some()
    }

    /// The prefab that an entity inherits from, and its position there.
    pub(crate) fn base(&self, entity: usize) -> Option<(&Arc<Resolved>, usize)> {
        let Provenance { item, part } = self.provenance(entity);
        let Item::Instance { prefab, .. } = self.item(item as usize) else { return None };
        let prefab = self.prefabs[prefab].1.whole();
        Some((prefab, prefab.position_of(part)?))
    }

    /// For a prefab: where the entity lies that an instance calls `part`, or else its top.
    pub(crate) fn position_of(&self, part: Option<PartIndex>) -> Option<usize> {
        match part {
            Some(part) => Some(part.position()),
            None => Some(self.part_names().ok()?.top),
        }
    }

    /// The reverse of [`position_of`](Self::position_of).
    pub(crate) fn part_at(&self, position: usize) -> Option<PartIndex> {
        if self.position_of(None) == Some(position) { None } else { Some(PartIndex::at(position)) }
    }

    /// The entity that has `position` in its prefab and belongs to the same instance as `entity`,
    /// unless it is removed.
    pub(crate) fn fellow(&self, entity: usize, position: usize) -> Option<usize> {
        let (prefab, _) = self.base(entity)?;
        let item = self.provenance(entity).item;
        let first = self.provenances.partition_point(|other| other.item < item);
        let end = self.provenances.partition_point(|other| other.item <= item);
        let position_of = |member: &Provenance| prefab.position_of(member.part);
        let found = self.provenances[first..end].binary_search_by_key(&Some(position), position_of);
        Some(first + found.ok()?)
    }

    /// The top of the instance that an entity is a part of, or else the entity itself.
    pub(crate) fn top_of(&self, entity: usize) -> usize {
        let top = || self.fellow(entity, self.base(entity)?.0.position_of(None)?);
        top().unwrap_or(entity)
    }

    /// Whether the entity's prefab gives it what `name` stands for. For an edge it searches.
    pub(crate) fn inherits(&self, entity: usize, name: &Name) -> bool {
        if let Name::Edge(ty, id) = name {
            let has_the_id = |target: usize| self.contents.ids[target].as_ref() == Some(id);
            return self.inherited_targets(entity, ty).into_iter().any(has_the_id);
        }
        self.base(entity).is_some_and(|(prefab, position)| prefab.contents.has(position, name))
    }

    pub(super) fn value(&self, entity: usize, name: &Name) -> Option<&dyn Reflect> {
        self.value_at(entity, name, |target| self.contents.ids[target].as_ref())
    }

    /// The value that the entity's prefab gives it under `name`.
    pub(crate) fn inherited_value(&self, entity: usize, name: &Name) -> Option<&dyn Reflect> {
        let (prefab, position) = self.base(entity)?;
        let id_here = |target| self.contents.ids[self.fellow(entity, target)?].as_ref();
        prefab.value_at(position, name, id_here)
    }

    /// `id_of` tells how `name` would call the target of an edge.
    fn value_at<'i>(
        &self,
        entity: usize,
        name: &Name,
        id_of: impl Fn(usize) -> Option<&'i Arc<str>>,
    ) -> Option<&dyn Reflect> {
        let column = self.contents.column(name.ty()?)?;
        let is_named = |&row: &usize| match name {
            Name::Key(attachment) => column.owners[row].key == attachment.key,
            Name::Edge(_, id) => id_of(target_of(column.owners[row].key)) == Some(id),
            Name::Component(_) | Name::Unknown(_) => true,
        };
        Some(reflected(column, rows_of(&column.owners, entity as u32).find(is_named)?))
    }

    /// The targets of the edges of one type that the entity's prefab gives it, but for those that
    /// are removed.
    pub(crate) fn inherited_targets(&self, entity: usize, ty: &ComponentType) -> Vec<usize> {
        let Some((prefab, position)) = self.base(entity) else { return Vec::new() };
        let Some(column) = prefab.contents.column(ty) else { return Vec::new() };
        let edges = &column.owners[rows_of(&column.owners, position as u32)];
        edges.iter().filter_map(|edge| self.fellow(entity, target_of(edge.key))).collect()
    }

    /// What a part is called within its instance.
    pub(crate) fn name_in_instance(&self, entity: usize) -> Option<&Arc<str>> {
        let (prefab, position) = self.base(entity)?;
        prefab.name_of_part(position)
    }

    /// For a prefab: what its instances call the entity at `position`.
    pub(crate) fn name_of_part(&self, position: usize) -> Option<&Arc<str>> {
        self.part_names().ok()?.names.get(position)?.as_ref()
    }

    /// It fails with the number of parentless entities, unless that is one.
    pub(crate) fn part_names(&self) -> Result<&PartNames, usize> {
        let find =
            || self.name_parts(&self.contents.ids, |entity| self.name_in_instance(entity).cloned());
        self.part_names.get_or_init(find).as_ref().map_err(|&count| count)
    }

    /// The same, if its entities had these `ids`, and its parts those names within their instances.
    pub(crate) fn name_parts(
        &self,
        ids: &Ids,
        name_in_instance: impl Fn(usize) -> Option<Arc<str>>,
    ) -> Result<PartNames, usize> {
        let tops: Vec<_> =
            (0..ids.len()).filter(|&entity| self.contents.parent(entity).is_none()).collect();
        let &[top] = &tops[..] else { return Err(tops.len()) };
        let name = |entity: usize| match &ids[entity] {
            _ if entity == top => None,
            Some(id) => {
                let rest =
                    ids[top].as_ref().and_then(|top| id.strip_prefix(&**top)?.strip_prefix('/'));
                Some(rest.map_or_else(|| id.clone(), Arc::from))
            }
            // A variant needs no id to pass its parts on.
            None if self.provenance(entity).item == self.provenance(top).item => {
                name_in_instance(entity)
            }
            None => None,
        };
        Ok(PartNames { top, names: (0..ids.len()).map(name).collect() })
    }

    /// By entity, a hash that another version of the file gives it too: of its id, or else of the
    /// instance that it belongs to and of what it is there. Every parent and target has one.
    pub(crate) fn identities(&self) -> &[Option<u64>] {
        let hash = |text: &Arc<str>, seed| xxh3_64_with_seed(text.as_bytes(), seed);
        self.identities.get_or_init(|| {
            let mut instances = vec![0; self.items.len()];
            let mut identities: Vec<_> =
                self.contents.ids.iter().map(|id| Some(hash(id.as_ref()?, 0))).collect();
            for (entity, &Provenance { item, part }) in self.provenances.iter().enumerate() {
                if let (None, Item::Instance { likeness, .. }) = (part, self.item(item as usize)) {
                    instances[item as usize] = *identities[entity].get_or_insert(likeness);
                }
            }
            for (entity, Provenance { item, .. }) in self.provenances.iter().enumerate() {
                if let (None, Some((prefab, position))) = (identities[entity], self.base(entity)) {
                    let within = prefab.identities()[position].map(u64::to_le_bytes);
                    identities[entity] =
                        within.map(|within| xxh3_64_with_seed(&within, instances[*item as usize]));
                }
            }
            identities
        })
    }

    /// Its own warnings, and then those of each of its prefabs, once.
    pub(crate) fn all_warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        self.gather_warnings(&[], &mut HashSet::new(), &mut warnings);
        warnings
    }

    fn gather_warnings(
        &self,
        chain: &[Link],
        seen: &mut HashSet<*const Self>,
        out: &mut Vec<Diagnostic>,
    ) {
        let shared = Arc::from(chain);
        out.extend(self.warnings.iter().map(|warning| warning.clone().reached_by(&shared)));
        for (mention, prefab) in self.prefabs.iter() {
            if seen.insert(Arc::as_ptr(prefab.folded())) {
                let link = self.file.clone().map(|file| Link { file, line: mention.line });
                prefab.gather_warnings(&[chain, link.as_slice()].concat(), seen, out);
            }
        }
    }
}
