//! Recordings: who is named, their bound, and what they refuse.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{Explanation, Instantiate, Recording, Scene, SceneError, explain};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Zeroable, Component)]
struct Stride(u32);

#[derive(Clone, Zeroable, Component)]
struct Gait {
    speed: f32,
}

#[derive(Clone, Zeroable, Event)]
struct Stomp(u32);

fn lengthen(mut strides: Query<&mut Stride>) {
    strides.for_each(|stride| stride.0 += 1);
}

fn record(frames: u64, mut schedule: Schedule, world: &mut World) -> Recording {
    let mut recording = Recording::new(1 << 20);
    (0..frames).for_each(|frame| recording.run(frame, &mut schedule, world).unwrap());
    recording
}

fn trace(recording: &Recording, entity: Entity) -> Vec<String> {
    recording.writes(entity, "Stride.0").unwrap().map(|write| write.to_string()).collect()
}

#[test]
fn a_hook_goes_by_its_command_and_a_change_between_runs_is_from_outside() {
    let mut world = World::new();
    world.on_add::<Stride>(|world, walker| world.get_mut::<Stride>(walker).unwrap().0 = 5);
    let text = r#"(entities: [(id: "troll")])"#;
    let troll = Scene::from_ron(text).unwrap().spawn(&mut world).entity("troll").unwrap();
    let equip = move |mut commands: Commands| commands.try_add::<Stride>(troll);
    let mut schedule = Schedule::new()
        .add_system(equip.named("equip"))
        .add_system((|_: Query<&mut Stride>| ()).named("idle"));
    let mut recording = Recording::new(1 << 20);
    recording.run(7, &mut schedule, &mut world).unwrap();
    world.despawn(troll).unwrap();
    recording.run(8, &mut schedule, &mut world).unwrap();
    assert_eq!(recording.entity_with_id("troll"), Some(troll));
    let expected = ["frame 8, outside: 5 -> nothing", "frame 7, equip: nothing -> 5"];
    assert_eq!(trace(&recording, troll), expected);
}

#[test]
fn an_hour_of_frames_stays_within_the_bound() {
    let mut world = World::new();
    let walker = world.spawn(Stride(0));
    let hour = 60 * 60 * 60;
    let recording = record(hour, Schedule::new().add_system(lengthen), &mut world);
    assert!((1 << 19..=1 << 20).contains(&recording.size()), "{recording:?}");
    let first = recording.frames().next().unwrap();
    recording.rewind(&mut world, first).unwrap();
    assert_eq!(u64::from(world.get::<Stride>(walker).unwrap().0), first);
    let error = recording.rewind(&mut world, 0).unwrap_err().to_string();
    assert!(error.contains(&format!("its first is {first}")), "{error}");
}

#[test]
fn a_wrong_event_or_one_spawn_more_is_laid_at_its_own_system() {
    let play = |strength: u32, spawns: usize| {
        let sow =
            |count| move |mut commands: Commands| (0..count).for_each(|_| _ = commands.spawn(()));
        let stomp = move |mut stomps: EventWriter<Stomp>| stomps.send(Stomp(strength));
        let schedule = Schedule::new()
            .add_system(stomp.named("stomp"))
            .add_system(sow(1).named("first"))
            .add_system(sow(spawns).named("second"));
        record(2, schedule, &mut World::new())
    };
    let culprit = |other| play(1, 1).first_difference(&other).map(|it| it.system().to_owned());
    assert_eq!(culprit(play(1, 1)), None);
    assert_eq!(culprit(play(2, 1)).unwrap(), "stomp");
    assert_eq!(culprit(play(1, 2)).unwrap(), "second");
}

#[test]
fn a_frame_that_panics_is_recorded_up_to_there() {
    let mut world = World::new();
    let walker = world.spawn(Stride(0));
    let mut schedule =
        Schedule::new().add_system(lengthen.named("walk")).add_system(|| panic!("tripped"));
    let mut recording = Recording::new(1 << 20);
    catch_unwind(AssertUnwindSafe(|| recording.run(0, &mut schedule, &mut world))).unwrap_err();
    assert_eq!(trace(&recording, walker), ["frame 0, walk: 0 -> 1"]);
}

#[test]
fn what_bytes_cannot_carry_is_refused_and_the_game_goes_on() {
    #[derive(Clone, Zeroable, Component)]
    struct Unnamed<T>(T);

    let mut world = World::new();
    let walker = world.spawn(Stride(0));
    let mut schedule = Schedule::new().add_system(lengthen.named("walk"));
    let mut recording = Recording::new(1 << 20);
    recording.run(0, &mut schedule, &mut world).unwrap();
    let stranger = world.spawn(Unnamed(1_u8));
    let error = recording.run(1, &mut schedule, &mut world).unwrap_err().to_string();
    assert!(error.contains("frame 1 is not recorded") && error.contains("register_component!"));
    world.despawn(stranger).unwrap();
    world.send(3_u8);
    recording.run(2, &mut schedule, &mut world).unwrap();
    let expected = ["frame 2, walk: 2 -> 3", "frame 2, outside: 1 -> 2", "frame 0, walk: 0 -> 1"];
    assert_eq!(trace(&recording, walker), expected);
    let error = recording.rewind(&mut world, 2).unwrap_err().to_string();
    assert!(error.contains("derive `Event`"), "{error}");
    assert_eq!(world.get::<Stride>(walker).unwrap().0, 3);
}

