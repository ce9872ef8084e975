use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::Scene;

use crate::components::*;

// ANCHOR: resource
#[derive(Clone, Zeroable, Resource)]
struct Purse {
    gold: u32,
    owner: Entity,
}
// ANCHOR_END: resource

// ANCHOR: map_and_foreign
use vixen_ecs::{Foreign, Map};

#[derive(Clone, Zeroable, Component)]
struct Chest {
    items: Map<Text, u32>,       // {"arrow": 20, "rope": 1}
    opens_in: Foreign<Duration>, // Some((secs:3,nanos:0)), or None
}

fn stock(chest: &mut Chest) {
    *chest.items.entry("arrow".into()).or_insert(0) += 20;
    chest.opens_in = Duration::from_secs(3).into();
}
// ANCHOR_END: map_and_foreign

#[test]
fn saving_a_game() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("slot1.bin");
    let mut world = World::new();
    let owner = Scene::from_ron(include_str!("level.ron"))?.spawn(&mut world).entities()[0];
    world.insert_resource(Purse { gold: 12, owner });
    world.add::<Chest>(owner)?;
    stock(world.get_mut(owner).unwrap());

    // ANCHOR: save_game
    Scene::capture_game(&world)?.write_binary(&path)?;

    let save = Scene::read(&path)?; // before unloading, in case it fails
    world.clear();
    let loaded = save.spawn(&mut world);
    let player = loaded.entity("player").unwrap(); // a new handle, found by its id
    assert_eq!(world.resource::<Purse>()?.owner, player); // references follow
    // ANCHOR_END: save_game
    assert_eq!(world.get::<Quest>(player).unwrap().title, "Ashes");
    assert!(save.to_ron().contains(r#"(items: {"arrow": 20}, opens_in: Some((secs:3,nanos:0)))"#));
    Ok(())
}

#[test]
fn leaving_an_entity_out() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    // ANCHOR: transient
    world.spawn((Health::zeroed(), Transient)); // a puff of smoke, say
    assert!(Scene::capture_game(&world)?.is_empty());
    // ANCHOR_END: transient
    Ok(())
}

#[test]
fn saving_an_event() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    // ANCHOR: saved_event
    #[derive(Clone, Zeroable, Event)]
    struct Reward(u32);

    fn pay(mut rewards: EventReader<Reward>, mut purse: ResMut<Purse>) {
        purse.gold += rewards.read().map(|reward| reward.0).sum::<u32>();
    }

    let mut schedule = Schedule::new().add_system(pay.named("pay"));
    world.insert_resource(Purse::zeroed());
    world.send(Reward(10));
    let save = Scene::capture_game(&world)?;

    world.send(Reward(999)); // the load abandons this one
    world.clear();
    save.spawn(&mut world);
    schedule.run(&mut world)?;
    assert_eq!(world.resource::<Purse>()?.gold, 10);
    // ANCHOR_END: saved_event
    Ok(())
}

#[test]
fn reloading_over_a_save() -> Result<(), Box<dyn Error>> {
    let text = include_str!("level.ron");
    let scene = Scene::from_ron(text)?;
    let edited = Scene::from_ron(&text.replace("maximum: 500", "maximum: 650"))?;
    let mut world = World::new();
    scene.spawn(&mut world);
    let save = Scene::capture_game(&world)?;

    // ANCHOR: adopt
    world.clear();
    let root = save.spawn(&mut world).root();
    let mut level = scene.adopt(&mut world, root)?; // `scene` is the level, as it was played
    level.reload(&mut world, &edited)?;
    // ANCHOR_END: adopt
    assert_eq!(world.get::<Health>(level.entity("boss").unwrap()).unwrap().maximum, 650.0);
    Ok(())
}

struct Texture(String);

fn read_texture(path: &str) -> Texture {
    Texture(path.to_owned())
}

// ANCHOR: assets
#[derive(Clone, Zeroable, Component)]
struct Sprite {
    path: Text,
    #[vixen(skip)]
    texture: Opt<Arc<Texture>>,
}

#[derive(Default)]
struct Textures(HashMap<Text, Arc<Texture>>);

fn install_sprites(world: &mut World) {
    world.insert_resource(Textures::default());
    world.on_set::<Sprite>(find_texture); // when it is attached, reloaded or edited
}

fn find_texture(world: &mut World, entity: Entity) {
    let path = world.get::<Sprite>(entity).unwrap().path.clone();
    let Textures(known) = world.resource_mut().unwrap();
    let texture = known.entry(path).or_insert_with_key(|path| read_texture(path).into()).clone();
    world.get_mut::<Sprite>(entity).unwrap().texture = Opt::Some(texture);
}
// ANCHOR_END: assets

#[test]
fn assets_by_path() -> Result<(), Box<dyn Error>> {
    let mut world = World::new();
    install_sprites(&mut world);
    let scene = Scene::from_ron(r#"(entities: [(components: {Sprite: (path: "fox.png")})])"#)?;
    let fox = scene.spawn(&mut world).entities()[0];
    let shown =
        |world: &World| world.get::<Sprite>(fox).unwrap().texture.as_ref().unwrap().0.clone();
    assert_eq!(shown(&world), "fox.png");

    world.set_field(fox, "Sprite.path", "hare.png")?;
    assert_eq!(shown(&world), "hare.png");
    Ok(())
}
