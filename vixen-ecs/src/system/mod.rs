//! Functions that declare what they use, and running them.

mod claims;
mod command;
mod commands;
mod condition;
mod curiosity;
mod entry;
mod failure;
mod function;
mod into_system;
mod name;
mod param;
mod queue;
mod run;
mod schedule;
mod span;
mod time;
mod turn;

pub use commands::{Commands, ParCommands};
pub use condition::{Condition, InState, Not, in_state, not};
pub use failure::{RunError, RunFailure};
pub use into_system::{Conditional, IntoSystem};
pub use param::{
    Composite, Declarer, EventReader, EventWriter, Hierarchy, Local, ReadOnlyParam, Removed, Res,
    ResMut, Single, Supplier, SystemParam,
};
pub use run::Evaluate;
pub use schedule::{Phase, Schedule};
pub use time::{FixedStep, Time, Timer};
