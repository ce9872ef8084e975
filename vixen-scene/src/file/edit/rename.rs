//! Giving an entity another id in the text, there and in the files that have it as a part.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::changes::Changes;
use super::placement::expect_name;
use super::row::Address;
use crate::contents::Name;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::{Head, RowKind, Splices, WrittenEntity};
use crate::file::SceneFile;
use crate::live::ids::stale_mention;
use crate::resolve::{self, Removals, Resolved, no_such_id};
use crate::syntax::literal::{push_text, spelt};
use crate::syntax::{self, Node, pieces};

/// One id of one file, and what it becomes.
pub(crate) struct Renaming {
    /// `None` for a text that has no file.
    file: Option<PathBuf>,
    old: String,
    new: String,
}

fn identity(file: Option<&Path>) -> Option<PathBuf> {
    file.map(|file| fs::canonicalize(file).unwrap_or_else(|_| file.to_owned()))
}

impl Renaming {
    pub(crate) fn new(file: Option<&Path>, old: &str, new: &str) -> Self {
        Self { file: identity(file), old: old.to_owned(), new: new.to_owned() }
    }

    pub(super) fn starts_in(&self, file: &SceneFile) -> bool {
        identity(file.path.as_deref()) == self.file
    }

    fn is_in(&self, prefab: &Resolved) -> bool {
        self.file.is_some() && identity(prefab.file.as_deref()) == self.file
    }

    /// The ids that a scene will have, and the names that its entities will have as parts.
    fn new_names(&self, scene: &Resolved, is_here: bool, known: &mut KnownNames) -> NewNames {
        for (_, prefab) in scene.prefabs.iter() {
            if !known.contains_key(&Arc::as_ptr(prefab)) {
                let new_names = self.new_names(prefab, self.is_in(prefab), known);
                known.insert(Arc::as_ptr(prefab), new_names);
            }
        }
        let inherited = |entity| {
            let (prefab, position) = scene.base(entity)?;
            known[&std::ptr::from_ref(prefab)].names[position].clone()
        };
        let mut ids = scene.contents.ids.clone();
        let subjects = scene.subjects();
        let is_part = |entity: usize| scene.provenance(entity).part > 0;
        for (entity, id) in ids.iter_mut().enumerate() {
            if is_here && !is_part(entity) && id.as_deref() == Some(&self.old) {
                *id = Some(self.new.as_str().into());
            }
        }
        for part in (0..ids.len()).filter(|&entity| is_part(entity)) {
            let instance = subjects[scene.provenance(part).item as usize]
                .and_then(|instance| ids[instance].clone());
            ids[part] =
                instance.zip(inherited(part)).map(|(id, name)| format!("{id}/{name}").into());
        }
        let names = scene.name_parts(&ids, inherited).map(|parts| parts.names).unwrap_or_default();
        NewNames { ids, names }
    }
}

struct NewNames {
    ids: Vec<Option<Arc<str>>>,
    names: Vec<Option<Arc<str>>>,
}

type KnownNames = HashMap<*const Resolved, NewNames>;

impl SceneFile {
    /// Every id that `renaming` changes, and a warning for each that an unknown component may
    /// mention. The files on disk must still be as they were.
    pub(super) fn respelling(&self, renaming: &Renaming) -> Result<Changes, SceneError> {
        expect_name(&renaming.new).map_err(|error| self.refuse(error))?;
        let rows = self.rows()?;
        if let Some(changes) = self.parting_of_namesakes(renaming)? {
            return Ok(changes);
        }
        let text = rows.readable(&self.text);
        let (document, scene) = self.make_out(&text, Removals::Ignored)?;
        let is_here = renaming.starts_in(self);
        if is_here {
            self.expect_own(&scene, &renaming.old)?;
        }
        // The parts of a prefab that cannot be loaded would keep their old ids.
        let is_concerned = |&row: &usize| !is_here || rows.with_id(&renaming.old) == Some(row);
        let subjects = scene.subjects();
        for row in (0..subjects.len()).filter(is_concerned) {
            let base = subjects[row].and_then(|entity| scene.base(entity));
            if base.is_some_and(|(prefab, _)| prefab.is_stand_in()) {
                self.expect_prefab_of(row)?;
            }
        }
        let NewNames { ids, .. } = renaming.new_names(&scene, is_here, &mut KnownNames::new());
        // The overrides of a part that the prefab has lost stay with their instance.
        let own = rows.with_id(&renaming.old).filter(|_| is_here);
        let stray_rows = own
            .into_iter()
            .flat_map(|row| rows.with_parts(row))
            .filter(|&row| subjects[row].is_none());
        let moved = |row: usize| {
            let old = rows.heads[row].id.as_deref()?;
            Some((old, [&renaming.new, old.strip_prefix(&renaming.old)?].concat()))
        };
        let strays = Vec::from_iter(stray_rows.filter_map(moved));
        let mut new_ids = self.new_ids(&scene, &ids)?;
        new_ids.parts.extend(strays.iter().map(|(old, new)| (*old, new.as_str())));

        let decoded =
            resolve::salvage(document.entities().chain(document.resources()), self.options);
        let mut offsets = decoded.reference_offsets();
        offsets.sort_unstable();
        let mut changes = Changes::default();
        let entities = document.entities().zip((0..).map(Address::Row));
        for (written, address) in entities.chain(document.resources().zip(Some(Address::Resources)))
        {
            if let Address::Row(row) = address
                && let Some(error) = rows.error_in(row)
            {
                let mut texts = pieces::texts(&self.text[rows.heads[row].span.clone()]);
                if texts.any(|text| new_ids.of(&text).is_some()) {
                    return Err(error.clone());
                }
            }
            let span = written.node.span();
            let [first, end] =
                [span.start, span.end].map(|at| offsets.partition_point(|&offset| offset < at));
            let references = offsets[first..end].iter().map(|&offset| document.tree.leaf(offset));
            let new = respelt(&written, references.collect(), &new_ids).apply(&text, span);
            changes.note(rows, address, written.node.source(), Some(new));
        }
        for (holder, unknown) in decoded.written.unknowns() {
            for id in pieces::texts(&unknown.text).filter(|id| new_ids.of(id).is_some()) {
                let holder = decoded.written.ids[holder as usize].clone();
                changes.warnings.push(stale_mention(holder, unknown, &id, "was renamed"));
            }
        }
        Ok(changes)
    }

