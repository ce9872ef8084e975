//! Giving an entity another id in the text, there and in the files that have it as a part.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::SceneFile;
use crate::contents::Name;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::{Document, Splices};
use crate::live::ids::stale_mention;
use crate::resolve::{self, Removals, Resolved, no_such_id};
use crate::syntax::literal::{push_text, spelt};
use crate::syntax::{Node, pieces};

/// One id of one file, and what it becomes.
pub(crate) struct Renaming<'a> {
    file: Option<PathBuf>,
    old: &'a str,
    new: &'a str,
}

impl<'a> Renaming<'a> {
    pub(crate) fn new(file: &Path, old: &'a str, new: &'a str) -> Self {
        Self { file: fs::canonicalize(file).ok(), old, new }
    }

    fn is_in(&self, scene: &Resolved) -> bool {
        scene.file.as_ref().is_some_and(|file| fs::canonicalize(file).ok() == self.file)
    }

    /// The ids that a scene will have, and the names that its entities will have as parts.
    fn outcome(&self, scene: &Resolved, is_here: bool, known: &mut Outcomes) -> Outcome {
        for (_, prefab) in scene.prefabs.iter() {
            if !known.contains_key(&Arc::as_ptr(prefab)) {
                let outcome = self.outcome(prefab, self.is_in(prefab), known);
                known.insert(Arc::as_ptr(prefab), outcome);
            }
        }
        let inherited = |entity| {
            let (prefab, position) = scene.base(entity)?;
            known[&std::ptr::from_ref(prefab)].names[position].clone()
        };
        let (mut ids, subjects) = (scene.contents.ids.clone(), scene.subjects());
        let is_part = |entity: usize| scene.provenance(entity).part > 0;
        for (entity, id) in ids.iter_mut().enumerate() {
            if is_here && !is_part(entity) && id.as_deref() == Some(self.old) {
                *id = Some(self.new.into());
            }
        }
        for part in (0..ids.len()).filter(|&it| is_part(it)) {
            let instance =
                subjects[scene.provenance(part).item as usize].and_then(|it| ids[it].clone());
            ids[part] =
                instance.zip(inherited(part)).map(|(id, name)| format!("{id}/{name}").into());
        }
        let names = scene.name_parts(&ids, inherited).map(|parts| parts.names).unwrap_or_default();
        Outcome { ids, names }
    }
}

struct Outcome {
    ids: Vec<Option<Arc<str>>>,
    names: Vec<Option<Arc<str>>>,
}

type Outcomes = HashMap<*const Resolved, Outcome>;

impl SceneFile {
    /// The file with every id that `renaming` changes, and a warning for each that an unknown
    /// component may mention. The files on disk must still be as they were.
    pub(crate) fn renamed(
        &self,
        renaming: &Renaming<'_>,
    ) -> Result<(Self, Vec<Diagnostic>), SceneError> {
        self.load(&self.text, &[])?;
        let file = &self.migrated()?.unwrap_or_else(|| self.clone());
        let (document, decoded) = resolve::decode_document(file.source(), file.lenient())?;
        let scene = file.salvage(&document, Removals::Ignored, &[])?;
        let is_here = self.path.as_ref().and_then(|it| fs::canonicalize(it).ok()) == renaming.file;
        if is_here {
            self.expect_own(&scene, renaming.old)?;
        }
        let Outcome { ids, .. } = renaming.outcome(&scene, is_here, &mut Outcomes::new());
        let changes = self.changes(&scene, &ids)?;
        let splices = respelt(&document, decoded.reference_offsets(), &changes);
        let mut warnings = Vec::new();
        for (holder, unknown) in decoded.written.unknowns() {
            for id in pieces::texts(&unknown.text).filter(|id| changes.of(id).is_some()) {
                let holder = decoded.written.ids[holder as usize].clone();
                let warning = stale_mention(holder, unknown, &id, "was renamed");
                warnings.push(warning.in_file(self.path.as_deref().map(Arc::from)));
            }
        }
        let renamed = match splices.added {
            0 => self.clone(),
            _ if is_here => file.spliced(splices)?,
            // It cannot be loaded until its prefab has been written.
            _ => file.with_splices(splices)?,
        };
        Ok((renamed, warnings))
    }

