//! Random files that nest, each with what it must expand to, worked out in the plainest way.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bytemuck::Zeroable;
use proptest::collection::vec;
use proptest::prelude::*;
use vixen_ecs::prelude::*;

/// No load may ask for its default.
#[derive(Clone, Copy, Zeroable, Component)]
struct Fragile(u8);

impl DefaultComponent for Fragile {
    fn default_value() -> Self {
        panic!("a default was consulted")
    }
}

/// Stands in for `Mod`, in files that are to load strictly.
#[derive(Clone, Copy, Zeroable, Component)]
struct Thing(u8);

/// A component, one key of an isotope, or an edge. Its value is so many numbers, or references.
struct Unit {
    name: &'static str,
    /// Each path into it, which of its leaves that covers, and how it is written. The first is all.
    paths: &'static [(&'static str, Range<usize>, &'static str)],
}

const UNITS: [Unit; 8] = [
    Unit { name: "Ammo[Primary]", paths: &[("", 0..1, "(rounds: #)"), (".rounds", 0..1, "#")] },
    Unit { name: "Ammo[Sidearm]", paths: &[("", 0..1, "(rounds: #)")] },
    Unit {
        name: "Health",
        paths: &[("", 0..2, "(current: #, maximum: #)"), (".maximum", 1..2, "#")],
    },
    Unit { name: "Position", paths: &[("", 0..3, "(#, #, #)"), (".y", 1..2, "#")] },
    Unit { name: "Fragile", paths: &[("", 0..1, "#")] },
    Unit {
        name: "on fire",
        paths: &[("", 0..2, "(by: [Some(@), Some(@)])"), (".by[1]", 1..2, "Some(@)")],
    },
    Unit {
        name: "Quest",
        paths: &[("", 0..2, "(steps: [Defeat(@)], giver: @)"), (".steps", 0..1, "[Defeat(@)]")],
    },
    Unit { name: "Mod", paths: &[("", 0..1, "Thing(#)")] },
];
const AMMO: Range<usize> = 0..2;
const HEALTH: usize = 2;
const UNKNOWN: usize = 7;

const RELATIONS: [Unit; 3] = [
    Unit {
        name: "Likes",
        paths: &[
            ("", 0..2, "(amount: #, witness: @)"),
            (".amount", 0..1, "#"),
            (".witness", 1..2, "@"),
        ],
    },
    Unit { name: "Wields", paths: &[("", 0..1, "(grip: #)"), (".grip", 0..1, "#")] },
    Unit { name: "Orbits", paths: &[("", 0..0, "()")] },
];
const EXCLUSIVE: usize = 1;

/// The targets of one relation in their order, with the values. A target may be a removed part.
type Edges = Vec<(Key, Vec<Leaf>)>;

#[derive(Clone, Copy)]
enum Leaf {
    Number(usize),
    Link(Option<Key>),
}

/// An entity's item in its file, and its position in that item's prefab.
type Key = (usize, usize);

#[derive(Clone, Default)]
pub struct Flat {
    key: Key,
    pub id: Option<String>,
    /// What an instance of its file calls it.
    name: Option<String>,
    parent: Option<Key>,
    is_tank: bool,
    is_disabled: bool,
    switched_off: BTreeSet<usize>,
    values: BTreeMap<usize, Vec<Leaf>>,
    edges: [Edges; 3],
}

/// For each file, the dice of each of its items. The last file is the level.
pub type Seeds = Vec<Vec<[u8; 64]>>;

pub fn seeds() -> impl Strategy<Value = Seeds> {
    vec(vec(any::<[u8; 64]>(), 1..5), 2..5)
}

struct Dice(std::iter::Cycle<std::array::IntoIter<u8, 64>>);

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        usize::from(self.0.next().unwrap()) % sides
    }

    fn one_in(&mut self, sides: usize) -> bool {
        self.roll(sides) == sides - 1
    }

    fn named(&mut self, entities: &[Flat]) -> Option<Key> {
        let named: Vec<_> = entities.iter().filter(|it| it.id.is_some()).collect();
        named.get(self.roll(named.len().max(1))).map(|it| it.key)
    }

    fn leaves(&mut self, template: &str, entities: &[Flat]) -> Vec<Leaf> {
        let leaf = |mark| {
            if mark == "#" { Leaf::Number(self.roll(3)) } else { Leaf::Link(self.named(entities)) }
        };
        template.matches(['#', '@']).map(leaf).collect()
    }
}

