//! Where an entity goes when it gains or loses a bundle, worked out once for each table.

use super::bundle::BundleRef;
use super::rows::NOWHERE;
use super::table::Tables;
use super::{BundleInfo, Rows, Sight, Table, TableId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Attach,
    Detach,
}

pub(super) struct Transition {
    pub(super) target: TableId,
    /// Whether `add` or `remove` may take this transition, as far as the table can tell.
    pub(super) is_open: bool,
    /// For each column of the source, its column in the target or `NOWHERE`.
    pub(super) route: Box<[u16]>,
    /// The columns of the target that the source lacks.
    pub(super) fresh: Box<[u16]>,
    /// One for each table component of the bundle, in the bundle's order.
    pub(super) spots: Box<[Spot]>,
}

/// A component's column: in the target when attaching, and in the source when detaching.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub(super) column: u16,
    pub(super) is_in_source: bool,
}

/// Indexed by bundle, direction and source table, so that no lookup hashes.
#[derive(Default)]
pub(super) struct Transitions(Vec<[Vec<Option<Box<Transition>>>; 2]>);

impl Transitions {
    #[inline]
    pub(super) fn get(
        &mut self,
        tables: &mut Tables,
        source: TableId,
        direction: Direction,
        bundle: impl BundleRef,
    ) -> &Transition {
        if self.find(source, direction, bundle.id()).is_none() {
            return self.insert(tables, source, direction, bundle);
        }
        self.known(source, direction, bundle)
    }

    /// One that has been asked for before.
    #[inline]
    pub(super) fn known(
        &self,
        source: TableId,
        direction: Direction,
        bundle: impl BundleRef,
    ) -> &Transition {
        self.find(source, direction, bundle.id()).expect("it has been worked out")
    }

    #[inline]
    fn find(&self, source: TableId, direction: Direction, bundle: usize) -> Option<&Transition> {
        self.0.get(bundle)?[direction as usize].get(source as usize)?.as_deref()
    }

    #[cold]
    fn insert(
        &mut self,
        tables: &mut Tables,
        source: TableId,
        direction: Direction,
        bundle: impl BundleRef,
    ) -> &Transition {
        let by_source = &mut grown_to(&mut self.0, bundle.id())[direction as usize];
        let transition = Transition::new(tables, source, direction, &bundle);
        grown_to(by_source, source as usize).insert(Box::new(transition))
    }
}

/// The element at `index`, after growing `list` to have one.
#[inline]
pub(crate) fn grown_to<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    if index >= list.len() {
        list.resize_with(index + 1, T::default);
    }
    &mut list[index]
}

impl Transition {
    fn new(
        tables: &mut Tables,
        source: TableId,
        direction: Direction,
        bundle: &BundleInfo,
    ) -> Self {
        let mut key = tables[source].key().clone();
        let held = bundle.in_tables().filter(|ty| key.types.contains(ty)).count();
        let is_open = match direction {
            Direction::Attach => held == 0,
            Direction::Detach => {
                held == bundle.in_tables().count()
                    && !bundle.types.iter().any(|ty| key.requires(ty))
            }
        };
        if direction == Direction::Attach {
            key.types.extend(bundle.in_tables());
            key.types.sort();
            key.types.dedup();
        } else if is_open {
            key.types.retain(|ty| !bundle.types.contains(ty));
            key.off.retain(|ty| !bundle.types.contains(ty));
        }
        let target = tables.id_of(&key);
        let from = &tables[source];
        let to = &tables[target];
        let holder = if direction == Direction::Attach { to } else { from };
        let spots = bundle.in_tables().map(|ty| Spot {
            column: holder.column(ty.id, Sight::All).map_or(NOWHERE, |column| column as u16),
            is_in_source: from.column(ty.id, Sight::All).is_some(),
        });
        let backwards = (0..).zip(route(to, from));
        let fresh = backwards.filter(|&(_, back)| back == NOWHERE).map(|(column, _)| column);
        Self {
            target,
            is_open,
            route: route(from, to).collect(),
            fresh: fresh.collect(),
            spots: spots.collect(),
        }
    }
}

fn route(from: &Table, to: &Table) -> impl Iterator<Item = u16> {
    from.key().types.iter().flat_map(|ty| {
        let first = to.column(ty.id, Sight::All);
        (0..Rows::width(ty))
            .map(move |offset| first.map_or(NOWHERE, |first| (first + offset) as u16))
    })
}
