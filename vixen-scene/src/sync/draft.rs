//! What a file is to say: entities, each with the address that it has had there.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use vixen_ecs::{Entity, World};

use crate::contents::Contents;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::{Address, RowId, RowIds};
use crate::file::prefabs::Pinned;
use crate::live::capture;
use crate::live::origin::Origin;
use crate::resolve::Resolved;

pub(crate) struct Draft {
    pub(crate) contents: Contents,
    /// These two are by entity. The second is what an id starts with, if one must be made up.
    pub(crate) addresses: Vec<Option<Address>>,
    pub(super) stems: Vec<Option<Arc<str>>>,
    /// Every entity, with siblings in their order.
    pub(super) order: Vec<usize>,
    /// The prefabs that the entities were made from.
    pub(crate) pinned: Vec<Pinned>,
    /// The instances that are to be written out, although they could follow their prefabs.
    pub(crate) unpacking: HashSet<RowId>,
    /// The entities that have had to leave their instances, each with the reason.
    pub(super) detached: BTreeMap<usize, &'static str>,
    pub(super) warnings: Vec<Diagnostic>,
}

impl Draft {
    /// Of live entities, among which each parent comes before its children. It also gives the
    /// handle of each of its own.
    pub(crate) fn capture(
        world: &World,
        tree: &[Entity],
        resources: Option<Contents>,
    ) -> Result<(Self, Vec<Entity>), SceneError> {
        let mut entities = tree.to_vec();
        capture::order_as_in_file(world, &mut entities);
        let (contents, warnings) = capture::copy(world, &entities, resources)?;
        let origins = || entities.iter().map(|&entity| Origin::of(world, entity));
        let draft = Self {
            stems: origins().map(|origin| origin.id.cloned()).collect(),
            warnings,
            ..Self::new(contents, origins().map(|origin| origin.address).collect())
        };
        Ok((draft, entities))
    }

    pub(crate) fn new(contents: Contents, addresses: Vec<Option<Address>>) -> Self {
        Self {
            stems: vec![None; contents.len()],
            order: (0..contents.len()).collect(),
            contents,
            addresses,
            pinned: Vec::new(),
            unpacking: HashSet::new(),
            detached: BTreeMap::new(),
            warnings: Vec::new(),
        }
    }

    /// What a file says now.
    pub(crate) fn of(scene: &Resolved, row_ids: &RowIds) -> Self {
        let address = |entity| Some(scene.provenance(entity).address(row_ids));
        Self::new(scene.contents.clone(), (0..scene.contents.len()).map(address).collect())
    }

    /// An entity that gets another parent is its last child.
    pub(crate) fn set_parent(&mut self, child: usize, parent: Option<usize>) {
        if self.contents.parent(child) != parent {
            self.contents.batch.entities[child].parent = parent.map(|parent| parent as u32);
            self.order.retain(|&other| other != child);
            self.order.push(child);
        }
    }

    /// Without the entities that are gone, and so without their descendants.
    pub(crate) fn without(mut self, is_gone: &[bool]) -> Self {
        let kept = Vec::from_iter(self.order.iter().copied().filter(|&entity| !is_gone[entity]));
        self.contents = self.contents.select(&kept);
        self.addresses = kept.iter().map(|&entity| self.addresses[entity]).collect();
        self.stems = kept.iter().map(|&entity| self.stems[entity].clone()).collect();
        self.order = (0..kept.len()).collect();
        self
    }

    /// The children of each entity, and last the entities at the top.
    pub(super) fn families(&self) -> Vec<Vec<usize>> {
        self.contents.families(&self.order)
    }

    /// The entities as a walk of the tree meets them.
    pub(super) fn tree(&self) -> Vec<usize> {
        let mut families = self.families();
        let mut pending = families.pop().unwrap_or_default();
        pending.reverse();
        let mut tree = Vec::new();
        while let Some(entity) = pending.pop() {
            tree.push(entity);
            pending.extend(families[entity].iter().rev());
        }
        tree
    }
}
