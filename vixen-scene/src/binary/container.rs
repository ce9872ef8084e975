//! The header and the tables of a binary scene. Every number is little-endian.
//!
//! ```text
//! Header, and from version 2 on the revision
//! EntityRecord for each entity, then their ids
//! for each column: ColumnHeader, name, schema, OwnerRecord for each row,
//!                  a key for each row if it is an isotope or a relation, then the values
//! ```

use xxhash_rust::xxh3::xxh3_64;
use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::schema::Schema;
use crate::contents::Order;
use crate::diagnostic::Diagnostic;

/// No text starts so, and a transfer that changes line ends or drops the high bit damages it.
pub(super) const MAGIC: [u8; 8] = *b"\x89VXS\r\n\x1a\n";
const FIRST_VERSION: u32 = 1;
/// What is written has this version, and no later one is read.
pub(super) const VERSION: u32 = 3;

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(super) struct Header {
    pub(super) magic: [u8; 8],
    pub(super) version: U32,
    /// XXH3-64 of everything after this field.
    pub(super) checksum: U64,
    /// Of the whole file.
    pub(super) length: U64,
    pub(super) entity_count: U32,
    pub(super) column_count: U32,
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(super) struct EntityRecord {
    /// The parent's index plus one, or 0.
    pub(super) parent: U32,
    /// The id's length plus one, or 0.
    pub(super) id_len: U32,
    pub(super) is_disabled: u8,
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(super) struct ColumnHeader {
    pub(super) content: u8,
    pub(super) name_len: U32,
    pub(super) schema_len: U32,
    pub(super) row_count: U32,
    pub(super) values_len: U64,
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(super) struct OwnerRecord {
    pub(super) entity: U32,
    pub(super) is_disabled: u8,
}

/// What a column holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Component = 0,
    Isotope = 1,
    /// It has no schema and no values.
    Kind = 2,
    /// It has no schema, and each value is its RON as a text.
    Unknown = 3,
    /// These two have one row, whose entity is 0 and means nothing.
    Resource = 4,
    UnknownResource = 5,
    /// It has no schema and no rows. Its name is that of a set, or is empty for the tables, and its
    /// values are positions of entities.
    Order = 6,
    /// A key is the position of a target.
    Relation = 7,
}

pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC[..4]) || !bytes.is_empty() && MAGIC.starts_with(bytes)
}

pub(super) fn checksum(file: &[u8]) -> u64 {
    xxh3_64(&file[std::mem::offset_of!(Header, length)..])
}

pub(super) fn damaged(cause: &str) -> Diagnostic {
    Diagnostic::error(format_args!(
        "the binary scene is damaged: {cause}; cook it again from its text"
    ))
}

/// The bytes that are left. Every count is checked against them before it is used.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a>(pub(crate) &'a [u8]);

impl<'a> Input<'a> {
    #[inline]
    pub(crate) fn bytes(&mut self, len: u64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(len).ok()?)
    }

    #[inline]
    pub(crate) fn read<T: FromBytes>(&mut self) -> Option<T> {
        T::read_from_bytes(self.bytes(size_of::<T>() as u64)?).ok()
    }

    pub(super) fn table<T: FromBytes + Immutable + Unaligned>(
        &mut self,
        count: u32,
    ) -> Option<&'a [T]> {
        <[T]>::ref_from_bytes(self.bytes(u64::from(count) * size_of::<T>() as u64)?).ok()
    }

    #[inline]
    pub(crate) fn index(&mut self) -> Option<usize> {
        Some(self.read::<U32>()?.get() as usize)
    }

    #[inline]
    pub(crate) fn number(&mut self) -> Option<u64> {
        Some(self.read::<U64>()?.get())
    }

    /// Bytes that come after their count.
    pub(crate) fn blob(&mut self) -> Option<Self> {
        let len = self.number()?;
        self.bytes(len).map(Self)
    }

    /// The number of things that follow, each of which takes at least a byte.
    #[inline]
    pub(crate) fn count(&mut self) -> Option<usize> {
        usize::try_from(self.number()?).ok().filter(|&count| count <= self.0.len())
    }

    #[inline]
    pub(crate) fn flag(&mut self) -> Option<bool> {
        self.read::<u8>().filter(|&byte| byte <= 1).map(|byte| byte == 1)
    }

    pub(super) fn character(&mut self) -> Option<char> {
        char::from_u32(self.read::<U32>()?.get())
    }

    fn text_of(&mut self, len: u64) -> Option<&'a str> {
        str::from_utf8(self.bytes(len)?).ok()
    }

    pub(crate) fn text(&mut self) -> Option<&'a str> {
        let len = self.count()?;
        self.text_of(len as u64)
    }
}

pub(crate) fn push_index(out: &mut Vec<u8>, index: usize) {
    out.extend((index as u32).to_le_bytes());
}

pub(crate) fn push_count(out: &mut Vec<u8>, count: usize) {
    out.extend((count as u64).to_le_bytes());
}

pub(crate) fn push_text(out: &mut Vec<u8>, text: &str) {
    push_count(out, text.len());
    out.extend(text.as_bytes());
}

/// A file whose tables are in order. Its values have not been looked at.
pub(crate) struct Container<'a> {
    pub(super) entities: &'a [EntityRecord],
    pub(super) ids: Vec<Option<&'a str>>,
    pub(super) columns: Vec<Column<'a>>,
    pub(super) resources: Vec<Column<'a>>,
    pub(super) order: Option<Order>,
    pub(crate) revision: u32,
}

pub(super) struct Column<'a> {
    pub(super) content: Content,
    pub(super) name: &'a str,
    pub(super) schema: Option<Schema<'a>>,
    /// Strictly rising, by entity and then by key, except that an entity's edges are in any order.
    pub(super) owners: &'a [OwnerRecord],
    keys: &'a [U64],
    pub(super) values: Input<'a>,
}

