//! The inspector alone, on types of every shape.

use bytemuck::Zeroable;
use egui::{Key, Modifiers, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use vixen_ecs::prelude::*;
use vixen_scene::Scene;
use vixen_scene::egui_0_38::Inspector;

use crate::Person;

#[derive(Clone, Zeroable, Reflect)]
#[repr(u8)]
pub enum Order {
    Wait = 0,
    Follow { leader: Entity },
}

#[derive(Clone, Zeroable, Component)]
pub struct Plan {
    name: Text,
    pub orders: List<Order>,
    seed: Opt<u64>,
}

impl DefaultComponent for Plan {
    fn default_value() -> Self {
        Self { name: "fresh".into(), ..Self::zeroed() }
    }
}

#[derive(Clone, Zeroable, Component)]
#[vixen(isotope = u16)]
struct Stat(i8);

pub struct Session {
    pub world: World,
    pub inspector: Inspector,
}

const SQUAD: &str = r#"(entities: [
    (id: "chief", components: {Plan: (orders: [Follow(leader: "scout")])}),
    (id: "scout", parent: "chief", disabled_components: [Plan], components: {Plan: (orders: [Follow(leader: "chief")])}),
    (id: "cook", components: {Plan: (orders: [Wait, Follow(leader: "scout")])}),
])"#;

fn inspect(world: World, root: Entity) -> Harness<'static, Session> {
    let show =
        |ui: &mut egui::Ui, session: &mut Session| session.inspector.show(ui, &mut session.world);
    Harness::builder()
        .with_size([900.0, 700.0])
        .build_ui_state(show, Session { world, inspector: Inspector::new(root) })
}

pub fn open(text: &str) -> Harness<'static, Session> {
    let mut world = World::new();
    let root = Scene::from_ron(text).unwrap().spawn(&mut world).root();
    inspect(world, root)
}

pub fn text(window: &Harness<'_, Session>) -> String {
    Scene::capture_world(&window.state().world).unwrap().to_ron()
}

#[test]
fn undoing_a_delete_brings_back_the_references_to_it() {
    let mut window = open(SQUAD);
    let before = text(&window);
    window.click("cook");
    window.click("Remove element 0");
    window.click("chief");
    window.click("Enable scout");
    window.click("Delete");
    let after = text(&window);
    assert!(after.contains("orders: [Follow(leader: None)]") && !after.contains("chief"));

    for _ in 0..2 {
        (0..3).for_each(|_| window.click("Undo"));
        assert_eq!(text(&window), before);
        assert!(!window.state().inspector.is_modified());
        (0..3).for_each(|_| window.click("Redo"));
        assert_eq!(text(&window), after);
    }
}

