//! The subcommands, each a thin layer over the library.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Subcommand, ValueEnum};

use super::check::check;
use super::upgrade::upgrade;
use crate::scene::disk;
use crate::{Diagnostic, Fill, ReadOptions, SceneError, SceneFile, binary};

#[derive(Clone, Debug, Subcommand)]
pub(super) enum Command {
    /// Report errors, and omitted fields that a fresh component has as other than zero
    Check {
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// Fail on warnings too
        #[arg(long)]
        deny_warnings: bool,
        /// Print a JSON array of diagnostics to standard output
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        reading: Reading,
    },
    /// Write the omitted fields into files
    Fill {
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// What to write
        #[arg(long)]
        with: FillWith,
        /// Fill only this component
        #[arg(long, value_name = "NAME")]
        component: Option<String>,
        #[command(flatten)]
        limits: LimitFlags,
    },
    /// Give an entity a component: its default, or else zeroes
    Add {
        #[command(flatten)]
        target: Target,
        /// Such as `Light`, `Ammo[Primary]` for an isotope, or `Likes[bob]` for an edge
        component: String,
    },
    /// Change one value
    Set {
        #[command(flatten)]
        target: Target,
        /// Such as `Light.colour.x`
        path: String,
        /// In RON; a text or an id needs no quotes
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Take a component from an entity
    Remove {
        #[command(flatten)]
        target: Target,
        /// Such as `Light`, `Ammo[Primary]` for one key of an isotope, or `Likes[bob]` for one edge
        component: String,
    },
    /// Rewrite old files, text or binary, as the program now reads them
    Upgrade {
        #[arg(required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Print a scene as it loads, with every field
    Show {
        file: PathBuf,
        #[command(flatten)]
        reading: Reading,
    },
    /// Convert a scene to binary
    Cook {
        input: PathBuf,
        output: PathBuf,
        #[command(flatten)]
        reading: Reading,
    },
    /// List the components, with their fields, doc comments and defaults
    Components,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum FillWith {
    /// Keep the file's meaning
    Zeroes,
    /// What a fresh component has
    Defaults,
}

#[derive(Clone, Debug, Args)]
pub(super) struct Target {
    file: PathBuf,
    /// The entity's id, or `resources`
    id: String,
    #[command(flatten)]
    limits: LimitFlags,
}

#[derive(Clone, Copy, Debug, Args)]
pub(super) struct Reading {
    /// Keep unknown components, with a warning
    #[arg(long)]
    keep_unknown: bool,
    #[command(flatten)]
    limits: LimitFlags,
}

#[derive(Clone, Copy, Debug, Args)]
pub(super) struct LimitFlags {
    /// The largest file to read
    #[arg(long, value_name = "BYTES", help_heading = "Limits", default_value_t = ReadOptions::new().limits.file_size)]
    max_file_size: u64,
    /// The deepest nesting of a value, up to 128
    #[arg(long, value_name = "LEVELS", help_heading = "Limits", default_value_t = ReadOptions::new().limits.depth)]
    max_depth: usize,
    /// The most memory that the components may take
    #[arg(long, value_name = "BYTES", help_heading = "Limits", default_value_t = ReadOptions::new().limits.decoded_size)]
    max_decoded_size: u64,
    /// The most entities that prefabs may expand to
    #[arg(long, value_name = "COUNT", help_heading = "Limits", default_value_t = ReadOptions::new().limits.expanded_entities)]
    max_expanded_entities: u32,
}

impl LimitFlags {
    fn options(self) -> ReadOptions {
        ReadOptions::new()
            .max_file_size(self.max_file_size)
            .max_depth(self.max_depth)
            .max_decoded_size(self.max_decoded_size)
            .max_expanded_entities(self.max_expanded_entities)
    }
}

impl Reading {
    fn options(self) -> ReadOptions {
        self.limits.options().keep_unknown(self.keep_unknown)
    }

    fn read(self, path: &Path) -> Result<crate::Scene, SceneError> {
        let scene = self.options().read(path)?;
        scene.warnings().iter().for_each(complain);
        Ok(scene)
    }
}

impl Target {
    fn edit(
        self,
        edit: impl FnOnce(&mut SceneFile, &str) -> Result<(), SceneError>,
    ) -> Result<(), SceneError> {
        let mut file = SceneFile::read_with(&self.file, self.limits.options())?;
        edit(&mut file, &self.id)?;
        file.write(&self.file)
    }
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
            Self::Add { target, component } => target.edit(|file, id| file.add(id, &component))?,
            Self::Set { target, path, value } => {
                target.edit(|file, id| file.set(id, &path, &value))?
            }
            Self::Remove { target, component } => {
                target.edit(|file, id| file.remove(id, &component))?
            }
            Self::Upgrade { files, reading } => upgrade(&files, reading.options())?,
            Self::Show { file, reading } => print(show(&file, reading)?)?,
            Self::Cook { input, output, reading } => cook(&input, &output, reading)?,
            Self::Components => print(super::catalogue::describe_all())?,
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
fn show(path: &Path, reading: Reading) -> Result<String, SceneError> {
    let (options, bytes) = (reading.options(), disk::read(path, reading.options().limits)?);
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
fn cook(input: &Path, output: &Path, reading: Reading) -> Result<(), SceneError> {
    let old = output.is_file().then(|| disk::read(output, reading.options().limits)).transpose()?;
    if old.is_some_and(|old| !old.is_empty() && !binary::is_binary(&old)) {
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
    let filled = paths.iter().map(|path| {
        let mut file = SceneFile::read_with(path, options)?;
        Ok((file.fill(with, component)?, file, path))
    });
    for (count, file, path) in filled.collect::<Result<Vec<_>, SceneError>>()? {
        if count > 0 {
            file.write(path)?;
        }
        print(format_args!("{}: filled {}\n", path.display(), counted(count, "field")))?;
    }
    Ok(())
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
