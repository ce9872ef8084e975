//! Changing a text in the style of what is around the change, and leaving the rest alone.

use super::{INDENT, WrittenEntity};
use crate::diagnostic::Span;
use crate::syntax::literal::{push_name, spelt};
use crate::syntax::trivia::{bare_line_end, comma_after, indent_of, skip_blanks};
use crate::syntax::{Form, Node};

/// Replacements of spans of one text.
#[derive(Default)]
pub(crate) struct Splices {
    list: Vec<(Span, String)>,
    /// The length of all the new text.
    pub(crate) added: usize,
}

/// A key of an entity, and its new value unless it is to go.
pub(crate) type KeyEdit = (&'static str, Option<String>);

/// Where a new key goes. Those that hold components go last.
const KEY_ORDER: [&str; 8] =
    ["id", "part", "prefab", "parent", "kind", "removed", "disabled", "disabled_components"];

/// `Name: value`, for a map of components.
pub(crate) fn entry(name: &str, value: &str) -> String {
    spelt(push_name, name) + ": " + value
}

/// The items of a group, each with its key if it has one.
fn items(group: Node<'_>) -> Vec<Span> {
    if group.is_keyed() {
        group.entries().map(|(key, value)| key.span().start..value.span().end).collect()
    } else {
        group.children().map(Node::span).collect()
    }
}

impl Splices {
    /// The `span` of `source`, which holds every change, with the changes made.
    /// Insertions at one place keep the order in which they were given.
    pub(crate) fn apply(mut self, source: &str, span: Span) -> String {
        self.list.sort_by_key(|(span, _)| (span.start, span.end));
        let mut out = String::with_capacity(span.len() + self.added);
        let mut copied = span.start;
        for (span, text) in self.list {
            out.extend([&source[copied..span.start.max(copied)], &text]);
            copied = copied.max(span.end);
        }
        out + &source[copied..span.end]
    }

    /// For each change, its span in the result and in the source.
    pub(crate) fn edits(&mut self) -> Vec<(Span, Span)> {
        self.list.sort_by_key(|(span, _)| (span.start, span.end));
        let mut written = 0;
        let mut copied = 0;
        let edit = |(span, text): &(Span, String)| {
            let old = span.start.max(copied)..span.end.max(copied);
            let start = written + span.start.saturating_sub(copied);
            (written, copied) = (start + text.len(), old.end);
            (start..written, old)
        };
        self.list.iter().map(edit).collect()
    }

    /// Replaces those of `nodes` that lie in nothing which is replaced already.
    pub(crate) fn replace_if_kept(&mut self, nodes: Vec<(Node<'_>, String)>) {
        let mut replaced = Vec::from_iter(self.list.iter().map(|(span, _)| span.clone()));
        replaced.sort_by_key(|span| span.start);
        // One may lie inside another, so each is made to reach as far as any before it.
        let mut reach = 0;
        for span in &mut replaced {
            reach = reach.max(span.end);
            span.end = reach;
        }
        for (node, text) in nodes {
            let start = node.span().start;
            let before = replaced.partition_point(|span| span.start <= start);
            if !replaced[..before].last().is_some_and(|span| span.contains(&start)) {
                self.replace(node, text);
            }
        }
    }

    /// Takes on the changes to a piece of the text that starts at `offset`.
    pub(crate) fn absorb(&mut self, inner: Self, offset: usize) {
        for (span, text) in inner.list {
            self.splice(span.start + offset..span.end + offset, text);
        }
    }

    pub(crate) fn splice(&mut self, span: Span, text: String) {
        self.added += text.len();
        self.list.push((span, text));
    }

    pub(crate) fn insert(&mut self, at: usize, text: String) {
        self.splice(at..at, text);
    }

    /// A value that shares the brackets of a name goes inside them.
    pub(crate) fn replace(&mut self, node: Node<'_>, text: String) {
        self.splice(if node.hides_name { node.inside() } else { node.span() }, text);
    }

    /// Adds items to the end of a group, or gives a bare name a group of them.
    pub(crate) fn append(&mut self, group: Node<'_>, new: Vec<String>) {
        self.drop_and_append(group, |_| false, new);
    }

    /// As [`regroup`](Self::regroup), with the new items at the end.
    pub(crate) fn drop_and_append(
        &mut self,
        group: Node<'_>,
        is_removed: impl Fn(usize) -> bool,
        new: Vec<String>,
    ) {
        let end = group.labels().count();
        self.regroup(group, is_removed, new.into_iter().map(|item| (end, item)).collect());
    }

    /// Removes some of a group's items, by index, and adds others. Each new one has the index of
    /// the item that it goes before, and those do not fall.
    pub(crate) fn regroup(
        &mut self,
        group: Node<'_>,
        is_removed: impl Fn(usize) -> bool,
        new: Vec<(usize, String)>,
    ) {
        let source = group.tree.source;
        let items = items(group);
        let kept: Vec<_> = (0..items.len()).filter(|&index| !is_removed(index)).collect();
        let kept_before = |index: usize| kept.partition_point(|&other| other < index);
        let previous = |index| Some(items[*kept[..kept_before(index)].last()?].clone());
        for index in (0..items.len()).filter(|&index| is_removed(index)) {
            let neighbour = index.checked_sub(1).map(|index| items[index].end);
            self.remove(
                source,
                items[index].clone(),
                neighbour,
                previous(index).map(|item| item.end),
            );
        }
        for run in new.chunk_by(|(a, _), (b, _)| kept_before(*a) == kept_before(*b)) {
            let texts: Vec<_> = run.iter().map(|(_, text)| text.as_str()).collect();
            match (previous(run[0].0), kept.first()) {
                (Some(previous), _) => self.insert_after(source, previous, &texts),
                (None, Some(&first)) => self.insert_before(source, items[first].start, &texts),
                (None, None) => self.insert_into_empty(group, &texts),
            }
        }
    }

    fn insert_after(&mut self, source: &str, item: Span, new: &[&str]) {
        let comma = comma_after(source, item.end);
        let line_end = bare_line_end(source, comma.map_or(item.end, |comma| comma + 1));
        let Some(((eol, indent), end)) = indent_of(source, item.start).zip(line_end) else {
            return self.insert(item.end, format!(", {}", new.join(", ")));
        };
        let lines = format!("{eol}{indent}{}", new.join(&format!(",{eol}{indent}")));
        self.insert(item.end, if comma.is_some() { "" } else { "," }.to_owned());
        self.insert(end, lines + if comma.is_some() { "," } else { "" });
    }

    fn insert_before(&mut self, source: &str, at: usize, new: &[&str]) {
        let (eol, indent) = indent_of(source, at).unwrap_or(("", " "));
        self.insert(at, new.iter().map(|item| format!("{item},{eol}{indent}")).collect());
    }

    fn insert_into_empty(&mut self, group: Node<'_>, new: &[&str]) {
        if group.form == Form::Word {
            return self.insert(group.span().end, format!("({})", new.join(", ")));
        }
        let closing = group.inside().end;
        match indent_of(group.tree.source, closing) {
            Some((eol, indent)) => {
                let lines = new.iter().map(|item| format!("{indent}{INDENT}{item},{eol}"));
                self.insert(closing - indent.len(), lines.collect());
            }
            None => self.insert(closing, new.join(", ")),
        }
    }

    /// Removes an item, and its line if it had one to itself. Comments around it stay.
    /// `neighbour` is the end of the item before it, and `kept` that of the last one that stays.
    fn remove(&mut self, source: &str, item: Span, neighbour: Option<usize>, kept: Option<usize>) {
        let Span { mut start, mut end } = item;
        let is_close = |before: usize| source[before..item.start].trim_matches([' ', '\t']) == ",";
        match comma_after(source, end) {
            Some(comma) if comma == skip_blanks(source, end) => {
                end = skip_blanks(source, comma + 1)
            }
            Some(comma) => self.splice(comma..comma + 1, String::new()),
            // The last item of a line takes the comma after what is left of it.
            None if neighbour.is_some_and(is_close) => {
                let kept = kept.filter(|&kept| !source[kept..start].contains(['/', '\n']));
                start = kept.unwrap_or(start);
            }
            None => {}
        }
        if let Some((_, indent)) = indent_of(source, start) {
            end = skip_blanks(source, end);
            if let Some(eol) = ["\n", "\r\n"].iter().find(|eol| source[end..].starts_with(**eol)) {
                (start, end) = (start - indent.len(), end + eol.len());
            }
        }
        self.splice(start..end, String::new());
    }

    /// Returns how many keys are left.
    pub(crate) fn edit_keys(
        &mut self,
        entity: &WrittenEntity<'_>,
        mut edits: Vec<KeyEdit>,
    ) -> usize {
        let rank = |name: &str| KEY_ORDER.iter().position(|&known| known == name);
        edits.sort_by_key(|&(name, _)| rank(name).unwrap_or(KEY_ORDER.len()));
        let keys: Vec<_> = entity.node.entries().collect();
        let find = |name: &str| keys.iter().position(|(key, _)| key.name() == Some(name));
        let place_of = |name: &str| match rank(name) {
            Some(rank) => {
                let earlier = KEY_ORDER[..rank].iter().filter_map(|earlier| find(earlier));
                earlier.max().map_or(0, |last| last + 1)
            }
            None => keys.len(),
        };
        let mut removed = Vec::new();
        let mut added = Vec::new();
        for (name, value) in edits {
            match (find(name), value) {
                (Some(index), Some(value)) => self.replace(keys[index].1, value),
                (index, None) => removed.extend(index),
                (None, Some(value)) => added.push((place_of(name), format!("{name}: {value}"))),
            }
        }
        let count = keys.len() + added.len() - removed.len();
        self.regroup(entity.node, |index| removed.contains(&index), added);
        count
    }

    /// Adds items to the group that an entity has at `key`, or does not have yet.
    pub(crate) fn add_to(
        &mut self,
        entity: &WrittenEntity<'_>,
        key: &'static str,
        items: Vec<String>,
    ) {
        match entity.node.entry(key).and_then(Node::implicit_some) {
            Some(group) => self.append(group, items),
            None => _ = self.edit_keys(entity, vec![(key, Some(entity.new_group(key, &items)))]),
        }
    }
}

/// The value of an entity's `key`, which is a list or a map, on one line.
pub(crate) fn group_of(key: &str, items: &[String]) -> String {
    if is_map(key) {
        format!("{{{}}}", items.join(", "))
    } else {
        format!("[{}]", items.join(", "))
    }
}

fn is_map(key: &str) -> bool {
    matches!(key, "components" | "set")
}

impl WrittenEntity<'_> {
    /// The value for a `key` of this entity. A map has a line for each item if the entity's keys have.
    pub(crate) fn new_group(&self, key: &str, entries: &[String]) -> String {
        let last = items(self.node).pop();
        match last.and_then(|last| indent_of(self.node.tree.source, last.start)) {
            Some((eol, indent)) if is_map(key) => {
                let lines = entries.iter().map(|entry| format!("{eol}{indent}{INDENT}{entry},"));
                format!("{{{}{eol}{indent}}}", lines.collect::<String>())
            }
            _ => group_of(key, entries),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Limits;

    fn regrouped(text: &str, removed: &[usize], new: &[(usize, &str)]) -> String {
        let (tree, _) = crate::syntax::parse(text, Limits::DEFAULT, None);
        let new = new.iter().map(|&(before, item)| (before, item.to_owned())).collect();
        let mut splices = Splices::default();
        splices.regroup(tree.root().unwrap(), |index| removed.contains(&index), new);
        splices.apply(text, 0..text.len())
    }

    #[test]
    fn items_come_and_go_in_the_style_of_their_group() {
        assert_eq!(regrouped("[1, 2, 3]", &[1, 2], &[]), "[1]");
        assert_eq!(regrouped("[1, 2]", &[0], &[(0, "7"), (2, "8")]), "[7, 2, 8]");
        assert_eq!(regrouped("Word", &[], &[(0, "a: 1")]), "Word(a: 1)");
        assert_eq!(regrouped("[\r\n\t1\r\n]", &[], &[(1, "2")]), "[\r\n\t1,\r\n\t2\r\n]");
    }

    #[test]
    fn a_comment_beside_a_removed_item_stays() {
        assert_eq!(regrouped("[\n  1, // one\n  2,\n]", &[0, 1], &[]), "[\n  // one\n]");
    }
}
