//! A value of any reflected type, owned.

use std::fmt;

use super::walk::children;
use super::{Fields, KindId, Leaf, LeafMut, Number, Reflect, Shape, Style};
use crate::entity::Entity;
use crate::error::{Error, ErrorKind};
use crate::suggest;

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
}

/// Says whether an entity may go into a `Handle` of a kind.
pub(crate) type KindCheck<'a> = &'a dyn Fn(Entity, KindId) -> bool;

impl Value {
    /// A copy of `value`, without its skipped fields.
    pub fn of(value: &dyn Reflect) -> Self {
        let named = |fields: Fields| {
            fields.names().map(str::to_owned).zip(children(value).map(Self::of)).collect()
        };
        match (value.leaf(), value.info().shape) {
            (Some(Leaf::Bool(flag)), _) => Self::Bool(flag),
            (Some(Leaf::Char(character)), _) => Self::Char(character),
            (Some(Leaf::Number(number)), _) => Self::from_number(number),
            (Some(Leaf::Text(text)), _) => text.into(),
            (Some(Leaf::Entity(entity)), _) => Self::Entity(entity),
            (_, Shape::Struct(Fields { style: Style::Newtype, .. })) => {
                Self::of(value.child(0).expect("a newtype has a field"))
            }
            (_, Shape::Struct(fields)) => Self::Struct(named(fields)),
            (_, Shape::Enum(variants)) => {
                let variant = &variants[value.form()];
                Self::Variant(variant.name.to_owned(), named(variant.fields))
            }
            (_, Shape::Opt(_)) => value.child(0).map(Self::of).into(),
            _ => Self::List(children(value).map(Self::of).collect()),
        }
    }

    pub(super) fn from_number(number: Number) -> Self {
        match number {
            Number::Signed(number) => Self::Integer(number),
            Number::Unsigned(n) => n.try_into().map_or(Self::LargeInteger(n), Self::Integer),
            float => Self::Float(float.to_f64()),
        }
    }

    fn to_number(&self) -> Option<Number> {
        match *self {
            Self::Integer(number) => Some(Number::Signed(number)),
            Self::LargeInteger(number) => Some(Number::Unsigned(number)),
            Self::Float(number) => Some(Number::F64(number)),
            _ => None,
        }
    }

    /// Overwrites `target`, which an error leaves partly written.
    pub(crate) fn write(&self, target: &mut dyn Reflect, is_kind: KindCheck) -> Result<(), Error> {
        let info = target.info();
        let wrong = |why: &str| {
            Err(Error::new(
                ErrorKind::WrongValue,
                format_args!("{self} does not fit `{info}`{why}"),
            ))
        };
        if let Some(leaf) = target.leaf_mut() {
            match (leaf, self, info.shape) {
                (LeafMut::Bool(place), Self::Bool(flag), _) => *place = *flag,
                (LeafMut::Char(place), Self::Char(character), _) => *place = *character,
                (LeafMut::Char(place), Self::Text(text), _) if let Ok(only) = text.parse() => {
                    *place = only
                }
                (LeafMut::Text(place), Self::Text(text), _) => *place = text.as_str().into(),
                (_, &Self::Entity(entity), Shape::Entity(Some(kind))) if !is_kind(entity, kind) => {
                    return wrong(", because the entity is not of that kind");
                }
                (LeafMut::Entity(place), Self::Entity(entity), _) => *place = *entity,
                (LeafMut::Number(place), _, Shape::Number(number_type)) => {
                    if !self.to_number().is_some_and(|number| place.set(number)) {
                        return wrong(&format!(", which holds {}", number_type.range()));
                    }
                }
                _ => return wrong(""),
            }
            return Ok(());
        }
        match (self, info.shape) {
            (_, Shape::Struct(Fields { style: Style::Newtype, .. })) => {
                write_children(target, |_| Some(self), is_kind)
            }
            (Self::Opt(inner), Shape::Opt(_)) => {
                target.set_form(inner.is_some().into());
                write_children(target, |_| inner.as_deref(), is_kind)
            }
            (_, Shape::Opt(_)) => {
                target.set_form(1);
                write_children(target, |_| Some(self), is_kind)
            }
            (Self::List(_), Shape::Struct(Fields { style: Style::Named, .. })) => wrong(""),
            (Self::List(items), Shape::List(_) | Shape::Array(..) | Shape::Struct(_)) => {
                target.set_form(items.len());
                if items.len() > children(target).count() {
                    return wrong(", because it has too many elements");
                }
                write_children(target, |index| items.get(index), is_kind)
            }
            (Self::Struct(given), Shape::Struct(_)) => write_named(target, given, is_kind),
            (Self::Text(name), Shape::Enum(_)) => {
                Self::Variant(name.clone(), Vec::new()).write(target, is_kind)
            }
            (Self::Variant(name, given), Shape::Enum(variants)) => {
                let names = variants.iter().map(|variant| variant.name);
                let index = info.shape.variant(name);
                target.set_form(index.ok_or_else(|| unknown("variant", name, names))?);
                write_named(target, given, is_kind)
            }
            _ => wrong(""),
        }
    }
}

fn write_children<'a>(
    target: &mut dyn Reflect,
    given: impl Fn(usize) -> Option<&'a Value>,
    is_kind: KindCheck,
) -> Result<(), Error> {
    for index in 0.. {
        let Some(child) = target.child_mut(index) else { break };
        match given(index) {
            Some(value) => value.write(child, is_kind)?,
            None => child.set_zero(),
        }
    }
    Ok(())
}

fn write_named(
    target: &mut dyn Reflect,
    given: &[(String, Value)],
    is_kind: KindCheck,
) -> Result<(), Error> {
    let fields = target.info().shape.fields(target.form()).expect("a struct or an enum");
    let mut by_index = vec![None; fields.list.len()];
    for (name, value) in given {
        let index = fields.position(name).ok_or_else(|| unknown("field", name, fields.names()))?;
        if by_index[index].replace(value).is_some() {
            let message = format_args!("the field `{name}` is given twice");
            return Err(Error::new(ErrorKind::WrongValue, message));
        }
    }
    write_children(target, |index| by_index[index], is_kind)
}

fn unknown<'a>(what: &str, name: &str, names: impl Iterator<Item = &'a str> + Clone) -> Error {
    let advice = suggest::advice(name, names);
    Error::new(ErrorKind::UnknownName, format_args!("there is no {what} `{name}`; {advice}"))
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = |fields: &[(String, Value)]| {
            let each = fields.iter().map(|(name, value)| format!("{name}: {value}"));
            each.collect::<Vec<_>>().join(", ")
        };
        match self {
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Char(character) => write!(f, "{character:?}"),
            Self::Integer(number) => write!(f, "{number}"),
            Self::LargeInteger(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Entity(entity) => write!(f, "{entity}"),
            Self::Opt(None) => f.write_str("None"),
            Self::Opt(Some(inner)) => write!(f, "Some({inner})"),
            Self::List(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Struct(given) => write!(f, "({})", fields(given)),
            Self::Variant(name, given) if given.is_empty() => f.write_str(name),
            Self::Variant(name, given) => write!(f, "{name}({})", fields(given)),
        }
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
