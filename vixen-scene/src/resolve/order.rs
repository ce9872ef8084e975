//! Reading a save game's `order`.

use crate::contents::{Name, Order};
use crate::diagnostic::Report;
use crate::document::check_keys;
use crate::syntax::{Form, Node, number};

pub(crate) fn read(node: Node<'_>, report: &mut Report) -> Order {
    report.entity = None;
    check_keys(node, "order", &["tables", "sets"], report);
    let tables = node.entry("tables").map(|list| positions(list, report)).unwrap_or_default();
    let mut sets = Vec::new();
    if let Some(map) = node.entry("sets").filter(|map| map.form != Form::Map) {
        report.error(map, "order.sets", map.unexpected("a group like `{Stunned: [1, 0]}`"));
    }
    for (name, list) in node.entry("sets").into_iter().flat_map(Node::entries) {
        sets.push((Name::written(name).to_string(), positions(list, report)));
    }
    sets.sort();
    sets.dedup_by(|a, b| a.0 == b.0);
    Order { tables, sets }
}

fn positions(list: Node<'_>, report: &mut Report) -> Vec<u32> {
    if list.form != Form::List {
        report.error(list, "order", list.unexpected("a list of positions, as `[1, 0]`"));
        return Vec::new();
    }
    let position = |node: Node<'_>| {
        let whole = number::integer(node.source()).ok().filter(|&(is_negative, _)| !is_negative);
        let position = whole.and_then(|(_, magnitude)| u32::try_from(magnitude).ok());
        if position.is_none() {
            report.error(node, "order", node.unexpected("the position of an entity in the list"));
        }
        position
    };
    list.children().filter_map(position).collect()
}
