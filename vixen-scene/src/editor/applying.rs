//! Moving an instance's overrides into its prefab.

use std::collections::HashSet;
use std::iter::successors;
use std::path::Path;

use vixen_ecs::{Entity, World};

use super::history::Step;
use super::level::Version;
use super::override_list::{Override, REMOVED};
use super::session::Session;
use crate::commands::Promotion;
use crate::contents::ByEntity;
use crate::diagnostic::{Diagnostic, SceneError};
use crate::file::SceneFile;
use crate::project::{NewPrefab, Reversion};
use crate::read::disk;
use crate::resolve::{Item, Resolved};
use crate::syntax::encoding;

/// What applying some overrides comes down to.
#[derive(Default)]
struct Plan {
    applied: Vec<Override>,
    promotions: Vec<Promotion>,
    /// These two go by an entity's position in the prefab: the entities that it is to lose, and the
    /// components.
    deletions: HashSet<usize>,
    removals: HashSet<(usize, String)>,
    /// Why the other overrides cannot be applied.
    refusals: Vec<Diagnostic>,
}

/// The position in `prefab` of what a row of one of its instances is about.
fn position_in(prefab: &Resolved, scene: &Resolved, row: usize) -> Option<usize> {
    match scene.item(row) {
        Item::Instance { .. } => prefab.position_of(None),
        Item::Part(provenance) => prefab.position_of(provenance.part),
        Item::Entity | Item::Stray(_) => None,
    }
}

impl Plan {
    fn of(
        current: &Version,
        prefab: &Resolved,
        overrides: Vec<(usize, Override)>,
    ) -> Result<Self, SceneError> {
        let scene = current.placed.scene.resolved();
        let entities = ByEntity::new(&scene.contents);
        let subjects = scene.subjects();
        let mut plan = Self::default();
        for (row, one) in overrides {
            let Some(position) = position_in(prefab, scene, row) else { continue };
            match subjects[row] {
                Some(entity) => {
                    match current.file.promotion_of(scene, &entities, entity, &one.path) {
                        Ok(promotion) => plan.promotions.push(promotion),
                        Err(error) => {
                            plan.refusals.extend(error.diagnostics);
                            continue;
                        }
                    }
                }
                None if one.path == REMOVED => _ = plan.deletions.insert(position),
                None => continue,
            }
            if one.value == REMOVED {
                plan.removals.insert((position, one.path.clone()));
            }
            plan.applied.push(one);
        }
        if plan.applied.is_empty() && !plan.refusals.is_empty() {
            return Err(SceneError::of_many(plan.refusals, 0));
        }
        Ok(plan)
    }

    fn edit(&self, prefab: &Resolved, file: &mut SceneFile) -> Result<(), SceneError> {
        for promotion in &self.promotions {
            file.promote(promotion)?;
        }
        for id in self.deletions.iter().filter_map(|&entity| prefab.contents.ids[entity].as_deref())
        {
            // It may have gone with its parent.
            if file.rows()?.giver_of(id).is_some() {
                file.delete(id)?;
            }
        }
        Ok(())
    }

    /// What the saved level overrides of the things that the prefab loses. It would no longer load with that.
    fn reversions(&self, saved: &Version, prefab: &Resolved, top: Entity) -> Vec<Reversion> {
        let scene = saved.placed.scene.resolved();
        let parent =
            |&entity: &usize| Some(prefab.contents.batch.entities[entity].parent? as usize);
        let mut reversions = Vec::new();
        for (row, one) in saved.overrides(top).unwrap_or_default() {
            let id = saved.file.rows().ok().and_then(|rows| rows.heads[row].id.clone());
            let Some((id, position)) = id.zip(position_in(prefab, scene, row)) else { continue };
            if successors(Some(position), parent).any(|entity| self.deletions.contains(&entity)) {
                reversions.push(Reversion { id, path: None });
            } else if self.removals.contains(&(position, one.path.clone())) {
                reversions.push(Reversion { id, path: Some(one.path) });
            }
        }
        reversions
    }
}

impl<Gesture: Copy + PartialEq> Session<Gesture> {
    /// Writes some overrides into the prefab, which the instance at `top` then follows in them.
    /// Undoing this leaves that file. Of several, it leaves out those that no prefab can have, and
    /// returns why.
    pub fn apply_overrides(
        &mut self,
        world: &mut World,
        top: Entity,
        some: &[Override],
    ) -> Result<Vec<Diagnostic>, SceneError> {
        self.merge(world);
        let level = self.level();
        level.expect_in_step()?;
        let current = level.current(world)?;
        let Some((prefab, _)) = current.placed.scene.resolved().base(current.position_of(top)?)
        else {
            return Err(SceneError::new("this is no instance, so it overrides nothing"));
        };
        let plan = Plan::of(&current, prefab, current.overrides_like(top, some)?)?;
        let path = prefab.file.as_deref().expect("a prefab is read from a file");
        let reversions = plan.reversions(&level.base.version, prefab, top);
        self.edit_prefab(path, reversions, |file| plan.edit(prefab, file))?;

        let step = if self.merge(world).is_some() { Step::Last } else { Step::New };
        self.revert_overrides(world, top, &plan.applied, step)?;
        Ok(plan.refusals)
    }

    fn edit_prefab(
        &self,
        path: &Path,
        reversions: Vec<Reversion>,
        edit: impl FnOnce(&mut SceneFile) -> Result<(), SceneError>,
    ) -> Result<(), SceneError> {
        let options = self.level().options();
        let old = disk::read(path, options.limits)?;
        let mut file = SceneFile::decode(&old, path, options)?;
        let has_new_revision = file.migrated()?.is_some();
        edit(&mut file)?;
        let new = encoding::encode(&file.text, file.encoding);
        let prefab = NewPrefab {
            old: &old,
            new: &new,
            has_new_revision,
            reversions: Some((self.level().path(), reversions)),
            ..NewPrefab::default()
        };
        match self.project_of(path)?.save_prefab(path, &prefab, false)? {
            Ok(Some(_)) => Ok(()),
            Ok(None) => {
                Err(SceneError::new("another program has just changed the prefab; try again"))
            }
            Err(breakage) => {
                let files =
                    Vec::from_iter(breakage.files.iter().map(|file| file.display().to_string()));
                Err(SceneError::of_many(breakage.causes, 0).after(format_args!(
                    "this would break {}, so the prefab stays as it is; open it to change it all the same",
                    files.join(", ")
                )))
            }
        }
    }
}
