//! The whole frames in Vixen, each as a schedule of ordinary systems.

pub mod army;
mod battle;
pub mod bullets;
mod colony;
mod rollback;

use peers::Sample;
use peers::checksum::Checksum;
use peers::frames::{Frame, time_frames};
use rayon::ThreadPoolBuilder;
use vixen_ecs::prelude::*;

pub fn run(frame: Frame, world: World) -> Sample {
    match frame {
        Frame::Battle => battle::frame(world),
        Frame::Bullets => bullets::frame(world, 1),
        Frame::Army => army::frame(world, 1),
        Frame::Colony => colony::frame(world),
        Frame::Rollback { one_in } => rollback::frame(world, one_in),
    }
}

pub fn on_threads<R: Send>(count: usize, play: impl FnOnce() -> R + Send) -> R {
    ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(play)
}

fn play(mut world: World, mut schedule: Schedule, check: fn(&World) -> Checksum) -> Sample {
    time_frames(&mut world, |world| schedule.run(world).unwrap(), |world| check(world))
}
