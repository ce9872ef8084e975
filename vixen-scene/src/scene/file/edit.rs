//! Adding, setting and removing a component of one entity.

use vixen_ecs::__private::walk::{self, Group};
use vixen_ecs::__private::{Attachment, LeafType, Shape, path};
use vixen_ecs::{ComponentInfo, Reflect, TypeInfo, registry};

use super::omissions::{goes_by_name, write_in};
use crate::contents::{ByEntity, Printer};
use crate::diagnostic::Limits;
use crate::document::{Splices, WrittenEntity, entry};
use crate::resolve::spelling::{self, Opened};
use crate::resolve::{component_named, isotope_key, value_of};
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
    /// Where the value is written, and its index if it is an isotope's.
    fn find(&self, Attachment { ty, key }: Attachment) -> Option<(usize, Node<'a>)> {
        let node = value_of(&self.entity, ty)?;
        let Some(shape) = ty.key_shape() else { return Some((0, node)) };
        let mut entries = node.entries().enumerate();
        entries
            .find(|(_, (other, _))| isotope_key(shape, *other) == Ok(key))
            .map(|(at, (_, it))| (at, it))
    }

    pub(super) fn add(&mut self, name: &str) -> Result<(), Refusal> {
        let (info, attachment) = registry().attachment(name)?;
        if self.find(attachment).is_some() {
            return Err(format!("the entity already has `{name}`; use `set` to change it").into());
        }
        let mut value =
            Printer::PLAIN.spell(info.fresh().get(0).reflect().expect("it is registered"));
        if let Some(shape) = attachment.ty.key_shape() {
            let keyed = format!("{}: {value}", shape.spell(attachment.key));
            if let Some(map) =
                value_of(&self.entity, attachment.ty).filter(|it| it.form == Form::Map)
            {
                self.splices.append(map, vec![keyed]);
                return Ok(());
            }
            value = format!("{{{keyed}}}");
        }
        self.splices.add_components(&self.entity, vec![entry(info.name(), &value)]);
        Ok(())
    }

    pub(super) fn set(&mut self, full_path: &str, value: &str) -> Result<(), Refusal> {
        if WrittenEntity::KEYS.contains(&full_path) {
            return Err(format!("`{full_path}` is a key of the entity, and `set` changes only components; edit the text").into());
        }
        let (info, attachment, fields) = registry().split_path(full_path)?;
        let component = self.loaded.find(0, info.name()).and_then(|held| held.get(attachment.key));
        let component = component
            .ok_or_else(|| missing(&attachment.spell(info.name())) + "; use `add` first")?;
        let route = path::resolve(component, fields)?;
        let field = path::follow(component, &route).expect("it was resolved");
        let text = literal(value, field.info(), self.limits)?;
        let printer = Printer {
            replaced: Some((&route, &text)),
            room: self.limits.file_size,
            ..Printer::PLAIN
        };
        match self.find(attachment) {
            Some((_, node)) => self.write(node, component, printer),
            None => self
                .splices
                .add_components(&self.entity, vec![entry(info.name(), &printer.spell(component))]),
        }
        Ok(())
    }

    /// Follows the route of `printer` for as long as it is written, and prints the rest.
    fn write(&mut self, node: Node<'_>, value: &dyn Reflect, printer: Printer<'_>) {
        let next =
            printer.replaced.and_then(|(route, _)| route.first().copied()).zip(Group::of(value));
        let (Some((index, group)), Ok(Opened::Items(_, inside))) =
            (next, spelling::open(value.info(), node))
        else {
            return self.splices.replace(node, printer.spell(value));
        };
        if let Some((_, child)) = inside.written(group).find(|&(other, _)| other == index) {
            return self.write(child, walk::child(value, index), printer.for_child(index));
        }
        let mut omitted = inside.omitted(group);
        omitted.retain(|&other| other == index || other < index && !goes_by_name(inside, group));
        write_in(&mut self.splices, inside, value, &omitted, printer);
    }

    pub(super) fn remove(&mut self, name: &str) -> Result<(), Refusal> {
        let known = registry().find(name).and_then(Result::ok).map(ComponentInfo::component_type);
        let kind = self.entity.kind.and_then(|kind| registry().kind(&kind.label()?).ok());
        if let Some(kind) = kind.filter(|kind| kind.required().any(|ty| Some(ty) == known)) {
            return Err(
                format!("the entity is a `{}`, which requires `{name}`", kind.name()).into()
            );
        }
        let is_named = |key: Node<'_>| match known {
            Some(_) => component_named(key).map(ComponentInfo::component_type) == known,
            None => key.label().as_deref() == Some(name),
        };
        if self.entity.entries().any(|(key, _)| is_named(key)) {
            let lists = [self.entity.components, self.entity.disabled_components];
            for list in lists.into_iter().flatten() {
                let names: Vec<_> = list
                    .children()
                    .step_by(1 + usize::from(list.is_keyed()))
                    .map(is_named)
                    .collect();
                self.splices.regroup(list, |index| names[index], Vec::new());
            }
            return Ok(());
        }
        let (info, attachment) =
            if known.is_some() { Err(missing(name))? } else { registry().attachment(name)? };
        let found = value_of(&self.entity, attachment.ty).zip(self.find(attachment));
        let (map, (index, _)) = found.ok_or_else(|| missing(name))?;
        if attachment.ty.key_shape().is_none() || map.entries().count() == 1 {
            return self.remove(info.name());
        }
        self.splices.regroup(map, |other| other == index, Vec::new());
        Ok(())
    }
}

/// `value` as one RON value. A shell eats quotes, so a text or an id may come without them.
fn literal(value: &str, field: &TypeInfo, limits: Limits) -> Result<String, String> {
    let (tree, failure) = syntax::parse(value, limits, None);
    let node = if failure.is_none() { tree.root() } else { None };
    let (is_text, is_option) =
        (node.is_some_and(|it| it.form == Form::Text), node.is_some_and(Node::is_option));
    let mut text = String::new();
    match field.shape {
        Shape::Newtype(inner) => return literal(value, inner.type_info(), limits),
        Shape::Opt(inner) if !is_option => return literal(value, inner(), limits),
        Shape::Leaf(LeafType::Char) if let Ok(only) = value.parse() => push_char(&mut text, only),
        Shape::Leaf(LeafType::Text) if !is_text => push_text(&mut text, value),
        Shape::Leaf(LeafType::Entity(_)) if !is_text && !is_option => push_text(&mut text, value),
        Shape::Leaf(_)
        | Shape::Opt(_)
        | Shape::Struct(_)
        | Shape::Enum(_)
        | Shape::Array(..)
        | Shape::List(_) => {
            let problem = failure.map(|(_, error)| error.message).unwrap_or_default();
            let refusal =
                || format!("`{value}` is not one value, such as `5` or `(1, 0, 0)`: {problem}");
            text.push_str(node.ok_or_else(refusal)?.source());
        }
    }
    Ok(text)
}
