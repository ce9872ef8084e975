//! Any series of edits, saved along the way and then undone, saves the bytes that were opened.

use egui::{Key, Modifiers, Role, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::Person;
use crate::desk::Desk;

const LEVEL: &str = r#"// A yard.
(
    entities: [
        // The people.
        (id: "chief", components: {Plan: (orders: [Follow(leader: "shrine/Roof")]), Trusts: {"cook": ()}}),
        (id: "cook", parent: "chief", components: {SpawnPoint: (index: 0x2), FromAMod: (boss: "chief")}),
        (parent: "chief", components: {Serves: {"lamp": ()}, Transform: (position: (1, 2, 3))}), // a page

        // The things.
        (id: "shrine", prefab: "props/shrine.ron", set: {"Transform.rotation": (0, 0.6, 0, 0.8)}),
        (part: "shrine/Lamp", set: {"Light.range": 14}, remove: [VfxEmitter]),
        (id: "lamp", prefab: "props/lamp.ron", components: {Light: (kind: Spot, range: 3)}),
        (prefab: "props/crate.ron"),
    ],
)
"#;

const BUTTONS: [&str; 9] =
    ["New entity", "New child", "Duplicate", "Copy", "Paste", "Delete", "Undo", "Redo", "Save"];

#[derive(Clone, Debug)]
enum Act {
    Button(Index),
    AlsoSelect(Index),
    /// Onto a row, or above or below it.
    DragTo(Index, i8),
    Rename(u8),
    Number(Index, u8),
    Toggle(Index),
    Revert(Index),
    Add(Index),
    Place,
    Make(u16),
}

fn act() -> impl Strategy<Value = Act> {
    let index = any::<Index>;
    prop_oneof![
        6 => index().prop_map(Act::Button),
        2 => index().prop_map(Act::AlsoSelect),
        2 => (index(), -1..=1_i8).prop_map(|(row, edge)| Act::DragTo(row, edge)),
        1 => (0..3_u8).prop_map(Act::Rename),
        2 => (index(), any::<u8>()).prop_map(|(field, number)| Act::Number(field, number)),
        1 => index().prop_map(Act::Toggle),
        2 => index().prop_map(Act::Revert),
        1 => index().prop_map(Act::Add),
        1 => Just(Act::Place),
        1 => any::<u16>().prop_map(Act::Make),
    ]
}

fn choose<T>(index: Index, all: impl Iterator<Item = T>) -> Option<T> {
    let mut all = Vec::from_iter(all);
    (!all.is_empty()).then(|| all.swap_remove(index.index(all.len())))
}

/// Selects a row, and does something. What cannot be done at the moment is passed over.
fn perform(desk: &mut Desk, subject: Index, act: &Act) {
    let row = |desk: &Desk, index| choose(index, desk.rows().into_iter().take(30));
    let Some(own) = row(desk, subject) else { return desk.click("New entity") };
    if !desk.sees("2 entities") || subject.index(2) == 0 {
        desk.select(&[&own]);
    }
    match *act {
        Act::Button(index) => desk.click(index.get::<&str>(&BUTTONS)),
        Act::AlsoSelect(index) => desk.click_row(&row(desk, index).unwrap(), Modifiers::COMMAND),
        Act::DragTo(index, edge) => {
            let (from, to) = (desk.rect_of(&own), desk.rect_of(&row(desk, index).unwrap()));
            desk.drag(from.center(), to.center() + vec2(9.0, 8.0 * f32::from(edge)));
        }
        Act::Rename(number) => {
            desk.press(Modifiers::NONE, Key::F2);
            desk.type_text(&format!("n{number}"));
            desk.press(Modifiers::NONE, Key::Enter);
        }
        Act::Number(index, number) => {
            choose(index, desk.query_all_by_role(Role::SpinButton)).unwrap().focus();
            desk.run_steps(2);
            desk.type_text(&number.to_string());
            desk.press(Modifiers::NONE, Key::Enter);
        }
        Act::Toggle(index) => {
            choose(index, desk.query_all_by_label_contains("Enable ")).unwrap().click()
        }
        Act::Revert(index) => {
            let all = ["Revert ", "Restore "].map(|it| desk.query_all_by_label_contains(it));
            choose(index, all.into_iter().flatten()).inspect(|button| button.click());
        }
        Act::Add(index) if desk.sees("Add Component") => {
            desk.click("Add Component");
            desk.type_into(
                Role::TextInput,
                "Search",
                index.get::<&str>(&["Light", "Trusts[cook]", "Serves[shrine]"]),
            );
        }
        Act::Add(_) => {}
        Act::Place => desk.browse("props/shrine.ron", "Place"),
        Act::Make(number) if is_enabled(desk, "Make prefab") => {
            desk.choose("Make prefab", &format!("made{number}"))
        }
        Act::Make(_) => {}
    }
    desk.run_steps(4);
    if desk.sees("Unpack it") && subject.index(3) > 0 {
        desk.click("Unpack it");
    }
    desk.press(Modifiers::NONE, Key::Escape);
}

fn is_enabled(desk: &Desk, button: &str) -> bool {
    !desk.get_by_label(button).accesskit_node().is_disabled()
}

fn from_environment<T: std::str::FromStr>(name: &str, usual: T) -> T {
    let number = |text: String| text.parse().unwrap_or_else(|_| panic!("{name} is a number"));
    std::env::var(name).map_or(usual, number)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(from_environment("VIXEN_GUI_SEED", 1)), failure_persistence: None, max_shrink_iters: 60, ..ProptestConfig::with_cases(from_environment("VIXEN_GUI_CASES", 12)) })]

    #[test]
    fn undoing_everything_saves_the_original_bytes(acts in prop::collection::vec((any::<Index>(), act()), 6..14)) {
        let mut desk = Desk::open(LEVEL);
        acts.iter().for_each(|(subject, act)| perform(&mut desk, *subject, act));
        let (edited, mut steps) = (desk.saved(), 0);
        while is_enabled(&desk, "Undo") {
            desk.click("Undo");
            steps += 1;
        }
        prop_assert_eq!(desk.saved(), LEVEL);
        (0..steps).for_each(|_| desk.click("Redo"));
        prop_assert_eq!(desk.saved(), edited);
    }
}
