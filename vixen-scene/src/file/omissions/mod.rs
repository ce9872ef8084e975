//! Finding what a file leaves out.

mod fill;
#[cfg(feature = "lsp")]
pub(crate) mod surprises;
mod warnings;

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use vixen_ecs::__dynamic::walk::{self, Group, Trail};
use vixen_ecs::__dynamic::{ComponentType, Hint, Values};
use vixen_ecs::{ComponentInfo, Reflect, TypeInfo, registry};

pub(super) use fill::fill;
pub(super) use warnings::warn;

use crate::contents::{ByEntity, Contents, Held, Name};
use crate::document::{Document, WrittenEntity};
use crate::resolve::layout::Layout;
use crate::resolve::{set_route, values_of};
use crate::syntax::Node;

/// The declared default of each type, made once.
#[derive(Default)]
struct Defaults(HashMap<&'static ComponentType, Option<Values>>);

impl Defaults {
    fn of(&mut self, ty: &'static ComponentType) -> Option<&dyn Reflect> {
        let make = || registry().of(ty).filter(|info| info.has_default()).map(ComponentInfo::fresh);
        self.0.entry(ty).or_insert_with(make).as_ref()?.get(0).reflect()
    }
}

/// A place in a component: what was loaded there, and what the default has there.
#[derive(Clone, Copy)]
struct Site<'a> {
    name: &'a Name,
    trail: Trail<'a>,
    /// The place around it, and its index there.
    parent: Option<(&'a Self, usize)>,
    hint: Option<Hint>,
    loaded: &'a dyn Reflect,
    fresh: Option<&'a dyn Reflect>,
    /// The type whose default `fresh` lies in, unless that is the component.
    element: Option<&'static str>,
    has_defaults: bool,
}

/// The text of a value that has children.
#[derive(Clone, Copy)]
struct WrittenGroup<'a> {
    node: Node<'a>,
    layout: Layout<'a>,
    /// The indices of the children that it leaves out.
    omitted: &'a [usize],
}

/// Is told of each group, and with none of a component that only its kind implies.
type Visit<'v> = &'v mut dyn FnMut(Site<'_>, Option<WrittenGroup<'_>>);

impl<'a> Site<'a> {
    /// A whole value, which is compared with no default.
    fn top(name: &'a Name, loaded: &'a dyn Reflect) -> Self {
        Self {
            name,
            trail: Trail::START,
            parent: None,
            hint: None,
            loaded,
            fresh: None,
            element: None,
            has_defaults: false,
        }
    }

    /// Visits the leaves that `node` writes. It is the text of what lies at `route`.
    fn leaves(self, route: &[usize], node: Node<'_>, visit: &mut dyn FnMut(Site<'_>, Node<'_>)) {
        let Some(group) = Group::of(self.loaded) else { return visit(self, node) };
        if let Some((&index, rest)) = route.split_first() {
            return self.child(group, index).leaves(rest, node, visit);
        }
        for (index, child) in Layout::of(self.loaded, node).into_iter().flat_map(Layout::written) {
            self.child(group, index).leaves(&[], child, visit);
        }
    }

    fn child(&self, group: Group, index: usize) -> Site<'_> {
        let loaded = walk::child(self.loaded, index);
        let fresh = self.fresh.and_then(|fresh| fresh.child(index));
        Site {
            trail: self.trail.then(walk::label(self.loaded, group, index)),
            parent: Some((self, index)),
            hint: walk::hint(self.loaded, index, self.hint),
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
        visit(self, Some(WrittenGroup { node, layout, omitted: &layout.omitted(count) }));
    }

    /// As [`search`](Self::search), where `node` is only what lies at `route`.
    fn search_at(self, route: &[usize], node: Node<'_>, visit: Visit<'_>) {
        match route.split_first().zip(Group::of(self.loaded)) {
            Some(((&index, rest), group)) => self.child(group, index).search_at(rest, node, visit),
            None => self.search(node, visit),
        }
    }

    /// The way to it from the top of its value, unless that leads through a list, a map or a variant.
    fn fixed_route(&self) -> Option<Vec<usize>> {
        let Some((parent, index)) = self.parent else { return Some(Vec::new()) };
        Group::of(parent.loaded).filter(|group| group.is_fixed())?;
        let mut route = parent.fixed_route()?;
        route.push(index);
        Some(route)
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
            let site = Site { fresh, has_defaults, ..Site::top(name, loaded) };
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
                if let Some(group) = group {
                    each(group.layout);
                }
            });
        }
    });
}

/// A value that has no children, and its text.
pub(super) struct WrittenLeaf<'a> {
    pub(super) entity: &'a Option<Arc<str>>,
    pub(super) path: &'a dyn Display,
    pub(super) value: &'a dyn Reflect,
    pub(super) hint: Option<Hint>,
    pub(super) node: Node<'a>,
}

pub(super) fn for_each_leaf(
    document: &Document<'_>,
    written: &Contents,
    each: &mut dyn FnMut(WrittenLeaf<'_>),
) {
    for_each_item(document, written, |item| {
        let entity = &item.scene.contents.ids[item.position];
        for held in item.held() {
            item.for_each_value(held, |name, loaded, route, node| {
                let Some(node) = node else { return };
                Site::top(name, loaded).leaves(route, node, &mut |site, node| {
                    let path = &format_args!("{name}{}", site.trail);
                    each(WrittenLeaf { entity, path, value: site.loaded, hint: site.hint, node });
                });
            });
        }
    });
}
