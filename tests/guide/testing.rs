use std::error::Error;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;

use crate::components::*;

// ANCHOR: system
#[derive(Clone, Debug, PartialEq)]
struct Died(Entity);

fn find_dead(healths: Query<(Entity, &Health)>, mut deaths: EventWriter<Died>) {
    for (entity, _) in healths.iter().filter(|(_, health)| health.current <= 0.0) {
        deaths.send(Died(entity));
    }
}

#[test]
fn only_those_with_no_health_die() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    world.spawn(Health::default_value());
    let ghost = world.spawn(Health::zeroed());

    world.run(find_dead)?;

    let deaths =
        world.eval(|mut deaths: EventReader<Died>| Vec::from_iter(deaths.read().cloned()))?;
    assert_eq!(deaths, [Died(ghost)]);
    Ok(())
}
// ANCHOR_END: system

// ANCHOR: frames
fn count_deaths(mut deaths: EventReader<Died>, mut toll: ResMut<usize>) {
    *toll += deaths.read().count();
}

#[test]
fn a_death_is_counted_once() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    world.insert_resource(0_usize);
    world.send(Died(Entity::NONE));

    let mut schedule = Schedule::new().add_system(count_deaths);
    schedule.run(&mut world)?;
    schedule.run(&mut world)?;

    assert_eq!(world.resource::<usize>()?, &1);
    Ok(())
}
// ANCHOR_END: frames
