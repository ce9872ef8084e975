//! Having what lies at a path follow the prefab again.

use vixen_ecs::__dynamic::{path, walk};

use super::overrides::route_of;
use super::switches::Flag;
use super::values::{Refusal, RowEditor};
use crate::contents::Name;
use crate::resolve::set_key;

impl RowEditor<'_, '_, '_> {
    pub(super) fn release(&mut self, full_path: &str) -> Result<(), Refusal> {
        if let Some(key) =
            ["disabled", "disabled_components"].into_iter().find(|&key| key == full_path)
        {
            self.text.keys.push((key, None));
            return Ok(());
        }
        let named = Name::of(full_path);
        if named.ty().is_some() && named == named.whole()
            || self.text.components.has(&named)
            || self.text.removals.has(&named)
        {
            self.release_whole(&named);
            return Ok(());
        }
        let (name, fields) = Name::split(full_path)?;
        let whole = name.whole();
        let is_replaced = self.text.components.has(&whole);
        let value = self.value(&name).ok_or_else(|| self.missing(&name.to_string()))?;
        let route = path::resolve_fixed(value, fields)?;
        if !route.is_empty() && !self.inherits(&name) {
            Err(format!(
                "the prefab has no `{name}`, so no piece of it can follow that; name `{name}` alone"
            ))?;
        } else if is_replaced && name != whole {
            Err(format!("`components` replaces all of `{whole}`; name that alone"))?;
        }

        let sets = self.text.sets.named(&name);
        let mut outer = sets.iter().filter_map(|entry| route_of(entry, value));
        let covered_from = if is_replaced {
            Some(0)
        } else {
            outer.find(|outer| route.starts_with(outer)).map(|outer| outer.len())
        };
        self.revert(&name, &route);
        let printer = self.loaded.printer(self.limits.file_size);
        for depth in covered_from.unwrap_or(route.len())..route.len() {
            let group = path::follow(value, &route[..depth]).expect("it was resolved");
            for (index, sibling) in
                walk::children(group).enumerate().filter(|&(index, _)| index != route[depth])
            {
                let key = set_key(&name, value, &[&route[..depth], &[index]].concat());
                self.text.sets.add(format!("{key}: {}", printer.spell(sibling)));
            }
        }
        Ok(())
    }

    fn release_whole(&mut self, name: &Name) {
        if *name != name.whole() {
            return self.text.removals.drop_named(name);
        }
        self.text.components.drop_named(name);
        self.text.sets.drop_whole(name);
        self.text.removals.drop_whole(name);
        if !self.inherits(name) {
            self.flags.insert(name.to_string(), Flag::Gone);
        }
    }
}
