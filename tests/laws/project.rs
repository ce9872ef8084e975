//! Project: renaming, moving and upgrading change no level's meaning, and change all files or none.

use std::path::{Path, PathBuf};

use proptest::prelude::*;
use vixen_ecs::prelude::*;
use vixen_scene::{Project, Scene};

use crate::folder::{Folder, meaning};
use crate::generator::{Chore, REVISION};
use crate::runner::check;

fn meaning_at(path: &Path) -> Result<String, String> {
    let mut world = World::new();
    let root = Scene::read(path).map_err(|error| error.to_string())?.spawn(&mut world).root();
    Ok(meaning(&world, root))
}

fn ids_at(path: &Path) -> Vec<String> {
    let level = Scene::read(path).unwrap().spawn(&mut World::new());
    level.ids().map(|(id, _)| id.to_owned()).chain(["nobody".to_owned()]).collect()
}

#[test]
fn no_chore_changes_what_a_file_means() {
    check(|story| {
        let mut files = story.project.files();
        for text in files.values_mut() {
            *text = text.replace(&format!("revision: {REVISION}, "), "");
        }
        let folder = Folder::of(files);
        let project = Project::open(folder.path()).unwrap();
        let mut paths = Vec::<PathBuf>::from_iter(folder.contents().into_keys());
        let meanings = Vec::from_iter(paths.iter().map(|path| meaning_at(path)));
        for chore in &story.chores {
            let before = folder.contents();
            let outcome = match chore {
                Chore::Rename(file, old, new) => {
                    let path: &PathBuf = file.get(&paths);
                    let ids = ids_at(path);
                    project.rename(path, &ids[old.index(ids.len())], new)
                }
                Chore::Upgrade(file) => project.upgrade(&[file.get(&paths)]),
                Chore::Move(file, into) => {
                    let path = file.get_mut(&mut paths);
                    let target = folder.path().join(into).join(path.file_name().unwrap());
                    project.move_file(&*path, &target).inspect(|_| *path = target)
                }
            };
            let after = folder.contents();
            let context = format!("{chore:?}: {outcome:?}\n{before:#?}\n{after:#?}");
            let mut written =
                Vec::from_iter(after.keys().filter(|&path| before.get(path) != after.get(path)));
            written.retain(|path| {
                !outcome.as_ref().is_ok_and(|changed| changed.files().contains(path))
            });
            prop_assert!(written.is_empty() && before.len() == after.len(), "{context}");
            prop_assert!(outcome.is_ok() || !matches!(chore, Chore::Upgrade(_)), "{context}");
            for (path, expected) in paths.iter().zip(&meanings) {
                prop_assert_eq!(&meaning_at(path), expected, "{}", context);
            }
        }
        Ok(())
    });
}
