//! A bullet hell, with 40,000 shots in the air.
//!
//! | Step | |
//! |---|---|
//! | emit | Each `Emitter` spawns a shot: in turn a plain one, one with a `Curve` and one with a `Thrust`. |
//! | curve, thrust | Those two kinds change their velocities. |
//! | fly, age | Every shot moves, and loses a frame of its `Life`. |
//! | graze | The shots near the player are counted. |
//! | cull | Each shot with no `Life` left is despawned. |

use glam::Vec3;

pub const EMITTERS: u32 = 400;
pub const LIFE: u32 = 100;
const PLAYER: Vec3 = Vec3::new(50.0, 50.0, 0.0);

#[inline(always)]
pub fn curve(velocity: &mut Vec3, rate: f32) {
    *velocity += Vec3::new(-velocity.y, velocity.x, 0.0) * rate;
}

#[inline(always)]
pub fn grazes(position: Vec3) -> bool {
    position.distance_squared(PLAYER) < 400.0
}

/// Declares the components of emitters and shots.
#[macro_export]
macro_rules! declare_bullets {
    (#[$derive:meta]) => {
        $crate::declare_counters!(#[$derive] Life);
        $crate::declare_extras!(@floats #[$derive] Curve Thrust);

        #[derive(Clone, Copy)]
        #[$derive]
        pub struct Emitter {
            at: Vec3,
            aim: Vec3,
            kind: u32,
        }

        pub type Shot = (Position, Velocity, Life);

        pub enum Emitted {
            Plain(Shot),
            Curving((Position, Velocity, Life, Curve)),
            Thrusting((Position, Velocity, Life, Thrust)),
        }

        pub fn emitters(count: u32) -> impl ExactSizeIterator<Item = (Emitter,)> {
            (0..count).map(|index| {
                let [x, y, angle] = $crate::workload::floats(index as usize, 5);
                let aim = Vec3::new(angle.cos(), angle.sin(), 0.0) * 20.0;
                (Emitter { at: Vec3::new(x, y, 0.0), aim, kind: index % 3 },)
            })
        }

        impl Emitter {
            #[inline]
            pub fn emit(&mut self) -> Emitted {
                $crate::frames::bullets::curve(&mut self.aim, 0.05);
                let position = Position(self.at);
                let velocity = Velocity(self.aim);
                let life = Life($crate::frames::bullets::LIFE);
                match self.kind {
                    0 => Emitted::Plain((position, velocity, life)),
                    1 => Emitted::Curving((position, velocity, life, Curve(0.02))),
                    _ => Emitted::Thrusting((position, velocity, life, Thrust(1.01))),
                }
            }
        }
    };
}
