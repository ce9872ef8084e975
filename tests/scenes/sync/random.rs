//! Random commented files, and random edits to their worlds.

use std::collections::HashSet;

use glam::Vec3;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use vixen_ecs::prelude::*;
use vixen_scene::set_id;

use super::Desk;
use crate::components::*;

/// Ways to write each component. `@` stands for the id of some entity, or for `None`.
/// `%` and `$` stand for two ids that differ.
const SPELLINGS: [&[&str]; 11] = [
    &["Speed: 1e1", "Speed: (0x2)", "\"Speed\": Speed(3)", "Speed: ()"],
    &["Position: (1)", "Position: ([1, 2, 3])", "Position: Position(4, 5)", "Position: (z: 1)"],
    &["Health: (maximum: 5)", "Health: Health", "Health: (\ncurrent: 1, // hurt\nmaximum: 2\n)"],
    &["Light: (kind: Spot, flicker: 2)", "Light: (colour: [1], flicker: Some(1),)", "Light: ()"],
    &[
        "Quest: (giver: @, steps: [Defeat(@), Idle])",
        "Quest: (steps: [\nIdle,\nReach\n], reward: 3)",
    ],
    &["Ammo: {Pistol: ()}", "Ammo: {}", "Ammo: {Sidearm: (rounds: 1), Primary: (),}"],
    &["\"on fire\": (by: (Some(@)))", "\"on fire\": (by: [None, @])"],
    &["Mod: Thing(0..5, /* why */ b'a')"],
    &[
        "Likes: {}",
        "Likes: {%: Likes(amount: 1e0)}",
        "Likes: {$: (witness: @), %: (),}",
        "Likes: {\n%: (), // first\n$: (amount: 0x2)\n}",
    ],
    &["Wields: {}", "Wields: {%: ()}", "Wields: {$: (grip: 0x1)}"],
    &["Orbits: {}", "Orbits: {$: Orbits, %: ()}"],
];

/// What may stand after a comma. `#` stands for a number that no other comment has.
const GAPS: &[&str] =
    &["", " ", "\n", "\n\t", "\n\n  ", " // c#\n", "\n// c#\n", " /* c# */ ", "\n/* c#\n*/\n"];

#[derive(Clone, Debug)]
struct Written {
    has_id: bool,
    parent: Option<Index>,
    target: Index,
    is_tank: bool,
    components: Vec<(&'static [&'static str], Index)>,
    gaps: [&'static str; 4],
    has_last_comma: bool,
}

fn written() -> impl Strategy<Value = Written> {
    let components = (subsequence(&SPELLINGS[..], 0..5).prop_shuffle(), any::<[Index; 5]>());
    let gaps = [(); 4].map(|()| select(GAPS));
    (any::<[bool; 3]>(), option::of(any::<Index>()), any::<Index>(), components, gaps).prop_map(
        |([has_id, is_tank, has_last_comma], parent, target, (kinds, choices), gaps)| {
            let components = kinds.into_iter().zip(choices).collect();
            Written { has_id, parent, target, is_tank, components, gaps, has_last_comma }
        },
    )
}

/// The text of one entity, and the entities that it names.
struct Piece {
    text: String,
    names: Vec<usize>,
}

