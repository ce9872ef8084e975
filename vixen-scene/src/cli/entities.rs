//! The subcommands that need more than one call: placing an instance, renaming, and showing.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::commands::{complain, print};
use super::several::update_all;
use crate::contents::ByEntity;
use crate::diagnostic::SceneError;
use crate::document::{Comments, Writer};
use crate::file::SceneFile;
use crate::file::moving::path_from;
use crate::live::Scene;
use crate::resolve::ReadOptions;
use crate::resolve::no_such_id;

/// A shell completes a path from the current folder, so that is the likeliest mistake.
pub(super) fn place(
    file: &mut SceneFile,
    level: &Path,
    [id, prefab]: [&str; 2],
    parent: Option<&str>,
) -> Result<(), SceneError> {
    let Err(error) = file.place(id, prefab, parent) else { return Ok(()) };
    let is_mistaken = Path::new(prefab).is_file() && !level.with_file_name(prefab).is_file();
    match path_from(level, prefab.as_ref()).filter(|_| is_mistaken) {
        Some(meant) => Err(SceneError::new(format_args!(
            "a prefab's path is relative to the level's file; write `{meant}`"
        ))
        .in_file(Some(level))),
        None => Err(error),
    }
}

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
