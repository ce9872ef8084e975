//! Structs that stand for parameters and for bundles.

#![forbid(unsafe_code)]

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

use crate::support::components::*;
use crate::support::{assert_mentions, panic_message};

/// Less public than the structs that hold it.
#[derive(Clone, Debug, PartialEq, Zeroable, Component)]
struct Secret(u32);

#[derive(SystemParam)]
pub struct Watcher<'w, 's, T: Component> {
    found: Query<'w, (Entity, &'static T), Without<Secret>>,
    runs: Local<'s, u32>,
    pings: EventReader<'w, u8>,
}

#[derive(SystemParam)]
struct Nested<'w>(Watcher<'w, 'w, Mass>, Hierarchy<'w>, Commands<'w>);

#[test]
fn a_struct_of_parameters_keeps_their_state_and_can_be_a_condition() {
    fn bury(Nested(mut watcher, tree, mut commands): Nested, mut seen: ResMut<Vec<(u32, usize)>>) {
        *watcher.runs += 1;
        seen.push((*watcher.runs, watcher.pings.read().count()));
        let (child, _) = watcher.found.iter().find(|&(it, _)| tree.parent(it).is_some()).unwrap();
        commands.despawn(child);
    }

    let mut world = World::new();
    let family = world.spawn_zeroed::<Mass>(3);
    family[1..].iter().for_each(|&child| world.set_parent(child, family[0]).unwrap());
    world.insert_resource(Vec::<(u32, usize)>::new());
    world.send(1_u8);
    let mut schedule =
        Schedule::new().add_system(bury.run_if(|it: Watcher<Mass>| it.found.count() > 1));
    (0..4).for_each(|_| schedule.run(&mut world).unwrap());
    assert_eq!(world.resource::<Vec<(u32, usize)>>().unwrap(), &[(1, 1), (2, 0)]);
}

#[test]
fn the_fields_of_a_struct_conflict_as_parameters_do() {
    let system = |_: Watcher<Mass>, _: Query<&mut Mass>| {};
    assert_mentions(panic_message(|| World::new().run(system)), &["Mass", "twice"]);
}

#[derive(Bundle, Debug, PartialEq)]
pub struct Body<T: Component> {
    mass: Mass,
    status: (Stun, Label),
    extra: T,
}

#[derive(Bundle, Debug, PartialEq)]
pub struct Spy(Body<Heat>, Secret);

#[derive(Bundle)]
struct Nothing;

fn body<T: Component>(extra: T) -> Body<T> {
    Body { mass: Mass(1), status: (Stun(2), Label::new(3)), extra }
}

#[test]
fn a_struct_of_bundles_is_as_their_tuple() {
    let [mut by_struct, mut by_tuple] = [World::new(), World::new()];
    let spy = by_struct.spawn(Spy(body(Heat(4)), Secret(5)));
    by_tuple.spawn((Mass(1), Stun(2), Label::new(3), Heat(4), Secret(5)));
    by_struct.spawn_kind::<Tank>(body(Heat(6)));
    by_tuple.spawn_kind::<Tank>((Mass(1), Stun(2), Label::new(3), Heat(6)));
    by_struct.spawn_batch([Nothing]);
    by_tuple.spawn(());
    assert_eq!(by_struct.first_difference(&by_tuple), None);

    by_struct.insert(spy, body(Heat(7))).unwrap();
    assert_eq!(by_struct.remove(spy), Ok(Spy(body(Heat(7)), Secret(5))));
    assert_mentions(panic_message(|| by_struct.spawn(body(Mass(2)))), &["Mass", "twice"]);
}
