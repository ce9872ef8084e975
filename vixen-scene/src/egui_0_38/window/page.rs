//! One file of the editor: opening it, and keeping up with the disk.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use egui::Context;
use vixen_ecs::{Entity, World};

use super::LevelView;
use super::background::Pace;
use super::checking::Checks;
use crate::editor::{KeptWork, Made, OpenLevel, Workspace};
use crate::egui_0_38::Inspector;
use crate::{Diagnostic, SceneError};

const SECONDS_BETWEEN_POLLS: f64 = 0.5;
/// A poll reads every file, so a larger level has fewer.
const SECONDS_FOR_EACH_ENTITY: f64 = 2e-5;

pub(super) struct Page {
    pub(super) content: Result<Box<Open>, Broken>,
    /// Work that another editor has left, and that has yet to be offered.
    pub(super) offer: Option<KeptWork>,
    /// The level from which it was opened as a prefab.
    pub(super) origin: Option<PathBuf>,
    pub(super) polls: Pace,
}

/// A file that cannot be opened.
pub(super) struct Broken {
    pub(super) path: PathBuf,
    pub(super) error: SceneError,
}

pub(super) struct Open {
    pub(super) world: World,
    pub(super) inspector: Inspector,
    pub(super) checks: Checks,
    pub(super) status: Status,
}

/// What the last save, merge or the like had to say. Its first line is a summary.
#[derive(Default)]
pub(super) struct Status {
    pub(super) text: String,
    pub(super) is_failure: bool,
}

impl Status {
    pub(super) fn report(&mut self, summary: impl Display, warnings: &[Diagnostic]) {
        let details = String::from_iter(warnings.iter().map(|warning| format!("\n{warning}")));
        *self = Self { text: format!("{summary}{details}"), is_failure: false };
    }

    pub(super) fn fail(&mut self, why: impl Display) {
        *self = Self { text: why.to_string(), is_failure: true };
    }
}

impl Page {
    pub(super) fn open(path: PathBuf, workspace: &Workspace, view: &mut impl LevelView) -> Self {
        Self {
            offer: KeptWork::of(&path),
            content: Open::read(path, workspace, view),
            origin: None,
            polls: Pace::default(),
        }
    }

    pub(super) fn opened(&self) -> Option<&Open> {
        self.content.as_deref().ok()
    }

    pub(super) fn opened_mut(&mut self) -> Option<&mut Open> {
        self.content.as_deref_mut().ok()
    }

    pub(super) fn path(&self) -> &Path {
        match &self.content {
            Ok(open) => open.level().path(),
            Err(broken) => &broken.path,
        }
    }

    pub(super) fn has_unsaved_work(&self) -> bool {
        self.opened().is_some_and(|open| open.inspector.session.has_unsaved_work())
    }

    /// For work that a person has given up.
    pub(super) fn drop_kept_work(&mut self) {
        if let Some(open) = self.opened_mut() {
            open.inspector.session.drop_kept_work();
            open.checks.stop_keeping();
        }
    }

    /// Has `new` take the place of what it shows. The clipboard stays.
    pub(super) fn replace(&mut self, mut new: Result<Box<Open>, Broken>) {
        if let (Ok(new), Some(old)) = (&mut new, self.opened()) {
            new.inspector.session.clipboard.follow(&old.inspector.session.clipboard);
            new.inspector.session.level_mut().is_prefab |= old.level().is_prefab;
        }
        self.content = new;
    }

    /// Now and then it looks at the files. It waits for the end of a drag.
    pub(super) fn poll(
        &mut self,
        context: &Context,
        workspace: &Workspace,
        view: &mut impl LevelView,
    ) {
        let size = self.opened().map_or(0, |open| open.world.len());
        let seconds = SECONDS_BETWEEN_POLLS + size as f64 * SECONDS_FOR_EACH_ENTITY;
        if context.dragged_id().is_some() || !self.polls.is_due(context, seconds) {
            return;
        }
        match &mut self.content {
            Ok(open) => {
                let notes = open.inspector.session.poll(&mut open.world);
                open.note_merge(notes);
            }
            Err(broken) => self.content = Open::read(broken.path.clone(), workspace, view),
        }
    }
}

impl Open {
    pub(super) fn read(
        path: PathBuf,
        workspace: &Workspace,
        view: &mut impl LevelView,
    ) -> Result<Box<Self>, Broken> {
        let mut open = Self::empty(workspace, view);
        match open.inspector.session.open(&path, workspace.options, &mut open.world) {
            Ok(()) => open.inspector.session.find_out_if_prefab(),
            Err(error) => return Err(Broken { path, error }),
        }
        Ok(open)
    }

    pub(super) fn recover(
        work: &KeptWork,
        path: &Path,
        workspace: &Workspace,
        view: &mut impl LevelView,
    ) -> Result<Box<Self>, SceneError> {
        let mut open = Self::empty(workspace, view);
        open.inspector.session.recover(work, path, workspace.options, &mut open.world)?;
        open.status.report("Recovered the unsaved work", &[]);
        Ok(open)
    }

    fn empty(workspace: &Workspace, view: &mut impl LevelView) -> Box<Self> {
        let mut world = World::new();
        let mut inspector = Inspector::new(Entity::NONE);
        inspector.session.workspace = Some(workspace.clone());
        view.prepare(&mut world, &mut inspector);
        Box::new(Self { world, inspector, checks: Checks::new(), status: Status::default() })
    }

    pub(super) fn level(&self) -> &OpenLevel {
        self.inspector.session.level()
    }

    /// Takes in what other programs have written, also where that has been undone.
    pub(super) fn merge(&mut self) {
        let notes = self.inspector.session.merge(&mut self.world);
        self.note_merge(notes);
    }

    /// There are `notes` if a merge has been made.
    pub(super) fn note_merge(&mut self, notes: Option<Vec<Diagnostic>>) {
        if let Some(notes) = notes {
            self.inspector.conclude(Ok(Made::default()));
            self.status.report("Merged what has changed on disk", &notes);
        }
    }
}
