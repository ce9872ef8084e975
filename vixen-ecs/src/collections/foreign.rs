use bytemuck::Zeroable;

use super::Opt;

/// Holds a value of another crate's type in a component, or nothing, which is its zero.
///
/// Any `T: Serialize + DeserializeOwned + Clone` can then be saved. A file has it as `None`, or as
/// `Some(..)` around what ron writes for `T`. Inside that, serde's rules hold and not Vixen's: a
/// missing field is an error or its serde default, and an [`Entity`](crate::Entity) is not remapped.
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Zeroable)]
#[zeroable(bound = "")]
pub struct Foreign<T>(pub(crate) Opt<T>);

impl<T> Foreign<T> {
    /// The value, unless this is zero.
    pub fn get(&self) -> Option<&T> {
        self.0.as_ref()
    }

    /// The value, unless this is zero.
    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.0.as_mut()
    }

    /// The value, which `make` gives first if this is zero.
    pub fn get_or_insert_with(&mut self, make: impl FnOnce() -> T) -> &mut T {
        self.0.get_or_insert_with(make)
    }
}

impl<T> Default for Foreign<T> {
    fn default() -> Self {
        Self(Opt::None)
    }
}

impl<T> From<T> for Foreign<T> {
    fn from(value: T) -> Self {
        Self(Opt::Some(value))
    }
}
