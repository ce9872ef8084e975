//! What a system is called.

use std::fmt;
use std::panic::Location;

#[derive(Clone, Copy)]
pub struct SystemName {
    /// What `named` has given, or else the name of its type.
    pub(super) given: &'static str,
    /// How many earlier systems of its schedule were given the same.
    pub(super) namesakes: u32,
    /// Where a closure was added. Code moves, so this is no part of the name.
    pub(super) place: Option<&'static Location<'static>>,
}

impl SystemName {
    pub(super) fn new(given: &'static str) -> Self {
        Self { given, namesakes: 0, place: None }
    }

    pub(super) fn is_of_a_closure(&self) -> bool {
        self.given.ends_with("{{closure}}")
    }
}

impl fmt::Display for SystemName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Numbered(self.given, self.namesakes).fmt(f)
    }
}

/// A name that so many others have had before.
pub(super) struct Numbered<Name>(pub(super) Name, pub(super) u32);

impl<Name: fmt::Display> fmt::Display for Numbered<Name> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self(name, 0) => name.fmt(f),
            Self(name, namesakes) => write!(f, "{name} #{}", namesakes + 1),
        }
    }
}

/// What follows a name where it is shown: a closure's place in brackets, or nothing.
pub(super) fn shown_place(place: Option<&Location<'_>>) -> impl fmt::Display {
    fmt::from_fn(move |f| match place {
        Some(place) => write!(f, " ({}:{})", place.file(), place.line()),
        None => Ok(()),
    })
}
