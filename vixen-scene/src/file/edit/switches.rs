//! Switching an entity or one of its components, in its row.

use std::collections::BTreeSet;

use super::entries::Entries;
use super::values::{Refusal, RowEditor};
use crate::contents::Name;
use crate::document::group_of;
use crate::resolve::no_flag;
use crate::syntax::literal::{push_name, spelt};

const LIST: &str = "disabled_components";

/// What an edit has made of a component's flag.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flag {
    On,
    Off,
    /// With its component.
    Gone,
}

impl RowEditor<'_, '_, '_> {
    pub(super) fn switch(&mut self, component: Option<&str>, is_on: bool) -> Result<(), Refusal> {
        if self.text.written.is_resources {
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
        let base = self.scene.base(self.position);
        let unsaid = base
            .is_some_and(|(prefab, position)| prefab.contents.batch.entities[position].is_disabled);
        let value = if is_disabled == unsaid { None } else { Some(is_disabled.to_string()) };
        self.text.keys.push(("disabled", value));
    }

    fn switch_component(&mut self, written: &str, is_on: bool) -> Result<(), Refusal> {
        let name = Name::of(written);
        if let Some(ty) = name.ty().filter(|ty| ty.is_keyed()) {
            Err(format!("`{written}` {}", no_flag(ty)))?;
        }
        if !self.will_have(&name.to_string()) {
            Name::of_one_value(written)?;
            Err(self.missing(written) + "; use `add` first")?;
        }
        self.flags.insert(name.to_string(), if is_on { Flag::On } else { Flag::Off });
        Ok(())
    }

    fn will_have(&self, name: &str) -> bool {
        match self.flags.get(name) {
            Some(&flag) => flag != Flag::Gone,
            None => self.loaded.contents.has(self.position, &Name::of(name)),
        }
    }

    /// The components that would be off, if the row had no list of them.
    fn unsaid_flags(&self) -> BTreeSet<String> {
        let Some((prefab, position)) = self.scene.base(self.position) else {
            return BTreeSet::new();
        };
        prefab.contents.disabled_components(position).filter(|name| self.will_have(name)).collect()
    }

    /// Makes the list say what the edits of this row have come to.
    pub(super) fn write_flags(&mut self) {
        if self.flags.is_empty() || self.text.written.is_resources {
            return;
        }
        let was_off = self.loaded.contents.disabled_components(self.position);
        let mut off = BTreeSet::from_iter(was_off.filter(|name| !self.flags.contains_key(name)));
        let switched_off = self.flags.iter().filter(|&(_, &flag)| flag == Flag::Off);
        off.extend(switched_off.map(|(name, _)| name.clone()));
        let is_unsaid = off == self.unsaid_flags();

        let row = self.text.written;
        let spell = |name: &String| spelt(push_name, name);
        if row.disabled_components.is_none() {
            if !is_unsaid {
                let names = Vec::from_iter(off.iter().map(spell));
                self.text.keys.push((LIST, Some(group_of(LIST, &names))));
            }
            return;
        }
        let mut list = Entries::new(LIST, row.disabled_components, Name::written);
        list.drop_if(|entry| {
            matches!(self.flags.get(&entry.name.to_string()), Some(Flag::On | Flag::Gone))
        });
        for name in &off {
            if !list.has(&Name::of(name)) {
                list.add(spell(name));
            }
        }
        // A name that stands for nothing is left alone.
        let is_needless = is_unsaid && list.count() == off.len();
        self.text.keys.extend(list.write(&row, is_needless, &mut self.text.splices));
    }
}
