//! Snapshot bytes: what they leave behind, and what they refuse. The Bytes law has the rest.

use std::sync::Arc;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{ReadOptions, Scene, SnapshotBytes};

use crate::components::*;
use crate::saves::events::paying;

/// A world with something in each kind of storage, and the schedule that has run in it.
pub fn busy_world() -> (World, Schedule) {
    let mut world = World::new();
    for text in [SAMPLE, RELATIONS, SAVE] {
        Scene::from_ron(text).unwrap().spawn(&mut world);
    }
    let doomed = world.spawn((Speed(1.0), Cache(1)));
    world.spawn((Route(vec![doomed].into()), Cache(2)));
    let earn = |mut rewards: EventWriter<Reward>, _: Removed<Speed>| rewards.send(Reward::zeroed());
    let mut schedule = paying().add_system(earn);
    schedule.run(&mut world).unwrap();
    world.despawn(doomed).unwrap();
    (world, schedule)
}

fn refusal(change: impl FnOnce(&mut Vec<u8>)) -> String {
    let (world, _schedule) = busy_world();
    let mut bytes = world.snapshot().to_bytes().unwrap();
    change(&mut bytes);
    Snapshot::from_bytes(&bytes).unwrap_err().diagnostics()[0].message().to_owned()
}

/// Replaces the first `old` with `new`, which is as long, as another build would have written it.
fn with_replaced(old: &str, new: &str) -> String {
    refusal(|bytes| {
        let at = bytes.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
        bytes[at..at + new.len()].copy_from_slice(new.as_bytes());
        reseal(bytes);
    })
}

#[test]
fn damaged_or_cut_bytes_are_refused_with_the_cause() {
    assert!(refusal(|bytes| bytes[200] ^= 1).contains("checksum does not match"));
    assert!(refusal(|bytes| bytes.push(0)).contains("damaged"));
    assert!(refusal(|bytes| _ = bytes.remove(4)).contains("copied as text"));
    for len in [0, 1, 5, 30, 500] {
        assert!(refusal(|bytes| bytes.truncate(len)).contains("cut short"));
    }
}

#[test]
fn a_scene_and_snapshot_bytes_are_not_taken_for_each_other() {
    let scene = Scene::from_ron(SAMPLE).unwrap();
    assert!(refusal(|bytes| *bytes = scene.to_bytes()).contains("`Scene::from_bytes`"));
    let error = Scene::from_bytes(&World::new().snapshot().to_bytes().unwrap()).unwrap_err();
    assert!(error.to_string().contains("Snapshot::from_bytes"), "{error}");
}

#[test]
fn bytes_from_another_build_are_refused_with_the_first_difference() {
    let messages = [
        (refusal(|bytes| bytes[8] = 2), "format is of version 2"),
        (with_replaced("0.1.", "9.9."), "from Vixen \"9.9."),
        (with_replaced("Frozen", "Frosty"), "they have the type `Frosty`"),
        (with_replaced("witness", "watcher"), "`Likes` is (amount, watcher) there"),
    ];
    for (message, difference) in messages {
        assert!(message.contains("another build") && message.contains(difference), "{message}");
    }
}

