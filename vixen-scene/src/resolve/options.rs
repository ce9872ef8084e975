//! How to read a scene, and how much of one to accept.

use crate::diagnostic::Limits;

/// The reader recurses for each level, and this many fit a thread's stack with room to spare.
const DEEPEST_POSSIBLE: usize = 128;

/// Options for reading a [`Scene`](crate::Scene). The limits keep a bad file from taking the machine down.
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
    pub(crate) limits: Limits,
}

impl ReadOptions {
    /// The options of [`Scene::read`](crate::Scene::read).
    pub const fn new() -> Self {
        Self { keep_unknown: false, limits: Limits::DEFAULT }
    }

    /// Makes an unknown component a warning instead of an error. It then survives spawning,
    /// capturing and saving, verbatim.
    pub const fn keep_unknown(self, keep_unknown: bool) -> Self {
        Self { keep_unknown, ..self }
    }

    /// The most bytes that a file may have: 512 MiB, unless this is called. A text can never have
    /// 4 GiB or more.
    pub const fn max_file_size(self, bytes: u64) -> Self {
        Self { limits: Limits { file_size: bytes, ..self.limits }, ..self }
    }

    /// How deeply a component's value may nest: 32, unless this is called, and at most 128.
    pub const fn max_depth(self, depth: usize) -> Self {
        let depth = if depth < DEEPEST_POSSIBLE { depth } else { DEEPEST_POSSIBLE };
        Self { limits: Limits { depth, ..self.limits }, ..self }
    }

    /// The most bytes that the components may take in memory: 2 GiB, unless this is called.
    pub const fn max_decoded_size(self, bytes: u64) -> Self {
        Self { limits: Limits { decoded_size: bytes, ..self.limits }, ..self }
    }

    /// The most entities that a scene with prefabs may expand to: 16,777,216, unless this is
    /// called. Parts that an instance removes count too.
    pub const fn max_expanded_entities(self, count: u32) -> Self {
        Self { limits: Limits { expanded_entities: count, ..self.limits }, ..self }
    }
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self::new()
    }
}
