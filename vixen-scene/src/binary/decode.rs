//! Reading a binary scene that was written with this program's types.

use std::collections::HashSet;
use std::sync::Arc;

use vixen_ecs::__private::{
    BatchColumn, BatchEntity, ComponentType, LeafMut, Owner, Shape, Values,
};
use vixen_ecs::{Reflect, registry};

use super::DEEPEST_RECURSION;
use super::container::{Column, Container, Input, Role};
use super::schema::{Numeral, Schema};
use crate::contents::{Contents, is_of_kind, reference};
use crate::weight::Weight;
use crate::{Diagnostic, ReadOptions};

/// `None` if the types differ or anything is amiss. Reading it as text then says what.
pub(super) fn directly(
    file: &Container<'_>,
    options: &ReadOptions,
) -> Result<Option<Contents>, Diagnostic> {
    let Some(types) = file.columns.iter().map(current_type).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    let mut decoder = Decoder {
        file,
        kinds: vec![None; file.entities.len()],
        budget: Some(options.max_decoded_size),
    };
    for (column, ty) in file.columns.iter().zip(&types) {
        decoder.spend(column.owners.len(), ty.size());
    }
    let contents = decoder.budget.and_then(|_| decoder.contents(&types));
    for (ty, _) in contents.iter().flat_map(Contents::missing_requirements) {
        decoder.spend(1, ty.size());
    }
    decoder.budget.ok_or_else(|| options.too_large_decoded())?;
    let is_shallow = |column: &BatchColumn| Weight::of_column(column).depth <= options.max_depth;
    Ok(contents.filter(|contents| {
        contents.batch.columns.iter().all(is_shallow) && contents.cycles().is_empty()
    }))
}

/// The type that the column was written from, if it is unchanged.
fn current_type(column: &Column<'_>) -> Option<&'static ComponentType> {
    let found = match column.role {
        Role::Kind => registry().find_kind(column.name),
        Role::Component | Role::Isotope => registry().find(column.name),
        Role::Unknown => None,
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
        let tagged = file.columns.iter().zip(types).filter(|(column, _)| column.role == Role::Kind);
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
        Some(contents)
    }

    fn column(&mut self, column: &Column<'_>, ty: &'static ComponentType) -> Option<BatchColumn> {
        let owners = column.owners.iter().enumerate();
        let owners: Vec<_> = owners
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
        if let Some(values) = Values::from_plain_bytes(ty, owners.len(), column.values.0) {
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

    fn value(
        &mut self,
        value: &mut dyn Reflect,
        input: &mut Input<'_>,
        levels: usize,
    ) -> Option<()> {
        let shape = value.info().shape;
        let is_empty = value.child(0).is_none();
        match (value.leaf_mut(), shape) {
            (Some(LeafMut::Number(place)), Shape::Number(ty)) => {
                place.set(Numeral::of(ty).read(input)?).then_some(())?
            }
            (Some(LeafMut::Bool(place)), _) => *place = input.flag()?,
            (Some(LeafMut::Char(place)), _) => *place = input.character()?,
            (Some(LeafMut::Text(place)), _) => {
                *place = input.text().filter(|text| self.spend(text.len(), 1).is_some())?.into()
            }
            (Some(LeafMut::Entity(place)), Shape::Entity(kind)) => {
                if let Some(entity) = input.index()?.checked_sub(1) {
                    self.file
                        .id(entity)
                        .filter(|_| kind.is_none_or(|kind| is_of_kind(self.kinds[entity], kind)))?;
                    *place = reference(entity as u32);
                }
            }
            (_, Shape::Enum(variants)) => {
                value.set_form(input.index().filter(|&index| index < variants.len())?)
            }
            (_, Shape::List(element)) => value
                .set_form(input.count().filter(|&len| self.spend(len, element().size).is_some())?),
            (_, Shape::Opt(_)) => value.set_form(input.flag()?.into()),
            _ if is_empty => _ = input.read::<u8>()?,
            _ => {}
        }
        for index in 0.. {
            let Some(child) = value.child_mut(index) else { break };
            self.value(child, input, levels.checked_sub(1)?)?;
        }
        Some(())
    }
}
