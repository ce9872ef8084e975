//! The rows of a text that may be half typed.

use gen_lsp_types::{DocumentSymbol, DocumentSymbolParams, SymbolKind};

use super::meaning::{IN_A_ROW, IN_THE_LIST, walk};
use super::text::Text;
use super::workspace::Workspace;
use crate::diagnostic::Span;
use crate::syntax::sketch::{Level, Step, content};

/// Each but the first is the span of a value, with any quotes.
#[derive(Default)]
pub(super) struct Row {
    pub(super) span: Span,
    pub(super) id: Option<Span>,
    pub(super) part: Option<Span>,
    pub(super) prefab: Option<Span>,
    pub(super) kind: Option<Span>,
}

fn has_key(text: &str, level: Option<&Level>, key: &str) -> bool {
    level.and_then(|level| level.key.clone()).is_some_and(|own| text[own] == *key)
}

pub(super) fn rows_of(text: &str) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut row = Row::default();
    let mut walker = walk(text);
    while let Some(step) = walker.next() {
        let levels = &walker.levels;
        match step {
            Step::Closed(level, end) if levels.len() == IN_THE_LIST => {
                let row = Row { span: level.start..end, ..std::mem::take(&mut row) };
                rows.extend(Some(row).filter(|_| has_key(text, levels.first(), "entities")));
            }
            // The text may be in `Some(..)`.
            Step::Atom(span) if (IN_A_ROW..=IN_A_ROW + 1).contains(&levels.len()) => {
                let place = match levels[IN_THE_LIST].key.clone().map(|key| &text[key]) {
                    Some("id") => &mut row.id,
                    Some("part") => &mut row.part,
                    Some("prefab") => &mut row.prefab,
                    Some("kind") => &mut row.kind,
                    _ => continue,
                };
                if !["Some", "None"].contains(&&text[span.clone()]) {
                    *place = Some(span);
                }
            }
            _ => {}
        }
    }
    rows
}

#[allow(deprecated, reason = "the protocol's type has such a field")]
fn symbol(
    text: &Text,
    name: String,
    kind: SymbolKind,
    span: Span,
    selected: Span,
) -> DocumentSymbol {
    let range = text.range(span);
    let selection_range = text.range(selected);
    DocumentSymbol {
        name,
        kind,
        range,
        selection_range,
        detail: None,
        tags: None,
        deprecated: None,
        children: None,
    }
}

/// Each row with its components and the paths of its `set`, and the resources.
pub(super) fn symbols(
    workspace: &Workspace,
    params: &DocumentSymbolParams,
) -> Option<Vec<DocumentSymbol>> {
    let open = workspace.file(&params.text_document.uri)?;
    let text = open.text.as_str();
    let name_of =
        |atom: Span| Some(content(&text[atom]).into_owned()).filter(|name| !name.trim().is_empty());
    let mut symbols = Vec::new();
    for (number, row) in open.rows().iter().enumerate() {
        let id = row.part.clone().or(row.id.clone());
        let name = id.clone().and_then(name_of).unwrap_or_else(|| format!("entity {}", number + 1));
        let selected = id.unwrap_or(row.span.start..row.span.start);
        let new = symbols.push_mut(symbol(
            open.text,
            name,
            SymbolKind::Object,
            row.span.clone(),
            selected,
        ));
        new.detail = row.prefab.clone().and_then(name_of);
    }

    let mut walker = walk(text);
    while let Some(step) = walker.next() {
        let Step::Key(key) = step else { continue };
        let entry = || {
            Some(symbol(
                open.text,
                name_of(key.clone())?,
                SymbolKind::Struct,
                key.clone(),
                key.clone(),
            ))
        };
        match &walker.levels[..] {
            [scene, _] if has_key(text, Some(scene), "resources") => symbols.extend(entry()),
            [_, _, row, _]
                if ["components", "set"].iter().any(|key| has_key(text, Some(row), key)) =>
            {
                if let Ok(index) =
                    open.rows().binary_search_by_key(&row.start, |own| own.span.start)
                {
                    symbols[index].children.get_or_insert_default().extend(entry());
                }
            }
            _ => {}
        }
    }
    Some(symbols)
}
