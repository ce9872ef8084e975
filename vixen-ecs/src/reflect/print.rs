//! The brackets and commas of a printed value, wherever its children come from.

#![doc(hidden)]

use super::Style;
use super::look::Group;

/// How a group is printed.
#[derive(Clone, Copy)]
pub enum Notation<'a> {
    /// As its only child.
    Bare,
    Round,
    Square,
    Curly,
    /// A name, and round brackets if there are children.
    Variant(&'a str),
}

impl<'a> Notation<'a> {
    pub fn of_opt(is_some: bool) -> Self {
        Self::Variant(if is_some { "Some" } else { "None" })
    }

    /// What stands before and after `count` children.
    pub fn frame(self, count: usize) -> [&'a str; 3] {
        match self {
            Self::Bare => ["", "", ""],
            Self::Round => ["", "(", ")"],
            Self::Square => ["", "[", "]"],
            Self::Curly => ["", "{", "}"],
            Self::Variant(name) if count == 0 => [name, "", ""],
            Self::Variant(name) => [name, "(", ")"],
        }
    }

    /// Prints a child for each of `names`, after its name unless that is empty.
    /// It stops where `child` gives `None`.
    #[inline]
    pub fn print<'n>(
        self,
        out: &mut String,
        names: impl ExactSizeIterator<Item = &'n str>,
        mut child: impl FnMut(&mut String, usize) -> Option<()>,
    ) -> Option<()> {
        let [name, opening, closing] = self.frame(names.len());
        out.extend([name, opening]);
        for (index, name) in names.enumerate() {
            if index > 0 {
                out.push_str(", ");
            }
            if !name.is_empty() {
                out.extend([name, ": "]);
            }
            child(out, index)?;
        }
        out.push_str(closing);
        Some(())
    }
}

impl Group {
    /// How files have it.
    #[inline]
    pub fn notation(self) -> Notation<'static> {
        match self {
            Self::Newtype => Notation::Bare,
            Self::Struct(_) | Self::Array(_) => Notation::Round,
            Self::Variant(_, variant) => Notation::Variant(variant.name),
            Self::List(_) => Notation::Square,
            Self::Map(_) => Notation::Curly,
            Self::Opt(is_some) => Notation::of_opt(is_some),
        }
    }

    /// The name that files give each child, which is empty if it goes by position.
    #[inline]
    pub fn names(self) -> impl ExactSizeIterator<Item = &'static str> {
        let named = self.fields().filter(|fields| fields.style == Style::Named);
        (0..self.count()).map(move |index| named.map_or("", |fields| fields.list[index].name))
    }
}
