//! Adding, setting and removing a component of one entity.

use std::iter::successors;

use vixen_ecs::__private::{Attachment, LeafType, Shape, path, walk};
use vixen_ecs::{Reflect, TypeInfo, registry};

use super::layout::Layout;
use crate::contents::{ByEntity, Printer};
use crate::diagnostic::Limits;
use crate::document::{Splices, WrittenEntity, entry};
use crate::resolve::{component_named, values_of};
use crate::syntax::literal::{push_char, push_text};
use crate::syntax::{self, Form, Node};

/// Why an edit was refused.
pub(super) type Refusal = Box<dyn std::error::Error>;

/// An edit of one entity.
pub(super) struct Edit<'a> {
    pub(super) entity: WrittenEntity<'a>,
    /// A scene of that entity alone.
    pub(super) loaded: &'a ByEntity<'a>,
    pub(super) limits: Limits,
    pub(super) splices: Splices,
}

fn missing(name: &str) -> String {
    format!("the entity has no `{name}`")
}

impl<'a> Edit<'a> {
    /// The text of the component, and the value's own with its index there, if that is written.
    fn find(&self, wanted: Attachment) -> Option<(Node<'a>, Option<(usize, Node<'a>)>)> {
        let (whole, values) = values_of(&self.entity, wanted.ty)?;
        let index = values.iter().position(|&(key, _)| key == Some(wanted.key));
        Some((whole, index.map(|index| (index, values[index].1))))
    }

    fn add_entry(&mut self, name: &str, value: &str) {
        self.splices.add_components(&self.entity, vec![entry(name, value)]);
    }

    pub(super) fn add(&mut self, name: &str) -> Result<(), Refusal> {
        let (info, attachment) = registry().attachment(name)?;
        let value = Printer::PLAIN.spell(info.fresh().get(0).reflect().expect("it is registered"));
        let keyed =
            attachment.ty.key_shape().map(|it| format!("{}: {value}", it.spell(attachment.key)));
        match (self.find(attachment), keyed) {
            (Some((map, None)), Some(keyed)) if map.form == Form::Map => {
                self.splices.append(map, vec![keyed])
            }
            (Some(_), _) => {
                Err(format!("the entity already has `{name}`; use `set` to change it"))?
            }
            (None, Some(keyed)) => self.add_entry(info.name(), &format!("{{{keyed}}}")),
            (None, None) => self.add_entry(info.name(), &value),
        }
        Ok(())
    }

    pub(super) fn set(&mut self, full_path: &str, value: &str) -> Result<(), Refusal> {
        if WrittenEntity::KEYS.contains(&full_path) {
            return Err(format!("`{full_path}` is a key of the entity, and `set` changes only components; edit the text").into());
        }
        let (info, attachment, fields) = registry().split_path(full_path)?;
        let absent = || missing(&attachment.spell(info.name())) + "; use `add` first";
        let held = self.loaded.find(0, info.name());
        let component = held.and_then(|held| held.get(attachment.key)).ok_or_else(absent)?;
        let route = path::resolve(component, fields)?;
        let field = path::follow(component, &route).expect("it was resolved");
        let text = literal(value, field.info(), self.limits)?;
        let printer = self.loaded.printer(self.limits.file_size);
        let printer = Printer { replaced: Some((&route, &text)), ..printer };
        match self.find(attachment) {
            Some((_, Some((_, node)))) => self.write(node, component, printer),
            _ => self.add_entry(info.name(), &printer.spell(component)),
        }
        Ok(())
    }

    /// Follows the route of `printer` for as long as it is written, and prints the rest.
    fn write(&mut self, node: Node<'_>, value: &dyn Reflect, printer: Printer<'_>) {
        let (Some((&[index, ..], _)), Some(layout)) = (printer.replaced, Layout::of(value, node))
        else {
            return self.splices.replace(node, printer.spell(value));
        };
        if let Some((_, child)) = layout.written().find(|&(other, _)| other == index) {
            return self.write(child, walk::child(value, index), printer.for_child(index));
        }
        let first = if layout.goes_by_name() { index } else { layout.written().count() };
        layout.write_in(&mut self.splices, value, &Vec::from_iter(first..=index), printer);
    }

    pub(super) fn remove(&mut self, name: &str) -> Result<(), Refusal> {
        let known = registry().find(name).and_then(Result::ok).map(|it| it.component_type());
        let kind = self.entity.kind.and_then(|kind| registry().kind(&kind.label()?).ok());
        if let Some(kind) = kind.filter(|kind| kind.required().any(|ty| Some(ty) == known)) {
            Err(format!("the entity is a `{}`, which requires `{name}`", kind.name()))?;
        }
        let is_named = |key: Node<'_>| match component_named(key) {
            Some(info) => Some(info.component_type()) == known,
            None => key.label().as_deref() == Some(name),
        };
        if self.entity.entries().any(|(key, _)| is_named(key)) {
            for list in self.entity.components.into_iter().chain(self.entity.disabled_components) {
                let names = list.children().step_by(if list.is_keyed() { 2 } else { 1 });
                let is_removed: Vec<_> = names.map(is_named).collect();
                self.splices.regroup(list, |index| is_removed[index], Vec::new());
            }
            return Ok(());
        }
        let (info, attachment) =
            if known.is_some() { Err(missing(name))? } else { registry().attachment(name)? };
        match self.find(attachment) {
            Some((map, Some((index, _)))) if info.is_isotope() && map.entries().count() > 1 => {
                self.splices.regroup(map, |other| other == index, Vec::new());
                Ok(())
            }
            Some((_, Some(_))) => self.remove(info.name()),
            _ => Err(missing(name))?,
        }
    }
}

/// `value` as one RON value. A shell eats quotes, so a text or an id may come without them.
fn literal(value: &str, field: &TypeInfo, limits: Limits) -> Result<String, String> {
    let (tree, failure) = syntax::parse(value, limits, None);
    let node = if failure.is_none() { tree.root() } else { None };
    let is_option = node.is_some_and(Node::is_option);
    let is_text = node.is_some_and(|node| node.form == Form::Text);
    let mut text = String::new();
    let leaf = if let Shape::Leaf(leaf) = field.unwrapped().shape { Some(leaf) } else { None };
    let is_optional =
        successors(Some(field), |it| it.wrapped()).any(|it| matches!(it.shape, Shape::Opt(_)));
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
