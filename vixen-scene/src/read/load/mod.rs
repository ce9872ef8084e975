//! One load: a file, and every prefab that it leads to.
//!
//! All of them are decoded, once each, before any is expanded. So the size of the whole is known,
//! and tested, while it still takes no memory.

mod follow;

use std::collections::HashMap;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::{fs, mem};

use super::Overlay;
use super::files::Files;
use super::loader::{Cache, Cached};
use crate::binary;
use crate::contents::Size;
use crate::diagnostic::{Diagnostic, Link, SceneError, Source};
use crate::migration::{OldPrefabs, ReadPrefab};
use crate::resolve::{
    self, Decoded, Inspect, Mention, ReadOptions, Resolved, Surroundings, Timing,
};
use crate::syntax::encoding;

pub(crate) struct Load {
    pub(super) files: Arc<Files>,
    pub(super) cache: Cache,
    options: ReadOptions,
    /// Prefabs that the outermost file gets by their paths, whatever the files say now.
    pinned: HashMap<Arc<str>, Arc<Resolved>>,
    inspect: Option<Inspect>,
    /// Only an old file needs these.
    pub(crate) old_prefabs: OldPrefabs,
    /// Each comes after its own prefabs.
    nodes: Vec<Visited>,
    by_identity: HashMap<PathBuf, usize>,
    /// The files that are being followed, from the outermost on, and the line that each is at.
    open: Vec<(PathBuf, Link)>,
    /// What the nodes take before they are expanded.
    bytes: u64,
    is_too_large: bool,
    errors: Vec<Diagnostic>,
    unlisted: usize,
}

struct Visited {
    size: Size,
    /// The names that led to it.
    names: Vec<PathBuf>,
    hash: u64,
    uses: Vec<PathBuf>,
    state: Progress,
}

impl Visited {
    /// Those that it waits for.
    fn prefabs(&self) -> &[Option<usize>] {
        if let Progress::Waiting(waiting) = &self.state { &waiting.prefabs } else { &[] }
    }
}

enum Progress {
    Waiting(Box<Unexpanded>),
    Ready(Arc<Resolved>),
    Failed,
}

/// A file whose prefabs are not expanded yet.
struct Unexpanded {
    text: String,
    file: PathBuf,
    identity: PathBuf,
    chain: Arc<[Link]>,
    decoded: Decoded,
    /// The node of each mention that has one.
    prefabs: Vec<Option<usize>>,
}

/// Where a text that is on the disk really lies. An editor's file may have been deleted since it was read.
pub(crate) fn identity_of(source: Source<'_>) -> PathBuf {
    let Some(file) = source.file else { return PathBuf::new() };
    fs::canonicalize(file).or_else(|_| path::absolute(file)).unwrap_or_default()
}

struct PrefabTexts {
    files: Arc<Files>,
    options: ReadOptions,
}

impl ReadPrefab for PrefabTexts {
    fn identify(&self, from: &Path, path: &str) -> Option<PathBuf> {
        if let Files::None = *self.files {
            return None;
        }
        self.files.identify(&self.files.name(from, path).ok()?).ok()
    }

    fn text(&self, identity: &Path) -> Option<String> {
        let bytes = self.files.read(identity, self.options.limits).ok()?;
        if binary::is_binary(&bytes) {
            return binary::as_text(&bytes, self.options);
        }
        Some(encoding::decode(&bytes, None).ok()?.0.into_owned())
    }
}

impl Load {
    pub(super) fn new(files: Arc<Files>, cache: Cache, options: ReadOptions) -> Self {
        Self {
            old_prefabs: OldPrefabs::new(
                PrefabTexts { files: files.clone(), options },
                options.limits,
            ),
            files,
            cache,
            options,
            pinned: HashMap::new(),
            inspect: None,
            nodes: Vec::new(),
            by_identity: HashMap::new(),
            open: Vec::new(),
            bytes: 0,
            is_too_large: false,
            errors: Vec::new(),
            unlisted: 0,
        }
    }

    /// For a text that is, or was, the `file` on disk. One that has no file can have no prefabs.
    pub(crate) fn beside(file: Option<&Path>, options: ReadOptions) -> Self {
        Self::over(&Overlay::default(), file, options)
    }

    /// As [`beside`](Self::beside), where some prefabs may be unsaved.
    pub(crate) fn over(overlay: &Overlay, file: Option<&Path>, options: ReadOptions) -> Self {
        let files = file.map_or(Files::None, |file| Files::Disk(file.to_owned(), overlay.clone()));
        Self::new(Arc::new(files), Cache::new(), options)
    }

    pub(crate) fn pinning(self, prefabs: &[(Mention, Arc<Resolved>)]) -> Self {
        let pinned = prefabs.iter().map(|(mention, prefab)| (mention.path.clone(), prefab.clone()));
        Self { pinned: pinned.collect(), ..self }
    }

    pub(crate) fn inspecting(self, inspect: Inspect) -> Self {
        Self { inspect: Some(inspect), ..self }
    }

    pub(super) fn bytes(
        &mut self,
        bytes: &[u8],
        file: Option<&Path>,
    ) -> Result<Resolved, SceneError> {
        if binary::snapshot::is_snapshot(bytes) {
            let error =
                SceneError::new("these are snapshot bytes; read them with `Snapshot::from_bytes`");
            return Err(error.in_file(file));
        }
        if binary::is_binary(bytes) {
            return binary::read(bytes, file, self.options);
        }
        self.text(Source { text: &encoding::decode(bytes, file)?.0, file })
    }

    pub(crate) fn text(&mut self, source: Source<'_>) -> Result<Resolved, SceneError> {
        let decoded = self.decode(source, &identity_of(source), Timing::Now)?;
        self.resolve(source, decoded)
    }

