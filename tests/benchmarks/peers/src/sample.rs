//! Timing one piece of work.

use std::hint::black_box;
use std::ops::Add;
use std::time::Instant;

use crate::checksum::Checksum;

/// What some work cost, in nanoseconds or bytes, and what it left behind.
#[derive(Clone, Copy)]
pub struct Sample {
    pub cost: f64,
    pub checksum: Checksum,
}

impl Add for Sample {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.cost += other.cost;
        self.checksum += other.checksum;
        self
    }
}

/// A cost that counts only once its work is checked. It keeps the output, so its drop is untimed.
#[must_use]
pub struct Unchecked<Output> {
    pub(crate) cost: f64,
    pub(crate) output: Output,
}

impl<Output> Unchecked<Output> {
    /// For work that no other contender repeats, so that there is nothing to check it against.
    pub fn cost(self) -> f64 {
        self.cost
    }

    pub fn checked(self, checksum: Checksum) -> Sample {
        self.checked_by(|_| checksum)
    }

    pub fn checked_by(self, check: impl FnOnce(Output) -> Checksum) -> Sample {
        Sample { cost: self.cost, checksum: check(self.output) }
    }
}

impl Unchecked<u32> {
    /// For work that only reads, and returns a [`tally`](crate::workload::tally) of what it saw.
    pub fn checked_by_tally(self) -> Sample {
        self.checked_by(|total| Checksum::of([total]))
    }
}

/// Times one call.
#[inline(never)]
pub fn time<Output>(work: impl FnOnce() -> Output) -> Unchecked<Output> {
    let start = Instant::now();
    let output = black_box(black_box(work)());
    Unchecked { cost: start.elapsed().as_nanos() as f64, output }
}

/// Times a pass over `size` entities that is too short to time alone: the mean of several, after
/// one that warms the caches.
pub fn time_passes<Output>(size: usize, mut pass: impl FnMut() -> Output) -> Unchecked<Output> {
    let count = (1_000_000 / size).clamp(3, 100);
    // Opaque, or the compiler could merge passes.
    let pass: &mut dyn FnMut() -> Output = black_box(&mut pass);
    let warm_up = pass();
    let total = time(|| (0..count).fold(warm_up, |_, _| pass()));
    Unchecked { cost: total.cost / count as f64, ..total }
}

/// The second of two samples, for which the tables and buffers exist already.
pub fn warm(mut sample: impl FnMut() -> Sample) -> Sample {
    sample();
    sample()
}

/// Times `work` on each half of `items`, and checks after each, for work that leaves nothing to
/// check at its end.
pub fn time_halves<World, T>(
    world: &mut World,
    items: &[T],
    work: impl Fn(&mut World, &[T]),
    check: impl Fn(&mut World) -> Checksum,
) -> Sample {
    let (first, second) = items.split_at(items.len() / 2);
    let mut sample = |half| time(|| work(world, half)).checked(check(world));
    sample(first) + sample(second)
}

/// Times `change` and then `undo`, [`warm`], and checks after each.
pub fn time_there_and_back<World>(
    world: &mut World,
    change: impl Fn(&mut World),
    undo: impl Fn(&mut World),
    check: impl Fn(&mut World) -> Checksum,
) -> Sample {
    warm(|| {
        time(|| change(world)).checked(check(world)) + time(|| undo(world)).checked(check(world))
    })
}

/// Times `hash`. No two libraries' hashes are equal, so this checks that it repeats and that it
/// notices `disturb`, and leaves `check` to show that the worlds were equal.
pub fn time_hashing<World>(
    world: &mut World,
    size: usize,
    mut hash: impl FnMut(&mut World) -> u64,
    disturb: impl Fn(&mut World),
    check: impl Fn(&mut World) -> Checksum,
) -> Sample {
    time_passes(size, || hash(world)).checked_by(|before| {
        assert_eq!(hash(world), before, "the hash does not repeat");
        disturb(world);
        assert_ne!(hash(world), before, "the hash misses a change");
        check(world)
    })
}