fn spell(template: &str, leaves: &[Leaf], id_of: &dyn Fn(Key) -> Option<String>) -> String {
    let leaves = leaves.iter().map(|leaf| match *leaf {
        Leaf::Number(number) => number.to_string(),
        Leaf::Link(key) => key.and_then(id_of).map_or("None".into(), |id| format!("{id:?}")),
    });
    template
        .split(['#', '@'])
        .zip(leaves.chain([String::new()]))
        .map(|(text, leaf)| text.to_owned() + &leaf)
        .collect()
}

fn components(
    values: &BTreeMap<usize, Vec<Leaf>>,
    relations: [Option<&Edges>; 3],
    id_of: &dyn Fn(Key) -> Option<String>,
) -> String {
    let (mut entries, mut ammo) = (String::new(), String::new());
    for (&unit, leaves) in values {
        let (name, value) = (UNITS[unit].name, spell(UNITS[unit].paths[0].2, leaves, id_of));
        match name.strip_prefix("Ammo[") {
            Some(key) => ammo += &format!("{}: {value}, ", key.trim_end_matches(']')),
            None => entries += &format!("{name:?}: {value}, "),
        }
    }
    for (Unit { name, paths }, edges) in RELATIONS.iter().zip(relations) {
        let Some(edges) = edges else { continue };
        let entry = |(target, leaves): &(Key, Vec<Leaf>)| {
            Some(format!("{:?}: {}, ", id_of(*target)?, spell(paths[0].2, leaves, id_of)))
        };
        entries += &format!("{name}: {{{}}}, ", edges.iter().filter_map(entry).collect::<String>());
    }
    let ammo = if ammo.is_empty() { ammo } else { format!("Ammo: {{{ammo}}}") };
    format!("components: {{{entries}{ammo}}}, ")
}

fn names(units: &BTreeSet<usize>) -> String {
    format!("{:?}", units.iter().map(|&unit| UNITS[unit].name).collect::<Vec<_>>())
}

/// The text of a flat scene in which each entity's id is its position.
pub fn flat_text(entities: &[Flat]) -> String {
    let id_of = |key| entities.iter().position(|it| it.key == key).map(|at| at.to_string());
    let row = |it: &Flat| {
        let (id, parent) = (id_of(it.key), it.parent.and_then(id_of));
        let kind = if it.is_tank { "Tank" } else { "None" };
        let (disabled, off) = (it.is_disabled, names(&it.switched_off));
        let values = components(&it.values, it.edges.each_ref().map(Some), &id_of);
        format!(
            "(id: {id:?}, parent: {parent:?}, kind: {kind}, disabled: {disabled}, disabled_components: {off}, {values}),\n"
        )
    };
    super::scene_of(&entities.iter().map(row).collect::<String>())
}

/// The text of each file, which is called by its number, and what the last expands to.
pub fn files(seeds: &Seeds) -> (Vec<String>, Vec<Flat>) {
    let (mut texts, mut expanded) = (Vec::new(), Vec::new());
    for (number, items) in seeds.iter().enumerate() {
        let (text, entities) = file(items, &expanded, number + 1 == seeds.len());
        texts.push(text);
        expanded.push(entities);
    }
    (texts, expanded.pop().unwrap())
}

/// The start of a row, and the entity that it is about.
struct Row {
    text: String,
    subject: Key,
    inherits: bool,
}

fn file(items: &[[u8; 64]], prefabs: &[Vec<Flat>], is_level: bool) -> (String, Vec<Flat>) {
    let mut dice: Vec<_> = items.iter().map(|&it| Dice(it.into_iter().cycle())).collect();
    let (mut entities, mut rows) = (Vec::new(), Vec::new());
    for (item, dice) in dice.iter_mut().enumerate() {
        let parent = dice.named(&entities).filter(|_| !is_level || dice.one_in(2));
        if parent.is_some() || item == 0 || is_level {
            add_item(item, parent, prefabs, dice, &mut entities, &mut rows);
        }
    }
    for Row { text, subject, inherits } in &mut rows {
        if let Some(at) = entities.iter().position(|it| it.key == *subject) {
            let mut entity = entities[at].clone();
            *text += &describe(&mut entity, *inherits, &mut dice[subject.0], &entities);
            entities[at] = entity;
        }
    }
    // So the top is not always first, and children may come before their parents.
    let turn = dice[0].roll(items.len());
    entities.sort_by_key(|it| (it.key.0 + turn) % items.len());
    rows.sort_by_key(|it| (it.subject.0 + turn) % items.len());
    (
        super::scene_of(&rows.iter().map(|row| format!("({}),\n", row.text)).collect::<String>()),
        entities,
    )
}

