//! Commands that wait for the world.
//!
//! They lie side by side in one buffer of bytes, in *runs* of one type. So queueing one allocates
//! nothing and looks nothing up, and a run can be applied as a whole.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::{self, MaybeUninit};
use std::ptr;
use std::time::Duration;

use super::command::{Application, Command, Role, Subjects};
use crate::unwind::FirstPanic;

#[derive(Default)]
pub struct Queue {
    runs: Vec<CommandRun>,
    /// The commands of each run in turn, with no regard to their alignment.
    bytes: Vec<MaybeUninit<u8>>,
    pub(super) subjects: Subjects,
    /// For each job of a `par_for_each_with`, its commands and how many of them spawn.
    pub(super) of_jobs: Vec<(Queue, usize)>,
    /// On applying it, in the last run that was measured.
    pub(super) spent: Duration,
}

/// Applies or else drops so many commands, and returns the place after them.
type Consume =
    unsafe fn(*const u8, usize, Option<&mut Application<'_>>, &mut FirstPanic) -> *const u8;

#[derive(Clone, Copy)]
struct CommandRun {
    /// Soundness rests on this being made for the type of the commands.
    consume: Consume,
    role: Role,
    count: usize,
}

/// The commands of a run that have yet to be taken, which it owns.
pub(super) struct Waiting<C> {
    next: *const C,
    left: usize,
    owns: PhantomData<C>,
}

impl<C> Iterator for Waiting<C> {
    type Item = C;

    #[inline(always)]
    fn next(&mut self) -> Option<C> {
        if self.left == 0 {
            return None;
        }
        self.left -= 1;
        let command = self.next;
        self.next = command.wrapping_add(1);
        // SAFETY: a command lies there, and is now behind `next`, so it is read once.
        Some(unsafe { command.read_unaligned() })
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<C> ExactSizeIterator for Waiting<C> {}

/// # Safety
/// So many commands of this type lie from `first` on, and are never used again.
unsafe fn consume<C: Command>(
    first: *const u8,
    count: usize,
    application: Option<&mut Application<'_>>,
    panic: &mut FirstPanic,
) -> *const u8 {
    let mut waiting = Waiting::<C> { next: first.cast(), left: count, owns: PhantomData };
    if let Some(application) = application {
        C::apply(&mut waiting, application, panic);
    }
    for command in waiting {
        panic.catch(|| drop(command));
    }
    first.wrapping_add(count * size_of::<C>())
}

impl Queue {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    #[inline(always)]
    pub(super) fn push<C: Command>(&mut self, command: C) {
        const { assert!(!matches!(C::ROLE, Role::Remove) || size_of::<C>() == 0) };
        self.bytes.reserve(size_of::<C>());
        let consume = consume::<C> as Consume;
        match self.runs.last_mut() {
            // Two functions at one address have the same code, so either will do for both types.
            Some(run) if ptr::fn_addr_eq(run.consume, consume) && run.role == C::ROLE => {
                run.count += 1
            }
            _ => self.runs.push(CommandRun { consume, role: C::ROLE, count: 1 }),
        }
        let end = self.bytes.len();
        // SAFETY: there is room, and any bytes are a `MaybeUninit`. A command is `Send + Sync`.
        unsafe {
            self.bytes.as_mut_ptr().add(end).cast::<C>().write_unaligned(command);
            self.bytes.set_len(end + size_of::<C>());
        }
    }

    #[inline]
    pub(super) fn last_role(&self) -> Option<Role> {
        Some(self.runs.last()?.role)
    }

    /// Takes back the last command, which is a [`Role::Remove`], and so has no bytes.
    #[inline]
    pub(super) fn pop_removal(&mut self) {
        let run =
            self.runs.last_mut().filter(|run| run.role == Role::Remove).expect("it is a removal");
        run.count -= 1;
        if run.count == 0 {
            self.runs.pop();
        }
    }

    /// Takes over the commands of `other`.
    pub(super) fn append(&mut self, other: &mut Self) {
        self.runs.reserve(other.runs.len());
        self.bytes.append(&mut other.bytes);
        self.runs.append(&mut other.runs);
        self.subjects.changes.append(&mut other.subjects.changes);
    }

    /// Applies every command in order, or without an application drops them.
    pub(super) fn consume(
        &mut self,
        mut application: Option<&mut Application<'_>>,
        panic: &mut FirstPanic,
    ) {
        // If this should unwind, the rest are leaked.
        let mut runs = mem::take(&mut self.runs);
        let mut bytes = mem::take(&mut self.bytes);
        let mut next = bytes.as_ptr().cast();
        for run in runs.drain(..) {
            // SAFETY: the commands of the runs follow one another, and each run is consumed once.
            next = unsafe { (run.consume)(next, run.count, application.as_deref_mut(), panic) };
        }
        bytes.clear();
        self.runs = runs;
        self.bytes = bytes;
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let mut panic = FirstPanic::default();
        self.consume(None, &mut panic);
        // A second panic would abort the process.
        if !std::thread::panicking() {
            panic.resume();
        }
    }
}
