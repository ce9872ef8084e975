//! The one path on which hooks fire.
//!
//! An operation plans its events, makes its change, and then runs the plan. Hooks may start
//! operations of their own meanwhile, so each component in a plan has a [`Life`](lives::Life):
//! what its hooks have been told so far. A step tells them only what they do not know yet, which
//! is why paired events alternate whatever hooks do.

mod agenda;
mod change;
mod lives;
mod telling;

pub(in crate::world) use change::Change;

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Loan;
use super::lender::Lender;
use crate::entity::Entity;
use crate::storage::{Attachment, SlotSet, grown_to};
use crate::unwind::FirstPanic;
use crate::world::World;
use agenda::Agenda;
use lives::Lives;

const DEEPEST_NESTING: usize = 128;

/// A buffer with room for more entries than this is freed when its operation ends.
const MOST_KEPT: usize = 1 << 16;

/// The state of the operations in progress. Between them it holds only spare capacity.
#[derive(Default)]
pub(in crate::world) struct Lifecycle {
    depth: usize,
    /// Identifies this world to its operations. They set it on finding that a hook has taken
    /// the world away from under them, since they will never end.
    orphaned: Lender<AtomicBool>,
    /// Set from a nesting overflow until the outermost hook returns, to stop the recursion.
    is_muted: bool,
    /// Names the innermost hook that is running.
    hook_name: &'static str,
    lives: Lives,
    /// One for each depth, the outermost first.
    agendas: Vec<Agenda>,
    scratch: Vec<Attachment>,
    /// What `remove` is detaching, the innermost last.
    detaching: Vec<(Entity, Attachment)>,
    /// The entity that is losing all its components.
    ending: Entity,
    pub(in crate::world) despawning: SlotSet,
    pub(in crate::world) deferred: VecDeque<Entity>,
}

impl Lifecycle {
    pub(in crate::world) fn shrink_to_fit(&mut self) {
        if self.is_idle() {
            self.reset();
        }
    }

    #[cold]
    fn reset(&mut self) {
        *self = Self::default();
    }

    /// Whether no operation is in progress, not even one that has lost its world.
    #[inline]
    pub(in crate::world) fn is_idle(&self) -> bool {
        self.depth == 0
    }

    #[inline]
    fn agenda(&mut self) -> &mut Agenda {
        &mut self.agendas[self.depth - 1]
    }
}

impl World {
    #[inline]
    pub(crate) fn is_in_hook(&self) -> bool {
        self.lifecycle.depth > 0 && !self.lifecycle.orphaned.shared.load(Relaxed)
    }

    pub(crate) fn refuse_inside_hooks(&self, action: &str) {
        assert!(
            !self.is_in_hook(),
            "cannot {action} inside a hook of `{}`, half way through an operation",
            self.lifecycle.hook_name
        );
    }

    /// For an entity that is alive.
    #[inline]
    pub(in crate::world) fn is_despawning(&self, entity: Entity) -> bool {
        self.is_in_hook() && self.lifecycle.despawning.contains(entity)
    }

    /// For something that the entity holds.
    #[inline]
    pub(in crate::world) fn is_detaching(&self, entity: Entity, attachment: Attachment) -> bool {
        let Lifecycle { ending, detaching, .. } = &self.lifecycle;
        self.is_in_hook() && (*ending == entity || detaching.contains(&(entity, attachment)))
    }

