//! Merge: every edit of either side is in the result, or is a conflict that a person has decided.

mod cases;
mod judging;
mod orders;
mod parts;
mod setup;
mod undoing;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestCaseResult;
use vixen_ecs::prelude::*;
use vixen_scene::editor::{Position, Step, Unsaved};
use vixen_scene::{Project, SceneError, SceneFile, id_of};

use crate::editor::Editor;
use crate::facts::{Facts, Renames, entities, facts};
use crate::folder::{Folder, meaning};
use crate::generator::{Request, Revision, Turn};
use crate::runner::check;
use setup::ALL_MINE;

/// A text that the editor has taken the file to have, and its facts with the prefabs of that time.
#[derive(Clone)]
struct Base {
    text: String,
    facts: Facts,
    /// The facts of a merge that was saved and has been undone, which kept work has made again.
    unmerged: Option<Facts>,
}

pub struct Desk {
    folder: Folder,
    editor: Editor,
    renames: Renames,
    /// `None` if only a merge can tell it.
    base: Option<Base>,
    /// By state of the history: what the world meant in it, and for a merge the base on its other side.
    meanings: BTreeMap<u64, String>,
    other_bases: BTreeMap<u64, Option<Base>>,
    /// The states of the merges that the level has been saved with.
    saved_merges: BTreeSet<u64>,
    /// Those of the merges that had conflicts, and so may lack edits of mine.
    decided_merges: BTreeSet<u64>,
    /// The entities that have been cut or disputed, whose ids others may have since.
    untraceable: BTreeSet<String>,
    /// These count as other entities once a merge has passed, or has been undone.
    unpacked: BTreeSet<String>,
    /// Those that have gone to the clipboard with their entities.
    cut_comments: BTreeSet<String>,
    known: BTreeSet<String>,
    turn_count: usize,
}

fn top_count(file: &SceneFile) -> usize {
    let mut world = World::new();
    let Ok(scene) = file.scene() else { return 0 };
    let root = scene.spawn(&mut world).root();
    world.children(root).count()
}

/// The text without the digits of invented ids, which an entity that comes back may get anew.
fn anonymous(text: &str) -> String {
    let pieces = text.split("entity-");
    pieces.map(|piece| piece.trim_start_matches(|digit: char| digit.is_ascii_hexdigit())).collect()
}

fn comments_of(text: &str) -> BTreeSet<String> {
    let lines = text.lines().filter(|line| line.contains("// Comment"));
    lines.map(|line| line.trim().to_owned()).collect()
}

impl Desk {
    fn new(folder: Folder) -> Self {
        let mut desk = Self {
            editor: Editor::open(&folder.level()),
            base: None,
            folder,
            renames: Renames::default(),
            meanings: BTreeMap::new(),
            other_bases: BTreeMap::new(),
            saved_merges: BTreeSet::new(),
            decided_merges: BTreeSet::new(),
            untraceable: BTreeSet::new(),
            unpacked: BTreeSet::new(),
            cut_comments: BTreeSet::new(),
            known: BTreeSet::new(),
            turn_count: 0,
        };
        desk.base = Some(desk.as_base());
        desk.note_state();
        desk
    }

    fn meaning(&self) -> String {
        meaning(&self.editor.world, self.editor.session.root)
    }

    fn state(&self) -> u64 {
        self.editor.session.history.state()
    }

    fn note_state(&mut self) {
        self.meanings.insert(self.state(), self.meaning());
        self.known.extend(entities(&self.seen()));
    }

    fn seen(&self) -> Facts {
        facts(&self.editor.world, self.editor.session.root, &self.renames)
    }

    /// For when the editor has just what the file has.
    fn as_base(&self) -> Base {
        Base { text: self.editor.text(), facts: self.seen(), unmerged: None }
    }

    fn base_text(&self) -> Option<&str> {
        self.base.as_ref().map(|base| &*base.text)
    }

    fn on_disk(&self) -> String {
        fs::read_to_string(self.folder.level()).unwrap()
    }

    /// A text of the level, loaded with the prefabs as they are now, if it fits those.
    fn spawn(&self, text: &str) -> Result<(World, Entity), SceneError> {
        let path = self.folder.path().join("scratch.txt");
        fs::write(&path, text).unwrap();
        let mut world = World::new();
        let root = SceneFile::read(path).unwrap().scene()?.spawn(&mut world).root();
        Ok((world, root))
    }

    fn facts_of(&self, text: &str) -> Option<Facts> {
        self.spawn(text).ok().map(|(world, root)| facts(&world, root, &self.renames))
    }

    fn request(&mut self, revision: &Revision, world: &World, root: Entity) -> Request {
        let request = revision.of(world, root, format!("new{}", self.turn_count));
        self.renames.0.extend(request.renaming());
        request
    }

