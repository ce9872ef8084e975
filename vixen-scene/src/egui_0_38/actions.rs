//! What the toolbar and the keys do to the selected entities.

use std::collections::HashSet;

use egui::{Context, Id};
use vixen_ecs::{Entity, World};

use super::details::NAMED_IN_PREFAB;
use super::notice::Notice;
use super::{Errand, Inspector, Sought, WidgetStep};
use crate::SceneError;
use crate::editor::{Made, Position, WorldEdit, everyone};

pub(super) enum Action {
    /// Under this parent.
    Create(Entity),
    Duplicate,
    Cut,
    Copy,
    /// The text of the system's clipboard, or else what was copied last.
    Paste(Option<String>),
    Delete,
    Rename,
    /// Among its siblings.
    Shift {
        is_up: bool,
    },
    Deselect,
    CollapseAll,
    ExpandAll,
    Unpack,
    Errand(Errand),
    Undo,
    Redo,
}

impl Inspector {
    pub(super) fn act(&mut self, context: &Context, world: &mut World, action: Action) {
        match action {
            Action::Create(parent) => {
                _ = self.apply(world, WorldEdit::create(parent), WidgetStep::New)
            }
            Action::Duplicate => self.duplicate(world),
            Action::Cut => self.cut(context, world),
            Action::Copy => self.copy(context, world),
            Action::Paste(text) => {
                let outcome = self.session.paste(world, text);
                self.conclude_copying(outcome);
            }
            Action::Delete => self.delete(world),
            Action::Rename if self.session.is_part(world, self.shown()) => {
                self.notice = Some(Notice::refusal(NAMED_IN_PREFAB))
            }
            Action::Rename => self.sought = Some(Sought::Id),
            Action::Shift { is_up } => self.shift(world, is_up),
            Action::Deselect => self.select(Entity::NONE),
            Action::CollapseAll => self.collapse_all(world),
            Action::ExpandAll => self.collapsed.clear(),
            Action::Unpack => {
                let outcome = self.session.unpack(world, &self.selection);
                self.conclude(outcome);
            }
            Action::Errand(errand) => self.errand = Some(errand),
            Action::Undo => self.undo(world),
            Action::Redo => self.redo(world),
        }
        context.request_repaint();
    }

    /// The selected entities that lie under no other selected one, in the order of the tree.
    pub(super) fn selected_tops(&self, world: &World) -> Vec<Entity> {
        let is_selected: HashSet<_> = self.selection.iter().copied().collect();
        let mut is_covered = HashSet::new();
        let is_top = |&entity: &Entity| {
            let is_under = world.parent(entity).is_some_and(|parent| is_covered.contains(&parent));
            let is_top = !is_under && is_selected.contains(&entity);
            if is_under || is_top {
                is_covered.insert(entity);
            }
            is_top
        };
        everyone(world, self.session.root).filter(is_top).collect()
    }

    fn conclude_copying(&mut self, outcome: Result<Made, SceneError>) -> bool {
        self.conclude(outcome.map_err(|error| {
            let cause = error.diagnostics[0].message();
            SceneError::new(format_args!("nothing was copied or pasted: {cause}"))
        }))
    }

    fn duplicate(&mut self, world: &mut World) {
        let tops = self.selected_tops(world);
        let has_part = tops.iter().any(|&top| self.session.is_part(world, top));
        let outcome = self.session.duplicate(world, &tops);
        if self.conclude_copying(outcome) && has_part {
            self.notice = Some(Notice::warning("The copy of a part follows no prefab."));
        }
    }

    fn copy(&mut self, context: &Context, world: &World) {
        let tops = self.selected_tops(world);
        if tops.is_empty() {
            return;
        }
        match self.session.copy(world, &tops) {
            Ok(()) => context.copy_text(self.session.clipboard.given().to_owned()),
            Err(error) => _ = self.conclude_copying(Err(error)),
        }
    }

    fn cut(&mut self, context: &Context, world: &mut World) {
        let tops = self.selected_tops(world);
        if tops.is_empty() {
            return;
        }
        let notice = Notice::of_deletion(world, self.session.root, &tops);
        let outcome = self.session.cut(world, &tops);
        if self.conclude_copying(outcome) {
            context.copy_text(self.session.clipboard.given().to_owned());
            self.notice = notice;
        }
    }

    fn collapse_all(&mut self, world: &World) {
        let has_children = |&entity: &Entity| world.children(entity).next().is_some();
        self.collapsed = everyone(world, self.session.root).filter(has_children).collect();
    }

    fn delete(&mut self, world: &mut World) {
        let tops = self.selected_tops(world);
        let notice = Notice::of_deletion(world, self.session.root, &tops);
        if !tops.is_empty() && self.apply(world, WorldEdit::Delete(tops), WidgetStep::New) {
            self.notice = notice;
        }
    }

    /// Gives the shown entity an id, as it is being typed into `field`.
    pub(super) fn rename(&mut self, world: &mut World, id: &str, field: Id) {
        let entity = self.shown();
        let renamed = match self.session.new_ids(world, entity, id) {
            Ok(renamed) => Vec::from_iter(renamed.into_iter().map(|(entity, _)| entity)),
            Err(error) => {
                return self.refuse(world, field, error.diagnostics[0].message().to_owned());
            }
        };
        let notice = if self.session.history.gesture == Some(field) {
            self.notice.take()
        } else {
            Notice::of_rename(world, self.session.root, &renamed)
        };
        let outcome = self.session.rename(world, entity, id, WidgetStep::Of(field));
        if self.conclude(outcome) {
            self.notice = notice;
        }
    }

    /// What has been typed into `field` is no value, so the old one comes back.
    pub(super) fn refuse(&mut self, world: &mut World, field: Id, why: String) {
        if self.session.history.gesture == Some(field) {
            self.cancel(world);
        }
        self.notice = if why.is_empty() { None } else { Some(Notice::refusal(why)) };
    }

    fn shift(&mut self, world: &mut World, is_up: bool) {
        let tops = self.selected_tops(world);
        let Some(parent) = tops.first().and_then(|&first| world.parent(first)) else { return };
        let siblings: Vec<_> = world.children(parent).collect();
        let is_moving: HashSet<_> = tops.iter().collect();
        let is_moving = |sibling: &Entity| is_moving.contains(sibling);
        let before =
            match (siblings.iter().position(is_moving), siblings.iter().rposition(is_moving)) {
                (Some(first), _) if is_up && first > 0 => siblings[first - 1],
                (_, Some(last)) if !is_up && last + 1 < siblings.len() => {
                    siblings.get(last + 2).copied().unwrap_or_default()
                }
                _ => return,
            };
        let moving: Vec<_> = siblings.into_iter().filter(is_moving).collect();
        self.move_to(world, &moving, Position { parent, before });
    }

    pub(super) fn move_to(&mut self, world: &mut World, tops: &[Entity], to: Position) {
        let outcome = self.session.move_to(world, tops, to, WidgetStep::New);
        self.reveals_selected |= self.conclude(outcome);
    }
}
