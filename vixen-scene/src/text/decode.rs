//! Filling a zeroed value from its syntax. Whatever is not written stays zero.

use std::fmt::{Display, Write};
use std::sync::Arc;

use vixen_ecs::__private::{
    Attachment, Fields, KindId, LeafMut, NumberMut, NumberType, Shape, Style, advice,
};
use vixen_ecs::{Entity, Reflect, TypeInfo};

use super::number::{self, Misfit};
use super::read::Site;
use super::references::{Ids, Mention};
use super::tree::{Form, Node, shortened};
use crate::Diagnostic;
use crate::contents::{file_name, reference};
use crate::report::Report;

/// How a path names a child.
#[derive(Clone, Copy)]
pub(super) enum Label {
    Field(&'static str),
    Element,
    Silent,
}

/// The state that reading one entity after another builds up, and the place that it has got to.
#[derive(Default)]
pub(super) struct Decoder {
    pub(super) report: Report,
    pub(super) ids: Ids,
    /// The bytes that the components take so far, and the most that they may.
    pub(super) decoded: u64,
    budget: u64,
    /// Where values are written, if an edit wants to know.
    pub(super) sites: Option<Vec<Site>>,

    pub(super) entity: u32,
    pub(super) id: Option<Arc<str>>,
    /// The component and its row, or else the entity's key that is being read.
    pub(super) attachment: Option<(Attachment, usize)>,
    pub(super) key: &'static str,
    route: Vec<(usize, Label)>,
}

impl Decoder {
    pub(super) fn new(budget: u64, notes_sites: bool) -> Self {
        Self { budget, sites: notes_sites.then(Vec::new), ..Self::default() }
    }

    fn path(&self) -> String {
        let start = self
            .attachment
            .map(|(attachment, _)| attachment.spell(file_name(attachment.ty).unwrap_or_default()));
        self.route.iter().fold(
            start.unwrap_or_else(|| self.key.to_owned()),
            |mut path, &(index, label)| {
                _ = match label {
                    Label::Field(name) => write!(path, ".{name}"),
                    Label::Element => write!(path, "[{index}]"),
                    Label::Silent => Ok(()),
                };
                path
            },
        )
    }

    pub(super) fn place(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.within(self.id.clone(), self.path())
    }

    /// Reports an error at `node`. `name` extends the path, for a key that leads nowhere.
    pub(super) fn error_at<M: Display>(
        &mut self,
        node: Node<'_>,
        name: Option<&str>,
        message: impl FnOnce() -> M,
    ) {
        let mut report = std::mem::take(&mut self.report);
        report.error(node.span(), || {
            let mut error = self.place(Diagnostic::error(message()));
            if let Some(name) = name {
                error.path = format!("{}.{}", error.path, shortened(name))
                    .trim_start_matches('.')
                    .to_owned();
            }
            error
        });
        self.report = report;
    }

    pub(super) fn error<M: Display>(&mut self, node: Node<'_>, message: impl FnOnce() -> M) {
        self.error_at(node, None, message);
    }

    pub(super) fn expected(&mut self, node: Node<'_>, wanted: impl Display) {
        self.error(node, || format!("expected {wanted}, found {}", node.describe()));
    }

    /// Counts `bytes` against the limit, and says whether they may be allocated.
    pub(super) fn spend(&mut self, bytes: usize) -> bool {
        self.decoded = self.decoded.saturating_add(bytes as u64);
        self.decoded <= self.budget
    }

    #[inline(always)]
    pub(super) fn note(&mut self, node: Option<Node<'_>>, omitted: impl Iterator<Item = usize>) {
        if let (Some(sites), Some((attachment, row))) = (&mut self.sites, self.attachment) {
            let route = self.route.iter().map(|&(index, _)| index).collect();
            sites.push(Site {
                attachment,
                row,
                route,
                node: node.map(|node| node.index),
                omitted: omitted.collect(),
            });
        }
    }

    pub(super) fn value(&mut self, target: &mut dyn Reflect, node: Node<'_>) {
        self.note(Some(node), 0..0);
        let info = target.info();
        match (target.leaf_mut(), info.shape) {
            (Some(LeafMut::Number(place)), Shape::Number(wanted)) => {
                self.number(place, wanted, info, node)
            }
            (Some(LeafMut::Entity(place)), Shape::Entity(kind)) => {
                *place = self.reference(node, kind).map_or(Entity::NONE, reference)
            }
            (Some(LeafMut::Bool(place)), _) => *place = self.flag(node),
            (Some(LeafMut::Char(place)), _) => match node.form() {
                Form::Char(character) => *place = character,
                _ => self.expected(node, "a character in single quotes"),
            },
            (Some(LeafMut::Text(place)), _) => match node.text() {
                Some(text) if self.spend(text.len()) => *place = text.into(),
                Some(_) => {}
                None => self.expected(node, "a text in double quotes"),
            },
            (_, Shape::Struct(fields)) => self.structure(target, fields, node),
            (_, Shape::Enum(_)) => self.variant(target, node),
            (_, Shape::Opt(_)) => self.optional(target, node),
            (_, Shape::Array(_, len)) if is_sequence(node) && node.name().is_none() => {
                self.by_position(target, len, |_| Label::Element, node)
            }
            (_, Shape::List(element)) if node.form() == Form::List => {
                let len = node.children().count();
                if self.spend(len.saturating_mul(element().size)) {
                    target.set_form(len);
                    self.by_position(target, len, |_| Label::Element, node);
                }
            }
            _ => self.expected(node, format_args!("`[..]` for `{info}`")),
        }
    }

