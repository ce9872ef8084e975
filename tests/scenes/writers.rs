//! No write loses another's work.

use std::{fs, thread};

use vixen_ecs::prelude::*;
use vixen_scene::{Loader, ReadOptions, Scene, SceneFile};

use crate::components::*;
use crate::prefabs::{Folder, LENIENT, scene_of};

#[test]
fn writing_over_a_file_that_has_changed_since_it_was_read_is_refused() {
    let folder = Folder::new();
    let path = folder.put("level.ron", r#"(id: "a"),"#);
    let mut file = SceneFile::read(&path).unwrap();
    for id in ["b", "c"] {
        file.create(id, None).unwrap();
        file.write(&path).unwrap();
    }

    folder.put("level.ron", r#"(id: "theirs"),"#);
    let error = file.write(&path).unwrap_err();
    assert!(error.to_string().contains("has changed since it was read"), "{error}");
    assert_eq!(fs::read_to_string(&path).unwrap(), scene_of(r#"(id: "theirs"),"#));
    file.write(path.with_file_name("mine.ron")).unwrap();
}

#[test]
fn a_new_file_does_not_replace_one_that_has_appeared() {
    let folder = Folder::new();
    let path = folder.put("other.ron", "").with_file_name("level.ron");
    let file = SceneFile::new(&path).unwrap();
    folder.put("level.ron", r#"(id: "theirs"),"#);
    assert!(file.write(&path).unwrap_err().to_string().contains("has changed"));
}

#[test]
fn updates_that_run_at_once_all_take_effect() {
    let folder = Folder::new();
    let path = folder.put("level.ron", "");
    thread::scope(|scope| {
        for writer in 0..8 {
            let create = move |file: &mut SceneFile| file.create(&format!("e{writer}"), None);
            let path = &path;
            scope.spawn(move || SceneFile::update(path, ReadOptions::new(), create).unwrap());
        }
    });
    assert_eq!(Scene::read(&path).unwrap().len(), 8);
}

#[test]
#[cfg(unix)]
fn a_write_clears_up_after_one_that_was_killed() {
    let folder = Folder::new();
    let partial = folder.put(".vixen-partial", "(id: ");
    Scene::from_ron("()").unwrap().write(partial.with_file_name("level.ron")).unwrap();
    assert!(!partial.exists());
}

#[test]
fn a_capture_keeps_the_resources_of_the_level_that_it_replaces() {
    let text =
        r#"(resources: {Purse: (gold: 0x10, owner: "e")}, entities: [(id: "e"), (id: "f")])"#;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level");
    let (mut world, level) = load(text);
    world.despawn(level.entity("f").unwrap()).unwrap();
    let expected = Scene::from_ron(&text.replace(r#", (id: "f")"#, "")).unwrap();

    fs::write(&path, text).unwrap();
    let capture = Scene::capture(&world, level.root()).unwrap();
    for write in [Scene::write, Scene::write_binary, Scene::write_binary, Scene::write] {
        write(&capture, &path).unwrap();
        assert_eq!(Scene::read(&path).unwrap(), expected);
    }

    world.despawn(level.entity("e").unwrap()).unwrap();
    let error = Scene::capture(&world, level.root()).unwrap().write(&path).unwrap_err();
    assert!(error.to_string().contains(r#"no entity has the id "e""#), "{error}");
    assert_eq!(Scene::read(&path).unwrap(), expected);
}

#[test]
fn a_damaged_byte_does_not_hide_the_instances_of_a_file_that_is_replaced() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let old = b"(entities: [/* caf\xe9 */ (prefab: \"tower.ron\")])";
    fs::write(&file, old).unwrap();
    let error = Scene::capture_world(&World::new()).unwrap().write(&file).unwrap_err();
    assert!(error.to_string().contains("instances of prefabs"), "{error}");
    assert_eq!(fs::read(&file).unwrap(), old);
}

#[test]
fn a_file_that_is_read_anew_for_each_save_keeps_track_of_its_instances() {
    let folder = Folder::new();
    folder.put("rock.ron", "(components: {Speed: 1, Position: ()})");
    folder.put("tree.ron", "(components: {Speed: 2, Position: ()})");
    let path = folder.put("level.ron", "(prefab: \"rock.ron\"),\n(prefab: \"tree.ron\"),");
    let mut world = World::new();
    let level = Scene::read(&path).unwrap().spawn(&mut world);
    let [rock, tree] = level.entities().try_into().unwrap();
    let save = |world: &mut World| {
        let mut file = SceneFile::read(&path).unwrap();
        file.sync(world, level.root()).unwrap();
        file.write(&path).unwrap();
        file.text().to_owned()
    };
    world.set_field(rock, "Position.x", 1.0).unwrap();
    save(&mut world);
    world.despawn(rock).unwrap();
    world.set_field(tree, "Position.x", 5.0).unwrap();
    assert_eq!(
        save(&mut world),
        scene_of(r#"(prefab: "tree.ron", set: {"Position": (5.0, 0.0, 0.0)}),"#)
    );
}

#[test]
fn a_colour_that_was_synced_stays_whatever_its_prefab_becomes() {
    let folder = Folder::new();
    folder.put("lamp.ron", "(components: {Light: (colour: (0.1, 1, 1))})");
    let mut file = SceneFile::read(folder.put("level.ron", r#"(prefab: "lamp.ron")"#)).unwrap();
    let mut world = World::new();
    let level = file.scene().unwrap().spawn(&mut world);
    world.get_mut::<Light>(level.entities()[0]).unwrap().colour = glam::Vec3::Z;
    file.sync(&mut world, level.root()).unwrap();

    folder.put("lamp.ron", "(components: {Light: (colour: (1, 0.5, 0))})");
    assert!(file.scene().unwrap().to_ron().contains("colour: (0.0, 0.0, 1.0)"));
}

#[test]
fn an_instance_is_not_written_out_if_an_unknown_component_would_then_name_another_entity() {
    let folder = Folder::new();
    folder.put(
        "p.ron",
        r#"(id: "top", components: {Mod: "top"}), (parent: "top", components: {Speed: 1})"#,
    );
    let path = folder.put("level.ron", r#"(id: "a", prefab: "p.ron"), (id: "top")"#);
    let mut file = SceneFile::read_with(&path, LENIENT).unwrap();
    let mut world = World::new();
    let root = file.scene().unwrap().spawn(&mut world).root();
    world.query_mut::<&mut Speed>().for_each(|speed| speed.0 = 2.0);
    let error = file.sync(&mut world, root).unwrap_err();
    assert!(error.to_string().contains("give the part an id in the prefab"), "{error}");
}

#[test]
#[cfg(unix)]
fn a_path_that_another_system_would_misread_is_neither_followed_nor_written() {
    let mut loader = Loader::from_fn(|_| Ok(scene_of(r#"(prefab: "./C:/x.ron")"#).into()));
    assert!(loader.load("level.ron").unwrap_err().to_string().contains("names a drive"));

    let folder = Folder::new();
    folder.put("a\\b/rock.ron", "()");
    let path = folder.put("a\\b/level.ron", r#"(prefab: "rock.ron")"#);
    let outside = path.parent().unwrap().with_file_name("level.ron");
    let error = SceneFile::read(&path).unwrap().write(outside).unwrap_err();
    assert!(error.to_string().contains("no path that a scene can spell"), "{error}");
}
