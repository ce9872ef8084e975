//! Writing a binary scene.

use std::collections::BTreeMap;

use vixen_ecs::__dynamic::{BatchColumn, Opaque, Owner};
use vixen_ecs::Entity;
use zerocopy::{FromBytes, IntoBytes};

use super::container::{
    self, ColumnHeader, Content, EntityRecord, Header, MAGIC, OwnerRecord, VERSION, push_count,
    push_index, push_text,
};
use super::schema::{KeySchema, Schema};
use super::values::{Dialect, push_values};
use crate::contents::{Contents, Ids, Order, file_name, foreign_text, target, target_of};
use crate::migration::revision;

/// Writes a reference as a position, or inside a foreign value as one of these ids.
struct ByPosition<'a>(&'a Ids);

impl Dialect for ByPosition<'_> {
    const IS_EXACT: bool = false;
    // The scene is within its limits already.
    const DEEPEST: usize = usize::MAX;

    fn push_reference(&self, out: &mut Vec<u8>, entity: Entity) {
        push_index(out, if entity.is_none() { 0 } else { target(entity) + 1 });
    }

    fn foreign_text(&self, foreign: &dyn Opaque) -> Result<String, String> {
        Ok(foreign_text(foreign, self.0))
    }
}

pub(crate) fn write(contents: &Contents) -> Vec<u8> {
    let mut out = vec![0; size_of::<Header>()];
    out.extend(revision().to_le_bytes());
    for (entity, id) in contents.batch.entities.iter().zip(&contents.ids) {
        let record = EntityRecord {
            parent: entity.parent.map_or(0, |parent| parent + 1).into(),
            id_len: id.as_ref().map_or(0, |id| id.len() as u32 + 1).into(),
            is_disabled: entity.is_disabled.into(),
        };
        out.extend(record.as_bytes());
    }
    contents.ids.iter().flatten().for_each(|id| out.extend(id.as_bytes()));

    let dialect = ByPosition(&contents.ids);
    let of_entities = [Content::Component, Content::Unknown];
    let of_resources = [Content::Resource, Content::UnknownResource];
    let mut column_count = push_columns(&mut out, contents, of_entities, &dialect);
    column_count += push_columns(&mut out, contents.resources(), of_resources, &dialect);
    if let Some(Order { tables, sets }) = &contents.order {
        for (name, positions) in
            [("", tables)].into_iter().chain(sets.iter().map(|(name, order)| (&**name, order)))
        {
            let values: Vec<_> =
                positions.iter().flat_map(|position| position.to_le_bytes()).collect();
            push_column(&mut out, Content::Order, name, &[], &[], &values);
            column_count += 1;
        }
    }

    let length = (out.len() as u64).into();
    let entity_count = (contents.len() as u32).into();
    let header = Header {
        magic: MAGIC,
        version: VERSION.into(),
        checksum: 0.into(),
        length,
        entity_count,
        column_count: column_count.into(),
    };
    header.write_to_prefix(&mut out).expect("there is room for the header");
    let checksum = container::checksum(&out);
    Header::mut_from_prefix(&mut out).expect("it starts with the header").0.checksum =
        checksum.into();
    out
}

/// Returns how many that was.
fn push_columns(
    out: &mut Vec<u8>,
    contents: &Contents,
    [known, unknown]: [Content; 2],
    dialect: &ByPosition<'_>,
) -> u32 {
    let mut count = 0;
    for column in &contents.batch.columns {
        if let Some(name) = file_name(column.ty()) {
            push_known(out, known, name, column, dialect);
            count += 1;
        }
    }
    let mut unknowns = BTreeMap::<&str, (Vec<Owner>, Vec<u8>)>::new();
    for (entity, unknown) in contents.unknowns() {
        let (owners, texts) = unknowns.entry(&unknown.name).or_default();
        owners.push(Owner { entity, key: 0, is_disabled: unknown.is_disabled });
        push_text(texts, &unknown.text);
    }
    for (name, (owners, texts)) in unknowns {
        push_column(out, unknown, name, &[], &owners, &texts);
        count += 1;
    }
    count
}

fn push_known(
    out: &mut Vec<u8>,
    content: Content,
    name: &str,
    column: &BatchColumn,
    dialect: &ByPosition<'_>,
) {
    let Some(schema) = Schema::of(column.ty()) else {
        return push_column(out, Content::Kind, name, &[], &column.owners, &[]);
    };
    let mut described = Vec::new();
    schema.push(&mut described);
    let mut values = Vec::new();
    push_values(&mut values, &column.values, dialect).expect("this dialect refuses nothing");
    let content = match schema.keys {
        Some(KeySchema::Targets) => Content::Relation,
        Some(KeySchema::Integer(_) | KeySchema::Named(_)) => Content::Isotope,
        None => content,
    };
    push_column(out, content, name, &described, &column.owners, &values);
}

fn push_column(
    out: &mut Vec<u8>,
    content: Content,
    name: &str,
    schema: &[u8],
    owners: &[Owner],
    values: &[u8],
) {
    let [name_len, schema_len, row_count] =
        [name.len(), schema.len(), owners.len()].map(|len| (len as u32).into());
    let header = ColumnHeader {
        content: content as u8,
        name_len,
        schema_len,
        row_count,
        values_len: (values.len() as u64).into(),
    };
    out.extend([header.as_bytes(), name.as_bytes(), schema].concat());
    for owner in owners {
        out.extend(
            OwnerRecord { entity: owner.entity.into(), is_disabled: owner.is_disabled.into() }
                .as_bytes(),
        );
    }
    if content == Content::Isotope {
        out.extend(owners.iter().flat_map(|owner| owner.key.to_le_bytes()));
    } else if content == Content::Relation {
        owners.iter().for_each(|owner| push_count(out, target_of(owner.key)));
    }
    out.extend(values);
}
