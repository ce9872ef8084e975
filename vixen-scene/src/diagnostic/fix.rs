//! What would mend the cause of a diagnostic.

use std::fmt::{self, Display};

/// An edit of the row that a diagnostic is in.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Fix {
    /// Writes a value at the diagnostic's path.
    Set(String),
    /// Turns this component of an instance or a part into a `set` for each field that it writes.
    Narrow(String),
}

impl Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Set(value) => write!(f, "write {value}"),
            Self::Narrow(name) => write!(f, "move the fields of {name} into `set`"),
        }
    }
}
