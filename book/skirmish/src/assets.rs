//! The game's own level and prefabs, which are built into the program.

use std::io;

use vixen_scene::{Loader, Scene};

/// The path of the prefab of a shot, from the folder of a level.
pub const SHOT: &str = "props/shot.ron";

// ANCHOR: embedded
macro_rules! embedded {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../levels/", $path)))),*] };
}

/// The path and the text of each file.
pub const FILES: [(&str, &str); 8] = embedded![
    "courtyard.ron",
    "props/crate.ron",
    "props/lamp.ron",
    "props/pillar.ron",
    "props/screen.ron",
    "props/shot.ron",
    "props/shrine.ron",
    "props/wall.ron"
];

/// A loader of those files.
pub fn loader() -> Loader {
    Loader::from_fn(|wanted| {
        let file = FILES.iter().find(|(path, _)| *path == wanted);
        file.map(|&(_, text)| text.into()).ok_or(io::ErrorKind::NotFound.into())
    })
}
// ANCHOR_END: embedded

/// The game's own level.
pub fn courtyard() -> Scene {
    loader().load("courtyard.ron").expect("the tests load it")
}

/// What bots fire, unless a level has its own.
pub fn shot() -> Scene {
    loader().load(SHOT).expect("the tests load it")
}
