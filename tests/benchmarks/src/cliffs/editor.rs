//! What the editor does with a large level, without its window.

use std::fs;

use glam::Vec3;
use vixen_ecs::{Entity, World};
use vixen_scene::editor::{Consent, Session, Step, WorldEdit};
use vixen_scene::{ReadOptions, SceneFile};

use super::files::{Level, milliseconds};
use crate::method::Method;
use crate::vixen::components::Position;

struct Editor {
    session: Session<()>,
    world: World,
}

impl Editor {
    fn edit(&mut self) {
        let entity = self.world.children(self.session.root).nth(9_000).unwrap();
        let edit = WorldEdit::put(entity, Position(Vec3::ONE));
        self.session.apply(&mut self.world, edit, Step::New).unwrap();
    }

    fn review(&mut self) {
        let review = self.session.reviewer(&self.world)();
        self.session.learn_from(&review);
    }
}

/// `measure` gets an editor that has just opened the level and looked for its problems.
fn beside_a_load(method: Method, measure: fn(&mut Editor, &Level) -> f64) -> [f64; 2] {
    let level = Level::new();
    let text = fs::read(level.path()).unwrap();
    level.beside_a_load(method, &|| {
        fs::write(level.path(), &text).unwrap();
        let mut editor = Editor { session: Session::new(Entity::NONE), world: World::new() };
        editor.session.open(&level.path(), ReadOptions::new(), &mut editor.world).unwrap();
        editor.review();
        measure(&mut editor, &level)
    })
}

pub fn edit(method: Method) -> [f64; 2] {
    beside_a_load(method, |editor, _| {
        milliseconds(|| {
            editor.edit();
            editor.review();
        })
    })
}

pub fn save(method: Method) -> [f64; 2] {
    beside_a_load(method, |editor, level| {
        editor.edit();
        let Editor { session, world } = editor;
        milliseconds(|| drop(session.save(world, &level.path(), Consent::default()).unwrap()))
    })
}

pub fn merge(method: Method) -> [f64; 2] {
    beside_a_load(method, |editor, level| {
        editor.edit();
        let theirs = |file: &mut SceneFile| file.set("e12000", "Velocity.y", "2");
        SceneFile::update(level.path(), ReadOptions::new(), theirs).unwrap();
        milliseconds(|| drop(editor.session.poll(&mut editor.world).unwrap()))
    })
}
