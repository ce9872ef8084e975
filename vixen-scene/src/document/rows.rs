//! Where each row of a text lies and what it is called, kept from one edit to the next.
//!
//! A row with broken syntax hides no other. It is blanked but for its id, and ron reads the rest.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::{Assembly, Document, WrittenEntity, outline};
use crate::diagnostic::{Limits, MOST_ERRORS, SceneError, Source, Span};
use crate::syntax::{self, Form, Node, recovery};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum RowKind {
    Entity,
    Instance,
    Part,
}

/// What a row says of its place among the others.
#[derive(Clone)]
pub(crate) struct Head {
    pub(crate) span: Span,
    pub(crate) kind: RowKind,
    /// Its `id`, or its `part`.
    pub(crate) id: Option<Arc<str>>,
    pub(crate) parent: Option<Arc<str>>,
    pub(crate) prefab: Option<Arc<str>>,
}

impl Head {
    fn of(row: &WrittenEntity<'_>) -> Self {
        let kind = match (row.part, row.prefab) {
            (Some(_), _) => RowKind::Part,
            (None, Some(_)) => RowKind::Instance,
            (None, None) => RowKind::Entity,
        };
        let text = |node: Option<Node<'_>>| Some(Arc::from(node?.text()?));
        Self {
            span: row.node.span(),
            kind,
            id: text(row.part.or(row.id)),
            parent: text(row.parent),
            prefab: text(row.prefab),
        }
    }

    /// Of the row at `span`, which ron accepts.
    fn at(text: &str, span: Span, limits: Limits) -> Self {
        let (tree, _) = syntax::parse(&text[span.clone()], limits, None);
        match tree.root() {
            Some(row) => Self { span, ..Self::of(&WrittenEntity::new(row)) },
            None => Self { span, kind: RowKind::Entity, id: None, parent: None, prefab: None },
        }
    }
}

#[derive(Clone)]
pub(crate) struct BrokenRow {
    span: Span,
    /// Its `id` or `part`, key and value, if that came before the error.
    name: Span,
    pub(crate) error: SceneError,
}

impl BrokenRow {
    /// The row that a syntax error has interrupted.
    fn of(row: Node<'_>, text: &str, error: SceneError) -> Option<Self> {
        let span = row.span().start..recovery::item_end(text, row.span().start)?;
        let is_name = |(key, value): &(Node<'_>, Node<'_>)| {
            matches!(key.name(), Some("id" | "part"))
                && value.form == Form::Text
                && value.span().end < span.end
        };
        let name = row.entries().find(is_name);
        let name = name.map_or(0..0, |(key, value)| key.span().start..value.span().end);
        if span.len() < "()".len() { None } else { Some(Self { span, name, error }) }
    }

    /// Every offset and every line stays where it is.
    fn blank_in(&self, text: &mut String) {
        let blank = |(offset, byte): (usize, u8)| match byte {
            _ if offset == self.span.start => b'(',
            _ if offset == self.span.end - 1 => b')',
            _ if self.name.contains(&offset) => byte,
            b'\r' | b'\n' => byte,
            _ => b' ',
        };
        let blanked = self.span.clone().zip(text[self.span.clone()].bytes()).map(blank).collect();
        let blanked = String::from_utf8(blanked).expect("it keeps whole characters");
        text.replace_range(self.span.clone(), &blanked);
    }
}

#[derive(Clone)]
pub(crate) struct Rows {
    pub(crate) heads: Vec<Head>,
    /// Between the brackets of the list of entities.
    pub(crate) list: Option<Span>,
    /// The values of these three keys.
    pub(crate) resources: Option<Span>,
    pub(crate) revision: Option<Span>,
    pub(crate) order: Option<Span>,
    /// Where the scene starts, after any attributes and comments.
    pub(crate) body: usize,
    pub(crate) broken: Vec<BrokenRow>,
    /// The first row that has each `id`.
    by_id: HashMap<Arc<str>, usize>,
}

