//! What a file leaves out: warning of it, and writing it in.

use std::collections::HashMap;

use vixen_ecs::__private::walk::{self, Group, Trail};
use vixen_ecs::__private::{Attachment, ComponentType, Style, Values};
use vixen_ecs::{ComponentInfo, Reflect, registry};

use super::Fill;
use crate::contents::{ByEntity, Held, Printer, path_of};
use crate::diagnostic::{Report, Span};
use crate::document::{Document, Splices, WrittenEntity, entry};
use crate::resolve::spelling::{self, Inside, Opened};
use crate::resolve::{isotope_key, value_of};
use crate::syntax::{Form, Node};

/// The declared default of each type, made once.
#[derive(Default)]
struct Defaults(HashMap<&'static ComponentType, Option<Values>>);

impl Defaults {
    fn of(&mut self, ty: &'static ComponentType) -> Option<&dyn Reflect> {
        let declared = || registry().of(ty).filter(|it| it.has_default()).map(ComponentInfo::fresh);
        self.0.entry(ty).or_insert_with(declared).as_ref()?.get(0).reflect()
    }
}

/// A value as it was loaded, and what the default has at the same place.
#[derive(Clone, Copy)]
struct Pair<'a> {
    loaded: &'a dyn Reflect,
    fresh: Option<&'a dyn Reflect>,
}

/// Calls `visit` with each group in `node` that omits some children, the inner ones first.
fn omissions(
    node: Node<'_>,
    Pair { loaded, fresh }: Pair<'_>,
    trail: &Trail<'_>,
    visit: &mut impl FnMut(Inside<'_>, Pair<'_>, &[usize], &Trail<'_>),
) {
    let Some(group) = Group::of(loaded) else { return };
    let Ok(Opened::Items(_, inside)) = spelling::open(loaded.info(), node) else { return };
    // There is nothing to compare with under another variant, or in a list.
    let fresh = fresh.filter(|it| it.form() == loaded.form() && !matches!(group, Group::List(_)));
    let mut count = 0;
    for (index, child) in inside.written(group) {
        let pair = Pair {
            loaded: walk::child(loaded, index),
            fresh: fresh.and_then(|it| it.child(index)),
        };
        omissions(child, pair, &trail.then(group.label(index)), visit);
        count += 1;
    }
    if count < group.count() {
        visit(inside, Pair { loaded, fresh }, &inside.omitted(group), trail);
    }
}

/// Each value of a component, and where it is written. One that is there only because a kind
/// requires it is written nowhere.
fn places<'a, 't>(
    entity: &WrittenEntity<'t>,
    held: &Held<'a>,
    ty: &'static ComponentType,
) -> Vec<(Attachment, &'a dyn Reflect, Option<Node<'t>>)> {
    let place = |key, node| Some((Attachment { ty, key }, held.get(key)?, node));
    match (value_of(entity, ty), ty.key_shape()) {
        (Some(map), Some(shape)) => map
            .entries()
            .filter_map(|(key, node)| place(isotope_key(shape, key).ok()?, Some(node)))
            .collect(),
        (node, _) => place(0, node).into_iter().collect(),
    }
}

/// Warns wherever an omitted field is zero while a fresh component's is not.
pub(super) fn warn(document: &Document<'_>, scene: &ByEntity<'_>, report: &mut Report) {
    let mut defaults = Defaults::default();
    for (index, entity) in document.entities().enumerate() {
        report.entity = scene.contents.ids[index].clone();
        for held in scene.held(index) {
            let Some((ty, fresh)) = held.ty().and_then(|ty| Some((ty, defaults.of(ty)?))) else {
                continue;
            };
            for (attachment, loaded, node) in places(&entity, held, ty) {
                let mut compare =
                    |span: Span, zero: &dyn Reflect, fresh: &dyn Reflect, trail: &Trail<'_>| {
                        if walk::first_difference(zero, fresh, &|a, b| a == b).is_some() {
                            let (field, name) = (trail.to_string(), held.name);
                            let subject =
                                if field.is_empty() { name } else { field.trim_start_matches('.') };
                            let [zero, fresh] = [zero, fresh]
                                .map(|it| Printer { is_terse: true, ..Printer::PLAIN }.spell(it));
                            let message = format_args!(
                                "{subject} is omitted, so it is {zero}; a fresh {name} has {fresh}"
                            );
                            report.warn(span, path_of(attachment, trail), message);
                        }
                    };
                let Some(node) = node else {
                    compare(
                        entity.kind.unwrap_or(entity.node).span(),
                        loaded,
                        fresh,
                        &Trail::START,
                    );
                    continue;
                };
                omissions(
                    node,
                    Pair { loaded, fresh: Some(fresh) },
                    &Trail::START,
                    &mut |inside, pair, omitted, trail| {
                        let Some((fresh, group)) = pair.fresh.zip(Group::of(pair.loaded)) else {
                            return;
                        };
                        for &index in omitted {
                            let [zero, fresh] =
                                [pair.loaded, fresh].map(|it| walk::child(it, index));
                            compare(
                                inside.node().span(),
                                zero,
                                fresh,
                                &trail.then(group.label(index)),
                            );
                        }
                    },
                );
            }
        }
    }
}

