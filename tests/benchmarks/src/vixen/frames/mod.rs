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
use vixen_scene::Recording;

const RECORDED_BYTES: usize = 64 << 20;

/// A world with this resource has its frames watched.
#[derive(Clone, Copy)]
pub enum Watching {
    Timings,
    Recording,
}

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
    let watching = world.remove_resource().ok();
    schedule.measure(matches!(watching, Some(Watching::Timings)));
    let mut recording = Recording::new(RECORDED_BYTES);
    let mut numbers = 0..;
    let frame = |world: &mut World| match watching {
        Some(Watching::Recording) => {
            recording.run(numbers.next().unwrap(), &mut schedule, world).unwrap()
        }
        _ => schedule.run(world).unwrap(),
    };
    time_frames(&mut world, frame, |world| check(world))
}
