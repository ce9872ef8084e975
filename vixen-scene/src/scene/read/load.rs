//! One load: a file, and every prefab that it leads to.
//!
//! All of them are decoded, once each, before any is expanded. So the size of the whole is known,
//! and tested, while it still takes no memory.

use std::collections::HashMap;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::{fs, io, mem};

use xxhash_rust::xxh3::xxh3_64;

use super::files::Files;
use super::loader::{Cache, Cached};
use crate::binary;
use crate::contents::Size;
use crate::diagnostic::{Diagnostic, Link, MOST_ERRORS, SceneError, Source, shortened};
use crate::document::Document;
use crate::resolve::{self, Decoded, Keep, Mention, ReadOptions, Resolved};
use crate::syntax::encoding;

/// How many files may lie on the way to a prefab, counting both ends.
const MOST_LEVELS: usize = 64;

/// Adds to the report of a text that has no errors.
pub(crate) type Inspect = fn(&Document<'_>, &mut Decoded);

pub(crate) struct Load {
    pub(super) files: Arc<Files>,
    pub(super) cache: Cache,
    options: ReadOptions,
    /// Prefabs that the outermost file gets by their paths, whatever the files say now.
    pinned: HashMap<Arc<str>, Arc<Resolved>>,
    inspect: Option<Inspect>,
    /// Each comes after its own prefabs.
    nodes: Vec<Node>,
    by_identity: HashMap<PathBuf, usize>,
    /// The files that are being followed, from the outermost on, and the line that each is at.
    open: Vec<(PathBuf, Link)>,
    /// What the nodes take before they are expanded.
    bytes: u64,
    is_too_large: bool,
    errors: Vec<Diagnostic>,
    unlisted: usize,
}

struct Node {
    size: Size,
    /// The names that led to it.
    names: Vec<PathBuf>,
    hash: u64,
    uses: Vec<PathBuf>,
    state: State,
}

enum State {
    Waiting(Box<Waiting>),
    Ready(Arc<Resolved>),
    Failed,
}

/// A file whose prefabs are not expanded yet.
struct Waiting {
    text: String,
    file: PathBuf,
    chain: Arc<[Link]>,
    decoded: Decoded,
    /// The node of each mention that has one.
    prefabs: Vec<Option<usize>>,
}

impl Load {
    pub(super) fn new(files: Arc<Files>, cache: Cache, options: ReadOptions) -> Self {
        let (pinned, nodes, by_identity, open, errors) = Default::default();
        Self {
            files,
            cache,
            options,
            pinned,
            inspect: None,
            nodes,
            by_identity,
            open,
            bytes: 0,
            is_too_large: false,
            errors,
            unlisted: 0,
        }
    }

    /// For a text that is, or was, the `file` on disk. One that has no file can have no prefabs.
    pub(crate) fn beside(file: Option<&Path>, options: ReadOptions) -> Self {
        let files = file.map_or(Files::None, |file| Files::Disk(file.to_owned()));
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
        if binary::is_binary(bytes) {
            return binary::read(bytes, file, self.options);
        }
        self.text(Source { text: &encoding::decode(bytes, file)?.0, file })
    }

    pub(crate) fn text(&mut self, source: Source<'_>) -> Result<Resolved, SceneError> {
        let decoded = self.decode(source)?;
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
        // An editor's file may have been deleted since it was read.
        let identity = fs::canonicalize(file).or_else(|_| path::absolute(file)).unwrap_or_default();
        let (prefabs, ..) = self.follow(identity, file, decoded);
        self.expand_all();
        self.ready(&prefabs).ok_or_else(|| {
            self.note(mem::take(&mut decoded.report).finish(source).err(), &Arc::default());
            self.failure()
        })
    }

    /// Loads a file of a loader, by its name.
    pub(super) fn file(&mut self, name: &Path) -> Result<Arc<Resolved>, SceneError> {
        let node =
            self.visit(name).map_err(|error| error.in_file(Some(&self.files.shown(name))))?;
        self.expand_all();
        self.ready(&[Some(node)]).and_then(|mut ready| ready.pop()).ok_or_else(|| self.failure())
    }

    fn decode(&self, source: Source<'_>) -> Result<Decoded, SceneError> {
        let keep = if self.inspect.is_some() { Keep::Document } else { Keep::Contents };
        let (document, mut decoded) = resolve::decode(source, self.options, keep)?;
        if let Some(inspect) = self.inspect.filter(|_| !decoded.report.has_errors()) {
            inspect(&document, &mut decoded);
        }
        Ok(decoded)
    }

    /// Visits a file's prefabs. Returns their nodes and their names, and the file's size.
    fn follow(
        &mut self,
        identity: PathBuf,
        file: &Path,
        decoded: &mut Decoded,
    ) -> (Vec<Option<usize>>, Vec<PathBuf>, Size) {
        let (mut prefabs, mut names, file) = (Vec::new(), Vec::new(), Arc::<Path>::from(file));
        for mention in &decoded.mentions {
            if self.is_too_large || self.errors.len() >= MOST_ERRORS {
                prefabs.push(None);
                continue;
            }
            self.open.push((identity.clone(), Link { file: file.clone(), line: mention.line }));
            let node = self.mention(&identity, &mention.path, &mut names);
            self.open.pop();
            prefabs.push(node.map_err(|why| mention.refuse(&mut decoded.report, why)).ok());
        }
        let sizes: Vec<_> = prefabs.iter().map(|&node| Some(self.nodes[node?].size)).collect();
        let size = if self.is_too_large { None } else { decoded.size(&sizes, self.options.limits) };
        self.is_too_large = size.is_none();
        (prefabs, names, size.unwrap_or_default())
    }

    fn mention(
        &mut self,
        from: &Path,
        path: &Arc<str>,
        names: &mut Vec<PathBuf>,
    ) -> Result<usize, String> {
        let quoted = shortened(path);
        if let (1, Some(pinned)) = (self.open.len(), self.pinned.get(path)) {
            return Ok(self.add(pinned.size(), State::Ready(pinned.clone())));
        }
        if let Files::None = *self.files {
            return Err(format!(
                "{quoted:?} is another file, which a text alone cannot lead to; read the scene with `Scene::read` or a `Loader`"
            ));
        }
        let name = names.push_mut(self.files.name(from, path)?);
        if name.extension().is_none_or(|extension| extension != "ron") {
            return Err(format!("a prefab's path ends in `.ron`, and {quoted:?} does not"));
        }
        let too_deep = || {
            format!(
                "prefabs are nested more than {MOST_LEVELS} files deep here, which is the limit; nest fewer"
            )
        };
        if self.open.len() >= MOST_LEVELS {
            return Err(too_deep());
        }
        let node = self.visit(name).map_err(|error| match error.io_error_kind() {
            Some(io::ErrorKind::NotFound) if let Some((missing, nearest)) = self.files.nearest(name) => {
                let step = if **path == missing { String::new() } else { format!(" for {missing:?}") };
                format!("there is no file {quoted:?}; did you mean {nearest:?}{step}?")
            }
            Some(io::ErrorKind::NotFound) => {
                format!("there is no file {quoted:?}; a prefab's path is relative to the file that names it")
            }
            _ => format!("{quoted:?}: {}", error.diagnostics[0].message),
        })?;
        if self.open.len() + self.nodes[node].size.levels >= MOST_LEVELS {
            Err(too_deep())
        } else {
            Ok(node)
        }
    }

    /// It fails only if there are no bytes to decode. What is wrong with those is noted instead.
    fn visit(&mut self, name: &Path) -> Result<usize, SceneError> {
        let known = self.cache.entry(name.to_owned()).or_default();
        if let Some(cached) = known.resolved.clone() {
            return Ok(self.add(cached.size(), State::Ready(cached)));
        }
        *known = Cached::default();
        let identity =
            self.files.identify(name).map_err(|error| SceneError::of_io("read", &error))?;
        if let Some(start) = self.open.iter().position(|(open, _)| *open == identity) {
            let files = self.open[start..].iter().chain([&self.open[start]]);
            let files: Vec<_> = files.map(|(_, link)| link.file.display().to_string()).collect();
            let cycle = files.join(" -> ");
            return Err(SceneError::new(format_args!(
                "the prefabs form a cycle, {cycle}; remove one of those instances"
            )));
        }
        let node = match self.by_identity.get(&identity) {
            Some(&node) => node,
            None => self.read(identity)?,
        };
        self.nodes[node].names.push(name.to_owned());
        Ok(node)
    }

    fn read(&mut self, identity: PathBuf) -> Result<usize, SceneError> {
        let (bytes, file) =
            (self.files.read(&identity, self.options.limits)?, self.files.shown(&identity));
        let (hash, chain) =
            (xxh3_64(&bytes), self.open.iter().map(|(_, link)| link.clone()).collect());
        let mut uses = Vec::new();
        let (size, state) =
            self.examine(bytes, &identity, file, &chain, &mut uses).unwrap_or_else(|error| {
                self.note(Some(error), &chain);
                (Size::default(), State::Failed)
            });
        self.by_identity.insert(identity, self.nodes.len());
        self.nodes.push(Node { size, names: Vec::new(), hash, uses, state });
        Ok(self.nodes.len() - 1)
    }

    fn examine(
        &mut self,
        bytes: Vec<u8>,
        identity: &Path,
        file: PathBuf,
        chain: &Arc<[Link]>,
        uses: &mut Vec<PathBuf>,
    ) -> Result<(Size, State), SceneError> {
        let resolved = if binary::is_binary(&bytes) {
            binary::read(&bytes, Some(&file), self.options)?
        } else {
            let (text, _) = encoding::decode(&bytes, Some(&file))?;
            let source = Source { text: &text, file: Some(&file) };
            let mut decoded = self.decode(source)?;
            if !decoded.mentions.is_empty() {
                self.spend(Size::of(&decoded.written), &file)?;
                let (prefabs, size);
                (prefabs, *uses, size) = self.follow(identity.to_owned(), &file, &mut decoded);
                let waiting = Waiting {
                    text: text.into_owned(),
                    file,
                    chain: chain.clone(),
                    decoded,
                    prefabs,
                };
                return Ok((size, State::Waiting(Box::new(waiting))));
            }
            decoded.resolve(source, Vec::new())?
        };
        // A flat scene is no prefab, and its reader has held it to the limits.
        let size = if self.open.is_empty() { Size::default() } else { resolved.size() };
        self.spend(size, &file)?;
        Ok((size, State::Ready(Arc::new(resolved))))
    }

    /// Many files that are each within the limit must not take more than it together.
    fn spend(&mut self, size: Size, file: &Path) -> Result<(), SceneError> {
        self.bytes += size.bytes;
        if self.bytes <= self.options.limits.decoded_size {
            return Ok(());
        }
        self.is_too_large = true;
        Err(SceneError::from(self.options.limits.too_large_decoded()).in_file(Some(file)))
    }

    fn add(&mut self, size: Size, state: State) -> usize {
        self.nodes.push(Node { size, names: Vec::new(), hash: 0, uses: Vec::new(), state });
        self.nodes.len() - 1
    }

    /// Expands each file whose prefabs have no errors, and tells the cache what was found.
    fn expand_all(&mut self) {
        for node in 0..self.nodes.len() {
            self.nodes[node].state = match mem::replace(&mut self.nodes[node].state, State::Failed)
            {
                State::Waiting(waiting) => {
                    self.expand(*waiting).map_or(State::Failed, State::Ready)
                }
                settled => settled,
            };
            let Node { names, hash, uses, state, .. } = &self.nodes[node];
            let resolved =
                if let State::Ready(resolved) = state { Some(resolved.clone()) } else { None };
            let cached = Cached { hash: Some(*hash), uses: uses.clone(), resolved };
            self.cache.extend(names.iter().map(|name| (name.clone(), cached.clone())));
        }
    }

    fn expand(
        &mut self,
        Waiting { text, file, chain, decoded, prefabs }: Waiting,
    ) -> Option<Arc<Resolved>> {
        let source = Source { text: &text, file: Some(&file) };
        let error = match self.ready(&prefabs) {
            Some(prefabs) => match decoded.resolve(source, prefabs) {
                Ok(resolved) => return Some(Arc::new(resolved)),
                Err(error) => Some(error),
            },
            None => decoded.report.finish(source).err(),
        };
        self.note(error, &chain);
        None
    }

    fn ready(&self, nodes: &[Option<usize>]) -> Option<Vec<Arc<Resolved>>> {
        let resolved = |node: &Option<usize>| match &self.nodes[(*node)?].state {
            State::Ready(resolved) if !self.is_too_large => Some(resolved.clone()),
            State::Ready(_) | State::Waiting(_) | State::Failed => None,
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
