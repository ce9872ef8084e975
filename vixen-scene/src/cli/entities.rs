//! The subcommands that need more than one call: renaming, and showing one entity.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::commands::{complain, print};
use super::several::update_all;
use crate::contents::ByEntity;
use crate::diagnostic::SceneError;
use crate::document::{Comments, Writer};
use crate::file::SceneFile;
use crate::live::Scene;
use crate::resolve::ReadOptions;
use crate::resolve::no_such_id;

/// Writes no file unless every one can be mended.
pub(super) fn rename(
    file: &Path,
    others: &[PathBuf],
    [old, new]: [&str; 2],
    options: ReadOptions,
) -> Result<(), SceneError> {
    let mut seen = HashSet::from([fs::canonicalize(file).ok()]);
    let is_new = |other: &&PathBuf| !other.exists() || seen.insert(fs::canonicalize(other).ok());
    // The others read the file as it was, so it is written last.
    let paths = Vec::from_iter(others.iter().filter(is_new).cloned().chain([file.to_owned()]));
    let rename = |edited: &mut SceneFile| edited.rename_in_prefab(file, old, new);
    update_all(&paths, options, rename, |path, warnings, is_changed| {
        for warning in warnings {
            complain(warning);
        }
        if is_changed { print(format_args!("{}: renamed\n", path.display())) } else { Ok(()) }
    })
}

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
