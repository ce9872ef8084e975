//! What an old row says of its prefab, and putting that onto the prefab's text.

use std::collections::HashMap;
use std::slice;

use super::OldEntity;
use super::path::Segment;
use crate::diagnostic::Span;
use crate::document::WrittenEntity;
use crate::syntax::Node;
use crate::syntax::literal::{push_text, spelt};

/// One entry of `components`, `set` or `remove`.
#[derive(Clone)]
pub(super) struct OldOverride {
    pub(super) path: Vec<Segment>,
    /// `None` if it removes what lies there.
    pub(super) value: Option<String>,
    pub(super) at: Span,
}

#[derive(Clone)]
pub(super) struct OldOverrides {
    pub(super) entries: Vec<OldOverride>,
    pub(super) disabled: Option<Vec<String>>,
    /// The components that a migration has written in. They stay, also if that is taken again.
    pub(super) made: Vec<Segment>,
    pub(super) row: Span,
}

/// By a text that an entity inherits, the id that it stands for in the entity's file, if it is a
/// reference. `None` if that has no id there.
pub(super) type Meanings = HashMap<String, Option<String>>;

fn label(node: Node<'_>) -> String {
    node.label().unwrap_or_default().into_owned()
}

impl OldOverrides {
    /// `base` is what the row inherits, whose names its paths start with.
    pub(super) fn of(row: &WrittenEntity<'_>, base: &OldEntity) -> Self {
        let entry = |key: Node<'_>, path, value: Option<Node<'_>>| OldOverride {
            path,
            value: value.map(|value| value.source().to_owned()),
            at: key.span(),
        };
        let mut entries = Vec::new();
        for (key, value) in row.entries() {
            entries.push(entry(key, vec![Segment::component(&label(key))], Some(value)));
        }
        for (key, value) in row.sets() {
            entries.push(entry(key, base.parse(&label(key)), Some(value)));
        }
        for name in row.remove.into_iter().flat_map(Node::children) {
            entries.push(entry(name, base.parse(&label(name)), None));
        }
        let disabled = row.disabled_components.map(|list| list.children().map(label).collect());
        Self { entries, disabled, made: Vec::new(), row: row.node.span() }
    }

    /// Returns those that have no place in `entity`, each with the reason.
    pub(super) fn put_onto(
        &self,
        entity: &mut OldEntity,
        meanings: &Meanings,
    ) -> Vec<(&OldOverride, String)> {
        for component in self.made.iter().map(slice::from_ref) {
            if entity.find(component).is_none() {
                _ = entity.put(component, "()");
            }
        }
        let mut misfits = Vec::new();
        for entry in &self.entries {
            let path = as_inherited(&entry.path, entity, meanings);
            match &entry.value {
                Some(text) => misfits.extend(entity.put(&path, text).err().map(|why| (entry, why))),
                None => entity.cut(&path),
            }
            if let ([component], None) = (&path[..], &entry.value) {
                entity.switch_on(component);
            }
        }
        if let Some(names) = &self.disabled {
            entity.set_disabled(names);
        }
        misfits
    }

    /// An entity that has only what they write.
    pub(super) fn alone(&self, id: Option<&str>) -> OldEntity {
        let mut entity = OldEntity::of_text("()", id);
        self.put_onto(&mut entity, &Meanings::new());
        entity
    }

    /// An entity that has the components which they write in, with nothing in those.
    pub(super) fn blank(&self, id: Option<&str>) -> OldEntity {
        let mut entity = OldEntity::of_text("()", id);
        for entry in self.entries.iter().filter(|entry| entry.path.len() > 1) {
            _ = entity.put(&entry.path[..1], "()");
        }
        entity
    }

    /// The same overrides with another number in each path that has one, and then the others alone.
    pub(super) fn shaken(&self) -> (Self, Self) {
        let mut shaken = self.clone();
        let mut others = Self { entries: Vec::new(), ..self.clone() };
        for entry in &mut shaken.entries {
            match entry.value.as_deref().filter(|_| entry.path.len() > 1).and_then(another_number) {
                Some(number) => entry.value = Some(number),
                None => others.entries.push(entry.clone()),
            }
        }
        (shaken, others)
    }

    pub(super) fn concern(&self, component: &Segment) -> bool {
        self.entries.iter().any(|entry| entry.path[0].names(&component.name))
    }
}

/// A number of the same form, which is nearer to zero unless it is very near, and so still fits.
fn another_number(text: &str) -> Option<String> {
    match text.parse::<i128>() {
        Ok(whole) => Some(if whole.abs() < 2 { whole + 1 } else { whole / 2 }.to_string()),
        Err(_) => Some(format!("{:?}", text.parse::<f64>().ok()? / 2.0 + 0.3)),
    }
}

/// The same path, with the target of an edge called as the prefab calls it.
fn as_inherited(path: &[Segment], entity: &OldEntity, meanings: &Meanings) -> Vec<Segment> {
    let mut path = path.to_vec();
    let Some(key) = path.get(1).filter(|key| key.is_bracketed).cloned() else { return path };
    let is_the_key = |id: &String| *id == key.name || spelt(push_text, id) == key.name;
    let meant = meanings.iter().filter(|(_, id)| id.as_ref().is_some_and(is_the_key));
    let mut texts = Vec::from_iter(meant.map(|(text, _)| text));
    texts.sort();
    for text in texts {
        path[1].name = spelt(push_text, text);
        if entity.find(&path[..2]).is_some() {
            return path;
        }
    }
    path[1] = key;
    path
}
