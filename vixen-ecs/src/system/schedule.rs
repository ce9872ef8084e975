//! Many systems, run as if in the order in which they were added.

use std::fmt;

use super::claims::Claims;
use super::function::Bound;
use super::queue::Queue;
use super::run::run_then_apply;
use super::stage::{Entry, Stage};
use super::{IntoSystem, RunError, RunFailure};
use crate::error::{Error, ErrorKind};
use crate::query::TypeKey;
use crate::storage::Tick;
use crate::suggest::advice;
use crate::world::World;

/// Systems that run together, once for each call of [`run`](Self::run).
///
/// Systems that do not conflict may run in parallel. The result always equals running them in the
/// order in which they were added, spawned handles included. Printing a schedule shows its stages,
/// and what each system waits for.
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
#[derive(Default)]
#[must_use = "a schedule does nothing until it is run"]
pub struct Schedule {
    segments: Vec<Segment>,
    queue: Queue,
}

/// The systems up to a point where commands apply.
#[derive(Default)]
struct Segment {
    stages: Vec<Stage>,
    system_count: Tick,
    /// Each with the first system that needs it.
    resources: Vec<(TypeKey, &'static str)>,
    /// The system that takes `&mut World`, and so ends the segment.
    exclusive: Option<Entry>,
}

impl Segment {
    fn missing(&self, world: &World, failures: &mut Vec<RunFailure>) {
        failures.extend(
            self.resources
                .iter()
                .filter_map(|&(key, system)| RunFailure::if_missing(world, key, system)),
        );
    }

    /// Each system goes into the stage after the last one that it conflicts with.
    fn push(&mut self, entry: Entry) {
        for key in entry.claims.required_resources() {
            if !self.resources.iter().any(|(known, _)| known.id == key.id) {
                self.resources.push((key, entry.claims.name));
            }
        }
        let after = self.stages.iter().rposition(|stage| stage.clashes_with(&entry.claims));
        crate::storage::grown_to(&mut self.stages, after.map_or(0, |stage| stage + 1)).push(entry);
        self.system_count += 1;
    }

    fn stages(&self) -> impl Iterator<Item = &[Entry]> {
        self.stages
            .iter()
            .map(Stage::entries)
            .chain(self.exclusive.as_ref().map(std::slice::from_ref))
    }
}

impl Schedule {
    /// A schedule with no systems.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a system after the others.
    ///
    /// # Panics
    /// If the system's own parameters conflict, with its name and the type's.
    pub fn add_system<Marker: 'static>(
        mut self,
        system: impl IntoSystem<Marker> + Send + 'static,
    ) -> Self {
        let (system, claims) = Bound::new(system);
        if self.segments.last().is_none_or(|segment| segment.exclusive.is_some()) {
            self.segments.push(Segment::default());
        }
        let segment = self.segments.last_mut().expect("there is an open segment");
        let entry = Entry::new(Box::new(system), claims, segment.system_count);
        if entry.claims.is_exclusive() {
            segment.exclusive = Some(entry);
        } else {
            segment.push(entry);
        }
        self
    }

    /// Runs every system once, and applies their commands.
    ///
    /// # Errors
    /// If a resource is missing, in which case no system runs. If commands fail, in which case
    /// the rest still apply. A resource that is removed during the run ends it, with an error,
    /// before the next systems that need it.
    ///
    /// # Panics
    /// If a system does. The commands that were waiting are dropped, and the world stays usable.
    pub fn run(&mut self, world: &mut World) -> Result<(), RunError> {
        let mut failures = Vec::new();
        self.segments.iter().for_each(|segment| segment.missing(world, &mut failures));
        if !failures.is_empty() {
            return RunError::unless_empty(failures);
        }
        for (index, segment) in self.segments.iter_mut().enumerate() {
            let earlier_failures = failures.len();
            if index > 0 {
                segment.missing(world, &mut failures);
            }
            if failures.len() > earlier_failures {
                break;
            }
            let first_tick = world.storage.tick;
            world.storage.tick += segment.system_count;
            run_then_apply(world, &mut self.queue, &mut failures, |world, queue| {
                segment.stages.iter_mut().for_each(|stage| stage.run(world, first_tick, queue));
            });
            if let Some(entry) = &mut segment.exclusive {
                entry.system.run_exclusive(world);
            }
        }
        RunError::unless_empty(failures)
    }

    /// Why two systems cannot run side by side, or `None` if they can.
    /// A name is the function's, with or without its module path.
    ///
    /// # Errors
    /// If no system has one of the names.
    pub fn conflict(&self, first: &str, second: &str) -> Result<Option<String>, Error> {
        Ok(self.named(first)?.clash(self.named(second)?).map(explain))
    }

    fn named(&self, name: &str) -> Result<&Claims, Error> {
        let all: Vec<_> = self.stages().flatten().map(|entry| &entry.claims).collect();
        let has_name = |claims: &&Claims| {
            let path = claims.name.strip_suffix(name);
            path.is_some_and(|path| path.is_empty() || path.ends_with("::"))
        };
        all.iter().copied().find(has_name).ok_or_else(|| {
            let advice = advice(name, all.iter().filter_map(|it| it.name.rsplit("::").next()));
            Error::new(ErrorKind::UnknownName, format_args!("unknown system `{name}`; {advice}"))
        })
    }

    fn stages(&self) -> impl Iterator<Item = &[Entry]> {
        self.segments.iter().flat_map(Segment::stages)
    }
}

fn explain(contested: &str) -> String {
    match contested {
        "World" => "one takes `&mut World`".to_owned(),
        "Commands" => "both take `Commands`".to_owned(),
        name => format!("both use `{name}`, and one writes it"),
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut previous: &[Entry] = &[];
        for (stage, number) in self.stages().zip(1..) {
            writeln!(f, "stage {number}")?;
            for Entry { claims, .. } in stage {
                writeln!(f, "  {}", claims.name)?;
                for earlier in previous {
                    if let Some(contested) = earlier.claims.clash(claims) {
                        writeln!(f, "    after {}: {}", earlier.claims.name, explain(contested))?;
                    }
                }
            }
            previous = stage;
        }
        Ok(())
    }
}

impl fmt::Debug for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
