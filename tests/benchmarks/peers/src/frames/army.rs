//! An army of units, each a tree of five nodes: its feet, and the [`LIMBS`].
//!
//! | Step | |
//! |---|---|
//! | hunt | Each unit looks up where its `Prey` is `Placed`, and steps towards that. If the prey is gone, it takes the one that now has that post. |
//! | place | Each node is `Placed`, from its `Stance` and from where its parent is. |
//! | relieve | One unit in 400 is despawned, and a new one is built at its post. |

use glam::Vec2;

use crate::workload::{floats, scramble};

pub const UNITS: u32 = 2_000;
const FRAMES_OF_DUTY: u32 = 400;

/// For each node but the feet, which are node 0, the node that it hangs on: torso, head, arm, spear.
pub const LIMBS: [usize; 4] = [0, 1, 1, 3];

/// A position, and a heading of length 1.
pub type Footing = [Vec2; 2];

#[inline(always)]
pub fn place(own: Footing, above: Footing) -> Footing {
    [above[0] + above[1].rotate(own[0]), above[1].rotate(own[1])]
}

#[inline(always)]
pub fn chase(own: &mut Footing, prey: Footing) {
    own[1] = (prey[0] - own[0]).normalize_or(own[1]);
    own[0] += own[1] * 0.05;
}

pub fn first_footing(post: u32, node: usize) -> Footing {
    let [x, y, angle] = floats(post as usize * 5 + node, 6);
    let reach = if node == 0 { 1.0 } else { 0.01 };
    [Vec2::new(x, y) * reach, Vec2::from_angle(angle)]
}

/// The unit at each post, and the frame.
pub struct Muster<Handle> {
    pub units: Vec<Handle>,
    pub frame: u32,
}

impl<Handle: Copy> Muster<Handle> {
    pub fn new(units: Vec<Handle>) -> Self {
        Self { units, frame: 0 }
    }

    #[inline]
    pub fn prey_of(&self, post: u32) -> Handle {
        self.units[scramble(post.into()) as usize % self.units.len()]
    }

    /// Passes a frame, and gives the posts that are relieved in it.
    pub fn relieved(&mut self) -> impl Iterator<Item = u32> + use<Handle> {
        self.frame += 1;
        (self.frame % FRAMES_OF_DUTY..self.units.len() as u32).step_by(FRAMES_OF_DUTY as usize)
    }
}

/// Declares the components of the nodes. Each library has its own `Prey`.
#[macro_export]
macro_rules! declare_army {
    (#[$derive:meta]) => {
        $crate::declare_counters!(
            #[$derive]
            Post
        );

        #[derive(Clone, Copy)]
        #[$derive]
        pub struct Stance(pub $crate::frames::army::Footing);

        #[derive(Clone, Copy)]
        #[$derive]
        pub struct Placed(pub $crate::frames::army::Footing);

        impl $crate::checksum::Digest for Placed {
            fn digest(&self) -> u64 {
                let [position, heading] = self.0;
                $crate::checksum::Digest::digest(&[position.x, position.y, heading.x, heading.y])
            }
        }

        #[inline]
        pub fn node(post: u32, node: usize) -> (Stance, Placed) {
            let footing = $crate::frames::army::first_footing(post, node);
            (Stance(footing), Placed(footing))
        }
    };
}
