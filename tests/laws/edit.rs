//! Edit: one change loads the same by a command, by `sync` and in the editor, and as the world that
//! it was made to. It leaves the same overrides. Undone, it leaves the old bytes.

use std::fs;

use proptest::prelude::*;
use vixen_ecs::prelude::*;
use vixen_scene::SceneFile;

use crate::editor::Editor;
use crate::folder::{Folder, meaning};
use crate::runner::check;

#[test]
fn a_change_loads_the_same_by_a_command_by_sync_and_in_the_editor() {
    check(|story| {
        let folder = Folder::of(story.project.files());
        let retuned = Folder::of(story.project.retuned().files());
        let mut file = SceneFile::read(folder.level()).unwrap();
        for (revision, step) in story.revisions.iter().zip(0..) {
            let mut world = World::new();
            let root = file.scene().unwrap().spawn(&mut world).root();
            let request = revision.of(&world, root, format!("new{step}"));
            let before = file.clone();

            let by_command = request.by_command(&mut file);
            let context =
                format!("{request:?}: {by_command:?}\n{}\n{}", before.text(), file.text());
            prop_assert_eq!(file.check(), folder.with_level(file.text()).check(), "{}", context);
            let in_world = request.in_world(&mut world, root);
            if let Some(in_world) = &in_world {
                prop_assert_eq!(
                    in_world.is_ok(),
                    by_command.is_ok(),
                    "{:?}, {}",
                    in_world,
                    context
                );
            }
            if by_command.is_err() {
                prop_assert_eq!(file.text(), before.text());
                continue;
            }
            let mut undone = file.clone();
            if request.undo(&mut undone) {
                prop_assert_eq!(undone.text(), before.text());
            }

            let loaded = folder.meaning_of(file.text())?;
            let mut others = Vec::new();
            if in_world.is_some() {
                prop_assert_eq!(&loaded, &meaning(&world, root), "{}", context);
                let mut synced = before.clone();
                synced.sync(&mut world, root).unwrap();
                others.push(synced.text().to_owned());
            }
            folder.with_level(before.text());
            let mut editor = Editor::open(&folder.level());
            request.in_editor(&mut editor.session, &mut editor.world, folder.path()).unwrap();
            others.push(editor.save());
            editor.undo_all();
            prop_assert_eq!(editor.save(), before.text(), "{}", context);

            let mut overridden = Vec::new();
            for text in &others {
                prop_assert_eq!(&loaded, &folder.meaning_of(text)?, "{}\n{}", context, text);
                overridden.push(retuned.meaning_of(text)?);
            }
            if !request.is_explicit() {
                overridden.push(retuned.meaning_of(file.text())?);
            }
            prop_assert!(
                overridden.iter().all(|one| *one == overridden[0]),
                "{context}\n{}",
                others.join("\n")
            );
        }
        Ok(())
    });
}

#[test]
fn an_editor_saves_its_world_and_undoing_everything_leaves_the_old_bytes() {
    check(|story| {
        let folder = Folder::of(story.project.files());
        let scratch = Folder::of(story.project.files());
        let original = fs::read_to_string(folder.level()).unwrap();
        let mut editor = Editor::open(&folder.level());
        for (revision, step) in story.revisions.iter().zip(0..) {
            let Editor { session, world } = &mut editor;
            let request = revision.of(world, session.root, format!("new{step}"));
            // Some are refused, such as a cycle.
            _ = request.in_editor(session, world, folder.path());
            if step % 3 == 0 {
                let shown = meaning(world, session.root);
                let text = editor.save();
                prop_assert_eq!(scratch.meaning_of(&text)?, shown, "{:?}\n{}", request, text);
            }
        }
        let edited = editor.save();
        editor.undo_all();
        prop_assert_eq!(editor.save(), original);
        while editor.session.history.can_redo() {
            editor.session.redo(&mut editor.world).unwrap();
        }
        prop_assert_eq!(editor.save(), edited);
        Ok(())
    });
}
