//! The whole frames in sky_ecs.

mod army;
mod battle;
mod bullets;
mod colony;
mod rollback;

use crate::frames::Frame;
use crate::sample::Sample;

pub fn run(frame: Frame) -> Vec<Sample> {
    match frame {
        Frame::Battle => vec![battle::frame()],
        Frame::Bullets => vec![bullets::frame()],
        Frame::Army => vec![army::frame()],
        Frame::Colony => vec![colony::frame()],
        Frame::Rollback { one_in } => vec![rollback::frame(one_in)],
    }
}
