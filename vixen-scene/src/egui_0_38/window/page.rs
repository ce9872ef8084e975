//! One file of the editor: opening it, saving it, and keeping up with the disk.

use std::path::{Path, PathBuf};

use egui::Context;
use vixen_ecs::{Entity, World};

use super::LevelView;
use super::problems::Problems;
use crate::editor::{Merged, OpenLevel};
use crate::egui_0_38::Inspector;
use crate::{Diagnostic, ReadOptions, SceneError};

const SECONDS_BETWEEN_POLLS: f64 = 0.5;
/// A poll reads every file, so a larger level has fewer.
const SECONDS_FOR_EACH_ENTITY: f64 = 2e-5;

pub(super) enum Page {
    Open(Box<Open>),
    Broken { path: PathBuf, error: SceneError, next_poll: f64 },
}

pub(super) struct Open {
    pub(super) world: World,
    pub(super) inspector: Inspector,
    pub(super) problems: Problems,
    /// What the last save or merge had to say.
    pub(super) status: String,
    next_poll: f64,
    /// Whether the status is why the files on disk cannot be merged.
    pub(super) is_stuck: bool,
}

/// Whether it is time for a poll. It has the window wake for the next.
fn is_due(context: &Context, next_poll: &mut f64, interval: f64) -> bool {
    let now = context.input(|input| input.time);
    let is_due = *next_poll > 0.0 && now >= *next_poll;
    if is_due || *next_poll == 0.0 {
        *next_poll = now + interval;
    }
    context.request_repaint_after_secs((*next_poll - now) as f32);
    is_due
}

fn listed(warnings: &[Diagnostic]) -> String {
    warnings.iter().map(|warning| format!("\n{warning}")).collect()
}

impl Page {
    pub(super) fn open(path: PathBuf, options: ReadOptions, view: &mut impl LevelView) -> Self {
        let mut world = World::new();
        let mut inspector = Inspector::new(Entity::NONE);
        view.prepare(&mut world, &mut inspector);
        match inspector.session.open(&path, options, &mut world) {
            Ok(()) => Self::Open(Box::new(Open {
                world,
                inspector,
                problems: Problems::default(),
                status: String::new(),
                next_poll: 0.0,
                is_stuck: false,
            })),
            Err(error) => Self::Broken { path, error, next_poll: 0.0 },
        }
    }

    pub(super) fn opened(&self) -> Option<&Open> {
        if let Self::Open(open) = self { Some(open) } else { None }
    }

    pub(super) fn path(&self) -> &Path {
        match self {
            Self::Open(open) => open.level().path(),
            Self::Broken { path, .. } => path,
        }
    }

    pub(super) fn is_modified(&self) -> bool {
        self.opened().is_some_and(|open| open.inspector.is_modified())
    }

    pub(super) fn take_clipboard_of(&mut self, other: &Self) {
        if let (Self::Open(own), Some(other)) = (self, other.opened())
            && own.inspector.session.clipboard.text() != other.inspector.session.clipboard.text()
        {
            own.inspector.session.clipboard = other.inspector.session.clipboard.text_alone();
        }
    }

    /// Now and then it looks at the files. It waits for the end of a drag, or of typing.
    pub(super) fn keep_up(
        &mut self,
        context: &Context,
        options: ReadOptions,
        view: &mut impl LevelView,
    ) {
        match self {
            Self::Open(open) => {
                let interval =
                    SECONDS_BETWEEN_POLLS + open.world.len() as f64 * SECONDS_FOR_EACH_ENTITY;
                if is_due(context, &mut open.next_poll, interval)
                    && open.inspector.session.history.gesture.is_none()
                {
                    open.merge();
                }
            }
            Self::Broken { path, next_poll, .. } => {
                if is_due(context, next_poll, SECONDS_BETWEEN_POLLS) {
                    *self = Self::open(path.clone(), options, view);
                    context.request_repaint_after_secs(SECONDS_BETWEEN_POLLS as f32);
                }
            }
        }
    }
}

impl Open {
    pub(super) fn level(&self) -> &OpenLevel {
        self.inspector.session.level()
    }

    /// Takes in what other programs have written.
    pub(super) fn merge(&mut self) {
        let Merged { conflicts, failure } = self.inspector.session.merge(&mut self.world);
        if std::mem::replace(&mut self.is_stuck, failure.is_some()) {
            self.status.clear();
        }
        if let Some(conflicts) = conflicts {
            self.status = format!("Merged what has changed on disk{}", listed(&conflicts));
        }
        if let Some(error) = failure {
            self.status =
                format!("What has changed on disk cannot be merged until it is mended\n{error}");
        }
    }

    pub(super) fn save(&mut self, path: &Path) -> Result<(), SceneError> {
        let Self { world, inspector, .. } = self;
        let warnings = inspector.session.save(world, path)?;
        let count = world.descendants(inspector.session.root).count();
        self.status = format!("Saved {count} entities to {}{}", path.display(), listed(&warnings));
        self.is_stuck = false;
        self.problems.ask();
        Ok(())
    }
}
