//! The simulation under ggrs's sync test, which rolls back and replays in every frame.

use std::collections::HashSet;

use bytemuck::Zeroable;
use ggrs::{GgrsRequest, PredictRepeatLast, SessionBuilder};
use skirmish::actors::{Flag, Shot};
use skirmish::combat::Hit;
use skirmish::game::Game;
use skirmish::systems::{Match, Screen};
use vixen_ecs::prelude::*;

// ANCHOR: requests
struct Netcode;

impl ggrs::Config for Netcode {
    type Input = bool;
    type InputPredictor = PredictRepeatLast;
    type State = Snapshot;
    type Address = ();
}

fn serve(game: &mut Game, request: GgrsRequest<Netcode>) {
    match request {
        GgrsRequest::SaveGameState { cell, frame } => {
            cell.save(frame, Some(game.world.snapshot()), Some(game.world.checksum().into()));
        }
        GgrsRequest::LoadGameState { cell, .. } => game.world.restore(&cell.data().unwrap()),
        GgrsRequest::AdvanceFrame { inputs } => {
            game.world.resource_mut::<Match>().unwrap().holds_fire = inputs[0].0;
            game.step().unwrap();
        }
    }
}
// ANCHOR_END: requests

fn new_game() -> Game {
    let mut game = Game::new(&skirmish::assets::courtyard());
    game.show(Screen::Battle).unwrap();
    game
}

#[test]
fn a_thousand_frames_replay_exactly() {
    let builder = SessionBuilder::<Netcode>::new().with_num_players(1).unwrap();
    let mut session = builder.with_check_distance(7).start_synctest_session().unwrap();
    let (mut game, mut undisturbed) = (new_game(), new_game());
    let (mut shots, mut carriers) = (HashSet::new(), HashSet::new());
    for frame in 0..1000 {
        let holds_fire = frame % 200 > 150;
        session.add_local_input(0, holds_fire).unwrap();
        // This fails if a replayed frame's checksum differs from its first.
        session.advance_frame().unwrap().into_iter().for_each(|request| serve(&mut game, request));

        undisturbed.world.resource_mut::<Match>().unwrap().holds_fire = holds_fire;
        undisturbed.step().unwrap();
        shots.extend(game.world.query::<Entity>().filtered::<With<Shot>>());
        carriers.extend(
            game.world
                .query::<Entity>()
                .filtered::<With<Flag>>()
                .iter()
                .map(|flag| game.world.parent(flag)),
        );
    }
    assert_eq!(game.world.first_difference(&undisturbed.world), None);
    assert!(
        shots.iter().filter(|&&shot| !game.world.contains(shot)).count() > 10,
        "shots came and went"
    );
    assert!(carriers.len() > 2, "the flag changed hands");
}

/// How many hits the scoreboard has read, and their damage.
#[derive(Clone, Zeroable, Resource)]
struct Tally(u32, f32);

#[test]
fn events_that_wait_for_a_slow_reader_are_rolled_back() {
    /// More than a rollback spans, and no divisor of the frames between shots.
    const FRAMES_BETWEEN_READS: u64 = 11;

    fn count(mut hits: EventReader<Hit>, mut tally: ResMut<Tally>) {
        hits.read().for_each(|hit| *tally = Tally(tally.0 + 1, tally.1 + hit.damage));
    }

    let play = |check_distance| {
        let builder = SessionBuilder::<Netcode>::new().with_num_players(1).unwrap();
        let mut session =
            builder.with_check_distance(check_distance).start_synctest_session().unwrap();
        let (mut game, mut scoreboard) = (new_game(), Schedule::new().add_system(count));
        game.world.insert_resource(Tally::zeroed());
        scoreboard.attach(&mut game.world);
        for _ in 0..500 {
            session.add_local_input(0, false).unwrap();
            for request in session.advance_frame().unwrap() {
                let advances = matches!(request, GgrsRequest::AdvanceFrame { .. });
                serve(&mut game, request);
                let frame = game.world.resource::<Match>().unwrap().frame;
                if advances && frame.is_multiple_of(FRAMES_BETWEEN_READS) {
                    scoreboard.run(&mut game.world).unwrap();
                }
            }
        }
        game.world
    };
    let (rolled_back, undisturbed) = (play(7), play(0));
    assert_eq!(rolled_back.first_difference(&undisturbed), None);
    assert!(rolled_back.resource::<Tally>().unwrap().0 > 5, "there were hits");
}
