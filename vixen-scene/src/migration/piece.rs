//! A value's text that can be changed, with no type to go by. It is opened only as far as a path
//! goes, and what is not changed keeps its bytes.

use std::cell::OnceCell;

use crate::diagnostic::Limits;
use crate::document::Splices;
use crate::syntax::{self, Form, Node};

/// The reader's own limit is applied to the result.
pub(crate) const ANY_DEPTH: Limits = Limits { depth: 128, ..Limits::DEFAULT };

pub(super) struct Piece {
    text: String,
    group: OnceCell<Option<Opened>>,
    is_changed: bool,
}

/// A bare name counts as a group that is empty.
pub(super) struct Opened {
    pub(super) form: Form,
    pub(super) name: Option<String>,
    pub(super) entries: Vec<Member>,
}

pub(super) struct Member {
    pub(super) key: Option<MemberKey>,
    pub(super) value: Piece,
    /// Its position in the text, and whether the value there has been replaced.
    written: Option<(usize, bool)>,
}

pub(super) struct MemberKey {
    /// Without quotes, if it is a name or a text.
    pub(super) label: String,
    pub(super) spelt: String,
}

pub(super) fn is_ron(text: &str) -> bool {
    let (_, failure) = syntax::parse(text, ANY_DEPTH, None);
    failure.is_none()
}

/// Calls `look` with the value that `text` is, unless it is none.
pub(crate) fn with_node<R>(text: &str, look: impl FnOnce(Node<'_>) -> R) -> Option<R> {
    syntax::scan(text, ANY_DEPTH)?.root().map(look)
}

fn items<'t>(node: Node<'t>) -> Vec<(Option<Node<'t>>, Node<'t>)> {
    if node.is_keyed() {
        node.entries().map(|(key, value)| (Some(key), value)).collect()
    } else {
        node.children().map(|value| (None, value)).collect()
    }
}

impl Piece {
    pub(super) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), group: OnceCell::new(), is_changed: false }
    }

    pub(super) fn group(&self) -> Option<&Opened> {
        let open = |node: Node<'_>| {
            let key = |key: Node<'_>| MemberKey {
                label: key.label().unwrap_or(key.source().into()).into(),
                spelt: key.source().into(),
            };
            let entry = |(position, (name, value)): (usize, (_, Node<'_>))| Member {
                key: Option::map(name, key),
                value: Self::new(value.source()),
                written: Some((position, false)),
            };
            let is_name = node.form == Form::Word && node.flag().is_none();
            (node.form.is_group() || is_name).then(|| Opened {
                form: node.form,
                name: node.name().map(str::to_owned),
                entries: items(node).into_iter().enumerate().map(entry).collect(),
            })
        };
        self.group.get_or_init(|| with_node(&self.text, open).flatten()).as_ref()
    }

    pub(super) fn group_mut(&mut self) -> Option<&mut Opened> {
        self.group()?;
        self.is_changed = true;
        self.group.get_mut()?.as_mut()
    }

    /// What has changed, as changes to the text that it started with.
    pub(super) fn splices(&self) -> Splices {
        let mut splices = Splices::default();
        let Some(group) = self.group().filter(|_| self.is_changed) else { return splices };
        with_node(&self.text, |node| {
            let items = items(node);
            let mut added = Vec::new();
            let mut is_kept = vec![false; items.len()];
            for Member { key, value, written } in &group.entries {
                let Some((position, is_replaced)) = *written else {
                    let key = key.as_ref().map_or(String::new(), |key| format!("{}: ", key.spelt));
                    added.push((items.len(), key + &value.text()));
                    continue;
                };
                is_kept[position] = true;
                if is_replaced {
                    splices.replace(items[position].1, value.text());
                } else {
                    splices.absorb(value.splices(), items[position].1.span().start);
                }
            }
            splices.regroup(node, |position| !is_kept[position], added);
        });
        splices
    }

    pub(super) fn text(&self) -> String {
        if self.is_changed {
            self.splices().apply(&self.text, 0..self.text.len())
        } else {
            self.text.clone()
        }
    }
}

impl Opened {
    pub(super) fn is_keyed(&self) -> bool {
        self.entries.first().map_or(self.form == Form::Map, |entry| entry.key.is_some())
    }

    pub(super) fn is_option(&self, name: &str) -> bool {
        self.name.as_deref() == Some(name)
    }

    pub(super) fn push(&mut self, key: Option<MemberKey>, value: Piece) -> usize {
        self.entries.push(Member { key, value, written: None });
        self.entries.len() - 1
    }

    pub(super) fn replace(&mut self, index: usize, value: Piece) {
        let entry = &mut self.entries[index];
        entry.value = value;
        entry.written = entry.written.map(|(position, _)| (position, true));
    }
}
