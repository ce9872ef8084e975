//! A change to some files of a project, from planning it to writing it.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Project;
use super::journal::{self, Swap};
use super::uses::Index;
use crate::diagnostic::{Diagnostic, SceneError, Severity};
use crate::document::{Document, RowKind};
use crate::file::SceneFile;
use crate::file::moving::located;
use crate::migration::{is_surely_current, revision, revision_of};
use crate::read::{Rehearsal, from_here};
use crate::resolve::{KEPT_IDLE, Resolved, UNDER_A_REMOVED_PART};
use crate::syntax::encoding;

/// What a change to a project has done.
#[derive(Clone, Debug, Default)]
pub struct ProjectChange {
    files: Vec<PathBuf>,
    upgraded: Vec<PathBuf>,
    warnings: Vec<Diagnostic>,
}

impl ProjectChange {
    /// The files that it has written. One that it has moved is listed under its new path.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Those among them that it has only upgraded, since a prefab of theirs has a new revision.
    pub fn upgraded(&self) -> &[PathBuf] {
        &self.upgraded
    }

    /// What its edits had to say.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

/// What a change would break.
#[derive(Debug, Default)]
pub struct Breakage {
    /// Those that would have new errors.
    pub files: Vec<PathBuf>,
    /// Those errors.
    pub causes: Vec<Diagnostic>,
}

/// Each path in it is where a file really is, unless it is called `shown`.
pub(super) struct PendingChange<'p> {
    pub(super) project: &'p Project,
    named: Vec<PathBuf>,
    index: Option<Arc<Index>>,
    pub(super) swaps: Vec<Swap>,
    by_file: HashMap<PathBuf, usize>,
    /// The files that may be prefabs, and that get a new revision.
    stamped: Vec<PathBuf>,
    /// The files that must load no worse afterwards, with all their users.
    pub(super) risky: BTreeSet<PathBuf>,
    pub(super) moves: HashMap<PathBuf, PathBuf>,
    pub(super) outcome: ProjectChange,
}

pub(super) fn real(path: &Path) -> PathBuf {
    located(path).unwrap_or_else(|| path.to_owned())
}

impl SceneFile {
    /// Whether just one row has no parent, as far as can be told.
    pub(crate) fn may_be_a_prefab(&self) -> bool {
        let Ok(rows) = self.rows() else { return true };
        let tops =
            rows.heads.iter().filter(|head| head.kind != RowKind::Part && head.parent.is_none());
        !rows.broken.is_empty() || tops.count() == 1
    }

    fn is_behind(&self) -> bool {
        let limits = self.options.limits;
        let own = || revision_of(&Document::salvage(&self.text, limits));
        !is_surely_current(&self.text, limits) && own().is_some_and(|own| own < revision())
    }
}

impl Project {
    /// A change that has been checked whole, and is yet to be written.
    pub(super) fn plan(
        &self,
        named: Vec<PathBuf>,
        plan: impl FnOnce(&mut PendingChange<'_>) -> Result<(), SceneError>,
    ) -> Result<PendingChange<'_>, SceneError> {
        let mut change = PendingChange::new(self, named);
        plan(&mut change)?;
        change.upgrade_users()?;
        change.rehearse()?;
        Ok(change)
    }

    /// Plans a change and writes it. If another program writes one of its files meanwhile, it starts again.
    pub(super) fn change(
        &self,
        named: &[&Path],
        mut plan: impl FnMut(&mut PendingChange<'_>) -> Result<(), SceneError>,
    ) -> Result<ProjectChange, SceneError> {
        let named = Vec::from_iter(named.iter().map(|path| real(path)));
        for folder in BTreeSet::from_iter(named.iter().filter_map(|path| path.parent())) {
            journal::recover(folder)?;
        }
        loop {
            let change = self.plan(named.clone(), &mut plan)?;
            if journal::write_all(self, &change.swaps)? {
                return Ok(change.outcome);
            }
        }
    }
}

impl<'p> PendingChange<'p> {
    fn new(project: &'p Project, named: Vec<PathBuf>) -> Self {
        Self {
            project,
            named,
            index: None,
            swaps: Vec::new(),
            by_file: HashMap::new(),
            stamped: Vec::new(),
            risky: BTreeSet::new(),
            moves: HashMap::new(),
            outcome: ProjectChange::default(),
        }
    }

