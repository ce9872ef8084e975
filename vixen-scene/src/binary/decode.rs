//! Reading a binary scene that was written with this program's types.

use std::collections::HashSet;
use std::sync::Arc;

use vixen_ecs::__private::walk::{self, Group};
use vixen_ecs::__private::{
    BatchColumn, BatchEntity, ComponentType, LeafMut, Owner, RelationRules, Values,
};
use vixen_ecs::{Reflect, TypeInfo, registry};

use super::DEEPEST_RECURSION;
use super::container::{Column, Container, Content, Input};
use super::schema::{Numeral, Schema, has_native_numbers};
use crate::contents::{Contents, Measure, Name, bytes_for_each, is_of_kind, reference};
use crate::diagnostic::{Diagnostic, Limits};
use crate::resolve::revision;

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
    let mut decoder =
        Decoder { file, kinds: vec![None; file.entities.len()], budget: Some(limits.decoded_size) };
    for (column, ty) in columns().zip(&types) {
        decoder.spend(column.owners.len(), ty.size());
    }
    let contents = decoder.budget.and_then(|_| decoder.contents(&types));
    for (ty, _) in contents.iter().flat_map(Contents::missing_requirements) {
        decoder.spend(1, ty.size());
    }
    decoder.budget.ok_or_else(|| limits.too_large_decoded())?;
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

struct Decoder<'a> {
    file: &'a Container<'a>,
    kinds: Vec<Option<&'static ComponentType>>,
    /// How many more bytes may be allocated; `None` once there were too many.
    budget: Option<u64>,
}

impl Decoder<'_> {
    fn spend(&mut self, count: usize, size: usize) -> Option<u64> {
        self.budget = self
            .budget
            .and_then(|budget| budget.checked_sub((count as u64).checked_mul(size as u64)?));
        self.budget
    }

    fn contents(&mut self, types: &[&'static ComponentType]) -> Option<Contents> {
        let file = self.file;
        let tagged =
            file.columns.iter().zip(types).filter(|(column, _)| column.content == Content::Kind);
        let mut tags = tagged.flat_map(|(column, &tag)| {
            column.owners.iter().map(move |owner| (owner.entity.get() as usize, tag))
        });
        if !is_distinct(types)
            || !is_distinct(file.ids.iter().flatten())
            || tags.any(|(entity, tag)| self.kinds[entity].replace(tag).is_some())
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
        is_current.then(|| Contents { order: file.order.clone(), ..contents })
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
        if has_native_numbers(ty)
            && let Some(values) = Values::from_plain_bytes(ty, owners.len(), column.values.0)
        {
            return Some(BatchColumn { values, owners });
        }
        let (mut values, mut input) = (Values::new(ty), column.values);
        for _ in &owners {
            if let Some(value) = values.push_zeroed().reflect_mut() {
                self.value(value, &mut input, DEEPEST_RECURSION)?;
            }
        }
        input.0.is_empty().then_some(BatchColumn { values, owners })
    }

    /// Turns the keys from positions into references.
    fn find_targets(&self, owners: &mut [Owner], rules: RelationRules) -> Option<()> {
        for owner in &mut *owners {
            self.file.id(usize::try_from(owner.key).ok()?)?;
            owner.key = reference(owner.key as u32).to_bits();
        }
        let is_valid = |edges: &[Owner]| {
            edges.len() == 1 || !rules.is_exclusive && is_distinct(edges.iter().map(|it| it.key))
        };
        owners.chunk_by(|a, b| a.entity == b.entity).all(is_valid).then_some(())
    }

    fn value(
        &mut self,
        value: &mut dyn Reflect,
        input: &mut Input<'_>,
        levels: usize,
    ) -> Option<()> {
        let info = value.info();
        if let Some(place) = value.leaf_mut() {
            return self.leaf(place, info, input);
        }
        let form = match Group::of(value)? {
            Group::Variant(..) => input.index().filter(|&index| index < info.variants().len())?,
            Group::List(_) => {
                let len = input.count()?;
                self.spend(len, bytes_for_each(info)).map(|_| len)?
            }
            Group::Map(_) => return self.entries(value, input, levels.checked_sub(1)?),
            Group::Opt(_) => input.flag()?.into(),
            group @ (Group::Newtype | Group::Struct(_) | Group::Array(_)) => {
                input.bytes((group.count() == 0).into()).map(|_| 0)?
            }
        };
        value.set_form(form);
        (0..Group::of(value)?.count()).try_for_each(|index| {
            self.value(walk::child_mut(value, index), input, levels.checked_sub(1)?)
        })
    }

    fn entries(
        &mut self,
        value: &mut dyn Reflect,
        input: &mut Input<'_>,
        levels: usize,
    ) -> Option<()> {
        let len = input.count()?;
        self.spend(len, bytes_for_each(value.info()))?;
        let map = value.vixen_keyed_mut()?;
        (0..len).try_for_each(|_| {
            let mut key = None;
            let (_, place) = map.add(&mut |place| key = self.value(place, input, levels))?;
            key.and_then(|()| self.value(place, input, levels))
        })
    }

    fn leaf(&mut self, place: LeafMut<'_>, info: &TypeInfo, input: &mut Input<'_>) -> Option<()> {
        match place {
            LeafMut::Number(place) => {
                let number = Numeral::of(place.number_type()).read(input)?;
                place.set(number).then_some(())?;
            }
            LeafMut::Bool(place) => *place = input.flag()?,
            LeafMut::Char(place) => *place = input.character()?,
            LeafMut::Text(place) => {
                let text = input.text()?;
                self.spend(text.len(), 1)?;
                *place = text.into();
            }
            LeafMut::Foreign(place) => {
                let text = input.text()?;
                self.spend(text.len(), 1)?;
                place.read_ron(text).ok()?;
            }
            LeafMut::Entity(place) => {
                let Some(entity) = input.index()?.checked_sub(1) else { return Some(()) };
                self.file.id(entity)?;
                let fits =
                    info.handle_kind().is_none_or(|kind| is_of_kind(self.kinds[entity], kind));
                *place = fits.then(|| reference(entity as u32))?;
            }
        }
        Some(())
    }
}
