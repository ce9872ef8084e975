//! The omitted fields that a fresh value would not have at zero.

use vixen_ecs::__dynamic::walk;

use super::{Defaults, for_each_item};
use crate::contents::{Contents, Printer};
use crate::document::Document;

pub(crate) struct Surprise {
    /// The end of the last token of the text that omits it, before any closing bracket.
    pub(crate) at: usize,
    pub(crate) field: String,
    pub(crate) zero: String,
    pub(crate) fresh: String,
}

pub(crate) fn surprises(document: &Document<'_>, written: &Contents) -> Vec<Surprise> {
    let mut defaults = Defaults::default();
    let mut found = Vec::new();
    for_each_item(document, written, |item| {
        for held in item.held() {
            item.search(held, Some(&mut defaults), &mut |site, group| {
                let mut note = |at, field, site: super::Site<'_>| {
                    let differs = |fresh: &&_| {
                        walk::first_difference(site.loaded, *fresh, &|a, b| a == b).is_some()
                    };
                    if let Some(fresh) = site.fresh.filter(differs) {
                        let [zero, fresh] =
                            [site.loaded, fresh].map(|value| Printer::PLAIN.quote(value));
                        found.push(Surprise { at, field, zero, fresh });
                    }
                };
                let Some(group) = group else {
                    let kind = item.written.kind.unwrap_or(item.written.node);
                    return note(kind.span().end, held.name.to_owned(), site);
                };
                let end = match group.node.children().last() {
                    Some(last) => last.span().end,
                    None if group.node.form.is_group() => group.node.inside().start,
                    None => group.node.span().end,
                };
                for &index in group.omitted {
                    let field = group.layout.group.label(index).to_string();
                    let field = field.trim_start_matches('.').to_owned();
                    note(end, field, site.child(group.layout.group, index));
                }
            });
        }
    });
    found
}
