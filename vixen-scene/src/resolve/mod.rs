//! From what a file says to what a scene holds: types, values, ids, references, limits and
//! prefabs.
//!
//! A text is first [decoded](Decoded), alone. That tells which prefabs it names and how large it
//! will be. Given those prefabs, it is then [resolved](Resolved).

mod brackets;
mod entity;
mod folding;
mod foreign;
pub(crate) mod layout;
mod migrate;
mod names;
mod omission;
mod options;
mod order;
mod overrides;
mod prefabs;
mod references;
mod resolved;
mod rewrite;
pub(crate) mod spelling;
mod typed_migration;
mod value;

pub(crate) use entity::no_flag;
pub(crate) use migrate::{Surroundings, migrate};
pub(crate) use names::{name_of_key, set_key, set_route, set_target, values_of};
pub(crate) use omission::Omission;
pub use options::ReadOptions;
pub(crate) use order::read as read_order;
pub(crate) use overrides::{KEPT_IDLE, UNDER_A_REMOVED_PART};
pub(crate) use prefabs::{Mention, Prefabs, Removals};
pub(crate) use references::no_such_id;
pub(crate) use resolved::{Item, Provenance, Resolved};
pub(crate) use value::read_alone;

use std::sync::Arc;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::contents::{Contents, Size};
use crate::diagnostic::{Diagnostic, Report, SceneError, Source, Span};
use crate::document::{Document, Splices, WrittenEntity};
use crate::migration::revision;
use crate::syntax::{self, Tree};
use entity::Resolver;
use overrides::Override;
use references::{Bearers, Found};

/// Past so many decoded bytes, and so many for each byte of text, a scene is only measured at
/// first. A small file of huge components is then refused before they are allocated.
const BYTES_ON_TRUST: u64 = 64 << 20;
const GROWTH_ON_TRUST: u64 = 16;

/// What one text says, with its values decoded. It counts only if the report has no errors.
#[derive(Clone, Default)]
pub(crate) struct Decoded {
    /// An entity for each item of the text's list. A parent or a reference is still an offset.
    /// For a `set`, it has a component that is zero but at that path.
    pub(crate) written: Contents,
    pub(crate) report: Report,
    /// Each path that the text names as a prefab, once.
    pub(crate) mentions: Vec<Mention>,
    /// Only `check` notes these.
    pub(crate) omissions: Vec<Omission>,
    /// Whether Vixen may have saved it before version 3. `check` does not excuse that.
    pub(crate) may_be_old: bool,
    /// Whether it has no values, since it is only to tell its size and its prefabs.
    pub(crate) is_only_measured: bool,
    /// The bytes that its values take, as the reader counted them.
    spent: u64,
    options: ReadOptions,
    ids: Bearers,
    /// Where each of the written targets stands.
    target_places: Vec<Span>,
    overrides: Vec<Override>,
    size: Option<Size>,
    /// The text that the offsets are in, if that is not the file's.
    migrated: Option<String>,
}

