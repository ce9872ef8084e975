//! The same edits on an instance or a part, where they become overrides.

use vixen_ecs::__dynamic::path;
use vixen_ecs::__dynamic::walk::{self, Group};
use vixen_ecs::Reflect;

use super::row::{Refusal, RowEdit};
use super::values::is_exclusive;
use crate::contents::{Name, Printer, id_of_target};
use crate::resolve::{set_key, set_route, set_target};
use crate::syntax::Node;
use crate::syntax::literal::{push_name, push_text, spelt};

impl RowEdit<'_> {
    pub(super) fn inherits(&self, name: &Name) -> bool {
        self.expanded.is_some_and(|scene| scene.inherits(self.position, name))
    }

    /// Clears the way for a value that the entity lacks. Returns whether it has written the value
    /// too, which it does for a key or an edge that joins the inherited ones.
    pub(super) fn restore(&mut self, name: &Name, value: &str) -> bool {
        let whole = name.whole();
        let mut removed = self.entity.remove.into_iter().flat_map(Node::children);
        let joins = *name != whole
            && self.inherits(&whole)
            && self.find(name).is_none()
            && !removed.any(|listed| Name::written(listed) == whole);
        let is_restored = |listed: Node<'_>| [name, &whole].contains(&&Name::written(listed));
        self.splices.remove_from(&self.entity, "remove", is_restored);
        if joins {
            let is_displaced = |key: Node<'_>| {
                is_exclusive(name)
                    && set_target(key).is_ok_and(|(target, _)| target.whole() == whole)
            };
            let entry = format!("{}: {value}", spelt(push_text, &name.to_string()));
            self.splices.revise(&self.entity, "set", is_displaced, vec![entry]);
        }
        joins
    }

    /// Writes the replacement of `printer` into the `set` that covers it, or into a new one.
    pub(super) fn set_override(
        &mut self,
        name: &Name,
        component: &dyn Reflect,
        printer: Printer<'_>,
    ) -> Result<(), Refusal> {
        let (route, text) = printer.replaced.expect("it is for a `set`");
        let at = |depth: usize| {
            let value = path::follow(component, &route[..depth]).expect("it was resolved");
            (value, Printer { replaced: Some((&route[depth..], text)), ..printer })
        };
        let route_of =
            |key: Node<'_>| Some(set_route(key, |wanted| (wanted == name).then_some(component))?.1);
        let mut sets = self.entity.sets().filter_map(|(key, node)| Some((route_of(key)?, node)));
        if let Some((outer, node)) = sets.find(|(outer, _)| route.starts_with(outer)) {
            let (value, printer) = at(outer.len());
            self.write(node, value, printer);
            return Ok(());
        }
        let is_fixed = |&depth: &usize| Group::of(at(depth).0).is_some_and(Group::is_fixed);
        let depth = (0..route.len()).take_while(is_fixed).count();
        let (value, printer) = at(depth);
        let mut names_all = true;
        walk::references(value, |target, _| {
            names_all &= id_of_target(printer.ids, target).is_some()
        });
        if depth < route.len() && !names_all {
            Err(
                "this is set whole, and refers to an entity that has no id; give one to each instance in the prefab",
            )?;
        }
        let route = &route[..depth];
        let entry = format!("{}: {}", set_key(name, component, route), printer.spell(value));
        let is_inside = |key: Node<'_>| route_of(key).is_some_and(|inner| inner.starts_with(route));
        self.splices.revise(&self.entity, "set", is_inside, vec![entry]);
        Ok(())
    }

    /// Drops the overrides of `name`, and lists it in `remove` if the prefab has it.
    pub(super) fn remove_inherited(&mut self, name: &Name) {
        // Otherwise the prefab's edge, which this one replaced, would come back.
        let name = &if is_exclusive(name) { name.whole() } else { name.clone() };
        let is_within = |inner: &Name| inner == name || inner.whole() == *name;
        let is_set = |key: Node<'_>| set_target(key).is_ok_and(|(target, _)| is_within(&target));
        self.splices.remove_from(&self.entity, "set", is_set);
        let listed = self.inherits(name).then(|| spelt(push_name, &name.to_string()));
        self.splices.revise(
            &self.entity,
            "remove",
            |listed| is_within(&Name::written(listed)),
            Vec::from_iter(listed),
        );
    }
}
