//! Whole frames of five kinds of game. Each module has the rules that every library follows.
//!
//! No step depends on the order of its entities, and commands apply at the end of a frame.

pub mod army;
pub mod battle;
pub mod bullets;
pub mod colony;
pub mod rollback;

use crate::checksum::Checksum;
use crate::sample::{Sample, time};

#[derive(Clone, Copy)]
pub enum Frame {
    Battle,
    Bullets,
    Army,
    Colony,
    /// One entity in so many moves.
    Rollback {
        one_in: usize,
    },
}

/// Enough for the number of bullets to settle, and for the first ships to die.
pub const WARM_UP_FRAMES: usize = 120;
const TIMED_FRAMES: usize = 60;

/// The mean cost of a frame, once the game is under way.
pub fn time_frames<World>(
    world: &mut World,
    mut frame: impl FnMut(&mut World),
    check: impl Fn(&mut World) -> Checksum,
) -> Sample {
    let mut play = |frames| (0..frames).for_each(|_| frame(world));
    play(WARM_UP_FRAMES);
    let total = time(|| play(TIMED_FRAMES)).checked(check(world));
    Sample { cost: total.cost / TIMED_FRAMES as f64, ..total }
}

/// Declares the components of the frames, beside those of [`declare_row`](crate::declare_row).
#[macro_export]
macro_rules! declare_frames {
    (#[$derive:meta]) => {
        $crate::declare_battle!(#[$derive]);
        $crate::declare_bullets!(#[$derive]);
        $crate::declare_army!(#[$derive]);
        $crate::declare_colony!(#[$derive]);
    };
}

/// Declares components that are one `u32` each.
#[macro_export]
macro_rules! declare_counters {
    (#[$derive:meta] $($name:ident)*) => {$(
        #[derive(Clone, Copy)]
        #[$derive]
        pub struct $name(pub u32);

        impl $crate::checksum::Digest for $name {
            fn digest(&self) -> u64 {
                $crate::checksum::Digest::digest(&self.0)
            }
        }
    )*};
}
