//! Taking an entity out, with all that goes with it and every reference to those.

use std::collections::{BTreeSet, HashSet};

use vixen_ecs::__dynamic::Attachment;
use vixen_ecs::Entity;

use super::Edited;
use crate::contents::{ByEntity, Contents, remap_column, target, target_of};
use crate::diagnostic::{Diagnostic, SceneError};
use crate::diff::Diff;
use crate::document::RowKind;
use crate::file::SceneFile;
use crate::file::edit::{Edit, Goal, Respelling};
use crate::file::excerpt::{Salvage, Wanted, stem};
use crate::resolve::{Item, Removals};
use crate::sync::Draft;
use crate::syntax::pieces;

/// What deleting one entity does to a scene.
struct Loss<'a> {
    before: &'a ByEntity<'a>,
    /// By entity.
    is_gone: Vec<bool>,
    /// The scene with each reference to those as `None`, and with no edge to one.
    after: Contents,
    warnings: Vec<Diagnostic>,
}

impl<'a> Loss<'a> {
    fn of(before: &'a ByEntity<'a>, top: usize) -> Self {
        let contents = before.contents;
        let mut loss = Self {
            before,
            is_gone: vec![false; contents.len()],
            after: contents.clone(),
            warnings: Vec::new(),
        };
        loss.spread_from(top);
        loss.cut_references();
        loss.cut_edges();
        loss
    }

    /// An entity goes with its parent, and with a target that it despawns with.
    fn spread_from(&mut self, top: usize) {
        let contents = self.before.contents;
        let mut children = vec![Vec::new(); contents.len()];
        for child in 0..contents.len() {
            if let Some(parent) = contents.parent(child) {
                children[parent].push(child);
            }
        }
        let mut dependants = vec![Vec::new(); contents.len()];
        for column in &contents.batch.columns {
            if column.ty().relation().is_some_and(|rules| rules.despawns_with_target) {
                for edge in &column.owners {
                    dependants[target_of(edge.key)].push(edge.entity as usize);
                }
            }
        }
        let mut tree = vec![top];
        let mut others = Vec::new();
        while let Some(entity) = tree.pop() {
            self.is_gone[entity] = true;
            tree.append(&mut children[entity]);
            others.append(&mut dependants[entity]);
        }
        while let Some(entity) = others.pop() {
            if std::mem::replace(&mut self.is_gone[entity], true) {
                continue;
            }
            others.append(&mut children[entity]);
            others.append(&mut dependants[entity]);
            if let Some(id) = &contents.ids[entity] {
                self.warnings.push(Diagnostic::warning(format_args!(
                    "{id:?} is deleted too, since it or its ancestor despawns with its target"
                )));
            }
        }
    }

    fn cut_references(&mut self) {
        let Self { before, is_gone, after, warnings } = self;
        let ids = &before.contents.ids;
        let of_resources = after.resources.iter_mut().flat_map(|all| &mut all.batch.columns);
        let of_entities = after.batch.columns.iter_mut().map(|column| (column, false));
        for (column, is_resource) in of_entities.chain(of_resources.map(|column| (column, true))) {
            remap_column(column, ids, |reference, _, holder, path| {
                let holder = Some(holder).filter(|_| !is_resource);
                let is_cut = is_gone.get(target(reference)) == Some(&true);
                if !is_cut || holder.is_some_and(|holder| is_gone[holder]) {
                    return reference;
                }
                let id = ids[target(reference)].as_deref().unwrap_or("..");
                let warning = Diagnostic::warning(format_args!(
                    "this refers to {id:?}, which was deleted, so the reference is now `None`"
                ));
                warnings.push(warning.within(holder.and_then(|holder| ids[holder].clone()), path));
                Entity::NONE
            });
        }
    }

    fn cut_edges(&mut self) {
        let Self { before, is_gone, after, warnings } = self;
        for column in &mut after.batch.columns {
            let ty = column.ty();
            column.retarget(|source, end| {
                if !is_gone[target(end)] || is_gone[source] {
                    return end;
                }
                let name = before.name_of(Attachment::edge(ty, end));
                let warning =
                    Diagnostic::warning("this edge's target was deleted, so the edge is gone too");
                warnings.push(warning.within(before.contents.ids[source].clone(), name));
                Entity::NONE
            });
        }
    }

    fn gone(&self) -> impl Iterator<Item = usize> {
        (0..self.is_gone.len()).filter(|&entity| self.is_gone[entity])
    }

    fn takes(&self, id: &str) -> bool {
        self.before.entity_with(id).is_some_and(|entity| self.is_gone[entity])
    }

    /// Whether it takes a part that has no id and leaves its parent, which no override can say.
    fn takes_a_nameless_part(&self, salvage: &Salvage) -> bool {
        let contents = self.before.contents;
        self.gone().any(|entity| {
            salvage.scene.is_part(entity)
                && contents.ids[entity].is_none()
                && contents.parent(entity).is_some_and(|parent| !self.is_gone[parent])
        })
    }
}

/// Whether a text has a key more often than one row would.
fn may_be_several(text: &str) -> bool {
    let count = |key| pieces::keys(text, key).count();
    count("id") + count("part") > 1
        || ["components", "prefab", "parent"].into_iter().any(|key| count(key) > 1)
}

