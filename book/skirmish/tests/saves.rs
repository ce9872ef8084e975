//! A loaded save plays as the game that saved it does.

use skirmish::actors::{Brain, CarriedBy, Flag, Health, Shot, Stunned, Velocity};
use skirmish::assets;
use skirmish::dice::Dice;
use skirmish::game::Game;
use skirmish::level::Transform;
use skirmish::systems::{Match, Screen};
use vixen_ecs::Entity;
use vixen_scene::Scene;

const SAVES: usize = 20;
const FRAMES_BETWEEN_SAVES: usize = 37;
const FRAMES_AFTER: usize = 400;

/// All that a frame changes, in the order of the queries, and without the handles, which are new.
fn state(Game { world, .. }: &Game) -> String {
    let moving = world.query::<(&Transform, &Velocity, Option<&Health>, Option<&Shot>)>();
    let moving =
        moving.iter().map(|(at, to, health, shot)| (at, to, health, shot.map(|it| it.frames)));
    let brains = world.query::<(&Brain, Option<&Stunned>)>();
    let brains = brains.iter().map(|(it, stunned)| (it.team, it.score, it.detour, stunned));
    let flag = world.query::<(&Transform, Entity, &Flag)>().single().unwrap();
    let carrier = world.relations::<CarriedBy>().target(flag.1);
    let carrier = carrier.map(|bot| world.get::<Brain>(bot).unwrap().team);
    let (frame, dice) = (world.resource::<Match>().unwrap().frame, world.resource::<Dice>());
    format!("{:?}", (frame, dice, Vec::from_iter(moving), Vec::from_iter(brains), flag.0, carrier))
}

#[test]
fn each_of_twenty_saves_plays_the_next_400_frames_exactly() {
    let mut game = Game::new(&assets::courtyard());
    game.show(Screen::Battle).unwrap();
    let (mut states, mut saves) = (Vec::new(), Vec::new());
    for frame in 0..SAVES * FRAMES_BETWEEN_SAVES + FRAMES_AFTER {
        if frame % FRAMES_BETWEEN_SAVES == 0 && saves.len() < SAVES {
            let save = Scene::capture_game(&game.world).unwrap();
            saves
                .push((frame, if frame % 2 == 0 { save.to_bytes() } else { save.to_ron().into() }));
        }
        game.step().unwrap();
        states.push(state(&game));
    }
    assert_ne!(game.world.resource::<Dice>().unwrap(), &bytemuck::Zeroable::zeroed());

    for (frame, bytes) in saves {
        let mut loaded = Game::new(&Scene::from_bytes(&bytes).unwrap());
        for expected in &states[frame..][..FRAMES_AFTER] {
            loaded.step().unwrap();
            assert_eq!(&state(&loaded), expected, "saved at frame {frame}");
        }
    }
}
