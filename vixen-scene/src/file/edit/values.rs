//! Adding, setting and removing a component of one entity.

use vixen_ecs::__dynamic::{path, walk};
use vixen_ecs::{Reflect, registry};

use super::row::{Refusal, RowEdit};
use crate::contents::{Name, Printer, file_name};
use crate::document::{WrittenEntity, entry};
use crate::file::layout::Layout;
use crate::file::literal::literal;
use crate::migration::OldEntity;
use crate::resolve::{no_such_id, set_route, values_of};
use crate::syntax::{Form, Node};

impl<'a> RowEdit<'a> {
    pub(super) fn missing(&self, name: &str) -> String {
        format!("the {} has no `{name}`", if self.entity.is_resources { "file" } else { "entity" })
    }

    pub(super) fn value(&self, name: &Name) -> Option<&'a dyn Reflect> {
        Some(self.loaded.named(self.position, name)?.1)
    }

    /// The text of the component, and the value's own with its index there, if that is written.
    pub(super) fn find(&self, wanted: &Name) -> Option<(Node<'a>, Option<(usize, Node<'a>)>)> {
        let (whole, values) = values_of(&self.entity, wanted.ty()?)?;
        let index = values.iter().position(|(name, _)| name.as_ref() == Some(wanted));
        Some((whole, index.map(|index| (index, values[index].1))))
    }

    pub(super) fn add_entry(&mut self, name: &Name, value: &str) {
        let name = name.ty().and_then(file_name).unwrap_or_default();
        self.splices.add_to(&self.entity, "components", vec![entry(name, value)]);
    }

    pub(super) fn add(&mut self, name: &str) -> Result<(), Refusal> {
        if self.entity.is_resources {
            return self.add_resource(name);
        }
        let name = Name::of_one_value(name)?;
        // In `set` it would only be a warning, and so would not stop the edit.
        if let (Name::Edge(_, id), Some(scene)) = (&name, self.expanded)
            && self.loaded.entity_with(id).is_none()
        {
            Err(no_such_id(id, &scene.contents.ids, "give one that id first").to_string())?;
        }
        let info = name.ty().and_then(|ty| registry().of(ty)).expect("it was found by its name");
        let value = Printer::PLAIN.spell(info.fresh().get(0).reflect().expect("it is registered"));
        let keyed = name.map_key().map(|key| format!("{key}: {value}"));
        let is_inherited = self.expanded.is_some() && self.value(&name).is_some();
        if self.expanded.is_some() && !is_inherited && self.restore(&name, &value) {
            return Ok(());
        }
        match (self.find(&name), keyed) {
            (Some((map, None)), Some(keyed)) if map.form == Form::Map => {
                self.splices.regroup(map, |_| is_exclusive(&name), vec![(usize::MAX, keyed)])
            }
            (written, _) if written.is_some() || is_inherited => {
                Err(format!("the entity already has `{name}`; use `set` to change it"))?
            }
            (_, Some(keyed)) => self.add_entry(&name, &format!("{{{keyed}}}")),
            (_, None) => self.add_entry(&name, &value),
        }
        Ok(())
    }

    pub(super) fn set(&mut self, full_path: &str, value: &str) -> Result<(), Refusal> {
        if WrittenEntity::KEYS.contains(&full_path) {
            return Err(format!("`{full_path}` is a key of the entity, and `set` changes only components; edit the text").into());
        }
        let (name, fields) = self.split_path(full_path)?;
        let absent = || self.missing(&name.to_string()) + "; use `add` first";
        let component = self.value(&name).ok_or_else(absent)?;
        let route = path::resolve(component, fields)?;
        let field = path::follow(component, &route).expect("it was resolved");
        let text = literal(value, field.info(), self.limits)?;
        let printer = self.loaded.printer(self.limits.file_size);
        let printer = Printer { replaced: Some((&route, &text)), ..printer };
        match self.find(&name) {
            Some((_, Some((_, node)))) => self.write(node, component, printer),
            _ if self.expanded.is_some() => self.set_override(&name, component, printer)?,
            _ => self.add_entry(&name, &printer.spell(component)),
        }
        Ok(())
    }

    /// Follows the route of `printer` for as long as it is written, and prints the rest.
    pub(super) fn write(&mut self, node: Node<'_>, value: &dyn Reflect, printer: Printer<'_>) {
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

    /// Takes out a field or an override that the program has no place for. Returns whether there
    /// was one at `path`.
    fn remove_leftover(&mut self, path: &str) -> bool {
        let loaded = self.loaded;
        let position = self.position;
        let value = |name: &Name| Some(loaded.named(position, name)?.1);
        let is_leftover = |key: Node<'_>| {
            let is_under = |key: &str| {
                key.strip_prefix(path)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            };
            key.label().is_some_and(|key| is_under(&key)) && set_route(key, value).is_none()
        };
        if self.entity.sets().any(|(key, _)| is_leftover(key))
            && !self.loaded.contents.has(self.position, &Name::of(path))
        {
            self.splices.remove_from(&self.entity, "set", is_leftover);
            return true;
        }
        let Ok((name, fields)) = Name::split(path) else { return false };
        let mut old = OldEntity::of_entity(&self.entity);
        let is_taken = value(&name).is_some_and(|value| path::resolve(value, fields).is_err())
            && old.take(path).is_some();
        self.splices.absorb(old.splices(), self.entity.node.span().start);
        is_taken
    }

    pub(super) fn remove(&mut self, spelt: &str) -> Result<(), Refusal> {
        if self.entity.is_resources {
            return self.remove_resource(spelt);
        }
        if self.remove_leftover(spelt) {
            return Ok(());
        }
        let mut name = Name::of(spelt);
        let kind = self.loaded.kinds[self.position].and_then(|tag| registry().of(tag));
        if let Some(kind) = kind.filter(|kind| kind.required().any(|ty| Some(ty) == name.ty())) {
            Err(format!("the entity is a `{}`, which requires `{spelt}`", kind.name()))?;
        }
        if name.map_key().is_some()
            && let Some((map, Some((index, _)))) = self.find(&name)
        {
            if map.entries().count() > 1 {
                self.splices.regroup(map, |other| other == index, Vec::new());
                return Ok(());
            }
            name = name.whole();
        }
        let is_named = |key: Node<'_>| Name::written(key) == name;
        let is_written = self.entity.entries().any(|(key, _)| is_named(key));
        if !is_written && !self.loaded.contents.has(self.position, &name) {
            if let Name::Unknown(_) = name {
                let whole = Name::split(spelt)?.0.whole();
                Err(format!(
                    "`remove` takes a whole component; to change a part of `{whole}`, use `set`"
                ))?;
            }
            Err(self.missing(spelt))?;
        }
        self.splices.remove_from(&self.entity, "components", is_named);
        self.splices.remove_from(&self.entity, "disabled_components", is_named);
        self.remove_inherited(&name);
        Ok(())
    }
}

pub(super) fn is_exclusive(name: &Name) -> bool {
    name.ty().and_then(|ty| ty.relation()).is_some_and(|rules| rules.is_exclusive)
}
