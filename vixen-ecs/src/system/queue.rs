//! Commands that wait for the world.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::mem;

use rustc_hash::FxHashMap;

use super::RunFailure;
use super::name::SystemName;
use crate::entity::Entity;
use crate::error::Error;
use crate::storage::Storage;
use crate::unwind::FirstPanic;
use crate::world::World;

pub(super) trait Command:
    FnOnce(&mut World) -> Result<(), Error> + Send + Sync + 'static
{
}

impl<C: FnOnce(&mut World) -> Result<(), Error> + Send + Sync + 'static> Command for C {}

/// Each type of command waits in a typed lane of its own, which keeps its capacity. So there is
/// no allocation for a command, and no buffer of raw bytes.
#[derive(Default)]
pub struct Queue {
    lanes: Vec<Box<dyn Lane>>,
    lane_by_type: FxHashMap<TypeId, usize>,
    order: Vec<CommandRun>,
    /// How many handles spawns have returned, which storage has yet to set aside.
    promised: usize,
}

/// Consecutive commands of one type, from one system.
struct CommandRun {
    command: TypeId,
    lane: usize,
    count: usize,
    /// The address of the system's own name, which is quicker to compare.
    sender: usize,
    system: SystemName,
}

trait Lane: Any + Send + Sync {
    fn apply(
        &mut self,
        run: &CommandRun,
        world: &mut World,
        failures: &mut Vec<RunFailure>,
        panic: &mut FirstPanic,
    );
    fn clear(&mut self);
}

impl<C: Command> Lane for VecDeque<C> {
    fn apply(
        &mut self,
        run: &CommandRun,
        world: &mut World,
        failures: &mut Vec<RunFailure>,
        panic: &mut FirstPanic,
    ) {
        for command in self.drain(..run.count) {
            if let Some(Err(error)) = panic.catch(|| command(world)) {
                failures.push(RunFailure::new(&run.system, error));
            }
        }
    }

    fn clear(&mut self) {
        VecDeque::clear(self);
    }
}

impl Queue {
    #[inline]
    pub(super) fn push<C: Command>(&mut self, system: &SystemName, command: C) {
        let sender = std::ptr::from_ref(system).addr();
        let continues = |run: &CommandRun| run.command == TypeId::of::<C>() && run.sender == sender;
        if !self.order.last().is_some_and(continues) {
            let lane = *self.lane_by_type.entry(TypeId::of::<C>()).or_insert_with(|| {
                self.lanes.push(Box::new(VecDeque::<C>::new()));
                self.lanes.len() - 1
            });
            self.order.push(CommandRun {
                command: TypeId::of::<C>(),
                lane,
                count: 0,
                sender,
                system: *system,
            });
        }
        let run = self.order.last_mut().expect("a run was just begun");
        let lane: &mut dyn Any = &mut *self.lanes[run.lane];
        lane.downcast_mut::<VecDeque<C>>().expect("lanes go by type").push_back(command);
        run.count += 1;
    }

    /// The handle of the next spawn. Nothing else spawns while systems run, so it is certain.
    #[inline]
    pub(super) fn promise(&mut self, storage: &Storage) -> Entity {
        let entity = storage.slots().peek(self.promised);
        self.promised += 1;
        entity
    }

    /// The handles of the next `count` spawns. If they cannot fit, it panics and promises none.
    pub(super) fn promise_many(&mut self, storage: &Storage, count: usize) -> Vec<Entity> {
        storage.slots().assert_room(self.promised.saturating_add(count));
        (0..count).map(|_| self.promise(storage)).collect()
    }

    /// Applies every command, in order. A panic in one goes on once the rest have been applied.
    pub(super) fn apply(&mut self, world: &mut World, failures: &mut Vec<RunFailure>) {
        if self.order.is_empty() {
            return;
        }
        // Set aside first, so that hooks that spawn get other handles.
        world.storage.hold_handles(mem::take(&mut self.promised));
        let mut panic = FirstPanic::default();
        for run in self.order.drain(..) {
            self.lanes[run.lane].apply(&run, world, failures, &mut panic);
        }
        panic.resume();
    }

    /// Drops every command. The handles that were promised never come alive.
    pub(super) fn discard(&mut self, world: &mut World, panic: &mut FirstPanic) {
        let count = mem::take(&mut self.promised);
        let promised: Vec<_> =
            (0..count).map(|skipped| world.storage.slots().peek(skipped)).collect();
        world.storage.hold_handles(count);
        promised.into_iter().for_each(|entity| world.storage.revoke_handle(entity));
        self.order.clear();
        self.lanes.iter_mut().for_each(|lane| _ = panic.catch(|| lane.clear()));
    }
}
