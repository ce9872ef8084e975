//! Checking a file. After edits, only the rows that they may concern are checked again.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use xxhash_rust::xxh3::xxh3_64;

use super::excerpt::{Excerpt, Wanted};
use super::{SceneFile, omissions};
use crate::contents::Size;
use crate::diagnostic::{Diagnostic, SceneError, Source};
use crate::document::{RowKind, Rows};
use crate::migration::is_surely_current;
use crate::read::Load;
use crate::resolve::{self, Resolved};

/// What the last check found in a text that had no errors. No edit adds one.
#[derive(Clone, Default)]
struct Findings {
    /// By the hash of a row's text.
    rows: HashMap<u64, CheckedRow>,
    /// The [version](Resolved::version) of each prefab, by its path.
    prefabs: HashMap<Arc<str>, Option<u64>>,
    /// At least that of the scene.
    size: Size,
}

#[derive(Clone)]
struct CheckedRow {
    id: Option<Arc<str>>,
    kind: RowKind,
    /// Each with how far it starts into the row.
    warnings: Vec<(usize, Diagnostic)>,
}

/// `check` notes its findings, and borrows the file only.
#[derive(Default)]
pub(crate) struct LastCheck(Mutex<Option<Arc<Findings>>>);

impl LastCheck {
    fn findings(&self) -> MutexGuard<'_, Option<Arc<Findings>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for LastCheck {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.findings().clone()))
    }
}

/// A warning about a prefab stands at whichever row names that first.
fn is_of_its_row(warning: &Diagnostic) -> bool {
    warning.path() != Some("prefab")
}

impl Findings {
    /// Notes the warnings of `scene` that lie in the `checked` rows, each of which is given with
    /// its start in the scene's text.
    fn note(
        &mut self,
        file: &SceneFile,
        rows: &Rows,
        checked: &[(usize, usize)],
        scene: &Resolved,
    ) {
        let mut warnings =
            scene.warnings.iter().filter(|warning| is_of_its_row(warning)).peekable();
        for &(row, start) in checked {
            let head = &rows.heads[row];
            let mut own = Vec::new();
            while let Some(warning) =
                warnings.next_if(|next| next.span().start < start + head.span.len())
            {
                own.extend(warning.span().start.checked_sub(start).map(|at| (at, warning.clone())));
            }
            let checked = CheckedRow { id: head.id.clone(), kind: head.kind, warnings: own };
            self.rows.insert(file.row_hash(rows, row), checked);
        }
        let versions =
            scene.prefabs.iter().map(|(mention, prefab)| (mention.path.clone(), prefab.version));
        self.prefabs.extend(versions);
        let Size { entities, bytes, .. } = scene.size();
        self.size.entities += entities;
        self.size.bytes += bytes;
    }

    fn has_other_prefabs(&self, scene: &Resolved) -> bool {
        scene.prefabs.iter().any(|(mention, prefab)| {
            let known = self.prefabs.get(&mention.path);
            prefab.version.is_none() || known.is_some_and(|&version| version != prefab.version)
        })
    }
}

impl SceneFile {
    /// The reader's warnings, one wherever an omitted field is zero while a fresh component's or
    /// a fresh element's is not, and one for each number that is a NaN or lies outside its
    /// field's `range`. It checks the prefabs too, each once.
    ///
    /// After an edit of a file that had no errors, it reads again only the rows concerned.
    ///
    /// # Errors
    /// If the scene has errors.
    pub fn check(&self) -> Result<Vec<Diagnostic>, SceneError> {
        let last = self.last_check.findings().take();
        if let Some(outcome) = last.and_then(|findings| self.check_again(findings)) {
            return outcome;
        }
        let first = match self.check_all() {
            Ok(warnings) => return Ok(warnings),
            Err(error) => error,
        };
        if !first.is_early || self.rows()?.broken.is_empty() {
            return Err(first);
        }
        let rows = self.rows()?;
        let others = self.inspect(&rows.readable(&self.text)).err();
        Err(SceneError::joined(rows.broken.iter().map(|row| row.error.clone()).chain(others)))
    }

    fn inspecting(&self) -> Load {
        self.loading(self.options).inspecting(omissions::warn)
    }

    fn inspect(&self, text: &str) -> Result<Resolved, SceneError> {
        self.inspecting().text(Source { text, ..self.source() })
    }

    fn row_hash(&self, rows: &Rows, row: usize) -> u64 {
        xxh3_64(self.row_text(rows, row).as_bytes())
    }

    fn check_all(&self) -> Result<Vec<Diagnostic>, SceneError> {
        if !is_surely_current(&self.text, self.options.limits) {
            return Ok(self.inspect(&self.text)?.all_warnings());
        }
        let (document, mut decoded) = resolve::decode_document(self.source(), self.options)?;
        let rows = self.rows.get_or_init(|| Rows::of_document(&document).into());
        if !decoded.report.has_errors() {
            omissions::warn(&document, &mut decoded);
        }
        let scene = self.inspecting().resolve(self.source(), decoded)?;
        let starts = Vec::from_iter(rows.heads.iter().map(|head| head.span.start).enumerate());
        let mut findings = Findings::default();
        findings.note(self, rows, &starts, &scene);
        *self.last_check.findings() = Some(findings.into());
        Ok(scene.all_warnings())
    }

