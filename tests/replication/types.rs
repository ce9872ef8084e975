//! The types of these tests.

use std::num::Wrapping;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_ecs::{Foreign, Map};

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(replicated, tracked)]
pub struct Body {
    #[vixen(precision = 0.01)]
    pub at: [f32; 2],
    pub mass: f32,
    #[vixen(private)]
    pub seed: u64,
}

pub fn body(mass: f32) -> Body {
    Body { mass, ..Body::zeroed() }
}

#[derive(Clone, Debug, PartialEq, Zeroable, Reflect)]
#[repr(u8)]
pub enum Order {
    Wait,
    Follow(Entity),
    Say {
        words: Text,
        #[vixen(private)]
        aside: Text,
    },
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(replicated)]
pub struct Mind {
    pub orders: List<Order>,
    pub grudges: Map<i128, Entity>,
    pub initial: Opt<char>,
    pub is_awake: bool,
    pub memory: Foreign<Vec<(String, Entity)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable, Reflect)]
#[repr(u8)]
pub enum Gait {
    Walking,
    Running,
}

/// Its first fields always have the same words.
#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(replicated)]
pub struct Scout {
    pub speed: f32,
    #[vixen(private)]
    pub fear: u8,
    pub gait: Gait,
    pub is_crouching: bool,
    pub quarry: Entity,
    pub name: Text,
}

/// It has padding, and each sort of field that is packed.
#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(replicated)]
pub struct Stance {
    pub is_alert: bool,
    #[vixen(private)]
    pub plan: (u8, Gait),
    pub lean: [(i8, f64); 2],
    #[vixen(skip)]
    pub frame: u16,
    pub gait: Gait,
    pub steps: Wrapping<i16>,
    pub glyph: char,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(replicated, sparse)]
pub struct Tiles(pub List<u64>);

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(replicated, isotope = u32)]
pub struct Ammo(pub u8);

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
#[vixen(replicated, relation, despawn_with_target)]
pub struct Rides(pub f32);

#[derive(Clone, Debug, PartialEq, Zeroable, Resource)]
#[vixen(replicated)]
pub struct Lead(pub Entity);

#[derive(Clone, Debug, PartialEq, Zeroable, Event)]
#[vixen(replicated)]
pub struct Shout {
    pub by: Entity,
    pub words: Text,
}

#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
pub struct Plan(pub u64);

/// Spawns a few entities that have something of every sort, and returns them.
pub fn populate(world: &mut World) -> Vec<Entity> {
    let all = world.spawn_batch((0..4).map(|mass| body(mass as f32)));
    let say = Order::Say { words: "Halt!".into(), aside: Text::zeroed() };
    let mind = Mind {
        orders: [Order::Wait, Order::Follow(all[1]), say].into_iter().collect(),
        grudges: [(i128::MIN, all[2])].into_iter().collect(),
        initial: Some('é').into(),
        is_awake: true,
        memory: Foreign::from(vec![("met".to_owned(), all[3])]),
    };
    world.insert(all[0], mind).unwrap();
    world.insert(all[1], Tiles((0..300).map(|tile| tile << 40).collect())).unwrap();
    world.isotopes_mut::<Ammo>().insert(all[1], 3, Ammo(9)).unwrap();
    world.relations_mut::<Rides>().insert(all[2], all[3], Rides(0.5)).unwrap();
    world.insert(all[1], Scout { quarry: all[0], name: "Ida".into(), ..Scout::zeroed() }).unwrap();
    world.insert(all[2], Stance { glyph: 'é', ..Stance::zeroed() }).unwrap();
    world.set_parent(all[2], all[1]).unwrap();
    world.set_enabled(all[3], false).unwrap();
    world.insert_resource(Lead(all[0]));
    all
}
