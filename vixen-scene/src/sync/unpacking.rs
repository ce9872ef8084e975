//! The edits that no override can say, such as a new parent for a part. They write parts out as
//! entities of the file, which is what `sync` does for the same change to a world.

use vixen_ecs::{ErrorKind, World};

use crate::diagnostic::{Diagnostic, SceneError};
use crate::file::{Edit, SceneFile, cycle};

impl SceneFile {
    /// The ids that `edit` names exist. The file must load.
    pub(crate) fn apply_in_a_world(
        &mut self,
        edit: Edit<'_>,
    ) -> Result<Vec<Diagnostic>, SceneError> {
        let mut world = World::new();
        let lenient = Self { options: self.lenient(), ..self.clone() };
        let level = lenient.scene()?.spawn_as_level(&mut world);
        let entity = |id| level.entity(id).unwrap_or_default();
        let outcome = match edit {
            Edit::Delete { id } => world.despawn(entity(id)).map_err(Diagnostic::error),
            Edit::Move { id, parent } => {
                let moved = world.set_parent(entity(id), parent.map_or(level.root(), entity));
                moved.map_err(|error| match error.kind() {
                    ErrorKind::Cycle => Diagnostic::error(cycle(id, parent.unwrap_or(id))),
                    _ => Diagnostic::error(error),
                })
            }
            _ => unreachable!("an override can say every other edit"),
        };
        outcome.map_err(|error| self.refuse(error))?;
        let synced = self.synced(&world, level.root())?;
        *self = synced.file;
        Ok(synced.warnings)
    }
}
