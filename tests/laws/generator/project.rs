//! Random files: prefabs that hold earlier prefabs, and levels in two versions each.

use std::collections::BTreeMap;
use std::{fmt, io};

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::subsequence;
use vixen_scene::{Loader, Scene};

use super::migrations::REVISION;
use super::types::{Link, Numbered, Stance, Type};

pub const PREFABS: usize = 3;
pub const LEVELS: usize = 2;
pub const VERSIONS: usize = 2;

/// One entity of a file. Every level gives its rows the same ids, so that they collide.
#[derive(Clone, Debug)]
struct Row {
    has_id: bool,
    /// These three count through the rows that have an id.
    parent: Option<usize>,
    friend: Option<usize>,
    edge: Option<(Link, usize)>,
    prefab: Option<usize>,
    is_disabled: bool,
    types: Vec<Type>,
    number: u32,
}

#[derive(Clone)]
pub struct Project {
    prefabs: [Vec<Row>; PREFABS],
    /// The rows of the first version, and what the second has in place of some.
    levels: [(Vec<Row>, Vec<Option<Row>>); LEVELS],
}

fn row() -> impl Strategy<Value = Row> {
    let other = |chance| option::weighted(chance, 0..8_usize);
    let edge = option::weighted(0.2, (prop::sample::select(Link::ALL), 0..8_usize));
    let flags = (prop::bool::weighted(0.7), prop::bool::weighted(0.1));
    let types = subsequence(Type::ALL, 0..4);
    (flags, other(0.5), other(0.2), edge, other(0.3), types, 2..9_u32).prop_map(
        |((has_id, is_disabled), parent, friend, edge, prefab, types, number)| Row {
            has_id,
            parent,
            friend,
            edge,
            prefab,
            is_disabled,
            types,
            number,
        },
    )
}

pub fn project() -> impl Strategy<Value = Project> {
    let prefab = || vec(row(), 1..4);
    let level = || (vec(row(), 0..6), vec(option::weighted(0.4, row()), 0..7));
    ([prefab(), prefab(), prefab()], [level(), level()])
        .prop_map(|(prefabs, levels)| Project { prefabs, levels })
}

impl Row {
    fn components(&self, ids: &[String]) -> Vec<String> {
        let number = self.number;
        let entry = |ty: &Type| match ty {
            Type::Frozen | Type::SceneRoot | Type::Turret => format!("{ty:?}: ()"),
            Type::Label => format!("Label: (text: {:?})", "x".repeat(number as usize)),
            Type::Stance => {
                let Stance { is_alert, height, gait } = Stance::new(number);
                format!("Stance: (is_alert: {is_alert}, height: {height}, gait: {gait:?})")
            }
            Type::Alarm | Type::Heat | Type::Mass | Type::Stun => format!("{ty:?}: {number}"),
        };
        let mut entries: Vec<_> = self.types.iter().map(entry).collect();
        if let Some(id) = self.friend.and_then(|friend| among(ids, friend)) {
            entries.push(format!("Friends: (best: {id}, listed: Some([{id}, None]))"));
        }
        if let Some((link, target)) = self.edge
            && let Some(id) = among(ids, target)
        {
            entries.push(format!("{link:?}: {{{id}: {number}}}"));
        }
        entries
    }
}

fn among(ids: &[String], pick: usize) -> Option<&String> {
    ids.get(pick.checked_rem(ids.len())?)
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Everything lies under the first row.
    Prefab,
    Level,
}

/// The text of a file, which may hold the first `prefabs` prefabs.
fn text(rows: &[Row], prefabs: usize, role: Role) -> String {
    // A variant has the ids of its prefab beside its own.
    let letter = if role == Role::Level { 'e' } else { ['a', 'b', 'c'][prefabs] };
    let is_top = |index| role == Role::Prefab && index == 0;
    let id_of = |index: usize| {
        let has_id = rows[index].has_id || is_top(index);
        has_id.then(|| format!("\"{letter}{index}\""))
    };
    let ids: Vec<_> = (0..rows.len()).filter_map(id_of).collect();
    let mut text = format!("(revision: {REVISION}, entities: [\n");
    for (index, row) in rows.iter().enumerate() {
        let earlier: Vec<_> = (0..index).filter_map(id_of).collect();
        let parent = if role == Role::Prefab { row.parent.or(Some(0)) } else { row.parent };
        let mut keys = Vec::new();
        if let Some(id) = id_of(index) {
            keys.push(format!("id: {id}"));
        }
        if let Some(id) = parent.and_then(|parent| among(&earlier, parent)) {
            keys.push(format!("parent: {id}"));
        }
        if let Some(prefab) = row.prefab.and_then(|prefab| prefab.checked_rem(prefabs)) {
            keys.push(format!("prefab: \"prefab{prefab}.ron\""));
        }
        keys.push(format!("disabled: {}", row.is_disabled));
        keys.push(format!("components: {{{}}}", row.components(&ids).join(", ")));
        text += &format!("    ({}),\n", keys.join(", "));
    }
    text + "])"
}

fn second_version(first: &[Row], edits: &[Option<Row>]) -> Vec<Row> {
    let row = |(index, edit): (usize, &Option<Row>)| edit.as_ref().or(first.get(index)).cloned();
    edits.iter().enumerate().filter_map(row).collect()
}

/// A project's files, loaded.
pub struct Scenes {
    pub prefabs: Vec<Scene>,
    pub levels: Vec<[Scene; VERSIONS]>,
}

impl Project {
    pub fn files(&self) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        for (index, rows) in self.prefabs.iter().enumerate() {
            files.insert(format!("prefab{index}.ron"), text(rows, index, Role::Prefab));
        }
        for (index, (first, edits)) in self.levels.iter().enumerate() {
            let second = second_version(first, edits);
            files.insert(format!("level{index}-0.ron"), text(first, PREFABS, Role::Level));
            files.insert(format!("level{index}-1.ron"), text(&second, PREFABS, Role::Level));
        }
        files
    }

    /// The same project with other values in its prefabs, which shows what a level overrides.
    pub fn retuned(&self) -> Self {
        let mut retuned = self.clone();
        for row in retuned.prefabs.iter_mut().flatten() {
            row.number += 10;
            row.is_disabled = !row.is_disabled;
        }
        retuned
    }

    pub fn load(&self) -> Scenes {
        let files = self.files();
        let read = move |path: &str| match files.get(path) {
            Some(text) => Ok(text.clone().into()),
            None => Err(io::ErrorKind::NotFound.into()),
        };
        let mut loader = Loader::from_fn(read);
        let mut load = |path: String| loader.load(&path).unwrap();
        let prefabs = (0..PREFABS).map(|index| load(format!("prefab{index}.ron"))).collect();
        let versions = |index| [0, 1].map(|version| load(format!("level{index}-{version}.ron")));
        Scenes { prefabs, levels: (0..LEVELS).map(versions).collect() }
    }
}

impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files().iter().try_for_each(|(path, text)| write!(f, "\n{path}: {text}\n"))
    }
}