impl EntityRecord {
    pub(super) fn parent(&self) -> Option<u32> {
        self.parent.get().checked_sub(1)
    }
}

impl<'a> Container<'a> {
    pub(crate) fn read(file: &'a [u8]) -> Result<Self, Diagnostic> {
        let cut = || {
            Diagnostic::error(format_args!(
                "the binary scene is cut short, after {} bytes; copy or cook it again",
                file.len()
            ))
        };
        let mut input = Input(file);
        let header: Header = input.read().ok_or_else(cut)?;
        if header.magic != MAGIC {
            return Err(damaged(
                "its first bytes were changed, as happens when it is copied as text",
            ));
        }
        if header.version > VERSION {
            let version = header.version;
            return Err(Diagnostic::error(format_args!(
                "the binary scene is of version {version}, which is newer than this program reads ({VERSION}); update the program"
            )));
        }
        if header.length > file.len() as u64 {
            return Err(cut());
        }
        if header.version < FIRST_VERSION
            || header.length != file.len() as u64
            || header.checksum != checksum(file)
        {
            return Err(damaged("its checksum does not match"));
        }
        let revision = if header.version == FIRST_VERSION {
            0
        } else {
            input.read::<U32>().ok_or_else(cut)?.get()
        };
        let mut container = Self::read_entities(&mut input, header.entity_count.get())
            .ok_or_else(|| damaged("its entities are not valid"))?;
        for _ in 0..header.column_count.get() {
            let column = Column::read(&mut input, container.entities.len());
            column
                .and_then(|column| container.add(column))
                .ok_or_else(|| damaged("a column is not valid"))?;
        }
        container.revision = revision;
        if input.0.is_empty() {
            Ok(container)
        } else {
            Err(damaged("it goes on after its last column"))
        }
    }

    fn add(&mut self, column: Column<'a>) -> Option<()> {
        match column.content {
            Content::Component
            | Content::Isotope
            | Content::Relation
            | Content::Kind
            | Content::Unknown => self.columns.push(column),
            Content::Resource | Content::UnknownResource => self.resources.push(column),
            Content::Order => {
                let positions = <[U32]>::ref_from_bytes(column.values.0)
                    .ok()?
                    .iter()
                    .map(|index| index.get())
                    .collect();
                match (&mut self.order, column.name) {
                    (None, "") => self.order = Some(Order { tables: positions, sets: Vec::new() }),
                    (Some(Order { sets, .. }), name)
                        if sets.last().is_none_or(|(last, _)| **last < *name) =>
                    {
                        sets.push((name.to_owned(), positions))
                    }
                    _ => return None,
                }
            }
        }
        Some(())
    }

    fn read_entities(input: &mut Input<'a>, count: u32) -> Option<Self> {
        let entities: &[EntityRecord] = input.table(count)?;
        let mut ids = Vec::with_capacity(entities.len());
        for entity in entities {
            ids.push(match entity.id_len.get().checked_sub(1) {
                Some(len) => Some(input.text_of(len.into())?),
                None => None,
            });
        }
        let container = Self {
            entities,
            ids,
            columns: Vec::new(),
            resources: Vec::new(),
            order: None,
            revision: 0,
        };
        let is_valid = |entity: &EntityRecord| {
            entity.is_disabled <= 1
                && entity.parent().is_none_or(|parent| container.id(parent as usize).is_some())
        };
        if entities.iter().all(is_valid) { Some(container) } else { None }
    }

    pub(super) fn id(&self, entity: usize) -> Option<&'a str> {
        *self.ids.get(entity)?
    }
}

impl<'a> Column<'a> {
    fn read(input: &mut Input<'a>, entity_count: usize) -> Option<Self> {
        let header: ColumnHeader = input.read()?;
        use Content::*;
        let content =
            *[Component, Isotope, Kind, Unknown, Resource, UnknownResource, Order, Relation]
                .get(usize::from(header.content))?;
        let name = input.text_of(header.name_len.get().into())?;
        let schema = Input(input.bytes(header.schema_len.get().into())?);
        let schema = match content {
            Component | Isotope | Relation | Resource => Some(Schema::read(schema, content)?),
            Kind | Unknown | UnknownResource | Order => None,
        };
        let owners = input.table(header.row_count.get())?;
        let keys = input.table(if matches!(content, Isotope | Relation) {
            header.row_count.get()
        } else {
            0
        })?;
        let column = Self {
            content,
            name,
            schema,
            owners,
            keys,
            values: Input(input.bytes(header.values_len.get())?),
        };

        let most_disabled = u8::from(matches!(content, Component | Unknown));
        let rank = |row| if content == Relation { row as u64 } else { column.key(row) };
        let places = (0..owners.len()).map(|row| (owners[row].entity.get(), rank(row)));
        let has_one_each = owners.is_sorted_by(|a, b| a.entity.get() < b.entity.get());
        let entity_count =
            if matches!(content, Resource | UnknownResource) { 1 } else { entity_count };
        let is_valid = (has_one_each || places.is_sorted_by(|a, b| a < b))
            && owners.last().is_some_and(|last| (last.entity.get() as usize) < entity_count)
            && owners.iter().all(|owner| owner.is_disabled <= most_disabled)
            && (content == Kind || owners.len() <= column.values.0.len());
        let fits = if content == Order { owners.is_empty() } else { is_valid };
        if fits { Some(column) } else { None }
    }

    #[inline]
    pub(super) fn key(&self, row: usize) -> u64 {
        self.keys.get(row).map_or(0, |key| key.get())
    }
}
