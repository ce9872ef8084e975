//! A few rows as a scene of their own, so that an edit decodes only what it touches.
//!
//! The rows that they may name follow as *stubs*, which say only what a reference can ask of them.

use std::collections::HashSet;
use std::sync::Arc;

use super::Changes;
use crate::contents::Name;
use crate::diagnostic::{Diagnostic, SceneError, Source};
use crate::document::{Document, RowKind, Rows};
use crate::file::SceneFile;
use crate::resolve::{Removals, Resolved, no_such_id};
use crate::syntax::literal::{push_text, spelt};
use crate::syntax::trivia::line_end;
use crate::syntax::{self, pieces};

const STUB_KEYS: [&str; 5] = ["id", "part", "prefab", "kind", "removed"];

/// What is to stand whole in an excerpt.
#[derive(Default)]
pub(super) struct Wanted<'a> {
    pub(super) rows: Vec<&'a str>,
    pub(super) resources: Option<&'a str>,
    /// An id or a path that none of those has yet.
    pub(super) name: Option<&'a str>,
}

/// An instance and its parts have the same one.
fn stem(id: &str) -> &str {
    id.split('/').next().unwrap_or(id)
}

impl Wanted<'_> {
    /// The stems of all that could be an id.
    fn stems(&self) -> HashSet<String> {
        let texts = self.rows.iter().chain(&self.resources).flat_map(|text| pieces::texts(text));
        let mut stems = HashSet::new();
        for text in texts.chain(self.name.map(str::to_owned)) {
            if text.contains('[')
                && let Ok((Name::Edge(_, target), _)) = Name::split(&text)
            {
                stems.insert(stem(&target).to_owned());
            }
            stems.insert(stem(&text).to_owned());
        }
        stems
    }
}

impl SceneFile {
    /// The wanted rows come first. `is_left_out` tells the rows that are to have no stub.
    pub(super) fn excerpt(
        &self,
        wanted: &Wanted<'_>,
        is_left_out: impl Fn(usize) -> bool,
    ) -> Result<String, SceneError> {
        let rows = self.rows()?;
        let mut text = format!("{}({}", &self.text[..rows.body], line_end(&self.text));
        if let Some(revision) = rows.revision.clone() {
            text.extend(["revision: ", &self.text[revision], ", "]);
        }
        if let Some(resources) = wanted.resources {
            text.extend(["resources: ", resources, ", "]);
        }
        text.push_str("entities: [");
        for row in &wanted.rows {
            text.extend([row, ", "]);
        }
        let stems = wanted.stems();
        for (row, head) in rows.heads.iter().enumerate() {
            if head.id.as_deref().is_some_and(|id| stems.contains(stem(id))) && !is_left_out(row) {
                text.extend([&self.stub(rows, row), ", "]);
            }
        }
        Ok(text + "])")
    }

    fn stub(&self, rows: &Rows, row: usize) -> String {
        let head = &rows.heads[row];
        if rows.error_in(row).is_some() {
            let key = if head.kind == RowKind::Part { "part" } else { "id" };
            return format!("({key}: {})", spelt(push_text, head.id.as_deref().unwrap_or("")));
        }
        let (tree, _) = syntax::parse(&self.text[head.span.clone()], self.options.limits, None);
        let entry = |key| Some(format!("{key}: {}", tree.root()?.entry(key)?.source()));
        format!("({})", Vec::from_iter(STUB_KEYS.into_iter().filter_map(entry)).join(", "))
    }

