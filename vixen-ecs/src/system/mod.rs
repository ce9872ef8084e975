//! Functions that declare what they use, and running them.

mod claims;
mod command;
mod commands;
mod entry;
mod failure;
mod function;
mod into_system;
mod name;
mod param;
mod queue;
mod run;
mod schedule;
mod turn;

pub use commands::{Commands, ParCommands};
pub use failure::{RunError, RunFailure};
pub use into_system::{Condition, Conditional, IntoSystem};
pub use param::{
    Composite, Declarer, EventReader, EventWriter, Hierarchy, Local, ReadOnlyParam, Removed, Res,
    ResMut, Supplier, SystemParam,
};
pub use schedule::{Phase, Schedule};
