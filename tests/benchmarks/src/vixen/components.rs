//! The peers' component types, under Vixen's derive.

use bytemuck::Zeroable;
use glam::{Mat4, Vec3};
use vixen_ecs::{Component, Entity};

peers::declare_row! {
    #[derive(Zeroable, Component)]
}

peers::declare_pose! {
    #[derive(Zeroable, Component)]
}

peers::declare_extras! {
    all: #[derive(Zeroable, Component)],
    sparse: #[vixen(sparse)],
    tracked: #[vixen(tracked)],
}

peers::declare_game!(#[derive(Zeroable, Component)]);

#[derive(Clone, Copy, Zeroable, Component)]
pub struct Target(pub Entity);
