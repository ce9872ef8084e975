//! Planning an operation's events.

use std::mem;

use rustc_hash::FxHashSet;

use super::lives::{Life, Progress};
use super::{Change, Lifecycle, Operation, recycle};
use crate::entity::Entity;
use crate::storage::Attachment;
use crate::world::World;
use crate::world::hooks::Events;

#[derive(Clone, Copy)]
struct Step {
    life: usize,
    change: Change,
}

/// The plan of one operation.
#[derive(Default)]
pub(super) struct Agenda {
    steps: Vec<Step>,
    /// How many of them have begun.
    begun: usize,
    /// The entities of the first `whole_steps` steps. Only their components that have hooks are
    /// planned, so a hook that is registered meanwhile needs this to find the others.
    whole: Vec<Entity>,
    whole_steps: usize,
}

impl Agenda {
    #[inline]
    fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.whole.is_empty()
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        recycle(&mut self.steps);
        recycle(&mut self.whole);
        (self.begun, self.whole_steps) = (0, 0);
    }
}

impl Operation<'_> {
    /// Plans the events of a change that is about to be made, or of a component that is new.
    pub(in crate::world) fn plan(
        &mut self,
        entity: Entity,
        attachment: Attachment,
        change: Change,
    ) {
        let is_new = self.begins_lives(change);
        self.push_step(entity, attachment, change, is_new);
    }

    /// Fires `on_replace` at once, ahead of what is planned.
    pub(in crate::world) fn warn_of_replacing(&mut self, entity: Entity, attachment: Attachment) {
        if self.world.is_replacing_heard(entity, attachment) {
            let life = self.life_of(entity, attachment);
            self.tell(life, Change::Replacing);
        }
    }

    /// Fires the hooks of an edge at once, ahead of what is planned, and then drops it.
    pub(in crate::world) fn remove_edge(&mut self, source: Entity, edge: Attachment) {
        let life = self.life_of(source, edge);
        self.world.lifecycle.lives[life].is_detaching = true;
        self.world.lifecycle.detaching.push((source, edge));
        self.tell(life, Change::Detaching);
        self.world.lifecycle.detaching.pop();
        self.world.lifecycle.lives[life].progress = Progress::Gone;
        self.panic.catch(|| self.world.storage.discard_attachment(source, edge));
    }

    /// Removes the edges that `new` ones take the place of. The hooks of one may add another.
    pub(in crate::world) fn remove_displaced(&mut self, source: Entity, new: &[Attachment]) {
        let mut removed = 0;
        while let Some(old) =
            new.iter().find_map(|&edge| self.world.storage.displaced_by(source, edge))
        {
            let name = old.ty.name;
            assert!(
                removed < new.len() + super::DEEPEST_NESTING,
                "hooks keep putting back the `{name}` that an insert replaces; have one stop"
            );
            self.remove_edge(source, old);
            removed += 1;
        }
    }

    /// For something that the entity holds.
    fn life_of(&mut self, entity: Entity, attachment: Attachment) -> usize {
        let known = self.world.lifecycle.lives.find(entity, attachment);
        known.unwrap_or_else(|| self.world.begin_life(entity, attachment, Change::Replacing))
    }

    /// Starts a plan with entities that gain or lose all their components.
    #[inline]
    pub(in crate::world) fn plan_whole(&mut self, entities: &[Entity], change: Change) {
        let is_new = self.begins_lives(change);
        for &entity in entities {
            self.plan_hooked(entity, change, change.events(), is_new);
        }
        let agenda = self.world.lifecycle.agenda();
        agenda.whole.extend(entities.iter().copied());
        agenda.whole_steps = agenda.steps.len();
    }

    /// Plans `change` for everything that the entity holds, by name.
    pub(in crate::world) fn plan_entity(&mut self, entity: Entity, change: Change) {
        let mut attachments = mem::take(&mut self.world.lifecycle.scratch);
        attachments.clear();
        self.world.storage.attachments(entity, &mut attachments);
        attachments.iter().for_each(|&attachment| self.plan(entity, attachment, change));
        self.world.lifecycle.scratch = attachments;
    }

    /// Plans `change` for `top` and its descendants, parents first.
    pub(in crate::world) fn plan_subtree(&mut self, top: Entity, change: Change) {
        self.plan_walk(top, Some(top), change);
    }

    pub(in crate::world) fn plan_descendants(&mut self, top: Entity, change: Change) {
        self.plan_walk(top, self.world.tree.first_child(top), change);
    }

    fn plan_walk(&mut self, top: Entity, mut next: Option<Entity>, change: Change) {
        let is_new = self.begins_lives(change);
        while let Some(at) = next {
            // Any hook will do, since it may have been told too little, or may register another.
            self.plan_hooked(at, change, Events::ALL, is_new);
            next = self.world.tree.after(top, at, true);
        }
    }

    /// Whether the components that are planned next are sure to have no life yet.
    #[inline]
    fn begins_lives(&self, change: Change) -> bool {
        change == Change::Attached || self.world.lifecycle.lives.is_empty()
    }

    /// Plans `change` for what the entity holds that has a hook for one of `events`.
    #[inline(always)]
    fn plan_hooked(&mut self, entity: Entity, change: Change, events: Events, is_new: bool) {
        let World { hooks, storage, lifecycle, .. } = &mut *self.world;
        hooks.watched.list(storage, entity, events, &mut lifecycle.scratch);
        for index in 0..lifecycle.scratch.len() {
            self.push_step(entity, self.world.lifecycle.scratch[index], change, is_new);
        }
    }

    #[inline(always)]
    fn push_step(&mut self, entity: Entity, attachment: Attachment, change: Change, is_new: bool) {
        let world = &mut *self.world;
        let known = if is_new { None } else { world.lifecycle.lives.find(entity, attachment) };
        let life = known.unwrap_or_else(|| world.begin_life(entity, attachment, change));
        let told = &mut world.lifecycle.lives[life];
        match change {
            Change::Detaching => told.is_detaching = true,
            Change::Reparented | Change::Switched => {
                told.is_active.get_or_insert_with(|| world.storage.is_active(entity, attachment));
            }
            _ => {}
        }
        world.lifecycle.agenda().steps.push(Step { life, change });
    }

    /// Makes each component that is planned as attached start from how it stands now, as if the
    /// changes since had come before it.
    pub(in crate::world) fn attach_last(&mut self) {
        let Lifecycle { lives, agendas, depth, .. } = &mut self.world.lifecycle;
        let steps = &mut agendas[*depth - 1].steps;
        let attaches = |step: &Step| step.change == Change::Attached;
        let new: FxHashSet<_> =
            steps.iter().filter(|step| attaches(step)).map(|step| step.life).collect();
        steps.retain(|step| attaches(step) || !new.contains(&step.life));
        new.into_iter().for_each(|life| lives[life].is_active = None);
    }

    /// Runs what has been planned so far.
    #[inline]
    pub(in crate::world) fn run(&mut self) {
        if !self.world.lifecycle.agenda().is_empty() {
            self.run_steps();
        }
    }

    fn run_steps(&mut self) {
        loop {
            let agenda = self.world.lifecycle.agenda();
            let Some(&Step { life, change }) = agenda.steps.get(agenda.begun) else {
                return agenda.clear();
            };
            agenda.begun += 1;
            self.tell(life, change);
        }
    }
}

