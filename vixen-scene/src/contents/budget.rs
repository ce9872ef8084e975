//! Counting what a reader allocates.

use vixen_ecs::TypeInfo;

use super::measure::bytes_for_each;

/// The bytes that some values take so far, and the most that may be allocated.
#[derive(Default)]
pub(crate) struct Budget {
    pub(crate) spent: u64,
    allowed: u64,
}

impl Budget {
    pub(crate) fn of(allowed: u64) -> Self {
        Self { spent: 0, allowed }
    }

    pub(crate) fn room(&self) -> u64 {
        self.allowed.saturating_sub(self.spent)
    }

    pub(crate) fn is_exceeded(&self) -> bool {
        self.spent > self.allowed
    }

    /// Counts `bytes`. `None` if they may not be allocated.
    pub(crate) fn spend(&mut self, bytes: u64) -> Option<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.is_exceeded() { None } else { Some(()) }
    }

    pub(crate) fn spend_on_each(&mut self, count: usize, size: usize) -> Option<()> {
        self.spend((count as u64).saturating_mul(size as u64))
    }

    /// Counts what a value of this form allocates for its children, if anything.
    pub(crate) fn spend_on_children(&mut self, info: &TypeInfo, form: usize) -> Option<()> {
        match bytes_for_each(info) {
            0 => Some(()),
            size => self.spend_on_each(form, size),
        }
    }
}