    /// What can be made of a text, whatever is wrong with it or with its prefabs.
    pub(super) fn make_out<'t>(
        &'t self,
        text: &'t str,
        removals: Removals,
    ) -> Result<(Document<'t>, Resolved), SceneError> {
        let document = Document::parse(Source { text, ..self.source() }, self.options.limits)?;
        let scene = match self.salvage(&document, removals, &[]) {
            Ok(scene) if scene.item_count() > 0 || document.entities().next().is_none() => scene,
            _ => self.salvage(&document, removals, &self.prefabs_or_stand_ins(&document)?)?,
        };
        Ok((document, scene))
    }

    pub(super) fn expect_no_new_errors(&self, changes: &Changes) -> Result<(), SceneError> {
        let errors_in = |wanted| {
            let excerpt = self.excerpt(&wanted, |row| changes.touches(row))?;
            Ok::<_, SceneError>(self.load(&excerpt, &[]).err())
        };
        let resources = changes.resources.as_deref();
        let new = Wanted { rows: changes.new_texts().collect(), resources, name: None };
        let Some(after) = errors_in(new)? else { return Ok(()) };

        let rows = self.rows()?;
        let old_text = |&row: &usize| &self.text[rows.heads[row].span.clone()];
        let old = Wanted {
            rows: changes.rewritten.keys().map(old_text).collect(),
            resources: resources.and(rows.resources.clone()).map(|span| &self.text[span]),
            name: None,
        };
        let Some(added) = beyond(after, errors_in(old)?) else { return Ok(()) };

        // Only the whole text gives an error its line and its best advice. It also knows of those
        // that a stub has brought into the excerpt.
        let mut edited = self.clone();
        edited.commit(changes.clone())?;
        match edited.errors()? {
            Some(after) => beyond(after, self.errors()?).map_or(Ok(()), Err),
            None => Err(added),
        }
    }

    /// Those that are not of broken rows.
    fn errors(&self) -> Result<Option<SceneError>, SceneError> {
        Ok(self.load(&self.rows()?.readable(&self.text), &[]).err())
    }

    /// Fails unless an entity has this id. It may be a part.
    pub(super) fn expect_entity(&self, id: &str) -> Result<(), SceneError> {
        if self.rows()?.with_id(id).is_some() {
            return Ok(());
        }
        let excerpt = self.excerpt(&Wanted { name: Some(id), ..Wanted::default() }, |_| false)?;
        let (_, scene) = self.make_out(&excerpt, Removals::Applied)?;
        if scene.contents.ids.contains(&Some(id.into())) { Ok(()) } else { Err(self.no_entity(id)) }
    }

    /// Why no entity has this id.
    pub(super) fn no_entity(&self, id: &str) -> SceneError {
        let explain = || {
            let rows = self.rows()?;
            if let Some(instance) = rows.instance_of(id) {
                self.expect_prefab_of(instance)?;
            }
            let text = rows.readable(&self.text);
            let (_, scene) = self.make_out(&text, Removals::Ignored)?;
            let ids = &scene.contents.ids;
            if ids.contains(&Some(Arc::from(id))) {
                let fix = "take `removed: true` out of the text first";
                return Ok(Diagnostic::error(format_args!("the part {id:?} is removed; {fix}")));
            }
            // The id may be in a row that cannot be read.
            match rows.broken.first() {
                Some(broken) => Err(broken.error.clone()),
                None => Ok(Diagnostic::error(no_such_id(id, ids, "`show` prints the ids"))),
            }
        };
        explain().map_or_else(|error| error, |cause| self.refuse(cause))
    }

    /// Fails if the row is an instance whose prefab cannot be loaded.
    pub(super) fn expect_prefab_of(&self, row: usize) -> Result<(), SceneError> {
        let text = &self.text[self.rows()?.heads[row].span.clone()];
        let (tree, _) = syntax::parse(text, self.options.limits, None);
        match tree.root().and_then(|row| row.entry("prefab")?.implicit_some()?.text()) {
            Some(path) => self.load_prefab(&path, &[]).map(drop),
            None => Ok(()),
        }
    }
}

/// The errors of `after` that were not there `before`.
fn beyond(after: SceneError, before: Option<SceneError>) -> Option<SceneError> {
    match before {
        Some(before) => after.beyond(&before),
        None => Some(after),
    }
}
