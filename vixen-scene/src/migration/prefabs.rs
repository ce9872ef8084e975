//! The entities of prefabs as text, at any revision from their own on.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use vixen_ecs::__dynamic::path;

use super::instances::Expansion;
use super::overrides::Meanings;
use super::piece::with_node;
use super::{OldEntity, revision_of, run};
use crate::diagnostic::{Limits, Source};
use crate::document::{Document, MOST_STEPS_TRIED, WrittenEntity, part_id};
use crate::syntax::literal::{push_text, spelt};
use crate::syntax::{Node, pieces};

/// As many as a load follows. It also ends a cycle.
const MOST_LEVELS: usize = 64;

/// Where the prefabs of old files come from.
pub(crate) trait ReadPrefab {
    /// The one name of the file that `path` leads to from the file `from`.
    fn identify(&self, from: &Path, path: &str) -> Option<PathBuf>;

    fn text(&self, identity: &Path) -> Option<String>;
}

/// An entity with all that it inherits.
pub(super) struct Flat {
    pub(super) revision: u32,
    pub(super) text: String,
    /// In its own file.
    pub(super) id: Option<String>,
    meanings: Meanings,
}

/// What an instance or a part gets from its prefab.
#[derive(Clone)]
pub(super) struct Inherited {
    pub(super) flat: Arc<Flat>,
    pub(super) meanings: Meanings,
}

/// The ids of one file, and the rows that lead to its prefabs.
pub(crate) struct Instances {
    identity: PathBuf,
    /// By id, the path of the prefab.
    paths: HashMap<String, String>,
    ids: HashSet<String>,
}

impl Instances {
    pub(crate) fn of(document: &Document<'_>, identity: PathBuf) -> Self {
        let instance = |row: WrittenEntity<'_>| Some((text_of(row.id)?, text_of(row.prefab)?));
        let ids = document.entities().filter_map(|row| text_of(row.id)).collect();
        Self { identity, paths: document.entities().filter_map(instance).collect(), ids }
    }

    /// The texts among a row's values that are ids of this file, or could be those of parts.
    pub(super) fn ids_in(&self, row: &WrittenEntity<'_>) -> Vec<String> {
        let is_an_id = |text: &String| {
            let mut ends = text.match_indices('/').take(MOST_STEPS_TRIED);
            self.ids.contains(text) || ends.any(|(end, _)| self.paths.contains_key(&text[..end]))
        };
        written_texts(row).into_iter().filter(is_an_id).collect()
    }
}

pub(super) fn text_of(node: Option<Node<'_>>) -> Option<String> {
    Some(node?.text()?.into_owned())
}

struct OldFile {
    revision: u32,
    instances: Instances,
    /// The text of each row, by its `id` or its `part`.
    own: HashMap<String, String>,
    parts: HashMap<String, String>,
    top: String,
    top_id: Option<String>,
}

impl OldFile {
    fn parse(text: &str, identity: PathBuf, limits: Limits) -> Option<Self> {
        let document = Document::parse(Source { text, file: None }, limits).ok()?;
        let by = |key: fn(WrittenEntity<'_>) -> Option<Node<'_>>| {
            let entry =
                |row: WrittenEntity<'_>| Some((text_of(key(row))?, row.node.source().to_owned()));
            document.entities().filter_map(entry).collect()
        };
        let top = document.entities().find(|row| row.parent.is_none() && row.part.is_none())?;
        Some(Self {
            revision: revision_of(&document)?,
            instances: Instances::of(&document, identity),
            own: by(|row| row.id),
            parts: by(|row| row.part),
            top: top.node.source().to_owned(),
            top_id: text_of(top.id),
        })
    }

    /// What an instance with the id `instance` calls the entity that has `id` here.
    fn id_in(&self, instance: Option<&str>, id: &str) -> Option<String> {
        if self.top_id.as_deref() == Some(id) {
            return instance.map(Into::into);
        }
        let name = self.top_id.as_ref().and_then(|top| id.strip_prefix(top)?.strip_prefix('/'));
        Some(part_id(instance, Some(name.unwrap_or(id)))?.to_string())
    }
}

/// A prefab, one of its parts by name or else its top, and a revision.
type Wanted = (PathBuf, Option<String>, u32);

/// It reads each file once.
pub(crate) struct OldPrefabs {
    source: Box<dyn ReadPrefab>,
    limits: Limits,
    files: HashMap<PathBuf, Option<Arc<OldFile>>>,
    flats: HashMap<Wanted, Option<Arc<Flat>>>,
    depth: usize,
}

impl OldPrefabs {
    pub(crate) fn new(source: impl ReadPrefab + 'static, limits: Limits) -> Self {
        let source = Box::new(source);
        Self { source, limits, files: HashMap::new(), flats: HashMap::new(), depth: 0 }
    }

    fn file(&mut self, from: &Instances, path: &str) -> Option<Arc<OldFile>> {
        let identity = self.source.identify(&from.identity, path)?;
        let read = |identity: &PathBuf| {
            OldFile::parse(&self.source.text(identity)?, identity.clone(), self.limits)
                .map(Arc::new)
        };
        self.files.entry(identity).or_insert_with_key(read).clone()
    }

