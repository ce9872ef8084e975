//! Replication, in the cases that the Replica law does not reach.

#[path = "../allocations/counter.rs"]
#[allow(dead_code)]
mod counter;
mod delivery;
mod limits;
mod link;
mod mutation;
mod secrets;
mod types;
mod values;
