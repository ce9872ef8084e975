//! Checking a law on many games.

use std::cell::Cell;
use std::env;
use std::hash::{BuildHasher, RandomState};

use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestError, TestRunner};

use crate::generator::{Story, story};

const QUICK_STEPS: usize = 2500;
const BRIEF_STEPS: usize = 10;
const CASES_AT_ONCE: u32 = 8;

fn wanted_steps() -> usize {
    match env::var("VIXEN_LAW_STEPS") {
        Ok(steps) => steps.parse().expect("VIXEN_LAW_STEPS is a number"),
        Err(_) => QUICK_STEPS,
    }
}

pub fn seed() -> u64 {
    match env::var("VIXEN_LAW_SEED").as_deref() {
        Ok("fresh") => RandomState::new().hash_one(0),
        Ok(seed) => seed.parse().expect("VIXEN_LAW_SEED is a number, or `fresh`"),
        Err(_) => 1,
    }
}

pub fn runner(seed: u64) -> TestRunner {
    TestRunner::new(Config {
        cases: CASES_AT_ONCE,
        rng_seed: RngSeed::Fixed(seed),
        max_shrink_iters: 2000,
        failure_persistence: None,
        ..Config::default()
    })
}

/// Panics with the smallest story that it finds for which `law` fails.
pub fn check(law: impl Fn(&Story) -> TestCaseResult) {
    check_counting(|story| story.before.len() + story.after.len(), law);
}

/// For a law that takes only a few steps of each story. Returns how many stories it has tried.
pub fn check_briefly(law: impl Fn(&Story) -> TestCaseResult) -> usize {
    check_counting(|_| BRIEF_STEPS, law) / BRIEF_STEPS
}

fn check_counting(steps_in: fn(&Story) -> usize, law: impl Fn(&Story) -> TestCaseResult) -> usize {
    let seed = seed();
    let steps = Cell::new(0);
    let mut round = 0;
    while steps.get() < wanted_steps() {
        let outcome = runner(seed.rotate_left(32) ^ round).run(&story(), |story| {
            steps.set(steps.get() + steps_in(&story));
            law(&story)
        });
        if let Err(TestError::Fail(why, story)) = &outcome {
            panic!("with VIXEN_LAW_SEED={seed}: {why}\n{story:?}");
        }
        outcome.unwrap();
        round += 1;
    }
    println!("it held for {} steps, with VIXEN_LAW_SEED={seed}", steps.get());
    steps.get()
}
