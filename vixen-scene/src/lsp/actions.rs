//! The fixes that are offered at a place. None of them adds an error.

use std::collections::HashMap;

use gen_lsp_types::{CodeAction, CodeActionKind, CodeActionParams, TextEdit, WorkspaceEdit};
use vixen_ecs::__dynamic::nearest;

use super::diagnostics::{Checks, for_the_client};
use super::excerpt::Extract;
use super::meaning::{Cursor, IN_THE_LIST};
use super::workspace::{OpenFile, Workspace};
use crate::diagnostic::{Diagnostic, Fix, SceneError, Span};
use crate::file::edit::RowEdit;
use crate::file::{Fill, SceneFile};
use crate::syntax::literal::{push_name, push_text, spelt};
use crate::syntax::pieces;
use crate::syntax::sketch::{content, inside, is_text};

/// Each may cost a check of the file, so a wide selection gets only those of its first diagnostics.
const MOST_DIAGNOSTICS: usize = 8;

struct Offers<'w> {
    open: OpenFile<'w>,
    actions: Vec<CodeAction>,
}

pub(super) fn actions(
    workspace: &Workspace,
    checks: &Checks,
    params: &CodeActionParams,
) -> Option<Vec<CodeAction>> {
    let open = workspace.file(&params.text_document.uri)?;
    let span = open.text.span(params.range);
    let mut offers = Offers { open, actions: Vec::new() };
    let outcome = checks.outcome(open);
    let is_here = |diagnostic: &&Diagnostic| {
        let own = diagnostic.span();
        diagnostic.file() == Some(open.path()) && own.start <= span.end && span.start <= own.end
    };
    let diagnostics = outcome.as_ref().unwrap_or_else(|error| &error.diagnostics);
    for diagnostic in diagnostics.iter().filter(is_here).take(MOST_DIAGNOSTICS) {
        offers.own_fix(diagnostic);
        offers.nearest_name(diagnostic, outcome.as_ref().err());
    }
    if let Some(cursor) = Cursor::at(open.text.as_str(), span.start) {
        offers.of_value(&cursor);
    }
    Some(offers.actions)
}

