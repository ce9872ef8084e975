//! What a designer and other programs do in turn, while a level is open in an editor.

use proptest::prelude::*;
use proptest::sample::Index;

use super::project::PREFABS;
use super::revision::{Revision, revision};

/// A `u64` decides the conflicts that come up, a bit for each.
#[derive(Clone, Debug)]
pub enum Turn {
    Mine(Revision),
    /// Each picks one of the level's entities.
    Unpack(Index),
    CutAndPaste(Index),
    MakePrefab(Index),
    /// The first goes before the second.
    Reorder(Index, Index),
    Theirs(Revision),
    /// They move a line of the level to before another.
    TheirReorder(Index, Index),
    TheirComment,
    TheirPrefab(usize, Revision),
    Poll(u64),
    Save(u64),
    Undo,
    UndoAndRedo,
    /// The editor is killed, and started again.
    Restart,
}

pub fn turn() -> impl Strategy<Value = Turn> {
    prop_oneof![
        12 => revision().prop_map(Turn::Mine),
        1 => any::<Index>().prop_map(Turn::Unpack),
        1 => any::<Index>().prop_map(Turn::CutAndPaste),
        1 => any::<Index>().prop_map(Turn::MakePrefab),
        2 => any::<(Index, Index)>().prop_map(|(one, other)| Turn::Reorder(one, other)),
        10 => revision().prop_map(Turn::Theirs),
        2 => any::<(Index, Index)>().prop_map(|(one, other)| Turn::TheirReorder(one, other)),
        1 => Just(Turn::TheirComment),
        3 => (0..PREFABS, revision()).prop_map(|(prefab, revision)| Turn::TheirPrefab(prefab, revision)),
        4 => any::<u64>().prop_map(Turn::Poll),
        2 => any::<u64>().prop_map(Turn::Save),
        3 => Just(Turn::Undo),
        1 => Just(Turn::UndoAndRedo),
        1 => Just(Turn::Restart),
    ]
}
