//! Laying a scene out afresh: a line for each key of an entity, and one for each component.

use super::comments::{Comments, EntityComments, Remarks};
use super::{INDENT, VERSION, WrittenEntity};
use crate::syntax::literal::{push_name, push_text, spelt};

/// An entity, apart from the values of its components.
#[derive(PartialEq)]
pub(crate) struct Keys<'a> {
    pub(crate) id: Option<&'a str>,
    pub(crate) parent: Option<&'a str>,
    pub(crate) kind: Option<&'a str>,
    pub(crate) is_disabled: bool,
    pub(crate) disabled_components: Vec<&'a str>,
}

impl Keys<'_> {
    /// Each key before `components`, and its value unless it is left out.
    pub(crate) fn spell(&self) -> impl Iterator<Item = (&'static str, Option<String>)> + use<> {
        let names: Vec<_> =
            self.disabled_components.iter().map(|name| spelt(push_name, name)).collect();
        WrittenEntity::KEYS.into_iter().zip([
            self.id.map(|id| spelt(push_text, id)),
            self.parent.map(|id| spelt(push_text, id)),
            self.kind.map(|kind| spelt(push_name, kind)),
            self.is_disabled.then(|| "true".to_owned()),
            (!names.is_empty()).then(|| format!("[{}]", names.join(", "))),
        ])
    }
}

/// What a scene says around its entities.
#[derive(Default)]
pub(crate) struct Frame {
    pub(crate) revision: u32,
    /// Each as `Name: value`.
    pub(crate) resources: Vec<String>,
    pub(crate) order: Option<String>,
}

pub(crate) struct Writer<'a> {
    pub(crate) out: String,
    line_end: &'a str,
    /// The blanks before an entity, and those of each further level.
    margin: &'a str,
    step: &'a str,
}

impl<'a> Writer<'a> {
    /// For entities that go into a text which is already there.
    pub(crate) fn at(margin: &'a str, line_end: &'a str) -> Self {
        let step = if margin.ends_with('\t') { "\t" } else { INDENT };
        Self { out: String::new(), line_end, margin, step }
    }

    /// A whole scene, whose entities `write` adds. `None` if that gives up.
    pub(crate) fn scene(
        comments: &Comments,
        frame: &Frame,
        write: impl FnOnce(&mut Writer<'_>) -> Option<()>,
    ) -> Option<String> {
        let mut writer = Writer::at("", comments.line_end);
        writer.comments(0, &comments.header);
        writer.line(0, "(");
        writer.line(1, &format!("version: {VERSION},"));
        if frame.revision > 0 {
            writer.line(1, &format!("revision: {},", frame.revision));
        }
        if !frame.resources.is_empty() {
            writer.line(1, "resources: {");
            frame.resources.iter().for_each(|entry| writer.line(2, &format!("{entry},")));
            writer.line(1, "},");
        }
        writer.line(1, "entities: [");
        writer.margin = "        ";
        write(&mut writer)?;
        writer.comments(0, &comments.closing);
        writer.margin = "";
        writer.line(1, "],");
        if let Some(order) = &frame.order {
            writer.line(1, &format!("order: {order},"));
        }
        writer.line(0, ")");
        writer.comments(0, &comments.footer);
        Some(writer.out)
    }

    /// An entity whose components have these `names`. `print` adds the value of one, by index.
    pub(crate) fn entity<'n>(
        &mut self,
        keys: &Keys<'_>,
        comments: Option<&EntityComments>,
        names: impl ExactSizeIterator<Item = &'n str>,
        mut print: impl FnMut(&mut String, usize) -> Option<()>,
    ) -> Option<()> {
        let none = EntityComments::default();
        let no_remarks = Remarks::default();
        let comments = comments.unwrap_or(&none);
        self.comments(0, &comments.own.leading);
        self.line(0, "(");
        self.comments(1, &comments.inside);
        for (key, value) in keys.spell().filter_map(|(key, value)| Some((key, value?))) {
            self.start(1).extend([key, ": ", &value]);
            self.finish_item(&[]);
        }
        if names.len() > 0 || !comments.closing.is_empty() {
            self.line(1, "components: {");
            for (index, name) in names.enumerate() {
                let remarks = comments.components.get(name).unwrap_or(&no_remarks);
                self.comments(2, &remarks.leading);
                push_name(self.start(2), name);
                self.out.push_str(": ");
                print(&mut self.out, index)?;
                self.finish_item(&remarks.trailing);
            }
            self.comments(2, &comments.closing);
            self.line(1, "},");
        }
        self.start(0).push(')');
        self.finish_item(&comments.own.trailing);
        Some(())
    }

    /// An entity on one line. A merge finds nothing in common between two such, so it can keep
    /// both where two branches have each added one at the same place.
    pub(crate) fn entity_on_one_line(&mut self, keys: &Keys<'_>, entries: &[String]) {
        let map = (!entries.is_empty()).then(|| format!("{{{}}}", entries.join(", ")));
        let keys = keys.spell().chain([("components", map)]);
        self.keys_on_one_line(keys.filter_map(|(key, value)| Some((key, value?))));
    }

    pub(crate) fn keys_on_one_line<'k>(&mut self, keys: impl Iterator<Item = (&'k str, String)>) {
        let items: Vec<_> = keys.map(|(key, value)| format!("{key}: {value}")).collect();
        self.line(0, &format!("({}),", items.join(", ")));
    }

    fn start(&mut self, level: usize) -> &mut String {
        self.out.push_str(self.margin);
        self.out.extend(std::iter::repeat_n(self.step, level));
        &mut self.out
    }

    fn line(&mut self, level: usize, text: &str) {
        self.start(level).push_str(text);
        self.out.push_str(self.line_end);
    }

    fn finish_item(&mut self, trailing: &[String]) {
        self.out.push(',');
        let mut separator = " ";
        for comment in trailing {
            self.out.extend([separator, comment]);
            separator = if comment.starts_with("//") { self.line_end } else { " " };
        }
        self.out.push_str(self.line_end);
    }

    fn comments(&mut self, level: usize, comments: &[String]) {
        comments.iter().for_each(|comment| self.line(level, comment));
    }
}