#[test]
fn no_damage_to_the_bytes_gives_a_panic() {
    let mut world = World::new();
    let walker = world.spawn(Stride(0));
    let sow = |mut commands: Commands| _ = commands.spawn(Stride(1));
    let whole = record(2, Schedule::new().add_system(lengthen).add_system(sow), &mut world);
    let bytes = whole.to_bytes().unwrap();
    let refusal = |bytes: &[u8]| Recording::from_bytes(bytes).unwrap_err().to_string();
    assert!(refusal(&bytes[..bytes.len() - 1]).contains("cut short"));
    assert!(refusal(&[&bytes[..], &[0]].concat()).contains("damaged"));
    assert!(refusal(&world_bytes(&world)).contains("no recording"));

    let sealed = |mut bytes: Vec<u8>| {
        let checksum = xxh3_64(&bytes[20..]);
        bytes[12..20].copy_from_slice(&checksum.to_le_bytes());
        bytes
    };
    let name = bytes.windows(6).position(|name| name == b"Stride").unwrap();
    let mut renamed = bytes.clone();
    renamed[name + 5] = b'f';
    assert!(refusal(&sealed(renamed)).contains("another build"));

    let body = bytes.windows(7).position(|name| name == b"outside").unwrap() - 24;
    for place in body..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[place] ^= 1 << (place % 8);
        let Ok(mut recording) = Recording::from_bytes(&sealed(damaged)) else { continue };
        _ = recording.rewind(&mut World::new(), 0);
        _ = recording.first_difference(&whole);
        _ = trace(&recording, walker);
        _ = recording.run(1, &mut Schedule::new(), &mut world);
        _ = recording.to_bytes().and_then(|bytes| Recording::from_bytes(&bytes));
    }
}

fn world_bytes(world: &World) -> Vec<u8> {
    vixen_scene::SnapshotBytes::to_bytes(&world.snapshot()).unwrap()
}

#[test]
fn a_rewind_has_hooks_make_their_index_anew() {
    let mut world = World::new();
    world.insert_resource(0_i32);
    world.on_set::<Stride>(|world, _| *world.resource_mut::<i32>().unwrap() += 1);
    world.on_remove::<Stride>(|world, _| *world.resource_mut::<i32>().unwrap() -= 1);
    let sow = |mut commands: Commands| _ = commands.spawn(Stride(1));
    let recording = record(3, Schedule::new().add_system(sow), &mut world);
    recording.rewind(&mut world, 1).unwrap();
    assert_eq!((world.len(), world.resource()), (1, Ok(&1_i32)));
}

#[test]
fn a_frame_in_which_the_world_is_replaced_is_refused() {
    let mut schedule = Schedule::new().add_system(|world: &mut World| *world = World::new());
    let mut recording = Recording::new(1 << 20);
    let error = recording.run(0, &mut schedule, &mut World::new()).unwrap_err().to_string();
    assert!(error.contains("replaced the `World`"), "{error}");
    assert_eq!(recording.frames().len(), 0);
}

#[test]
fn an_edge_goes_by_its_target_whenever_that_got_its_id() {
    #[derive(Clone, Zeroable, Component)]
    #[vixen(relation)]
    struct Follows(u32);

    let mut world = World::new();
    let [walker, leader] = [(); 2].map(|()| world.spawn(()));
    let follow = move |world: &mut World| world.relations_mut().insert(walker, leader, Follows(1));
    let mut recording = record(1, Schedule::new().add_system(follow.named("follow")), &mut world);
    vixen_scene::set_id(&mut world, leader, "bob").unwrap();
    recording.run(1, &mut Schedule::new(), &mut world).unwrap();
    let writes = recording.writes(walker, "Follows[bob].0").unwrap();
    assert_eq!(Vec::from_iter(writes.map(|it| it.to_string())), ["frame 0, follow: nothing -> 1"]);
}

#[test]
fn what_a_system_wrote_before_its_panic_is_its_own() {
    let trip = |strides: Query<&mut Stride>| {
        lengthen(strides);
        panic!("it has tripped");
    };
    let fall = move |world: &mut World| world.run(trip).unwrap();
    for mut schedule in [
        Schedule::new().add_system(trip.named("fall")),
        Schedule::new().add_system(fall.named("fall")),
    ] {
        let mut world = World::new();
        let walker = world.spawn(Stride(0));
        let mut recording = Recording::new(1 << 20);
        catch_unwind(AssertUnwindSafe(|| recording.run(0, &mut schedule, &mut world))).unwrap_err();
        assert_eq!(trace(&recording, walker), ["frame 0, fall: 0 -> 1"]);
    }
}

