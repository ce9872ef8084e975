//! Random schedules with events, conditions, phases, failures and rollback, beside a model that
//! does one thing at a time.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use vixen_ecs::prelude::*;
use vixen_ecs::{Conditional, Phase};

use crate::support::components::Mass;
use crate::support::{on_threads, seeded};

/// There are two of each, so that some systems can run side by side.
#[derive(Clone)]
struct Counter<const LANE: usize>(u32);
#[derive(Clone)]
struct Note<const LANE: usize>(u32);

/// Neither commutes nor repeats itself, so that any change of order shows.
fn stir(into: &mut u32, number: u32) {
    *into = (*into * 31 + number + 1) % 1009;
}

#[derive(Clone, Copy, Debug)]
enum Job {
    Send,
    SendLater,
    SendWithWorld,
    Read { most: usize },
    FailIfOdd,
    Spawn,
    DespawnAll,
    CountBodies,
    CountRemoved,
}

#[derive(Clone, Copy, Debug)]
enum Test {
    IsEven,
    HasNotes,
}

/// A job or a test, and its lane.
type Guard = Option<(Test, usize)>;
type PhasePlan = (Guard, Vec<((Job, usize), Guard)>);

#[derive(Clone, Copy, Debug)]
enum Step {
    Run(usize),
    Attach(usize),
    Send,
    Snapshot,
    Restore,
}

fn system<const LANE: usize>(job: Job) -> Conditional<'static> {
    type Count<'w, const LANE: usize> = ResMut<'w, Counter<LANE>>;
    let always = || true;
    match job {
        Job::Send => (|mut notes: EventWriter<Note<LANE>>, count: Res<Counter<LANE>>| {
            notes.send(Note(count.0))
        })
        .run_if(always),
        Job::SendLater => (|mut commands: Commands| commands.send(Note::<LANE>(1))).run_if(always),
        Job::SendWithWorld => (|world: &mut World| world.send(Note::<LANE>(2))).run_if(always),
        Job::Read { most } => (move |mut notes: EventReader<Note<LANE>>,
                                     mut count: Count<LANE>| {
            notes.read().take(most).for_each(|note| stir(&mut count.0, note.0));
        })
        .run_if(always),
        Job::FailIfOdd => {
            (|count: Res<Counter<LANE>>| if count.0 % 2 == 1 { Err(count.0) } else { Ok(()) })
                .run_if(always)
        }
        Job::Spawn => (|mut commands: Commands| _ = commands.spawn(Mass(0))).run_if(always),
        Job::DespawnAll => (|mut commands: Commands| commands.clear()).run_if(always),
        Job::CountBodies => (|bodies: Query<&Mass>, mut count: Count<LANE>| {
            stir(&mut count.0, bodies.count() as u32)
        })
        .run_if(always),
        Job::CountRemoved => (|mut gone: Removed<Mass>, mut count: Count<LANE>| {
            stir(&mut count.0, gone.read().count() as u32)
        })
        .run_if(always),
    }
}

/// Calls `run_if` on a system or a phase with the condition of a [`Guard`].
macro_rules! guarded {
    ($guarded:expr, $guard:expr) => {
        match $guard {
            None => $guarded,
            Some((Test::IsEven, 0)) => $guarded.run_if(|it: Res<Counter<0>>| it.0 % 2 == 0),
            Some((Test::IsEven, _)) => $guarded.run_if(|it: Res<Counter<1>>| it.0 % 2 == 0),
            Some((Test::HasNotes, 0)) => $guarded.run_if(|it: EventReader<Note<0>>| !it.is_empty()),
            Some((Test::HasNotes, _)) => $guarded.run_if(|it: EventReader<Note<1>>| !it.is_empty()),
        }
    };
}

fn build(phases: &[PhasePlan]) -> Schedule {
    let mut schedule = Schedule::with_phases((0..phases.len()).map(|index| index.to_string()));
    for (index, (guard, systems)) in phases.iter().enumerate().rev() {
        let phase: &mut Phase = guarded!(schedule.phase(&index.to_string()), *guard);
        for &((job, lane), guard) in systems {
            phase.add(guarded!([system::<0>, system::<1>][lane](job), guard));
        }
    }
    schedule
}

