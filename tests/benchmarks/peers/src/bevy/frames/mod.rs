//! The whole frames in bevy.

mod army;
mod battle;
mod bullets;
mod colony;
mod rollback;

use bevy_ecs::schedule::{Schedule, SingleThreadedExecutor};

use crate::frames::Frame;
use crate::sample::Sample;

pub fn run(frame: Frame) -> Vec<Sample> {
    match frame {
        Frame::Battle => battle::frame(),
        Frame::Bullets => vec![bullets::frame()],
        Frame::Army => vec![army::frame()],
        Frame::Colony => vec![colony::frame()],
        Frame::Rollback { one_in } => vec![rollback::frame(one_in)],
    }
}

/// Its systems run in the order of a chain, on one thread, and their commands apply at its end.
fn one_thread() -> Schedule {
    let mut schedule = Schedule::default();
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule
}
