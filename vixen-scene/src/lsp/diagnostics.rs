//! Checking the open files, again whenever anything on which they depend has changed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, DiagnosticSeverity, PublishDiagnosticsParams, Uri};

use super::outline::rows_of;
use super::process::{Stamp, stamp_of};
use super::text::Text;
use super::workspace::{OpenFile, Workspace, prefab_of};
use crate::diagnostic::{Diagnostic, SceneError, Severity, Span};
use crate::file::moving::located;
use crate::project::is_scene;
use crate::syntax::sketch::content;

/// An editor is given no more for one file.
const MOST_PUBLISHED: usize = 1_000;

#[derive(Default)]
pub(super) struct Checks {
    /// By where each open file really is.
    current: HashMap<PathBuf, Check>,
    has_news: bool,
    /// Whether a check has been outdated by another file than its own.
    has_outside_change: bool,
    /// The files that the client has been told of, with their versions and what it was told.
    published: HashMap<Uri, (Option<i32>, Vec<lsp::Diagnostic>)>,
}

struct Check {
    outcome: Result<Vec<Diagnostic>, SceneError>,
    /// Its prefabs, also those that are missing, and the folders of the files that it names.
    inputs: HashMap<PathBuf, Stamp>,
}

impl Check {
    fn of(open: OpenFile<'_>) -> Self {
        let mut inputs = prefabs_of(open);
        let text = open.text.as_str();
        let check = || {
            let project = open.project()?;
            let outcome = project.check(open.file());
            let folders = project.folders_looked_in().into_iter();
            inputs.extend(folders.map(|folder| (folder.clone(), stamp_of(&folder))));
            outcome
        };
        let panicked = |_| {
            Err(SceneError::new(
                "the game's code has panicked on this file; the server's log says where",
            ))
        };
        let outcome = catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(panicked);
        let is_quiet = outcome.as_ref().is_ok_and(Vec::is_empty);
        let has_rows = open.file().known_rows().is_some();
        if outcome.is_ok() {
            open.note_soundness();
        }
        if is_quiet || has_rows || is_scene(text.as_bytes(), open.workspace.options.limits) {
            Self { outcome, inputs }
        } else {
            Self { outcome: Ok(Vec::new()), inputs }
        }
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        self.outcome.as_ref().unwrap_or_else(|error| &error.diagnostics)
    }
}

/// At any depth. Each is stamped before it is read, so that no change is missed.
fn prefabs_of(open: OpenFile<'_>) -> HashMap<PathBuf, Stamp> {
    let named_in = |file: &Path, text: &str| {
        let rows = if text.contains("prefab") { rows_of(text) } else { Vec::new() };
        let paths = HashSet::<_>::from_iter(
            rows.into_iter().filter_map(|row| Some(content(&text[row.prefab?]))),
        );
        Vec::from_iter(paths.iter().filter_map(|path| prefab_of(file, path)))
    };
    let mut stamps = HashMap::new();
    let mut pending = match open.file().known_rows().filter(|rows| rows.broken.is_empty()) {
        Some(rows) => {
            let paths =
                HashSet::<_>::from_iter(rows.heads.iter().filter_map(|head| head.prefab.as_ref()));
            Vec::from_iter(paths.into_iter().filter_map(|path| prefab_of(open.path(), path)))
        }
        None => named_in(open.path(), open.text.as_str()),
    };
    while let Some(prefab) = pending.pop() {
        if stamps.insert(prefab.clone(), stamp_of(&prefab)).is_none() {
            let inner =
                open.workspace.with_text(&prefab, |_, text| named_in(&prefab, text.as_str()));
            pending.extend(inner.unwrap_or_default());
        }
    }
    stamps
}

impl Checks {
    /// For a file that has been opened, changed or closed.
    pub(super) fn note_change(&mut self, file: &Path) {
        self.current.remove(file);
        self.has_news = true;
        self.drop_those(|check| check.inputs.contains_key(file));
    }

    pub(super) fn look_at_disk(&mut self) {
        self.drop_those(|check| {
            check.inputs.iter().any(|(input, &stamp)| stamp_of(input) != stamp)
        });
    }

    fn drop_those(&mut self, is_outdated: impl Fn(&Check) -> bool) {
        let count = self.current.extract_if(|_, check| is_outdated(check)).count();
        self.has_outside_change |= count > 0;
    }

    pub(super) fn take_outside_change(&mut self) -> bool {
        mem::take(&mut self.has_outside_change)
    }

