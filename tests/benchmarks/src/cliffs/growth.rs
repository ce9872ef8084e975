//! Work that could grow faster than its size does.

use std::hint::black_box;

use bytemuck::Zeroable;
use peers::workload::{GAUGE_TYPES, shuffled};
use peers::{for_each_gauge, for_each_type};
use vixen_ecs::prelude::*;

use super::microseconds;
use crate::method::Method;
use crate::vixen::components::*;
use crate::vixen::move_to_table;

#[derive(Clone, Zeroable, Component)]
#[vixen(isotope = u32)]
struct Attribute(f32);

pub fn fourfold(method: Method, size: usize, cost: fn(usize) -> f64) -> [f64; 2] {
    method.vary([size, 4 * size], |&size| cost(size))
}

pub fn add_keys(count: usize) -> f64 {
    let mut world = World::new();
    let holder = world.spawn(());
    let mut attributes = world.isotopes_mut::<Attribute>();
    let keys = shuffled((0..count as u32).collect());
    microseconds(|| keys.iter().for_each(|&key| attributes.add(holder, key).unwrap()))
}

/// No link has the hooked type, so no hook is owed.
pub fn build_chain(length: usize) -> f64 {
    let mut world = World::new();
    world.on_dirty::<Transform>(|_, _| {});
    let links = world.spawn_batch(movers(length));
    microseconds(|| links.windows(2).for_each(|pair| world.set_parent(pair[0], pair[1]).unwrap()))
}

/// The systems only read, so the search for one that conflicts never ends early.
pub fn build_schedule(systems: usize) -> f64 {
    let mut world = World::new();
    microseconds(|| {
        let mut schedule = Schedule::new();
        for _ in 0..systems / GAUGE_TYPES {
            for_each_gauge!(Gauge => { schedule = schedule.add_system(|_: Query<&Gauge>| {}) });
        }
        schedule.run(&mut world).unwrap();
    })
}

pub fn match_new_tables(method: Method) -> [f64; 2] {
    method.vary([1, 2], |&new_tables| {
        let mut world = World::new();
        for (table, mover) in movers(16_384).enumerate() {
            let entity = world.spawn(mover);
            move_to_table(&mut world, entity, table);
        }
        make_sixteen_queries(&world);
        world.spawn((Position::zeroed(), Charge(0.0)));
        if new_tables == 2 {
            world.spawn((Position::zeroed(), Rotation::zeroed()));
        }
        microseconds(|| make_sixteen_queries(&world))
    })
}

/// Each matches every table. Only one item is taken, so that the matching is what is timed.
fn make_sixteen_queries(world: &World) {
    for_each_type!(Other { black_box(world.query::<(&Position, Option<&Other>)>().iter().next()); }
        Gauge0 Gauge1 Gauge2 Gauge3 Gauge4 Gauge5 Gauge6 Gauge7 Gauge8 Gauge9
        Charge Transform Rotation Velocity Score Global);
}
