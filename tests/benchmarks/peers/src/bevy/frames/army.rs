//! The army in bevy, with its own hierarchy.

use bevy_ecs::prelude::*;

use super::one_thread;
use crate::bevy::checksum_of;
use crate::components::*;
use crate::frames::army::*;
use crate::frames::time_frames;
use crate::sample::Sample;

#[derive(Component)]
struct Prey(Entity);

#[derive(Resource)]
struct Army(Muster<Entity>);

pub fn frame() -> Sample {
    let mut world = World::new();
    let units = (0..UNITS).map(|post| build(&mut world.commands(), post)).collect();
    world.flush();
    world.insert_resource(Army(Muster::new(units)));
    let mut schedule = one_thread();
    schedule.add_systems((hunt, place_all, relieve).chain_ignore_deferred());
    time_frames(&mut world, |world| schedule.run(world), checksum_of::<Placed>)
}

fn build(commands: &mut Commands, post: u32) -> Entity {
    let feet = commands.spawn((node(post, 0), Post(post), Prey(Entity::PLACEHOLDER))).id();
    let mut nodes = [feet; 5];
    for (limb, parent) in LIMBS.into_iter().enumerate() {
        nodes[limb + 1] = commands.spawn((node(post, limb + 1), ChildOf(nodes[parent]))).id();
    }
    feet
}

fn hunt(
    mut units: Query<(&Post, &mut Prey, &mut Stance)>,
    places: Query<&Placed>,
    army: Res<Army>,
) {
    for (post, mut prey, mut stance) in &mut units {
        match places.get(prey.0) {
            Ok(placed) => chase(&mut stance.bypass_change_detection().0, placed.0),
            Err(_) => prey.0 = army.0.prey_of(post.0),
        }
    }
}

fn place_all(
    mut units: Query<(&Stance, &mut Placed, &Children), With<Post>>,
    mut limbs: Query<(&Stance, &mut Placed, Option<&Children>), Without<Post>>,
    mut pending: Local<Vec<(Entity, Footing)>>,
) {
    for (stance, mut placed, children) in &mut units {
        placed.bypass_change_detection().0 = stance.0;
        pending.extend(children.iter().map(|child| (child, stance.0)));
        while let Some((node, above)) = pending.pop() {
            let (stance, mut placed, children) = limbs.get_mut(node).unwrap();
            placed.bypass_change_detection().0 = place(stance.0, above);
            if let Some(children) = children {
                pending.extend(children.iter().map(|child| (child, placed.0)));
            }
        }
    }
}

fn relieve(mut army: ResMut<Army>, mut commands: Commands) {
    for post in army.0.relieved() {
        commands.entity(army.0.units[post as usize]).despawn();
        army.0.units[post as usize] = build(&mut commands, post);
    }
}
