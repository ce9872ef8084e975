//! The syntax of a piece of RON, with offsets.

use std::borrow::Cow;

use crate::report::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Number,
    /// A bare identifier, such as `true`, `None` or a variant.
    Word,
    Text,
    Char(char),
    /// `(a, b)` or `()`, perhaps after a name.
    Tuple,
    /// `(name: a)`, perhaps after a name. Its children are keys and values in turn.
    Fields,
    List,
    /// `{key: a}`. Its children are keys and values in turn.
    Map,
}

pub(super) struct Record<'s> {
    pub(super) form: Form,
    pub(super) span: Span,
    /// A word, a text without its quotes and escapes, or the name before a group.
    pub(super) word: Cow<'s, str>,
    /// The index after its last descendant.
    pub(super) after: usize,
}

/// Records in the order of the source, each followed by its descendants.
pub(crate) struct Tree<'s> {
    pub(crate) source: &'s str,
    pub(super) records: Vec<Record<'s>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree<'t>,
    pub(crate) index: usize,
    /// Set once the name before a group has been accounted for.
    hides_name: bool,
}

impl Tree<'_> {
    pub(crate) fn root(&self) -> Option<Node<'_>> {
        (!self.records.is_empty()).then(|| self.node(0))
    }

    pub(crate) fn node(&self, index: usize) -> Node<'_> {
        Node { tree: self, index, hides_name: false }
    }
}

impl<'t> Node<'t> {
    fn record(self) -> &'t Record<'t> {
        &self.tree.records[self.index]
    }

    pub(crate) fn tree(self) -> &'t Tree<'t> {
        self.tree
    }

    pub(crate) fn form(self) -> Form {
        self.record().form
    }

    pub(crate) fn span(self) -> Span {
        self.record().span.clone()
    }

    pub(crate) fn source(self) -> &'t str {
        self.tree.source.get(self.span()).unwrap_or_default()
    }

    pub(crate) fn is_group(self) -> bool {
        matches!(self.form(), Form::Tuple | Form::Fields | Form::List | Form::Map)
    }

    /// Whether it is a group that a syntax error interrupted.
    pub(crate) fn is_unfinished(self) -> bool {
        self.is_group() && self.source().ends_with(['(', '[', '{'])
    }

    /// A bare word, or the name before a group.
    pub(crate) fn name(self) -> Option<&'t str> {
        let word = &*self.record().word;
        (self.form() != Form::Text && !word.is_empty() && !self.hides_name).then_some(word)
    }

    pub(crate) fn unnamed(self) -> Self {
        Self { hides_name: true, ..self }
    }

    pub(crate) fn word(self) -> Option<&'t str> {
        (self.form() == Form::Word).then(|| &*self.record().word)
    }

    pub(crate) fn text(self) -> Option<&'t str> {
        (self.form() == Form::Text).then(|| &*self.record().word)
    }

    /// A name, bare or quoted.
    pub(crate) fn label(self) -> Option<&'t str> {
        self.word().or(self.text())
    }

    pub(crate) fn is_empty(self) -> bool {
        self.record().after == self.index + 1
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let (tree, end) = (self.tree, self.record().after);
        let within = move |index: usize| (index < end).then(|| tree.node(index));
        std::iter::successors(within(self.index + 1), move |child| within(child.record().after))
    }

    pub(crate) fn only_child(self) -> Option<Node<'t>> {
        self.children().next().filter(|child| child.record().after == self.record().after)
    }

    pub(crate) fn is_keyed(self) -> bool {
        matches!(self.form(), Form::Fields | Form::Map)
    }

    /// The keys and values of a keyed group; otherwise none.
    pub(crate) fn entries(self) -> impl Iterator<Item = (Node<'t>, Node<'t>)> {
        let (mut children, is_keyed) = (self.children(), self.is_keyed());
        std::iter::from_fn(move || children.next().filter(|_| is_keyed).zip(children.next()))
    }

    pub(crate) fn entry(self, key: &str) -> Option<Node<'t>> {
        self.entries().find(|(other, _)| other.label() == Some(key)).map(|(_, value)| value)
    }

    /// Every text in it, at any depth.
    pub(crate) fn texts(self) -> impl Iterator<Item = &'t str> {
        (self.index..self.record().after).filter_map(|index| self.tree.node(index).text())
    }

    /// What it is, for "expected .., found ..".
    pub(crate) fn describe(self) -> String {
        match (self.form(), self.name()) {
            (Form::Word, Some(word)) => format!("`{}`", shortened(word)),
            (Form::Tuple | Form::Fields, name) => {
                format!("`{}(..)`", shortened(name.unwrap_or_default()))
            }
            (Form::List, _) => "`[..]`".to_owned(),
            (Form::Map, _) => "`{..}`".to_owned(),
            _ => format!("`{}`", shortened(self.source())),
        }
    }
}

/// Keeps a message short, whatever the file holds.
pub(crate) fn shortened(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}...", &text[..end]).into(),
        None => text.into(),
    }
}
