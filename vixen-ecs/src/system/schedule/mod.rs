//! Many systems, run as if in the order in which they were added.

mod explain;
mod handlers;
mod phase;
mod running;
mod segment;
mod stage;
mod timings;
mod transitions;

pub(super) use handlers::StateReader;
pub use phase::Phase;

use super::IntoSystem;
use super::name::SystemName;
use crate::component::Resource;
use crate::world::{StateType, Ticket};
use handlers::Moment;
use phase::NameCounts;
use running::Summary;
use timings::Measuring;

/// Systems that run together, once for each call of [`run`](Self::run).
///
/// Systems that do not conflict may run in parallel. Unless one panics, the result equals running
/// the [phases](Self::phase) in order, and the systems of each as they were added, spawned handles
/// included. Printing a schedule shows its stages, and what each system waits for.
///
/// ```
/// # use {bytemuck::Zeroable, vixen_ecs::prelude::*};
/// # #[derive(Clone, Zeroable, Component)] struct Fuse(f32);
/// struct Step(f32);
///
/// fn burn(mut fuses: Query<&mut Fuse>, step: Res<Step>) {
///     fuses.for_each(|fuse| fuse.0 -= step.0);
/// }
///
/// fn explode(fuses: Query<(Entity, &Fuse)>, mut commands: Commands) {
///     for (bomb, _) in fuses.iter().filter(|(_, fuse)| fuse.0 <= 0.0) {
///         commands.despawn(bomb);
///     }
/// }
///
/// let mut world = World::new();
/// world.insert_resource(Step(0.5));
/// world.spawn(Fuse(1.0));
/// let mut schedule = Schedule::new().add_system(burn).add_system(explode);
/// schedule.run(&mut world)?;
/// schedule.run(&mut world)?;
/// assert!(world.is_empty());
/// assert!(schedule.conflict("burn", "explode")?.unwrap().contains("Fuse"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a schedule does nothing until it is run"]
pub struct Schedule {
    phases: Vec<Phase>,
    /// The systems that were added to no phase.
    last: Phase,
    /// In the order of the states' names.
    readers: Vec<StateReader>,
    /// Names it as the sender of events.
    ticket: Ticket,
    /// A hash of the `FixedStep` that runs it, or 0. With that, a file can tell two equal senders apart.
    host: u32,
    /// Forgotten whenever a system may have been added.
    summary: Option<Summary>,
    measuring: Measuring,
}

impl Schedule {
    /// A schedule with no systems.
    pub fn new() -> Self {
        Self::with_phases([""; 0])
    }

    /// A schedule with these [phases](Self::phase), which run in this order.
    ///
    /// # Panics
    /// If a name is given twice.
    pub fn with_phases(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let counts = NameCounts::default();
        let phases =
            Vec::from_iter(names.into_iter().map(|name| Phase::new(name.as_ref(), &counts)));
        for (index, Phase { name, .. }) in phases.iter().enumerate() {
            let is_repeated = phases[..index].iter().any(|earlier| earlier.name == *name);
            assert!(!is_repeated, "the phase `{name}` is given twice; rename one");
        }
        let last = Phase::new("", &counts);
        Self {
            phases,
            last,
            readers: Vec::new(),
            ticket: Ticket::default(),
            host: 0,
            summary: None,
            measuring: Measuring::Off,
        }
    }

    /// The phase of this name, to add systems or a condition to.
    ///
    /// ```
    /// # use vixen_ecs::prelude::*;
    /// let mut schedule = Schedule::with_phases(["play", "draw"]);
    /// schedule.phase("draw").add(|entities: Query<Entity>| assert_eq!(entities.count(), 1));
    /// schedule.phase("play").add(|mut commands: Commands| _ = commands.spawn(()));
    /// schedule.run(&mut World::new())?;
    /// # Ok::<(), vixen_ecs::RunError>(())
    /// ```
    ///
    /// # Panics
    /// If [`with_phases`](Self::with_phases) was not given the name.
    #[track_caller]
    pub fn phase(&mut self, name: &str) -> &mut Phase {
        let Some(index) = self.phases.iter().position(|phase| phase.name == name) else {
            let names: Vec<_> = self.phases.iter().map(|phase| &phase.name).collect();
            panic!(
                "there is no phase `{name}` among {names:?}; list it in `Schedule::with_phases`"
            );
        };
        self.summary = None;
        &mut self.phases[index]
    }

