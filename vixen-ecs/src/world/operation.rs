//! The one path on which hooks fire.
//!
//! An operation plans its events, makes its change, and then runs the plan. Hooks may start
//! operations of their own meanwhile, so each component in a plan has a [`Life`]: what its hooks
//! have been told so far. A step tells them only what they do not know yet, which is why paired
//! events alternate whatever hooks do.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustc_hash::{FxHashMap, FxHashSet};

use super::World;
use super::hooks::{Callback, Delivery, Event, Topic};
use crate::entity::Entity;
use crate::storage::{Attachment, State};
use crate::unwind::FirstPanic;

const DEEPEST_NESTING: usize = 128;

/// What has happened to a component.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Attached,
    Overwritten,
    Reparented,
    /// A `SceneRoot` came or went above it.
    Rescoped,
    Switched,
    Dirtied,
    Loaded,
    Detaching,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    OwedAdd,
    Attached,
    Gone,
}

struct Life {
    entity: Entity,
    attachment: Attachment,
    progress: Progress,
    is_detaching: bool,
    /// The scene that it has entered and not left.
    scene: Entity,
    is_active: bool,
    /// A paired event that some hooks have yet to see. They see it before the next one.
    unfinished: Option<Delivery>,
}

/// The state of the operations in progress. Between them it holds only spare capacity.
#[derive(Default)]
pub(super) struct Lifecycle {
    depth: usize,
    /// Identifies this world to its operations. They set it on finding that a hook has taken
    /// the world away from under them, since they will never end.
    orphaned: Arc<AtomicBool>,
    /// Set from a nesting overflow until the outermost hook returns, to stop the recursion.
    is_muted: bool,
    /// Names the innermost hook that is running.
    hook_name: &'static str,
    lives: Vec<Life>,
    life_index: FxHashMap<(Entity, Attachment), usize>,
    /// A stack of plans, the innermost last.
    steps: Vec<(usize, Change)>,
    scratch: Vec<Attachment>,
    pub(super) despawning: FxHashSet<Entity>,
    pub(super) deferred: VecDeque<Entity>,
}

impl Lifecycle {
    pub(super) fn shrink_to_fit(&mut self) {
        self.lives.shrink_to_fit();
        self.life_index.shrink_to_fit();
        self.steps.shrink_to_fit();
        self.despawning.shrink_to_fit();
        self.deferred.shrink_to_fit();
    }

    /// Whether no operation is in progress, not even one that has lost its world.
    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.depth == 0
    }
}

impl World {
    pub(crate) fn is_in_hook(&self) -> bool {
        self.lifecycle.depth > 0 && !self.lifecycle.orphaned.load(Relaxed)
    }

    pub(crate) fn refuse_inside_hooks(&self, action: &str) {
        assert!(
            !self.is_in_hook(),
            "cannot {action} inside a hook of `{}`, half way through an operation",
            self.lifecycle.hook_name
        );
    }

    pub(super) fn is_despawning(&self, entity: Entity) -> bool {
        self.is_in_hook() && self.lifecycle.despawning.contains(&entity)
    }

    pub(super) fn is_detaching(&self, entity: Entity, attachment: Attachment) -> bool {
        let Lifecycle { lives, life_index, .. } = &self.lifecycle;
        self.is_in_hook()
            && life_index.get(&(entity, attachment)).is_some_and(|&life| lives[life].is_detaching)
    }

    /// Runs `body`, and then its plan. The first panic, of a hook or of a `Drop`, goes on only
    /// when the whole operation is done.
    pub(super) fn operate<R>(&mut self, body: impl FnOnce(&mut Operation<'_>) -> R) -> R {
        if self.lifecycle.orphaned.load(Relaxed) {
            self.lifecycle = Lifecycle::default();
        }
        self.lifecycle.depth += 1;
        let (first_step, orphaned) = (self.lifecycle.steps.len(), self.lifecycle.orphaned.clone());
        let mut operation =
            Operation { world: self, first_step, orphaned, panic: FirstPanic::default() };
        let mut aborted = FirstPanic::default();
        let result = aborted.catch(|| {
            let result = body(&mut operation);
            operation.run();
            result
        });
        operation.end(aborted);
        result.expect("`end` resumes a panic")
    }
}

pub(super) struct Operation<'w> {
    pub(super) world: &'w mut World,
    first_step: usize,
    orphaned: Arc<AtomicBool>,
    pub(super) panic: FirstPanic,
}

