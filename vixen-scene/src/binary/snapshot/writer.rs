//! Writing snapshot bytes.

use vixen_ecs::__dynamic::{
    Carried, ComponentType, Group, NamedMark, Opaque, PortableLog, SnapshotParts, State, Store,
    Stranded, Values, derived_events,
};
use vixen_ecs::{Entity, List, Reflect, Snapshot, registry};
use zerocopy::{FromBytes, IntoBytes};

use super::catalogue::{CATALOGUE, transients_named};
use super::{HiddenType, MAGIC, SnapshotHeader, VERSION, VIXEN, tag};
use crate::binary::DEEPEST_RECURSION;
use crate::binary::container::{self, push_count, push_index, push_text};
use crate::binary::values::{Dialect, push_value, push_values};
use crate::diagnostic::Diagnostic;

struct Exact;

impl Dialect for Exact {
    const KEEPS_NANS: bool = true;
    const DEEPEST: usize = DEEPEST_RECURSION;

    fn push_reference(&self, out: &mut Vec<u8>, entity: Entity) {
        out.extend(entity.to_bits().to_le_bytes());
    }

    fn foreign_text(&self, foreign: &dyn Opaque) -> Result<String, String> {
        foreign.check()?;
        Ok(foreign.text())
    }
}

fn refusal(name: &str, why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format_args!("snapshot bytes cannot carry `{name}`: {why}"))
}

fn stranded(Stranded { name, count }: Stranded) -> Diagnostic {
    let fix = match name.strip_prefix("Removed<") {
        Some(_) => "give the component a name with `register_component!`",
        None => "derive `Event` for the type",
    };
    let why =
        format_args!("{count} of these are unread; {fix}, or take the snapshot once they are read");
    refusal(&name, why)
}

/// Refuses two systems that a file could not tell apart. `marks` are sorted by their owners.
pub(crate) fn expect_distinct(marks: &[NamedMark]) -> Result<(), Diagnostic> {
    let Some(twins) = marks.windows(2).find(|pair| pair[0].owner() == pair[1].owner()) else {
        return Ok(());
    };
    Err(Diagnostic::error(format_args!(
        "two schedules have systems of the same names, so a load could not tell which `{}` is which; give one another name with `named`",
        twins[0].system
    )))
}

/// `annex` is a value of a hidden type, which travels beside the snapshot.
pub(crate) fn write(
    snapshot: &Snapshot,
    annex: &Values,
    hidden: &[HiddenType],
) -> Result<Vec<u8>, Diagnostic> {
    let is_known = |ty: &ComponentType| SnapshotWriter { out: Vec::new(), hidden }.ty(ty).is_ok();
    let parts = SnapshotParts::of(snapshot, is_known).map_err(stranded)?;
    let mut writer = SnapshotWriter { out: Vec::with_capacity(likely_size(&parts)), hidden };
    writer.out.resize(size_of::<SnapshotHeader>(), 0);
    writer.parts(parts)?;
    writer.values(annex)?;

    let mut out = writer.out;
    let length = (out.len() as u64).into();
    let header =
        SnapshotHeader { magic: MAGIC, version: VERSION.into(), checksum: 0.into(), length };
    header.write_to_prefix(&mut out).expect("there is room for the header");
    let checksum = container::checksum(&out);
    let (header, _) = SnapshotHeader::mut_from_prefix(&mut out).expect("it starts with the header");
    header.checksum = checksum.into();
    Ok(out)
}

/// Enough for plain values, so that the bytes seldom have to move.
fn likely_size(parts: &SnapshotParts) -> usize {
    let storage = &parts.storage;
    let mut size = CATALOGUE.bytes.len() + 4 * storage.generations.len() + 8 * parts.children.len();
    for Group { holders, columns, .. } in &storage.groups {
        size += 4 * holders.len();
        for column in columns {
            let ty = column.values.component_type();
            size += 64 + 8 * column.ticks.len() + ty.info.map_or(0, |_| ty.size()) * holders.len();
        }
    }
    size + 4 * storage.free.len() + 1024
}

struct SnapshotWriter<'a> {
    out: Vec<u8>,
    hidden: &'a [HiddenType],
}

