//! Saving and loading in hecs, through serde code written for just the components that are saved.

use hecs::serialize::{column, row};
use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, EntityBuilder, EntityRef, World};
use serde::de::{MapAccess, SeqAccess};
use serde::ser::{SerializeMap, SerializeTuple};
use serde::{Deserialize, Serialize};

use super::{checksum_of_rows, row_batch_type, with_rows};
use crate::checksum::Checksum;
use crate::components::*;
use crate::sample::{Sample, time};

pub fn load_ron(size: usize) -> Sample {
    let text = to_ron(&with_rows(size).0, Rows);
    time(|| from_ron(&text, Rows)).checked_by(|mut world| checksum_of_rows(&mut world))
}

pub fn load_named_ron(size: usize) -> Sample {
    let mut saved = World::new();
    saved.extend(poses(size));
    let text = to_ron(&saved, Poses);
    time(|| from_ron(&text, Poses)).checked_by(|mut it| Checksum::of(it.query_mut::<PoseRef>()))
}

pub fn save_ron(size: usize) -> Sample {
    let (world, _) = with_rows(size);
    time(|| to_ron(&world, Rows)).checked_by(|text| checksum_of_rows(&mut from_ron(&text, Rows)))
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
fn to_ron(world: &World, mut context: impl row::SerializeContext) -> String {
    let mut text = String::new();
    row::serialize(world, &mut context, &mut ron::Serializer::new(&mut text, None).unwrap())
        .unwrap();
    text
}

fn from_ron(text: &str, mut context: impl row::DeserializeContext) -> World {
    row::deserialize(&mut context, &mut ron::Deserializer::from_str(text).unwrap()).unwrap()
}

/// Declares the context that saves and loads these components, one entity at a time.
macro_rules! context {
    ($context:ident, $names:ident: $($component:ident)*) => {
        struct $context;

        #[derive(Serialize, Deserialize)]
        enum $names {
            $($component),*
        }

        impl row::SerializeContext for $context {
            fn serialize_entity<S: SerializeMap>(
                &mut self,
                entity: EntityRef<'_>,
                mut map: S,
            ) -> Result<S::Ok, S::Error> {
                $(row::try_serialize::<$component, _, _>(&entity, &$names::$component, &mut map)?;)*
                map.end()
            }
        }

        impl row::DeserializeContext for $context {
            fn deserialize_entity<'de, M: MapAccess<'de>>(
                &mut self,
                mut map: M,
                entity: &mut EntityBuilder,
            ) -> Result<(), M::Error> {
                while let Some(name) = map.next_key()? {
                    match name {
                        $($names::$component => entity.add::<$component>(map.next_value()?),)*
                    };
                }
                Ok(())
            }
        }
    };
}

context!(Rows, RowName: Transform Position Rotation Velocity);
context!(Poses, PoseName: Place Facing Drift Extent);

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
