//! The subcommand `upgrade`.

use std::path::{Path, PathBuf};

use super::commands::print;
use crate::read::disk;
use crate::{ReadOptions, Scene, SceneError, SceneFile, binary};

enum Upgraded {
    Text(Box<SceneFile>),
    Binary(Scene),
    Already,
}

fn upgraded(path: &Path, options: ReadOptions) -> Result<Upgraded, SceneError> {
    let bytes = disk::read(path, options.limits)?;
    if binary::is_binary(&bytes) {
        let scene = options.decode(&bytes, Some(path))?;
        return Ok(if scene.to_bytes() == bytes {
            Upgraded::Already
        } else {
            Upgraded::Binary(scene)
        });
    }
    let mut file = SceneFile::decode(&bytes, path, options)?;
    Ok(if file.upgrade()? { Upgraded::Text(file.into()) } else { Upgraded::Already })
}

/// Writes no file unless every one can be upgraded.
pub(super) fn upgrade(paths: &[PathBuf], options: ReadOptions) -> Result<(), SceneError> {
    let all: Vec<_> = paths.iter().map(|path| upgraded(path, options)).collect::<Result<_, _>>()?;
    for (path, upgraded) in paths.iter().zip(all) {
        let outcome = match upgraded {
            Upgraded::Text(file) if file.write_if_unchanged(path)? => "upgraded",
            Upgraded::Text(_) => {
                SceneFile::update(path, options, SceneFile::upgrade).map(|_| "upgraded")?
            }
            Upgraded::Binary(scene) => scene.write_binary(path).map(|()| "upgraded")?,
            Upgraded::Already => "up to date",
        };
        print(format_args!("{}: {outcome}\n", path.display()))?;
    }
    Ok(())
}
