//! Switching an entity or one of its components, in its row.

use std::collections::BTreeSet;

use super::row::{Refusal, RowEdit};
use crate::contents::{ByEntity, Name};
use crate::document::group_of;
use crate::resolve::no_flag;
use crate::syntax::Node;
use crate::syntax::literal::{push_name, spelt};

const LIST: &str = "disabled_components";

/// The names of the entity's components that are off.
fn flags_of(scene: &ByEntity<'_>, entity: usize) -> BTreeSet<String> {
    let disabled = scene.held(entity).iter().filter(|held| held.is_disabled);
    disabled.map(|held| held.name.to_owned()).collect()
}

impl RowEdit<'_> {
    /// The components that the entity's prefab has off.
    pub(super) fn inherited_flags(&self) -> BTreeSet<String> {
        match self.expanded.and_then(|scene| scene.base(self.position)) {
            Some((prefab, position)) => flags_of(&ByEntity::new(&prefab.contents), position),
            None => BTreeSet::new(),
        }
    }

    pub(super) fn switch(&mut self, component: Option<&str>, is_on: bool) -> Result<(), Refusal> {
        if self.entity.is_resources {
            Err("resources have no flag; name an entity")?;
        }
        match component {
            Some(name) => self.switch_component(name, is_on)?,
            None => self.switch_entity(is_on),
        }
        Ok(())
    }

    fn switch_entity(&mut self, is_on: bool) {
        let is_disabled = !is_on;
        if self.loaded.contents.batch.entities[self.position].is_disabled == is_disabled {
            return;
        }
        let base = self.expanded.and_then(|scene| scene.base(self.position));
        let unsaid = base
            .is_some_and(|(prefab, position)| prefab.contents.batch.entities[position].is_disabled);
        let value = if is_disabled == unsaid { None } else { Some(is_disabled.to_string()) };
        self.splices.edit_keys(&self.entity, vec![("disabled", value)]);
    }

    fn switch_component(&mut self, written: &str, is_on: bool) -> Result<(), Refusal> {
        let name = Name::of(written);
        if let Some(ty) = name.ty().filter(|ty| ty.is_keyed()) {
            Err(format!("`{written}` {}", no_flag(ty)))?;
        }
        if !self.loaded.contents.has(self.position, &name) {
            Name::of_one_value(written)?;
            Err(self.missing(written) + "; use `add` first")?;
        }
        let mut wanted = flags_of(self.loaded, self.position);
        let is_change =
            if is_on { wanted.remove(&name.to_string()) } else { wanted.insert(name.to_string()) };
        if !is_change {
            return Ok(());
        }
        let mut unsaid = self.inherited_flags();
        unsaid.retain(|name| self.loaded.find(self.position, name).is_some());
        let spell = |name: &String| spelt(push_name, name);
        match self.entity.disabled_components {
            Some(_) if wanted == unsaid && !unsaid.is_empty() => {
                self.splices.edit_keys(&self.entity, vec![(LIST, None)]);
            }
            Some(_) => {
                let is_named = |listed: Node<'_>| Name::written(listed) == name;
                let added = if is_on { Vec::new() } else { vec![spell(&name.to_string())] };
                self.splices.revise(&self.entity, LIST, is_named, added);
            }
            None => {
                let list = group_of(LIST, &Vec::from_iter(wanted.iter().map(spell)));
                self.splices.edit_keys(&self.entity, vec![(LIST, Some(list))]);
            }
        }
        Ok(())
    }
}
