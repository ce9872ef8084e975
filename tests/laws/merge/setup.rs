//! Setting up a merge by hand.

use std::fs;
use std::path::{Path, PathBuf};

use vixen_ecs::prelude::*;
use vixen_scene::editor::{Position, Step, WorldEdit};
use vixen_scene::entity_with_id;

use super::Desk;
use crate::editor::Editor;
use crate::folder::Folder;

pub const ALL_MINE: u64 = 0;
pub const ALL_THEIRS: u64 = u64::MAX;

/// A desk whose level has these rows, and whose `prefab0.ron` has those.
pub fn desk_of(level: &str, prefab: &str) -> Desk {
    let files = [("level0-0.ron", level), ("prefab0.ron", prefab)];
    Desk::new(Folder::of(files.map(|(name, rows)| (name.to_owned(), text_of(rows))).into()))
}

pub fn text_of(rows: &str) -> String {
    format!("(revision: 3, entities: [\n{rows}])")
}

impl Desk {
    pub fn write(&self, name: &str, rows: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::write(&path, text_of(rows)).unwrap();
        path
    }

    pub fn write_level(&self, rows: &str) {
        self.write("level0-0.ron", rows);
    }

    pub fn write_prefab(&self, rows: &str) {
        self.write("prefab0.ron", rows);
    }

    pub fn entity(&self, id: &str) -> Entity {
        entity_with_id(&self.editor.world, id).expect(id)
    }

    pub fn put(&mut self, id: &str, value: impl Component) {
        self.apply(WorldEdit::put(self.entity(id), value));
    }

    pub fn place(&mut self, id: &str, prefab: &Path) {
        let Editor { session, world } = &mut self.editor;
        let top = session.place(world, prefab).unwrap().arrived[0];
        session.rename(world, top, id, Step::Last).unwrap();
    }

    pub fn make_prefab_of(&mut self, id: &str) {
        let top = self.entity(id);
        self.make_prefab(&[top]);
    }

    pub fn delete(&mut self, id: &str) {
        self.apply(WorldEdit::Delete(vec![self.entity(id)]));
    }

    pub fn move_before(&mut self, id: &str, sibling: &str) {
        let before = self.entity(sibling);
        let parent = self.editor.world.parent(before).unwrap();
        self.apply(WorldEdit::Move(self.entity(id), Position { parent, before }));
    }

    pub fn move_under(&mut self, id: &str, parent: &str) {
        let position = Position { parent: self.entity(parent), before: Entity::NONE };
        self.apply(WorldEdit::Move(self.entity(id), position));
    }

    fn apply(&mut self, edit: WorldEdit) {
        let Editor { session, world } = &mut self.editor;
        session.apply(world, edit, Step::New).unwrap();
    }
}