    /// It reads the whole project when it is first asked for.
    pub(super) fn index(&mut self) -> Result<Arc<Index>, SceneError> {
        if self.index.is_none() {
            self.index = Some(Index::of(self.project, &self.named)?.into());
        }
        Ok(self.index.clone().unwrap_or_default())
    }

    pub(super) fn warn(&mut self, warnings: Vec<Diagnostic>) {
        self.outcome.warnings.extend(warnings);
    }

    /// The bytes that a file is to have so far.
    pub(super) fn bytes(&self, shown: &Path) -> Result<Vec<u8>, SceneError> {
        match self.by_file.get(&real(shown)).and_then(|&index| self.swaps[index].new.clone()) {
            Some(bytes) => Ok(bytes),
            None => self.project.overlay.read(shown, self.project.options.limits),
        }
    }

    /// Has a file that has the bytes `old` so far get the `new` ones. `None` stands for no file.
    pub(super) fn swap(&mut self, shown: &Path, old: Option<Vec<u8>>, new: Option<Vec<u8>>) {
        let file = real(shown);
        if let Some(&index) = self.by_file.get(&file) {
            if new.is_none() {
                self.outcome.files.retain(|listed| *listed != self.swaps[index].shown);
            }
            self.swaps[index].new = new;
        } else if old != new {
            self.outcome.files.extend(new.as_ref().map(|_| shown.to_owned()));
            self.by_file.insert(file.clone(), self.swaps.len());
            self.swaps.push(Swap { file, shown: shown.to_owned(), old, new, permissions: None });
        }
    }

    /// Has the new file `to` be like the file `from`, in who may read and write it.
    pub(super) fn note_move(&mut self, from: PathBuf, to: PathBuf) {
        self.swaps[self.by_file[&to]].permissions =
            fs::metadata(&from).ok().map(|model| model.permissions());
        self.moves.insert(from, to);
    }

    /// Edits a file. Its prefabs are read as they are on the disk. Returns what `edit` does.
    pub(super) fn edit<T>(
        &mut self,
        shown: &Path,
        edit: impl FnOnce(&mut SceneFile) -> Result<T, SceneError>,
    ) -> Result<T, SceneError> {
        let old = self.bytes(shown)?;
        let mut file = SceneFile::decode(&old, shown, self.project.options)?;
        file.overlay = self.project.overlay.clone();
        let before = file.text.clone();
        let is_old_prefab = file.is_behind() && file.may_be_a_prefab();
        file.has_users = is_old_prefab && !self.index()?.uses_of(&real(shown)).is_empty();
        let outcome = edit(&mut file)?;
        if file.text != before {
            file.check_size(file.text.len())?;
            if file.has_users && !file.is_behind() {
                self.stamped.push(real(shown));
            }
            self.swap(shown, Some(old), Some(encoding::encode(&file.text, file.encoding)));
        }
        Ok(outcome)
    }

    pub(super) fn note_stamp(&mut self, shown: &Path) {
        self.stamped.push(real(shown));
    }

    pub(super) fn has_changed(&self, shown: &Path) -> bool {
        self.by_file.contains_key(&real(shown))
    }

