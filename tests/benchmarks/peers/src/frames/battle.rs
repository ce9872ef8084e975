//! A battle of ships and their bullets. Every library takes these steps, in this order:
//!
//! | Step | |
//! |---|---|
//! | muster | Each ship enters its handle and its position in the [`Roster`]. |
//! | fire | Each ship that is loaded, and is not `Dazed`, spawns a bullet whose `Target` is another. |
//! | recover | Each `Dazed` counts down, and is removed at zero. |
//! | fly | Ships and bullets move. |
//! | collide | Each bullet looks its target up. A hit dents the `Hull` and inserts `Dazed`. A bullet is despawned when it hits, when it has passed, and when its target is gone. |
//! | respawn | Each ship with no `Hull` left is despawned, and a new one takes its berth. |

use glam::Vec3;

use crate::workload::scramble;

pub const SHIPS: u32 = 2_000;
pub const RELOAD_FRAMES: u32 = 6;
const BULLET_SPEED: f32 = 120.0;
const HIT_RADIUS: f32 = 1.5;

/// The ship in each berth, and where it is.
pub struct Roster<Handle>(Vec<Option<(Handle, Vec3)>>);

impl<Handle: Copy> Default for Roster<Handle> {
    fn default() -> Self {
        Self(vec![None; SHIPS as usize])
    }
}

impl<Handle: Copy> Roster<Handle> {
    #[inline]
    pub fn enter(&mut self, berth: u32, ship: Handle, position: Vec3) {
        self.0[berth as usize] = Some((ship, position));
    }

    /// The target and the velocity of a ship's next bullet.
    #[inline]
    pub fn aim(&self, berth: u32, from: Vec3) -> (Handle, Vec3) {
        let roll = scramble(from.x.to_bits().into()) as u32;
        let enemy = (berth + 1 + roll % (SHIPS - 1)) % SHIPS;
        let (target, position) = self.0[enemy as usize].expect("every berth has a ship");
        (target, (position - from).normalize_or(Vec3::X) * BULLET_SPEED)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flight {
    Closing,
    Hit,
    Missed,
}

impl Flight {
    #[inline]
    pub fn of(bullet: Vec3, velocity: Vec3, target: Vec3) -> Self {
        let gap = target - bullet;
        if gap.length_squared() < HIT_RADIUS * HIT_RADIUS {
            Self::Hit
        } else if gap.dot(velocity) < 0.0 {
            Self::Missed
        } else {
            Self::Closing
        }
    }
}

/// Declares the components of a ship.
#[macro_export]
macro_rules! declare_battle {
    (#[$derive:meta]) => {
        $crate::declare_counters!(#[$derive] Berth Hull Gun Dazed);

        pub type Ship = (Berth, Hull, Gun, Position, Velocity);
        /// What is checked, of a ship or a bullet.
        pub type Combatant<'a> = (&'a Position, Option<&'a Hull>, Option<&'a Gun>, Option<&'a Dazed>);

        #[inline]
        pub fn ship(berth: u32) -> Ship {
            let vector = |stream| Vec3::from($crate::workload::floats(berth as usize, stream));
            let gun = Gun(berth % $crate::frames::battle::RELOAD_FRAMES);
            (Berth(berth), Hull(8), gun, Position(vector(1)), Velocity((vector(3) - 50.0) / 25.0))
        }

        impl Hull {
            #[inline]
            pub fn dent(&mut self) {
                self.0 = self.0.saturating_sub(1);
            }
        }

        impl Gun {
            /// Passes a frame, and says whether it fires in that.
            #[inline]
            pub fn fires(&mut self) -> bool {
                self.0 = (self.0 + 1) % $crate::frames::battle::RELOAD_FRAMES;
                self.0 == 0
            }
        }

        impl Dazed {
            pub const BY_A_HIT: Self = Self(4);

            /// Passes a frame, and says whether that was its last.
            #[inline]
            pub fn wears_off(&mut self) -> bool {
                self.0 -= 1;
                self.0 == 0
            }
        }
    };
}
