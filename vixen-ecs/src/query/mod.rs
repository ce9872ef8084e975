//! Finding entities by their components, and borrowing those components.
//!
//! A [`Query`] is made only by someone who has shown that it may use what its terms declare:
//! `World::query`, `World::query_mut`, or a system whose claims were checked.

#![allow(unsafe_code)]

mod cells;
mod data;
mod descent;
mod each;
mod filter;
mod footprint;
mod has;
mod holders;
mod isotopes;
mod iter;
#[cfg(feature = "parallel")]
mod jobs;
mod named;
mod processor;
mod relations;
mod selection;
mod term;
mod ways;

pub use data::{Chunked, Mut, QueryData, ReadOnly};
pub(crate) use descent::{Ancestry, Descents};
pub use filter::{Added, Changed, IncludeDisabled, OfKind, Or, QueryFilter, With, Without};
pub use footprint::{Footprint, TypeKey, Use};
pub use has::Has;
pub use holders::Sets;
pub use isotopes::{IsotopeIter, IsotopeIterMut, IsotopeWriter, Isotopes, IsotopesOf};
pub use iter::{Chunks, QueryIter};
pub use named::{NamedTerms, TermsOf};
pub use processor::Processor;
pub(crate) use processor::tuned;
pub use relations::{RelationIter, RelationIterMut, RelationWriter, Relations};
pub use term::{Context, Term};

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

use crate::entity::Entity;
use crate::error::{Error, ErrorKind};
use crate::storage::{Storage, TableId};
use selection::Selection;

/// The entities that have the terms `D` and pass the filter `F`.
///
/// A system takes one as a parameter, and [`World::query`](crate::World::query) and
/// [`query_mut`](crate::World::query_mut) return one. Entities come in an order that depends only
/// on the world's contents and on the operations that made them.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Position(f32);
/// # #[derive(Clone, Zeroable, Component)] struct Velocity(f32);
/// # #[derive(Clone, Zeroable, Component)] struct Frozen;
/// let mut world = World::new();
/// let runner = world.spawn((Position(0.0), Velocity(2.0)));
/// world.spawn((Position(0.0), Velocity(2.0), Frozen));
///
/// let mut movers = world.query_mut::<(&mut Position, &Velocity)>().filtered::<Without<Frozen>>();
/// movers.for_each(|(position, velocity)| position.0 += velocity.0);
///
/// assert_eq!(world.query::<&Position>().get(runner).unwrap().0, 2.0);
/// assert_eq!(world.query::<&Position>().iter().map(|p| p.0).sum::<f32>(), 2.0);
/// ```
///
/// `Origin` tells a system's query from a [`WorldQuery`]. A helper that serves both leaves it open:
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Mass(u32);
/// fn total<Origin>(masses: &Query<&Mass, impl QueryFilter, Origin>) -> u32 {
///     masses.iter().map(|mass| mass.0).sum()
/// }
///
/// let mut world = World::new();
/// world.spawn(Mass(3));
/// assert_eq!(total(&world.query()), 3);
/// world.run(|masses: Query<&Mass>| assert_eq!(total(&masses), 3))?;
/// # Ok::<(), vixen_ecs::RunError>(())
/// ```
#[must_use = "a query does nothing until it is asked"]
pub struct Query<'w, D: QueryData, F: QueryFilter = (), Origin = InSystem> {
    selection: Selection<'w, D, F>,
    origin: PhantomData<Origin>,
}

/// A [`Query`] that came straight from a world, and so can be [`filtered`](Query::filtered).
pub type WorldQuery<'w, D, F = ()> = Query<'w, D, F, OfWorld>;

pub struct InSystem;
pub struct OfWorld;

/// For a `const` block, which has the compiler name the call that made the mistake.
pub(crate) const fn refuse_timed<F: QueryFilter>() {
    assert!(!F::IS_TIMED, "`Added` and `Changed` work only in the `Query` that a system takes");
}

impl<'w, D: QueryData> WorldQuery<'w, D> {
    #[inline]
    pub(crate) fn shared(storage: &'w Storage) -> Self
    where
        D: ReadOnly,
    {
        const { assert!(!D::WRITES) };
        // SAFETY: it only reads, and a shared world has no writers.
        unsafe { Self::new(Context::outside_systems(storage)) }
    }

    #[inline]
    pub(crate) fn exclusive(storage: &'w mut Storage) -> Self {
        if let Some(name) = footprint::aliased::<D>() {
            footprint::refuse_alias(type_name::<D>(), name);
        }
        // SAFETY: the terms do not alias, and the whole storage is borrowed mutably for `'w`.
        unsafe { Self::new(Context::outside_systems(storage)) }
    }
}

impl<'w, D: QueryData, F: QueryFilter> WorldQuery<'w, D, F> {
    /// Narrows the query by another filter.
    ///
    /// A system's query has no such method: it would read what the system never declared.
    #[inline]
    pub fn filtered<G: QueryFilter>(self) -> WorldQuery<'w, D, (F, G)> {
        const { refuse_timed::<G>() };
        // SAFETY: this query borrows the whole world, and a filter only reads.
        unsafe { Query::new(self.selection.context()) }
    }
}

