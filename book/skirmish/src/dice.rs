//! The game's only source of chance.

use bytemuck::Zeroable;
use vixen_ecs::Resource;

/// A linear congruential generator. It is saved and rolled back with the rest of the match.
#[derive(Clone, Debug, PartialEq, Zeroable, Resource)]
pub struct Dice(u64);

impl Dice {
    /// A number from 0 up to `sides`, which it excludes.
    pub fn below(&mut self, sides: u32) -> u32 {
        // These are Knuth's constants. Only the high bits are any good.
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 32) as u32 % sides
    }
}
