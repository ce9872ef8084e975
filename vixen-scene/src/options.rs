//! How to read a scene, and how much of one to accept.

use std::path::Path;

use crate::diagnostic::{Diagnostic, SceneError};
use crate::text::encoding;
use crate::{Scene, binary, file, text};

/// The reader recurses for each level, and this many fit a thread's stack with room to spare.
const DEEPEST_POSSIBLE: usize = 128;

/// Options for reading a [`Scene`]. The limits keep a bad file from taking the machine down.
///
/// ```
/// use vixen_scene::{ReadOptions, Scene};
///
/// let text = "(entities: [(components: {FromAMod: (power: 9001)})])";
/// assert!(Scene::from_ron(text).is_err());
///
/// let scene = ReadOptions::new().keep_unknown(true).from_ron(text)?;
/// assert_eq!(scene.warnings().len(), 1);
/// assert!(scene.to_ron().contains("FromAMod: (power: 9001),"));
/// # Ok::<(), vixen_scene::SceneError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct ReadOptions {
    pub(crate) keep_unknown: bool,
    pub(crate) max_file_size: u64,
    pub(crate) max_depth: usize,
    pub(crate) max_decoded_size: u64,
}

#[allow(clippy::wrong_self_convention)] // They are named after the calls of `Scene`.
impl ReadOptions {
    /// The options of [`Scene::read`].
    pub const fn new() -> Self {
        Self {
            keep_unknown: false,
            max_file_size: 512 << 20,
            max_depth: 32,
            max_decoded_size: 2 << 30,
        }
    }

    /// Makes an unknown component a warning instead of an error. It then survives spawning,
    /// capturing and saving, verbatim.
    pub const fn keep_unknown(self, keep_unknown: bool) -> Self {
        Self { keep_unknown, ..self }
    }

    /// The most bytes that a file may have: 512 MiB, unless this is called.
    pub const fn max_file_size(self, bytes: u64) -> Self {
        Self { max_file_size: bytes, ..self }
    }

    /// How deeply a component's value may nest: 32, unless this is called, and at most 128.
    pub const fn max_depth(self, depth: usize) -> Self {
        Self { max_depth: if depth < DEEPEST_POSSIBLE { depth } else { DEEPEST_POSSIBLE }, ..self }
    }

    /// The most bytes that the components may take in memory: 2 GiB, unless this is called.
    pub const fn max_decoded_size(self, bytes: u64) -> Self {
        Self { max_decoded_size: bytes, ..self }
    }

    /// As [`Scene::read`].
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Scene, SceneError> {
        self.decode(&file::read(path.as_ref(), self)?, Some(path.as_ref()))
    }

    /// As [`Scene::from_bytes`].
    pub fn from_bytes(&self, bytes: &[u8]) -> Result<Scene, SceneError> {
        self.check_file_size(bytes.len() as u64)?;
        self.decode(bytes, None)
    }

    /// As [`Scene::from_ron`].
    pub fn from_ron(&self, text: &str) -> Result<Scene, SceneError> {
        self.check_file_size(text.len() as u64)?;
        text::read(encoding::without_bom(text), None, self, None)
    }

    pub(crate) fn decode(&self, bytes: &[u8], file: Option<&Path>) -> Result<Scene, SceneError> {
        if binary::is_binary(bytes) {
            return binary::read(bytes, file, self);
        }
        text::read(&encoding::decode(bytes, file)?.0, file, self, None)
    }

    pub(crate) fn check_file_size(&self, size: u64) -> Result<(), Diagnostic> {
        match size <= self.max_file_size {
            true => Ok(()),
            false => Err(past_limit(
                format_args!("the scene is larger than {}", spell_size(self.max_file_size)),
                "max_file_size",
            )),
        }
    }

    pub(crate) fn too_deep(&self) -> Diagnostic {
        past_limit(format_args!("values are nested deeper than {}", self.max_depth), "max_depth")
    }

    pub(crate) fn too_large_decoded(&self) -> Diagnostic {
        let size = spell_size(self.max_decoded_size);
        past_limit(
            format_args!("the components take more than {size} once decoded"),
            "max_decoded_size",
        )
    }
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self::new()
    }
}

fn past_limit(problem: std::fmt::Arguments<'_>, option: &str) -> Diagnostic {
    let flag = option.replace('_', "-");
    Diagnostic::error(format_args!(
        "{problem}, which is the limit; `ReadOptions::{option}` or `--{flag}` raises it"
    ))
}

fn spell_size(bytes: u64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.into_iter().find(|&(shift, _)| bytes > 0 && bytes.trailing_zeros() >= shift) {
        Some((shift, unit)) => format!("{} {unit}", bytes >> shift),
        None => format!("{bytes} bytes"),
    }
}
