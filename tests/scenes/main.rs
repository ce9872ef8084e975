//! Scene files: reading, writing, editing, and both formats against each other.

mod binary;
mod capture;
mod components;
mod editing;
mod errors;
mod evolution;
mod files;
mod forms;
mod ids;
mod large_values;
mod lifecycle;
mod limits;
mod mutation;
mod prefabs;
mod round_trip;
mod serde_twins;
mod sync;
