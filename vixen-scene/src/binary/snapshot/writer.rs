//! Writing snapshot bytes.

use vixen_ecs::__dynamic::{
    Carried, ComponentType, Group, NamedMark, Opaque, PortableLog, SnapshotParts, State, Store,
    Stranded, TableKey, Values, derived_events,
};
use vixen_ecs::{Entity, List, Reflect, Snapshot, registry};

use super::catalogue::{CATALOGUE, transients_named};
use super::{Envelope, HiddenType, SNAPSHOT, tag};
use crate::binary::DEEPEST_RECURSION;
use crate::binary::container::{push_count, push_index, push_text};
use crate::binary::values::{Dialect, push_value, push_values};
use crate::diagnostic::Diagnostic;

struct Exact;

impl Dialect for Exact {
    const IS_EXACT: bool = true;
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

pub(super) fn stranded(Stranded { name, count }: Stranded) -> Diagnostic {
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
    let parts = SnapshotParts::of(snapshot, |ty| is_known(ty, hidden)).map_err(stranded)?;
    let mut writer = SnapshotWriter { out: Envelope::begin(likely_size(&parts)), hidden };
    writer.parts(parts)?;
    writer.values(annex)?;
    Ok(SNAPSHOT.seal(writer.out))
}

/// Whether bytes can name the type.
pub(super) fn is_known(ty: &ComponentType, hidden: &[HiddenType]) -> bool {
    SnapshotWriter { out: Vec::new(), hidden }.ty(ty).is_ok()
}

/// Enough for plain values, so that the bytes seldom have to move.
fn likely_size(parts: &SnapshotParts) -> usize {
    let storage = &parts.storage;
    let mut size = 4 * storage.generations.len() + 8 * parts.children.len();
    for Group { holders, columns, .. } in &storage.groups {
        size += 4 * holders.len();
        for column in columns {
            let ty = column.values.component_type();
            size += 64 + 8 * column.ticks.len() + ty.info.map_or(0, |_| ty.size()) * holders.len();
        }
    }
    size + 4 * storage.free.len()
}

pub(super) struct SnapshotWriter<'a> {
    pub(super) out: Vec<u8>,
    pub(super) hidden: &'a [HiddenType],
}

impl SnapshotWriter<'_> {
    fn parts(&mut self, parts: SnapshotParts) -> Result<(), Diagnostic> {
        let SnapshotParts { storage, children, parents, resources, last_runs, logs, loads } = parts;
        self.number(storage.tick);
        self.number(loads);
        for list in [&storage.generations, &storage.free, &children, &parents] {
            self.indices(list);
        }
        push_count(&mut self.out, storage.groups.len());
        for group in storage.groups {
            self.group(&group)?;
        }
        self.looks(&storage.looks)?;
        push_count(&mut self.out, resources.len());
        for (values, changed) in &resources {
            let is_its_own = |ty| ty == values.component_type();
            let index = registry().resources().position(|info| is_its_own(info.component_type()));
            self.resource(index.expect("a derived resource is registered"), values, *changed)?;
        }
        self.last_runs(last_runs)?;
        self.logs(&logs)
    }

    pub(super) fn looks(&mut self, looks: &[(&ComponentType, u64)]) -> Result<(), Diagnostic> {
        push_count(&mut self.out, looks.len());
        for &(ty, tick) in looks {
            self.ty(ty)?;
            self.number(tick);
        }
        Ok(())
    }

    pub(super) fn resource(
        &mut self,
        index: usize,
        value: &Values,
        changed: u64,
    ) -> Result<(), Diagnostic> {
        push_index(&mut self.out, index);
        self.values(value)?;
        self.number(changed);
        Ok(())
    }

    pub(super) fn last_runs(&mut self, last_runs: Vec<NamedMark>) -> Result<(), Diagnostic> {
        expect_distinct(&last_runs)?;
        self.record(&List::from(last_runs));
        Ok(())
    }

    pub(super) fn logs(&mut self, logs: &[PortableLog]) -> Result<(), Diagnostic> {
        push_count(&mut self.out, logs.len());
        logs.iter().try_for_each(|log| self.log(log))
    }

    pub(super) fn number(&mut self, number: u64) {
        self.out.extend(number.to_le_bytes());
    }

    pub(super) fn indices(&mut self, indices: &[u32]) {
        push_count(&mut self.out, indices.len());
        self.out.extend(indices.iter().flat_map(|index| index.to_le_bytes()));
    }

    /// One of Vixen's own values.
    fn record(&mut self, record: &dyn Reflect) {
        push_value(&mut self.out, record, &Exact, DEEPEST_RECURSION).expect("it is shallow");
    }

    pub(super) fn ty(&mut self, ty: &ComponentType) -> Result<(), Diagnostic> {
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
    pub(super) fn values(&mut self, values: &Values) -> Result<(), Diagnostic> {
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

    pub(super) fn group(
        &mut self,
        Group { store, holders, columns }: &Group,
    ) -> Result<(), Diagnostic> {
        self.indices(holders);
        push_count(&mut self.out, columns.len());
        for column in columns {
            self.ty(column.values.component_type())?;
            self.values(&column.values)?;
            self.out.extend(column.ticks.iter().flat_map(|tick| tick.to_le_bytes()));
        }
        match store {
            Store::Table(key) => self.table_key(key),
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

    pub(super) fn table_key(&mut self, key: &TableKey) {
        self.out.push(tag::TABLE);
        self.out.push(match key.state {
            State::Active => 0,
            State::Inherited => 1,
            State::Off => 2,
        });
        self.out.extend(key.types.iter().map(|ty| u8::from(key.off.contains(ty))));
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