#[test]
fn every_shape_of_field_can_be_edited_and_each_edit_fires_on_set() {
    let mut window = open(r#"(entities: [(id: "a", components: {Plan: ()}), (id: "b")])"#);
    let world = &mut window.state_mut().world;
    world.insert_resource(0_usize);
    world.on_set::<Plan>(|world, _| *world.resource_mut::<usize>().unwrap() += 1);
    window.click("a");

    window.click("Add element");
    window.click_role(Role::ComboBox, "[0]");
    window.click("Follow");
    window.click_role(Role::Button, "leader");
    window.click("Choose b");
    window.click_role(Role::CheckBox, "seed");
    assert_eq!(window.state().world.resource::<usize>(), Ok(&4));
    window.type_into(Role::SpinButton, "seed", "18446744073709551614");
    window.type_into(Role::TextInput, "name", "raid");
    let expected =
        r#"Plan: (name: "raid", orders: [Follow(leader: "b")], seed: Some(18446744073709551614)),"#;
    assert!(text(&window).contains(expected), "{}", text(&window));

    window.click("Undo");
    assert!(text(&window).contains(r#"name: "","#), "typing is one step");
}

#[test]
fn a_component_is_reset_switched_and_removed() {
    let mut window = open(SQUAD);
    let before = text(&window);
    window.click("cook");
    for (action, name) in
        [("Reset to default", Some("fresh")), ("Reset to zero", Some("")), ("Remove", None)]
    {
        window.click("Actions for Plan");
        window.click(action);
        let Session { world, inspector } = window.state();
        assert_eq!(
            world.get::<Plan>(inspector.selected().unwrap()).map(|plan| plan.name.as_str()),
            name
        );
    }
    window.click("scout");
    window.click("Enable Plan");
    assert!(!text(&window).contains("disabled_components"));
    (0..4).for_each(|_| window.click("Undo"));
    assert_eq!(text(&window), before);
}

#[test]
fn an_isotope_is_added_by_key() {
    let mut window = open(r#"(entities: [(id: "a", components: {Stat: {0: 5}})])"#);
    window.click("a");
    window.click("Add Component");
    window.type_into(Role::TextInput, "Search", "stat");
    window.click("Add Component");
    window.type_into(Role::TextInput, "Search", "Stat[40]");
    window.type_into(Role::SpinButton, "value", "-7");
    assert!(text(&window).contains("Stat: {0: -7, 1: 0, 40: 0},"), "{}", text(&window));
}

#[test]
fn entities_are_created_named_and_reparented() {
    let mut window = open(SQUAD);
    window.click("cook");
    window.click("New child");
    window.type_into(Role::TextInput, "id", "chief");
    assert!(window.query_by_label_contains("another entity has the id").is_some());
    window.type_into(Role::TextInput, "id", "pot");
    window.click_role(Role::Button, "parent");
    window.click("Choose scout");
    assert!(text(&window).contains("id: \"pot\",\n            parent: \"scout\","));

    window.click("chief");
    window.click_role(Role::Button, "parent");
    window.click("Choose pot");
    assert!(window.query_by_label_contains("cycle").is_some());
}

#[test]
fn the_tree_lays_out_only_the_rows_in_view() {
    let mut world = World::new();
    let last = *world.spawn_zeroed::<Plan>(100_000).last().unwrap();
    let mut window = inspect(world, Entity::NONE);
    window.state_mut().inspector.select(last);
    window.run_steps(3);
    assert!(window.query_all_by_label_contains("Enable Entity").count() < 60);
    assert!(window.query_by_label("Enable Entity 99999v1").is_some());
}

#[test]
fn a_map_gains_and_loses_entries_and_a_foreign_value_is_typed() {
    #[derive(Clone, Zeroable, Component)]
    struct Chest {
        items: vixen_ecs::Map<Text, u8>,
        opens_in: vixen_ecs::Foreign<std::time::Duration>,
    }

    let mut window = open(r#"(entities: [(id: "a", components: {Chest: (items: {"key": 1})})])"#);
    let before = text(&window);
    window.click("a");
    window.type_into(Role::TextInput, "New key", "rope");
    window.click("Add entry");
    window.type_into(Role::SpinButton, "[rope]", "4");
    window.click("Remove element key");
    window.type_into(Role::TextInput, "opens_in", "Some((secs: 2, nanos: 0))");
    let after = text(&window);
    assert!(after.contains(r#"items: {"rope": 4}"#) && after.contains("secs:2"), "{after}");

    (0..4).for_each(|_| window.click("Undo"));
    assert_eq!(text(&window), before);
}

#[test]
fn a_resource_is_edited_and_its_references_follow_an_undone_delete() {
    #[derive(Clone, Zeroable, vixen_ecs::Resource)]
    struct Camera {
        zoom: u8,
        follows: Entity,
    }

    let mut window = open(r#"(resources: {Camera: (follows: "a")}, entities: [(id: "a")])"#);
    let save = |window: &Harness<'_, Session>| {
        Scene::capture_game(&window.state().world).unwrap().to_ron()
    };
    let before = save(&window);
    let select_in_tree = |window: &mut Harness<'_, Session>| {
        window.get_all_by_label("a").find(|it| it.rect().left() < 200.0).unwrap().click();
        window.run_steps(4);
    };
    select_in_tree(&mut window);
    window.click("Resources");
    window.type_into(Role::SpinButton, "zoom", "3");
    assert_eq!(save(&window), before.replace("zoom: 0", "zoom: 3"));

    select_in_tree(&mut window);
    window.click("Delete");
    (0..2).for_each(|_| window.click("Undo"));
    assert_eq!(save(&window), before);
}

#[test]
fn the_history_keeps_its_last_thousand_steps() {
    let (mut world, mut inspector) = (World::new(), Inspector::new(Entity::NONE));
    let entity = world.spawn(());
    for seed in 0..1_010 {
        inspector.insert(
            &mut world,
            [(entity, Plan { seed: Opt::Some(seed), ..Plan::zeroed() })],
            None,
        );
    }
    (0..2_000).for_each(|_| inspector.undo(&mut world));
    assert_eq!(world.get::<Plan>(entity).unwrap().seed, Opt::Some(9));
    assert!(inspector.is_modified());
}

#[test]
fn the_keys_are_the_games_until_the_inspector_is_clicked() {
    let mut window = open(SQUAD);
    let Session { world, inspector } = window.state_mut();
    inspector.select(world.query::<Entity>().filtered::<With<Plan>>().iter().next().unwrap());
    window.press(Modifiers::NONE, Key::Delete);
    assert!(!window.state().inspector.is_modified());
    window.click("cook");
    window.press(Modifiers::COMMAND, Key::D);
    assert!(text(&window).contains("cook_2"));
}

#[test]
fn an_inspector_may_cross_threads() {
    let inspector = Inspector::new(Entity::NONE);
    assert!(!std::thread::spawn(move || inspector.is_modified()).join().unwrap());
}