impl Rows {
    /// It fails if the syntax is broken outside the rows, or so that a row's end cannot be found.
    pub(crate) fn of(source: Source<'_>, limits: Limits) -> Result<Self, SceneError> {
        let mut broken = Vec::<BrokenRow>::new();
        let mut text = Cow::Borrowed(source.text);
        loop {
            let (tree, failure) = syntax::parse(&text, limits, None);
            let document = Document { tree };
            let Some(failure) = document.first_failure(&text, failure) else {
                return Ok(Self { broken, ..Self::of_document(&document) });
            };
            let error = source.fail(failure);
            let last = document.entities().last().map(|row| row.node);
            let is_new = |row: &Node<'_>| {
                let is_later = broken.last().is_none_or(|last| last.span.end <= row.span().start);
                row.is_unfinished() && is_later && broken.len() < MOST_ERRORS
            };
            match last.filter(is_new).and_then(|row| BrokenRow::of(row, &text, error.clone())) {
                Some(row) => broken.push_mut(row).blank_in(text.to_mut()),
                None => return Err(broken.into_iter().next().map_or(error, |first| first.error)),
            }
        }
    }

    pub(crate) fn of_document(document: &Document<'_>) -> Self {
        let heads = Vec::from_iter(document.entities().map(|row| Head::of(&row)));
        let resources = document.key("resources").filter(|map| map.form == Form::Map);
        let mut rows = Self {
            heads,
            list: document.list().map(Node::inside),
            resources: resources.map(Node::span),
            revision: document.key("revision").map(Node::span),
            order: document.key("order").map(Node::span),
            body: document.tree.body,
            broken: Vec::new(),
            by_id: HashMap::new(),
        };
        rows.index_ids();
        rows
    }

    fn index_ids(&mut self) {
        self.by_id.clear();
        for (row, head) in self.heads.iter().enumerate().rev() {
            if let Some(id) = head.id.clone().filter(|_| head.kind != RowKind::Part) {
                self.by_id.insert(id, row);
            }
        }
    }

    /// The text with its broken rows blanked.
    pub(crate) fn readable<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut text = Cow::Borrowed(text);
        for row in &self.broken {
            row.blank_in(text.to_mut());
        }
        text
    }

    /// The blanks before a row.
    pub(crate) fn margin(&self, text: &str) -> String {
        let list = self.list.as_ref().map_or(self.body, |list| list.start);
        outline::margin(text, list, self.heads.iter().map(|head| head.span.start))
    }

    /// The syntax error of a row, if it has one.
    pub(crate) fn error_in(&self, row: usize) -> Option<&SceneError> {
        let span = &self.heads[row].span;
        self.broken.iter().find(|broken| broken.span == *span).map(|broken| &broken.error)
    }

    /// The entity or the instance that has this id.
    pub(crate) fn with_id(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    pub(crate) fn of_part(&self, id: &str) -> Option<usize> {
        let is_its_own = |head: &Head| head.kind == RowKind::Part && head.id.as_deref() == Some(id);
        self.heads.iter().position(is_its_own)
    }

    /// The instance whose id a part's starts with.
    pub(crate) fn instance_of(&self, part: &str) -> Option<usize> {
        let prefixes = part.match_indices('/').take(MOST_STEPS_TRIED).map(|(end, _)| &part[..end]);
        let rows = prefixes.filter_map(|prefix| self.with_id(prefix));
        rows.filter(|&row| self.heads[row].kind == RowKind::Instance).last()
    }

    /// The row that gives the entity `id`: its own, or else that of its instance.
    pub(crate) fn giver_of(&self, id: &str) -> Option<usize> {
        self.with_id(id).or_else(|| self.instance_of(id))
    }

    /// The row that gives this one's parent. For that of a part, it is its instance.
    pub(crate) fn above(&self, row: usize) -> Option<usize> {
        match &self.heads[row] {
            Head { kind: RowKind::Part, id, .. } => self.instance_of(id.as_ref()?),
            Head { parent, .. } => self.giver_of(parent.as_ref()?),
        }
    }

    /// The instance that a part's row belongs to, or else the row itself.
    pub(crate) fn giver(&self, row: usize) -> usize {
        let is_part = self.heads[row].kind == RowKind::Part;
        if is_part { self.above(row).unwrap_or(row) } else { row }
    }

    /// By instance, the rows of its parts.
    pub(crate) fn parts(&self) -> HashMap<usize, Vec<usize>> {
        let mut parts = HashMap::<_, Vec<_>>::new();
        for row in 0..self.heads.len() {
            let giver = self.giver(row);
            if giver != row {
                parts.entry(giver).or_default().push(row);
            }
        }
        parts
    }

    /// With each instance the rows of its parts, and with each part those of its instance.
    pub(crate) fn with_families(&self, some: BTreeSet<usize>) -> BTreeSet<usize> {
        let givers = BTreeSet::from_iter(some.into_iter().map(|row| self.giver(row)));
        (0..self.heads.len()).filter(|&row| givers.contains(&self.giver(row))).collect()
    }

    /// `top` and the rows that lie under it.
    pub(crate) fn tree(&self, top: usize) -> Vec<usize> {
        let mut below = vec![Vec::new(); self.heads.len()];
        for row in (0..self.heads.len()).filter(|&row| row != top) {
            if let Some(above) = self.above(row) {
                below[above].push(row);
            }
        }
        let mut tree = Vec::new();
        let mut pending = vec![top];
        while let Some(row) = pending.pop() {
            tree.push(row);
            pending.append(&mut below[row]);
        }
        tree
    }

    /// Follows replacements of whole rows, of the resources and of the order. Each has its span in
    /// the new `text` and in the old, and they are in order.
    pub(crate) fn follow(&mut self, replaced: &[(Span, Span)], text: &str, limits: Limits) {
        let moved = |offset: usize| {
            let before = replaced.partition_point(|(_, old)| old.end <= offset);
            replaced[..before].last().map_or(offset, |(new, old)| new.end + (offset - old.end))
        };
        let mut has_other_ids = false;
        for head in &mut self.heads {
            let is_replaced =
                replaced.binary_search_by_key(&head.span.start, |(_, old)| old.start).is_ok();
            head.span = moved(head.span.start)..moved(head.span.end);
            if is_replaced {
                let new = Head::at(text, head.span.clone(), limits);
                has_other_ids |= new.id != head.id;
                *head = new;
            }
        }
        self.move_keys(moved);
        if has_other_ids {
            self.index_ids();
        }
    }

    /// Follows a new arrangement of the rows of a text that was `old_length` long.
    pub(crate) fn rearrange(&mut self, assembly: &Assembly, old_length: usize, limits: Limits) {
        let heads = assembly.rows.iter().map(|row| match row.was {
            Some(number) => Head { span: row.span.clone(), ..self.heads[number].clone() },
            None => Head::at(&assembly.text, row.span.clone(), limits),
        });
        self.heads = heads.collect();
        self.index_ids();
        let list = self.list.clone().expect("an outline is of a list");
        let moved = |offset: usize| offset + assembly.text.len() - old_length;
        self.move_keys(|offset| if offset < list.end { offset } else { moved(offset) });
        self.list = Some(list.start..moved(list.end));
    }

    /// These, with those of an earlier text around them. They stand in the place of its `replaced` ones.
    #[cfg(feature = "lsp")]
    pub(crate) fn among(
        mut self,
        old: &Self,
        replaced: Span,
        moved: impl Fn(usize) -> usize,
    ) -> Self {
        let later = old.heads[replaced.end..].iter().map(|head| Head {
            span: moved(head.span.start)..moved(head.span.end),
            ..head.clone()
        });
        self.heads =
            old.heads[..replaced.start].iter().cloned().chain(self.heads).chain(later).collect();
        self.index_ids();
        self
    }

    fn move_keys(&mut self, moved: impl Fn(usize) -> usize) {
        let keys = [&mut self.list, &mut self.resources, &mut self.revision, &mut self.order];
        for span in keys.into_iter().flatten() {
            *span = moved(span.start)..moved(span.end);
        }
    }
}

/// Trying every `/` of a long id would take quadratic time.
pub(crate) const MOST_STEPS_TRIED: usize = 16;
