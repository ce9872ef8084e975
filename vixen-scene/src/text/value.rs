//! Writing one value, with every field.

use std::sync::Arc;

use vixen_ecs::__private::{Leaf, Shape, Style, walk};
use vixen_ecs::Reflect;

use super::literal::{push_char, push_number, push_text};
use crate::contents::target;

#[derive(Clone, Copy, Default)]
pub(crate) struct ValueWriter<'a> {
    /// The ids that references stand for. Without them, every reference is `None`.
    pub(crate) ids: &'a [Option<Arc<str>>],
    /// Writes `1` for `1.0`, as messages do.
    pub(crate) is_terse: bool,
    /// The text to write in place of the value at a route.
    pub(crate) replaced: Option<(&'a [usize], &'a str)>,
}

impl ValueWriter<'_> {
    pub(crate) fn spell(self, value: &dyn Reflect) -> String {
        let mut out = String::new();
        self.write(&mut out, value);
        out
    }

    pub(crate) fn write(self, out: &mut String, value: &dyn Reflect) {
        if let Some(([], text)) = self.replaced {
            return out.push_str(text);
        }
        match value.leaf() {
            Some(Leaf::Number(number)) => {
                push_number(out, number);
                if self.is_terse && out.ends_with(".0") {
                    out.truncate(out.len() - 2);
                }
            }
            Some(Leaf::Bool(flag)) => out.push_str(if flag { "true" } else { "false" }),
            Some(Leaf::Char(character)) => push_char(out, character),
            Some(Leaf::Text(text)) => push_text(out, text),
            Some(Leaf::Entity(entity)) => {
                match self.ids.get(target(entity)).filter(|_| !entity.is_none()) {
                    Some(Some(id)) => push_text(out, id),
                    _ => out.push_str("None"),
                }
            }
            None => self.write_children(out, value),
        }
    }

    fn write_children(self, out: &mut String, value: &dyn Reflect) {
        let (shape, form) = (&value.info().shape, value.form());
        let fields = shape.fields(form);
        let (name, brackets) = match shape {
            Shape::Enum(variants) => {
                (variants[form].name(), if value.child(0).is_some() { ["(", ")"] } else { [""; 2] })
            }
            Shape::Opt(_) if form == 0 => ("None", [""; 2]),
            Shape::Opt(_) => ("Some", ["(", ")"]),
            Shape::List(_) => ("", ["[", "]"]),
            Shape::Struct(fields) if fields.style == Style::Newtype => ("", [""; 2]),
            _ => ("", ["(", ")"]),
        };
        out.push_str(name);
        out.push_str(brackets[0]);
        for (index, child) in walk::children(value).enumerate() {
            if index > 0 {
                out.push_str(", ");
            }
            if let Some(fields) = fields.filter(|fields| fields.style == Style::Named) {
                out.push_str(fields.list[index].name());
                out.push_str(": ");
            }
            let replaced =
                self.replaced.and_then(|(route, text)| Some((route.strip_prefix(&[index])?, text)));
            Self { replaced, ..self }.write(out, child);
        }
        out.push_str(brackets[1]);
    }
}
