//! Which fields of an instance are overridden, and taking an override back.

use std::collections::{HashMap, HashSet};

use vixen_ecs::__dynamic::{self as ecs, Attachment, Values, path, walk};
use vixen_ecs::{Entity, Reflect, World};

use super::history::{Made, Step};
use super::level::{OpenLevel, Version};
use super::session::Session;
use crate::contents::{Name, file_name, rows_of, target};
use crate::diagnostic::SceneError;
use crate::document::{Address, RowKind, WrittenEntity};
use crate::file::SceneFile;
use crate::file::edit::{Edit, RowEdit, Subject};
use crate::file::excerpt::Wanted;
use crate::live::edit::WorldEdit;
use crate::live::origin::Origin;
use crate::live::root::Root;
use crate::resolve::{Removals, set_route};
use crate::syntax;

/// One value that a prefab gives an entity, with its references leading into that instance.
pub struct Inherited {
    pub attachment: Attachment,
    value: Values,
    /// What the document calls it, and the routes into it that the document overrides.
    name: Name,
    written: Vec<Vec<usize>>,
}

/// What lies at `route` in one of an entity's values is to follow the prefab again.
pub(super) struct Reversion {
    entity: Entity,
    attachment: Attachment,
    route: Vec<usize>,
}

fn overlap(route: &[usize], other: &[usize]) -> bool {
    route.starts_with(other) || other.starts_with(route)
}

impl Inherited {
    fn at(&self, route: &[usize]) -> Option<&dyn Reflect> {
        path::follow(self.value.get(0).reflect()?, route)
    }

    fn is_written(&self, route: &[usize]) -> bool {
        self.written.iter().any(|written| overlap(written, route))
    }

    /// Whether `piece`, which lies at `route`, would be saved as an override, or holds one.
    pub fn is_overridden(&self, piece: &dyn Reflect, route: &[usize]) -> bool {
        let differs = |own| walk::first_difference(own, piece, &|a, b| a == b).is_some();
        self.at(route).is_some_and(differs) || self.is_written(route)
    }

    /// Notes what a row overrides of it.
    fn learn(&mut self, row: &WrittenEntity<'_>) {
        if row.entries().any(|(key, _)| Name::written(key) == self.name.whole()) {
            self.written.push(Vec::new());
        }
        let own = |name: &Name| self.value.get(0).reflect().filter(|_| *name == self.name);
        let routes = row.sets().filter_map(|(key, _)| set_route(key, own));
        self.written.extend(routes.map(|(_, route)| route));
    }
}

impl SceneFile {
    fn row_with(&self, address: Address) -> Option<usize> {
        (0..self.rows().ok()?.heads.len()).find(|&row| self.row_ids.get(row) == address.row)
    }
}

impl OpenLevel {
    /// What the prefab gives an instance or a part.
    pub fn inherited(&self, world: &World, entity: Entity) -> Option<Vec<Inherited>> {
        self.inherited_in(&self.document, world, entity)
    }

    fn inherited_in(
        &self,
        file: &SceneFile,
        world: &World,
        entity: Entity,
    ) -> Option<Vec<Inherited>> {
        let (prefab, top) = self.instance_of(world, entity)?;
        let address = Origin::of(world, entity).address?;
        let mut handles = HashMap::new();
        for member in [top].into_iter().chain(world.descendants(top)) {
            if let Some(own) =
                Origin::of(world, member).address.filter(|own| own.row == address.row)
            {
                handles.insert(prefab.resolved.position_of(own.part)?, member);
            }
        }
        let rows = file.rows().ok()?;
        let instance = file.row_with(address)?;
        let id_of = |part| prefab.id_of(part, rows.heads[instance].id.as_ref());
        let position = prefab.resolved.position_of(address.part)?;

        let mut all = Vec::new();
        let columns = &prefab.resolved.contents.batch.columns;
        for column in columns.iter().filter(|column| column.ty().kind().is_none()) {
            let ty = column.ty();
            for row in rows_of(&column.owners, position as u32) {
                let in_prefab = Attachment { ty, key: column.owners[row].key };
                let id =
                    in_prefab.target().and_then(|end| id_of(prefab.resolved.part_at(target(end))));
                let name =
                    id.map_or_else(|| Name::of_value(in_prefab, &[]), |id| Name::Edge(ty, id));
                let mut own = column.select([row]);
                own.remap(|reference| handles.get(&target(reference)).copied().unwrap_or_default());
                let Some(owner) = own.owners.first() else { continue };
                let attachment = Attachment { ty, key: owner.key };
                all.push(Inherited { attachment, value: own.values, name, written: Vec::new() });
            }
        }
        all.sort_by_key(|inherited| file_name(inherited.attachment.ty));

        let row = match address.part {
            Some(_) => id_of(address.part).and_then(|id| rows.of_part(&id)),
            None => Some(instance),
        };
        let (tree, _) = syntax::parse(
            row.map_or("()", |row| file.row_text(rows, row)),
            file.options.limits,
            None,
        );
        let written = WrittenEntity::new(tree.root()?);
        for inherited in &mut all {
            inherited.learn(&written);
        }
        Some(all)
    }

