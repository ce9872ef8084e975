//! What each subcommand takes, and its help.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

use crate::ReadOptions;

#[derive(Clone, Debug, Subcommand)]
pub(super) enum Command {
    /// Report errors, and warn of omitted fields and of values that may surprise
    Check {
        /// Files, folders, or `-` for standard input
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// Fail on warnings too
        #[arg(long)]
        deny_warnings: bool,
        /// Print a JSON array of diagnostics to standard output
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        project: RootArgument,
        #[command(flatten)]
        reading: ReadArguments,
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
        changing: ChangeArguments,
    },
    /// Give an entity a component: its default, or else zeroes
    Add {
        #[command(flatten)]
        subject: EntityArguments,
        /// Such as `Light`, `Ammo[Primary]` for an isotope, or `Likes[bob]` for an edge
        component: String,
    },
    /// Change one value
    Set {
        #[command(flatten)]
        subject: EntityArguments,
        /// Such as `Light.colour.x`
        path: String,
        /// In RON; a text or an id needs no quotes
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Take a component from an entity
    Remove {
        #[command(flatten)]
        subject: EntityArguments,
        /// Such as `Light`, `Ammo[Primary]` for one key of an isotope, or `Likes[bob]` for one edge
        component: String,
    },
    /// Start a scene with no entities
    New { file: PathBuf },
    /// Add an entity
    Create {
        #[command(flatten)]
        subject: EntityArguments,
        /// The id of its parent
        #[arg(long, value_name = "ID")]
        parent: Option<String>,
        /// Make it an instance of this prefab, whose path is relative to FILE
        #[arg(long, value_name = "PATH")]
        prefab: Option<String>,
    },
    /// Take out an entity and its descendants
    Delete {
        #[command(flatten)]
        subject: EntityArguments,
    },
    /// Give an entity another id, and mend what names it
    Rename {
        file: PathBuf,
        old: String,
        new: String,
        /// Files outside the project that use FILE as a prefab
        others: Vec<PathBuf>,
        #[command(flatten)]
        changing: ChangeArguments,
    },
    /// Move a file or a folder, and mend what names it
    Move {
        from: PathBuf,
        to: PathBuf,
        #[command(flatten)]
        changing: ChangeArguments,
    },
    /// List each file and line that uses a file
    Users {
        file: PathBuf,
        #[command(flatten)]
        project: RootArgument,
        #[command(flatten)]
        limits: LimitFlags,
    },
    /// Drop an override of an instance or a part
    Revert {
        #[command(flatten)]
        subject: EntityArguments,
        /// Such as `Light.colour`; without one, all its overrides go
        path: Option<String>,
    },
    /// Move an override into its prefab
    Apply {
        #[command(flatten)]
        subject: EntityArguments,
        /// Such as `Light.colour`
        path: String,
    },
    /// Print a value, and the file and line that give it or omit it
    Explain {
        file: PathBuf,
        /// The entity's id, or `resources`
        id: String,
        /// Such as `Light.colour`
        path: String,
        #[command(flatten)]
        project: RootArgument,
        #[command(flatten)]
        limits: LimitFlags,
    },
    /// Move an entity under another
    Reparent {
        #[command(flatten)]
        subject: EntityArguments,
        /// The id of the new parent; without one, it goes to the top of the scene
        parent: Option<String>,
    },
    /// Switch an entity on, or one of its components
    Enable {
        #[command(flatten)]
        subject: EntityArguments,
        component: Option<String>,
    },
    /// Switch an entity off, or one of its components
    Disable {
        #[command(flatten)]
        subject: EntityArguments,
        component: Option<String>,
    },
    /// Rewrite old files, text or binary, as the program now reads them
    Upgrade {
        /// Files or folders
        #[arg(required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        project: RootArgument,
        #[command(flatten)]
        reading: ReadArguments,
    },
    /// Print a scene as it loads, with every field
    Show {
        file: PathBuf,
        /// Print only the entity that has this id
        id: Option<String>,
        #[command(flatten)]
        reading: ReadArguments,
    },
    /// Convert a scene to binary
    Cook {
        input: PathBuf,
        output: PathBuf,
        #[command(flatten)]
        reading: ReadArguments,
    },
    /// List each change of a field in a recording, newest first, with the system that has made it
    #[cfg(feature = "record")]
    Trace {
        file: PathBuf,
        /// The entity's id, its handle such as `12v1`, or `resources`
        entity: String,
        /// Such as `Health.current`
        path: String,
        #[command(flatten)]
        limits: LimitFlags,
    },
    /// Find the frame, the system and the field in which two recordings first differ
    #[cfg(feature = "record")]
    Desync {
        first: PathBuf,
        second: PathBuf,
        #[command(flatten)]
        limits: LimitFlags,
    },
    /// Help a code editor with scenes, as a language server on standard input and output
    #[cfg(feature = "lsp")]
    Lsp {
        /// It has no effect, and some clients add it
        #[arg(long, hide = true)]
        stdio: bool,
        #[command(flatten)]
        project: RootArgument,
        #[command(flatten)]
        reading: ReadArguments,
    },
    /// List the components, with their fields, doc comments and defaults
    Components {
        /// Describe only this component, kind or resource
        name: Option<String>,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum FillWith {
    /// Keep the file's meaning
    Zeroes,
    /// What a fresh component has
    Defaults,
}

#[derive(Clone, Debug, Args)]
pub(super) struct EntityArguments {
    pub(super) file: PathBuf,
    /// The entity's id, or for a value of the file's resources, `resources`
    pub(super) id: String,
    #[command(flatten)]
    pub(super) changing: ChangeArguments,
}

#[derive(Clone, Debug, Args)]
pub(super) struct ChangeArguments {
    /// Change a prefab although that breaks the files that use it
    #[arg(long)]
    pub(super) force: bool,
    #[command(flatten)]
    pub(super) project: RootArgument,
    #[command(flatten)]
    pub(super) limits: LimitFlags,
}

#[derive(Clone, Debug, Args)]
pub(super) struct RootArgument {
    /// The project's folder [default: the nearest above the file that has a Cargo.toml, or else the current one]
    #[arg(long, value_name = "FOLDER")]
    pub(super) root: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Args)]
pub(super) struct ReadArguments {
    /// Keep unknown components, with a warning
    #[arg(long)]
    pub(super) keep_unknown: bool,
    #[command(flatten)]
    pub(super) limits: LimitFlags,
}

#[derive(Clone, Copy, Debug, Args)]
pub(super) struct LimitFlags {
    /// The largest file to read
    #[arg(long, value_name = "BYTES", help_heading = "Limits", default_value_t = ReadOptions::new().limits.file_size)]
    pub(super) max_file_size: u64,
    /// The deepest nesting of a value, up to 128
    #[arg(long, value_name = "LEVELS", help_heading = "Limits", default_value_t = ReadOptions::new().limits.depth)]
    pub(super) max_depth: usize,
    /// The most memory that the components may take
    #[arg(long, value_name = "BYTES", help_heading = "Limits", default_value_t = ReadOptions::new().limits.decoded_size)]
    pub(super) max_decoded_size: u64,
    /// The most entities that prefabs may expand to
    #[arg(long, value_name = "COUNT", help_heading = "Limits", default_value_t = ReadOptions::new().limits.expanded_entities)]
    pub(super) max_expanded_entities: u32,
}
