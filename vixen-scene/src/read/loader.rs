//! Loading scenes from one folder or archive, remembering them, and noticing when they change.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fmt, io, mem};

use xxhash_rust::xxh3::xxh3_64;

use super::files::Files;
use super::load::Load;
use crate::diagnostic::SceneError;
use crate::live::Scene;
use crate::resolve::{ReadOptions, Resolved};

/// What is known of each name that a load has asked for.
pub(super) type Cache = HashMap<PathBuf, Cached>;

#[derive(Clone, Default)]
pub(super) struct Cached {
    /// Of its bytes, if it could be read.
    pub(super) hash: Option<u64>,
    /// The names of its prefabs.
    pub(super) uses: Vec<PathBuf>,
    /// A file with errors has none, and is read again by the next load.
    pub(super) resolved: Option<Arc<Resolved>>,
}

/// Reads scenes and their prefabs from one place, and each file only once.
///
/// ```
/// use std::io;
///
/// let mut loader = vixen_scene::Loader::from_fn(|path| match path {
///     "level.ron" => Ok(r#"(entities: [(id: "gate", prefab: "props/tower.ron")])"#.into()),
///     "props/tower.ron" => Ok(r#"(entities: [(id: "top"), (id: "lamp", parent: "top")])"#.into()),
///     _ => Err(io::ErrorKind::NotFound.into()),
/// });
/// let level = loader.load("level.ron")?.spawn(&mut vixen_ecs::World::new());
/// assert!(level.entity("gate/lamp").is_some());
/// assert!(loader.changed().is_empty());
/// # Ok::<(), vixen_scene::SceneError>(())
/// ```
pub struct Loader {
    files: Arc<Files>,
    options: ReadOptions,
    cache: Cache,
    /// By the path that `load` was given.
    scenes: BTreeMap<String, WatchedScene>,
}

struct WatchedScene {
    scene: Option<Scene>,
    /// The hash that each of its files had when it was last loaded, or named as changed.
    hashes: HashMap<PathBuf, Option<u64>>,
}

impl Loader {
    /// A loader that reads nothing outside `folder`, whether by `..` or through a link.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        Self::of(Files::Folder(folder.as_ref().to_owned()))
    }

    /// A loader that asks `read` for the bytes of each file, as for an archive, embedded files or
    /// the web. The path that `read` gets is relative, has `/` between its parts, and has no `.`
    /// or `..` among them.
    pub fn from_fn(read: impl FnMut(&str) -> io::Result<Vec<u8>> + Send + 'static) -> Self {
        Self::of(Files::Function(Mutex::new(Box::new(read))))
    }

    fn of(files: Files) -> Self {
        Self {
            files: Arc::new(files),
            options: ReadOptions::new(),
            cache: Cache::new(),
            scenes: BTreeMap::new(),
        }
    }

    /// The same loader with other options. It forgets what it has loaded.
    #[must_use]
    pub fn options(self, options: ReadOptions) -> Self {
        Self { options, cache: Cache::new(), scenes: BTreeMap::new(), ..self }
    }

    /// The scene at `path`, which is relative to the folder. It is text or binary.
    ///
    /// A later call gives the same scene without reading, until [`changed`](Self::changed) has
    /// named it.
    ///
    /// # Errors
    /// As [`Scene::read`], and if a path leaves the folder.
    pub fn load(&mut self, path: &str) -> Result<Scene, SceneError> {
        if let Some(scene) = self.scenes.get(path).and_then(|watched| watched.scene.clone()) {
            return Ok(scene);
        }
        let name = self.files.name(Path::new(""), path).map_err(SceneError::new)?;
        let mut load = Load::new(self.files.clone(), mem::take(&mut self.cache), self.options);
        let scene = load.file(&name).map(|resolved| Scene::of_file(resolved, self.options.limits));
        self.cache = load.cache;

        let mut hashes = HashMap::new();
        let mut pending = vec![&name];
        while let Some(name) = pending.pop() {
            if let Some(cached) = self.cache.get(name)
                && hashes.insert(name.clone(), cached.hash).is_none()
            {
                pending.extend(&cached.uses);
            }
        }
        self.scenes.insert(path.to_owned(), WatchedScene { scene: scene.clone().ok(), hashes });
        scene
    }

    /// The paths given to [`load`](Self::load) whose file, or a prefab in it, has changed since.
    /// It names each once for a change, also if loading it had failed.
    ///
    /// It reads every file that was loaded, so call it a few times a second and not each frame.
    pub fn changed(&mut self) -> Vec<String> {
        let files = &self.files;
        let limits = self.options.limits;
        let mut hashes = HashMap::new();
        let mut hash_now = |name: &PathBuf| {
            let read = || files.read(&files.identify(name).ok()?, limits).ok();
            *hashes.entry(name.clone()).or_insert_with(|| read().map(|bytes| xxh3_64(&bytes)))
        };
        self.cache
            .retain(|name, cached| cached.resolved.is_some() && cached.hash == hash_now(name));
        forget_outdated(&mut self.cache);
        let mut changed = Vec::new();
        for (path, watched) in &mut self.scenes {
            let mut has_changed = false;
            for (name, hash) in &mut watched.hashes {
                has_changed |= mem::replace(hash, hash_now(name)) != *hash;
            }
            if has_changed {
                watched.scene = None;
                changed.push(path.clone());
            }
        }
        changed
    }
}

/// Drops the files that have lost a prefab from the cache, one level after another.
fn forget_outdated(cache: &mut Cache) {
    loop {
        let names: HashSet<_> = cache.keys().cloned().collect();
        cache.retain(|_, cached| cached.uses.iter().all(|name| names.contains(name)));
        if cache.len() == names.len() {
            return;
        }
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader").field("scenes", &self.scenes.keys()).finish_non_exhaustive()
    }
}