    fn pick(&self, index: Index) -> Vec<Entity> {
        let Editor { session, world } = &self.editor;
        let all = Vec::from_iter(world.descendants(session.root));
        if all.is_empty() { all } else { vec![session.instance_of(world, *index.get(&all))] }
    }

    /// Edits a file as a command would. Some are refused.
    fn edit_on_disk(&mut self, name: &str, revision: &Revision) {
        let path = self.folder.path().join(name);
        let mut world = World::new();
        let root = SceneFile::read(&path).unwrap().scene().unwrap().spawn(&mut world).root();
        let request = self.request(revision, &world, root);
        let is_a_prefab = name.starts_with("prefab");
        let project = Project::open(self.folder.path()).unwrap();
        if let Some((new, old)) = request.renaming() {
            _ = project.rename(&path, &old, &new);
            return;
        }
        let edit = |file: &mut SceneFile| {
            let before = file.clone();
            _ = request.by_command(file);
            // The project lets a prefab lose its one top while only unsaved work uses it.
            if is_a_prefab && top_count(file) != 1 {
                *file = before;
            }
            Ok(Vec::new())
        };
        _ = project.edit(&path, edit);
    }

    fn take(&mut self, turn: &Turn, conflicts: &Cell<usize>) -> TestCaseResult {
        self.turn_count += 1;
        match turn {
            Turn::Mine(revision) => {
                let world = std::mem::take(&mut self.editor.world);
                let request = self.request(revision, &world, self.editor.session.root);
                let Editor { session, world: own } = &mut self.editor;
                *own = world;
                _ = request.in_editor(session, own, self.folder.path());
            }
            Turn::Unpack(index) => {
                let (picked, before) = (self.pick(*index), self.meaning());
                let ids = picked.iter().filter_map(|&entity| id_of(&self.editor.world, entity));
                self.unpacked.extend(ids.map(|id| self.renames.first_id(id)));
                if !self.other_bases.is_empty() {
                    self.untraceable.append(&mut self.unpacked);
                }
                _ = self.editor.session.unpack(&mut self.editor.world, &picked);
                prop_assert_eq!(self.meaning(), before);
            }
            Turn::CutAndPaste(index) => {
                let picked = self.pick(*index);
                let comments = comments_of(&self.editor.text());
                let Editor { session, world } = &mut self.editor;
                if !picked.is_empty() {
                    let before = entities(&facts(world, session.root, &self.renames));
                    session.cut(world, &picked).unwrap();
                    self.untraceable
                        .extend(&before - &entities(&facts(world, session.root, &self.renames)));
                    self.cut_comments.extend(&comments - &comments_of(&self.editor.text()));
                    self.note_state();
                    // A prefab may have been broken from outside.
                    _ = self.editor.session.paste(&mut self.editor.world, None);
                }
            }
            Turn::MakePrefab(index) => self.make_prefab(&self.pick(*index)),
            Turn::Reorder(one, other) => self.reorder(*one, *other),
            Turn::Theirs(revision) => self.edit_on_disk("level0-0.ron", revision),
            Turn::TheirPrefab(index, revision) => {
                self.edit_on_disk(&format!("prefab{index}.ron"), revision);
            }
            Turn::TheirReorder(one, other) => self.reorder_on_disk(*one, *other),
            Turn::TheirComment => {
                let comment = format!("[\n    // Comment {}.\n", self.turn_count);
                fs::write(self.folder.level(), self.on_disk().replacen("[\n", &comment, 1))
                    .unwrap();
            }
            Turn::Poll(choices) => self.merge(*choices, conflicts, |editor| {
                editor.session.poll(&mut editor.world);
            })?,
            Turn::Save(choices) => self.save(*choices, conflicts)?,
            Turn::Undo => self.undo()?,
            Turn::UndoAndRedo if self.editor.session.history.can_undo() => {
                let before = self.editor.text();
                self.undo()?;
                self.editor.session.redo(&mut self.editor.world).unwrap();
                self.swap_bases();
                prop_assert_eq!(anonymous(&self.editor.text()), anonymous(&before));
            }
            Turn::UndoAndRedo => {}
            Turn::Restart => self.restart()?,
        }
        self.note_state();
        Ok(())
    }

    fn make_prefab(&mut self, picked: &[Entity]) {
        let before = entities(&self.seen());
        let path = self.folder.path().join(format!("made{}.ron", self.turn_count));
        let comments = comments_of(&self.editor.text());
        let Editor { session, world } = &mut self.editor;
        if session.make_prefab(world, picked, &path).is_ok() {
            // They count as other entities, and all but the top have other ids.
            let ids = picked.iter().filter_map(|&entity| id_of(world, entity));
            self.untraceable.extend(ids.map(|id| self.renames.first_id(id)));
            self.untraceable.extend(&before ^ &entities(&self.seen()));
            self.cut_comments.extend(&comments - &comments_of(&self.editor.text()));
        }
    }