    /// Returns whether there is anything to publish.
    pub(super) fn catch_up(&mut self, workspace: &Workspace) -> bool {
        for open in workspace.files() {
            if !self.current.contains_key(open.path()) {
                self.current.insert(open.path().to_owned(), Check::of(open));
                self.has_news = true;
            }
        }
        self.has_news
    }

    /// They must have caught up.
    pub(super) fn outcome(&self, open: OpenFile<'_>) -> &Result<Vec<Diagnostic>, SceneError> {
        &self.current[open.path()].outcome
    }

    /// For each file whose diagnostics or whose version the client has not been told.
    pub(super) fn news(&mut self, workspace: &Workspace) -> Vec<PublishDiagnosticsParams> {
        if !mem::take(&mut self.has_news) {
            return Vec::new();
        }
        let mut now = HashMap::new();
        for (file, diagnostics) in self.by_file() {
            workspace.with_text(&file, |uri, text| {
                let version = workspace.buffers.0.get(uri).map(|buffer| buffer.version);
                now.insert(uri.clone(), (version, published(&diagnostics, text)));
            });
        }
        let before = mem::replace(&mut self.published, now);
        let mut news = Vec::new();
        for uri in before.keys().filter(|uri| !self.published.contains_key(uri)) {
            news.push(PublishDiagnosticsParams::new(uri.clone(), None, Vec::new()));
        }
        for (uri, told) in
            self.published.iter().filter(|&(uri, told)| before.get(uri) != Some(told))
        {
            news.push(PublishDiagnosticsParams::new(uri.clone(), told.0, told.1.clone()));
        }
        news
    }

    /// An error in a prefab also stands at the line that names the prefab.
    fn by_file(&self) -> HashMap<PathBuf, Findings> {
        let mut files = HashMap::<_, Findings>::new();
        let mut places = HashMap::new();
        for (own, check) in &self.current {
            files.entry(own.clone()).or_default();
            for diagnostic in check.diagnostics() {
                let place = diagnostic
                    .file()
                    .map(|file| places.entry(file).or_insert_with(|| located(file)));
                let file = place.and_then(|place| place.as_ref()).unwrap_or(own);
                let span = diagnostic.span();
                let finding = (Place::Span(span.start, span.end), diagnostic.message().to_owned());
                files.entry(file.clone()).or_default().insert(finding, diagnostic.severity());
                if let Some(link) = diagnostic.chain.as_ref().and_then(|chain| chain.first())
                    && diagnostic.severity() == Severity::Error
                    && file != own
                {
                    let name = file.file_name().unwrap_or_default().display();
                    let finding = (
                        Place::Line(link.line),
                        format!("the prefab {name} has errors; mend those"),
                    );
                    files.entry(own.clone()).or_default().insert(finding, Severity::Error);
                }
            }
        }
        files
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// It counts from 1.
    Line(usize),
    Span(usize, usize),
}

/// Those of one file, each once, however many files have led to it.
type Findings = BTreeMap<(Place, String), Severity>;

fn published(findings: &Findings, text: &Text) -> Vec<lsp::Diagnostic> {
    let mut all = Vec::new();
    for ((place, message), &severity) in findings.iter().take(MOST_PUBLISHED) {
        let span = match *place {
            Place::Span(start, end) => start..end,
            Place::Line(line) => {
                let line = line.saturating_sub(1) as u32;
                let span = text.span(lsp::Range::new(
                    lsp::Position::new(line, 0),
                    lsp::Position::new(line, u32::MAX),
                ));
                span.end - text.as_str()[span.clone()].trim_start().len()..span.end
            }
        };
        all.push(for_the_client(text, span, severity, message));
    }
    if let Some(more) = findings.len().checked_sub(MOST_PUBLISHED).filter(|&more| more > 0) {
        let message = format!("there are {more} more; the command `check` lists them all");
        all.push(for_the_client(text, 0..0, Severity::Warning, &message));
    }
    all
}

pub(super) fn for_the_client(
    text: &Text,
    span: Span,
    severity: Severity,
    message: &str,
) -> lsp::Diagnostic {
    let is_error = severity == Severity::Error;
    lsp::Diagnostic {
        range: text.range(span),
        severity: Some(if is_error {
            DiagnosticSeverity::Error
        } else {
            DiagnosticSeverity::Warning
        }),
        source: Some("vixen".to_owned()),
        message: message.into(),
        code: None,
        code_description: None,
        tags: None,
        related_information: None,
        data: None,
    }
}
