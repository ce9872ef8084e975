//! Migration: an old level loads as its flat expansion would after migrating, or gives an error at
//! the override that cannot be migrated.

use std::cell::Cell;
use std::fs;

use proptest::prelude::*;
use vixen_scene::{Project, ReadOptions, Scene, SceneError, SceneFile};

use crate::folder::Folder;
use crate::generator::migrations::{SCRIPT, Step};
use crate::runner::check_briefly;

fn level(folder: &Folder) -> Result<String, SceneError> {
    Ok(Scene::read(folder.path().join("2.ron"))?.to_ron())
}

fn listing(folder: &Folder) -> String {
    folder.contents().into_values().collect::<Vec<_>>().join("\n")
}

/// A reference that both a row and its prefab spell alike may not be told apart.
fn is_a_fair_refusal(error: &SceneError) -> bool {
    let is_fair = |message: &str| {
        message.contains("cannot be migrated") || message.contains("cannot tell its id")
    };
    error.diagnostics().iter().all(|one| one.line() > 0 && is_fair(one.message()))
}

#[test]
fn an_old_level_loads_as_its_flat_expansion_also_once_it_is_upgraded() {
    let refused = Cell::new(0);
    let count = check_briefly(|story| {
        story.history.begin();
        let (files, flat) = story.history.files();
        let expected = Ok(Scene::from_ron(&flat).unwrap().to_ron());
        for upgraded in ["", "2.ron", "1.ron", "0.ron", "."] {
            let folder = Folder::of(files.clone());
            let before = listing(&folder);
            if upgraded.is_empty() && level(&folder).is_err_and(|error| is_a_fair_refusal(&error)) {
                refused.update(|count| count + 1);
                return Ok(());
            } else if !upgraded.is_empty() {
                let outcome =
                    Project::open(folder.path()).unwrap().upgrade(&[folder.path().join(upgraded)]);
                prop_assert!(outcome.is_ok(), "{outcome:?}\n{before}");
            }
            prop_assert_eq!(
                &level(&folder),
                &expected,
                "{}\n{}\n{}",
                upgraded,
                before,
                listing(&folder)
            );
        }
        Ok(())
    });
    assert!(refused.get() * 10 < count, "{refused:?} of {count}");
}

#[test]
fn behind_a_prefab_that_has_run_ahead_it_loads_so_or_is_refused() {
    let loaded = Cell::new(0);
    let count = check_briefly(|story| {
        story.history.begin();
        let (files, flat) = story.history.files();
        let expected = Scene::from_ron(&flat).unwrap().to_ron();
        for ahead in ["0.ron", "1.ron"] {
            let folder = Folder::of(files.clone());
            let before = listing(&folder);
            _ = SceneFile::update(
                folder.path().join(ahead),
                ReadOptions::new(),
                SceneFile::upgrade,
            );
            match level(&folder) {
                Ok(text) => {
                    prop_assert_eq!(&text, &expected, "{}\n{}", before, listing(&folder));
                    loaded.update(|count| count + usize::from(before != listing(&folder)));
                }
                Err(error) => prop_assert!(is_a_fair_refusal(&error), "{error}\n{before}"),
            }
        }
        Ok(())
    });
    assert!(loaded.get() * 10 > count, "{loaded:?} of {count}");
}

#[test]
fn a_value_that_a_migration_overwrites_before_it_reads_it_counts_as_lacking() {
    let steps = vec![Step::MoveWhole("Red", "Blue"), Step::Move(("Blue", "y"), ("Green", "x"))];
    SCRIPT.set([steps, Vec::new(), Vec::new()]);
    let folder = tempfile::tempdir().unwrap();
    let prefab = "(revision: 3, entities: [(components: {Blue: (), Green: (x: 1)})])";
    let level = r#"(entities: [(prefab: "0.ron", components: {Blue: (y: 1), Red: ()})])"#;
    fs::write(folder.path().join("0.ron"), prefab).unwrap();
    fs::write(folder.path().join("1.ron"), level).unwrap();
    assert!(is_a_fair_refusal(&Scene::read(folder.path().join("1.ron")).unwrap_err()));
}
