//! The values of a text that ron has accepted.
//!
//! The tree stores only where each group ends. Everything else is read from the text when it is
//! asked for, so a list of a million numbers costs one record.

use std::borrow::Cow;
use std::fmt::{self, Display};

use ron::extensions::Extensions;

use super::token::{Form, is_word_start, next_item, value_at, word_end};
use super::trivia;
use crate::diagnostic::{Span, shortened};

#[derive(Default)]
pub(crate) struct Tree<'s> {
    /// The text, up to a syntax error if it has one.
    pub(crate) source: &'s str,
    /// Where the value starts, after any attributes and comments.
    pub(crate) body: usize,
    pub(crate) line_end: &'static str,
    pub(super) extensions: Extensions,
    /// In the order of the text.
    pub(super) groups: Vec<Extent>,
    /// A list whose items were streamed, and the offset up to which they are forgotten.
    pub(super) forgotten: Option<(usize, usize)>,
}

#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) end: u32,
    /// The index after the last group inside it.
    pub(super) after: u32,
}

impl Extent {
    /// Of a group whose closing bracket has not been read.
    pub(super) const OPEN: Self = Self { end: u32::MAX, after: u32::MAX };
}

/// One value.
#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    pub(crate) tree: &'t Tree<'t>,
    pub(crate) form: Form,
    /// Set once the name before a group has been accounted for.
    pub(crate) hides_name: bool,
    start: usize,
    /// After the opening bracket of a group.
    inside: usize,
    end: usize,
    /// Its index, if it is a group.
    group: usize,
}

impl<'s> Tree<'s> {
    /// For a text that was parsed before, and of which only [leaves](Self::leaf) are wanted.
    pub(crate) fn of_leaves(source: &'s str) -> Self {
        Self { source, line_end: trivia::line_end(source), ..Self::default() }
    }

    pub(crate) fn root(&self) -> Option<Node<'_>> {
        self.node(self.body, 0)
    }

    /// The value at `start`. `group` is the index of the first group from there on.
    #[inline]
    pub(super) fn node(&self, start: usize, group: usize) -> Option<Node<'_>> {
        let (form, inside) = value_at(self.source.as_bytes(), start)?;
        let end = if form.is_group() { self.groups.get(group)?.end as usize } else { inside };
        let end = end.min(self.source.len());
        Some(Node { tree: self, form, hides_name: false, start, inside, end, group })
    }

    /// The value at `start`, which is no group. It may be in an item that is forgotten.
    pub(crate) fn leaf(&self, start: usize) -> Node<'_> {
        self.node(start, 0).expect("a value starts there")
    }

    /// Whether the text says that it leaves out the brackets of a newtype.
    pub(crate) fn unwraps_newtypes(&self) -> bool {
        self.extensions.contains(Extensions::UNWRAP_NEWTYPES)
    }

    /// Whether the text says that a variant lends its brackets to the one value in it.
    pub(crate) fn unwraps_variants(&self) -> bool {
        self.extensions.contains(Extensions::UNWRAP_VARIANT_NEWTYPES)
    }
}

impl<'t> Node<'t> {
    pub(crate) fn span(self) -> Span {
        self.start..self.end
    }

    /// Between the brackets of a group.
    pub(crate) fn inside(self) -> Span {
        self.inside..self.end - 1
    }

