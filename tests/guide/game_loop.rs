use std::error::Error;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_ecs::{EventReader, EventWriter, Removed, RunError};

use crate::components::*;

#[test]
fn events() -> Result<(), Box<dyn Error>> {
    // ANCHOR: events
    use vixen_ecs::{EventReader, EventWriter}; // they are not in the prelude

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
    const STEP: f32 = 1.0 / 64.0;

    /// Seconds that have passed and are not yet simulated.
    struct Lag(f32);

    let mut step = Schedule::new().add_system(simulate);
    step.attach(&mut world); // so that events wait for it from the first frame

    let mut frame = Schedule::with_phases(["input", "steps", "draw"]);
    frame.phase("input").add(read_keys);
    frame.phase("steps").add(move |world: &mut World| -> Result<(), Box<dyn Error>> {
        while world.resource::<Lag>()?.0 >= STEP {
            world.resource_mut::<Lag>()?.0 -= STEP;
            step.run(world)?;
        }
        Ok(())
    });

    world.insert_resource(Lag(0.0));
    for elapsed in [0.005, 0.005, 0.025_f32] {
        // The limit keeps one slow frame from making the next slower still.
        world.resource_mut::<Lag>()?.0 += elapsed.min(0.25);
        frame.run(&mut world)?;
    }
    // ANCHOR_END: fixed_step
    assert_eq!(world.resource::<Vec<usize>>()?, &[3, 0]);
    Ok(())
}

#[test]
fn states() -> Result<(), RunError> {
    type Calls = Vec<&'static str>;
    let call = |name| move |mut calls: ResMut<Calls>| calls.push(name);
    let [spawn_level, unload_level, fight] = ["spawn", "unload", "fight"].map(call);
    let mut world = World::new();
    world.insert_resource(Calls::new());
    // ANCHOR: states
    #[derive(Clone, Copy, PartialEq)]
    enum Screen {
        Menu,
        Battle,
    }

    /// Any system changes the screen for the next frame by writing `next`.
    #[derive(Clone)]
    struct Screens {
        last: Option<Screen>,
        now: Option<Screen>,
        next: Screen,
    }

    struct Paused(bool);

    let is_on = |screen| move |it: Res<Screens>| it.now == Some(screen);
    let leaves = |screen| move |it: Res<Screens>| it.last == Some(screen) && it.now != it.last;
    let enters = |screen| move |it: Res<Screens>| it.now == Some(screen) && it.now != it.last;

    let mut schedule = Schedule::with_phases(["switch", "leave", "enter", "battle"]);
    let switch = |mut it: ResMut<Screens>| (it.last, it.now) = (it.now, Some(it.next));
    schedule.phase("switch").add(switch);
    schedule.phase("leave").add(unload_level.run_if(leaves(Screen::Battle)));
    schedule.phase("enter").add(spawn_level.run_if(enters(Screen::Battle)));
    schedule.phase("battle").run_if(is_on(Screen::Battle)).run_if(|it: Res<Paused>| !it.0);
    schedule.phase("battle").add(fight);

    world.insert_resource(Screens { last: None, now: None, next: Screen::Menu });
    world.include_in_snapshots::<Screens>();
    // ANCHOR_END: states
    let (menu, battle) = (Screen::Menu, Screen::Battle);
    for (next, is_paused) in
        [(menu, false), (battle, false), (battle, true), (battle, false), (menu, false)]
    {
        world.resource_mut::<Screens>().unwrap().next = next;
        world.insert_resource(Paused(is_paused));
        schedule.run(&mut world)?;
    }
    assert_eq!(world.resource::<Calls>().unwrap(), &["spawn", "fight", "fight", "unload"]);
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
