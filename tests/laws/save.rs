//! Save: a save, through text or binary, plays on as the original, if play depends only on what is
//! saved and a load's hooks build only what is not.

use proptest::prelude::*;
use vixen_scene::Scene;

use crate::generator::{Game, Sight};
use crate::runner::check;
use crate::view::{first_mismatch, play_alike};

#[test]
fn a_save_plays_on_as_the_original() {
    check(|story| {
        let [mut original, mut fresh, mut abandoned] =
            [(); 3].map(|()| Game::new(story, Sight::WhatIsSaved));
        // A reader that first runs after a load starts at what nobody has read.
        original.attach();
        original.play_all(&story.before);
        let save = Scene::capture_game(&original.world).unwrap();
        let text = save.to_ron();

        Scene::from_ron(&text).unwrap().spawn(&mut fresh.world);
        fresh.attach();

        abandoned.attach();
        abandoned.play_all(&story.detour);
        abandoned.world.clear();
        Scene::from_bytes(&save.to_bytes()).unwrap().spawn(&mut abandoned.world);

        for loaded in [&fresh, &abandoned] {
            let again = Scene::capture_game(&loaded.world).unwrap().to_ron();
            prop_assert_eq!(first_mismatch(&text, &again), None);
        }
        play_alike(&mut [original, fresh, abandoned], &story.after, Sight::WhatIsSaved)
    });
}
