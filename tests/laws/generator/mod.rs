//! The one generator of random games: a project of levels and prefabs, two schedules, and what
//! happens to the world. A new feature joins it here, and so meets every other one in every law.

mod action;
mod game;
mod hooks;
mod project;
mod systems;
pub mod types;

use proptest::collection::vec;
use proptest::prelude::*;

pub use action::Action;
pub use game::{Game, Sight};
use project::Project;
use systems::Plan;

const MOST_STEPS: usize = 60;

#[derive(Clone, Debug)]
pub struct Story {
    pub project: Project,
    pub schedules: [Plan; 2],
    /// Whether the schedules are attached before they run. If so, their systems may share names.
    pub is_attached: bool,
    /// What happens up to the moment that a law is about, and from then on.
    pub before: Vec<Action>,
    pub after: Vec<Action>,
    /// What happens in a game that is then abandoned.
    pub detour: Vec<Action>,
}

pub fn story() -> impl Strategy<Value = Story> {
    let actions = || vec(action::action(), 0..MOST_STEPS);
    let schedules = [systems::plan(), systems::plan()];
    (project::project(), schedules, any::<bool>(), actions(), actions(), actions()).prop_map(
        |(project, schedules, is_attached, before, after, detour)| Story {
            project,
            schedules,
            is_attached,
            before,
            after,
            detour,
        },
    )
}
