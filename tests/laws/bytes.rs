//! Bytes: a snapshot that went through bytes plays on with equal checksums, in another process too.

use std::process::Command;
use std::{env, fs};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use vixen_ecs::Snapshot;
use vixen_scene::SnapshotBytes;

use crate::generator::{Game, Sight, Story, story};
use crate::runner::{check, runner, seed};
use crate::view::{play_alike, view};

fn join(story: &Story, bytes: &[u8]) -> Game {
    let mut guest = Game::new(story, Sight::Everything);
    guest.world.restore(&Snapshot::from_bytes(bytes).unwrap());
    if story.is_attached {
        guest.attach();
    }
    guest
}

#[test]
fn a_snapshot_that_went_through_bytes_plays_on_exactly() {
    check(|story| {
        let host = Game::after(story, Sight::Everything, &story.before);
        let bytes = host.world.snapshot().to_bytes().unwrap();

        let guest = join(story, &bytes);
        let mut rejoined = Game::after(story, Sight::Everything, &story.before);
        rejoined.play_all(&story.detour);
        rejoined.world.restore(&Snapshot::from_bytes(&bytes).unwrap());

        for joined in [&guest, &rejoined] {
            prop_assert_eq!(joined.world.first_difference(&host.world), None);
        }
        prop_assert!(guest.world.snapshot().to_bytes().unwrap() == bytes);
        play_alike(&mut [host, guest, rejoined], &story.after, Sight::Everything)
    });
}

const STORIES_ABROAD: usize = 12;
const FOLDER: &str = "VIXEN_LAW_FOLDER";

fn ending(mut game: Game, story: &Story) -> String {
    game.play_all(&story.after);
    view(&game, Sight::Everything)
}

/// The test starts itself again, and there finds the folder in its environment.
#[test]
fn it_does_so_in_another_process_too() {
    let seed = seed();
    let mut runner = runner(seed);
    let stories = (0..STORIES_ABROAD).map(|_| story().new_tree(&mut runner).unwrap().current());
    if let Ok(folder) = env::var(FOLDER) {
        // Backwards, so that this process meets the types in another order.
        for (index, story) in Vec::from_iter(stories.enumerate()).into_iter().rev() {
            let bytes = fs::read(format!("{folder}/{index}.bytes")).unwrap();
            let ending = ending(join(&story, &bytes), &story);
            fs::write(format!("{folder}/{index}.txt"), ending).unwrap();
        }
        return;
    }

    let folder = tempfile::tempdir().unwrap();
    let mut endings = Vec::new();
    for (index, story) in stories.enumerate() {
        let host = Game::after(&story, Sight::Everything, &story.before);
        let bytes = host.world.snapshot().to_bytes().unwrap();
        fs::write(folder.path().join(format!("{index}.bytes")), bytes).unwrap();
        endings.push(ending(host, &story));
    }
    let guest = Command::new(env::current_exe().unwrap())
        .args(["--exact", "bytes::it_does_so_in_another_process_too"])
        .env(FOLDER, folder.path())
        .env("VIXEN_LAW_SEED", seed.to_string())
        .output()
        .unwrap();
    assert!(guest.status.success(), "{}", String::from_utf8_lossy(&guest.stdout));
    for (index, expected) in endings.iter().enumerate() {
        let ending = fs::read_to_string(folder.path().join(format!("{index}.txt"))).unwrap();
        assert_eq!(&ending, expected, "with VIXEN_LAW_SEED={seed}");
    }
}
