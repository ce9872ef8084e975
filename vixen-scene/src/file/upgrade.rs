//! Rewriting an old text as the program now reads it.

use vixen_ecs::__dynamic::path;

use super::SceneFile;
use super::omissions::for_each_group;
use crate::contents::ByEntity;
use crate::diagnostic::SceneError;
use crate::document::{Document, Splices};
use crate::read::identity_of;
use crate::resolve::spelling::Inside;
use crate::resolve::{self, Surroundings, set_target};
use crate::syntax::Node;

impl SceneFile {
    /// Writes what the [migrations](crate::register_migration) make of the text, stamps it with the
    /// program's revision, and takes out the fields that are retired. Comments stay.
    ///
    /// It returns whether that changed anything. Every other edit also starts with the migrations.
    ///
    /// # Errors
    /// If a migration fails, or the result does not load with this file's options.
    pub fn upgrade(&mut self) -> Result<bool, SceneError> {
        // This places the errors in the text that the caller can see.
        self.scene()?;
        let migrated = self.migrated()?;
        let file = migrated.as_ref().unwrap_or(self);
        let (document, decoded) = resolve::decode_document(file.source(), self.lenient())?;
        let mut splices = Splices::default();
        for_each_group(&document, &decoded.written, &mut |layout| {
            if let (Inside::Group(node), Some(fields)) = (layout.inside, layout.group.fields()) {
                let names = node.entries().map(|(key, _)| key.name().unwrap_or_default());
                let is_retired: Vec<_> = names.map(|name| fields.retired.contains(&name)).collect();
                if is_retired.contains(&true) {
                    splices.regroup(node, |index| is_retired[index], Vec::new());
                }
            }
        });
        let written = ByEntity::new(&decoded.written);
        for (item, entity) in document.entities().enumerate().filter(|(_, row)| row.set.is_some()) {
            let is_retired = |key: Node<'_>| {
                set_target(key).is_ok_and(|(name, fields)| {
                    written
                        .named(item, &name)
                        .is_some_and(|(_, value)| path::is_retired(value, &fields))
                })
            };
            let is_retired = Vec::from_iter(entity.sets().map(|(key, _)| is_retired(key)));
            if let Some(sets) = entity.set.filter(|_| is_retired.contains(&true)) {
                splices.regroup(sets, |index| is_retired[index], Vec::new());
            }
        }
        let upgraded = file.spliced(splices)?;
        let has_changed = upgraded.text != self.text;
        *self = upgraded;
        Ok(has_changed)
    }

    /// What the migrations change, unless the file is at the program's revision.
    pub(crate) fn migration(&self) -> Result<Option<(Document<'_>, Splices)>, SceneError> {
        let mut load = self.loading(self.options);
        let identity = identity_of(self.source());
        let surroundings = Surroundings {
            identity: &identity,
            prefabs: &mut load.old_prefabs,
            is_prefab: self.has_users,
        };
        resolve::migrate(self.source(), self.options.limits, Some(surroundings))
    }

    /// The file at the program's revision, unless it is there. It must load, since a name that is
    /// misspelt or a prefab that is missing would keep some values from their migrations for good.
    pub(crate) fn migrated(&self) -> Result<Option<Self>, SceneError> {
        let Some((document, mut splices)) = self.migration()? else { return Ok(None) };
        self.scene()?;
        document.stamp(&mut splices, crate::migration::revision());
        self.with_splices(splices).map(Some)
    }
}
