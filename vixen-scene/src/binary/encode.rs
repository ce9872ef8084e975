//! Writing a binary scene.

use std::collections::BTreeMap;

use vixen_ecs::__private::{BatchColumn, Leaf, Owner, Shape, walk};
use vixen_ecs::Reflect;
use zerocopy::{FromBytes, IntoBytes};

use super::container::{
    self, ColumnHeader, EntityRecord, Header, MAGIC, OwnerRecord, Role, VERSION, push_count,
    push_index, push_text,
};
use super::schema::{Numeral, Schema};
use crate::contents::{Contents, file_name, reflected, target};

pub(crate) fn write(contents: &Contents) -> Vec<u8> {
    let mut out = vec![0; size_of::<Header>()];
    for (entity, id) in contents.batch.entities.iter().zip(&contents.ids) {
        let record = EntityRecord {
            parent: entity.parent.map_or(0, |parent| parent + 1).into(),
            id_len: id.as_ref().map_or(0, |id| id.len() as u32 + 1).into(),
            is_disabled: entity.is_disabled.into(),
        };
        out.extend(record.as_bytes());
    }
    contents.ids.iter().flatten().for_each(|id| out.extend(id.as_bytes()));

    let mut column_count = 0_u32;
    for column in &contents.batch.columns {
        if let Some(name) = file_name(column.ty()) {
            push_known(&mut out, name, column);
            column_count += 1;
        }
    }
    let mut unknowns = BTreeMap::<&str, (Vec<Owner>, Vec<u8>)>::new();
    for (entity, unknown) in contents
        .unknowns
        .iter()
        .flat_map(|(entity, kept)| kept.iter().map(|unknown| (*entity, unknown)))
    {
        let (owners, texts) = unknowns.entry(&unknown.name).or_default();
        owners.push(Owner { entity, key: 0, is_disabled: unknown.is_disabled });
        push_text(texts, &unknown.text);
    }
    for (name, (owners, texts)) in unknowns {
        push_column(&mut out, Role::Unknown, name, &[], &owners, &texts);
        column_count += 1;
    }

    let (length, entity_count) = ((out.len() as u64).into(), (contents.len() as u32).into());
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

fn push_known(out: &mut Vec<u8>, name: &str, column: &BatchColumn) {
    let Some(schema) = Schema::of(column.ty()) else {
        return push_column(out, Role::Kind, name, &[], &column.owners, &[]);
    };
    let (mut described, mut encoded) = (Vec::new(), Vec::new());
    schema.push(&mut described);
    let values = column.values.as_plain_bytes().unwrap_or_else(|| {
        (0..column.owners.len()).for_each(|row| push_value(&mut encoded, reflected(column, row)));
        &encoded
    });
    let role = if schema.keys.is_some() { Role::Isotope } else { Role::Component };
    push_column(out, role, name, &described, &column.owners, values);
}

fn push_column(
    out: &mut Vec<u8>,
    role: Role,
    name: &str,
    schema: &[u8],
    owners: &[Owner],
    values: &[u8],
) {
    let [name_len, schema_len, row_count] =
        [name.len(), schema.len(), owners.len()].map(|len| (len as u32).into());
    let header = ColumnHeader {
        role: role as u8,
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
    if role == Role::Isotope {
        out.extend(owners.iter().flat_map(|owner| owner.key.to_le_bytes()));
    }
    out.extend(values);
}

fn push_value(out: &mut Vec<u8>, value: &dyn Reflect) {
    match (value.leaf(), value.info().shape) {
        (Some(Leaf::Number(number)), Shape::Number(ty)) => Numeral::of(ty).push(out, number),
        (Some(Leaf::Bool(flag)), _) => out.push(flag.into()),
        (Some(Leaf::Char(character)), _) => push_index(out, character as usize),
        (Some(Leaf::Text(text)), _) => push_text(out, text),
        (Some(Leaf::Entity(entity)), _) => {
            push_index(out, if entity.is_none() { 0 } else { target(entity) + 1 })
        }
        (_, Shape::Enum(_)) => push_index(out, value.form()),
        (_, Shape::List(_)) => push_count(out, value.form()),
        (_, Shape::Opt(_)) => out.push(value.form() as u8),
        // Every value takes a byte, so that a count can be checked against the bytes left.
        _ if value.child(0).is_none() => out.push(0),
        _ => {}
    }
    walk::children(value).for_each(|child| push_value(out, child));
}