    fn reorder(&mut self, one: Index, other: Index) {
        let [moved, followers] = [one, other].map(|index| self.pick(index));
        let Editor { session, world } = &mut self.editor;
        for before in followers {
            _ = session.move_to(
                world,
                &moved,
                Position { before, ..Position::of(world, before) },
                Step::New,
            );
        }
    }

    fn reorder_on_disk(&mut self, one: Index, other: Index) {
        let text = self.on_disk();
        let mut lines = Vec::from_iter(text.split_inclusive('\n'));
        let is_a_row =
            |&line: &usize| lines[line].starts_with("    (id: ") && lines[line].ends_with("),\n");
        let rows = Vec::from_iter((0..lines.len()).filter(is_a_row));
        if rows.is_empty() {
            return;
        }
        let row = lines.remove(*one.get(&rows));
        lines.insert(*other.get(&rows), row);
        if self.spawn(&lines.concat()).is_ok() {
            fs::write(self.folder.level(), lines.concat()).unwrap();
        }
    }

    fn swap_bases(&mut self) {
        if let Some(other) = self.other_bases.get_mut(&self.editor.session.history.state()) {
            std::mem::swap(other, &mut self.base);
        }
    }

    fn undo(&mut self) -> TestCaseResult {
        let was_saved = self.saved_merges.contains(&self.state());
        let was_as_saved = was_saved
            && !self.decided_merges.contains(&self.state())
            && self.base_text() == Some(&self.editor.text());
        let before = self.seen();
        self.swap_bases();
        self.editor.session.undo(&mut self.editor.world).unwrap();
        // The file has all that the editor now has, and perhaps edits that came after the merge.
        if was_saved {
            let was_as_saved = was_as_saved && self.untraceable.is_empty();
            self.base = was_as_saved.then(|| Base { unmerged: Some(before), ..self.as_base() });
        }
        // One turn may have been several steps.
        if let Some(earlier) = self.meanings.get(&self.state()) {
            prop_assert_eq!(&self.meaning(), earlier);
        }
        Ok(())
    }

    fn restart(&mut self) -> TestCaseResult {
        let before = self.editor.text();
        let has_work = self.editor.session.has_unsaved_work();
        let base = self.base_text().unwrap_or(&before);
        prop_assert!(has_work || before == base, "{before}\n{base}");
        self.editor.session.keep_work(&self.editor.world).unwrap();
        self.editor.session = vixen_scene::editor::Session::new(Entity::NONE);
        self.editor = Editor::open(&self.folder.level());
        self.meanings.clear();
        self.other_bases.clear();
        self.saved_merges.clear();
        self.decided_merges.clear();
        if !has_work {
            self.base = Some(self.as_base());
        } else if self.base.as_ref().is_none_or(|base| base.unmerged.is_some()) {
            self.base = None;
            return Ok(());
        }
        prop_assert_eq!(self.editor.text(), if has_work { before } else { self.on_disk() });
        Ok(())
    }

    fn save(&mut self, choices: u64, conflicts: &Cell<usize>) -> TestCaseResult {
        let theirs = self.on_disk();
        let mut is_saved = false;
        self.merge(choices, conflicts, |editor| match editor.try_to_save() {
            Ok(_) => is_saved = true,
            Err(Unsaved::WouldReplace) => _ = editor.session.merge(&mut editor.world),
            Err(Unsaved::InConflict) => {}
            Err(other) => panic!("{other:?}"),
        })?;
        if !is_saved {
            prop_assert_eq!(self.on_disk(), theirs);
            self.editor.save();
        }
        let saved = self.on_disk();
        let (world, root) = self.spawn(&saved).expect(&saved);
        self.base = Some(self.as_base());
        self.saved_merges.extend(self.other_bases.range(..=self.state()).map(|(state, _)| state));
        prop_assert_eq!(meaning(&world, root), self.meaning());
        Ok(())
    }
}

#[test]
fn every_edit_of_either_side_is_in_the_result_or_is_a_conflict_that_was_decided() {
    let conflicts = Cell::new(0);
    check(|story| {
        let mut desk = Desk::new(Folder::of(story.project.files()));
        for turn in story.turns.iter().chain([&Turn::Save(ALL_MINE)]) {
            desk.take(turn, &conflicts)?;
        }
        Ok(())
    });
    assert!(conflicts.get() > 0);
    println!("{} conflicts were decided", conflicts.get());
}
