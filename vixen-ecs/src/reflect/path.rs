//! Paths to fields, such as `.steps[2].x`.
//!
//! A path is text; a route is the same way as indices of children. Paths pass through an `Opt`
//! and a tuple struct of one field without naming them, as files do.

#![doc(hidden)]

use std::borrow::Cow;
use std::fmt::Write;

use super::look::{Group, Label, Look, child, children, key, label, look};
use super::{Leaf, Reflect, Style, Value, VariantInfo};
use crate::error::{Error, ErrorKind};
use crate::suggest::advice;

/// The names, indices and keys in `path`, which dots or brackets separate.
pub fn segments(mut path: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            let end = match path.as_bytes() {
                [] => return None,
                [b'[', ..] => bracket_end(path),
                [_, rest @ ..] => 1 + rest.iter().take_while(|byte| !b".[]".contains(byte)).count(),
            };
            let segment;
            (segment, path) = path.split_at(end);
            match segment.strip_prefix(['.', '[', ']']).unwrap_or(segment) {
                "" => {}
                segment => return Some(segment),
            }
        }
    })
}

/// Where the bracket that `path` starts with closes. One between quotes does not count.
fn bracket_end(path: &str) -> usize {
    let mut is_quoted = false;
    let mut is_escaped = false;
    let closes = |byte: u8| {
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        byte == b']' && !is_quoted
    };
    path.bytes().position(closes).unwrap_or(path.len())
}

/// An entity's id as it stands between the brackets of a path. It is quoted only if it must be.
pub fn spell_id(id: &str) -> Cow<'_, str> {
    if id.is_empty() || id.contains([']', '"']) {
        format!("\"{}\"", id.replace('\\', r"\\").replace('"', r#"\""#)).into()
    } else {
        id.into()
    }
}

/// The reverse of [`spell_id`].
pub fn read_id(segment: &str) -> Cow<'_, str> {
    let Some(quoted) = segment.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return segment.into();
    };
    let mut characters = quoted.chars();
    let unescaped = || {
        characters.next().and_then(|next| if next == '\\' { characters.next() } else { Some(next) })
    };
    std::iter::from_fn(unescaped).collect()
}

/// A map's key as a path has it. A text is quoted unless it is a plain word.
pub fn spell_key(key: &dyn Reflect) -> String {
    let is_word = |text: &str| {
        !text.is_empty()
            && text.chars().all(|character| character.is_alphanumeric() || character == '_')
    };
    let text = match look(key) {
        Look::Leaf(Leaf::Text(text)) => text.to_owned(),
        Look::Leaf(Leaf::Char(character)) => character.to_string(),
        Look::Leaf(_) => return Value::of(key).to_string(),
        Look::Group(Group::Variant(_, variant)) => return variant.name.to_owned(),
        Look::Group(_) => {
            return format!("({})", Vec::from_iter(children(key).map(spell_key)).join(", "));
        }
    };
    if is_word(&text) { text } else { format!("{text:?}") }
}

/// Whether `segment` names `key`. Quotes and blanks that change nothing may be there or not.
fn names_key(segment: &str, key: &dyn Reflect) -> bool {
    let text = match key.leaf() {
        Some(Leaf::Text(text)) => text.to_owned(),
        Some(Leaf::Char(character)) if segment == format!("{character:?}") => return true,
        Some(Leaf::Char(character)) => character.to_string(),
        Some(_) | None => {
            let spelt = spell_key(key);
            return segment == spelt
                || !spelt.contains('"')
                    && segment.replace([' ', '"', '\''], "") == spelt.replace(' ', "");
        }
    };
    segment == format!("{text:?}") || segment == text && !segment.starts_with('"')
}

/// Whether `path` goes into a field that has been retired.
pub fn is_retired(mut value: &dyn Reflect, path: &str) -> bool {
    for segment in segments(path) {
        loop {
            if Group::of(value)
                .and_then(Group::fields)
                .is_some_and(|fields| fields.retired.contains(&segment))
            {
                return true;
            }
            let Ok((index, is_named)) = step(value, segment) else { return false };
            value = child(value, index);
            if is_named {
                break;
            }
        }
    }
    false
}

pub fn resolve(value: &dyn Reflect, path: &str) -> Result<Vec<usize>, Error> {
    resolve_through(value, path, |_, _| Ok(()))
}

