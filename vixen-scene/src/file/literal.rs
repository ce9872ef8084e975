//! A value as a person types it, on a command line or into a field.

use std::iter::successors;

use vixen_ecs::__dynamic::{LeafType, Shape};
use vixen_ecs::TypeInfo;

use crate::diagnostic::Limits;
use crate::syntax::literal::{push_char, push_text};
use crate::syntax::{self, Form, Node};

/// `value` as one RON value. A shell eats quotes, so a text or an id may come without them.
pub(crate) fn literal(value: &str, field: &TypeInfo, limits: Limits) -> Result<String, String> {
    let (tree, failure) = syntax::parse(value, limits, None);
    let node = if failure.is_none() { tree.root() } else { None };
    let is_option = node.is_some_and(Node::is_option);
    let is_text = node.is_some_and(|node| node.form == Form::Text);
    let mut text = String::new();
    let leaf = if let Shape::Leaf(leaf) = field.unwrapped().shape { Some(leaf) } else { None };
    let is_optional = successors(Some(field), |info| info.wrapped())
        .any(|info| matches!(info.shape, Shape::Opt(_)));
    match (leaf, node) {
        (_, Some(node)) if is_option && is_optional => text.push_str(node.source()),
        (Some(LeafType::Char), _) if let Ok(only) = value.parse() => push_char(&mut text, only),
        (Some(LeafType::Text), _) if !is_text => push_text(&mut text, value),
        (Some(LeafType::Entity(_)), _) if !is_text && !is_option => push_text(&mut text, value),
        (_, Some(node)) => text.push_str(node.source()),
        (_, None) => {
            let problem = failure.map(|(_, error)| error.message).unwrap_or_default();
            return Err(format!(
                "`{value}` is not one value, such as `5` or `(1, 0, 0)`: {problem}"
            ));
        }
    }
    Ok(text)
}
