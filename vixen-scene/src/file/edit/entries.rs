//! One list or map of a row, such as its `set`, with what is to leave it and to join it.

use std::collections::HashMap;

use crate::contents::Name;
use crate::document::{KeyEdit, Splices, WrittenEntity};
use crate::syntax::Node;
use crate::syntax::pieces::has_comments;

#[derive(Clone)]
pub(super) struct Entry<'t> {
    /// What it is about. For a path that is the value which the path starts with.
    pub(super) name: Name,
    pub(super) key: Node<'t>,
    /// In a list, this is the key.
    pub(super) value: Node<'t>,
    is_dropped: bool,
}

pub(super) struct Entries<'t> {
    key: &'static str,
    pub(super) group: Option<Node<'t>>,
    written: Vec<Entry<'t>>,
    by_name: HashMap<Name, Vec<usize>>,
    added: Vec<String>,
}

impl<'t> Entries<'t> {
    /// Those of the `group` that a row has at `key`.
    pub(super) fn new(
        key: &'static str,
        group: Option<Node<'t>>,
        name_of: impl Fn(Node<'t>) -> Name,
    ) -> Self {
        let pairs = match group {
            Some(map) if map.is_keyed() => map.entries().collect(),
            Some(list) => list.children().map(|item| (item, item)).collect(),
            None => Vec::new(),
        };
        let entry = |(key, value)| Entry { name: name_of(key), key, value, is_dropped: false };
        let written = Vec::from_iter(pairs.into_iter().map(entry));
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, entry) in written.iter().enumerate() {
            by_name.entry(entry.name.clone()).or_default().push(index);
        }
        Self { key, group, written, by_name, added: Vec::new() }
    }

    /// Those that are written and stay.
    pub(super) fn kept(&self) -> impl Iterator<Item = &Entry<'t>> {
        self.written.iter().filter(|entry| !entry.is_dropped)
    }

    /// As [`kept`](Self::kept), for one name.
    pub(super) fn named(&self, name: &Name) -> Vec<Entry<'t>> {
        let entries = self.by_name.get(name).into_iter().flatten();
        let entries = entries.map(|&index| &self.written[index]);
        entries.filter(|entry| !entry.is_dropped).cloned().collect()
    }

    pub(super) fn has(&self, name: &Name) -> bool {
        !self.named(name).is_empty()
    }

    pub(super) fn add(&mut self, text: String) {
        self.added.push(text);
    }

    pub(super) fn drop_named(&mut self, name: &Name) {
        for &index in self.by_name.get(name).into_iter().flatten() {
            self.written[index].is_dropped = true;
        }
    }

    /// Drops all that is about the component which `name` lies in, whatever the key.
    pub(super) fn drop_whole(&mut self, name: &Name) {
        let whole = name.whole();
        if whole.ty().is_some_and(|ty| ty.is_keyed()) {
            self.drop_if(|entry| entry.name.whole() == whole);
        } else {
            self.drop_named(&whole);
        }
    }

    pub(super) fn drop_if(&mut self, is_dropped: impl Fn(&Entry<'t>) -> bool) {
        for entry in &mut self.written {
            entry.is_dropped = entry.is_dropped || is_dropped(entry);
        }
    }

    pub(super) fn is_changed(&self) -> bool {
        !self.added.is_empty() || self.written.iter().any(|entry| entry.is_dropped)
    }

    /// How many it will have.
    pub(super) fn count(&self) -> usize {
        self.kept().count() + self.added.len()
    }

    /// Changes the group in place, unless the row must get or lose it. It goes once it is
    /// changed and `is_needless`, unless it has comments.
    pub(super) fn write(
        &self,
        row: &WrittenEntity<'_>,
        is_needless: bool,
        splices: &mut Splices,
    ) -> Option<KeyEdit> {
        if !self.is_changed() {
            return None;
        }
        let Some(group) = self.group else {
            return Some((self.key, Some(row.new_group(self.key, &self.added))));
        };
        if is_needless && !has_comments(group.source()) {
            return Some((self.key, None));
        }
        splices.drop_and_append(group, |index| self.written[index].is_dropped, self.added.clone());
        None
    }
}