impl<'w, D: QueryData, F: QueryFilter, Origin> Query<'w, D, F, Origin> {
    /// # Safety
    /// `D` does not alias itself. For `'w` and on the rows that it admits, whatever their ticks,
    /// nothing else writes what `D` and `F` read, or uses what `D` writes.
    #[inline]
    pub(crate) unsafe fn new(context: Context<'w>) -> Self {
        context.storage.home.check();
        Self { selection: Selection::new(context), origin: PhantomData }
    }

    /// The same query with `&T` for each term that writes. It counts as no change, and allows
    /// several borrows at once.
    ///
    /// ```
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// # #[derive(Clone, Zeroable, Component)] struct Height(u32);
    /// fn level(mut heights: Query<&mut Height>) {
    ///     let tallest = heights.as_read_only().iter().map(|height| height.0).max();
    ///     heights.for_each(|height| height.0 = tallest.unwrap_or(0));
    /// }
    /// # World::new().run(level).unwrap();
    /// ```
    #[inline]
    pub fn as_read_only(&self) -> Query<'_, D::Shared, F, Origin> {
        const { assert!(!D::Shared::WRITES) };
        // SAFETY: it admits the same rows, and reads what this query may use. While this one is
        // borrowed, nothing is written through it.
        unsafe { Query::new(self.selection.context()) }
    }

    /// How many entities match.
    #[inline]
    pub fn count(&self) -> usize {
        self.selection.count()
    }

    /// Whether no entity matches.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.selection.is_empty()
    }

    /// Whether `entity` matches.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.selection.contains(entity)
    }

    /// Iterates over read-only terms. The items outlive the query.
    #[inline]
    pub fn iter(&self) -> QueryIter<'w, D, F>
    where
        D: ReadOnly,
    {
        const { assert!(!D::WRITES) };
        // SAFETY: the items only read, and this query may read for `'w`.
        unsafe { QueryIter::new(self.selection) }
    }

    /// Iterates over any terms. [`for_each`](Self::for_each) is faster.
    #[inline]
    pub fn iter_mut(&mut self) -> QueryIter<'_, D, F> {
        // SAFETY: the items borrow the query mutably.
        unsafe { QueryIter::new(self.selection) }
    }

    /// The read-only terms of `entity`, if it matches.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<D::Item<'w>>
    where
        D: ReadOnly,
    {
        const { assert!(!D::WRITES) };
        // SAFETY: the item only reads, and this query may read for `'w`.
        unsafe { self.selection.get(entity) }
    }

    /// The terms of `entity`, if it matches.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<D::Item<'_>> {
        let selection: &Selection<'_, D, F> = &self.selection;
        // SAFETY: the item borrows the query mutably.
        unsafe { selection.get(entity) }
    }

    /// The terms of several entities at once.
    ///
    /// # Errors
    /// If one does not match, or is given twice.
    #[inline]
    pub fn get_disjoint_mut<const N: usize>(
        &mut self,
        entities: [Entity; N],
    ) -> Result<[D::Item<'_>; N], Error> {
        let selection: &Selection<'_, D, F> = &self.selection;
        for (index, &entity) in entities.iter().enumerate() {
            if !selection.contains(entity) {
                return Err(Error::of_query(ErrorKind::NoMatch, Some(entity), Self::name));
            }
            if entities[..index].contains(&entity) {
                return Err(Error::of_query(ErrorKind::DuplicateEntity, Some(entity), Self::name));
            }
        }
        // SAFETY: the entities are distinct, and the items borrow the query mutably.
        Ok(entities.map(|entity| unsafe { selection.get(entity) }.expect("each matches")))
    }

    /// The read-only terms of the only entity that matches.
    ///
    /// # Errors
    /// If none does, or several do.
    #[inline]
    pub fn single(&self) -> Result<D::Item<'w>, Error>
    where
        D: ReadOnly,
    {
        Ok(self.get(self.only_entity()?).expect("it matches"))
    }

    /// The terms of the only entity that matches.
    ///
    /// # Errors
    /// If none does, or several do.
    #[inline]
    pub fn single_mut(&mut self) -> Result<D::Item<'_>, Error> {
        Ok(self.get_mut(self.only_entity()?).expect("it matches"))
    }

    /// The terms of an entity that matches.
    #[inline]
    pub(crate) fn into_item(self, entity: Entity) -> D::Item<'w> {
        // SAFETY: the item takes over the query's rights.
        unsafe { self.selection.get(entity) }.expect("it matches")
    }

    #[inline]
    pub(crate) fn first_two(&self) -> [Option<Entity>; 2] {
        self.selection.first_two()
    }

    #[inline]
    fn only_entity(&self) -> Result<Entity, Error> {
        match self.selection.first_two() {
            [Some(entity), None] => Ok(entity),
            [None, _] => Err(Error::of_query(ErrorKind::NoMatch, None, Self::name)),
            _ => Err(Error::of_query(ErrorKind::SeveralMatches, None, Self::name)),
        }
    }

    fn name() -> String {
        format!("Query<{}, {}>", type_name::<D>(), type_name::<F>())
    }

    /// Calls `visit` for each entity, in order. This is the tuned path.
    ///
    /// The loop is compiled a second time for AVX2, and the processor picks at run time. Results
    /// are bit-identical either way.
    #[inline(always)]
    pub fn for_each<'q>(&'q mut self, visit: impl FnMut(D::Item<'q>)) {
        // SAFETY: the items borrow the query mutably.
        unsafe { each::for_each::<D, F>(self.selection.context(), visit) }
    }

    /// Calls `visit` for each entity, in no fixed order, on rayon's threads. A loop that has
    /// proved faster without them stays on this one, as all do without the feature `parallel`.
    #[track_caller]
    pub fn par_for_each<'q>(&'q mut self, visit: impl Fn(D::Item<'q>) + Sync) {
        self.for_each_in_jobs(&mut Vec::new(), move |(), item| visit(item));
    }

    /// Splits the matches into jobs, in order, each of which has one of `states`.
    #[track_caller]
    pub(crate) fn for_each_in_jobs<'q, State: Default + Send>(
        &'q mut self,
        states: &mut Vec<State>,
        visit: impl Fn(&mut State, D::Item<'q>) + Sync,
    ) {
        #[cfg(feature = "parallel")]
        // SAFETY: the items borrow the query mutably.
        unsafe {
            jobs::for_each_in_jobs::<D, F, _, _>(self.selection.context(), states, visit);
        }
        #[cfg(not(feature = "parallel"))]
        {
            let state = crate::storage::grown_to(states, 0);
            self.for_each(|item| visit(state, item));
        }
    }

    /// Iterates over slices, one set for each table. No slice is empty.
    ///
    /// ```
    /// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
    /// # #[derive(Clone, Zeroable, Component)] struct Heat(f32);
    /// let mut world = World::new();
    /// world.spawn_zeroed::<Heat>(100);
    /// for (entities, heats) in world.query_mut::<(Entity, &mut Heat)>().chunks() {
    ///     assert_eq!((entities.len(), heats.len()), (100, 100));
    /// }
    /// ```
    #[inline]
    pub fn chunks(&mut self) -> Chunks<'_, D, F>
    where
        D: Chunked,
        F: Chunked,
    {
        // SAFETY: the slices borrow the query mutably.
        unsafe { Chunks::new(self.selection) }
    }

    /// The matching tables, if every one of their rows matches.
    pub(crate) fn whole_tables(&self) -> Option<&'w [TableId]> {
        if !Selection::<D, F>::TESTS_ROWS { Some(self.selection.tables()) } else { None }
    }
}

impl<'w, D: QueryData, F: QueryFilter, Origin> IntoIterator for Query<'w, D, F, Origin> {
    type Item = D::Item<'w>;
    type IntoIter = QueryIter<'w, D, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        // SAFETY: the iterator takes over the query's rights.
        unsafe { QueryIter::new(self.selection) }
    }
}

impl<'w, D: ReadOnly, F: QueryFilter, Origin> IntoIterator for &Query<'w, D, F, Origin> {
    type Item = D::Item<'w>;
    type IntoIter = QueryIter<'w, D, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'q, D: QueryData, F: QueryFilter, Origin> IntoIterator for &'q mut Query<'_, D, F, Origin> {
    type Item = D::Item<'q>;
    type IntoIter = QueryIter<'q, D, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<D: QueryData, F: QueryFilter, Origin> fmt::Debug for Query<'_, D, F, Origin> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Self::name())
    }
}
