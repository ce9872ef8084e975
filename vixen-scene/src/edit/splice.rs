//! Adding and removing the items of a group, in the style of the text around them.

use crate::report::Span;

use crate::text::lookahead::{comment_end, skip};
use crate::text::tree::{Form, Node};

const INDENT: &str = "    ";

/// Replaces a span of the source.
pub(super) struct Splice {
    pub(super) span: Span,
    pub(super) text: String,
}

fn insert(at: usize, text: String) -> Splice {
    Splice { span: at..at, text }
}

fn delete(span: Span) -> Splice {
    Splice { span, text: String::new() }
}

/// Splices at one place keep the order in which they are given.
pub(super) fn apply(source: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|splice| splice.span.start);
    let (mut out, mut copied) = (String::with_capacity(source.len()), 0);
    for Splice { span, text } in splices {
        out.extend([&source[copied..span.start.max(copied)], &text]);
        copied = copied.max(span.end);
    }
    out + &source[copied..]
}

/// The line end and the blanks before `at`, if nothing else is on its line before it.
fn indent_of(source: &str, at: usize) -> Option<(&'static str, &str)> {
    let before = source[..at].trim_end_matches([' ', '\t']);
    let eol = ["\r\n", "\n"].into_iter().find(|eol| before.ends_with(eol))?;
    Some((eol, &source[before.len()..at]))
}

fn skip_blanks(source: &str, at: usize) -> usize {
    source.len() - source[at..].trim_start_matches([' ', '\t']).len()
}

/// The end of the line at `at`, if only blanks and comments come before it.
fn bare_line_end(source: &str, mut at: usize) -> Option<usize> {
    while let Some(end) = comment_end(source.as_bytes(), skip_blanks(source, at)) {
        at = end;
    }
    Some(skip_blanks(source, at)).filter(|&end| source[end..].starts_with(['\r', '\n']))
}

fn comma_after(source: &str, at: usize) -> Option<usize> {
    Some(skip(source.as_bytes(), at)).filter(|&next| source[next..].starts_with(','))
}

/// The items of a group, each with its key if it has one.
fn items(group: Node<'_>) -> Vec<Span> {
    match group.is_keyed() {
        true => group.entries().map(|(key, value)| key.span().start..value.span().end).collect(),
        false => group.children().map(Node::span).collect(),
    }
}

/// Adds items to the end of a group, or gives a bare name a group of them.
pub(super) fn append(group: Node<'_>, new: &[String]) -> Vec<Splice> {
    if group.form() == Form::Word {
        return vec![insert(group.span().end, format!("({})", new.join(", ")))];
    }
    let (source, closing) = (group.tree().source, group.span().end - 1);
    let Some(last) = items(group).pop() else {
        return vec![match indent_of(source, closing) {
            Some((eol, indent)) => insert(
                closing - indent.len(),
                new.iter().map(|item| format!("{indent}{INDENT}{item},{eol}")).collect(),
            ),
            None => insert(closing, new.join(", ")),
        }];
    };
    let comma = comma_after(source, last.end);
    match indent_of(source, last.start)
        .zip(bare_line_end(source, comma.map_or(last.end, |comma| comma + 1)))
    {
        Some(((eol, indent), end)) => {
            let lines: Vec<_> = new.iter().map(|item| format!("{eol}{indent}{item}")).collect();
            match comma {
                Some(_) => vec![insert(end, lines.join(",") + ",")],
                None => vec![insert(last.end, ",".to_owned()), insert(end, lines.join(","))],
            }
        }
        None => vec![insert(last.end, format!(", {}", new.join(", ")))],
    }
}

/// Adds entries to an entity's components, which it may not have yet.
pub(super) fn append_components(entity: Node<'_>, entries: &[String]) -> Vec<Splice> {
    if let Some(map) = entity.entry("components") {
        return append(map, entries);
    }
    let source = entity.tree().source;
    let inside = match items(entity).pop().and_then(|last| indent_of(source, last.start)) {
        Some((eol, indent)) => {
            entries.iter().map(|entry| format!("{eol}{indent}{INDENT}{entry},")).collect::<String>()
                + eol
                + indent
        }
        None => entries.join(", "),
    };
    append(entity, &[format!("components: {{{inside}}}")])
}

/// Removes the item that starts with `first`, and its line if it had one to itself.
/// Comments around it stay.
pub(super) fn remove(group: Node<'_>, first: Node<'_>) -> Vec<Splice> {
    let (source, items) = (group.tree().source, items(group));
    let index = items.partition_point(|item| item.start < first.span().start);
    let Span { mut start, mut end } = items[index].clone();
    let mut splices = Vec::new();
    match comma_after(source, end) {
        Some(comma) if comma == skip_blanks(source, end) => end = skip_blanks(source, comma + 1),
        Some(comma) => splices.push(delete(comma..comma + 1)),
        None => {
            let previous = index.checked_sub(1).map(|previous| items[previous].end);
            start = previous
                .filter(|&previous| source[previous..start].trim_matches([' ', '\t']) == ",")
                .unwrap_or(start);
        }
    }
    let after = skip_blanks(source, end);
    end = if indent_of(source, start).is_some() { after } else { end };
    if let (Some((_, indent)), Some(eol)) = (
        indent_of(source, start),
        ["\n", "\r\n"].iter().find(|eol| source[after..].starts_with(**eol)),
    ) {
        (start, end) = (start - indent.len(), after + eol.len());
    }
    splices.push(delete(start..end));
    splices
}
