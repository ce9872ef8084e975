//! The types of command, and how a run of each is applied.
//!
//! Each leaves the world as the calls that it stands for would, one by one.

use std::mem;

use super::RunFailure;
use super::name::SystemName;
use super::queue::{Queue, Waiting};
use crate::entity::Entity;
use crate::error::{Error, Phrase};
use crate::storage::{Bundle, BundleInfo, InfoOf};
use crate::unwind::FirstPanic;
use crate::world::World;

pub(super) trait Command: Sized + Send + Sync + 'static {
    const ROLE: Role = Role::Other;

    fn apply(run: &mut Waiting<Self>, application: &mut Application<'_>, panic: &mut FirstPanic);
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Insert,
    Remove,
    Other,
}

/// The entities that a queue's commands are about, where a command does not hold its own.
#[derive(Default)]
pub(super) struct Subjects {
    /// One for each [`Spawn`].
    pub(super) handles: Vec<Entity>,
    /// One for each [`Insert`] and [`Remove`].
    pub(super) changes: Vec<Change>,
}

/// What is done to one entity. A removal and an insert that follow one another are one change, so
/// that its row moves once.
#[derive(Clone, Copy)]
pub(super) struct Change {
    entity: Entity,
    removal: Option<&'static Removal>,
    is_removal_first: bool,
}

pub(super) struct Removal {
    info: fn() -> &'static BundleInfo,
    apply: fn(&mut World, Entity) -> Result<(), Error>,
}

/// Whether a command that cannot be made is reported.
pub(super) const MUST: bool = true;
pub(super) const MAY: bool = false;

/// A system cannot test what will hold once its commands apply, so it gets other advice.
pub(super) fn advise(twin: &'static str) -> impl Fn(Error) -> Error {
    move |error| error.advising_twin(twin)
}

#[inline(always)]
fn reported<const IS_REPORTED: bool>(
    outcome: Result<(), Error>,
    twin: &'static str,
) -> Result<(), Error> {
    if IS_REPORTED { outcome.map_err(advise(twin)) } else { Ok(()) }
}

/// One system's commands while they are applied.
pub(super) struct Application<'a> {
    world: &'a mut World,
    system: &'a SystemName,
    failures: &'a mut Vec<RunFailure>,
    handles: &'a [Entity],
    changes: &'a [Change],
}

impl Application<'_> {
    #[inline(always)]
    fn attempt(
        &mut self,
        panic: &mut FirstPanic,
        call: impl FnOnce(&mut World) -> Result<(), Error>,
    ) {
        if let Some(Err(error)) = panic.catch(|| call(self.world)) {
            self.failures.push(RunFailure::new(self.system, error));
        }
    }

    #[inline(always)]
    fn next_change(&mut self) -> Change {
        *self.changes.split_off_first().expect("each has its change")
    }

    #[inline]
    fn remove(&mut self, panic: &mut FirstPanic, change: Change) {
        if let Some(removal) = change.removal {
            self.attempt(panic, |world| (removal.apply)(world, change.entity));
        }
    }
}

impl Queue {
    /// The handles that it has promised must be held. A panic is kept until the rest are applied.
    pub(super) fn apply(
        &mut self,
        world: &mut World,
        system: &SystemName,
        failures: &mut Vec<RunFailure>,
        panic: &mut FirstPanic,
    ) {
        let subjects = mem::take(&mut self.subjects);
        let Subjects { handles, changes } = &subjects;
        self.consume(Some(&mut Application { world, system, failures, handles, changes }), panic);
        self.subjects = subjects;
        self.forget_subjects();
    }

    pub(super) fn discard(&mut self, panic: &mut FirstPanic) {
        self.consume(None, panic);
        self.forget_subjects();
    }

    fn forget_subjects(&mut self) {
        self.subjects.handles.clear();
        self.subjects.changes.clear();
    }

    /// The last command's change, if that has this role and is about `entity`.
    #[inline(always)]
    fn last_change(&mut self, role: Role, entity: Entity) -> Option<&mut Change> {
        let is_last = self.last_role() == Some(role);
        self.subjects.changes.last_mut().filter(|change| is_last && change.entity == entity)
    }

    #[inline(always)]
    pub(super) fn push_insert<B: Bundle, const IS_REPORTED: bool>(
        &mut self,
        entity: Entity,
        bundle: B,
    ) {
        // A type that is given twice panics here, and so takes no other command with it.
        InfoOf::<B>::get();
        if self.last_change(Role::Remove, entity).is_some() {
            self.pop_removal();
        } else {
            self.subjects.changes.push(Change { entity, removal: None, is_removal_first: false });
        }
        self.push(Insert::<B, IS_REPORTED>(bundle));
    }

