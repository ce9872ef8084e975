//! Saving and loading in hecs, through serde code written for just the components of a row.

use hecs::serialize::{column, row};
use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, EntityBuilder, EntityRef, World};
use serde::de::{MapAccess, SeqAccess};
use serde::ser::{SerializeMap, SerializeTuple};
use serde::{Deserialize, Serialize};

use super::{checksum_of_rows, row_batch_type, with_rows};
use crate::components::*;
use crate::sample::{Sample, time};

pub fn load_ron(size: usize) -> Sample {
    let text = to_ron(&with_rows(size).0);
    time(|| from_ron(&text)).checked_by(|mut world| checksum_of_rows(&mut world))
}

pub fn save_ron(size: usize) -> Sample {
    let (world, _) = with_rows(size);
    time(|| to_ron(&world)).checked_by(|text| checksum_of_rows(&mut from_ron(&text)))
}

pub fn load_binary(size: usize) -> Sample {
    // Integers of fixed width are bincode's faster form.
    let options = bincode::Options::with_fixint_encoding(bincode::options());
    let mut bytes = Vec::new();
    let mut serializer = bincode::Serializer::new(&mut bytes, options);
    column::serialize(&with_rows(size).0, &mut Rows, &mut serializer).unwrap();
    time(|| column::deserialize(&mut Rows, &mut bincode::Deserializer::from_slice(&bytes, options)))
        .checked_by(|world| checksum_of_rows(&mut world.unwrap()))
}

/// Without white space, which is the faster form to write and to read.
fn to_ron(world: &World) -> String {
    let mut text = String::new();
    row::serialize(world, &mut Rows, &mut ron::Serializer::new(&mut text, None).unwrap()).unwrap();
    text
}

fn from_ron(text: &str) -> World {
    row::deserialize(&mut Rows, &mut ron::Deserializer::from_str(text).unwrap()).unwrap()
}

/// The context of all four directions.
struct Rows;

#[derive(Serialize, Deserialize)]
enum Name {
    Transform,
    Position,
    Rotation,
    Velocity,
}

impl row::SerializeContext for Rows {
    fn serialize_entity<S: SerializeMap>(
        &mut self,
        entity: EntityRef<'_>,
        mut map: S,
    ) -> Result<S::Ok, S::Error> {
        row::try_serialize::<Transform, _, _>(&entity, &Name::Transform, &mut map)?;
        row::try_serialize::<Position, _, _>(&entity, &Name::Position, &mut map)?;
        row::try_serialize::<Rotation, _, _>(&entity, &Name::Rotation, &mut map)?;
        row::try_serialize::<Velocity, _, _>(&entity, &Name::Velocity, &mut map)?;
        map.end()
    }
}

impl row::DeserializeContext for Rows {
    fn deserialize_entity<'de, M: MapAccess<'de>>(
        &mut self,
        mut map: M,
        entity: &mut EntityBuilder,
    ) -> Result<(), M::Error> {
        while let Some(name) = map.next_key()? {
            match name {
                Name::Transform => entity.add::<Transform>(map.next_value()?),
                Name::Position => entity.add::<Position>(map.next_value()?),
                Name::Rotation => entity.add::<Rotation>(map.next_value()?),
                Name::Velocity => entity.add::<Velocity>(map.next_value()?),
            };
        }
        Ok(())
    }
}

// Every table holds rows, so the binary form names no component.
impl column::SerializeContext for Rows {
    fn component_count(&self, table: &Archetype) -> usize {
        table.component_types().len()
    }

    fn serialize_component_ids<S: SerializeTuple>(
        &mut self,
        _: &Archetype,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        out.end()
    }

    fn serialize_components<S: SerializeTuple>(
        &mut self,
        table: &Archetype,
        mut out: S,
    ) -> Result<S::Ok, S::Error> {
        column::try_serialize::<Transform, _>(table, &mut out)?;
        column::try_serialize::<Position, _>(table, &mut out)?;
        column::try_serialize::<Rotation, _>(table, &mut out)?;
        column::try_serialize::<Velocity, _>(table, &mut out)?;
        out.end()
    }
}

impl column::DeserializeContext for Rows {
    fn deserialize_component_ids<'de, A: SeqAccess<'de>>(
        &mut self,
        _: A,
    ) -> Result<ColumnBatchType, A::Error> {
        Ok(row_batch_type())
    }

    fn deserialize_components<'de, A: SeqAccess<'de>>(
        &mut self,
        count: u32,
        mut columns: A,
        batch: &mut ColumnBatchBuilder,
    ) -> Result<(), A::Error> {
        column::deserialize_column::<Transform, _>(count, &mut columns, batch)?;
        column::deserialize_column::<Position, _>(count, &mut columns, batch)?;
        column::deserialize_column::<Rotation, _>(count, &mut columns, batch)?;
        column::deserialize_column::<Velocity, _>(count, &mut columns, batch)
    }
}
