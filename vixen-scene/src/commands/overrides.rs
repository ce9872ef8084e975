//! Dropping an override, and moving one into its prefab.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use vixen_ecs::__dynamic::{Attachment, path, walk};

use super::Edited;
use crate::contents::{ByEntity, Name, Printer, id_of_target, target};
use crate::diagnostic::{Diagnostic, SceneError};
use crate::document::RowKind;
use crate::file::SceneFile;
use crate::file::edit::{Edit, RowEdit, Subject};
use crate::file::excerpt::Wanted;
use crate::resolve::{Removals, Resolved};

/// The edits that give a prefab what one of its instances overrides.
pub(crate) struct Promotion {
    pub(crate) prefab: PathBuf,
    /// Of the entity, in the prefab.
    position: usize,
    steps: Vec<PromotionStep>,
}

enum PromotionStep {
    Add(String),
    Set { path: String, value: String },
    Remove(String),
    Switch { component: Option<String>, is_on: bool },
}

impl SceneFile {
    pub(super) fn reversion(&self, id: &str, path: Option<&str>) -> Result<Edited, SceneError> {
        let rows = self.rows()?;
        let refuse = |message| {
            self.refuse(Diagnostic::error(message).within(Some(id.into()), path.unwrap_or("")))
        };
        let edited = match (rows.with_id(id), rows.of_part(id), path) {
            (Some(row), ..) if rows.heads[row].kind == RowKind::Entity => {
                return Err(refuse("this is no instance or part, so it overrides nothing"));
            }
            (None, Some(row), None) if rows.error_in(row).is_none() => {
                let wanted = Wanted { rows: rows.with_families([row].into()), ..Wanted::default() };
                let salvage = self.salvage_some(&wanted, Removals::Applied, &[])?;
                let edited = Edited::from(salvage.apply(self, vec![Edit::Discard(row)])?);
                // The part that comes back may have an id that is taken.
                edited.file.expect_no_errors_beyond(self)?;
                edited
            }
            _ => self.row_edit(id, path.map_or(RowEdit::ReleaseAll, RowEdit::Release))?,
        };
        if edited.file.text == self.text {
            return Err(refuse(
                "nothing is overridden here; `explain` says where the value comes from",
            ));
        }
        Ok(edited)
    }

    /// What would give the prefab of the entity `id` the value that this has at `path`.
    pub(crate) fn promotion(&self, id: &str, path: &str) -> Result<Promotion, SceneError> {
        let scene = self.load(&self.text, &[])?;
        let entities = ByEntity::new(&scene.contents);
        let entity = entities.entity_with(id).ok_or_else(|| self.no_entity(id))?;
        self.promotion_of(&scene, &entities, entity, path)
    }

