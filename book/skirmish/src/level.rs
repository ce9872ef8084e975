//! The components that levels are made of.

use bytemuck::Zeroable;
use glam::{Quat, Vec3, Vec4};
use vixen_ecs::prelude::*;

// ANCHOR: transform
/// Where an entity is, relative to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Component)]
#[vixen(tracked, replicated)]
pub struct Transform {
    /// In metres. The ground is the plane of x and z.
    #[vixen(precision = 0.01)]
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// Of the mesh, along its own axes.
    pub scale: Vec3,
}

impl DefaultComponent for Transform {
    fn default_value() -> Self {
        Self::at(Vec3::ZERO)
    }
}
// ANCHOR_END: transform

impl Transform {
    /// Unrotated and unscaled.
    pub const fn at(position: Vec3) -> Self {
        Self { position, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// A rotation that the file omits is all zeroes, which this game takes as none.
    pub fn usable_rotation(&self) -> Quat {
        Vec4::from(self.rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
    }
}

/// Something to draw.
#[derive(Clone, Debug, Zeroable, Component)]
pub struct MeshRenderable {
    /// The name of the mesh asset.
    pub mesh: Text,
    /// The name of the material asset.
    pub material: Text,
    /// Whether it blocks light.
    pub casts_shadows: bool,
}

/// A box that nothing passes through. The entity's scale does not affect it.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
pub struct BoxCollision {
    /// Half its size along each axis, in metres.
    pub half_extents: Vec3,
    /// Its middle, relative to the entity.
    pub centre: Vec3,
    /// From 0, for ice, to 1.
    #[vixen(range = 0.0..=1.0)]
    pub friction: f32,
}

/// A source of light.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
pub struct Light {
    /// The shape of its beam.
    pub kind: LightKind,
    /// What the intensity is measured in.
    pub unit: LightUnit,
    /// Linear red, green and blue.
    #[vixen(colour)]
    pub colour: Vec3,
    /// How bright it is.
    pub intensity: f32,
    /// In kelvin, or 0 to use the colour alone.
    pub temperature: f32,
    /// How far it reaches, in metres.
    pub range: f32,
    /// The size of the bulb, in metres.
    pub radius: f32,
}

// ANCHOR: light_default
impl DefaultComponent for Light {
    fn default_value() -> Self {
        Self {
            kind: LightKind::Point,
            colour: Vec3::ONE,
            intensity: 1.0,
            range: 10.0,
            ..Self::zeroed()
        }
    }
}
// ANCHOR_END: light_default

/// The shape of a beam.
#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Reflect)]
#[repr(u8)]
pub enum LightKind {
    /// Parallel rays, as from the sun.
    Directional = 0,
    /// In every direction.
    Point,
    /// In a cone.
    Spot,
}

/// The unit of an intensity.
#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Reflect)]
#[repr(u8)]
pub enum LightUnit {
    /// The renderer's own.
    Native = 0,
    /// All the light given off.
    Lumen,
    /// The light in one direction.
    Candela,
    /// The light that falls on a surface.
    Lux,
}

/// Sparks, smoke or the like.
#[derive(Clone, Debug, Zeroable, Component)]
pub struct VfxEmitter {
    /// The name of the effect asset.
    pub effect: Text,
    /// Whether it runs.
    pub playing: bool,
    /// How far its particles spread, in metres.
    pub reach: f32,
    /// How fast they climb, in metres a second.
    pub rise: f32,
}

/// Where a bot starts.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
pub struct SpawnPoint {
    /// Which team starts here.
    pub index: u32,
}

/// A region in which the picture is graded differently.
#[derive(Clone, Copy, Debug, Zeroable, Component)]
pub struct PostProcessVolume {
    /// The form of the region.
    pub shape: VolumeShape,
    /// Half its size along each axis, in metres.
    pub extents: Vec3,
    /// How far outside it the effect fades out, in metres.
    pub blend_radius: f32,
    /// From 0, for no effect, to 1.
    #[vixen(range = 0.0..=1.0)]
    pub weight: f32,
    /// The highest wins where volumes overlap.
    pub priority: i32,
    /// Whether it applies everywhere.
    pub unbound: bool,
    /// What it changes.
    pub settings: Grading,
}

/// The form of a volume.
#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Reflect)]
#[repr(u8)]
pub enum VolumeShape {
    /// A box.
    Box = 0,
    /// A sphere.
    Sphere,
}

/// Each setting that is `None` is left to the volumes below.
#[derive(Clone, Copy, Debug, Zeroable, Reflect)]
pub struct Grading {
    /// In stops.
    pub exposure_compensation: Opt<f32>,
    /// 1 changes nothing.
    pub saturation: Opt<f32>,
    /// The white balance, in kelvin.
    pub temperature: Opt<f32>,
    /// The share of light lost in each metre.
    pub fog_density: Opt<f32>,
    /// How dark the corners are.
    #[vixen(range = 0.0..=1.0)]
    pub vignette_intensity: Opt<f32>,
    /// How much bright things glow.
    pub bloom_intensity: Opt<f32>,
}
