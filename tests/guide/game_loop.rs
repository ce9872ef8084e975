use std::error::Error;
use std::time::Duration;

use bytemuck::Zeroable;
use vixen_ecs::RunError;
use vixen_ecs::prelude::*;

use crate::components::*;

#[test]
fn events() -> Result<(), Box<dyn Error>> {
    // ANCHOR: events
    #[derive(Clone)]
    struct Death(Entity);

    fn find_dead(healths: Query<(Entity, &Health)>, mut deaths: EventWriter<Death>) {
        for (entity, _) in healths.iter().filter(|(_, health)| health.current <= 0.0) {
            deaths.send(Death(entity));
        }
    }

    fn bury(mut deaths: EventReader<Death>, mut commands: Commands) {
        deaths.read().for_each(|death| commands.despawn(death.0));
    }

    let mut world = World::new();
    world.spawn(Health::zeroed());
    Schedule::new().add(find_dead).add(bury).run(&mut world)?;
    assert!(world.is_empty());
    // ANCHOR_END: events
    Ok(())
}

#[test]
fn removals() -> Result<(), Box<dyn Error>> {
    // ANCHOR: removals
    struct Thawed(Vec<Entity>);

    fn note_thawed(mut gone: Removed<Frozen>, mut thawed: ResMut<Thawed>) {
        thawed.0.extend(gone.read());
    }

    let mut world = World::new();
    world.insert_resource(Thawed(Vec::new()));
    let mut schedule = Schedule::new().add_system(note_thawed);
    schedule.attach(&mut world);

    let mammoth = world.spawn(Frozen);
    world.remove::<Frozen>(mammoth)?;
    schedule.run(&mut world)?;
    assert_eq!(world.resource::<Thawed>()?.0, [mammoth]);
    // ANCHOR_END: removals
    Ok(())
}

#[test]
fn fixed_step() -> Result<(), Box<dyn Error>> {
    #[derive(Clone)]
    struct Jump;

    fn read_keys(mut jumps: EventWriter<Jump>) {
        jumps.send(Jump);
    }

    fn simulate(mut jumps: EventReader<Jump>, mut seen: ResMut<Vec<usize>>) {
        seen.push(jumps.read().count());
    }

    let mut world = World::new();
    world.insert_resource(Vec::<usize>::new());
    // ANCHOR: fixed_step
    use vixen_ecs::{FixedStep, Time};

    let step = Schedule::new().add_system(simulate);
    let mut frame = Schedule::with_phases(["input", "steps", "draw"]);
    frame.phase("input").add(read_keys);
    frame.phase("steps").add(FixedStep::new(64, step));

    world.insert_resource(Time::new());
    for elapsed in [5, 5, 25].map(Duration::from_millis) {
        world.resource_mut::<Time>()?.advance(elapsed);
        frame.run(&mut world)?;
    }
    // ANCHOR_END: fixed_step
    assert_eq!(world.resource::<Vec<usize>>()?, &[3, 0]);
    Ok(())
}

#[test]
fn timers() -> Result<(), Box<dyn Error>> {
    // ANCHOR: timers
    use vixen_ecs::{Time, Timer};

    #[derive(Clone, Zeroable, Component)]
    struct Spring {
        drip: Timer,
    }

    fn drip(mut springs: Query<&mut Spring>, time: Res<Time>, mut commands: Commands) {
        for spring in &mut springs {
            for _ in 0..spring.drip.tick(time.delta_secs()) {
                commands.spawn(Position(0.0));
            }
        }
    }

    let text = "(entities: [(components: {Spring: (drip: (seconds: 0.1))})])";
    // ANCHOR_END: timers
    let mut world = World::new();
    vixen_scene::Scene::from_ron(text)?.spawn(&mut world);
    world.insert_resource(Time::new());
    world.resource_mut::<Time>()?.advance(Duration::from_millis(200));
    world.run(drip)?;
    assert_eq!(world.query::<&Position>().count(), 2);
    Ok(())
}

#[test]
fn states() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    // ANCHOR: states
    use vixen_ecs::in_state;

    #[derive(Clone, Copy, PartialEq, Zeroable, Resource)]
    #[repr(u8)]
    enum Screen {
        Menu,
        Battle,
    }

    fn spawn_hero(mut commands: Commands) {
        let hero = commands.spawn(Health::default_value());
        commands.despawn_on_exit::<Screen>(hero);
    }

    fn fight(mut hero: Single<&mut Health>, mut screen: ResMut<Screen>) {
        hero.current -= 50.0;
        if hero.current <= 0.0 {
            *screen = Screen::Menu;
        }
    }

    let mut schedule = Schedule::with_phases(["battle"]);
    schedule.on_enter(Screen::Battle).add(spawn_hero);
    schedule.phase("battle").run_if(in_state(Screen::Battle)).add(fight);

    world.insert_resource(Screen::Battle);
    // ANCHOR_END: states
    let heroes = [(); 3].map(|()| schedule.run(&mut world).map(|()| world.len()));
    assert_eq!(heroes, [Ok(1), Ok(1), Ok(0)]);
    Ok(())
}

#[test]
fn failures() {
    // ANCHOR: failures
    fn heal_the_hero(mut heroes: Query<&mut Health>) -> Result<(), vixen_ecs::Error> {
        heroes.single_mut()?.current += 1.0;
        Ok(())
    }

    let error = World::new().run(heal_the_hero).unwrap_err();
    assert!(error.failures()[0].system().ends_with("heal_the_hero"));
    // ANCHOR_END: failures
}

#[test]
fn structs() -> Result<(), RunError> {
    // ANCHOR: structs
    #[derive(Bundle)]
    struct Runner {
        position: Position,
        velocity: Velocity,
    }

    #[derive(SystemParam)]
    struct Race<'w> {
        runners: Query<'w, &'static Position>, // the terms are written with `'static`
        commands: Commands<'w>,
    }

    fn fill_the_race(mut race: Race) {
        for _ in race.runners.count()..8 {
            race.commands.spawn(Runner { position: Position(0.0), velocity: Velocity(1.0) });
        }
    }
    // ANCHOR_END: structs
    let mut world = World::new();
    world.run(fill_the_race)?;
    assert_eq!(world.len(), 8);
    Ok(())
}
