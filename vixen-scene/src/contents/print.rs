//! Printing one value, with every field.

use std::fmt::Write;
use std::sync::Arc;

use vixen_ecs::__dynamic::walk::{self, Group, Look};
use vixen_ecs::__dynamic::{Leaf, Number, Opaque, Spelling};
use vixen_ecs::Reflect;

use super::{Ids, id_of_target};
use crate::diagnostic::shortened;
use crate::syntax::literal::{push_char, push_float, push_text};

/// More than a message shows of a value.
const LONGEST_QUOTE: u64 = 400;

#[derive(Clone, Copy)]
pub(crate) struct Printer<'a> {
    /// The ids that references stand for.
    pub(crate) ids: &'a [Option<Arc<str>>],
    /// Prints `1` for `1.0`, as messages do.
    pub(crate) is_terse: bool,
    /// The text to print in place of the value at a route.
    pub(crate) replaced: Option<(&'a [usize], &'a str)>,
    /// The length of text at which it gives up.
    pub(crate) room: u64,
}

pub(crate) fn push_number(out: &mut String, number: Number) {
    match number {
        Number::F32(float) => push_float(out, float),
        Number::F64(float) => push_float(out, float),
        Number::Signed(_) | Number::Unsigned(_) => _ = write!(out, "{number}"),
    }
}

/// A foreign value as both formats have it.
pub(crate) fn foreign_text(foreign: &dyn Opaque, ids: &Ids) -> String {
    foreign.spelt(&|entity| id_of_target(ids, entity).map_or(Spelling::Nobody, Spelling::Id))
}

impl Printer<'_> {
    /// Prints every reference as `None`.
    pub(crate) const PLAIN: Self =
        Self { ids: &[], is_terse: false, replaced: None, room: u64::MAX };

    /// The text, which is cut if it is longer than `room`.
    pub(crate) fn spell(self, value: &dyn Reflect) -> String {
        let mut out = String::new();
        self.print(&mut out, value);
        out
    }

    /// The value as a message has it.
    pub(crate) fn quote(self, value: &dyn Reflect) -> String {
        let text = Self { is_terse: true, room: LONGEST_QUOTE, ..self }.spell(value);
        shortened(&text).into_owned()
    }

    /// `None` if it ran out of room.
    pub(crate) fn print(self, out: &mut String, value: &dyn Reflect) -> Option<()> {
        match walk::look(value) {
            _ if let Some(([], text)) = self.replaced => out.push_str(text),
            Look::Leaf(Leaf::Number(number, _)) => {
                push_number(out, number);
                if self.is_terse && out.ends_with(".0") {
                    out.truncate(out.len() - 2);
                }
            }
            Look::Leaf(Leaf::Bool(flag)) => out.push_str(if flag { "true" } else { "false" }),
            Look::Leaf(Leaf::Char(character)) => push_char(out, character),
            Look::Leaf(Leaf::Text(text)) => push_text(out, text),
            Look::Leaf(Leaf::Entity(entity)) => match id_of_target(self.ids, entity) {
                Some(id) => push_text(out, id),
                None => out.push_str("None"),
            },
            Look::Leaf(Leaf::Foreign(foreign)) => out.push_str(&foreign_text(foreign, self.ids)),
            Look::Group(group) => group.notation().print(out, group.names(), |out, index| {
                if let Group::Map(_) = group
                    && let Some(key) = walk::key(value, index)
                {
                    Self { replaced: None, ..self }.print(out, key)?;
                    out.push_str(": ");
                }
                self.for_child(index).print(out, walk::child(value, index))
            })?,
        }
        if out.len() as u64 <= self.room { Some(()) } else { None }
    }

    pub(crate) fn for_child(self, index: usize) -> Self {
        let inner = |(route, text)| Some((<[_]>::strip_prefix(route, &[index])?, text));
        Self { replaced: self.replaced.and_then(inner), ..self }
    }
}
