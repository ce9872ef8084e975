//! What the toolbar and the keys do to the selected entities.

use std::collections::HashSet;
use std::iter::successors;
use std::path::PathBuf;
use std::sync::Arc;

use egui::{Context, Id};
use vixen_ecs::__dynamic::move_before;
use vixen_ecs::{Entity, World};

use super::details::NAMED_IN_PREFAB;
use super::notice::Notice;
use super::{Inspector, Placing, Sought, Step, label};
use crate::editor::instances::Instances;
use crate::editor::{Clip, FreshIds, Position, WorldEdit, deletion, everyone};
use crate::file::cycle;
use crate::live::id_index::is_id_taken;
use crate::live::origin::Origin;
use crate::{ReadOptions, SceneError};

pub(super) enum Action {
    /// Under this parent.
    Create(Entity),
    Duplicate,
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
    Undo,
    Redo,
}

/// What was copied last.
#[derive(Default)]
pub(super) struct Clipboard {
    pub(super) text: String,
    /// The file from which the text names its prefabs.
    path: Option<PathBuf>,
    /// Unlike the text, this keeps the references that lead out of it. It has each top's parent.
    held: Option<(Clip, Vec<Entity>)>,
}

impl Clipboard {
    pub(super) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// What stays true in another world.
    pub(super) fn text_alone(&self) -> Self {
        Self { text: self.text.clone(), path: self.path.clone(), held: None }
    }

    pub(super) fn remap(&mut self, current: impl Fn(Entity) -> Entity) {
        if let Some((clip, parents)) = &mut self.held {
            parents.iter_mut().for_each(|parent| *parent = current(*parent));
            clip.remap(current);
        }
    }
}

