//! The simulation under ggrs's sync test, which rolls back and replays in every frame.

use std::collections::HashSet;

use ggrs::{GgrsRequest, PredictRepeatLast, SessionBuilder};
use skirmish::actors::{Flag, Shot};
use skirmish::game::Game;
use skirmish::systems::Match;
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
    game.populate().unwrap();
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
