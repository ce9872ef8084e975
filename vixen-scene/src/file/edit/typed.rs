//! Adding, setting and removing by the names and the values that a person types.

use vixen_ecs::__dynamic::{path, walk};
use vixen_ecs::{Reflect, registry};

use super::values::{Refusal, RowEditor, is_exclusive};
use crate::contents::{Name, Printer, target_of};
use crate::document::WrittenEntity;
use crate::file::literal::literal;
use crate::migration::OldEntity;
use crate::resolve::layout::Layout;
use crate::resolve::{name_of_key, no_such_id, set_route};
use crate::syntax::{Form, Node};

impl<'t> RowEditor<'_, '_, 't> {
    pub(super) fn missing(&self, name: &str) -> String {
        let holder = if self.text.written.is_resources { "file" } else { "entity" };
        format!("the {holder} has no `{name}`")
    }

    /// The text in `components` of the component that `name` lies in.
    fn written_whole(&self, name: &Name) -> Option<Node<'t>> {
        Some(self.text.components.named(&name.whole()).first()?.value)
    }

    /// The text in `components` of one value, with its index among the keys.
    fn written_value(&self, name: &Name) -> Option<(usize, Node<'t>)> {
        let whole = self.written_whole(name)?;
        let Some(ty) = name.ty().filter(|ty| ty.is_keyed()) else { return Some((0, whole)) };
        let mut entries = whole.entries().enumerate();
        let found = entries.find(|&(_, (key, _))| name_of_key(ty, key).as_ref() == Some(name));
        found.map(|(index, (_, value))| (index, value))
    }

    pub(super) fn add(&mut self, name: &str) -> Result<(), Refusal> {
        if self.text.written.is_resources {
            return self.add_resource(name);
        }
        let name = Name::of_one_value(name)?;
        let inherits = self.text.written.inherits();
        // In `set` it would only be a warning, and so would not stop the edit.
        if let Name::Edge(_, id) = &name
            && inherits
            && self.loaded.entity_with(id).is_none()
        {
            Err(no_such_id(id, &self.scene.contents.ids, "give one that id first").to_string())?;
        }
        let whole = self.written_whole(&name);
        let is_there = self.written_value(&name).is_some()
            || whole.is_some_and(|map| map.form != Form::Map)
            || inherits && self.value(&name).is_some();
        if is_there {
            Err(format!("the entity already has `{name}`; use `set` to change it"))?;
        }

        let info = name.ty().and_then(|ty| registry().of(ty)).expect("it was found by its name");
        let value = Printer::PLAIN.spell(info.fresh().get(0).reflect().expect("it is registered"));
        let Some(key) = name.map_key() else {
            self.attach(&name, &value);
            return Ok(());
        };
        let entry = format!("{key}: {value}");
        if let Some(map) = whole {
            self.text.splices.drop_and_append(map, |_| is_exclusive(&name), vec![entry]);
        } else if !self.follows_prefab(&name.whole()) {
            self.attach(&name.whole(), &format!("{{{entry}}}"));
        } else if let Some(edges) = self.edges_if_not_last(&name) {
            self.attach(&name.whole(), &format!("{}, {entry}}}", &edges[..edges.len() - 1]));
        } else {
            self.join(&name, &value);
        }
        Ok(())
    }

    /// The entity's other edges as a map, if `set` would put this one back among them. A new edge
    /// is the last.
    fn edges_if_not_last(&self, edge: &Name) -> Option<String> {
        let Name::Edge(ty, id) = edge else { return None };
        let inherited = self.scene.inherited_targets(self.position, ty);
        let own = self.loaded.entity_with(id)?;
        let earlier = &inherited[..inherited.iter().position(|&target| target == own)?];
        let held = self.loaded.find(self.position, &edge.whole().to_string())?;
        let (last, _) = held.values().last()?;
        if is_exclusive(edge) || earlier.contains(&target_of(last)) {
            return None;
        }
        Some(held.spell(self.loaded.printer(self.limits.file_size)))
    }

    pub(super) fn set(&mut self, full_path: &str, value: &str) -> Result<(), Refusal> {
        if WrittenEntity::KEYS.contains(&full_path) {
            let advice = "`set` changes only components; edit the text";
            Err(format!("`{full_path}` is a key of the entity, and {advice}"))?;
        }
        let (name, fields) = self.split_path(full_path)?;
        let absent = || self.missing(&name.to_string()) + "; use `add` first";
        let component = self.value(&name).ok_or_else(absent)?;
        let route = path::resolve(component, fields)?;
        let field = path::follow(component, &route).expect("it was resolved");
        let text = literal(value, field.info(), self.limits)?;
        let printer = self.loaded.printer(self.limits.file_size);
        let printer = Printer { replaced: Some((&route, &text)), ..printer };
        match self.written_value(&name) {
            Some((_, node)) => self.write(node, component, printer),
            None if self.text.written.inherits() => self.set_override(&name, component, printer)?,
            None => self.attach(&name, &printer.spell(component)),
        }
        Ok(())
    }

    /// Follows the route of `printer` for as long as it is written, and prints the rest.
    pub(super) fn write(&mut self, node: Node<'_>, value: &dyn Reflect, printer: Printer<'_>) {
        let (Some((&[index, ..], _)), Some(layout)) = (printer.replaced, Layout::of(value, node))
        else {
            return self.text.splices.replace(node, printer.spell(value));
        };
        if let Some((_, child)) = layout.written().find(|&(other, _)| other == index) {
            return self.write(child, walk::child(value, index), printer.for_child(index));
        }
        let first = if layout.goes_by_name() { index } else { layout.written().count() };
        layout.write_in(&mut self.text.splices, value, &Vec::from_iter(first..=index), printer);
    }

    pub(super) fn remove(&mut self, path: &str) -> Result<(), Refusal> {
        if self.text.written.is_resources {
            return self.remove_resource(path);
        }
        if self.remove_leftover(path) {
            return Ok(());
        }
        let name = Name::of(path);
        let kind = self.loaded.kinds[self.position].and_then(|tag| registry().of(tag));
        if let Some(kind) = kind.filter(|kind| kind.required().any(|ty| Some(ty) == name.ty())) {
            Err(format!("the entity is a `{}`, which requires `{path}`", kind.name()))?;
        }
        if name != name.whole() && self.text.components.has(&name) {
            self.text.components.drop_named(&name);
        } else if name != name.whole() {
            self.remove_key(&name).ok_or_else(|| self.missing(path))?;
        } else if self.text.components.has(&name) || self.loaded.contents.has(self.position, &name)
        {
            self.detach(&name);
        } else if let Name::Unknown(_) = name {
            let whole = Name::split(path)?.0.whole();
            Err(format!(
                "`remove` takes a whole component; to change a part of `{whole}`, use `set`"
            ))?;
        } else {
            Err(self.missing(path))?;
        }
        Ok(())
    }

    /// Takes out one key or one edge, if there is such.
    fn remove_key(&mut self, name: &Name) -> Option<()> {
        match self.written_whole(name) {
            Some(map) => {
                let (index, _) = self.written_value(name)?;
                if map.entries().count() > 1 {
                    self.text.splices.regroup(map, |other| other == index, Vec::new());
                } else {
                    self.detach(&name.whole());
                }
            }
            None if self.value(name).is_none() => return None,
            // Otherwise the prefab's edge, which this one replaced, would come back.
            None if is_exclusive(name) => self.detach(&name.whole()),
            None => self.leave(name, Some(name).filter(|name| self.inherits(name))),
        }
        Some(())
    }

    /// Takes out a field or an override that the program has no place for. Returns whether there
    /// was one at `path`.
    fn remove_leftover(&mut self, path: &str) -> bool {
        let loaded = self.loaded;
        let position = self.position;
        let value = |name: &Name| Some(loaded.named(position, name)?.1);
        let is_under = |key: &str| {
            let rest = key.strip_prefix(path);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        let is_leftover = |key: Node<'_>| {
            key.label().is_some_and(|key| is_under(&key)) && set_route(key, value).is_none()
        };
        if self.text.sets.kept().any(|entry| is_leftover(entry.key))
            && !loaded.contents.has(position, &Name::of(path))
        {
            self.text.sets.drop_if(|entry| is_leftover(entry.key));
            return true;
        }
        let Ok((name, fields)) = Name::split(path) else { return false };
        let mut old = OldEntity::of_entity(&self.text.written);
        let is_taken = value(&name).is_some_and(|value| path::resolve(value, fields).is_err())
            && old.take(path).is_some();
        self.text.splices.absorb(old.splices(), self.text.written.node.span().start);
        is_taken
    }
}