    #[inline(always)]
    pub(super) fn push_remove<B: Bundle, const IS_REPORTED: bool>(&mut self, entity: Entity) {
        InfoOf::<B>::get();
        let removal = Some(
            &const {
                Removal {
                    info: B::bundle_info,
                    apply: |world, entity| {
                        reported::<IS_REPORTED>(world.remove::<B>(entity).map(drop), "try_remove")
                    },
                }
            },
        );
        match self.last_change(Role::Insert, entity) {
            Some(change) if change.removal.is_none() => change.removal = removal,
            _ => {
                self.subjects.changes.push(Change { entity, removal, is_removal_first: true });
                self.push(Remove);
            }
        }
    }
}

/// Any call on the world.
pub(super) struct Call<F>(pub(super) F);

impl<F: FnOnce(&mut World) -> Result<(), Error> + Send + Sync + 'static> Command for Call<F> {
    #[inline]
    fn apply(run: &mut Waiting<Self>, application: &mut Application<'_>, panic: &mut FirstPanic) {
        for Call(call) in run {
            application.attempt(panic, call);
        }
    }
}

pub(super) struct Spawn<B>(pub(super) B);

impl<B: Bundle> Command for Spawn<B> {
    #[inline]
    fn apply(run: &mut Waiting<Self>, application: &mut Application<'_>, panic: &mut FirstPanic) {
        let handles = application.handles.split_off(..run.len()).expect("each has its handle");
        let mut bundles = run.map(|Spawn(bundle)| bundle);
        panic.catch(|| application.world.spawn_held_unheard(handles, &mut bundles));
        if bundles.len() > 0 {
            spawn_one_by_one(
                &handles[handles.len() - bundles.len()..],
                bundles,
                application,
                panic,
            );
        }
    }
}

#[inline(never)]
fn spawn_one_by_one<B: Bundle>(
    handles: &[Entity],
    bundles: impl Iterator<Item = B>,
    application: &mut Application<'_>,
    panic: &mut FirstPanic,
) {
    for (&entity, bundle) in handles.iter().zip(bundles) {
        application
            .attempt(panic, |world| spawn_as(world, &[entity], |world| Ok(world.spawn(bundle))));
    }
}

/// Lets an ordinary spawn take the promised handles, by making them the next to be handed out.
#[inline]
pub(super) fn spawn_as<R>(
    world: &mut World,
    promised: &[Entity],
    spawn: impl FnOnce(&mut World) -> Result<R, Error>,
) -> Result<(), Error> {
    let mut panic = FirstPanic::default();
    let result = panic.catch(|| {
        match promised.iter().rev().find(|&&entity| !world.storage.offer_handle(entity)) {
            None => spawn(world).map(drop),
            Some(&lost) => Err(Phrase::DEAD.of(lost, "be spawned in a world that was replaced")),
        }
    });
    if !matches!(result, Some(Ok(()))) {
        promised.iter().for_each(|&entity| world.storage.revoke_handle(entity));
    }
    panic.resume();
    result.unwrap_or(Ok(()))
}

pub(super) struct Despawn(pub(super) Entity);

impl Command for Despawn {
    fn apply(run: &mut Waiting<Self>, application: &mut Application<'_>, panic: &mut FirstPanic) {
        for Despawn(entity) in run {
            // It fails only if the entity is gone, which is no failure here.
            panic.catch(|| _ = application.world.despawn(entity));
        }
    }
}

struct Remove;

impl Command for Remove {
    const ROLE: Role = Role::Remove;

    fn apply(run: &mut Waiting<Self>, application: &mut Application<'_>, panic: &mut FirstPanic) {
        for Remove in run {
            let change = application.next_change();
            application.remove(panic, change);
        }
    }
}

struct Insert<B, const IS_REPORTED: bool>(B);

impl<B: Bundle, const IS_REPORTED: bool> Command for Insert<B, IS_REPORTED> {
    const ROLE: Role = Role::Insert;

    #[inline]
    fn apply(run: &mut Waiting<Self>, application: &mut Application<'_>, panic: &mut FirstPanic) {
        for Insert(mut bundle) in run {
            let change = application.next_change();
            let entity = change.entity;
            if let Some(removal) = change.removal {
                match panic
                    .catch(|| application.world.replace_unheard(entity, (removal.info)(), bundle))
                {
                    Some(Err(refused)) => bundle = refused,
                    Some(Ok(())) | None => continue,
                }
            }
            if change.is_removal_first {
                application.remove(panic, change);
            }
            application.attempt(panic, |world| {
                reported::<IS_REPORTED>(world.insert(entity, bundle), "try_insert")
            });
            if !change.is_removal_first {
                application.remove(panic, change);
            }
        }
    }
}
