//! Rollback: after a restore, a game plays on as one that never left.

use proptest::prelude::*;

use crate::generator::{Game, Sight};
use crate::runner::check;
use crate::view::play_alike;

#[test]
fn after_a_restore_a_game_plays_on_as_one_that_never_left() {
    check(|story| {
        let steady = Game::after(story, Sight::Everything, &story.before);
        let mut rolled_back = Game::after(story, Sight::Everything, &story.before);
        let mut stranger = Game::after(story, Sight::Everything, &story.detour);

        // Its buffers come from a world with other tables.
        let mut snapshot = stranger.world.snapshot();
        rolled_back.world.snapshot_into(&mut snapshot);
        // The second restore uses the buffers that the first one left.
        rolled_back.play_all(&story.detour);
        rolled_back.world.restore(&snapshot);
        rolled_back.play_all(&story.after);
        rolled_back.world.restore(&snapshot.clone());
        stranger.world.restore(&snapshot);
        prop_assert_eq!(stranger.world.first_difference(&steady.world), None);

        let mut games = [steady, rolled_back];
        play_alike(&mut games, &story.after, Sight::Everything)?;
        prop_assert_eq!(games[0].world.first_difference(&games[1].world), None);
        Ok(())
    });
}
