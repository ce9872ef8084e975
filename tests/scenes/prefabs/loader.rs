//! What a loader reads, what it remembers and what it notices.

use std::sync::{Arc, Mutex};
use std::{fs, io};

use vixen_scene::Loader;

use super::{Folder, TOWER, scene_of};

#[test]
fn each_file_is_read_once_by_a_plain_path() {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = asked.clone();
    let mut loader = Loader::from_fn(move |path| {
        log.lock().unwrap().push(path.to_owned());
        match path {
            "props/tower.ron" => Ok(TOWER.into()),
            _ if path.starts_with("levels/") => Ok(scene_of(
                r#"(prefab: "../props/tower.ron"), (prefab: "..\\props\\.\\tower.ron")"#,
            )
            .into()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    });
    let lengths = ["levels/1.ron", "./levels/2.ron", "levels/1.ron", "props/tower.ron"]
        .map(|it| loader.load(it).unwrap().len());
    assert_eq!(lengths, [10, 10, 10, 5]);
    assert_eq!(*asked.lock().unwrap(), ["levels/1.ron", "props/tower.ron", "levels/2.ron"]);
    assert_eq!(loader.load("lost.ron").unwrap_err().io_error_kind(), Some(io::ErrorKind::NotFound));
    assert!(
        loader
            .load("../levels/1.ron")
            .unwrap_err()
            .to_string()
            .contains("out of the loader's folder")
    );
}

#[test]
fn nothing_outside_the_folder_is_read() {
    let folder = Folder::new();
    folder.put("assets/up.ron", r#"(prefab: "../tower.ron")"#);
    folder.put("assets/round.ron", r#"(prefab: "../assets/up.ron")"#);
    let mut loader = Loader::new(folder.path("assets"));
    let mut paths = vec!["../tower.ron", "up.ron", "round.ron"];
    #[cfg(unix)]
    {
        use std::os::unix::fs::symlink;

        symlink("../tower.ron", folder.path("assets/link.ron")).unwrap();
        symlink("..", folder.path("assets/above")).unwrap();
        folder.put("assets/linked.ron", r#"(prefab: "above/tower.ron")"#);
        paths.extend(["link.ron", "above/tower.ron", "linked.ron"]);

        folder.write("assets/props/tower.ron", TOWER);
        symlink("props/tower.ron", folder.path("assets/inner.ron")).unwrap();
        assert_eq!(loader.load("inner.ron").unwrap().len(), 5);
    }
    for path in paths {
        let error = loader.load(path).unwrap_err().to_string();
        assert!(error.contains("out of the loader's folder"), "{error}");
    }
    let absolute = folder.path("tower.ron");
    assert!(loader.load(absolute.to_str().unwrap()).unwrap_err().to_string().contains("absolute"));
}

#[test]
fn changed_names_each_scene_once_for_each_save_of_any_of_its_files() {
    let folder = Folder::new();
    folder.put("ruin.ron", r#"(prefab: "tower.ron")"#);
    folder.put("a.ron", r#"(prefab: "ruin.ron")"#);
    folder.put("b.ron", "()");
    let mut loader = Loader::new(folder.path(""));
    assert_eq!(["a.ron", "b.ron"].map(|path| loader.load(path).unwrap().len()), [5, 1]);
    folder.write("tower.ron", TOWER);
    assert!(loader.changed().is_empty());

    // It has the same length, and is saved within the same tick of any clock.
    folder.write("tower.ron", &TOWER.replace("Speed: 2", "Speed: 3"));
    assert_eq!((loader.changed(), loader.changed()), (vec!["a.ron".to_owned()], vec![]));
    assert!(loader.load("a.ron").unwrap().to_ron().contains("Speed: 3.0"));

    for broken in [Some("("), None, Some(&*scene_of(r#"(prefab: "new.ron")"#))] {
        match broken {
            Some(text) => _ = folder.write("tower.ron", text),
            None => fs::remove_file(folder.path("tower.ron")).unwrap(),
        }
        assert_eq!(loader.changed(), ["a.ron"]);
        assert!(loader.load("a.ron").is_err() && loader.changed().is_empty());
    }
    folder.put("new.ron", "()");
    assert_eq!(loader.changed(), ["a.ron"]);
    assert_eq!(loader.load("a.ron").unwrap().len(), 1);
}