#[test]
fn another_order_of_rows_does_not_hide_the_first_other_value() {
    #[derive(Clone, Zeroable, Component)]
    #[vixen(transient)]
    struct Highlighted;

    let play = |is_host: bool| {
        let mut world = World::new();
        let walkers = [0, 1, 2].map(|stride| world.spawn(Stride(stride)));
        if is_host {
            world.add::<Highlighted>(walkers[0]).unwrap();
        }
        let limp = move |mut strides: Query<&mut Stride>| {
            let stride = strides.get_mut(walkers[2]).unwrap();
            stride.0 += u32::from(is_host && stride.0 == 6);
        };
        record(9, Schedule::new().add_system(lengthen).add_system(limp.named("limp")), &mut world)
    };
    let split = play(true).first_difference(&play(false)).unwrap();
    assert_eq!((split.frame(), split.system()), (0, "outside"));
    let sequel = split.sequel().unwrap();
    assert_eq!((sequel.frame(), sequel.system()), (3, "limp"));
    assert!(split.to_string().ends_with("is 7 in the first world, and 6 in the second"), "{split}");
}

#[test]
fn a_live_entity_leads_to_the_line_that_gives_or_omits_its_value() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write(
        "troll.ron",
        "(entities: [\n(id: \"top\", components: {Stride: 4}),\n(parent: \"top\", components: {Gait: ()}),\n])",
    );
    write(
        "level.ron",
        "(entities: [\n(),\n(),\n(prefab: \"troll.ron\", set: {\"Stride.0\": 9}),\n])",
    );
    let read = |name| Scene::read(folder.path().join(name)).unwrap();
    let place = |explanation: Result<Explanation, SceneError>| {
        let giver = explanation.unwrap().givers()[0].clone();
        let file = giver.file().unwrap().file_name().unwrap().display();
        format!("{file}:{} {}", giver.line(), if giver.is_omitted() { "omits" } else { "gives" })
    };

    let mut world = World::new();
    let &[.., troll, leg] = read("level.ron").spawn(&mut world).entities() else { panic!() };
    assert_eq!(place(explain(&world, troll, "Stride.0")), "level.ron:4 gives");
    assert_eq!(place(explain(&world, leg, "Gait.speed")), "troll.ron:3 omits");

    let prefab = read("troll.ron");
    let breed = move |mut commands: Commands| {
        commands.instantiate(&prefab, ());
        commands.queue(move |world: &mut World| _ = world.despawn(troll));
    };
    let recording = record(2, Schedule::new().add_system(breed), &mut world);
    let recording = Recording::from_bytes(&recording.to_bytes().unwrap()).unwrap();
    let (young, _) = world.query::<(Entity, &Gait)>().iter().next().unwrap();
    assert_eq!(place(recording.explain(young, "Gait.speed")), "troll.ron:3 omits");
    assert_eq!(place(recording.explain(troll, "Stride.0")), "level.ron:4 gives");
    assert!(explain(&world, young, "Gait.speed").unwrap_err().to_string().contains("no file"));

    recording.rewind(&mut world, 0).unwrap();
    assert_eq!(place(explain(&world, troll, "Stride.0")), "level.ron:4 gives");
    let for_a_guest = String::from_utf8_lossy(&world_bytes(&world)).into_owned();
    assert!(!for_a_guest.contains("level.ron"));
    write("troll.ron", "(entities: [(id: \"top\", components: {Stride: 5}), (parent: \"top\")])");
    assert!(
        explain(&world, troll, "Stride.0").unwrap_err().to_string().contains("no longer as it was")
    );
}

#[test]
fn a_clone_that_panics_in_the_recorder_leaves_no_commands_waiting() {
    #[derive(Zeroable, Component)]
    struct Brittle(Opt<bool>);

    impl Clone for Brittle {
        fn clone(&self) -> Self {
            panic!("it has cracked")
        }
    }

    let mut schedule = Schedule::new()
        .add_system(|mut commands: Commands| _ = commands.spawn(Brittle(Opt::None)))
        .add_system(|mut commands: Commands| _ = commands.spawn(Stride(1)));
    let run = || Recording::new(1 << 20).run(0, &mut schedule, &mut World::new());
    catch_unwind(AssertUnwindSafe(run)).unwrap_err();
    let mut world = World::new();
    schedule.run(&mut world).unwrap();
    assert_eq!(world.len(), 2);
}

#[test]
fn a_rewind_fires_on_add_for_what_it_brings_back() {
    struct Census(Vec<Entity>);

    let mut world = World::new();
    world.insert_resource(Census(Vec::new()));
    world.on_add::<Stride>(|world, walker| world.resource_mut::<Census>().unwrap().0.push(walker));
    world.on_remove::<Stride>(|world, gone| {
        world.resource_mut::<Census>().unwrap().0.retain(|&walker| walker != gone)
    });
    let walker = world.spawn(Stride(0));
    let breed = |mut commands: Commands| _ = commands.spawn(Stride(1));
    record(2, Schedule::new().add_system(breed), &mut world).rewind(&mut world, 0).unwrap();
    assert_eq!(world.resource::<Census>().unwrap().0, [walker]);
}