    /// `None` if only the whole text can tell.
    fn check_again(&self, mut last: Arc<Findings>) -> Option<Result<Vec<Diagnostic>, SceneError>> {
        let rows = self.rows().ok()?;
        let findings = Arc::make_mut(&mut last);
        let hashes = Vec::from_iter((0..rows.heads.len()).map(|row| self.row_hash(rows, row)));
        let wanted = self.rows_to_check(rows, &hashes, findings)?;
        let excerpt = self.excerpt(&wanted).ok()?;
        let mut scene = match self.inspect(&excerpt.text) {
            Ok(scene) if rows.broken.is_empty() => scene,
            outcome => return self.errors_of_typing(rows, &excerpt, outcome.err()).map(Err),
        };
        if findings.has_other_prefabs(&scene) {
            return None;
        }
        let starts = Vec::from_iter(wanted.rows.into_iter().zip(excerpt.starts.iter().copied()));
        findings.note(self, rows, &starts, &scene);
        let limits = self.options.limits;
        if findings.size.entities > limits.expanded_entities.into()
            || findings.size.bytes > limits.decoded_size
        {
            return None;
        }

        let mut warnings = Vec::from_iter(unnoted(&scene, &excerpt, rows));
        for (head, hash) in rows.heads.iter().zip(&hashes) {
            let own = findings.rows[hash].warnings.iter();
            warnings
                .extend(own.map(|(offset, warning)| (head.span.start + offset, warning.clone())));
        }
        let warnings = self.source().place_again(warnings);
        *self.last_check.findings() = Some(last);
        scene.warnings = warnings;
        Some(Ok(scene.all_warnings()))
    }

    /// Those of the whole text, if its syntax and the `errors` of an excerpt tell them all.
    fn errors_of_typing(
        &self,
        rows: &Rows,
        excerpt: &Excerpt,
        errors: Option<SceneError>,
    ) -> Option<SceneError> {
        self.typed.as_ref()?;
        let mut moved = Vec::new();
        for error in errors.iter().flat_map(|errors| &errors.diagnostics) {
            let span = error.span();
            // The advice for an id takes all the others.
            if error.file() != self.path.as_deref()
                || span.is_empty()
                || excerpt.text[span.clone()].contains('"')
            {
                return None;
            }
            moved.push((excerpt.in_file(rows, span.start)?, error.clone()));
        }
        let placed = SceneError::of_many(
            self.source().place_again(moved),
            errors.map_or(0, |errors| errors.unlisted),
        );
        Some(SceneError::joined(rows.broken.iter().map(|row| row.error.clone()).chain([placed])))
    }

    /// It also has `findings` forget the rows that are gone.
    fn rows_to_check(
        &self,
        rows: &Rows,
        hashes: &[u64],
        findings: &mut Findings,
    ) -> Option<Wanted<'static>> {
        let is_new = |&row: &usize| !findings.rows.contains_key(&hashes[row]);
        let mut wanted = BTreeSet::from_iter((0..hashes.len()).filter(is_new));
        // One may be a copy of another, and so not new.
        wanted.extend(self.typed.clone().unwrap_or_default());
        let present = HashSet::<_>::from_iter(hashes);
        let gone = Vec::from_iter(findings.rows.extract_if(|hash, _| !present.contains(hash)));

        // The warnings of a row can depend on whether an id exists, and on an instance's rows.
        let old = gone.iter().filter_map(|(_, row)| Some((row.id.as_deref()?, row.kind)));
        let heads = wanted.iter().map(|&row| &rows.heads[row]);
        let new = heads.filter_map(|head| Some((head.id.as_deref()?, head.kind)));
        let old = HashSet::<_>::from_iter(old);
        let new = HashSet::<_>::from_iter(new);
        let matters = |row: &&(&str, RowKind)| {
            row.1 != RowKind::Entity || !old.contains(*row) || !new.contains(*row)
        };
        let ids = Vec::from_iter(old.union(&new).filter(matters).map(|&(id, _)| id));
        if !ids.is_empty() {
            wanted.extend(self.rows_mentioning(ids).ok()?);
        }

        let mut prefabs = HashSet::new();
        let names_one_first =
            |&row: &usize| rows.heads[row].prefab.as_ref().is_some_and(|path| prefabs.insert(path));
        wanted.extend((0..rows.heads.len()).filter(names_one_first));
        Some(Wanted { rows: rows.with_families(wanted), has_resources: true, names: Vec::new() })
    }
}

/// The warnings of an excerpt that belong to no row, each with its start in the file.
fn unnoted(
    scene: &Resolved,
    excerpt: &Excerpt,
    rows: &Rows,
) -> impl Iterator<Item = (usize, Diagnostic)> {
    let in_file = |warning: &Diagnostic| {
        let start = warning.span().start;
        let is_noted = is_of_its_row(warning) && !excerpt.resources.contains(&start);
        excerpt.in_file(rows, start).filter(|_| !is_noted)
    };
    scene.warnings.iter().filter_map(move |warning| Some((in_file(warning)?, warning.clone())))
}