/// Adds to the report of a text that has no errors.
pub(crate) type Inspect = fn(&Document<'_>, &mut Decoded);

/// When a text is decoded whose values take more than is allocated on trust.
#[derive(Clone, Copy)]
pub(crate) enum Timing {
    Now,
    /// It is only measured. The other files of its load have taken so many bytes of the trust.
    Later {
        spent: u64,
    },
}

impl Timing {
    /// How many bytes may be allocated for a file of this `length` before it has been measured.
    pub(crate) fn trust(self, length: usize) -> u64 {
        let left = match self {
            Self::Now => BYTES_ON_TRUST,
            Self::Later { spent } => BYTES_ON_TRUST.saturating_sub(spent),
        };
        left.max(length as u64 * GROWTH_ON_TRUST)
    }
}

/// Decodes a text of any revision. Unless it is to be inspected, no document of it is kept.
pub(crate) fn decode(
    source: Source<'_>,
    options: ReadOptions,
    inspect: Option<Inspect>,
    timing: Timing,
    surroundings: Option<Surroundings<'_>>,
) -> Result<Decoded, SceneError> {
    let changes = migrate(source, options.limits, surroundings)?.map(|(_, splices)| splices);
    decode_changed(source, changes, options, inspect, timing)
}

/// Decodes a text that Vixen has made. ron reads it only once it is migrated.
pub(crate) fn decode_rendered(
    source: Source<'_>,
    options: ReadOptions,
) -> Result<Decoded, SceneError> {
    let Some(tree) = syntax::scan(source.text, options.limits) else {
        return decode(source, options, None, Timing::Now, None);
    };
    let changes = migrate::changes(&Document { tree }, source, None)?;
    decode_changed(source, changes, options, None, Timing::Now)
}

/// Decodes a text with the `changes` that its migrations make.
fn decode_changed(
    source: Source<'_>,
    changes: Option<Splices>,
    options: ReadOptions,
    inspect: Option<Inspect>,
    timing: Timing,
) -> Result<Decoded, SceneError> {
    let (migrated, edits) = match changes {
        Some(mut splices) => {
            let edits = splices.edits();
            (Some(splices.apply(source.text, 0..source.text.len())), edits)
        }
        None => (None, Vec::new()),
    };
    let text = migrated.as_deref().unwrap_or(source.text);
    let (document, mut decoded) =
        stream(Source { text, ..source }, options, inspect.is_none(), &edits, timing)?;
    if let Some(inspect) =
        inspect.filter(|_| !decoded.report.has_errors() && !decoded.is_only_measured)
    {
        inspect(&document, &mut decoded);
    }
    decoded.count_lines(source.text);
    Ok(Decoded { migrated, ..decoded })
}

/// Decodes a text that is at the program's revision.
pub(crate) fn decode_document(
    source: Source<'_>,
    options: ReadOptions,
) -> Result<(Document<'_>, Decoded), SceneError> {
    let (document, mut decoded) = stream(source, options, false, &[], Timing::Now)?;
    decoded.count_lines(source.text);
    Ok((document, decoded))
}

fn stream<'s>(
    source: Source<'s>,
    options: ReadOptions,
    forgets: bool,
    edits: &[(Span, Span)],
    timing: Timing,
) -> Result<(Document<'s>, Decoded), SceneError> {
    let limits = options.limits;
    let mut allowed = timing.trust(source.text.len()).min(limits.decoded_size);
    loop {
        let mut resolver = Resolver::new(options, allowed);
        resolver.decoded.report.edits = edits.to_vec();
        let mut take = |entity: &WrittenEntity<'_>| {
            resolver.entity(entity);
            let is_within = resolver.budget.spent <= limits.decoded_size;
            if is_within { Ok(()) } else { Err((entity.node.span(), limits.too_large_decoded())) }
        };
        let document =
            Document::stream(source, limits, forgets, &mut |node| take(&WrittenEntity::new(node)))?;
        if let Some((node, Some(newer))) =
            document.revision().filter(|(_, own)| *own > Some(revision()))
        {
            return Err(source.fail((node.span(), newer_revision(newer))));
        }
        document.resources().iter().try_for_each(take).map_err(|failure| source.fail(failure))?;
        if !resolver.budget.is_exceeded() {
            let mut decoded = resolver.finish();
            decoded.written.order =
                document.key("order").map(|node| order::read(node, &mut decoded.report));
            decoded.may_be_old = !document.has_newest_version();
            document.check(&mut decoded.report);
            return Ok((document, decoded));
        }
        match timing {
            Timing::Now => allowed = limits.decoded_size,
            Timing::Later { .. } => return Ok((document, resolver.into_measurement())),
        }
    }
}

pub(crate) fn newer_revision(newer: u32) -> Diagnostic {
    let message = format_args!(
        "the scene is at revision {newer}, which is newer than this program's ({}); update the program",
        revision()
    );
    Diagnostic::error(message).within(None, "revision")
}

/// The message for a file at an `older` revision.
pub(crate) fn behind(older: u32) -> String {
    format!(
        "the scene is at revision {older} and the program at {}, so each load migrates it; `upgrade` rewrites it",
        revision()
    )
}

