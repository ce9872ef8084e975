//! One step into a reflected value. Every walk over values is built from it.

#![doc(hidden)]

use std::fmt;

use super::{Fields, Hint, Leaf, Reflect, Shape, TypeInfo, VariantInfo};

/// What a value is, without its children.
#[derive(Clone, Copy)]
pub enum Look<'a> {
    Leaf(Leaf<'a>),
    Group(Group),
}

/// A value that has children, in the form that it has now.
#[derive(Clone, Copy)]
pub enum Group {
    /// A tuple struct of one field, which files, paths and editors treat as that field.
    Newtype,
    Struct(Fields),
    Variant(usize, &'static VariantInfo),
    Array(usize),
    List(usize),
    Opt(bool),
    Map(usize),
}

#[inline]
pub fn look(value: &dyn Reflect) -> Look<'_> {
    match value.leaf() {
        Some(leaf) => Look::Leaf(leaf),
        None => Look::Group(Group::of(value).expect("a value is a leaf or a group")),
    }
}

/// The children of `value`, in order.
#[inline]
pub fn children(value: &dyn Reflect) -> impl Iterator<Item = &dyn Reflect> + Clone {
    (0..).map_while(|index| value.child(index))
}

/// The child at `index`, which is below the length of the value's [`Group`].
#[inline]
pub fn child(value: &dyn Reflect, index: usize) -> &dyn Reflect {
    value.child(index).expect("the group has that child")
}

/// As [`child`].
#[inline]
pub fn child_mut(value: &mut dyn Reflect, index: usize) -> &mut dyn Reflect {
    value.child_mut(index).expect("the group has that child")
}

/// The key of the child at `index`, if `value` is a map.
#[inline]
pub fn key(value: &dyn Reflect, index: usize) -> Option<&dyn Reflect> {
    value.keyed()?.key(index)
}

/// What a path calls the child at `index` of `value`, which is that `group`.
#[inline]
pub fn label(value: &dyn Reflect, group: Group, index: usize) -> Label<'_> {
    let key = if let Group::Map(_) = group { key(value, index) } else { None };
    key.map_or_else(|| group.label(index), Label::Key)
}

/// The hint that holds for the child at `index` of `value`: its own, or else the `outer` one.
pub fn hint(value: &dyn Reflect, index: usize, outer: Option<Hint>) -> Option<Hint> {
    let fields = Group::of(value)
        .and_then(Group::fields)
        .map_or(value.info().fields(), |fields| fields.list);
    fields.get(index).and_then(|field| field.hint).or(outer)
}

impl Group {
    /// `None` for a leaf.
    #[inline]
    pub fn of(value: &dyn Reflect) -> Option<Self> {
        Some(match value.info().shape {
            Shape::Leaf(_) => return None,
            Shape::Newtype(_) => Self::Newtype,
            Shape::Struct(fields) => Self::Struct(fields),
            Shape::Enum(variants) => Self::Variant(value.form(), &variants[value.form()]),
            Shape::Array(_, len) => Self::Array(len),
            Shape::List(_) => Self::List(value.form()),
            Shape::Opt(_) => Self::Opt(value.form() == 1),
            Shape::Map(..) => Self::Map(value.form()),
        })
    }

    /// How many children it has.
    #[inline]
    pub fn count(self) -> usize {
        match self {
            Self::Newtype => 1,
            Self::Struct(fields) | Self::Variant(_, &VariantInfo { fields, .. }) => {
                fields.list.len()
            }
            Self::Array(len) | Self::List(len) | Self::Map(len) => len,
            Self::Opt(is_some) => is_some.into(),
        }
    }

    #[inline]
    pub fn fields(self) -> Option<Fields> {
        match self {
            Self::Struct(fields) | Self::Variant(_, &VariantInfo { fields, .. }) => Some(fields),
            Self::Newtype | Self::Array(_) | Self::List(_) | Self::Opt(_) | Self::Map(_) => None,
        }
    }

    /// What a path calls the child at `index`. For a map that takes the value, and so [`label`].
    #[inline]
    pub fn label(self, index: usize) -> Label<'static> {
        match self {
            Self::Struct(fields) | Self::Variant(_, &VariantInfo { fields, .. }) => {
                Label::Field(fields.list[index].name)
            }
            Self::Array(_) | Self::List(_) | Self::Map(_) => Label::Element(index),
            Self::Newtype | Self::Opt(_) => Label::Silent,
        }
    }

    /// What messages call the holder of its fields: the variant, or else the type `info`.
    pub fn owner(self, info: &TypeInfo) -> String {
        if let Self::Variant(_, variant) = self { variant.name.into() } else { info.to_string() }
    }

    /// Whether every value of its type has the same children.
    #[inline]
    pub fn is_fixed(self) -> bool {
        match self {
            Self::Newtype | Self::Struct(_) | Self::Array(_) => true,
            Self::Variant(..) | Self::List(_) | Self::Opt(_) | Self::Map(_) => false,
        }
    }

    /// Whether it is shown as what it holds.
    pub fn is_transparent(self) -> bool {
        matches!(self, Self::Newtype | Self::Opt(_))
    }
}

/// One piece of a path.
#[derive(Clone, Copy)]
pub enum Label<'a> {
    Field(&'a str),
    Element(usize),
    Key(&'a dyn Reflect),
    Silent,
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(name) => write!(f, ".{name}"),
            Self::Element(index) => write!(f, "[{index}]"),
            Self::Key(key) => write!(f, "[{}]", super::path::spell_key(*key)),
            Self::Silent => Ok(()),
        }
    }
}

/// The way that a walk has come. It prints as a path, and costs nothing until then.
#[derive(Clone, Copy)]
pub struct Trail<'a>(Option<(&'a Trail<'a>, Label<'a>)>);

impl Trail<'_> {
    pub const START: Self = Self(None);

    #[inline]
    pub fn then<'a>(&'a self, label: Label<'a>) -> Trail<'a> {
        Trail(Some((self, label)))
    }
}

impl fmt::Display for Trail<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |(before, label)| write!(f, "{before}{label}"))
    }
}
