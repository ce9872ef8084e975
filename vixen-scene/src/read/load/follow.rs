//! The first half of a load: finding and decoding each file, and adding up their sizes.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::{Load, Progress, Unexpanded, Visited};
use crate::binary;
use crate::contents::Size;
use crate::diagnostic::{Link, MOST_ERRORS, SceneError, Source, shortened};
use crate::read::files::Files;
use crate::read::loader::Cached;
use crate::resolve::{Decoded, Resolved, Timing};
use crate::syntax::encoding;

/// How many files may lie on the way to a prefab, counting both ends.
const MOST_LEVELS: usize = 64;

impl Load {
    /// Visits a file's prefabs. Returns their nodes and their names, and the file's size.
    pub(super) fn follow(
        &mut self,
        identity: PathBuf,
        file: &Path,
        decoded: &mut Decoded,
    ) -> (Vec<Option<usize>>, Vec<PathBuf>, Size) {
        let mut prefabs = Vec::new();
        let mut names = Vec::new();
        let file = Arc::<Path>::from(file);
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
            return Ok(self.add(pinned.size(), Progress::Ready(pinned.clone())));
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
    pub(super) fn visit(&mut self, name: &Path) -> Result<usize, SceneError> {
        let known = self.cache.entry(name.to_owned()).or_default();
        if let Some(cached) = known.resolved.clone() {
            return Ok(self.add(cached.size(), Progress::Ready(cached)));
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
        let bytes = self.files.read(&identity, self.options.limits)?;
        let file = self.files.shown(&identity);
        let hash = xxh3_64(&bytes);
        let chain = self.open.iter().map(|(_, link)| link.clone()).collect();
        let mut uses = Vec::new();
        let (size, state) =
            self.examine(bytes, &identity, file, &chain, &mut uses).unwrap_or_else(|error| {
                self.note(Some(error), &chain);
                (Size::default(), Progress::Failed)
            });
        self.by_identity.insert(identity, self.nodes.len());
        self.nodes.push(Visited { size, names: Vec::new(), hash, uses, state });
        Ok(self.nodes.len() - 1)
    }

    fn examine(
        &mut self,
        bytes: Vec<u8>,
        identity: &Path,
        file: PathBuf,
        chain: &Arc<[Link]>,
        uses: &mut Vec<PathBuf>,
    ) -> Result<(Size, Progress), SceneError> {
        let is_prefab = !self.open.is_empty();
        let timing = if is_prefab { Timing::Later { spent: self.bytes } } else { Timing::Now };
        let text = if binary::is_binary(&bytes) {
            let limit = self.options.limits.decoded_size;
            let room = if is_prefab { limit.min(timing.trust(bytes.len())) } else { limit };
            match binary::read(&bytes, Some(&file), self.options.max_decoded_size(room)) {
                Ok(resolved) => return self.flat(resolved, &file),
                Err(error) if room == limit => return Err(error),
                // It may only be large, and a text can be measured.
                Err(error) => binary::as_text(&bytes, self.options).ok_or(error)?.into(),
            }
        } else {
            encoding::decode(&bytes, Some(&file))?.0
        };
        let source = Source { text: &text, file: Some(&file) };
        let mut decoded = self.decode(source, identity, timing)?;
        if decoded.mentions.is_empty() && !decoded.is_only_measured {
            return self.flat(decoded.resolve(source, Vec::new())?, &file);
        }
        self.spend(decoded.written_size(), &file)?;
        let (prefabs, names, size) = self.follow(identity.to_owned(), &file, &mut decoded);
        *uses = names;
        let waiting = Unexpanded {
            text: text.into_owned(),
            file,
            identity: identity.to_owned(),
            chain: chain.clone(),
            decoded,
            prefabs,
        };
        Ok((size, Progress::Waiting(Box::new(waiting))))
    }

    /// Takes a file that has no prefabs.
    fn flat(&mut self, resolved: Resolved, file: &Path) -> Result<(Size, Progress), SceneError> {
        // The reader has held the outermost file to the limits.
        let size = if self.open.is_empty() { Size::default() } else { resolved.size() };
        self.spend(size, file)?;
        Ok((size, Progress::Ready(Arc::new(resolved))))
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

    fn add(&mut self, size: Size, state: Progress) -> usize {
        self.nodes.push(Visited { size, names: Vec::new(), hash: 0, uses: Vec::new(), state });
        self.nodes.len() - 1
    }
}