/// As [`resolve`], for a path that must hold for every value of the type.
pub fn resolve_fixed(value: &dyn Reflect, path: &str) -> Result<Vec<usize>, Error> {
    resolve_through(value, path, |inner, route| {
        if Group::of(inner).is_none_or(Group::is_fixed) {
            return Ok(());
        }
        let info = inner.info();
        let place = spell(value, route);
        let place = if place.is_empty() { "the component" } else { place.trim_start_matches('.') };
        let message = format_args!(
            "a path cannot go into `{info}`, since a list, a map, an enum or an `Opt` is set whole; end it at {place}"
        );
        Err(Error::new(ErrorKind::WrongValue, message))
    })
}

/// `permit` is asked before each step, with the value that it goes into and the route to that.
fn resolve_through(
    mut value: &dyn Reflect,
    path: &str,
    permit: impl Fn(&dyn Reflect, &[usize]) -> Result<(), Error>,
) -> Result<Vec<usize>, Error> {
    let mut route = Vec::new();
    for segment in segments(path) {
        loop {
            permit(value, &route)?;
            let (index, is_named) = step(value, segment)?;
            route.push(index);
            value = child(value, index);
            if is_named {
                break;
            }
        }
    }
    Ok(route)
}

/// Whether `value`, a tuple struct of one field, takes a `0` as its own.
fn names_its_field(value: &dyn Reflect) -> bool {
    !matches!(Group::of(child(value, 0)), Some(Group::Array(_) | Group::List(_) | Group::Map(_)))
}

/// The child to go to for `segment`, and whether that child is the one that it names.
fn step(value: &dyn Reflect, segment: &str) -> Result<(usize, bool), Error> {
    let unknown = |owner: String, problem: &str| {
        let message = format_args!("`{owner}` has no field `{segment}`; {problem}");
        Error::new(ErrorKind::UnknownName, message)
    };
    let info = value.info();
    let group = Group::of(value).ok_or_else(|| unknown(info.to_string(), "it has no fields"))?;
    let position = segment.parse().ok().filter(|&index| index < group.count());
    let found = match group {
        Group::Newtype => return Ok((0, segment == "0" && names_its_field(value))),
        Group::Opt(true) => return Ok((0, false)),
        Group::Opt(false) => Err("it is `None`, so set it as a whole".to_owned()),
        Group::Struct(fields) | Group::Variant(_, &VariantInfo { fields, .. }) => {
            let position = if fields.style == Style::Named { None } else { position };
            fields.position(segment).or(position).ok_or_else(|| advice(segment, fields.names()))
        }
        Group::Map(len) => {
            let keys = (0..len).filter_map(|index| key(value, index));
            let message = || {
                let spelt: Vec<_> = keys.clone().map(spell_key).collect();
                format!(
                    "`{info}` has no key `{segment}`; {}",
                    advice(segment, spelt.iter().map(String::as_str))
                )
            };
            let found = keys.clone().position(|key| names_key(segment, key));
            return found
                .map(|index| (index, true))
                .ok_or_else(|| Error::new(ErrorKind::UnknownName, message()));
        }
        Group::Array(len) | Group::List(len) => {
            position.ok_or_else(|| format!("expected an index below {len}"))
        }
    };
    found.map(|index| (index, true)).map_err(|problem| unknown(group.owner(info), &problem))
}

pub fn follow<'a>(value: &'a dyn Reflect, route: &[usize]) -> Option<&'a dyn Reflect> {
    route.iter().try_fold(value, |value, &index| value.child(index))
}

pub fn follow_mut<'a>(value: &'a mut dyn Reflect, route: &[usize]) -> Option<&'a mut dyn Reflect> {
    route.iter().try_fold(value, |value, &index| value.child_mut(index))
}

/// The path of `route`, to be put after the name of `value`.
pub fn spell(mut value: &dyn Reflect, route: &[usize]) -> String {
    let mut path = String::new();
    let mut unnamed = 0;
    for &index in route {
        let Some((group, child)) = Group::of(value).zip(value.child(index)) else { break };
        match label(value, group, index) {
            Label::Silent => {
                unnamed += usize::from(matches!(group, Group::Newtype) && names_its_field(value));
            }
            label @ (Label::Field("0") | Label::Element(0)) => {
                // Each newtype on the way would take the `0` for itself.
                _ = write!(path, "{}{label}", ".0".repeat(std::mem::take(&mut unnamed)));
            }
            label @ (Label::Field(_) | Label::Element(_) | Label::Key(_)) => {
                unnamed = 0;
                _ = write!(path, "{label}");
            }
        }
        value = child;
    }
    path
}
