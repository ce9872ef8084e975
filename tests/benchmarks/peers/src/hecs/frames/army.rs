//! The army in hecs. It has no hierarchy, so each node lists its children in a component.

use hecs::{Entity, World};

use crate::checksum::Checksum;
use crate::components::*;
use crate::frames::army::*;
use crate::frames::time_frames;
use crate::sample::Sample;

struct Prey(Entity);
struct Children([Option<Entity>; 2]);

pub fn frame() -> Sample {
    let mut world = World::new();
    let mut muster = Muster::new((0..UNITS).map(|post| build(&mut world, post)).collect());
    let mut pending = Vec::new();
    let frame = |world: &mut World| {
        hunt(world, &muster);
        place_all(world, &mut pending);
        for post in muster.relieved() {
            despawn(world, muster.units[post as usize]);
            muster.units[post as usize] = build(world, post);
        }
    };
    time_frames(&mut world, frame, |world| Checksum::of(world.query_mut::<&Placed>()))
}

fn build(world: &mut World, post: u32) -> Entity {
    let mut children = [[None; 2]; 5];
    for (limb, parent) in LIMBS.into_iter().enumerate().rev() {
        let (stance, placed) = node(post, limb + 1);
        let entity = world.spawn((stance, placed, Children(children[limb + 1])));
        children[parent] = [Some(entity), children[parent][0]];
    }
    let (stance, placed) = node(post, 0);
    world.spawn((stance, placed, Children(children[0]), Post(post), Prey(Entity::DANGLING)))
}

fn despawn(world: &mut World, node: Entity) {
    let children = world.query_one_mut::<&Children>(node).unwrap().0;
    children.into_iter().flatten().for_each(|child| despawn(world, child));
    world.despawn(node).unwrap();
}

fn hunt(world: &World, muster: &Muster<Entity>) {
    let places = world.view::<&Placed>();
    for (post, prey, stance) in &mut world.query::<(&Post, &mut Prey, &mut Stance)>() {
        match places.get(prey.0) {
            Some(placed) => chase(&mut stance.0, placed.0),
            None => prey.0 = muster.prey_of(post.0),
        }
    }
}

fn place_all(world: &mut World, pending: &mut Vec<(Entity, Footing)>) {
    let units = world.query_mut::<(&Stance, &mut Placed, &Children)>().with::<&Post>();
    for (stance, placed, children) in units {
        placed.0 = stance.0;
        pending.extend(children.0.iter().flatten().map(|&child| (child, placed.0)));
    }
    let mut nodes = world.view_mut::<(&Stance, &mut Placed, &Children)>();
    while let Some((node, above)) = pending.pop() {
        let (stance, placed, children) = nodes.get_mut(node).unwrap();
        placed.0 = place(stance.0, above);
        for &child in children.0.iter().flatten() {
            pending.push((child, placed.0));
        }
    }
}
