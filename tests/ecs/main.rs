//! What vixen-ecs promises, tested through its public API.

mod by_name;
mod collections;
mod derives;
mod edges;
mod editing;
mod isotopes;
mod kinds;
mod lifecycle;
mod model;
mod order;
mod propagation;
mod queries;
mod registry;
mod relations;
mod resources;
mod rule;
mod snapshots;
mod support;
mod systems;
mod versions;