    fn expect_own(&self, scene: &Resolved, id: &str) -> Result<(), SceneError> {
        let ids = &scene.contents.ids;
        let bearers: Vec<_> = (0..ids.len()).filter(|&it| ids[it].as_deref() == Some(id)).collect();
        let message = match bearers[..] {
            [] => no_such_id(id, ids, "`show` prints the ids").to_string(),
            _ if bearers.iter().any(|&it| scene.provenance(it).part == 0) => return Ok(()),
            _ => format!(
                "{id:?} is a part, which its prefab names; rename it there, and give this file after the new id"
            ),
        };
        Err(self.refuse(Diagnostic::error(message)))
    }

    /// Each id that changes, unless two entities would then have one.
    fn changes<'s>(
        &self,
        scene: &'s Resolved,
        ids: &'s [Option<Arc<str>>],
    ) -> Result<Changes<'s>, SceneError> {
        let mut changes = Changes::default();
        for (entity, (old, new)) in scene.contents.ids.iter().zip(ids).enumerate() {
            let is_part = scene.provenance(entity).part > 0;
            let known = if is_part { &mut changes.parts } else { &mut changes.own };
            known.extend(old.as_deref().zip(new.as_deref()));
        }
        let mut former = HashMap::new();
        for old in scene.contents.ids.iter().flatten() {
            let new = changes.of(old).unwrap_or(old);
            if *former.entry(new).or_insert(old) != old {
                let message = format!("another entity has the id {new:?}; rename that one first");
                return Err(self.refuse(Diagnostic::error(message)));
            }
        }
        Ok(changes)
    }
}

/// What each id becomes. An entity of the file may have the id of a part that is removed.
#[derive(Default)]
struct Changes<'s> {
    own: HashMap<&'s str, &'s str>,
    parts: HashMap<&'s str, &'s str>,
}

impl<'s> Changes<'s> {
    /// The new id of what a reference to `id` leads to, if that changes.
    fn of(&self, id: &str) -> Option<&'s str> {
        self.own.get(id).or(self.parts.get(id)).copied().filter(|&new| new != id)
    }

    fn of_part(&self, id: &str) -> Option<&'s str> {
        self.parts.get(id).copied().filter(|&new| new != id)
    }
}

/// `references` are the offsets of the parents, and of the references in values.
fn respelt(document: &Document<'_>, references: Vec<usize>, changes: &Changes<'_>) -> Splices {
    let (mut splices, mut ids) = (Splices::default(), Vec::new());
    ids.extend(references.into_iter().map(|offset| document.tree.leaf(offset)));
    for entity in document.entities() {
        ids.extend(entity.id);
        if let Some(node) = entity.part
            && let Some(new) = node.text().and_then(|id| changes.of_part(&id))
        {
            splices.replace(node, spelt(push_text, new));
        }
        let is_relation = |key| entity.component_named(key).is_some_and(|it| it.is_relation());
        ids.extend(
            entity.entries().filter(|&(key, _)| is_relation(key)).flat_map(|(_, it)| it.labels()),
        );
        for node in [entity.set, entity.remove].into_iter().flatten().flat_map(Node::labels) {
            let path = node.label().unwrap_or_default();
            if let Ok((Name::Edge(ty, id), fields)) = Name::split(&path)
                && let Some(new) = changes.of(&id)
            {
                let fields = fields.strip_prefix(']').unwrap_or(fields);
                splices.replace(
                    node,
                    spelt(push_text, &format!("{}{fields}", Name::Edge(ty, new.into()))),
                );
            }
        }
    }
    for node in ids {
        if let Some(new) = node.text().and_then(|id| changes.of(&id)) {
            splices.replace(node, spelt(push_text, new));
        }
    }
    splices
}
