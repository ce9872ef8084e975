//! What can happen to a component, and whose hooks that concerns.

use crate::world::hooks::{Events, HookEvent};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::world) enum Change {
    Attached,
    Replacing,
    Overwritten,
    Reparented,
    /// A `SceneRoot` came or went above it.
    Rescoped,
    Switched,
    Dirtied,
    Loaded,
    Detaching,
}

impl Change {
    /// The events that it can fire, and those that go with them.
    #[inline]
    pub(in crate::world) const fn events(self) -> Events {
        use HookEvent::*;
        match self {
            Self::Attached => const { Events::of(&[Add, Set, SceneEnter, SceneExit, Dirty]) },
            Self::Replacing => const { Events::of(&[Replace]) },
            Self::Overwritten => const { Events::of(&[Replace, Set]) },
            Self::Reparented => {
                const { Events::of(&[SceneEnter, SceneExit, Enable, Disable, Dirty]) }
            }
            Self::Rescoped => const { Events::of(&[SceneEnter, SceneExit]) },
            Self::Switched => const { Events::of(&[Enable, Disable]) },
            Self::Dirtied => const { Events::of(&[Dirty]) },
            Self::Loaded => const { Events::of(&[Loaded]) },
            Self::Detaching => const { Events::of(&[SceneExit, Remove]) },
        }
    }
}