    /// If the old id is given twice, the last row that has it gets the new one. What names it stays
    /// with the first.
    fn parting_of_namesakes(&self, renaming: &Renaming) -> Result<Option<Changes>, SceneError> {
        let rows = self.rows()?;
        let has_it =
            |head: &Head| head.kind != RowKind::Part && head.id.as_deref() == Some(&renaming.old);
        let last = rows.heads.iter().rposition(has_it).filter(|_| renaming.starts_in(self));
        let Some(row) = last.filter(|&last| rows.with_id(&renaming.old) != Some(last)) else {
            return Ok(None);
        };
        if let Some(error) = rows.error_in(row) {
            return Err(error.clone());
        }
        let old = &self.text[rows.heads[row].span.clone()];
        let (tree, _) = syntax::parse(old, self.options.limits, None);
        let mut splices = Splices::default();
        if let Some(id) = tree.root().and_then(|root| WrittenEntity::new(root).id) {
            splices.replace(id, spelt(push_text, &renaming.new));
        }
        let mut changes = Changes::default();
        changes.note(rows, Address::Row(row), old, Some(splices.apply(old, 0..old.len())));
        Ok(Some(changes))
    }

    fn expect_own(&self, scene: &Resolved, id: &str) -> Result<(), SceneError> {
        let ids = &scene.contents.ids;
        let bearers: Vec<_> =
            (0..ids.len()).filter(|&entity| ids[entity].as_deref() == Some(id)).collect();
        let message = match bearers[..] {
            [] => no_such_id(id, ids, "`show` prints the ids").to_string(),
            _ if bearers.iter().any(|&entity| scene.provenance(entity).part == 0) => return Ok(()),
            _ => format!(
                "{id:?} is a part, which its prefab names; rename it there, and give this file after the new id"
            ),
        };
        Err(self.refuse(Diagnostic::error(message)))
    }

    /// Each id that new_ids, unless two entities would then have one.
    fn new_ids<'s>(
        &self,
        scene: &'s Resolved,
        ids: &'s [Option<Arc<str>>],
    ) -> Result<NewIds<'s>, SceneError> {
        let mut new_ids = NewIds::default();
        for (entity, (old, new)) in scene.contents.ids.iter().zip(ids).enumerate() {
            let is_part = scene.provenance(entity).part > 0;
            let known = if is_part { &mut new_ids.parts } else { &mut new_ids.own };
            known.extend(old.as_deref().zip(new.as_deref()));
        }
        let mut former = HashMap::new();
        for old in scene.contents.ids.iter().flatten() {
            let new = new_ids.of(old).unwrap_or(old);
            if *former.entry(new).or_insert(old) != old {
                let message = format!("another entity has the id {new:?}; rename that one first");
                return Err(self.refuse(Diagnostic::error(message)));
            }
        }
        Ok(new_ids)
    }
}

/// What each id becomes. An entity of the file may have the id of a part that is removed.
#[derive(Default)]
struct NewIds<'s> {
    own: HashMap<&'s str, &'s str>,
    parts: HashMap<&'s str, &'s str>,
}

impl<'s> NewIds<'s> {
    /// The new id of what a reference to `id` leads to, if that new_ids.
    fn of(&self, id: &str) -> Option<&'s str> {
        self.own.get(id).or(self.parts.get(id)).copied().filter(|&new| new != id)
    }

    fn of_part(&self, id: &str) -> Option<&'s str> {
        self.parts.get(id).copied().filter(|&new| new != id)
    }
}

/// `ids` are the row's parent, and the references in its values.
fn respelt<'t>(row: &WrittenEntity<'t>, mut ids: Vec<Node<'t>>, new_ids: &NewIds<'_>) -> Splices {
    let mut splices = Splices::default();
    ids.extend(row.id);
    if let Some(node) = row.part
        && let Some(new) = node.text().and_then(|id| new_ids.of_part(&id))
    {
        splices.replace(node, spelt(push_text, new));
    }
    for (key, map) in row.entries() {
        if row.component_named(key).is_some_and(|info| info.is_relation()) {
            ids.extend(map.labels());
        }
    }
    for node in [row.set, row.remove].into_iter().flatten().flat_map(Node::labels) {
        let path = node.label().unwrap_or_default();
        if let Ok((Name::Edge(ty, id), fields)) = Name::split(&path)
            && let Some(new) = new_ids.of(&id)
        {
            let fields = fields.strip_prefix(']').unwrap_or(fields);
            let path = format!("{}{fields}", Name::Edge(ty, new.into()));
            splices.replace(node, spelt(push_text, &path));
        }
    }
    for node in ids {
        if let Some(new) = node.text().and_then(|id| new_ids.of(&id)) {
            splices.replace(node, spelt(push_text, new));
        }
    }
    splices
}
