//! The one generator of random games: a project of levels and prefabs, two schedules, and what
//! happens to the world. A new feature joins it here, and so meets every other one in every law.

mod action;
mod chore;
mod game;
mod game_code;
mod history;
mod hooks;
pub mod migrations;
mod project;
mod revision;
mod systems;
mod turn;
pub mod types;

use proptest::collection::vec;
use proptest::prelude::*;

pub use action::Action;
pub use chore::Chore;
pub use game::{Game, Sight};
use history::History;
pub use migrations::REVISION;
use project::Project;
pub use revision::{Request, Revision};
use systems::Plan;
pub use turn::Turn;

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
    /// What a designer does to the first level.
    pub revisions: Vec<Revision>,
    /// What happens while that level is open in an editor.
    pub turns: Vec<Turn>,
    /// What is done to the project's files.
    pub chores: Vec<Chore>,
    /// Some old files, and how the game's types have changed since.
    pub history: History,
}

pub fn story() -> impl Strategy<Value = Story> {
    let actions = || vec(action::action(), 0..MOST_STEPS);
    let schedules = [systems::plan(), systems::plan()];
    let play = (actions(), actions(), actions());
    let revisions = vec(revision::revision(), 0..MOST_STEPS / 2);
    let work = (
        revisions,
        vec(turn::turn(), 0..MOST_STEPS),
        vec(chore::chore(), 0..6),
        history::history(),
    );
    (project::project(), schedules, any::<bool>(), play, work).prop_map(
        |(
            project,
            schedules,
            is_attached,
            (before, after, detour),
            (revisions, turns, chores, history),
        )| Story {
            project,
            schedules,
            is_attached,
            before,
            after,
            detour,
            revisions,
            turns,
            chores,
            history,
        },
    )
}
