//! The laws of prefabs, reloading and `sync`, over random files.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use vixen_ecs::Relation;
use vixen_ecs::prelude::*;
use vixen_scene::{Loader, Scene, SceneInstance, id_of, set_id};

use super::model::{self, Seeds, seeds};
use super::sync::Desk;
use super::{Folder, LENIENT};
use crate::components::*;
use crate::sync::random::{Edit, apply, edits};

fn load(seeds: &Seeds) -> Scene {
    let (texts, _) = model::files(seeds);
    let level = format!("{}.ron", texts.len() - 1);
    let read = move |path: &str| {
        Ok(texts[path.trim_end_matches(".ron").parse::<usize>().unwrap()].clone().into())
    };
    Loader::from_fn(read).options(LENIENT).load(&level).unwrap()
}

/// The same files, with some dice rolled again and some items left out.
fn versions() -> impl Strategy<Value = [Seeds; 2]> {
    (seeds(), vec(any::<(Index, Index, u8, u8)>(), 1..5)).prop_map(|(old, changes)| {
        let mut new = old.clone();
        for (file, item, die, face) in changes {
            let items = file.get_mut(&mut new);
            let item = item.index(items.len());
            match items[item].get_mut(usize::from(die) % 72) {
                Some(die) => *die = face,
                None if item > 0 => _ = items.remove(item),
                None => items.push([face; 64]),
            }
        }
        [old, new]
    })
}

fn play(world: &mut World, level: &SceneInstance, edits: Vec<(Edit, Index, Index)>) {
    for (edit, first, second) in edits {
        edit_once(world, level.root(), edit, first, second);
    }
}

fn edit_once(world: &mut World, root: Entity, edit: Edit, first: Index, second: Index) {
    let alive: Vec<_> = world.descendants(root).collect();
    if !alive.is_empty() {
        let other = if let Edit::Unparent = edit { root } else { *second.get(&alive) };
        apply(world, edit, *first.get(&alive), other, second);
    }
}

fn forbid_hooks<T: Component>(world: &mut World) {
    let refuse = |_: &mut World, _| panic!("a hook fired");
    _ = [world.on_set::<T>(refuse), world.on_dirty::<T>(refuse), world.on_remove::<T>(refuse)];
    _ = [world.on_enable::<T>(refuse), world.on_disable::<T>(refuse), world.on_despawn(refuse)];
}

fn forbid_edge_hooks<T: Relation>(world: &mut World) {
    let (mut edges, refuse) =
        (world.relations_mut::<T>(), |_: &mut World, _, _| panic!("a hook fired"));
    _ = [edges.on_add(refuse), edges.on_set(refuse), edges.on_replace(refuse)];
    _ = [edges.on_loaded(refuse), edges.on_remove(refuse)];
}

proptest! {
    #![proptest_config(seeded(crate::mutation::cases() / 8))]

    #[test]
    fn nested_prefabs_equal_a_naive_expansion(seeds in seeds()) {
        let ((texts, expected), mut world) = (model::files(&seeds), World::new());
        let scene = load(&seeds);
        let level = scene.spawn(&mut world);
        prop_assert_eq!(&Scene::capture(&world, level.root()).unwrap(), &scene);
        let ids: Vec<_> = level.entities().iter().map(|&it| id_of(&world, it)).collect();
        prop_assert_eq!(ids, Vec::from_iter(expected.iter().map(|it| it.id.as_deref())));
        for (position, &entity) in level.entities().iter().enumerate() {
            set_id(&mut world, entity, &position.to_string()).unwrap();
        }
        let flat = LENIENT.from_ron(&model::flat_text(&expected)).unwrap();
        prop_assert_eq!(Scene::capture(&world, level.root()).unwrap(), flat, "{}", texts.join("\n"));
    }

    #[test]
    fn reloading_the_same_scene_touches_nothing_and_fires_nothing(seeds in seeds(), edits in edits()) {
        let mut world = World::new();
        let mut level = load(&seeds).spawn(&mut world);
        play(&mut world, &level, edits);
        let (checksum, before) = (world.checksum(), Scene::capture_world(&world).unwrap());
        forbid_hooks::<Health>(&mut world);
        forbid_hooks::<Burning>(&mut world);
        forbid_edge_hooks::<Likes>(&mut world);
        forbid_edge_hooks::<Wields>(&mut world);
        forbid_edge_hooks::<Orbits>(&mut world);
        let reloaded = level.reload(&mut world, &load(&seeds)).unwrap();
        prop_assert_eq!(reloaded.conflicts(), []);
        prop_assert_eq!((world.checksum(), Scene::capture_world(&world).unwrap()), (checksum, before));
    }

    #[test]
    fn reloading_over_an_unplayed_scene_equals_spawning_the_new_one(versions in versions()) {
        let ([old, new], mut world) = (versions.each_ref().map(load), World::new());
        let mut level = old.spawn(&mut world);
        for scene in [new, old] {
            let reloaded = level.reload(&mut world, &scene).unwrap();
            prop_assert_eq!(reloaded.conflicts(), []);
            prop_assert_eq!(world.len(), scene.len() + 1);
            prop_assert_eq!(Scene::capture(&world, level.root()).unwrap(), scene);
        }
    }

    #[test]
    fn a_reload_kills_no_entity_that_the_file_still_has(versions in versions(), edits in edits()) {
        let ([old, new], mut world) = (versions.each_ref().map(load), World::new());
        let mut level = old.spawn(&mut world);
        // An edge that play gave would take its source along with a target that the file deletes.
        play(&mut world, &level, edits.into_iter().filter(|it| !matches!(it.0, Edit::Orbit)).collect());
        let alive: Vec<_> = world.descendants(level.root()).collect();
        level.reload(&mut world, &new).unwrap();
        for &entity in level.entities().iter().filter(|it| alive.contains(it)) {
            prop_assert_eq!(world.scene_of(entity), Some(level.root()));
        }
    }

    #[test]
    fn after_any_edits_sync_and_a_fresh_load_give_the_world(seeds in seeds(), edits in edits(), has_mod: bool) {
        let (folder, (mut texts, _)) = (Folder::new(), model::files(&seeds));
        if !has_mod {
            texts.iter_mut().for_each(|text| *text = text.replace("Mod", "Thing"));
        }
        let paths = texts.iter().enumerate().map(|(number, text)| folder.write(&format!("{number}.ron"), text));
        let mut desk = Desk::open(paths.collect::<Vec<_>>().pop().unwrap());
        prop_assert!(has_mod || desk.is_strict);
        desk.sync();
        prop_assert_eq!(desk.file.text(), texts.last().unwrap());
        let start = desk.world.snapshot();
        for (edit, first, second) in edits {
            edit_once(&mut desk.world, desk.level.root(), edit, first, second);
            if let Edit::Sync = edit {
                desk.sync();
            }
        }
        desk.sync();
        desk.world.restore(&start);
        desk.sync();
    }
}
