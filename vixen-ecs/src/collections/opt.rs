use bytemuck::Zeroable;

/// An `Option` whose zero is `None`, whatever `T` is.
///
/// Zero bytes are not `None` for `Option<f32>`, `Option<bool>` or `Option<String>`, so those
/// cannot be in a component. `Opt` holds any `T`: put an `Arc` or a foreign handle in one, in a
/// field marked `#[vixen(skip)]`.
///
/// The borrowing methods return a std `Option`, which has the rest of the combinators.
///
/// ```
/// # use vixen_ecs::prelude::*;
/// let mut reward: Opt<u32> = bytemuck::Zeroable::zeroed();
/// assert_eq!(reward, Opt::None);
/// reward = Some(5).into();
/// assert_eq!(reward.as_ref().filter(|gold| **gold > 1), Some(&5));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Zeroable)]
#[zeroable(bound = "")]
#[repr(u8)]
pub enum Opt<T> {
    /// No value.
    #[default]
    None = 0,
    /// A value.
    Some(T),
}

impl<T> Opt<T> {
    /// Whether there is a value.
    pub const fn is_some(&self) -> bool {
        matches!(self, Self::Some(_))
    }

    /// Whether there is no value.
    pub const fn is_none(&self) -> bool {
        !self.is_some()
    }

    /// Borrows the value.
    pub const fn as_ref(&self) -> Option<&T> {
        match self {
            Self::None => None,
            Self::Some(value) => Some(value),
        }
    }

    /// Borrows the value mutably.
    pub const fn as_mut(&mut self) -> Option<&mut T> {
        match self {
            Self::None => None,
            Self::Some(value) => Some(value),
        }
    }

    /// Converts to the std twin.
    pub fn into_option(self) -> Option<T> {
        match self {
            Self::None => None,
            Self::Some(value) => Some(value),
        }
    }

    /// Takes the value out, leaving `None`.
    pub fn take(&mut self) -> Option<T> {
        std::mem::take(self).into_option()
    }

    /// Puts `value` in, and returns the old one.
    pub fn replace(&mut self, value: T) -> Option<T> {
        std::mem::replace(self, Self::Some(value)).into_option()
    }

    /// Borrows the value mutably, making one first if there is none.
    pub fn get_or_insert_with(&mut self, make: impl FnOnce() -> T) -> &mut T {
        if self.is_none() {
            *self = Self::Some(make());
        }
        self.as_mut().expect("a value was just put in")
    }

    /// Transforms the value.
    pub fn map<U>(self, transform: impl FnOnce(T) -> U) -> Opt<U> {
        self.into_option().map(transform).into()
    }

    /// The value, or else `fallback`.
    pub fn unwrap_or(self, fallback: T) -> T {
        self.into_option().unwrap_or(fallback)
    }

    /// The value.
    ///
    /// # Panics
    /// If there is none.
    #[track_caller]
    pub fn unwrap(self) -> T {
        self.into_option().expect("called `Opt::unwrap` on `None`")
    }
}

impl<T> From<Option<T>> for Opt<T> {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::None, Self::Some)
    }
}

impl<T> From<Opt<T>> for Option<T> {
    fn from(opt: Opt<T>) -> Self {
        opt.into_option()
    }
}

impl<T> From<T> for Opt<T> {
    fn from(value: T) -> Self {
        Self::Some(value)
    }
}

impl<T: PartialEq> PartialEq<Option<T>> for Opt<T> {
    fn eq(&self, other: &Option<T>) -> bool {
        self.as_ref() == other.as_ref()
    }
}

impl<T> IntoIterator for Opt<T> {
    type Item = T;
    type IntoIter = std::option::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.into_option().into_iter()
    }
}
