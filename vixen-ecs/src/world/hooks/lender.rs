//! Sharing a value without touching its count.

use std::sync::Arc;

/// Keeps a second reference to lend. Cloning and dropping an `Arc` would cost more than many hooks do.
pub(in crate::world) struct Lender<T: ?Sized> {
    pub(in crate::world) shared: Arc<T>,
    spare: Option<Arc<T>>,
}

impl<T: ?Sized> Lender<T> {
    pub(in crate::world) fn new(shared: Arc<T>) -> Self {
        Self { shared, spare: None }
    }

    #[inline]
    pub(in crate::world) fn lend(&mut self) -> Arc<T> {
        self.spare.take().unwrap_or_else(|| self.shared.clone())
    }

    /// Returns one that is not needed, or was not lent from here.
    #[inline]
    pub(in crate::world) fn take_back(&mut self, lent: Arc<T>) -> Option<Arc<T>> {
        if self.spare.is_none() && Arc::ptr_eq(&lent, &self.shared) {
            self.spare.replace(lent)
        } else {
            Some(lent)
        }
    }
}

impl<T: Default> Default for Lender<T> {
    fn default() -> Self {
        Self::new(Arc::default())
    }
}
