//! Reading snapshot bytes. This checks their form, and vixen-ecs checks that they make a world.

use std::collections::HashSet;

use bytemuck::Zeroable;
use vixen_ecs::__dynamic::{
    Carried, ComponentType, Group, GroupColumn, NamedMark, Opaque, PortableLog, SnapshotParts,
    State, StorageParts, Store, TableKey, Values, derived_events,
};
use vixen_ecs::{Entity, List, Reflect, Snapshot, TypeInfo, registry};
use zerocopy::little_endian::{U32, U64};

use super::catalogue::{CATALOGUE, transients_named};
use super::{HiddenType, SNAPSHOT, tag};
use crate::binary::DEEPEST_RECURSION;
use crate::binary::container::Input;
use crate::binary::values::{Targets, ValueDecoder};
use crate::contents::Budget;
use crate::diagnostic::{Diagnostic, Limits, shortened};

/// What storage keeps for each slot: once, and again for each type that is not in the tables.
const BYTES_FOR_A_SLOT: usize = 48;
/// What it keeps for a column, beside its values.
const BYTES_FOR_A_COLUMN: usize = 512;
/// A column has room for so many rows at least.
const FEWEST_ROWS: usize = 4;

/// It also gives the value of the type `annex` that travels beside the snapshot.
pub(crate) fn read(
    bytes: &[u8],
    annex: &'static ComponentType,
    hidden: &[HiddenType],
    limits: Limits,
) -> Result<(Snapshot, Values), Diagnostic> {
    limits.check_file_size(bytes.len() as u64)?;
    let input = SNAPSHOT.open(bytes)?;
    let damaged = |cause: &str| SNAPSHOT.damaged(cause);
    let mut reader = SnapshotReader::new(input, hidden, limits);
    match reader.parts().and_then(|parts| Some((parts, reader.values(annex, 1)?))) {
        Some(_) if !reader.input.0.is_empty() => Err(damaged("they go on after their end")),
        Some((parts, annex)) => Ok((parts.assemble().map_err(damaged)?, annex)),
        None if reader.decoder.budget.is_exceeded() => Err(limits.too_large_decoded()),
        None => Err(match reader.unknown_type {
            Some(name) => {
                let name = shortened(name).escape_debug().to_string();
                SNAPSHOT.of_another_build(format_args!(
                    "they have the type `{name}`, and this program has not"
                ))
            }
            None => damaged(&format!("{} are not valid", reader.section)),
        }),
    }
}

struct AsHandles;

impl Targets for AsHandles {
    fn read_reference(&self, input: &mut Input<'_>, _: &TypeInfo) -> Option<Entity> {
        input.number().map(Entity::from_bits)
    }

    fn read_foreign(&self, place: &mut dyn Opaque, text: &str, room: u64) -> Option<u64> {
        place.read_ron(text, room).ok()
    }
}

pub(super) struct SnapshotReader<'a> {
    input: Input<'a>,
    decoder: ValueDecoder<AsHandles>,
    hidden: &'a [HiddenType],
    limits: Limits,
    slot_count: usize,
    /// The ids of those whose index by slot has been paid for.
    loose_types: HashSet<usize>,
    /// What is being read, for the error.
    section: &'static str,
    unknown_type: Option<&'a str>,
}

impl<'a> SnapshotReader<'a> {
    pub(super) fn new(input: Input<'a>, hidden: &'a [HiddenType], limits: Limits) -> Self {
        Self {
            input,
            decoder: ValueDecoder { targets: AsHandles, budget: Budget::of(limits.decoded_size) },
            hidden,
            limits,
            slot_count: 0,
            loose_types: HashSet::new(),
            section: "their entities",
            unknown_type: None,
        }
    }

