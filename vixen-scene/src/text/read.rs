//! Reading a whole text, and naming the cause when it is no scene at all.

use std::path::Path;
use std::sync::Arc;

use vixen_ecs::__private::{Attachment, NumberType};
use vixen_ecs::Reflect;

use super::decode::Decoder;
use super::entity::Builder;
use super::parse::{Failure, Parsed, parse};
use super::tree::{Form, Node, Tree, shortened};
use super::{VERSION, decimals, lookahead, number};
use crate::contents::{Contents, reflected};
use crate::report::{Report, fatal};
use crate::{Diagnostic, ReadOptions, Scene, SceneError};

/// Past so many decoded bytes, and so many for each byte of text, a scene is only measured at
/// first. A small file of huge components is then refused before they are allocated.
const BYTES_ON_TRUST: u64 = 64 << 20;
const GROWTH_ON_TRUST: u64 = 16;

/// Where a value is written, and which of its children are not.
pub(crate) struct Site {
    pub(crate) attachment: Attachment,
    pub(crate) row: usize,
    pub(crate) route: Vec<usize>,
    /// `None` for a component that is there only because a kind requires it.
    pub(crate) node: Option<usize>,
    pub(crate) omitted: Vec<usize>,
}

/// An entity that has just been read, for checks and edits.
pub(crate) struct Trace<'a> {
    pub(crate) node: Node<'a>,
    pub(crate) id: Option<&'a Arc<str>>,
    /// Outer values come before the values inside them.
    pub(crate) sites: &'a [Site],
    contents: &'a Contents,
}

pub(crate) type Tracer<'a> = &'a mut dyn FnMut(&Trace<'_>, &mut Report);

impl Trace<'_> {
    /// The component of `site`, as loaded. Its references are not resolved yet.
    pub(crate) fn component(&self, site: &Site) -> &dyn Reflect {
        let column =
            self.contents.batch.columns.iter().find(|column| column.ty() == site.attachment.ty);
        reflected(column.expect("a site has a value"), site.row)
    }
}

pub(crate) fn read(
    source: &str,
    file: Option<&Path>,
    options: &ReadOptions,
    tracer: Option<Tracer<'_>>,
) -> Result<Scene, SceneError> {
    let trusted = BYTES_ON_TRUST.max(source.len() as u64 * GROWTH_ON_TRUST);
    let budget = if tracer.is_some() {
        options.max_decoded_size
    } else {
        trusted.min(options.max_decoded_size)
    };
    let mut builder = build(source, file, options, budget, tracer)?;
    if builder.decoder.decoded > budget {
        drop(builder);
        builder = build(source, file, options, options.max_decoded_size, None)?;
    }
    let Builder { mut contents, decoder: Decoder { mut report, ids, .. }, .. } = builder;
    ids.resolve(&mut contents, &mut report);
    let warnings = report.finish(source, file)?;
    Ok(Scene::new(contents, warnings))
}

fn build<'a>(
    source: &str,
    file: Option<&Path>,
    options: &'a ReadOptions,
    budget: u64,
    mut tracer: Option<Tracer<'_>>,
) -> Result<Builder<'a>, SceneError> {
    let mut builder = Builder::new(options, Decoder::new(budget, tracer.is_some()));
    let for_ron = decimals::emptied(source);
    let Parsed { tree, failure } = parse(source, &for_ron, options, &mut |node| {
        builder.entity(node);
        let Builder { contents, decoder, .. } = &mut builder;
        if decoder.decoded > options.max_decoded_size {
            return Err((node.span(), options.too_large_decoded()));
        }
        if let (Some(tracer), Some(sites)) = (&mut tracer, &mut decoder.sites) {
            tracer(&Trace { node, id: decoder.id.as_ref(), sites, contents }, &mut decoder.report);
            sites.clear();
        }
        Ok(())
    });
    // A newer version may have another syntax, so it outranks every other error.
    if let Some((span, error)) = newer_version(&tree)
        .or_else(|| foreign_format(source))
        .or_else(|| Some(explain(failure?, &tree)))
    {
        return Err(fatal(source, file, span, error));
    }
    let decoder = &mut builder.decoder;
    (decoder.id, decoder.key) = (None, "");
    let [entities, version] = decoder.keys(tree.node(0), "scene", ["entities", "version"]);
    if let Some(node) = version.filter(|&node| version_number(node) != Some(VERSION.into())) {
        decoder.key = "version";
        decoder.expected(node, format_args!("the version `{VERSION}`"));
    }
    if let Some(node) = entities.filter(|node| node.form() != Form::List) {
        decoder.key = "entities";
        decoder.expected(node, "a list of entities, as `[..]`");
    }
    Ok(builder)
}

fn version_number(node: Node<'_>) -> Option<f64> {
    Some(number::parse(node.source(), NumberType::F64).ok()?.to_f64())
}

fn newer_version(tree: &Tree<'_>) -> Option<Failure> {
    let node = tree
        .root()?
        .entry("version")
        .filter(|&node| version_number(node) > Some(VERSION.into()))?;
    let message = format_args!(
        "the scene is of version {}, which is newer than this program reads ({VERSION}); update the program",
        shortened(node.source())
    );
    Some((node.span(), Diagnostic::error(message).within(None, "version")))
}

fn foreign_format(source: &str) -> Option<Failure> {
    let bytes = source.as_bytes();
    let first = lookahead::skip(bytes, 0);
    let second = || bytes.get(lookahead::skip(bytes, first + 1));
    let (at, message) = match bytes.get(first) {
        None if source.contains('\r') && !source.contains('\n') && source.contains("//") => (
            0,
            "the lines end in a bare carriage return, so one comment hides the whole file; save it with LF or CRLF",
        ),
        None => (0, "the file is empty; a scene with no entities is `(entities: [])`"),
        Some(b'{') => {
            (first, "this looks like JSON, but a scene is RON, which starts as `(entities: [`")
        }
        Some(b'[') if second() == Some(&b'{') => {
            (first, "this looks like JSON, but a scene is RON, which starts as `(entities: [`")
        }
        _ => return None,
    };
    Some((at..at + 1, Diagnostic::error(message)))
}

/// Looks for a better cause than the syntax, and adds the entity and the path.
fn explain((span, error): Failure, tree: &Tree<'_>) -> Failure {
    let is_marker = |line: &str| {
        ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker))
    };
    let line_start = tree.source[..tree.source.floor_char_boundary(span.start)]
        .rfind('\n')
        .map_or(0, |at| at + 1);
    if is_marker(&tree.source[line_start..]) {
        let error =
            Diagnostic::error("the file has merge conflict markers; resolve the conflict first");
        return (line_start..line_start + 7, error);
    }
    let entity = tree.root().and_then(|root| root.entry("entities")?.children().next());
    let mut names = Vec::new();
    let mut group =
        entity.and_then(|entity| entity.entry("components")).filter(|node| node.is_unfinished());
    while let Some(open) = group {
        let keys = open.children().step_by(2).filter(|_| open.is_keyed());
        names.extend(keys.last().and_then(Node::label).map(shortened));
        group = open.children().last().filter(|node| node.is_unfinished());
    }
    let id = entity.and_then(|entity| entity.entry("id")?.text()).map(Arc::from);
    (span, error.within(id, names.join(".")))
}
