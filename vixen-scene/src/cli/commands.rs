//! The subcommands, each a thin layer over the library.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::arguments::{Command, EntityArguments, FillWith, LimitFlags, ReadArguments, Target};
use super::check::check;
use super::entities;
use super::several::update_all;
use super::upgrade::upgrade;
use crate::read::disk;
use crate::{Diagnostic, Fill, ReadOptions, SceneError, SceneFile, binary};

impl LimitFlags {
    fn options(self) -> ReadOptions {
        ReadOptions::new()
            .max_file_size(self.max_file_size)
            .max_depth(self.max_depth)
            .max_decoded_size(self.max_decoded_size)
            .max_expanded_entities(self.max_expanded_entities)
    }
}

impl ReadArguments {
    fn options(self) -> ReadOptions {
        self.limits.options().keep_unknown(self.keep_unknown)
    }

    fn read(self, path: &Path) -> Result<crate::Scene, SceneError> {
        let scene = self.options().read(path)?;
        scene.warnings().iter().for_each(complain);
        Ok(scene)
    }
}

/// Edits a file, and prints the warnings.
fn edit(
    file: &Path,
    limits: LimitFlags,
    edit: impl FnMut(&mut SceneFile) -> Result<Vec<Diagnostic>, SceneError>,
) -> Result<(), SceneError> {
    for warning in SceneFile::update(file, limits.options(), edit)? {
        complain(warning);
    }
    Ok(())
}

/// For an edit that has nothing to warn of.
fn edit_quietly(
    file: &Path,
    limits: LimitFlags,
    edit: impl FnMut(&mut SceneFile) -> Result<(), SceneError>,
) -> Result<(), SceneError> {
    SceneFile::update(file, limits.options(), edit)
}

impl Command {
    pub(super) fn run(self) -> Result<ExitCode, SceneError> {
        match self {
            Self::Check { files, deny_warnings, json, reading } => {
                return check(&files, reading.options(), deny_warnings, json);
            }
            Self::Fill { files, with, component, limits } => {
                fill(&files, with, component.as_deref(), limits.options())?
            }
            Self::Add { target: Target { file, id, limits }, component } => {
                edit_quietly(&file, limits, |file| file.add(&id, &component))?
            }
            Self::Set { target: Target { file, id, limits }, path, value } => {
                edit_quietly(&file, limits, |file| file.set(&id, &path, &value))?
            }
            Self::Remove { target: Target { file, id, limits }, component } => {
                edit_quietly(&file, limits, |file| file.remove(&id, &component))?
            }
            Self::Upgrade { files, reading } => upgrade(&files, reading.options())?,
            Self::New { file } => SceneFile::new(&file)?.write(&file)?,
            Self::Create { subject: EntityArguments { file, id, limits }, parent, prefab } => {
                edit_quietly(&file, limits, |file| match &prefab {
                    Some(prefab) => file.place(&id, prefab, parent.as_deref()),
                    None => file.create(&id, parent.as_deref()),
                })?
            }
            Self::Delete { subject: EntityArguments { file, id, limits } } => {
                edit(&file, limits, |file| file.delete(&id))?
            }
            Self::Rename { file, old, new, others, limits } => {
                entities::rename(&file, &others, [&old, &new], limits.options())?
            }
            Self::Reparent { subject: EntityArguments { file, id, limits }, parent } => {
                edit(&file, limits, |file| file.reparent(&id, parent.as_deref()))?
            }
            Self::Enable { subject: EntityArguments { file, id, limits }, component } => {
                edit_quietly(&file, limits, |file| {
                    file.set_enabled(&id, component.as_deref(), true)
                })?
            }
            Self::Disable { subject: EntityArguments { file, id, limits }, component } => {
                edit_quietly(&file, limits, |file| {
                    file.set_enabled(&id, component.as_deref(), false)
                })?
            }
            Self::Show { file, id: None, reading } => print(show(&file, reading)?)?,
            Self::Show { file, id: Some(id), reading } => {
                let entity = entities::show(&reading.read(&file)?, &id);
                print(entity.map_err(|error| error.in_file(Some(&file)))?)?
            }
            Self::Cook { input, output, reading } => cook(&input, &output, reading)?,
            Self::Components { name } => print(super::catalogue::describe_all(name.as_deref())?)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// A reader that has gone away, as `head` does, is no failure.
pub(super) fn print(text: impl Display) -> Result<(), SceneError> {
    match io::stdout().write_all(text.to_string().as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(SceneError::new(format_args!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn complain(diagnostic: impl Display) {
    _ = io::stderr().write_all(format!("{diagnostic}\n\n").as_bytes());
}

/// A binary scene has its own types, so one that the program cannot load can still be read.
fn show(path: &Path, reading: ReadArguments) -> Result<String, SceneError> {
    let options = reading.options();
    let bytes = disk::read(path, reading.options().limits)?;
    match options.decode(&bytes, Some(path)) {
        Ok(scene) => {
            scene.warnings().iter().for_each(complain);
            Ok(scene.to_ron())
        }
        Err(error) => {
            let Some(text) = binary::as_text(&bytes, options) else { return Err(error) };
            let cause = error.diagnostics[0].message();
            complain(Diagnostic::warning(format_args!(
                "the scene does not load, so it is shown as it was saved: {cause}"
            )));
            Ok(text)
        }
    }
}

/// `cook levels/*.ron` must not turn the second level into a copy of the first.
fn cook(input: &Path, output: &Path, reading: ReadArguments) -> Result<(), SceneError> {
    let old =
        if output.is_file() { disk::read(output, reading.options().limits)? } else { Vec::new() };
    if !old.is_empty() && !binary::is_binary(&old) {
        let error = SceneError::new(
            "the output is not a binary scene, and would be lost; name another, or delete it first",
        );
        return Err(error.in_file(Some(output)));
    }
    reading.read(input)?.write_binary(output)
}

/// Writes no file unless every one can be filled.
fn fill(
    paths: &[PathBuf],
    with: FillWith,
    component: Option<&str>,
    options: ReadOptions,
) -> Result<(), SceneError> {
    let with = match with {
        FillWith::Zeroes => Fill::Zeroes,
        FillWith::Defaults => Fill::Defaults,
    };
    let fill = |file: &mut SceneFile| file.fill(with, component);
    update_all(paths, options, fill, |path, count, _| {
        print(format_args!("{}: filled {}\n", path.display(), counted(count, "field")))
    })
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
