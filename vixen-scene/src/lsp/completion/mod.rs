//! What can be typed at a place.

mod names;
mod values;

use gen_lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, InsertTextFormat,
    TextDocumentPositionParams, TextEdit,
};

use super::hover::markdown;
use super::meaning::{Cursor, Keys};
use super::workspace::{OpenFile, Workspace};
use crate::diagnostic::Span;
use crate::document::Document;
use crate::syntax::literal::{push_name, push_text, spelt};
use crate::syntax::sketch::{Step, content, inside, is_text};

/// With more, the client is told to ask again as more is typed.
const MOST_ITEMS: usize = 200;

/// How the name of a candidate is written.
#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    /// In quotes only if it is no identifier.
    Name,
    Text,
    Literal,
}

struct Candidate {
    name: String,
    spelling: Spelling,
    kind: CompletionItemKind,
    /// What follows the name where it is new, before and after the cursor.
    sequel: [String; 2],
    detail: String,
    docs: &'static str,
}

impl Candidate {
    fn new(name: impl Into<String>, spelling: Spelling, kind: CompletionItemKind) -> Self {
        Self {
            name: name.into(),
            spelling,
            kind,
            sequel: Default::default(),
            detail: String::new(),
            docs: "",
        }
    }

    fn with_value(self, value: &str) -> Self {
        Self { sequel: [format!(": {value}"), String::new()], ..self }
    }

    /// The cursor goes between the two.
    fn around(self, before: &str, after: &str) -> Self {
        Self { sequel: [before.to_owned(), after.to_owned()], ..self }
    }

    fn described(self, detail: impl ToString, docs: &'static str) -> Self {
        Self { detail: detail.to_string(), docs, ..self }
    }
}

struct Completion<'c> {
    open: OpenFile<'c>,
    cursor: &'c Cursor<'c>,
}

pub(super) fn complete(
    workspace: &Workspace,
    at: &TextDocumentPositionParams,
) -> Option<CompletionList> {
    let (open, cursor) = workspace.cursor(at)?;
    let completion = Completion { open, cursor: &cursor };
    let level = cursor.levels().last()?;
    if cursor.atom.is_none() && level.has_value {
        return None;
    }
    let (keys, group) = cursor.keys();
    let mut candidates = if cursor.is_on_a_key || level.key.is_none() && !matches!(keys, Keys::None)
    {
        let taken = completion.keys_beside();
        // A file with other keys is no scene.
        if matches!(keys, Keys::OfScene)
            && !taken.is_empty()
            && !taken.iter().any(|key| Document::KEYS.contains(&&**key))
        {
            return None;
        }
        let mut candidates = completion.keys(keys, &group);
        candidates.retain(|candidate| !taken.contains(&candidate.name));
        candidates
    } else {
        completion.values(&cursor.meaning())
    };

    let is_incomplete = candidates.len() > MOST_ITEMS;
    if is_incomplete {
        let typed = completion.typed().to_lowercase();
        candidates.retain(|candidate| candidate.name.to_lowercase().contains(&typed));
        candidates.sort_by_key(|candidate| candidate.name.len());
        candidates.truncate(MOST_ITEMS);
    }
    let items = candidates.into_iter().filter_map(|candidate| completion.item(candidate)).collect();
    Some(CompletionList { is_incomplete, items, item_defaults: None, apply_kind: None })
}

impl Completion<'_> {
    /// What the atom has before the cursor.
    fn typed(&self) -> &str {
        let Cursor { text, offset, ref atom, .. } = *self.cursor;
        atom.clone().map_or("", |atom| &text[inside(text, atom).start.min(offset)..offset])
    }

    /// The other keys of the group that the cursor is in.
    fn keys_beside(&self) -> Vec<String> {
        let Cursor { text, atom, .. } = self.cursor;
        let Some(level) = self.cursor.levels().last() else { return Vec::new() };
        let mut walker = super::meaning::walk(&text[level.start..]);
        let mut keys = Vec::new();
        while let Some(step) = walker.next() {
            match step {
                Step::Key(key) if walker.levels.len() == 1 => {
                    let key = level.start + key.start..level.start + key.end;
                    keys.extend(
                        Some(content(&text[key.clone()]).into_owned())
                            .filter(|_| Some(&key) != atom.as_ref()),
                    );
                }
                Step::Closed(..) if walker.levels.is_empty() => break,
                _ => {}
            }
        }
        keys
    }

    /// What a completion replaces, and whether the opening quote of a text stays before that.
    fn replaced(&self) -> Option<(Span, bool)> {
        let Cursor { text, offset, ref atom, .. } = *self.cursor;
        let Some(atom) = atom.clone() else { return Some((offset..offset, false)) };
        let source = &text[atom.clone()];
        if !is_text(source) {
            return Some((atom, false)).filter(|_| !source.starts_with("/*"));
        }
        let content = inside(text, atom.clone());
        if !source.starts_with('"') || offset < content.start || offset > content.end {
            return None;
        }
        // What follows the cursor may belong to other tokens, if the closing quote is missing.
        let is_closed = content.end < atom.end
            && !text[offset..content.end].contains(['\n', '\r', ',', ')', '}'])
            && !text[atom.end..].starts_with(char::is_alphanumeric);
        Some((content.start..if is_closed { atom.end } else { offset }, true))
            .filter(|_| !self.typed().contains('\n'))
    }

    fn item(&self, candidate: Candidate) -> Option<CompletionItem> {
        let Candidate { name, spelling, kind, sequel, detail, docs } = candidate;
        let (span, is_in_quotes) = self.replaced()?;
        let mut written = match spelling {
            Spelling::Literal if is_in_quotes => return None,
            Spelling::Literal => name.clone(),
            Spelling::Name if !is_in_quotes => spelt(push_name, &name),
            Spelling::Name | Spelling::Text => {
                spelt(push_text, &name)[usize::from(is_in_quotes)..].to_owned()
            }
        };
        let has_its_sequel =
            self.cursor.text[span.end..].trim_start_matches(' ').starts_with([':', '('])
                && !span.is_empty();
        let [before, after] = if has_its_sequel { Default::default() } else { sequel };
        written += &before;
        let is_snippet = self.open.workspace.has_snippets && !after.is_empty();
        let new_text = if is_snippet {
            format!("{}$0{}", escaped(&written), escaped(&after))
        } else {
            written + &after
        };
        Some(CompletionItem {
            filter_text: Some(name.clone()),
            label: name,
            kind: Some(kind),
            detail: Some(detail).filter(|detail| !detail.is_empty()),
            documentation: Some(docs)
                .filter(|docs| !docs.is_empty())
                .map(|docs| markdown(docs.to_owned()).into()),
            insert_text_format: Some(if is_snippet {
                InsertTextFormat::Snippet
            } else {
                InsertTextFormat::PlainText
            }),
            text_edit: Some(TextEdit::new(self.open.text.range(span), new_text).into()),
            ..CompletionItem::default()
        })
    }
}

/// So that it stays text in a snippet.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}")
}