impl SceneFile {
    pub(super) fn deletion(&self, id: &str) -> Result<Edited, SceneError> {
        let rows = self.rows()?;
        let giver =
            rows.giver_of(id).or_else(|| rows.of_part(id)).ok_or_else(|| self.no_entity(id))?;
        let mut near = BTreeSet::from_iter(rows.tree(giver));
        for &row in &near {
            // Where a bracket is missing, the row may have swallowed the next.
            if let Some(error) =
                rows.error_in(row).filter(|_| may_be_several(self.row_text(rows, row)))
            {
                return Err(error.clone());
            }
        }
        let stems = HashSet::from_iter(
            near.iter().filter_map(|&row| rows.heads[row].id.as_deref()).map(stem),
        );
        near.extend(self.rows_mentioning(stems.iter().copied())?);
        let wanted =
            Wanted { rows: rows.with_families(near), has_resources: true, names: Vec::new() };
        let salvage = self.salvage_some(&wanted, Removals::Applied, &[])?;
        match self.deletion_in(&salvage, id, Some(&stems))? {
            Some(edited) => Ok(edited),
            None => {
                let all = self.salvage_all(Removals::Applied)?;
                Ok(self.deletion_in(&all, id, None)?.expect("the whole file can tell"))
            }
        }
    }

    /// Unless `salvage` is the whole file, it has the rows that mention `stems`. `None` if the
    /// deletion reaches further than those.
    fn deletion_in(
        &self,
        salvage: &Salvage,
        id: &str,
        stems: Option<&HashSet<&str>>,
    ) -> Result<Option<Edited>, SceneError> {
        let Some(top) = salvage.entity_with(id) else {
            return self.discard_stray(salvage, id).map(Some);
        };
        let contents = &salvage.scene.contents;
        let before = ByEntity::new(contents);
        let loss = Loss::of(&before, top);
        let unpacks = loss.takes_a_nameless_part(salvage);
        if let Some(stems) = stems {
            let is_covered = |entity: usize| {
                let id = contents.ids[salvage.scene.top_of(entity)].as_deref();
                id.is_none_or(|id| stems.contains(stem(id)))
            };
            if unpacks || !loss.gone().all(is_covered) {
                return Ok(None);
            }
        }
        let mut edited = if unpacks {
            let scene = self.loaded(&[])?;
            let draft = Draft::of(&scene, &self.row_ids).without(&loss.is_gone);
            self.reconciled(scene, draft)?.into()
        } else {
            let mut edited = self.without_loss(salvage, &loss)?;
            edited.warnings.extend(self.idle_mentions(salvage, &loss)?);
            edited
        };
        let own: HashSet<_> = loss.warnings.iter().map(Diagnostic::to_string).collect();
        edited.warnings.retain(|warning| !own.contains(&warning.to_string()));
        edited.warnings.splice(0..0, loss.warnings);
        Ok(Some(edited))
    }

    /// Takes out the overrides of a part that its prefab no longer has.
    fn discard_stray(&self, salvage: &Salvage, id: &str) -> Result<Edited, SceneError> {
        let rows = self.rows()?;
        let is_stray = |row: &usize| {
            let item = salvage.rows.iter().position(|other| other == row);
            item.is_some_and(|item| matches!(salvage.scene.item(item), Item::Stray(_)))
        };
        let row = rows.of_part(id).filter(is_stray).ok_or_else(|| self.no_entity(id))?;
        self.expect_prefab_of(rows.giver(row))?;
        Ok(salvage.apply(self, vec![Edit::Discard(row)])?.into())
    }

    fn without_loss(&self, salvage: &Salvage, loss: &Loss<'_>) -> Result<Edited, SceneError> {
        let [before, after] = [&salvage.scene.contents, &loss.after].map(ByEntity::new);
        let mut diff = Diff::new(&before, &after);
        for entity in (0..loss.is_gone.len()).filter(|&entity| !loss.is_gone[entity]) {
            diff.pair(entity, entity);
        }
        let [old, new] = [&before, &after].map(|all| ByEntity::new(all.contents.resources()));
        let of_resources = Diff::of_resources(&old, &new, &diff);
        let printer = after.printer(self.options.limits.file_size);
        let [entities, resources] = [&diff, &of_resources].map(|diff| Goal {
            diff,
            printer,
            respelling: Respelling::Least,
        });

        let mut edits = Vec::from_iter(loss.gone().map(Edit::Delete));
        edits.extend(entities.entity_edits());
        edits.extend(resources.resource_edits());
        self.without_new_errors(self.apply(salvage.view(&before), edits)?)
    }

    /// The references of a row that is about no entity are not known. If it mentions what is lost,
    /// that is an error where its prefab cannot be loaded, and else a warning.
    fn idle_mentions(
        &self,
        salvage: &Salvage,
        loss: &Loss<'_>,
    ) -> Result<Vec<Diagnostic>, SceneError> {
        let rows = self.rows()?;
        let subjects = salvage.scene.subjects();
        let is_gone = |(&row, subject): (&usize, &Option<usize>)| {
            Some(row).filter(|_| subject.is_some_and(|entity| loss.is_gone[entity]))
        };
        let gone: HashSet<_> = salvage.rows.iter().zip(&subjects).filter_map(is_gone).collect();
        let mut warnings = Vec::new();
        for (&row, subject) in salvage.rows.iter().zip(&subjects) {
            if gone.contains(&rows.giver(row)) {
                continue;
            }
            for text in pieces::texts(self.row_text(rows, row)) {
                // The parts of such a prefab are not known, and so neither is what names them.
                let instance = rows.instance_of(&text).filter(|instance| gone.contains(instance));
                if let Some(instance) = instance.filter(|_| !loss.takes(&text)) {
                    self.expect_prefab_of(instance)?;
                }
                if subject.is_none() && rows.heads[row].kind == RowKind::Part && loss.takes(&text) {
                    self.expect_prefab_of(rows.giver(row))?;
                    let warning = Diagnostic::warning(format_args!(
                        "an override that has no effect mentions {text:?}, which was deleted"
                    ));
                    warnings.push(warning.within(rows.heads[row].id.clone(), ""));
                }
            }
        }
        Ok(warnings)
    }
}
