//! What one file says: its entities, their keys, their values as written, and its comments.
//! Nothing here knows the type of a value.

mod address;
mod comments;
mod keys;
pub(crate) mod layout;
mod outline;
mod rows;
mod splice;
mod writer;

pub(crate) use address::{Address, PartIndex, RowId, RowIds, part_id};
pub(crate) use comments::Comments;
pub(crate) use keys::{WrittenEntity, check as check_keys};
pub(crate) use layout::RowComments;
pub(crate) use outline::{Assembly, DeletedRow, Outline};
pub(crate) use rows::{Head, MOST_STEPS_TRIED, RowKind, Rows};
pub(crate) use splice::{KeyEdit, Splices, entry, group_of};
pub(crate) use writer::{Frame, Keys, Writer};

use crate::diagnostic::{Diagnostic, Failure, Limits, Report, SceneError, Source, shortened};
use crate::syntax::{self, Form, Node, Stream, Tree, cause, number, pieces};

const FIRST_VERSION: u32 = 1;
/// What is written afresh has this version, and no later one is read.
pub(crate) const VERSION: u32 = 3;

const INDENT: &str = "    ";

pub(crate) struct Document<'s> {
    pub(crate) tree: Tree<'s>,
}

impl<'s> Document<'s> {
    pub(crate) const KEYS: [&'static str; 5] =
        ["entities", "version", "revision", "resources", "order"];

    /// Parses a scene, and hands each entity to `each` as soon as it is read.
    /// If it `forgets`, the document has no entities afterwards.
    pub(crate) fn stream(
        source: Source<'s>,
        limits: Limits,
        forgets: bool,
        each: &mut dyn FnMut(Node<'_>) -> Result<(), Failure>,
    ) -> Result<Self, SceneError> {
        let (tree, failure) =
            syntax::parse(source.text, limits, Some(Stream { key: "entities", forgets, each }));
        let document = Self { tree };
        let Some(failure) = document.first_failure(source.text, failure) else {
            return Ok(document);
        };
        let mut error = source.fail(failure);
        error.is_early = true;
        Err(error)
    }

    /// A newer version may have another syntax, so it outranks the parser's `failure`.
    fn first_failure(&self, text: &str, failure: Option<Failure>) -> Option<Failure> {
        let located = || failure.map(|failure| self.locate(failure));
        let misread = || cause::no_scene(text).or_else(|| cause::hiding_comment(text));
        self.newer_version().or_else(misread).or_else(located)
    }

    pub(crate) fn parse(source: Source<'s>, limits: Limits) -> Result<Self, SceneError> {
        Self::stream(source, limits, false, &mut |_| Ok(()))
    }

    /// As much of a text as comes before its first syntax error.
    pub(crate) fn salvage(text: &'s str, limits: Limits) -> Self {
        Self { tree: syntax::parse(text, limits, None).0 }
    }

    /// The list of entities.
    pub(crate) fn list(&self) -> Option<Node<'_>> {
        self.tree.root()?.entry("entities").filter(|list| list.form == Form::List)
    }

    pub(crate) fn entities(&self) -> impl Iterator<Item = WrittenEntity<'_>> {
        self.list().into_iter().flat_map(Node::children).map(WrittenEntity::new)
    }

    pub(crate) fn key(&self, name: &str) -> Option<Node<'_>> {
        self.tree.root()?.entry(name)?.implicit_some()
    }

    pub(crate) fn resources(&self) -> Option<WrittenEntity<'_>> {
        self.key("resources").map(WrittenEntity::of_resources)
    }

    /// Where it is written, and the number if that is one.
    pub(crate) fn revision(&self) -> Option<(Node<'_>, Option<u32>)> {
        let node = self.key("revision")?;
        let whole = number::integer(node.source()).ok().filter(|&(is_negative, _)| !is_negative);
        Some((node, whole.and_then(|(_, magnitude)| magnitude.try_into().ok())))
    }

    /// Writes keys of the scene, which go before its entities if they are new.
    pub(crate) fn set_keys<'k>(
        &self,
        splices: &mut Splices,
        keys: impl IntoIterator<Item = (&'k str, String)>,
    ) {
        let root = self.tree.root().expect("the text was parsed");
        let mut added = Vec::new();
        let is_early = |key: &Node<'_>| !matches!(key.name(), Some("resources" | "entities"));
        let place = root.labels().take_while(is_early).count();
        for (key, value) in keys {
            match root.entry(key) {
                Some(old) => splices.replace(old, value),
                None => added.push((place, format!("{key}: {value}"))),
            }
        }
        splices.regroup(root, |_| false, added);
    }

    pub(crate) fn stamp(&self, splices: &mut Splices, revision: u32) {
        self.set_keys(splices, [("revision", revision.to_string())]);
    }

    /// Whether `text`, which this has all or the start of, has an instance. After a syntax error
    /// only the key can be looked for.
    pub(crate) fn has_instances(&self, text: &str) -> bool {
        let unread = self.tree.source.len();
        self.entities().any(|entity| entity.prefab.is_some())
            || unread < text.len() && pieces::has_key(text, "prefab", unread)
    }

    /// Reports what is wrong outside the entities.
    pub(crate) fn check(&self, report: &mut Report) {
        let root = self.tree.root().expect("the text was parsed");
        report.entity = None;
        keys::check(root, "scene", &Self::KEYS, report);
        if let Some((node, number)) = self.version()
            && !(FIRST_VERSION..=VERSION).any(|known| number == Some(known.into()))
        {
            let wanted = format_args!("a version from {FIRST_VERSION} to {VERSION}");
            report.error(node, "version", node.unexpected(wanted));
        }
        if let Some((node, None)) = self.revision() {
            report.error(node, "revision", node.unexpected("a whole number"));
        }
        if let Some(node) = root.entry("entities").filter(|node| node.form != Form::List) {
            report.error(node, "entities", node.unexpected("a list of entities, as `[..]`"));
        }
    }

    fn version(&self) -> Option<(Node<'_>, Option<f64>)> {
        let node = self.key("version")?;
        Some((node, number::float(node.source()).ok()))
    }

    pub(crate) fn has_newest_version(&self) -> bool {
        self.version().is_some_and(|(_, number)| number == Some(VERSION.into()))
    }

    fn newer_version(&self) -> Option<Failure> {
        let (node, _) = self.version().filter(|&(_, number)| number > Some(VERSION.into()))?;
        let message = format_args!(
            "the scene is of version {}, which is newer than this program reads ({VERSION}); update the program",
            shortened(node.source())
        );
        Some((node.span(), Diagnostic::error(message).within(None, "version")))
    }

    /// Adds the entity and the path at which the reading stopped.
    fn locate(&self, (span, error): Failure) -> Failure {
        let last = self.entities().last();
        let entity = last.filter(|row| row.node.is_unfinished() || row.node.span() == span);
        let mut names = Vec::new();
        let mut group = entity.and_then(|entity| entity.components);
        while let Some(open) = group.filter(|node| node.is_unfinished()) {
            if open.is_keyed() {
                let key = open.labels().last().and_then(Node::label);
                names.extend(key.map(|key| shortened(&key).into_owned()));
            }
            group = open.children().last();
        }
        let id = entity.and_then(|entity| entity.id?.text()).map(Into::into);
        (span, error.within(id, names.join(".")))
    }
}