    /// The overrides of an old file are migrated with the old values of its prefabs, which are about to go.
    pub(super) fn upgrade_users(&mut self) -> Result<(), SceneError> {
        if self.stamped.is_empty() {
            return Ok(());
        }
        let stamped = std::mem::take(&mut self.stamped);
        let users = self.index()?.users_of(stamped.iter().map(PathBuf::as_path));
        if !users.is_empty() {
            stamped.iter().try_for_each(|prefab| self.expect_known(prefab))?;
        }
        for user in self.project.counting(users.iter()) {
            let shown = from_here(user);
            let was_changed = self.has_changed(user);
            let upgraded = self.edit(&shown, |file| {
                if let Some(migrated) = file.migrated()? {
                    *file = migrated;
                }
                Ok(())
            });
            if let Some(cause) = upgraded.err().filter(|_| !self.project.is_forced) {
                return Err(cause.after(format_args!(
                    "a prefab gets a new revision only together with the files that use it, and {} cannot be upgraded; mend that first",
                    shown.display()
                )));
            }
            if !was_changed && self.has_changed(user) {
                self.outcome.upgraded.push(shown);
            }
        }
        // Their own users have been among them.
        self.stamped.clear();
        Ok(())
    }

    /// Fails for a prefab that lies outside the project, unless its users have been named.
    pub(super) fn expect_known(&self, prefab: &Path) -> Result<(), SceneError> {
        if self.project.others.is_empty() {
            self.project.expect_inside(&from_here(prefab))
        } else {
            Ok(())
        }
    }

    /// Loads what the change may break, as it is and as it will be.
    fn rehearse(&mut self) -> Result<(), SceneError> {
        if self.risky.is_empty() || self.swaps.is_empty() {
            return Ok(());
        }
        let mut concerned = self.index()?.users_of(self.risky.iter().map(PathBuf::as_path));
        if concerned.is_empty() && self.swaps.len() == 1 {
            return Ok(());
        }
        concerned.extend(self.risky.iter().cloned());
        let Breakage { files, causes } = self.breakage_among(concerned);
        if files.is_empty() {
            return Ok(());
        }
        let broken = Vec::from_iter(files.iter().map(|file| file.display().to_string())).join(", ");
        if self.project.is_forced {
            self.outcome.warnings.push(Diagnostic::warning(format_args!(
                "this breaks {broken}; `check` says where"
            )));
            return Ok(());
        }
        Err(SceneError::of_many(causes, 0).after(format_args!(
            "this would break {broken}, so nothing has been changed; mend that first, or give `--force`"
        )))
    }

    pub(super) fn breakage_among(&self, files: BTreeSet<PathBuf>) -> Breakage {
        let options = self.project.options.keep_unknown(true);
        let planned = self.swaps.iter().map(|swap| (swap.file.clone(), swap.new.clone()));
        let mut before = Rehearsal::new(self.project.overlay.clone(), options);
        let mut after = Rehearsal::new(self.project.overlay.clone().with(planned), options);
        let mut breakage = Breakage::default();
        for file in self.project.counting(files.iter()) {
            let new = problems(after.load(self.moves.get(file).unwrap_or(file)));
            if !new.is_empty() && new.len() > problems(before.load(file)).len() {
                let shown = from_here(file);
                breakage
                    .causes
                    .extend(new.into_iter().filter(|cause| cause.file() == Some(&shown)));
                breakage.files.push(shown);
            }
        }
        for cause in &mut breakage.causes {
            cause.severity = Severity::Error;
            cause.message = cause.message.trim_start_matches(KEPT_IDLE).into();
        }
        breakage
    }

    /// Forgets all that has been planned.
    pub(super) fn abandon(&mut self) {
        *self = Self::new(self.project, Vec::new());
    }
}

/// The errors of a file, or its overrides that have lost their targets.
fn problems(loaded: Result<Arc<Resolved>, SceneError>) -> Vec<Diagnostic> {
    match loaded {
        Ok(scene) => scene.warnings.iter().filter(|warning| is_idle(warning)).cloned().collect(),
        Err(error) => error.diagnostics,
    }
}

fn is_idle(warning: &Diagnostic) -> bool {
    warning.message().starts_with(KEPT_IDLE) || warning.message() == UNDER_A_REMOVED_PART
}
