//! The files that a scene names in fields which have the hint `file`.

use std::sync::{Arc, OnceLock};

use vixen_ecs::__dynamic::walk;
use vixen_ecs::__dynamic::{Hint, Leaf};
use vixen_ecs::{FieldInfo, TypeInfo, VariantInfo, registry};

use super::SceneFile;
use super::omissions::for_each_leaf;
use crate::diagnostic::{Report, SceneError, Source, Span};
use crate::resolve;

#[derive(Clone)]
pub(crate) struct NamedFile {
    pattern: &'static str,
    pub(crate) text: String,
    /// Where that is written.
    pub(crate) span: Span,
    pub(crate) entity: Option<Arc<str>>,
    pub(crate) field: String,
}

impl NamedFile {
    #[cfg(feature = "lsp")]
    pub(super) fn moved(self, moved: impl Fn(usize) -> usize) -> Self {
        Self { span: moved(self.span.start)..moved(self.span.end), ..self }
    }

    /// From the project's root.
    pub(crate) fn path(&self) -> String {
        self.pattern.replacen("{}", &self.text, 1)
    }

    /// The text with which its field would name the file at `path`. It fails with its pattern.
    pub(crate) fn text_for<'p>(&self, path: &'p str) -> Result<&'p str, &'static str> {
        text_naming(path, self.pattern).ok_or(self.pattern)
    }
}

/// The text with which a field that has this `pattern` names the file at `path`, if it can.
pub(crate) fn text_naming<'p>(path: &'p str, pattern: &str) -> Option<&'p str> {
    let (start, end) = pattern.trim_start_matches("./").split_once("{}")?;
    path.strip_prefix(start)?.strip_suffix(end)
}

/// Whether any type of the program has such a field.
pub(crate) fn can_name_files() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    let has_one = |info: &TypeInfo| {
        let mut fields =
            info.fields().iter().chain(info.variants().iter().flat_map(VariantInfo::fields));
        fields.any(|field: &FieldInfo| matches!(field.hint, Some(Hint::File(_))))
    };
    let mut types = registry().iter().chain(registry().resources());
    *ANSWER.get_or_init(|| types.any(|info| walk::can_contain(info.type_info(), has_one)))
}

impl SceneFile {
    /// In the order of the text. An empty text names none.
    pub(crate) fn named_files(&self) -> Result<Vec<NamedFile>, SceneError> {
        if !can_name_files() {
            return Ok(Vec::new());
        }
        if let Some(known) = self.named_files.get() {
            return Ok(known.to_vec());
        }
        let (text, places) = self.current_text()?;
        let (document, decoded) =
            resolve::decode_document(Source { text: &text, ..self.source() }, self.lenient())?;
        let mut named = Vec::new();
        for_each_leaf(&document, &decoded.written, &mut |leaf| {
            if let (Some(Hint::File(pattern)), Some(Leaf::Text(text))) =
                (leaf.hint, leaf.value.leaf())
                && !text.is_empty()
            {
                let span = places.in_file(leaf.node.span());
                named.push(NamedFile {
                    pattern,
                    text: text.into(),
                    span,
                    entity: leaf.entity.clone(),
                    field: leaf.path.to_string(),
                });
            }
        });
        named.sort_by_key(|named| named.span.start);
        Ok(self.named_files.get_or_init(|| named.into()).to_vec())
    }

    /// The text after its migrations, and a report that places its spans in the file.
    pub(crate) fn current_text(&self) -> Result<(String, Report), SceneError> {
        let mut places = Report::default();
        let Some((_, mut splices)) = self.migration()? else {
            return Ok((self.text.clone(), places));
        };
        places.edits = splices.edits();
        Ok((splices.apply(&self.text, 0..self.text.len()), places))
    }
}
