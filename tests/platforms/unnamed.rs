//! Components and a migration that the program knows only through its files. Their layouts are
//! those that differ between platforms.

#![forbid(unsafe_code)]

use bytemuck::Zeroable;
use glam::{Mat3A, Quat, Vec3A};
use vixen_ecs::Map;
use vixen_ecs::prelude::*;

#[derive(Clone, Copy, Zeroable, Component)]
struct Sizes(usize, isize);

#[derive(Clone, Copy, Zeroable, Component)]
struct Padded {
    small: u8,
    huge: i128,
    precise: f64,
    letter: char,
}

#[derive(Clone, Copy, Zeroable, Component)]
struct Aligned(Vec3A, Quat, Mat3A);

#[derive(Clone, Zeroable, Component)]
#[vixen(sparse)]
struct Pointers {
    names: List<Text>,
    counts: Map<Text, usize>,
    friend: Opt<Entity>,
}

#[derive(Clone, Copy, Zeroable, Component)]
#[vixen(isotope = i32)]
struct Charge(f32);

/// No code leads into this module, so it is what a linker drops first.
mod migrations {
    use vixen_scene::{OldEntity, SceneError, register_migration};

    fn rename_lengths(old: &mut OldEntity) -> Result<(), SceneError> {
        old.take("Lengths").map_or(Ok(()), |lengths| old.set("Sizes", lengths))
    }
    register_migration!(1, rename_lengths);
}
