//! The order of a component's events.

use std::mem;

use super::lives::{Life, Progress};
use super::{Change, Operation};
use crate::entity::Entity;
use crate::world::World;
use crate::world::hooks::{Delivery, HookEvent, HookTopic};

impl Operation<'_> {
    /// Tells the hooks of a component what they do not know yet of `change`.
    #[inline(always)]
    pub(super) fn tell(&mut self, life: usize, change: Change) {
        use Change::*;
        if change == Detaching {
            self.catch_up(life);
            self.leave_scene(life);
            return self.begin_paired(life, HookEvent::Remove);
        }
        if self.life(life).is_attached() {
            self.catch_up(life);
        }
        if change == Replacing {
            self.notify(life, HookEvent::Replace);
        }
        if matches!(change, Attached | Overwritten) {
            self.notify(life, HookEvent::Set);
        }
        if matches!(change, Attached | Reparented | Rescoped) {
            self.follow_scene(life);
        }
        if matches!(change, Reparented | Switched) {
            self.follow_activity(life);
        }
        if matches!(change, Attached | Reparented | Dirtied) {
            self.notify(life, HookEvent::Dirty);
        }
        if change == Loaded {
            self.notify(life, HookEvent::Loaded);
        }
    }

    #[inline]
    fn life(&mut self, life: usize) -> &mut Life {
        &mut self.world.lifecycle.lives[life]
    }

    /// Runs the `on_add` that is still owed, and the rest of an interrupted paired event.
    #[inline(always)]
    fn catch_up(&mut self, life: usize) {
        if self.life(life).progress == Progress::OwedAdd {
            self.life(life).progress = Progress::Attached;
            self.begin_paired(life, HookEvent::Add);
        } else if self.life(life).unfinished.is_some() {
            self.finish_paired(life);
        }
    }

    #[inline(always)]
    fn begin_paired(&mut self, life: usize, event: HookEvent) {
        let topic = HookTopic { ty: Some(self.life(life).attachment.ty), event };
        if let Some(delivery) = self.world.hooks.begin(topic) {
            self.life(life).unfinished = Some(delivery);
            self.finish_paired(life);
        }
    }

    fn finish_paired(&mut self, life: usize) {
        loop {
            let World { lifecycle, hooks, .. } = &mut *self.world;
            let Life { entity, attachment, ref mut unfinished, .. } = lifecycle.lives[life];
            let ty = Some(attachment.ty);
            match unfinished.as_mut().and_then(|delivery| hooks.advance(ty, delivery)) {
                Some(hook) => self.call(hook, entity, Some(attachment)),
                None => return *unfinished = None,
            }
        }
    }

    #[inline]
    fn leave_scene(&mut self, life: usize) {
        if !mem::take(&mut self.life(life).scene).is_none() {
            self.begin_paired(life, HookEvent::SceneExit);
        }
    }

    #[inline]
    fn follow_scene(&mut self, life: usize) {
        let entity = self.life(life).entity;
        while self.life(life).is_attached() {
            let scene = self.world.tree.scene(entity);
            match self.life(life).scene {
                entered if entered == scene => break,
                Entity::NONE => {
                    self.life(life).scene = scene;
                    self.begin_paired(life, HookEvent::SceneEnter);
                }
                _ => self.leave_scene(life),
            }
        }
    }

    fn follow_activity(&mut self, life: usize) {
        let Life { entity, attachment, is_active: told, .. } = *self.life(life);
        let is_active = self.world.storage.is_active(entity, attachment);
        if self.life(life).is_attached() && told == Some(!is_active) {
            self.life(life).is_active = Some(is_active);
            self.begin_paired(life, if is_active { HookEvent::Enable } else { HookEvent::Disable });
        }
    }

    /// Fires an event that has no counterpart, and drops it if the component goes.
    #[inline(always)]
    fn notify(&mut self, life: usize, event: HookEvent) {
        let ty = Some(self.life(life).attachment.ty);
        if let Some(delivery) = self.world.hooks.begin(HookTopic { ty, event }) {
            self.deliver(life, delivery);
        }
    }

    fn deliver(&mut self, life: usize, mut delivery: Delivery) {
        let Life { entity, attachment, .. } = *self.life(life);
        let ty = Some(attachment.ty);
        while self.life(life).is_attached()
            && let Some(hook) = self.world.hooks.advance(ty, &mut delivery)
        {
            self.call(hook, entity, Some(attachment));
        }
    }

    #[inline]
    pub(super) fn notify_despawn(&mut self, entity: Entity) {
        let topic = HookTopic { ty: None, event: HookEvent::Despawn };
        let Some(mut delivery) = self.world.hooks.begin(topic) else { return };
        while let Some(hook) = self.world.hooks.advance(None, &mut delivery) {
            self.call(hook, entity, None);
        }
    }
}
