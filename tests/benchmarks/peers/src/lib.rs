//! The workloads, and how the other libraries run them.
//!
//! Nothing here depends on Vixen, so a change to Vixen does not compile the peers' code again.
//!
//! Each library's module has a `run`, which builds a new world, does a workload once through each
//! API that may be the library's fastest, and returns a [`Sample`] for each. It returns none for a
//! workload that the library has no feature for.

pub mod bevy;
pub mod flecs;
pub mod floor;
pub mod hecs;
pub mod shipyard;
pub mod sky;

pub mod calls;
pub mod checksum;
pub mod frames;
pub mod game;
pub mod heap;
pub mod sample;
pub mod workload;

mod components;

pub use sample::Sample;
pub use workload::Workload;
