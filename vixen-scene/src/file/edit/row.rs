//! Editing the row of one entity: finding it, giving a part one, and dropping what is left empty.

use super::changes::{Arrival, Changes};
use super::excerpt::Wanted;
use super::resources;
use crate::contents::ByEntity;
use crate::diagnostic::{Diagnostic, Limits, SceneError};
use crate::document::{Rows, Splices, WrittenEntity};
use crate::file::SceneFile;
use crate::resolve::{Removals, Resolved};
use crate::syntax::literal::{push_text, spelt};
use crate::syntax::pieces::has_comments;
use crate::syntax::{self, Node};

/// Why an edit was refused.
pub(super) type Refusal = Box<dyn std::error::Error>;

/// Where the text of an entity is.
#[derive(Clone, Copy)]
pub(super) enum Address {
    Row(usize),
    /// A part of this instance, which no row mentions yet.
    Unwritten {
        instance: usize,
    },
    Resources,
}

impl Address {
    fn of(id: &str, rows: &Rows) -> Option<Self> {
        match rows.with_id(id).or_else(|| rows.of_part(id)) {
            Some(row) => Some(Self::Row(row)),
            None if id == resources::ID => Some(Self::Resources),
            None => rows.instance_of(id).map(|instance| Self::Unwritten { instance }),
        }
    }
}

/// An edit of one row, or of the resources.
pub(super) struct RowEdit<'a> {
    pub(super) entity: WrittenEntity<'a>,
    /// A scene that has the entity, and its position there.
    pub(super) loaded: &'a ByEntity<'a>,
    pub(super) position: usize,
    /// That scene with its prefabs, if the entity inherits.
    pub(super) expanded: Option<&'a Resolved>,
    pub(super) limits: Limits,
    pub(super) splices: Splices,
}

impl<'a> RowEdit<'a> {
    /// `loaded` is of `scene`, or of its resources.
    pub(super) fn new(
        entity: WrittenEntity<'a>,
        scene: &'a Resolved,
        loaded: &'a ByEntity<'a>,
        position: usize,
        limits: Limits,
    ) -> Self {
        let expanded = Some(scene).filter(|_| entity.inherits());
        Self { entity, loaded, position, expanded, limits, splices: Splices::default() }
    }

    /// The new text, without the overrides that the edit has emptied. It is `None` for a part
    /// that has nothing left to say.
    pub(super) fn finish(self) -> Option<String> {
        let old = self.entity.node;
        let may_lack_flags = self.inherited_flags().is_empty();
        let text = self.splices.apply(old.tree.source, old.span());
        if self.entity.is_resources {
            return Some(text);
        }
        let (tree, _) = syntax::parse(&text, self.limits, None);
        let Some(new) = tree.root().filter(|root| !root.is_unfinished()) else { return Some(text) };
        let group =
            |row: Node<'_>, key| row.entry(key)?.implicit_some().map(|group| group.is_empty());
        let is_emptied = |&key: &&'static str| {
            group(old, key) == Some(false)
                && group(new, key) == Some(true)
                && new.entry(key).is_some_and(|group| !has_comments(group.source()))
                && if key == "disabled_components" {
                    may_lack_flags
                } else {
                    self.entity.inherits()
                }
        };
        let groups = ["disabled_components", "components", "set", "remove"];
        let emptied = groups.into_iter().filter(is_emptied).map(|key| (key, None)).collect();
        let mut splices = Splices::default();
        let keys_left = splices.edit_keys(&WrittenEntity::new(new), emptied);
        let is_bare = self.entity.part.is_some() && keys_left == 1 && !has_comments(&text);
        if is_bare && text != old.source() {
            return None;
        }
        Some(splices.apply(&text, 0..text.len()))
    }
}

impl Changes {
    /// Notes what has become of the text at `address`, which was `old`.
    pub(super) fn note(&mut self, rows: &Rows, address: Address, old: &str, new: Option<String>) {
        match (address, new) {
            (_, Some(new)) if new == old => {}
            (Address::Row(row), Some(new)) => _ = self.rewritten.insert(row, new),
            (Address::Row(row), None) => _ = self.removed.insert(row),
            (Address::Unwritten { instance }, Some(new)) => {
                let last = rows.with_parts(instance).pop().unwrap_or(instance);
                self.arriving.push((last + 1, Arrival::New(new)));
            }
            (Address::Unwritten { .. }, None) => {}
            (Address::Resources, new) => self.resources = new,
        }
    }
}

impl SceneFile {
    /// The changes of an edit to the entity `id`, which is about what lies at `path` in it.
    pub(super) fn edit_row(
        &self,
        id: &str,
        path: &str,
        edit: impl FnOnce(&mut RowEdit<'_>) -> Result<(), Refusal>,
    ) -> Result<Changes, SceneError> {
        let rows = self.rows()?;
        let address = Address::of(id, rows).ok_or_else(|| self.no_entity(id))?;
        let bare = format!("(part: {})", spelt(push_text, id));
        let mut wanted = Wanted { name: Some(path), ..Wanted::default() };
        match address {
            Address::Row(row) if let Some(error) = rows.error_in(row) => return Err(error.clone()),
            Address::Row(row) => wanted.rows.push(&self.text[rows.heads[row].span.clone()]),
            Address::Unwritten { .. } => wanted.rows.push(&bare),
            Address::Resources => {
                wanted.resources = Some(rows.resources.clone().map_or("{}", |map| &self.text[map]));
            }
        }
        let is_its_own = |row| matches!(address, Address::Row(own) if own == row);
        let excerpt = self.excerpt(&wanted, is_its_own)?;
        let (document, scene) = self.make_out(&excerpt, Removals::Applied)?;
        let (written, contents, position) = match address {
            Address::Resources => (document.resources(), scene.contents.resources(), Some(0)),
            _ => (document.entities().next(), &scene.contents, scene.subjects()[0]),
        };
        let (written, position) = written.zip(position).ok_or_else(|| self.no_entity(id))?;
        if let Address::Row(row) = address
            && scene.base(position).is_some_and(|(prefab, _)| prefab.is_stand_in())
        {
            self.expect_prefab_of(row)?;
        }

        let loaded = ByEntity::new(contents);
        let mut row = RowEdit::new(written, &scene, &loaded, position, self.options.limits);
        let refuse = |cause| self.refuse(Diagnostic::error(cause).within(Some(id.into()), path));
        edit(&mut row).map_err(refuse)?;
        let mut changes = Changes::default();
        changes.note(rows, address, written.node.source(), row.finish());
        Ok(changes)
    }
}
