//! Record: a recording changes no result, has each state that the game had, and names who made it.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use vixen_ecs::prelude::*;
use vixen_ecs::{FixedStep, Time, Value};
use vixen_scene::editor::Timeline;
use vixen_scene::{FieldWrite, Recording, SnapshotBytes};

use crate::generator::types::{Diary, Mass};
use crate::generator::{Action, Game, Sight, Story};
use crate::runner::check;
use crate::view::play_alike;

fn recorded(story: &Story) -> Game {
    let mut game = Game::after(story, Sight::Everything, &[]);
    game.recording = Some((Recording::new(usize::MAX), 0));
    game
}

fn next_frame(game: &Game) -> u64 {
    game.recording.as_ref().unwrap().1
}

/// Plays `actions`, goes back to before them, and leaves the recording to find that out.
fn take_a_detour(game: &mut Game, actions: &[Action]) {
    let snapshot = game.world.snapshot();
    let frame = next_frame(game);
    game.play_all(actions);
    game.world.restore(&snapshot);
    game.recording.as_mut().unwrap().1 = frame;
}

fn through_bytes(game: &Game) -> Recording {
    Recording::from_bytes(&game.recording.as_ref().unwrap().0.to_bytes().unwrap()).unwrap()
}

#[test]
fn neither_a_recording_nor_timings_change_a_result() {
    check(|story| {
        let mut games = [Game::after(story, Sight::Everything, &[]), recorded(story)];
        play_alike(&mut games, &story.before, Sight::Everything)?;
        play_alike(&mut games, &story.after, Sight::Everything)
    });
}

#[test]
fn a_rewind_gives_each_frame_as_it_began_also_after_a_rollback() {
    check(|story| {
        let mut game = recorded(story);
        let mut starts = BTreeMap::new();
        let mut play = |game: &mut Game, actions: &[Action]| {
            for &action in actions {
                if let Action::Run(_) = action {
                    starts.insert(next_frame(game), game.world.snapshot().to_bytes().unwrap());
                }
                game.play(action);
            }
        };
        play(&mut game, &story.before);
        take_a_detour(&mut game, &story.detour);
        play(&mut game, &story.after);
        play(&mut game, &[Action::Run(0)]);

        let recording = through_bytes(&game);
        prop_assert!(recording.frames().eq(0..next_frame(&game)));
        for (frame, bytes) in starts {
            let [mut rewound, mut restored] = [(); 2].map(|()| Game::new(story, Sight::Everything));
            recording.rewind(&mut rewound.world, frame).unwrap();
            restored.world.restore(&Snapshot::from_bytes(&bytes).unwrap());
            prop_assert_eq!(rewound.world.first_difference(&restored.world), None);
            let [rewound, restored] = [rewound, restored].map(|it| it.world.snapshot().to_bytes());
            prop_assert!(rewound.unwrap() == restored.unwrap(), "in frame {}", frame);
        }

        // The changes of a field are a chain from its first value to its last.
        let mut value = Some(Value::of(&game.world.resource::<Diary>().unwrap().0));
        for write in recording.writes(Entity::NONE, "Diary.0").unwrap() {
            prop_assert_eq!(write.after(), value.as_ref());
            prop_assert_ne!(write.before(), write.after());
            value = write.before().cloned();
        }
        prop_assert_eq!(value, Some(Value::of(&0_u32)));
        Ok(())
    });
}

/// Each value that has a path, as it prints.
fn values_of(world: &World) -> BTreeMap<(Entity, String), String> {
    let mut values = BTreeMap::new();
    for entity in &world.query::<Entity>().filtered::<IncludeDisabled>() {
        for name in world.component_names(entity) {
            let value = world.field(entity, &name).unwrap().to_string();
            values.insert((entity, name), value);
        }
    }
    values
}

