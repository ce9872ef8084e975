//! What a file leaves out: warning of it, and writing it in.

use std::collections::HashMap;

use vixen_ecs::__dynamic::walk::{self, Group, Trail};
use vixen_ecs::__dynamic::{ComponentType, Values};
use vixen_ecs::{ComponentInfo, Reflect, TypeInfo, registry};

use super::layout::Layout;
use super::{Fill, ranges};
use crate::contents::{ByEntity, Contents, Held, Name, Printer};
use crate::diagnostic::Report;
use crate::document::{Document, Splices, WrittenEntity, entry};
use crate::migration::revision;
use crate::resolve::{Decoded, behind, set_route, values_of};
use crate::syntax::Node;

/// The declared default of each type, made once, and whether it or a type in it has any.
#[derive(Default)]
struct Defaults(HashMap<&'static ComponentType, (Option<Values>, bool)>);

impl Defaults {
    fn entry(&mut self, ty: &'static ComponentType) -> &(Option<Values>, bool) {
        self.0.entry(ty).or_insert_with(|| {
            let own = registry().of(ty).filter(|info| info.has_default()).map(ComponentInfo::fresh);
            let has_inner = |info| walk::can_contain(info, |inner| (inner.default)().is_some());
            let has_any = own.is_some() || ty.info.is_some_and(has_inner);
            (own, has_any)
        })
    }

    fn of(&mut self, ty: &'static ComponentType) -> Option<&dyn Reflect> {
        self.entry(ty).0.as_ref()?.get(0).reflect()
    }
}

/// A place in a component: what was loaded there, and what the default has there.
#[derive(Clone, Copy)]
struct Site<'a> {
    name: &'a Name,
    trail: Trail<'a>,
    loaded: &'a dyn Reflect,
    fresh: Option<&'a dyn Reflect>,
    /// The type whose default `fresh` lies in, unless that is the component.
    element: Option<&'static str>,
    has_defaults: bool,
}

/// Is told of each group with the children that it omits, and of a component that only its kind
/// implies.
type Visit<'v> = &'v mut dyn FnMut(Site<'_>, Option<(Node<'_>, Layout<'_>, &[usize])>);

impl Site<'_> {
    fn child(&self, group: Group, index: usize) -> Site<'_> {
        let loaded = walk::child(self.loaded, index);
        let fresh = self.fresh.and_then(|fresh| fresh.child(index));
        Site {
            trail: self.trail.then(walk::label(self.loaded, group, index)),
            loaded,
            fresh,
            ..*self
        }
    }

    /// Visits the groups in `node`, the inner ones first.
    fn search(mut self, node: Node<'_>, visit: Visit<'_>) {
        let Some(layout) = Layout::of(self.loaded, node) else { return };
        // Under another variant, or in a list or a map, only an element's own default applies.
        self.fresh.take_if(|fresh| {
            fresh.form() != self.loaded.form()
                || matches!(layout.group, Group::List(_) | Group::Map(_))
        });
        let mut count = 0;
        let is_made = matches!(layout.group, Group::List(_) | Group::Map(_) | Group::Opt(_));
        let element = self.loaded.info().element().filter(|_| is_made && self.fresh.is_none());
        let default = element.filter(|_| self.has_defaults).and_then(TypeInfo::declared_default);
        for (index, child) in layout.written() {
            let mut site = self.child(layout.group, index);
            if let Some(default) = &default {
                (site.fresh, site.element) = (Some(&**default), Some(default.info().name));
            }
            site.search(child, visit);
            count += 1;
        }
        visit(self, Some((node, layout, &layout.omitted(count))));
    }

    /// As [`search`](Self::search), where `node` is only what lies at `route`.
    fn search_at(self, route: &[usize], node: Node<'_>, visit: Visit<'_>) {
        match route.split_first().zip(Group::of(self.loaded)) {
            Some(((&index, rest), group)) => self.child(group, index).search_at(rest, node, visit),
            None => self.search(node, visit),
        }
    }

    fn warn(self, node: Node<'_>, name: &str, report: &mut Report) {
        let differs = |fresh: &&dyn Reflect| {
            walk::first_difference(self.loaded, *fresh, &|a, b| a == b).is_some()
        };
        let Some(fresh) = self.fresh.filter(differs) else { return };
        let field = self.trail.to_string();
        let printer = Printer { is_terse: true, ..Printer::PLAIN };
        let subject = if field.is_empty() { name } else { field.trim_start_matches('.') };
        let name = self.element.unwrap_or(name);
        let [zero, fresh] = [self.loaded, fresh].map(|value| printer.spell(value));
        let message = format!("{subject} is omitted, so it is {zero}; a fresh {name} has {fresh}");
        report.warn(node, format_args!("{}{field}", self.name), message);
    }
}

/// An item of a text, with what was decoded of it.
#[derive(Clone, Copy)]
struct Decoding<'a, 's> {
    written: &'a WrittenEntity<'a>,
    scene: &'a ByEntity<'s>,
    position: usize,
}

