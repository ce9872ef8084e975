//! What `check` says beyond a load: of each omitted field whose zero may surprise, and of each
//! written value that its field cannot mean.

use vixen_ecs::__dynamic::walk::{self, Group};
use vixen_ecs::Reflect;

use super::{Decoding, Defaults, Site, for_each_item};
use crate::contents::{Held, Printer};
use crate::diagnostic::{Diagnostic, Fix, Report};
use crate::document::Document;
use crate::file::doubts::{self, Doubt};
use crate::migration::revision;
use crate::resolve::{Decoded, Omission, behind, values_of};
use crate::syntax::Node;

/// The longest value that a fix holds. `fill` writes any.
const LONGEST_FIX: u64 = 1000;

pub(crate) fn warn(document: &Document<'_>, decoded: &mut Decoded) {
    decoded.may_be_old = false;
    let Decoded { written, report, omissions, .. } = decoded;
    warn_if_behind(document, report);
    let mut defaults = Defaults::default();
    for_each_item(document, written, |item| {
        if item.written.removed.and_then(Node::flag) == Some(true) {
            return;
        }
        report.entity = item.scene.contents.ids[item.position].clone();
        for held in item.held() {
            item.for_each_value(held, |name, value, route, node| {
                if let Some(node) = node {
                    doubts::warn(name, value, route, node, report);
                }
            });
            let mut notes = Notes { item, held, report, omissions };
            item.search(held, Some(&mut defaults), &mut |site, group| match group {
                Some(group) => {
                    for &index in group.omitted {
                        notes.omitted(site.child(group.layout.group, index), group.node);
                    }
                }
                None => notes.omitted(site, item.written.kind.unwrap_or(item.written.node)),
            });
        }
    });
}

fn warn_if_behind(document: &Document<'_>, report: &mut Report) {
    let (at, own) = match document.revision() {
        Some((node, number)) => (node.span(), number.unwrap_or(0)),
        None => (document.tree.body..document.tree.body + 1, 0),
    };
    if own < revision() {
        report.entity = None;
        report.warn(at, "revision", behind(own));
    }
}

/// Where the omissions of one component go.
struct Notes<'n, 'a, 's> {
    item: Decoding<'a, 's>,
    held: &'a Held<'s>,
    report: &'n mut Report,
    omissions: &'n mut Vec<Omission>,
}

impl Notes<'_, '_, '_> {
    /// `node` is the text that leaves `site` out.
    fn omitted(&mut self, site: Site<'_>, node: Node<'_>) {
        let written = self.item.written;
        let route = site.fixed_route().filter(|_| written.inherits());
        let reason = site.reason(self.held.name);
        if reason.is_none() && route.is_none() {
            return;
        }
        let field = site.trail.to_string();
        let subject = if field.is_empty() { self.held.name } else { field.trim_start_matches('.') };
        let zero = Printer::PLAIN.quote(site.loaded);
        let mut warning =
            Diagnostic::warning(format_args!("{subject} is omitted, so it is {zero}"))
                .within(self.report.entity.clone(), format_args!("{}{field}", site.name));
        let reason = reason.map(|(words, better)| {
            let printer = Printer { room: LONGEST_FIX, ..Printer::PLAIN };
            let mut text = String::new();
            let is_printed = better.and_then(|value| printer.print(&mut text, value)).is_some();
            warning.fix = Some(Fix::Set(text).into()).filter(|_| is_printed);
            words
        });
        let Some(route) = route else {
            return self.report.add_warning(node.span(), warning.and(reason.unwrap_or_default()));
        };
        self.omissions.push(Omission {
            item: self.item.position,
            name: site.name.clone(),
            route,
            at: node.span(),
            is_whole: self.held.ty().and_then(|ty| values_of(written, ty)).is_some(),
            warning,
            reason,
        });
    }
}

impl<'a> Site<'a> {
    /// The first reason why its zero may surprise, and the value to write if one is known.
    fn reason(&self, component: &str) -> Option<(String, Option<&'a dyn Reflect>)> {
        let differs = |fresh: &&dyn Reflect| {
            walk::first_difference(self.loaded, *fresh, &|a, b| a == b).is_some()
        };
        if let Some(fresh) = self.fresh.filter(differs) {
            let owner = self.element.unwrap_or(component);
            let words = format!("a fresh {owner} has {}", Printer::PLAIN.quote(fresh));
            return Some((words, Some(fresh)));
        }
        match doubts::first(self.loaded, self.hint) {
            Some(Doubt::OutOfRange(least, greatest)) => {
                Some((format!("its range is {least} to {greatest}"), None))
            }
            Some(Doubt::NoRotation) => {
                Some(("a quaternion that turns nothing is (0, 0, 0, 1)".to_owned(), None))
            }
            Some(Doubt::NotANumber) | None => {
                let words = "write it, since reordering an enum's variants changes which is zero";
                has_an_enum(self.loaded).then(|| (words.to_owned(), Some(self.loaded)))
            }
        }
    }
}

fn has_an_enum(value: &dyn Reflect) -> bool {
    matches!(Group::of(value), Some(Group::Variant(..))) || walk::children(value).any(has_an_enum)
}