fn add_item(
    item: usize,
    parent: Option<Key>,
    prefabs: &[Vec<Flat>],
    dice: &mut Dice,
    entities: &mut Vec<Flat>,
    rows: &mut Vec<Row>,
) {
    let id = (!dice.one_in(4)).then(|| format!("f{}e{item}", prefabs.len()));
    let parent_id = entities.iter().find(|it| Some(it.key) == parent).and_then(|it| it.id.clone());
    let mut text = format!("id: {id:?}, parent: {parent_id:?}, ");
    if prefabs.is_empty() || dice.one_in(3) {
        let is_tank = dice.one_in(4);
        let values = BTreeMap::from_iter(is_tank.then(|| (HEALTH, vec![Leaf::Number(0); 2])));
        text += if is_tank { "kind: Tank, " } else { "" };
        entities.push(Flat {
            key: (item, 0),
            name: id.clone(),
            id,
            parent,
            is_tank,
            values,
            ..Flat::default()
        });
        return rows.push(Row { text, subject: (item, 0), inherits: false });
    }
    let number = dice.roll(prefabs.len());
    let prefab = &prefabs[number];
    let moved = |key: Key| prefab.iter().position(|it| it.key == key).map(|at| (item, at));
    let mut removed = Vec::new();
    for (at, base) in prefab.iter().enumerate() {
        let mut entity =
            Flat { key: (item, at), parent: base.parent.and_then(moved), ..base.clone() };
        for edges in &mut entity.edges {
            edges.retain_mut(|(target, _)| moved(*target).map(|it| *target = it).is_some());
        }
        let edges = entity.edges.iter_mut().flatten().map(|(_, leaves)| leaves);
        for leaf in entity.values.values_mut().chain(edges).flatten() {
            if let Leaf::Link(key) = leaf {
                *key = key.and_then(moved);
            }
        }
        if base.parent.is_none() {
            (entity.id, entity.name, entity.parent) = (id.clone(), id.clone(), parent);
            rows.push(Row {
                text: format!("{text}prefab: \"{number}.ron\", "),
                subject: entity.key,
                inherits: true,
            });
        } else {
            entity.id =
                id.as_ref().zip(base.name.as_ref()).map(|(id, name)| format!("{id}/{name}"));
            entity.name = if item == 0 { base.name.clone() } else { entity.id.clone() };
            if let Some(id) = entity.id.as_ref().filter(|_| dice.one_in(3)) {
                let is_removed = dice.one_in(4);
                removed.extend(is_removed.then_some(entity.key));
                rows.push(Row {
                    text: format!("part: {id:?}, removed: {is_removed}, "),
                    subject: entity.key,
                    inherits: true,
                });
            }
        }
        entities.push(entity);
    }
    while let Some(key) = removed.pop() {
        entities.retain(|it| it.key != key);
        removed.extend(entities.iter().filter(|it| it.parent == Some(key)).map(|it| it.key));
    }
}

/// What an entity's `set` and `remove` say of its edges.
#[derive(Default)]
struct EdgeOverrides {
    sets: String,
    remove: Vec<String>,
}

