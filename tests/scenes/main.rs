//! Scene files: reading, writing, editing, and both formats against each other.

mod binary;
mod capture;
mod components;
mod editing;
mod errors;
mod evolution;
mod files;
mod foreign;
mod forms;
mod hints;
mod ids;
mod large_values;
mod lifecycle;
mod limits;
mod maps;
mod mutation;
mod parsers;
mod prefabs;
mod relations;
mod retired;
mod round_trip;
mod saves;
mod serde_twins;
mod snapshot_bytes;
mod sync;
