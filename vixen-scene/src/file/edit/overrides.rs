//! The same edits on an instance or a part, where they become overrides.

use vixen_ecs::__dynamic::path;
use vixen_ecs::__dynamic::walk::{self, Group};
use vixen_ecs::Reflect;

use super::{Edit, Refusal, is_exclusive};
use crate::contents::{Name, Printer, id_of_target};
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::{Document, Outline, Row, Writer, WrittenEntity};
use crate::file::SceneFile;
use crate::resolve::{Removals, Resolved, no_such_id, set_key, set_route, set_target};
use crate::syntax::Node;
use crate::syntax::literal::{push_name, push_text, spelt};

/// An entity that inherits.
#[expect(clippy::large_enum_variant, reason = "an edit has one")]
pub(super) enum Heir<'t> {
    Written {
        entity: WrittenEntity<'t>,
        scene: Resolved,
        position: usize,
    },
    /// A part that the text did not mention. This is the file with a row for it.
    Unwritten(SceneFile),
}

impl SceneFile {
    pub(super) fn find_heir<'t>(
        &self,
        document: &'t Document<'t>,
        id: &str,
    ) -> Result<Heir<'t>, SceneError> {
        let scene = self.salvage(document, Removals::Applied, &[])?;
        let ids = &scene.contents.ids;
        let Some(position) = ids.iter().position(|other| other.as_deref() == Some(id)) else {
            self.load(&self.text, &[])?;
            let with_removed = self.salvage(document, Removals::Ignored, &[])?.contents.ids;
            let error = if with_removed.contains(&Some(id.into())) {
                Diagnostic::error(format_args!(
                    "the part {id:?} is removed; take `removed: true` out of the text first"
                ))
            } else {
                Diagnostic::error(no_such_id(id, ids, "`show` prints the ids"))
            };
            return Err(self.refuse(error));
        };
        let subjects = scene.subjects();
        let item = subjects.iter().position(|&subject| subject == Some(position));
        if let Some(entity) = item.and_then(|item| document.entities().nth(item)) {
            return Ok(Heir::Written { entity, scene, position });
        }

        let slots = self.slots(&scene);
        let mut outline = Outline::new(document.list().expect("it has an entity"), &slots);
        let instance = |entity: usize| scene.provenance(entity).item;
        let rows = (0..slots.len()).filter(|&row| slots[row].deleted.is_none()).zip(subjects);
        let own = rows.filter(|(_, subject)| subject.map(instance) == Some(instance(position)));
        let (last, _) = own.last().expect("it has an instance");
        let mut writer = Writer::at(&outline.margin, outline.line_end);
        writer.keys_on_one_line([("part", spelt(push_text, id))].into_iter());
        let row = Row::new(slots[last].mark, writer.out);
        outline.insert(vec![(last + 1, row)]);
        let (text, slots) = outline.assemble();
        Ok(Heir::Unwritten(Self { text, slots: Some(slots), ..self.clone() }))
    }
}

#[cfg(feature = "cli")]
impl SceneFile {
    /// The file without the row that overrides the part `id`, if no prefab has such a part.
    pub(crate) fn without_stray(&self, id: &str) -> Option<Self> {
        let document = Document::parse(self.source(), self.options.limits).ok()?;
        let is_about = |it: WrittenEntity<'_>| it.part.and_then(Node::text).as_deref() == Some(id);
        let item = document.entities().position(is_about)?;
        let scene = self.salvage(&document, Removals::Ignored, &[]).ok()?;
        if scene.contents.ids.contains(&Some(id.into())) {
            return None;
        }
        let slots = self.slots(&scene);
        let mut outline = Outline::new(document.list()?, &slots);
        outline.rows.iter_mut().filter(|row| row.entity.is_some()).nth(item)?.entity = None;
        let (text, slots) = outline.assemble();
        Some(Self { text, slots: Some(slots), ..self.clone() })
    }
}

impl Edit<'_> {
    fn inherits(&self, name: &Name) -> bool {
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
            && !removed.any(|it| Name::written(it) == whole);
        let is_restored = |it: Node<'_>| [name, &whole].contains(&&Name::written(it));
        self.splices.remove_from(&self.entity, "remove", is_restored);
        if joins {
            let is_displaced = |key: Node<'_>| {
                is_exclusive(name) && set_target(key).is_ok_and(|(it, _)| it.whole() == whole)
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
            |key: Node<'_>| Some(set_route(key, |it| (it == name).then_some(component))?.1);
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
        let is_set = |key: Node<'_>| set_target(key).is_ok_and(|(it, _)| is_within(&it));
        self.splices.remove_from(&self.entity, "set", is_set);
        let listed = self.inherits(name).then(|| spelt(push_name, &name.to_string()));
        self.splices.revise(
            &self.entity,
            "remove",
            |it| is_within(&Name::written(it)),
            Vec::from_iter(listed),
        );
    }
}
