//! A few rows as a scene of their own, so that an edit decodes only what it touches.
//!
//! The rows that they may name follow as *stubs*, which say only what a reference can ask of them.

use std::collections::{BTreeSet, HashSet};

use super::SceneFile;
use super::edit::{Applied, Edit, View};
use super::prefabs::Pinned;
use crate::contents::{ByEntity, Name};
use crate::diagnostic::{SceneError, Source, Span};
use crate::document::{Document, RowKind, Rows};
use crate::resolve::{Removals, Resolved};
use crate::syntax::literal::{push_text, spelt};
use crate::syntax::trivia::line_end;
use crate::syntax::{self, pieces};

const STUB_KEYS: [&str; 5] = ["id", "part", "prefab", "kind", "removed"];
const MOST_SEARCHED: usize = 4;

/// What is to stand whole in an excerpt.
#[derive(Default)]
pub(crate) struct Wanted<'a> {
    pub(crate) rows: BTreeSet<usize>,
    pub(crate) has_resources: bool,
    /// The ids and paths that need stubs, beside those which the rows have.
    pub(crate) names: Vec<&'a str>,
}

/// Each wanted row is on the line that it has in the file.
pub(crate) struct Excerpt {
    pub(crate) text: String,
    /// By item, the row of the file. The wanted ones come first.
    pub(crate) rows: Vec<usize>,
    /// Where each of those starts, and where the resources lie.
    pub(super) starts: Vec<usize>,
    pub(crate) resources: Span,
}

impl Excerpt {
    /// Where one of its offsets is in the file, unless it lies in a stub.
    pub(crate) fn in_file(&self, rows: &Rows, offset: usize) -> Option<usize> {
        if self.resources.contains(&offset) {
            return Some(rows.resources.as_ref()?.start + (offset - self.resources.start));
        }
        let after = self.starts.partition_point(|&start| start <= offset);
        let item = after.checked_sub(1).filter(|_| after < self.starts.len())?;
        Some(rows.heads[self.rows[item]].span.start + (offset - self.starts[item]))
    }
}

/// What some rows load as, whatever is wrong with them.
pub(crate) struct Salvage {
    pub(crate) scene: Resolved,
    pub(crate) rows: Vec<usize>,
}

impl Salvage {
    pub(crate) fn view<'a>(&'a self, entities: &'a ByEntity<'a>) -> View<'a> {
        View { scene: &self.scene, entities, rows: &self.rows }
    }

    pub(crate) fn apply(
        &self,
        file: &SceneFile,
        edits: Vec<Edit<'_>>,
    ) -> Result<Applied, SceneError> {
        file.apply(self.view(&ByEntity::new(&self.scene.contents)), edits)
    }

    /// The entity that a reference to `id` would lead to.
    pub(crate) fn entity_with(&self, id: &str) -> Option<usize> {
        let ids = &self.scene.contents.ids;
        let all = (0..ids.len()).filter(|&entity| ids[entity].as_deref() == Some(id));
        all.min_by_key(|&entity| self.scene.is_part(entity))
    }
}

/// An instance and its parts have the same one.
pub(crate) fn stem(id: &str) -> &str {
    id.split('/').next().unwrap_or(id)
}

/// Calls `visit` with the stem of each id that `text` could be, or could have as a path.
fn visit_stems(text: &str, mut visit: impl FnMut(&str)) {
    visit(stem(text));
    if text.contains('[')
        && let Ok((Name::Edge(_, target), _)) = Name::split(text)
    {
        visit(stem(&target));
    }
}

impl SceneFile {
    pub(crate) fn row_text(&self, rows: &Rows, row: usize) -> &str {
        &self.text[rows.heads[row].span.clone()]
    }

    pub(super) fn resources_text(&self, rows: &Rows) -> &str {
        rows.resources.clone().map_or("{}", |map| &self.text[map])
    }