    /// Runs `body`, and then its plan. The first panic, of a hook or of a `Drop`, goes on only
    /// when the whole operation is done.
    pub(in crate::world) fn operate<R>(&mut self, body: impl FnOnce(&mut Operation<'_>) -> R) -> R {
        let mut operation = Operation::begin(self);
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

pub(in crate::world) struct Operation<'w> {
    pub(in crate::world) world: &'w mut World,
    orphaned: Arc<AtomicBool>,
    pub(in crate::world) panic: FirstPanic,
}

impl<'w> Operation<'w> {
    #[inline(always)]
    fn begin(world: &'w mut World) -> Self {
        let lifecycle = &mut world.lifecycle;
        if lifecycle.orphaned.shared.load(Relaxed) {
            lifecycle.reset();
        }
        grown_to(&mut lifecycle.agendas, lifecycle.depth);
        lifecycle.depth += 1;
        Self { orphaned: lifecycle.orphaned.lend(), world, panic: FirstPanic::default() }
    }

    #[inline]
    fn has_its_world(&self) -> bool {
        Arc::ptr_eq(&self.orphaned, &self.world.lifecycle.orphaned.shared)
            && !self.orphaned.load(Relaxed)
    }

    #[inline(always)]
    fn end(mut self, mut aborted: FirstPanic) {
        while self.has_its_world() {
            let lifecycle = &mut self.world.lifecycle;
            lifecycle.agenda().clear();
            if lifecycle.depth == 1 {
                lifecycle.lives.clear();
                if let Some(entity) = lifecycle.deferred.pop_front() {
                    aborted.catch(|| self.despawn_tree(entity));
                    continue;
                }
            }
            lifecycle.depth -= 1;
            break;
        }
        self.world.lifecycle.orphaned.take_back(self.orphaned);
        aborted.resume();
        self.panic.resume();
    }

    /// Fires the hooks of `attachments`, which the caller takes out of storage next.
    pub(in crate::world) fn detach(&mut self, entity: Entity, attachments: &[Attachment]) {
        let outer = self.world.lifecycle.detaching.len();
        for &attachment in attachments {
            self.world.lifecycle.detaching.push((entity, attachment));
            self.plan(entity, attachment, Change::Detaching);
        }
        self.run();
        let lifecycle = &mut self.world.lifecycle;
        lifecycle.detaching.truncate(outer);
        attachments.iter().for_each(|&attachment| lifecycle.lives.end(entity, attachment));
    }

    /// Fires the hooks of an entity that the outermost operation takes out of storage next.
    #[inline]
    pub(in crate::world) fn detach_all(&mut self, entity: Entity) {
        self.notify_despawn(entity);
        if self.world.storage.may_have_edges(entity) {
            self.remove_edges_to(entity);
        }
        self.world.lifecycle.ending = entity;
        self.plan_whole(&[entity], Change::Detaching);
        self.run();
        self.world.lifecycle.ending = Entity::NONE;
        self.world.lifecycle.lives.clear();
    }

    /// One by one, since a hook may remove the later ones, and so save their sources.
    fn remove_edges_to(&mut self, target: Entity) {
        while let Some((source, edge)) = { self.world.storage.edges_to(target).next() } {
            self.remove_edge(source, edge);
            self.world.lifecycle.lives.clear();
            if edge.ty.relation().is_some_and(|rules| rules.despawns_with_target) {
                self.world.lifecycle.deferred.push_back(source);
            }
        }
    }

    #[inline(always)]
    fn call(&mut self, hook: Loan, entity: Entity, attachment: Option<Attachment>) {
        let name = attachment.map_or("on_despawn", |attachment| attachment.ty.type_name);
        let world = &mut *self.world;
        if world.lifecycle.is_muted {
            return;
        }
        let outer_name = mem::replace(&mut world.lifecycle.hook_name, name);
        // If the closure borrowed the loan, that would have to go through memory.
        let callback = &*hook.callback;
        self.panic.catch(|| {
            if world.lifecycle.depth > DEEPEST_NESTING {
                world.lifecycle.is_muted = true;
                panic!("hooks are nested more than {DEEPEST_NESTING} deep, at `{name}`; does one trigger itself?");
            }
            callback(world, entity, attachment.map_or(0, |attachment| attachment.key));
        });
        if !self.has_its_world() {
            self.abandon(name);
        }
        // A hook that has removed itself is dropped here.
        if let Some(unkept) = self.world.hooks.take_back(hook) {
            self.panic.catch(|| drop(unkept));
        }
        self.world.lifecycle.hook_name = outer_name;
        self.world.lifecycle.is_muted &= self.world.lifecycle.depth > 1;
    }

    #[cold]
    fn abandon(&mut self, hook_name: &str) -> ! {
        self.orphaned.store(true, Relaxed);
        mem::take(&mut self.panic).resume();
        panic!("a hook of `{hook_name}` replaced the world; do that outside hooks");
    }
}

/// Empties a buffer for the next operation.
#[inline]
fn recycle<T>(buffer: &mut Vec<T>) {
    buffer.clear();
    if buffer.capacity() > MOST_KEPT {
        *buffer = Vec::new();
    }
}
