//! The code of the page on projects.

use std::fs;

use bytemuck::Zeroable;
use vixen_ecs::prelude::*;
use vixen_scene::{Project, SceneError};

// ANCHOR: file
#[derive(Clone, Zeroable, Component)]
struct Cannon {
    #[vixen(file = "props/{}")]
    shell: Text, // "shell.ron" names props/shell.ron
}
// ANCHOR_END: file

#[test]
fn a_project_from_code() -> Result<(), SceneError> {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let level = r#"(entities: [
        (id: "a", prefab: "props/shell.ron"),
        (components: {Cannon: (shell: "shell.ron")}),
    ])"#;
    fs::create_dir(root.join("props")).unwrap();
    fs::write(
        root.join("props/shell.ron"),
        r#"(entities: [(id: "shell"), (id: "fuse", parent: "shell")])"#,
    )
    .unwrap();
    fs::write(root.join("level.ron"), level).unwrap();

    // ANCHOR: project
    let project = Project::open(root)?;
    let shell = root.join("props/shell.ron");
    assert_eq!(project.users(&shell)?.len(), 2);

    project.edit(&shell, |file| file.delete("fuse"))?; // refused if a level overrides that part
    let change = project.move_file(&shell, root.join("props/old/shell.ron"))?;
    assert_eq!(change.files().len(), 2); // the level, and the prefab in its new place
    // ANCHOR_END: project
    assert_eq!(
        fs::read_to_string(root.join("level.ron")).unwrap(),
        level.replace("shell.ron", "old/shell.ron")
    );
    Ok(())
}
