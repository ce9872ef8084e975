//! The subcommands, each a thin layer over the library.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::arguments::{
    ChangeArguments, Command, EntityArguments, FillWith, LimitFlags, ReadArguments,
};
use super::check::check;
use super::project::{ERASE_LINE, report};
use super::{catalogue, entities};
use crate::project::recover;
use crate::read::disk;
use crate::{Diagnostic, Fill, Project, ReadOptions, SceneError, SceneFile, binary};

impl LimitFlags {
    pub(super) fn options(self) -> ReadOptions {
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
        recover(path)?;
        let scene = self.options().read(path)?;
        scene.warnings().iter().for_each(complain);
        Ok(scene)
    }
}

impl EntityArguments {
    /// Edits the file, given the id, and prints the warnings.
    fn edit(
        &self,
        mut edit: impl FnMut(&mut SceneFile, &str) -> Result<Vec<Diagnostic>, SceneError>,
    ) -> Result<(), SceneError> {
        let project = self.changing.open(&self.file)?;
        report(&project.edit(&self.file, |file| edit(file, &self.id))?, None)
    }

    /// For an edit that has nothing to warn of.
    fn edit_quietly(
        &self,
        mut edit: impl FnMut(&mut SceneFile, &str) -> Result<(), SceneError>,
    ) -> Result<(), SceneError> {
        self.edit(|file, id| edit(file, id).map(|()| Vec::new()))
    }
}

impl Command {
    pub(super) fn run(self) -> Result<ExitCode, SceneError> {
        match self {
            Self::Check { files, deny_warnings, json, project, reading } => {
                return check(&files, &project, reading.options(), deny_warnings, json);
            }
            Self::Fill { files, with, component, changing } => {
                fill(&files, with, component.as_deref(), &changing)?
            }
            Self::Add { subject, component } => {
                subject.edit_quietly(|file, id| file.add(id, &component))?
            }
            Self::Set { subject, path, value } => {
                subject.edit_quietly(|file, id| file.set(id, &path, &value))?
            }
            Self::Remove { subject, component } => {
                subject.edit_quietly(|file, id| file.remove(id, &component))?
            }
            Self::Revert { subject, path } => {
                subject.edit_quietly(|file, id| file.revert(id, path.as_deref()))?
            }
            Self::Apply { subject: EntityArguments { file, id, changing }, path } => {
                report(&changing.open(&file)?.apply(&file, &id, &path)?, Some("changed"))?
            }
            Self::Upgrade { files, project, reading } => {
                upgrade(&project.open(&files[0], reading.options())?, &files)?
            }
            Self::New { file } => {
                recover(&file)?;
                SceneFile::new(&file)?.write(&file)?
            }
            Self::Create { subject, parent, prefab } => {
                subject.edit_quietly(|file, id| match &prefab {
                    Some(prefab) => file.place(id, prefab, parent.as_deref()),
                    None => file.create(id, parent.as_deref()),
                })?
            }
            Self::Delete { subject } => subject.edit(SceneFile::delete)?,
            Self::Rename { file, old, new, others, changing } => report(
                &changing.open(&file)?.including(others).rename(&file, &old, &new)?,
                Some("renamed"),
            )?,
            Self::Move { from, to, changing } => {
                report(&changing.open(&from)?.move_file(&from, &to)?, Some("written"))?
            }
            Self::Users { file, project, limits } => {
                for found in project.open(&file, limits.options())?.users(&file)? {
                    print(format_args!("{found}\n"))?;
                }
            }
            Self::Explain { file, id, path, project, limits } => {
                project.open(&file, limits.options())?;
                print(SceneFile::read_with(&file, limits.options())?.explain(&id, &path)?)?
            }
            Self::Reparent { subject, parent } => {
                subject.edit(|file, id| file.reparent(id, parent.as_deref()))?
            }
            Self::Enable { subject, component } => {
                subject.edit_quietly(|file, id| file.set_enabled(id, component.as_deref(), true))?
            }
            Self::Disable { subject, component } => subject
                .edit_quietly(|file, id| file.set_enabled(id, component.as_deref(), false))?,
            Self::Show { file, id: None, reading } => print(show(&file, reading)?)?,
            Self::Show { file, id: Some(id), reading } => {
                let entity = entities::show(&reading.read(&file)?, &id);
                print(entity.map_err(|error| error.in_file(Some(&file)))?)?
            }
            Self::Cook { input, output, reading } => cook(&input, &output, reading)?,
            #[cfg(feature = "record")]
            Self::Trace { file, entity, path, limits } => {
                super::recordings::trace(&file, &entity, &path, limits.options())?
            }
            #[cfg(feature = "record")]
            Self::Desync { first, second, limits } => {
                return super::recordings::desync([&first, &second], limits.options());
            }
            #[cfg(feature = "lsp")]
            Self::Lsp { project, reading, .. } => {
                return crate::lsp::run(project.root, reading.options());
            }
            Self::Components { name, json: false } => {
                print(catalogue::describe_all(name.as_deref())?)?
            }
            Self::Components { name, json: true } => print(catalogue::as_json(name.as_deref())?)?,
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
    let start = if io::stderr().is_terminal() { ERASE_LINE } else { "" };
    _ = io::stderr().write_all(format!("{start}{diagnostic}\n\n").as_bytes());
}

/// A binary scene has its own types, so one that the program cannot load can still be read.
fn show(path: &Path, reading: ReadArguments) -> Result<String, SceneError> {
    recover(path)?;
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
    changing: &ChangeArguments,
) -> Result<(), SceneError> {
    let with = match with {
        FillWith::Zeroes => Fill::Zeroes,
        FillWith::Defaults => Fill::Defaults,
    };
    let (counts, changed) = changing.open(&paths[0])?.fill(paths, with, component)?;
    for (path, count) in counts {
        print(format_args!("{}: filled {}\n", path.display(), counted(count, "field")))?;
    }
    report(&changed, None)
}

fn upgrade(project: &Project, paths: &[PathBuf]) -> Result<(), SceneError> {
    let changed = project.upgrade(paths)?;
    report(&changed, Some("upgraded"))?;
    let upgraded = HashSet::<_>::from_iter(changed.files());
    let is_untouched = |path: &&PathBuf| {
        if path.is_dir() { upgraded.is_empty() } else { !upgraded.contains(path) }
    };
    for path in paths.iter().filter(is_untouched) {
        print(format_args!("{}: up to date\n", path.display()))?;
    }
    Ok(())
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