    /// What the row of an instance or a part inherits, at `revision` unless that has run ahead.
    pub(super) fn inherited(
        &mut self,
        row: &WrittenEntity<'_>,
        file: &Instances,
        revision: u32,
    ) -> Option<Inherited> {
        match text_of(row.part) {
            Some(id) => self.part(&id, file, revision),
            None => {
                let prefab = self.file(file, &text_of(row.prefab)?)?;
                self.inherit(&prefab, None, text_of(row.id).as_deref(), revision)
            }
        }
    }

    fn part(&mut self, id: &str, file: &Instances, revision: u32) -> Option<Inherited> {
        let ends = Vec::from_iter(id.match_indices('/').take(MOST_STEPS_TRIED));
        ends.into_iter().rev().find_map(|(end, _)| {
            let prefab = self.file(file, file.paths.get(&id[..end])?)?;
            self.inherit(&prefab, Some(&id[end + 1..]), Some(&id[..end]), revision)
        })
    }

    fn inherit(
        &mut self,
        prefab: &OldFile,
        name: Option<&str>,
        instance: Option<&str>,
        revision: u32,
    ) -> Option<Inherited> {
        let flat = self.flat(prefab, name, revision)?;
        let meaning = |(text, id): (&String, &Option<String>)| {
            (text.clone(), id.as_ref().and_then(|id| prefab.id_in(instance, id)))
        };
        Some(Inherited { meanings: flat.meanings.iter().map(meaning).collect(), flat })
    }

    fn flat(&mut self, file: &OldFile, name: Option<&str>, revision: u32) -> Option<Arc<Flat>> {
        let wanted =
            (file.instances.identity.clone(), name.map(Into::into), revision.max(file.revision));
        if let Some(known) = self.flats.get(&wanted) {
            return known.clone();
        }
        let flat = if revision > file.revision {
            let written = self.flat(file, name, file.revision);
            written.and_then(|written| Self::advanced(written, revision))
        } else if self.depth < MOST_LEVELS {
            self.depth += 1;
            let written = self.as_written(file, name);
            self.depth -= 1;
            written
        } else {
            None
        };
        self.flats.insert(wanted, flat.clone());
        flat
    }

    fn advanced(flat: Arc<Flat>, revision: u32) -> Option<Arc<Flat>> {
        if flat.revision >= revision {
            return Some(flat);
        }
        let mut entity = OldEntity::of_text(&flat.text, flat.id.as_deref());
        run(flat.revision..revision, &mut entity).ok()?;
        Some(Arc::new(Flat {
            revision,
            text: entity.text(),
            id: flat.id.clone(),
            meanings: flat.meanings.clone(),
        }))
    }

    fn as_written(&mut self, file: &OldFile, name: Option<&str>) -> Option<Arc<Flat>> {
        let Some(name) = name else { return self.of_row(&file.top, file) };
        let under_the_top = file.top_id.as_ref().map(|top| format!("{top}/{name}"));
        for id in under_the_top.as_deref().into_iter().chain([name]) {
            let unwritten = || format!("(part: {})", spelt(push_text, id));
            let row = file.own.get(id).or(file.parts.get(id)).cloned().unwrap_or_else(unwritten);
            if let Some(flat) = self.of_row(&row, file) {
                return Some(flat);
            }
        }
        // A variant needs no id to pass its parts on.
        let path = with_node(&file.top, |top| text_of(WrittenEntity::new(top).prefab))?;
        let prefab = self.file(&file.instances, &path.filter(|_| file.top_id.is_none())?)?;
        self.flat(&prefab, Some(name), file.revision)
    }

    /// `None` for a part that is removed, or that does not exist.
    fn of_row(&mut self, text: &str, file: &OldFile) -> Option<Arc<Flat>> {
        let flat = with_node(text, |node| {
            let row = WrittenEntity::new(node);
            let id = text_of(row.part.or(row.id));
            let mut flat = Flat {
                revision: file.revision,
                text: text.to_owned(),
                id,
                meanings: Meanings::new(),
            };
            if row.removed.and_then(Node::flag) == Some(true) {
                return None;
            } else if row.inherits() {
                let inherited = self.inherited(&row, &file.instances, file.revision)?;
                let expansion = Expansion::of(&row, file.revision, &inherited);
                flat.text = expansion.ok()?.entity.text();
                flat.revision = inherited.flat.revision;
                flat.meanings = inherited.meanings;
            }
            for text in file.instances.ids_in(&row) {
                let own = Some(text.clone());
                let meaning = flat.meanings.entry(text).or_insert(own.clone());
                // It cannot be told which of the two is meant.
                meaning.take_if(|inherited| Some(&*inherited) != own.as_ref());
            }
            Some(flat)
        });
        flat?.map(Arc::new)
    }
}

fn written_texts(row: &WrittenEntity<'_>) -> Vec<String> {
    let values = row.entries().chain(row.sets()).map(|(_, value)| value.source());
    let targets = row.sets().filter_map(|(key, _)| {
        let path = key.label()?;
        let (_, rest) = path.split_once('[')?;
        Some(path::read_id(rest.split_once(']')?.0).into_owned())
    });
    values.flat_map(pieces::texts).map(|text| text.into_owned()).chain(targets).collect()
}
