//! A colony of pawns. Six traits and four states spread them over 256 tables.
//!
//! | Step | |
//! |---|---|
//! | 100 needs | Each tends one of ten gauges, in the pawns that have one state and two traits. |
//! | 4 changes | Each counts down the `Patience` of the pawns in one state, and at zero exchanges that state for the next. |

use crate::workload::scramble;

pub const PAWNS: u32 = 5_000;

/// A bit for each of the six traits.
pub fn traits_of(pawn: u32) -> usize {
    scramble(pawn.into()) as usize % 64
}

/// Declares the components of a pawn, beside the gauges and the tags.
#[macro_export]
macro_rules! declare_colony {
    (#[$derive:meta]) => {
        $crate::declare_extras!(@tags #[$derive] Idle Walking Working Resting);

        #[derive(Clone, Copy)]
        #[$derive]
        pub struct Patience {
            left: u32,
            whole: u32,
        }

        impl Patience {
            /// Passes a frame, and says whether the pawn then does something else.
            #[inline]
            pub fn runs_out(&mut self) -> bool {
                self.left -= 1;
                let is_over = self.left == 0;
                if is_over {
                    self.left = self.whole;
                }
                is_over
            }
        }

        pub type Pawn = (Patience, Idle, Gauge0, Gauge1, Gauge2, Gauge3, Gauge4);
        pub type MoreGauges = (Gauge5, Gauge6, Gauge7, Gauge8, Gauge9);
        /// What is checked of a pawn.
        pub type Needs<'a> = (&'a Gauge0, &'a Gauge3, &'a Gauge6, &'a Gauge9);

        pub fn pawn(index: u32) -> (Pawn, MoreGauges) {
            let whole = 10 + index % 41;
            let [a, b, c, d, e] = $crate::workload::floats(index as usize, 7);
            let patience = Patience { left: whole, whole };
            let first = (patience, Idle, a.into(), b.into(), c.into(), d.into(), e.into());
            (first, (a.into(), b.into(), c.into(), d.into(), e.into()))
        }
    };
}

/// Calls a generic function for each need, with its gauge, its state and its two traits.
#[macro_export]
macro_rules! for_each_need {
    ($function:ident($($argument:expr),*)) => {
        $crate::for_each_gauge!(Gauge => {
            $function::<Gauge, Idle, Tag0, Tag1>($($argument),*);
            $function::<Gauge, Walking, Tag1, Tag2>($($argument),*);
            $function::<Gauge, Working, Tag2, Tag3>($($argument),*);
            $function::<Gauge, Resting, Tag3, Tag4>($($argument),*);
            $function::<Gauge, Idle, Tag4, Tag5>($($argument),*);
            $function::<Gauge, Walking, Tag5, Tag0>($($argument),*);
            $function::<Gauge, Working, Tag0, Tag2>($($argument),*);
            $function::<Gauge, Resting, Tag1, Tag3>($($argument),*);
            $function::<Gauge, Walking, Tag2, Tag4>($($argument),*);
            $function::<Gauge, Working, Tag3, Tag5>($($argument),*);
        })
    };
}

/// Calls a generic function for each state, with that and the next.
#[macro_export]
macro_rules! for_each_change {
    ($function:ident($($argument:expr),*)) => {{
        $function::<Idle, Walking>($($argument),*);
        $function::<Walking, Working>($($argument),*);
        $function::<Working, Resting>($($argument),*);
        $function::<Resting, Idle>($($argument),*);
    }};
}

/// A component that is one float.
pub trait Need: Copy + From<f32> + Into<f32> + Send + Sync + 'static {
    #[inline(always)]
    fn tend(&mut self) {
        *self = ((*self).into() * 0.99 + 0.5).into();
    }
}

impl<T: Copy + From<f32> + Into<f32> + Send + Sync + 'static> Need for T {}
