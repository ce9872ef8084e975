//! The subcommands that read recordings.

use std::path::Path;
use std::process::ExitCode;

use vixen_ecs::__dynamic::parse_handle;
use vixen_ecs::Entity;

use super::commands::{counted, print};
use crate::commands::explain_live::{explain_source, summary_of};
use crate::read::disk;
use crate::{ReadOptions, Recording, SceneError};

fn read(path: &Path, options: ReadOptions) -> Result<Recording, SceneError> {
    let bytes = disk::read(path, options.limits)?;
    options.recording_from_bytes(&bytes).map_err(|error| error.in_file(Some(path)))
}

fn span_of(recording: &Recording) -> String {
    match recording.frames().next().zip(recording.frames().next_back()) {
        Some((first, last)) => format!("frames {first} to {last}"),
        None => "no frames".to_owned(),
    }
}

pub(super) fn trace(
    file: &Path,
    entity: &str,
    path: &str,
    options: ReadOptions,
) -> Result<(), SceneError> {
    let recording = read(file, options)?;
    let resources = (entity == "resources").then_some(Entity::NONE);
    let found = recording.entity_with_id(entity).or(resources).or_else(|| parse_handle(entity));
    let found = found.ok_or_else(|| {
        let message = format_args!(
            "no entity has the id {entity:?} in the recording; give an id, or a handle such as `12v1`"
        );
        SceneError::new(message).in_file(Some(file))
    })?;
    let mut writes = recording.writes(found, path)?;
    let value = writes.value().cloned();
    let mut count = 0;
    for write in &mut writes {
        print(format_args!("{write}\n"))?;
        count += 1;
    }
    let span = span_of(&recording);
    match value {
        _ if count > 0 => {}
        Some(value) => print(format_args!("it is {value} in all of {span}\n"))?,
        None => {
            return Err(SceneError::new(format_args!(
                "`{entity}` has no `{path}` in any of {span}; check the entity and the path"
            )));
        }
    }
    match recording.source_of(found).map(|source| explain_source(Some(source), None, path)) {
        Some(Ok(explanation)) => print(format_args!("its file has {explanation}")),
        Some(Err(error)) => print(format_args!("{}\n", summary_of(&error))),
        None => Ok(()),
    }
}

/// It fails if they differ, as `diff` does.
pub(super) fn desync(files: [&Path; 2], options: ReadOptions) -> Result<ExitCode, SceneError> {
    let first = read(files[0], options)?;
    let second = read(files[1], options)?;
    let theirs = Vec::from_iter(second.frames());
    let common = first.frames().filter(|frame| theirs.binary_search(frame).is_ok()).count();
    if common == 0 {
        return Err(SceneError::new(format_args!(
            "the recordings share no frame: the first has {}, and the second {}; give `Recording::new` more bytes",
            span_of(&first),
            span_of(&second)
        )));
    }
    let Some(divergence) = first.first_difference(&second) else {
        print(format_args!("they agree in the {} that both have\n", counted(common, "frame")))?;
        return Ok(ExitCode::SUCCESS);
    };
    print(format_args!("{divergence}\n"))?;
    Ok(ExitCode::FAILURE)
}
