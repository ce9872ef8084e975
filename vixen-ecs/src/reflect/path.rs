//! Paths to fields, such as `.steps[2].x`.
//!
//! A path is text; a route is the same way as indices of children. Paths pass through an `Opt`
//! and a tuple struct of one field without naming them, as files do.

#![doc(hidden)]

use std::fmt::Write;

use super::look::{Group, child};
use super::{Reflect, Style, VariantInfo};
use crate::error::{Error, ErrorKind};
use crate::suggest::advice;

/// The names and indices in `path`, which dots or brackets separate.
pub fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split(['.', '[', ']']).filter(|segment| !segment.is_empty())
}

pub fn resolve(mut value: &dyn Reflect, path: &str) -> Result<Vec<usize>, Error> {
    let mut route = Vec::new();
    for segment in segments(path) {
        loop {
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
        Group::Newtype => {
            let is_indexed =
                matches!(Group::of(child(value, 0)), Some(Group::Array(_) | Group::List(_)));
            return Ok((0, segment == "0" && !is_indexed));
        }
        Group::Opt(true) => return Ok((0, false)),
        Group::Opt(false) => Err("it is `None`, so set it as a whole".to_owned()),
        Group::Struct(fields) | Group::Variant(_, &VariantInfo { fields, .. }) => {
            let position = if fields.style == Style::Named { None } else { position };
            fields.position(segment).or(position).ok_or_else(|| advice(segment, fields.names()))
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
    for &index in route {
        let Some((group, child)) = Group::of(value).zip(value.child(index)) else { break };
        _ = write!(path, "{}", group.label(index));
        value = child;
    }
    path
}