impl Inspector {
    pub(super) fn act(&mut self, context: &Context, world: &mut World, action: Action) {
        let mut outcome = Ok(());
        match action {
            Action::Create(parent) => _ = self.apply(world, WorldEdit::create(parent), Step::New),
            Action::Duplicate => outcome = self.duplicate(world),
            Action::Copy => outcome = self.copy(context, world),
            Action::Paste(text) => outcome = self.paste(world, text),
            Action::Delete => self.delete(world),
            Action::Rename if self.is_part(world, self.shown()) => {
                self.notice = Some(Notice::refusal(NAMED_IN_PREFAB))
            }
            Action::Rename => self.sought = Some(Sought::Id),
            Action::Shift { is_up } => self.shift(world, is_up),
            Action::Deselect => self.select(Entity::NONE),
            Action::Undo => self.undo(world),
            Action::Redo => self.redo(world),
        }
        if let Err(error) = outcome {
            let cause = error.diagnostics[0].message();
            self.notice =
                Some(Notice::refusal(format_args!("nothing was copied or pasted: {cause}")));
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
        everyone(world, self.root).filter(is_top).collect()
    }

    pub(super) fn clip(&self, world: &World, tops: &[Entity]) -> Clip {
        let none = Instances::default();
        Clip::of(world, tops, self.level.as_ref().map_or(&none, |level| &level.instances))
    }

    fn options(&self) -> ReadOptions {
        self.level.as_ref().map_or(ReadOptions::new().keep_unknown(true), |level| level.options())
    }

    fn duplicate(&mut self, world: &mut World) -> Result<(), SceneError> {
        let tops = self.selected_tops(world);
        // Anything that came between two parts would take one of them out of its prefab.
        let after = |&top: &Entity| match Position::of(world, top) {
            Position { parent, before } if Origin::of(world, before).part > 0 => {
                Position::last_under(parent)
            }
            position => position,
        };
        let positions = tops.iter().map(after).collect();
        let has_part = tops.iter().any(|&top| self.is_part(world, top));
        self.bring(world, self.clip(world, &tops), positions)?;
        self.notice = has_part.then(|| Notice::warning("The copy of a part follows no prefab."));
        Ok(())
    }

    fn copy(&mut self, context: &Context, world: &World) -> Result<(), SceneError> {
        let tops = self.selected_tops(world);
        if !tops.is_empty() {
            let clip = self.clip(world, &tops);
            let path = self.level.as_ref().map(|level| level.path());
            let text = clip.to_text(path, self.options())?;
            context.copy_text(text.clone());
            let parents = tops.iter().map(|&top| world.parent(top).unwrap_or_default()).collect();
            self.clipboard =
                Clipboard { text, path: path.map(PathBuf::from), held: Some((clip, parents)) };
        }
        Ok(())
    }

    fn paste(&mut self, world: &mut World, text: Option<String>) -> Result<(), SceneError> {
        let own = &self.clipboard;
        let (clip, parents) =
            match (text.filter(|text| !text.lines().eq(own.text.lines())), &own.held) {
                (None, Some(held)) => held.clone(),
                (None, None) => {
                    (Clip::read(&own.text, own.path.as_deref(), self.options())?, Vec::new())
                }
                (Some(other), _) => {
                    let path = self.level.as_ref().map(|level| level.path());
                    (Clip::read(&other, path, self.options())?, Vec::new())
                }
            };
        let parent = |index| parents.get(index).copied().filter(|&parent| world.contains(parent));
        let position = |index| Position::last_under(parent(index).unwrap_or(self.home(world)));
        let positions = (0..clip.tops().count()).map(position).collect();
        self.bring(world, clip, positions)
    }

    /// Spawns a clip, with its tops at `positions`, as one step.
    fn bring(
        &mut self,
        world: &mut World,
        mut clip: Clip,
        positions: Vec<Position>,
    ) -> Result<(), SceneError> {
        if positions.is_empty() {
            return Ok(());
        }
        if let Some(level) = &self.level {
            clip.rebase(|file| level.prefab(world, file))?;
        }
        let mut ids = FreshIds::under(world, self.root);
        let mut unused = Instances::default();
        let instances = self.level.as_mut().map_or(&mut unused, |level| &mut level.instances);
        let copies = clip.spawn(world, self.root, instances, |outer| outer, &mut ids);
        let tops: Vec<_> = clip.tops().map(|index| copies[index]).collect();
        for (&top, Position { parent, before }) in tops.iter().zip(positions) {
            // Only a hook can have made either fail.
            _ = world.set_parent(top, parent).and_then(|()| world.mark_dirty(top));
            move_before(world, top, before);
        }
        self.note_arrival(tops);
        Ok(())
    }

    /// Makes a step of trees that have just been spawned, and selects them.
    pub(super) fn note_arrival(&mut self, tops: Vec<Entity>) {
        self.level.iter_mut().for_each(|level| level.watch_prefabs());
        self.history.record(WorldEdit::Delete(tops.clone()), Step::New);
        self.notice = None;
        self.select_all(tops);
    }

    fn delete(&mut self, world: &mut World) {
        let tops = self.selected_tops(world);
        let notice = Notice::of_deletion(world, self.root, &deletion::doomed(world, &tops));
        if !tops.is_empty() && self.apply(world, WorldEdit::Delete(tops), Step::New) {
            self.notice = notice;
        }
    }

    /// Gives the shown entity an id, as it is being typed into `field`.
    pub(super) fn rename(&mut self, world: &mut World, id: &str, field: Id) {
        let entity = self.shown();
        if is_id_taken(world, entity, id) {
            return self.refuse(world, field, format!("another entity has the id {id:?}"));
        }
        let id = Some(id).filter(|id| !id.is_empty());
        let mut renamed = vec![(entity, id.map(Arc::from))];
        if let Some((prefab, _)) =
            self.level.as_ref().and_then(|level| level.instance_of(world, entity))
        {
            let mark = Origin::of(world, entity).mark;
            let parts = world.descendants(entity).map(|part| (part, Origin::of(world, part)));
            let parts = parts.filter(|(_, origin)| origin.mark == mark && origin.part > 0);
            renamed.extend(
                parts.map(|(part, origin)| (part, prefab.part_id(origin.part as usize - 1, id))),
            );
        }
        let notice = if self.history.gesture == Some(field) {
            self.notice.take()
        } else {
            let entities = Vec::from_iter(renamed.iter().map(|pair| pair.0));
            self.part_notice(world, entity)
                .or_else(|| Notice::of_rename(world, self.root, &entities))
        };
        let edits = renamed.into_iter().map(|(entity, id)| WorldEdit::Rename(entity, id));
        if self.apply(world, WorldEdit::Several(edits.collect()), Step::Of(field)) {
            self.notice = notice;
        }
    }

    /// What has been typed into `field` is no value, so the old one comes back.
    pub(super) fn refuse(&mut self, world: &mut World, field: Id, why: String) {
        if self.history.gesture == Some(field) {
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
        self.move_to(world, &moving, Position { parent, before }, Step::New);
    }

    /// Moves trees, which stay where they are in the game's world.
    pub(super) fn move_to(&mut self, world: &mut World, tops: &[Entity], to: Position, step: Step) {
        let Position { parent, mut before } = to;
        let is_moving = HashSet::<_>::from_iter(tops);
        let mut upwards = successors(Some(parent), |&below| world.parent(below));
        if let Some(above) = upwards.find(|ancestor| is_moving.contains(ancestor)) {
            self.notice = Some(Notice::refusal(cycle(&label(world, above), &label(world, parent))));
            return;
        }
        if is_moving.contains(&before) {
            let mut later = world.children(parent).skip_while(|&child| child != before);
            before = later.find(|child| !is_moving.contains(child)).unwrap_or_default();
        }
        let mut edits = Vec::new();
        for &entity in tops {
            edits.push(WorldEdit::Move(entity, Position { parent, before }));
            if world.parent(entity).unwrap_or_default() != parent {
                edits.extend(self.placement(world, entity, Placing::Under { entity, parent }));
            }
        }
        self.apply(world, WorldEdit::Several(edits), step);
        self.reveals_selected = true;
    }
}