impl Operation<'_> {
    fn has_its_world(&self) -> bool {
        Arc::ptr_eq(&self.orphaned, &self.world.lifecycle.orphaned) && !self.orphaned.load(Relaxed)
    }

    fn end(mut self, mut aborted: FirstPanic) {
        while self.has_its_world() {
            let lifecycle = &mut self.world.lifecycle;
            lifecycle.steps.truncate(self.first_step);
            if lifecycle.depth == 1 {
                // One by one, because clearing a map costs as much as its capacity.
                for life in lifecycle.lives.drain(..) {
                    lifecycle.life_index.remove(&(life.entity, life.attachment));
                }
                if let Some(entity) = lifecycle.deferred.pop_front() {
                    aborted.catch(|| self.despawn_tree(entity));
                    continue;
                }
            }
            lifecycle.depth -= 1;
            break;
        }
        aborted.resume();
        self.panic.resume();
    }

    /// Plans the events of a change that is about to be made, or of a component that is new.
    pub(super) fn plan(&mut self, entity: Entity, attachment: Attachment, change: Change) {
        let World { lifecycle, storage, tree, .. } = &mut *self.world;
        let life = *lifecycle.life_index.entry((entity, attachment)).or_insert_with(|| {
            let (progress, scene) = match change {
                Change::Attached => (Progress::OwedAdd, Entity::NONE),
                _ => (Progress::Attached, tree.scene(entity)),
            };
            let is_active = storage.state(entity) == Some(State::Active)
                && storage.is_switched_on(entity, attachment) != Some(false);
            let life = Life {
                entity,
                attachment,
                progress,
                is_detaching: false,
                scene,
                is_active,
                unfinished: None,
            };
            lifecycle.lives.push(life);
            lifecycle.lives.len() - 1
        });
        lifecycle.lives[life].is_detaching |= change == Change::Detaching;
        lifecycle.steps.push((life, change));
    }

    /// Plans `change` for everything that the entity holds, by name.
    pub(super) fn plan_entity(&mut self, entity: Entity, change: Change) {
        // A type with no hooks needs a life only where hooks must be kept from upsetting it.
        let plans_all = self.world.lifecycle.depth > 1
            || matches!(change, Change::Attached | Change::Detaching);
        let mut attachments = mem::take(&mut self.world.lifecycle.scratch);
        self.world.storage.attachments(entity, &mut attachments);
        for attachment in attachments.drain(..) {
            if plans_all || self.world.hooks.watches_type(attachment.ty) {
                self.plan(entity, attachment, change);
            }
        }
        self.world.lifecycle.scratch = attachments;
    }

    /// Plans `change` for the descendants of `top`, parents first.
    pub(super) fn plan_descendants(&mut self, top: Entity, change: Change) {
        let mut at = top;
        while let Some(next) = self.world.tree.after(top, at, true) {
            self.plan_entity(next, change);
            at = next;
        }
    }

    pub(super) fn plan_subtree(&mut self, top: Entity, change: Change) {
        self.plan_entity(top, change);
        self.plan_descendants(top, change);
    }

    /// Notes that a component which was planned as detaching has left storage.
    pub(super) fn forget(&mut self, entity: Entity, attachment: Attachment) {
        let lifecycle = &mut self.world.lifecycle;
        if let Some(life) = lifecycle.life_index.remove(&(entity, attachment)) {
            lifecycle.lives[life].progress = Progress::Gone;
        }
    }

    /// Makes each component that is planned as attached start from how it stands now, as if the
    /// changes since had come before it.
    pub(super) fn attach_last(&mut self) {
        let World { lifecycle: Lifecycle { lives, steps, .. }, storage, .. } = &mut *self.world;
        let mut own = steps.split_off(self.first_step);
        let is_new =
            |&(life, change): &(usize, Change)| (change == Change::Attached).then_some(life);
        let new: FxHashSet<_> = own.iter().filter_map(is_new).collect();
        own.retain(|step| is_new(step).is_some() || !new.contains(&step.0));
        steps.append(&mut own);
        for life in new {
            let Life { entity, attachment, ref mut is_active, .. } = lives[life];
            *is_active = storage.is_active(entity, attachment);
        }
    }

    /// Runs what has been planned so far.
    pub(super) fn run(&mut self) {
        for step in self.first_step..self.world.lifecycle.steps.len() {
            let (life, change) = self.world.lifecycle.steps[step];
            self.tell(life, change);
        }
        self.world.lifecycle.steps.truncate(self.first_step);
    }

    /// The order of a component's events.
    fn tell(&mut self, life: usize, change: Change) {
        use Change::*;
        if change == Detaching {
            self.catch_up(life);
            self.leave_scene(life);
            return self.begin_paired(life, Event::Remove);
        }
        if self.is_attached(life) {
            self.catch_up(life);
        }
        if matches!(change, Attached | Overwritten) {
            self.notify(life, Event::Set);
        }
        if matches!(change, Attached | Reparented | Rescoped) {
            self.follow_scene(life);
        }
        if matches!(change, Reparented | Switched) {
            self.follow_activity(life);
        }
        if matches!(change, Attached | Reparented | Dirtied) {
            self.notify(life, Event::Dirty);
        }
        if change == Loaded {
            self.notify(life, Event::Loaded);
        }
    }

    fn life(&mut self, life: usize) -> &mut Life {
        &mut self.world.lifecycle.lives[life]
    }

    fn is_attached(&self, life: usize) -> bool {
        let life = &self.world.lifecycle.lives[life];
        life.progress != Progress::Gone && !life.is_detaching
    }

    /// Runs the `on_add` that is still owed, and the rest of an interrupted paired event.
    fn catch_up(&mut self, life: usize) {
        if self.life(life).progress == Progress::OwedAdd {
            self.life(life).progress = Progress::Attached;
            return self.begin_paired(life, Event::Add);
        }
        loop {
            let World { lifecycle, hooks, .. } = &mut *self.world;
            let Life { entity, attachment, ref mut unfinished, .. } = lifecycle.lives[life];
            match unfinished.as_mut().and_then(|delivery| hooks.advance(delivery)) {
                Some(hook) => self.call(&hook, entity, Some(attachment)),
                None => return *unfinished = None,
            }
        }
    }

    fn begin_paired(&mut self, life: usize, event: Event) {
        let topic = Topic { ty: Some(self.life(life).attachment.ty), event };
        self.life(life).unfinished = self.world.hooks.begin(topic);
        self.catch_up(life);
    }

    fn leave_scene(&mut self, life: usize) {
        if !mem::take(&mut self.life(life).scene).is_none() {
            self.begin_paired(life, Event::SceneExit);
        }
    }

    fn follow_scene(&mut self, life: usize) {
        let entity = self.life(life).entity;
        while self.is_attached(life) {
            let scene = self.world.tree.scene(entity);
            match self.life(life).scene {
                entered if entered == scene => break,
                Entity::NONE => {
                    self.life(life).scene = scene;
                    self.begin_paired(life, Event::SceneEnter);
                }
                _ => self.leave_scene(life),
            }
        }
    }

    fn follow_activity(&mut self, life: usize) {
        let Life { entity, attachment, is_active: was_active, .. } = *self.life(life);
        if self.is_attached(life) && self.world.storage.is_active(entity, attachment) != was_active
        {
            self.life(life).is_active = !was_active;
            self.begin_paired(life, if was_active { Event::Disable } else { Event::Enable });
        }
    }

    /// Fires an event that has no counterpart, and drops it if the component goes.
    fn notify(&mut self, life: usize, event: Event) {
        let Life { entity, attachment, .. } = *self.life(life);
        let Some(mut delivery) = self.world.hooks.begin(Topic { ty: Some(attachment.ty), event })
        else {
            return;
        };
        while self.is_attached(life)
            && let Some(hook) = self.world.hooks.advance(&mut delivery)
        {
            self.call(&hook, entity, Some(attachment));
        }
    }

    pub(super) fn notify_despawn(&mut self, entity: Entity) {
        let Some(mut delivery) = self.world.hooks.begin(Topic { ty: None, event: Event::Despawn })
        else {
            return;
        };
        while let Some(hook) = self.world.hooks.advance(&mut delivery) {
            self.call(&hook, entity, None);
        }
    }

    fn call(&mut self, hook: &Callback, entity: Entity, attachment: Option<Attachment>) {
        let name = attachment.map_or("on_despawn", |attachment| attachment.ty.type_name);
        let world = &mut *self.world;
        if world.lifecycle.is_muted {
            return;
        }
        let outer_name = mem::replace(&mut world.lifecycle.hook_name, name);
        self.panic.catch(|| {
            if world.lifecycle.depth > DEEPEST_NESTING {
                world.lifecycle.is_muted = true;
                panic!("hooks are nested more than {DEEPEST_NESTING} deep, at `{name}`; does one trigger itself?");
            }
            hook(world, entity, attachment.map_or(0, |attachment| attachment.key));
        });
        if !self.has_its_world() {
            self.orphaned.store(true, Relaxed);
            mem::take(&mut self.panic).resume();
            panic!("a hook of `{name}` replaced the world; do that outside hooks");
        }
        self.world.lifecycle.hook_name = outer_name;
        self.world.lifecycle.is_muted &= self.world.lifecycle.depth > 1;
    }
}