/// A schedule, a phase, a system unless it is the phase's own, and whether it is a condition.
type Reader = (usize, usize, Option<usize>, bool);
const REMOVALS: usize = 2;

/// Each reader has its own list of unread events.
#[derive(Clone, Default)]
struct Model {
    counters: [u32; 2],
    bodies: u32,
    unread: BTreeMap<Reader, (usize, Vec<u32>)>,
    held: [Vec<Held>; 3],
    running: Option<usize>,
}

/// An event that a new reader would get.
#[derive(Clone)]
struct Held {
    note: u32,
    /// The schedule that sent it, until that has begun to run again.
    sender: Option<usize>,
}

impl Model {
    fn held(&self, lane: usize) -> Vec<u32> {
        self.held[lane].iter().map(|held| held.note).collect()
    }

    fn send(&mut self, lane: usize, note: u32) {
        let mut readers = self.unread.values_mut().filter(|(read, _)| *read == lane).peekable();
        if lane != REMOVALS || readers.peek().is_some() {
            self.held[lane].push(Held { note, sender: self.running });
        }
        readers.for_each(|(_, unread)| unread.push(note));
    }

    fn take(&mut self, reader: Reader, most: usize) -> Vec<u32> {
        let Some((_, unread)) = self.unread.get_mut(&reader) else { return Vec::new() };
        unread.drain(..most.min(unread.len())).collect()
    }

    fn attach(&mut self, schedule: usize, phases: &[PhasePlan]) {
        let mut enrol = |reader, lane: usize| {
            let held = self.held(lane);
            self.unread.entry(reader).or_insert((lane, held));
        };
        for (phase, (guard, systems)) in phases.iter().enumerate() {
            let guards = systems.iter().enumerate().map(|(at, (_, guard))| (Some(at), guard));
            for (at, guard) in guards.chain([(None, guard)]) {
                if let Some((Test::HasNotes, lane)) = *guard {
                    enrol((schedule, phase, at, true), lane);
                }
            }
            for (at, (job, _)) in systems.iter().enumerate() {
                match *job {
                    (Job::Read { .. }, lane) => enrol((schedule, phase, Some(at), false), lane),
                    (Job::CountRemoved, _) => enrol((schedule, phase, Some(at), false), REMOVALS),
                    _ => {}
                }
            }
        }
    }

    fn holds(&mut self, guard: Guard, reader: Reader) -> bool {
        let notes = self.take(reader, usize::MAX);
        guard.is_none_or(|(test, lane)| match test {
            Test::IsEven => self.counters[lane].is_multiple_of(2),
            Test::HasNotes => !notes.is_empty(),
        })
    }

    fn apply(&mut self, commands: &mut Vec<(Job, usize)>) {
        for (job, lane) in commands.drain(..) {
            match job {
                Job::Spawn => self.bodies += 1,
                Job::DespawnAll => {
                    (0..std::mem::take(&mut self.bodies)).for_each(|_| self.send(REMOVALS, 0))
                }
                _ => self.send(lane, 1),
            }
        }
    }

