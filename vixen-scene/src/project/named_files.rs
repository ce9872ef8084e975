//! Checking the fields that name files.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::PoisonError;

use super::Project;
use crate::diagnostic::{Diagnostic, Report, SceneError, shortened};
use crate::file::SceneFile;
use crate::file::moving::located;
use crate::file::named_files::NamedFile;

/// The names in a folder, by their lower case.
type Listing = HashMap<String, Vec<String>>;

/// By folder. It keeps a check of many files from listing one folder for each.
pub(super) type Listings = HashMap<PathBuf, Listing>;

impl Project {
    /// What [`SceneFile::check`] gives, and a warning for each field with the hint `file` whose file
    /// is missing or differs in letter case.
    ///
    /// # Errors
    /// If the scene has errors.
    pub fn check(&self, file: &SceneFile) -> Result<Vec<Diagnostic>, SceneError> {
        let mut warnings = file.check()?;
        let mut report = Report::default();
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        for named in file.named_files()? {
            let path = named.path();
            let message = match self.as_on_disk(&path, &mut listings) {
                Some(found) if Path::new(&found).components().eq(Path::new(&path).components()) => {
                    continue;
                }
                Some(found) => format!(
                    "the file is spelt {found:?}, and on some systems letter case matters; write it so"
                ),
                None => format!(
                    "there is no file {:?} in the project; name another, or add it",
                    shortened(&path)
                ),
            };
            report.entity = named.entity;
            report.warn(named.span, named.field, message);
        }
        warnings.extend(report.finish(file.source())?);
        Ok(warnings)
    }

    pub(super) fn place_of(&self, named: &NamedFile) -> Option<PathBuf> {
        located(&self.root.join(named.path()))
    }

    /// How the disk spells a path from the root, whatever its letter case, if it has that.
    fn as_on_disk(&self, path: &str, listings: &mut Listings) -> Option<String> {
        let mut steps = Vec::new();
        let mut folder = self.root.clone();
        for step in Path::new(path).components() {
            let mut name = step.as_os_str().to_str()?.to_owned();
            if let Component::Normal(_) = step {
                // What is not listed may be new.
                let is_listed = |listing: &Listing| {
                    listing.get(&name.to_lowercase()).is_some_and(|alike| alike.contains(&name))
                };
                if !listings.get(&folder).is_some_and(is_listed) && folder.join(&name).exists()
                    || !listings.contains_key(&folder)
                {
                    listings.insert(folder.clone(), list(&folder)?);
                }
                let alike = listings[&folder].get(&name.to_lowercase())?;
                name = alike.iter().find(|&other| *other == name).or(alike.first())?.clone();
            }
            folder.push(&name);
            steps.push(name);
        }
        Some(steps.join("/")).filter(|_| folder.exists())
    }
}

fn list(folder: &Path) -> Option<Listing> {
    let mut listing = Listing::new();
    for name in
        fs::read_dir(folder).ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok())
    {
        listing.entry(name.to_lowercase()).or_default().push(name);
    }
    Some(listing)
}
