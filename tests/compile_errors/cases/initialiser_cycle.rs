use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

#[derive(Clone, Zeroable, Component)]
struct Health(f32);

#[derive(Clone, Zeroable, Component)]
struct Armour(f32);

#[derive(Kind)]
struct Tank {
    #[vixen(init = health_for(armour))]
    health: Health,
    #[vixen(init = armour_for(health))]
    armour: Armour,
}

fn health_for(armour: &Armour) -> Health {
    Health(armour.0)
}

fn armour_for(health: &Health) -> Armour {
    Armour(health.0)
}

fn main() {}
