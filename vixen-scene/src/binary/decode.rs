//! Reading a binary scene that was written with this program's types.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use vixen_ecs::__dynamic::{BatchColumn, BatchEntity, ComponentType, Opaque, Owner, RelationRules};
use vixen_ecs::{Entity, TypeInfo, registry};

use super::container::{Column, Container, Content, Input};
use super::schema::Schema;
use super::values::{Targets, ValueDecoder};
use crate::contents::{Budget, Contents, Measure, Name, is_of_kind, reference};
use crate::diagnostic::{Diagnostic, Limits};
use crate::migration::revision;

/// `None` if the types differ or anything is amiss. Reading it as text then says what.
pub(super) fn directly(
    file: &Container<'_>,
    limits: Limits,
) -> Result<Option<Contents>, Diagnostic> {
    let columns = || file.columns.iter().chain(&file.resources);
    let types = columns().map(current_type).collect::<Option<Vec<_>>>();
    let Some(types) = types.filter(|_| file.revision == revision()) else {
        return Ok(None);
    };
    let kinds = vec![None; file.entities.len()];
    let targets = Entities { file, kinds, positions: OnceCell::new() };
    let mut decoder = ValueDecoder { targets, budget: Budget::of(limits.decoded_size) };
    for (column, ty) in columns().zip(&types) {
        decoder.budget.spend_on_each(column.owners.len(), ty.size());
    }
    let contents = if decoder.budget.is_exceeded() { None } else { decoder.contents(&types) };
    for (ty, _) in contents.iter().flat_map(Contents::missing_requirements) {
        decoder.budget.spend_on_each(1, ty.size());
    }
    if decoder.budget.is_exceeded() {
        return Err(limits.too_large_decoded());
    }
    let is_shallow = |column: &BatchColumn| Measure::of_column(column).depth <= limits.depth;
    Ok(contents
        .filter(|contents| contents.all_columns().all(is_shallow) && contents.cycles().is_empty()))
}

/// The type that the column was written from, if it is unchanged.
fn current_type(column: &Column<'_>) -> Option<&'static ComponentType> {
    let found = match column.content {
        Content::Kind => registry().find_kind(column.name),
        Content::Component | Content::Isotope | Content::Relation => registry().find(column.name),
        Content::Resource => registry().find_resource(column.name),
        Content::Unknown | Content::UnknownResource | Content::Order => None,
    };
    Some(found?.ok()?.component_type()).filter(|ty| Schema::of(ty) == column.schema)
}

fn is_distinct<T: std::hash::Hash + Eq>(items: impl IntoIterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    items.into_iter().all(|item| seen.insert(item))
}

/// What the references in a file can lead to.
struct Entities<'a> {
    file: &'a Container<'a>,
    kinds: Vec<Option<&'static ComponentType>>,
    /// By id, for foreign values.
    positions: OnceCell<HashMap<&'a str, u32>>,
}

impl Targets for Entities<'_> {
    fn read_reference(&self, input: &mut Input<'_>, info: &TypeInfo) -> Option<Entity> {
        let Some(entity) = input.index()?.checked_sub(1) else { return Some(Entity::NONE) };
        self.file.id(entity)?;
        let fits = info.handle_kind().is_none_or(|kind| is_of_kind(self.kinds[entity], kind));
        if fits { Some(reference(entity as u32)) } else { None }
    }

    fn read_foreign(&self, place: &mut dyn Opaque, text: &str, room: u64) -> Option<u64> {
        let mut find = |id: &str, _| {
            let named = self.file.ids.iter().zip(0..).filter_map(|(&id, at)| Some((id?, at)));
            let position = self.positions.get_or_init(|| named.collect()).get(id);
            position.copied().map(reference).ok_or_else(String::new)
        };
        place.read_written(text, room, &mut find).ok()
    }
}

impl ValueDecoder<Entities<'_>> {
    fn contents(&mut self, types: &[&'static ComponentType]) -> Option<Contents> {
        let file = self.targets.file;
        let tagged =
            file.columns.iter().zip(types).filter(|(column, _)| column.content == Content::Kind);
        let mut tags = tagged.flat_map(|(column, &tag)| {
            column.owners.iter().map(move |owner| (owner.entity.get() as usize, tag))
        });
        if !is_distinct(types)
            || !is_distinct(file.ids.iter().flatten())
            || tags.any(|(entity, tag)| self.targets.kinds[entity].replace(tag).is_some())
        {
            return None;
        }
        let mut contents = Contents {
            ids: file.ids.iter().map(|id| id.map(Arc::from)).collect(),
            ..Contents::default()
        };
        let entities = file.entities.iter().map(|entity| BatchEntity {
            parent: entity.parent(),
            is_disabled: entity.is_disabled == 1,
        });
        contents.batch.entities = entities.collect();
        contents.batch.columns = file
            .columns
            .iter()
            .zip(types)
            .map(|(column, ty)| self.column(column, ty))
            .collect::<Option<_>>()?;
        let mut resources = Contents::no_resources().clone();
        for (column, ty) in file.resources.iter().zip(&types[file.columns.len()..]) {
            resources.batch.columns.push(self.column(column, ty)?);
        }
        contents.set_resources(resources);
        // A set may go by an old name, which the text's reader brings up to date.
        let mut sets = file.order.iter().flat_map(|order| &order.sets);
        let is_current = sets.all(|(name, _)| Name::of(name).to_string() == *name);
        if is_current { Some(Contents { order: file.order.clone(), ..contents }) } else { None }
    }

    fn column(&mut self, column: &Column<'_>, ty: &'static ComponentType) -> Option<BatchColumn> {
        let owners = column.owners.iter().enumerate();
        let mut owners: Vec<_> = owners
            .map(|(row, owner)| Owner {
                entity: owner.entity.get(),
                key: column.key(row),
                is_disabled: owner.is_disabled == 1,
            })
            .collect();
        if ty.key_shape().is_some_and(|shape| !owners.iter().all(|owner| shape.contains(owner.key)))
        {
            return None;
        }
        if let Some(rules) = ty.relation() {
            self.find_targets(&mut owners, rules)?;
        }
        let values = self.values(ty, owners.len(), column.values)?;
        Some(BatchColumn { values, owners })
    }

    /// Turns the keys from positions into references.
    fn find_targets(&self, owners: &mut [Owner], rules: RelationRules) -> Option<()> {
        for owner in &mut *owners {
            self.targets.file.id(usize::try_from(owner.key).ok()?)?;
            owner.key = reference(owner.key as u32).to_bits();
        }
        let is_valid = |edges: &[Owner]| {
            edges.len() == 1
                || !rules.is_exclusive && is_distinct(edges.iter().map(|edge| edge.key))
        };
        if owners.chunk_by(|a, b| a.entity == b.entity).all(is_valid) { Some(()) } else { None }
    }
}