/// The splices, and how many fields and components they write. It stops once they pass `room`.
pub(super) fn fill(
    document: &Document<'_>,
    scene: &ByEntity<'_>,
    with: Fill,
    only: Option<&ComponentType>,
    room: u64,
) -> (Splices, usize) {
    let (mut defaults, mut splices, mut count) = (Defaults::default(), Splices::default(), 0);
    let printer = Printer { room, ..Printer::PLAIN };
    for (index, entity) in document.entities().enumerate() {
        let mut entries = Vec::new();
        for held in scene.held(index) {
            let Some(ty) = held.ty().filter(|&ty| only.is_none_or(|only| only == ty)) else {
                continue;
            };
            let fresh = if with == Fill::Defaults { defaults.of(ty) } else { None };
            for (_, loaded, node) in places(&entity, held, ty) {
                let Some(node) = node else {
                    entries.push(entry(held.name, &printer.spell(fresh.unwrap_or(loaded))));
                    continue;
                };
                omissions(
                    node,
                    Pair { loaded, fresh },
                    &Trail::START,
                    &mut |inside, pair, omitted, _| {
                        if splices.added as u64 <= room {
                            write_in(
                                &mut splices,
                                inside,
                                pair.fresh.unwrap_or(pair.loaded),
                                omitted,
                                printer,
                            );
                            count += omitted.len();
                        }
                    },
                );
            }
        }
        count += entries.len();
        splices.add_components(&entity, entries);
        if splices.added as u64 > room {
            break;
        }
    }
    (splices, count)
}

/// Whether the children of `group` go by name where they are written.
pub(super) fn goes_by_name(inside: Inside<'_>, group: Group) -> bool {
    matches!(inside, Inside::Group(node) if node.form == Form::Fields)
        || group.fields().is_some_and(|it| it.style == Style::Named)
}

/// Adds the children of `value` that have these indices to those that are written.
pub(super) fn write_in(
    splices: &mut Splices,
    inside: Inside<'_>,
    value: &dyn Reflect,
    omitted: &[usize],
    printer: Printer<'_>,
) {
    let (Some(group), [_, ..]) = (Group::of(value), omitted) else { return };
    let (mut items, mut length) = (Vec::new(), 0);
    for &index in omitted {
        let text = printer.for_child(index).spell(walk::child(value, index));
        length += text.len() as u64;
        items.push(match group.fields() {
            Some(fields) if goes_by_name(inside, group) => {
                format!("{}: {text}", fields.list[index].name())
            }
            _ => text,
        });
        if length > printer.room {
            break;
        }
    }
    match inside {
        Inside::Group(node) => splices.append(node, items),
        Inside::Shared(node) => {
            splices.insert(node.span().start, "(".to_owned());
            splices.insert(node.span().end, format!(", {})", items.join(", ")));
        }
    }
}