impl SnapshotWriter<'_> {
    fn parts(&mut self, parts: SnapshotParts) -> Result<(), Diagnostic> {
        let SnapshotParts { storage, children, parents, resources, last_runs, logs, loads } = parts;
        push_text(&mut self.out, VIXEN);
        push_count(&mut self.out, CATALOGUE.bytes.len());
        self.out.extend_from_slice(&CATALOGUE.bytes);
        self.number(storage.tick);
        self.number(loads);
        for list in [&storage.generations, &storage.free, &children, &parents] {
            self.indices(list);
        }
        push_count(&mut self.out, storage.groups.len());
        for group in storage.groups {
            self.group(&group)?;
        }
        push_count(&mut self.out, storage.looks.len());
        for (ty, tick) in storage.looks {
            self.ty(ty)?;
            self.number(tick);
        }
        push_count(&mut self.out, resources.len());
        for (values, changed) in &resources {
            let is_its_own = |ty| ty == values.component_type();
            let index = registry().resources().position(|info| is_its_own(info.component_type()));
            push_index(&mut self.out, index.expect("a derived resource is registered"));
            self.values(values)?;
            self.number(*changed);
        }
        expect_distinct(&last_runs)?;
        self.record(&List::from(last_runs));
        push_count(&mut self.out, logs.len());
        logs.iter().try_for_each(|log| self.log(log))
    }

    fn number(&mut self, number: u64) {
        self.out.extend(number.to_le_bytes());
    }

    fn indices(&mut self, indices: &[u32]) {
        push_count(&mut self.out, indices.len());
        self.out.extend(indices.iter().flat_map(|index| index.to_le_bytes()));
    }

    /// One of Vixen's own values.
    fn record(&mut self, record: &dyn Reflect) {
        push_value(&mut self.out, record, &Exact, DEEPEST_RECURSION).expect("it is shallow");
    }

    fn ty(&mut self, ty: &ComponentType) -> Result<(), Diagnostic> {
        if let Some(&index) = CATALOGUE.indices.get(&ty.id) {
            self.out.push(tag::LISTED);
            push_index(&mut self.out, index);
        } else if let Some(index) = self.hidden.iter().position(|hidden| (hidden.ty)() == ty) {
            self.out.push(tag::HIDDEN);
            push_index(&mut self.out, index);
        } else if let Some(info) = registry().transients().find(|info| info.component_type() == ty)
        {
            let rank = transients_named(info.name()).position(|namesake| namesake == ty);
            self.out.push(tag::TRANSIENT);
            push_index(&mut self.out, rank.expect("it has its own name"));
            push_text(&mut self.out, info.name());
        } else {
            let name = ty.type_name;
            let why = format_args!(
                "it is generic, so it has no name; add `register_component!({name}, \"Name\");`"
            );
            return Err(refusal(name, why));
        }
        Ok(())
    }

    /// Their length in bytes comes first.
    fn values(&mut self, values: &Values) -> Result<(), Diagnostic> {
        let ty = values.component_type();
        self.number(0);
        let start = self.out.len();
        match self.hidden.iter().find(|hidden| (hidden.ty)() == ty) {
            Some(hidden) => (hidden.write)(&mut self.out, values),
            None => {
                push_values(&mut self.out, values, &Exact).map_err(|why| refusal(ty.name, why))?
            }
        }
        let length = (self.out.len() - start) as u64;
        self.out[start - size_of::<u64>()..start].copy_from_slice(&length.to_le_bytes());
        Ok(())
    }

    fn group(&mut self, Group { store, holders, columns }: &Group) -> Result<(), Diagnostic> {
        self.indices(holders);
        push_count(&mut self.out, columns.len());
        for column in columns {
            self.ty(column.values.component_type())?;
            self.values(&column.values)?;
            self.out.extend(column.ticks.iter().flat_map(|tick| tick.to_le_bytes()));
        }
        match store {
            Store::Table(key) => {
                self.out.push(tag::TABLE);
                self.out.push(match key.state {
                    State::Active => 0,
                    State::Inherited => 1,
                    State::Off => 2,
                });
                self.out.extend(key.types.iter().map(|ty| u8::from(key.off.contains(ty))));
            }
            Store::Sparse { off } => {
                self.out.push(tag::SPARSE);
                self.indices(off);
            }
            Store::Isotope(key) => {
                self.out.push(tag::ISOTOPE);
                self.number(*key);
            }
            Store::Edges { targets, by_target } => {
                self.out.push(tag::EDGES);
                self.indices(targets);
                self.indices(by_target);
            }
        }
        Ok(())
    }

    fn log(&mut self, PortableLog { events, places }: &PortableLog) -> Result<(), Diagnostic> {
        match events {
            Carried::Derived(event, list) => {
                let index = derived_events().iter().position(|&other| std::ptr::eq(other, *event));
                self.out.push(tag::DERIVED);
                push_index(&mut self.out, index.expect("it derives"));
                self.values(list)?;
            }
            Carried::Removals(ty, entities) => {
                self.out.push(tag::REMOVALS);
                self.ty(ty)?;
                self.record(&List::from(entities.clone()));
            }
            Carried::Nothing(name) => {
                self.out.push(tag::NOTHING);
                push_text(&mut self.out, name);
            }
        }
        expect_distinct(&places.readers)?;
        self.record(places);
        Ok(())
    }
}
