//! Editing a file's resources, as if they were the components of an entity.

use vixen_ecs::__dynamic::path;
use vixen_ecs::{Error, registry};

use super::values::{Refusal, RowEditor};
use crate::contents::{Name, Printer};
use crate::document::entry;
use crate::migration::OldEntity;

impl RowEditor<'_, '_, '_> {
    /// The component or the resource that a path starts with, and the rest of the path.
    pub(super) fn split_path<'p>(&self, path: &'p str) -> Result<(Name, &'p str), Error> {
        if self.text.written.is_resources {
            let (info, rest) = registry().split_resource_path(path)?;
            Ok((Name::Component(info.component_type()), rest))
        } else {
            Name::split(path)
        }
    }

    pub(super) fn add_resource(&mut self, name: &str) -> Result<(), Refusal> {
        let info = registry().resource(name)?;
        if self.text.components.has(&Name::Component(info.component_type())) {
            Err(format!("the file already has `{name}`; use `set` to change it"))?;
        }
        let zero = Printer::PLAIN.spell(info.zero().get(0).reflect().expect("it is registered"));
        self.text.components.add(entry(info.name(), &zero));
        Ok(())
    }

    /// Takes out a resource, known or not, or a field that its type no longer has.
    pub(super) fn remove_resource(&mut self, path: &str) -> Result<(), Refusal> {
        if let Ok((name, fields)) = self.split_path(path)
            && self.value(&name).is_some_and(|value| {
                path::resolve(value, fields).is_ok_and(|route| !route.is_empty())
            })
        {
            Err(format!("`{path}` is not a resource; did you mean `{name}`?"))?;
        }
        let mut old = OldEntity::of_resources(self.text.written.components);
        old.take(path).ok_or_else(|| self.missing(path))?;
        self.text.splices.absorb(old.splices(), self.text.written.node.span().start);
        Ok(())
    }
}
