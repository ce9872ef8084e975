//! What each comment of a file is about, so that a scene which replaces the file can keep it.

use std::collections::BTreeMap;

use vixen_ecs::registry;

use super::{Document, WrittenEntity};
use crate::diagnostic::Span;
use crate::syntax::{Node, pieces};

pub(crate) struct Comments {
    pub(super) line_end: &'static str,
    /// The attributes, and the comments before the list of entities.
    pub(super) header: Vec<String>,
    /// Those at the end of that list, and those after it.
    pub(super) closing: Vec<String>,
    pub(super) footer: Vec<String>,
    /// By the entity's index.
    pub(crate) entities: BTreeMap<usize, EntityComments>,
}

#[derive(Default)]
pub(crate) struct EntityComments {
    pub(super) own: Remarks,
    /// Those inside it that belong to no component.
    pub(super) inside: Vec<String>,
    /// Those at the end of its map of components.
    pub(super) closing: Vec<String>,
    /// By the name that the component has today.
    pub(super) components: BTreeMap<String, Remarks>,
}

/// The comments above an item, and those after it on its last line.
#[derive(Default)]
pub(super) struct Remarks {
    pub(super) leading: Vec<String>,
    pub(super) trailing: Vec<String>,
}

/// Where a comment stands among the items of a group.
enum Anchor {
    Within(usize),
    /// After an item, on its last line.
    Beside(usize),
    Above(usize),
    AtEnd,
}

fn place<T>(items: &[T], span: impl Fn(&T) -> Span, start: usize, line_start: usize) -> Anchor {
    let next = items.partition_point(|item| span(item).end <= start);
    match (next.checked_sub(1), items.get(next)) {
        (_, Some(item)) if span(item).start < start => Anchor::Within(next),
        (Some(previous), _) if line_start <= span(&items[previous]).end => Anchor::Beside(previous),
        (_, Some(_)) => Anchor::Above(next),
        (_, None) => Anchor::AtEnd,
    }
}

impl Comments {
    pub(crate) const NONE: Self = Self {
        line_end: "\n",
        header: Vec::new(),
        closing: Vec::new(),
        footer: Vec::new(),
        entities: BTreeMap::new(),
    };

    /// The comments of `text`, which `document` has all or the start of.
    /// Those after a syntax error belong to no known entity, and gather at the end.
    pub(crate) fn of(document: &Document<'_>, text: &str) -> Self {
        let mut comments = Self { line_end: document.tree.line_end, ..Self::NONE };
        let preamble = text[..document.tree.body].trim();
        if !preamble.is_empty() {
            comments.header.push(preamble.to_owned());
        }
        let list = document.list();
        let entities: Vec<_> = list.into_iter().flat_map(Node::children).collect();
        let mut current: Option<(usize, Components<'_>)> = None;
        for (span, line_start) in pieces::comments(text, document.tree.body) {
            let Self { header, closing, footer, entities: by_entity, .. } = &mut comments;
            let home = match place(&entities, |entity| entity.span(), span.start, line_start) {
                _ if list.is_none_or(|list| span.start < list.span().start) => Some(header),
                Anchor::Within(index) => {
                    current.take_if(|(other, _)| *other != index);
                    let (_, components) =
                        current.get_or_insert_with(|| (index, Components::of(entities[index])));
                    components.home(span.start, line_start, by_entity.entry(index).or_default())
                }
                Anchor::Beside(index) => {
                    Some(&mut by_entity.entry(index).or_default().own.trailing)
                }
                Anchor::Above(index) => Some(&mut by_entity.entry(index).or_default().own.leading),
                Anchor::AtEnd
                    if list
                        .is_some_and(|list| list.is_unfinished() || span.end < list.span().end) =>
                {
                    Some(closing)
                }
                Anchor::AtEnd => Some(footer),
            };
            if let Some(home) = home {
                home.push(text[span].to_owned());
            }
        }
        comments
    }
}

/// Where the components of one entity lie.
struct Components<'t> {
    map: Span,
    entries: Vec<(Node<'t>, Node<'t>)>,
}

impl<'t> Components<'t> {
    fn of(entity: Node<'t>) -> Self {
        let entity = WrittenEntity::new(entity);
        Self {
            map: entity.components.map_or(0..0, Node::span),
            entries: entity.entries().collect(),
        }
    }

    /// The list that a comment inside the entity belongs in. One inside the value of an unknown
    /// component has none, since that value is written verbatim.
    fn home<'a>(
        &self,
        start: usize,
        line_start: usize,
        comments: &'a mut EntityComments,
    ) -> Option<&'a mut Vec<String>> {
        let span = |(key, value): &(Node<'_>, Node<'_>)| key.span().start..value.span().end;
        let (index, is_trailing) = match place(&self.entries, span, start, line_start) {
            Anchor::Within(index) => (index, false),
            Anchor::Beside(index) => (index, true),
            _ if !self.map.contains(&start) => return Some(&mut comments.inside),
            Anchor::Above(index) => (index, false),
            Anchor::AtEnd => return Some(&mut comments.closing),
        };
        let (key, value) = self.entries[index];
        let label = key.label().unwrap_or_default();
        let known = registry().find(&label).and_then(Result::ok);
        if known.is_none() && value.span().contains(&start) {
            return None;
        }
        let name = known.map_or(&*label, |info| info.name());
        let remarks = comments.components.entry(name.to_owned()).or_default();
        Some(if is_trailing { &mut remarks.trailing } else { &mut remarks.leading })
    }
}