impl Offers<'_> {
    fn offer(&mut self, title: String, edits: Vec<TextEdit>, mended: Option<&Diagnostic>) {
        if edits.is_empty() || self.actions.iter().any(|earlier| earlier.title == title) {
            return;
        }
        let text = self.open.text;
        let shown = |mended: &Diagnostic| {
            vec![for_the_client(text, mended.span(), mended.severity(), mended.message())]
        };
        let changes = Some(HashMap::from([(self.open.uri.clone(), edits)]));
        self.actions.push(CodeAction {
            title,
            kind: Some(if mended.is_some() {
                CodeActionKind::QuickFix
            } else {
                CodeActionKind::RefactorRewrite
            }),
            diagnostics: mended.map(shown),
            edit: Some(WorkspaceEdit { changes, ..WorkspaceEdit::default() }),
            ..CodeAction::default()
        });
    }

    fn offer_file(&mut self, title: String, edited: &SceneFile, mended: Option<&Diagnostic>) {
        let text = self.open.text;
        self.offer(title, text.edits(0..text.as_str().len(), edited.text()), mended);
    }

    fn own_fix(&mut self, diagnostic: &Diagnostic) -> Option<()> {
        let title = match diagnostic.fix.as_deref()? {
            Fix::Set(value) => format!("Write {value} for {}", diagnostic.path()?),
            Fix::Narrow(name) => narrowing(name),
        };
        let mut edited = self.open.file().clone();
        edited.fix(diagnostic).ok()?;
        self.offer_file(title, &edited, Some(diagnostic));
        Some(())
    }

    /// Takes the name that the message suggests, if the file is then the better for it.
    fn nearest_name(&mut self, diagnostic: &Diagnostic, before: Option<&SceneError>) -> Option<()> {
        let text = self.open.text.as_str();
        let name = suggestion(diagnostic.message())?;
        let atom = Cursor::at(text, diagnostic.span().start)?.atom?;
        let (span, new) = with_name(text, atom, &name);
        let edited = self.open.with_text([&text[..span.start], &new, &text[span.end..]].concat());
        if let Err(after) = edited.check()
            && before.is_none_or(|before| after.beyond(before).is_some())
        {
            return None;
        }
        let edit = TextEdit::new(self.open.text.range(span), new);
        self.offer(format!("Change to {name}"), vec![edit], Some(diagnostic));
        Some(())
    }

    fn of_value(&mut self, cursor: &Cursor<'_>) -> Option<()> {
        let mut meaning = cursor.meaning();
        if meaning.component.is_none() || meaning.path.is_empty() {
            meaning = cursor.keys().1;
        }
        let component = meaning.component?.name();
        let extract = Extract::of(self.open, &(cursor.offset..cursor.offset))?;
        // An edit of an old file would upgrade all of it.
        if extract.file.migrated().ok()?.is_some() {
            return None;
        }
        for (with, words) in [(Fill::Defaults, "defaults"), (Fill::Zeroes, "zeroes")] {
            if let Some(edits) = self.filled(&extract, cursor.offset, with, component) {
                self.offer(format!("Fill {component} with {words}"), edits, None);
            }
        }

        let row = self.open.rows().iter().find(|row| row.span.contains(&cursor.offset))?;
        row.prefab.as_ref().or(row.part.as_ref())?;
        let key = &cursor.text[cursor.levels().get(IN_THE_LIST)?.key.clone()?];
        let entry = content(&cursor.text[cursor.levels().get(IN_THE_LIST + 1)?.key.clone()?]);
        let mut edits = vec![(format!("Revert {entry} to the prefab"), RowEdit::Release(&entry))];
        if key == "components" {
            edits.push((narrowing(component), RowEdit::Narrow(component)));
        }
        for (title, edit) in edits {
            if let Ok(edited) = self.open.file().edit_row_at(cursor.offset, edit) {
                self.offer_file(title, &edited.file, None);
            }
        }
        Some(())
    }

    /// For the one row, or the resources.
    fn filled(
        &self,
        extract: &Extract,
        offset: usize,
        with: Fill,
        component: &str,
    ) -> Option<Vec<TextEdit>> {
        let mut filled = extract.file.clone();
        filled.fill(with, Some(component)).ok()?;
        let rows = filled.rows().ok()?;
        let (old, new) = match extract.row_at(offset) {
            Some((row, span)) => (span, rows.heads.get(row)?.span.clone()),
            None => (extract.resources()?, rows.resources.clone()?),
        };
        Some(self.open.text.edits(old, &filled.text[new]))
    }
}

fn narrowing(component: &str) -> String {
    format!("Move the fields of {component} into `set`")
}

/// Every message that has a nearest name words it alike.
fn suggestion(message: &str) -> Option<String> {
    let (_, quoted) = message.rsplit_once("did you mean ")?;
    match quoted.strip_prefix('`') {
        Some(rest) => Some(rest.split_once('`')?.0.to_owned()),
        None => Some(pieces::texts(quoted).next()?.into_owned()),
    }
}

/// What to replace so that an atom has `name`, and with what. In a path that is the step most like it.
fn with_name(text: &str, atom: Span, name: &str) -> (Span, String) {
    const SEPARATORS: [char; 4] = ['.', '/', '[', ']'];
    if !is_text(&text[atom.clone()]) {
        return (atom, spelt(push_name, name));
    }
    let content = inside(text, atom.clone());
    let whole = &text[content.clone()];
    let steps = || whole.split('/').chain(whole.split(SEPARATORS)).filter(|&step| step != name);
    let quoted = spelt(push_text, name);
    match nearest(name, steps().chain([whole])) {
        Some(step) if step != whole => {
            let start = content.start + (step.as_ptr().addr() - whole.as_ptr().addr());
            (start..start + step.len(), quoted[1..quoted.len() - 1].to_owned())
        }
        _ => (atom, quoted),
    }
}
