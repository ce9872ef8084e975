//! The army in sky_ecs. It has no hierarchy, so each node lists its children in a component.

use sky_ecs::{EntityId, PreparedEntityAccessor, PreparedEntityView, With, World};

use crate::components::*;
use crate::frames::army::*;
use crate::frames::time_frames;
use crate::sample::Sample;
use crate::sky::checksum_of;

struct Prey(Option<EntityId>);
struct Children([Option<EntityId>; 2]);

type Node = (&'static Stance, &'static mut Placed, &'static Children);

#[derive(Default)]
struct Scratch {
    places: PreparedEntityAccessor<Placed>,
    /// A query that writes borrows the whole world, so the prey are looked up before it.
    sighted: Vec<Option<Footing>>,
    nodes: PreparedEntityView<Node>,
    pending: Vec<(EntityId, Footing)>,
}

pub fn frame() -> Sample {
    let mut world = World::new();
    let mut muster = Muster::new((0..UNITS).map(|post| build(&mut world, post)).collect());
    let mut scratch = Scratch::default();
    let frame = |world: &mut World| {
        scratch.hunt(world, &muster);
        scratch.place_all(world);
        for post in muster.relieved() {
            despawn(world, muster.units[post as usize]);
            muster.units[post as usize] = build(world, post);
        }
    };
    time_frames(&mut world, frame, checksum_of::<Placed>)
}

fn build(world: &mut World, post: u32) -> EntityId {
    let mut children = [[None; 2]; 5];
    for (limb, parent) in LIMBS.into_iter().enumerate().rev() {
        let (stance, placed) = node(post, limb + 1);
        let entity = world.spawn((stance, placed, Children(children[limb + 1])));
        children[parent] = [Some(entity), children[parent][0]];
    }
    let (stance, placed) = node(post, 0);
    world.spawn((stance, placed, Children(children[0]), Post(post), Prey(None)))
}

fn despawn(world: &mut World, node: EntityId) {
    let children = world.get::<Children>(node).unwrap().0;
    children.into_iter().flatten().for_each(|child| despawn(world, child));
    world.despawn(node);
}

impl Scratch {
    fn hunt(&mut self, world: &mut World, muster: &Muster<EntityId>) {
        let places = self.places.bind(world);
        world.query::<&Prey>().for_each_chunk(|all| {
            self.sighted.extend(all.iter().map(|prey| Some(places.get(prey.0?)?.0)));
        });
        let mut sighted = self.sighted.drain(..);
        world.query_mut::<(&Post, &mut Prey, &mut Stance)>().for_each(|post, prey, stance| {
            match sighted.next().flatten() {
                Some(footing) => chase(&mut stance.0, footing),
                None => prey.0 = Some(muster.prey_of(post.0)),
            }
        });
    }

    fn place_all(&mut self, world: &mut World) {
        let mut units = world.query_mut::<Node>().filter::<With<Post>>();
        units.for_each(|stance, placed, children| {
            placed.0 = stance.0;
            self.pending.extend(children.0.iter().flatten().map(|&child| (child, placed.0)));
        });
        let mut nodes = self.nodes.bind_mut(world);
        while let Some((node, above)) = self.pending.pop() {
            let (stance, placed, children) = nodes.get_mut(node).unwrap();
            placed.0 = place(stance.0, above);
            for &child in children.0.iter().flatten() {
                self.pending.push((child, placed.0));
            }
        }
    }
}
