//! Which fields of an instance are overridden, and taking an override back.

use std::collections::HashMap;

use vixen_ecs::__dynamic::{self as ecs, Attachment, Values, path, walk};
use vixen_ecs::{Entity, Reflect, World};

use super::history::{Made, Step};
use super::level::OpenLevel;
use super::merge::overlap;
use super::session::Session;
use crate::contents::{Name, Printer, file_name, rows_of, target};
use crate::diagnostic::SceneError;
use crate::document::{Address, WrittenEntity};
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

/// What lies at `route` in one of an entity's values.
pub(super) struct Piece {
    pub(super) entity: Entity,
    pub(super) attachment: Attachment,
    pub(super) route: Vec<usize>,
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

impl OpenLevel {
    /// What the prefab gives an instance or a part.
    pub fn inherited(&self, world: &World, entity: Entity) -> Option<Vec<Inherited>> {
        let file = &self.document;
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
        let instance = self.instances.get(&address.row)?.row;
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

    /// The document with one edit for each of some pieces.
    fn edited<'p, P>(
        &self,
        world: &World,
        pieces: &'p [(&Piece, P)],
        edit: impl Fn(&'p Piece, &'p P) -> RowEdit<'p>,
    ) -> Result<SceneFile, SceneError> {
        let file = &self.document;
        let address = |piece: &Piece| Origin::of(world, piece.entity).address;
        let row_of = |(piece, _): &(&Piece, P)| Some(self.instances.get(&address(piece)?.row)?.row);
        let rows = file.rows()?.with_families(pieces.iter().filter_map(row_of).collect());
        let wanted = Wanted { rows, ..Wanted::default() };
        let salvage =
            file.salvage_some(&wanted, Removals::Applied, &Root::prefabs(world, self.root))?;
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
        for (piece, details) in pieces {
            if let Some(&subject) = address(piece).and_then(|address| entities.get(&address)) {
                edits.push(Edit::Row(Subject::Entity(subject), edit(piece, details)));
            }
        }
        Ok(salvage.apply(file, edits)?.file)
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
        let mut pieces = Vec::new();
        let mut names = Vec::new();
        for &entity in entities {
            let Some(given) = self.level().given(world, entity, attachment) else { continue };
            pieces.push(Piece { entity, attachment, route: route.to_vec() });
            names.push(given.name.clone());
            puts.extend(match ecs::attachment(world, entity, attachment) {
                Some(_) => given.at(route).and_then(|piece| {
                    WorldEdit::overwrite(world, entity, attachment, route, piece)
                }),
                None => Some(WorldEdit::Put(entity, attachment, given.value)),
            });
        }
        // A `sync` writes again whatever else those overrides held.
        let reversions = Vec::from_iter(pieces.iter().zip(names));
        let document = self.level().edited(world, &reversions, |Piece { route, .. }, name| {
            RowEdit::Revert { name: name.clone(), route }
        })?;
        let made = self.apply(world, WorldEdit::Several(puts), Step::New)?;
        self.edit_document(world, document, Step::Last);
        Ok(made)
    }

    /// Makes these overrides, also where they equal the prefab's, as a part of the last step.
    pub(super) fn pin(&mut self, world: &World, pieces: &[Piece]) {
        let Some(level) = &self.level else { return };
        let setting = |piece: &Piece| {
            let given = level.given(world, piece.entity, piece.attachment)?;
            let value = given.at(&piece.route).filter(|_| !given.is_written(&piece.route))?;
            let path = path::spell(given.value.get(0).reflect()?, &piece.route);
            Some((format!("{}{path}", given.name), Printer::PLAIN.spell(value)))
        };
        let pins = Vec::from_iter(pieces.iter().filter_map(|piece| Some((piece, setting(piece)?))));
        // It fails if the document removes the component, and a `sync` then writes what differs.
        if !pins.is_empty()
            && let Ok(document) =
                level.edited(world, &pins, |_, (path, value)| RowEdit::Set { path, value })
        {
            self.edit_document(world, document, Step::Last);
        }
    }
}