    fn child(&mut self, parent: &mut dyn Reflect, index: usize, label: Label, node: Node<'_>) {
        self.route.push((index, label));
        self.value(parent.child_mut(index).expect("the type has that child"), node);
        self.route.pop();
    }

    pub(super) fn flag(&mut self, node: Node<'_>) -> bool {
        if !matches!(node.word(), Some("true" | "false")) {
            self.expected(node, "`true` or `false`");
        }
        node.word() == Some("true")
    }

    fn number(
        &mut self,
        place: NumberMut<'_>,
        wanted: NumberType,
        info: &TypeInfo,
        node: Node<'_>,
    ) {
        let parsed = match node.form() {
            Form::Number | Form::Word => number::parse(node.source(), wanted),
            _ => Err(Misfit::NotANumber),
        };
        match parsed.map(|number| place.set(number)) {
            Ok(true) => {}
            Ok(false) | Err(Misfit::OutOfRange) => {
                self.error(node, || {
                    format!(
                        "{} is out of range for `{info}`, which holds {}",
                        node.describe(),
                        wanted.range()
                    )
                });
            }
            Err(Misfit::NotWhole) => self.error(node, || {
                format!("{} is not a whole number, which `{info}` needs", node.describe())
            }),
            Err(Misfit::NotANumber) => self.expected(node, format_args!("a number for `{info}`")),
        }
    }

    /// The number of the id that `node` names, unless it is `None`.
    pub(super) fn reference(&mut self, node: Node<'_>, kind: Option<KindId>) -> Option<u32> {
        let Some(id) = node.text() else {
            if node.word() != Some("None") {
                self.expected(node, "an entity's id in double quotes, or `None`");
            }
            return None;
        };
        let name = self.ids.number(id);
        if kind.is_some() || !self.ids.is_defined(name) {
            let mention =
                Mention { name, span: node.span(), holder: self.entity, path: self.path(), kind };
            self.ids.mentions.push(mention);
        }
        Some(name)
    }

    fn structure(&mut self, target: &mut dyn Reflect, fields: Fields, mut node: Node<'_>) {
        let info = target.info();
        if fields.style == Style::Newtype {
            let inner = fields.list[0].type_info();
            if node.is_group() && is_named_as(info, node) && !fits(inner, node) {
                node = node.unnamed();
            }
            let is_wrapper =
                !fits(inner, node) && node.form() == Form::Tuple && node.name().is_none();
            return match node.only_child().filter(|_| is_wrapper) {
                None if is_wrapper && node.is_empty() => self.note(Some(node), 0..1),
                wrapped => self.child(target, 0, Label::Silent, wrapped.unwrap_or(node)),
            };
        }
        match node.name() {
            Some(_) if !is_named_as(info, node) => {
                self.expected(node, format_args!("`(..)` for `{info}`"))
            }
            _ => self.fields(target, fields, info, node),
        }
    }

    /// Reads the fields of a struct or a variant, whose name has been checked.
    fn fields(
        &mut self,
        target: &mut dyn Reflect,
        fields: Fields,
        owner: impl Display,
        node: Node<'_>,
    ) {
        let label = |index: usize| Label::Field(fields.list[index].name());
        match (node.form(), fields.style) {
            (Form::Fields, Style::Named | Style::Vector) => {
                self.by_name(target, fields, owner, node)
            }
            (Form::Fields, _) if fields.list.is_empty() => {
                self.by_name(target, fields, owner, node)
            }
            (Form::Word | Form::Tuple, _) if node.is_empty() => {
                self.note(Some(node), 0..fields.list.len())
            }
            (Form::Tuple | Form::List, Style::Tuple | Style::Vector) => {
                self.by_position(target, fields.list.len(), label, node)
            }
            (_, Style::Named) if !fields.list.is_empty() => {
                self.expected(
                    node,
                    format_args!(
                        "the fields of `{owner}` by name, as `({}: ..)`",
                        fields.list[0].name()
                    ),
                );
            }
            _ => self.expected(node, format_args!("`(..)` for `{owner}`")),
        }
    }

