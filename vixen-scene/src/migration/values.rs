//! From text to [`Value`] and back, with no type to go by.

use std::collections::HashMap;

use vixen_ecs::Value;

use super::piece::with_node;
use crate::syntax::literal::{push_char, push_float, push_text};
use crate::syntax::{Form, Node, number};

/// Any decimal of so few digits comes back from an `f64` as it was.
const EXACT_DIGITS: usize = 15;

/// How the values that a migration has seen were written, by how they print. One that is only
/// moved is then written the same, and so keeps its bits whatever its type turns out to be.
#[derive(Default)]
pub(super) struct Spellings(HashMap<String, String>);

impl Spellings {
    pub(super) fn read(&mut self, text: String) -> Value {
        let value = with_node(&text, |node| self.value_of(node));
        let value = value.unwrap_or_else(|| Value::Foreign(text.clone()));
        self.0.insert(value.to_string(), text);
        value
    }

    fn value_of(&mut self, node: Node<'_>) -> Value {
        let unread = || Value::Foreign(node.source().to_owned());
        match (node.form, node.name()) {
            (Form::Number, _) | (Form::Word, Some("inf" | "NaN")) => {
                self.number(node.source()).unwrap_or_else(unread)
            }
            (Form::Text, _) => node.text().map_or_else(unread, |text| Value::Text(text.into())),
            (Form::Char, _) => node.character().map_or_else(unread, Value::Char),
            (Form::Bytes, _) => node.bytes().map_or_else(unread, |bytes| {
                Value::List(bytes.into_iter().map(Value::from).collect())
            }),
            (Form::Word, _) if let Some(flag) = node.flag() => Value::Bool(flag),
            (Form::Word, Some("None")) if node.is_option() => Value::Opt(None),
            (Form::Tuple, Some("Some")) if let Some(inner) = node.only_child() => {
                // This may be a `Foreign`, whose type takes only its own spelling.
                let value = Value::from(Some(self.value_of(inner)));
                self.0.insert(value.to_string(), node.source().to_owned());
                value
            }
            (_, Some(name)) => Value::Variant(name.to_owned(), self.fields(node)),
            (Form::Map, _) => Value::Map(
                node.entries()
                    .map(|(key, value)| (self.value_of(key), self.value_of(value)))
                    .collect(),
            ),
            (Form::Tuple, _) if node.is_empty() => Value::Struct(Vec::new()),
            (Form::Tuple | Form::List, _) => {
                Value::List(node.children().map(|child| self.value_of(child)).collect())
            }
            (Form::Fields | Form::Word, _) => Value::Struct(self.fields(node)),
        }
    }

    fn fields(&mut self, node: Node<'_>) -> Vec<(String, Value)> {
        if node.is_keyed() {
            return node
                .entries()
                .map(|(key, value)| {
                    (key.name().unwrap_or_default().to_owned(), self.value_of(value))
                })
                .collect();
        }
        node.children()
            .enumerate()
            .map(|(index, child)| (index.to_string(), self.value_of(child)))
            .collect()
    }

    fn number(&mut self, token: &str) -> Option<Value> {
        let is_whole =
            token.contains("0x") || !token.contains(['.', 'e', 'E', 'f']) || token.starts_with('b');
        match number::integer(token).ok().filter(|_| is_whole) {
            Some((false, magnitude)) => return Some(magnitude.into()),
            Some((true, magnitude @ 1..))
                if let Some(negative) = 0_i128.checked_sub_unsigned(magnitude) =>
            {
                return Some(negative.into());
            }
            _ => {}
        }
        let value = Value::Float(number::float(token).ok()?);
        if token.len() > EXACT_DIGITS {
            self.0.insert(value.to_string(), token.to_owned());
        }
        Some(value)
    }

    /// It fails with the reason why no file can hold the value.
    pub(super) fn write(&self, value: &Value) -> Result<String, String> {
        match self.0.get(&value.to_string()) {
            Some(spelt) => Ok(spelt.clone()),
            None => self.compose(value, &|inner| self.write(inner)),
        }
    }

    /// As [`write`](Self::write), with square brackets for what was an array or a tuple too.
    pub(super) fn write_with_lists(&self, value: &Value) -> Result<String, String> {
        match value {
            Value::List(_) | Value::Struct(_) | Value::Map(_) | Value::Variant(..) => {
                self.compose(value, &|inner| self.write_with_lists(inner))
            }
            _ => self.write(value),
        }
    }

    fn compose(
        &self,
        value: &Value,
        write: &dyn Fn(&Value) -> Result<String, String>,
    ) -> Result<String, String> {
        let join = |items: &mut dyn Iterator<Item = Result<String, String>>| {
            Ok::<_, String>(items.collect::<Result<Vec<_>, _>>()?.join(", "))
        };
        let fields = |fields: &[(String, Value)]| {
            let is_named = fields.iter().any(|(name, _)| name.parse::<usize>().is_err());
            let name = |name: &str| if is_named { format!("{name}: ") } else { String::new() };
            join(&mut fields.iter().map(|(field, value)| Ok(name(field) + &write(value)?)))
        };
        let mut out = String::new();
        match value {
            Value::Float(float) => push_float(&mut out, *float),
            Value::Text(text) => push_text(&mut out, text),
            Value::Char(character) => push_char(&mut out, *character),
            Value::Entity(entity) if entity.is_none() => out.push_str("None"),
            Value::Entity(_) => {
                return Err(
                    "a file refers to an entity by its id, so give that as a text".to_owned()
                );
            }
            Value::Opt(Some(inner)) => out = format!("Some({})", write(inner)?),
            Value::List(items) => out = format!("[{}]", join(&mut items.iter().map(write))?),
            Value::Struct(all) => out = format!("({})", fields(all)?),
            Value::Variant(name, all) if !all.is_empty() => {
                out = format!("{name}({})", fields(all)?)
            }
            Value::Map(entries) => {
                let mut entries = entries
                    .iter()
                    .map(|(key, value)| Ok(format!("{}: {}", write(key)?, write(value)?)));
                out = format!("{{{}}}", join(&mut entries)?);
            }
            _ => out = value.to_string(),
        }
        Ok(out)
    }
}
