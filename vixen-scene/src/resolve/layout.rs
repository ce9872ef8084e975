//! A loaded value beside its text: which of its children are written, and where the others go.

use vixen_ecs::__dynamic::Style;
use vixen_ecs::__dynamic::walk::{self, Group, Item};
use vixen_ecs::Reflect;

use crate::contents::Printer;
use crate::document::Splices;
use crate::resolve::read_alone;
use crate::resolve::spelling::{self, Inside, Opened};
use crate::syntax::{Form, Node};

#[derive(Clone, Copy)]
pub(crate) struct Layout<'t> {
    value: &'t dyn Reflect,
    pub(crate) group: Group,
    pub(crate) inside: Inside<'t>,
}

impl<'t> Layout<'t> {
    /// `None` unless `node` has the children of `value` one by one.
    pub(crate) fn of(value: &'t dyn Reflect, node: Node<'t>) -> Option<Self> {
        let group = Group::of(value)?;
        let Opened::Items(_, inside) = spelling::open(value.info(), node, &mut |_| {})? else {
            return None;
        };
        Some(Self { value, group, inside })
    }

    /// The children that are written, with their indices.
    pub(crate) fn written(self) -> impl Iterator<Item = (usize, Node<'t>)> {
        let mut items = self.inside.items();
        let mut positions = 0..;
        let next = move || {
            let Item { key, value } = items.next()?;
            Some(match key {
                _ if let Group::Map(_) = self.group => {
                    (index_of_key(self.value, value), items.next()?.value)
                }
                Some((name, _)) => (self.group.fields()?.position(name), value),
                None => (positions.next(), value),
            })
        };
        std::iter::from_fn(next).filter_map(move |(index, value)| {
            Some((index.filter(|&index| index < self.group.count())?, value))
        })
    }

    /// The indices of the others, if `count` are written.
    pub(crate) fn omitted(self, count: usize) -> Vec<usize> {
        if count >= self.group.count() || !self.goes_by_name() {
            return (count..self.group.count()).collect();
        }
        let written: Vec<_> = self.written().map(|(index, _)| index).collect();
        (0..self.group.count()).filter(|index| !written.contains(index)).collect()
    }

    pub(crate) fn goes_by_name(self) -> bool {
        matches!(self.inside, Inside::Group(node) if node.form == Form::Fields)
            || self.group.fields().is_some_and(|fields| fields.style == Style::Named)
    }

    /// Adds the children of `value` that have these indices. It stops when it runs out of room.
    pub(crate) fn write_in(
        self,
        splices: &mut Splices,
        value: &dyn Reflect,
        indices: &[usize],
        printer: Printer<'_>,
    ) {
        let mut items = Vec::new();
        let mut length = splices.added;
        for &index in indices {
            let text = printer.for_child(index).spell(walk::child(value, index));
            length += text.len();
            items.push(match self.group.fields() {
                Some(fields) if self.goes_by_name() => {
                    format!("{}: {text}", fields.list[index].name())
                }
                _ => text,
            });
            if length as u64 > printer.room {
                break;
            }
        }
        match self.inside {
            _ if items.is_empty() => {}
            Inside::Group(node) | Inside::Pairs(node) => splices.append(node, items),
            Inside::Shared(node) => {
                splices.insert(node.span().start, "(".to_owned());
                splices.insert(node.span().end, format!(", {})", items.join(", ")));
            }
        }
    }
}

/// The index in `map` of the key that is written as `key`.
pub(crate) fn index_of_key(map: &dyn Reflect, key: Node<'_>) -> Option<usize> {
    let mut is_key = false;
    map.keyed()?.find(&mut |place| is_key = read_alone(place, key).is_ok()).filter(|_| is_key)
}

/// The largest pieces of `node` that `set` can name and that omit no such piece, with their routes.
pub(crate) fn whole_pieces<'t>(
    value: &'t dyn Reflect,
    node: Node<'t>,
) -> Vec<(Vec<usize>, Node<'t>)> {
    let Some(layout) = Layout::of(value, node).filter(|layout| layout.group.is_fixed()) else {
        return vec![(Vec::new(), node)];
    };
    let mut pieces = Vec::new();
    for (index, child) in layout.written() {
        for (route, piece) in whole_pieces(walk::child(value, index), child) {
            pieces.push(([&[index], &route[..]].concat(), piece));
        }
    }
    let is_whole =
        pieces.len() == layout.group.count() && pieces.iter().all(|(route, _)| route.len() == 1);
    if is_whole { vec![(Vec::new(), node)] } else { pieces }
}

/// The text of what lies at `route` in `value`, whose own text is `node`, unless that is omitted.
pub(crate) fn written_at<'t>(
    value: &'t dyn Reflect,
    node: Node<'t>,
    route: &[usize],
) -> Option<Node<'t>> {
    let Some((&index, rest)) = route.split_first() else { return Some(node) };
    let (_, child) = Layout::of(value, node)?.written().find(|&(own, _)| own == index)?;
    written_at(walk::child(value, index), child, rest)
}