    /// The same for an entity of the `scene` that this has loaded as.
    pub(crate) fn promotion_of(
        &self,
        scene: &Resolved,
        entities: &ByEntity<'_>,
        entity: usize,
        path: &str,
    ) -> Result<Promotion, SceneError> {
        let id = &scene.contents.ids[entity];
        let refuse = |why: &str| self.refuse(Diagnostic::error(why).within(id.clone(), path));
        let (prefab, position) = scene
            .base(entity)
            .ok_or_else(|| refuse("this is no instance or part, so it overrides nothing"))?;
        let file = prefab.file.as_deref().expect("it was loaded").to_owned();
        let mut promotion = Promotion { prefab: file, position, steps: Vec::new() };
        if path == "disabled" {
            let is_on = !scene.contents.batch.entities[entity].is_disabled;
            promotion.steps.push(PromotionStep::Switch { component: None, is_on });
            return Ok(promotion);
        }
        let given = ByEntity::new(&prefab.contents);
        if path == "disabled_components" {
            for held in entities.held(entity) {
                if given
                    .find(position, held.name)
                    .is_some_and(|own| own.is_disabled != held.is_disabled)
                {
                    let component = Some(held.name.to_owned());
                    promotion
                        .steps
                        .push(PromotionStep::Switch { component, is_on: !held.is_disabled });
                }
            }
            return Ok(promotion);
        }

        let ids = ids_in_prefab(scene, entity);
        let (name, fields) = match Name::of(path) {
            Name::Unknown(_) => Name::split(path).map_err(|error| refuse(&error.to_string()))?,
            name => (name, ""),
        };
        let ty = name.ty().ok_or_else(|| refuse("this program does not know the component"))?;
        let whole = name.whole().to_string();
        let is_meant = |own: &Name| name == name.whole() || *own == name;
        let outside = "this refers to an entity outside the instance, or to one that has no id in the prefab; keep the override, or name another";
        let mut staying = BTreeSet::new();
        for (key, value) in entities.find(entity, &whole).into_iter().flat_map(|held| held.values())
        {
            let attachment = Attachment { ty, key };
            if !is_meant(&entities.name_of(attachment)) {
                continue;
            }
            let route =
                path::resolve_fixed(value, fields).map_err(|error| refuse(&error.to_string()))?;
            let piece = path::follow(value, &route).expect("it was resolved");
            let mut is_named = attachment.target().is_none_or(|end| ids[target(end)].is_some());
            walk::references(piece, |reference, _| {
                is_named &= id_of_target(&ids, reference).is_some()
            });
            if !is_named {
                return Err(refuse(outside));
            }
            let there = Name::of_value(attachment, &ids);
            if given.named(position, &there).is_none() {
                promotion.steps.push(PromotionStep::Add(there.to_string()));
                if scene.contents.disabled_components(entity).any(|name| name == whole) {
                    promotion.steps.push(PromotionStep::Switch {
                        component: Some(whole.clone()),
                        is_on: false,
                    });
                }
            }
            let path = format!("{there}{}", path::spell(value, &route));
            let value = Printer { ids: &ids, ..Printer::PLAIN }.spell(piece);
            promotion.steps.push(PromotionStep::Set { path, value });
            staying.insert(there.to_string());
        }
        let mut removals = Vec::new();
        for (key, _) in given.find(position, &whole).into_iter().flat_map(|held| held.values()) {
            let there = given.name_of(Attachment { ty, key });
            let here = match &there {
                Name::Edge(_, end) => {
                    let own = ids.iter().position(|id| id.as_ref() == Some(end));
                    own.and_then(|own| scene.contents.ids[own].clone()).map(|id| Name::Edge(ty, id))
                }
                other => Some(other.clone()),
            };
            if here.is_some_and(|here| is_meant(&here)) && !staying.contains(&there.to_string()) {
                removals.push(PromotionStep::Remove(there.to_string()));
            }
        }
        promotion.steps.splice(0..0, removals);
        Ok(promotion)
    }

    /// Edits a prefab, which must be as it was when the `promotion` was made.
    pub(crate) fn promote(&mut self, promotion: &Promotion) -> Result<(), SceneError> {
        for step in &promotion.steps {
            let edit = match step {
                PromotionStep::Add(name) => RowEdit::Add(name),
                PromotionStep::Set { path, value } => RowEdit::Set { path, value },
                PromotionStep::Remove(name) => RowEdit::Remove(name),
                PromotionStep::Switch { component, is_on } => {
                    RowEdit::Switch { component: component.as_deref(), is_on: *is_on }
                }
            };
            self.run(|file| {
                let edit = Edit::Row(Subject::Entity(promotion.position), edit);
                file.without_new_errors(
                    file.salvage_all(Removals::Applied)?.apply(file, vec![edit])?,
                )
            })?;
        }
        Ok(())
    }
}

/// By entity, the id that it has in the prefab of `member`, if it belongs to the same instance.
fn ids_in_prefab(scene: &Resolved, member: usize) -> Vec<Option<Arc<str>>> {
    let id = |entity: usize| {
        let (prefab, position) = scene.base(entity)?;
        prefab.contents.ids[position]
            .clone()
            .filter(|_| scene.provenance(entity).item == scene.provenance(member).item)
    };
    (0..scene.contents.len()).map(id).collect()
}
