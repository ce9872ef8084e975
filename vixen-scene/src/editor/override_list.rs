//! The overrides of an instance as a list, and dropping some of them.

use std::sync::Arc;

use vixen_ecs::__dynamic::{path, reflected};
use vixen_ecs::{Entity, World};

use super::history::{Made, Step};
use super::level::Version;
use super::overrides::Piece;
use super::review::Review;
use super::session::Session;
use crate::contents::file_name;
use crate::diagnostic::SceneError;
use crate::document::{Document, WrittenEntity};
use crate::file::edit::{Edit, RowEdit, Subject};
use crate::resolve::Item;
use crate::syntax::Node;

/// The key with which a row takes its part out.
pub(super) const REMOVED: &str = "removed";

#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    /// The id of the part, unless it is of the instance's top.
    pub part: Option<Arc<str>>,
    /// As the `revert` command would take it, or `removed`.
    pub path: String,
    /// As the file has it.
    pub value: String,
}

fn overrides_in(row: WrittenEntity<'_>) -> Vec<Override> {
    let part = row.part.and_then(Node::text).map(Arc::from);
    let one = |key: Node<'_>, value: &str| {
        let path = key.label().unwrap_or_default().into_owned();
        Override {
            part: part.clone(),
            path,
            value: Vec::from_iter(value.split_whitespace()).join(" "),
        }
    };
    let is_a_flag = |(key, _): &(Node<'_>, _)| {
        matches!(key.name(), Some("disabled" | "disabled_components" | REMOVED))
    };
    let flags = row.node.entries().filter(is_a_flag);
    if row.removed.and_then(Node::flag) == Some(true) {
        return flags
            .filter(|(key, _)| key.name() == Some(REMOVED))
            .map(|(key, _)| one(key, "true"))
            .collect();
    }
    let written = flags.chain(row.entries()).chain(row.sets());
    let removals = row.remove.into_iter().flat_map(Node::children).map(|name| one(name, REMOVED));
    written.map(|(key, value)| one(key, value.source())).chain(removals).collect()
}

impl Version {
    /// Those of the instance at `top` and of its parts, each with its row.
    pub(super) fn overrides(&self, top: Entity) -> Result<Vec<(usize, Override)>, SceneError> {
        let scene = self.placed.scene.resolved();
        let position = self.position_of(top)?;
        let rows = self.file.rows()?;
        let giver = scene.base(position).map(|_| scene.provenance(position).item as usize);
        let family = rows.with_families(giver.into_iter().collect());
        let texts = Vec::from_iter(family.iter().map(|&row| self.file.row_text(rows, row)));
        let text = self.file.framed(rows, &texts.join(", "), None);
        let document = Document::salvage(&text, self.file.options.limits);
        let of_row = |(row, written)| overrides_in(written).into_iter().map(move |one| (row, one));
        Ok(family.into_iter().zip(document.entities()).flat_map(of_row).collect())
    }

    /// Those that are about the same things as some `wanted` ones.
    pub(super) fn overrides_like(
        &self,
        top: Entity,
        wanted: &[Override],
    ) -> Result<Vec<(usize, Override)>, SceneError> {
        let mut all = self.overrides(top)?;
        all.retain(|(_, own)| {
            wanted.iter().any(|one| (&one.part, &one.path) == (&own.part, &own.path))
        });
        Ok(all)
    }
}

impl Review {
    /// Those of the instance at `top` and of its parts.
    pub fn overrides(&self, top: Entity) -> Vec<Override> {
        let all = self.version.as_ref().and_then(|version| version.overrides(top).ok());
        all.into_iter().flatten().map(|(_, one)| one).collect()
    }
}

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    /// Whether it says where the instance is. Every other instance would move if the prefab got that.
    pub fn is_position(&self, world: &World, top: Entity, one: &Override) -> bool {
        let is_named = |piece: &Piece| {
            let value = reflected(world, top, piece.attachment)?;
            let own =
                format!("{}{}", file_name(piece.attachment.ty)?, path::spell(value, &piece.route));
            let [own, other] = [&own, &one.path].map(|path| path::segments(path));
            Some(own.zip(other).all(|(own, other)| own == other))
        };
        one.part.is_none()
            && self.position_of(world, top).iter().any(|piece| is_named(piece) == Some(true))
    }

    pub fn revert_overrides(
        &mut self,
        world: &mut World,
        top: Entity,
        some: &[Override],
        step: Step<Gesture>,
    ) -> Result<Made, SceneError> {
        let current = self.level().current(world)?;
        let scene = current.placed.scene.resolved();
        let subjects = scene.subjects();
        let found = current.overrides_like(top, some)?;
        let mut edits = Vec::new();
        for (row, one) in &found {
            edits.push(match (subjects[*row], scene.item(*row)) {
                (_, Item::Part(_)) if one.path == REMOVED => Edit::Unremove(*row),
                (Some(entity), _) => {
                    Edit::Row(Subject::Entity(entity), RowEdit::Release(&one.path))
                }
                (None, _) => Edit::Discard(*row),
            });
        }
        match current.file.apply_to_all(scene, edits)? {
            Some(applied) => self.rewrite_as(world, &current, applied.file, step),
            None => Ok(Made::default()),
        }
    }
}