    fn run(&mut self, schedule: usize, phases: &[PhasePlan]) -> Vec<String> {
        self.attach(schedule, phases);
        self.running = Some(schedule);
        for held in self.held.iter_mut().flatten() {
            held.sender.take_if(|sender| *sender == schedule);
        }
        let (mut failures, mut commands) = (Vec::new(), Vec::new());
        for (phase, (guard, systems)) in phases.iter().enumerate() {
            let is_running = self.holds(*guard, (schedule, phase, None, true));
            for (at, &((job, lane), guard)) in systems.iter().enumerate() {
                if let Job::SendWithWorld = job {
                    self.apply(&mut commands);
                }
                let (reader, mut count) = ((schedule, phase, Some(at), false), self.counters[lane]);
                match job {
                    _ if !(self.holds(guard, (schedule, phase, Some(at), true)) && is_running) => {
                        _ = self.take(reader, usize::MAX)
                    }
                    Job::Send => self.send(lane, count),
                    Job::SendWithWorld => self.send(lane, 2),
                    Job::Read { most } => {
                        self.take(reader, most).into_iter().for_each(|note| stir(&mut count, note))
                    }
                    Job::FailIfOdd => failures.extend((count % 2 == 1).then(|| count.to_string())),
                    Job::SendLater | Job::Spawn | Job::DespawnAll => commands.push((job, lane)),
                    Job::CountBodies => stir(&mut count, self.bodies),
                    Job::CountRemoved => {
                        stir(&mut count, self.take(reader, usize::MAX).len() as u32)
                    }
                }
                self.counters[lane] = count;
            }
            self.apply(&mut commands);
        }
        self.running = None;
        for (lane, held) in self.held.iter_mut().enumerate() {
            let readers = self.unread.values().filter(|(read, _)| *read == lane);
            let most_unread = readers.map(|(_, unread)| unread.len()).max().unwrap_or(0);
            let unread = held.split_off(held.len() - most_unread);
            held.retain(|held| held.sender.is_some());
            held.extend(unread);
        }
        failures
    }
}

fn play(plans: &[Vec<PhasePlan>; 2], steps: &[Step]) {
    let (mut world, mut model) = (World::new(), Model::default());
    world.insert_resource(Counter::<0>(0));
    world.insert_resource(Counter::<1>(0));
    world.include_in_snapshots::<Counter<0>>();
    world.include_in_snapshots::<Counter<1>>();
    let mut schedules = plans.each_ref().map(|phases| build(phases));
    let mut saved = (world.snapshot(), model.clone());
    for &step in steps {
        match step {
            Step::Run(index) => {
                let failed = schedules[index].run(&mut world).err();
                let failures = failed.iter().flat_map(|failed| failed.failures());
                let messages: Vec<_> = failures.map(|it| it.error().to_string()).collect();
                assert_eq!(messages, model.run(index, &plans[index]));
            }
            Step::Attach(index) => {
                schedules[index].attach(&mut world);
                model.attach(index, &plans[index]);
            }
            Step::Send => {
                world.send(Note::<0>(3));
                model.send(0, 3);
            }
            Step::Snapshot => {
                world.snapshot_into(&mut saved.0);
                saved.1 = model.clone();
            }
            Step::Restore => {
                world.restore(&saved.0);
                model = saved.1.clone();
            }
        }
        let compare =
            |first: Res<Counter<0>>, second: Res<Counter<1>>, mut notes: EventReader<Note<0>>| {
                assert_eq!([first.0, second.0], model.counters);
                assert_eq!(Vec::from_iter(notes.read().map(|note| note.0)), model.held(0));
            };
        world.run(compare).unwrap();
        assert_eq!(world.len() as u32, model.bodies);
    }
}

fn phases() -> impl Strategy<Value = Vec<PhasePlan>> {
    use Job::*;
    let reads = [Read { most: 1 }, Read { most: usize::MAX }, CountBodies, CountRemoved];
    let others = [Send, Send, SendLater, SendWithWorld, FailIfOdd, Spawn, DespawnAll];
    let guard = || option::weighted(0.3, (select(&[Test::IsEven, Test::HasNotes]), 0..2_usize));
    let job = (select([&reads[..], &others].concat()), 0..2_usize);
    vec((guard(), vec((job, guard()), 0..7)), 1..4)
}

fn step() -> impl Strategy<Value = Step> {
    use Step::*;
    select(&[Run(0), Run(0), Run(0), Run(1), Attach(1), Send, Snapshot, Restore])
}

proptest! {
    #![proptest_config(seeded(192))]

    #[test]
    fn schedules_do_what_a_sequential_model_does(plans in [phases(), phases()], steps in vec(step(), 1..24)) {
        for threads in [1, 4] {
            on_threads(threads, || play(&plans, &steps));
        }
    }
}
