//! Paths to fields, such as `.steps[2].x`.
//!
//! A path is text; a route is the same way as indices of children. Paths pass through an `Opt`
//! and a tuple struct of one field without naming them, as files do.

#![doc(hidden)]

use std::fmt::Write;

use super::look::{Group, Label, child};
use super::{Reflect, Style, VariantInfo};
use crate::error::{Error, ErrorKind};
use crate::suggest::advice;

/// The names and indices in `path`, which dots or brackets separate.
pub fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split(['.', '[', ']']).filter(|segment| !segment.is_empty())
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
        let (info, place) = (inner.info(), spell(value, route));
        let place = if place.is_empty() { "the component" } else { place.trim_start_matches('.') };
        let message = format_args!(
            "a path cannot go into `{info}`, since a list, an enum or an `Opt` is set whole; end it at {place}"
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
    !matches!(Group::of(child(value, 0)), Some(Group::Array(_) | Group::List(_)))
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
    let (mut path, mut unnamed) = (String::new(), 0);
    for &index in route {
        let Some((group, child)) = Group::of(value).zip(value.child(index)) else { break };
        match group.label(index) {
            Label::Silent => {
                unnamed += usize::from(matches!(group, Group::Newtype) && names_its_field(value));
            }
            label @ (Label::Field("0") | Label::Element(0)) => {
                // Each newtype on the way would take the `0` for itself.
                _ = write!(path, "{}{label}", ".0".repeat(std::mem::take(&mut unnamed)));
            }
            label @ (Label::Field(_) | Label::Element(_)) => {
                unnamed = 0;
                _ = write!(path, "{label}");
            }
        }
        value = child;
    }
    path
}
