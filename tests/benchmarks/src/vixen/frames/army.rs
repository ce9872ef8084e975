//! The army in Vixen.

use bytemuck::Zeroable;
use peers::Sample;
use peers::frames::army::*;
use vixen_ecs::prelude::*;

use super::play;
use crate::vixen::checksum_of;
use crate::vixen::components::*;

#[derive(Clone, Copy, Zeroable, Component)]
struct Prey(Entity);

/// At so many `times` its usual size.
pub fn frame(mut world: World, times: u32) -> Sample {
    let muster = move |mut commands: Commands| {
        let units = (0..UNITS * times).map(|post| build(&mut commands, post)).collect();
        commands.insert_resource(Muster::<Entity>::new(units));
    };
    world.run(muster).unwrap();
    let schedule = Schedule::new().add_system(hunt).add_system(place_all).add_system(relieve);
    play(world, schedule, checksum_of::<Placed>)
}

fn build(commands: &mut Commands, post: u32) -> Entity {
    let feet = commands.spawn((node(post, 0), Post(post), Prey(Entity::NONE)));
    let mut nodes = [feet; 5];
    for (limb, parent) in LIMBS.into_iter().enumerate() {
        nodes[limb + 1] = commands.spawn(node(post, limb + 1));
        commands.set_parent(nodes[limb + 1], nodes[parent]);
    }
    feet
}

fn hunt(
    mut units: Query<(&Post, &mut Prey, &mut Stance)>,
    places: Query<&Placed>,
    muster: Res<Muster<Entity>>,
) {
    units.par_for_each(|(post, prey, stance)| match places.get(prey.0) {
        Some(placed) => chase(&mut stance.0, placed.0),
        None => prey.0 = muster.prey_of(post.0),
    });
}

fn place_all(mut nodes: Query<(&Stance, &mut Placed)>, tree: Hierarchy) {
    tree.propagate(&mut nodes, |own, above| {
        Placed(above.map_or(own.0, |above| place(own.0, above.0)))
    });
}

fn relieve(mut muster: ResMut<Muster<Entity>>, mut commands: Commands) {
    for post in muster.relieved() {
        commands.despawn(muster.units[post as usize]);
        muster.units[post as usize] = build(&mut commands, post);
    }
}