    /// The rows that have one of `ids`, or an id of the same stem, anywhere in their text.
    pub(crate) fn rows_mentioning<'i>(
        &self,
        ids: impl IntoIterator<Item = &'i str>,
    ) -> Result<Vec<usize>, SceneError> {
        let rows = self.rows()?;
        let stems = HashSet::<_>::from_iter(ids.into_iter().map(stem));
        // Searching for a few is quicker than reading each row. An escape could hide them.
        let can_search =
            stems.len() <= MOST_SEARCHED && !stems.iter().any(|stem| stem.contains('\n'));
        let may_mention =
            |text: &str| text.contains('\\') || stems.iter().any(|stem| text.contains(stem));
        let mentions = |&row: &usize| {
            let text = self.row_text(rows, row);
            if can_search && !may_mention(text) {
                return false;
            }
            let mut is_found = false;
            for text in pieces::texts(text) {
                visit_stems(&text, |stem| is_found |= stems.contains(stem));
            }
            is_found
        };
        Ok((0..rows.heads.len()).filter(mentions).collect())
    }

    /// The start of a scene that is read as this one is, up to its first row.
    fn opening(&self, rows: &Rows) -> String {
        let mut text = format!("{}(", &self.text[..rows.body]);
        if let Some(revision) = rows.revision.clone() {
            text.extend(["revision: ", &self.text[revision], ", "]);
        }
        text + "entities: ["
    }

    /// A scene that is read as this one is, and has other contents.
    pub(crate) fn framed(&self, rows: &Rows, entities: &str, resources: Option<&str>) -> String {
        let mut text = self.opening(rows) + line_end(&self.text) + entities;
        close(&mut text, resources);
        text
    }

    pub(crate) fn excerpt(&self, wanted: &Wanted<'_>) -> Result<Excerpt, SceneError> {
        let rows = self.rows()?;
        let resources = Some(self.resources_text(rows)).filter(|_| wanted.has_resources);
        let mut text = self.opening(rows);
        let mut starts = Vec::new();
        let mut copied = rows.body;
        for &row in &wanted.rows {
            let span = &rows.heads[row].span;
            let lines =
                self.text.as_bytes()[copied..span.start].iter().filter(|&&byte| byte == b'\n');
            text.push_str(&line_end(&self.text).repeat(lines.count()));
            starts.push(text.len());
            match rows.error_in(row) {
                Some(_) => text.push_str(&self.stub(rows, row)),
                None => text.push_str(self.row_text(rows, row)),
            }
            text.push(',');
            copied = span.end;
        }
        starts.push(text.len());

        let mut stems = HashSet::new();
        let written = wanted.rows.iter().map(|&row| self.row_text(rows, row)).chain(resources);
        for name in
            written.flat_map(pieces::texts).chain(wanted.names.iter().map(|&name| name.into()))
        {
            visit_stems(&name, |stem| _ = stems.insert(stem.to_owned()));
        }
        let mut order = Vec::from_iter(wanted.rows.iter().copied());
        for (row, head) in rows.heads.iter().enumerate() {
            let is_named = head.id.as_deref().is_some_and(|id| stems.contains(stem(id)));
            if is_named && !wanted.rows.contains(&row) {
                text.extend([&self.stub(rows, row), ","]);
                order.push(row);
            }
        }
        let resources = close(&mut text, resources);
        Ok(Excerpt { text, rows: order, starts, resources })
    }

    fn stub(&self, rows: &Rows, row: usize) -> String {
        let head = &rows.heads[row];
        if rows.error_in(row).is_some() {
            let key = if head.kind == RowKind::Part { "part" } else { "id" };
            let id = head.id.as_deref().map(|id| format!("{key}: {}", spelt(push_text, id)));
            return format!("({})", id.unwrap_or_default());
        }
        let (tree, _) = syntax::parse(self.row_text(rows, row), self.options.limits, None);
        let entry = |key| Some(format!("{key}: {}", tree.root()?.entry(key)?.source()));
        format!("({})", Vec::from_iter(STUB_KEYS.into_iter().filter_map(entry)).join(", "))
    }

    pub(crate) fn salvage_some(
        &self,
        wanted: &Wanted<'_>,
        removals: Removals,
        pinned: &[Pinned],
    ) -> Result<Salvage, SceneError> {
        let Excerpt { text, rows, .. } = self.excerpt(wanted)?;
        Ok(Salvage { scene: self.make_out(&text, removals, pinned)?, rows })
    }

    pub(crate) fn salvage_all(&self, removals: Removals) -> Result<Salvage, SceneError> {
        let rows = self.rows()?;
        let scene = self.make_out(&rows.readable(&self.text), removals, &[])?;
        Ok(Salvage { scene, rows: (0..rows.heads.len()).collect() })
    }

    /// What can be made of a text, whatever is wrong with it or with its prefabs.
    fn make_out(
        &self,
        text: &str,
        removals: Removals,
        pinned: &[Pinned],
    ) -> Result<Resolved, SceneError> {
        let document = Document::parse(Source { text, ..self.source() }, self.options.limits)?;
        match self.salvage(&document, removals, pinned) {
            Ok(scene) if scene.item_count() > 0 || document.entities().next().is_none() => {
                Ok(scene)
            }
            _ => self.salvage(&document, removals, &self.prefabs_or_stand_ins(&document)?),
        }
    }
}

/// Ends a scene after its last row. Returns where its resources lie.
fn close(text: &mut String, resources: Option<&str>) -> Span {
    text.push_str(if resources.is_some() { "], resources: " } else { "]" });
    let start = text.len();
    text.extend([resources.unwrap_or(""), ")"]);
    start..text.len() - 1
}