fn write(entities: &[Written], line_end: &str) -> (String, Vec<Piece>) {
    let mut comments = 0;
    let mut gap = |gap: &str| {
        comments += 1;
        gap.replace('#', &format!("{comments}."))
    };
    let named: Vec<_> = (0..entities.len()).filter(|&at| entities[at].has_id).collect();
    let (mut file, mut pieces) = ("// c0.\n(entities: [".to_owned(), Vec::new());
    for (at, entity) in entities.iter().enumerate() {
        let pick = |index: Index| (!named.is_empty()).then(|| *index.get(&named));
        // Parents are even and children odd, so either may come first and there is no cycle.
        let parent = entity.parent.and_then(pick).filter(|parent| parent % 2 < at % 2);
        let target = pick(entity.target);
        let second = named.iter().copied().rfind(|&other| Some(other) != target);
        let ids =
            [target, second].map(|it| it.map_or("None".to_owned(), |it| format!("\"e{it}\"")));
        let can_spell = |text: &&&str| {
            (target.is_some() || !text.contains('%')) && (second.is_some() || !text.contains('$'))
        };
        let (mut map, mut text) = (String::new(), format!("(/* entity {at} */"));
        for (index, (spellings, choice)) in entity.components.iter().enumerate() {
            let spellings: Vec<_> = spellings.iter().filter(can_spell).collect();
            let spelling = choice.get(&spellings).replace(['@', '%'], &ids[0]);
            map += &(gap(entity.gaps[0]) + &spelling.replace('$', &ids[1]));
            map +=
                if entity.has_last_comma || index + 1 < entity.components.len() { "," } else { "" };
        }
        let keys = [
            entity.has_id.then(|| format!("id: \"e{at}\"")),
            (!map.is_empty()).then(|| format!("components: {{{map}{}}}", gap(entity.gaps[1]))),
            entity.is_tank.then(|| "kind: Some(Tank)".to_owned()),
            parent.map(|parent| format!("parent: \"e{parent}\"")),
        ];
        let keys: Vec<_> =
            keys.into_iter().flatten().map(|key| gap(entity.gaps[2]) + &key).collect();
        text += &(keys.join(",") + ")");
        file += &(gap(entity.gaps[3]) + &text);
        file += if entity.has_last_comma || at + 1 < entities.len() { "," } else { "" };
        pieces.push(Piece {
            text: text.replace('\n', line_end),
            names: parent.into_iter().chain(target).chain(second).collect(),
        });
    }
    ((file + "\n])").replace('\n', line_end), pieces)
}

#[derive(Clone, Copy, Debug)]
pub enum Edit {
    Speed,
    Position,
    Light,
    PushStep,
    PopStep,
    Link,
    AddAmmo,
    Like,
    Unlike,
    LikeLast,
    Wield,
    Orbit,
    Remove,
    Switch,
    SwitchComponent,
    Rename,
    Reparent,
    Unparent,
    Spawn,
    Clone,
    Despawn,
    Sync,
}

pub fn edits() -> impl Strategy<Value = Vec<(Edit, Index, Index)>> {
    use Edit::*;
    const ALL: &[Edit] = &[
        Speed,
        Position,
        Light,
        PushStep,
        PopStep,
        Link,
        AddAmmo,
        Like,
        Unlike,
        LikeLast,
        Wield,
        Orbit,
        Remove,
        Switch,
        SwitchComponent,
        Rename,
        Reparent,
        Unparent,
        Spawn,
        Clone,
        Despawn,
        Sync,
    ];
    vec((select(ALL), any::<Index>(), any::<Index>()), 0..8)
}