    /// Finishes the outermost text, which the caller has decoded.
    pub(crate) fn resolve(
        &mut self,
        source: Source<'_>,
        mut decoded: Decoded,
    ) -> Result<Resolved, SceneError> {
        let prefabs = self.prefabs(source, &mut decoded)?;
        decoded.resolve(source, prefabs)
    }

    /// The prefab of each of the outermost text's mentions. A failure has that text's errors too.
    pub(crate) fn prefabs(
        &mut self,
        source: Source<'_>,
        decoded: &mut Decoded,
    ) -> Result<Vec<Arc<Resolved>>, SceneError> {
        if decoded.mentions.is_empty() {
            return Ok(Vec::new());
        }
        let file = source.file.unwrap_or(Path::new(""));
        let (prefabs, ..) = self.follow(identity_of(source), file, decoded);
        self.expand_all(&prefabs);
        self.ready(&prefabs).ok_or_else(|| {
            self.note(decoded.failure(source), &Arc::default());
            self.failure()
        })
    }

    /// Loads a file of a loader, by its name.
    pub(super) fn file(&mut self, name: &Path) -> Result<Arc<Resolved>, SceneError> {
        let node =
            self.visit(name).map_err(|error| error.in_file(Some(&self.files.shown(name))))?;
        self.expand_all(&[Some(node)]);
        match &self.nodes[node].state {
            Progress::Ready(resolved) if !self.is_too_large => Ok(resolved.as_scene()),
            Progress::Ready(_) | Progress::Waiting(_) | Progress::Failed => Err(self.failure()),
        }
    }

    fn decode(
        &mut self,
        source: Source<'_>,
        identity: &Path,
        timing: Timing,
    ) -> Result<Decoded, SceneError> {
        let surroundings =
            Surroundings { identity, prefabs: &mut self.old_prefabs, is_prefab: false };
        resolve::decode(source, self.options, self.inspect, timing, Some(surroundings))
    }

    /// Expands each file whose prefabs have no errors, and tells the cache what was found. Each
    /// but the `wanted` ones is folded after its last use.
    fn expand_all(&mut self, wanted: &[Option<usize>]) {
        let mut uses = vec![0_usize; self.nodes.len()];
        for &prefab in self.nodes.iter().flat_map(Visited::prefabs).chain(wanted).flatten() {
            uses[prefab] += 1;
        }
        for node in 0..self.nodes.len() {
            let prefabs = self.nodes[node].prefabs().to_vec();
            self.nodes[node].state =
                match mem::replace(&mut self.nodes[node].state, Progress::Failed) {
                    Progress::Waiting(waiting) => {
                        self.expand(*waiting).map_or(Progress::Failed, Progress::Ready)
                    }
                    settled => settled,
                };
            for prefab in prefabs.into_iter().flatten() {
                uses[prefab] -= 1;
                if let (0, Progress::Ready(resolved)) =
                    (uses[prefab], &mut self.nodes[prefab].state)
                {
                    *resolved = resolved.folded().clone();
                }
            }
        }
        for Visited { names, hash, uses, state, .. } in &self.nodes {
            let resolved =
                if let Progress::Ready(resolved) = state { Some(resolved.clone()) } else { None };
            let cached = Cached { hash: Some(*hash), uses: uses.clone(), resolved };
            self.cache.extend(names.iter().map(|name| (name.clone(), cached.clone())));
        }
    }

    fn expand(&mut self, mut waiting: Unexpanded) -> Option<Arc<Resolved>> {
        let chain = waiting.chain.clone();
        let error = match self.ready(&waiting.prefabs) {
            Some(prefabs) => match self.resolve_waiting(waiting, prefabs) {
                Ok(resolved) => return Some(Arc::new(resolved)),
                Err(error) => Some(error),
            },
            None => {
                let source = Source { text: &waiting.text, file: Some(&waiting.file) };
                waiting.decoded.failure(source)
            }
        };
        self.note(error, &chain);
        None
    }

    fn resolve_waiting(
        &mut self,
        Unexpanded { text, file, identity, chain, mut decoded, .. }: Unexpanded,
        prefabs: Vec<Arc<Resolved>>,
    ) -> Result<Resolved, SceneError> {
        let source = Source { text: &text, file: Some(&file) };
        if decoded.is_only_measured {
            decoded = self.decode(source, &identity, Timing::Now)?;
            let sizes = Vec::from_iter(prefabs.iter().map(|prefab| Some(prefab.size())));
            if decoded.size(&sizes, self.options.limits).is_none() {
                return Err(decoded.report.finish(source).expect_err("it has noted why"));
            }
        }
        if chain.is_empty() {
            decoded.resolve(source, prefabs)
        } else {
            decoded.resolve_prefab(text, &file, prefabs)
        }
    }

    fn ready(&self, nodes: &[Option<usize>]) -> Option<Vec<Arc<Resolved>>> {
        if self.is_too_large {
            return None;
        }
        let resolved = |node: &Option<usize>| match &self.nodes[(*node)?].state {
            Progress::Ready(resolved) => Some(resolved.as_prefab()),
            Progress::Waiting(_) | Progress::Failed => None,
        };
        nodes.iter().map(resolved).collect()
    }

    fn note(&mut self, error: Option<SceneError>, chain: &Arc<[Link]>) {
        let Some(SceneError { diagnostics, unlisted, .. }) = error else { return };
        self.errors.extend(diagnostics.into_iter().map(|error| error.reached_by(chain)));
        self.unlisted += unlisted;
    }

    fn failure(&mut self) -> SceneError {
        SceneError::of_many(mem::take(&mut self.errors), self.unlisted)
    }
}