impl World {
    #[inline(always)]
    fn begin_life(&mut self, entity: Entity, attachment: Attachment, change: Change) -> usize {
        let (progress, scene) = if change == Change::Attached {
            self.tree.may_hear(entity);
            (Progress::OwedAdd, Entity::NONE)
        } else {
            (Progress::Attached, self.tree.scene(entity))
        };
        self.lifecycle.lives.push(Life {
            entity,
            attachment,
            progress,
            is_new: change == Change::Attached,
            is_detaching: entity == self.lifecycle.ending,
            scene,
            is_active: None,
            unfinished: None,
        })
    }

    /// Adds to the plans in progress the components that they left out for having no hook.
    pub(in crate::world) fn complete_plans(&mut self) {
        if !self.is_in_hook() {
            return;
        }
        for depth in 0..self.lifecycle.depth {
            let mut agenda = mem::take(&mut self.lifecycle.agendas[depth]);
            if (1..=agenda.whole_steps).contains(&agenda.begun) {
                let completed = self.completed(&agenda);
                agenda.steps.splice(agenda.begun..mem::take(&mut agenda.whole_steps), completed);
            }
            self.lifecycle.agendas[depth] = agenda;
        }
    }

    /// A step for each component of the agenda's whole entities that is still to come.
    fn completed(&mut self, agenda: &Agenda) -> Vec<Step> {
        let Step { life, change } = agenda.steps[agenda.begun - 1];
        let Life { entity: current, attachment: reached, .. } = self.lifecycle.lives[life];
        let mut planned = agenda.steps[agenda.begun..agenda.whole_steps].iter().peekable();
        let has_step: FxHashSet<_> = planned.clone().map(|step| step.life).collect();
        let mut steps = Vec::new();
        let mut attachments = Vec::new();
        for &entity in agenda.whole.iter().skip_while(|&&entity| entity != current) {
            let first = steps.len();
            while let Some(&step) =
                planned.next_if(|step| self.lifecycle.lives[step.life].entity == entity)
            {
                steps.push(step);
            }
            self.storage.attachments(entity, &mut attachments);
            for attachment in
                attachments.drain(..).filter(|held| entity != current || held.ty > reached.ty)
            {
                let life = match self.lifecycle.lives.find(entity, attachment) {
                    None => self.begin_life(entity, attachment, change),
                    // It is planned already, or was attached by a hook.
                    Some(life) if self.lifecycle.lives[life].is_new || has_step.contains(&life) => {
                        continue;
                    }
                    Some(life) => life,
                };
                steps.push(Step { life, change });
            }
            steps[first..].sort_by_key(|step| self.lifecycle.lives[step.life].attachment.ty);
        }
        steps
    }
}
