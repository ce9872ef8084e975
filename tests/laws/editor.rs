//! An editor with no window.

use std::fs;
use std::path::Path;

use vixen_ecs::prelude::*;
use vixen_scene::ReadOptions;
use vixen_scene::editor::{Consent, KeptWork, Saved, Session, Unsaved};

pub struct Editor {
    pub session: Session<()>,
    pub world: World,
}

impl Editor {
    /// It takes up any work that another has left.
    pub fn open(level: &Path) -> Self {
        let mut session = Session::new(Entity::NONE);
        let mut world = World::new();
        let opened = match KeptWork::of(level) {
            Some(work) => session.recover(&work, level, ReadOptions::new(), &mut world),
            None => session.open(level, ReadOptions::new(), &mut world),
        };
        opened.unwrap_or_else(|error| panic!("{error}"));
        Self { session, world }
    }

    pub fn try_to_save(&mut self) -> Result<Saved, Unsaved> {
        let path = self.session.level().path().to_owned();
        self.session.save(&mut self.world, &path, Consent::default())
    }

    /// Gives the text that the file then has.
    pub fn save(&mut self) -> String {
        self.try_to_save().unwrap();
        fs::read_to_string(self.session.level().path()).unwrap()
    }

    /// What saving would write.
    pub fn text(&self) -> String {
        self.session.level().text(&self.world).unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn undo_all(&mut self) {
        while self.session.history.can_undo() {
            self.session.undo(&mut self.world).unwrap();
        }
    }
}