    #[inline]
    pub(crate) fn source(self) -> &'t str {
        &self.tree.source[self.span()]
    }

    /// Whether it is a group that a syntax error interrupted.
    pub(crate) fn is_unfinished(self) -> bool {
        self.form.is_group() && self.tree.groups[self.group].end == Extent::OPEN.end
    }

    /// A bare word, or the name before a group.
    #[inline]
    pub(crate) fn name(self) -> Option<&'t str> {
        let source = self.tree.source;
        let end = match self.form {
            Form::Word => self.end,
            Form::Tuple | Form::Fields if is_word_start(source.as_bytes()[self.start]) => {
                word_end(source.as_bytes(), self.start)
            }
            _ => return None,
        };
        let name = &source[self.start..end];
        if self.hides_name { None } else { Some(name.strip_prefix("r#").unwrap_or(name)) }
    }

    pub(crate) fn without_children(self) -> Self {
        Self { form: Form::Word, ..self }
    }

    pub(crate) fn unnamed(self) -> Self {
        Self { hides_name: true, ..self }
    }

    /// Whether it starts as an option does. ron writes a variant of such a name as `r#None`.
    pub(crate) fn is_option(self) -> bool {
        matches!(self.name(), Some("None" | "Some")) && !self.source().starts_with('r')
    }

    /// What it holds if it is `Some(..)`, nothing if it is `None`, and otherwise itself.
    pub(crate) fn implicit_some(self) -> Option<Self> {
        match (self.name(), self.form) {
            (Some("None"), Form::Word) if self.is_option() => None,
            (Some("Some"), Form::Tuple) => Some(self.only_child().unwrap_or(self)),
            _ => Some(self),
        }
    }

    pub(crate) fn flag(self) -> Option<bool> {
        self.source().parse().ok()
    }

    pub(crate) fn character(self) -> Option<char> {
        if self.form == Form::Char { ron::from_str(self.source()).ok() } else { None }
    }

    pub(crate) fn bytes(self) -> Option<Vec<u8>> {
        if self.form != Form::Bytes {
            return None;
        }
        let Ok(ron::Value::Bytes(bytes)) = ron::from_str(&self.literal()) else { return None };
        Some(bytes)
    }

    /// A string, without its quotes and escapes.
    pub(crate) fn text(self) -> Option<Cow<'t, str>> {
        match self.source().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            _ if self.form != Form::Text => None,
            Some(plain) if !plain.contains(['\\', '\r']) => Some(plain.into()),
            _ => ron::from_str::<String>(&self.literal()).ok().map(Cow::Owned),
        }
    }

    /// A line break in a string means the same whichever system saved the file.
    pub(crate) fn literal(self) -> String {
        self.source().replace(self.tree.line_end, "\n")
    }

    /// A name, bare or quoted.
    #[inline]
    pub(crate) fn label(self) -> Option<Cow<'t, str>> {
        if self.form == Form::Word { self.name().map(Cow::Borrowed) } else { self.text() }
    }

    #[inline]
    pub(crate) fn children(self) -> Children<'t> {
        let at = match self.tree.forgotten {
            _ if !self.form.is_group() => self.tree.source.len(),
            Some((list, end)) if list == self.group => end,
            _ => self.inside,
        };
        Children { tree: self.tree, at, group: self.group + 1 }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.children().next().is_none()
    }

    pub(crate) fn only_child(self) -> Option<Self> {
        let mut children = self.children();
        let first = children.next()?;
        if children.next().is_none() { Some(first) } else { None }
    }

    pub(crate) fn is_keyed(self) -> bool {
        matches!(self.form, Form::Fields | Form::Map)
    }

    /// The keys and values of a keyed group; otherwise none.
    #[inline]
    pub(crate) fn entries(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.is_keyed().then(|| self.children());
        std::iter::from_fn(move || Some((children.as_mut()?.next()?, children.as_mut()?.next()?)))
    }

    /// The keys of a keyed group, or else its children.
    pub(crate) fn labels(self) -> impl Iterator<Item = Self> {
        self.children().step_by(if self.is_keyed() { 2 } else { 1 })
    }

    pub(crate) fn entry(self, key: &str) -> Option<Self> {
        self.entries().find(|(other, _)| other.name() == Some(key)).map(|(_, value)| value)
    }

    /// Feeds its tokens to a hash, without the blanks and comments between them.
    pub(crate) fn hash(self, feed: &mut impl FnMut(&[u8])) {
        let token = if self.form.is_group() { self.name().unwrap_or("") } else { self.source() };
        feed(token.as_bytes());
        self.children().for_each(|child| child.hash(feed));
        feed(b",");
    }

    /// The message for a value that is not what is `wanted`.
    pub(crate) fn unexpected(self, wanted: impl Display) -> impl Display {
        fmt::from_fn(move |f| write!(f, "expected {wanted}, found {self}"))
    }
}

/// What it is, in a few words.
impl Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.form {
            Form::Tuple | Form::Fields => {
                write!(f, "`{}(..)`", shortened(self.name().unwrap_or("")))
            }
            Form::List => f.write_str("`[..]`"),
            Form::Map => f.write_str("`{..}`"),
            _ => write!(f, "`{}`", shortened(self.source())),
        }
    }
}

impl From<Node<'_>> for Span {
    fn from(node: Node<'_>) -> Self {
        node.span()
    }
}

#[derive(Clone)]
pub(crate) struct Children<'t> {
    tree: &'t Tree<'t>,
    at: usize,
    group: usize,
}

impl<'t> Iterator for Children<'t> {
    type Item = Node<'t>;

    #[inline]
    fn next(&mut self) -> Option<Node<'t>> {
        let node = self.tree.node(next_item(self.tree.source.as_bytes(), self.at), self.group)?;
        self.at = node.end;
        if node.form.is_group() {
            self.group = self.tree.groups[node.group].after as usize;
        }
        Some(node)
    }
}
