use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use bytemuck::Zeroable;

use super::Opt;

/// A `String` whose zero is empty. It derefs to `str`.
///
/// ```
/// # use vixen_ecs::prelude::*;
/// let mut title = Text::from("Ash");
/// title.push_str("es");
/// assert_eq!(title, "Ashes");
/// title.clear();
/// assert_eq!(title, Text::new());
/// ```
#[derive(Clone, Default, Zeroable)]
pub struct Text(Opt<String>);

impl Text {
    /// An empty text, which allocates nothing.
    pub const fn new() -> Self {
        Self(Opt::None)
    }

    /// The characters.
    #[inline]
    pub fn as_str(&self) -> &str {
        self.0.as_ref().map_or("", String::as_str)
    }

    /// The `String` inside, for the methods that `Text` does not repeat.
    pub fn as_mut_string(&mut self) -> &mut String {
        self.0.get_or_insert_with(String::new)
    }

    /// Appends `character`.
    pub fn push(&mut self, character: char) {
        self.as_mut_string().push(character);
    }

    /// Appends `text`.
    pub fn push_str(&mut self, text: &str) {
        self.as_mut_string().push_str(text);
    }

    /// Removes every character, keeping the allocation.
    pub fn clear(&mut self) {
        self.as_mut_string().clear();
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Text {
    #[inline]
    fn as_ref(&self) -> &str {
        self
    }
}

impl Borrow<str> for Text {
    #[inline]
    fn borrow(&self) -> &str {
        self
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(Opt::Some(text))
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Text> for String {
    fn from(text: Text) -> Self {
        text.0.unwrap_or(String::new())
    }
}

// Comparisons go through `str`, so that an emptied text equals a zeroed one.
macro_rules! equal_as_str {
    ($($left:ty, $right:ty;)*) => {$(
        impl PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool {
                self[..] == other[..]
            }
        }
    )*};
}

equal_as_str! {
    Text, Text;
    Text, str;
    Text, &str;
    Text, String;
    str, Text;
    &str, Text;
    String, Text;
}

impl Eq for Text {}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Text {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other)
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl fmt::Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), f)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}
