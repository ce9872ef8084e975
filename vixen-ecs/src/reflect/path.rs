//! Paths to fields, such as `.steps[2].x`.
//!
//! A path is text; a route is the same way as indices of children. Paths pass through an `Opt`
//! and a tuple struct of one field without naming them, as files do.

#![doc(hidden)]

use std::fmt::Write;

use super::{Reflect, Shape, Style};
use crate::error::{Error, ErrorKind};
use crate::suggest;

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
            value = value.child(index).expect("`step` gives the index of a child");
            if is_named {
                break;
            }
        }
    }
    Ok(route)
}

/// The child to go to for `segment`, and whether that child is the one that it names.
fn step(value: &dyn Reflect, segment: &str) -> Result<(usize, bool), Error> {
    let info = value.info();
    let problem = match (info.shape, info.shape.fields(value.form())) {
        (_, Some(fields)) if fields.style == Style::Newtype => {
            let inner = fields.list[0].type_info().shape;
            let is_indexed = matches!(inner, Shape::Array(..) | Shape::List(_));
            return Ok((0, segment == "0" && !is_indexed));
        }
        (_, Some(fields)) => {
            let by_position = segment.parse().ok().filter(|&index| index < fields.list.len());
            match fields.position(segment).or(by_position.filter(|_| fields.style != Style::Named))
            {
                Some(index) => return Ok((index, true)),
                None => suggest::advice(segment, fields.names()),
            }
        }
        (Shape::Opt(_), _) if value.form() == 1 => return Ok((0, false)),
        (Shape::Opt(_), _) => "it is `None`, so set it as a whole".to_owned(),
        (Shape::Array(..) | Shape::List(_), _) => match segment.parse() {
            Ok(index) if value.child(index).is_some() => return Ok((index, true)),
            _ => format!("expected an index below {}", super::walk::children(value).count()),
        },
        _ => "it has no fields".to_owned(),
    };
    let message = match info.variants().get(value.form()) {
        Some(variant) => format!("`{}` has no field `{segment}`; {problem}", variant.name),
        None => format!("`{info}` has no field `{segment}`; {problem}"),
    };
    Err(Error::new(ErrorKind::UnknownName, message))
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
        let shape = value.info().shape;
        _ = match (shape, shape.fields(value.form())) {
            (Shape::Opt(_), _) => Ok(()),
            (_, Some(fields)) if fields.style == Style::Newtype => Ok(()),
            (_, Some(fields)) => write!(path, ".{}", fields.list[index].name),
            _ => write!(path, "[{index}]"),
        };
        let Some(child) = value.child(index) else { break };
        value = child;
    }
    path
}
