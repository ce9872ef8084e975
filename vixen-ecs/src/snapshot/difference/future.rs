//! The differences that no checksum sees, and that make later frames differ.

use std::collections::BTreeSet;

use super::{Difference, Pair};
use crate::entity::Entity;
use crate::snapshot::checksum::is_checked;
use crate::storage::{ComponentType, TableKey};
use crate::world::{Backlog, Carried, World};

fn key_of(world: &World, entity: Entity) -> Option<&TableKey> {
    Some(world.storage.find(entity)?.0.key())
}

/// Whether two tables differ at most in transient components.
fn are_alike(first: &TableKey, second: &TableKey) -> bool {
    let are_equal = |first: &[&ComponentType], second: &[&ComponentType]| {
        let is_seen = |ty: &&&ComponentType| is_checked(ty);
        first.iter().filter(is_seen).eq(second.iter().filter(is_seen))
    };
    first.state == second.state
        && are_equal(&first.types, &second.types)
        && are_equal(&first.off, &second.off)
}

impl Pair<'_> {
    /// The first place at which two orders of the same entities differ.
    fn in_order(self, among: &str, [first, second]: [&[Entity]; 2]) -> Option<Difference> {
        let (&entity, &other) = first.iter().zip(second).find(|(first, second)| first != second)?;
        let what = format_args!("the order of {among} differs: the entity at its place");
        Some(self.of_entity(entity, self.in_reference(what, [entity, other])?))
    }

    /// One for each table whose rows stand otherwise.
    pub(super) fn in_tables(self) -> Vec<Difference> {
        let is_comparable = |&entity: &Entity| match self.0.map(|world| key_of(world, entity)) {
            [Some(first), Some(second)] => are_alike(first, second),
            _ => false,
        };
        let [first, second] = self.0.map(|world| {
            Vec::from_iter(world.storage.in_table_order().into_iter().filter(is_comparable))
        });
        let table_of = |entity| self.0[0].storage.locate(entity).map(|location| location.table);
        let mut found = Vec::new();
        let mut start = 0;
        for rows in first.chunk_by(|&a, &b| table_of(a) == table_of(b)) {
            found.extend(self.in_order("rows in queries", [rows, &second[start..]]));
            start += rows.len();
        }
        found
    }

    /// One for each sparse component and each key of an isotope whose holders stand otherwise.
    pub(super) fn in_sets(self) -> Vec<Difference> {
        let [first, second] = self.0.map(|world| {
            let sets = world.storage.sets().filter(|(set, _)| is_checked(set.ty));
            let mut sets = Vec::from_iter(sets.filter(|(set, _)| set.target().is_none()));
            sets.sort_by_key(|&(set, _)| set);
            sets
        });
        let mut found = Vec::new();
        for (set, holders) in &first {
            let Ok(index) = second.binary_search_by_key(set, |&(set, _)| set) else { continue };
            let is_shared =
                |&entity: &Entity| self.0.iter().all(|world| world.storage.has(entity, *set));
            let [ours, theirs] = [holders, &second[index].1]
                .map(|holders| Vec::from_iter(holders.iter().copied().filter(is_shared)));
            let difference = self.in_order(&format!("the holders of `{set}`"), [&ours, &theirs]);
            found.extend(difference.map(|difference| difference.in_component(set)));
        }
        found
    }

    pub(super) fn in_next_handles(self) -> Vec<Difference> {
        let slots = self.0.map(|world| world.storage.slots());
        // Beyond the free slots, both worlds count on alike.
        let mut spawns = 0..=slots[0].free_count().max(slots[1].free_count());
        Vec::from_iter(spawns.find_map(|skipped| {
            let handles = slots.map(|slots| slots.peek(skipped));
            match skipped {
                0 => Difference::unless_equal("the next handle", handles),
                _ => {
                    Difference::unless_equal(format_args!("the next handle but {skipped}"), handles)
                }
            }
        }))
    }

    pub(super) fn in_events(self) -> Vec<Difference> {
        let [first, second] = self.0.map(|world| world.logs.backlogs());
        let none = Backlog::default();
        let mut found = Vec::new();
        for name in BTreeSet::from_iter(first.keys().chain(second.keys())) {
            let backlogs = [&first, &second].map(|all| all.get(name).unwrap_or(&none));
            let differences = self.in_backlog(name, backlogs).into_iter();
            found.extend(differences.map(|difference| difference.in_component(name)));
        }
        found
    }

    fn in_backlog(self, name: &str, [first, second]: [&Backlog; 2]) -> Vec<Difference> {
        let what = format_args!("the number of unread `{name}` events");
        if let Some(difference) = Difference::unless_equal(what, [first.count, second.count]) {
            return vec![difference];
        }
        let mut found = match (&first.events, &second.events) {
            (Some(Carried::Derived(_, first)), Some(Carried::Derived(_, second))) => {
                let lists = [first, second].map(|list| list.get(0).reflect().expect("it derives"));
                let differences = self.in_values(name, lists).into_iter();
                differences.map(|difference| difference.after("the unread event")).collect()
            }
            (Some(Carried::Removals(_, first)), Some(Carried::Removals(_, second))) => {
                let compare = |(&first, &second): (&Entity, &Entity)| {
                    self.in_reference(format_args!("an unread `{name}`"), [first, second])
                };
                first.iter().zip(second).filter_map(compare).collect()
            }
            _ => Vec::new(),
        };
        let mut others: Vec<_> = second.readers.iter().collect();
        for reader in &first.readers {
            if let Some(index) = others.iter().position(|other| other.system == reader.system) {
                let what = format_args!(
                    "the number of `{name}` events that `{}` has to read",
                    reader.system
                );
                found.extend(Difference::unless_equal(what, [reader.at, others.remove(index).at]));
            }
        }
        found
    }
}
