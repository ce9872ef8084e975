//! Threads: a game plays the same on any number of them.

use proptest::prelude::*;
use rayon::ThreadPoolBuilder;

use crate::generator::{Game, Sight};
use crate::runner::check;
use crate::view::{first_mismatch, view};

#[test]
fn a_game_plays_the_same_on_one_thread_and_on_four() {
    let pools = [1, 4].map(|count| ThreadPoolBuilder::new().num_threads(count).build().unwrap());
    check(|story| {
        let play = || {
            let mut game = Game::after(story, Sight::Everything, &story.before);
            let outcomes = Vec::from_iter(story.after.iter().map(|&action| game.play(action)));
            format!("{outcomes:?}\n{}", view(&game, Sight::Everything))
        };
        let [alone, shared] = pools.each_ref().map(|pool| pool.install(play));
        prop_assert_eq!(first_mismatch(&alone, &shared), None);
        Ok(())
    });
}