/// Some edits are refused, such as a cycle. That leaves another world, which is as good.
pub fn apply(world: &mut World, edit: Edit, entity: Entity, other: Entity, choice: Index) {
    let names = world.component_names(entity);
    let name = names.get(choice.index(names.len() + 1)).map_or("Health", String::as_str);
    let step = [Step::Idle, Step::Defeat(other)][choice.index(2)].clone();
    let liked = targets::<Likes>(world, entity);
    let liked = liked.get(choice.index(liked.len().max(1))).copied().unwrap_or(other);
    let steps = world.get_mut::<Quest>(entity).map(|quest| &mut quest.steps);
    match edit {
        Edit::PushStep => _ = steps.map(|steps| steps.insert(choice.index(steps.len() + 1), step)),
        Edit::PopStep => _ = steps.and_then(List::pop),
        Edit::Speed => _ = world.insert(entity, Speed(choice.index(4) as f32)),
        Edit::Position => _ = world.insert(entity, Position(Vec3::AXES[choice.index(3)])),
        Edit::Light => _ = world.insert(entity, Light::default_value()),
        Edit::Link => _ = world.insert(entity, Burning { by: [Opt::Some(other), Opt::None] }),
        Edit::AddAmmo => _ = world.isotopes_mut().insert(entity, Slot::Primary, Ammo { rounds: 7 }),
        Edit::Like => {
            let target = [other, liked, entity][choice.index(99) % 3];
            _ = world.relations_mut().insert(entity, target, Likes { amount: 7.0, witness: other });
        }
        Edit::Unlike => _ = world.relations_mut::<Likes>().remove(entity, liked),
        Edit::LikeLast => {
            let mut likes = world.relations_mut::<Likes>();
            _ = likes.remove(entity, liked).and_then(|edge| likes.insert(entity, liked, edge));
        }
        Edit::Wield => _ = world.relations_mut().insert(entity, other, Wields { grip: 7 }),
        Edit::Orbit => _ = world.relations_mut::<Orbits>().add(entity, other),
        Edit::Remove => _ = world.remove_by_name(entity, name),
        Edit::Switch => _ = world.set_enabled(entity, !world.is_enabled(entity)),
        Edit::SwitchComponent => {
            _ = world.set_component_enabled_by_name(entity, name, choice.index(3) == 0)
        }
        Edit::Rename => _ = set_id(world, entity, &format!("e{}", choice.index(12))),
        Edit::Reparent | Edit::Unparent => _ = world.set_parent(entity, other),
        Edit::Spawn => {
            let child = world.spawn(Frozen);
            world.set_parent(child, entity).unwrap();
        }
        Edit::Clone if choice.index(2) == 0 => _ = world.clone_entity(entity),
        Edit::Clone => _ = world.clone_tree(entity),
        Edit::Despawn => _ = world.despawn(entity),
        Edit::Sync => {}
    }
}

proptest! {
    #![proptest_config(seeded(crate::mutation::cases() / 4))]

    #[test]
    fn the_text_says_what_the_world_holds_and_keeps_what_was_not_edited(
        entities in vec(written(), 1..8),
        line_end in select(&["\n", "\r\n"][..]),
        edits in edits(),
    ) {
        let (text, pieces) = write(&entities, line_end);
        let mut desk = Desk::open(&text);
        desk.sync();
        prop_assert_eq!(desk.file.text(), &text);

        let (root, loaded, start) = (desk.level.root(), desk.level.entities().to_vec(), desk.world.snapshot());
        // The second are those whose ids may have changed.
        let (mut edited, mut renamed) = (HashSet::new(), HashSet::new());
        for (edit, first, second) in edits {
            let alive: Vec<_> = desk.world.descendants(root).collect();
            let Some(&entity) = alive.get(first.index(alive.len().max(1))) else { break };
            let other = if let Edit::Unparent = edit { root } else { *second.get(&alive) };
            apply(&mut desk.world, edit, entity, other, second);
            match edit {
                Edit::Sync => _ = desk.sync(),
                Edit::Clone => {}
                Edit::Rename => renamed.extend([entity]),
                Edit::Link | Edit::PushStep | Edit::Reparent | Edit::Like | Edit::Wield | Edit::Orbit => edited.extend([entity, other]),
                _ => edited.extend([entity]),
            }
        }
        desk.sync();
        renamed.extend(loaded.iter().filter(|&&entity| !desk.world.contains(entity)));
        for (piece, entity) in pieces.iter().zip(&loaded) {
            let is_touched = edited.contains(entity) || renamed.contains(entity) || piece.names.iter().any(|&at| renamed.contains(&loaded[at]));
            prop_assert!(is_touched || desk.file.text().contains(&piece.text), "{}", desk.file.text());
        }
        if loaded.iter().all(|&entity| desk.world.contains(entity)) {
            for comment in text.split([' ', '\r', '\n']).filter(|word| word.starts_with('c') && word.ends_with('.')) {
                prop_assert_eq!(desk.file.text().matches(comment).count(), 1, "{}", desk.file.text());
            }
        }

        // Undoing everything brings back each entity's own text.
        desk.world.restore(&start);
        desk.sync();
        for at in 0..pieces.len() {
            let comment = format!("/* entity {at} */");
            prop_assert!(desk.file.text().contains(&comment), "{}", desk.file.text());
        }
    }
}