#[test]
fn the_writes_of_any_component_lead_back_to_what_it_was_at_each_frame() {
    check(|story| {
        let mut game = recorded(story);
        let mut starts = BTreeMap::new();
        for &action in story.before.iter().chain(&story.after) {
            if let Action::Run(_) = action {
                starts.insert(next_frame(&game), values_of(&game.world));
            }
            game.play(action);
        }
        let recording = through_bytes(&game);
        let places = BTreeSet::from_iter(starts.values().flat_map(BTreeMap::keys));
        for place @ (entity, name) in places.iter().copied().step_by(1 + places.len() / 20) {
            let writes = recording.writes(*entity, name).unwrap();
            let mut value = writes.value().cloned();
            let mut writes = writes.peekable();
            for (&frame, values) in starts.iter().rev() {
                let is_later = |write: &FieldWrite| {
                    write.frame() > frame || write.frame() == frame && write.system() != "outside"
                };
                while let Some(write) = writes.next_if(is_later) {
                    value = write.before().cloned();
                }
                let value = value.as_ref().map(Value::to_string);
                prop_assert_eq!(
                    value.as_ref(),
                    values.get(place),
                    "{:?} in frame {}",
                    place,
                    frame
                );
            }
        }
        Ok(())
    });
}

#[test]
fn a_look_at_the_past_changes_nothing() {
    check(|story| {
        let mut games = [(); 2].map(|()| Game::after(story, Sight::Everything, &[]));
        games[1].timeline = Some(Timeline::new(usize::MAX));
        play_alike(&mut games, &story.before, Sight::Everything)?;

        let Game { world, timeline: Some(timeline), .. } = &mut games[1] else { unreachable!() };
        timeline.go_to_frame(world, timeline.next_frame() / 2).unwrap();
        for _ in &story.detour {
            timeline.step_system(world).unwrap();
        }
        timeline.go_to_frame(world, u64::MAX).unwrap();
        play_alike(&mut games, &story.after, Sight::Everything)
    });
}

/// The victim of a fault that is yet to strike.
struct Fault(Entity);

/// Adds systems that may each be the culprit, and returns the name of the one that is.
fn add_suspects(schedule: &mut Schedule, culprit: usize) -> &'static str {
    let flip = |mass: Option<&mut Mass>| mass.into_iter().for_each(|mass| mass.0 ^= 1);
    let is = |suspect| move |fault: Option<Res<Fault>>| fault.is_some() && suspect == culprit;
    let write =
        move |mut masses: Query<&mut Mass>, fault: Res<Fault>| flip(masses.get_mut(fault.0));
    let seize = move |world: &mut World| flip(world.get_mut(world.resource::<Fault>().unwrap().0));
    let order = move |mut commands: Commands| commands.queue(seize);
    let step = Schedule::new().add_system(write.named("in a step").run_if(is(3)));
    schedule.add(write.named("by a query").run_if(is(0)));
    schedule.add(order.named("by a command").run_if(is(1)));
    schedule.add(seize.named("by the world").run_if(is(2)));
    schedule.add(FixedStep::new(20, step));
    ["by a query", "by a command", "by the world", "in a step"][culprit]
}

#[test]
fn a_planted_fault_is_named_with_its_frame_system_entity_and_field() {
    check(|story| {
        let mut games = [(); 2].map(|()| recorded(story));
        let mut culprit = "";
        let mut victim = Entity::NONE;
        let mut frame = 0;
        for (game, is_faulty) in games.iter_mut().zip([false, true]) {
            culprit = add_suspects(game.first_schedule(), story.before.len() % 4);
            game.play_all(&story.before);
            if is_faulty {
                take_a_detour(game, &story.detour);
            }
            victim = game.world.spawn(Mass(2));
            let time = game.world.resource_mut::<Time>().unwrap();
            time.set_paused(false);
            time.set_scale(1.0);
            frame = next_frame(game);
            if is_faulty {
                game.world.insert_resource(Fault(victim));
            }
            game.play(Action::Frame(50));
            _ = game.world.remove_resource::<Fault>();
            game.play_all(&story.after);
        }
        let [sound, faulty] = games.each_ref().map(through_bytes);
        prop_assert_eq!(sound.first_difference(&sound), None);
        let split = sound.first_difference(&faulty).unwrap();
        let difference = split.difference();
        prop_assert_eq!((split.frame(), split.system()), (frame, culprit), "{}", split);
        prop_assert_eq!((difference.entity(), difference.component()), (victim, Some("Mass")));
        let mut writes = faulty.writes(victim, "Mass.0").unwrap();
        prop_assert!(writes.any(|write| (write.frame(), write.system()) == (frame, culprit)));
        Ok(())
    });
}
