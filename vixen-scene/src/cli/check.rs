//! The subcommand `check`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::{fs, io};

use serde_json::json;

use super::arguments::RootArgument;
use super::commands::{complain, counted, print};
use crate::binary::container::Container;
use crate::diagnostic::Link;
use crate::project::Project;
use crate::read::disk;
use crate::{Diagnostic, ReadOptions, SceneError, SceneFile, Severity, binary, resolve};

/// What has been reported. A prefab may be among the files, and in several of them.
#[derive(Default)]
struct Reported {
    /// The files that an error was in, or was reached through.
    failed: HashSet<Arc<Path>>,
    problems: HashSet<Fingerprint>,
    identities: HashMap<PathBuf, Arc<Path>>,
}

/// What tells one problem from another, whichever file led to it.
#[derive(PartialEq, Eq, Hash)]
struct Fingerprint {
    file: Arc<Path>,
    start: usize,
    path: Box<str>,
    message: Box<str>,
}

impl Reported {
    fn identity(&mut self, file: &Path) -> Arc<Path> {
        let find = || fs::canonicalize(file).unwrap_or_else(|_| file.to_owned()).into();
        self.identities.entry(file.to_owned()).or_insert_with(find).clone()
    }

    fn is_new(&mut self, diagnostic: &Diagnostic) -> bool {
        let Diagnostic { file: Some(file), message, path, chain, severity, .. } = diagnostic else {
            return true;
        };
        let file = self.identity(file);
        if *severity == Severity::Error {
            let links = chain.iter().flat_map(|chain| chain.iter());
            let outer: Vec<_> = links.map(|link| self.identity(&link.file)).collect();
            self.failed.extend(outer.into_iter().chain([file.clone()]));
        }
        let start = diagnostic.span().start;
        self.problems.insert(Fingerprint {
            file,
            start,
            path: path.clone(),
            message: message.clone(),
        })
    }
}

pub(super) fn check(
    paths: &[PathBuf],
    root: &RootArgument,
    options: ReadOptions,
    deny_warnings: bool,
    as_json: bool,
) -> Result<ExitCode, SceneError> {
    let mut errors = 0;
    let mut warnings = 0;
    let mut records = Vec::new();
    let mut reported = Reported::default();
    let mut projects = HashMap::new();
    let mut files = Vec::new();
    for path in paths {
        let project = root.open(path, options)?;
        let project = &*projects.entry(project.root().to_owned()).or_insert(project);
        files.extend(project.expand(&[path])?.into_iter().map(|file| (file, project.clone())));
    }
    let Some((_, first)) = files.first() else {
        let error = SceneError::new("there is no scene in this folder; name one that has some");
        return Err(error.in_file(Some(&paths[0])));
    };
    for (path, project) in first.counting(files.iter()) {
        // From another of its files, a cycle would look like another problem.
        let identity = reported.identity(path);
        if reported.failed.contains(&identity) {
            continue;
        }
        let mut checked = check_file(path, project, options);
        let found = checked.as_mut().unwrap_or_else(|error| &mut error.diagnostics);
        found.retain(|diagnostic| reported.is_new(diagnostic));
        if found.is_empty() {
            continue;
        }
        match &checked {
            Ok(found) => warnings += found.len(),
            Err(error) => errors += error.diagnostics.len() + error.unlisted,
        }
        match checked {
            _ if as_json => records
                .extend(checked.unwrap_or_else(|error| error.diagnostics).iter().map(to_json)),
            Ok(found) => found.iter().for_each(complain),
            Err(error) => complain(error),
        }
    }
    if as_json {
        print(format_args!("[{}]\n", records.join(",\n")))?;
    } else {
        let counts = [(files.len(), "file"), (errors, "error"), (warnings, "warning")];
        let [files, errors, warnings] = counts.map(|(count, noun)| counted(count, noun));
        print(format_args!("checked {files}: {errors}, {warnings}\n"))?;
    }
    Ok(if errors > 0 || deny_warnings && warnings > 0 {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

/// The prefabs of a text on standard input are named from the current folder.
fn check_file(
    path: &Path,
    project: &Project,
    options: ReadOptions,
) -> Result<Vec<Diagnostic>, SceneError> {
    let (path, bytes) = if path == Path::new("-") {
        (Path::new("<stdin>"), disk::read_to_end(io::stdin(), 0, options.limits)?)
    } else {
        (path, disk::read(path, options.limits)?)
    };
    if binary::is_binary(&bytes) {
        let mut warnings = binary::read(&bytes, Some(path), options)?.warnings;
        let own = Container::read(&bytes).ok().map(|container| container.revision);
        if let Some(older) = own.filter(|&own| own < crate::migration::revision()) {
            warnings.push_mut(Diagnostic::warning(resolve::behind(older))).file = Some(path.into());
        }
        return Ok(warnings);
    }
    let file = SceneFile::decode(&bytes, path, options)?;
    drop(bytes);
    project.check(&file)
}

fn to_json(diagnostic: &Diagnostic) -> String {
    let mut record = json!({
        "severity": if diagnostic.severity() == Severity::Error { "error" } else { "warning" },
        "file": diagnostic.file().map(Path::to_string_lossy),
        "line": diagnostic.line(),
        "column": diagnostic.column(),
        "entity": diagnostic.entity(),
        "path": diagnostic.path(),
        "message": diagnostic.message(),
    });
    if let Some(chain) = &diagnostic.chain {
        let link = |link: &Link| json!({"file": link.file.to_string_lossy(), "line": link.line});
        record["chain"] = chain.iter().map(link).collect();
    }
    record.to_string()
}
