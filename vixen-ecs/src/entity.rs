//! The handle of an entity.

use std::cmp::Ordering;
use std::fmt;

use bytemuck::Zeroable;

/// A handle to an entity: eight opaque bytes.
///
/// A handle outlives its entity harmlessly. Once the entity is despawned, the
/// handle names nothing, however often its slot is used again.
///
/// ```
/// # use vixen_ecs::prelude::*;
/// let mut world = World::new();
/// let first = world.spawn(());
/// world.despawn(first)?;
/// let second = world.spawn(());
/// assert!(world.contains(second) && !world.contains(first));
/// assert!(!world.contains(Entity::NONE));
/// # Ok::<(), vixen_ecs::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Zeroable)]
#[repr(C, align(8))]
pub struct Entity {
    /// The generation, above the index. It starts at 1, which keeps `NONE` from ever being alive.
    // Two halves that are stored apart and then loaded together would stall the processor.
    bits: u64,
}

/// By index, and then by generation.
impl Ord for Entity {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.bits.rotate_left(32).cmp(&other.bits.rotate_left(32))
    }
}

impl PartialOrd for Entity {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Entity {
    /// No entity. This is the zero of `Entity`, and it is never alive.
    pub const NONE: Self = Self::new(0, 0);

    /// Whether this is [`Entity::NONE`].
    #[inline]
    pub const fn is_none(self) -> bool {
        self.generation() == 0
    }

    /// The handle as a number, for the user data of a physics engine or a packet.
    /// [`Entity::NONE`] is 0.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.bits
    }

    /// The handle that gave these bits in [`to_bits`](Self::to_bits). Any number is safe to pass.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        match (bits >> 32) as u32 {
            0 => Self::NONE,
            generation => Self::new(bits as u32, generation),
        }
    }

    #[inline]
    pub(crate) const fn new(index: u32, generation: u32) -> Self {
        Self { bits: (generation as u64) << 32 | index as u64 }
    }

    #[inline(always)]
    pub(crate) const fn index(self) -> usize {
        self.bits as u32 as usize
    }

    #[inline(always)]
    pub(crate) const fn generation(self) -> u32 {
        (self.bits >> 32) as u32
    }

    /// The handle that is displayed so.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (index, generation) = text.split_once('v')?;
        Self::new(index.parse().ok()?, generation.parse().ok()?).some()
    }

    #[inline]
    pub(crate) fn some(self) -> Option<Self> {
        if self.is_none() { None } else { Some(self) }
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_none() {
            f.write_str("NONE")
        } else {
            write!(f, "{}v{}", self.index(), self.generation())
        }
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
