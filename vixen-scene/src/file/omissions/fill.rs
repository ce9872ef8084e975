//! Writing in what a file leaves out.

use super::{Defaults, WrittenGroup, for_each_item};
use crate::contents::{Contents, Printer};
use crate::document::{Document, Splices, entry};
use crate::file::Fill;

/// The splices, and how many fields and components they write. It stops once they pass `room`.
pub(crate) fn fill(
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
            item.search(held, defaults, &mut |site, group| {
                let value = site.fresh.unwrap_or(site.loaded);
                count += group.map_or(1, |group| group.omitted.len());
                match group {
                    _ if splices.added as u64 > room => {}
                    Some(WrittenGroup { layout, omitted, .. }) => {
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
