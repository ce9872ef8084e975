//! Showing one entity.

use crate::contents::ByEntity;
use crate::diagnostic::SceneError;
use crate::document::{Comments, Writer};
use crate::live::Scene;
use crate::resolve::no_such_id;

/// One entity as it loads.
pub(super) fn show(scene: &Scene, id: &str) -> Result<String, SceneError> {
    let contents = scene.flat();
    let all = ByEntity::new(&contents);
    let unknown = || SceneError::new(no_such_id(id, &contents.ids, "`show` prints the ids"));
    let entity = all.entity_with(id).ok_or_else(unknown)?;
    let mut writer = Writer::at("", "\n");
    all.write(&mut writer, entity, &Comments::NONE, u64::MAX);
    Ok(writer.out.trim_end_matches([',', '\n']).to_owned() + "\n")
}
