//! Systems, their parameters, and schedules.

mod changes;
mod commands;
mod conflicts;
mod random;
mod running;
