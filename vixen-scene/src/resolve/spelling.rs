//! The ways to write a group: where its children stand, given its type.
//!
//! Loading, checking and editing all ask [`open`], so they cannot disagree about a text.

use vixen_ecs::__private::walk::{Group, Item, no_such_variant};
use vixen_ecs::__private::{Fields, NumberType, Shape, Style, advice};
use vixen_ecs::TypeInfo;

use super::brackets::{self, Growth, bears_name};
use crate::syntax::number::BadNumber;
use crate::syntax::{Children, Form, Node};

pub(crate) enum Opened<'t> {
    /// The form of the value, and its children.
    Items(usize, Inside<'t>),
    /// A matrix as one run of numbers, so many for each axis.
    Flat(usize),
    Bytes(Vec<u8>),
}

#[derive(Clone, Copy)]
pub(crate) enum Inside<'t> {
    /// The children are the items of this group. A bare name has none.
    Group(Node<'t>),
    /// There are no brackets around the first child, which is this.
    Shared(Node<'t>),
}

/// Why a node is no value of a type.
#[derive(Clone, Copy)]
pub(crate) enum Misfit {
    Wanted(&'static str),
    Brackets(&'static str),
    Names(Fields),
    Number(BadNumber, NumberType),
    Variant,
    NearOption(&'static str),
    Ambiguous(&'static TypeInfo),
}

pub(crate) fn open<'t>(info: &'static TypeInfo, node: Node<'t>) -> Result<Opened<'t>, Misfit> {
    let bytes = |element: &TypeInfo, most| {
        let bytes = (node.form == Form::Bytes && element.id == std::any::TypeId::of::<u8>())
            .then(|| node.bytes())?;
        Some(Opened::Bytes(bytes.filter(|bytes| bytes.len() <= most)?))
    };
    let (form, inside) = match info.shape {
        Shape::Leaf(_) => return Err(Misfit::Wanted("a single value")),
        Shape::Newtype(field) => (0, brackets::of_newtype(info, field.type_info(), node)),
        Shape::Struct(fields) => match brackets::growth(info, fields, node) {
            Growth::Grown => (0, Inside::Shared(node)),
            Growth::Either(other) => return Err(Misfit::Ambiguous(other)),
            Growth::None if node.name().is_some() && !bears_name(info, node) => {
                return Err(Misfit::Brackets("(..)"));
            }
            Growth::None if let Some(rows) = brackets::flat_rows(info, node) => {
                return Ok(Opened::Flat(rows));
            }
            Growth::None => (0, of_fields(fields, node)?),
        },
        Shape::Enum(variants) => {
            let index = node.name().and_then(|name| info.variant(name)).ok_or(Misfit::Variant)?;
            match variants[index].fields {
                Fields { style: Style::Tuple, list: [only] } => {
                    (index, of_payload(only.type_info(), node)?)
                }
                fields => (index, of_fields(fields, node)?),
            }
        }
        Shape::Opt(inner) => match node.name() {
            Some("None") if node.is_option() && node.form == Form::Word => (0, Inside::Group(node)),
            Some("Some") if node.is_option() => (1, of_payload(inner(), node)?),
            Some("none" | "NONE" | "null") if !brackets::can_start(inner(), node) => {
                return Err(Misfit::NearOption("None"));
            }
            Some("some" | "SOME") if !brackets::can_start(inner(), node) => {
                return Err(Misfit::NearOption("Some"));
            }
            _ => (1, Inside::Shared(node)),
        },
        Shape::Array(..)
            if matches!(node.form, Form::Tuple | Form::List) && node.name().is_none() =>
        {
            (0, Inside::Group(node))
        }
        Shape::List(_) if node.form == Form::List => (node.children().count(), Inside::Group(node)),
        Shape::Array(element, len) => return bytes(element(), len).ok_or(Misfit::Brackets("[..]")),
        Shape::List(element) => {
            return bytes(element(), usize::MAX).ok_or(Misfit::Brackets("[..]"));
        }
    };
    Ok(Opened::Items(form, inside))
}

/// For a struct or a variant, whose name has been checked.
fn of_fields(fields: Fields, node: Node<'_>) -> Result<Inside<'_>, Misfit> {
    match (node.form, fields.style) {
        (Form::Fields, Style::Named | Style::Vector)
        | (Form::Tuple | Form::List, Style::Tuple | Style::Vector) => {}
        (Form::Fields, _) if fields.list.is_empty() => {}
        (Form::Word | Form::Tuple, _) if node.is_empty() => {}
        (_, Style::Named) if !fields.list.is_empty() => return Err(Misfit::Names(fields)),
        _ => return Err(Misfit::Brackets("(..)")),
    }
    Ok(Inside::Group(node))
}

/// For `Some`, or a variant that holds one value by position.
fn of_payload<'t>(payload: &'static TypeInfo, node: Node<'t>) -> Result<Inside<'t>, Misfit> {
    match node.form {
        _ if brackets::are_lent(payload, node) => Ok(Inside::Shared(node.unnamed())),
        Form::Fields => Err(Misfit::Brackets("(..)")),
        _ => Ok(Inside::Group(node)),
    }
}

impl<'t> Inside<'t> {
    pub(crate) fn node(self) -> Node<'t> {
        let (Self::Group(node) | Self::Shared(node)) = self;
        node
    }

    #[inline]
    pub(crate) fn items(self) -> Items<'t> {
        match self {
            Self::Group(node) if node.form == Form::Fields => Items::ByName(node.children()),
            Self::Group(node) => Items::ByPosition(node.children()),
            Self::Shared(node) => Items::One(Some(node)),
        }
    }

    /// The children of `group` that are written, with their indices.
    pub(crate) fn written(self, group: Group) -> impl Iterator<Item = (usize, Node<'t>)> {
        self.items().enumerate().filter_map(move |(position, Item { key, value })| {
            let index = key.map_or(Some(position), |(name, _)| group.fields()?.position(name))?;
            (index < group.count()).then_some((index, value))
        })
    }

    /// The indices of the others.
    pub(crate) fn omitted(self, group: Group) -> Vec<usize> {
        match self.items() {
            Items::ByName(_) if self.items().count() < group.count() => {
                let written: Vec<_> = self.written(group).map(|(index, _)| index).collect();
                (0..group.count()).filter(|index| !written.contains(index)).collect()
            }
            items => (items.count()..group.count()).collect(),
        }
    }
}

pub(crate) enum Items<'t> {
    One(Option<Node<'t>>),
    ByPosition(Children<'t>),
    ByName(Children<'t>),
}

impl<'t> Iterator for Items<'t> {
    type Item = Item<'t, Node<'t>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        Some(match self {
            Self::One(node) => Item { key: None, value: node.take()? },
            Self::ByPosition(children) => Item { key: None, value: children.next()? },
            Self::ByName(children) => {
                let key = children.next()?;
                Item { key: Some((key.name()?, key)), value: children.next()? }
            }
        })
    }
}

impl Misfit {
    pub(super) fn describe(self, info: &TypeInfo, node: Node<'_>) -> String {
        let (found, name) = (node.describe(), node.name().unwrap_or_default());
        let owner = if info.variant(name).is_some() { name.to_owned() } else { info.to_string() };
        match self {
            Self::Wanted(wanted) => node.unexpected(wanted),
            Self::Brackets(brackets) => node.unexpected(format_args!("`{brackets}` for `{owner}`")),
            Self::Names(fields) => node.unexpected(format_args!(
                "the fields of `{owner}` by name, as `({}: ..)`",
                fields.list[0].name()
            )),
            Self::Number(BadNumber::NotANumber, _) => {
                node.unexpected(format_args!("a number for `{info}`"))
            }
            Self::Number(BadNumber::NotWhole, _) => {
                format!("{found} is not a whole number, which `{info}` needs")
            }
            Self::Number(BadNumber::OutOfRange, ty) => {
                format!("{found} is out of range for `{info}`, which holds {}", ty.range())
            }
            Self::Variant if node.name().is_some() => no_such_variant(info, name),
            Self::Variant => {
                let advice = advice(
                    &node.text().unwrap_or_default(),
                    info.variants().iter().map(|it| it.name()),
                );
                format!("expected a variant of `{info}`, without quotes, found {found}; {advice}")
            }
            Self::NearOption(nearest) => {
                format!("`Opt` has no variant `{name}`; did you mean `{nearest}`?")
            }
            Self::Ambiguous(other) => format!(
                "a pair of brackets is missing, which may be that of `{info}` or of `{other}`; write both pairs"
            ),
        }
    }
}
