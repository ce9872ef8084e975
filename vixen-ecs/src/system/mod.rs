//! Functions that declare what they use, and running them.

mod claims;
mod commands;
mod function;
mod param;
mod queue;
mod run;
mod schedule;
mod stage;

pub use commands::Commands;
pub use function::IntoSystem;
pub use param::{Local, Res, ResMut, SystemParam};
pub use run::{RunError, RunFailure};
pub use schedule::Schedule;
