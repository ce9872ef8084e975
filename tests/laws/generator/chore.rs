//! Random changes to a project that are to keep what its levels mean.

use proptest::prelude::*;
use proptest::sample::{Index, select};

/// The first `Index` picks a file.
#[derive(Clone, Debug)]
pub enum Chore {
    /// One of its ids, and the new one, which may clash.
    Rename(Index, Index, &'static str),
    /// Into this folder.
    Move(Index, &'static str),
    Upgrade(Index),
}

pub fn chore() -> impl Strategy<Value = Chore> {
    let ids = select(&["new", "a1", "b1", "c1", "a0/x", "b1/a1"]);
    let folders = select(&["", "props/", "props/deep/", "levels/"]);
    prop_oneof![
        3 => (any::<Index>(), any::<Index>(), ids).prop_map(|(file, old, new)| Chore::Rename(file, old, new)),
        2 => (any::<Index>(), folders).prop_map(|(file, folder)| Chore::Move(file, folder)),
        1 => any::<Index>().prop_map(Chore::Upgrade),
    ]
}
