use std::hash::{Hash, Hasher};
use std::{fmt, mem};

use bytemuck::Zeroable;

/// Holds a value of another crate's type in a component, or nothing, which is its zero.
///
/// Any `T: Serialize + DeserializeOwned + Clone` can then be saved. A file has it as `None`, or as
/// `Some(..)` around what ron writes for `T`. Inside that, serde's rules hold and not Vixen's: a
/// missing field is an error or its serde default. An [`Entity`](crate::Entity) in it follows its
/// target, and a `HashMap` or a `HashSet` is written in one order, whatever its hasher does.
///
/// ```
/// use std::time::Duration;
///
/// use bytemuck::Zeroable;
/// use vixen_ecs::Foreign;
/// use vixen_ecs::prelude::*;
///
/// #[derive(Clone, Zeroable, Component)]
/// struct Fuse(Foreign<Duration>);
///
/// assert_eq!(Fuse::zeroed().0.get(), None);
/// let mut fuse = Fuse(Duration::from_secs(3).into());
/// *fuse.0.get_mut().unwrap() /= 2;
/// assert_eq!(fuse.0.get(), Some(&Duration::from_millis(1500)));
/// ```
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
pub struct Foreign<T>(Holding<T>);

#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(u8)]
enum Holding<T> {
    Nothing = 0,
    Value(T),
    /// From a file that has the bits of handles where later versions have ids.
    Unlinked(T),
}

impl<T> Foreign<T> {
    /// The value, unless this is zero.
    pub fn get(&self) -> Option<&T> {
        match &self.0 {
            Holding::Nothing => None,
            Holding::Value(value) | Holding::Unlinked(value) => Some(value),
        }
    }

    /// The value, unless this is zero.
    pub fn get_mut(&mut self) -> Option<&mut T> {
        if self.is_unlinked() {
            self.rewrap(Holding::Value);
        }
        match &mut self.0 {
            Holding::Nothing => None,
            Holding::Value(value) | Holding::Unlinked(value) => Some(value),
        }
    }

    /// The value, which `make` gives first if this is zero.
    pub fn get_or_insert_with(&mut self, make: impl FnOnce() -> T) -> &mut T {
        if self.get().is_none() {
            self.0 = Holding::Value(make());
        }
        self.get_mut().expect("it has a value")
    }

    pub(crate) fn is_unlinked(&self) -> bool {
        matches!(self.0, Holding::Unlinked(_))
    }

    pub(crate) fn unlink(&mut self) {
        self.rewrap(Holding::Unlinked);
    }

    fn rewrap(&mut self, wrap: fn(T) -> Holding<T>) {
        if let Holding::Value(value) | Holding::Unlinked(value) = mem::take(self).0 {
            self.0 = wrap(value);
        }
    }
}

impl<T> Default for Foreign<T> {
    fn default() -> Self {
        Self(Holding::Nothing)
    }
}

impl<T> From<T> for Foreign<T> {
    fn from(value: T) -> Self {
        Self(Holding::Value(value))
    }
}

impl<T: fmt::Debug> fmt::Debug for Foreign<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Foreign").field(&self.get()).finish()
    }
}

impl<T: Eq> Eq for Foreign<T> {}

impl<T: PartialEq> PartialEq for Foreign<T> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<T: Hash> Hash for Foreign<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.get().hash(state);
    }
}
