//! Many systems, run as if in the order in which they were added.

mod phase;
mod segment;
mod stage;
mod transitions;

pub use phase::Phase;

use std::fmt;

use super::claims::Contested;
use super::entry::Entry;
use super::name::shown_place;
use super::run::Run;
use super::{IntoSystem, RunError, RunFailure, Time};
use crate::component::Resource;
use crate::error::{Error, ErrorKind};
use crate::suggest::advice;
use crate::unwind::FirstPanic;
use crate::world::{Sender, Ticket, World};
use phase::NameCounts;
use transitions::{Moment, Transitions};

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
    transitions: Transitions,
    /// Names it as the sender of events.
    ticket: Ticket,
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
        Self { phases, last, transitions: Transitions::default(), ticket: Ticket::default() }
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
        &mut self.phases[index]
    }

    /// The systems that run once whenever a state enters this value.
    ///
    /// A *state* is a resource that derives [`Resource`](trait@Resource) and `PartialEq`. A write to
    /// it takes effect at the start of the next run that is inside no other: first the exits run,
    /// then what was to [go on an exit](World::despawn_on_exit) is despawned, and then the entries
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
        self.transitions.phase(Moment::Entry, value, &self.last.name_counts)
    }

    /// The systems that run once whenever a state leaves this value, or is removed while it has
    /// it. See [`on_enter`](Self::on_enter).
    pub fn on_exit<S: Resource + PartialEq>(&mut self, value: S) -> &mut Phase {
        self.transitions.phase(Moment::Exit, value, &self.last.name_counts)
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
        self.last.add(system);
        self
    }

    /// As [`add`](Self::add), for building a schedule in one expression.
    #[track_caller]
    pub fn add_system<Marker: 'static>(
        mut self,
        system: impl IntoSystem<Marker> + Send + 'static,
    ) -> Self {
        self.last.add(system);
        self
    }

    /// Has the world keep events for the schedule's readers from now on, until it is dropped.
    /// Its first run does so too, so this is for a schedule that may first run frames after a sender.
    pub fn attach(&self, world: &mut World) {
        world.last_runs.forget_dropped();
        world.release_dropped_senders();
        let hash = self.hash();
        self.transitions.attach(world, hash);
        self.all_phases().for_each(|phase| phase.attach(world, hash));
    }

    /// Has its readers pass over their events, as when a condition skips each of its systems.
    pub(super) fn skip(&self, world: &mut World) {
        self.all_phases().for_each(|phase| phase.skip(world));
    }

    /// Tells it from the game's other schedules in a file, where two have a system of one name.
    pub(super) fn hash(&self) -> u32 {
        self.all_phases().fold(0, |hash: u32, phase| hash.rotate_left(7) ^ phase.hash as u32)
    }

    /// Runs every system whose conditions hold, and applies their commands. Then it drops the
    /// events that no reader is waiting for, except those that this run has sent.
    ///
    /// # Errors
    /// If a system or a command fails, in which case the rest go on. If a resource is missing, in
    /// which case no system runs; behind a condition, only the system that needs it is left out.
    /// A resource that is removed during the run ends it before the next systems that need it.
    ///
    /// # Panics
    /// If a system does. The commands that were waiting are dropped, and the world stays usable.
    pub fn run(&mut self, world: &mut World) -> Result<(), RunError> {
        self.attach(world);
        // Entering a state may bring the resources, so then they are looked for after that.
        let checks_first = self.transitions.is_empty();
        if checks_first {
            RunError::unless_empty(self.missing_resources(world))?;
        }
        let sender = Sender { owner: Some(self.ticket.downgrade()), schedule: self.hash() };
        let (outer, unclaimed) = world.begin_sending(&sender);
        let mut run = Run::new(sender.schedule);
        run.failures.extend(unclaimed.into_iter().map(RunFailure::of_unclaimed));
        let mut panic = FirstPanic::default();
        let is_outermost = outer.is_none();
        panic.catch(|| {
            self.transitions.run(world, &mut run, is_outermost);
            if !checks_first {
                let missing = self.missing_resources(world);
                if !missing.is_empty() {
                    return run.failures.extend(missing);
                }
            }
            for phase in self.phases.iter_mut().chain([&mut self.last]) {
                if !phase.run(world, &mut run) {
                    break;
                }
            }
        });
        panic.catch(|| world.end_sending(&sender, outer));
        if is_outermost && let Some(time) = world.resources.get_mut::<Time>() {
            time.end_frame();
        }
        panic.resume();
        RunError::unless_empty(run.failures)
    }

    fn missing_resources(&self, world: &World) -> Vec<RunFailure> {
        let mut missing = Vec::new();
        for phase in self.phases.iter().chain([&self.last]) {
            phase.check_resources(world, &mut missing);
        }
        missing
    }

    /// Why two systems cannot run side by side, or `None` if they can.
    /// A [name](IntoSystem::named) may be given without its module path.
    ///
    /// # Errors
    /// If no system has one of the names.
    pub fn conflict(&self, first: &str, second: &str) -> Result<Option<String>, Error> {
        Ok(self.named(first)?.clash(self.named(second)?).map(explain))
    }

    fn named(&self, name: &str) -> Result<&Entry, Error> {
        let all = || self.all_phases().flat_map(Phase::stages).flatten();
        let has_name = |entry: &&Entry| {
            let own = entry.name().to_string();
            let path = own.strip_suffix(name);
            path.is_some_and(|path| path.is_empty() || path.ends_with("::"))
        };
        all().find(has_name).ok_or_else(|| {
            let names: Vec<_> =
                all().filter_map(|entry| entry.name().given.rsplit("::").next()).collect();
            let advice = advice(name, names.iter().copied());
            Error::new(ErrorKind::UnknownName, format_args!("unknown system `{name}`; {advice}"))
        })
    }

    fn all_phases(&self) -> impl Iterator<Item = &Phase> {
        self.transitions.phases().chain(&self.phases).chain([&self.last])
    }
}

impl Default for Schedule {
    fn default() -> Self {
        Self::new()
    }
}

fn explain(contested: Contested) -> String {
    match contested {
        Contested::World => "one takes `&mut World`".to_owned(),
        Contested::Type(name) => format!("both use `{name}`, and one writes it"),
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut numbers = 1..;
        for phase in self.transitions.phases().chain(&self.phases) {
            writeln!(f, "phase {}", phase.name)?;
            write_stages(f, phase, &mut numbers)?;
        }
        if self.all_phases().count() > 1 && self.last.stages().next().is_some() {
            writeln!(f, "after every phase")?;
        }
        write_stages(f, &self.last, &mut numbers)
    }
}

fn write_stages(
    f: &mut fmt::Formatter<'_>,
    phase: &Phase,
    numbers: impl Iterator<Item = usize>,
) -> fmt::Result {
    let mut previous: &[Entry] = &[];
    for (stage, number) in phase.stages().zip(numbers) {
        writeln!(f, "stage {number}")?;
        for entry in stage {
            writeln!(f, "  {}{}", entry.name(), shown_place(entry.name().place))?;
            for earlier in previous {
                if let Some(contested) = earlier.clash(entry) {
                    writeln!(f, "    after {}: {}", earlier.name(), explain(contested))?;
                }
            }
        }
        previous = stage;
    }
    Ok(())
}

impl fmt::Debug for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
