//! The ways to write a group: where its children stand, given its type.
//!
//! Loading, checking and editing all ask [`open`], so they cannot disagree about a text.

use std::any::TypeId;
use std::fmt::{self, Display};

use vixen_ecs::__dynamic::walk::{Item, no_such_variant};
use vixen_ecs::__dynamic::{Fields, Shape, Style, advice};
use vixen_ecs::TypeInfo;

use super::brackets::{self, bears_name, can_start};
use crate::syntax::{Children, Form, Node};

/// Is told why a node is no value of its type.
pub(crate) type Refuse<'a> = &'a mut dyn FnMut(&dyn Display);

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
    /// A map, as this list of pairs.
    Pairs(Node<'t>),
}

pub(crate) fn open<'t>(info: &TypeInfo, node: Node<'t>, refuse: Refuse<'_>) -> Option<Opened<'t>> {
    let mut no = |why: &dyn Display| {
        refuse(why);
        None
    };
    let name = node.name();
    let items = |form| Some(Opened::Items(form, Inside::Group(node)));
    let shared = |form, node| Some(Opened::Items(form, Inside::Shared(node)));
    let (form, fields, owner): (_, _, &dyn Display) = match info.shape {
        Shape::Leaf(_) => return None,
        Shape::Newtype(field) => {
            return Some(Opened::Items(0, brackets::of_newtype(info, field.type_info(), node)));
        }
        Shape::Struct(fields) => match brackets::has_grown(info, node) {
            Ok(true) => return shared(0, node),
            Err(other) => {
                let whose = format_args!("which may be that of `{info}` or of `{other}`");
                return no(&format_args!(
                    "a pair of brackets is missing, {whose}; write both pairs"
                ));
            }
            _ if name.is_some() && !bears_name(info, node) => {
                return no(&node.unexpected(format_args!("`(..)` for `{info}`")));
            }
            _ if let Some(rows) = brackets::flat_rows(info, node) => {
                return Some(Opened::Flat(rows));
            }
            _ => (0, fields, info),
        },
        Shape::Enum(variants) => match name.map(|name| (name, info.variant(name))) {
            Some((_, Some(index))) if brackets::lends(&variants[index], node) => {
                return shared(index, node.unnamed());
            }
            Some((_, Some(index))) => (index, variants[index].fields, &variants[index].name()),
            Some((name, None)) => return no(&no_such_variant(info, name)),
            None => return no(&not_a_variant(info, node)),
        },
        Shape::Opt(inner) => match name {
            Some("None") if node.is_option() && node.form == Form::Word => return items(0),
            Some("Some") if node.is_option() && brackets::are_lent(inner(), node) => {
                return shared(1, node.unnamed());
            }
            Some("Some") if node.is_option() && node.form != Form::Fields => return items(1),
            Some(name @ ("none" | "NONE" | "null" | "some" | "SOME"))
                if !can_start(inner(), node) =>
            {
                let nearest = if name.eq_ignore_ascii_case("some") { "Some" } else { "None" };
                return no(&format_args!(
                    "`Opt` has no variant `{name}`; did you mean `{nearest}`?"
                ));
            }
            _ => return shared(1, node),
        },
        Shape::Map(..) if node.form == Form::Map => return items(node.entries().count()),
        Shape::Map(..) if node.form == Form::List && node.children().all(is_pair) => {
            return Some(Opened::Items(node.children().count(), Inside::Pairs(node)));
        }
        Shape::Map(..) => {
            return no(&node
                .unexpected(format_args!("`{{key: value, ..}}` or a list of pairs for `{info}`")));
        }
        Shape::List(_) if node.form == Form::List => return items(node.children().count()),
        Shape::Array(..) if matches!(node.form, Form::Tuple | Form::List) && name.is_none() => {
            return items(0);
        }
        Shape::Array(element, len) if let Some(bytes) = bytes(element(), len, node) => {
            return Some(bytes);
        }
        Shape::List(element) if let Some(bytes) = bytes(element(), usize::MAX, node) => {
            return Some(bytes);
        }
        Shape::Array(..) | Shape::List(_) => {
            return no(&node.unexpected(format_args!("`[..]` for `{info}`")));
        }
    };
    match (node.form, fields) {
        (Form::Fields, _) if fields.style != Style::Tuple || fields.list.is_empty() => items(form),
        (Form::Tuple | Form::List, _) if fields.style != Style::Named => items(form),
        (Form::Word | Form::Tuple, _) if node.is_empty() => items(form),
        (_, Fields { style: Style::Named, list: [first, ..], .. }) => {
            let example = first.name();
            no(&node
                .unexpected(format_args!("the fields of `{owner}` by name, as `({example}: ..)`")))
        }
        _ => no(&node.unexpected(format_args!("`(..)` for `{owner}`"))),
    }
}

fn is_pair(node: Node<'_>) -> bool {
    matches!(node.form, Form::Tuple | Form::List)
        && node.name().is_none()
        && node.children().count() == 2
}

/// A byte string, for a list or an array of at `most` so many `element`s.
fn bytes<'t>(element: &TypeInfo, most: usize, node: Node<'_>) -> Option<Opened<'t>> {
    let fits = |bytes: &Vec<u8>| element.id == TypeId::of::<u8>() && bytes.len() <= most;
    node.bytes().filter(fits).map(Opened::Bytes)
}

fn not_a_variant(info: &TypeInfo, node: Node<'_>) -> impl Display {
    fmt::from_fn(move |f| {
        let names = info.variants().iter().map(|variant| variant.name());
        let advice = advice(&node.text().unwrap_or_default(), names);
        write!(f, "expected a variant of `{info}`, without quotes, found {node}; {advice}")
    })
}

impl<'t> Inside<'t> {
    #[inline]
    pub(crate) fn items(self) -> Items<'t> {
        match self {
            Self::Group(node) if node.form == Form::Fields => Items::ByName(node.children()),
            Self::Group(node) => Items::ByPosition(node.children()),
            Self::Shared(node) => Items::One(Some(node)),
            Self::Pairs(node) => Items::InPairs(node.children(), None),
        }
    }
}

pub(crate) enum Items<'t> {
    One(Option<Node<'t>>),
    ByPosition(Children<'t>),
    ByName(Children<'t>),
    /// It has the value of the key that came last.
    InPairs(Children<'t>, Option<Node<'t>>),
}

impl<'t> Iterator for Items<'t> {
    type Item = Item<'t, Node<'t>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        Some(match self {
            Self::One(node) => Item { key: None, value: node.take()? },
            Self::ByPosition(children) => Item { key: None, value: children.next()? },
            Self::InPairs(_, value @ Some(_)) => Item { key: None, value: value.take()? },
            Self::InPairs(pairs, value) => {
                let mut pair = pairs.next()?.children();
                let key = pair.next()?;
                *value = pair.next();
                Item { key: None, value: key }
            }
            Self::ByName(children) => {
                let key = children.next()?;
                Item { key: Some((key.name()?, key)), value: children.next()? }
            }
        })
    }
}
