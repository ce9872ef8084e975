//! What can be run, and what can guard it.

use std::fmt;

use super::Condition;
use super::entry::{Entry, Part, Sendable};
use super::function::{Bound, Function, System, SystemOutcome};
use super::name::SystemName;

/// A function or closure that can run as a system: one whose parameters are all
/// [`SystemParam`](trait@crate::SystemParam)s, up to twelve, or one that takes `&mut World` alone.
/// The trait is sealed.
///
/// It returns nothing, or a `Result<(), E>` whose error can be displayed. That error joins the
/// [`RunError`](crate::RunError), and the other systems still run.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "a system takes `Query`, `Single`, `Res`, `ResMut`, `Local`, `Commands`, `EventReader`, \
            `EventWriter`, `Removed`, `Hierarchy`, `Isotopes`, `IsotopeWriter`, `Relations`, \
            `RelationWriter` and structs that derive `SystemParam`, or `&mut World` alone",
    note = "it returns nothing, or `Result<(), E>` where `E: Display`",
    note = "an event must be `Clone`, and systems are added one at a time"
)]
pub trait IntoSystem<Marker>: IntoEntry<Marker> {
    /// Has the system run only when `condition` holds. Several are asked in the order in which
    /// they were given, until one fails.
    ///
    /// A resource that only a skipped system needs may be missing. Its readers pass over their
    /// events, and its `Added` and `Changed` still mean since it last ran.
    ///
    /// ```
    /// # use vixen_ecs::prelude::*;
    /// struct Paused(bool);
    ///
    /// fn tick(mut clock: ResMut<u32>) {
    ///     *clock += 1;
    /// }
    ///
    /// let mut world = World::new();
    /// world.insert_resource(Paused(true));
    /// world.insert_resource(0_u32);
    /// world.run(tick.run_if(|paused: Res<Paused>| !paused.0))?;
    /// assert_eq!(world.resource::<u32>()?, &0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// If the system's own parameters conflict.
    fn run_if<'a, Of: 'a>(self, condition: impl Condition<Of> + Send + 'a) -> Conditional<'a>
    where
        Self: Sized + Send + 'a,
        Marker: 'a,
    {
        let mut entry = self.into_entry();
        entry.guard(condition.into_part());
        Conditional(entry)
    }

    /// Gives the system a name that lasts when its function is renamed or moved.
    ///
    /// Failures and a printed schedule show the name, and saves know its readers by it. A system
    /// that has none goes by the name of its type. Where a name repeats in a schedule, the later
    /// ones are numbered, as in `hurt #2`.
    ///
    /// ```
    /// # use vixen_ecs::prelude::*;
    /// let mut schedule = Schedule::new();
    /// schedule.add((|| Err("no way through")).named("find_path"));
    /// let error = schedule.run(&mut World::new()).unwrap_err();
    /// assert_eq!(error.failures()[0].system(), "find_path");
    /// ```
    ///
    /// # Panics
    /// If the system's own parameters conflict.
    fn named<'a>(self, name: &'static str) -> Conditional<'a>
    where
        Self: Sized + Send + 'a,
        Marker: 'a,
    {
        let mut entry = self.into_entry();
        entry.rename(SystemName::new(name));
        Conditional(entry)
    }
}

#[diagnostic::do_not_recommend]
impl<Marker, S: IntoEntry<Marker>> IntoSystem<Marker> for S {}

// The compiler quotes this one where `run_if` is called on what is no system.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "a system takes `Query`, `Single`, `Res`, `ResMut`, `Local`, `Commands`, `EventReader`, \
            `EventWriter`, `Removed`, `Hierarchy`, `Isotopes`, `IsotopeWriter`, `Relations`, \
            `RelationWriter` and structs that derive `SystemParam`, or `&mut World` alone",
    note = "it returns nothing, or `Result<(), E>` where `E: Display`",
    note = "an event must be `Clone`, and systems are added one at a time"
)]
pub trait IntoEntry<Marker> {
    fn into_entry<'a>(self) -> Entry<Sendable<'a>>
    where
        Self: Send + 'a,
        Marker: 'a;

    fn into_local_entry<'a>(self) -> Entry<dyn System + 'a>
    where
        Self: 'a,
        Marker: 'a;
}

impl<Marker, F: Function<Marker, Output: SystemOutcome>> IntoEntry<Marker> for F {
    fn into_entry<'a>(self) -> Entry<Sendable<'a>>
    where
        Self: Send + 'a,
        Marker: 'a,
    {
        let (system, claims) = Bound::new(self);
        Entry::new(Part::new(system, claims))
    }

    fn into_local_entry<'a>(self) -> Entry<dyn System + 'a>
    where
        Self: 'a,
        Marker: 'a,
    {
        let (system, claims) = Bound::new(self);
        Entry::new(Part::new(system, claims))
    }
}

/// A system with its conditions and its name. It comes from [`run_if`](IntoSystem::run_if) and
/// [`named`](IntoSystem::named).
#[must_use = "a system does nothing until it is added or run"]
pub struct Conditional<'a>(Entry<Sendable<'a>>);

pub struct Guarded;

impl IntoEntry<Guarded> for Conditional<'_> {
    fn into_entry<'a>(self) -> Entry<Sendable<'a>>
    where
        Self: 'a,
    {
        self.0
    }

    fn into_local_entry<'a>(self) -> Entry<dyn System + 'a>
    where
        Self: 'a,
    {
        self.0.into_local()
    }
}

impl fmt::Debug for Conditional<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Conditional").field(&self.0.name().given).finish()
    }
}