    /// The systems that run once whenever a state enters this value.
    ///
    /// A *state* is a resource that derives [`Resource`](trait@Resource) and `PartialEq`. A write to
    /// it takes effect at the start of the next run that is inside no other: first the exits run,
    /// then what was to [go on an exit](crate::World::despawn_on_exit) is despawned, and then the entries
    /// run. Its first value is entered too. Each schedule runs its own systems once for a change,
    /// and neither a restore nor a save game enters anything again.
    ///
    /// ```
    /// use bytemuck::Zeroable;
    /// use vixen_ecs::{in_state, prelude::*};
    ///
    /// #[derive(Clone, Copy, PartialEq, Zeroable, Resource)]
    /// #[repr(u8)]
    /// enum Screen { Menu, Battle }
    ///
    /// fn show_menu(mut commands: Commands) {
    ///     let button = commands.spawn(());
    ///     commands.despawn_on_exit::<Screen>(button);
    /// }
    ///
    /// let mut schedule = Schedule::new();
    /// schedule.on_enter(Screen::Menu).add(show_menu);
    /// schedule.add((|mut screen: ResMut<Screen>| *screen = Screen::Battle).run_if(in_state(Screen::Menu)));
    ///
    /// let mut world = World::new();
    /// world.insert_resource(Screen::Menu);
    /// schedule.run(&mut world)?;
    /// assert_eq!(world.len(), 1);
    /// schedule.run(&mut world)?;
    /// assert!(world.is_empty());
    /// # Ok::<(), vixen_ecs::RunError>(())
    /// ```
    pub fn on_enter<S: Resource + PartialEq>(&mut self, value: S) -> &mut Phase {
        self.handler(Moment::Entry, value)
    }

    /// The systems that run once whenever a state leaves this value, or is removed while it has
    /// it. See [`on_enter`](Self::on_enter).
    pub fn on_exit<S: Resource + PartialEq>(&mut self, value: S) -> &mut Phase {
        self.handler(Moment::Exit, value)
    }

    fn handler<S: Resource + PartialEq>(&mut self, moment: Moment, value: S) -> &mut Phase {
        self.summary = None;
        let state = StateType::of::<S>();
        let found = self.readers.binary_search_by_key(&(state.ty)(), |reader| (reader.state.ty)());
        let index = found.unwrap_or_else(|index| {
            self.readers.insert(index, StateReader::new(state));
            index
        });
        self.readers[index].phase(moment, value, &self.last.name_counts)
    }

    /// Gives up its exits and entries, for the schedule that runs it through `step`.
    pub(super) fn take_readers(&mut self, step: &SystemName) -> Vec<StateReader> {
        let home = self.hash();
        self.summary = None;
        let mut readers = std::mem::take(&mut self.readers);
        for phase in self.phases.iter_mut().chain([&mut self.last]) {
            readers.append(&mut phase.readers);
        }
        readers.iter_mut().for_each(|reader| reader.leave(home, step));
        readers
    }

    /// Adds a system after the others, and after every phase.
    ///
    /// # Panics
    /// If the system's own parameters conflict, with its name and the type's.
    #[track_caller]
    pub fn add<Marker: 'static>(
        &mut self,
        system: impl IntoSystem<Marker> + Send + 'static,
    ) -> &mut Self {
        self.summary = None;
        self.last.add(system);
        self
    }

    /// As [`add`](Self::add), for building a schedule in one expression.
    #[track_caller]
    pub fn add_system<Marker: 'static>(
        mut self,
        system: impl IntoSystem<Marker> + Send + 'static,
    ) -> Self {
        self.add(system);
        self
    }

    fn all_phases(&self) -> impl Iterator<Item = &Phase> {
        self.handler_phases().chain(self.frame_phases())
    }

    /// Those that run in each frame.
    fn frame_phases(&self) -> impl Iterator<Item = &Phase> {
        self.phases.iter().chain([&self.last])
    }

    fn handler_phases(&self) -> impl Iterator<Item = &Phase> {
        self.all_readers().flat_map(StateReader::phases)
    }

    /// Its own, and then those of its fixed steps.
    fn all_readers(&self) -> impl Iterator<Item = &StateReader> {
        self.readers.iter().chain(self.frame_phases().flat_map(|phase| &phase.readers))
    }

    fn all_readers_mut(&mut self) -> impl Iterator<Item = &mut StateReader> {
        let phases = self.phases.iter_mut().chain([&mut self.last]);
        self.readers.iter_mut().chain(phases.flat_map(|phase| &mut phase.readers))
    }
}

impl Default for Schedule {
    fn default() -> Self {
        Self::new()
    }
}
