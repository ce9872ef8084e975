//! What the topics share.

pub mod components;
pub mod operations;

use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use proptest::test_runner::{Config, RngSeed};
use vixen_ecs::{Error, ErrorKind};

/// The same cases in every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[track_caller]
pub fn panic_message<R>(job: impl FnOnce() -> R) -> String {
    let payload = panic::catch_unwind(AssertUnwindSafe(job)).err().expect("it should panic");
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().expect("a message").to_string(),
    }
}

#[track_caller]
pub fn assert_mentions(message: impl Display, words: &[&str]) {
    let message = message.to_string();
    for word in words {
        assert!(message.contains(word), "no `{word}` in: {message}");
    }
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, Error>, kind: ErrorKind, words: &[&str]) {
    let error = result.err().expect("it should be refused");
    assert_eq!(error.kind(), kind, "{error}");
    assert_mentions(error, words);
}

/// Runs `job` with rayon limited to, or widened to, so many threads.
pub fn on_threads<R: Send>(threads: usize, job: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}
