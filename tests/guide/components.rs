// ANCHOR: health
use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
pub struct Health {
    pub current: f32,
    pub maximum: f32,
}
// ANCHOR_END: health

// ANCHOR: default
impl DefaultComponent for Health {
    fn default_value() -> Self {
        Self { current: 100.0, maximum: 100.0 }
    }
}
// ANCHOR_END: default

// ANCHOR: quest
#[derive(Clone, Zeroable, Component)]
pub struct Quest {
    pub title: Text,
    pub steps: List<Step>,
    pub giver: Entity,
    #[vixen(alias = "gold")]
    pub reward: Opt<u32>,
}

#[derive(Clone, Zeroable, Reflect)]
#[repr(u8)]
pub enum Step {
    Idle = 0,
    Reach { x: f32, y: f32 },
    Defeat(Entity),
}
// ANCHOR_END: quest

// ANCHOR: generic
#[derive(Clone, Zeroable, Component)]
pub struct Buffer<T>(pub List<T>);

register_component!(Buffer<u8>, "ByteBuffer");
// ANCHOR_END: generic

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
pub struct Position(pub f32);

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
pub struct Velocity(pub f32);

#[derive(Clone, Copy, Zeroable, Component)]
pub struct Frozen;

// ANCHOR: hints
#[derive(Clone, Zeroable, Component)]
pub struct Fog {
    #[vixen(colour)] // a picker, for three or four numbers
    tint: [f32; 3],
    #[vixen(range = 0.0..=1.0)] // a slider, and `check` warns of a value outside it
    density: f32,
}
// ANCHOR_END: hints