/// Changes the edges of one relation. Returns whether they are to be written whole.
fn describe_edges(
    relation: usize,
    edges: &mut Edges,
    overrides: &mut EdgeOverrides,
    dice: &mut Dice,
    entities: &[Flat],
) -> bool {
    let Unit { name, paths } = &RELATIONS[relation];
    let id_of = |key| entities.iter().find(|it| it.key == key)?.id.clone();
    let (choice, most) = (dice.roll(6), if relation == EXCLUSIVE { 1 } else { 3 });
    let mut chosen = Vec::new();
    for target in (0..most).filter_map(|_| dice.named(entities)) {
        if !chosen.contains(&target) {
            chosen.push(target);
        }
    }
    if choice == 0 || edges.is_empty() && choice < 3 {
        *edges = chosen.into_iter().map(|it| (it, dice.leaves(paths[0].2, entities))).collect();
        return true;
    }
    if choice == 1 {
        edges.clear();
        overrides.remove.push(name.to_string());
    } else if choice < 5 && !edges.is_empty() {
        for target in chosen {
            let edge = format!("{name}[{}]", id_of(target).unwrap());
            let at = edges.iter().position(|(it, _)| *it == target);
            if let Some(at) = at.filter(|_| dice.one_in(2)) {
                edges.remove(at);
                overrides.remove.push(edge);
                continue;
            }
            let (path, range, template) = &paths[at.map_or(0, |_| dice.roll(paths.len()))];
            let leaves = dice.leaves(template, entities);
            overrides.sets += &format!("\"{edge}{path}\": {}, ", spell(template, &leaves, &id_of));
            match at {
                Some(at) => edges[at].1[range.clone()].copy_from_slice(&leaves),
                None if relation == EXCLUSIVE => *edges = vec![(target, leaves)],
                None => edges.push((target, leaves)),
            }
        }
    }
    false
}

/// Gives an entity random values or overrides, and returns the keys that say them.
fn describe(entity: &mut Flat, inherits: bool, dice: &mut Dice, entities: &[Flat]) -> String {
    let id_of = |key| entities.iter().find(|it| it.key == key)?.id.clone();
    let (mut whole, mut sets, mut remove) = (BTreeMap::new(), String::new(), BTreeSet::new());
    let inherits_ammo = inherits && AMMO.clone().any(|unit| entity.values.contains_key(&unit));
    let replaces_ammo = !inherits_ammo || dice.one_in(4);
    for (unit, Unit { name, paths }) in UNITS.iter().enumerate() {
        let has = inherits && entity.values.contains_key(&unit);
        let is_by_key = AMMO.contains(&unit) && !replaces_ammo;
        let may_inherit = has && (is_by_key || !AMMO.contains(&unit));
        match dice.roll(6) {
            1 | 2 if !(is_by_key || has && dice.one_in(2)) => {
                _ = whole.insert(unit, dice.leaves(paths[0].2, entities))
            }
            3 | 4 if (may_inherit || is_by_key) && unit != UNKNOWN => {
                let (path, range, template) = &paths[if has { dice.roll(paths.len()) } else { 0 }];
                let leaves = dice.leaves(template, entities);
                sets += &format!("\"{name}{path}\": {}, ", spell(template, &leaves, &id_of));
                entity.values.entry(unit).or_insert_with(|| leaves.clone())[range.clone()]
                    .copy_from_slice(&leaves);
            }
            5 if may_inherit && !(entity.is_tank && unit == HEALTH) => _ = remove.insert(unit),
            _ => {}
        }
    }
    let mut overrides = EdgeOverrides::default();
    let is_whole = [0, 1, 2]
        .map(|it| describe_edges(it, &mut entity.edges[it], &mut overrides, dice, entities));
    let relations = [0, 1, 2].map(|it| is_whole[it].then_some(&entity.edges[it]));
    let mut text = components(&whole, relations, &id_of);
    let has_new_ammo = AMMO.clone().any(|unit| whole.contains_key(&unit));
    entity.values.retain(|unit, _| !(remove.contains(unit) || has_new_ammo && AMMO.contains(unit)));
    entity.values.extend(whole);
    entity.switched_off.retain(|unit| !remove.contains(unit));
    if inherits {
        overrides.remove.extend(remove.iter().map(|&unit| UNITS[unit].name.to_owned()));
        text += &format!("set: {{{sets}{}}}, remove: {:?}, ", overrides.sets, overrides.remove);
    }
    if dice.one_in(4) {
        entity.is_disabled = dice.one_in(2);
        text += &format!("disabled: {}, ", entity.is_disabled);
    }
    if dice.one_in(3) {
        entity.switched_off = entity
            .values
            .keys()
            .copied()
            .filter(|unit| !AMMO.contains(unit) && dice.one_in(2))
            .collect();
        text += &format!("disabled_components: {}", names(&entity.switched_off));
    }
    text
}
