//! Keeping a prefab as it is written, where that is far less than it expands to.
//!
//! Otherwise a large scene would be held once for each variant that it lies behind. A scene's own
//! prefabs are always whole. Theirs may be folded, and are expanded again if anything asks.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::{Decoded, Resolved};
use crate::contents::Size;
use crate::diagnostic::{SceneError, Source};

/// A prefab of fewer bytes always stays whole.
const SMALLEST_FOLDED: u64 = 64 << 10;

#[derive(Default)]
pub(super) enum Folding {
    #[default]
    Never,
    /// It is whole, and this can stand for it.
    Possible(Arc<Resolved>),
    /// It has no entities, and only says what file it is, with its size, its warnings and its prefabs.
    Folded(Box<Recipe>),
}

pub(super) struct Recipe {
    text: String,
    decoded: Decoded,
    whole: OnceLock<Arc<Resolved>>,
}

impl Decoded {
    /// As [`resolve`](Self::resolve), for a file that another one has as a prefab.
    pub(crate) fn resolve_prefab(
        self,
        text: String,
        file: &Path,
        prefabs: Vec<Arc<Resolved>>,
    ) -> Result<Resolved, SceneError> {
        let source = Source { text: &text, file: Some(file) };
        let written = self.written_size().bytes + text.len() as u64;
        let is_large = |size: &Size| size.bytes > SMALLEST_FOLDED.max(2 * written);
        let Some(size) = self.size.filter(is_large) else { return self.resolve(source, prefabs) };
        let whole = self.clone().resolve(source, prefabs)?.with_prefabs_folded();
        let folded = Resolved {
            file: whole.file.clone(),
            text_hash: whole.text_hash,
            version: whole.version,
            warnings: whole.warnings.clone(),
            prefabs: whole.prefabs.clone(),
            size: Some(size),
            folding: Folding::Folded(Recipe { text, decoded: self, whole: OnceLock::new() }.into()),
            ..Resolved::default()
        };
        Ok(Resolved { folding: Folding::Possible(folded.into()), ..whole })
    }
}

impl Resolved {
    /// The least that can stand for it.
    pub(crate) fn folded(self: &Arc<Self>) -> &Arc<Self> {
        if let Folding::Possible(folded) = &self.folding { folded } else { self }
    }

    fn with_prefabs_folded(self) -> Self {
        // These would need the prefabs again.
        _ = self.part_names();
        self.identities();
        let prefabs =
            self.prefabs.iter().map(|(mention, prefab)| (mention.clone(), prefab.folded().clone()));
        Self { prefabs: prefabs.collect(), ..self }
    }

    /// What it stands for, which it then keeps.
    pub(crate) fn whole(self: &Arc<Self>) -> &Arc<Self> {
        match &self.folding {
            Folding::Folded(recipe) => recipe.whole.get_or_init(|| self.as_prefab()),
            Folding::Never | Folding::Possible(_) => self,
        }
    }

    /// What it stands for, to expand another file with.
    pub(crate) fn as_prefab(self: &Arc<Self>) -> Arc<Self> {
        let Some(whole) = self.unfolded() else { return self.clone() };
        Arc::new(Self { folding: Folding::Possible(self.clone()), ..whole.with_prefabs_folded() })
    }

    /// What it stands for, as a scene of its own.
    pub(crate) fn as_scene(self: &Arc<Self>) -> Arc<Self> {
        self.folded().unfolded().map_or_else(|| self.clone(), Arc::new)
    }

    /// `None` unless it is folded.
    fn unfolded(&self) -> Option<Self> {
        let Folding::Folded(recipe) = &self.folding else { return None };
        let prefabs = self.prefabs.iter().map(|(_, prefab)| prefab.as_prefab()).collect();
        let source = Source { text: &recipe.text, file: self.file.as_deref() };
        Some(recipe.decoded.clone().resolve(source, prefabs).expect("it was expanded before"))
    }
}
