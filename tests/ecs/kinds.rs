//! Static archetypes and their handles.

use std::cell::RefCell;

use bytemuck::Zeroable;
use vixen_ecs::ErrorKind;
use vixen_ecs::prelude::*;

use crate::support::components::*;
use crate::support::{assert_mentions, assert_refused, panic_message};

thread_local! {
    static INITIALISED: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
}

/// Each field needs later ones, so the order of declaration would not do.
#[derive(Kind)]
struct Turret {
    #[vixen(init = alarm_for(stun, heat, label))]
    alarm: Alarm,
    #[vixen(init = stun_for(heat))]
    stun: Stun,
    #[vixen(init = heat_for(mass))]
    heat: Heat,
    #[vixen(default)]
    mass: Mass,
    label: Option<Label>,
}

fn stun_for(heat: &Heat) -> Stun {
    INITIALISED.with_borrow_mut(|names| names.push("stun"));
    Stun(heat.0 * 2)
}

fn alarm_for(stun: &Stun, heat: &Heat, label: Option<&Label>) -> Alarm {
    INITIALISED.with_borrow_mut(|names| names.push("alarm"));
    Alarm(stun.0 + heat.0 + label.map_or(0, Label::number))
}

#[test]
fn initialisers_run_once_in_dependency_order_and_only_for_what_is_not_given() {
    let mut world = World::new();
    let turret = world.spawn_kind::<Turret>(Mass(1));
    assert_eq!(INITIALISED.take(), ["stun", "alarm"]);
    assert_eq!(world.view(turret).unwrap().get::<Alarm>(), &Alarm(4 + 2));

    let turret = world.spawn_kind::<Turret>((Label::new(3), Stun(100)));
    assert_eq!(INITIALISED.take(), ["alarm"]);
    assert_eq!(world.view(turret).unwrap().get::<Alarm>(), &Alarm(100 + DEFAULT_MASS + 1 + 3));

    world.clone_entity(turret.entity()).unwrap();
    world.restore(&world.snapshot());
    assert!(INITIALISED.take().is_empty());
}

#[test]
fn a_required_component_cannot_be_removed_by_any_path() {
    let mut world = World::new();
    let tank = world.spawn_kind::<Tank>(Label::new(1)).entity();
    let before = world.checksum();
    let results = [
        world.remove::<Mass>(tank).map(drop),
        world.remove::<Stun>(tank).map(drop),
        world.remove::<(Label, Mass)>(tank).map(drop),
        world.remove_by_name(tank, "Stun"),
    ];
    for result in results {
        assert_refused(result, ErrorKind::RequiredByKind, &["Tank"]);
    }
    world.spawn((Mass(1), Stun(1)));
    assert_eq!([world.remove_all::<Mass, ()>(), world.remove_all::<Stun, ()>()], [1, 1]);
    world.despawn_all::<Without<Heat>>();
    assert_eq!(world.checksum(), before);
}

#[test]
fn optional_and_unlisted_components_come_and_go() {
    let mut world = World::new();
    let tank = world.spawn_kind::<Tank>(());
    assert_eq!(world.view(tank).unwrap().get::<Label>(), None);
    world.insert(tank.entity(), (Label::new(1), Frozen)).unwrap();
    let mut view = world.view_mut(tank).unwrap();
    view.get_mut::<Label>().unwrap().0.push('x');
    view.get_mut::<Mass>().0 = 5;
    assert_eq!(world.remove(tank.entity()), Ok((Label::new(2), Frozen)));
    assert_eq!(world.view(tank).unwrap().get::<Mass>(), &Mass(5));
}

#[test]
fn a_view_checks_that_the_entity_is_alive_and_of_the_kind() {
    let (mut world, mut other) = (World::new(), World::new());
    let tank = world.spawn_kind::<Tank>(());
    let lookalike = other.spawn((Heat(1), Mass(1), Stun(1)));
    assert_eq!(lookalike, tank.entity());
    assert_refused(other.view(tank), ErrorKind::WrongKind, &["Tank"]);
    assert_refused(other.view_mut(tank), ErrorKind::WrongKind, &["Tank"]);
    assert_refused(world.handle::<Turret>(tank.entity()), ErrorKind::WrongKind, &["Turret"]);
    assert_eq!(world.handle(tank.entity()), Ok(tank));

    world.despawn(tank.entity()).unwrap();
    assert_refused(world.view(tank), ErrorKind::NoSuchEntity, &["Tank"]);
    assert_refused(world.view(Handle::<Tank>::zeroed()), ErrorKind::NoSuchEntity, &[]);
}

#[test]
fn a_handle_works_as_a_field_and_takes_only_its_kind() {
    #[derive(Clone, Zeroable, Component)]
    struct Escort(Handle<Tank>);

    let mut world = World::new();
    let (tank, escort) = (world.spawn_kind::<Tank>(()), world.spawn_zeroed::<Escort>(1)[0]);
    assert_eq!(world.get::<Escort>(escort).unwrap().0.entity(), Entity::NONE);
    world.set_field(escort, "Escort", tank.entity()).unwrap();
    assert_refused(world.set_field(escort, "Escort", escort), ErrorKind::WrongValue, &["kind"]);
    assert_eq!(world.get::<Escort>(escort).unwrap().0, tank);
}

#[test]
fn giving_a_component_twice_panics_before_anything_is_spawned() {
    let mut world = World::new();
    assert_mentions(panic_message(|| world.spawn_kind::<Tank>((Mass(1), Mass(2)))), &["Mass"]);
    assert!(world.is_empty());
}