impl<'a, 's> Decoding<'a, 's> {
    fn held(self) -> &'a [Held<'s>] {
        self.scene.held(self.position)
    }

    /// Calls `each` with the name and the value of everything that is written of a component, with
    /// the route that it is written at and its text. What only a kind implies has no text.
    fn for_each_value(
        self,
        held: &Held,
        mut each: impl FnMut(&Name, &dyn Reflect, &[usize], Option<Node<'_>>),
    ) -> Option<()> {
        let ty = held.ty()?;
        let value = |name: &Name| Some(self.scene.named(self.position, name)?.1);
        match values_of(self.written, ty) {
            Some((_, values)) => {
                for (name, node) in &values {
                    let name = name.as_ref()?;
                    each(name, value(name)?, &[], Some(*node));
                }
            }
            None if self.written.inherits() => {
                for (key, node) in self.written.sets() {
                    let own = |name: &Name| value(name).filter(|_| name.ty() == Some(ty));
                    if let Some((name, route)) = &set_route(key, own) {
                        each(name, value(name)?, route, Some(node));
                    }
                }
            }
            None => each(&Name::Component(ty), held.only_value()?, &[], None),
        }
        Some(())
    }

    /// It compares with no default, not even an element's, unless it is given `defaults`.
    fn search(self, held: &Held, defaults: Option<&mut Defaults>, visit: Visit<'_>) {
        let has_defaults = defaults.is_some();
        let fresh = defaults.zip(held.ty()).and_then(|(defaults, ty)| defaults.of(ty));
        self.for_each_value(held, |name, loaded, route, node| {
            let site =
                Site { name, trail: Trail::START, loaded, fresh, element: None, has_defaults };
            match node {
                Some(node) => site.search_at(route, node, visit),
                None => visit(site, None),
            }
        });
    }
}

/// Calls `each` with every entity of a document, and then with its resources.
fn for_each_item(
    document: &Document<'_>,
    written: &Contents,
    mut each: impl FnMut(Decoding<'_, '_>),
) {
    let [entities, resources] = [written, written.resources()].map(ByEntity::new);
    for (position, written) in document.entities().enumerate() {
        each(Decoding { written: &written, scene: &entities, position });
    }
    if let Some(written) = &document.resources() {
        each(Decoding { written, scene: &resources, position: 0 });
    }
}

pub(super) fn for_each_group(
    document: &Document<'_>,
    written: &Contents,
    each: &mut dyn FnMut(Layout<'_>),
) {
    for_each_item(document, written, |item| {
        for held in item.held() {
            item.search(held, None, &mut |_, group| {
                group.into_iter().for_each(|(_, layout, _)| each(layout))
            });
        }
    });
}

/// Warns wherever an omitted field is zero while a fresh component's is not, and of each number
/// that its field cannot mean.
pub(super) fn warn(document: &Document<'_>, decoded: &mut Decoded) {
    decoded.may_be_old = false;
    let Decoded { written, report, .. } = decoded;
    let scene = ByEntity::new(written);
    let mut defaults = Defaults::default();
    let (at, own) = document
        .revision()
        .map_or((document.tree.body..document.tree.body + 1, None), |(node, number)| {
            (node.span(), number)
        });
    if own.unwrap_or(0) < revision() {
        report.entity = None;
        report.warn(at, "revision", behind(own.unwrap_or(0)));
    }
    for_each_item(document, written, |item| {
        report.entity = item.scene.contents.ids[item.position].clone();
        let otherwise = item.written.kind.unwrap_or(item.written.node);
        for held in item.held() {
            item.for_each_value(held, |name, value, route, node| {
                ranges::warn(name, value, route, node.unwrap_or(otherwise), report)
            });
        }
    });
    for (index, entity) in document.entities().enumerate() {
        report.entity = scene.contents.ids[index].clone();
        let item = Decoding { written: &entity, scene: &scene, position: index };
        for held in item.held() {
            if !held.ty().is_some_and(|ty| defaults.entry(ty).1) {
                continue;
            }
            item.search(held, Some(&mut defaults), &mut |site, omission| match omission {
                Some((node, layout, omitted)) => {
                    for &index in omitted {
                        site.child(layout.group, index).warn(node, held.name, report);
                    }
                }
                None => site.warn(entity.kind.unwrap_or(entity.node), held.name, report),
            });
        }
    }
}

/// The splices, and how many fields and components they write. It stops once they pass `room`.
pub(super) fn fill(
    document: &Document<'_>,
    written: &Contents,
    with: Fill,
    only: Option<&str>,
    room: u64,
) -> (Splices, usize) {
    let mut defaults = Defaults::default();
    let mut splices = Splices::default();
    let mut count = 0;
    let printer = Printer { room, ..Printer::PLAIN };
    for_each_item(document, written, |item| {
        if splices.added as u64 > room {
            return;
        }
        let mut entries = Vec::new();
        for held in item.held().iter().filter(|held| only.is_none_or(|only| only == held.name)) {
            let defaults = (with == Fill::Defaults).then_some(&mut defaults);
            item.search(held, defaults, &mut |site, omission| {
                let value = site.fresh.unwrap_or(site.loaded);
                count += omission.map_or(1, |(.., omitted)| omitted.len());
                match omission {
                    _ if splices.added as u64 > room => {}
                    Some((_, layout, omitted)) => {
                        layout.write_in(&mut splices, value, omitted, printer)
                    }
                    None => entries.push(entry(held.name, &printer.spell(value))),
                }
            });
        }
        if !entries.is_empty() {
            splices.add_to(item.written, "components", entries);
        }
    });
    (splices, count)
}
