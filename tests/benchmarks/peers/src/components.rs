//! The component types. Macros declare them, so that Vixen's crate gets the same fields under its
//! own derive.

use bevy_ecs::prelude::Component as Bevy;
use flecs_ecs::macros::Component as Flecs;
use glam::{Mat4, Vec3};
use serde::{Deserialize, Serialize};
use shipyard::Component as Shipyard;

/// Declares the four components of a row, from the `Mat4` and `Vec3` that are in scope.
#[macro_export]
macro_rules! declare_row {
    ($(#[$derive:meta])*) => {
        $crate::declare_row!(@ $(#[$derive])* Transform(Mat4));
        $crate::declare_row!(@ $(#[$derive])* Position(Vec3));
        $crate::declare_row!(@ $(#[$derive])* Rotation(Vec3));
        $crate::declare_row!(@ $(#[$derive])* Velocity(Vec3));

        pub type Row = (Transform, Position, Rotation, Velocity);
        pub type RowRef<'a> = (&'a Transform, &'a Position, &'a Rotation, &'a Velocity);

        pub fn rows(count: usize) -> impl ExactSizeIterator<Item = Row> {
            use $crate::workload::{floats, matrix};
            (0..count).map(|index| {
                (
                    Transform(Mat4::from_cols_array(&matrix(index))),
                    Position(floats(index, 1).into()),
                    Rotation(floats(index, 2).into()),
                    Velocity(floats(index, 3).into()),
                )
            })
        }
    };
    (@ $(#[$derive:meta])* $name:ident($field:ty)) => {
        #[derive(Clone, Copy)]
        $(#[$derive])*
        pub struct $name(pub $field);

        impl $crate::checksum::Digest for $name {
            fn digest(&self) -> u64 {
                $crate::checksum::Digest::digest(self.0.as_ref())
            }
        }
    };
}

/// Declares four vectors that are structs with named fields, as much of a game's own data is.
#[macro_export]
macro_rules! declare_pose {
    ($(#[$derive:meta])*) => {
        $crate::declare_pose!(@ $(#[$derive])* Place);
        $crate::declare_pose!(@ $(#[$derive])* Facing);
        $crate::declare_pose!(@ $(#[$derive])* Drift);
        $crate::declare_pose!(@ $(#[$derive])* Extent);

        pub type Pose = (Place, Facing, Drift, Extent);
        pub type PoseRef<'a> = (&'a Place, &'a Facing, &'a Drift, &'a Extent);

        pub fn poses(count: usize) -> impl ExactSizeIterator<Item = Pose> {
            (0..count).map(|index| {
                let [a, b, c, d] = [0, 1, 2, 3].map(|it| $crate::workload::floats(index, it));
                (a.into(), b.into(), c.into(), d.into())
            })
        }
    };
    (@ $(#[$derive:meta])* $name:ident) => {
        #[derive(Clone, Copy)]
        $(#[$derive])*
        pub struct $name {
            x: f32,
            y: f32,
            z: f32,
        }

        impl From<[f32; 3]> for $name {
            fn from([x, y, z]: [f32; 3]) -> Self {
                Self { x, y, z }
            }
        }

        impl $crate::checksum::Digest for $name {
            fn digest(&self) -> u64 {
                $crate::checksum::Digest::digest(&[self.x, self.y, self.z])
            }
        }
    };
}

/// Declares the components that are not in a row, beside those of [`declare_row`].
#[macro_export]
macro_rules! declare_extras {
    (all: #[$derive:meta], sparse: $(#[$sparse:meta])*, tracked: $(#[$tracked:meta])* $(,)?) => {
        $crate::declare_extras!(@float #[$derive] $(#[$sparse])* Stunned);
        $crate::declare_extras!(@float #[$derive] $(#[$tracked])* Health);
        $crate::declare_extras!(@floats #[$derive]
            Charge Gauge0 Gauge1 Gauge2 Gauge3 Gauge4 Gauge5 Gauge6 Gauge7 Gauge8 Gauge9);
        $crate::declare_extras!(@tags #[$derive]
            Tag0 Tag1 Tag2 Tag3 Tag4 Tag5 Tag6 Tag7 Tag8 Tag9 Tag10 Tag11 Tag12 Tag13);

        /// With a row, these make eight components.
        pub const FOUR_GAUGES: (Gauge0, Gauge1, Gauge2, Gauge3) =
            (Gauge0(0.0), Gauge1(1.0), Gauge2(2.0), Gauge3(3.0));

        /// What lies under the top of a tree: two of one shape, and two of another, in turns.
        pub fn parts() -> [((Transform, Position), (Transform, Position, Charge)); 2] {
            let mut rows = rows(4).map(|(transform, position, ..)| (transform, position));
            let mut next = || rows.next().unwrap();
            [1.0, 2.0].map(|charge| {
                let (plain, (transform, position)) = (next(), next());
                (plain, (transform, position, Charge(charge)))
            })
        }

        /// The 24 bytes of each row that say how it moves.
        pub fn movers(count: usize) -> impl ExactSizeIterator<Item = (Position, Velocity)> {
            rows(count).map(|(_, position, _, velocity)| (position, velocity))
        }
    };
    (@tags #[$derive:meta] $($name:ident)*) => {
        $(#[derive(Clone, Copy, Default)] #[$derive] pub struct $name;)*
    };
    (@floats #[$derive:meta] $($name:ident)*) => {
        $($crate::declare_extras!(@float #[$derive] $name);)*
    };
    (@float $(#[$derive:meta])* $name:ident) => {
        #[derive(Clone, Copy, PartialEq)]
        $(#[$derive])*
        pub struct $name(pub f32);

        impl From<$name> for f32 {
            #[inline]
            fn from(component: $name) -> Self {
                component.0
            }
        }

        impl From<f32> for $name {
            fn from(value: f32) -> Self {
                Self(value)
            }
        }

        impl $crate::checksum::Digest for $name {
            fn digest(&self) -> u64 {
                $crate::checksum::Digest::digest(&self.0)
            }
        }
    };
}

/// Declares the components that only the [games' workloads](crate::game) use.
#[macro_export]
macro_rules! declare_game {
    (#[$derive:meta]) => {
        #[derive(Clone, Copy)]
        #[$derive]
        pub struct Score(pub u32);

        $crate::declare_row!(@ #[$derive] Global(Mat4));
        $crate::declare_frames!(#[$derive]);

        pub fn scores(count: usize) -> impl ExactSizeIterator<Item = Score> {
            (0..count as u32).map(|index| Score(index % 100))
        }

        /// The nodes of the tree, before any has been placed.
        pub fn nodes(count: usize) -> impl ExactSizeIterator<Item = (Transform, Global)> {
            (0..count).map(|index| (Transform($crate::game::tree::local(index)), Global(Mat4::ZERO)))
        }
    };
}

/// Declares 30 sparse tags, and runs a block for each.
#[macro_export]
macro_rules! for_each_sparse_type {
    (#[$derive:meta] #[$sparse:meta] $alias:ident => $body:block) => {
        $crate::for_each_sparse_type!(@ #[$derive] #[$sparse] $alias $body
            S0 S1 S2 S3 S4 S5 S6 S7 S8 S9 S10 S11 S12 S13 S14
            S15 S16 S17 S18 S19 S20 S21 S22 S23 S24 S25 S26 S27 S28 S29)
    };
    (@ #[$derive:meta] #[$sparse:meta] $alias:ident $body:block $($name:ident)*) => {{
        $(#[derive(Clone, Default)] #[$derive] #[$sparse] struct $name;)*
        $crate::for_each_type!($alias $body $($name)*)
    }};
}

/// Runs a block for each gauge type.
#[macro_export]
macro_rules! for_each_gauge {
    ($gauge:ident => $body:block) => {
        $crate::for_each_type!($gauge $body
            Gauge0 Gauge1 Gauge2 Gauge3 Gauge4 Gauge5 Gauge6 Gauge7 Gauge8 Gauge9)
    };
}

/// Runs a block for each tag type of a table: one for each bit that is set in the table's number.
#[macro_export]
macro_rules! for_each_tag {
    ($tag:ident of $table:expr => $body:block) => {{
        let mut bits = (0..).map(|bit| $table >> bit & 1);
        $crate::for_each_type!($tag { if bits.next() == Some(1) $body }
            Tag0 Tag1 Tag2 Tag3 Tag4 Tag5 Tag6 Tag7 Tag8 Tag9 Tag10 Tag11 Tag12 Tag13)
    }};
}

/// Runs a block for each of the named types.
#[macro_export]
macro_rules! for_each_type {
    ($alias:ident $body:block $($name:ident)*) => {{
        $({
            type $alias = $name;
            $body
        })*
    }};
}

declare_row! {
    #[derive(Bevy, Flecs, Shipyard, Serialize, Deserialize, bytemuck::Pod, bytemuck::Zeroable)]
    #[serde(transparent)]
    #[repr(transparent)]
}

declare_pose! {
    #[derive(Serialize, Deserialize)]
}

declare_extras! {
    all: #[derive(Bevy, Flecs, Shipyard)],
    sparse: #[component(storage = "SparseSet")],
    tracked: #[track(Modification)],
}

declare_game!(#[derive(Bevy)]);

/// Rows, a component at a time.
pub type Columns = (Vec<Transform>, Vec<Position>, Vec<Rotation>, Vec<Velocity>);
