//! The lines of a scene: one for each key of an entity, and one for each component.

use super::VERSION;
use super::comments::{Comments, EntityComments, Remarks};
use super::literal::{push_name, push_text};

/// An entity's component: its name, and which rows of which column it is.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entry<'a> {
    pub(crate) name: &'a str,
    pub(crate) is_disabled: bool,
    pub(crate) column: usize,
    pub(crate) first_row: usize,
    pub(crate) rows: usize,
}

/// What the text of a scene is made from. A binary scene that must be read as text is one too.
pub(crate) trait Layout {
    fn len(&self) -> usize;
    fn id(&self, entity: usize) -> Option<&str>;
    fn parent(&self, entity: usize) -> Option<usize>;
    fn is_disabled(&self, entity: usize) -> bool;
    fn kind(&self, entity: usize) -> Option<&str>;
    /// Sorted by name.
    fn entries(&self, entity: usize) -> &[Entry<'_>];
    fn write_value(&self, out: &mut String, entry: Entry<'_>);

    fn write_scene(&self, comments: &Comments) -> String {
        let mut lines = Lines { out: String::new(), end: comments.line_end };
        lines.comments(0, &comments.header);
        lines.put(0, "(");
        lines.put(1, &format!("version: {VERSION},"));
        lines.put(1, "entities: [");
        let none = EntityComments::default();
        for entity in 0..self.len() {
            write_entity(self, entity, comments.entities.get(&entity).unwrap_or(&none), &mut lines);
        }
        lines.comments(2, &comments.closing);
        lines.put(1, "],");
        lines.put(0, ")");
        lines.comments(0, &comments.footer);
        lines.out
    }
}

struct Lines {
    out: String,
    end: &'static str,
}

impl Lines {
    fn start(&mut self, indent: usize, text: &str) -> &mut String {
        self.out.push_str(&"                "[..indent * 4]);
        self.out.push_str(text);
        &mut self.out
    }

    fn put(&mut self, indent: usize, text: &str) {
        let end = self.end;
        self.start(indent, text).push_str(end);
    }

    fn finish_item(&mut self, trailing: &[String]) {
        self.out.push(',');
        let mut separator = " ";
        for comment in trailing {
            self.out.extend([separator, comment]);
            separator = if comment.starts_with("//") { self.end } else { " " };
        }
        self.out.push_str(self.end);
    }

    fn key(&mut self, key: &str, write: impl FnOnce(&mut String)) {
        write(self.start(3, key));
        self.finish_item(&[]);
    }

    fn comments(&mut self, indent: usize, comments: &[String]) {
        comments.iter().for_each(|comment| self.put(indent, comment));
    }
}

fn write_entity(
    scene: &(impl Layout + ?Sized),
    entity: usize,
    comments: &EntityComments,
    lines: &mut Lines,
) {
    let entries = scene.entries(entity);
    lines.comments(2, &comments.own.leading);
    lines.put(2, "(");
    lines.comments(3, &comments.inside);
    if let Some(id) = scene.id(entity) {
        lines.key("id: ", |out| push_text(out, id));
    }
    if let Some(id) = scene.parent(entity).and_then(|parent| scene.id(parent)) {
        lines.key("parent: ", |out| push_text(out, id));
    }
    if let Some(kind) = scene.kind(entity) {
        lines.key("kind: ", |out| push_name(out, kind));
    }
    if scene.is_disabled(entity) {
        lines.put(3, "disabled: true,");
    }
    if entries.iter().any(|entry| entry.is_disabled) {
        lines.key("disabled_components: [", |out| {
            for (index, entry) in entries.iter().filter(|entry| entry.is_disabled).enumerate() {
                out.push_str(if index > 0 { ", " } else { "" });
                push_name(out, entry.name);
            }
            out.push(']');
        });
    }
    if !entries.is_empty() || !comments.closing.is_empty() {
        lines.put(3, "components: {");
        let none = Remarks::default();
        for &entry in entries {
            let remarks = comments.components.get(entry.name).unwrap_or(&none);
            lines.comments(4, &remarks.leading);
            push_name(lines.start(4, ""), entry.name);
            lines.out.push_str(": ");
            scene.write_value(&mut lines.out, entry);
            lines.finish_item(&remarks.trailing);
        }
        lines.comments(4, &comments.closing);
        lines.put(3, "},");
    }
    lines.start(2, ")");
    lines.finish_item(&comments.own.trailing);
}

/// Entries, grouped by entity.
pub(crate) struct Entries<'a> {
    all: Vec<Entry<'a>>,
    /// Where each entity's entries start, and where the last one's end.
    starts: Vec<usize>,
}

impl<'a> Entries<'a> {
    pub(crate) fn new(entity_count: usize, mut entries: Vec<(u32, Entry<'a>)>) -> Self {
        // The sort is stable, and each column is already a sorted run.
        entries.sort_by_key(|&(entity, _)| entity);
        let mut starts = vec![0; entity_count + 1];
        entries.iter().for_each(|&(entity, _)| starts[entity as usize + 1] += 1);
        (0..entity_count).for_each(|entity| starts[entity + 1] += starts[entity]);
        let mut all: Vec<_> = entries.into_iter().map(|(_, entry)| entry).collect();
        starts.windows(2).for_each(|range| all[range[0]..range[1]].sort_by_key(|entry| entry.name));
        Self { all, starts }
    }

    pub(crate) fn of(&self, entity: usize) -> &[Entry<'a>] {
        &self.all[self.starts[entity]..self.starts[entity + 1]]
    }
}