#[test]
fn bytes_past_a_limit_are_refused_with_its_name() {
    let bytes = busy_world().0.snapshot().to_bytes().unwrap();
    let limits = [
        (ReadOptions::new().max_file_size(1000), "max_file_size"),
        (ReadOptions::new().max_decoded_size(1000), "max_decoded_size"),
    ];
    for (options, name) in limits {
        let error = options.snapshot_from_bytes(&bytes).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
}

#[test]
fn what_cannot_be_carried_is_refused_by_name() {
    #[derive(Clone)]
    struct Plain;

    #[derive(Clone, Zeroable, Component)]
    struct Nameless<T>(T);

    let fillings: [(fn(&mut World), _); 2] = [
        (|world| world.send(Plain), ["Plain", "derive `Event`"]),
        (|world| _ = world.spawn(Nameless(1_u8)), ["Nameless<u8>", "register_component!"]),
    ];
    for (fill, words) in fillings {
        let mut world = World::new();
        fill(&mut world);
        let message = world.snapshot().to_bytes().unwrap_err().to_string();
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    }
}

#[test]
fn hooks_fill_what_came_back_as_zero_and_change_nothing_else() {
    let mut host = World::new();
    let singer = host.spawn((Sound { volume: 3, voice: Opt::Some(Arc::new(1)) }, Cache(9)));
    let bytes = host.snapshot().to_bytes().unwrap();

    let mut guest = World::new();
    guest.on_set::<Sound>(|world, entity| {
        let sound = world.get_mut::<Sound>(entity).unwrap();
        sound.voice = Opt::Some(Arc::new(sound.volume.into()));
        sound.volume = 0;
    });
    guest.on_loaded::<Sound>(|world, entity| {
        world.get_mut::<Cache>(entity).unwrap().0 += 1;
        world.spawn(Frozen);
    });
    guest.restore(&Snapshot::from_bytes(&bytes).unwrap());

    assert_eq!(guest.get::<Sound>(singer).unwrap().voice, Opt::Some(Arc::new(3)));
    assert_eq!(guest.get(singer), Some(&Cache(1)));
    assert_eq!(guest.first_difference(&host), None);
}

#[test]
fn an_included_resource_stays_as_the_world_has_it() {
    let with_included = |value: u8| {
        let mut world = World::new();
        world.insert_resource(value);
        world.include_in_snapshots::<u8>();
        world
    };
    let bytes = with_included(1).snapshot().to_bytes().unwrap();
    let mut guest = with_included(2);
    guest.restore(&Snapshot::from_bytes(&bytes).unwrap());
    assert_eq!(guest.resource(), Ok(&2_u8));
}

#[test]
fn an_unknown_component_is_carried_only_as_one_value() {
    const KEPT: &str = r#"(note: "long enough for what replaces it")"#;
    let mut world = World::new();
    let options = ReadOptions::new().keep_unknown(true);
    options.from_ron(&one(&format!("Mod: {KEPT}"))).unwrap().spawn(&mut world);
    let original = world.snapshot().to_bytes().unwrap();
    world.restore(&Snapshot::from_bytes(&original).unwrap());
    assert!(Scene::capture_game(&world).unwrap().to_ron().contains(KEPT));

    let at = original.windows(KEPT.len()).position(|window| window == KEPT.as_bytes()).unwrap();
    for start in ["/*", "1 //", "()}), (id: \"more\", components: {//"] {
        let mut bytes = original.clone();
        bytes[at..at + start.len()].copy_from_slice(start.as_bytes());
        reseal(&mut bytes);
        let error = Snapshot::from_bytes(&bytes).unwrap_err();
        assert!(error.to_string().contains("their components"), "{error}");
    }
}

#[test]
fn an_unknown_resource_travels_and_travels_on() {
    let mut world = World::new();
    let options = ReadOptions::new().keep_unknown(true);
    options.from_ron("(resources: {Mod: (level: 3)})").unwrap().spawn(&mut world);
    for _ in 0..2 {
        let bytes = world.snapshot().to_bytes().unwrap();
        world = World::new();
        world.restore(&Snapshot::from_bytes(&bytes).unwrap());
        assert!(Scene::capture_game(&world).unwrap().to_ron().contains("Mod: (level: 3)"));
    }
}

#[test]
fn the_handle_of_what_a_hook_spawned_while_filling_never_comes_alive() {
    #[derive(Clone, Zeroable, Component)]
    #[vixen(transient)]
    struct Helper(Entity);

    let mut host = World::new();
    let freed = host.spawn(());
    host.spawn_zeroed::<(Speed, Helper)>(2);
    host.despawn(freed).unwrap();

    let mut guest = World::new();
    guest.on_loaded::<Speed>(|world, entity| {
        let helper = world.spawn(());
        world.insert(entity, Helper(helper)).unwrap();
    });
    guest.restore(&Snapshot::from_bytes(&host.snapshot().to_bytes().unwrap()).unwrap());
    assert_eq!(guest.spawn_zeroed::<Frozen>(9), host.spawn_zeroed::<Frozen>(9));
    for Helper(helper) in guest.query::<&Helper>() {
        assert!(!helper.is_none() && !guest.contains(*helper));
    }
}

#[test]
fn values_with_padding_come_back_field_for_field() {
    #[derive(Clone, Copy, Debug, PartialEq, Zeroable, Reflect)]
    #[repr(u8)]
    enum Side {
        Left,
        Right = 7,
    }

    #[derive(Clone, Debug, PartialEq, Zeroable, Component)]
    struct Pose(glam::Vec3A, bool, glam::Quat, [(u8, i128); 2], Side, char, Entity);

    let mut host = World::new();
    let other = host.spawn(Pose::zeroed());
    let turn = glam::Quat::from_rotation_y(1.0);
    let pose = Pose(glam::Vec3A::Z, true, turn, [(1, i128::MIN), (2, -1)], Side::Right, 'é', other);
    let entity = host.spawn(pose.clone());
    let mut guest = World::new();
    guest.restore(&Snapshot::from_bytes(&host.snapshot().to_bytes().unwrap()).unwrap());
    assert_eq!(guest.get(entity), Some(&pose));
    assert_eq!(guest.get::<Pose>(other).unwrap().4, Side::Left);
}