    fn by_name(
        &mut self,
        target: &mut dyn Reflect,
        fields: Fields,
        owner: impl Display,
        node: Node<'_>,
    ) {
        let (mut few, mut many) = ([false; 32], Vec::new());
        let is_given = few.get_mut(..fields.list.len()).unwrap_or_else(|| {
            many.resize(fields.list.len(), false);
            &mut many
        });
        for (key, value) in node.entries() {
            let name = key.word().unwrap_or_default();
            match fields.position(name) {
                None => self.error_at(key, Some(name), || {
                    format!(
                        "`{owner}` has no field {}; {}",
                        key.describe(),
                        advice(name, fields.names())
                    )
                }),
                Some(index) if std::mem::replace(&mut is_given[index], true) => {
                    self.error_at(key, Some(name), || {
                        format!(
                            "the field `{}` is given twice; remove one",
                            fields.list[index].name()
                        )
                    });
                }
                Some(index) => {
                    self.child(target, index, Label::Field(fields.list[index].name()), value)
                }
            }
        }
        self.note(Some(node), (0..is_given.len()).filter(|&index| !is_given[index]));
    }

    fn by_position(
        &mut self,
        target: &mut dyn Reflect,
        len: usize,
        label: impl Fn(usize) -> Label,
        node: Node<'_>,
    ) {
        let mut given = 0;
        for item in node.children() {
            if given == len {
                return self.error(item, || {
                    format!(
                        "too many elements: expected at most {len}, found {}",
                        node.children().count()
                    )
                });
            }
            self.child(target, given, label(given), item);
            given += 1;
        }
        self.note(Some(node), given..len);
    }

    fn variant(&mut self, target: &mut dyn Reflect, node: Node<'_>) {
        let info = target.info();
        let names = || info.variants().iter().map(|variant| variant.name());
        match node.name().map(|name| (name, info.shape.variant(name))) {
            Some((name, Some(index))) => {
                target.set_form(index);
                self.fields(target, info.variants()[index].fields, name, node);
            }
            Some((name, None)) => self.error(node, || {
                format!("`{info}` has no variant `{}`; {}", shortened(name), advice(name, names()))
            }),
            None => self.error(node, || {
                let advice = advice(node.text().unwrap_or_default(), names());
                format!(
                    "expected a variant of `{info}`, without quotes, found {}; {advice}",
                    node.describe()
                )
            }),
        }
    }

    fn optional(&mut self, target: &mut dyn Reflect, node: Node<'_>) {
        if node.word() == Some("None") {
            return;
        }
        target.set_form(1);
        match (node.name(), node.form()) {
            (Some("Some"), Form::Tuple | Form::Word) => {
                self.by_position(target, 1, |_| Label::Silent, node)
            }
            (Some(name @ ("none" | "NONE" | "null" | "some" | "SOME")), _)
                if !target.child(0).is_some_and(|inner| fits(inner.info(), node)) =>
            {
                let nearest = if name.eq_ignore_ascii_case("some") { "Some" } else { "None" };
                self.error(node, || {
                    format!("`Opt` has no variant `{name}`; did you mean `{nearest}`?")
                });
            }
            _ => self.child(target, 0, Label::Silent, node),
        }
    }
}

fn is_sequence(node: Node<'_>) -> bool {
    matches!(node.form(), Form::Tuple | Form::List)
}

fn is_named_as(info: &TypeInfo, node: Node<'_>) -> bool {
    node.name().is_some_and(|name| {
        name == info.name || info.aliases.contains(&name) || is_registered_as(info, name)
    })
}

fn is_registered_as(info: &TypeInfo, name: &str) -> bool {
    vixen_ecs::registry()
        .find(name)
        .is_some_and(|found| found.is_ok_and(|found| found.type_info().id == info.id))
}

/// Whether `node` starts as a value of this type does. That tells `(1, 2)`, for a struct around a
/// vector, from `((1, 2))`, where the struct's own brackets are written.
fn fits(info: &TypeInfo, node: Node<'_>) -> bool {
    let starts_with = |first: Option<&TypeInfo>| {
        is_sequence(node)
            && node
                .children()
                .next()
                .is_none_or(|item| first.is_some_and(|first| fits(first, item)))
    };
    let has_its_name = node.name().is_none() || is_named_as(info, node);
    match info.shape {
        Shape::Enum(_) => node.name().is_some_and(|name| info.shape.variant(name).is_some()),
        Shape::Opt(inner) => matches!(node.name(), Some("None" | "Some")) || fits(inner(), node),
        Shape::List(_) => node.form() == Form::List,
        Shape::Array(element, _) => has_its_name && starts_with(Some(element())),
        Shape::Struct(fields) => match fields.style {
            Style::Newtype => is_named_as(info, node) || fits(fields.list[0].type_info(), node),
            _ if !has_its_name => false,
            _ if matches!(node.form(), Form::Fields | Form::Word) => true,
            Style::Named => starts_with(None),
            _ => starts_with(fields.list.first().map(|field| field.type_info())),
        },
        Shape::Bool => matches!(node.word(), Some("true" | "false")),
        _ => !node.is_group() && matches!(node.word(), None | Some("None" | "inf" | "NaN")),
    }
}