    fn parts(&mut self) -> Option<SnapshotParts> {
        let tick = self.input.number()?;
        let loads = self.input.number()?;
        let generations = self.indices()?;
        self.slot_count = generations.len();
        self.decoder.budget.spend_on_each(self.slot_count, BYTES_FOR_A_SLOT)?;
        let free = self.indices()?;
        let children = self.indices()?;
        let parents = self.indices().filter(|parents| parents.len() == children.len())?;
        self.section = "their components";
        let groups = self.list(Self::group)?;
        let looks = self.list(|reader| Some((reader.ty()?, reader.input.number()?)))?;
        self.section = "their resources";
        let resources = self.list(Self::resource)?;
        self.section = "their systems and events";
        let last_runs = self.record::<List<NamedMark>>()?.into();
        let logs = self.list(Self::log)?;
        let storage = StorageParts { generations, free, tick, looks, groups };
        Some(SnapshotParts { storage, children, parents, resources, last_runs, logs, loads })
    }

    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut list = Vec::new();
        for _ in 0..self.input.count()? {
            self.decoder.budget.spend_on_each(1, BYTES_FOR_A_COLUMN)?;
            list.push(read(self)?);
        }
        Some(list)
    }

    fn indices(&mut self) -> Option<Vec<u32>> {
        let count = self.input.count()?.try_into().ok()?;
        Some(self.input.table::<U32>(count)?.iter().map(|index| index.get()).collect())
    }

    /// One of Vixen's own values.
    fn record<T: Reflect + Zeroable>(&mut self) -> Option<T> {
        let mut record = T::zeroed();
        self.decoder.value(&mut record, &mut self.input, DEEPEST_RECURSION)?;
        Some(record)
    }

    fn ty(&mut self) -> Option<&'static ComponentType> {
        let tag = self.input.read::<u8>()?;
        let index = self.input.index()?;
        match tag {
            tag::LISTED => CATALOGUE.stored.get(index).copied(),
            tag::HIDDEN => Some((self.hidden.get(index)?.ty)()),
            tag::TRANSIENT => {
                let name = self.input.text()?;
                let found = transients_named(name).nth(index);
                self.unknown_type = Some(name).filter(|_| found.is_none());
                found
            }
            _ => None,
        }
    }

    fn values(&mut self, ty: &'static ComponentType, count: usize) -> Option<Values> {
        let mut input = self.input.blob()?;
        self.decoder.budget.spend_on_each(count.max(FEWEST_ROWS), ty.size())?;
        if let Some(hidden) = self.hidden.iter().find(|hidden| (hidden.ty)() == ty) {
            self.decoder.budget.spend_on_each(count, hidden.footprint)?;
            return (hidden.read)(&mut input, count, self.limits).filter(|_| input.0.is_empty());
        }
        // Every reflected value takes a byte.
        if ty.info.is_some() && input.0.len() < count {
            return None;
        }
        self.decoder.values(ty, count, input)
    }

    fn column(&mut self, rows: usize) -> Option<GroupColumn> {
        let ty = self.ty()?;
        if !ty.is_in_tables() && self.loose_types.insert(ty.id) {
            self.decoder.budget.spend_on_each(self.slot_count, BYTES_FOR_A_SLOT)?;
        }
        if ty.is_keyed() {
            self.decoder.budget.spend_on_each(rows, BYTES_FOR_A_SLOT)?;
        }
        let values = self.values(ty, rows)?;
        let tick_count = if ty.tracked { 2 * rows } else { 0 };
        let ticks = self.input.table::<U64>(tick_count.try_into().ok()?)?;
        Some(GroupColumn { values, ticks: ticks.iter().map(|tick| tick.get()).collect() })
    }

    pub(super) fn group(&mut self) -> Option<Group> {
        let holders = self.indices()?;
        let column_count = Input(self.input.0).count()?;
        // A tag takes no bytes for each row, so nothing else bounds the work.
        if holders.is_empty()
            || column_count > CATALOGUE.stored.len() + registry().transients().count()
        {
            return None;
        }
        let columns = self.list(|reader| reader.column(holders.len()))?;
        let store = match self.input.read::<u8>()? {
            tag::TABLE => Store::Table(self.table_key(&columns)?),
            tag::SPARSE => Store::Sparse { off: self.indices()? },
            tag::ISOTOPE => Store::Isotope(self.input.number()?),
            tag::EDGES => Store::Edges { targets: self.indices()?, by_target: self.indices()? },
            _ => return None,
        };
        Some(Group { store, holders, columns })
    }

    fn table_key(&mut self, columns: &[GroupColumn]) -> Option<TableKey> {
        // The directory has a place for each type in each table.
        self.decoder.budget.spend_on_each(CATALOGUE.stored.len(), size_of::<usize>())?;
        let states = [State::Active, State::Inherited, State::Off];
        let state = *states.get(usize::from(self.input.read::<u8>()?))?;
        let mut key = TableKey { state, ..TableKey::default() };
        for column in columns {
            key.types.push(column.values.component_type());
            if self.input.flag()? {
                key.off.push(column.values.component_type());
            }
        }
        Some(key)
    }

    pub(super) fn resource(&mut self) -> Option<(Values, u64)> {
        let info = registry().resources().nth(self.input.index()?)?;
        Some((self.values(info.component_type(), 1)?, self.input.number()?))
    }

    fn log(&mut self) -> Option<PortableLog> {
        let events = match self.input.read::<u8>()? {
            tag::DERIVED => {
                let event = derived_events().get(self.input.index()?)?;
                Carried::Derived(event, self.values((event.list_type)(), 1)?)
            }
            tag::REMOVALS => Carried::Removals(self.ty()?, self.record::<List<Entity>>()?.into()),
            tag::NOTHING => Carried::Nothing(self.decoder.text(&mut self.input)?.to_owned()),
            _ => return None,
        };
        Some(PortableLog { events, places: self.record()? })
    }
}