    fn given(&self, world: &World, entity: Entity, attachment: Attachment) -> Option<Inherited> {
        self.inherited(world, entity)?.into_iter().find(|given| given.attachment == attachment)
    }

    /// The document without the overrides that `reversions` concern. A `sync` writes again
    /// whatever else those held.
    pub(super) fn reverted(
        &self,
        world: &World,
        reversions: &[Reversion],
    ) -> Result<SceneFile, SceneError> {
        let file = &self.document;
        let address = |reversion: &Reversion| Origin::of(world, reversion.entity).address;
        let instances =
            reversions.iter().filter_map(|reversion| file.row_with(address(reversion)?));
        let wanted =
            Wanted { rows: file.rows()?.with_families(instances.collect()), ..Wanted::default() };
        let salvage =
            file.salvage_some(&wanted, Removals::Applied, &Root::prefabs(world, self.root()))?;
        let address_of = |entity| {
            let provenance = salvage.scene.provenance(entity);
            Address {
                row: file.row_ids.get(salvage.rows[provenance.item as usize]),
                part: provenance.part,
            }
        };
        let entities: HashMap<_, _> =
            (0..salvage.scene.contents.len()).map(|entity| (address_of(entity), entity)).collect();
        let mut edits = Vec::new();
        for reversion @ Reversion { entity, attachment, route } in reversions {
            if let Some(&subject) = address(reversion).and_then(|address| entities.get(&address))
                && let Some(Inherited { name, .. }) = self.given(world, *entity, *attachment)
            {
                edits.push(Edit::Row(Subject::Entity(subject), RowEdit::Revert { name, route }));
            }
        }
        Ok(salvage.apply(file, edits)?.file)
    }

    /// The overrides of the saved text that `current` no longer has.
    pub(super) fn unsaved_reversions(&self, world: &World, current: &Version) -> Vec<Reversion> {
        let saved = &self.saved.file;
        let (Ok(old), Ok(new)) = (saved.rows(), current.file.rows()) else { return Vec::new() };
        let kept: HashSet<_> =
            (0..new.heads.len()).map(|row| current.file.row_text(new, row)).collect();
        let is_edited = |&(row, _): &(usize, _)| {
            old.heads[row].kind != RowKind::Entity && !kept.contains(saved.row_text(old, row))
        };
        let subjects = self.saved.placed.scene.resolved().subjects().into_iter().enumerate();
        let mut reversions = Vec::new();
        for position in subjects.filter(is_edited).filter_map(|(_, subject)| subject) {
            let entity = self.saved.placed.entities[position];
            let [before, after] = [saved, &current.file]
                .map(|file| self.inherited_in(file, world, entity).unwrap_or_default());
            for (Inherited { attachment, written, .. }, now) in before.into_iter().zip(after) {
                let gone = written.into_iter().filter(|route| !now.written.contains(route));
                reversions.extend(gone.map(|route| Reversion { entity, attachment, route }));
            }
        }
        reversions
    }
}

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    /// Has what lies at `route` follow the prefab again, in each of `entities` that has one.
    pub fn revert(
        &mut self,
        world: &mut World,
        entities: &[Entity],
        attachment: Attachment,
        route: &[usize],
    ) -> Result<Made, SceneError> {
        let mut puts = Vec::new();
        let mut reversions = Vec::new();
        for &entity in entities {
            let Some(given) = self.level().given(world, entity, attachment) else { continue };
            puts.extend(match ecs::attachment(world, entity, attachment) {
                Some(_) => given.at(route).and_then(|piece| {
                    WorldEdit::overwrite(world, entity, attachment, route, piece)
                }),
                None => Some(WorldEdit::Put(entity, attachment, given.value)),
            });
            reversions.push(Reversion { entity, attachment, route: route.to_vec() });
        }
        let document = self.level().reverted(world, &reversions)?;
        let made = self.apply(world, WorldEdit::Several(puts), Step::New)?;
        self.edit_document(world, document, Step::Last);
        Ok(made)
    }
}
