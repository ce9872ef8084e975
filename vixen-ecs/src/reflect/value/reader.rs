//! How a [`Value`] is read, when it is written onto a field.

use std::fmt::Display;

use super::Value;
use crate::entity::Entity;
use crate::error::{Error, ErrorKind};
use crate::reflect::assign::{Item, Reader, assign, no_such_variant};
use crate::reflect::look::Trail;
use crate::reflect::{KindId, LeafMut, Number, Reflect, Shape, Style, TypeInfo};

/// Says whether an entity may go into a `Handle` of a kind.
type KindCheck<'a> = &'a dyn Fn(Entity, KindId) -> bool;
type ValueItems<'w> = Box<dyn Iterator<Item = Item<'w, &'w Value>> + 'w>;

struct ValueReader<'a> {
    is_kind: KindCheck<'a>,
    first_error: Option<Error>,
}

impl Value {
    /// Overwrites `target`, which an error leaves partly written.
    pub(crate) fn write(&self, target: &mut dyn Reflect, is_kind: KindCheck) -> Result<(), Error> {
        let mut reader = ValueReader { is_kind, first_error: None };
        assign(&mut reader, target, self, &Trail::START);
        reader.first_error.map_or(Ok(()), Err)
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "nothing else can be a number")]
    fn to_number(&self) -> Option<Number> {
        match *self {
            Self::Integer(number) => Some(Number::Signed(number)),
            Self::LargeInteger(number) => Some(Number::Unsigned(number)),
            Self::Float(number) => Some(Number::F64(number)),
            _ => None,
        }
    }

    fn misfit(&self, info: &TypeInfo, why: &str) -> Error {
        Error::new(ErrorKind::WrongValue, format_args!("{self} does not fit `{info}`{why}"))
    }

    fn store(&self, place: LeafMut<'_>, info: &TypeInfo, is_kind: KindCheck) -> Result<(), Error> {
        match (place, self) {
            (LeafMut::Bool(place), Self::Bool(flag)) => *place = *flag,
            (LeafMut::Char(place), Self::Char(character)) => *place = *character,
            (LeafMut::Char(place), Self::Text(text)) if let Ok(only) = text.parse() => {
                *place = only
            }
            (LeafMut::Text(place), Self::Text(text)) => *place = text.as_str().into(),
            (LeafMut::Entity(place), &Self::Entity(entity)) => {
                if info.handle_kind().is_some_and(|kind| !is_kind(entity, kind)) {
                    return Err(self.misfit(info, ", because the entity is not of that kind"));
                }
                *place = entity;
            }
            (LeafMut::Number(place), _) => {
                if !self.to_number().is_some_and(|number| place.set(number)) {
                    return Err(self.misfit(info, &format!(", which holds {}", info.range())));
                }
            }
            (LeafMut::Foreign(place), Self::Foreign(_) | Self::Opt(None)) => {
                place
                    .read_ron(&self.to_string(), u64::MAX)
                    .map_err(|why| Error::new(ErrorKind::WrongValue, why))?;
            }
            (
                LeafMut::Bool(_)
                | LeafMut::Char(_)
                | LeafMut::Text(_)
                | LeafMut::Entity(_)
                | LeafMut::Foreign(_),
                _,
            ) => {
                return Err(self.misfit(info, ""));
            }
        }
        Ok(())
    }

    fn open(&self, info: &TypeInfo) -> Result<(usize, ValueItems<'_>), Error> {
        let variant = |name| {
            let unknown = || Error::new(ErrorKind::UnknownName, no_such_variant(info, name));
            info.variant(name).ok_or_else(unknown)
        };
        Ok(match (info.shape, self) {
            (Shape::Newtype(_), _) => (0, in_order([self])),
            (Shape::Opt(_), Self::Opt(inner)) => {
                (inner.is_some().into(), in_order(inner.as_deref()))
            }
            (Shape::Opt(_), _) => (1, in_order([self])),
            (Shape::List(_), Self::List(items)) => (items.len(), in_order(items)),
            (Shape::Map(..), Self::Map(entries)) => {
                (entries.len(), in_order(entries.iter().flat_map(|(key, value)| [key, value])))
            }
            (Shape::Array(..), Self::List(items)) => (0, in_order(items)),
            (Shape::Struct(fields), Self::List(items)) if fields.style != Style::Named => {
                (0, in_order(items))
            }
            (Shape::Struct(_), Self::Struct(fields)) => (0, by_name(fields)),
            (Shape::Enum(_), Self::Text(name)) => (variant(name)?, by_name(&[])),
            (Shape::Enum(_), Self::Variant(name, fields)) => (variant(name)?, by_name(fields)),
            (
                Shape::Leaf(_)
                | Shape::List(_)
                | Shape::Map(..)
                | Shape::Array(..)
                | Shape::Struct(_)
                | Shape::Enum(_),
                _,
            ) => {
                return Err(self.misfit(info, ""));
            }
        })
    }
}

fn in_order<'w>(items: impl IntoIterator<Item = &'w Value> + 'w) -> ValueItems<'w> {
    Box::new(items.into_iter().map(|value| Item { key: None, value }))
}

fn by_name(fields: &[(String, Value)]) -> ValueItems<'_> {
    Box::new(fields.iter().map(|(name, value)| Item { key: Some((name, value)), value }))
}

impl<'w> Reader<'w> for ValueReader<'_> {
    type Written = &'w Value;
    type Items = ValueItems<'w>;

    const STARTS_FROM_ZERO: bool = false;

    fn open(
        &mut self,
        target: &mut dyn Reflect,
        value: &'w Value,
        _: &Trail,
    ) -> Option<(usize, ValueItems<'w>)> {
        let info = target.info();
        let opened = match target.leaf_mut() {
            _ if self.first_error.is_some() => return None,
            Some(place) => value.store(place, info, self.is_kind).map(|()| None),
            None => value.open(info).map(Some),
        };
        opened.unwrap_or_else(|error| {
            self.first_error = Some(error);
            None
        })
    }

    fn refuse(&mut self, _: &Value, _: &Trail, kind: ErrorKind, message: &dyn Display) {
        self.first_error.get_or_insert_with(|| Error::new(kind, message));
    }
}
