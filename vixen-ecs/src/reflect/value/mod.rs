//! A value of any reflected type, owned.

mod reader;

use std::fmt::{self, Write};
use std::iter::repeat_n;

use super::look::{Group, Look, child, children, key, look};
use super::print::Notation;
use super::{Fields, Leaf, Number, Reflect};
use crate::entity::Entity;

/// A component or a field, for an editor that does not know its type.
///
/// [`World::field`](crate::World::field) reads one and [`set_field`](crate::World::set_field)
/// writes one. As in files, a tuple struct of one field is that field, and whatever a value
/// omits is written as zero.
///
/// ```
/// # use vixen_ecs::prelude::*;
/// assert_eq!(Value::from(3_u8), Value::Integer(3));
/// assert_eq!(Value::from([1.0, 0.5]).to_string(), "[1.0, 0.5]");
/// assert_eq!(Value::of(&Opt::Some(true)), Value::from(Some(true)));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// A `char`.
    Char(char),
    /// An integer of any width.
    Integer(i128),
    /// A `u128` that is too large for [`Value::Integer`].
    LargeInteger(u128),
    /// An `f32` or an `f64`.
    Float(f64),
    /// A `Text`. Written to an enum, it picks the variant of that name.
    Text(String),
    /// An `Entity` or a `Handle`.
    Entity(Entity),
    /// An `Opt`. Any other value written to an `Opt` means `Some` of it.
    Opt(Option<Box<Value>>),
    /// A `List` or an array. It can also be written to a tuple or a vector.
    List(Vec<Value>),
    /// A struct, a tuple or a vector, by the names of its fields.
    Struct(Vec<(String, Value)>),
    /// The name of a variant, and its fields.
    Variant(String, Vec<(String, Value)>),
    /// A `Map`: each key with its value.
    Map(Vec<(Value, Value)>),
    /// A `Foreign`, as RON: `None`, or `Some(..)` around what ron writes for its type.
    Foreign(String),
}

impl Value {
    /// A copy of `value`, without its skipped fields.
    pub fn of(value: &dyn Reflect) -> Self {
        let copies = || children(value).map(Self::of);
        let named = |fields: Fields| fields.names().map(str::to_owned).zip(copies()).collect();
        match look(value) {
            Look::Leaf(Leaf::Bool(flag)) => Self::Bool(flag),
            Look::Leaf(Leaf::Char(character)) => Self::Char(character),
            Look::Leaf(Leaf::Number(number, _)) => Self::from_number(number),
            Look::Leaf(Leaf::Text(text)) => text.into(),
            Look::Leaf(Leaf::Entity(entity)) => Self::Entity(entity),
            Look::Leaf(Leaf::Foreign(foreign)) => Self::Foreign(foreign.text()),
            Look::Group(Group::Map(len)) => {
                let keys = (0..len).filter_map(|index| key(value, index));
                Self::Map(keys.map(Self::of).zip(copies()).collect())
            }
            Look::Group(Group::Newtype) => Self::of(child(value, 0)),
            Look::Group(Group::Struct(fields)) => Self::Struct(named(fields)),
            Look::Group(Group::Variant(_, variant)) => {
                Self::Variant(variant.name.to_owned(), named(variant.fields))
            }
            Look::Group(Group::Array(_) | Group::List(_)) => Self::List(copies().collect()),
            Look::Group(Group::Opt(_)) => copies().next().into(),
        }
    }

    pub(super) fn from_number(number: Number) -> Self {
        match number {
            Number::Signed(number) => Self::Integer(number),
            Number::Unsigned(n) => n.try_into().map_or(Self::LargeInteger(n), Self::Integer),
            Number::F32(_) | Number::F64(_) => Self::Float(number.to_f64()),
        }
    }

    fn print(&self, out: &mut String) -> Option<()> {
        let in_order = |out: &mut String, notation: Notation, items: &[Self]| {
            notation.print(out, repeat_n("", items.len()), |out, index| items[index].print(out))
        };
        let by_name = |out: &mut String, notation: Notation, fields: &[(String, Self)]| {
            let names = fields.iter().map(|(name, _)| name.as_str());
            notation.print(out, names, |out, index| fields[index].1.print(out))
        };
        match self {
            Self::Bool(flag) => write!(out, "{flag}").ok(),
            Self::Char(character) => write!(out, "{character:?}").ok(),
            Self::Integer(number) => write!(out, "{number}").ok(),
            Self::LargeInteger(number) => write!(out, "{number}").ok(),
            // It is most likely from an `f32`, whose further digits mean nothing.
            Self::Float(number) if f64::from(*number as f32) == *number => {
                write!(out, "{:?}", *number as f32).ok()
            }
            Self::Float(number) => write!(out, "{number:?}").ok(),
            Self::Text(text) => write!(out, "{text:?}").ok(),
            Self::Entity(entity) => write!(out, "{entity}").ok(),
            Self::Opt(inner) => {
                let held = inner.as_deref().map_or(&[][..], std::slice::from_ref);
                in_order(out, Notation::of_opt(inner.is_some()), held)
            }
            Self::List(items) => in_order(out, Notation::Square, items),
            Self::Foreign(text) => out.write_str(text).ok(),
            Self::Map(entries) => {
                Notation::Curly.print(out, repeat_n("", entries.len()), |out, index| {
                    write!(out, "{}: {}", entries[index].0, entries[index].1).ok()
                })
            }
            Self::Struct(fields) => by_name(out, Notation::Round, fields),
            Self::Variant(name, fields) => by_name(out, Notation::Variant(name), fields),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.print(&mut text).ok_or(fmt::Error)?;
        f.write_str(&text)
    }
}

macro_rules! conversions {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

conversions!(bool => Bool, char => Char, &str => Text, String => Text, Entity => Entity);

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        Self::Opt(option.map(|inner| Box::new(inner.into())))
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
