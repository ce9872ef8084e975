//! The game's clock, steps of one length, and timers.

mod clock;
mod fixed_step;
mod timer;

pub use clock::Time;
pub use fixed_step::FixedStep;
pub use timer::Timer;