/// What can be made of some entities, or of the resources, whatever is wrong with them.
pub(crate) fn salvage<'t>(
    entities: impl Iterator<Item = WrittenEntity<'t>>,
    options: ReadOptions,
) -> Decoded {
    let mut resolver = Resolver::new(options.keep_unknown(true), options.limits.decoded_size);
    entities.for_each(|entity| resolver.entity(&entity));
    resolver.finish()
}

impl Decoded {
    /// A copy that is to be resolved with other `options`.
    pub(crate) fn with_options(&self, options: ReadOptions) -> Self {
        Self { options, ..self.clone() }
    }

    /// What it takes before its prefabs are expanded.
    pub(crate) fn written_size(&self) -> Size {
        Size::of(&self.written).at_least(self.spent)
    }

    /// Its errors, given that a prefab has failed. An old text's overrides have then not been
    /// migrated, so only what it says of its prefabs counts.
    pub(crate) fn failure(&mut self, source: Source<'_>) -> Option<SceneError> {
        let mut error = std::mem::take(&mut self.report).finish(source).err()?;
        if self.migrated.is_some() {
            error.diagnostics.retain(|error| error.path() == Some("prefab"));
            error.unlisted = 0;
        }
        Some(error).filter(|error| !error.diagnostics.is_empty())
    }

    /// Tells each mention its line in the file's `text`.
    fn count_lines(&mut self, text: &str) {
        let mut counted = 0;
        let mut line = 1;
        for mention in &mut self.mentions {
            let at = self.report.in_file(mention.at.clone()).start.max(counted);
            line += text.as_bytes()[counted..at].iter().filter(|&&byte| byte == b'\n').count();
            mention.line = line;
            counted = at;
        }
    }

    /// Where each parent and each reference in a value is written.
    pub(crate) fn reference_offsets(&self) -> Vec<usize> {
        use crate::contents::{reflected, target};

        let parents = self.written.batch.entities.iter().filter_map(|entity| entity.parent);
        let mut offsets: Vec<_> = parents.map(|offset| offset as usize).collect();
        for column in self.written.all_columns().filter(|column| column.can_refer_to_entities()) {
            for row in 0..column.owners.len() {
                vixen_ecs::__dynamic::walk::references(reflected(column, row), |reference, _| {
                    offsets.push(target(reference))
                });
            }
        }
        offsets
    }

    /// `prefabs` has one for each of the mentions.
    pub(crate) fn resolve(
        self,
        source: Source<'_>,
        prefabs: Vec<Arc<Resolved>>,
    ) -> Result<Resolved, SceneError> {
        let (resolved, report) = self.expand(source.text, prefabs, Removals::Applied);
        let file = source.file.map(Arc::from);
        let hash = xxh3_64(source.text.as_bytes());
        let version = resolved.prefabs.iter().try_fold(hash, |hash, (_, prefab)| {
            Some(xxh3_64_with_seed(&prefab.version?.to_le_bytes(), hash))
        });
        let warnings = report.finish(source)?;
        Ok(Resolved { warnings, file, text_hash: Some(hash), version, ..resolved })
    }

    /// As [`resolve`](Self::resolve), whatever is wrong.
    pub(crate) fn expand(
        mut self,
        text: &str,
        prefabs: Vec<Arc<Resolved>>,
        removals: Removals,
    ) -> (Resolved, Report) {
        let migrated = self.migrated.take();
        let tree = Tree::of_leaves(migrated.as_deref().unwrap_or(text));
        if !self.overrides.is_empty() {
            let omissions = std::mem::take(&mut self.omissions);
            let (resolved, mut report) = prefabs::expand(self, &tree, prefabs, removals);
            if !report.has_errors() {
                omission::settle(omissions, &resolved, &mut report);
            }
            return (resolved, report);
        }
        let parents = self.written.batch.entities.iter().map(|entity| entity.parent).collect();
        let find =
            |id: &str| self.ids.get(id).map_or(Found::Nothing, |bearer| Found::Entity(bearer.item));
        references::resolve_targets(
            &find,
            &self.target_places,
            &mut self.written,
            &mut self.report,
        );
        references::resolve(&find, parents, &mut self.written, &tree, &mut self.report);
        (Resolved { spent: self.spent, ..Resolved::flat(self.written) }, self.report)
    }
}
